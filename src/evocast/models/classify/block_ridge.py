"""The counterpart of the default survival model for a binary outcome: logistic regression, penalised alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from evocast.data.outcome import Outcome
from evocast.inference.logistic import LogisticLikelihood
from evocast.models.block_ridge import BlockRidge
from evocast.models.classify.logistic import by_decision
from evocast.models.estimator import CLASSIFIER, Columns
from evocast.models.features import Features


@dataclass
class BlockRidgeLogistic(BlockRidge):
    """The risk is a log odds ratio against the training patients' odds. With strata, there is no `probability`."""

    kind, name, label = CLASSIFIER, "block-ridge", "Logistic regression, with a ridge penalty for each block"
    regression, likelihood = "Logistic models", LogisticLikelihood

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
