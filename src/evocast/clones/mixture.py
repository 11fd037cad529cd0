"""Fits a mixture of clones to likelihoods on the CCF grid.

Clone 0 is the founding clone, and stays near CCF 1. A mixture's weights are, in order: outliers, the
founding clone's early mutations, then each clone's single-copy mutations. If the likelihoods have a row beyond the
grid, it is that of a neutral tail, which is then the last "clone", at the point `TAIL`.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from evocast.clones.likelihood import FIRST_CLONAL, GRID

CLONAL = int(np.searchsorted(GRID, 1.0))
TAIL = len(GRID)
PURITY_ERROR = 0.1  # prior standard deviation of the founding clone's place on the grid
OUTLIERS = 0.01
GAP = 8  # grid points between two clones, at least
_MOST_ROUNDS = 200


class Mixture(NamedTuple):
    points: np.ndarray  # each clone's place on the grid, founding clone first
    weights: np.ndarray
    score: float  # log-likelihood, with the prior on the founding clone


def fit_mixture(single: np.ndarray, early: np.ndarray, most_clones: int, penalty: float) -> Mixture:
    """Add clones while each raises the log-likelihood by more than `penalty`."""
    points = np.array([CLONAL, TAIL] if len(single) > TAIL else [CLONAL])
    weights = np.append(OUTLIERS, np.full(len(points) + 1, (1 - OUTLIERS) / (len(points) + 1)))
    best = Mixture(*_refine(single, early, points, weights))
    while np.count_nonzero(best.points != TAIL) < most_clones:
        grown = [Mixture(*_refine(single, early, *start)) for start in _starts(single, early, best)]
        better = max(grown, key=lambda mixture: mixture.score, default=best)
        if better.score - best.score <= penalty:
            break
        best = better
    order = np.argsort(np.where(best.points == TAIL, 1, -best.points))
    return Mixture(best.points[order], np.append(best.weights[:2], best.weights[2:][order]), best.score)


def clone_likelihoods(single: np.ndarray, early: np.ndarray, mixture: Mixture) -> np.ndarray:
    """By clone and mutation: the clone's weight times the likelihood."""
    joint = single[mixture.points] * mixture.weights[2:, None]
    joint[0] += early[mixture.points[0] - FIRST_CLONAL] * mixture.weights[1]
    return joint


def _starts(single: np.ndarray, early: np.ndarray, mixture: Mixture) -> list[tuple[np.ndarray, np.ndarray]]:
    """Mixtures with one clone more: where the present one explains the reads worst, and by splitting."""
    points, weights = mixture.points.tolist(), mixture.weights[1:].tolist()
    density = clone_likelihoods(single, early, mixture).sum(axis=0) + OUTLIERS
    need = single[: points[0] - GAP + 1] @ (1 / density)
    for point in points:
        need[max(point - GAP + 1, 0) : point + GAP] = 0
    candidates = [([*points, need.argmax()], [*(0.85 * each for each in weights), 0.15])] if need.any() else []
    for clone, point in enumerate(points):
        if point != TAIL:
            moved, halved = [*points, point - GAP], [*weights, weights[1 + clone] / 2]
            moved[clone], halved[1 + clone] = min(point + GAP // 2, len(GRID) - 1), halved[-1]
            candidates.append((moved, halved))
    starts = []
    for places, shares in candidates:
        if _all_allowed(start := np.array(places)):
            scale = (1 - OUTLIERS) / (sum(shares) + 0.01 * len(shares))
            starts.append((start, np.array([OUTLIERS, *((each + 0.01) * scale for each in shares)])))
    return starts


@numba.njit(cache=True, nogil=True)
def _all_allowed(points: np.ndarray) -> bool:
    allowed = True
    for clone in range(len(points)):
        allowed &= points[clone] == TAIL or _allowed(points, clone, points[clone])
    return allowed


@numba.njit(cache=True, nogil=True)
def _allowed(points: np.ndarray, clone: int, point: int) -> bool:
    """Clones keep their distance, and the founding clone stays on top."""
    if points[clone] == TAIL or not (FIRST_CLONAL if clone == 0 else 0) <= point < len(GRID):
        return False
    for other in range(len(points)):
        distance = point - points[other]
        if other == clone or points[other] == TAIL:
            continue
        if (distance if clone == 0 else -distance if other == 0 else abs(distance)) < GAP:
            return False
    return True


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _refine(
    single: np.ndarray, early: np.ndarray, points: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Alternate EM steps for the weights with moving each clone along the grid while the score rises."""
    points, weights = points.copy(), weights.copy()
    density, trial, spare = np.empty(single.shape[1]), np.empty(single.shape[1]), np.empty(single.shape[1])
    score = -1e300
    for _ in range(_MOST_ROUNDS):
        for step in range(4):
            if step:
                for i in range(len(density)):
                    trial[i] = 1 / density[i]
                weights[1] *= _dot(early, points[0] - FIRST_CLONAL, trial)
                for clone in range(len(points)):
                    weights[2 + clone] *= _dot(single, points[clone], trial)
                total = 0.0
                for part in range(1, len(weights)):
                    weights[part] += 1e-6
                    total += weights[part]
                for part in range(1, len(weights)):
                    weights[part] *= (1 - OUTLIERS) / total
            outliers, weight, row = weights[0], weights[1], points[0] - FIRST_CLONAL
            for i in range(len(density)):
                density[i] = outliers + weight * early[row, i]
            for clone in range(len(points)):
                weight, row = weights[2 + clone], points[clone]
                for i in range(len(density)):
                    density[i] += weight * single[row, i]
        before, score = score, _score(density, points[0])
        for clone in range(len(points)):
            for direction in (-1, 1):
                start = points[clone]
                while _allowed(points, clone, points[clone] + direction):
                    _move(density, single, points[clone], direction, weights[2 + clone], trial)
                    if clone == 0:
                        _move(trial, early, points[0] - FIRST_CLONAL, direction, weights[1], spare)
                        trial, spare = spare, trial
                    moved = _score(trial, points[0] + direction * (clone == 0))
                    if moved <= score:
                        break
                    score, density, trial = moved, trial, density
                    points[clone] += direction
                if points[clone] != start:  # the way back is known to be worse
                    break
        if score - before < 0.002:
            break
    return points, weights, score


@numba.njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _move(density: np.ndarray, grid: np.ndarray, point: int, direction: int, weight: float, into: np.ndarray) -> None:
    for i in range(len(density)):
        into[i] = density[i] + weight * (grid[point + direction, i] - grid[point, i])


@numba.njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _dot(grid: np.ndarray, point: int, values: np.ndarray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += grid[point, i] * values[i]
    return total


@numba.njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _score(density: np.ndarray, founding: int) -> float:
    # Densities lie between the outlier weight and about 1,000, so 64 can be multiplied for one logarithm.
    total = -0.5 * ((GRID[founding] - 1) / PURITY_ERROR) ** 2
    for start in range(0, len(density), 64):
        product = 1.0
        for i in range(np.uint64(start), np.uint64(min(start + 64, len(density)))):  # unsigned, or it is not vectorised
            product *= density[i]
        total += math.log(product)
    return total
