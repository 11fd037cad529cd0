"""What a reader must know to judge the answer, and which optional inputs were not given."""

from collections.abc import Iterator

import pandas as pd

from evocast.data.ladder import EVOLUTION, NAMED, PER_DRIVER
from evocast.formats.cohort.roster import ANY_TYPE
from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import (
    Block,
    Items,
    heading,
    listing,
)
from evocast.report.names import covariate_name, feature_name, set_name
from evocast.report.sections.clones import describe_clustering
from evocast.report.verdicts import NOT_ASSESSED

_FITTING = ("fit-survival", "fit-classifier")
_MOST_PANELS, _MOST_MARKERS = 4, 10
_MOST_PATIENTS = 0.8  # an answer that rests on a smaller share of the patients gets a caveat
_ABSENT = {
    (
        "import-cohort",
        "segments",
    ): "No copy-number segments were given, so no correction for local gains or losses was made.",
    (
        "import-cohort",
        "purity",
    ): "No tumour purities were given. Where they had to be estimated, they are less certain.",
    ("conservation", "alignments"): "No alignments were given, so conservation played no part.",
    ("propagate", "network"): "No network was given, so mutations were not propagated.",
    ("geneset-scores", "gene_sets"): "No gene sets were given, so the model has no pathway features.",
}


@section(Part.CAVEATS)
def caveats(steps: Steps, answers: pd.DataFrame | None = None, markers: pd.DataFrame | None = None) -> list[Block]:
    notes = [*_on_the_clones(steps), *_on_the_calls(steps), *_on_the_settings(steps), *_warnings(steps)]
    if answers is not None and markers is not None:
        notes = [*_on_purity(markers, steps), *_on_the_tests(answers, markers, steps), *notes]
        notes.append(
            "An association does not show causation, and needs confirmation in another cohort. For research only."
        )
    elif steps.facts(*_FITTING, "screen-signatures"):
        notes.append("Cross-validation in one cohort is not an independent validation. For research only.")
    else:
        notes.append("These results are for research only, and not for decisions about patients.")
    return [heading("Caveats"), Items(list(dict.fromkeys(notes)))]


@section(Part.DATA + 1)
def notes_on_the_inputs(steps: Steps) -> list[Block]:
    notes = [*_absent_inputs(steps), *_on_missing_values(steps)]
    return [heading("Notes on the inputs"), Items(notes)] if notes else []


def _absent_inputs(steps: Steps) -> Iterator[str]:
    if "cluster-clones" not in steps:  # the workflows without clones take none of these
        return
    for (tool, name), sentence in _ABSENT.items():
        # New patients go through every step, but need only the references that their model was trained with.
        if tool in steps and ("predict" not in steps or tool == "import-cohort"):
            given = any(each["input"] == name for each in steps[tool]["inputs"])
            if not steps[tool]["details"].get(f"patients_with_{name}", given):
                yield sentence


def _on_purity(markers: pd.DataFrame, steps: Steps) -> Iterator[str]:
    """A test that is adjusted for purity is adjusted only in the patients who have one."""
    facts = steps.facts("evolution-markers")
    if "purity" not in facts.get("patients_with", {}):
        return
    known, everyone = facts["patients_with"]["purity"], facts["patients"]["out"]
    if known >= _MOST_PATIENTS * everyone:
        return
    note = f"Tumour purity is known for {known:,} of {everyone:,} sequenced patients, so the tests "
    note += "are only partly adjusted for it." if known else "are not adjusted for it."
    if markers["question"][markers["ratio"].notna()].eq(PER_DRIVER).any():
        note += (
            " Without a purity, a driver's dosage and second hit are judged from its variant allele frequency, so an "
            "association with them may reflect purity."
        )
    yield note


