"""Zhang's support vector machine: genes chosen by their mutation rates, and a kernel tuned in inner folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from evocast.data.blocks import CLINICAL
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.models.blocks import Part
from evocast.models.classify.classifier import SIZES, Classifier
from evocast.models.classify.logistic import by_decision
from evocast.models.classify.mutation_rates import PAPER, SELECTIONS, Rules, as_present, choose_genes
from evocast.models.features import Features, Group
from evocast.models.folds import assign_folds
from evocast.models.label_metrics import auroc, balanced_accuracy
from evocast.models.preprocessing import Preprocessing

# Each kernel with its values of gamma × features. At a tie the earlier wins, so the simplest come first.
KERNELS = {"linear": (1.0,), "radial": (0.3, 3.0), "polynomial": (1.0,), "sigmoid": (1.0,)}
MOST_PATIENTS = 5000  # the kernel has a number for each pair
_COSTS = (0.1, 1.0, 10.0)
Tuning = tuple[str, float, float]  # kernel, gamma and cost
_CHOSEN = {
    "filter": "if their mutation rate was at least {min_rate:g} in a group, and differed by at least "
    "{min_difference:g} with a chi-square p of at most {max_p:g}",
    "top-n": "as the {top} with the smallest Fisher p-values",
    "mrmr": "as the first {top} by minimum redundancy and maximum relevance",
}


class SupportVectors(NamedTuple):
    kernel: str
    gamma: float
    cost: float
    columns: np.ndarray
    vectors: np.ndarray
    weights: np.ndarray
    intercept: float

    def decision(self, x: np.ndarray) -> np.ndarray:
        """The decision value of each patient, which is above 0 for the poor outcome."""
        similar = kernel_matrix(_products(x[:, self.columns], self.vectors), self.kernel, self.gamma)
        return (similar * self.weights).sum(axis=1) + self.intercept


@dataclass
class MutationSVM(Classifier):
    """An SVM on selected genes and all clinical covariates. `top` is the number of genes for top-N and mRMR."""

    name, label = "svm", "Genes chosen by mutation rate, and a support vector machine"
    rule_type, choices = SupportVectors, {"selection": SELECTIONS, "kernel": ("tuned", *KERNELS)}
    selection: str = "filter"
    min_rate: float = PAPER.rate
    min_difference: float = PAPER.difference
    max_p: float = PAPER.p
    top: int = 43
    kernel: str = "tuned"
    inner_folds: int = 10
    tuning: Tuning | None = None  # in place of inner folds

    def describe(self) -> str:
        tuned = "kernel and cost" if self.kernel == "tuned" else "cost"
        return (
            f"Following Zhang et al. (2017), genes were chosen {_CHOSEN[self.selection].format(**vars(self))}; "
            f"clinical covariates were always kept. The classifier was a support vector machine with class-balanced "
            f"costs. Its {tuned} setting was tuned on the AUROC and balanced accuracy in an inner "
            f"{self.inner_folds}-fold cross-validation, in which genes were chosen again in each fold."
        )

    def preprocessing(self, part: Part, values: np.ndarray) -> Preprocessing:
        if part.block == CLINICAL:
            return super().preprocessing(part, values)
        return Preprocessing.fit(values, fewest=2)  # the paper's filter can pass a gene that very few have mutated

    def learn(self, features: Features, label: np.ndarray) -> Self:
        if len(label) > MOST_PATIENTS:
            raise InputError(f"The SVM trains on at most {MOST_PATIENTS:,} patients. Use another model.")
        x, genes = features.values, np.flatnonzero(~features.clinical)
        present = np.hstack([group.derived("present", _present) for group in features.groups])[:, genes]
        limit = None if self.selection == "filter" else self.top
        rules = Rules(self.min_rate, self.min_difference, self.max_p)

        def machines(rows: np.ndarray, grid: Sequence[Tuning]) -> Iterator[SupportVectors]:
            chosen = genes[choose_genes(present[rows], label[rows], self.selection, limit, rules)]
            return _fit_each(x[rows], label[rows], np.union1d(np.flatnonzero(features.clinical), chosen), grid)

        best = self.tuning
        if best is None:
            names = [name for name in KERNELS if self.kernel in ("tuned", name)]
            grid = [(name, gamma, cost) for name in names for gamma in KERNELS[name] for cost in _COSTS]
            count, scores = min(self.inner_folds, np.bincount(label).min()), np.zeros(len(grid))
            folds = assign_folds(label, count, np.random.default_rng(self.seed))
            for held_out in (folds == fold for fold in np.unique(folds)):
                own, known = x[held_out], label[held_out]
                # A low cost may rank well and still put everyone on one side, so the classes count too.
                decisions = [each.decision(own).round(6) for each in machines(~held_out, grid)]
                scores += [auroc(known, each) + balanced_accuracy(known, each > 0) for each in decisions]
            best = grid[int(np.argmax(scores.round(9)))]
        rule = next(machines(np.ones(len(x), bool), [best]))
        self.frequency_ = np.bincount(rule.columns, minlength=x.shape[1]).astype(float)
        self.rule_ = rule._replace(columns=np.arange(len(rule.columns)))
        return self

    def classify(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return by_decision(self.rule_.decision(x))

    def variants(self, features: Features, outcome: Outcome) -> Iterator[tuple[str, Classifier]]:
        """One model per selection method. Models of fixed sizes reuse the kernel and cost tuned for their method."""
        models = {self.selection: self}
        models |= {
            name: replace(self, selection=name).fit(features, outcome) for name in SELECTIONS if name not in models
        }
        yield from ((f"{name} 0", model) for name, model in models.items())
        for name in ("top-n", "mrmr"):
            for size in SIZES:
                sized = replace(self, selection=name, top=size, tuning=models[name].rule_[:3])
                yield f"{name} {size}", sized.fit(features, outcome)


def _present(group: Group) -> np.ndarray:
    return as_present(group.encoded.values[:, group.rules.columns])


def _fit_each(
    x: np.ndarray, label: np.ndarray, columns: np.ndarray, grid: Sequence[Tuning]
) -> Iterator[SupportVectors]:
    """Fit an SVM for each tuning. Errors cost in inverse proportion to class size, so that neither class is ignored."""
    from sklearn import config_context
    from sklearn.svm import SVC

    # Many patients have the same few mutations, and one row with their summed weight stands for them all.
    rows, counts = np.unique(np.c_[label.astype(x.dtype), x[:, columns]], axis=0, return_counts=True)
    classes, vectors = rows[:, 0].astype(int), rows[:, 1:]
    weights, products = counts * (len(label) / 2 / np.bincount(label))[classes], _products(vectors, vectors)
    for (kernel, gamma), tunings in groupby(grid, lambda tuning: tuning[:2]):
        similar = kernel_matrix(products, kernel, gamma)
        for _, _, cost in tunings:
            with config_context(assume_finite=True, skip_parameter_validation=True):
                fit = SVC(C=cost, kernel="precomputed", random_state=0).fit(similar, classes, weights)
            found = (vectors[fit.support_], fit.dual_coef_[0], float(fit.intercept_[0]))
            yield SupportVectors(kernel, gamma, cost, columns, *found)


def kernel_matrix(products: tuple[np.ndarray, np.ndarray], kernel: str, gamma: float) -> np.ndarray:
    """The kernel's values, rounded so that identical patients get identical results."""
    dots, distances = products
    if kernel == "radial":
        return np.exp(-gamma * distances).round(9)
    if kernel == "sigmoid":
        return np.tanh(gamma * dots).round(9)
    return ((gamma * dots + 1) ** 3 if kernel == "polynomial" else gamma * dots).round(9)


def _products(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dot products and squared distances, divided by the number of features."""
    left, right = (each.astype(float) / np.sqrt(max(left.shape[1], 1)) for each in (left, right))
    dots = left @ right.T
    return dots, (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * dots
