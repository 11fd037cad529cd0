"""The three kinds of evidence that put a gene in a cancer's own subnetwork (Milanese 2021).

Each table has one row per sample and one column per gene.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtr

from evocast.errors import InputError

_FEWEST_IN_GROUP = 3
_RESAMPLINGS, _RESAMPLED_SHARE = 10, 0.6


def epithelial(levels: pd.DataFrame, ratio: float) -> np.ndarray:
    """True for the cell lines whose CDH1 / VIM is above `ratio`. Stops unless there are enough of both kinds."""
    markers = levels.reindex(columns=["CDH1", "VIM"])
    if not (markers >= 0).all(axis=None):
        raise InputError(
            "Every cell line needs non-negative levels of CDH1 and VIM, because their ratio separates epithelial "
            "from mesenchymal lines. Give levels that are not centred."
        )
    group = (markers["CDH1"] > ratio * markers["VIM"]).to_numpy()
    if min(group.sum(), (~group).sum()) < _FEWEST_IN_GROUP:
        raise InputError(
            f"{group.sum()} lines are epithelial (CDH1 / VIM above {ratio:g}) and {(~group).sum()} are not. Each "
            f"group needs at least {_FEWEST_IN_GROUP}: add lines, or set --epithelial-ratio."
        )
    return group


def welch_p(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Welch's t-test for each column, leaving out missing values. The p-value is NaN where there is no test."""
    first, second = pd.DataFrame(values[group]), pd.DataFrame(values[~group])
    errors = [part.var() / part.count() for part in (first, second)]
    variance = errors[0] + errors[1]
    freedom = variance**2 / (errors[0] ** 2 / (first.count() - 1) + errors[1] ** 2 / (second.count() - 1))
    return 2 * stdtr(freedom, -(first.mean() - second.mean()).abs() / np.sqrt(variance)).to_numpy()


def median_split_p(values: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """The log-rank test between the upper and lower half of each column, all at once, leaving out missing values."""
    order = np.argsort(time)
    values, event = values[order], event[order, None]
    starts = np.unique(time[order], return_index=True)[1]
    measured, upper = ~np.isnan(values), values > pd.DataFrame(values).median().to_numpy()
    events, own_events = (np.add.reduceat(rows & event, starts, dtype=float) for rows in (measured, upper))
    at_risk, own_at_risk = (rows[::-1].cumsum(axis=0)[::-1][starts] for rows in (measured, upper))
    share = own_at_risk / np.maximum(at_risk, 1)
    variance = (events * share * (1 - share) * (at_risk - events) / np.maximum(at_risk - 1, 1)).sum(axis=0)
    return chdtrc(1, (own_events - events * share).sum(axis=0) ** 2 / np.where(variance > 0, variance, np.nan))


def modulated_genes(levels: pd.DataFrame, group: np.ndarray, p_value: float, seed: int) -> pd.Index:
    """Set 1: the genes that differ between two groups of cell lines."""
    values = levels.to_numpy(float)
    return levels.columns[_mostly(lambda rows: welch_p(values[rows], group[rows]) < p_value, group, seed)]


def outcome_genes(levels: pd.DataFrame, outcome: pd.DataFrame, p_value: float, seed: int) -> pd.Index:
    """Set 2: the genes that differ by `label` and, given follow-up, whose upper and lower halves differ in survival."""
    known, recurred = outcome["label"].notna().to_numpy(), outcome["label"].eq(1).to_numpy()
    if min(recurred.sum(), free := (known & ~recurred).sum()) < _FEWEST_IN_GROUP:
        raise InputError(
            f"Of the tumours with expression and an outcome, {recurred.sum()} recurred and {free} did not. Each group "
            f"needs at least {_FEWEST_IN_GROUP}."
        )
    levels = levels.loc[:, welch_p(levels.to_numpy(float)[known], recurred[known]) < p_value]
    if "time" not in outcome or levels.empty:
        return levels.columns
    values, time, event = levels.to_numpy(float), outcome["time"].to_numpy(), outcome["event"].eq(1).to_numpy()
    differs = _mostly(lambda rows: median_split_p(values[rows], time[rows], event[rows]) < p_value, event, seed)
    return levels.columns[differs]


def amplified_genes(copy_number: pd.DataFrame, levels: pd.DataFrame, score: float, tumours: int) -> pd.Index:
    """Set 3: the genes with a score above `score` and a level above the tumour's median, in enough tumours."""
    if copy_number.min(axis=None) >= 0 and copy_number.median(axis=None) >= 1 > score:
        raise InputError(
            "The copy-number scores look like absolute copy numbers. Set --amplified-score to match, for example to "
            "2.5."
        )
    copy_number, expressed = copy_number.align(levels.gt(levels.median(axis=1), axis=0), "inner")
    return copy_number.columns[((copy_number > score) & expressed).sum() >= tumours]


def _mostly(test: Callable[[np.ndarray], np.ndarray], group: np.ndarray, seed: int) -> np.ndarray:
    """True where the test passes in at least half of the subsamples, each of which is stratified by group."""
    random, groups = np.random.default_rng(seed), (np.flatnonzero(group), np.flatnonzero(~group))
    draws = (
        np.concatenate([random.permutation(each)[: round(_RESAMPLED_SHARE * len(each))] for each in groups])
        for _ in range(_RESAMPLINGS)
    )
    return np.sum(list(map(test, draws)), axis=0) >= _RESAMPLINGS / 2
