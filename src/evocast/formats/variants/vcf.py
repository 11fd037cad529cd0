"""Reads small variants from VCFs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evocast.errors import InputError, examples
from evocast.formats.tables.cells import Cells
from evocast.formats.variants.alleles import BASES
from evocast.formats.variants.calls import CallSet, calls_from_cells, complete_counts
from evocast.formats.variants.maf import with_derived_columns
from evocast.formats.variants.vcf_annotations import Annotations
from evocast.formats.variants.vcf_counts import Counts, genotype_alleles, read_counts, read_info_counts
from evocast.formats.variants.vcf_files import Fields, Record, VcfHeader, open_vcf
from evocast.formats.variants.vcf_samples import Columns, Naming, sample_name, tumour_columns, undecided
from evocast.parallel import forked_map

Row = tuple[Any, ...]  # the file and line, `_NUMBERS`, `_TEXTS`, then the annotations

_TEXTS = ("sample", "chromosome", "ref", "alt", "filter", "status", "known_as_id")
_NUMBERS = ("position", "depth", "ref_count", "alt_count", "normal_depth", "normal_ref_count", "normal_alt_count")
_PARSED = set(_NUMBERS) - {"depth", "normal_depth"}
_ROWS_AT_ONCE = 100_000
_BYTES_IN_A_SHARE, _MOST_SHARES = 8 * 2**20, 32
_NO_COUNTS = (None, None)
_WITHOUT_READS = {"GT", "GQ", "FT", "PL"}  # FORMAT tags that promise no counts
_PRESENT = 0.1  # the VAF from which a sample plainly has a variant


def read_vcfs(
    paths: Iterable[Path], naming: Naming, into: CallSet, germline: bool = False, threads: int = 1
) -> dict[Path, list[str]]:
    """Add the calls of each file's tumours or, for `germline`, of its normal. Returns each file's samples."""

    def read_share(share: list[Path]) -> tuple[CallSet, dict[Path, list[str]]]:
        found = CallSet(class_names=into.class_names)
        return found, _read_together(share, naming, found, germline)

    samples: dict[Path, list[str]] = {}
    for found, named in forked_map(read_share, _shares(paths), threads, cells=0):
        into.add(found)
        samples |= named
    return samples


def _shares(paths: Iterable[Path]) -> list[list[Path]]:
    """Groups of files, which do not depend on the number of threads. Each conversion of rows has a fixed cost."""
    sizes = [(path, path.stat().st_size) for path in paths]
    full = max(_BYTES_IN_A_SHARE, sum(size for _, size in sizes) / _MOST_SHARES)
    shares: list[list[Path]] = [[]]
    held = 0
    for path, size in sizes:
        if held > full:
            shares.append([])
            held = 0
        shares[-1].append(path)
        held += size
    return shares


def _read_together(paths: Iterable[Path], naming: Naming, into: CallSet, germline: bool) -> dict[Path, list[str]]:
    pending: dict[tuple[str, ...], list[Row]] = {}  # by their annotation columns
    known: dict[tuple[tuple[str, str], ...], Annotations] = {}
    samples, records = {}, {}
    for path in paths:
        with open_vcf(path) as file:
            header = file.header
            # A cohort's files mostly share their definitions, which are slow to look through.
            key = tuple(header.info.items())
            annotations = known[key] = known.get(key) or Annotations(header)
            reader = _CallReader(header, _columns(header, naming, germline), naming, annotations, into)
            rows = pending.setdefault(annotations.columns, [])
            for found in file.read(reader.rows, into.rejects, reader.names):
                rows += found
                if len(rows) >= _ROWS_AT_ONCE:
                    _convert(rows, annotations.columns, into)
        reader.check()
        samples[path], records[path] = reader.names, file.records
        into.sequenced |= dict.fromkeys(reader.names)
        into.builds[str(path)] = header.build
    for annotated, rows in (pending or {(): []}).items():
        _convert(rows, annotated, into)
    for path, count in records.items():
        into.rejects.refuse_many(path, count)
    return samples


def _columns(header: VcfHeader, naming: Naming, germline: bool) -> Columns:
    found = tumour_columns(header, naming)
    if germline:
        return Columns([found.normal] if found and found.normal else header.samples)
    if found is None:
        raise undecided(header)
    return found


class _CallReader:
    """Turns one file's records into rows, and tallies what shows whether the file was understood."""

    def __init__(
        self, header: VcfHeader, columns: Columns, naming: Naming, annotations: Annotations, into: CallSet
    ) -> None:
        self._path, self._columns, self._annotations, self._into = header.path, columns, annotations, into
        self.names = [sample_name(header, column, naming) for column in columns.tumours]
        self.names = self.names or [sample_name(header, None, naming)]
        if len(set(self.names)) < len(self.names):
            raise InputError(
                f"{header.path}: it has several tumours, so they cannot all be named after the file. Keep the names "
                "of its columns, or give one file per tumour."
            )
        self._tumours = [header.samples.index(column) for column in columns.tumours]
        self._normal = header.samples.index(columns.normal) if columns.normal else None
        self._status_tag = next((tag for tag in ("SS", "STATUS") if tag in header.info), None)
        self._has_flag = "SOMATIC" in header.info or not header.info
        self._tally: dict[str, int] = defaultdict(int)
        self._uncounted_tags: set[str] = set()

    def rows(self, record: Record) -> list[Row]:
        """One row per variant allele and tumour."""
        tumours = [record.samples[column] for column in self._tumours] or [{}]
        normal = {} if self._normal is None else record.samples[self._normal]
        # MuTect 1 gives the normal the genotype 0, and files joined from parts can have the columns crossed.
        if "FA" in normal and "BQ" in normal and (tumours[0].get("GT"), normal.get("GT")) == ("0", "0/1"):
            tumours, normal = [normal], tumours[0]
            self._tally["uncrossed"] += 1
        rows = []
        for allele in range(1, len(record.alleles)):
            if _are_bases(record.alleles[0], record.alleles[allele]):
                rows += self._rows_of_allele(record, allele, tumours, normal)
            else:
                self._into.skip("not_a_small_variant")
        return rows

    def _rows_of_allele(self, record: Record, allele: int, tumours: list[Fields], normal: Fields) -> list[Row]:
        """Once any tumour has the allele, the others' reads are kept too, since they show that it is absent there."""
        alleles, somatic = record.alleles, self._stated_somatic(record, tumours[0])
        found, carried = [], False
        for place, tumour in enumerate(tumours):
            counts = read_counts(record.format, tumour, alleles, allele) or read_info_counts(record, allele)
            carries = _carries(tumour, counts, allele, len(alleles), somatic)
            found.append((self.names[place], tumour, counts, carries))
            carried |= carries
        normal_counts = read_counts(record.format, normal, alleles, allele) if normal else None
        if record.filter in ("", "PASS"):
            self._tally["passing"] += 1
            if _plainly_has(normal, normal_counts, allele):
                self._tally["in_normal"] += 1
                self._tally["in_normal_alone"] += not any(_plainly_has(each[1], each[2], allele) for each in found)
        if somatic is None:
            somatic = allele not in genotype_alleles(normal.get("GT", ""))
        annotations = self._annotations.read(record, allele) if carried and self._annotations.columns else ()
        rows = []
        for name, tumour, counts, carries in found:
            if not carries and not (carried and counts and sum(counts)):
                self._into.skip("allele_not_in_sample")
                continue
            self._tally["counted" if counts else "uncounted"] += 1
            if not counts:
                self._uncounted_tags.update(tumour)
            rows.append(
                (
                    self._path,
                    record.line,
                    record.position,
                    tumour.get("DP", ""),
                    *(counts or _NO_COUNTS),
                    normal.get("DP", ""),
                    *(normal_counts or _NO_COUNTS),
                    name,
                    record.chromosome,
                    alleles[0],
                    alleles[allele],
                    record.filter or tumour.get("FT", ""),
                    "" if somatic else "not somatic",
                    record.id,
                    *annotations,
                )
            )
        return rows

    def _stated_somatic(self, record: Record, tumour: Fields) -> bool | None:
        """SS is 2 for a somatic call (VarScan, SomaticSniper, MuSE). VarDict has STATUS, and most callers a flag."""
        status = (self._status_tag and record.info(self._status_tag)) or tumour.get("SS", ".")
        if status != ".":
            return status.casefold() in ("2", "somatic", "strongsomatic", "likelysomatic")
        return True if self._has_flag and ";SOMATIC;" in record.info_text else None

    def check(self) -> None:
        """Stop if the records, taken together, contradict how the file was read."""
        path, tally, (tumours, normal, guessed) = self._path, self._tally, self._columns
        most = max(tally["passing"] / 2, 1)
        if tally["in_normal_alone"] > most:
            raise InputError(
                f"{path}: the tumour and the normal look swapped. {tally['in_normal_alone']:,} of {tally['passing']:,} "
                f"variants are in {normal!r} and not in {examples(tumours)}. If {normal!r} is the tumour, "
                "name it with --tumour-samples; otherwise call the variants again."
            )
        if guessed and tally["in_normal"] > most:
            raise InputError(
                f"{path}: {normal!r} seemed to be the normal, but has {tally['in_normal']:,} of {tally['passing']:,} "
                "variants. Give each column a sample_type in the sample sheet, or name all tumours with "
                "--tumour-samples."
            )
        if not tally["counted"] and self._uncounted_tags - _WITHOUT_READS:
            raise InputError(
                f"{path}: no read counts were found in its FORMAT fields ({', '.join(sorted(self._uncounted_tags))}). "
                "Add the standard field AD, or remove all fields but GT to go on without counts."
            )
        if crossed := tally["uncrossed"]:
            self._into.warnings.append(
                f"{path}: {crossed} records have the tumour in the normal's column, and were read with the two swapped."
            )
        if lacking := tally["uncounted"]:
            total = lacking + tally["counted"]
            self._into.warnings.append(
                f"{path}: {lacking:,} of {total:,} calls have no read counts, so they are not assigned to a clone."
            )


