"""The model of SciClone: a variational mixture of beta distributions, of the VAFs in copy-neutral regions.

It uses no purity. The updates are those of Ma and Leijon 2011 to first order, with a gamma prior on each shape.
"""

import math
from collections.abc import Sequence

import numba
import numpy as np

from evocast.clones.joint import fitted_rows
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.simple_methods import as_clones, one_hot, ranked_groups
from evocast.clones.summary import SampleClones, Scale

_MOST_MUTATIONS = 3000
_COMPONENTS = 10  # at the start; those that are not needed empty themselves
_FEWEST_MEMBERS = 3
_LEAST_SPREAD = 0.01  # or else VAFs of no read and of one read would be two clones
_PRIOR_RATE = 0.005
_PRIOR_WEIGHT = 0.001


def cluster_samples(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    rows = fitted_rows(samples, _MOST_MUTATIONS)
    vaf = np.array([(each.reads.alt[rows] + 0.5) / (each.reads.depth[rows] + 1) for each in samples])
    known = np.array([each.fitted[rows] for each in samples], float)
    most = settings.most_clones(len(samples))
    probability = fit_beta_mixture(vaf, known, max(most, _COMPONENTS) if most > 1 else 1)
    means = (probability @ (vaf * known).T) / (probability @ known.T + 1e-9)
    centres, probability = ranked_groups(means, probability, most)
    # The founding clone is on one of two copies, so its VAF is half of the purity.
    purities = np.clip(2 * centres[0], 0.05, 1)
    scales = [Scale(purity, "estimated") for purity in purities]
    return as_clones(samples, scales, centres / np.maximum(centres[0], 0.025), rows, probability, settings)


def fit_beta_mixture(vaf: np.ndarray, known: np.ndarray, components: int) -> np.ndarray:
    """Probabilities by component and mutation, from VAFs by sample and mutation."""
    logs = np.array([np.log(vaf) * known, np.log1p(-vaf) * known])
    shares = _start(vaf, known, min(components, max(vaf.shape[1] // (2 * _FEWEST_MEMBERS), 1)))
    while True:
        shares = _variational(logs, known, shares)
        sizes = np.bincount(shares.argmax(axis=0), minlength=len(shares))
        small = sizes < min(max(_FEWEST_MEMBERS, 0.005 * sizes.sum()), sizes.max())
        if small.any():
            shares = shares[~small]
        elif pair := _overlapping(vaf, known, shares):
            shares[pair[0]] += shares[pair[1]]
            shares = np.delete(shares, pair[1], 0)
        else:
            return shares


def _start(vaf: np.ndarray, known: np.ndarray, components: int) -> np.ndarray:
    """Initialise the components by repeatedly splitting the group and sample with the largest sum of squares."""
    values, labels = np.arcsin(np.sqrt(vaf)), np.zeros(vaf.shape[1], int)
    for new in range(1, components):
        weights = one_hot(labels, new)[:, None] * known
        means = (weights * values).sum(axis=2) / (weights.sum(axis=2) + 1e-9)
        scatter = (weights * (values - means[:, :, None]) ** 2).sum(axis=2)
        group, sample = np.unravel_index(scatter.round(9).argmax(), scatter.shape)
        labels[(weights[group, sample] > 0) & (values[sample] > means[group, sample])] = new
    return one_hot(labels, components)[np.unique(labels)]


def _overlapping(vaf: np.ndarray, known: np.ndarray, shares: np.ndarray) -> tuple[int, int] | None:
    """The closest two components, if in every sample their means are within the sum of their deviations."""
    sizes = shares @ known.T + 1e-9
    means = shares @ (vaf * known).T / sizes
    spreads = np.sqrt(np.maximum(shares @ (vaf**2 * known).T / sizes - means**2, _LEAST_SPREAD**2))
    distances = (np.abs(means[:, None] - means) / (spreads[:, None] + spreads)).max(axis=2)
    distances[np.tril_indices(len(means))] = np.inf
    first, second = np.unravel_index(distances.argmin(), distances.shape)
    return (int(first), int(second)) if distances[first, second] < 1 else None


@numba.njit(cache=True, nogil=True)
def _variational(logs: np.ndarray, known: np.ndarray, shares: np.ndarray) -> np.ndarray:
    (count, mutations), samples = shares.shape, len(known)
    shapes = np.full((count, samples, 2), 10.0)
    for _ in range(200):
        updated = np.empty((count, mutations))
        for k in range(count):
            updated[k] = _digamma(_PRIOR_WEIGHT + shares[k].sum())
            for sample in range(samples):
                size, rate_u, rate_v = 0.0, _PRIOR_RATE, _PRIOR_RATE
                for i in range(mutations):
                    size += shares[k, i] * known[sample, i]
                    rate_u -= shares[k, i] * logs[0, sample, i]
                    rate_v -= shares[k, i] * logs[1, sample, i]
                u, v, constant = _shapes(shapes[k, sample, 0], shapes[k, sample, 1], size, rate_u, rate_v)
                shapes[k, sample, 0], shapes[k, sample, 1] = u, v
                for i in range(mutations):
                    density = (u - 1) * logs[0, sample, i] + (v - 1) * logs[1, sample, i]
                    updated[k, i] += constant * known[sample, i] + density
        change = 0.0
        for i in range(mutations):
            highest, total = updated[:, i].max(), 0.0
            for k in range(count):
                updated[k, i] = math.exp(updated[k, i] - highest) if updated[k, i] > highest - 20 else 0.0
                total += updated[k, i]
            for k in range(count):
                updated[k, i] /= total
                change = max(change, abs(updated[k, i] - shares[k, i]))
        shares = updated
        if change < 1e-3:
            break
    return shares


@numba.njit(cache=True, nogil=True)
def _shapes(u: float, v: float, size: float, rate_u: float, rate_v: float) -> tuple[float, float, float]:
    """The posterior means of a beta's two shapes, and the expected logarithm of its normalising constant."""
    slope_u = slope_v = 0.0
    for _ in range(30):
        both = _digamma(u + v)
        slope_u, slope_v = u * (both - _digamma(u)), v * (both - _digamma(v))
        before, u, v = u, (1 + size * slope_u) / rate_u, (1 + size * slope_v) / rate_v
        if abs(u - before) < 1e-4 * u:
            break
    constant = math.lgamma(u + v) - math.lgamma(u) - math.lgamma(v)
    for slope in (slope_u, slope_v):
        constant += slope * (_digamma(1 + size * slope) - math.log(1 + size * slope))
    return u, v, constant


@numba.njit(cache=True, nogil=True)
def _digamma(x: float) -> float:
    """The digamma function, which numba lacks: the recurrence up to 6, then the asymptotic series."""
    total = 0.0
    while x < 6:
        total -= 1 / x
        x += 1
    return total + math.log(x) - 0.5 / x - (1 / 12 - (1 / 120 - 1 / (252 * x * x)) / (x * x)) / (x * x)
