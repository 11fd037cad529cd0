"""Cluster each tumour's mutations into clones, by their cancer cell fraction (CCF)."""

from collections.abc import Mapping
from typing import Annotated, Any

from evocast.clones import cohort as clustering
from evocast.clones.methods import METHODS
from evocast.clones.reads import ClusterSettings
from evocast.data.clones import MUTATION
from evocast.errors import examples
from evocast.formats.tables.writing import write_table
from evocast.toolkit.cluster_parameters import MaxClones, MinMutations, Precision
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, Mutations, Samples, Segments, Threads


def _methods(step: Mapping[str, Any]) -> str:
    """Describes only what was done for some patient of this cohort."""
    calls, sentences = step["calls_with"], []
    if calls["stated_ccf"]:
        sentences.append("Cancer cell fractions (CCFs) supplied with the mutation calls were used as given.")
    if calls["reads_alone"]:
        sentences.append(
            "The cancer cell fraction (CCF) of each mutation was estimated from its read counts, allowing for tumour "
            "purity, the number of mutated copies and, where it was known, the local copy number."
        )
    if step["patients_by_purity_source"].get("estimated"):
        sentences.append("Where purity was not given, it was estimated from the variant allele frequencies.")
    if step["patients_by_purity_source"].get("revised"):
        sentences.append("A given purity that the read counts contradicted was estimated again.")
    if step["patients_by_ploidy_source"].get("inferred"):
        sentences.append("Where ploidy was not given, it was inferred.")
    if calls["stated_cluster"]:
        sentences.append("Clusters of mutations supplied with the calls were taken as the clones.")
    if step["patients"].get("ok") and calls["reads_and_no_cluster"]:
        sentences.append(_clustering_method(step))
    if step["patients_with"]["neutral_tail"]:
        sentences.append("A tail of low-frequency mutations expected under neutral evolution was not taken as a clone.")
    return " ".join(sentences)


def _clustering_method(step: Mapping[str, Any]) -> str:
    if step["method"] != ClusterSettings.method:
        return f"Mutations were clustered into clones by {METHODS[step['method']].description}."
    most = f", up to {step['max_clones']}," if step["max_clones"] else ""
    return (
        f"Mutations were clustered into clones with a beta-binomial mixture model (precision {step['precision']:g}), "
        f"and the number of clones{most} was chosen by the Bayesian information criterion. In tumours with few "
        "mutations, clones were derived from the posterior distribution of each mutation's CCF."
    )


@tool(
    "Cluster clones",
    Section.CLONES,
    memory=1300,
    operations=[Operation.CLUSTERING],
    keywords="subclones, subclonal reconstruction, clonality, VAF, purity, ploidy, PyClone",
    outputs=[
        Output("clones.tsv", "Clones"),
        Output("assignments.tsv", "Clone of each mutation", kind="assignments"),
        Output("patients.tsv", "Status and purity of each patient"),
    ],
    methods=_methods,
    citations=[ABECASSIS],
    examples=[
        Example(
            IMPORTED | {"segments": "imported/segments.tsv"},
            {"clones.tsv": r"SIM-0001\t1\tSIM-0001\t1\t\d+", "patients.tsv": r"SIM-0001\tSIM-0001\tok\t"},
        ),
        Example(
            IMPORTED | {"segments": "imported/segments.tsv", "min_mutations": 1000},
            {"assignments.tsv": r"\tccf_lower\tccf_upper\tclonal_probability\nSIM-0001\t"},
        ),
    ],
)
def cluster_clones(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    method: Annotated[
        str,
        Option(
            "Method",
            "Each is evocast's own implementation of the published model.",
            choices={name: each.label for name, each in METHODS.items()},
        ),
    ] = ClusterSettings.method,
    max_clones: MaxClones = None,
    min_mutations: MinMutations = ClusterSettings.min_mutations,
    precision: Precision = ClusterSettings.precision,
    one_sample: Annotated[
        bool, Option("Use one sample per patient", "The sample with the most mutations is used.", advanced=True)
    ] = False,
    threads: Threads = 1,
) -> None:
    """Groups mutations that are carried by the same fraction of cancer cells (CCF), correcting the read counts
    for purity, copy number and the number of mutant copies. Clone 1 is the founding clone, at CCF 1. Every mutation
    gets a CCF with a 95% interval and a probability of being clonal, however few the tumour has, as on a gene panel.
    Mutations in a neutral 1/f tail belong to no clone, and have clone 0.

    It uses allele-specific segments, total copy number, log2 ratios, or no segments at all. A missing purity is
    estimated, and so is the ploidy of log2 ratios. A purity that the reads contradict is revised; if most are, the run
    stops. CCFs and clusters that came with the calls are used as they are.

    A patient's samples are clustered together, and each clone gets a CCF in each. A mutation with no counts in a
    sample is unknown there, not absent: only counts, such as force-called ones, can show that a sample lacks it.

    The other methods are there for comparison, as in Abécassis et al. (2019). The model of EXPANDS and the baseline
    take only the sample with the most mutations.
    """
    job.start_workers(threads, mutations)
    cohort = load_cohort(job, mutations, samples, segments, needs=["purity", "segments"])
    has_reads, has_ccf = cohort.calls["alt_count"] + cohort.calls["ref_count"] > 0, cohort.calls["ccf"].notna()
    counted, has_cluster = has_reads | has_ccf, cohort.calls["cluster"].notna()
    if not counted.any() and not cohort.is_shard:
        job.skip(f"No mutation in {mutations} has read counts or a CCF, and clones need one of them.")
    job.progress(f"{len(cohort.calls):,} mutations of {cohort.samples['patient'].nunique():,} patients, by {method}")
    settings: dict[str, Any] = {"max_clones": max_clones, "min_mutations": min_mutations, "precision": precision}
    result = clustering.cluster_clones(cohort, method, **settings, one_sample=one_sample, threads=threads)

    write_table(job.folder / "clones.tsv", result.clones)
    write_table(job.folder / "assignments.tsv", result.assignments, threads=threads)
    write_table(job.folder / "patients.tsv", result.patients)
    assigned = result.assignments["ccf"].count()
    job.count("mutations", {"no_read_counts": (~counted).sum(), "out": assigned})
    if unused := counted.sum() - assigned:
        job.count("mutations", {"in_a_further_sample": unused})
        job.warn(
            "Some calls were not used: those of a sample without any variant read, if its patient has another, and "
            "those with a CCF alone, if the patient's others have reads."
            if METHODS[method].joint and not one_sample
            else "For a patient with several samples, clones come from the one with the most mutations."
        )
    if len(gaps := result.assignments[result.assignments["ccf"].isna()].drop_duplicates(MUTATION)):
        job.count("mutations_by_counts", {"unknown_in_some_sample": len(gaps)})
        job.warn(
            f"Some mutations of {examples(gaps['patient'].unique())} have no counts in one of the patient's samples. "
            "One that is private to a sample may then join a shared clone, so their probability is left empty. "
            "Force-call every mutation in every sample to tell them apart."
        )
    job.count("patients", result.patients["status"].value_counts())
    for column in ("purity_source", "ploidy_source", "copy_number_source"):
        job.count(f"patients_by_{column}", result.patients[column].value_counts().sort_index())
    job.count("calls_with", {"stated_ccf": has_ccf.sum(), "reads_alone": (has_reads & ~has_ccf).sum()})
    job.count("calls_with", {"stated_cluster": has_cluster.sum()})
    job.count("calls_with", {"reads_and_no_cluster": (has_reads & ~has_cluster).sum()})
    job.count("patients_with", {"neutral_tail": (result.patients["tail_mutations"] > 0).sum()})
