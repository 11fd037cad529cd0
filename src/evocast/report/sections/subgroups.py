"""Markers and models within subgroups of patients."""

import pandas as pd

from evocast.data.ladder import NAMED
from evocast.formats.results.reading import Steps
from evocast.multiple_testing import LEVEL
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Table, Text, duration, heading, interval, listing, p_value
from evocast.report.figures.subgroups import featured_markers, subgroup_forest
from evocast.report.names import covariate_name, with_names
from evocast.report.outcomes import class_names, time_unit

_MOST_FINDINGS, _MOST_ROWS = 6, 40


@section(Part.FINDINGS + 2)
def markers_by_subgroup(
    marker_subgroups: pd.DataFrame, markers: pd.DataFrame, answers: pd.DataFrame, steps: Steps
) -> list[Block]:
    title = heading("Markers by subgroup")
    tests = with_names(marker_subgroups.dropna(subset="interaction_p").drop_duplicates(["feature", "variable"]))
    if tests.empty:
        text = "Interactions were not assessed, because no two subgroups have enough patients and events."
        return [title, Text(text)]
    blocks: list[Block] = [title, Text(_interactions(tests))]
    caption = (
        "Each ratio comes from the same adjusted model as in the table of markers, fitted to that subgroup alone. "
        "Continuous variables are split at or near the median, and very small subgroups are not assessed. Cochran's Q "
        "test compares the subgroups, and q corrects its p-value for all the tests of interaction. An interval that "
        "excludes 1 in one subgroup but not in another is no evidence that they differ."
    )
    if not markers["question"].eq(NAMED).any():
        caption += " The markers that are drawn were picked for their small p-values."
    featured = featured_markers(markers, marker_subgroups)
    for place in range(len(featured)):
        figure = subgroup_forest(
            featured[place : place + 1], marker_subgroups, answers["ratio_type"].iloc[0], class_names(steps).own
        )
        blocks.append(Picture(f"subgroups_{place + 1}", figure, "" if place else caption))
    return blocks


def _interactions(tests: pd.DataFrame) -> str:
    made = "the one test" if len(tests) == 1 else f"{len(tests):,} tests"
    findings = tests[tests["interaction_q"] < LEVEL].sort_values("interaction_p")
    if findings.empty:
        text = (
            f"There is no evidence that a marker's ratio differs between subgroups in {made} of interaction (smallest "
            f"q-value {p_value(tests['interaction_q'].min())}). Such tests detect only large differences."
        )
    else:
        named = [
            f"{row.name} by {covariate_name(row.variable)} (q-value {p_value(row.interaction_q)})"
            for row in findings.itertuples()
        ]
        text = f"In {made} of interaction, ratios differ between subgroups for {listing(named, _MOST_FINDINGS)}."
    return f"{text} The file subgroups.tsv has every marker in every subgroup."


@section(Part.MODELS + 3)
def model_by_subgroup(subgroup_performance: pd.DataFrame, steps: Steps) -> list[Block]:
    table, time = subgroup_performance, subgroup_performance["time"].iloc[0]
    score, enough = ("AUROC", "20 patients with each outcome") if pd.isna(time) else ("C-index", "20 events")
    if table["score"].isna().all():
        return [heading("Accuracy by subgroup"), Text(f"This was not assessed, because no subgroup has {enough}.")]
    when = "" if pd.isna(time) else f" by {duration(time, time_unit(steps))}"
    text = (
        f"The table gives the cross-validated {score} within each subgroup, and the ratio of observed to expected risk"
        f"{when}, with 95% confidence intervals. A subgroup needs {enough}. The {score} is usually lower within a "
        "subgroup of a prognostic covariate than in the whole cohort, because its patients are more alike."
    )
    if len(table) > _MOST_ROWS:
        table = table.dropna(subset="score")[:_MOST_ROWS]
        text += " The file subgroup_performance.tsv has the subgroups that are not shown."
    titles = {
        "score": "All features",
        "clinical_score": "Clinical covariates",
        "observed_expected": "Observed / expected",
    }
    measures = [name for name in titles if table[name].notna().any()]
    rows = []
    for _, row in table.iterrows():
        cells = [interval(row[name], row[f"{name}_lower"], row[f"{name}_upper"], form=".2f") for name in measures]
        counts = f"{row['patients']:,.0f} ({row['events']:,.0f})"
        rows.append(
            [f"{covariate_name(row['variable'])}: {row['level']}", counts, cells[0] or "not assessed", *cells[1:]]
        )
    header = ["Subgroup", "Patients (events)", *(titles[name] for name in measures)]
    return [heading("Accuracy by subgroup"), Text(text), Table(header, rows)]
