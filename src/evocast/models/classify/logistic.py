"""Plain logistic regression: the baseline that a classifier has to beat."""

from dataclasses import dataclass

import numpy as np

from evocast.data.outcome import Outcome
from evocast.models.estimator import CLASSIFIER, Columns
from evocast.models.features import Features
from evocast.models.linear import LinearModel


@dataclass
class RidgeLogistic(LinearModel):
    """Ridge logistic regression with balanced class weights, and a prior variance of 2 for the log odds."""

    kind = CLASSIFIER

    def describe(self) -> str:
        return "Logistic regression had a ridge penalty and class-balanced weights."

    def coefficients(self, features: Features, outcome: Outcome) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        x = features.values.astype(float)
        if not np.ptp(outcome.label):
            return np.zeros(x.shape[1])
        model = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-8)
        # The weights carry the prior's variance, as the versions of scikit-learn disagree on the name of the penalty.
        self.intercept_ = float(model.fit(x, outcome.label, np.full(len(x), 2 / x.shape[1])).intercept_[0])
        return model.coef_[0]

    def predict_columns(self, x: np.ndarray) -> Columns:
        return by_decision(super().predict_columns(x)["risk"])


def by_decision(decision: np.ndarray) -> Columns:
    """The predictions of a model whose score is above 0 for the poor outcome. It has no submodels that vote."""
    risk = decision.round(6) + 0.0
    return {"risk": risk, "predicted": (risk > 0).astype(int), "vote": np.full(len(risk), np.nan)}
