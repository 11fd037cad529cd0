"""Import a table of gene expression or protein levels."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.formats.clinical.follow_up import refuse_follow_up
from evocast.formats.clinical.matrices import distinct_names, genes_in_name, read_gene_map, read_matrix
from evocast.formats.cohort.roster import of_primary_tumours
from evocast.formats.cohort.samples import read_samples
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.features import write_by_patient
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.mutations.known_drivers import KNOWN_DRIVERS
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import LIU, AllowFollowUp, Hgnc, Sheet


@tool(
    "Import expression or protein levels",
    Section.IMPORT,
    memory=2500,
    operations=[Operation.FORMATTING],
    keywords="RNA-seq, microarray, RPPA",
    outputs=[
        Output("features.tsv", "Levels by patient", block="expression"),
        Output("genes.tsv", "Gene of each feature", header=("feature", "gene")),
    ],
    citations=[LIU],
    examples=[Example({"matrix": "expression.tsv"}, {"features.tsv": r"patient\tTP53\t", "genes.tsv": r"TP53\tTP53"})],
)
def import_matrix(
    job: Job,
    matrix: Annotated[
        Path | None,
        Option(
            "Matrix",
            "A table with names in its first row and first column, and numbers in the rest.",
            sample="expression.tsv",
        ),
    ] = None,
    gene_map: Annotated[
        Path | None,
        Option(
            "Gene of each probe or antibody", "A table with their names in the first column, and a column of genes."
        ),
    ] = None,
    samples_in: Annotated[
        str | None,
        Option(
            "Samples are in", "Choose only if the names do not show it.", choices={"rows": "Rows", "columns": "Columns"}
        ),
    ] = None,
    sample_sheet: Annotated[
        Path | None, Option("Sample sheet", "The patient of each sample, if the names do not show it.", advanced=True)
    ] = None,
    first_column: Annotated[
        str | None, Option("First column of measurements", "The columns before it are ignored.", advanced=True)
    ] = None,
    hgnc: Hgnc = None,
    sheet: Sheet = None,
    allow_follow_up: AllowFollowUp = (),
) -> None:
    """Writes one row for each patient, from their primary tumour, and a column for each gene, probe or antibody.
    Several samples of one primary tumour are averaged. Values are not normalised or imputed here: that belongs inside
    a model's training fold.

    The table of genes has a row for each feature and gene, from the map or else from the feature's own name.
    """
    if matrix is None:
        raise NothingToDo("No matrix was given.")
    listed, symbols = read_gene_map(gene_map) if gene_map else {}, read_symbols(hgnc)
    people = read_samples(sample_sheet) if sample_sheet else None
    known = () if people is None else set(people["sample"])
    values, samples_in = read_matrix(matrix, samples_in, {*listed, *KNOWN_DRIVERS}, known, first_column, sheet)
    names = values.columns
    refuse_follow_up(matrix, [name for name in names if not name.isupper() or "_" in name], allow_follow_up)
    if gene_map:
        require_overlap(f"The features of {matrix}", names, str(gene_map), listed)
    values.columns = distinct_names(names)
    genes = [
        (feature, gene and symbols.current(gene))
        for feature, name in zip(values.columns, names, strict=True)
        for gene in dict.fromkeys((listed.get(name) if gene_map else genes_in_name(name)) or [""])
    ]
    features, roster = of_primary_tumours(values, people)

    write_by_patient(job.folder / "features.tsv", features)
    write_table(job.folder / "genes.tsv", pd.DataFrame(genes, columns=["feature", "gene"]))
    job.count("samples", {"in": len(values), **roster.left_out, "out": len(roster.samples)})
    job.count("features", {"out": len(names), "without_a_gene": sum(not gene for _, gene in genes)})
    job.details |= {"samples_in": samples_in, "patients": len(features)}
