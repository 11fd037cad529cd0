"""Splits a VCF into its header and its records, as callers really write them.

htslib is not used: it stops at a tag that the caller defined wrongly, and cannot go on after a bad record.
"""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from evocast.errors import InputError
from evocast.formats.tables import limits
from evocast.formats.tables.cells import BadRow, is_missing
from evocast.formats.tables.files import first_bytes, open_input
from evocast.formats.tables.identifiers import build_name, chromosome_name
from evocast.formats.tables.rejects import Rejects
from evocast.genome import LENGTHS

Result = TypeVar("Result")
Fields = dict[str, str]  # by tag

_START = re.compile(rb"^(\xef\xbb\xbf)?(##(fileformat=VCF|INFO=<|FORMAT=<|FILTER=<|contig=<)|#CHROM\tPOS\tID\t)", re.M)
_DEFINITION = re.compile(r"##(INFO|FORMAT)=<ID=([^,>]+),(.*)")
_CONTIG = re.compile(r"##contig=<ID=((?:chr)?(?:\d\d?|X)),.*?length=(\d+)")
_BUILD_OF_CONTIG = {contig: build for build, lengths in LENGTHS.items() for contig in lengths.items()}


@dataclass(frozen=True)
class VcfHeader:
    path: Path
    text: str  # without the contigs, whose thousands of lines would slow every search
    samples: list[str]
    info: dict[str, str]  # the rest of each definition, by tag
    formats: dict[str, str]
    build: str | None


@dataclass(slots=True)
class Record:
    line: int
    chromosome: str
    position: int
    id: str
    alleles: list[str]  # the reference first
    filter: str  # empty if there is none
    info_text: str  # with a semicolon at each end
    format: str
    samples: list[Fields]

    def info(self, tag: str) -> str | None:
        """A tag's value, if it has one. Few of the many tags are needed, so they are searched for."""
        start = self.info_text.find(f";{tag}=")
        return None if start < 0 else self.info_text[start + len(tag) + 2 : self.info_text.index(";", start + 1)]

    def info_fields(self) -> Fields:
        return {tag: value for tag, _, value in (pair.partition("=") for pair in self.info_text.split(";"))}


class VcfFile:
    """An open VCF, whose header has been read."""

    def __init__(self, path: Path, lines: Iterator[tuple[int, str]]) -> None:
        self.header, self._lines = _read_header(path, lines), lines
        self.records = 0  # read so far, bad ones included

    def read(self, convert: Callable[[Record], Result], rejects: Rejects, names: Sequence[str]) -> Iterator[Result]:
        """Apply `convert` to each record, and set aside any that is malformed or for which it raises `ValueError`.

        It is listed under the first of `names`, the file's tumours. Call `rejects.refuse_many` afterwards.
        """
        path, samples, blank = self.header.path, len(self.header.samples), 0
        for number, line in self._lines:
            if line[0] == "#" or line.isspace():
                limits.refuse_past(path, blank := blank + 1, limits.COMMENT_LINES, "lines of comments")
                continue
            columns = line.split("\t")
            columns[-1] = columns[-1].rstrip()
            if line[-1] != "\n" and _is_cut(columns, samples):
                raise InputError(f"{path}: the last line is incomplete. The VCF was cut short; copy it again.")
            self.records += 1
            try:
                result = convert(_record(number, columns, samples))
            except ValueError as error:
                rejects.add(BadRow(path, number, names[0], str(error)))
            else:
                yield result


def is_vcf(path: Path) -> bool:
    start = first_bytes(path, 4096)
    if start.startswith(b"BCF\x02"):
        raise InputError(f"{path}: this is binary BCF. Convert it with 'bcftools view'.")
    return _START.search(start) is not None


@contextmanager
def open_vcf(path: Path) -> Iterator[VcfFile]:
    with open_input(path, "rb") as file:
        # Descriptions in a header come in any encoding.
        yield VcfFile(path, enumerate(io.TextIOWrapper(file, "utf-8-sig", "replace"), start=1))


def numbers(text: str) -> list[float]:
    """The values of a field, NaN where missing. Some tools escape the commas between them."""
    try:
        return list(map(float, text.split(",")))
    except ValueError:
        values = ["nan" if is_missing(value) else value for value in text.replace("%2C", ",").split(",")]
    try:
        return list(map(float, values))
    except ValueError:
        raise ValueError(f"{text[:60]!r} is not a number") from None


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> VcfHeader:
    kept, contig, size = [], None, 0
    for number, line in lines:
        if line.startswith("##contig="):
            contig = contig or _CONTIG.match(line)
        elif line[:7].upper() == "#CHROM\t":
            break
        else:
            kept.append(line)
            limits.refuse_past(path, size := size + len(line), limits.DOCUMENT_BYTES, "bytes of header")
        if number > limits.GENES:  # tested here, since a call for each of thousands of contigs would show
            limits.refuse_past(path, number, limits.GENES, "lines of header")
    else:
        raise InputError(f"{path}: there is no tab-separated #CHROM line. The VCF may be cut short.")
    names, text = line.strip().split("\t"), "".join(kept)
    if len(names) < 8 or len(set(names[9:])) < len(names[9:]):
        raise InputError(f"{path}: the #CHROM line is malformed or cut short, or names a sample twice.")
    definitions = _DEFINITION.findall(text)
    info, formats = ({tag: rest for part, tag, rest in definitions if part == kind} for kind in ("INFO", "FORMAT"))
    return VcfHeader(path, text, names[9:], info, formats, _build(contig, text))


def _build(contig: re.Match[str] | None, text: str) -> str | None:
    if contig:
        known = _BUILD_OF_CONTIG.get((chromosome_name(contig[1]), int(contig[2])))
        return known or ("GRCh36" if contig[2] == "247249719" else None)
    named = re.search(r"^##reference=.*?(GRCh3[678]|hg1[89]|hg38|hs37d5)", text, re.MULTILINE | re.IGNORECASE)
    return build_name(named[1]) if named else None


def _is_cut(columns: list[str], samples: int) -> bool:
    """Whether a last line, which has no line break, stops early."""
    if not samples or len(columns) < 9 + samples:
        return bool(samples) or len(columns) < 8
    return columns[8 + samples].count(":") < columns[8].count(":") or columns[-1].endswith((":", ","))


def _record(line: int, columns: list[str], samples: int) -> Record:
    if len(columns) < (9 + samples if samples else 8):  # more are harmless, and novoBreak writes them
        raise ValueError(f"{len(columns)} fields, but the #CHROM line has {9 + samples if samples else 8}")
    chromosome, position, name, ref, alts, _, flags, info = columns[:8]
    if not position.isdecimal() or int(position) >= 2**31:
        raise ValueError(f"POS is {position[:60]!r}, which is not a position")
    tags = columns[8] if samples else ""
    keys = _split_format(tags)
    fields = [dict(zip(keys, sample.split(":"))) for sample in columns[9 : 9 + samples]]  # noqa: B905 (may stop early)
    alleles = [ref] if alts == "." else [ref, *alts.split(",")]
    name, flags = "" if name == "." else name, "" if flags == "." else flags
    return Record(line, chromosome, int(position), name, alleles, flags, f";{info};", tags, fields)


@lru_cache(1000)
def _split_format(tags: str) -> list[str]:
    return tags.split(":")
