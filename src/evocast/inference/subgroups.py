"""Divides patients into subgroups by their baseline variables, without looking at the outcome."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.data.ladder import rung_of
from evocast.data.outcome import Outcome
from evocast.inference.hypotheses import Feature, unknown_feature

STRATUM = "stratum"
Subgroups = dict[str, dict[str, np.ndarray]]  # for each variable and each of its levels, a mask of the patients


def subgroups_of(blocks: Mapping[str, pd.DataFrame], outcome: Outcome, names: Sequence[str] = ()) -> Subgroups:
    """The levels of each named variable, or by default of every clinical covariate and of the strata.

    Parameters
    ----------
    blocks, outcome
        With the same patients in the same order.
    names
        Features of any block, or `stratum`.

    Returns
    -------
    A category has one subgroup per level, and a number has two, split as near to its median as ties allow. A patient
    without a value is in none. A variable that does not vary is left out.
    """
    variables = dict(blocks[CLINICAL].items()) if CLINICAL in blocks else {}
    if len(outcome.strata) > 1:
        variables.setdefault(STRATUM, outcome.to_frame()[STRATUM])
    if names:
        variables = {name: variables[name] if name in variables else _feature(name, blocks) for name in names}
    return {name: _levels(values) for name, values in variables.items() if values.nunique() > 1}


def median_cut(values: np.ndarray) -> tuple[float, float]:
    """The two neighbouring values between which the patients divide most evenly. That is the median, but for ties."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    place = np.argmin(np.abs(counts.cumsum()[:-1] - counts.sum() / 2))
    return distinct[place], distinct[place + 1]


def _feature(name: str, blocks: Mapping[str, pd.DataFrame]) -> pd.Series:
    for block, table in blocks.items():
        if name in table:
            feature = Feature(name, block, rung_of(block, name), table[name])
            return _mutation_status(feature.values) if feature.is_mutation_count else feature.values
    raise unknown_feature("--subgroups", name, blocks)


def _mutation_status(counts: pd.Series) -> pd.Series:
    return counts.clip(upper=1).map({0: "not mutated", 1: "mutated"})


def _levels(values: pd.Series) -> dict[str, np.ndarray]:
    if values.dtype == object:
        return {str(level): values.eq(level).to_numpy() for level in sorted(values.dropna().unique(), key=str)}
    numbers, distinct = values.to_numpy(float), np.unique(values.dropna().to_numpy(float))
    if len(distinct) == 2:
        return {f"{level:g}": numbers == level for level in distinct}
    # Stages are numbers such as 2 for IIA and 2.25 for IIB, and a main stage should stay in one subgroup.
    is_staged = not (distinct % 0.25).any() and np.ptp(np.floor(distinct)) > 0
    cut = _short_number(*median_cut(np.floor(numbers) if is_staged else numbers))
    return {f"< {cut:.15g}": numbers < cut, f"≥ {cut:.15g}": numbers >= cut}


def _short_number(below: float, above: float) -> float:
    """`above`, or a number with fewer digits that divides the patients in the same way."""
    if above % 1 == 0:
        return above
    rounded = (float(f"{(below + above) / 2:.{digits}g}") for digits in range(1, 16))
    return next((number for number in rounded if below < number <= above), above)
