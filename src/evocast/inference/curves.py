"""What is observed over time, with delayed entry and competing events: curves, follow-up, and the log-rank test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv, chdtrc

from evocast.data.outcome import PER_YEAR, Outcome

Z_95 = 1.959963985  # the normal quantile of a 95% interval
# In the order of preference. The first whose last time has enough patients at risk is used.
_USUAL_YEARS = ((1, 3, 5), (1, 2, 3), (0.5, 1, 2), (0.25, 0.5, 1), (1 / 12, 0.25, 0.5))
_LATE_YEARS = (3, 5, 10)  # for a disease with hardly any event in the first year
_ROUND_NUMBERS = ((1, 3, 5), (1, 2, 3), (0.5, 1, 2), (0.2, 0.5, 1))  # times a power of ten
_FEWEST_AT_RISK, _SHARE_AT_RISK = 10, 0.05
_FEWEST_EVENTS = 3


def risk_curve(outcome: Outcome, weights: np.ndarray | None = None) -> pd.DataFrame:
    """The probability of having had the event, from each time on, with its 95% band.

    It is the Aalen-Johansen cumulative incidence, which without competing events is 1 − Kaplan-Meier. The band is
    Greenwood's (the delta method), on the log-log scale of 1 − risk. Strata are pooled.

    Parameters
    ----------
    outcome
        Patients who all have follow-up.
    weights
        They are scaled to sum to the effective sample size, so that unequal ones widen the band.

    Returns
    -------
    `risk`, `lower` and `upper`, indexed by time 0 and by every patient's time.
    """
    if weights is None:
        weights = np.ones(len(outcome))
    if not (outcome.has_competing or outcome.has_entry or np.ptp(weights)):
        return _one_less_kaplan_meier(outcome)
    # lifelines breaks ties at random for competing events, raises an error at a gap in the risk set of delayed entry,
    # and gives wrong limits for weights that are not whole numbers.
    weights = np.round(1024 * weights * weights.sum() / (weights**2).sum()) / 1024  # sums of these are exact
    times, risk, error = cumulative_incidence(outcome, weights)
    return pd.DataFrame(_with_limits(risk, error).T, times, ["risk", "lower", "upper"])


def _one_less_kaplan_meier(outcome: Outcome) -> pd.DataFrame:
    from lifelines import KaplanMeierFitter  # takes half a second to import

    fit = KaplanMeierFitter().fit(outcome.time, outcome.event)
    curve = fit.survival_function_.join(fit.confidence_interval_).set_axis(["risk", "upper", "lower"], axis=1)
    return 1 - curve[["risk", "lower", "upper"]].rename_axis(None)


def observed_risk(outcome: Outcome, time: float) -> np.ndarray:
    """The `risk_curve` at one time: the risk and its lower and upper limits.

    They are NaN if nobody had entered by then, or if nobody was followed so long. A run asks for hundreds of these,
    so they do not come from lifelines.
    """
    times, risk, error = cumulative_incidence(outcome)
    censored_last = (~outcome.event & ~outcome.competing)[outcome.time == times[-1]].any()
    if not (outcome.entry < time).any() or (time > times[-1] and censored_last):
        return np.full(3, np.nan)
    place = np.searchsorted(times, time, side="right") - 1
    return _with_limits(risk[place], error[place])


def cumulative_incidence(
    outcome: Outcome, weights: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Time 0 and each distinct time, with the Aalen-Johansen estimate and its standard error.

    With delayed entry, the few who are at risk early may all have an event. The estimate could then never take
    account of those who enter later, so it is NaN from there on.
    """
    times, events, at_risk = outcome.risk_sets(weights)
    ended = events + outcome.as_competing().risk_sets(weights)[1] if outcome.has_competing else events
    remaining, at_risk = at_risk - ended, np.where(at_risk > 0, at_risk, np.inf)
    free_before = np.append(1, np.cumprod(1 - ended / at_risk))[:-1]
    steps = free_before * events / at_risk
    risk = steps.cumsum()
    # Marubini and Valsecchi's variance, with (risk now − risk then)² multiplied out so that running sums serve.
    greenwood, shared = ended / at_risk / np.where(remaining > 0, remaining, np.inf), steps / at_risk
    variance = risk**2 * greenwood.cumsum() - 2 * risk * (risk * greenwood + shared).cumsum()
    variance += (risk**2 * greenwood + 2 * risk * shared + shared * (free_before - steps)).cumsum()
    exhausted = (remaining <= 0) & (ended > 0) & (times <= outcome.entry.max(initial=0))
    risk[exhausted.cumsum() > 0] = np.nan
    return np.append(0, times), np.append(0, np.minimum(risk, 1)), np.append(0, np.sqrt(np.maximum(variance, 0)))


