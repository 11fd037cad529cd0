"""Sets the variances of normal priors from the data, by Laplace's approximation to the marginal likelihood."""

from collections.abc import Iterator
from dataclasses import dataclass

import numba
import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import softmax

from evocast.inference.likelihood import Likelihood, precision_root

FREE_VARIANCE = 1.0  # the prior variance of a clinical coefficient: almost no penalty
# An exponential prior on each group's own variance: the group gets one once its evidence passes so many standard
# errors. Without it, half of all useless groups would, and a cohort has some twenty groups.
_ENTRY_Z = 3.0
_MOST_ROUNDS = 30
_SETTLED = 0.05  # a step of the variances, in squared standard errors, that is too small to matter
_SETTLED_SHARE = 0.001  # or as a share of the chi-square that the model has already explained
_STALE = 0.2  # the information matrix takes most of the time, so it is renewed only when the risks have moved this far
_TOLERANCE = 1e-7  # in log-likelihood

# The usual standard deviations of all genomic groups are multiplied by one of these scales. The prior of its
# logarithm is Student's t with 4 degrees of freedom. It is given as a log density.
_SCALES = 2.0 ** np.arange(-3, 4)
_SCALE_PRIOR = -2.5 * np.log1p(np.log(_SCALES) ** 2 / 4)
_EXPECTATION_VARIANCE = 0.5**2  # of the factor on all expected effects together, whose prior mean is 1
# The weights that a prior model's genomic coefficients may get. Those above 0 share the odds that the model suits.
_TRUSTS = np.array([0, 0.25, 0.5, 0.75, 1, 1.25])
_TRUST_PRIOR = np.array([1, 0.1, 0.1, 0.3, 0.4, 0.1])
_FIXED = 1e-10  # the variance of a coefficient that is held at its mean


