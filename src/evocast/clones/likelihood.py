"""The beta-binomial likelihood of each mutation's reads, on a grid of cancer cell fractions (CCF)."""

import math

import numba
import numpy as np

GRID = np.arange(1, 131) / 100  # past 1, since the given purity may be too low
FIRST_CLONAL = int(np.searchsorted(GRID, 0.75))
_ERROR_RATE = 0.001
_HIGHEST_READ_LIMIT = 5
_HIGHEST_VAF_LIMIT = 0.05
_LEAST_DETECTED = 0.2  # bounds the correction, since callers' limits are not sharp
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
            called += _detected(limit[i], depth[i], per_copy[i] * GRID[middle], precision)
        low, high = (low, middle) if called >= power * len(depth) else (middle, high)
    return GRID[high]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def log_likelihood(alt: float, depth: float, vaf: float, precision: float) -> float:
    """Of the reads, up to the binomial coefficient and to `log_rising(precision, depth)`."""
    vaf = min(max(vaf, _ERROR_RATE), 1 - 10 * _ERROR_RATE)
    return log_rising(precision * vaf, alt) + log_rising(precision * (1 - vaf), depth - alt)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def log_rising(x: float, n: float) -> float:
    """log Γ(x + n) − log Γ(x) for a whole n, to 1e-10. It takes a fraction of the time of two calls of lgamma."""
    product = 1.0
    while n > 0 and (x < 10 or n < 12):
        product, x, n = product * x, x + 1, n - 1
    total = math.log(product) if product != 1 else 0.0
    if n > 0:  # Stirling's series
        total += (x + n - 0.5) * math.log(x + n) - (x - 0.5) * math.log(x) - n + _stirling(x + n) - _stirling(x)
    return total


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _stirling(x: float) -> float:
    inverse = 1 / x
    return inverse * (1 / 12 - inverse * inverse * (1 / 360 - inverse * inverse / 1260))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _detected(limit: float, depth: float, vaf: float, precision: float) -> float:
    """The chance of at least `limit` variant reads."""
    if limit < 1 or limit > depth:
        return 1.0 * (limit < 1)
    vaf = min(max(vaf, _ERROR_RATE), 1 - 10 * _ERROR_RATE)
    a, b = precision * vaf, precision * (1 - vaf)
    term, missed = math.exp(log_rising(b, depth) - log_rising(precision, depth)), 0.0
    for reads in range(int(limit)):
        missed += term
        term *= (depth - reads) * (reads + a) / ((reads + 1) * (depth - reads - 1 + b))
    return 1 - missed


@numba.njit(cache=True, nogil=True)
def likelihood_grids(
    alt: np.ndarray,
    depth: np.ndarray,
    limit: np.ndarray,
    per_copy: np.ndarray,
    most_copies: np.ndarray,
    gained: np.ndarray,
    grid: np.ndarray,
    first_clonal: int,
    precision: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Likelihoods by grid point and mutation, relative to that of a VAF drawn uniformly.

    The first has the mutation on one copy. The second has it arise before any gain of its allele: with
    probability `gained` it is then on 2 to `most_copies` copies. That needs a clonal mutation, so the
    second is filled from `first_clonal` on.

    Both are conditional on `limit` variant reads. Otherwise a small clone, of which only the luckier
    mutations are called, would look larger than it is.
    """
    single = np.empty((len(grid), len(alt)))
    early = np.empty((len(grid) - first_clonal, len(alt)))
    for i in range(len(alt)):
        uniform = math.lgamma(alt[i] + 1) + math.lgamma(depth[i] - alt[i] + 1) - math.lgamma(depth[i] + 2)
        uniform += log_rising(precision, depth[i])
        for point in range(len(grid)):
            single[point, i] = math.exp(
                log_likelihood(alt[i], depth[i], per_copy[i] * grid[point], precision) - uniform
            )
        for point in range(len(grid)):
            detected = _detected(limit[i], depth[i], per_copy[i] * grid[point], precision)
            if detected > 0.999:
                break
            single[point, i] /= max(detected, _LEAST_DETECTED)
        tried = min(int(most_copies[i]) - 1, _MOST_COPIES)
        for point in range(first_clonal, len(grid)):
            multiple = 0.0
            for step in range(tried):
                copies = most_copies[i] - step * (most_copies[i] - 1) / tried
                vaf = per_copy[i] * grid[point] * copies
                multiple += math.exp(log_likelihood(alt[i], depth[i], vaf, precision) - uniform) / tried
            share = gained[i] if tried else 0.0
            early[point - first_clonal, i] = share * multiple + (1 - share) * single[point, i]
    return single, early
