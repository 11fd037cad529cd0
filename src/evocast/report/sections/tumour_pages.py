"""A page for each patient: the predicted outcome, the tree with its drivers, and the clones' sizes in each sample."""

from collections.abc import Sequence
from difflib import get_close_matches

import networkx as nx
import pandas as pd

from evocast.data.trees import NO_TREE_FITS, Trees
from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Table, Text, heading, interval, listing, number
from evocast.report.figures.trees import TREE_CAPTION, WELL_SUPPORTED, tree_plot
from evocast.report.predictions import describe_held_out, describe_scored

SMALL_COHORT = 100  # up to which every patient gets a page, unless the report is about an outcome
_MOST_DRIVERS = 40
_HOW_TO_ASK = (
    "A patient's page shows their clone tree and, if there is a model, their predicted outcome. In Galaxy, run the "
    "report's job again and name the patients under 'Patients to draw a page for'. On the command line, give "
    "--patients."
)
_NO_TREE = {
    "too_few_mutations": "This tumour has too few mutations, or too few reads of them, to tell clones apart.",
    "ccf_only": "This tumour's cancer cell fractions came without read counts, so it could not be clustered.",
}


@section(Part.PATIENTS)
def tumour_pages(
    steps: Steps,
    patients: Sequence[str] = (),
    trees: pd.DataFrame | None = None,
    fractions: pd.DataFrame | None = None,
    set_aside: pd.DataFrame | None = None,
    driver_ccfs: pd.DataFrame | None = None,
    clonality: pd.DataFrame | None = None,
    patient_table: pd.DataFrame | None = None,
    scores: pd.DataFrame | None = None,
    label_scores: pd.DataFrame | None = None,
    signature_scores: pd.DataFrame | None = None,
) -> list[Block]:
    """For the `patients` who are named or else, if the report is not about an outcome, for all of a small cohort."""
    scored = next((table for table in (scores, label_scores, signature_scores) if table is not None), None)
    sequenced, held_out, new = _names(trees) | _names(clonality), _names(patient_table), _names(scored)
    known = sequenced | held_out | new
    if not patients and fractions is None and clonality is None and patient_table is None:
        return []
    if not patients and (len(known) > SMALL_COHORT or held_out or new or "import-clinical" in steps):
        return [heading("Pages for single patients"), Text(_HOW_TO_ASK)]
    shown = list(dict.fromkeys(patients or sorted(known)))

    def of_shown(table: pd.DataFrame | None) -> pd.DataFrame:
        return pd.DataFrame(columns=["patient"]) if table is None else table[table["patient"].isin(shown)]

    graphs, drivers = Trees(of_shown(trees), of_shown(fractions), set_aside=of_shown(set_aside)), of_shown(driver_ccfs)
    blocks: list[Block] = []
    for page, patient in enumerate(shown, start=1):
        blocks.append(heading(f"Patient {patient}", new_page=True))
        if patient not in known:
            blocks.append(Text(_not_found(patient, known)))
            continue
        if patient in new:
            blocks.append(Text(describe_scored(scored, patient, steps), "notice"))
        elif patient in held_out:
            blocks.append(Text(describe_held_out(patient_table, patient, steps), "notice"))
        tree = graphs.get(patient)
        if sequenced:
            blocks.append(Text(describe_tree(tree)))
        if tree is not None and len(tree) > 1:
            blocks.append(Picture(f"patient_{page}", tree_plot(tree), TREE_CAPTION))
        if driver_ccfs is not None and patient in sequenced:
            blocks += _driver_table(drivers[drivers["patient"] == patient])
        elif patient in held_out and (genes := of_shown(patient_table).set_index("patient")["drivers"][patient]):
            blocks.append(Text(f"These driver genes are mutated in the tumour: {genes.replace('|', ', ')}."))
    return blocks


@section(Part.ANSWERS - 10)
def pointer_to_pages(patients: Sequence[str] = ()) -> list[Block]:
    if not patients:
        return []
    return [Text(f"This report ends with a page on {listing(list(dict.fromkeys(patients)), 5)}.", "aside")]


def _names(table: pd.DataFrame | None) -> set[str]:
    return set() if table is None else set(table["patient"])


def _not_found(patient: str, known: set[str]) -> str:
    text = (
        "There are no results for a patient of this name. They may have no usable mutations, or not be in the cohort."
    )
    if similar := get_close_matches(patient, sorted(known)):
        text += f" The most similar names are {listing(similar)}."
    return text


def describe_tree(tree: nx.DiGraph | None) -> str:
    """What one patient's tree shows, and how sure it is."""
    if tree is None or len(tree) == 1:
        status = "" if tree is None else tree.graph["status"]
        return _NO_TREE.get(status, "No clones could be found for this tumour.") + " No tree is drawn."
    if tree.graph["status"] == NO_TREE_FITS:
        return (
            "No tree fits these clusters, even with one of them left out. The closest tree is drawn only to show "
            "the conflict. Check the purity and copy number of each sample."
        )
    clones = [row for _, row in tree.nodes(data=True) if row]
    samples = int(clones[0]["samples"])
    text = "One clone was found" if len(clones) == 1 else f"{len(clones)} clones were found"
    text += " in one sample." if samples == 1 else f" in {samples} samples."
    if doubtful := sum(row["support"] < WELL_SUPPORTED for row in clones):
        text += f" The parent of {doubtful} of them is uncertain, so the tree is one of several that fit."
    elif len(clones) > 1:
        text += f" Every branch has support of at least {WELL_SUPPORTED}."
    if aside := len(tree.graph["set_aside"]):
        text += " One further cluster fits no tree." if aside == 1 else f" {aside} further clusters fit no tree."
    return text


def _driver_table(drivers: pd.DataFrame) -> list[Block]:
    if drivers.empty:
        return [Text("No driver was found.")]
    rows = [
        (
            row.gene,
            row.clonality,
            number(row.clone, ".0f"),
            number(row.ccf, ".2f")
            if pd.isna(row.ccf_lower)
            else interval(row.ccf, row.ccf_lower, row.ccf_upper, form=".2f"),
        )
        for row in drivers.sort_values("ccf", ascending=False, kind="stable").head(_MOST_DRIVERS).itertuples()
    ]
    blocks: list[Block] = [Table(["Driver", "Clonality", "Clone", "Mean cancer cell fraction (95% interval)"], rows)]
    if drivers["clone"].hasnans and drivers["clone"].notna().any():
        blocks.append(
            Text(
                "A driver has no clone if it is among the low-frequency mutations expected under neutral evolution, is "
                "in a cluster that fits no tree, has no cancer cell fraction, or is a copy-number alteration that "
                "cannot be timed from one sample."
            )
        )
    if len(drivers) > len(rows):
        blocks.append(Text(f"All {len(drivers)} drivers are listed in drivers.tsv."))
    return blocks