@dataclass
class Prior:
    """Normal priors on the coefficients. `variances` and `tuned` have an entry per group, and the others per column."""

    group: np.ndarray
    mean: np.ndarray
    fixed: np.ndarray  # the variance of a column that does not share its group's, or else 0
    variances: np.ndarray
    tuned: np.ndarray  # false where the group's variance stays as it is

    @property
    def variance(self) -> np.ndarray:
        """Of each column."""
        return np.where(self.fixed > 0, self.fixed, self.variances[self.group])

    def scores(self, information: np.ndarray, working: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slope of the log posterior by each group's variance, and its expected curvature."""
        left, residual = unexplained(information, working, self.variance)
        indicator = ((self.group[:, None] == np.arange(len(self.variances))) & (self.fixed == 0)[:, None]).astype(float)
        curvature = indicator.T @ (left * left) @ indicator / 2
        expected, entry = np.diag(left) @ indicator / 2, _ENTRY_Z * np.sqrt(np.diag(curvature))
        # The prior's slope raises what the evidence must match. Without this factor on the curvature, steps overshoot.
        stiffness = np.sqrt(1 + entry / np.maximum(expected, 1e-12))
        return residual**2 @ indicator / 2 - expected - entry, curvature * np.outer(stiffness, stiffness)


def tune(
    likelihood: Likelihood, prior: Prior, coefficients: np.ndarray, information: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Alternate a Fisher-scoring step for the prior's variances with a Newton step for the coefficients.

    Returns the coefficients, and the information matrix near them. One that is given must be near the start.
    """
    mean, informed_at = prior.mean, likelihood.x @ coefficients
    if information is None:
        information = likelihood.information(informed_at, np.float32)
    for round_number in range(_MOST_ROUNDS if prior.tuned.any() else 0):
        if np.std((risk := likelihood.x @ coefficients) - informed_at) > _STALE:
            informed_at, information = risk, likelihood.information(risk, np.float32)
        # Around the present coefficients the log-likelihood is quadratic in d = β − mean:
        # working · d − d · information · d / 2.
        pull = information @ (coefficients - mean)
        working = likelihood.gradient(risk) + pull
        slope, curvature = prior.scores(information, working)
        curvature *= np.outer(prior.tuned, prior.tuned)
        change = _best_non_negative(prior.variances, slope, curvature) - prior.variances
        settled = change @ curvature @ change < max(_SETTLED, _SETTLED_SHARE * pull @ (coefficients - mean))
        # Later steps are halved, since scoring can swing between two values.
        change *= 1 if round_number < 8 or settled else 0.5
        np.minimum(prior.variances + change, FREE_VARIANCE, out=prior.variances)

        used, root = _root_of_used(information, prior.variance)
        target, penalty = np.zeros(len(mean)), np.zeros(len(mean))
        target[used] = mean[used] + cho_solve((root, True), working[used], check_finite=False)
        penalty[used] = 1 / prior.variance[used]
        coefficients = improved(likelihood, coefficients * used, target, penalty, mean)
        if settled:
            break
    return coefficients, information


def pooled_fit(
    likelihood: Likelihood, start: np.ndarray, mean: np.ndarray, earned: np.ndarray, usual: np.ndarray, odds: float
) -> tuple[np.ndarray, float, float]:
    """Fit all features, with the scale of the usual variances and the trust in a prior model at their posterior means.

    The likelihood has two more columns than the arrays: the risk by the expected effects, and the prior model's change
    to it. `odds` are those that the prior model suits, or 0 without one.

    Returns the coefficients, the scale and the trust.
    """
    start, trusts = np.append(start, [0, 0]), _TRUSTS if odds else _TRUSTS[:1]
    risk = likelihood.x @ start
    gradient, information = likelihood.gradient(risk), likelihood.information(risk, np.float32)
    means = np.column_stack([np.append(mean, [1, trust]) for trust in trusts])
    pulls = gradient[:, None] - information @ (means - start[:, None])  # the gradient at each of the means
    at_means = np.sum((gradient[:, None] + pulls) * (means - start[:, None]), axis=0) / 2

    def variance(scale: float) -> np.ndarray:
        return np.append(np.maximum(earned, usual * scale**2), [_EXPECTATION_VARIANCE, _FIXED])

    def log_marginal_likelihoods(scale: float) -> np.ndarray:
        root = precision_root(information, 1 / variance(scale))
        explained = solve_triangular(root, pulls, lower=True, check_finite=False)
        return at_means + np.sum(explained**2, axis=0) / 2 - np.log(np.diag(root) * np.sqrt(variance(scale))).sum()

    evidence = np.array([log_marginal_likelihoods(scale) for scale in _SCALES])
    trust_prior = _TRUST_PRIOR[: len(trusts)] * np.where(trusts > 0, odds, 1)
    posterior = softmax(evidence + _SCALE_PRIOR[:, None] + np.log(trust_prior))
    scale, trust = float(np.exp(np.log(_SCALES) @ posterior.sum(axis=1))), float(posterior.sum(axis=0) @ trusts)
    mean, penalty, coefficients = np.append(mean, [1, trust]), 1 / variance(scale), np.append(start[:-1], trust)
    return likelihood.maximum(coefficients, penalty, mean, information, _TOLERANCE), scale, trust


def as_one_normal(
    estimate: np.ndarray, noise: np.ndarray, means: np.ndarray, variances: np.ndarray, odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each estimate, the normal prior that gives it the same posterior mean as a mixture of normal priors does.

    `noise` is the estimate's variance. The last three arguments have one row per component of the mixture.
    """
    total = variances + noise
    misfit = (estimate - means) ** 2 / total / 2
    weights = odds * np.exp(np.minimum(misfit[0] - misfit, 50)) / np.sqrt(total)
    shrinkages = weights / weights.sum(axis=0) * noise / total
    shrinkage = shrinkages.sum(axis=0)
    return (shrinkages * means).sum(axis=0) / shrinkage, noise * (1 - shrinkage) / shrinkage


def improved(
    likelihood: Likelihood, start: np.ndarray, target: np.ndarray, penalty: np.ndarray, mean: np.ndarray
) -> np.ndarray:
    """The target, or the first of the points ever nearer the start that is no worse than the start."""
    before = likelihood.value(start) - penalty @ (start - mean) ** 2 / 2
    trials = (start + (target - start) / 2**halvings for halvings in range(30))
    return next((each for each in trials if likelihood.value(each) - penalty @ (each - mean) ** 2 / 2 >= before), start)


def outstanding_columns(
    information: np.ndarray, working: np.ndarray, variance: np.ndarray, candidates: np.ndarray, bar: float
) -> Iterator[tuple[int, float]]:
    """Penalised columns whose effects are beyond chance, the strongest first, each with the variance that suits it.

    This is the fast marginal likelihood of Tipping and Faul (2003), with a high bar for entry.
    """
    left, residual = unexplained(information, working, variance)
    sparsity = np.diag(left).copy()
    updates = np.empty((0, len(variance)))
    while True:
        statistics = np.where(candidates & (sparsity > 1e-6), residual**2 / np.maximum(sparsity, 1e-6), 0)
        if statistics.max(initial=0) < bar:
            return
        best = int(np.argmax(statistics))
        extra = min((statistics[best] - 1) / sparsity[best], FREE_VARIANCE)
        yield best, variance[best] + extra
        root = np.sqrt(sparsity[best] + 1 / extra)
        update = (left[best] - updates[:, best] @ updates) / root
        residual, sparsity = residual - update * residual[best] / root, sparsity - update**2
        candidates[best], updates = False, np.vstack([updates, update])


def unexplained(information: np.ndarray, working: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The information and the score that are left once the columns with a prior variance are integrated out."""
    used, root = _root_of_used(information, variance)
    both = np.column_stack([information[used], working[used]])
    explained = solve_triangular(root, both, lower=True, check_finite=False)
    explained = explained.T @ explained
    return information - explained[:-1, :-1], working - explained[-1, :-1]


def _root_of_used(information: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that have a prior variance, and the `precision_root` of their coefficients."""
    used = variance > 0
    return used, precision_root(information.compress(used, axis=0).compress(used, axis=1), 1 / variance[used])


@numba.njit(cache=True, nogil=True)
def _best_non_negative(start: np.ndarray, slope: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """The maximum of a quadratic over values of 0 or more, by coordinate ascent."""
    best = start.copy()
    for _ in range(30):
        for group in np.flatnonzero(np.diag(curvature) > 0):
            pull = slope[group] - curvature[group] @ (best - start)
            best[group] = max(best[group] + pull / curvature[group, group], 0)
    return best
