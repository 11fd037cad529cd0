"""A cohort's clones, and how calls are matched to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.columns import row_numbers
from evocast.data.cohort import SITE

MUTATION = ["patient", *SITE]  # the columns that name one


@dataclass(frozen=True)
class CohortClones:
    """The three tables of `cluster-clones`.

    Attributes
    ----------
    clones
        One row per clone and sample. Clone 1 is the founding clone.
    assignments
        One row per mutation and sample.
    patients
        One row per patient, with the status, the purity and the number of clones.
    """

    clones: pd.DataFrame
    assignments: pd.DataFrame
    patients: pd.DataFrame


def rows_of(calls: pd.DataFrame, assignments: pd.DataFrame, keys: Sequence[str] = MUTATION) -> np.ndarray:
    """Each call's row among assignments that have one row for each value of the `keys`, or −1."""
    numbers = row_numbers(np.concatenate([assignments[name], calls[name]]) for name in keys)
    rows = np.full(len(numbers), -1)
    rows[numbers[: len(assignments)]] = np.arange(len(assignments))
    return rows[numbers[len(assignments) :]]


def assigned(calls: pd.DataFrame, assignments: pd.DataFrame, column: str) -> pd.Series:
    """Each call's clone or CCF. NaN if it has none."""
    return pd.Series(np.append(assignments[column], np.nan)[rows_of(calls, assignments)], calls.index)
