"""Reads a table of each gene's rate of evolution, and finds the genes of features."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.clinical.matrices import genes_in_name, read_gene_map
from evocast.formats.references.genes import GENE
from evocast.formats.tables.reading import read_columns, read_header

# Features of these families are not genes, whatever follows the colon.
_NOT_GENES = re.compile(r"(context|arm|signature|set):.*")


def read_rates(path: Path, column: str | None = None) -> pd.Series:
    """Read each gene's rate, indexed by upper-case symbol. Lower is more conserved, and repeats are averaged."""
    wanted = GENE | {"rate": (column,) if column else ("rate", "evolutionary_rate", "dN/dS", "omega")}
    header = read_header(path, wanted)
    if column:
        header.require_typed([column])
    elif header.find(wanted["rate"]) is None:
        raise InputError(
            f"{path}, line {header.line}: no column is named 'rate'. Name the one that holds rates of evolution, "
            f"where lower is more conserved, with --rate-column. The columns are {examples(header.names, 40)}."
        )
    cells = read_columns(header, header.locate(wanted))
    rates = pd.Series(cells.numbers("rate", 0), cells.text("gene", str.upper), name="rate")
    return rates.groupby(level=0).mean().dropna()


def read_conservation(
    blocks: Mapping[str, pd.DataFrame], rates: Path | None, column: str | None = None, gene_map: Path | None = None
) -> tuple[dict[str, list[str]], pd.Series]:
    """The genes of every block's columns, and the genes' rates, which are empty without a file."""
    genes = genes_of_features(chain(*blocks.values()), read_gene_map(gene_map) if gene_map else {})
    return genes, read_rates(rates, column) if rates else pd.Series(dtype=float)


def genes_of_features(features: Iterable[str], listed: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Find each feature's genes in the gene map, or else in its name, as in `TP53`, `cna:TP53` or `AKT1_2.pS473`."""
    genes = {}
    for feature in features:
        name = re.sub(r"^(indel|cna|sv):|#\d+$", "", feature)
        named = [] if _NOT_GENES.fullmatch(name) else genes_in_name(name)
        genes[feature] = list(dict.fromkeys(gene.upper() for gene in listed.get(feature, listed.get(name, named))))
    return genes
