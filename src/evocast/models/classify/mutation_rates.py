"""Zhang's comparison of mutation rates between two groups, and the three ways of choosing genes by it."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, entr, gammaln

from evocast.multiple_testing import q_values

SELECTIONS = {
    "filter": "Three rules: rate, difference in rate, and chi-square p",
    "top-n": "The smallest Fisher p-values",
    "mrmr": "Most relevance and least redundancy (mRMR)",
}
_MRMR_POOL = 500
_COMMONEST, _MOST_DIFFERENT = 15, 10  # genes in the oncoplot


class Rules(NamedTuple):
    """The three conditions that a gene must all meet to pass the filter."""

    rate: float = 0.05  # in either group
    difference: float = 0.05
    p: float = 0.1  # of chi-square, uncorrected


PAPER = Rules()


def compare_rates(mutated: pd.DataFrame, label: pd.Series, rules: Rules = PAPER) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test each gene's mutation rate between the patients with a poor and a good outcome.

    Parameters
    ----------
    mutated
        By patient and gene: 1, 0, or missing for a gene that was not sequenced.
    label
        By patient: 1 for the poor outcome, and 0 for the good.

    Returns
    -------
    One row per mutated gene, the smallest p first, with Benjamini and Hochberg's q-values; and one row per patient,
    naming which of the commonest and the most different genes are mutated, and which were not sequenced.
    """
    mutated = mutated.loc[label.index]
    mutated = mutated.loc[:, mutated.any()]
    table = rate_table(mutated.to_numpy(np.float32), label.to_numpy(), rules)
    table.insert(0, "gene", mutated.columns)
    for test in ("chi_square", "fisher"):
        table.insert(table.columns.get_loc(f"{test}_p") + 1, f"{test}_q", q_values(table[f"{test}_p"]))
    numbers = table.select_dtypes(float).columns
    table[numbers] = table[numbers].map(lambda value: float(f"{value:.9g}"))
    table = table.sort_values(["fisher_p", "gene"], ignore_index=True)

    shown = mutated[mutated.sum().nlargest(_COMMONEST).index.union(table["gene"][:_MOST_DIFFERENT])]
    patients = pd.DataFrame({"patient": label.index, "label": label.to_numpy()})
    for name, cells in {"mutated_genes": shown.eq(1), "unknown_genes": shown.isna()}.items():
        patients[name] = [" ".join(shown.columns[row]) for row in cells.to_numpy()]
    return table, patients


def rate_table(mutated: np.ndarray, label: np.ndarray, rules: Rules = PAPER) -> pd.DataFrame:
    """A row for each column of `mutated`, which holds 1, 0 or NaN. Chi-square has Yates's correction, as in R."""
    a, b = (np.count_nonzero(mutated[label == code] == 1, axis=0) for code in (1, 0))
    poor, good = (np.count_nonzero(~np.isnan(mutated[label == code]), axis=0) for code in (1, 0))
    everyone, hit = (poor + good).astype(float), a + b
    with np.errstate(invalid="ignore", divide="ignore"):
        excess = np.maximum(np.abs(a * good - b * poor) - everyone / 2, 0)
        statistic = np.nan_to_num(everyone * excess**2 / (hit * (everyone - hit) * poor * good))
        rates = {"rate_poor": a / poor, "rate_good": b / good}
    table = pd.DataFrame({"mutated_poor": a, "patients_poor": poor, "mutated_good": b, "patients_good": good, **rates})
    table["difference"] = table["rate_poor"] - table["rate_good"]
    table["chi_square_p"] = chdtrc(1, statistic)
    table["fisher_p"] = np.array(list(map(_fisher, a.tolist(), b.tolist(), poor.tolist(), good.tolist())), float)
    table["passes_filter"] = (
        (np.maximum(*rates.values()) >= rules.rate)
        & (table["difference"].abs().round(12) >= rules.difference)
        & (table["chi_square_p"] <= rules.p)
    )
    return table


def choose_genes(
    mutated: np.ndarray, label: np.ndarray, selection: str, most: int | None, rules: Rules = PAPER
) -> np.ndarray:
    """The chosen columns, the best first. Only the filter works without a number of genes, and it may pass none."""
    if selection == "mrmr":
        return _mrmr(mutated, label, most or mutated.shape[1])
    table = rate_table(mutated, label, rules)
    order = np.argsort(table["fisher_p"].to_numpy(np.float32), kind="stable")
    return (order[table["passes_filter"].to_numpy()[order]] if selection == "filter" else order)[:most]


def as_present(values: np.ndarray) -> np.ndarray:
    """Binarise features to 1, 0 or NaN. A count that is often 0 is cut above 0, and any other feature at its median."""
    counts = (np.nanmin(values, axis=0) == 0) & (((values == 0).mean(axis=0) >= 0.1) | (np.nanmax(values, axis=0) == 1))
    limit = np.zeros(values.shape[1])
    limit[~counts] = np.nanmedian(values[:, ~counts], axis=0)
    return np.where(np.isnan(values), np.float32(np.nan), values > limit)


def hypergeometric(hit: int, inside: int, outside: int) -> np.ndarray:
    """The chance that 0, 1, ... `hit` of `hit` draws without replacement come from the `inside`."""
    drawn = np.arange(hit + 1)
    ways = [gammaln(k + 1) + gammaln(n - k + 1) for n, k in ((inside, drawn), (outside, hit - drawn))]
    logs = -np.where((drawn <= inside) & (hit - drawn <= outside), ways[0] + ways[1], np.inf)
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()


@cache
def _fisher(a: int, b: int, poor: int, good: int) -> float:
    chances = hypergeometric(a + b, poor, good)
    return min(float(chances[chances <= chances[a] * (1 + 1e-7)].sum()), 1.0)


def _mrmr(mutated: np.ndarray, label: np.ndarray, most: int) -> np.ndarray:
    """Peng's greedy rule: information about the label, less the mean information shared with the genes chosen."""
    present, known = (mutated == 1).astype(np.float32), (~np.isnan(mutated)).astype(np.float32)
    relevance = _information(present, known, label.astype(np.float32), np.ones(len(label), np.float32))
    pool = np.argsort(-relevance, kind="stable")[: max(_MRMR_POOL, most)]
    present, known, left, shared = present[:, pool], known[:, pool], relevance[pool], np.zeros(len(pool))
    chosen: list[int] = []
    for number in range(min(most, len(pool))):
        chosen.append(int(np.argmax((left - shared / max(number, 1)).round(12))))
        shared += _information(present, known, present[:, chosen[-1]], known[:, chosen[-1]])
        left[chosen[-1]] = -np.inf
    return pool[chosen]


def _information(columns: np.ndarray, known: np.ndarray, other: np.ndarray, other_known: np.ndarray) -> np.ndarray:
    """The mutual information of each 0/1 column with another, in the patients for whom both are known.

    It is multiplied by their share of all patients, since an unknown value carries no information.
    """
    (both, own), (theirs, n) = ((np.stack([other, other_known]) @ each).astype(float) for each in (columns, known))

    def entropy(*counts: np.ndarray) -> np.ndarray:
        return sum((entr(count / np.maximum(n, 1)) for count in counts), np.zeros(1))

    joint = entropy(both, own - both, theirs - both, n - own - theirs + both)
    return ((entropy(own, n - own) + entropy(theirs, n - theirs) - joint) * n / len(other)).round(12)
