"""Compute each patient's mutation burden, weighted by the conservation of each position."""

from pathlib import Path
from typing import Annotated

from evocast.formats.references.genes import read_gene_sets
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.features import write_by_patient
from evocast.formats.results.positions import look_up_positions
from evocast.formats.tables.writing import write_table
from evocast.mutations import burden
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import clone_of
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import IMPORTED, LIU, Assignments, GeneSets, Hgnc, Mutations, Samples


@tool(
    "Conservation-weighted burden",
    Section.FEATURES,
    memory=1300,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    outputs=[
        Output("features.tsv", "Weighted burden", block="conservation"),
        Output(
            "by_clone.tsv", "Weighted burden of each clone", header=("patient", "clone", "mutations", "weighted_burden")
        ),
    ],
    methods="Mutation burden was also weighted by the evolutionary conservation of each mutated position.",
    citations=[LIU],
    examples=[
        Example(
            IMPORTED | {"positions": "rates/positions.tsv", "assignments": "clones/assignments.tsv"},
            {"features.tsv": r"weighted_burden_subclonal\nSIM-0001\t\d", "by_clone.tsv": r"SIM-0001\t1\t\d+\t\d"},
        )
    ],
)
def conservation_burden(
    job: Job,
    mutations: Mutations,
    positions: Annotated[
        Path,
        Option(
            "Rates by position", "Run conservation first, and give its positions.tsv.", sample="rates/positions.tsv"
        ),
    ],
    samples: Samples = None,
    assignments: Assignments = None,
    gene_sets: GeneSets = None,
    hgnc: Hgnc = None,
) -> None:
    """A truncating call, or a missense call at an invariant position, counts 1. A missense call at a position with s
    substitutions counts 1 / (1 + s), one with no rate counts a half, and silent calls count nothing.

    The sums are for the whole tumour, for the founding clone and the subclones, and for each gene set.
    """
    cohort = load_cohort(job, mutations, samples, details=["protein_change"], needs=["panels"])
    symbols = read_symbols(hgnc)
    sites = look_up_positions(positions, cohort.pooled, symbols)
    if sites is None or cohort.annotated.empty:
        raise NothingToDo("No mutation is in an aligned gene.")
    sets = symbols.of_sets(read_gene_sets(gene_sets)) if gene_sets else {}
    features, by_clone = burden.conservation_burden(cohort, sites, clone_of(cohort.pooled, assignments, cohort), sets)
    job.count("mutations", {"with_a_rate": sites["matches"].sum()})
    write_by_patient(job.folder / "features.tsv", features)
    write_table(job.folder / "by_clone.tsv", by_clone)
