"""Reads structural variants from BEDPE, and reduces any table of them to one row per junction."""

from pathlib import Path

import numpy as np
import pandas as pd

from evocast.formats.tables import limits
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import chromosome_name, sample_of_file
from evocast.formats.tables.reading import read_header
from evocast.formats.tables.rejects import Rejects
from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.sv_support import SUPPORT

_PLACES = ["chrom1", "start1", "end1", "chrom2", "start2", "end2"]
COLUMNS = [*_PLACES, "name", "score", "strand1", "strand2", "sample", "sv_type"]
_ENDS = {name: (name, name.replace("chrom", "chr"), name.replace("1", "_A").replace("2", "_B")) for name in _PLACES}
_OPTIONAL = {
    "name": ("name", "id", "sv_id"),
    "strand1": ("strand1", "strand_A"),
    "strand2": ("strand2", "strand_B"),
    "sample": ("sample", "sample_id", "Tumor_Sample_Barcode"),
    "sv_type": ("sv_type", "svclass", "type"),
    "filter": ("filter",),
    "alt_count": ("alt_count", "t_alt_count", "tumor_alt_count"),
    "ref_count": ("ref_count", "t_ref_count", "tumor_ref_count"),
    "vaf": ("vaf", "t_vaf", "tumor_vaf"),
    "junction_cn": ("junction_cn", "junctionCopyNumber", "jcn"),
}
_TYPE_WORDS = {"del": "DEL", "dup": "DUP", "inv": "INV", "tra": "TRA", "ins": "INS", "sgl": "SGL"}


def no_svs() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(["start1", "end1", "start2", "end2"], int))


def read_bedpe(path: Path | None, into: CallSet | None = None) -> pd.DataFrame:
    """Read a BEDPE file. A few bad rows are set aside in `into`; without it, the first is an error."""
    into = into or CallSet(rejects=Rejects(strict=True))
    return no_svs() if path is None else each_junction_once(_from_bedpe(path, into), into)


def each_junction_once(table: pd.DataFrame, into: CallSet) -> pd.DataFrame:
    """The junctions that pass their filter, once each. A single breakend has the second chromosome `.`.

    The columns of `SUPPORT` follow the others, where they hold anything.
    """
    passing = table.pop("filter").fillna("PASS").str.upper().eq("PASS")
    table = table[passing].reindex(columns=[*COLUMNS, *(name for name in SUPPORT if table[name].notna().any())])
    first, second = (["chrom" + side, "start" + side, "end" + side, "strand" + side] for side in "12")
    rank = {
        name: pd.to_numeric(table[name].replace({"X": "23", "Y": "24"}), "coerce").fillna(99)
        for name in ("chrom1", "chrom2")
    }
    turned = (rank["chrom1"] > rank["chrom2"]) | (
        (table["chrom1"] == table["chrom2"]) & (table["end1"] > table["end2"])
    )
    for one, other in zip(first, second, strict=True):
        table[one], table[other] = table[one].mask(turned, table[other]), table[other].mask(turned, table[one])
    junctions = table.sort_values(["sample", *first, *second]).drop_duplicates(["sample", *first, *second])
    into.skip("failed_filter", int((~passing).sum()))
    into.skip("second_record_of_junction", len(table) - len(junctions))
    return junctions.fillna({"name": "."}).assign(score=".").reset_index(drop=True)


def _from_bedpe(path: Path, into: CallSet) -> pd.DataFrame:
    header = read_header(path, _ENDS)
    if len(header.names) >= 6 and header.names[1].isdigit():
        header = header.as_first_row(COLUMNS[:10])  # the standard order
    columns, sample = header.locate(_ENDS, _OPTIONAL), sample_of_file(path.name)
    parts = into.rejects.read(header, columns, lambda cells: _junctions(cells, sample), limits.LINKS)
    table = pd.concat(parts, ignore_index=True)
    if (table["vaf"] > 1).sum() > (table["vaf"] <= 1).sum():
        table["vaf"] /= 100
    table["vaf"] = table["vaf"].where(table["vaf"] <= 1)
    into.sequenced |= dict.fromkeys(table["sample"].unique() if "sample" in columns else [sample])
    return table


def _junctions(cells: Cells, sample: str) -> pd.DataFrame:
    cells = cells if "sample" in cells else cells.with_column("sample", sample)
    table = pd.DataFrame(
        {name: cells.text(name) for name in ("name", "filter")} | {"sample": cells.identifiers("sample")}
    )
    # Text, such as a value for each end, leaves a junction without support; it is still a junction.
    table = table.assign(**{name: cells.try_numbers(name)[0].clip(0) for name in SUPPORT})
    for side in "12":
        start, end = cells.integers(f"start{side}", -1), cells.integers(f"end{side}", -1)
        table[f"chrom{side}"] = cells.identifiers(f"chrom{side}", chromosome_name)
        table[f"end{side}"] = np.maximum(start, end)
        table[f"start{side}"] = np.maximum(np.minimum(np.minimum(start, end), table[f"end{side}"] - 1), -1)
        table[f"strand{side}"] = pd.Series(cells.text(f"strand{side}"), dtype=object).fillna(".")
    # Callers disagree on what BEDPE strands mean, so the type is not worked out from them.
    stated = cells.text("sv_type", lambda text: next((v for k, v in _TYPE_WORDS.items() if k in text.casefold()), None))
    table["sv_type"] = np.select([table["chrom2"] == ".", table["chrom1"] != table["chrom2"]], ["SGL", "TRA"], stated)
    return table
