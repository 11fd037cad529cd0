"""Reads the tables of `cluster-clones`."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.columns import row_keys
from evocast.data.clones import MUTATION
from evocast.formats.tables import limits
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.parsed import parsed_once
from evocast.formats.tables.reading import named, read_batches, read_header, read_table
from evocast.formats.variants.alleles import allele

_OF_SAMPLE = ("sample", "alt_count", "depth", "multiplicity", "probability", "ccf_lower", "ccf_upper")


def read_clones(path: Path) -> pd.DataFrame:
    """One row per patient, clone and sample. A CCF is NaN where too few of the clone's mutations have counts."""
    optional = named("sample", "ccf_error", "status", "purity", "purity_source", "ploidy", "genome_doubled")
    cells = read_table(path, named("patient", "clone", "ccf", "mutations"), optional)
    clones = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "clone": cells.integers("clone", 1),
            "sample": _samples(cells),
            "purity": cells.numbers("purity", 0, 1.3).clip(max=1),  # version 0.2.0 could write up to 1.3
            "purity_source": cells.text("purity_source"),
            "ploidy": cells.numbers("ploidy", 0),
            "genome_doubled": cells.numbers("genome_doubled", 0, 1),
            "ccf": cells.numbers("ccf", 0, 1),
            "ccf_error": np.nan_to_num(cells.numbers("ccf_error", 0)),
            "mutations": cells.integers("mutations"),
            "status": pd.Series(cells.text("status")).fillna("ok"),
        }
    )
    known = clones.groupby(["patient", "clone"])["ccf"].transform("count") > 0
    cells.check("ccf", ~known, "is missing, and every clone needs it in at least one sample")
    cells.refuse_repeats(
        "clone", clones[["patient", "clone", "sample"]], "is repeated. Give one row per clone and sample"
    )
    return clones


def read_patients(path: Path) -> pd.DataFrame:
    """One row per patient, with the `status`, and the purity and ploidy of the `sample` with the most mutations."""
    texts = ("purity_source", "ploidy_source")
    numbers: tuple[str, ...] = (
        "fitted",
        "clones",
        "purity",
        "given_purity",
        "ploidy",
        "genome_doubled",
        "tail_mutations",
    )
    numbers += ("median_vaf", "germline_like")
    cells = read_table(path, named("patient", "status"), named("sample", *texts, *numbers))
    columns = {"patient": cells.identifiers("patient"), "sample": _samples(cells), "status": cells.text("status")}
    columns |= {name: cells.text(name) for name in texts} | {name: cells.numbers(name, 0) for name in numbers}
    return pd.DataFrame(columns)


def read_assignments(path: Path, by_sample: bool = False, patients: Collection[str] | None = None) -> pd.DataFrame:
    """One row per mutation, with its mean CCF over samples; or one row per mutation and sample, with its reads.

    Clone 0 is the neutral tail. If `patients` are given, the rows of all others are passed over.
    """
    unwanted = () if by_sample else _OF_SAMPLE
    if patients is None:
        assignments = parsed_once(_read_assignments, path, unwanted)
    else:
        assignments = _read_assignments(path, unwanted, set(patients))
    if not assignments.pop("repeated").any():
        return assignments
    if by_sample:
        return assignments.drop_duplicates([*MUTATION, "sample"])
    return assignments.assign(ccf=assignments.groupby(MUTATION)["ccf"].transform("mean")).drop_duplicates(MUTATION)


def _read_assignments(path: Path, without: Collection[str] = (), patients: set[str] | None = None) -> pd.DataFrame:
    """Every row as it is. `repeated` marks those of a mutation that has several."""
    wanted, required = [name for name in _OF_SAMPLE if name not in without], named(*MUTATION, "clone")
    header, parts, lines = read_header(path, required), [], []
    for cells in read_batches(header, header.locate(required, named("ccf", "clonal_probability", *wanted))):
        if patients is not None:
            cells = cells.take(cells.identifiers("patient", patients.__contains__, bool))
        part = {
            "patient": cells.identifiers("patient"),
            "chromosome": cells.identifiers("chromosome", chromosome_name),
            "position": cells.integers("position", 1),
            "ref": cells.identifiers("ref", allele),
            "alt": cells.identifiers("alt", allele),
            "clone": cells.integers("clone", 0),
            "ccf": cells.numbers("ccf", 0),
            "clonal_probability": cells.numbers("clonal_probability", 0, 1),
        }
        parts.append(part | {name: _samples(cells) if name == "sample" else cells.numbers(name, 0) for name in wanted})
        lines.append(cells.lines)
        limits.refuse_past(path, sum(map(len, lines)), limits.ROWS_IN_MEMORY, "rows")
    table = pd.DataFrame({name: np.concatenate([part.pop(name) for part in parts]) for name in [*parts[0]]}, copy=False)
    mutation = pd.Series(row_keys(table[name] for name in MUTATION))
    table["repeated"] = mutation.duplicated(keep=False)
    clone = table["clone"][table["repeated"]]
    if (differs := (clone != clone.groupby(mutation).transform("first")).reindex(table.index, fill_value=False)).any():
        numbers = Cells(path, {}, {}, np.concatenate(lines)).with_column("clone", table["clone"].astype(str))
        numbers.fail("clone", differs, "is not the clone that an earlier row gives this mutation")
    return table


def _samples(cells: Cells) -> np.ndarray:
    """A table without the column has one sample a patient."""
    return cells.identifiers("sample" if "sample" in cells else "patient")
