"""Where patients and mutations were lost, from the steps' summaries."""

from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import Block, Table, Text, counted, heading

# For each tool and unit: what comes in (None if it is what the step above put out), and what goes out.
_PATIENT_STEPS = (
    ("import-cohort", "samples", "Sequenced samples", "Tumour samples kept"),
    ("import-clinical", "patients", "Rows of the clinical table", "Patients with an outcome"),
    ("fit-survival", "patients", None, "Patients analysed"),
    ("fit-classifier", "patients", None, "Patients analysed"),
    ("screen-signatures", "patients", None, "Patients with a label"),
    ("predict", "patients", "Sequenced or measured patients", "Patients scored"),
)
_MUTATION_STEPS = (
    ("import-cohort", "mutations", "Calls read", "Calls imported"),
    ("filter-quality", "mutations", None, "Calls that passed the quality filters"),
    ("filter-functional", "mutations", None, "Functional calls, used for the network and gene sets"),
)
_REASONS = {
    "other_sample_type": "another type of sample, such as a normal or a recurrence",
    "further_aliquot": "a further aliquot of the same tumour",
    "not_selected": "did not meet the selection criteria",
    "no_value_to_select_by": "no value for a selection criterion",
    "no_entry_time": "no time of entry",
    "entered_after_follow_up": "entered the study at or after the end of follow-up",
    "rejected": "an unreadable row, listed with its reason in rejected.tsv",
    "repeated": "a repeated call",
    "repeated_row": "a repeated row",
    "conflicting_outcome": "a date of event, but a status of no event",
    "no_outcome": "no status or no time",
    "no_follow_up_time": "a follow-up time of 0 or less",
    "censored_before_horizon": "censored before the cut-off time",
    "no_features": "not sequenced or measured",
    "no_clinical_data": "not in the clinical table",
    "outside_training_data": "far outside the training data",
    "not_in_folds": "not in the given cross-validation folds",
    "sample_not_chosen": "in a sample that was not chosen",
    "filter_flag": "failed the variant caller's filters",
    "population_frequency": "common in the population",
    "low_depth": "too few tumour reads",
    "few_variant_reads": "too few variant reads",
    "low_normal_depth": "too few normal reads",
    "variant_in_normal": "also seen in the normal",
    "tolerated": "not predicted to be damaging",
    "silent_or_non_coding": "silent or non-coding",
}
_NOT_LOSSES = ("in", "out", "features_but_no_outcome")


@section(Part.DATA)
def losses(steps: Steps) -> list[Block]:
    blocks: list[Block] = []
    if patients := _flow(steps, _PATIENT_STEPS):
        blocks += [heading("Where patients were lost"), patients]
    fit = steps.facts("fit-survival", "fit-classifier", "screen-signatures")
    if fit and (unmatched := fit["patients"].get("features_but_no_outcome")):
        blocks.append(
            Text(f"The analysis excludes {counted(unmatched, 'sequenced patient')} without a usable outcome.")
        )
    if mutations := _flow(steps, _MUTATION_STEPS if uses_functional_calls(steps) else _MUTATION_STEPS[:-1]):
        blocks += [heading("Where mutations were lost"), mutations]
    details = steps.facts("filter-functional")
    if details.get("missense") and steps.facts("propagate", "geneset-scores"):
        fate = "kept" if details["unscored"] == "keep" else "dropped"
        blocks.append(
            Text(
                f"Of {details['missense']:,} missense calls, {details['missense_scored_share']:.0%} had a score or a "
                f"usable conservation rate. The unscored ones were {fate}; a call without a score may still be "
                "damaging."
            )
        )
    return blocks


def uses_functional_calls(steps: Steps) -> bool:
    """New patients go through filter-functional even if their model has no network or gene sets."""
    return "predict" not in steps or bool(steps.facts("propagate", "geneset-scores"))


def _flow(steps: Steps, stages: tuple[tuple[str, str, str | None, str], ...]) -> Table | None:
    rows: list[tuple[str, str]] = []
    totals = []
    for tool, unit, entering, leaving in stages:
        if unit not in steps.get(tool, {}).get("counts", ()):
            continue
        counts = steps[tool]["counts"][unit]
        if entering or not rows or rows[-1][1] != f"{counts['in']:,}":
            rows.append((entering or "Entering the next step", f"{counts['in']:,}"))
        for reason, count in counts.items():
            if count and reason not in _NOT_LOSSES:
                rows.append((f"\u2003Excluded: {_REASONS.get(reason, reason.replace('_', ' '))}", f"−{count:,}"))
        if tool == "import-clinical" and not any(map(steps.facts(tool).get, ("time", "label"))):
            leaving = "Patients with clinical data"
        totals.append(len(rows))
        rows.append((leaving, f"{counts['out']:,}"))
    return Table(["Step", "Number"], rows, totals) if rows else None
