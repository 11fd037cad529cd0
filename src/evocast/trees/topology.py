"""Clone trees as arrays, and every tree that one sample's clones allow.

A tree gives each clone's parent, as an index; a founding clone has the parent −1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

MOST_CLONES = 8  # they have 5,040 trees at most
_ERRORS_ALLOWED = 2.0


@dataclass(frozen=True)
class Forest:
    """The trees that fit one patient, the one shown first."""

    trees: np.ndarray
    weights: np.ndarray  # they sum to 1
    ccf: np.ndarray  # by clone and sample, in the tree shown
    complete: bool = True  # false if the trees are a sample of more

    @classmethod
    def showing(cls, first: int, trees: np.ndarray, weights: np.ndarray, ccf: np.ndarray, complete: bool) -> "Forest":
        order = np.append(first, np.delete(np.arange(len(trees)), first))
        return cls(trees[order], weights[order] / weights.sum(), ccf, complete)

    def of_clones(self, kept: np.ndarray) -> "Forest":
        """With only these clones, in this order. Children of the others go to the nearest ancestor that is kept."""
        trees, place = self.trees, np.full(len(self.ccf) + 1, -1)
        place[kept] = np.arange(len(kept))
        while (gone := (trees >= 0) & (place[trees] < 0)).any():
            trees = np.where(gone, np.take_along_axis(trees, trees, axis=1), trees)
        distinct, first, same = np.unique(place[trees[:, kept]], axis=0, return_index=True, return_inverse=True)
        order = np.argsort(first)
        return Forest(distinct[order], np.bincount(same.ravel(), self.weights)[order], self.ccf[kept], self.complete)

    @property
    def founder(self) -> int:
        """The largest clone that arises from normal cells."""
        return int(np.argmax(np.where(self.trees[0] < 0, self.ccf.sum(axis=1), -1)))


def one_sample_forest(ccf: np.ndarray, error: np.ndarray, outside: float = 0.0) -> Forest:
    """All fitting trees, with equal weights. The most typical of those that obey the sum rule exactly is shown.

    `outside` is the fraction of cells that are not in the largest clone and may hold further founders. It is also the
    weight of a tree for each that it has.
    """
    if len(ccf) == 1:
        return Forest(np.full((1, 1), -1), np.ones(1), ccf[:, None])
    found = []
    for order in _orders(ccf, error):
        ranked = fitting_trees(ccf[order], error[order], 1 / max(1 - outside, 1e-3) if outside else 0.0)
        found.append(np.empty_like(ranked))
        found[-1][:, order] = np.append(order, -1)[ranked]
    trees = np.vstack(found)
    if len(found) > 1:
        trees = trees[np.sort(np.unique(trees, axis=0, return_index=True)[1])]
    further = (trees < 0).sum(axis=1) - 1
    weights, exact = outside**further, (children_sums(trees, ccf) <= ccf + 1e-9).all(axis=1) & (further == 0)
    return Forest.showing(most_typical(trees, weights, exact), trees, weights, ccf[:, None], True)


def _orders(ccf: np.ndarray, error: np.ndarray) -> Iterator[np.ndarray]:
    """The clones by falling CCF, then with each exchange of neighbouring subclones that their errors allow."""
    order = np.argsort(-ccf, kind="stable")
    close = -np.diff(ccf[order]) <= _ERRORS_ALLOWED * np.hypot(error[order[1:]], error[order[:-1]])
    for exchanged in product(*([False, True] if rank and near else [False] for rank, near in enumerate(close))):
        ranks = order.copy()
        for rank in np.flatnonzero(exchanged):
            ranks[[rank, rank + 1]] = ranks[[rank + 1, rank]]
        yield ranks


def edge_support(trees: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By tree and clone: the weight of the trees that give the clone the same parent."""
    shares = np.zeros((trees.shape[1], trees.shape[1] + 1))
    np.add.at(shares, (np.arange(trees.shape[1]), trees), weights[:, None])
    return shares[np.arange(trees.shape[1]), trees]


def most_typical(trees: np.ndarray, weights: np.ndarray, eligible: np.ndarray) -> int:
    """The first of the eligible trees whose edges have the most support."""
    return int(np.argmax(edge_support(trees, weights).sum(axis=1).round(9) * eligible))


def fitting_trees(ccf: np.ndarray, error: np.ndarray, room: float = 0.0) -> np.ndarray:
    """One row per tree in which no clone's children together exceed its CCF, to within two standard errors.

    A clone's parent comes before it in `ccf`. Trees that need no allowance come first. If there is `room`, several
    founders may share that much.
    """
    trees = np.full((1, 1), -1)
    for clone in range(1, len(ccf)):
        parents = np.append(np.arange(clone), -1) if room else np.arange(clone)
        trees = np.column_stack([np.repeat(trees, len(parents), axis=0), np.tile(parents, len(trees))])
        allowed = _ERRORS_ALLOWED * np.sqrt(children_sums(trees, error[: clone + 1] ** 2) + error[: clone + 1] ** 2)
        trees = trees[(children_sums(trees, ccf[: clone + 1]) - ccf[: clone + 1] <= allowed + 1e-9).all(axis=1)]
    if room:
        trees = trees[(trees < 0) @ ccf <= room + 1e-9]
    return trees[np.argsort(np.maximum(children_sums(trees, ccf) - ccf - 1e-9, 0).sum(axis=1), kind="stable")]


def children_sums(trees: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By tree and clone: the sum of `values` over the clone's children."""
    return np.einsum("tcp,c->tp", trees[:, :, None] == np.arange(trees.shape[1]), values)


def ancestry(trees: np.ndarray) -> np.ndarray:
    """[tree, clone, other] is true where `other` is the clone itself or one of its ancestors."""
    lineage = np.zeros((*trees.shape, trees.shape[1]), bool)
    tree, clone = np.indices(trees.shape).reshape(2, -1)
    above = clone
    while len(above):
        lineage[tree, clone, above] = True
        above = trees[tree, above]
        tree, clone, above = tree[above >= 0], clone[above >= 0], above[above >= 0]
    return lineage


def clone_fractions(trees: np.ndarray, ccf: np.ndarray) -> np.ndarray:
    """By tree and clone: the fraction of tumour cells in the clone itself and in none of its descendants."""
    fractions = np.maximum(ccf - children_sums(trees, ccf), 0)
    return fractions / np.maximum(fractions.sum(axis=1, keepdims=True), 1e-12)
