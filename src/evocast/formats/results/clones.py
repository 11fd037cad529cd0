"""Reads the tables of `cluster-clones`."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.clones import MUTATION
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import named, read_batches, read_header, read_table
from evocast.formats.variants.alleles import allele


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
    numbers = ("alt_count", "depth", "multiplicity", "probability", "ccf_lower", "ccf_upper") if by_sample else ()
    required, optional = named(*MUTATION, "clone"), named("ccf", "clonal_probability", "sample", *numbers)
    if patients is None:
        cells = read_table(path, required, optional)
    else:
        header = read_header(path, required)
        batches = read_batches(header, header.locate(required, optional))
        wanted = set(patients)
        cells = Cells.join([each.take(each.identifiers("patient", wanted.__contains__, bool)) for each in batches])
    assignments = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "chromosome": cells.identifiers("chromosome", chromosome_name),
            "position": cells.integers("position", 1),
            "ref": cells.identifiers("ref", allele),
            "alt": cells.identifiers("alt", allele),
            "clone": cells.integers("clone", 0),
            "ccf": cells.numbers("ccf", 0),
            "clonal_probability": cells.numbers("clonal_probability", 0, 1),
        },
        copy=False,
    )
    if (repeated := assignments.duplicated(MUTATION, keep=False)).any():
        same = assignments.groupby(MUTATION)
        differs = assignments["clone"] != same["clone"].transform("first")
        cells.check("clone", differs, "is not the clone that an earlier row gives this mutation")
        if not by_sample:
            return assignments.assign(ccf=same["ccf"].transform("mean")).drop_duplicates(MUTATION)
    if by_sample:
        assignments = assignments.assign(sample=_samples(cells), **{name: cells.numbers(name, 0) for name in numbers})
    return assignments.drop_duplicates([*MUTATION, "sample"]) if repeated.any() else assignments


def _samples(cells: Cells) -> np.ndarray:
    """A table without the column has one sample a patient."""
    return cells.identifiers("sample" if "sample" in cells else "patient")
