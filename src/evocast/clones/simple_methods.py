"""Two simple methods for comparison, and how the groups of mutations that such a method finds become clones."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from evocast.clones.joint import assign_all, find_scales, fitted_rows, log_likelihoods
from evocast.clones.joint_mixture import JOINT_GRID, JointMixture, by_ccf
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones, Scale

_MOST_MUTATIONS = 2000  # every pair of these is compared
# Two normal densities with one mean differ by 2 on average, and by 6 if their means are two deviations apart.
_CUT = 6.0
_FEWEST_MEMBERS = 3
_PLACES = np.arange(151) / 100
_LEAST_HEIGHT = 0.2  # of the highest peak
_LEAST_FOUNDING_SHARE = 0.1


def by_densities(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    """Cluster as EXPANDS does: mutations with similar densities of cell frequency form a clone."""
    scales, rows = find_scales(samples, settings), fitted_rows(samples, _MOST_MUTATIONS)
    logs = by_ccf(log_likelihoods(samples, scales, rows, settings.precision), 0.5)[0].T.astype(float)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    points = _frequencies(logs, _groups(logs))
    probability = one_hot(logs[:, points].argmax(axis=1), len(points))
    centres, probability = ranked_groups(JOINT_GRID[points, None], probability, settings.most_clones())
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
    """The peak of each group's joint density. Of two peaks that cannot be resolved, the larger group's is kept."""
    resolution = 10 / math.log(max(len(logs) / 7, math.e))
    names, sizes = np.unique(groups, return_counts=True)
    points: list[int] = []
    for number in np.argsort(-sizes, kind="stable"):
        point = int(logs[groups == names[number]].sum(axis=0).argmax())
        if not points or (sizes[number] >= _FEWEST_MEMBERS and np.abs(np.array(points) - point).min() > resolution):
            points.append(point)
    return np.array(points)


def by_peaks(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    """The baseline of Abécassis 2019: each peak of the density of the corrected VAFs is a clone."""
    scales, rows = find_scales(samples, settings), fitted_rows(samples)
    reads, scale = samples[0].reads.take(rows), scales[0]._replace(peak=1.0)
    copies = scale.mutant_copies(reads)
    ccf = np.minimum(copies / np.clip(copies.round(), 1, reads.loci.most_mutant_copies(scale.purity)), _PLACES[-1])
    peaks = density_peaks(ccf)
    nearest = one_hot(np.abs(ccf - peaks[:, None]).argmin(axis=0), len(peaks))
    centres, probability = ranked_groups(peaks[:, None], nearest, settings.most_clones())
    return as_clones(samples, scales, centres, rows, probability, settings)


def density_peaks(values: np.ndarray) -> np.ndarray:
    """The peaks of a Gaussian kernel density with Scott's bandwidth."""
    width = max(values.std(ddof=len(values) > 1) * len(values) ** -0.2, 0.01)
    places, counts = np.unique(values.round(3), return_counts=True)
    density = np.exp(-0.5 * ((_PLACES[:, None] - places) / width) ** 2) @ counts
    padded = np.pad(density, 1)
    return _PLACES[(density > padded[:-2]) & (density >= padded[2:]) & (density >= _LEAST_HEIGHT * density.max())]


def ranked_groups(centres: np.ndarray, probability: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The `most` largest groups, from the founding clone down. `centres` are by group and sample.

    In one sample the founding clone needs a tenth of the mutations. Groups with a higher CCF are merged into it.
    """
    sizes = probability.sum(axis=1)
    kept = np.argsort(-sizes, kind="stable")[:most]
    kept = kept[np.argsort(-centres[kept].sum(axis=1), kind="stable")]
    if centres.shape[1] == 1:
        kept = kept[np.argmax(sizes[kept] >= min(_LEAST_FOUNDING_SHARE * sizes.sum(), sizes.max())) :]
    nearest = np.abs(centres[:, None] - centres[kept]).sum(axis=2).argmin(axis=1)
    return centres[kept], one_hot(nearest, len(kept)) @ probability


def as_clones(
    samples: Sequence[Sample],
    scales: Sequence[Scale],
    ccf: np.ndarray,
    rows: np.ndarray,
    probability: np.ndarray,
    settings: ClusterSettings,
) -> list[SampleClones]:
    """Turn the `ranked_groups` of the mutations in `rows` into clones, with `scales` converting centres to CCFs."""
    points = np.clip(np.round(100 * ccf), 0, len(JOINT_GRID) - 1).astype(np.int64)
    points[0] = np.maximum(points[0], 1)
    weights = (probability.sum(axis=1) + 0.1)[:, None] * np.array([[0.5, 0.5]] + [[1, 1e-6]] * (len(points) - 1))
    return assign_all(samples, scales, JointMixture(points, weights, math.nan), rows, probability, settings)


def one_hot(labels: np.ndarray, groups: int) -> np.ndarray:
    return (labels == np.arange(groups)[:, None]).astype(float)
