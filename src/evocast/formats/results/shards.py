"""Joins the tables and summaries of shards."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evocast.errors import InputError, examples
from evocast.formats.tables.reading import read_columns, read_header
from evocast.formats.tables.writing import write_table

_PATIENT = {"patient": ("patient",)}


def merge_tables(paths: Sequence[Path], target: Path) -> None:
    """Concatenate the shards' tables as text, so that no number changes. A column that a shard lacks is empty."""
    tables, seen = [], pd.Index([])
    for path in paths:
        header = read_header(path, _PATIENT)
        patient = header.require(_PATIENT["patient"])
        columns = {"patient" if n == patient else name: n for n, name in enumerate(header.names)}
        tables.append(pa.table(read_columns(header, columns).columns))
        patients = tables[-1]["patient"].unique().to_pylist()
        if len(twice := seen.intersection(patients)):
            raise InputError(f"{path}: {examples(twice)} are in another shard too. Give each shard once.")
        seen = seen.union(patients)
    tables.sort(key=lambda table: -table.num_columns)
    merged = pa.concat_tables(tables, promote_options="default").combine_chunks()
    del tables
    write_table(target, merged.to_pandas(types_mapper=pd.ArrowDtype), pc.sort_indices(merged["patient"]).to_numpy())


def merge_summaries(summaries: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The summary that one run on the whole cohort would have had, but for its inputs."""
    first = summaries[0]
    for summary in summaries:
        if any(summary[key] != first[key] for key in ("tool", "version", "parameters")):
            raise InputError("The shards were not run by one tool with one version and the same settings.")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for summary in summaries:
        for unit, by_reason in summary["counts"].items():
            counts[unit].update(by_reason)
    return {
        **first,
        "inputs": [entry for summary in summaries for entry in summary["inputs"]],
        "counts": counts,
        # A shard's Methods describe only what its own patients needed, so the fullest of them is kept.
        "methods": max((summary["methods"] for summary in summaries), key=lambda methods: len(methods["text"])),
        "warnings": list(dict.fromkeys(warning for summary in summaries for warning in summary["warnings"])),
    }
