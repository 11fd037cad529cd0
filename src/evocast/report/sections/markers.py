"""The tests of association: the first page's answers, the forest plot, and the outcome by each marker."""

from typing import Any

import pandas as pd

from evocast.data.ladder import BURDEN, CLONAL_STRUCTURE, DRIVERS, EVOLUTION, NAMED, PER_DRIVER
from evocast.formats.results.reading import Steps
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import (
    END_OF_FIRST_PAGE,
    Block,
    Items,
    Picture,
    Table,
    Text,
    headed,
    heading,
    interval,
    listing,
    p_value,
)
from evocast.report.figures.markers import HEADINGS, marker_curves, marker_forest
from evocast.report.names import adjustment_names, feature_name, set_name, with_names
from evocast.report.outcomes import (
    ClassNames,
    class_names,
    covariates_of,
    describe_curves,
    describe_proportions,
    outcome_of,
    time_unit,
)
from evocast.report.sections.gains import PLAIN, either_gains

_QUESTIONS = {
    NAMED: "Are the prespecified markers associated with the outcome?",
    CLONAL_STRUCTURE: "Is clonal structure (how the changes are spread over clones) associated with the outcome?",
    BURDEN: "Is burden (how much of the genome has changed) associated with the outcome?",
    DRIVERS: "Are drivers (which genes and chromosome arms are altered) associated with the outcome?",
    PER_DRIVER: "Among patients with a driver, does its cancer cell fraction (CCF), dosage or second hit matter?",
}
_ABBREVIATIONS = {
    "MATH": "mutant-allele tumour heterogeneity",
    "LOH": "loss of heterozygosity",
    "CCF": "cancer cell fraction",
}
_MOST_PANELS = {NAMED: 12, CLONAL_STRUCTURE: 8, BURDEN: 6, DRIVERS: 4, PER_DRIVER: 6}
_PANELS_ON_A_PAGE = 6
_MOST_ADJUSTMENTS = 4  # named on the first page; the notes under the table of markers name them all
_FEWEST_ROWS, _MOST_ROWS = 5, 25  # for a group of many markers


@section(Part.ANSWERS - 1)
def association(
    answers: pd.DataFrame,
    markers: pd.DataFrame,
    steps: Steps,
    further_answers: pd.DataFrame | None = None,
    gains: pd.DataFrame | None = None,
    label_gains: pd.DataFrame | None = None,
    marker_groups: pd.DataFrame | None = None,
) -> list[Block]:
    tests = {row.question: row for row in pd.concat([answers, further_answers]).itertuples()}
    effects = {row.comparison: row for row in either_gains(gains, label_gains).itertuples()}
    markers = with_names(markers)
    if not markers["question"].eq(NAMED).any():
        tests.pop(NAMED, None)
    if PER_DRIVER in tests and tests[PER_DRIVER].verdict != verdicts.ASSOCIATED:
        del tests[PER_DRIVER]  # the table of markers has it
    names = class_names(steps, marker_groups)
    blocks: list[Block] = [Text(_design(answers, steps, names))]
    for name, question in _QUESTIONS.items():
        if name in tests:
            blocks.append(verdicts.association_answer(question, tests[name], markers, names, effects.get(name)))
    if PLAIN in tests and tests[PLAIN].verdict != verdicts.NOT_ASSESSED:
        blocks.append(Text(verdicts.plain_comparison(tests[PLAIN], effects.get(PLAIN)), "aside"))
    return blocks


def _design(answers: pd.DataFrame, steps: Steps, names: ClassNames) -> str:
    largest, clinical = answers.loc[answers["patients"].idxmax()], steps.facts("import-clinical")
    text = f"The analysis includes {largest['patients']:,.0f} patients"
    if largest["ratio_type"] == "odds":
        text += f", {largest['events']:,.0f} of them {names.having_poor}"
    else:
        text += f" with {largest['events']:,.0f} events"
        if clinical.get("event"):
            text += f" (column '{clinical['event']}')"
    strata = steps.facts("test-markers").get("strata", 1)
    text += f", compared within {strata:,} strata." if strata > 1 else "."
    if largest["ratio_type"] != "odds" and clinical.get("competing_events"):
        text += " Some patients had a competing event, so hazard ratios are cause-specific."
    adjusted = {
        answer.question: adjustment_names(answer.adjusted_for, covariates_of(steps))
        for answer in answers[answers["verdict"] != verdicts.NOT_ASSESSED].itertuples()
    }
    if not adjusted:
        return text
    if shared := [name for name in next(iter(adjusted.values())) if all(name in own for own in adjusted.values())]:
        text += f" Every test is adjusted for {listing(shared)}."
    for question, own in adjusted.items():
        if further := [name for name in own if name not in shared]:
            also = "also " if shared else ""
            text += f" The test of {set_name(question)} is {also}adjusted for {listing(further, _MOST_ADJUSTMENTS)}."
    return f"{text} Each p-value below allows for the number of markers tested."


