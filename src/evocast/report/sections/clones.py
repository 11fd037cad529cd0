"""How many tumours were clustered into clones, with examples."""

from collections.abc import Mapping

import pandas as pd

from evocast.data.trees import Trees
from evocast.formats.results.reading import Assignments, Steps
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Text, counted, headed, listing
from evocast.report.examples import typical_patients
from evocast.report.figures.style import CLONE_COLOURS
from evocast.report.figures.trees import WELL_SUPPORTED, examples_plot

_STATUSES = {
    "too_few_mutations": "too few mutations or reads",
    "ccf_only": "cancer cell fractions but no read counts",
    "no_read_counts": "no read counts",
    "no_mutations": "no mutations",
}
_PURITY_SOURCES = {
    "given": "was given for",
    "estimated": "was estimated from the reads for",
    "revised": "was re-estimated, because the reads contradicted it, for",
}


def describe_clustering(counts: Mapping[str, int]) -> str:
    """How many tumours were clustered, and why the others were not, from the counts of cluster-clones."""
    clustered, total = counts.get("ok", 0), counts["in"]
    if clustered == total:
        return "Clones were inferred for " + (f"all {total:,} sequenced patients." if total > 1 else "the patient.")
    others = listing([f"{counts[status]:,} had {words}" for status, words in _STATUSES.items() if counts.get(status)])
    text = (
        f"Clones could be inferred for {f'{clustered:,}' if clustered else 'none'} of "
        f"{counted(total, 'sequenced patient')}"
    )
    return f"{text}; {others}." if others else f"{text}."


@section(Part.TUMOURS)
def example_clones(assignments: Assignments, trees: pd.DataFrame, steps: Steps) -> list[Block]:
    blocks: list[Block] = []
    if clustering := steps.facts("cluster-clones"):
        text, sources = describe_clustering(clustering["patients"]), clustering.get("patients_by_purity_source", {})
        if purity := [
            f"{words} {counted(sources[name], 'patient')}"
            for name, words in _PURITY_SOURCES.items()
            if sources.get(name)
        ]:
            text += f" Tumour purity {listing(purity)}."
        blocks.append(Text(text))
    drawable = trees.groupby("patient")["clone"].transform("size") <= len(CLONE_COLOURS)
    examples = _examples(trees[drawable])
    calls = assignments.of(examples).dropna(subset="ccf")
    if not (examples := [patient for patient in examples if calls["patient"].eq(patient).any()]):
        return headed("Clones", blocks)
    caption = (
        "Tumours with a typical number of mutations. Left: the clone tree, with each clone's cancer cell fraction "
        "(CCF), the mutations and copy-number alterations (CNAs) that it adds, and its drivers in italics. A dotted "
        f"branch is uncertain, with support below {WELL_SUPPORTED}. Right: the CCFs of the individual mutations, "
        "coloured by clone; grey mutations are in no clone."
    )
    if (trees["samples"] > 1).any():
        caption += " For a patient with several samples, a CCF is the mean over them."
    graphs = Trees(trees[trees["patient"].isin(examples)])
    figure = examples_plot([graphs[patient] for patient in examples], calls)
    return headed("Clones", [*blocks, Picture("clones", figure, caption)])


def _examples(trees: pd.DataFrame) -> list[str]:
    """Of the more typical half of the tumours, the most typical with each of the three commonest numbers of clones."""
    typical = typical_patients(trees, (trees["patient"][trees["status"] == "ok"].nunique() + 1) // 2)
    clones = trees["patient"].value_counts()[typical]
    return [clones.index[clones == count][0] for count in sorted(clones.value_counts().index[:3])]
