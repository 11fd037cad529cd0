"""Fits a mixture of clones to the reads of several samples at once.

Log-likelihoods are by sample, row and mutation. The first rows are the points of `JOINT_GRID` for a mutation on one
copy; the others repeat its clonal points for an early mutation, which may be on several. Clone 0 is the founding
clone: it stays near CCF 1, and no clone rises above it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np

from evocast.clones.likelihood import FIRST_CLONAL, GRID
from evocast.clones.mixture import GAP, OUTLIERS, PURITY_ERROR

JOINT_GRID = np.append(0, GRID)  # point n is CCF n / 100
CLONAL_FROM = FIRST_CLONAL + 1
_TO_EARLY = len(JOINT_GRID) - CLONAL_FROM
ROWS = len(JOINT_GRID) + _TO_EARLY
_FEW_EARLY = np.array([0.98, 0.02])


class JointMixture(NamedTuple):
    points: np.ndarray  # by clone and sample
    weights: np.ndarray  # by clone: of its mutations on one copy, and of its early ones
    score: float


def fit_joint(likelihoods: np.ndarray, peaks: np.ndarray, most_clones: int) -> JointMixture:
    """Split clones, then remove clones, for as long as the penalised likelihood rises."""
    best = _refined(likelihoods, peaks[None], np.array([[0.5, 0.5]]))
    estimates = np.array([sample[: len(JOINT_GRID)].argmax(axis=0) for sample in likelihoods], float)
    estimates[~likelihoods[:, [0, -1]].any(axis=1)] = np.nan
    for _ in range(most_clones):
        before = best
        for clone, points, shares in _splits(likelihoods, estimates, before):
            if len(best.points) == most_clones:
                break
            weights = np.vstack([best.weights, best.weights[clone].sum() * shares[1] * _FEW_EARLY])
            weights[clone] *= shares[0]
            start = np.vstack([best.points, points[1]])
            start[clone] = points[0]
            grown = _refined(likelihoods, start, weights)
            best = grown if grown.score > best.score and _distinct(grown.points) else best
        if best is before:
            break
    for clone in range(len(best.points) - 1, 0, -1):
        fewer = _refined(likelihoods, np.delete(best.points, clone, 0), np.delete(best.weights, clone, 0))
        best = fewer if fewer.score >= best.score else best
    return best


def clone_probabilities(likelihoods: np.ndarray, mixture: JointMixture) -> np.ndarray:
    """The probability of each clone (row) for each mutation. Outliers go to the clone that explains them best."""
    return _expect(likelihoods, mixture.points, mixture.weights, 0.0)[0].sum(axis=1, dtype=float)


def by_ccf(likelihoods: np.ndarray, early_share: float) -> np.ndarray:
    """Log-likelihoods by sample, grid point and mutation, given the fraction of clonal mutations that are early."""
    merged = likelihoods[:, : len(JOINT_GRID)].copy()
    early = likelihoods[:, len(JOINT_GRID) :] + math.log(early_share)
    merged[:, CLONAL_FROM:] = np.logaddexp(merged[:, CLONAL_FROM:] + math.log(1 - early_share), early)
    return merged


def _refined(likelihoods: np.ndarray, points: np.ndarray, weights: np.ndarray) -> JointMixture:
    ceiling = np.full(points.shape[1], -1)
    points, weights, score = _run_em(likelihoods, points, weights, ceiling, 60)
    return JointMixture(points, weights, score - _cost(points, weights, likelihoods.shape[2], likelihoods.shape[2]))


def _cost(points: np.ndarray, weights: np.ndarray, members: int, mutations: int) -> float:
    """A BIC penalty in which the sample size of a CCF is its own clone's mutations, and that of a zero CCF is none."""
    sizes = weights.sum(axis=1) * members
    return float(len(points) * math.log(mutations) + points.size + (points > 0).sum(axis=1) @ np.log1p(sizes) / 2)


def _distinct(points: np.ndarray) -> bool:
    distances = np.abs(points[:, None] - points).max(axis=2)
    return bool((distances[np.triu_indices(len(points), 1)] >= GAP).all())


def _splits(
    likelihoods: np.ndarray, estimates: np.ndarray, mixture: JointMixture
) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """Promising ways to make two clones of one, best first. Each is tried on that clone's mutations alone."""
    assigned, found = clone_probabilities(likelihoods, mixture).argmax(axis=0), []
    for clone, centre in enumerate(mixture.points):
        if len(members := np.flatnonzero(assigned == clone)) < 2:
            continue
        own = likelihoods.take(members, axis=2)
        ceiling = mixture.points[0] if clone else np.full(len(centre), -1)
        kinds = mixture.weights[clone] / mixture.weights[clone].sum()
        whole = _run_em(own, centre[None], kinds[None], ceiling, 1)[2]
        residuals = np.nan_to_num(np.minimum(estimates[:, members].T, mixture.points[0]) - centre)
        tried = [
            _run_em(own, start, np.array([0.7 * kinds, 0.3 * _FEW_EARLY]), ceiling, 15)
            for start in _starts(own, centre, residuals)
        ]
        for points, weights, score in sorted((each for each in tried if _distinct(each[0])), key=lambda e: -e[2])[:1]:
            if (gain := score - whole) > _cost(points[1:], weights[1:], len(members), len(assigned)) / 3:
                found.append((gain, (clone, points, weights.sum(axis=1))))
    return [split for _, split in sorted(found, key=lambda each: -each[0])]


