"""Liu's classifier: features selected under conservation and statistical weights, then a vote of random forests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr

from evocast.data.outcome import Outcome
from evocast.models.classify.classifier import SIZES, Classifier
from evocast.models.classify.forests import Forests, bootstrap_counts, grow_forest
from evocast.models.classify.sparse_logistic import stability
from evocast.models.features import Features

SHUFFLED = "shuffled"
WEIGHTINGS = {
    "composite": "Conservation plus statistical weights",
    "evolutionary": "Conservation alone",
    "statistical": "Statistical weights alone",
    "none": "No weights",
}
FRACTIONS = np.geomspace(0.7, 0.02, 10)  # of the largest penalty
_PATH_FEATURES = 20  # a path ends once it holds this many
_COLUMNS_AT_ONCE = 1000  # bounds the memory that a wide matrix takes
_DRAWN = 0.9  # of the smaller class
_WEIGHTED_BY = {
    "composite": "a composite of conservation (share {balance:g}) and −ln p of Student's t test",
    "evolutionary": "conservation",
    "statistical": "−ln p of Student's t test",
    "none": "nothing",
}


class Selection(NamedTuple):
    """The patients and features of one submodel."""

    patients: np.ndarray
    ranked: np.ndarray  # columns that any bootstrap selected, the most stable first
    size: int  # how many of them it uses
    seed: int


@dataclass
class ForestEnsemble(Classifier):
    """An ensemble of random forests. `balance` is the fraction of the composite weight that comes from conservation."""

    name, label = "evolution-informed", "Conservation-weighted selection and a vote of forests"
    rule_type, choices = Forests, {"weighting": WEIGHTINGS}
    weighting: str = "composite"
    balance: float = 0.5
    submodels: int = 100
    bootstraps: int = 100
    trees: int = 50
    min_features: int = 20
    candidates: int = 1000
    variant_submodels: int = 20

    def describe(self) -> str:
        return (
            f"Following Liu et al. (2017), the classifier was an ensemble of {self.submodels} submodels, each trained "
            f"on a class-balanced sample. Each took up to {self.candidates:,} features with the largest weighted t "
            f"statistics, and selected among them by ℓ1-penalised logistic regression in {self.bootstraps} bootstrap "
            f"samples. Features were weighted by {_WEIGHTED_BY[self.weighting].format(balance=self.balance)}. Those "
            f"selected in over half of the samples, or at least the {self.min_features} most stable, were used to "
            f"train a random forest of {self.trees} trees, and the forests' predictions were combined by voting."
        )

    def learn(self, features: Features, label: np.ndarray) -> Self:
        return self._grow(features.values, label, select(features.values, label, features.weights, self))

    def classify(self, x: np.ndarray) -> dict[str, np.ndarray]:
        risk, share = (each.round(6) for each in vote(self.rule_.probabilities(x)))
        return {"risk": risk, "predicted": (risk > 0.5).astype(int), "vote": share}

    def variants(self, features: Features, outcome: Outcome) -> Iterator[tuple[str, Classifier]]:
        """Each weighting, a control with the weights shuffled among the features, and models of fixed sizes."""
        x, label, genomic = features.values, outcome.label.astype(int), ~features.clinical
        small = replace(self, submodels=min(self.variant_submodels, self.submodels))
        shuffled = features.weights.copy()
        shuffled[genomic] = np.random.default_rng(self.seed).permutation(shuffled[genomic])
        for name in [*WEIGHTINGS, SHUFFLED] if np.ptp(shuffled[genomic]) else ["composite", "statistical", "none"]:
            weighting, weights = ("composite", shuffled) if name == SHUFFLED else (name, features.weights)
            selections = select(x, label, weights, replace(small, weighting=weighting))
            for size in (0, *SIZES) if name in ("composite", "none") else (0,):
                yield f"{name} {size}", replace(small)._grow(x, label, selections, size)

    def _grow(self, x: np.ndarray, label: np.ndarray, selections: list[Selection], size: int = 0) -> Self:
        """Grow one forest per submodel, on its selected features or else the `size` most stable, without weights."""
        chosen = [each.ranked[: size or each.size] for each in selections]
        self.frequency_ = np.bincount(np.concatenate(chosen), minlength=x.shape[1]) / len(selections)
        used, place = x[:, self.frequency_ > 0], np.cumsum(self.frequency_ > 0) - 1
        self.rule_ = Forests.joined(
            [
                grow_forest(used, label, each.patients, place[columns], self.trees, each.seed)
                for each, columns in zip(selections, chosen, strict=True)
            ]
        )
        return self


def statistical_weights(x: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """−ln p of Student's t test, and |t|."""
    poor, good = x[label == 1], x[label == 0]
    spread = sum(each.var(axis=0, dtype=float) * len(each) for each in (poor, good)) / (len(x) - 2)
    difference = poor.mean(axis=0, dtype=float) - good.mean(axis=0, dtype=float)
    t = np.abs(difference) / np.sqrt(np.maximum(spread, 1e-12) * (1 / len(poor) + 1 / len(good)))
    return -np.log(np.maximum(2 * stdtr(len(x) - 2, -t), 1e-300)), t


