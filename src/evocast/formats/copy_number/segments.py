"""Reads copy-number segments, in the dialect of any common caller."""

import re
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.columns import row_keys
from evocast.errors import InputError, examples
from evocast.formats.copy_number import corrections
from evocast.formats.copy_number.dialects import COPY_ROLES, PLACE, SAMPLE, STARTS_AT_ZERO, find_dialect
from evocast.formats.tables import limits
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import Header, StatedColumns, read_header
from evocast.formats.tables.rejects import Rejects

SEGMENT_ROLES = (*SAMPLE, *PLACE, *COPY_ROLES)
_CHANGES = dict.fromkeys(("gain", "amp", "amplification", "dup", "duplication", "hlamp"), 1.0)
_CHANGES |= dict.fromkeys(("loss", "del", "deletion", "hetd", "homd"), -1.0)
_FREEC_COLUMNS = ("chr", "start", "end", "copy_number", "status", "genotype")


def no_segments() -> pd.DataFrame:
    types = {"sample": object, "chromosome": object, "start": int, "end": int}
    types |= dict.fromkeys(["probes", "log2_ratio", *corrections.COPIES], float)
    return pd.DataFrame({name: np.empty(0, kind) for name, kind in types.items()})


def read_segments(
    path: Path | None, sample: str | None = None, stated: StatedColumns | None = None, rejects: Rejects | None = None
) -> pd.DataFrame:
    """Read a table of segments.

    Parameters
    ----------
    path
        The table, or None for no segments.
    sample
        The name of the profile, if the file gives none.
    stated
        The user's names for any of `SEGMENT_ROLES`.
    rejects
        Collects a few unreadable rows. Without it, the first such row is an error.

    Returns
    -------
    Sorted, 1-based, closed segments. `total_cn`, `major_cn` and `minor_cn` are of the commoner state;
    `average_cn` is over all tumour cells.
    """
    if path is None:
        return no_segments()
    header = read_header(path, PLACE, stated=stated)
    if len(header.names) > 4 and header.names[1].isdigit() and header.names[4] in ("gain", "loss", "neutral"):
        header = header.as_first_row(_FREEC_COLUMNS)
    return segments_of_table(header, sample and _stated_sample(header, sample), rejects or Rejects(strict=True))


def segments_of_table(header: Header, sample: str | None, rejects: Rejects) -> pd.DataFrame:
    """As `read_segments`, once the header has been found."""
    place = header.locate(PLACE if sample else PLACE | SAMPLE, SAMPLE)
    stated = {COPY_ROLES[role]: column for role, column in header.locate({}, dict.fromkeys(COPY_ROLES, ())).items()}
    dialect, known = find_dialect(header)
    columns = {role: column for role, column in known.items() if column not in stated.values()} | stated
    if not (columns.keys() & {"total", "log2", "ratio"} or columns.keys() >= {"major", "minor"}):
        raise InputError(
            f"{header.path}, line {header.line}: no copy-number column was recognised. Name it with --column "
            "ROLE=NAME, where ROLE is log2_ratio, copy_ratio, total_cn, or major_cn and minor_cn. The columns are "
            f"{examples(header.names, 40)}."
        )
    cells = Cells.join(rejects.read(header, place | columns, lambda batch: batch, limits.ROWS_IN_MEMORY))
    cells = cells if "sample" in cells else cells.with_column("sample", sample)
    segments = rejects.convert(cells, partial(_segments, starts_at_zero=dialect in STARTS_AT_ZERO))
    rejects.refuse_many(header.path, len(cells))
    if dialect == "CNVkit" and "total" not in stated:
        segments = corrections.without_uncorrected_copies(segments)
    if dialect != "evocast" and not stated.keys() & {"total", "ratio", "log2"}:
        says_log = "log" in cells.labels.get("log2", "").casefold()
        segments = corrections.on_log_scale(segments, header.path, says_log)
    return _whole_profiles(segments, dialect)


def _whole_profiles(segments: pd.DataFrame, dialect: str) -> pd.DataFrame:
    """A list of gains and losses implies that the rest of the genome has the usual number of copies."""
    change = segments.pop("change") if "change" in segments else pd.Series(np.nan, segments.index)
    called = change.notna().any() and (dialect == "Control-FREEC" or change.notna().all())
    if not called and not (dialect == "plain" and corrections.lists_only_changes(segments)):
        return segments
    autosomal = segments["total_cn"].where(~segments["chromosome"].isin(["X", "Y"]))
    most_lost = autosomal.where(change < 0).groupby(segments["sample"]).max()
    return corrections.with_neutral_segments(segments, (most_lost.round() + 1).clip(lower=2))


