"""How well a cross-validated model predicts within subgroups of patients."""

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.data.outcome import Outcome
from evocast.inference.regression import effective_events
from evocast.inference.subgroups import Subgroups
from evocast.models.blocks import ALL
from evocast.models.calibration import enough_events, observed_expected, with_outcome
from evocast.models.concordance import concordance
from evocast.models.cross_validation import CrossValidation
from evocast.models.intervals import fold_interval

_FEWEST_EVENTS = 20  # so that each of five folds has a few
_MEASURES = ("score", "clinical_score", "observed_expected")
_COLUMNS = [
    *("variable", "level", "patients", "events", "time"),
    *(f"{measure}{end}" for measure in _MEASURES for end in ("", "_lower", "_upper")),
]


def subgroup_performance(validation: CrossValidation, subgroups: Subgroups, risk: pd.Series) -> pd.DataFrame:
    """The C-index or AUROC of all features and of the clinical covariates, and the calibration, in each subgroup.

    Scores are taken within folds, as they are for the whole cohort, and are missing if a subgroup has few events.
    `risk` is each patient's out-of-fold absolute risk, and its name is the time that it refers to.
    """
    outcome, predictions = validation.plan.outcome, validation.predictions
    ranked = outcome
    if outcome.binary:  # the AUROC is the concordance of outcomes that all come at one time
        ranked = Outcome.of(np.ones(len(outcome)), outcome.label == 1, outcome.stratum)
    folds: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {ALL: [], CLINICAL: []}
    shown = predictions[predictions["feature_set"].isin(folds)]
    shown = shown.assign(row=outcome.patients.get_indexer(shown["patient"]))
    for (name, _, _), fold in shown.groupby(["feature_set", "repeat", "fold"]):
        folds[name].append((fold["row"].to_numpy(), fold["risk"].to_numpy()))

    def score(name: str, members: np.ndarray) -> np.ndarray:
        held_out = [(rows[members[rows]], risks[members[rows]]) for rows, risks in folds[name]]
        scores = [concordance(ranked.take(rows), risks) for rows, risks in held_out if len(rows)]
        return np.clip(fold_interval(np.array(scores, float), validation.folds), 0, 1)

    rows = []
    for variable, levels in subgroups.items():
        for level, members in levels.items():
            own, estimates = outcome.take(members), np.full((len(_MEASURES), 3), np.nan)
            if effective_events(own) >= _FEWEST_EVENTS:
                estimates[:2] = score(ALL, members), score(CLINICAL, members)
                predicted, followed = with_outcome(risk, own)
                if len(followed) and enough_events(followed, risk.name):
                    estimates[2] = observed_expected(predicted, followed, risk.name)
            rows.append((variable, level, len(own), own.events, risk.name, *estimates.ravel().round(6)))
    return pd.DataFrame(rows, columns=_COLUMNS)
