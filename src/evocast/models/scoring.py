"""Scores new patients with a saved model, explains the scores, and says who was left out and why."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evocast.data import provenance
from evocast.data.blocks import CLINICAL, Blocks
from evocast.data.model_file import ModelFile, time_unit
from evocast.data.outcome import Outcome
from evocast.data.provenance import Step
from evocast.errors import InputError, examples
from evocast.inference.characteristics import characteristics, ordered_covariates, side_by_side
from evocast.models.blocks import ALL
from evocast.models.estimator import SIGNATURES, SURVIVAL
from evocast.models.external_validation import comparable_outcome, validate
from evocast.models.linear import LinearModel
from evocast.models.model import Inputs, Model, by_feature
from evocast.models.patient_table import patient_table
from evocast.models.recurrence import groups
from evocast.models.recurrence.vote import SignatureVote
from evocast.models.results import Results

_SHOWN_FEATURES = 10
_MOST_NAMED = 5  # patients in a warning
_FROM_FUNCTIONAL_CALLS = ("heat", "pathways")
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
    steps: Sequence[Step] = (),
    seed: int = 1,
    tumours: pd.DataFrame | None = None,
    left_out: pd.Series | None = None,
) -> Results:
    """Compute all that predict writes.

    Parameters
    ----------
    model, blocks
        A saved model, and the new patients' features.
    outcome
        With follow-up or labels, the model is validated. A stratified model also takes the strata from it.
    times
        When to predict absolute risks, in the unit of training.
    steps
        The summaries of the steps that made the features. They are compared with those of training.
    seed
        For the bootstrap intervals of a classifier's accuracy.
    tumours, left_out
        For the table of patients: a description of each tumour, and import-clinical's reasons for exclusions.
    """
    file = model.file
    _check_features_alike(model, blocks, steps)
    inputs, strata = model.inputs(blocks), None if outcome is None else outcome.to_frame().get("stratum")
    table = model.predictions(inputs, times, strata)
    scored, absent = table[table["not_scored"].eq("")], model.measured(blocks).difference(table.index)
    unselected = absent.intersection([] if left_out is None else left_out.index)
    absent = absent.difference(unselected)
    results = Results({"predictions": table.reset_index(), "contributions": _contributions(model, inputs)})
    results.counts["patients"] = {
        "in": len(table) + len(absent) + len(unselected),
        "not_selected": len(unselected),
        "no_clinical_data": len(absent),
        "outside_training_data": len(table) - len(scored),
        "out": len(scored),
    }
    results.counts["flags"] = table[["in_training", "outside_training_range", "imputed"]].astype(bool).sum().to_dict()
    results.details = {"kind": file.kind, "method": file.method, "training_patients": model.training_size}
    results.details |= {name: file.content.get(name) for name in ("horizon", "time_unit", "low_votes", "high_votes")}
    results.details |= {
        "label_names": file.content.get("label_names"),
        "competing_events": "competing" in file.content,
        "corrected_features": corrected_features(file, inputs.given.columns),
        "same_processing": provenance.all_compared(file, steps),
        "no_clinical_data": absent.tolist(),
    }
    if file.kind == SIGNATURES:
        results.details["signatures"] = len({gene["signature"] for gene in file.content["genes"]})
    results.warnings += [*_on_the_patients(table, absent), *_on_the_model(model, inputs, scored, times)]

    described = None
    if outcome is not None and (outcome.binary or outcome.has_follow_up):
        if outcome.binary:
            results.details["horizon"] = None
        outcome = comparable_outcome(file, replace(outcome, time_unit=outcome.time_unit or time_unit(steps)))
        new = outcome.select(scored.index[~scored["in_training"]])
        scores = {ALL: scored} | _clinical_scores(results, model, blocks, new.patients, times, strata)
        validate(results, file, scores, new, blocks.given.get(CLINICAL), seed)
        described = new.take(new.known) if "validation" in results.tables else None
    patients = scored.index if described is None else described.patients
    cohort = characteristics(Blocks(blocks, patients), described, ordered_covariates(steps))
    if len(patients) > 1:
        results.tables["characteristics"] = side_by_side(file.content.get("characteristics"), cohort)
    notes = [table["not_scored"].drop(scored.index), pd.Series("no_clinical_data", absent, object)]
    notes.append(pd.Series(left_out, unselected, object))
    results.tables["patients"] = _patients(table, pd.concat(notes), blocks.given.get(CLINICAL), outcome, tumours)
    return results


def _patients(
    table: pd.DataFrame,
    notes: pd.Series,
    clinical: pd.DataFrame | None,
    outcome: Outcome | None,
    tumours: pd.DataFrame | None,
) -> pd.DataFrame:
    """One row for everyone who was sequenced or has clinical data."""
    named = table.index.append([each.index for each in (clinical, tumours) if each is not None])
    named = named.append([] if outcome is None else [outcome.patients]).unique()
    notes = notes.combine_first(pd.Series("no_features", named.difference(table.index), object))
    scores = table.filter(regex="^(risk|percentile|risk_group|risk_at_.*|probability|predicted|in_training)$")
    return patient_table(scores.round(6), outcome, tumours, notes, clinical)


def _clinical_scores(
    results: Results,
    model: Model,
    blocks: Blocks,
    patients: pd.Index,
    times: Sequence[float | str],
    strata: pd.Series | None,
) -> dict[str, pd.DataFrame]:
    """The predictions of the model's clinical baseline, if it has one that can score all these patients."""
    if "clinical_model" not in model.file.content and model.terms["block"].eq(CLINICAL).any():
        results.warnings.append(
            "This model was saved by an earlier version, without its clinical baseline or a description of its "
            "patients. Train it again to validate its gain over the clinical covariates."
        )
    if model.clinical_model is None or patients.empty:
        return {}
    try:
        # The full model has accepted these patients. One who lacks every covariate gets the medians in both.
        inputs = model.clinical_model.inputs({CLINICAL: blocks.given.get(CLINICAL, pd.DataFrame()).reindex(patients)})
    except InputError as error:  # the full model may do without a covariate that the clinical one needs
        results.warnings.append(f"The gain over the clinical covariates is not assessed. {error}")
        return {}
    inputs = inputs._replace(not_scored=pd.Series("", patients))
    chosen = model.times(times) if model.file.kind == SURVIVAL else ()
    return {CLINICAL: model.clinical_model.predictions(inputs, chosen, strata)}


