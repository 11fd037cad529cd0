"""The counterpart of the default survival model for a binary outcome: logistic regression, penalised alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from evocast.data.outcome import Outcome
from evocast.models.block_ridge import BlockRidge
from evocast.models.classify.logistic import by_decision
from evocast.models.empirical_bayes import improved
from evocast.models.estimator import CLASSIFIER, Columns
from evocast.models.features import Features

_MOST_STEPS = 60


class LogisticLikelihood:
    """Of one set of patients and features, at the best intercept for each stratum. It mirrors `PartialLikelihood`."""

    def __init__(self, x: np.ndarray, outcome: Outcome) -> None:
        self.x, self.label = x, outcome.label
        self.strata = (outcome.stratum[:, None] == np.unique(outcome.stratum)).astype(float)
        self.intercepts = np.zeros(self.strata.shape[1])

    def odds(self, risk: np.ndarray) -> np.ndarray:
        """Log odds. A slight penalty keeps the intercept of a stratum with one class finite."""
        for _ in range(_MOST_STEPS):
            chance = expit(risk + self.strata @ self.intercepts)
            slope = (self.label - chance) @ self.strata - 1e-4 * self.intercepts
            step = np.clip(slope / (chance * (1 - chance) @ self.strata + 1e-4), -1, 1)
            self.intercepts += step
            if np.abs(step).max() < 1e-8:
                break
        return risk + self.strata @ self.intercepts

    def value(self, coefficients: np.ndarray) -> float:
        odds = self.odds(self.x @ coefficients)
        return float(self.label @ odds - np.logaddexp(0, odds).sum())

    def gradient(self, risk: np.ndarray) -> np.ndarray:
        return (self.label - expit(self.odds(risk))) @ self.x

    def derivatives(self, coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log-likelihood, its gradient, and the information matrix."""
        chance = expit(self.odds(self.x @ coefficients))
        weights = self.strata.T * (chance * (1 - chance) + 1e-12)
        means = weights @ self.x / weights.sum(axis=1, keepdims=True)
        rooted = (self.x - self.strata @ means) * np.sqrt(weights.sum(axis=0))[:, None]
        return self.value(coefficients), (self.label - chance) @ self.x, rooted.T @ rooted


@dataclass
class BlockRidgeLogistic(BlockRidge):
    """The risk is a log odds ratio against the training patients' odds. With strata, there is no `probability`."""

    kind, name, label = CLASSIFIER, "block-ridge", "Logistic regression, with a ridge penalty for each block"
    regression, likelihood = "Logistic models", LogisticLikelihood

    def posterior_mode(
        self, x: np.ndarray, outcome: Outcome, penalty: np.ndarray, start: np.ndarray, mean: np.ndarray
    ) -> np.ndarray:
        likelihood, coefficients = LogisticLikelihood(x, outcome), start
        for _ in range(_MOST_STEPS):
            _, gradient, information = likelihood.derivatives(coefficients)
            gradient -= penalty * (coefficients - mean)
            step = np.linalg.solve(information + np.diag(penalty), gradient)
            coefficients = improved(likelihood, coefficients, coefficients + step, penalty, mean)
            if gradient @ step < 1e-10:
                break
        return coefficients

    def fit(self, features: Features, outcome: Outcome) -> Self:
        super().fit(features, outcome)
        likelihood, risk = LogisticLikelihood(features.values, outcome), features.values @ self.coefficients_
        base = float(logit(outcome.label.mean()))
        self.intercept_, self.base_odds_ = 0.0, None
        if likelihood.strata.shape[1] == 1 and np.isfinite(base):
            self.intercept_, self.base_odds_ = float((likelihood.odds(risk) - risk)[0]) - base, base
        return self

    def predict_columns(self, x: np.ndarray) -> Columns:
        columns = by_decision(super().predict_columns(x)["risk"])
        base = np.nan if self.base_odds_ is None else self.base_odds_
        return columns | {"probability": expit(columns["risk"] + base).round(6)}

    def to_json(self, features: Features) -> dict[str, Any]:
        return super().to_json(features) | {"base_odds": self.base_odds_}

    def restore(self, content: Mapping[str, Any], terms: pd.DataFrame) -> Self:
        self.base_odds_ = content["base_odds"]
        return super().restore(content, terms)
