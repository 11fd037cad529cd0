"""Works on long columns of text, in which few values are distinct."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd


def row_numbers(columns: Iterable[pd.Series]) -> np.ndarray:
    """Number the rows from 0 in order of appearance, giving equal rows the same number."""
    keys, count = np.zeros(1, np.int64), 1
    for column in columns:
        codes, values = pd.factorize(column)
        if count * (len(values) + 1) >= 2**63:
            keys, count = pd.factorize(keys)[0], len(keys)
        keys, count = keys * (len(values) + 1) + codes + 1, count * (len(values) + 1)
    return pd.factorize(keys)[0]


def map_distinct(function: Callable[..., Any], *columns: pd.Series) -> pd.Series:
    """`function` of each row's values, called once for each distinct row. None where any value is missing."""
    keys = row_numbers(columns)
    rows = np.empty(keys.max(initial=-1) + 1, np.int64)
    rows[keys] = np.arange(len(keys))
    known = np.all([column.iloc[rows].notna() for column in columns], axis=0)
    results = np.full(len(rows), None)
    results[known] = list(map(function, *(column.iloc[rows[known]].tolist() for column in columns)))
    return pd.Series(results[keys], columns[0].index, object)


def in_capitals(column: pd.Series) -> pd.Series:
    return map_distinct(str.upper, column)
