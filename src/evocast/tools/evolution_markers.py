"""Measure each patient's markers of tumour evolution."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from evocast.data.ladder import LISTED_MARKERS
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.clones import read_assignments, read_clones
from evocast.formats.results.features import write_by_patient
from evocast.formats.results.trees import read_trees
from evocast.heterogeneity import markers
from evocast.report.document import listing
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Output, Section, tool
from evocast.toolkit.feature_parameters import Clones, Drivers, Trees, read_drivers, read_results
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, Assignments, Hgnc, Mutations, Samples, Segments

_DEFINITIONS = {
    "mutation_burden": "the logarithm of the number of non-silent mutations",
    "genome_altered": "the fraction of the genome altered",
    "loh_fraction": "the fraction of the genome with loss of heterozygosity",
    "amplifications": "the number of chromosome arms with a high-level amplification",
    "genome_doubled": "whole-genome doubling",
    "subclonal_fraction": "the fraction of mutations that were subclonal",
    "clones": "the number of clones",
    "shannon_index": "the Shannon diversity of the clones",
    "math": "mutant-allele tumour heterogeneity (MATH)",
    "subclonal_driver": "the presence of a subclonal driver mutation",
    "subclonal_cn_fraction": "the fraction of the genome with subclonal copy-number changes",
    "recent_expansion": "recent subclonal expansion",
}


def _methods(step: Mapping[str, Any]) -> str:
    sentences = []
    for question, names in LISTED_MARKERS.items():
        if measured := [_DEFINITIONS[name] for name in names if step["patients_with"][name]]:
            sentences.append(f"{question.replace('_', ' ').capitalize()} was measured by {listing(measured)}.")
    sentences.append(
        "Where the data allowed, the cancer cell fraction, mutant allele dosage and multi-hit state of each mutated "
        "driver gene were also recorded. A marker that could not be computed for a patient was treated as missing."
    )
    return " ".join(sentences)


@tool(
    "Markers of evolution",
    Section.FEATURES,
    memory=1300,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    keywords="subclonal fraction, CCF of drivers, heterogeneity, TMB, LOH, genome doubling, WGD",
    outputs=[
        Output("features.tsv", "Markers of evolution", block="markers"),
        Output("patients.tsv", "Table of tumours"),
    ],
    methods=_methods,
    citations=[ABECASSIS, "10.1038/s41588-018-0165-1"],
    examples=[
        Example(
            IMPORTED
            | {"segments": "imported/segments.tsv", "clones": "clones/clones.tsv"}
            | {"assignments": "clones/assignments.tsv"},
            {"features.tsv": r"patient\tmutation_burden\t.*\tmulti_hit:TP53\t", "patients.tsv": r"\nSIM-0001\t"},
        )
    ],
)
def evolution_markers(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    clones: Clones = None,
    assignments: Assignments = None,
    trees: Trees = None,
    drivers: Drivers = None,
    hgnc: Hgnc = None,
) -> None:
    """Computes the markers that test-markers tests. Markers of burden, such as tumour mutation burden and the fraction
    of genome altered, measure how much has changed. Markers of clonal structure, such as MATH and the number of clones,
    measure how the changes are spread over clones. Each driver gene has three more markers, for the patients in whom it
    is mutated. Purity, depth, panel and the number of regions are also written, so that tests can adjust for them.

    A marker that cannot be computed from the given files is missing, and never zero. A patient's markers do not depend
    on other patients. patients.tsv lists each patient's samples, flags, mutated drivers and markers.
    """
    cohort = load_cohort(job, mutations, samples, segments, needs=["panels"])
    tumours = markers.Tumours(
        cohort,
        read_results(read_clones, clones, cohort),
        read_results(partial(read_assignments, by_sample=True), assignments, cohort),
        read_results(read_trees, trees, cohort),
        read_drivers(drivers, read_symbols(hgnc)),
    )
    features = markers.marker_table(tumours)
    write_by_patient(job.folder / "features.tsv", features)
    write_by_patient(job.folder / "patients.tsv", markers.patient_table(tumours, features))
    job.count("patients", {"out": len(features)})
    job.details["patients_with"] = {
        marker.__name__: int(features[marker.__name__].count()) for marker in markers.MARKERS
    }
