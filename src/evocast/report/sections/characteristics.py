"""The table of patient characteristics: of one cohort, or of the training patients beside the new ones."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.inference.characteristics import COHORT, RARE_LEVELS, TUMOUR
from evocast.report.contents import Part, section
from evocast.report.document import Block, Table, Text, heading, interval, number
from evocast.report.names import feature_label
from evocast.report.outcomes import class_names

_GROUPS = {COHORT: "", CLINICAL: "Clinical covariates", TUMOUR: "Tumours"}
_COHORTS = {
    "": ("All patients", "Missing"),
    "training": ("Training", "Missing (training)"),
    "validation": ("New patients", "Missing (new)"),
}
_COHORT_ROWS = {
    "patients": "Patients",
    "events": "Events",
    "competing_events": "Competing events",
    "follow_up": "Follow-up",
    "entry": "Time of entry",
    "stratum": "Stratum",
}
_YES_OR_NO = ("genome_doubled", "subclonal_driver")
_MOST_LEVELS, _MOST_COVARIATES = 12, 40


@section(Part.FINDINGS)
def patient_characteristics(characteristics: pd.DataFrame, steps: Steps) -> list[Block]:
    is_class = (characteristics["group"] == COHORT) & (characteristics["variable"] == "poor_outcome")
    characteristics = characteristics.assign(
        variable=characteristics["variable"].mask(is_class, class_names(steps).poor)
    )
    cohorts = [name for name in _COHORTS if characteristics["cohort"].eq(name).any()]
    rows: list[list[str]] = []
    subheadings = []
    for group, title in _GROUPS.items():
        variables = list(characteristics[characteristics["group"] == group].groupby("variable", sort=False))
        if variables and title:
            subheadings.append(len(rows))
            shown = f" (the first {_MOST_COVARIATES} of {len(variables)})" if len(variables) > _MOST_COVARIATES else ""
            rows.append([title + shown, *["" for _ in range(2 * len(cohorts))]])
        for _, variable in variables[:_MOST_COVARIATES]:
            rows += _rows(variable, cohorts)
    header = ["Characteristic", *(title for name in cohorts for title in _COHORTS[name])]
    return [heading("Patient characteristics"), Text(_legend(characteristics)), Table(header, rows, subheadings)]


def _legend(table: pd.DataFrame) -> str:
    text = (
        "Values are the median (lower to upper quartile), or the number of patients (percentage of those with a value)."
    )
    if table["level"][table["group"] == CLINICAL].eq("2").any():
        text += " Any stage or grade is counted by its main level, so that IIB counts as 2."
    if table["variable"][table["group"] == COHORT].eq("follow_up").any():
        text += " Follow-up was estimated by the reverse Kaplan-Meier method; NR means not reached."
    if table["cohort"].eq("training").any():
        text += " The model stores its training patients' quartiles to three significant figures."
    if table["level"].eq(RARE_LEVELS).any():
        text += " The model does not store levels that had fewer than five training patients, so those are pooled."
    if table["cohort"].eq("validation").all():
        text += " This model does not store a description of its training patients. Fit it again to compare the two."
    return text


def _rows(variable: pd.DataFrame, cohorts: Sequence[str]) -> list[list[str]]:
    """A variable is shown by its levels if it has them in every cohort, and otherwise by its quartiles."""
    group, name = variable["group"].iloc[0], variable["variable"].iloc[0]
    totals = {row.cohort: row for row in variable[variable["level"] == ""].itertuples()}
    levels = variable[variable["level"] != ""]
    counts = {(row.cohort, row.level): _count(row) for row in levels.itertuples()}
    by_level = len(levels) and all(levels["cohort"].eq(each).any() for each, row in totals.items() if row.patients)
    if group == TUMOUR and variable["median"].notna().any() and name not in _YES_OR_NO:
        by_level = False

    def level_cell(cohort: str, level: str) -> str:
        absent = "<5" if (cohort, RARE_LEVELS) in counts else "0"
        return counts.get((cohort, level), absent if cohort in totals and level != RARE_LEVELS else "")

    label = {COHORT: _COHORT_ROWS.get(name, name), CLINICAL: name}.get(group) or feature_label(name)
    unit = variable["unit"].max()
    first = [f"{label}, {unit}" if unit else label]
    is_flag = group == TUMOUR and name in _YES_OR_NO
    for cohort in cohorts:
        if cohort not in totals:
            first += ["", ""]
            continue
        value = level_cell(cohort, "1") if is_flag else "" if by_level else _summary(totals[cohort])
        first += [value, number(totals[cohort].missing, ",.0f")]
    if is_flag or not by_level:
        return [first]
    sizes = levels.groupby("level")["patients"].sum()
    shown = sorted(sizes.nlargest(_MOST_LEVELS).index, key=_level_order)
    rows = [
        [f"\u2003{level}", *(cell for each in cohorts for cell in (level_cell(each, level), ""))] for level in shown
    ]
    if len(sizes) > len(shown):
        rows.append(
            [f"\u2003{len(sizes) - len(shown)} more levels are in characteristics.tsv", *["" for _ in first[1:]]]
        )
    return [first, *rows]


def _level_order(level: str) -> tuple[bool, str]:
    """Alphabetical, with digits padded so that a Gleason score of 10 follows 9. The rare levels come last."""
    return level == RARE_LEVELS, re.sub(r"\d+", lambda digits: digits[0].zfill(12), level.casefold())


def _count(row: Any) -> str:
    return f"{row.patients:,.0f}" if pd.isna(row.percent) else f"{row.patients:,.0f} ({row.percent:.1f}%)"


def _summary(row: Any) -> str:
    if row.group == COHORT and row.variable == "follow_up":
        median, lower, upper = (
            number(each, ".3g") or "NR" for each in (row.median, row.lower_quartile, row.upper_quartile)
        )
        return f"{median} ({lower} to {upper})"
    if row.group == COHORT and row.variable != "entry":
        return _count(row)
    return interval(row.median, row.lower_quartile, row.upper_quartile, form=".3g")
