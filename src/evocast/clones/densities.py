"""The model of EXPANDS: each mutation has a density of its cell frequency, and like densities form a clone."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from evocast.clones.groups import as_clones, one_hot, ranked_groups
from evocast.clones.joint import find_scales, fitted_rows, log_likelihoods
from evocast.clones.joint_mixture import JOINT_GRID, by_ccf
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones

_MOST_MUTATIONS = 2000  # every pair of these is compared
# Two normal densities with one mean differ by 2 on average, and by 6 if their means are two deviations apart.
_CUT = 6.0
_FEWEST_MEMBERS = 3


def cluster_samples(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    scales, rows = find_scales(samples, settings), fitted_rows(samples, _MOST_MUTATIONS)
    logs = by_ccf(log_likelihoods(samples, scales, rows, settings.precision), 0.5)[0].T.astype(float)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    points = _frequencies(logs, _groups(logs))
    probability = one_hot(logs[:, points].argmax(axis=1), len(points))
    centres, probability = ranked_groups(JOINT_GRID[points, None], probability, settings.most_clones(len(rows)))
    return as_clones(samples, scales, centres, rows, probability, settings)


def _groups(logs: np.ndarray) -> np.ndarray:
    """Average linkage on the symmetric Kullback-Leibler divergence."""
    if len(logs) == 1:
        return np.ones(1, int)
    crossed = np.exp(logs) @ logs.T
    own = crossed.diagonal()
    divergences = (own[:, None] + own - crossed - crossed.T)[np.triu_indices(len(logs), 1)]
    return fcluster(linkage(np.maximum(divergences.round(6), 0), "average"), _CUT, "distance")


def _frequencies(logs: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The peak of each group's joint density. Of peaks that so few mutations cannot tell apart, the larger stays."""
    resolution = 10 / math.log(max(len(logs) / 7, math.e))
    names, sizes = np.unique(groups, return_counts=True)
    points: list[int] = []
    for number in np.argsort(-sizes, kind="stable"):
        point = int(logs[groups == names[number]].sum(axis=0).argmax())
        if not points or (sizes[number] >= _FEWEST_MEMBERS and np.abs(np.array(points) - point).min() > resolution):
            points.append(point)
    return np.array(points)
