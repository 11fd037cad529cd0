"""The concordance index."""

from typing import NamedTuple

import numba
import numpy as np

from evocast.data.outcome import Outcome

_MOST_COMPARED, _BINS = 600, 64


class Pairs(NamedTuple):
    """The comparable pairs of an outcome: each event, with the patients of its stratum who were still at risk.

    `rows` lists the patients by falling time. Each row of `ranges` has three positions in that list (the patient with
    the event, then the first and the end of those who outlived it) and a sign. With delayed entry, the patients are
    listed a second time, by falling entry, and ranges with the sign −1 take away those who had not yet entered.
    """

    rows: np.ndarray
    ranges: np.ndarray

    @property
    def number(self) -> int:
        return int((self.ranges[:, 2] - self.ranges[:, 1]) @ self.ranges[:, 3])


def concordance(outcome: Outcome, risk: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The share of comparable pairs in which the higher risk has the earlier event; NaN if there are none.

    As in R's survival package: tied risks count a half, two events at one time are not comparable, a patient
    censored at the time of an event outlived it, and one who entered then or later is not compared with it.
    A competing event counts as censoring. A pair has the weight of its event.
    """
    rows, ranges = comparable(outcome)
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    return concordances(np.asarray(risk, float)[rows][None], ranges, weights)[0]


def comparable(outcome: Outcome) -> Pairs:
    order = outcome.order()
    time, stratum = outcome.time[order], outcome.stratum[order]
    ranges = _outlived(time, outcome.event[order], stratum)
    if not outcome.has_entry:
        return Pairs(order, ranges)
    by_entry, absent = np.lexsort((-outcome.entry, outcome.stratum)), ranges.copy()
    for first in np.unique(ranges[:, 1]):
        own, entries = ranges[:, 1] == first, outcome.entry[by_entry[stratum == stratum[first]]]
        absent[own, 2] = first + np.searchsorted(-entries, -time[ranges[own, 0]], side="right")
    absent[:, 1:3] += len(order)
    absent[:, 3] = -1
    return Pairs(np.concatenate([order, by_entry]), np.concatenate([ranges, absent]))


@numba.njit(cache=True, nogil=True)
def _outlived(time: np.ndarray, event: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """The ranges of `Pairs`, for patients in `Outcome.order` who all entered at time 0."""
    ranges = np.ones((event.sum(), 4), np.int64)
    first = last = done = 0
    for patient in range(len(time)):
        if patient and stratum[patient] != stratum[patient - 1]:
            first = last = patient
        elif patient and not (event[patient - 1] and time[patient - 1] == time[patient]):
            last = patient
        if event[patient]:
            ranges[done, 0], ranges[done, 1], ranges[done, 2] = patient, first, last
            done += 1
    return ranges


@numba.njit(cache=True, nogil=True)
def concordances(risks: np.ndarray, ranges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each row of risks, whose columns are the `rows` of `Pairs`.

    Comparing every pair in vector registers is quickest for a few hundred patients.
    """
    scores, halves = np.full(len(risks), np.nan), np.empty(len(ranges))
    counted = weights[ranges[:, 0]] * ranges[:, 3]
    pairs = (counted * (ranges[:, 2] - ranges[:, 1])).sum()
    for row in range(len(risks) if pairs > 1e-9 else 0):
        if risks.shape[1] > _MOST_COMPARED:
            _count_by_bins(risks[row], ranges, halves)
        else:
            for number in range(len(ranges)):
                halves[number] = _halves(
                    risks[row], ranges[number, 1], ranges[number, 2], risks[row, ranges[number, 0]]
                )
        agreeing = 0.0
        for number in range(len(ranges)):
            agreeing += counted[number] * halves[number] / 2
        scores[row] = agreeing / pairs
    return scores


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"}, forceinline=True)
def _halves(risks: np.ndarray, first: int, last: int, own: float) -> float:
    """Two for each risk below `own`, and one for each equal to it, counted in the risks' own width."""
    one, zero = risks.dtype.type(1), risks.dtype.type(0)
    total = zero
    for other in range(np.uint64(first), np.uint64(last)):
        total += (one if risks[other] < own else zero) + (one if risks[other] <= own else zero)
    return total


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _count_by_bins(risks: np.ndarray, ranges: np.ndarray, halves: np.ndarray) -> None:
    """Only risks in the event's own bin are compared one by one. Those in lower bins are known by their number."""
    mean, spread = _mean_and_spread(risks)
    scale, bins = _BINS / 5 / (spread + 1e-30), np.empty(len(risks), np.uint32)
    for patient in range(len(risks)):
        bins[patient] = np.int32(min(max((risks[patient] - mean) * scale + _BINS / 2, 0.0), _BINS - 1.0)) & (_BINS - 1)
    starts, sizes, held = np.zeros(_BINS + 1, np.uint32), np.zeros(_BINS, np.uint32), np.empty_like(risks)
    for patient in range(len(risks)):
        starts[bins[patient] + np.uint32(1)] += 1
    for each in range(_BINS):
        starts[each + 1] += starts[each]
    first = entered = 0
    for number in range(len(ranges)):
        if ranges[number, 1] != first:  # another stratum
            first = entered = ranges[number, 1]
            sizes[:] = 0
        for other in range(np.uint64(entered), np.uint64(ranges[number, 2])):
            own = bins[other]
            held[starts[own] + sizes[own]] = risks[other]
            sizes[own] += 1
        entered, own, below = ranges[number, 2], bins[ranges[number, 0]], np.uint32(0)
        for each in range(_BINS):
            below = np.uint32(below + (sizes[each] if np.uint32(each) < own else np.uint32(0)))
        halves[number] = 2 * below + _halves(held, starts[own], starts[own] + sizes[own], risks[ranges[number, 0]])


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"})
def _mean_and_spread(values: np.ndarray) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(values)):
        total, squares = total + (values[i] - values[0]), squares + (values[i] - values[0]) ** 2
    return values[0] + total / len(values), np.sqrt(abs(squares / len(values) - (total / len(values)) ** 2))
