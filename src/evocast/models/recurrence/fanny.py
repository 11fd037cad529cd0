"""FANNY (Kaufman and Rousseeuw 1990) with two clusters, membership exponent 1.2 and Euclidean distance.

With weights w = membership ** 1.2, it minimises the sum over clusters of Σ wᵢ wⱼ dᵢⱼ / (2 Σ wᵢ). Like R's
`cluster::fanny`, it starts with the two halves of the samples as the clusters, and updates one sample at a time.

Each update depends on the one before, so a single problem cannot be vectorised. Instead, many problems are solved at
once, one in each SIMD lane. Lanes are independent and no sum is reordered, so a partition is the same on any processor
and in any batch.
"""

import numba
import numpy as np

_LANES = 32
_MOST_SWEEPS = 500
_TOLERANCE = 1e-15  # of the objective, as in R
# A partition is final once every sample's margin is this many times the largest change in the last sweep.
_SAFETY = 3000.0
_INSIDE, _OUTSIDE = 0.9**1.2, 0.1**1.2
# The state is one flat array, because fixed offsets let the compiler vectorise. For each cluster and lane it holds
# Σ wᵢ (_MASS), Σ wᵢ wⱼ dᵢⱼ (_SPREAD) and the current sample's Σ wⱼ dᵢⱼ (_REACH). For each lane it then holds the last
# sweep's largest change in a weight (_MOVE), and the smallest difference between a sample's two weights (_MARGIN).
_MASS, _SPREAD, _REACH, _MOVE, _MARGIN, _END = (part * _LANES for part in (0, 2, 4, 6, 7, 8))
_kernel = numba.njit(cache=True, nogil=True, error_model="numpy")


