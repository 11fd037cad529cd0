"""Works on long columns of text, in which few values are distinct."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd


def factorized(column: pd.Series | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `pd.factorize`. Readers give equal cells one object, and addresses are far quicker to compare than text."""
    values = np.asarray(column)
    if values.dtype != object:
        return pd.factorize(values)
    objects = pd.factorize(np.frombuffer(values.tobytes(), np.intp))[0]
    codes, distinct = pd.factorize(values[_one_row_each(objects)])
    return codes[objects], distinct


def row_keys(columns: Iterable[pd.Series | np.ndarray]) -> np.ndarray:
    """An integer for each row, which is the same for equal rows and no others."""
    keys, count = np.zeros(1, np.int64), 1
    for column in columns:
        codes, size = _codes(np.asarray(column))
        if count * size >= 2**63:
            keys, distinct = pd.factorize(keys)
            count = len(distinct)
        keys, count = keys * size + codes, count * size
    return keys


def row_numbers(columns: Iterable[pd.Series | np.ndarray]) -> np.ndarray:
    """Number the rows from 0 in order of appearance, giving equal rows the same number."""
    return pd.factorize(row_keys(columns))[0]


def map_distinct(function: Callable[..., Any], *columns: pd.Series) -> pd.Series:
    """`function` of each row's values, called once for each distinct row. None where any value is missing."""
    keys = row_numbers(columns)
    rows = _one_row_each(keys)
    known = np.all([column.iloc[rows].notna() for column in columns], axis=0)
    results = np.full(len(rows), None)
    results[known] = list(map(function, *(column.iloc[rows[known]].tolist() for column in columns)))
    return pd.Series(results[keys], columns[0].index, object)


def in_capitals(column: pd.Series) -> pd.Series:
    return map_distinct(str.upper, column)


def _codes(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Integers from 0 that tell the values apart, and a number above them all. Positions are their own codes."""
    if values.dtype.kind == "i" and len(values) and values.min() >= 0 and values.max() < 2**31:
        return values, int(values.max()) + 1
    codes, distinct = factorized(values)
    return codes + 1, len(distinct) + 1


def _one_row_each(codes: np.ndarray) -> np.ndarray:
    rows = np.empty(codes.max(initial=-1) + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows
