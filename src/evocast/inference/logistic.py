"""The likelihood of logistic regression, with an intercept for each stratum."""

import numpy as np
from scipy.special import expit

from evocast.data.outcome import Outcome
from evocast.inference.likelihood import Likelihood

_MOST_STEPS = 60
_INTERCEPT_PENALTY = 1e-4  # keeps the intercept of a stratum with one class finite


class LogisticLikelihood(Likelihood):
    """The intercepts are not among the coefficients: they take their best values for any risks."""

    def __init__(self, x: np.ndarray, outcome: Outcome) -> None:
        self.x, self.label = x, outcome.label
        self.strata = (outcome.stratum[:, None] == np.unique(outcome.stratum)).astype(float)
        self.intercepts = np.zeros(self.strata.shape[1])

    def odds(self, risk: np.ndarray) -> np.ndarray:
        """Each patient's log odds."""
        for _ in range(_MOST_STEPS):
            chance = expit(risk + self.strata @ self.intercepts)
            slope = (self.label - chance) @ self.strata - _INTERCEPT_PENALTY * self.intercepts
            step = np.clip(slope / (chance * (1 - chance) @ self.strata + _INTERCEPT_PENALTY), -1, 1)
            self.intercepts += step
            if np.abs(step).max() < 1e-8:
                break
        return risk + self.strata @ self.intercepts

    def residuals(self, risk: np.ndarray) -> tuple[float, np.ndarray]:
        odds = self.odds(risk)
        value = self.label @ odds - np.logaddexp(0, odds).sum()
        return value - _INTERCEPT_PENALTY * self.intercepts @ self.intercepts / 2, self.label - expit(odds)

    def curvature(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = expit(self.odds(risk))
        weights = self.strata.T * (chance * (1 - chance))
        totals = weights.sum(axis=1, keepdims=True) + _INTERCEPT_PENALTY
        return weights.sum(axis=0), weights @ self.x / np.sqrt(totals)
