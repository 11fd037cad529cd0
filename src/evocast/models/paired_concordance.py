"""The C-index or AUROC of a fixed model in new patients, and the paired difference between two such models."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from evocast.data.outcome import Outcome
from evocast.models.intervals import GAIN, INCONCLUSIVE, NO_USEFUL_GAIN, Estimate


class Concordance(NamedTuple):
    """Harrell's C or the AUROC, with each patient's influence on it. The squares of those sum to its variance."""

    value: float
    influence: np.ndarray
    informative: int  # the events, or the patients of the smaller class


def concordance_with_influence(outcome: Outcome, risk: np.ndarray) -> Concordance:
    """By the infinitesimal jackknife, as in R's `survival::concordance`. Patients are compared within strata."""
    time, event, entry = outcome.time, outcome.event, outcome.entry
    informative = outcome.events
    if outcome.binary:  # the AUROC is the concordance of outcomes that all come at one time
        time, event, entry = np.ones(len(outcome)), outcome.label == 1, np.zeros(len(outcome))
        informative = min(informative, len(outcome) - informative)
    agreeing, pairs = np.zeros((2, len(outcome)))
    for stratum in np.unique(outcome.stratum):
        rows = np.flatnonzero(outcome.stratum == stratum)
        rows = rows[np.lexsort((~event[rows], time[rows]))]
        own_time, own_risk, own_entry = time[rows], risk[rows], entry[rows]
        # Those who outlived an event follow the last event at its time.
        cases = np.flatnonzero(event[rows])
        firsts = cases[np.searchsorted(own_time[cases], own_time[cases], side="right") - 1] + 1
        own_agreeing, own_pairs = np.zeros((2, len(rows)))
        for case, first in zip(cases, firsts, strict=True):
            at_risk = own_entry[first:] < own_time[case]
            score = at_risk * (np.sign(own_risk[case] - own_risk[first:]) + 1) / 2
            own_agreeing[first:] += score
            own_pairs[first:] += at_risk
            own_agreeing[case] += score.sum()
            own_pairs[case] += at_risk.sum()
        agreeing[rows], pairs[rows] = own_agreeing, own_pairs
    if not pairs.any():
        return Concordance(np.nan, np.full(len(outcome), np.nan), informative)
    value = agreeing.sum() / pairs.sum()
    return Concordance(value, (agreeing - value * pairs) / (pairs.sum() / 2), informative)


def concordance_interval(score: Concordance) -> Estimate:
    """With 95% limits on the logit scale. At 0 or 1 the data say nothing of the variance, and there are none."""
    if not 0 < score.value < 1:
        return Estimate(score.value, np.nan, np.nan)
    margin = _margin(score.influence, score.informative) / (score.value * (1 - score.value))
    return Estimate(score.value, *expit(logit(score.value) + np.array([-margin, margin])))


def paired_gain(model: Concordance, baseline: Concordance) -> Estimate:
    """The difference between two scores of the same patients, with its 95% interval."""
    gain, margin = model.value - baseline.value, _margin(model.influence - baseline.influence, model.informative)
    return Estimate(gain, gain - margin, gain + margin)


def gain_verdict(gain: Estimate, useful: float) -> str:
    """The model is fixed, so an interval below a useful gain does rule one out for this model."""
    if gain.upper < useful:
        return NO_USEFUL_GAIN
    return GAIN if gain.lower > 0 else INCONCLUSIVE


def _margin(influence: np.ndarray, informative: int) -> float:
    """The variance rests on the events, so Student's t has their degrees of freedom."""
    return stdtrit(informative - 1, 0.975) * np.sqrt((influence**2).sum() * informative / (informative - 1))
