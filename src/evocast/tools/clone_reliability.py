"""Estimate how reliable each patient's clones are, and correct heterogeneity for detection power."""

from typing import Annotated

from evocast.clones.reads import ClusterSettings
from evocast.formats.tables.writing import write_table
from evocast.heterogeneity.reliability import CORRECTED, assess_cohort
from evocast.toolkit.cluster_parameters import MaxClones, MinMutations, Precision
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, Mutations, Samples, Seed, Segments, Threads


@tool(
    "Reliability of clones",
    Section.CLONES,
    memory=1300,
    operations=[Operation.VALIDATION],
    keywords="bootstrap, confidence intervals",
    outputs=[
        Output("reliability.tsv", "Verdict and intervals of each patient", kind="reliability"),
        Output("intervals.tsv", "Interval and support of each clone"),
        Output("features.tsv", "Heterogeneity corrected for power", block="corrected"),
    ],
    methods="Confidence intervals for the measures of heterogeneity came from {bootstraps} bootstrap samples of each "
    "tumour's mutations. The measures were corrected for differences between tumours in the power to detect "
    "subclonal mutations, by weighting the mutations and by downsampling the reads.",
    citations=[ABECASSIS],
    examples=[
        Example(
            IMPORTED | {"segments": "imported/segments.tsv", "bootstraps": 20},
            {"reliability.tsv": r"\nSIM-0001\t(reliable|uncertain|unreliable)\tok\t"},
        )
    ],
)
def clone_reliability(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    bootstraps: Annotated[
        int,
        Option(
            "Bootstraps", "The number of times that each tumour's mutations are resampled.", minimum=20, maximum=10_000
        ),
    ] = 100,
    max_clones: MaxClones = None,
    min_mutations: MinMutations = ClusterSettings.min_mutations,
    precision: Precision = ClusterSettings.precision,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Clusters as cluster-clones does by default. Each patient gets the smallest CCF that could be detected, 95%
    bootstrap intervals for the number of clones and their sizes, and a verdict with its reason: reliable, uncertain
    or unreliable. Even a reliable result says nothing of clones below that CCF, or of parts that were not sampled.

    Numbers of clones rise with purity, depth and the number of mutations. The corrected measures do not, and so can
    be compared between patients. They are missing where the sequencing depth is too low for a correction.
    """
    cohort = load_cohort(job, mutations, samples, segments, needs=["purity", "segments"])
    if not (cohort.calls["alt_count"] > 0).any():
        job.skip(f"No mutation in {mutations} has read counts, and clones need them.")
    settings = ClusterSettings(max_clones, min_mutations, precision)
    job.progress(f"{bootstraps} bootstraps of {cohort.samples['patient'].nunique():,} patients")
    patients, clones = assess_cohort(cohort, settings, bootstraps, seed, threads)
    write_table(job.folder / "reliability.tsv", patients.round(4))
    write_table(job.folder / "intervals.tsv", clones.round(4))
    write_table(job.folder / "features.tsv", patients[["patient", *CORRECTED]].round(4))
    job.count("patients", patients["verdict"].value_counts())
    job.count("patients_with", patients[list(CORRECTED)].count())
