"""One patient's predicted outcome, in words, for their page of the report."""

import pandas as pd

from evocast.formats.results.reading import Steps
from evocast.report.document import duration, listing, percentage
from evocast.report.outcomes import class_names, outcome_of, time_unit


def describe_held_out(patients: pd.DataFrame, patient: str, steps: Steps) -> str:
    """From the patients.tsv of a cross-validated model: the prediction, and then what was observed."""
    row = patients.set_index("patient").loc[patient]
    if pd.isna(row["risk"]):
        return f"No outcome was predicted, because this patient was not in the analysis ({row['note']})."
    outcome, names = outcome_of(patients), class_names(steps, patients)
    unit = outcome.time_unit or time_unit(steps)
    sentences = [
        f"This patient is in the {row['risk_group']}-risk group, at percentile {row['percentile']:.0f} of the cohort.",
        *_probabilities(row, unit, names.poor),
        "The prediction is from models that were not trained on this patient.",
    ]
    if outcome.binary:
        sentences.append(f"The observed outcome was '{names.poor if row['label'] else names.good}'.")
    else:
        ending = "a competing event" if row["competing"] == 1 else "the event" if row["event"] else "no event"
        sentences.append(f"Follow-up ended at {duration(row['time'], unit)} with {ending}.")
    return " ".join(sentences)


def describe_scored(scores: pd.DataFrame, patient: str, steps: Steps) -> str:
    """From the predictions.tsv of new patients, whichever kind of model scored them."""
    row, names = scores.set_index("patient").loc[patient], class_names(steps)
    if pd.isna(row["risk"]):
        return f"The model gave this patient no score ({row['not_scored']})."
    if "predicted" in row:
        text = f"The model predicts the outcome '{names.poor if row['predicted'] else names.good}'."
    elif "percentile" in row:
        text = (
            f"The model puts this patient in the {row['risk_group']}-risk group, at percentile "
            f"{row['percentile']:.0f} of its training patients."
        )
    else:
        text = f"The model puts this patient in the {row['risk_group']}-risk group."
    sentences = [text, *_probabilities(row, time_unit(steps), names.poor)]
    if row["outside_training_range"]:
        sentences.append("Some of their values are outside the range of the training patients.")
    if row["imputed"]:
        sentences.append("Some of their values were missing, and were imputed.")
    if row["in_training"]:
        sentences.append("The model was trained on this patient, so the prediction is not independent.")
    return " ".join(sentences)


def _probabilities(row: pd.Series, unit: str | None, poor: str) -> list[str]:
    """A sentence on the absolute risk, if the model gives one."""
    if pd.notna(row.get("probability")):
        return [f"The predicted probability of '{poor}' is {percentage(row['probability'])}."]
    risks = [
        f"{percentage(risk)} by {duration(float(column.removeprefix('risk_at_')), unit)}"
        for column, risk in row.filter(like="risk_at_").dropna().items()
    ]
    return [f"The predicted risk of the event is {listing(risks)}."] if risks else []
