"""The regression that an outcome calls for: Cox's for a time to an event, and logistic for a label.

Tests of markers see an outcome only through `regress` and `ScoreTests`, which run hundreds of times a test.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, fit_cox
from evocast.inference.likelihood import ROUNDING, Fit
from evocast.inference.logistic import LogisticLikelihood

# Keeps a coefficient finite under separation, and moves an ordinary one by about a millionth.
SLIGHT_PENALTY = 1e-4
_MOST_STEPS = 60
_CLOSE_ENOUGH = 1e-4  # in log-likelihood, for choosing among columns


def regress(
    x: np.ndarray, outcome: Outcome, penalty: np.ndarray | float = SLIGHT_PENALTY, start: np.ndarray | None = None
) -> Fit:
    """Log hazard ratios or log odds ratios, with a baseline for each stratum, under a ridge penalty."""
    if not outcome.binary:
        return fit_cox(x, outcome, penalty, start)
    return _logistic(x, outcome, penalty, start)


class ScoreTests:
    """Tests of adding one column of `x` at a time to a model of some others."""

    def __init__(self, x: np.ndarray, outcome: Outcome) -> None:
        self._pool = LogisticLikelihood(x, outcome) if outcome.binary else PartialLikelihood(x, outcome)
        self._squares = self._pool.x**2

    def of(self, columns: Sequence[int], start: np.ndarray) -> "Additions":
        """Fit the model of these columns, and test the addition of every column without fitting any."""
        pool, x = self._pool, self._pool.x.take(np.array(columns, int), axis=1)
        coefficients = pool.of(x).maximum(start, np.full(len(start), SLIGHT_PENALTY)) if len(start) else start
        (value, residuals), (weights, means) = pool.residuals(x @ coefficients), pool.curvature(x @ coefficients)
        shared = (x.T * weights) @ pool.x - means[:, columns].T @ means
        own = weights @ self._squares - np.einsum("ij,ij->j", means, means)
        solved = np.linalg.solve(shared[:, columns] + SLIGHT_PENALTY * np.eye(len(start)), shared)
        left = own - (shared * solved).sum(axis=0)
        statistics = (residuals @ pool.x) ** 2 / np.where(left > 1e-3 * own + 1e-9, left, np.inf)

        def fitted_with(column: int) -> tuple[float, np.ndarray]:
            wider, places = pool.of(np.column_stack([x, pool.x[:, column]])), [*columns, column]
            information = np.vstack([shared[:, places], np.append(shared[:, column], own[column])])
            penalty = np.full(len(places), SLIGHT_PENALTY)
            found = wider.maximum(np.append(coefficients, 0), penalty, information=information, tolerance=_CLOSE_ENOUGH)
            return 2 * (wider.value(found) - value), found

        return Additions(coefficients, statistics, fitted_with)


class Additions(NamedTuple):
    """A fitted model, and what each further column would add to it."""

    coefficients: np.ndarray
    statistics: np.ndarray  # the chi-square of each column's score test
    fitted_with: Callable[[int], tuple[float, np.ndarray]]  # the likelihood-ratio chi-square and the coefficients


def effective_events(outcome: Outcome) -> int:
    """What limits the size of a model: the events, or the patients of the smaller class."""
    return min(outcome.events, len(outcome) - outcome.events) if outcome.binary else outcome.events


def _logistic(x: np.ndarray, outcome: Outcome, penalty: np.ndarray | float, start: np.ndarray | None) -> Fit:
    """Newton's method, halving any step that makes things worse."""
    size, design = x.shape[1], np.hstack([x, outcome.stratum[:, None] == np.unique(outcome.stratum)])
    penalties, coefficients = np.full(design.shape[1], SLIGHT_PENALTY), np.zeros(design.shape[1])
    penalties[:size] = penalty
    if start is not None:
        coefficients[:size] = start
    best, step = -np.inf, np.zeros(len(coefficients))
    for _ in range(_MOST_STEPS):
        odds = design @ coefficients
        normaliser = np.logaddexp(0, odds)
        value, probability = outcome.label @ odds - normaliser.sum(), np.exp(odds - normaliser)
        if (penalised := value - penalties @ coefficients**2 / 2) < best - 1e-9 - ROUNDING * abs(best):
            step /= 2
            coefficients -= step
            continue
        gradient = (outcome.label - probability) @ design - penalties * coefficients
        information = (design.T * (probability * (1 - probability))) @ design + np.diag(penalties)
        best, step = penalised, np.linalg.solve(information, gradient)
        if gradient @ step < 1e-12:
            break
        coefficients += step
    shared = information[size:, :size]
    profiled = information[:size, :size] - shared.T @ np.linalg.solve(information[size:, size:], shared)
    return Fit(coefficients[:size], value, profiled)
