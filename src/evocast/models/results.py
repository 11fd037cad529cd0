"""What an analysis hands to its tool, and the part of it that every cross-validation has."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Study
from evocast.errors import InputError
from evocast.models.blocks import ALL
from evocast.models.cross_validation import VARIANT, CrossValidation
from evocast.models.estimator import SIGNATURES
from evocast.models.label_metrics import confusion_table, curve_table
from evocast.models.model import Model


@dataclass
class Results:
    """Tables by the stem of their file's name, and what the run's summary should record."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    model: Model | None = None

    @classmethod
    def of(cls, study: Study, validation: CrossValidation, weights: pd.DataFrame | None = None) -> "Results":
        """With no tables yet. `weights` is the table of `feature_weights`."""
        scores, terms = validation.scores[ALL], validation.model.terms
        if scores.count() < 2 and validation.plan.estimator.kind != SIGNATURES:  # their groups need no score
            raise InputError("Fewer than two folds hold patients whose outcomes differ. Spread the events over them.")
        results = cls(counts={"patients": dict(study.counts)}, model=validation.model)
        results.details = {
            "blocks": {
                name: {
                    "patients": int(block.notna().to_numpy().any(axis=1).sum()),
                    "features": block.shape[1],
                    "features_used": terms["feature"][terms["block"] == name].nunique(),
                }
                for name, block in study.blocks.items()
            },
            "positives" if study.outcome.binary else "events": study.outcome.events,
            "horizon": study.outcome.horizon,
            "label_names": study.outcome.label_names,
            "folds": round(validation.folds),
            "repeats": validation.plan.folds.shape[1],
            "model_description": validation.plan.estimator.describe(),
        }
        if scores.hasnans:
            results.warnings.append(
                f"{scores.isna().sum()} of the {len(scores)} folds have no comparable pair of patients, and no score."
            )
        if weights is not None and (rated := weights["rate"].count()):
            results.details["conservation"] = {
                rule: int(count) for rule, count in weights["rule"].value_counts().items()
            }
            if rated < (genomic := weights["rule"].ne(CLINICAL).sum()) / 2:
                results.warnings.append(
                    f"Only {rated:,} of {genomic:,} features have a rate of evolution. The rest count as typical."
                )
        return results


def label_tables(validation: CrossValidation) -> dict[str, pd.DataFrame]:
    """The scores and predictions of a model of a binary outcome, less its variants."""
    label, predictions, performance = (
        validation.plan.outcome.to_frame()["label"],
        validation.predictions,
        validation.performance,
    )
    predictions = predictions[~predictions["feature_set"].str.startswith(VARIANT)]
    scores = {
        "gains": validation.gains,
        "performance": performance[~performance["feature_set"].str.startswith(VARIANT)],
        "confusion": confusion_table(predictions, label),
        "curves": curve_table(predictions, validation.plan.outcome.to_frame()),
    }
    tables = {name: table.assign(classifier=validation.plan.estimator.name).round(6) for name, table in scores.items()}
    return tables | {"predictions": predictions.join(label, on="patient")}


def permutation_p(observed: float, permuted: pd.Series) -> float:
    return (1 + (permuted >= observed).sum()) / (1 + permuted.count()) if permuted.count() else np.nan
