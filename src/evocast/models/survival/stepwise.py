"""ℓ0 Cox by forward selection on the concordance of inner cross-validation (Tao 2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np

from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.cox import PartialLikelihood, fit_cox, newton
from evocast.models.concordance import comparable, concordance, concordances
from evocast.models.features import Features
from evocast.models.survival.hazards import TunedSurvivalModel

MOST_CORRELATED = 0.8
_MOST_SELECTED = 30
_RIDGE = 1.0  # on standardised features, too little to shrink, and enough to keep a separating one finite


@dataclass
class StepwiseCox(TunedSurvivalModel):
    """With `inner_folds` of 0, one patient is left out at a time."""

    name, label = "stepwise", "Cox, by forward selection (ℓ0)"
    leaves_one_out = True
    shortlist: int = 8

    def describe(self) -> str:
        inner = f"{self.inner_folds}-fold" if self.inner_folds else "leave-one-out"
        return (
            f"Cox models (Efron ties) were built by forward selection on inner {inner} concordance, after one of "
            f"each pair of features correlated beyond {MOST_CORRELATED} was dropped (Tao et al. 2021)."
        )

    def coefficients(self, features: Features, outcome: Outcome) -> np.ndarray:
        if self.weights is not None:
            raise InputError("--conservation weights a penalty, but --model stepwise has none. Choose another model.")
        random = np.random.default_rng(self.seed)
        folds = self.draw_folds(outcome, random)
        # Chance decides between correlated features, but a clinical one is never given up for a genomic one.
        order = np.lexsort((random.random(len(features.clinical)), ~features.clinical))
        coefficients = np.zeros(len(order))
        selected, fitted = forward_selection(features.values, outcome, folds, order, self.shortlist)
        coefficients[selected] = fitted
        return coefficients


def forward_selection(
    x: np.ndarray, outcome: Outcome, folds: np.ndarray, order: np.ndarray, shortlist: int = StepwiseCox.shortlist
) -> tuple[np.ndarray, np.ndarray]:
    """The selected columns in the order of their selection, and their coefficients.

    `folds` numbers each row's inner fold. Of correlated features, the earlier in `order` is the candidate.
    At each step all candidates are scored after one Newton step, and the best `shortlist` are fitted in full.
    """
    candidates = uncorrelated(x, order)
    columns = x[:, candidates]
    inner = [_Fold(columns, outcome, folds == fold) for fold in np.unique(folds)]
    pooled = len(inner) > max(len(x) / 8, 10)  # leave-one-out, or nearly
    chosen: list[int] = []
    best = 0.5
    while len(chosen) < min(_MOST_SELECTED, len(candidates)):
        rest = np.delete(np.arange(len(candidates)), chosen)
        rough = [fold.one_step(chosen, rest) for fold in inner]
        scores = _scores(inner, chosen, rest, [fit.astype(np.float32) for fit in rough], outcome, pooled)
        top = np.argsort(-scores, kind="stable")[: shortlist or None]
        exact = [fold.refit(chosen, rest[top], start[top]) for fold, start in zip(inner, rough, strict=True)]
        scores = _scores(inner, chosen, rest[top], exact, outcome, pooled)
        winner = int(np.argmax(scores))
        if not scores[winner] > best:
            break
        best = scores[winner]
        chosen.append(rest[top][winner])
        for fold, fits in zip(inner, exact, strict=True):
            fold.coefficients = fits[winner]
    return candidates[chosen], fit_cox(columns[:, chosen], outcome, _RIDGE).coefficients


def uncorrelated(x: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The columns that vary, less each that correlates beyond 0.8 with one kept before it."""
    order = order[np.ptp(x, axis=0)[order] > 0]
    unit = x[:, order] - x[:, order].mean(axis=0)
    unit /= np.linalg.norm(unit, axis=0)
    kept = np.ones(len(order), bool)
    for start in range(0, len(order), 500):
        alike = np.abs(unit[:, start : start + 500].T @ unit) > MOST_CORRELATED
        for row in np.flatnonzero(alike.sum(axis=1) > 1):
            if kept[start + row]:
                kept[start + row + 1 :] &= ~alike[row, start + row + 1 :]
    return order[kept]


