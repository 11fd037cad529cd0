"""What every model is: an estimator in scikit-learn's shape. Also the registry, which finds them by name.

To add a model, put a dataclass with a `name` and a `label` in a new module of `survival`, `classify` or `recurrence`.
"""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Blocks, Study
from evocast.data.ladder import DRIVER_MARKERS
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.models.blocks import Design, Part
from evocast.models.concordance import concordance
from evocast.models.features import Features, Group
from evocast.models.folds import Split
from evocast.models.label_metrics import METRICS, all_metrics
from evocast.models.preprocessing import Encoded, Preprocessing

SURVIVAL, CLASSIFIER, SIGNATURES = "survival", "classifier", "signatures"
Columns = dict[str, np.ndarray]  # each with one entry per patient
Metrics = list[tuple[str, float, float]]  # a name, the time it refers to or NaN, and a value
_PACKAGES = {SURVIVAL: "survival", CLASSIFIER: "classify", SIGNATURES: "recurrence"}
_REGISTRY: dict[str, dict[str, type["Estimator"]]] = {kind: {} for kind in _PACKAGES}


@dataclass
class Estimator(ABC):
    """Settings are fields. `fit` sets attributes that end in an underscore, and `predict` gives risks.

    `weights` holds the prior weight of each feature, by block and name.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    label: ClassVar[str]
    dtype: ClassVar[type[np.floating]] = np.float64
    choices: ClassVar[Mapping[str, Collection[str]]] = {}  # the values that each setting of text may take
    seed: int = 1
    compare_variants: bool = False
    weights: Mapping[tuple[str, str], float] | None = field(default=None, repr=False)

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            _REGISTRY[cls.kind][cls.name] = cls

    def __post_init__(self) -> None:
        for name, allowed in self.choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"The {name} cannot be {getattr(self, name)!r}. Choose among {examples(allowed, 20)}.")

    @abstractmethod
    def fit(self, features: Features, outcome: Outcome) -> Self:
        """Learn from the training patients."""

    @abstractmethod
    def predict_columns(self, x: np.ndarray) -> Columns:
        """The `risk` of standardised rows, and whatever else the model says of each."""

    @abstractmethod
    def to_json(self, features: Features) -> dict[str, Any]:
        """What was learned from these features, as plain values, with `terms` for the columns to be given later."""

    @abstractmethod
    def restore(self, content: Mapping[str, Any], terms: pd.DataFrame) -> Self:
        """The inverse of `to_json`."""

    @abstractmethod
    def describe(self) -> str:
        """The model's sentences in Methods."""

    def details(self, features: Features) -> dict[str, Any]:
        """What the run's summary should record of this model, once it is fitted to these features."""
        return {}

    @property
    @abstractmethod
    def usage_(self) -> np.ndarray:
        """For each column, 1 if the risk depends on it and 0 if not; in an ensemble, the share that use it."""

    @property
    def support_(self) -> np.ndarray:
        return self.usage_ > 0

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The risks of standardised rows. Higher is always worse."""
        return self.predict_columns(x)["risk"]

    def evaluate(self, x: np.ndarray, outcome: Outcome) -> tuple[Columns, Metrics]:
        """Predictions for held-out patients, and their scores. The first score is the headline."""
        columns, known = self.predict_columns(x), outcome.known
        predicted = columns.get("predicted", columns["risk"] > 0)
        scores = all_metrics(outcome.label[known], columns["risk"][known], predicted[known])
        if len(outcome.strata) > 1:  # the AUROC is the concordance of outcomes that all come at one time
            at_once = Outcome.of(np.ones(len(outcome)), outcome.label == 1, outcome.stratum).take(known)
            scores = (concordance(at_once, columns["risk"][known]), *scores[1:])
        return columns, [(name, np.nan, value) for name, value in zip(METRICS, scores, strict=True)]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def for_study(self, study: Study) -> Self:
        """A copy with the settings that depend on the whole study, but not on who has which outcome."""
        return self

    def for_split(self, split: Split) -> Self:
        """An unfitted copy for one training fold."""
        return replace(self)

    def design(self, blocks: Blocks, evolutionary: Collection[str]) -> Design:
        return Design.of(blocks, evolutionary)

    def for_feature_set(self, name: str) -> "Estimator":
        """The estimator that fits a feature set of the design. Baselines may get a plainer one."""
        return self

    def variants(self, features: Features, outcome: Outcome) -> Iterator[tuple[str, "Estimator"]]:
        """Other fitted models to compare this one with, on the same folds."""
        return iter(())

    def preprocessing(self, part: Part, values: np.ndarray) -> Preprocessing:
        return Preprocessing.fit(values, plain=part.block == CLINICAL, neutral=part.family in DRIVER_MARKERS)

    def is_weighted(self, part: Part) -> bool:
        return part.block != CLINICAL

    def prepare(self, parts: Mapping[Part, Encoded]) -> Features:
        """Standardise the training patients' columns as this estimator wants them."""
        groups = []
        for part, encoded in parts.items():
            rules = self.preprocessing(part, encoded.values)
            weights = np.ones(len(rules.columns))
            if self.weights is not None and self.is_weighted(part):
                weights[:] = [self.weights[part.block, name] for name in encoded.features[rules.columns]]
            x = rules.apply(encoded.values).astype(self.dtype, copy=False)
            groups.append(Group(part, encoded, rules, x, weights))
        return Features(tuple(groups))


def estimators(kind: str) -> dict[str, type[Estimator]]:
    """Every estimator of a kind, by name."""
    package = importlib.import_module(f"evocast.models.{_PACKAGES[kind]}")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return dict(sorted(_REGISTRY[kind].items()))


def labels(kind: str) -> dict[str, str]:
    return {name: each.label for name, each in estimators(kind).items()}


def estimator_named(name: str, *kinds: str) -> type[Estimator]:
    known = {name: each for kind in kinds for name, each in estimators(kind).items()}
    if name not in known:
        raise InputError(f"There is no model {name!r} for this kind of outcome. Choose among {examples(known, 20)}.")
    return known[name]


def from_options(kind: str, name: str, **options: Any) -> Estimator:
    """The named estimator, with those of a tool's options that it has."""
    chosen = estimator_named(name, kind)
    return chosen(**{each.name: options[each.name] for each in fields(chosen) if each.name in options})
