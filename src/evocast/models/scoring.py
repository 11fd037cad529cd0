"""Scores new patients with a saved model, explains the scores, and validates them against known outcomes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Blocks
from evocast.data.model_file import ModelFile, time_unit
from evocast.data.outcome import PER_YEAR, Outcome
from evocast.errors import InputError, examples
from evocast.inference.cox import fit_cox
from evocast.inference.curves import Z_95
from evocast.models.blocks import ALL
from evocast.models.concordance import concordance
from evocast.models.diagnostics import calibration_table
from evocast.models.estimator import SIGNATURES, SURVIVAL
from evocast.models.label_metrics import validation_table
from evocast.models.linear import LinearModel
from evocast.models.model import Inputs, Model, by_feature
from evocast.models.ratios import group_ratios
from evocast.models.recurrence import groups
from evocast.models.recurrence.group_ratios import group_hazard_ratios
from evocast.models.recurrence.vote import SignatureVote
from evocast.models.results import Results

_SHOWN_FEATURES = 10
_FEWEST_EVENTS = 5  # or patients of each class
_BOOTSTRAPS = 1000
_OTHER_UNIT = 5  # follow-up so many times longer or shorter than in training is taken to be in another unit
_CORRECTED_IN_FORMAT_3 = {  # by block, a pattern of features' names
    "clones": r"(?!regions$|math$).*",
    "mutations": r"cna(_.*)?|genome_.*|signature:.*",
    "drivers": r"cna:.*",
    "conservation": r"weighted_burden_.*",
}
_FROM_CLONES = {"founding_only": (True,), "sources": ("founding",), "weight_sources": ("ccf", "both")}


def score_patients(
    model: Model,
    blocks: Blocks,
    outcome: Outcome | None = None,
    times: Sequence[float | str] = (),
    steps: Sequence[Mapping[str, Any]] = (),
    seed: int = 1,
) -> Results:
    """All that predict writes. `steps` are the summaries of the steps that made the new patients' features."""
    file = model.file
    _check_features_alike(model, blocks, steps)
    inputs, measured = model.inputs(blocks), len(model.measured(blocks))
    table = model.predictions(inputs, times, None if outcome is None else outcome.to_frame().get("stratum"))
    results = Results({"predictions": table.reset_index(), "contributions": _contributions(model, inputs)})
    results.counts["patients"] = {"in": measured, "no_clinical_data": measured - len(table), "out": len(table)}
    results.counts["flags"] = table[["in_training", "outside_training_range", "imputed"]].astype(bool).sum().to_dict()
    results.details = {"kind": file.kind, "method": file.method, "training_patients": model.training_size}
    results.details |= {name: file.content.get(name) for name in ("horizon", "time_unit", "low_votes", "high_votes")}
    results.details["corrected_features"] = corrected_features(file, inputs.given.columns)
    if trained_on := table["in_training"].sum():
        results.warnings.append(f"{trained_on} of the patients were in the training set, and are not validated.")
    if unplaced := table.filter(like="survival_at_").isna().any(axis=1).sum():
        strata = examples(file.content["baselines"])
        results.warnings.append(
            f"{unplaced} patients are in none of the model's strata, {strata}, and get no survival."
        )
    if times and file.kind != SURVIVAL:
        results.warnings.append("Only survival models predict at chosen times, so --times is not used.")
    if file.kind == SIGNATURES:
        results.details["signatures"] = len({gene["signature"] for gene in file.content["genes"]})
        if file.content.get("verdict", groups.SIGNAL) != groups.SIGNAL:
            results.warnings.append("These signatures showed no signal in their own cross-validation.")
    if outcome is not None and (outcome.binary or outcome.has_follow_up):
        new = _in_training_unit(file, outcome, time_unit(steps)).select(table.index[~table["in_training"]])
        if file.kind == SURVIVAL:
            calibrated = model.times(times) if file.content["time_unit"] and time_unit(steps) else []
            _validate_survival(results, table, new.as_time_to_event(), calibrated, seed)
        else:
            _validate_classes(results, file, table, new, blocks.given.get(CLINICAL), seed)
    return results


