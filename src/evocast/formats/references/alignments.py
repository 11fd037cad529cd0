"""Streams protein alignments from multi-gene FASTA and from UCSC's exonAA layout."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evocast.errors import InputError
from evocast.formats.tables import limits
from evocast.formats.tables.files import open_input

_READ_BYTES = 4 << 20
_EXON_HEADER = re.compile(r"(\S+)_([^\s_]+)_(\d+)_(\d+) \d+ -?\d -?\d")
# The transcripts and proteins of RefSeq and Ensembl, and UCSC's known genes.
_ACCESSION = re.compile(r"([NX][MRP]_\d+|ENS[A-Z]*[TP]\d+|uc\d{3}[a-z]{3})(\.\d+)?(_\d+)?")
_SECOND_PLACE = re.compile(r" chr(Y|\w+_\w+):")  # what X shares with Y, and alternative haplotypes


@dataclass
class Alignment:
    gene: str
    sequences: dict[str, bytes]  # by species, in the file's order, all of one length
    numbered: int | None = None  # where an exon is absent: the columns before it, whose positions are known


class _Record(NamedTuple):
    gene: str
    species: str
    exon: int
    exons: int
    sequence: bytes
    ucsc_header: str = ""


def read_alignments(path: Path, species: frozenset[str] = frozenset()) -> Iterator[Alignment]:
    """Yield one alignment per gene. `species` are known names, needed only if they contain an underscore.

    UCSC lists a transcript once for each place where it maps. One is read: the first, but by preference
    not that on Y or on an alternative haplotype, where fewer species are aligned.
    """
    seen: set[str] = set()
    second_choices: dict[str, Alignment] = {}
    for gene, of_gene in groupby(_records(path, species), key=lambda record: record.gene):
        records = list(islice(of_gene, limits.GENES + 1))
        limits.refuse_past(path, len(records), limits.GENES, "sequences of one gene")
        if gene in seen and not records[0].ucsc_header:
            raise InputError(f"{path}: the sequences of {gene!r} are not together. Give each gene once.")
        for exons in _copies(records):
            if _SECOND_PLACE.search(exons[0][0].ucsc_header):
                second_choices.setdefault(gene, _join_exons(path, gene, exons))
            elif gene not in seen:
                seen.add(gene)
                yield _join_exons(path, gene, exons)
    yield from (alignment for gene, alignment in second_choices.items() if gene not in seen)
    if not seen and not second_choices:
        raise InputError(f"{path}: no sequences were found. Give protein alignments in FASTA format.")


def under_symbols(alignments: Iterable[Alignment], symbols: Mapping[str, str]) -> Iterator[Alignment]:
    """Rename each gene's first transcript to the gene's symbol. Later transcripts keep their own names."""
    taken = set()
    for alignment in alignments:
        symbol = symbols.get(alignment.gene.partition(".")[0])
        if symbol and symbol not in taken:
            alignment.gene = symbol
        taken.add(alignment.gene)
        yield alignment


def is_accession(name: str) -> bool:
    """Whether an alignment is named after a transcript or a protein, and not after its gene."""
    return bool(_ACCESSION.fullmatch(name))


def write_alignments(path: Path, genes: Iterable[str], residues: Mapping[str, np.ndarray]) -> None:
    """Write a multi-gene FASTA file. For each species, `residues` has one row of bytes per gene."""
    with path.open("wb") as file:
        for row, gene in enumerate(genes):
            for species, sequences in residues.items():
                file.write(f">{gene}_{species}\n".encode() + sequences[row].tobytes() + b"\n")


def _copies(records: list[_Record]) -> Iterator[list[list[_Record]]]:
    """The exons of each copy of a transcript. A copy starts where an exon comes for the second time."""
    exons = [list(each) for _, each in groupby(records, key=lambda record: record.exon)]
    if records[0].ucsc_header and len(exons) == 1:
        starts = [place for place, record in enumerate(records) if record.species == records[0].species]
        exons = [records[start:end] for start, end in pairwise([*starts, len(records)])]
    copy: dict[int, list[_Record]] = {}
    for exon in exons:
        if exon[0].exon in copy:
            yield list(copy.values())
            copy = {}
        copy[exon[0].exon] = exon
    yield list(copy.values())


def _records(path: Path, known: frozenset[str]) -> Iterator[_Record]:
    compound = sorted((name for name in known if "_" in name), key=len, reverse=True)
    endings = tuple(f"_{name}" for name in compound)
    for entry in _entries(path):
        title, _, sequence = entry.partition(b"\n")
        header = title.decode(errors="replace").strip()
        sequence = sequence.strip()
        if b"\n" in sequence:
            sequence = b"".join(sequence.split())
        name, _, description = header.partition(" ")
        if description[:1].isdigit() and (exon := _EXON_HEADER.match(header)):
            yield _Record(exon[1], exon[2], int(exon[3]), int(exon[4]), sequence, header)
            continue
        gene, _, species = name.rpartition("_")
        if name.endswith(endings):
            species = next(each for each in compound if name.endswith(f"_{each}"))
            gene = name[: -len(species) - 1]
        if not gene or name in known:
            raise InputError(f"{path}: the header '>{header[:60]}' is not '>GENE_species', as in '>TP53_hg38'.")
        yield _Record(gene, species, 1, 1, sequence)


def _entries(path: Path) -> Iterator[bytes]:
    with open_input(path, "rb") as file:
        rest = file.read(64).lstrip(b"\xef\xbb\xbf \r\n")
        if not rest.startswith(b">"):
            raise InputError(f"{path}: this is not FASTA, whose first line starts with '>'.")
        rest = rest[1:].replace(b"\r", b"\n")
        while True:
            block = file.read(_READ_BYTES)
            *entries, rest = (rest + block.replace(b"\r", b"\n")).split(b">")
            limits.refuse_past(path, len(rest), limits.DOCUMENT_BYTES, "characters in a sequence")
            yield from entries
            if not block:
                break
        yield rest


def _join_exons(path: Path, gene: str, exons: list[list[_Record]]) -> Alignment:
    parts = [_one_exon(path, exon) for exon in exons]
    widths = [len(exon[0].sequence) for exon in exons]
    numbers = [exon[0].exon for exon in exons]
    if numbers != sorted(numbers):
        raise InputError(f"{path}: the exons of {gene!r} are out of order.")
    sequences = parts[0]
    if len(parts) > 1:
        names = dict.fromkeys(name for part in parts for name in part)
        sequences = {
            name: b"".join(part.get(name, b"-" * width) for part, width in zip(parts, widths, strict=True))
            for name in names
        }
    if len(numbers) == exons[0][0].exons:
        return Alignment(gene, sequences)
    unbroken = [width for rank, width in enumerate(widths) if numbers[rank] == rank + 1]
    return Alignment(gene, sequences, sum(unbroken))


def _one_exon(path: Path, records: list[_Record]) -> dict[str, bytes]:
    first = records[0]
    sequences = {record.species: record.sequence for record in records}
    if len(sequences) < len(records):
        raise InputError(f"{path}: {first.gene!r} has two sequences of one species. Keep one transcript per gene.")
    for species, sequence in sequences.items():
        if len(sequence) != len(first.sequence):
            raise InputError(
                f"{path}: {first.gene!r} has {len(first.sequence)} columns in {first.species} but "
                f"{len(sequence)} in {species}. Sequences must be aligned; the file may be cut short."
            )
    return sequences
