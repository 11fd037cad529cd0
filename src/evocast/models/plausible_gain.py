"""An upper limit on what features could add to a baseline, which does not rest on any model having learned it.

A penalised model that learned nothing differs from its baseline by almost exactly 0 in every fold. Its interval is
then narrow whatever the truth, so a useful gain is ruled out only if these score tests rule it out too.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, fit_cox
from evocast.inference.logistic import LogisticLikelihood
from evocast.inference.regression import regress

# For 99% on one side. Score tests understate a large effect a little, so 97.5% would cover it too seldom.
_Z = 2.326


def largest_effect(risk: np.ndarray, groups: Iterable[np.ndarray], outcome: Outcome) -> float:
    """The largest standard deviation of further log hazard or log odds that the data allow.

    Parameters
    ----------
    risk
        The baseline model's out-of-fold risks.
    groups
        Standardised columns. The effect may lie in any one of them, or be spread evenly over a group.
    """
    residual, weight = _residuals((risk - risk.mean()) / (risk.std() or 1), outcome)
    strata = outcome.stratum[:, None] == np.unique(outcome.stratum)
    root = np.sqrt(weight)[:, None]
    known = np.linalg.qr(np.column_stack([strata, risk] if risk.std() else [strata]) * root)[0]
    largest = 0.0
    for x in groups:
        rest = x * root
        rest -= known @ (known.T @ rest)
        lengths = np.linalg.norm(rest, axis=0)
        if not (varying := lengths > 1e-6).any():
            continue
        unit = rest[:, varying] / lengths[varying]
        z = (residual / root[:, 0]) @ unit
        largest = max(largest, np.abs(z).max() + _Z, _even_effect(z, unit))
    return largest / np.sqrt(weight.sum())


def _even_effect(z: np.ndarray, unit: np.ndarray) -> float:
    """The upper limit, as a z-score, of an effect that is spread over the p columns of `unit`, whose scores are `z`.

    With correlations R, let k = tr R² / p. An effect of z-score √(λ / k) gives Σz² the mean p + λ and about the
    variance 2kp + 4kλ. The limit is the λ for which the observed sum is `_Z` standard deviations too low.
    """
    k = np.sum((unit.T @ unit if len(z) < len(unit) else unit @ unit.T) ** 2) / len(z)
    excess, step = z @ z - len(z), 2 * k * _Z**2
    limit = excess + step + np.sqrt(max(step * (2 * excess + step + len(z)), 0))
    return float(np.sqrt(max(limit, 0) / k))


def _residuals(risk: np.ndarray, outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's observed less expected outcome, and its variance, once the risk is recalibrated."""
    if outcome.binary:
        x = risk[:, None]
        chance = expit(LogisticLikelihood(x, outcome).odds(x @ regress(x, outcome, 1.0).coefficients))
        return outcome.label - chance, chance * (1 - chance) + 1e-9
    likelihood, expected = PartialLikelihood(risk[:, None], outcome), np.empty(len(risk))
    expected[outcome.order()] = likelihood.parts(likelihood.x @ fit_cox(risk[:, None], outcome, 1.0).coefficients)[1]
    return outcome.event - expected, np.maximum(expected, 1e-9)