def corrected_features(file: ModelFile, features: Iterable[tuple[str, str]]) -> list[str]:
    """Those of a model's features that evocast's own tools now compute by a corrected method."""
    if file.written_as >= 3 or not file.steps:
        return []
    patterns, settings = _CORRECTED_IN_FORMAT_3, [step["parameters"] for step in file.steps]
    if any(each.get(name) in values for each in settings for name, values in _FROM_CLONES.items()):
        patterns = patterns | dict.fromkeys(("heat", "pathways", "conservation"), ".*")  # they follow the clustering
    return [name for block, name in features if re.fullmatch(patterns.get(block, ""), name)]


def _check_features_alike(model: Model, blocks: Blocks, steps: Sequence[Mapping[str, Any]]) -> None:
    """Calls of only some classes, or another network, would shift every value, with none missing to show it."""
    filters = [
        model.file.step("filter-quality"),
        next((each for each in steps if each["tool"] == "filter-quality"), None),
    ]
    then, now = (pd.Series(step["counts"].get("classes", {}) if step else {}, dtype=float) for step in filters)
    absent = then.index[(then / then.sum() > 0.03) & (then / then.sum() * now.sum() > 30) & ~then.index.isin(now.index)]
    if len(absent) and model.terms["block"].ne(CLINICAL).any():
        raise InputError(
            f"The model was trained on calls that include {examples(absent)}, and the new calls have none. "
            f"Train it on the classes that they do have: --classes {','.join(now.index)}"
        )
    propagated = model.file.step("propagate") or {"details": {}}
    for name, trained in model.file.content.get("block_genes", {}).items():
        if name in blocks and propagated["details"].get("genes") == trained != blocks.given[name].shape[1]:
            raise InputError(
                f"The block {name!r} has {blocks.given[name].shape[1]:,} genes, and had {trained:,} in training, so "
                "its heat is of another network. Run propagate with --like and this model."
            )


def _contributions(model: Model, inputs: Inputs) -> pd.DataFrame:
    """Each patient's largest parts of a linear risk, or each signature's vote."""
    estimator, patients = model.estimator, inputs.given.index
    if isinstance(estimator, SignatureVote):
        positions = estimator.positions(inputs.x)
        names = estimator.genes_.drop_duplicates("signature")[["block", "signature"]].to_numpy()
        parts, position = estimator.contributions(positions), positions.to_numpy()
        values = groups.GROUPS[1 + (position > estimator.margin) - (position < -estimator.margin)]
        shown = np.tile(np.arange(len(names)), (len(patients), 1))
    elif isinstance(estimator, LinearModel):
        needed = pd.MultiIndex.from_frame(model.terms[["block", "feature"]]).isin(inputs.given.columns)
        parts = by_feature((inputs.x * estimator.coefficients_)[:, needed], model.terms[needed])
        names, values = inputs.given.columns.to_frame().to_numpy(), inputs.given.to_numpy(object)
        shown = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :_SHOWN_FEATURES]
    else:
        return pd.DataFrame(columns=["patient"])
    rows, columns = np.repeat(np.arange(len(patients)), shown.shape[1]), shown.ravel()
    words = ["" if pd.isna(each) else each if isinstance(each, str) else f"{each:g}" for each in values[rows, columns]]
    table = {"patient": patients[rows], "block": names[columns, 0], "feature": names[columns, 1], "value": words}
    return pd.DataFrame(table | {"contribution": parts[rows, columns].round(6)})


def _in_training_unit(file: ModelFile, outcome: Outcome, unit: str | None) -> Outcome:
    """Without both units, follow-up is cut at the model's horizon only if it is about as long as in training."""
    trained, median = file.content["time_unit"], file.content["median_time"]
    if trained and unit:
        return replace(outcome, time=outcome.time * PER_YEAR[trained] / PER_YEAR[unit])
    if file.content["horizon"] and not outcome.binary:
        now, then = np.nanmedian(outcome.time), median or file.content["horizon"]
        if not 1 / _OTHER_UNIT < now / then < _OTHER_UNIT:
            raise InputError(
                f"The median follow-up is {now:g}, and the model's horizon is {file.content['horizon']:g}, so their "
                "units of time seem to differ. State both with import-clinical's --time-unit, or give a label."
            )
    return outcome


