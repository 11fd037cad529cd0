"""Validates a saved model on new patients: discrimination, the gain over the clinical covariates, and calibration."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.data.model_file import ModelFile
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.cox import fit_cox
from evocast.inference.curves import Z_95
from evocast.models.blocks import ALL
from evocast.models.calibration import calibration_methods, calibration_table
from evocast.models.decision_curves import decision_curves
from evocast.models.estimator import SIGNATURES, SURVIVAL
from evocast.models.intervals import USEFUL_GAIN
from evocast.models.label_metrics import validation_table
from evocast.models.paired_concordance import (
    concordance_interval,
    concordance_with_influence,
    gain_verdict,
    paired_gain,
)
from evocast.models.ratios import group_ratios
from evocast.models.recurrence import groups
from evocast.models.recurrence.group_ratios import group_hazard_ratios
from evocast.models.results import Results

Scores = Mapping[str, pd.DataFrame]  # the predictions of all features and, if there are any, of the clinical model

_FEWEST_EVENTS = 5  # or patients of each class
_FEWEST_FOR_GAIN = 10
# Without both units of time, follow-up so many times longer or shorter than in training is doubted, or refused.
_DOUBTFUL_UNIT, _OTHER_UNIT = 3, 5


def comparable_outcome(file: ModelFile, outcome: Outcome) -> Outcome:
    """The new patients' outcome as the model defines it: in its unit of time, and cut at its horizon if it has one."""
    if outcome.has_follow_up and not (outcome.binary and file.kind != SURVIVAL):
        ratio, horizon = _follow_up_ratio(file, outcome), file.content["horizon"]
        if ratio > _OTHER_UNIT and (horizon or (file.kind == SURVIVAL and not outcome.time_unit)):
            fix = f"State this cohort's unit with --time-unit; the model's is {file.content['time_unit']}."
            if not file.content["time_unit"]:
                fix = "The model's unit was not stated, so convert the times to it, or train it again with --time-unit."
            raise InputError(
                f"The follow-up differs {ratio:,.0f}-fold from that in training, so the units of time seem to "
                f"differ. {fix}"
            )
    outcome = outcome.in_unit(file.content["time_unit"])
    if file.kind == SURVIVAL:
        if not outcome.has_follow_up:
            raise InputError("This model predicts a time to an event. Give --time and --event, in place of a label.")
        return outcome.as_time_to_event()
    if outcome.binary:
        if outcome.label_names and list(reversed(outcome.label_names)) == file.content.get("label_names"):
            raise InputError(
                f"The model predicts {outcome.label_names[0]!r}, but here the poor outcome is "
                f"{outcome.label_names[1]!r}. Give the same --positive as in training."
            )
        return outcome
    if file.content["horizon"]:
        return outcome.take(outcome.known).as_binary(file.content["horizon"])
    if file.kind != SIGNATURES:
        raise InputError("The model knows no horizon. Give a label as the outcome, as from import-clinical --horizon.")
    return outcome


def validate(
    results: Results, file: ModelFile, scores: Scores, outcome: Outcome, clinical: pd.DataFrame | None, seed: int
) -> None:
    """Add the tables of a validation to the `results`.

    Parameters
    ----------
    outcome
        As `comparable_outcome` gives it, of the patients who have a score and were not in the training set.
    clinical
        The covariates for which the hazard ratios of signatures are adjusted.
    """
    if file.kind == SIGNATURES and len(outcome):
        known = scores[ALL].join(outcome.to_frame(), how="inner")
        known = known.assign(**{name: np.nan for name in ("label", "time", "event") if name not in known})
        known = known.dropna(subset=["label", "time"], how="all")
        ratios = group_hazard_ratios(known, clinical, overlap=1.0)
        results.tables |= {"risk_groups": groups.group_table(known), "hazard_ratios": ratios}
    outcome = outcome.take(outcome.known)
    if file.kind == SURVIVAL and outcome.events < _FEWEST_EVENTS:
        results.warnings.append(
            f"There is no validation, as the patients who are new to the model have fewer than {_FEWEST_EVENTS} events."
        )
        return
    if file.kind != SURVIVAL and min(outcome.events, (outcome.label == 0).sum()) < _FEWEST_EVENTS:
        results.warnings.append(
            f"There is no AUROC, as the patients who are new to the model have under {_FEWEST_EVENTS} of a class."
        )
        return
    scores = {name: table.loc[outcome.patients] for name, table in scores.items()}
    table = _discrimination(scores, outcome)
    if CLINICAL in scores and "verdict" not in table:
        results.warnings.append(
            f"The gain over the clinical covariates is not assessed, as that needs at least {_FEWEST_FOR_GAIN} "
            f"{'patients of each class' if outcome.binary else 'events'}."
        )
    results.details |= {"validated": True, "gain_assessed": "verdict" in table}
    results.details["validation_strata"] = len(np.unique(outcome.stratum))
    if file.kind == SURVIVAL:
        _survival_tables(results, file, scores, outcome, table)
    else:
        _label_tables(results, file, scores, outcome, table, seed)


