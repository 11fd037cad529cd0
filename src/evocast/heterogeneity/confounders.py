"""Correlates measures of heterogeneity with each other and with possible confounders."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from evocast.multiple_testing import q_values

_COMPARED = ("clones", "math", "corrected_clones")
_FEWEST_PATIENTS = 5
_COLUMNS = ["kind", "feature_set", "measure", "correlate", "patients", "r", "lower", "upper", "p", "spearman"]


def correlations(sets: dict[str, pd.DataFrame], confounders: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r of every measure with every confounder, and between the sets' numbers of clones and MATH.

    `q` is Benjamini and Hochberg's, within each of these two kinds. Constant columns are passed over.
    """
    measures = [
        (name, measure, values)
        for name, table in sets.items()
        for measure, values in table.reindex(confounders.index).items()
    ]
    pairs = [
        ("confounder", name, measure, other, values, theirs)
        for name, measure, values in measures
        for other, theirs in confounders.items()
    ]
    compared = combinations([each for each in measures if each[1] in _COMPARED], 2)
    pairs += [("method", name, measure, other, ours, theirs) for (name, measure, ours), (other, _, theirs) in compared]
    rows = [(*names, *found) for *names, first, second in pairs if (found := _correlation(first, second))]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.insert(9, "q", table.groupby("kind")["p"].transform(q_values))
    return table


def _correlation(first: pd.Series, second: pd.Series) -> tuple[float, ...] | None:
    both = np.array([first, second], float)
    both = both[:, ~np.isnan(both).any(axis=0)]
    if both.shape[1] < _FEWEST_PATIENTS or not np.ptp(both, axis=1).all():
        return None
    pearson = stats.pearsonr(*both)
    spearman = np.corrcoef(stats.rankdata(both, axis=1))[0, 1]
    return both.shape[1], pearson.statistic, *pearson.confidence_interval(), pearson.pvalue, spearman