def _with_limits(risk: np.ndarray, error: np.ndarray) -> np.ndarray:
    """At a risk of 0 or 1 the limits are undefined, and are given as the risk itself."""
    free = np.round(1 - risk, 14)
    with np.errstate(all="ignore"):
        spread = np.where((free > 0) & (free < 1), np.exp(Z_95 * error / (free * -np.log(free))), 1)
        return 1 - np.array([free, free ** (1 / spread), free**spread])


def median_follow_up(outcome: Outcome, quantile: float = 0.5) -> float:
    """By the reverse Kaplan-Meier method, in which censoring is the event. NaN if the curve does not get so far.

    It is measured from time 0, also with delayed entry. Another `quantile` gives, for example, a quartile.
    Importing lifelines for this alone would add a quarter to the time that fit-survival takes.
    """
    outcome = outcome.take(~np.isnan(outcome.time))
    censored = ~outcome.event & ~outcome.competing
    times, share, _ = cumulative_incidence(replace(outcome, event=censored, competing=np.zeros_like(censored)))
    reached, passed = times[share >= quantile - 1e-9], times[share > quantile + 1e-9]
    if not len(reached):
        return np.nan
    return float(reached[0] + (passed[0] if len(passed) else times[-1])) / 2  # as in R, the middle of a level stretch


def default_times(outcome: Outcome) -> list[float]:
    """Up to three round times, by which there have been events and at which enough patients are still at risk.

    With a known unit they are 1, 3 and 5 years if the follow-up allows it, to the nearest day or week.
    """
    outcome = outcome.take(~np.isnan(outcome.time))
    event_times = np.sort(outcome.time[outcome.event] if outcome.event.any() else outcome.time)
    first = event_times[min(_FEWEST_EVENTS, len(event_times)) - 1]
    enough = min(max(_FEWEST_AT_RISK, _SHARE_AT_RISK * len(outcome)), len(outcome) / 4)
    choices = []
    if outcome.time_unit:
        year = PER_YEAR[outcome.time_unit]
        years = np.array([_LATE_YEARS, *_USUAL_YEARS] if first > year else _USUAL_YEARS)
        choices += list(np.round(years * year, 2 if outcome.time_unit == "years" else 0))
    largest = int(np.log10(outcome.time.max()))
    choices += [
        np.round(np.array(numbers) * 10.0**power, 12)
        for power in range(largest, largest - 5, -1)
        for numbers in _ROUND_NUMBERS
    ]
    for times in choices:
        usable = (times >= first) & (outcome.at_risk(times) >= enough)
        if usable[-1]:
            return times[usable].tolist()
    return [float(np.quantile(event_times, 0.5, method="lower"))]


def proportion_limits(hits: float, misses: float) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. The counts may be weighted."""
    return betaincinv(hits, misses + 1, 0.025) if hits else 0.0, betaincinv(hits + 1, misses, 0.975) if misses else 1.0


def stratum_weights(groups: pd.Series, strata: pd.Series) -> pd.Series:
    """Weights under which every group has the cohort's mix of strata, so that groups differ only within strata.

    A stratum that lacks one of the groups allows no comparison, and its patients get 0.
    """
    by_stratum = groups.groupby(strata)
    weights = by_stratum.transform("size") / groups.groupby([strata, groups]).transform("size") / groups.nunique()
    return weights.where(by_stratum.transform("nunique") == groups.nunique(), 0.0)


def log_rank_p(outcome: Outcome, group: np.ndarray) -> float:
    """Of two groups' cause-specific hazards, within strata. lifelines' test has no strata and no delayed entry."""
    excess = variance = 0.0
    for stratum in np.unique(outcome.stratum):
        rows = outcome.stratum == stratum
        _, events, at_risk = outcome.take(rows).risk_sets()
        _, own_events, own_at_risk = outcome.take(rows).risk_sets(group[rows].astype(float))
        share = own_at_risk / at_risk
        excess += (own_events - events * share).sum()
        variance += (events * share * (1 - share) * (at_risk - events) / np.maximum(at_risk - 1, 1)).sum()
    return float(chdtrc(1, excess**2 / variance)) if variance else np.nan