def _starts(own: np.ndarray, centre: np.ndarray, residuals: np.ndarray) -> Iterator[np.ndarray]:
    """Starting points for a split: either side of the first principal axis, or at a poorly explained mutation."""
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    step = axes[:, -1] * math.sqrt(max(variances[-1], 0)) * (1 if axes[:, -1].sum() > 0 else -1)
    samples = np.arange(len(centre))
    misfit = (own[samples, (centre + residuals).astype(int), np.arange(len(residuals))[:, None]]).sum(axis=1)
    ranked = np.argsort(own[samples, centre].sum(axis=0) - misfit, kind="stable")
    seeds = ranked[np.unique((np.array([0, 0.01, 0.05, 0.2]) * len(ranked)).astype(int))]
    for pair in ([centre + step, centre - step], *([centre, centre + residuals[seed]] for seed in seeds)):
        yield np.clip(np.round(pair), 0, len(JOINT_GRID) - 1).astype(np.int64)


@numba.njit(cache=True, nogil=True)
def _run_em(
    likelihoods: np.ndarray, points: np.ndarray, weights: np.ndarray, ceiling: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Run expectation-maximisation. With a `ceiling` of −1, the first clone is the founder and bounds the others."""
    points, weights, founding, score = points.copy(), weights / weights.sum(), ceiling[0] < 0, -1e300
    for sample in range(points.shape[1] * founding):
        points[0, sample] = max(points[0, sample], CLONAL_FROM)
    for done in range(rounds):
        before = score
        shares, score = _expect(likelihoods, points, weights, OUTLIERS)
        for sample in range(points.shape[1] * founding):
            score += _prior(points[0, sample])
        if done == rounds - 1 or (done > 1 and score - before < 0.01):
            break
        for clone in range(len(points)):
            top = founding and clone == 0
            for sample in range(points.shape[1]):
                highest = len(JOINT_GRID) - 1 if top else points[0, sample] if founding else ceiling[sample]
                points[clone, sample] = _place(likelihoods[sample], shares[clone], points[clone, sample], highest, top)
            for kind in range(2):
                weights[clone, kind] = shares[clone, kind].sum() + 1e-3
        weights /= weights.sum()
    return points, weights, score


@numba.njit(cache=True, nogil=True)
def _expect(
    likelihoods: np.ndarray, points: np.ndarray, weights: np.ndarray, outliers: float
) -> tuple[np.ndarray, float]:
    """The E step: each mutation's responsibilities by clone and kind (single-copy or early), and the log-likelihood."""
    count = likelihoods.shape[2]
    shares = np.empty((len(points), 2, count), np.float32)
    highest = np.full(count, math.log(outliers + 1e-300) if outliers else -1e30, np.float32)
    for clone in range(len(points)):
        for kind in range(2):
            sums = shares[clone, kind]
            sums[:] = math.log(weights[clone, kind])
            for sample, point in enumerate(points[clone]):
                row = likelihoods[sample, point + _TO_EARLY * (kind == 1 and point >= CLONAL_FROM)]
                for i in range(count):
                    sums[i] += row[i]
            for i in range(count):
                highest[i] = max(highest[i], sums[i])
    totals = outliers * np.exp(-highest.astype(np.float64)) if outliers else np.zeros(count)
    flat = shares.reshape(-1, count)
    for sums in flat:
        for i in range(count):
            sums[i] = math.exp(sums[i] - highest[i]) if sums[i] - highest[i] > -12 else 0
            totals[i] += sums[i]
    for sums in flat:
        for i in range(count):
            sums[i] /= totals[i]
    return shares, (np.log(totals) + highest).sum()


@numba.njit(cache=True, nogil=True)
def _place(likelihoods: np.ndarray, shares: np.ndarray, point: int, highest: int, founding: bool) -> int:
    """The M step for one clone in one sample: the best grid point near `point`. Ties go to the lower point."""
    point = min(point, highest)
    best = _expected(likelihoods, shares, point) + founding * _prior(point)
    for step in (-6, 6, -1, 1):
        while CLONAL_FROM * founding <= point + step <= highest:
            moved = _expected(likelihoods, shares, point + step) + founding * _prior(point + step)
            if moved < best + (1e-6 if step > 0 else -1e-6):
                break
            point, best = point + step, moved
    return point


@numba.njit(cache=True, nogil=True, fastmath=True)
def _expected(likelihoods: np.ndarray, shares: np.ndarray, point: int) -> float:
    single, early, total = likelihoods[point], likelihoods[point + _TO_EARLY * (point >= CLONAL_FROM)], 0.0
    for i in range(len(single)):
        total += shares[0, i] * single[i] + shares[1, i] * early[i]
    return total


@numba.njit(cache=True, nogil=True)
def _prior(founding: int) -> float:
    return -0.5 * ((JOINT_GRID[founding] - 1) / PURITY_ERROR) ** 2