class _Fold:
    """One inner fold, with the coefficients of the features chosen so far."""

    def __init__(self, x: np.ndarray, outcome: Outcome, held_out: np.ndarray) -> None:
        self.training = PartialLikelihood(x[~held_out], outcome.take(~held_out))
        self._columns = np.ascontiguousarray(self.training.x.T)
        self._single = self.training.x.astype(np.float32)  # quicker, and enough for the shortlist
        self._squares = self._single**2
        rows = np.flatnonzero(held_out)
        self.pairs = comparable(outcome.take(rows))
        self.rows, self.has_pairs = rows[self.pairs.rows], self.pairs.number > 0
        self.held_out = np.ascontiguousarray((x[self.rows] - x[~held_out].mean(axis=0)).T)
        self.held_out_single = self.held_out.astype(np.float32)
        self.coefficients = np.empty(0)

    def one_step(self, chosen: list[int], candidates: np.ndarray) -> np.ndarray:
        """A row of coefficients for each candidate, its own last."""
        known = self._columns[chosen]
        _, expected, means = self.training.parts(self.coefficients @ known, self._single)
        weighted = np.vstack([known * expected, self.training.outcome.event - expected]).astype(np.float32)
        sums = weighted @ self._single
        shared, gradient = sums[:-1] - means[:, chosen].T @ means, sums[-1]
        slopes = np.linalg.inv(shared[:, chosen] + _RIDGE * np.eye(len(chosen))) @ shared
        own = expected.astype(np.float32) @ self._squares - np.einsum("ec,ec->c", means, means) + _RIDGE
        step = gradient / np.maximum(own - (shared * slopes).sum(axis=0), _RIDGE)
        return np.vstack([self.coefficients[:, None] - slopes * step, step]).T[candidates]

    def refit(self, chosen: list[int], candidates: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return _refit(self._columns[chosen], self._columns[candidates], *self.training.outcome.arrays, starts)


@numba.njit(cache=True, nogil=True)
def _refit(
    chosen: np.ndarray,
    candidates: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    stratum: np.ndarray,
    limit: np.ndarray | None,
    starts: np.ndarray,
) -> np.ndarray:
    """`chosen` and `candidates` hold the values of one feature in each row."""
    used, fits = np.empty((len(time), len(chosen) + 1)), np.empty(starts.shape)
    for patient in range(len(time)):
        for j in range(len(chosen)):
            used[patient, j] = chosen[j, patient]
    penalty = np.full(len(chosen) + 1, _RIDGE)
    for number in range(len(candidates)):
        for patient in range(len(time)):
            used[patient, -1] = candidates[number, patient]
        fit = newton(used, time, event, stratum, limit, penalty, starts[number].copy(), 1e-3)[0]
        for j in range(len(fit)):
            fits[number, j] = fit[j]
    return fits


def _scores(
    inner: Sequence[_Fold],
    chosen: list[int],
    candidates: np.ndarray,
    fits: Sequence[np.ndarray],
    outcome: Outcome,
    pooled: bool,
) -> np.ndarray:
    """The mean C-index within folds. Folds too small for that give each patient's rank among the training risks."""

    def risks(x: np.ndarray, fit: np.ndarray) -> np.ndarray:
        return fit[:, :-1] @ x[chosen] + fit[:, -1:] * x[candidates]

    if not pooled:
        pairs = [(fold, fit) for fold, fit in zip(inner, fits, strict=True) if fold.has_pairs]
        scores = [
            concordances(
                risks(fold.held_out if fit.dtype == float else fold.held_out_single, fit),
                fold.pairs.ranges,
                np.ones(len(fold.rows)),
            )
            for fold, fit in pairs
        ]
        return np.mean(scores, axis=0) if scores else np.zeros(len(candidates))
    ranks = np.empty((len(candidates), len(outcome.time)))
    for fold, fit in zip(inner, fits, strict=True):
        differences = risks(fold.held_out, fit)[:, :, None] - risks(fold.training.x.T, fit)[:, None, :]
        ranks[:, fold.rows] = np.sign(differences.round(9)).mean(axis=2)
    return np.array([concordance(outcome, row) for row in ranks])
