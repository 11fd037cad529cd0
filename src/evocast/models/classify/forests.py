"""Random forests, kept as three arrays.

The trees are those of scikit-learn's `DecisionTreeRegressor` for the same seed. A cross-validation grows several
hundred thousand on a few dozen patients each, where that class spends nine tenths of its time on checks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np


class Forests(NamedTuple):
    """The nodes of all trees, each tree depth first, so that a node's left child is the next one."""

    feature: np.ndarray  # −1 at a leaf
    value: np.ndarray  # go left up to this; at a leaf, its share of poor outcomes
    left_size: np.ndarray  # nodes under the left child, with itself
    trees: int  # in each forest

    @classmethod
    def joined(cls, forests: Sequence["Forests"]) -> "Forests":
        feature, value, left_size = (np.concatenate([each[field] for each in forests]) for field in range(3))
        return cls(feature, value, left_size, forests[0].trees)

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        """The probability of the poor outcome, by patient and forest."""
        # A tree ends where its leaves first outnumber its splits.
        surplus = np.maximum.accumulate(np.maximum(np.cumsum(np.where(self.feature < 0, 1, -1)), 0))
        roots = np.r_[0, np.flatnonzero(np.diff(surplus, prepend=0))[:-1] + 1].reshape(-1, self.trees)
        return _descend(np.ascontiguousarray(x, np.float32), self.feature, self.value, self.left_size, roots)


def grow_forest(
    x: np.ndarray, label: np.ndarray, rows: np.ndarray, columns: np.ndarray, trees: int, seed: int
) -> Forests:
    """Breiman's forest on the chosen rows and columns: full trees on bootstraps, trying √p features at a split."""
    chosen = np.ascontiguousarray(x[np.ix_(rows, columns)].T, np.float32)
    draws = bootstrap_counts(np.random.default_rng(seed).integers(len(rows), size=(trees, len(rows))))
    seeds, tried = np.random.RandomState(seed).randint(2**31 - 1, size=trees), max(int(np.sqrt(len(columns))), 1)
    order = chosen.argsort().astype(np.uint32)
    feature, exact, left_size = _grow(chosen, order, label[rows].astype(np.int64), draws, tried, seeds)
    value = exact.astype(np.float32)  # rounded down, a threshold splits float32 values in the same way
    value = np.where((value > exact) & (feature >= 0), np.nextafter(value, np.float32(-np.inf)), value)
    return Forests(np.where(feature < 0, -1, columns[feature]).astype(np.int32), value, left_size, trees)


def bootstrap_counts(draws: np.ndarray) -> np.ndarray:
    """Count how often each patient is in each bootstrap sample. `draws` has one row per sample."""
    flat = (draws + draws.shape[1] * np.arange(len(draws))[:, None]).ravel()
    return np.bincount(flat, minlength=draws.size).reshape(draws.shape)