def _on_the_patients(table: pd.DataFrame, absent: pd.Index) -> Iterator[str]:
    if len(absent):
        yield (
            f"{_patients_have(len(absent))} no score because they are not in the clinical table: "
            f"{examples(absent, _MOST_NAMED)}."
        )
    if len(reasons := table["not_scored"][table["not_scored"].ne("")]):
        first = "; ".join(f"{patient} ({reason})" for patient, reason in reasons[:_MOST_NAMED].items())
        more = f"; and {len(reasons) - _MOST_NAMED:,} more" if len(reasons) > _MOST_NAMED else ""
        yield f"{_patients_have(len(reasons))} no score because the model has seen nobody like them: {first}{more}."
    if trained_on := table["in_training"].sum():
        yield f"{_patients_have(trained_on)} been recognised from the training set, which no validation includes."


def _patients_have(count: int) -> str:
    return "One patient has" if count == 1 else f"{count:,} patients have"


def _on_the_model(model: Model, inputs: Inputs, scored: pd.DataFrame, times: Sequence[float | str]) -> Iterator[str]:
    file = model.file
    if "fingerprints" not in file.content and scored["in_training"].any():
        yield (
            "This model was saved by an earlier version, and knows its training patients by name alone. If the new "
            "patients only share their numbering, give them other names or train the model again."
        )
    covariates = [key for key in inputs.given.columns if key[0] == CLINICAL]
    for marked, words in ((inputs.outside, "is outside the training range"), (inputs.given.isna(), "was imputed")):
        for (_, name), count in marked[covariates].sum().items():
            if count >= max(3, 0.2 * len(marked)):
                yield f"For {count:,} of {len(marked):,} patients, {name} {words}, so their scores are less certain."
    if unplaced := scored.filter(like="survival_at_").isna().any(axis=1).sum():
        strata = examples(file.content["baselines"])
        yield f"{_patients_have(unplaced)} no absolute risk because they are in none of the model's strata, {strata}."
    if times and file.kind != SURVIVAL:
        yield "Only survival models predict at chosen times, so --times is not used."
    if file.kind == SIGNATURES and file.content.get("verdict", groups.SIGNAL) != groups.SIGNAL:
        yield "These signatures showed no signal in their own cross-validation."


