"""Reads gene lists, gene sets, gene coordinates and maps of transcripts to genes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import digits

import pandas as pd

from evocast.errors import InputError
from evocast.formats.tables import limits
from evocast.formats.tables.cells import is_missing
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import SEPARATORS, read_columns, read_header, read_table, split_line

GENE = {"gene": ("gene", "symbol", "Hugo_Symbol", "gene_symbol", "gene_name", "geneSymbol")}
_COORDINATES = {"chromosome": ("chromosome", "chrom", "chr"), "start": ("start", "txStart"), "end": ("end", "txEnd")}
_SYMBOL = re.compile(r"\w[\w.@/-]*")
_CAPITAL_SYMBOL = re.compile(r"[A-Z][A-Z0-9]{0,9}(orf\d+|-[A-Z0-9]{1,4})?|ENSG\d+")
_GMT = "In GMT each line holds a set's name, a description and its genes, separated by tabs."


def read_gene_list(path: Path) -> list[str]:
    """Read a file with one symbol per line, or a table with a `gene` column."""
    header = read_header(path, GENE)
    if header.find(GENE["gene"]) is not None:
        genes = [gene for gene in read_columns(header, header.locate(GENE), limits.GENES).text("gene") if gene]
    else:
        genes = []
        for number, line in enumerate(text_lines(path), start=1):
            gene = line.strip(SEPARATORS + ' "\r\n')
            if _SYMBOL.fullmatch(gene):
                genes.append(gene)
            elif gene and not gene.startswith("#"):
                raise InputError(
                    f"{path}, line {number}: {gene[:60]!r} is not one gene symbol. "
                    "Give one symbol per line, or a table with a column named 'gene'."
                )
    if not genes:
        raise InputError(f"{path}: the list holds no genes.")
    return list(dict.fromkeys(gene.upper() for gene in genes))


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Read a GMT file, which has one line per set: its name, a description, and then its genes."""
    sets: dict[str, list[str]] = {}
    descriptions = []
    for number, line in enumerate(text_lines(path), start=1):
        limits.refuse_past(path, max(map(line.count, SEPARATORS)), limits.COLUMNS, "genes in a set")
        cells = split_line(line, "\t" if "\t" in line else max(SEPARATORS, key=line.count))
        if not any(cells) or cells[0].startswith("#"):
            continue
        if len(cells) < 3 or not cells[0]:
            raise InputError(f"{path}, line {number}: this is not GMT. {_GMT}")
        genes = list(dict.fromkeys(gene.upper() for gene in cells[2:] if not is_missing(gene)))
        if sets.setdefault(cells[0], genes) != genes:
            raise InputError(f"{path}, line {number}: a second set is named {cells[0]!r}. Rename one. {_GMT}")
        descriptions.append("" if cells[1] == cells[0] else cells[1])
    if not sets:
        raise InputError(f"{path}: the file holds no gene sets.")
    if _are_genes(descriptions, sets):
        raise InputError(
            f"{path}: the second column holds genes, such as {descriptions[-1]!r}. Either the sets are in columns, "
            f"or they have no description. {_GMT}"
        )
    return sets


def _are_genes(descriptions: list[str], sets: Mapping[str, Sequence[str]]) -> bool:
    """Whether the descriptions of a GMT file are really gene symbols.

    Accessions such as WP254 look like symbols too, but they share one prefix, which the sets' genes do not have.
    """
    symbols = {text for text in descriptions if _CAPITAL_SYMBOL.fullmatch(text) and not is_missing(text)}
    if len(symbols) < max(len(descriptions) / 2, 2):
        return False
    stems = {symbol.rstrip(digits) for symbol in symbols}
    return len(stems) > 1 or any(gene.rstrip(digits) in stems for genes in sets.values() for gene in genes)


def write_gene_sets(path: Path, sets: Mapping[str, Sequence[str]], description: str) -> None:
    path.write_text("".join("\t".join([name, description, *genes]) + "\n" for name, genes in sets.items()))


def read_gene_coordinates(path: Path) -> pd.DataFrame:
    """Read each gene's chromosome, start and end, spanning all its transcripts on the first chromosome listed."""
    cells = read_table(path, GENE | _COORDINATES, most_rows=limits.GENES)
    genes = pd.DataFrame(
        {
            "gene": cells.identifiers("gene", str.upper),
            "chromosome": cells.identifiers("chromosome", chromosome_name),
            "start": cells.integers("start"),
            "end": cells.integers("end"),
        }
    )
    genes = genes[genes["chromosome"] == genes.groupby("gene")["chromosome"].transform("first")]
    return genes.groupby("gene").agg({"chromosome": "first", "start": "min", "end": "max"})


def read_transcript_genes(path: Path) -> dict[str, str]:
    """Read the gene of each transcript, without version numbers. HGNC's complete table is accepted."""
    transcripts = {"transcript": ("transcript", "Transcript_ID", "refseq", "refseq_accession", "name")}
    cells = read_table(path, GENE | transcripts, {"mane": ("mane_select",)}, limits.GENES)
    return {
        transcript.partition(".")[0]: gene
        for column in ("transcript", "mane")
        for listed, gene in zip(cells.text(column), cells.text("gene"), strict=True)
        if listed and gene
        for transcript in listed.split("|")
    }