@numba.njit(cache=True, nogil=True, boundscheck=True)
def _descend(
    x: np.ndarray, feature: np.ndarray, value: np.ndarray, left_size: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    sums = np.zeros((len(x), len(roots)))
    for forest in range(len(roots)):
        for root in roots[forest]:
            for patient in range(len(x)):
                node = root
                while feature[node] >= 0:
                    node += 1 if x[patient, feature[node]] <= value[node] else 1 + max(left_size[node], 0)
                sums[patient, forest] += value[node] / roots.shape[1]
    return sums


@numba.njit(cache=True, nogil=True)
def _grow(
    x: np.ndarray, order: np.ndarray, label: np.ndarray, draws: np.ndarray, tried: int, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Grow the trees, and return the arrays of `Forests`. `x` has one row per feature, and `order` sorts each row.

    A node's patients lie between its `start` and `end` in every row of `order`, so a small node takes little time.
    """
    room, node, spare = 2 * draws.size, 0, np.empty_like(order[0])
    feature, value, left_size = np.full(room, -1, np.int32), np.empty(room), np.zeros(room, np.int32)
    for tree in range(len(draws)):
        features, constant, state = np.arange(len(x)), np.arange(len(x)), np.array([max(seeds[tree], 1)])
        weights, own = draws[tree], order.copy()
        drawn = _partition(own, 0, len(weights), -weights.astype(np.float32), -0.5, spare)
        pending = [(0, drawn, 0, -1)]  # start, end, features known to be constant, and a right child's parent
        while pending:
            start, end, known, parent = pending.pop()
            if parent >= 0:
                left_size[parent] = node - parent - 1
            total = poor = 0
            for patient in own[0, start:end]:
                total, poor = total + weights[patient], poor + weights[patient] * label[patient]
            value[node] = poor / total
            if 0 < poor < total:
                best, threshold, found = _choose_split(
                    x, own[:, start:end], label, weights, total, poor, features, known, tried, state
                )
                features[:known], constant[known:found] = constant[:known], features[known:found]
                if best >= 0:
                    feature[node], value[node] = best, threshold
                    middle = _partition(own, start, end, x[best], threshold, spare)
                    pending.append((middle, end, found, node))
                    pending.append((start, middle, found, -1))
            node += 1
    return feature[:node], value[:node], left_size[:node]


@numba.njit(cache=True, nogil=True)
def _partition(order: np.ndarray, start: int, end: int, values: np.ndarray, threshold: float, spare: np.ndarray) -> int:
    """In each row, put first the patients whose value is at most the threshold, still sorted. Returns their end."""
    for row in order:
        left, right = np.uint64(start), np.uint64(0)
        for place in range(np.uint64(start), np.uint64(end)):
            patient = row[place]
            row[left] = spare[right] = patient  # writing to both saves a branch that could not be predicted
            goes_left = values[patient] <= threshold
            left, right = left + np.uint64(goes_left), right + np.uint64(not goes_left)
        for place in range(right):
            row[left + place] = spare[place]
    return int(np.int64(left))  # in numba, int() alone would leave it unsigned


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _choose_split(
    x: np.ndarray,
    order: np.ndarray,
    label: np.ndarray,
    weights: np.ndarray,
    total: int,
    poor: int,
    features: np.ndarray,
    known: int,
    tried: int,
    state: np.ndarray,
) -> tuple[int, float, int]:
    """The feature and threshold with the least Gini impurity, and how many of `features` now lead as constant.

    Features are drawn without replacement by a xorshift generator, until `tried` are drawn and one of them varies.
    """
    best, threshold, purest = -1, 0.0, -1.0
    visited, skipped, constant, undrawn = 0, 0, known, len(features)
    while undrawn > constant and (visited < tried or best < 0):
        state[0] ^= state[0] << 13 & 0xFFFFFFFF
        state[0] ^= state[0] >> 17
        state[0] ^= state[0] << 5 & 0xFFFFFFFF
        visited, drawn = visited + 1, skipped + state[0] % 2**31 % (undrawn - constant + known - skipped)
        if drawn < known:
            features[skipped], features[drawn], skipped = features[drawn], features[skipped], skipped + 1
            continue
        drawn += constant - known
        own, left, left_poor, last, varies = features[drawn], 0, 0, np.float32(np.inf), False
        for patient in order[own]:
            if x[own, patient] > last + np.float32(1e-7):
                varies, purity = True, left_poor**2 / left + (poor - left_poor) ** 2 / (total - left)
                if purity > purest:
                    best, threshold, purest = own, last / 2.0 + x[own, patient] / 2.0, purity
            left, left_poor = left + weights[patient], left_poor + weights[patient] * label[patient]
            last = x[own, patient]
        if varies:
            undrawn -= 1
            features[drawn], features[undrawn] = features[undrawn], own
        else:
            features[drawn], features[constant], constant = features[constant], own, constant + 1
    return best, threshold, constant
