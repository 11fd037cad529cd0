"""Cluster a cohort by every method, and again with other calls or copy numbers."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from evocast.clones.methods import METHODS
from evocast.clones.reads import ClusterSettings
from evocast.formats.cohort.canonical import read_imported
from evocast.formats.cohort.samples import read_samples
from evocast.formats.copy_number.segments import read_segments
from evocast.formats.results.clusterings import read_clusterings
from evocast.formats.results.features import write_by_patient
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.heterogeneity.benchmark import benchmark_methods
from evocast.report.document import listing
from evocast.toolkit.cluster_parameters import MaxClones, MinMutations, Precision
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, Mutations, Samples, Segments, Threads


def _methods(step: Mapping[str, Any]) -> str:
    return (
        f"Mutations were clustered by {listing([METHODS[name].description for name in step['methods']])}, each as "
        "implemented in evocast and not by the original program. A consensus clustering was obtained by factorising "
        "the mean co-clustering matrix, as in the CSR method. Measures of heterogeneity were computed from clones "
        "with at least five single-nucleotide variants (Abécassis et al. 2019)."
    )


@tool(
    "Cluster by every method",
    Section.CLONES,
    memory=3000,
    operations=[Operation.CLUSTERING, Operation.COMPARISON],
    keywords="benchmark, PyClone, SciClone, EXPANDS",
    outputs=[
        Output("clusterings.tsv", "Clone of each mutation by each method"),
        Output("features.tsv", "Measures by method", block="measures"),
        Output("confounders.tsv", "Confounders"),
        Output("counts.tsv", "Tumours by number of clones", kind="clone_counts"),
        Output("failures.tsv", "Tumours on which each method fails", kind="failures"),
        Output("run_times.tsv", "Run time of each method", only_for="run_times"),
    ],
    citations=[ABECASSIS],
    methods=_methods,
    examples=[
        Example(
            IMPORTED | {"segments": "imported/segments.tsv", "methods": "beta-binomial,density-peaks"},
            {"features.tsv": r"\tconsensus/clones\t", "counts.tsv": r"\ndensity-peaks\t1\t\d+"},
        )
    ],
)
def benchmark_clones(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    other_mutations: Annotated[
        Path | None, Option("Other calls", "The mutations.maf of import-alternatives, or of a filter.")
    ] = None,
    other_samples: Annotated[Path | None, Option("Other purities", "The samples.tsv of import-alternatives.")] = None,
    other_segments: Annotated[Path | None, Option("Other segments", "The segments.tsv of import-alternatives.")] = None,
    imported: Annotated[
        Path | None,
        Option(
            "Clones from PyClone-VI",
            "The assignments.tsv of import-clones. For the clones of another program, give its name in a column "
            "called clustering.",
            takes=("import-clones/assignments.tsv",),
        ),
    ] = None,
    methods: Annotated[
        tuple[str, ...], Option("Methods", "The clustering methods to run, separated by commas.", advanced=True)
    ] = tuple(METHODS),
    max_clones: MaxClones = None,
    min_mutations: MinMutations = ClusterSettings.min_mutations,
    precision: Precision = ClusterSettings.precision,
    run_times: Annotated[
        bool,
        Option("Record each method's run time", "It is the one result that differs from run to run.", advanced=True),
    ] = False,
    threads: Threads = 1,
) -> None:
    """Runs each method of cluster-clones, and their consensus. With other calls these are repeated as METHOD@calls,
    and with other purities or segments as METHOD@copy-number. Other programs' clusterings join them as they are.

    For each method it writes the five measures of Abécassis et al. (2019), from clones of at least five SNVs. It also
    writes MATH, and each patient's purity, mutation count, depth, fraction of genome altered and number of regions.
    It lists the tumours on which each method fails, with the reason.
    """
    cohort = load_cohort(job, mutations, samples, segments, needs=["purity", "segments"])
    other_calls = other_copy_number = None
    if other_mutations and len(calls := read_imported(other_mutations, samples)[0].calls):
        other_calls = replace(cohort, calls=calls)
    if other_samples and len(read_samples(other_samples)):
        other_copy_number = replace(read_imported(mutations, other_samples)[0], segments=cohort.segments)
    if len(profiles := read_segments(other_segments)):
        require_overlap("The cohort's samples", cohort.samples["sample"], str(other_segments), profiles["sample"])
        other_copy_number = replace(other_copy_number or cohort, segments=profiles)
    theirs = read_clusterings({"pyclone-vi": imported} if imported else {})
    for name, clustering in theirs.items():
        require_overlap("The cohort's patients", cohort.patients, f"those of {name!r}", clustering["patient"].unique())

    result = benchmark_methods(
        cohort,
        methods,
        other_calls=other_calls,
        other_copy_number=other_copy_number,
        imported=theirs,
        progress=job.progress,
        max_clones=max_clones,
        min_mutations=min_mutations,
        precision=precision,
        threads=threads,
    )

    write_table(job.folder / "clusterings.tsv", result.clusterings)
    write_by_patient(job.folder / "features.tsv", result.features)
    write_by_patient(job.folder / "confounders.tsv", result.confounders)
    write_table(job.folder / "counts.tsv", result.counts)
    write_table(job.folder / "failures.tsv", result.failures)
    if run_times:
        write_table(job.folder / "run_times.tsv", result.run_times)
    clustered = result.features.filter(regex="/clones$").count()
    job.count("patients_clustered", clustered.rename(lambda name: name.removesuffix("/clones")))
    job.details["inputs"] = [name for name, own in (("calls", other_calls), ("copy-number", other_copy_number)) if own]
