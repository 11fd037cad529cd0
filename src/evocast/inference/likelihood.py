"""What Cox and logistic regression have in common: a log-likelihood of linear risks, and its penalised maximum."""

from abc import ABC, abstractmethod
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky

from evocast.data.outcome import Outcome

ROUNDING = 1e-12  # the relative error of a log-likelihood that is summed over many patients
_MOST_STEPS, _MOST_HALVINGS = 100, 30
_STEPS_PER_MATRIX = 12


class Fit(NamedTuple):
    coefficients: np.ndarray
    log_likelihood: float  # without the penalty
    information: np.ndarray  # with the penalty


class Likelihood(ABC):
    """The log-likelihood of one set of patients, whose risks are `x @ coefficients`."""

    x: np.ndarray

    @abstractmethod
    def __init__(self, x: np.ndarray, outcome: Outcome) -> None: ...

    @abstractmethod
    def residuals(self, risk: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood, and each patient's observed less expected outcome."""

    @abstractmethod
    def curvature(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The patients' weights W and some rows of means M, such that the information is xᵀ W x − Mᵀ M."""

    def of(self, x: np.ndarray) -> Self:
        """The same patients with other columns, which must come from `self.x`."""
        other = copy(self)
        other.x = x
        return other

    def information(self, risk: np.ndarray, dtype: type[np.floating] = np.float64) -> np.ndarray:
        """The information matrix. Summed in float32, it takes half the time and is good to about six digits."""
        weights, means = self.curvature(risk)
        rooted, means = np.multiply(self.x, np.sqrt(weights)[:, None], dtype=dtype), means.astype(dtype, copy=False)
        return (rooted.T @ rooted - means.T @ means).astype(float, copy=False)  # NumPy halves the work of A.T @ A

    def value(self, coefficients: np.ndarray) -> float:
        return self.residuals(self.x @ coefficients)[0]

    def gradient(self, risk: np.ndarray) -> np.ndarray:
        return self.residuals(risk)[1] @ self.x

    def fit(self, start: np.ndarray, penalty: np.ndarray) -> Fit:
        """The `maximum` under a ridge penalty, with what its tests need."""
        risk = self.x @ (coefficients := self.maximum(start, penalty))
        return Fit(coefficients, self.residuals(risk)[0], self.information(risk) + np.diag(penalty))

    def maximum(
        self,
        start: np.ndarray,
        penalty: np.ndarray,
        mean: np.ndarray | float = 0.0,
        information: np.ndarray | None = None,
        tolerance: float = 1e-12,
    ) -> np.ndarray:
        """The coefficients that maximise the log-likelihood less Σ penalty · (β − mean)² / 2.

        An information matrix costs as much as dozens of gradients. So one matrix, which may be a rough one from
        elsewhere, serves for many steps, and the BFGS method corrects it. The search ends when a step promises less
        than `tolerance`.
        """

        def evaluate(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            value, residuals = self.residuals(self.x @ coefficients)
            pull = penalty * (coefficients - mean)
            return value - pull @ (coefficients - mean) / 2, residuals @ self.x - pull

        coefficients, (value, gradient) = start, evaluate(start)
        history: list[tuple[np.ndarray, np.ndarray]]
        for number in range(_MOST_STEPS):
            if number % _STEPS_PER_MATRIX == 0:
                if number or information is None:
                    information = self.information(self.x @ coefficients)
                root, history = precision_root(information, penalty), []
            step = _corrected_step(root, history, gradient)
            if gradient @ step < tolerance:
                return coefficients + step
            for _ in range(_MOST_HALVINGS):
                if (trial := evaluate(coefficients + step))[0] >= value - ROUNDING * (1 + abs(value)):
                    break
                step /= 2
            else:
                break
            if step @ (fall := gradient - trial[1]) > 0:
                history.append((step, fall))
            coefficients, (value, gradient) = coefficients + step, trial
        return coefficients


def precision_root(information: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor of the posterior precision."""
    precision = information.copy()
    precision.flat[:: len(penalty) + 1] += penalty
    return cholesky(precision.T, lower=True, overwrite_a=True, check_finite=False)


def _corrected_step(root: np.ndarray, history: list[tuple[np.ndarray, np.ndarray]], gradient: np.ndarray) -> np.ndarray:
    """Newton's step, corrected by the earlier steps and the fall in the gradient over each (Nocedal 1980)."""
    weights = []
    for step, fall in reversed(history):
        weights.append(step @ gradient / (step @ fall))
        gradient = gradient - weights[-1] * fall
    direction = cho_solve((root, True), gradient, check_finite=False)
    for (step, fall), weight in zip(history, reversed(weights), strict=True):
        direction += step * (weight - fall @ direction / (step @ fall))
    return direction
