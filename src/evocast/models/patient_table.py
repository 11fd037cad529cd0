"""patients.tsv: one row for everyone who was sequenced or is in the clinical table."""

from collections.abc import Mapping

import pandas as pd

from evocast.data.outcome import Outcome

# Why a patient has no risk, by the keys under which the tools count the patients whom they leave out.
REASONS = {
    "not_selected": "not selected",
    "conflicting_outcome": "has a time of event, but a status of no event",
    "no_outcome": "no outcome",
    "no_follow_up_time": "follow-up time of 0 or less",
    "no_value_to_select_by": "no value in a column that selects patients",
    "no_entry_time": "no time of entry",
    "entered_after_follow_up": "time of entry not before the end of follow-up",
    "censored_before_horizon": "censored before the horizon",
    "no_clinical_data": "not in the clinical table",
    "no_features": "not sequenced or measured",
    "not_in_folds": "not in the given folds",
}


def patient_table(
    scores: pd.DataFrame,
    outcome: Outcome | None,
    tumours: pd.DataFrame | None,
    reasons: Mapping[str, str] | pd.Series,
    clinical: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Join all that is known of each patient.

    Parameters
    ----------
    scores
        The risks of the patients who have one. Like the other tables, it is indexed by patient.
    outcome, tumours, clinical
        The outcome, the table of patients from evolution-markers, and the clinical covariates, if there are any.
    reasons
        For each patient without a risk, a key of `REASONS` or a phrase. It becomes their `note`.

    Returns
    -------
    One row per patient in any of the inputs, sorted. A covariate whose name is taken gets the prefix `clinical:`.
    """
    notes = pd.Series(reasons, dtype=object).map(lambda key: REASONS.get(key, key.replace("_", " ")))
    known = pd.DataFrame() if outcome is None else outcome.to_frame().drop(columns="time_column", errors="ignore")
    first = [notes.to_frame("note"), known, scores]
    last = pd.DataFrame() if tumours is None else tumours
    taken = {"patient", *(name for table in (*first, last) for name in table)}
    covariates = pd.DataFrame(clinical).rename(columns=lambda name: f"clinical:{name}" if name in taken else name)
    return pd.concat([*first, covariates, last], axis=1).sort_index().rename_axis("patient").reset_index()
