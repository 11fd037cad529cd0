"""Compute the evolutionary rate of each protein and each position, from alignments of species."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.conservation.proteins import ConservationScorer
from evocast.errors import InputError, examples
from evocast.formats.references.alignments import Alignment, is_accession, read_alignments, under_symbols
from evocast.formats.references.genes import read_transcript_genes
from evocast.formats.references.newick import read_species_tree
from evocast.formats.results.positions import POSITION_COLUMNS, position_lines
from evocast.formats.tables.writing import header_line, write_table
from evocast.parallel import ordered_map
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import LIU, Threads

_GENE_COLUMNS = ("gene", "rate", "positions", "species")
_GENES_AT_ONCE = 50
_UNIT = "substitutions per site per 1,000 units of branch length (per billion years if the tree is in million years)"


@tool(
    "Conservation rates",
    Section.FILTERS_AND_CONSERVATION,
    memory=800,
    operations=[Operation.CONSERVATION_ANALYSIS],
    keywords="UCSC multiz, Fitch parsimony",
    outputs=[
        Output("genes.tsv", "Rates by gene", header=_GENE_COLUMNS),
        Output("positions.tsv", "Rates by position", header=POSITION_COLUMNS),
    ],
    citations=[LIU],
    methods="Evolutionary rates of amino acid positions were estimated by counting substitutions with Fitch parsimony "
    "on a tree of {species_used} species (Liu et al. 2017).",
    examples=[
        Example(
            {"alignments": "alignments.fa", "tree": "tree.nwk"},
            {"genes.tsv": r"TP53\t0\.\d+", "positions.tsv": r"TP53\t1\t[A-Z]\t\d+\t"},
        )
    ],
)
def conservation(
    job: Job,
    alignments: Annotated[
        Path | None,
        Option(
            "Protein alignments",
            "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC.",
            "fasta,fasta.gz",
            sample="alignments.fa",
        ),
    ] = None,
    tree: Annotated[
        Path | None,
        Option("Species tree", "A Newick file with branch lengths.", "newick,nhx,txt", sample="tree.nwk"),
    ] = None,
    gene_map: Annotated[
        Path | None,
        Option(
            "Gene of each transcript",
            "UCSC's alignments are named by transcript, such as NM_000546, and need this. "
            "Give HGNC's complete set, or a table with the columns transcript and gene.",
        ),
    ] = None,
    threads: Threads = 1,
) -> None:
    """At each position, counts the fewest substitutions that explain the residues of the species (Fitch
    parsimony), and divides by the length of the tree that joins them. A protein's rate is the mean over its
    positions. Lower means more conserved.

    The unit is substitutions per site per 1,000 units of branch length: per billion years if the tree is in
    million years. Species that only the tree or only the alignments have are left out. Positions are those of
    the human sequence, or else of the first.
    """
    if (alignments is None) != (tree is None):
        raise InputError("Rates need both --alignments and --tree.")
    if alignments is None or tree is None:
        raise NothingToDo("No alignments were given.")
    scorer = ConservationScorer(read_species_tree(tree))
    symbols = read_transcript_genes(gene_map) if gene_map else {}
    stream = under_symbols(read_alignments(alignments, frozenset(scorer.tree.tips)), symbols)

    def score(batch: list[Alignment]) -> tuple[list[tuple[Any, ...]], bytes]:
        scored = [(each, scorer.score(each.sequences)) for each in batch]
        rows = [(each.gene, rates.rate, len(rates.span), rates.species, each.numbered) for each, rates in scored]
        proteins = [[column[: each.numbered] for column in rates[:4]] for each, rates in scored]
        return rows, position_lines([each.gene for each in batch], proteins)

    genes = []
    with (job.folder / "positions.tsv").open("wb") as positions:
        positions.write(header_line(POSITION_COLUMNS))
        for rows, lines in ordered_map(score, iter(lambda: list(islice(stream, _GENES_AT_ONCE)), []), threads):
            genes += rows
            positions.write(lines)
    job.details |= {"rate_unit": _UNIT, **scorer.summary()}
    if job.details["species_used"] < 2:
        raise InputError(
            f"{tree} and {alignments} share fewer than two species. The tree has {examples(scorer.tree.tips)}; "
            f"the alignments have {examples(job.details['only_in_alignments'])}. Use the same names in both."
        )
    table = pd.DataFrame(genes, columns=[*_GENE_COLUMNS, "numbered"])
    _ask_for_symbols(job, table["gene"], set(symbols.values()))
    if len(incomplete := table["gene"][table["numbered"].notna()]):
        job.warn(f"Exons are missing from {examples(incomplete)}; positions after a missing exon are not listed.")
    write_table(job.folder / "genes.tsv", table.drop(columns="numbered"))
    job.count("genes", {"with_a_rate": table["rate"].count(), "without": table["rate"].isna().sum()})


def _ask_for_symbols(job: Job, names: pd.Series, mapped: set[str]) -> None:
    """Rates by transcript are right in themselves. But a workflow matches them to mutations by gene, so it stops."""
    accessions = names[names.map(is_accession)]
    if len(accessions) <= len(names) / 2 or names.isin(mapped).any():
        return
    lack = "--gene-map has none of them. Give a file" if mapped else "Give a file as --gene-map"
    message = (
        f"The alignments are named by transcript, such as {accessions.iloc[0]!r}, and mutations by gene. {lack} that "
        "maps transcripts to genes: HGNC's complete set, or a table with the columns transcript and gene."
    )
    if job.optional and not job.like:
        raise InputError(message)
    job.warn(message)
