"""Clone trees, from mutations and from structural variants."""

import pandas as pd

from evocast.data.trees import NO_TREE_FITS, Trees
from evocast.formats.results.reading import Assignments, Steps
from evocast.report.contents import Part, section
from evocast.report.document import Answer, Block, Picture, Text, counted, headed, heading, listing, number
from evocast.report.examples import typical_patients
from evocast.report.figures.trees import TREE_CAPTION, WELL_SUPPORTED, tree_plot
from evocast.report.sections.tumour_pages import SMALL_COHORT, describe_tree


@section(Part.CAVEATS - 1)
def number_of_regions(steps: Steps) -> list[Block]:
    regions = steps.get("clone-features", {}).get("details", {}).get("regions")
    if not regions:
        return []
    text = f"Patients have {regions['fewest']} to {regions['most']} samples, and more samples show more clones."
    if (correlation := regions["spearman"].get("tree_clones", regions["spearman"].get("clones"))) is not None:
        text += f" Here the two counts have a Spearman correlation of {number(correlation, '.2f')}."
    if "fit-survival" in steps:
        text += " The analysis adjusts for the number of samples."
    return [Text(text, "notice")]


@section(Part.ANSWERS + 10)
def tree_answer(trees: pd.DataFrame, steps: Steps, set_aside: pd.DataFrame | None = None) -> list[Block]:
    if "import-clinical" in steps:  # the first page is then about the outcome
        return []
    total = steps.facts("cluster-clones").get("patients", {}).get("in", trees["patient"].nunique())
    sizes = trees[trees["status"] == "ok"].groupby("patient").size()
    if total == 1:
        verdict = "Not assessed." if sizes.empty else "Yes." if sizes.iloc[0] > 1 else "None was found."
        (tree,) = Trees(trees, set_aside=pd.DataFrame() if set_aside is None else set_aside).values()
        return [Answer("Does the tumour have subclones?", verdict, describe_tree(tree))]
    verdict = f"{(sizes > 1).sum():,} of {len(sizes):,}." if len(sizes) else "Not assessed."
    return [Answer("How many of the tumours have subclones?", verdict, _summary(trees, set_aside, total))]


@section(Part.TUMOURS)
def mutation_trees(
    trees: pd.DataFrame,
    steps: Steps,
    fractions: pd.DataFrame | None = None,
    set_aside: pd.DataFrame | None = None,
    assignments: Assignments | None = None,
) -> list[Block]:
    # The section on clones has example trees already. Only with several samples does this figure show more.
    repeats_clones = assignments is not None and not trees["samples"].gt(1).any()
    on_patients_pages = (
        fractions is not None and "import-clinical" not in steps and trees["patient"].nunique() <= SMALL_COHORT
    )
    blocks = [] if repeats_clones or on_patients_pages else _example("trees", trees, fractions, set_aside)
    if "import-clinical" in steps:  # otherwise the first page has the summary
        total = steps.facts("cluster-clones").get("patients", {}).get("in", trees["patient"].nunique())
        blocks.insert(0, Text(_summary(trees, set_aside, total)))
    return headed("Trees from mutations", blocks)


@section(Part.TUMOURS)
def structural_variant_trees(sv_trees: pd.DataFrame) -> list[Block]:
    summary = _summary(sv_trees, None, sv_trees["patient"].nunique())
    return [heading("Trees from structural variants"), Text(summary), *_example("sv_trees", sv_trees, None, None)]


def _summary(trees: pd.DataFrame, set_aside: pd.DataFrame | None, total: int) -> str:
    resolved = trees[trees["status"] == "ok"]
    patients = resolved.groupby("patient")
    sizes, settled = patients.size(), patients["support"].min() >= WELL_SUPPORTED
    sentences = [f"A clone tree was inferred for {len(sizes):,} of {counted(total, 'patient')}."]
    if len(sizes):
        sentences.append(f"The {'' if len(sizes) == 1 else 'median '}number of clones is {sizes.median():g}.")
    if (sizes > 1).any():
        certain = settled[sizes > 1].sum()
        sentences.append(
            f"Of {counted((sizes > 1).sum(), 'tree')} with subclones, {f'{certain:,}' if certain else 'none'} "
            f"{'have' if certain > 1 else 'has'} support of at least {WELL_SUPPORTED} on every branch."
        )
    # One sample can hardly tell a subclonal event from a smaller clonal one.
    several = resolved[resolved["samples"] > 1]
    if "cna" in several and (events := several["cna"].sum()):
        trunk = several["cna"][several["parent"] == 0].sum() / events
        sentences.append(
            f"In patients with several samples, {trunk:.0%} of {events:,.0f} copy-number alterations are truncal."
        )
    misfits = {
        "A cluster that fits no tree was set aside for": [] if set_aside is None else set_aside["patient"],
        "The tree departs from an observed cancer cell fraction by more than sampling error for": resolved["patient"][
            ~resolved["fits"]
        ],
        "No tree fits the clusters of": trees["patient"][trees["status"] == NO_TREE_FITS],
    }
    for words, names in misfits.items():
        if distinct := sorted(set(names)):
            sentences.append(f"{words} {listing(distinct) if len(distinct) <= 4 else f'{len(distinct):,} patients'}.")
    return " ".join(sentences)


def _example(
    kind: str, trees: pd.DataFrame, fractions: pd.DataFrame | None, set_aside: pd.DataFrame | None
) -> list[Block]:
    blocks: list[Block] = []
    for patient in typical_patients(trees, 1):
        own = [
            pd.DataFrame() if table is None else table[table["patient"] == patient]
            for table in (trees, fractions, set_aside)
        ]
        tree = Trees(own[0], own[1], set_aside=own[2])[patient]
        blocks.append(Picture(kind, tree_plot(tree), f"The tree of a typical patient. {TREE_CAPTION}"))
    return blocks
