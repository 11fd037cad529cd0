"""The ranking survival SVM of Abécassis 2019: ½‖w‖² + (α/2) Σ max(0, 1 − (f(xᵢ) − f(xⱼ)))² over comparable pairs."""

from dataclasses import dataclass

import numba
import numpy as np

from evocast.data.outcome import Outcome
from evocast.inference.cox import fit_cox
from evocast.models.concordance import comparable, concordance
from evocast.models.features import Features
from evocast.models.survival.hazards import TunedSurvivalModel

_COSTS = 10.0 ** np.arange(-1, 4)  # α times the number of pairs


@dataclass
class SurvivalSVM(TunedSurvivalModel):
    """α maximises the inner C-index. The score is then scaled by a Cox model, so that it is a log hazard."""

    name, label = "svm", "Ranking support vector machine"

    def describe(self) -> str:
        return (
            f"Ranking support vector machines had their cost set by inner {self.inner_folds}-fold concordance. Beside "
            "clinical covariates, the penalty of each other feature was multiplied by the number of such features."
        )

    def coefficients(self, features: Features, outcome: Outcome) -> np.ndarray:
        # Under a ridge penalty, a weight is a factor on the prior variance. Beside clinical covariates, all the other
        # features together get that of one covariate, or their number alone would drown the clinic.
        others = ~features.clinical & features.clinical.any()
        stretch = np.sqrt(features.weights / np.where(others, others.sum(), 1))
        x, folds = features.values * stretch, self.draw_folds(outcome, np.random.default_rng(self.seed))
        scores = []
        for held_out in (folds == fold for fold in np.unique(folds)):
            training, weights, row = outcome.take(~held_out), np.zeros(x.shape[1]), []
            for alpha in _COSTS / max(comparable(training).number, 1):
                weights = fit_svm(x[~held_out], training, alpha, weights, tolerance=1e-6)
                row.append(concordance(outcome.take(held_out), x[held_out] @ weights))
            scores.append(row)
        weights = fit_svm(x, outcome, _COSTS[np.argmax(np.nansum(scores, axis=0))] / max(comparable(outcome).number, 1))
        weights /= (x @ weights).std() or 1
        return weights * abs(fit_cox((x @ weights)[:, None], outcome, 1.0).coefficients[0]) * stretch


def fit_svm(
    x: np.ndarray, outcome: Outcome, alpha: float, start: np.ndarray | None = None, tolerance: float = 1e-14
) -> np.ndarray:
    """The weights. A higher score means an earlier event."""
    from scipy.optimize import minimize

    rows, ranges = comparable(outcome)
    x = x[rows]

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope = _hinge(x @ weights, ranges)
        return (weights @ weights + alpha * loss) / 2, weights + alpha * slope @ x

    start = np.zeros(x.shape[1]) if start is None else start
    options = {"ftol": tolerance, "gtol": 1e-9}
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x if len(start) else start


@numba.njit(cache=True, nogil=True, fastmath=True)
def _hinge(scores: np.ndarray, ranges: np.ndarray) -> tuple[float, np.ndarray]:
    """The sum of the pairs' squared shortfalls, and half its derivative by each score."""
    loss, slope = 0.0, np.zeros(len(scores))
    for number in range(len(ranges)):
        patient, first, last, sign = ranges[number]
        later, theirs, own = scores[first:last], slope[first:last], 0.0
        for other in range(len(later)):
            shortfall = max(1 - scores[patient] + later[other], 0.0)
            loss += sign * shortfall**2
            own += sign * shortfall
            theirs[other] += sign * shortfall
        slope[patient] -= own
    return loss, slope
