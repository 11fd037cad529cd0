"""The beta-binomial likelihood of each mutation's reads, on a grid of cancer cell fractions (CCF)."""

import math

import numba
import numpy as np

from evocast.vector_math import exp, log

GRID = np.arange(1, 131) / 100  # past 1, since the given purity may be too low
FIRST_CLONAL = int(np.searchsorted(GRID, 0.75))
_ERROR_RATE = 0.001
_HIGHEST_READ_LIMIT = 5
_HIGHEST_VAF_LIMIT = 0.05
LEAST_DETECTED = 0.2  # bounds the correction, since callers' limits are not sharp
_POINTS_AT_ONCE = 32
_LOPSIDED = 0.1  # the weight of a multiplicity that needs 3+1 or 4+0 copies, say, beside one that needs 2+2
_MOST_COPIES = 8  # multiplicities tried; beyond this they are spread evenly


def vaf_per_copy(purity: float, tumour_copies: np.ndarray, normal_copies: np.ndarray) -> np.ndarray:
    """The VAF of a mutation on one copy in every tumour cell."""
    return purity / (purity * tumour_copies + (1 - purity) * normal_copies)


def detection_limits(alt: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The fewest variant reads with which each mutation would have been called.

    The tumour's own lowest count and VAF show its caller's limits, unless they are higher than callers go.
    """
    lowest_vaf = min((alt / depth).min(), _HIGHEST_VAF_LIMIT)
    return np.maximum(min(alt.min(), _HIGHEST_READ_LIMIT), np.ceil(lowest_vaf * depth - 1e-9))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def detectable_ccf(depth: np.ndarray, limit: np.ndarray, per_copy: np.ndarray, precision: float, power: float) -> float:
    """The lowest CCF on the grid at which that share of single-copy mutations at these loci would be called."""
    low, high = -1, len(GRID) - 1
    while high - low > 1:
        middle, called = (low + high) // 2, 0.0
        for i in range(len(depth)):
            vaf = per_copy[i] * GRID[middle]
            none = likelihood(0.0, depth[i], vaf, precision, log_rising(precision, depth[i]))
            called += detected(limit[i], depth[i], vaf, precision, none)
        low, high = (low, middle) if called >= power * len(depth) else (middle, high)
    return GRID[high]


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=True)
def likelihood(alt: float, depth: float, vaf: float, precision: float, log_unit: float) -> float:
    """Γ(a + alt) Γ(b + ref) / (Γ(a) Γ(b)), in units of exp(`log_unit`), to a relative 1e-9.

    With the unit `log_rising(precision, depth)`, it is the chance of the reads in one given order.
    """
    a, b = _shapes(vaf, precision)
    ref = depth - alt
    logs = _stirling(a + alt) - _stirling(a) + _stirling(b + ref) - _stirling(b)
    return exp(logs - log_unit) * (_rising(a) * _rising(b) / (_rising(a + alt) * _rising(b + ref)))


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=True)
def log_rising(x: float, n: float) -> float:
    """log Γ(x + n) − log Γ(x)."""
    return _stirling(x + n) - _stirling(x) + log(_rising(x) / _rising(x + n))


@numba.njit(cache=True, nogil=True, forceinline=True)
def _shapes(vaf: float, precision: float) -> tuple[float, float]:
    vaf = min(max(vaf, _ERROR_RATE), 1 - 10 * _ERROR_RATE)
    return precision * vaf, precision * (1 - vaf)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=True)
def _stirling(x: float) -> float:
    """log Γ(x + 6), less a constant. From 6 on, Stirling's series is good to 1e-10."""
    x, inverse = x + 6, 1 / (x + 6)
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680))))
    return (x - 0.5) * log(x) - x + series


@numba.njit(cache=True, nogil=True, fastmath={"contract"}, forceinline=True)
def _rising(x: float) -> float:
    """Γ(x + 6) / Γ(x)."""
    ends = x * (x + 5)
    return ends * (ends + 4) * (ends + 6)


@numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True)
def detected(limit: float, depth: float, vaf: float, precision: float, none: float) -> float:
    """The chance of at least `limit` variant reads, from the chance of `none`."""
    if limit < 1 or limit > depth:
        return 1.0 * (limit < 1)
    (a, b), term, missed = _shapes(vaf, precision), none, 0.0
    for reads in range(int(limit)):
        missed += term
        term *= (depth - reads) * (reads + a) / ((reads + 1) * (depth - reads - 1 + b))
    return 1 - missed


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _fill_likelihoods(
    grid: np.ndarray, alt: float, depth: float, per_copy: float, precision: float, log_unit: float, into: np.ndarray
) -> None:
    for point in range(len(grid)):
        into[point] = likelihood(alt, depth, per_copy * grid[point], precision, log_unit)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def fill_detection(
    grid: np.ndarray, limit: float, depth: float, per_copy: float, precision: float, into: np.ndarray
) -> int:
    """Put the chance of `detected` at each CCF `into` an array. Returns the first point at which it is above 0.999.

    All later points get the chance of that one.
    """
    unit = log_rising(precision, depth)
    for start in range(0, len(grid), _POINTS_AT_ONCE):
        points, chances = grid[start : start + _POINTS_AT_ONCE], into[start : start + _POINTS_AT_ONCE]
        _fill_likelihoods(points, 0.0, depth, per_copy, precision, unit, chances)
        for point in range(len(points)):
            chances[point] = detected(limit, depth, per_copy * points[point], precision, chances[point])
            if chances[point] > 0.999:
                into[start + point :] = chances[point]
                return start + point
    return len(grid)


@numba.njit(cache=True, nogil=True)
def multiplicities_tried(most: float) -> int:
    return min(int(most) - 1, _MOST_COPIES)


@numba.njit(cache=True, nogil=True)
def multiplicity(step: int, most: float, likely: float) -> tuple[float, float]:
    """One of the numbers of copies, from `most` down to 2, that a gain may have left a mutation on, and its prior.

    Numbers above `likely` need a lopsided gain, and get less weight.
    """
    tried = multiplicities_tried(most)
    copies, total = most - step * (most - 1) / tried, 0.0
    for other in range(tried):
        total += _LOPSIDED if most - other * (most - 1) / tried > likely else 1.0
    return copies, (_LOPSIDED if copies > likely else 1.0) / total


@numba.njit(cache=True, nogil=True)
def likelihood_grids(
    alt: np.ndarray,
    depth: np.ndarray,
    limit: np.ndarray,
    per_copy: np.ndarray,
    most_copies: np.ndarray,
    likely_copies: np.ndarray,
    gained: np.ndarray,
    grid: np.ndarray,
    first_clonal: int,
    precision: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Likelihoods by grid point and mutation, relative to that of a VAF drawn uniformly.

    The first has the mutation on one copy. The second has it arise before any gain of its allele: with
    probability `gained` it is then on 2 to `most_copies` copies, as `multiplicity` weighs them. That needs a clonal
    mutation, so the second is filled from `first_clonal` on.

    Both are conditional on `limit` variant reads. Otherwise a small clone, of which only the luckier
    mutations are called, would look larger than it is.
    """
    single = np.empty((len(grid), len(alt)))
    early = np.empty((len(grid) - first_clonal, len(alt)))
    own, other = np.empty(len(grid)), np.empty(len(grid))
    for i in range(len(alt)):
        unit = log_rising(precision, depth[i])
        uniform = unit + math.lgamma(alt[i] + 1) + math.lgamma(depth[i] - alt[i] + 1) - math.lgamma(depth[i] + 2)
        _fill_likelihoods(grid, alt[i], depth[i], per_copy[i], precision, uniform, own)
        for point in range(fill_detection(grid, limit[i], depth[i], per_copy[i], precision, other)):
            own[point] /= max(other[point], LEAST_DETECTED)
        for point in range(len(grid)):
            single[point, i] = own[point]
        tried, clonal = multiplicities_tried(most_copies[i]), own[first_clonal:]
        clonal *= 1 - gained[i] * (tried > 0)
        for step in range(tried):
            copies, weight = multiplicity(step, most_copies[i], likely_copies[i])
            _fill_likelihoods(grid[first_clonal:], alt[i], depth[i], per_copy[i] * copies, precision, uniform, other)
            for point in range(len(clonal)):
                clonal[point] += gained[i] * weight * other[point]
        for point in range(len(clonal)):
            early[point, i] = clonal[point]
    return single, early
