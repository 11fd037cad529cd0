"""Intervals for means over cross-validation folds, and the verdict on a gain."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from evocast.data.outcome import Outcome

GAIN, NO_USEFUL_GAIN, INCONCLUSIVE, NOT_ASSESSED = "gain", "no useful gain", "inconclusive", "not assessed"
USEFUL_GAIN = {"harrell_c": 0.02, "auroc": 0.03}  # the smallest gains that matter
_NOISE = 1.3  # the variance of the normal noise in log time that gives the C-index of proportional hazards


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float


def overlap_factor(folds: float, scores: int) -> float:
    """How much larger a cross-validated variance is than that of one test on as many new patients.

    Training sets overlap, so the folds' scores are not independent (Nadeau and Bengio 2003).
    """
    return folds * (1 / scores + 1 / (folds - 1))


def fold_interval(scores: np.ndarray, folds: float) -> Estimate:
    """The mean of the folds' scores with a 95% interval. NaN scores are left out."""
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return Estimate(scores[0] if len(scores) else math.nan, math.nan, math.nan)
    variance = overlap_factor(folds, len(scores)) * scores.var(ddof=1) / folds
    margin = stdtrit(len(scores) - 1, 0.975) * math.sqrt(variance)
    return Estimate(scores.mean(), scores.mean() - margin, scores.mean() + margin)


def minimum_detectable_gain(baseline: float, outcome: Outcome, folds: float, scores: int) -> float:
    """The true gain in C-index or AUROC that this many events would show about half of the time.

    Take one normal risk factor, unrelated to the baseline, with log hazard ratio β for each standard
    deviation. A test of β has z = β √events; a comparison of two models' held-out scores has half of that,
    and less again for the overlap of the folds.
    """
    if scores < 2:
        return math.nan
    variance = 1 / outcome.events + (1 / (outcome.label == 0).sum() if outcome.binary else 0)
    effect = 2 * stdtrit(scores - 1, 0.975) * math.sqrt(overlap_factor(folds, scores) * variance)
    return gain_of_effect(baseline, effect, outcome.binary)


def gain_of_effect(baseline: float, effect: float, binary: bool) -> float:
    """What a new normal risk factor of so many log hazards or log odds per SD adds to a C-index or an AUROC."""
    if binary:  # two classes whose normal scores lie δ apart have AUROC Φ(δ / √2)
        distance = math.sqrt(2) * ndtri(np.clip(baseline, 0.5, 0.9999))
        return float(ndtr(math.hypot(distance, effect) / math.sqrt(2)) - ndtr(distance / math.sqrt(2)))
    # A risk that correlates ρ with a normal log time has C = 1/2 + arcsin(ρ) / π. The new factor was part of the noise.
    unexplained = math.cos(math.pi * (np.clip(baseline, 0.5, 1) - 0.5))
    return (math.acos(unexplained / math.sqrt(1 + effect**2 / _NOISE)) - math.acos(unexplained)) / math.pi


def verdict(gain: Estimate, largest_plausible: float, useful: float, assessed: bool) -> str:
    """A model that learned nothing has a narrow interval around 0, so that alone never rules a useful gain out."""
    if gain.lower > 0 and gain.upper >= useful:
        return GAIN
    if not assessed:
        return NOT_ASSESSED
    return NO_USEFUL_GAIN if largest_plausible < useful else INCONCLUSIVE
