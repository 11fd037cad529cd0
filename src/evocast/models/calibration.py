"""Calibration: whether predicted absolute risks agree with the risks that were observed."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from evocast.data.outcome import Outcome
from evocast.inference.curves import Z_95, observed_risk, proportion_limits
from evocast.inference.regression import regress
from evocast.models.censored_metrics import censoring_weights, status_weights

_FEWEST_EVENTS = 10  # by the time in question, and as many patients without one, for a slope or a decision curve
_EVENTS_PER_GROUP, _FEWEST_GROUPS, _MOST_GROUPS = 15, 3, 10
_LARGEST_ERROR = 10.0  # of a slope: beyond it, the predictions hardly vary or they separate the outcomes
_SMALLEST_RISK = 1e-6
_OVERALL = ("slope", "observed_expected", "overall_risk")
_COLUMNS = [
    *("time", "patients", "predicted", "observed", "lower", "upper", "events", "predicted_risk", "observed_risk"),
    *(f"{measure}{end}" for measure in _OVERALL for end in ("", "_lower", "_upper")),
]


def calibration_table(risks: pd.DataFrame, outcome: Outcome, inflation: float = 1.0) -> pd.DataFrame:
    """Compare predicted with observed risk at each time, in groups of patients with similar predictions.

    Parameters
    ----------
    risks
        Absolute risks by patient, with one column per time, labelled by that time. A binary outcome has one column,
        labelled NaN. Patients who lack a risk or an outcome are left out.
    outcome
        What happened to the patients, in the same unit of time.
    inflation
        A factor for the variance of the slope, for predictions that come from overlapping training folds.

    Returns
    -------
    One row per time and group. `predicted`, `observed` and its 95% limits are the probability of not having had the
    event, and `predicted_risk` and `observed_risk` are their complements. The calibration `slope` and the ratio
    `observed_expected` are those of all patients at that time, and both are 1 for a calibrated model. `overall_risk`
    is the risk observed in them all.
    """
    rows = []
    for time, predicted in risks.items():
        risk, own = with_outcome(predicted, outcome)
        if not len(own) or np.isnan(risk_by(own, time)[0]):
            continue
        overall = (*calibration_slope(risk, own, time, inflation), *observed_expected(risk, own, time))
        overall += tuple(risk_by(own, time))
        events = events_by(own, time)
        count = np.clip(min(events, len(own) - events) // _EVENTS_PER_GROUP, _FEWEST_GROUPS, _MOST_GROUPS)
        groups = np.ceil(pd.Series(risk).rank().to_numpy() * count / len(risk))
        for group in np.unique(groups):
            members = own.take(groups == group)
            expected, (observed, lower, upper) = mean_of(risk[groups == group], members, time), risk_by(members, time)
            event_free = (1 - expected, 1 - observed, 1 - upper, 1 - lower)
            rows.append((time, len(members), *event_free, events_by(members, time), expected, observed, *overall))
    return pd.DataFrame(rows, columns=_COLUMNS).round(dict.fromkeys(_COLUMNS[1:], 6))


def calibration_methods(outcome: Outcome) -> str:
    """The sentences in Methods on calibration and decision curves."""
    if outcome.binary:
        observed, slope = "observed proportions", "logistic regression on the log odds of the predicted risk"
    elif outcome.has_competing:
        observed = "Aalen-Johansen estimates of cumulative incidence"
        slope = "binomial regression with inverse-probability weights and a complementary log-log link"
    else:
        observed = "Kaplan-Meier estimates"
        slope = "Cox regression on the complementary log-log of the predicted risk, with follow-up cut at that time"
    return (
        f"Calibration was assessed by comparing predicted risks with {observed}, overall and in groups of similar "
        f"predicted risk. The calibration slope was estimated by {slope}. Clinical usefulness was assessed by decision "
        "curve analysis."
    )


def observed_expected(risk: np.ndarray, outcome: Outcome, time: float) -> np.ndarray:
    """The observed risk over the mean predicted risk, with 95% limits. Above 1, the model predicts too few events."""
    expected = mean_of(risk, outcome, time)
    return risk_by(outcome, time) / expected if expected > 0 and events_by(outcome, time) else np.full(3, np.nan)


def calibration_slope(risk: np.ndarray, outcome: Outcome, time: float, inflation: float = 1.0) -> np.ndarray:
    """The coefficient of the predictions in a regression of the outcome on them, with 95% limits.

    The regression is logistic for a label. For a time to an event it is Cox's, on the complementary log-log of the
    risk, with follow-up cut at `time`. With competing events that slope need not be 1 for a perfect model, so the
    cumulative incidence at `time` is regressed directly. Below 1, the predictions are too extreme.
    """
    if not enough_events(outcome, time):
        return np.full(3, np.nan)
    risk = risk.clip(_SMALLEST_RISK, 1 - _SMALLEST_RISK)
    predictor = logit(risk) if outcome.binary else np.log(-np.log1p(-risk))
    if np.ptp(predictor) < _SMALLEST_RISK:
        return np.full(3, np.nan)
    if not outcome.binary and outcome.has_competing:
        had_event = outcome.event & (outcome.time <= time)
        slope, variance = _binomial_slope(predictor, had_event, _known_status_weights(outcome, time))
    else:
        cut = outcome if outcome.binary else replace(outcome, event=outcome.event & (outcome.time <= time))
        fit = regress(predictor[:, None], cut, penalty=1e-9)
        slope, variance = fit.coefficients[0], 1 / fit.information[0, 0]
    if not 0 < variance < _LARGEST_ERROR**2:
        return np.full(3, np.nan)
    return slope + np.array([0, -Z_95, Z_95]) * math.sqrt(inflation * variance)


def with_outcome(predicted: pd.Series, outcome: Outcome) -> tuple[np.ndarray, Outcome]:
    """The predictions and the outcome of the patients who have both, in one order."""
    own = outcome.take(~np.isnan(outcome.label if outcome.binary else outcome.time)).select(predicted.dropna().index)
    return predicted.loc[own.patients].to_numpy(float), own


def risk_by(outcome: Outcome, time: float) -> np.ndarray:
    """The observed risk by a time, or the proportion with the poor outcome, and its 95% limits."""
    if outcome.binary:
        return np.array([outcome.label.mean(), *proportion_limits(outcome.events, len(outcome) - outcome.events)])
    risk, lower, upper = observed_risk(outcome, time)
    return np.array([risk, lower, upper] if lower < upper else [risk, np.nan, np.nan])  # there are none at 0 or 1


def events_by(outcome: Outcome, time: float) -> int:
    """How many patients had the event by a time, or have the poor outcome."""
    return outcome.events if outcome.binary else int((outcome.event & (outcome.time <= time)).sum())


def enough_events(outcome: Outcome, time: float) -> bool:
    """Whether enough patients are known to have had the event by a time, and enough are known not to."""
    events = events_by(outcome, time)
    known = len(outcome) if outcome.binary else int(np.count_nonzero(_known_status_weights(outcome, time)))
    return min(events, known - events) >= _FEWEST_EVENTS


def mean_of(values: np.ndarray, outcome: Outcome, time: float) -> float:
    """The mean in the population whose risk `risk_by` estimates."""
    return float(values @ population_weights(outcome, time))


def population_weights(outcome: Outcome, time: float) -> np.ndarray:
    """Each patient's share of that population.

    The shares are equal, unless entry is delayed. A cohort then lacks patients who had an early event, and its plain
    mean prediction would be too low even for a perfect model.
    """
    if outcome.binary or not outcome.has_entry:
        return np.full(len(outcome), 1 / len(outcome))
    weights = _known_status_weights(outcome, time)
    return weights / weights.sum() if weights.any() else np.full(len(outcome), np.nan)


def _known_status_weights(outcome: Outcome, time: float) -> np.ndarray:
    return status_weights(outcome, censoring_weights(outcome), np.array([time]))[:, 0]


def _binomial_slope(predictor: np.ndarray, had_event: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope of a weighted binomial regression with a complementary log-log link, and its sandwich variance."""
    from statsmodels.genmod import families, generalized_linear_model  # slow to import, and seldom needed

    known = weights > 0
    cases, controls = predictor[known & had_event], predictor[known & ~had_event]
    if cases.min() >= controls.max() or cases.max() <= controls.min():  # the slope would be infinite
        return math.nan, math.nan
    x = np.column_stack([np.ones(len(predictor)), predictor])[known]
    family = families.Binomial(families.links.CLogLog())
    model = generalized_linear_model.GLM(had_event[known].astype(float), x, family, var_weights=weights[known])
    fit = model.fit(cov_type="HC0", tol=1e-12)
    return (fit.params[1], fit.bse[1] ** 2) if fit.converged else (math.nan, math.nan)