@_kernel
def partitions(values: np.ndarray, datasets: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Cluster every dataset on every gene set.

    `values` has one row per gene. Each row of `datasets` lists samples, and each row of `sets` lists genes. The result
    is indexed by dataset, set and sample, and is true for the samples in the second cluster.
    """
    size, problems = datasets.shape[1], len(datasets) * len(sets)
    second = np.empty((problems, size), np.bool_)
    squares = np.empty((len(values), size * (size - 1) // 2))
    pairs = np.empty(squares.shape[1])
    distances = np.zeros((squares.shape[1] + 1, _LANES))  # the last row is a sample's distance to itself
    places = _places(size)
    weights, state = np.ones(places.shape[1] * 2 * _LANES), np.ones(_END)
    by_sample = weights.reshape(-1, 2, _LANES)
    problem, sweeps, objective = np.full(_LANES, -1), np.zeros(_LANES, np.int64), np.zeros(_LANES)
    started = finished = 0
    while finished < problems:
        for lane in range(_LANES):
            if problem[lane] < 0 and started < problems:
                if started % len(sets) == 0:
                    _square_differences(values, datasets[started // len(sets)], squares)
                _pair_distances(squares, sets[started % len(sets)], pairs)
                _start(pairs, size, distances, by_sample, state, lane)
                problem[lane], sweeps[lane], objective[lane] = started, 0, _objective(state, lane)
                started += 1
        _sweep(distances, places, weights, state)
        for lane in range(_LANES):
            if problem[lane] < 0:
                continue
            before, objective[lane] = objective[lane], _objective(state, lane)
            sweeps[lane] += 1
            moving = abs(objective[lane] - before) > _TOLERANCE * objective[lane]
            if not moving or _SAFETY * state[_MOVE + lane] < state[_MARGIN + lane] or sweeps[lane] == _MOST_SWEEPS:
                for sample in range(size):
                    second[problem[lane], sample] = by_sample[sample, 1, lane] > by_sample[sample, 0, lane]
                problem[lane] = -1
                finished += 1
    return second.reshape(len(datasets), len(sets), size)


@_kernel
def _places(size: int) -> np.ndarray:
    """The row of each pair's distance. Columns are padded to a multiple of four with the row of zeros."""
    places = np.full((size, (size + 3) // 4 * 4), size * (size - 1) // 2, np.uint32)
    for first in range(size):
        for other in range(first):
            places[first, other] = places[other, first] = first * (first - 1) // 2 + other
    return places


@_kernel
def _square_differences(values: np.ndarray, samples: np.ndarray, squares: np.ndarray) -> None:
    for gene in range(len(values)):
        chosen = values[gene][samples]
        for first in range(len(samples)):
            row = squares[gene, first * (first - 1) // 2 :]
            for other in range(first):
                row[other] = (chosen[first] - chosen[other]) ** 2


@_kernel
def _pair_distances(squares: np.ndarray, genes: np.ndarray, pairs: np.ndarray) -> None:
    pairs[:] = 0
    rest = len(genes) - len(genes) % 5
    for at in range(0, rest, 5):  # five at a time, since storing the total is what takes longest
        a, b, c = squares[genes[at]], squares[genes[at + 1]], squares[genes[at + 2]]
        d, e = squares[genes[at + 3]], squares[genes[at + 4]]
        for pair in range(len(pairs)):
            pairs[pair] += (a[pair] + b[pair]) + (c[pair] + d[pair]) + e[pair]
    for gene in genes[rest:]:
        a = squares[gene]
        for pair in range(len(pairs)):
            pairs[pair] += a[pair]
    for pair in range(len(pairs)):
        pairs[pair] = np.sqrt(pairs[pair])


@_kernel
def _start(
    pairs: np.ndarray, size: int, distances: np.ndarray, weights: np.ndarray, state: np.ndarray, lane: int
) -> None:
    half = size // 2
    for pair in range(len(pairs)):
        distances[pair, lane] = pairs[pair]
    early, late = np.zeros(size), np.zeros(size)  # each sample's distance to the later ones of each half
    for first in range(size):
        row, sums = pairs[first * (first - 1) // 2 :], early if first < half else late
        for other in range(first):
            sums[other] += row[other]
    for cluster, (a, b) in enumerate(((_INSIDE, _OUTSIDE), (_OUTSIDE, _INSIDE))):
        weights[:half, cluster, lane], weights[half:size, cluster, lane] = a, b
        state[_MASS + cluster * _LANES + lane] = half * a + (size - half) * b
        state[_SPREAD + cluster * _LANES + lane] = 2 * (
            a * a * early.sum() + a * b * late[:half].sum() + b * b * late[half:].sum()
        )


@_kernel
def _objective(state: np.ndarray, lane: int) -> float:
    other = _LANES + lane
    return (state[_SPREAD + lane] / state[_MASS + lane] + state[_SPREAD + other] / state[_MASS + other]) / 2


@_kernel
def _sweep(distances: np.ndarray, places: np.ndarray, weights: np.ndarray, state: np.ndarray) -> None:
    """Update every sample once, in every lane. `weights` is flattened in the order sample, cluster, lane."""
    for lane in range(_LANES):
        state[_MOVE + lane], state[_MARGIN + lane] = 0.0, 1.0
    for sample in range(len(places)):
        for lane in range(2 * _LANES):
            state[_REACH + lane] = 0.0
        for j in range(0, places.shape[1], 4):
            p0, p1, p2, p3 = places[sample, j], places[sample, j + 1], places[sample, j + 2], places[sample, j + 3]
            w = weights[j * 2 * _LANES :]
            for lane in range(_LANES):
                d0, d1, d2, d3 = distances[p0, lane], distances[p1, lane], distances[p2, lane], distances[p3, lane]
                first = (d0 * w[lane] + d1 * w[2 * _LANES + lane]) + (
                    d2 * w[4 * _LANES + lane] + d3 * w[6 * _LANES + lane]
                )
                second = (d0 * w[_LANES + lane] + d1 * w[3 * _LANES + lane]) + (
                    d2 * w[5 * _LANES + lane] + d3 * w[7 * _LANES + lane]
                )
                state[_REACH + lane] += first
                state[_REACH + _LANES + lane] += second
        own = weights[sample * 2 * _LANES :]
        for lane in range(_LANES):
            other = _LANES + lane
            mass0, mass1 = state[_MASS + lane], state[_MASS + other]
            reach0, reach1 = state[_REACH + lane], state[_REACH + other]
            # The distances to the two clusters, both multiplied by (mass0 · mass1)² to avoid two divisions.
            far0 = (reach0 * mass0 - state[_SPREAD + lane] / 2) * mass1 * mass1
            far1 = (reach1 * mass1 - state[_SPREAD + other] / 2) * mass0 * mass0
            ratio = max(min(far0, far1), 0.0) / max(far0, far1, 1e-300)
            larger = _larger_weight(ratio)
            smaller = larger * ratio**6
            new0, new1 = (larger, smaller) if far0 <= far1 else (smaller, larger)
            change0, change1 = new0 - own[lane], new1 - own[other]
            own[lane], own[other] = new0, new1
            state[_MASS + lane], state[_MASS + other] = mass0 + change0, mass1 + change1
            state[_SPREAD + lane] += 2 * change0 * reach0
            state[_SPREAD + other] += 2 * change1 * reach1
            state[_MOVE + lane] = max(state[_MOVE + lane], abs(change0 - change1))
            state[_MARGIN + lane] = min(state[_MARGIN + lane], larger - smaller)


@numba.njit(inline="always")
def _larger_weight(ratio: float) -> float:
    """(1 + ratio⁵) ** −1.2 to 12 digits, for a ratio of 0 to 1. A call of `pow` would not be vectorised."""
    fifth = ratio**5
    root = 0.99985 + fifth * (-0.195 + fifth * (0.0916 - 0.026 * fifth))  # near (1 + fifth) ** −0.2
    root *= 1.2 - 0.2 * (1 + fifth) * root**5  # Newton's steps
    root *= 1.2 - 0.2 * (1 + fifth) * root**5
    return root**6
