"""Zhang's support vector machine: genes chosen by their mutation rates, and a kernel tuned in inner folds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evocast.classify.mutation_rates import choose_genes
from evocast.validation.folds import assign_folds
from evocast.validation.label_metrics import auroc

# Each kernel with its values of gamma × features. At a tie the earlier wins, so the simplest come first.
KERNELS = {"linear": (1.0,), "radial": (0.3, 3.0), "polynomial": (1.0,), "sigmoid": (1.0,)}
MOST_PATIENTS = 5000  # the kernel has a number for each pair
_COSTS = (0.1, 1.0, 10.0)


@dataclass(frozen=True)
class Machine:
    """The settings. `genes` is the number that top-N and mRMR choose; `most` also limits the filter."""

    selection: str = "filter"
    genes: int = 43
    kernel: str = "tuned"
    inner_folds: int = 10
    most: int | None = None


class SupportVectors(NamedTuple):
    kernel: str
    gamma: float
    cost: float
    columns: np.ndarray
    vectors: np.ndarray
    weights: np.ndarray
    intercept: float

    def decision(self, x: np.ndarray) -> np.ndarray:
        """Above 0 for the poor outcome."""
        similar = kernel_matrix(_products(x[:, self.columns], self.vectors), self.kernel, self.gamma)
        return (similar * self.weights).sum(axis=1) + self.intercept


def fit_machine(
    x: np.ndarray, present: np.ndarray, kept: np.ndarray, label: np.ndarray, settings: Machine, seed: int
) -> SupportVectors:
    """The columns marked `kept` are always used. The others are chosen anew in each inner fold, from `present`."""
    genes, limit = np.flatnonzero(~kept), settings.most or (None if settings.selection == "filter" else settings.genes)

    def columns_for(rows: np.ndarray) -> np.ndarray:
        chosen = choose_genes(present[rows][:, genes], label[rows], settings.selection, limit)
        return np.sort(np.r_[np.flatnonzero(kept), genes[chosen]])

    kernels = [(name, gamma) for name in KERNELS if settings.kernel in ("tuned", name) for gamma in KERNELS[name]]
    folds = assign_folds(label, min(settings.inner_folds, np.bincount(label).min()), np.random.default_rng(seed))
    scores = np.zeros((len(kernels), len(_COSTS)))
    for fold in np.unique(folds):
        training, held_out = folds != fold, folds == fold
        own = x[:, columns_for(training)]
        products = _products(own, own[training])
        for row, kernel in enumerate(kernels):
            similar = kernel_matrix(products, *kernel)
            for column, cost in enumerate(_COSTS):
                support, weights, _ = _solve(similar[training], label[training], cost)
                decision = (similar[held_out][:, support] @ weights).round(6)
                scores[row, column] += auroc(label[held_out], decision)
    best, best_cost = divmod(int(np.argmax(scores.round(9))), len(_COSTS))

    columns = columns_for(np.ones(len(x), bool))
    own = x[:, columns]
    support, weights, intercept = _solve(kernel_matrix(_products(own, own), *kernels[best]), label, _COSTS[best_cost])
    # Many patients have the same few mutations, and one vector stands for them all.
    vectors, same = np.unique(own[support], axis=0, return_inverse=True)
    summed = np.bincount(same.ravel(), weights)
    return SupportVectors(*kernels[best], _COSTS[best_cost], columns, vectors, summed, intercept)


def kernel_matrix(products: tuple[np.ndarray, np.ndarray], kernel: str, gamma: float) -> np.ndarray:
    """Rounded, so that equal patients are equal to the last digit."""
    dots, distances = products
    if kernel == "radial":
        return np.exp(-gamma * distances).round(9)
    if kernel == "sigmoid":
        return np.tanh(gamma * dots).round(9)
    return ((gamma * dots + 1) ** 3 if kernel == "polynomial" else gamma * dots).round(9)


def _products(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dot products and squared distances, each for one feature."""
    left, right = (each.astype(float) / np.sqrt(max(left.shape[1], 1)) for each in (left, right))
    dots = left @ right.T
    return dots, (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * dots


def _solve(similar: np.ndarray, label: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray, float]:
    """An error costs in inverse proportion to the size of its class, so that neither class is ignored."""
    from sklearn import config_context
    from sklearn.svm import SVC

    shares = dict(enumerate(len(label) / 2 / np.bincount(label)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(C=cost, kernel="precomputed", class_weight=shares, random_state=0).fit(similar, label)
    return machine.support_, machine.dual_coef_[0], float(machine.intercept_[0])
