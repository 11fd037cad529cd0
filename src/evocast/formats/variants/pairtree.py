"""Reads the input files of Pairtree: read counts in an .ssm table, and clusters in a .params.json."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.files import open_input
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import named, read_table
from evocast.genome import UNPLACED

_SITE = r"^(?:chr)?(\d\d?|[XY])[_:](\d{1,9})(?!\d)"


def read_pairtree(tables: Sequence[Path], parameters: Sequence[Path]) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The calls, their assignments to clusters, and the number in no cluster. A patient is named after the .ssm.

    A call's `per_copy` is the VAF that it would have if it were in every cell.
    """
    if len(tables) != len(parameters):
        raise InputError(
            f"There are {len(tables)} --ssm and {len(parameters)} --params files. Give one of each per patient."
        )
    names = [re.sub(r"(\.(ssm|txt|tsv|csv|gz))+$", "", path.name) for path in tables]
    if len(set(names)) < len(names):
        raise InputError(f"Two --ssm files have the same name, among {examples(names)}. Name each after its patient.")
    by_stem = {path.name.partition(".")[0]: path for path in parameters}
    paired = [by_stem[name] for name in names] if by_stem.keys() == set(names) else parameters
    mutations, calls, unclustered = [], [], 0
    for patient, table, path in zip(names, tables, paired, strict=True):
        cells = read_table(table, named("id", "var_reads", "total_reads", "var_read_prob"), named("name"))
        ids = cells.identifiers("id")
        cells.refuse_repeats("id", ids, "is repeated. Give one row per mutation")
        samples, clone_of = _read_clusters(path)
        if absent := clone_of.keys() - set(ids):
            raise InputError(
                f"{path}: {examples(sorted(absent))} are not in {table}. Give both files from the same patient."
            )
        alt, depth, per_copy = (
            _lists(cells, name, len(samples)) for name in ("var_reads", "total_reads", "var_read_prob")
        )
        cells.check("var_reads", (alt > depth).any(axis=1), "has more variant reads than total_reads")
        cells.check("var_read_prob", (per_copy > 1).any(axis=1), "has a probability above 1")
        kept = np.array([each in clone_of for each in ids])
        sites = _sites(cells.text("name")[kept]).assign(patient=patient, ref=None, alt=None)
        mutations.append(sites.assign(clone=[clone_of[each] for each in ids[kept]]))
        counts = {"alt_count": alt, "ref_count": depth - alt, "per_copy": per_copy}
        row, column = np.nonzero((depth * per_copy)[kept] > 0)
        columns = {name: values[kept][row, column] for name, values in counts.items()}
        calls.append(sites.iloc[row].assign(sample=samples[column], gene=None, variant_class=None, **columns))
        unclustered += int((~kept).sum())
    return pd.concat(calls, ignore_index=True), pd.concat(mutations, ignore_index=True), unclustered


def _sites(names: np.ndarray) -> pd.DataFrame:
    """Take each mutation's position from its name. One without a unique position is unplaced, and numbered by row."""
    found = pd.Series(names, dtype=object).str.extract(_SITE)
    placed = found[0].notna() & ~found.duplicated()
    return pd.DataFrame(
        {
            "chromosome": found[0].map(chromosome_name, "ignore").where(placed, UNPLACED),
            "position": np.where(placed, found[1], found.index + 1).astype(int),
        }
    )


def _read_clusters(path: Path) -> tuple[np.ndarray, dict[str, int]]:
    """The samples, and each mutation's cluster, counted from 1. Any tree in the file is not read."""
    try:
        with open_input(path) as file:
            content = json.load(file)
        samples = [str(name) for name in content["samples"]]
        pairs = [(str(each), number) for number, cluster in enumerate(content["clusters"], 1) for each in cluster]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not JSON with the lists 'samples' and 'clusters'.") from None
    if not pairs or len(dict(pairs)) < len(pairs) or len(set(samples)) < len(samples):
        raise InputError(f"{path}: it needs at least one cluster, and each mutation and sample only once.")
    return np.array(samples, object), dict(pairs)


def _lists(cells: Cells, name: str, length: int) -> np.ndarray:
    def numbers(text: str) -> np.ndarray:
        try:
            values = np.array(text.split(","), float)
        except ValueError:
            values = np.empty(0)
        if len(values) != length or not (np.isfinite(values) & (values >= 0)).all():
            raise ValueError(f"is not a list of {length} numbers of 0 or more, one for each sample in --params")
        return values

    return np.stack(list(cells.identifiers(name, numbers)))
