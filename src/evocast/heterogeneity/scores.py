"""Scores one clustering against another: 1B, 1C and 2A of the SMC-Het challenge, as Abécassis 2019 computes them.

A co-clustering matrix holds only zeros and ones, so every score of two such matrices follows from four counts of
pairs. Those come from the clones' contingency table, and no matrix is built.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from evocast.clones.clusterings import FEWEST_SNVS, clone_table, mutation_numbers, sizeable
from evocast.errors import InputError, examples

SCORES = ["score_1b", "score_1c", "score_2a", "adjusted_rand_index"]


def compare_clusterings(
    clusterings: Mapping[str, pd.DataFrame], fewest_snvs: int = FEWEST_SNVS
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score every pair of clusterings that differ in one thing only: the method, the calls or the copy number.

    Parameters
    ----------
    clusterings
        By name, as METHOD or METHOD@INPUT.
    fewest_snvs
        Smaller clones are left out of scores 1B and 1C, unless all are smaller.

    Returns
    -------
    scores
        One row for each pair, both ways round, and each patient whom both have. 1 is the best of every score.
    agreement
        The means of each pair.
    """
    pairs = [pair for pair in combinations(clusterings, 2) if _what_varies(*pair)]
    if not pairs:
        raise InputError(
            f"No two of {examples(clusterings)} can be compared, because each pair differs in both method and input. "
            "Give names without an @."
        )
    numbers, patients = mutation_numbers(list(clusterings.values()))
    labels, clones, tumours = {}, {}, {}
    for (name, clustering), own in zip(clusterings.items(), numbers, strict=True):
        labels[name] = np.full(len(patients), -1)
        labels[name][own] = clustering.groupby(["patient", "clone"]).ngroup()
        clones[name] = sizeable(clone_table(clustering), fewest_snvs)
        tumours[name] = clones[name].groupby("patient").agg(clones=("clone", "nunique"), status=("status", "first"))
    tables = []
    for first, second in pairs:
        both = tumours[first].join(tumours[second], how="inner", rsuffix="_other")
        common = (labels[first] >= 0) & (labels[second] >= 0)
        shared = co_clustering(patients[common], labels[first][common], labels[second][common]).reindex(both.index)
        both["status"] = both["status"].where(both["status"] != "ok", both["status_other"])
        closeness = 1 - ccf_distance(clones[first], clones[second]).reindex(both.index)
        for names, sides in (((first, second), ("", "_other")), ((second, first), ("_other", ""))):
            true, found = (both[f"clones{side}"] for side in sides)
            table = {
                "reference": names[0],
                "compared": names[1],
                "score_1b": 1 - np.minimum((true - found).abs(), true + 1) / (true + 1),
                "score_1c": closeness,
                "score_2a": shared[f"score_2a{sides[0]}"],
                "adjusted_rand_index": shared["adjusted_rand_index"],
                "reference_clones": true,
                "compared_clones": found,
                "shared_mutations": shared["mutations"].fillna(0).astype(int),
                "status": both["status"],
            }
            tables.append(pd.DataFrame(table, both.index).reset_index())
    scores = pd.concat(tables, ignore_index=True)
    return scores, _agreement(scores)


def _what_varies(first: str, second: str) -> str | None:
    (method, _, given), (other_method, _, other_given) = first.partition("@"), second.partition("@")
    if given == other_given:
        return "method"
    return given + other_given if method == other_method and not (given and other_given) else None


def _agreement(scores: pd.DataFrame) -> pd.DataFrame:
    """For each pair, the mean scores and the correlation of the numbers of clones, where both could cluster."""
    rows = []
    for names, pair in scores.groupby(["reference", "compared"], sort=False):
        pair = pair[pair["status"] == "ok"]
        true, found = pair["reference_clones"], pair["compared_clones"]
        r = true.corr(found) if len(pair) > 2 and min(true.nunique(), found.nunique()) > 1 else np.nan
        rows.append((*names, _what_varies(*names), len(pair), (true == found).mean(), r, *pair[SCORES].mean()))
    return pd.DataFrame(
        rows, columns=["reference", "compared", "varies", "patients", "same_count", "clones_r", *SCORES]
    )


