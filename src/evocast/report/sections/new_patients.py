"""New patients, scored by a saved model of any kind, and how well it did on them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from evocast.formats.results.reading import Steps
from evocast.models.intervals import USEFUL_GAIN
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import (
    Answer,
    Block,
    Items,
    Table,
    Text,
    duration,
    headed,
    interval,
    listing,
    number,
    percentage,
)
from evocast.report.names import feature_name
from evocast.report.outcomes import class_names, covariates_of

_SHOWN, _MOST_NAMED = 20, 6
_CLOSE = 0.2  # how far from 1 a ratio of observed to predicted risk may be
_ESTIMATE = ["value", "lower", "upper"]


@section(Part.ANSWERS - 1)
def corrected_features(steps: Steps) -> list[Block]:
    if not (features := steps.facts("predict").get("corrected_features")):
        return []
    names = listing(list(map(feature_name, features)), _MOST_NAMED)
    text = (
        f"This model predates a correction to how evocast computes some of its features: {names}. The new "
        "patients' values may not be comparable with those that it was trained on. Train it again to be sure."
    )
    return [Text(text, "notice")]


@section(Part.ANSWERS)
def survival_answers(validation: pd.DataFrame) -> list[Block]:
    rows = validation.set_index("measure")
    c_index, slope = rows.loc["harrell_c"], rows.loc["calibration_slope"]
    text = (
        f"Among {c_index['patients']:,.0f} patients with {c_index['events']:,.0f} events, none of them recognised from "
        f"the training set, the C-index is {_estimate(c_index)}; 0.5 is chance."
    )
    if pd.notna(slope["value"]):
        text += (
            f" The calibration slope of the risk score is {interval(*slope[_ESTIMATE], form='.2f')}; the model "
            "overstates the differences between patients if it is below 1, and understates them if it is above."
        )
    return [_signal_answer(c_index, text), *_gain_answer(rows, "harrell_c", "C-index")]


@section(Part.ANSWERS)
def classifier_answers(label_validation: pd.DataFrame, steps: Steps) -> list[Block]:
    rows = label_validation.set_index("measure")
    auroc, accuracy = rows.loc["auroc"], rows.loc["balanced_accuracy"]
    text = (
        f"Among {auroc['patients']:,.0f} patients, none of them recognised from the training set, "
        f"there are {auroc['positives']:,.0f} {class_names(steps).having_poor}. The AUROC is "
        f"{_estimate(auroc)}, and the balanced accuracy is {interval(*accuracy[_ESTIMATE])}; 0.5 is chance."
    )
    return [_signal_answer(auroc, text), *_gain_answer(rows, "auroc", "AUROC")]


def _estimate(score: pd.Series, form: str = ".3f") -> str:
    value, lower, upper = (number(each, form) for each in score[_ESTIMATE])
    return f"{value} (95% CI {lower} to {upper})" if lower else f"{value} (too few patients for an interval)"


def _signal_answer(score: pd.Series, text: str) -> Answer:
    question = "Does the model predict these new patients' outcomes?"
    return verdicts.signal_answer(question, verdicts.signal_in(score["lower"], score["upper"]), score["upper"], text)


def _gain_answer(rows: pd.DataFrame, measure: str, name: str) -> list[Block]:
    if "gain_over_clinical" not in rows.index:
        return []
    gain, before, after = rows.loc["gain_over_clinical"], rows.loc[f"clinical_{measure}"], rows.loc[measure]
    text = (
        f"A model of the clinical covariates alone, fitted to the same training patients, reaches {before['value']:.3f}"
        f", and the full model reaches {after['value']:.3f}. The paired difference in {name} is "
        f"{_estimate(gain, '+.3f')}."
    )
    if gain["verdict"] == verdicts.GAIN:
        verdict = "Yes: a gain."
    elif gain["upper"] < 0:
        verdict = "No: it does worse."
    elif gain["verdict"] == verdicts.NO_USEFUL_GAIN:
        verdict = "No useful gain."
        text += f" The interval rules out a gain of {USEFUL_GAIN[measure]:g} or more for this model."
    else:
        verdict = "Inconclusive."
        text += f" The data neither establish nor rule out a useful gain ({USEFUL_GAIN[measure]:g} or more)."
    return [Answer("Does it predict better than the clinical covariates alone?", verdict, text)]


@section(Part.ANSWERS)
def calibration_answer(calibration: pd.DataFrame, steps: Steps) -> list[Block]:
    """A model may rank patients well, and still give all of them too high a risk."""
    times = calibration.drop_duplicates("time").dropna(subset="observed_expected")
    if not steps.facts("predict") or times.empty:
        return []
    row = times.iloc[len(times) // 2]
    ratio = pd.Series([row[f"observed_expected{end}"] for end in ("", "_lower", "_upper")], _ESTIMATE)
    when = "" if pd.isna(row["time"]) else f" by {duration(row['time'], steps.facts('predict')['time_unit'])}"
    text = f"The observed risk{when} is {_estimate(ratio, '.2f')} times the mean predicted risk."
    if ratio["lower"] > 1 - _CLOSE and ratio["upper"] < 1 + _CLOSE:
        verdict = f"Yes, to within {_CLOSE:.0%}."
    elif 0 < ratio["upper"] < 1 or ratio["lower"] > 1:
        verdict = "No: too high." if ratio["value"] < 1 else "No: too low."
    else:
        verdict = "Inconclusive."
    return [Answer("Are the predicted risks right on average?", verdict, text)]


@section(Part.ANSWERS + 1)
def survival_summary(scores: pd.DataFrame, steps: Steps) -> list[Block]:
    text = "A high risk is one above the median of the training patients."
    return _summary(scores, scores["risk_group"].eq("high").sum(), "at high risk", text, steps)


@section(Part.ANSWERS + 1)
def classifier_summary(label_scores: pd.DataFrame, steps: Steps) -> list[Block]:
    return _summary(
        label_scores, label_scores["predicted"].sum(), f"predicted as '{class_names(steps).poor}'", "", steps
    )


@section(Part.ANSWERS + 1)
def signature_summary(signature_scores: pd.DataFrame, steps: Steps) -> list[Block]:
    low, middle, high = (signature_scores["risk_group"].eq(name).sum() for name in ("low", "intermediate", "high"))
    text = f"The risk is intermediate for {middle:,} and low for {low:,}."
    return _summary(signature_scores, high, "at high risk", text, steps)


def _summary(scores: pd.DataFrame, count: int, state: str, text: str, steps: Steps) -> list[Block]:
    facts, scored = steps.facts("predict"), scores["risk"].count()
    sentences = [text]
    if unscored := len(scores) - scored + len(facts.get("no_clinical_data", ())):
        sentences.append(f"There is no score for {unscored:,} of the patients; the reasons are listed below.")
    if facts and not facts.get("validated"):
        sentences.append("The model was not validated here, so these results say nothing of its accuracy.")
    verdict = f"{count:,.0f} of {scored:,} {state}." if scored else "Nobody could be scored."
    return [Answer("How did the patients score?", verdict, " ".join(sentences).strip())]


@section(Part.FINDINGS)
def survival_risks(scores: pd.DataFrame, steps: Steps, contributions: pd.DataFrame | None = None) -> list[Block]:
    times, facts = [name for name in scores if name.startswith("survival_at_")], steps.facts("predict")
    middle = times[len(times) // 2]
    when = duration(float(middle.removeprefix("survival_at_")), facts.get("time_unit"))
    columns = {
        "Group (percentile)": scores["risk_group"] + scores["percentile"].map(" ({:.0f})".format),
        f"Risk by {when}": (1 - scores[middle]).map(percentage),
    }
    text = "A percentile is the patient's place among the training patients."
    if facts.get("competing_events"):
        text += " The risk by a time is the cumulative incidence, which allows for competing events."
    return _highest_risks(scores, columns, text, contributions, steps)


@section(Part.FINDINGS)
def classifier_risks(
    label_scores: pd.DataFrame, steps: Steps, contributions: pd.DataFrame | None = None
) -> list[Block]:
    scores, classes = label_scores.dropna(subset="risk"), class_names(steps)
    predicted, text = scores["predicted"].map({0: classes.good, 1: classes.poor}), ""
    if len(scores) and scores["vote"].notna().all():
        predicted += scores["confidence"].map(" ({:.0%} of votes)".format)
    columns = {"Prediction": predicted}
    if scores["probability"].notna().any():
        columns[f"Probability of '{classes.poor}'"] = scores["probability"].map(percentage)
    else:
        columns["Risk score"] = scores["risk"].map(number)
        text = "The risk score ranks the patients, and is not a probability."
    return _highest_risks(label_scores, columns, text, contributions, steps)


@section(Part.FINDINGS)
def signature_risks(
    signature_scores: pd.DataFrame, steps: Steps, contributions: pd.DataFrame | None = None
) -> list[Block]:
    scores = signature_scores
    columns = {
        "Group": scores["risk_group"],
        "Votes, high to low": scores["high_votes"].map("{:.0f} to ".format) + scores["low_votes"].map("{:.0f}".format),
        "Risk score": scores["risk"].map(lambda value: number(value, ".2f")),
    }
    text = (
        "A risk score of −1 is like the training patients who stayed free of recurrence, and 1 like those who did not."
    )
    return _highest_risks(scores, columns, text, contributions, steps)


def _highest_risks(
    scores: pd.DataFrame, columns: Mapping[str, pd.Series], text: str, contributions: pd.DataFrame | None, steps: Steps
) -> list[Block]:
    """The patients at the highest risk, with the given columns and their main features; then those without a score."""
    scored = scores.dropna(subset="risk")
    shown = scored.nlargest(_SHOWN, "risk")
    table, sentences = pd.DataFrame({"Patient": shown["patient"]}), [text]
    if len(scored) > _SHOWN:
        sentences.insert(0, f"These are the {_SHOWN} highest risks among {len(scored):,}; patients.tsv has everyone.")
    if contributions is not None:
        table["Main features"] = _main_features(contributions, shown["patient"])
        sentences.append("The main features are the two that moved the score most, up (+) or down (−).")
    flags = pd.Series([_flags(row, contributions, steps) for row in shown.itertuples()], shown.index, object)
    if flags.ne("").any():
        table["Notes"] = flags
    table = table.assign(**{name: column[shown.index] for name, column in columns.items()})
    blocks: list[Block] = [Text(" ".join(sentences).strip()), Table(list(table), table.to_numpy().tolist(), key=True)]
    return [*headed("Scores", blocks if len(shown) else []), *_unscored(scores, steps)]


def _main_features(contributions: pd.DataFrame, patients: pd.Series) -> pd.Series:
    own = contributions[contributions["patient"].isin(patients) & _matter(contributions, 0.005)]
    largest = own.sort_values("contribution", key=abs, ascending=False, kind="stable").groupby("patient").head(2)
    words = [
        # A table from an earlier version has no reasons, and the bare name would suggest that the patient has it.
        f"{row.reason or f'value of {feature_name(row.feature)}'} ({number(row.contribution, '+.2f')})"
        for row in largest.itertuples()
    ]
    return patients.map(pd.Series(words, largest["patient"], object).groupby(level=0).agg("; ".join)).fillna("")


def _flags(row: Any, contributions: pd.DataFrame | None, steps: Steps) -> str:
    """Among hundreds of features some are always out of range, so only those that moved the score are mentioned."""
    outside, imputed = (list(filter(None, str(each).split("|"))) for each in (row.outside_training_range, row.imputed))
    if contributions is not None and hasattr(row, "percentile"):
        moving = contributions["feature"][contributions["patient"].eq(row.patient) & _matter(contributions, 0.05)]
        outside = [name for name in outside if name in set(moving)]
    notes = ["training patient"] if row.in_training else []
    for names, word in ((outside, "out of range"), (imputed, "imputed")):
        if names:
            subject = f"{len(names)} features" if names[1:] else feature_name(names[0], covariates_of(steps))
            notes.append(f"{subject} {word}")
    return "; ".join(notes)


def _matter(contributions: pd.DataFrame, least: float) -> pd.Series:
    return contributions["contribution"].abs() >= least


def _unscored(scores: pd.DataFrame, steps: Steps) -> list[Block]:
    unscored = scores[scores["risk"].isna()]
    notes = [f"{row.patient}: {row.not_scored}." for row in unscored[:_SHOWN].itertuples()]
    if len(unscored) > _SHOWN:
        notes.append(f"The other {len(unscored) - _SHOWN:,} are in patients.tsv, each with the reason.")
    if absent := steps.facts("predict").get("no_clinical_data"):
        notes.append(f"Sequenced, but not in the clinical table: {listing(absent, 2 * _SHOWN)}.")
    return headed("Patients without a score", [Items(notes)] if notes else [])
