"""Measure each tumour's heterogeneity and the shape of its clone tree."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.data.cohort import Cohort
from evocast.errors import InputError
from evocast.formats.cohort.samples import read_samples
from evocast.formats.results.clones import read_assignments, read_clones
from evocast.formats.results.features import write_by_patient
from evocast.formats.results.trees import read_trees
from evocast.heterogeneity import features as heterogeneity
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import Clones, Trees, read_results
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, MUTATIONS, TAO, Assignments, Samples


@tool(
    "Clone features",
    Section.FEATURES,
    memory=1000,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    keywords="ITH, MATH, Shannon index",
    outputs=[Output("features.tsv", "Clone features", block="clones")],
    methods="For tumours with clones, measures of heterogeneity and of tree shape were computed as in Abécassis et "
    "al. (2019) and Tao et al. (2021).",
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
        Path | None, replace(MUTATIONS, help="The calls that were clustered, from which MATH is computed.")
    ] = None,
    samples: Samples = None,
    clones: Clones = None,
    assignments: Assignments = None,
    trees: Trees = None,
    sv_trees: Annotated[
        Path | None,
        Option("SV trees", "The trees.tsv of sv-tree, if you have both kinds of tree.", takes=("sv-tree/trees.tsv",)),
    ] = None,
) -> None:
    """Mutations give MATH, the spread of the variant allele frequencies. Clones give their number, the major clone's
    fraction of the mutations and its cancer cell fraction (CCF), the smallest CCF and the Shannon index. Trees give
    diversity, height, and branch lengths by class of variant, each averaged over all trees that fit.

    Several samples of a patient count as one mixture of equal parts. More samples show more clones, so their number
    is given as `regions`, which the models keep in the baseline and do not credit to evolution.

    A tumour with too few mutations to look for subclones has empty features: it is not known to have one clone.
    """
    if not (mutations or clones or trees or sv_trees):
        raise InputError("Give at least one of --mutations, --clones, --trees and --sv-trees.")
    cohort = None
    if mutations:
        cohort = load_cohort(job, mutations, samples)
    elif samples:
        cohort = Cohort(pd.DataFrame(), read_samples(samples))
    features = heterogeneity.clone_features(
        cohort,
        read_results(read_clones, clones, cohort),
        read_results(read_assignments, assignments, cohort),
        read_results(read_trees, trees, cohort),
        read_results(read_trees, sv_trees, cohort),
    )
    if not len(features):
        job.skip("The calls, clones and trees hold no patient.")
    write_by_patient(job.folder / "features.tsv", features.round(6))

    complete = (features.notna().all(axis=1) & (features.shape[1] > 0)).sum()
    job.count("patients", {"in": len(features), "complete": complete, "with_gaps": len(features) - complete})
    if "regions" in features and features["regions"].nunique() > 1:
        fewest, most = int(features["regions"].min()), int(features["regions"].max())
        ranked = features.corr("spearman", min_periods=5)["regions"].drop("regions").dropna().round(3)
        job.details["regions"] = {"fewest": fewest, "most": most, "spearman": ranked.to_dict()}