def combined_weights(evolutionary: np.ndarray, statistical: np.ndarray, settings: ForestEnsemble) -> np.ndarray:
    """The features' weights under the chosen weighting. At a balance of 0.5, the composite is the sum of the two."""
    if settings.weighting == "none":
        return np.ones(len(evolutionary))
    share = {"composite": settings.balance, "evolutionary": 1, "statistical": 0}[settings.weighting]
    return 2 * (share * evolutionary + (1 - share) * statistical)


def select(x: np.ndarray, label: np.ndarray, evolutionary: np.ndarray, settings: ForestEnsemble) -> list[Selection]:
    """Run stability selection for each submodel. `x` holds z-scores. The random draws do not depend on the weights."""
    pieces = np.array_split(np.arange(x.shape[1]), x.shape[1] // _COLUMNS_AT_ONCE + 1)
    statistical, t = np.hstack([statistical_weights(x[:, piece], label) for piece in pieces])
    strength = combined_weights(evolutionary, statistical, settings) * t
    columns = _candidates(x, np.argsort(-strength.astype(np.float32), kind="stable"), settings.candidates)
    x, most = np.ascontiguousarray(x[:, columns]), max(settings.min_features, _PATH_FEATURES)
    classes = [np.flatnonzero(label == code) for code in (0, 1)]
    size = max(int(_DRAWN * min(map(len, classes))), 2)
    selections = []
    for number in range(settings.submodels):
        random = np.random.default_rng([settings.seed, number])
        patients = np.concatenate([random.choice(members, size, replace=False) for members in classes])
        own, classed = x[patients], label[patients].astype(float)
        weights = combined_weights(evolutionary[columns], statistical_weights(own, classed)[0], settings)
        draws = random.integers(size, size=(settings.bootstraps, 2 * size)) + np.repeat([0, size], size)
        runs, steps = stability((own * weights).astype(np.float32), classed, bootstrap_counts(draws), FRACTIONS, most)
        order = np.lexsort((-steps, -runs))[: max(np.count_nonzero(runs), 1)]
        kept = max(int((runs > settings.bootstraps / 2).sum()), settings.min_features)
        selections.append(Selection(patients, columns[order], kept, int(random.integers(2**31))))
    return selections


def vote(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's risk, and the share of the forests that vote for the poor outcome.

    The risk is that share, with the forests' mean probability as one further vote, which breaks ties.
    """
    probabilities = probabilities.round(6)
    votes, forests = ((probabilities > 0.5) + (probabilities == 0.5) / 2).sum(axis=1), probabilities.shape[1]
    return (votes + probabilities.mean(axis=1)) / (forests + 1), votes / forests


def _candidates(x: np.ndarray, ranked: np.ndarray, most: int) -> np.ndarray:
    """The `most` highest-ranked columns. Of perfectly correlated ones, which would split a selection, one is kept."""
    distinct: dict[bytes, int] = {}
    for column in ranked:
        values = (x[:, column] - x[0, column]).astype(float)
        distinct.setdefault(((values / (values[np.argmax(values != 0)] or 1)).round(4) + 0.0).tobytes(), column)
        if len(distinct) == most:
            break
    return np.sort(list(distinct.values()))
