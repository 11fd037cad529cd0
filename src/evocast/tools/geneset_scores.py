"""Score each patient on gene sets, from mutations or from values by gene."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.references.genes import read_gene_sets
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.features import has_features, read_values_by_gene, write_by_patient
from evocast.formats.results.models import read_model
from evocast.network.gene_sets import gene_set_scores, mutations_on_common_ground
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import FUNCTIONAL_MUTATIONS, FunctionalSamples
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import IMPORTED, MILANESE, GeneSets, Hgnc


@tool(
    "Gene-set scores",
    Section.FEATURES,
    memory=1300,
    operations=[Operation.AGGREGATION],
    keywords="pathways, GMT, MSigDB hallmarks",
    outputs=[Output("features.tsv", "Gene-set scores", block="pathways")],
    citations=[MILANESE],
    methods="Each gene set was given one score per patient, the mean over its genes, computed from {scored_from}.",
    examples=[Example(IMPORTED | {"gene_sets": "gene_sets.gmt"}, {"features.tsv": r"patient\tMODULE_1\t"})],
)
def geneset_scores(
    job: Job,
    features: Annotated[
        Path | None,
        Option(
            "Values by gene",
            "A table with one row per patient and one column per gene, as from propagate or import-matrix.",
            takes=("propagate/features.tsv",),
        ),
    ] = None,
    gene_sets: GeneSets = None,
    mutations: Annotated[
        Path | None,
        replace(FUNCTIONAL_MUTATIONS, help="They are used if there are no values by gene. A mutated gene counts as 1."),
    ] = None,
    samples: FunctionalSamples = None,
    gene_map: Annotated[
        Path | None,
        Option("Gene of each column", "The genes.tsv of import-matrix, if columns are probes.", advanced=True),
    ] = None,
    hgnc: Hgnc = None,
    min_genes: Annotated[
        int, Option("Minimum measured genes in a set", "Smaller sets are left out.", minimum=1, advanced=True)
    ] = 3,
) -> None:
    """A set's score is the mean over its genes that were measured, for each patient alone. From mutations
    rather than values, that is the fraction of the set's genes that are mutated. With panels, only the genes that
    they share count.
    """
    if features is None and mutations is None:
        raise InputError("Give --features or --mutations.")
    symbols = read_symbols(hgnc)
    sets = symbols.of_sets(read_gene_sets(gene_sets)) if gene_sets else {}
    genes = {gene for members in sets.values() for gene in members}
    parts: Iterable[pd.DataFrame]
    if features and sets and has_features(features):
        job.details["scored_from"] = "values by gene"
        parts = read_values_by_gene(features, gene_map, symbols, genes)
    elif mutations and sets:
        job.details["scored_from"] = "mutations"
        cohort = load_cohort(job, mutations, samples, needs=["panels"])
        trained = read_model(job.like).step("geneset-scores") if job.like else None
        shared = trained["details"].get("source_genes") if trained else cohort.common_genes
        parts = [mutated := mutations_on_common_ground(cohort, genes, shared)]
        if cohort.calls.empty or cohort.annotated.empty:
            raise NothingToDo("There are no functional mutations in known genes.")
        if shared is not None:
            job.details["source_genes"] = mutated.columns.tolist()
        if cohort.panels and gene_set_scores(mutated, sets, min_genes).empty:
            raise NothingToDo(f"No gene set has {min_genes} genes that the patients' panels share.")
    else:
        raise NothingToDo("There are no values by gene." if sets else "No gene sets were given.")
    tables, informative = [], False
    for values in parts:
        tables.append(gene_set_scores(values, sets, min_genes))
        informative |= values.any(axis=None)
    scores = pd.concat(tables)
    if scores.columns.empty or not informative:
        raise InputError(
            f"{gene_sets}: no set has {min_genes} genes with values in {features or mutations}. The sets have "
            f"{examples(sorted(genes))}. Use the same gene names in both."
        )
    write_by_patient(job.folder / "features.tsv", scores)
    job.count("gene_sets", {"in": len(sets), "too_few_genes": len(sets) - scores.shape[1], "out": scores.shape[1]})