def ccf_distance(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
    """By patient, the Wasserstein distance between the clones' CCFs, weighted by their mutations.

    It is the mean over the samples that both have. A patient's only samples are matched whatever their names.
    """
    sides = pd.concat([first.assign(sign=1), second.assign(sign=-1)], ignore_index=True).dropna(subset="ccf")
    alone = sides.groupby(["patient", "sign"])["sample"].transform("nunique").groupby(sides["patient"]).transform("max")
    sides["sample"] = sides["sample"].where(alone > 1, "")
    sample = ["patient", "sample"]
    sides = sides[sides.groupby(sample)["sign"].transform("nunique") == 2].sort_values([*sample, "ccf"])
    sides["mass"] = sides["sign"] * sides["mutations"] / sides.groupby([*sample, "sign"])["mutations"].transform("sum")
    within = sides.groupby(sample)
    sides["moved"] = within["mass"].cumsum().abs() * -within["ccf"].diff(-1)
    return sides.groupby(sample)["moved"].sum().groupby("patient").mean()


def co_clustering(patients: pd.Categorical, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """Each patient's score 2A, with either clustering as the reference, and adjusted Rand index.

    Patients must not share labels.
    """

    def sums(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pairs within the groups, each mutation with itself included, and Σ n log n."""
        _, row, sizes = np.unique(labels, return_index=True, return_counts=True)
        pairs, logs = (np.bincount(patients.codes[row], each, len(n)) for each in (sizes**2.0, sizes * np.log(sizes)))
        return pairs, logs

    n = np.bincount(patients.codes, minlength=len(patients.categories)).astype(float)
    (ours, our_logs), (theirs, their_logs) = sums(first), sums(second)
    both, both_logs = sums(first * (second.max(initial=0) + 1) + second)
    with np.errstate(divide="ignore", invalid="ignore"):
        entropies = (np.log(n) - logs / n for logs in (our_logs, their_logs, both_logs))
        v_measure = _v_measure(*entropies)
        expected = (ours - n) * (theirs - n) / (n * (n - 1))
        rand = np.where(ours + theirs == 2 * both, 1, (both - n - expected) / ((ours + theirs) / 2 - n - expected))
        table = {
            "score_2a": _score_2a(n, ours, theirs, both, v_measure),
            "score_2a_other": _score_2a(n, theirs, ours, both, v_measure),
            "adjusted_rand_index": rand,
        }
    return (
        pd.DataFrame(table, patients.categories)
        .where(pd.Series(n > 1, patients.categories), axis=0)
        .assign(mutations=n)
    )


def _score_2a(n: np.ndarray, true: np.ndarray, found: np.ndarray, both: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The mean of Pearson's and Matthews's correlations, which are equal here, and the V-measure.

    Each is scaled so that the worse of "all apart" and "all together" scores 0. The matrices have one more mutation,
    in a clone of its own, so that a single clone still has a correlation.
    """
    cells = (n + 1) ** 2

    def shares(found: np.ndarray, both: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (true + 1) / cells, (found + 1) / cells, (both + 1) / cells

    def correlation(a: np.ndarray, b: np.ndarray, ab: np.ndarray) -> np.ndarray:
        return (ab - a * b) / np.sqrt(a * (1 - a) * b * (1 - b))

    def matrix_v_measure(a: np.ndarray, b: np.ndarray, ab: np.ndarray) -> np.ndarray:
        return _v_measure(_entropy(a, 1 - a), _entropy(b, 1 - b), _entropy(ab, a - ab, b - ab, 1 - a - b + ab))

    apart, together = shares(n, n), shares(n**2, true)
    worst_r = np.minimum(correlation(*apart), correlation(*together))
    worst_v = np.minimum(matrix_v_measure(*apart), matrix_v_measure(*together))
    r = np.maximum((correlation(*shares(found, both)) - worst_r) / (1 - worst_r), 0)
    return (2 * r + np.maximum((v - worst_v) / (1 - worst_v), 0)) / 3


def _entropy(*shares: np.ndarray) -> np.ndarray:
    return -np.sum([share * np.log(np.maximum(share, 1e-300)) for share in shares], axis=0)


def _v_measure(first: np.ndarray, second: np.ndarray, joint: np.ndarray) -> np.ndarray:
    """The V-measure, from the two entropies and the joint entropy."""
    return np.where(first + second < 1e-12, 1, 2 * (first + second - joint) / (first + second))