@lru_cache(10_000)
def _are_bases(*alleles: str) -> bool:
    return all(BASES.fullmatch(allele.upper()) for allele in alleles)


def _carries(fields: Fields, counts: Counts | None, allele: int, alleles: int, somatic: bool | None) -> bool:
    """The genotype decides, if there is one. Yet a call that is marked somatic may be too rare to get a genotype."""
    genotype = genotype_alleles(fields.get("GT", ""))
    if genotype and not (somatic and genotype == {0}):
        return allele in genotype and (alleles == 2 or not counts or counts[1] > 0)
    if counts:
        return alleles == 2 or counts[1] > 0
    return "GT" not in fields or bool(somatic)


def _plainly_has(fields: Fields, counts: Counts | None, allele: int) -> bool:
    return counts[1] > _PRESENT * sum(counts) if counts else allele in genotype_alleles(fields.get("GT", ""))


def _convert(rows: list[Row], annotated: tuple[str, ...], into: CallSet) -> None:
    """Validate and convert rows, of any number of files at once, and empty the list."""
    names = _NUMBERS + _TEXTS + annotated
    paths, lines, *values = zip(*rows, strict=True) if rows else [()] * (2 + len(names))
    rows.clear()
    columns = {
        name: pa.array(column, pa.float64() if name in _PARSED else pa.string())
        for name, column in zip(names, values, strict=True)
    }
    ids = columns.pop("known_as_id")
    columns["known_as"] = pc.binary_join_element_wise(ids, columns.get("known_as", ""), ",")
    cells = Cells(Path(), columns, {}, np.arange(len(paths)), place=lambda row: (paths[row], lines[row]))
    into.calls.append(into.rejects.convert(cells, partial(_calls, into.class_names)))


def _calls(class_names: Mapping[str, str], cells: Cells) -> pd.DataFrame:
    for prefix in ("", "normal_"):
        # Some callers give DP after filters that their counts have not passed.
        depth, reference, variant = (cells.numbers(prefix + name, 0) for name in ("depth", "ref_count", "alt_count"))
        depth = np.where(reference + variant > depth, reference + variant, depth.round())
        cells = replace(cells, columns=cells.columns | {f"{prefix}depth": pa.array(depth)})
    calls = calls_from_cells(with_derived_columns(cells), class_names)
    complete_counts(calls, percent=False)
    return calls
