"""Scores that allow for censoring by weighting each patient with the inverse chance of being under observation."""

from collections.abc import Callable

import numpy as np

from evocast.data.outcome import Outcome
from evocast.models.concordance import concordance

Weights = Callable[[np.ndarray], np.ndarray]


def censoring_weights(training: Outcome) -> Weights:
    """1 / G just before each time, from the Kaplan-Meier curve G of censoring; 0 once nobody is followed.

    A competing event is not censoring, and at a tie events come first. With delayed entry, G(t) is the chance of having
    entered and not been censored: the number at risk, over the number expected if everyone were always observed.
    """
    times, ended, at_risk = training.risk_sets()
    ended = ended + training.as_competing().risk_sets()[1] if training.has_competing else ended
    if training.has_entry:
        # Nelson and Aalen's estimate, since Kaplan and Meier's can fall to 0 while few have entered.
        expected = len(training) * np.exp(-np.append(0, np.cumsum(ended / at_risk)))
        return lambda time: _ratio(expected[np.searchsorted(times, time)], training.at_risk(time))
    censored = at_risk - ended - np.append(at_risk[1:], 0)
    inverse = _ratio(1, np.append(1, np.cumprod(1 - censored / np.maximum(at_risk - ended, 1))))
    return lambda time: inverse[np.searchsorted(times, time)]


def status_weights(outcome: Outcome, weights: Weights, times: np.ndarray) -> np.ndarray:
    """By patient and time, the weight of one whose status then is known; 0 if censored before or not yet entered.

    A patient who is censored at that very time is known to be event-free, as when a study stops at five years.
    """
    ended = (outcome.event | outcome.competing) * weights(outcome.time)
    followed = (outcome.entry[:, None] < times) * weights(times)
    return np.where(outcome.time[:, None] < times, ended[:, None], followed)


def uno_concordance(outcome: Outcome, risk: np.ndarray, weights: Weights, until: float) -> float:
    return concordance(outcome, risk, weights(outcome.time) ** 2 * (outcome.time < until))


def dynamic_auc(outcome: Outcome, risk: np.ndarray, weights: Weights, time: float) -> float:
    """How often a patient with the event by this time has a higher risk than one of their stratum without it.

    Those without it include the patients who had a competing event (Blanche et al. 2013).
    """
    is_case = outcome.event & (outcome.time <= time)
    counted = status_weights(outcome, weights, np.array([time], float))[:, 0]
    agreeing = pairs = 0.0
    for stratum in np.unique(outcome.stratum):
        rows = outcome.stratum == stratum
        place = np.unique(risk[rows], return_inverse=True)[1]
        cases, controls = (np.bincount(place, (counted * kind)[rows]) for kind in (is_case, ~is_case))
        agreeing += cases @ (controls.cumsum() - controls / 2)
        pairs += cases.sum() * controls.sum()
    return agreeing / pairs if pairs else np.nan


def brier_scores(outcome: Outcome, predicted: np.ndarray, weights: Weights, times: np.ndarray) -> np.ndarray:
    """The mean squared error at each time, of the absolute risks that are `predicted` by patient and time."""
    counted = status_weights(outcome, weights, times)
    errors = (predicted - (outcome.event[:, None] & (outcome.time[:, None] <= times))) ** 2
    # While few have entered, their weights are large, and may sum to far more or less than the number of patients.
    return _ratio((counted * errors).sum(axis=0), counted.sum(axis=0) if outcome.has_entry else len(outcome))


def integrated_brier_score(outcome: Outcome, predicted: np.ndarray, weights: Weights, times: np.ndarray) -> float:
    scores = brier_scores(outcome, predicted, weights, times)
    return float(np.trapezoid(scores, times) / (times[-1] - times[0]) if len(times) > 1 else scores[0])


def _ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return above / np.where(np.greater(below, 0), below, np.inf)
