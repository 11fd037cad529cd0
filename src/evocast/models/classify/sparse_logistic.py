"""The path of ℓ1-penalised logistic regression, and stability selection along it."""

import numba
import numpy as np

TOLERANCE = 1e-7  # on a coefficient's squared change times its curvature, as in glmnet
_ENTERING_AT_ONCE = 24
_LANES = 16  # short loops are padded with zeros to a multiple of this, so that they run in vector registers
_LONGEST_STEP = 4.0  # in a patient's log odds; the quadratic approximation holds no further

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_kernel
def stability(
    x: np.ndarray, label: np.ndarray, bootstraps: np.ndarray, fractions: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Count, for each feature, the bootstrap samples whose path selects it, and the steps of all paths that do.

    `bootstraps` has one row per bootstrap sample, with the number of times that each patient was drawn.
    """
    runs, steps = np.zeros(x.shape[1], np.int64), np.zeros(x.shape[1], np.int64)
    for number in range(len(bootstraps)):
        path = lasso_path(x, label, bootstraps[number], fractions, most, TOLERANCE)
        own = np.zeros(x.shape[1], np.int64)
        for step in range(len(path)):
            for j in range(len(own)):
                own[j] += path[step, j] != 0
        for j in range(len(own)):
            runs[j] += own[j] > 0
            steps[j] += own[j]
    return runs, steps


@_kernel
def lasso_path(
    x: np.ndarray, label: np.ndarray, counts: np.ndarray, fractions: np.ndarray, most: int, tolerance: float
) -> np.ndarray:
    """A row of coefficients for each λ: the minimum of the mean log loss + λ Σ |β|, with a free intercept.

    λ falls through `fractions` of the smallest that selects nothing, until `most` features are selected; later rows
    repeat that one. `x` is float32 and is not standardised here, so a column scaled by W has the penalty λ / W.
    A proximal Newton method runs on the few features that are near entry, and all are checked before λ moves on.
    """
    rows = np.flatnonzero(counts)
    n, width = -(-len(rows) // _LANES) * _LANES, x.shape[1]
    room = min(width, n + 2 * _ENTERING_AT_ONCE) + 1
    share, y, residual, curvature, odds = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    total, mean = counts.sum(), 0.0
    for i in range(len(rows)):
        share[i], y[i] = counts[rows[i]] / total, label[rows[i]]
        mean += share[i] * y[i]
    # The working set: place 0 is the intercept.
    members, beta, columns = np.zeros(room, np.int64), np.zeros(room), np.empty((room, n))
    size, beta[0] = np.int64(1), np.log(mean / (1 - mean))
    for i in range(n):
        columns[0, i], odds[i] = 1.0, beta[0]
    _update(odds, y, share, residual, curvature)
    pull, path = np.empty(width, np.float32), np.zeros((len(fractions), width))
    largest = _pulls(x, rows, residual, members, size, pull)

    for number in range(len(fractions)):
        penalty = largest * fractions[number]
        for attempt in range(1000 if size <= most and largest > 1e-7 else 0):
            before, size = size, _admit(x, rows, pull, penalty, members, beta, columns, size)
            if attempt and size == before:
                break
            _solve(columns, size, beta, penalty, tolerance, odds, y, share, residual, curvature)
            _pulls(x, rows, residual, members, size, pull)
            size = _dismiss(members, beta, columns, size)
        for place in range(1, size):
            path[number, members[place]] = beta[place]
    return path


@_kernel
def _update(odds: np.ndarray, y: np.ndarray, share: np.ndarray, residual: np.ndarray, curvature: np.ndarray) -> None:
    for i in range(len(odds)):
        chance = 1 / (1 + np.exp(min(-odds[i], 50.0)))
        residual[i], curvature[i] = share[i] * (y[i] - chance), share[i] * max(chance * (1 - chance), 1e-5)


@_kernel
def _pulls(
    x: np.ndarray, rows: np.ndarray, residual: np.ndarray, members: np.ndarray, size: int, pull: np.ndarray
) -> float:
    """Put the absolute gradient of each feature outside the working set in `pull`, and return the largest."""
    for j in range(len(pull)):
        pull[j] = 0
    for i in range(len(rows)):
        row, weight = x[rows[i]], np.float32(residual[i])
        for j in range(len(pull)):
            pull[j] += weight * row[j]
    for place in range(1, size):
        pull[members[place]] = 0
    largest = np.float32(0)
    for j in range(len(pull)):
        pull[j] = abs(pull[j])
        largest = max(largest, pull[j])
    return float(largest)


@_kernel
def _admit(
    x: np.ndarray,
    rows: np.ndarray,
    pull: np.ndarray,
    penalty: float,
    members: np.ndarray,
    beta: np.ndarray,
    columns: np.ndarray,
    size: int,
) -> int:
    """Add to the working set the features with the largest gradients, of those that exceed the penalty."""
    end = size
    for j in range(len(pull)):
        if pull[j] > penalty:
            place = end
            if end < min(size + _ENTERING_AT_ONCE, len(members)):
                end += 1
            else:
                place -= 1
                if place < size or pull[members[place]] >= pull[j]:
                    continue
            while place > size and pull[members[place - 1]] < pull[j]:
                members[place] = members[place - 1]
                place -= 1
            members[place] = j
    for place in range(size, end):
        beta[place] = 0.0
        for i in range(columns.shape[1]):
            columns[place, i] = x[rows[i], members[place]] if i < len(rows) else 0.0
    return end


@_kernel
def _dismiss(members: np.ndarray, beta: np.ndarray, columns: np.ndarray, size: int) -> int:
    for place in range(size - 1, 0, -1):
        if beta[place] == 0:
            size -= 1
            members[place], beta[place] = members[size], beta[size]
            for i in range(columns.shape[1]):
                columns[place, i] = columns[size, i]
    return size


@_kernel
def _solve(
    columns: np.ndarray,
    size: int,
    beta: np.ndarray,
    penalty: float,
    tolerance: float,
    odds: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    residual: np.ndarray,
    curvature: np.ndarray,
) -> None:
    """Take Newton steps on the working set, each by coordinate descent. The Hessian is recomputed if progress slows."""
    n, lanes = len(odds), -(-size // _LANES) * _LANES
    slope, target, scratch, weighted = np.zeros(lanes), np.empty(size), np.empty(n), np.zeros((lanes, n))
    information, moved, renew = np.empty((size, lanes)), np.inf, True
    for _ in range(100):
        for a in range(size):
            total = 0.0
            for i in range(n):
                total += columns[a, i] * residual[i]
            slope[a], target[a] = total, beta[a]
        if renew:
            for a in range(size):
                for i in range(n):
                    weighted[a, i] = columns[a, i] * curvature[i]
            np.dot(columns[:size], weighted.T, information)
        first, enough = 0.0, tolerance
        for sweep in range(1000):
            largest = 0.0
            for a in range(size):
                own = information[a, a]
                force = slope[a] + own * target[a]
                limit = penalty if a else 0.0
                new = (force - min(max(force, -limit), limit)) * (1 / own)
                change = new - target[a]
                if change != 0:
                    target[a], largest = new, max(largest, own * change * change)
                    for b in range(lanes):
                        slope[b] -= change * information[a, b]
            if not sweep:
                first, enough = largest, max(tolerance, largest * 1e-3)
            if largest < enough:
                break
        for i in range(n):
            scratch[i] = 0.0
        for a in range(size):
            change = target[a] - beta[a]
            for i in range(n):
                scratch[i] += change * columns[a, i]
        reach = _LONGEST_STEP
        for i in range(n):
            reach = max(reach, abs(scratch[i]))
        length = _LONGEST_STEP / reach * (0.5 if first > moved else 1.0)
        for a in range(size):
            beta[a] = target[a] if length == 1 else beta[a] + length * (target[a] - beta[a])
        for i in range(n):
            odds[i] += length * scratch[i]
        _update(odds, y, share, residual, curvature)
        if first < tolerance:
            return
        moved, renew = first, first > 0.1 * moved