def _discrimination(scores: Scores, outcome: Outcome) -> pd.DataFrame:
    """The model's score, then the clinical model's and the paired difference."""
    measure = "auroc" if outcome.binary else "harrell_c"
    whole = concordance_with_influence(outcome, scores[ALL]["risk"].to_numpy())
    rows = [{"measure": measure, **concordance_interval(whole)._asdict()}]
    if CLINICAL in scores and whole.informative >= _FEWEST_FOR_GAIN and not np.isnan(whole.value):
        baseline = concordance_with_influence(outcome, scores[CLINICAL]["risk"].to_numpy())
        gain, useful = paired_gain(whole, baseline), USEFUL_GAIN[measure]
        rows.append({"measure": f"clinical_{measure}", **concordance_interval(baseline)._asdict()})
        rows.append({"measure": "gain_over_clinical", **gain._asdict(), "verdict": gain_verdict(gain, useful)})
    return pd.DataFrame(rows)


def _survival_tables(results: Results, file: ModelFile, scores: Scores, outcome: Outcome, table: pd.DataFrame) -> None:
    risk, slope = scores[ALL]["risk"].to_numpy(), np.full(3, np.nan)
    if np.ptp(risk):
        fit = fit_cox(risk[:, None], outcome, 1e-7)
        slope = fit.coefficients[0] + np.array([0, -Z_95, Z_95]) / np.sqrt(fit.information[0, 0])
    row = pd.DataFrame([("calibration_slope", *slope)], columns=table.columns[:4])
    table = _with_counts(
        pd.concat([table[:1], row, table[1:]], ignore_index=True), patients=len(outcome), events=outcome.events
    )
    by_patient = pd.concat(
        [each[["risk_group"]].assign(feature_set=name).join(outcome.to_frame()) for name, each in scores.items()]
    ).reset_index()
    results.tables |= {
        "validation": table.round(9),
        "risk_groups": by_patient,
        "hazard_ratios": group_ratios(by_patient, outcome, overlap=1.0),
    }
    if obstacle := _obstacle_to_calibration(file, outcome):
        results.warnings.append(f"Calibration is not assessed. {obstacle}")
        return
    if not (file.content["time_unit"] and outcome.time_unit):
        results.warnings.append(
            "The unit of time is not stated for both cohorts. Their follow-up is of similar length, so the calibration "
            "assumes that it is the same."
        )
    if outcome.has_competing and "competing" not in file.content:
        results.warnings.append(
            "These patients have competing events and the training patients had none, so the model's absolute risks "
            "may be too high."
        )
    risks = {
        name: each.filter(like="risk_at_").rename(columns=lambda column: float(column.removeprefix("risk_at_")))
        for name, each in scores.items()
    }
    _absolute_risk_tables(results, risks, outcome)


def _obstacle_to_calibration(file: ModelFile, outcome: Outcome) -> str | None:
    if (ratio := _follow_up_ratio(file, outcome)) > _DOUBTFUL_UNIT:
        return (
            f"The follow-up differs {ratio:,.0f}-fold from that in training, and the unit of time is not stated for "
            "both cohorts (--time-unit)."
        )
    if "competing" in file.content and not outcome.has_competing:
        return (
            "The model predicts cumulative incidence with competing events, and this outcome has none. Name them with "
            "--competing-values."
        )
    return None


def _follow_up_ratio(file: ModelFile, outcome: Outcome) -> float:
    """How many times longer or shorter the follow-up is than in training. It is 1 if both units are known."""
    if file.content["time_unit"] and outcome.time_unit:
        return 1.0
    if file.content["median_time"] or "last_time" not in file.content:
        then = file.content["median_time"] or file.content["horizon"]
        ratio = np.nanmedian(outcome.time) / then if then else 1.0
    else:
        ratio = np.nanmedian(outcome.time) / np.median(file.content["usual_times"])
    return max(ratio, 1 / ratio)


def _label_tables(
    results: Results, file: ModelFile, scores: Scores, outcome: Outcome, table: pd.DataFrame, seed: int
) -> None:
    own = scores[ALL]
    predicted = own["predicted"] if "predicted" in own else own["risk"] > 0
    others = validation_table(outcome.label, own["risk"].to_numpy(), predicted.to_numpy(), seed)
    table = _with_counts(
        pd.concat([table[:1], others, table[1:]], ignore_index=True), patients=len(outcome), positives=outcome.events
    )
    if file.kind == SIGNATURES:
        by_group = groups.precision_table(own.assign(label=outcome.label), None)
        by_group = by_group.rename(columns={"recurred": "positives"}).query("recall >= 0")
        precision = by_group.assign(measure="precision", value=by_group["precision"])
        recall = by_group.assign(measure="recall", value=by_group["recall"], lower=np.nan, upper=np.nan)
        results.tables["validation"] = pd.concat([table.round(6), precision, recall])[[*table, "risk_group"]]
        return
    results.tables["validation"] = table.round(6).assign(classifier=file.method)
    if "probability" in own and own["probability"].notna().all():
        risks = {name: each[["probability"]].set_axis([np.nan], axis=1) for name, each in scores.items()}
        _absolute_risk_tables(results, risks, outcome)


def _with_counts(table: pd.DataFrame, **counts: int) -> pd.DataFrame:
    """Add the counts as columns, before any verdict."""
    return table.drop(columns="verdict", errors="ignore").assign(**counts, **table.filter(["verdict"]))


def _absolute_risk_tables(results: Results, risks: Scores, outcome: Outcome) -> None:
    if not outcome.binary:
        outcome = replace(outcome, stratum=np.zeros(len(outcome), np.int64), strata=("",))  # the risks allow for them
    calibration = calibration_table(risks[ALL], outcome)
    results.tables |= {"calibration": calibration, "decision_curves": decision_curves(risks, outcome)}
    results.details["calibration_methods"] = calibration_methods(outcome) if len(calibration) else ""
