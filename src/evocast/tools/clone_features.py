"""Measure each tumour's heterogeneity and the shape of its clone tree."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.clones.features import clone_sizes, heterogeneity_features, math_scores, tree_features
from evocast.errors import InputError
from evocast.formats.clones import read_assignments, read_clones
from evocast.formats.features import write_by_patient
from evocast.formats.identifiers import require_overlap
from evocast.formats.samples import read_samples
from evocast.formats.trees import read_trees
from evocast.tools._shared import ABECASSIS, IMPORTED, TAO, Assignments, Samples, load_cohort
from evocast.wrappers.declaration import Example, Option, Output, Section, tool
from evocast.wrappers.job import Job


@tool(
    "Clone features",
    Section.FEATURES,
    memory=1000,
    outputs=[Output("features.tsv", "Clone features", block="clones")],
    citations=[ABECASSIS, TAO],
    examples=[
        Example(
            IMPORTED | {"clones": "clones/clones.tsv", "assignments": "clones/assignments.tsv"},
            {"features.tsv": r"patient\tmath\tclones\tmajor_clone_share\t"},
        )
    ],
)
def clone_features(
    job: Job,
    mutations: Annotated[
        Path | None, Option("Mutations", "The calls that were clustered. Gives MATH.", sample="mutations.maf")
    ] = None,
    samples: Samples = None,
    clones: Annotated[
        Path | None, Option("Clones", "The clones.tsv of cluster-clones.", sample="clones/clones.tsv")
    ] = None,
    assignments: Assignments = None,
    trees: Annotated[Path | None, Option("Clone trees", "The trees.tsv of clone-tree.")] = None,
) -> None:
    """From mutations: MATH, the spread of the VAFs. From clones: their number, the major clone's share and CCF,
    the smallest CCF and the Shannon index. From trees: diversity, height, and branch lengths, each averaged over
    all trees that fit.

    A tumour with too few mutations to look for subclones has empty features: it is not known to have one clone.
    """
    if not (mutations or clones or trees):
        raise InputError("Give at least one of --mutations, --clones and --trees.")
    roster = pd.Index(read_samples(samples).query("sequenced")["patient"].unique()) if samples else None
    assigned = read_assignments(assignments) if assignments else None
    tables, unresolved = [], pd.Index([])
    if mutations:
        cohort = load_cohort(job, mutations, samples)
        roster = cohort.patients
        tables.append(math_scores(cohort.calls).to_frame())
    if clones:
        table = read_clones(clones)
        unresolved = pd.Index(table["patient"][table["status"] != "ok"].unique())
        tables.append(heterogeneity_features(clone_sizes(table, assigned)).drop(unresolved, errors="ignore"))
    if trees:
        shapes = tree_features(clone_sizes(read_trees(trees), assigned))
        tables.append(shapes.drop(unresolved, errors="ignore").filter(regex="." if assignments else "(?<!_indel)$"))
    if roster is None:
        roster = unresolved.append([table.index for table in tables]).unique()
    for table in tables:
        require_overlap("The samples", roster, "the clones", table.index)
    features = pd.concat([table.reindex(roster.sort_values()) for table in tables], axis=1)
    if mutations and cohort.calls["vaf"].isna().all() and len(cohort.calls):
        features = features.iloc[:, :0]  # without read counts, a model must see that these cannot be supplied
    write_by_patient(job.folder / "features.tsv", features.round(6))
    complete = (features.notna().all(axis=1) & (features.shape[1] > 0)).sum()
    job.count("patients", {"in": len(features), "complete": complete, "with_gaps": len(features) - complete})
