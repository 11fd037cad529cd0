"""How a report reads an outcome from a table, and what it calls the outcome's times, curves and groups."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.data.outcome import COLUMNS, PER_YEAR, Outcome
from evocast.formats.results.reading import Steps

# In the order of trust: a model's own step knows of a horizon that cut the follow-up into two groups.
_STEPS_WITH_AN_OUTCOME = (
    *("predict", "fit-survival", "fit-classifier", "screen-signatures"),
    *("compare-rates", "test-markers", "import-clinical"),
)
_LONGEST_IN_OWN_UNIT = 3  # years


class ClassNames(NamedTuple):
    """The two groups of a binary outcome, under the user's own names if there are any."""

    own: tuple[str, str] | None = None  # of the labels 0 and 1

    @property
    def good(self) -> str:
        return self.own[0] if self.own else "Good outcome"

    @property
    def poor(self) -> str:
        return self.own[1] if self.own else "Poor outcome"

    @property
    def having_poor(self) -> str:
        """What follows `patients` or a number in a sentence."""
        return f"in the group '{self.poor}'" if self.own else "with the poor outcome"

    def direction(self, ratio: float) -> str:
        """What a marker with this ratio is associated with."""
        if self.own:
            return f"higher odds of '{self.poor if ratio > 1 else self.good}'"
        return "a worse outcome" if ratio > 1 else "a better outcome"


def class_names(steps: Steps, table: pd.DataFrame | None = None) -> ClassNames:
    """From a table of patients' outcomes if it has the names, and otherwise from the steps' summaries."""
    names = None if table is None else outcome_of(table).label_names
    names = names or _recorded(steps, "label_names")
    return ClassNames((names[0], names[1]) if names else None)


def time_unit(steps: Steps) -> str | None:
    return _recorded(steps, "time_unit")


def covariates_of(steps: Steps) -> list[str]:
    """The clinical columns that the user chose."""
    return list(steps.facts("import-clinical").get("covariates") or ())


def outcome_of(table: pd.DataFrame) -> Outcome:
    """The outcome in a result's table. The columns that it lacked were read as empty, and are left out again."""
    columns = table.filter(COLUMNS)
    return Outcome.from_frame(columns.where(columns.ne("")).dropna(axis=1, how="all"))


def time_axis(outcome: Outcome, unit: str | None) -> tuple[float, str]:
    """What to divide the times by, so that long ones are in years, and the label of the axis.

    `unit` is used if the outcome has none of its own, as in tables from earlier releases.
    """
    unit = outcome.time_unit or unit
    if unit is None:
        return 1, f"Time (in the unit of the column '{outcome.time_column}')" if outcome.time_column else "Time"
    if np.nanmax(outcome.time) > _LONGEST_IN_OWN_UNIT * PER_YEAR[unit]:
        return PER_YEAR[unit], "Time (years)"
    return 1, f"Time ({unit})"


def describe_curves(outcome: Outcome, whom: str) -> str:
    """The opening of a caption, which names the estimator that `kaplan_meier_plot` uses for this outcome."""
    text = f"Kaplan-Meier curves of {whom}, with 95% confidence bands. Tick marks show censoring."
    if outcome.has_competing:
        text = (
            f"Cumulative incidence of the event in {whom}, allowing for competing events (Aalen-Johansen), with 95% "
            "confidence bands. Tick marks show censoring. Hazard ratios and log-rank tests are cause-specific."
        )
    if outcome.has_entry:
        text += " Patients count as at risk only from their time of entry, so the numbers at risk can rise."
    if len(outcome.strata) > 1:
        text += " The groups are compared within strata, and each curve is weighted to the cohort's mix of strata."
    return text


def describe_proportions(outcome: Outcome, whom: str) -> str:
    """As `describe_curves`, for a binary outcome."""
    having = ClassNames(outcome.label_names).having_poor
    text = f"The proportion {having} among {whom}, with 95% confidence intervals."
    if len(outcome.strata) > 1:
        text += " The groups are compared within strata, and each is weighted to the cohort's mix of strata."
    return text


def _recorded(steps: Steps, name: str) -> Any:
    return next(filter(None, (steps.facts(tool).get(name) for tool in _STEPS_WITH_AN_OUTCOME)), None)
