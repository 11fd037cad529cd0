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
    Table,
    Text,
    headed,
    heading,
    interval,
    listing,
    p_value,
)
from evocast.report.figures.markers import HEADINGS, marker_curves, marker_forest
from evocast.report.figures.style import picture
from evocast.report.names import capitalised, feature_name, with_names
from evocast.report.sections.gains import PLAIN, either_gains

_QUESTIONS = {
    NAMED: "Are the markers that you named associated with the outcome?",
    CLONAL_STRUCTURE: "Is clonal structure (how the changes are spread over clones) associated with the outcome?",
    BURDEN: "Is burden (how much of the genome has changed) associated with the outcome?",
    DRIVERS: "Are drivers (which genes and chromosome arms are altered) associated with the outcome?",
    PER_DRIVER: "Among patients with a driver, does its cancer cell fraction (CCF), dosage or second hit matter?",
}
_MOST_PANELS = {NAMED: 12, CLONAL_STRUCTURE: 8, BURDEN: 6, DRIVERS: 4, PER_DRIVER: 6}
_PANELS_ON_A_PAGE = 6
_FEWEST_ROWS, _MOST_ROWS = 5, 25  # for a group of many markers


@section(Part.ANSWERS - 1)
def association(
    answers: pd.DataFrame,
    markers: pd.DataFrame,
    steps: Steps,
    further_answers: pd.DataFrame | None = None,
    gains: pd.DataFrame | None = None,
    label_gains: pd.DataFrame | None = None,
) -> list[Block]:
    tests = {row.question: row for row in pd.concat([answers, further_answers]).itertuples()}
    effects = {row.comparison: row for row in either_gains(gains, label_gains).itertuples()}
    markers = with_names(markers)
    if not markers["question"].eq(NAMED).any():
        tests.pop(NAMED, None)
    if PER_DRIVER in tests and tests[PER_DRIVER].verdict != verdicts.ASSOCIATED:
        del tests[PER_DRIVER]  # the table of markers has it
    blocks: list[Block] = [Text(_design(answers, steps))]
    for name, question in _QUESTIONS.items():
        if name in tests:
            blocks.append(verdicts.association_answer(question, tests[name], markers, effects.get(name)))
    if PLAIN in tests and tests[PLAIN].verdict != verdicts.NOT_ASSESSED:
        blocks.append(Text(verdicts.plain_comparison(tests[PLAIN], effects.get(PLAIN)), "aside"))
    return blocks


def _design(answers: pd.DataFrame, steps: Steps) -> str:
    largest = answers.loc[answers["patients"].idxmax()]
    events = verdicts.events_word(largest["ratio_type"])
    text = f"The analysis has {largest['patients']:,.0f} patients, with {largest['events']:,.0f} {events}"
    clinical = steps.facts("import-clinical")
    if clinical.get("label") and clinical.get("positive"):
        text += f" ({clinical['label']} = {' or '.join(clinical['positive'])})"
    elif clinical.get("event"):
        text += f" in the column '{clinical['event']}'"
    strata = steps.facts("test-markers").get("strata", 1)
    text += f", compared within {strata:,} strata." if strata > 1 else "."
    adjusted = [_adjusted_for(row) for row in answers[answers["verdict"] != verdicts.NOT_ASSESSED].itertuples()]
    if not adjusted:
        return text
    if shared := [name for name in adjusted[0] if all(name in names for names in adjusted)]:
        text += f" Every test is adjusted for {listing(shared)}."
    return (
        f"{text} Burden is also adjusted for drivers, and clonal structure for drivers and burden. Each p-value below "
        "allows for the number of markers tested."
    )


def _adjusted_for(answer: Any) -> list[str]:
    names = (name.removesuffix(" (non-linear)") for name in answer.adjusted_for.split("|") if name)
    return list(dict.fromkeys(map(feature_name, names)))


@section(Part.ANSWERS + 1)
def forest(markers: pd.DataFrame, answers: pd.DataFrame) -> list[Block]:
    always_drawn = markers["question"].isin([NAMED, *EVOLUTION]) & markers["ratio"].notna()
    if not (always_drawn | markers["associated"].eq(1)).any():
        return []
    caption = (
        "Ratios are per standard deviation (SD), or for yes against no. Squares are adjusted ratios, orange if "
        "associated; circles are unadjusted. A q-value is a p-value corrected for the number of markers in its group. "
        "Of drivers, only the strongest findings are drawn."
    )
    return [picture("markers", marker_forest(markers, answers["ratio_type"].iloc[0]), caption)]


@section(Part.FINDINGS - 1)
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
    caption = "Kaplan-Meier curves with 95% bands; ticks mark censoring."
    if marker_groups["label"].notna().any():
        caption = "The proportion of patients with the poor outcome, with 95% intervals."
    caption += " The groups were formed without looking at the outcome, and are not adjusted for covariates."
    if marker_groups["stratum"].nunique() > 1:
        caption += " They are compared within strata: each is weighted to have the same mix of strata."
    if len(features) < len(ranked):
        caption += f" The strongest {len(features)} of {len(ranked)} markers are shown."
    time_unit = steps.facts("import-clinical").get("time_unit")
    by_feature = marker_groups.set_index("feature")
    blocks: list[Block] = [heading("Outcome by marker")]
    for start in range(0, len(features), _PANELS_ON_A_PAGE):
        groups = by_feature.loc[features[start : start + _PANELS_ON_A_PAGE]].reset_index()
        name = f"outcome_by_marker_{start // _PANELS_ON_A_PAGE + 1}"
        blocks.append(picture(name, marker_curves(groups, markers, time_unit), "" if start else caption))
    return blocks


@section(Part.FINDINGS)
def all_markers(markers: pd.DataFrame, answers: pd.DataFrame) -> list[Block]:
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
    text = (
        f"The table gives {ratio_type} ratios with 95% confidence intervals, per SD or for yes against no; above 1 is "
        "worse. A per-driver marker is tested among the patients who have that driver. Of these and of drivers, the "
        "table has those with the smallest p-values; markers.tsv has all."
    )
    header = ["Marker", f"Patients ({verdicts.events_word(ratio_type)})", "Unadjusted", "Adjusted", "p", "q"]
    blocks: list[Block] = [Text(text), Table(header, rows, subheadings, key=True)] if rows else []
    notes = [
        f"{HEADINGS[answer.question]}: adjusted for {listing(_adjusted_for(answer))}."
        for answer in answers.itertuples()
        if answer.adjusted_for
    ]
    noted = markers[
        markers["note"].ne("") & (markers["question"].isin([NAMED, *EVOLUTION]) | markers["associated"].eq(1))
    ]
    for (untested, note), own in noted.groupby([noted["ratio"].isna(), "note"], sort=False):
        names = listing(list(own["name"]))
        notes.append(f"Not assessed ({note}): {names}." if untested else f"{capitalised(note)}: {names}.")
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
