"""Writes tab-separated tables with the header on line 1. Empty is missing."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evocast.columns import factorized
from evocast.parallel import ordered_map

_CELLS_AT_ONCE = 1_000_000
_MANY_ROWS = 1000  # from which each distinct text is converted once
_NEEDS_CARE = r'^[=+\-@].|["\t\r\n]'


def write_table(
    path: Path,
    frame: pd.DataFrame,
    rows: np.ndarray | None = None,
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda part: part,
    threads: int = 1,
) -> None:
    """Write the `rows` of a frame, by default all, some at a time and each time through `prepare`."""
    step = max(_CELLS_AT_ONCE // max(frame.shape[1], 1), 500)

    def part_from(start: int) -> bytes:
        part = prepare(frame.iloc[slice(start, start + step) if rows is None else rows[start : start + step]])
        return lines({str(name): column.array for name, column in part.items()})

    with path.open("wb") as file:
        file.write(header_line(map(str, prepare(frame.iloc[:0]).columns)))
        file.writelines(ordered_map(part_from, range(0, len(frame if rows is None else rows), step), threads))


def header_line(names: Iterable[str]) -> bytes:
    return ("\t".join(map(_protected, names)) + "\n").encode()


def lines(columns: Mapping[str, Any]) -> bytes:
    """Rows as the bytes of a file."""
    return _joined([_as_text(values) for values in columns.values()])


def matrix_lines(names: pd.Index, values: np.ndarray) -> bytes:
    """As `lines`, for rows of a name and many numbers."""
    cells = _as_text(values.ravel()).fill_null("")
    rows = pa.ListArray.from_arrays(np.arange(len(values) + 1, dtype=np.int32) * values.shape[1], cells)
    return _joined([_as_text(names.array), pc.binary_join(rows, "\t")])


def _joined(texts: list[pa.Array]) -> bytes:
    texts[-1] = pc.binary_join_element_wise(texts[-1], "\n", "", null_handling="replace")
    rows = pc.binary_join_element_wise(*texts, "\t", null_handling="replace")
    if not len(rows):
        return b""
    _, offsets, data = rows.buffers()
    return data[: np.frombuffer(offsets, np.int32)[len(rows)]].to_pybytes()


def _as_text(values: Any) -> pa.Array:
    if isinstance(values, pd.arrays.NumpyExtensionArray):
        values = values.to_numpy()
    if isinstance(values, np.ndarray) and values.dtype == object and len(values) > _MANY_ROWS:
        codes, distinct = factorized(values)
        values = pa.DictionaryArray.from_arrays(codes, pa.array(distinct), mask=codes < 0)
    array = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        return _as_text(array.dictionary).take(array.indices)
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.int8())
    text = array.cast(pa.string())
    if pa.types.is_string(array.type) and _may_need_care(text):
        distinct = text.dictionary_encode()
        if pc.any(pc.match_substring_regex(distinct.dictionary, _NEEDS_CARE)).as_py():
            return pa.array(map(_protected, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)
    return text


def _may_need_care(text: pa.Array) -> bool:
    """A look at the bytes alone is much quicker than one at each cell."""
    if not len(text):
        return False
    _, offsets, data = text.buffers()
    first, last = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return last > first and any(map(data[first:last].to_pybytes().__contains__, b'=+-@"\t\r\n'))


def _protected(text: str) -> str:
    """Text that stays one cell, and that a spreadsheet will not run as a formula."""
    if re.match(r"[=+\-@].", text) and not re.fullmatch(r"[+-][\d.]+(e[+-]?\d+)?", text):
        text = "'" + text
    text = re.sub(r"[\t\r\n]+", " ", text)
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
