"""The neutral tail: mutations that arose as the tumour grew, and belong to no selected subclone.

Under neutral growth, the number of mutations above a frequency f is proportional to 1/f (Williams et al. 2016). So the
density of their CCFs falls as 1/f², between two ends that are fitted.
"""

import numba
import numpy as np

from evocast.clones.likelihood import GRID, LEAST_DETECTED, fill_detection
from evocast.clones.reads import Reads

# In hundredths of CCF. A narrower tail could not be told from a clone.
ENDS = np.array([(low, high) for high in (95, 80, 65, 50) for low in (1, *range(3, 15), 16) if 4 * low <= high])
_AT_ONCE = 32  # mutations, whose sums then stay in the processor's cache


def tail_likelihoods(reads: Reads, single: np.ndarray, purity: float, precision: float) -> np.ndarray:
    """By pair of `ENDS` and mutation, from the first of the likelihood grids, and on its scale."""
    return _tails(single, reads.depth, reads.limit, reads.per_copy(purity), precision)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _tails(
    single: np.ndarray, depth: np.ndarray, limit: np.ndarray, per_copy: np.ndarray, precision: float
) -> np.ndarray:
    """Most of a tail lies under the caller's limit, so each CCF counts by how often it is called at that locus."""
    tails, points = np.empty((len(ENDS), len(depth))), ENDS.max()
    reads, called = np.zeros((points + 1, _AT_ONCE)), np.zeros((points + 1, _AT_ONCE))  # sums up to each CCF
    chances = np.empty(points)
    for start in range(0, len(depth), _AT_ONCE):
        count = min(_AT_ONCE, len(depth) - start)
        for i in range(count):
            fill_detection(GRID[:points], limit[start + i], depth[start + i], per_copy[start + i], precision, chances)
            for point in range(points):
                called[point + 1, i] = chances[point]
        for point in range(points):
            density, likelihoods = 1 / GRID[point] ** 2, single[point, start:]
            for i in range(count):
                chance = called[point + 1, i]
                reads[point + 1, i] = reads[point, i] + density * likelihoods[i] * max(chance, LEAST_DETECTED)
                called[point + 1, i] = called[point, i] + density * chance
        for tail in range(len(ENDS)):
            low, high, own = ENDS[tail, 0] - 1, ENDS[tail, 1], tails[tail, start:]
            for i in range(count):
                own[i] = (reads[high, i] - reads[low, i]) / (called[high, i] - called[low, i] + 1e-9)
    return tails