@section(Part.ANSWERS + 1)
def forest(markers: pd.DataFrame, answers: pd.DataFrame, steps: Steps) -> list[Block]:
    always_drawn = markers["question"].isin([NAMED, *EVOLUTION]) & markers["ratio"].notna()
    if not (always_drawn | markers["associated"].eq(1)).any():
        return []
    caption = (
        "Ratios are per standard deviation (SD), or for yes versus no. Squares are adjusted ratios, in orange if "
        "q < 0.05, and circles are unadjusted ratios. A q-value is a p-value corrected for the number of markers in "
        "its group. Only the drivers with the strongest associations are shown."
    )
    drawn = markers["feature"][always_drawn | markers["associated"].eq(1)].map(feature_name)
    for abbreviation, words in _ABBREVIATIONS.items():
        if drawn.str.contains(abbreviation).any():
            caption += f" {abbreviation} is {words}."
    return [Picture("markers", marker_forest(markers, answers["ratio_type"].iloc[0], class_names(steps).own), caption)]


@section(Part.FINDINGS - 10)
def end_of_first_page(answers: pd.DataFrame) -> list[Block]:
    return [END_OF_FIRST_PAGE]


@section(Part.FINDINGS)
def outcome_by_marker(marker_groups: pd.DataFrame, markers: pd.DataFrame, steps: Steps) -> list[Block]:
    ranked = markers[markers["feature"].isin(marker_groups["feature"])].sort_values("p", kind="stable")
    features = [
        feature
        for question in _QUESTIONS
        for feature in ranked["feature"][ranked["question"] == question][: _MOST_PANELS[question]]
    ]
    marker_groups = marker_groups[marker_groups["feature"].isin(features)]
    outcome = outcome_of(marker_groups)
    describe = describe_proportions if outcome.binary else describe_curves
    caption = (
        f"{describe(outcome, 'patients grouped by each marker')} A continuous marker is split as near to its median as "
        f"ties allow. The {'odds ratios (OR)' if outcome.binary else 'hazard ratios (HR)'} and p-values compare these "
        "groups, and are adjusted neither for covariates nor for multiple testing."
    )
    if len(features) < len(ranked):
        caption += f" Of {len(ranked)} markers, the {len(features)} with the strongest associations are shown."
    by_feature = marker_groups.set_index("feature")
    blocks: list[Block] = [heading("Outcome by marker")]
    for start in range(0, len(features), _PANELS_ON_A_PAGE):
        groups = by_feature.loc[features[start : start + _PANELS_ON_A_PAGE]].reset_index()
        name = f"outcome_by_marker_{start // _PANELS_ON_A_PAGE + 1}"
        blocks.append(Picture(name, marker_curves(groups, markers, time_unit(steps)), "" if start else caption))
    return blocks


@section(Part.FINDINGS)
def all_markers(markers: pd.DataFrame, answers: pd.DataFrame, steps: Steps) -> list[Block]:
    markers, ratio_type = with_names(markers), answers["ratio_type"].iloc[0]
    tested = markers.dropna(subset="ratio")
    rows: list[list[str]] = []
    subheadings = []
    for question, title in HEADINGS.items():
        own = tested[tested["question"] == question]
        if question in (DRIVERS, PER_DRIVER):
            shown = own.nsmallest(min(max(own["associated"].eq(1).sum(), _FEWEST_ROWS), _MOST_ROWS), "p")
        else:
            shown = own[:_MOST_ROWS]
        if len(own):
            subheadings.append(len(rows))
            rows.append([title if len(shown) == len(own) else f"{title} ({len(shown)} of {len(own):,})", *[""] * 5])
        rows += [_row(marker) for marker in shown.itertuples()]
    names, short = class_names(steps), "OR" if ratio_type == "odds" else "HR"
    text = (
        f"The table gives {ratio_type} ratios ({short}) per standard deviation, or for yes versus no. A ratio above 1 "
        f"indicates {names.direction(2)}. The p-values and q-values are of the adjusted models; each p-value is the "
        "more conservative of two tests, so it can be larger than its interval suggests. A per-driver marker is "
        "tested among the patients who have that driver. Of the drivers and per-driver markers, those with the "
        "smallest p-values are shown; markers.tsv lists them all."
    )
    counts = f"Patients ({names.poor})" if ratio_type == "odds" else "Patients (events)"
    header = ["Marker", counts, f"Unadjusted {short} (95% CI)", f"Adjusted {short} (95% CI)", "p", "q"]
    blocks: list[Block] = [Text(text), Table(header, rows, subheadings, key=True)] if rows else []
    notes = [
        f"The tests of {set_name(answer.question)} are adjusted for {listing(adjusted)}."
        for answer in answers.itertuples()
        if (adjusted := adjustment_names(answer.adjusted_for, covariates_of(steps)))
    ]
    noted = markers[
        markers["note"].ne("") & (markers["question"].isin([NAMED, *EVOLUTION]) | markers["associated"].eq(1))
    ]
    for (untested, note), own in noted.groupby([noted["ratio"].isna(), "note"], sort=False):
        those = listing(list(own["name"]))
        notes.append(
            f"These markers were not assessed, because {note}: {those}."
            if untested
            else f"The estimates for {those} are {note}."
        )
    return headed("Markers", [*blocks, Items(notes)] if notes else blocks)


def _row(marker: Any) -> list[str]:
    return [
        f"\u2003{marker.label}",
        f"{marker.patients:,.0f} ({marker.events:,.0f})",
        interval(marker.unadjusted_ratio, marker.unadjusted_lower, marker.unadjusted_upper, form=".2f"),
        interval(marker.ratio, marker.lower, marker.upper, form=".2f"),
        p_value(marker.p),
        p_value(marker.q),
    ]