def corrected_features(file: ModelFile, features: Iterable[tuple[str, str]]) -> list[str]:
    """Those of a model's features that evocast's own tools now compute by a corrected method."""
    if file.written_as >= 3 or not file.steps:
        return []
    patterns, settings = _CORRECTED_IN_FORMAT_3, [step["parameters"] for step in file.steps]
    if any(each.get(name) in values for each in settings for name, values in _FROM_CLONES.items()):
        patterns = patterns | dict.fromkeys(("heat", "pathways", "conservation"), ".*")  # they follow the clustering
    return [name for block, name in features if re.fullmatch(patterns.get(block, ""), name)]


def _check_features_alike(model: Model, blocks: Blocks, steps: Sequence[Step]) -> None:
    """Stop if the features were made differently than in training.

    Other settings, references or variant classes would shift the values without leaving any of them missing.
    """
    blocks_used = set(model.terms["block"])
    if blocks_used != {CLINICAL} and (found := list(provenance.differences(model.file, steps))):
        raise InputError(
            f"These features were not made as the model's were: {'; '.join(found)}. Use the workflow score-patients "
            "with the same reference files, or on the command line run each step with '--like' and this model."
        )
    functional = [step for step in (*model.file.steps, *steps) if step["tool"] == "filter-functional"]
    shares = [
        step["details"]["missense_scored_share"] for step in functional if step["details"].get("missense", 0) > 50
    ]
    if blocks_used.intersection(_FROM_FUNCTIONAL_CALLS) and len(shares) == 2 and abs(shares[0] - shares[1]) > 0.5:
        raise InputError(
            f"In training, {shares[0]:.0%} of the missense calls had a score of their effect, and here {shares[1]:.0%} "
            "have one, so other calls count as functional. Annotate the calls as in training, or give --scores."
        )
    filters = [
        model.file.step("filter-quality"),
        next((each for each in steps if each["tool"] == "filter-quality"), None),
    ]
    then, now = (pd.Series(step["counts"].get("classes", {}) if step else {}, dtype=float) for step in filters)
    absent = then.index[(then / then.sum() > 0.03) & (then / then.sum() * now.sum() > 30) & ~then.index.isin(now.index)]
    if len(absent) and blocks_used != {CLINICAL}:
        raise InputError(
            f"The model was trained on calls that include {examples(absent)}, and the new calls have none. "
            f"Train it on the classes that they do have: --classes {','.join(now.index)}"
        )
    propagated = model.file.step("propagate") or {"details": {}}
    for name, trained in model.file.content.get("block_genes", {}).items():
        if name in blocks and propagated["details"].get("genes") == trained != blocks.given[name].shape[1]:
            raise InputError(
                f"The table {name!r} has {blocks.given[name].shape[1]:,} genes, and had {trained:,} in training, so "
                "it comes from another network. Use the workflow score-patients, or on the command line run propagate "
                "with '--like' and this model."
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
    scored = inputs.not_scored.eq("").to_numpy()[rows]
    return pd.DataFrame(table | {"contribution": parts[rows, columns].round(6)})[scored]