def _on_the_tests(answers: pd.DataFrame, markers: pd.DataFrame, steps: Steps) -> Iterator[str]:
    for answer in answers[answers["verdict"] != NOT_ASSESSED].itertuples():
        if answer.patients < _MOST_PATIENTS * (everyone := answers["patients"].max()):
            yield (
                f"The answer on {set_name(answer.question)} is based on the {answer.patients:,.0f} of {everyone:,.0f} "
                "patients who have those markers, and they may differ from the rest."
            )
    answered = answers["question"][answers["verdict"] != NOT_ASSESSED]
    # Recent expansion needs several samples, which most cohorts do not set out to have.
    expected = markers["question"].isin([NAMED, *answered[answered.isin(EVOLUTION)]]) & markers["feature"].ne(
        "recent_expansion"
    )
    if untested := list(map(feature_name, markers["feature"][expected & markers["ratio"].isna()])):
        yield f"The answers do not cover these markers, which were not assessed: {listing(untested, _MOST_MARKERS)}."
    if (clinical := steps.facts("import-clinical")) and not clinical.get("covariates"):
        yield "No clinical covariates were given, so an association may only reflect age, stage or subtype."


def _on_the_clones(steps: Steps) -> Iterator[str]:
    if not (clustering := steps.facts("cluster-clones")):
        return
    counts = clustering["patients"]
    counted = steps.facts("evolution-markers").get("patients_with", {}).get("clones")
    few_counted = counted is not None and counted < _MOST_PATIENTS * counts.get("ok", 0)
    if few_counted:
        have = f"{counted:,}" if counted else "none"
        yield (
            f"{describe_clustering(counts)} The number of clones is used as a marker only in tumours with enough "
            f"mutations, and {have} had enough."
        )
    elif counts.get("ok", 0) < counts["in"]:
        yield describe_clustering(counts)


def _on_the_calls(steps: Steps) -> Iterator[str]:
    cohort = steps.facts("import-cohort")
    if rejected := cohort.get("rejected_rows"):
        yield f"Unreadable rows of the input were excluded ({rejected:,} in all); rejected.tsv gives the reasons."
    if assumed := cohort.get("calls_without_class_column"):
        yield f"The table gives no variant class for {assumed:,} calls in genes. They were assumed to be non-silent."
    if panels := steps.get("import-cohort", {}).get("details", {}).get("panels"):
        yield _panels(panels, cohort.get("common_genes"))


def _panels(panels: dict[str, dict[str, int | None]], common_genes: int | None) -> str:
    sizes = {name: f"{each['genes']:,} genes" if each["genes"] else "no gene list" for name, each in panels.items()}
    described = [f"{name} ({each['samples']:,} samples, {sizes[name]})" for name, each in panels.items()]
    note = f"The samples were sequenced on {listing(described, _MOST_PANELS)}."
    note += " A gene outside a sample's panel is treated as missing, not as wild type."
    if not all(each["genes"] for each in panels.values()):
        note += " A panel without a gene list is assumed to cover only the genes found mutated on it."
    if len(panels) > 1 and common_genes is not None:
        note += f" Mutation burden is counted on the {common_genes:,} genes that all panels share."
    return note


def _on_the_settings(steps: Steps) -> Iterator[str]:
    clinical = steps.facts("import-clinical")
    if clinical.get("time") and not clinical.get("time_unit") and not steps.facts("predict").get("time_unit"):
        yield "The unit of the follow-up time is not known, so times are shown as they are in the clinical table."
    for step in steps.values():
        if allowed := step["parameters"].get("allow_follow_up"):
            yield f"The analysis uses {listing(allowed)}, usually recorded at follow-up, so accuracy may be overstated."
        if step["parameters"].get("sample_type", "primary") == ANY_TYPE:
            yield "All tumour samples were used, including any recurrences and metastases."
        elif step["parameters"].get("sample_type", "primary") != "primary":
            yield f"Patients are represented by samples of the type '{step['parameters']['sample_type']}'."


def _warnings(steps: Steps) -> Iterator[str]:
    for step in steps.values():
        yield from step["warnings"]


def _on_missing_values(steps: Steps) -> Iterator[str]:
    if fit := steps.facts(*_FITTING):
        for name, block in fit["blocks"].items():
            if not block["features_used"]:
                yield f"The model uses no feature of the set '{set_name(name)}'."
            elif (lacking := fit["patients"]["out"] - block["patients"]) > 0:
                yield f"The set '{set_name(name)}' is missing for {lacking:,} of the patients; its values were imputed."
    covariates = steps.get("import-clinical", {}).get("details", {}).get("covariates", {})
    if gaps := [
        f"{covariate_name(name)} ({each['missing']:,})" for name, each in covariates.items() if each["missing"]
    ]:
        yield f"In the whole clinical table, some patients lack a value: {listing(gaps)}."
