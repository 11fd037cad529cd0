"""The test of proportional hazards."""

import numpy as np
from scipy.special import chdtrc

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, derivatives
from evocast.inference.likelihood import Fit


def proportional_hazards_p(x: np.ndarray, outcome: Outcome, fit: Fit) -> np.ndarray:
    """For each column, the score test that its coefficient does not drift with time, as in R's `cox.zph`.

    Time is measured by the Kaplan-Meier curve.
    """
    likelihood = PartialLikelihood(x, outcome)
    (times, events, at_risk), ordered = outcome.risk_sets(), likelihood.outcome
    drift = 1 - np.append(1, np.cumprod(1 - events / at_risk))[np.searchsorted(times, ordered.time)]
    drift -= drift[ordered.event].mean()
    risk = likelihood.x @ fit.coefficients
    _, score, shared = derivatives(likelihood.x, risk, *ordered.arrays, drift)
    own = derivatives(likelihood.x, risk, *ordered.arrays, drift**2)[2]
    variance = np.diag(own - shared @ np.linalg.solve(fit.information, shared))
    return chdtrc(1, score**2 / np.where(variance > 1e-6, variance, np.nan))