def _stated_sample(header: Header, named_after_file: str) -> str:
    """GATK names the sample in a SAM header. Where that only adds to the file's name, the shorter one is kept."""
    above = "".join(islice(text_lines(header.path, header.content), max(header.line - 1, 0)))
    found = re.search(r"^@RG\t.*\bSM:([^\t\n]+)", above, re.MULTILINE)
    return found[1] if found and not found[1].startswith(named_after_file) else named_after_file


def _segments(cells: Cells, starts_at_zero: bool) -> pd.DataFrame:
    """From columns named for the roles of `DIALECTS`. Segments with no copy number at all are left out."""
    samples, chromosomes = cells.identifiers("sample"), cells.identifiers("chromosome", chromosome_name)
    start, end = (cells.numbers(name, 0, 2**31 - 1) for name in ("start", "end"))
    for name, values in (("start", start), ("end", end)):
        cells.check(name, np.isnan(values), "is missing, and every row needs it")
    cells.check("end", end < start, "lies before the segment's start")
    segments = pd.DataFrame(
        {
            "sample": samples,
            "chromosome": chromosomes,
            # A boundary may lie midway between two probes.
            "start": np.ceil(start).astype(np.int64) + starts_at_zero,
            "end": np.floor(end).astype(np.int64),
            "probes": cells.numbers("probes", 0),
            "log2_ratio": _first(cells.numbers("log2", -100, 1000), corrections.log2_of(cells.numbers("ratio", 0))),
            **_copies(cells, samples, chromosomes),
        },
        copy=False,
    )
    if "call" in cells:
        segments["change"] = cells.text("call", lambda text: _CHANGES.get(text.casefold())).astype(float)
    segments = segments.dropna(subset=["log2_ratio", "total_cn"], how="all")
    # Names are slow to compare, so one number stands for each sample and chromosome, in their sorted order.
    lanes = row_keys(pd.factorize(segments[name], sort=True)[0] for name in ("sample", "chromosome"))
    segments = segments.assign(lane=lanes).iloc[np.lexsort((segments["end"], segments["start"], lanes))]
    if (segments["lane"].diff().eq(0) & segments["start"].diff().eq(0)).any():
        segments = segments.drop_duplicates()
    # Neighbours may share their boundary base; more than that is two profiles under one name.
    overlapping = segments.pop("lane").diff().eq(0) & (segments["start"] < segments["end"].shift())
    overlaps = np.isin(np.arange(len(cells)), segments.index[overlapping])
    advice = "Give one profile per sample, or name the column of samples with --column sample=NAME"
    cells.check("start", overlaps, f"lies inside another segment of the same sample. {advice}")
    return segments.reset_index(drop=True)


def _copies(cells: Cells, samples: np.ndarray, chromosomes: np.ndarray) -> dict[str, np.ndarray]:
    # Fitted copy numbers can fall a little below 0.
    total, major, minor, major2, minor2 = (
        cells.numbers(name, -5, 10_000).clip(0) for name in ("total", "major", "minor", "major2", "minor2")
    )
    if "genotype" in cells:
        minor = _first(minor, cells.text("genotype", lambda text: None if text.strip("AB") else text.count("B")))
    major = _first(major, total - minor, total * cells.numbers("baf").clip(0, 1))
    total = _first(total, major + minor)
    cells.check("total", major > total + 0.5, "is less than the copy number of one allele")

    fraction = cells.numbers("fraction", -1, 2).clip(0, 1)
    if "cells" in cells:
        # FACETS gives a share of all cells, and 1 where nothing changed. The largest other share is the purity.
        share = pd.Series(cells.numbers("cells", 0, 1))
        purity = share.where((share < 1) & ~np.isin(chromosomes, ["X", "Y"])).groupby(samples).transform("max")
        fraction = (share / purity).clip(upper=1).to_numpy()
    # Unless the caller says otherwise, the other tumour cells have one copy of each allele.
    other_total, other_major = _first(major2 + minor2, 2.0), _first(major2, 1.0)
    average = cells.numbers("average", -5).clip(0)
    if "subclonal" in cells:
        average[cells.verbatim("subclonal", str.casefold) != "true"] = np.nan
    average = _first(average, fraction * total + (1 - fraction) * other_total, total)
    total, major = np.where(fraction < 0.5, other_total, total), np.where(fraction < 0.5, other_major, major).clip(0)
    minor = (total - major).clip(0)
    return {
        "total_cn": total,
        "major_cn": np.maximum(major, minor).round(6),
        "minor_cn": np.minimum(major, minor).round(6),
        "average_cn": average.round(6),
    }


def _first(values: np.ndarray, *others: np.ndarray | float) -> np.ndarray:
    """Row by row, the first that is known."""
    for other in others:
        values = np.where(np.isnan(values), np.asarray(other, float), values)
    return values