def _validate_survival(results: Results, table: pd.DataFrame, outcome: Outcome, times: list[float], seed: int) -> None:
    """Harrell's C with a bootstrap interval, and the calibration slope, which is 1 if risks are on the right scale."""
    if not times:
        results.warnings.append("The units of time are not both stated (--time-unit), so calibration is not checked.")
    outcome = outcome.take(~np.isnan(outcome.time))
    if outcome.events < _FEWEST_EVENTS:
        results.warnings.append(
            f"There is no validation: patients new to the model have under {_FEWEST_EVENTS} events."
        )
        return
    table = table.loc[outcome.patients]
    risk = table["risk"].to_numpy()
    draws = np.random.default_rng(seed).integers(len(risk), size=(_BOOTSTRAPS, len(risk)))
    limits = np.nanpercentile([concordance(outcome.take(rows), risk[rows]) for rows in draws], [2.5, 97.5])
    fit = fit_cox(risk[:, None], outcome, 1e-7)
    slope = fit.coefficients[0] + np.array([0, -Z_95, Z_95]) / np.sqrt(fit.information[0, 0])
    rows = [
        ("harrell_c", concordance(outcome, risk), *limits),
        ("calibration_slope", *(slope if risk.std() else slope * np.nan)),
    ]
    scores = pd.DataFrame(rows, columns=["measure", "value", "lower", "upper"])
    by_patient = table[["risk_group"]].assign(feature_set=ALL).join(outcome.to_frame()).reset_index()
    results.tables |= {
        "validation": scores.assign(patients=len(risk), events=outcome.events).round(9),
        "risk_groups": by_patient,
        "hazard_ratios": group_ratios(by_patient, outcome, overlap=1.0),
    }
    time = times[len(times) // 2] if times else np.nan
    survival = table.get(f"survival_at_{time:g}", pd.Series(dtype=float)).dropna()
    results.tables["calibration"] = calibration_table(survival, outcome, time)


def _validate_classes(
    results: Results, file: ModelFile, table: pd.DataFrame, outcome: Outcome, clinical: pd.DataFrame | None, seed: int
) -> None:
    """Against the outcome's own labels, or else its follow-up cut at the model's horizon."""
    if outcome.binary:
        results.details["horizon"] = None
    elif file.content["horizon"]:
        outcome = outcome.take(outcome.known).as_binary(file.content["horizon"])
    elif len(outcome) and file.kind != SIGNATURES:
        raise InputError("The model knows no horizon. Give a label as the outcome, as from import-clinical --horizon.")
    known = table.join(outcome.to_frame().reindex(columns=["label", "time", "event"]).dropna(how="all"), how="inner")
    if file.kind == SIGNATURES and len(known):
        ratios = group_hazard_ratios(known, clinical, overlap=1.0)
        results.tables |= {"risk_groups": groups.group_table(known), "hazard_ratios": ratios}
    labelled = known.dropna(subset="label")
    label, risk = labelled["label"].to_numpy(), labelled["risk"].to_numpy()
    if min(label.sum(), len(label) - label.sum()) < _FEWEST_EVENTS:
        results.warnings.append(f"There is no AUROC: patients new to the model have under {_FEWEST_EVENTS} of a class.")
        return
    scores = validation_table(label, risk, np.asarray(labelled.get("predicted", risk > 0)), seed).round(6)
    if file.kind == SIGNATURES:
        by_group = groups.precision_table(known, None).rename(columns={"recurred": "positives"}).query("recall >= 0")
        precision = by_group.assign(measure="precision", value=by_group["precision"])
        recall = by_group.assign(measure="recall", value=by_group["recall"], lower=np.nan, upper=np.nan)
        results.tables["validation"] = pd.concat([scores, precision, recall])[[*scores, "risk_group"]]
    else:
        results.tables["validation"] = scores.assign(classifier=file.method)
