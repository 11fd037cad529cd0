"""The model of PhyloWGS: binomial reads, from clones whose frequencies obey a tree in every sample.

PhyloWGS samples trees from a stick-breaking prior. Here one tree is grown, and the CCFs on it are fitted exactly.
"""

from collections.abc import Sequence

import numpy as np

from evocast.clones.joint import assign_all, find_scales, fitted_rows, log_likelihoods, peak_points
from evocast.clones.joint_mixture import JOINT_GRID, by_ccf, clone_probabilities, fit_joint
from evocast.clones.mixture import GAP
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones

_BINOMIAL = 1e6  # a precision at which the beta-binomial is effectively binomial
_PARENTS_TRIED = 3
_REST = np.arange(len(JOINT_GRID))[:, None] - np.arange(len(JOINT_GRID))  # of a total, after a child's part


def cluster_samples(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    scales, rows = find_scales(samples, settings), fitted_rows(samples, 20_000 // len(samples) + 2000)
    likelihoods = log_likelihoods(samples, scales, rows, _BINOMIAL)
    mixture = fit_joint(likelihoods, peak_points(scales), settings.most_clones(len(samples)))
    for _ in range(3 if len(samples) > 1 else 0):  # one sample's clones always fit a chain
        gains = clone_probabilities(likelihoods, mixture) @ by_ccf(likelihoods, 0.02).transpose(0, 2, 1)
        points = _grow_tree(gains.transpose(1, 0, 2), mixture.points)
        if (points == mixture.points).all():
            break
        # Clones that the tree's constraints moved to the same CCFs are merged.
        first = (np.abs(points[:, None] - points).max(axis=2) < GAP).argmax(axis=1)
        kept = np.unique(first)
        mixture = mixture._replace(points=points[kept], weights=(first == kept[:, None]) @ mixture.weights)
    return assign_all(samples, scales, mixture, rows, clone_probabilities(likelihoods, mixture), settings)


def _grow_tree(gains: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Attach each clone, from the largest down, to the parent that loses the least likelihood."""
    gains[0] = np.where(np.arange(gains.shape[2]) == free[0][:, None], 0, -1e12)
    parents: dict[int, int] = {}
    points = free.copy()
    for clone in 1 + np.argsort(-free[1:].sum(axis=1), kind="stable"):
        room = {node: points[node].copy() for node in (0, *parents)}
        for child, parent in parents.items():
            room[parent] -= points[child]
        excess = {node: np.maximum(free[clone] - left, 0).sum() for node, left in room.items()}
        candidates = sorted(excess, key=lambda node: (excess[node], points[node].sum()))[:_PARENTS_TRIED]
        if not excess[candidates[0]]:
            parents[clone] = candidates[0]
            continue
        fits = {parent: fit_on_tree(gains, parents | {clone: parent}) for parent in candidates}
        parents[clone] = max(fits, key=lambda parent: fits[parent][0])
        for node, placed in fits[parents[clone]][1].items():
            points[node] = placed
    return points


def fit_on_tree(gains: np.ndarray, parents: dict[int, int]) -> tuple[float, dict[int, np.ndarray]]:
    """The grid points with the highest sum of `gains` at which no clone's children together exceed it.

    `gains` is by clone, sample and point. Clone 0 is the root, and `parents` lists a parent before its children.
    """
    below = {node: np.zeros(gains.shape[1:]) for node in (0, *parents)}  # the children's best, within each total
    choices = {}
    for child, parent in reversed(parents.items()):
        options = np.where(_REST >= 0, below[parent][:, _REST] + (gains[child] + below[child])[:, None], -np.inf)
        below[parent], choices[child] = options.max(axis=2), options.argmax(axis=2)
    total = gains[0] + below[0]
    points = {0: total.argmax(axis=1)}
    left = dict(points)
    for child, parent in parents.items():
        left[child] = points[child] = choices[child][np.arange(len(total)), left[parent]]
        left[parent] = left[parent] - points[child]
    return float(total.max(axis=1).sum()), points
