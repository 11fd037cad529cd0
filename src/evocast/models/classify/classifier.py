"""The base class of the classifiers that select features, and the simpler baselines that they are compared with."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Blocks
from evocast.data.model_file import as_records, packed, unpacked
from evocast.data.outcome import Outcome
from evocast.models.blocks import ALL, Design, Part
from evocast.models.classify import nice
from evocast.models.classify.logistic import RidgeLogistic, by_decision
from evocast.models.estimator import CLASSIFIER, Columns, Estimator
from evocast.models.features import Features
from evocast.models.folds import Split
from evocast.models.preprocessing import Encoded, Preprocessing

LOGISTIC = "clinical (logistic)"
SIZES = (2, 5, 10, 20, 40)  # of the variants that have a fixed number of features
_NICE = {nice.WITH_PSA: "over_nice", nice.WITHOUT_PSA: "over_nice_without_psa"}


@dataclass
class Classifier(Estimator):
    """A classifier that selects its features.

    `learn` sets `frequency_`, the fraction of submodels that use each column, and `rule_`, fitted to the used columns.
    """

    kind, dtype = CLASSIFIER, np.float32
    rule_type: ClassVar[type]  # a named tuple of arrays and numbers

    @abstractmethod
    def learn(self, features: Features, label: np.ndarray) -> Self:
        """Select features and fit the rule. There is at least one column."""

    @abstractmethod
    def classify(self, x: np.ndarray) -> Columns:
        """The `risk`, the `predicted` class, and the share of submodels that `vote` poor, from the used columns."""

    def fit(self, features: Features, outcome: Outcome) -> Self:
        self.rule_: Any = None
        self.frequency_ = np.empty(0)
        return self.learn(features, outcome.label.astype(int)) if features.values.size else self

    @property
    def usage_(self) -> np.ndarray:
        return self.frequency_

    def predict_columns(self, x: np.ndarray) -> Columns:
        return self.classify(x[:, self.support_]) if self.support_.any() else by_decision(np.zeros(len(x)))

    def to_json(self, features: Features) -> dict[str, Any]:
        rule = packed(self.rule_._asdict()) if self.support_.any() else None
        return {"terms": as_records(features.terms()[self.support_]), "rule": rule}

    def restore(self, content: Mapping[str, Any], terms: pd.DataFrame) -> Self:
        self.rule_ = content["rule"] and self.rule_type(**unpacked(content["rule"]))
        self.frequency_ = np.ones(len(terms))
        return self

    def for_split(self, split: Split) -> Self:
        seed = int(np.random.default_rng([self.seed, split.repeat, split.fold]).integers(2**31))
        return replace(self, seed=seed if split.repeat else self.seed)

    def design(self, blocks: Blocks, evolutionary: Collection[str]) -> Design:
        """Add logistic and NICE baselines, as a forest or SVM may fit a few covariates badly and inflate the gain."""
        design = super().design(blocks, evolutionary)
        if CLINICAL not in blocks:
            return design
        numbers = blocks[CLINICAL].select_dtypes("number").dropna(axis=1, how="all")
        groups = {Part(CLINICAL, name): Encoded.from_frame(numbers[[name]]) for name in numbers if name in _NICE}
        sets = {part.family: (part,) for part in groups} | {LOGISTIC: design.feature_sets[CLINICAL]}
        over = {"over_logistic": (ALL, LOGISTIC)} | {_NICE[name]: (ALL, name) for name in _NICE if name in sets}
        comparisons = design.comparisons | over if design.comparisons else {}
        return replace(
            design, parts=design.parts | groups, feature_sets=sets | design.feature_sets, comparisons=comparisons
        )

    def for_feature_set(self, name: str) -> Estimator:
        if name in _NICE:
            return _NiceGroup()
        return RidgeLogistic() if name == LOGISTIC else self

    def preprocessing(self, part: Part, values: np.ndarray) -> Preprocessing:
        if part.family in _NICE:
            return Preprocessing.linear(np.zeros(1), np.ones(1), pd.DataFrame(values).median().fillna(0).to_numpy())
        return Preprocessing.fit(values)

    def is_weighted(self, part: Part) -> bool:
        return True


@dataclass
class _NiceGroup(RidgeLogistic):
    """The NICE risk group, used as a score without fitting. Its highest level predicts the poor outcome."""

    def coefficients(self, features: Features, outcome: Outcome) -> np.ndarray:
        return np.ones(1)

    def predict_columns(self, x: np.ndarray) -> Columns:
        return super().predict_columns(x) | {"predicted": (x[:, 0] == nice.HIGH).astype(int)}
