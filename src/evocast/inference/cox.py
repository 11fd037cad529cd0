"""Cox's partial likelihood with Efron's rule for ties and delayed entry, and its maximum under a ridge penalty."""

import math

import numba
import numpy as np

from evocast.data.outcome import Outcome
from evocast.inference.likelihood import ROUNDING, Fit, Likelihood
from evocast.vector_math import exp

Baseline = tuple[np.ndarray, np.ndarray]  # the times of events, and the cumulative hazard at each
_MOST_STEPS = 60
_MOST_COMPILED_WORK = 1e7  # patients times features squared, up to which the compiled Newton's method is quicker
_HIGHEST_RISK = 50
_MOSTLY_CANCELLED = 1e-5  # a running sum that subtraction has brought so low has lost too many digits


class PartialLikelihood(Likelihood):
    """Its `x` is centred, and its patients are in `Outcome.order`."""

    def __init__(self, x: np.ndarray, outcome: Outcome) -> None:
        order, self.outcome = outcome.in_order
        self.x = np.ascontiguousarray(x).take(order, axis=0)
        self.x -= np.ones(len(x), x.dtype) @ self.x / len(x)
        self._ones, self._nothing = np.ones(len(x)), np.empty((len(x), 0))

    def parts(self, risk: np.ndarray, x: np.ndarray | None = None) -> tuple[float, np.ndarray, np.ndarray]:
        """The log-likelihood, each patient's expected events, and at each event the mean `x` of those at risk."""
        return efron(self._nothing if x is None else x, risk, *self.outcome.arrays, self._ones)

    def residuals(self, risk: np.ndarray) -> tuple[float, np.ndarray]:
        value, expected, _ = self.parts(risk)
        return value, self.outcome.event - expected

    def curvature(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, expected, means = self.parts(risk, self.x)
        return np.maximum(expected, 0), means


def fit_cox(
    x: np.ndarray,
    outcome: Outcome,
    penalty: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
) -> Fit:
    """Maximise the log-likelihood less Σ penalty · β² / 2."""
    likelihood = PartialLikelihood(x, outcome)
    zeros = np.zeros(x.shape[1])
    start = zeros if start is None else start
    if x.size * x.shape[1] > _MOST_COMPILED_WORK:
        return likelihood.fit(start, penalty + zeros)
    return Fit(*newton(likelihood.x, *likelihood.outcome.arrays, penalty + zeros, start, 1e-12))


def fit_each_alone(x: np.ndarray, outcome: Outcome, penalty: float) -> np.ndarray:
    """The coefficient of each column in a model of its own."""
    likelihood, zero = PartialLikelihood(x, outcome), np.zeros(1)
    columns = np.ascontiguousarray(likelihood.x.T)[:, :, None]
    return np.array([newton(each, *likelihood.outcome.arrays, penalty + zero, zero, 1e-12)[0][0] for each in columns])


def cumulative_hazard(risk: np.ndarray, outcome: Outcome, stratum: int = 0) -> Baseline:
    """Breslow's, for a patient of one stratum with risk 0, at each time of an event."""
    rows = outcome.stratum == stratum
    members = outcome.take(rows)
    times, events, _ = members.risk_sets()
    at_risk = members.risk_sets(np.exp(risk[rows]))[2]
    return times[events > 0], (events[events > 0] / at_risk[events > 0]).cumsum()


def absolute_risk(
    times: np.ndarray,
    risk: np.ndarray,
    baseline: Baseline,
    competing_risk: np.ndarray | None = None,
    competing_baseline: Baseline | None = None,
) -> np.ndarray:
    """The probability of the event, by patient and time, from log hazard ratios and the `cumulative_hazard`.

    With those of a competing event too, it is the cumulative incidence, as in R's `survfit` of a multi-state `coxph`.
    """
    ratio = np.exp(np.minimum(risk, _HIGHEST_RISK))
    if competing_risk is None or competing_baseline is None:
        return -np.expm1(-np.outer(ratio, _hazard_at(baseline, times)))
    steps = baseline[0][baseline[0] <= np.max(times)]
    before = np.nextafter(steps, 0)
    hazards = np.array([_hazard_at(each, at) for each in (baseline, competing_baseline) for at in (before, steps)])
    other_ratio = np.exp(np.minimum(competing_risk, _HIGHEST_RISK))
    return _incidence(ratio, other_ratio, hazards, np.searchsorted(steps, times, side="right"))


def _hazard_at(baseline: Baseline, times: np.ndarray) -> np.ndarray:
    return np.append(0, baseline[1])[np.searchsorted(baseline[0], times, side="right")]


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _incidence(ratio: np.ndarray, other_ratio: np.ndarray, hazards: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """After each of `counts` steps. At each, the event takes its share of the fall in event-free survival."""
    own_before, own_after, other_before, other_after = hazards[0], hazards[1], hazards[2], hazards[3]
    incidence, gained = np.empty((len(ratio), len(counts))), np.zeros(len(own_before) + 1)
    for patient in range(len(ratio)):
        for step in range(len(own_before)):
            free = exp(-ratio[patient] * own_before[step] - other_ratio[patient] * other_before[step])
            own = ratio[patient] * (own_after[step] - own_before[step])
            both = own + other_ratio[patient] * (other_after[step] - other_before[step])
            gained[step + 1] = free * (1 - exp(-both)) * own / (both + 1e-300)
        for step in range(len(own_before)):
            gained[step + 1] += gained[step]
        for number in range(len(counts)):
            incidence[patient, number] = gained[counts[number]]
    return incidence


@numba.njit(cache=True, nogil=True, error_model="numpy")
def newton(
    x: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    limit: np.ndarray | None,
    penalty: np.ndarray,
    start: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Newton's method, halving any step that makes things worse. It stops when a step promises under `tolerance`."""
    ones, step = np.ones(len(x)), np.zeros(len(start))
    coefficients, best = start.copy(), -np.inf
    for _ in range(_MOST_STEPS):
        value, gradient, information = derivatives(x, x @ coefficients, time, event, stratum, limit, ones)
        penalised = value
        for j in range(len(start)):
            penalised -= penalty[j] * coefficients[j] ** 2 / 2
            gradient[j] -= penalty[j] * coefficients[j]
            information[j, j] += penalty[j]
        worse = not penalised >= best - 1e-9 - ROUNDING * abs(best)
        if not worse:
            best, step = penalised, _solve(information, gradient)
        promised = 0.0
        for j in range(len(start)):
            step[j] /= 1 + worse
            coefficients[j] += -step[j] if worse else step[j]
            promised += gradient[j] * step[j]
        if not worse and promised < tolerance:
            break
    return coefficients, value, information


@numba.njit(cache=True, nogil=True, error_model="numpy")
def derivatives(
    x: np.ndarray,
    risk: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    limit: np.ndarray | None,
    weight: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """With `weight`, each event's term of the gradient and the information is multiplied by that of its time."""
    value, expected, means = efron(x, risk, time, event, stratum, limit, weight)
    weighted, weighted_means, residual = np.empty_like(x), np.empty_like(means), np.empty(len(x))
    done = 0
    for patient in range(len(x)):
        residual[patient] = weight[patient] * event[patient] - expected[patient]
        for j in range(x.shape[1]):
            weighted[patient, j] = expected[patient] * x[patient, j]
        if event[patient]:
            for j in range(x.shape[1]):
                weighted_means[done, j] = weight[patient] * means[done, j]
            done += 1
    return value, residual @ x, weighted.T @ x - weighted_means.T @ means


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def efron(
    x: np.ndarray,
    risk: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    limit: np.ndarray | None,
    weight: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """For patients in `Outcome.order`; see `PartialLikelihood.parts`."""
    patients, features = x.shape
    highest = risk[0]
    for patient in range(patients):
        highest = max(highest, risk[patient])
    hazard, means = np.empty(patients), np.empty((event.sum(), features), x.dtype)
    for patient in range(patients):
        hazard[patient] = exp(risk[patient] - highest)
    jump, spared = np.zeros(patients), np.zeros(patients)
    sums, tied_sums = np.zeros(features), np.zeros(features)
    value = at_risk = tied = 0.0
    product, ties, done = 1.0, 0, 0
    largest = 0.0
    if limit is not None:  # numba compiles a version without these branches for outcomes without delayed entry
        first_leaving, next_leaving = _by_limit(limit, stratum)
    for patient in range(patients):
        if limit is not None:  # going back in time, those who had not yet entered leave the risk set
            other, largest = first_leaving[patient], max(largest, at_risk)
            while other >= 0:
                at_risk -= hazard[other]
                for j in range(features):
                    sums[j] -= hazard[other] * x[other, j]
                other = next_leaving[other]
            if at_risk < _MOSTLY_CANCELLED * largest:
                at_risk, largest = _sum_afresh(x, hazard, limit, patient, sums), 0.0
        at_risk += hazard[patient]
        for j in range(features):
            sums[j] += hazard[patient] * x[patient, j]
        ends_stratum = patient + 1 == patients or stratum[patient + 1] != stratum[patient]
        if event[patient]:
            ties, tied, value = ties + 1, tied + hazard[patient], value + risk[patient] - highest
            last_at_time = ends_stratum or time[patient + 1] != time[patient]
            if ties > 1 or not last_at_time:  # a lone event takes no share of these sums
                for j in range(features):
                    tied_sums[j] = hazard[patient] * x[patient, j] + (tied_sums[j] if ties > 1 else 0.0)
            if last_at_time:
                gone = 0.0
                for tie in range(ties):
                    share = tie / ties
                    inverse = 1 / (at_risk - share * tied)
                    product *= inverse
                    if not 1e-100 < product < 1e100:  # one logarithm serves many events
                        value, product = value + (math.log(product) if product < np.inf else -np.inf), 1.0
                    jump[patient] += weight[patient] * inverse
                    gone += weight[patient] * share * inverse
                    for j in range(features):
                        means[done, j] = (sums[j] - share * tied_sums[j]) * inverse
                    done += 1
                for other in range(patient + 1 - ties, patient + 1):
                    spared[other] = gone
                ties, tied = 0, 0.0
        if ends_stratum:
            at_risk, largest, sums[:] = 0.0, 0.0, 0
    cumulative = 0.0
    for patient in range(patients - 1, -1, -1):
        cumulative += jump[patient]
        if limit is not None:
            jump[patient] = cumulative
            if limit[patient] < patients and stratum[limit[patient]] == stratum[patient]:
                spared[patient] += jump[limit[patient]]  # the cumulative hazard before entry
        hazard[patient] *= cumulative - spared[patient]
        if patient and stratum[patient - 1] != stratum[patient]:
            cumulative = 0.0
    return value + math.log(product), hazard, means


@numba.njit(cache=True, nogil=True)
def _by_limit(limit: np.ndarray, stratum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Linked lists, which end in −1: the first patient whose limit is each position, and the next after each one."""
    first, following = np.full(len(limit), -1), np.full(len(limit), -1)
    for patient in range(len(limit)):
        place = limit[patient]
        if place < len(limit) and stratum[place] == stratum[patient]:
            first[place], following[patient] = patient, first[place]
    return first, following


@numba.njit(cache=True, nogil=True)
def _sum_afresh(x: np.ndarray, hazard: np.ndarray, limit: np.ndarray, position: int, sums: np.ndarray) -> float:
    """The hazard of the earlier patients who are at risk at a position. `sums` becomes that of hazard times `x`."""
    total, sums[:] = 0.0, 0
    for patient in range(position):
        if limit[patient] > position:
            total += hazard[patient]
            for j in range(len(sums)):
                sums[j] += hazard[patient] * x[patient, j]
    return total


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _solve(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """By Cholesky's method, which for a few features takes less time than a call of LAPACK."""
    size = len(vector)
    lower, solution = np.empty((size, size)), vector.copy()
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest / lower[j, j] if j < i else math.sqrt(max(rest, 1e-12))
        for k in range(i):
            solution[i] -= lower[i, k] * solution[k]
        solution[i] /= lower[i, i]
    for i in range(size - 1, -1, -1):
        solution[i] /= lower[i, i]
        for k in range(i):
            solution[k] -= lower[i, k] * solution[i]
    return solution
