"""Chooses what the markers of a rung are adjusted for, and estimates one marker's ratio given that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, ndtri

from evocast.data.outcome import Outcome
from evocast.inference.curves import Z_95
from evocast.inference.likelihood import Fit
from evocast.inference.regression import SLIGHT_PENALTY, ScoreTests, effective_events, regress

FEWEST_DIFFERING = 5  # patients who differ from the rest, for a feature to be tested or selected
_ENTRY_P, _BEYOND_TOTALS_P = 0.005, 0.01
_MOST_SELECTED = 30
_EVENTS_PER_TERM = 4  # with fewer, the likelihood-ratio test rejects too often
_PATIENTS_PER_INTERCEPT = 10  # with fewer, odds ratios are biased away from 1
_STEPS = (0.1, 0.25, 0.5, 0.75, 0.9)
_LEAST_UNEXPLAINED = 0.01  # of a marker's variance, for it to be told apart from the adjustment
SEPARATED_ERROR = 5.0  # a standard error that only an unbounded estimate has
_SEPARATED_PENALTY = 1 / 2.0**2  # a normal prior with 95% of its weight on ratios from 1/50 to 50


@dataclass(frozen=True)
class Terms:
    """Standardised columns of a regression, without gaps, and the feature behind each."""

    names: tuple[str, ...]
    values: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[tuple[str, np.ndarray]], patients: int) -> "Terms":
        """A missing value becomes the mean. Columns that do not vary are left out."""
        names: list[str] = []
        values = np.zeros((len(columns), patients))
        for name, column in columns:
            known = ~np.isnan(column)
            if known.any() and np.ptp(column[known]) > 0:
                values[len(names), known] = (column[known] - column[known].mean()) / column[known].std()
                names.append(name)
        return cls(tuple(names), np.ascontiguousarray(values[: len(names)].T))

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(self.names + other.names, np.hstack([self.values, other.values]))

    def take(self, columns: Sequence[int]) -> "Terms":
        return Terms(tuple(self.names[column] for column in columns), self.values[:, columns])


def linear_terms(features: Mapping[str, pd.Series], patients: int) -> Terms:
    """Each number as it is and each category as indicators. Patients who lack a feature get an indicator too."""
    columns = []
    for name, feature in features.items():
        columns += [(name, values) for values in contrasts(feature).values()]
        if feature.isna().sum() >= FEWEST_DIFFERING:
            columns.append((name, feature.isna().to_numpy(float)))
    return Terms.of(columns, patients)


def nonlinear_terms(features: Mapping[str, pd.Series], patients: int) -> Terms:
    """For each number: its normal scores, their square and exponential, and steps at some quantiles."""
    columns = []
    for name, feature in features.items():
        if feature.dtype != object and feature.nunique() > 2:
            share = ((feature.rank() - 0.5) / feature.count()).to_numpy()
            scores = ndtri(share)
            steps = [np.where(np.isnan(share), np.nan, share > step) for step in _STEPS]
            columns += [(f"{name} (non-linear)", shape) for shape in (scores, scores**2, np.exp(scores), *steps)]
    return Terms.of(columns, patients)


def contrasts(feature: pd.Series) -> dict[str, np.ndarray]:
    """A number under the key "", or for each category an indicator under the key "CATEGORY vs COMMONEST"."""
    if feature.dtype != object:
        return {"": feature.to_numpy(float)}
    levels = feature.value_counts().sort_index(key=lambda names: names.astype(str))
    levels = levels.sort_values(ascending=False, kind="stable").index
    return {f"{level} vs {levels[0]}": np.where(feature.isna(), np.nan, feature == level) for level in levels[1:]}


def select_terms(fixed: Terms, candidates: Terms, outcome: Outcome, totals: Terms) -> tuple[Terms, Terms]:
    """`fixed` with the candidates that forward selection finds to go with the outcome; and with only the firm ones.

    A firm candidate would also pass Bonferroni's correction. The others may have been picked by chance.

    The markers under test do not compete, so whatever an earlier rung can explain is credited to it. The exception is
    `totals`, markers that add up the candidates, as the fraction of genome altered adds up the arms. An effect of a
    total would bring in its parts one by one, so a part must also show something beyond the totals.
    """
    threshold = chdtri(1, min(_ENTRY_P, 1 / max(len(candidates.names), 1)))
    chosen: dict[int, float] = {}  # with the likelihood-ratio statistic at which each entered
    basis, count = _basis(fixed.values, outcome), len(candidates.names)
    tests = ScoreTests(np.hstack([candidates.values, totals.values, basis]), outcome)
    first_fixed = count + len(totals.names)
    of_totals, columns = list(range(count, first_fixed)), list(range(first_fixed, first_fixed + basis.shape[1]))
    start = np.zeros(len(columns))
    while count and len(chosen) < _MOST_SELECTED:
        model = tests.of(columns, start)
        scores = model.statistics[:count]
        if of_totals and scores.max() > threshold:
            beyond = tests.of(columns + of_totals, np.append(model.coefficients, np.zeros(len(of_totals))))
            scores[beyond.statistics[:count] < chdtri(1, _BEYOND_TOTALS_P)] = 0
        # A score overstates a rare or skewed feature, so the likelihood ratio decides among the best.
        trials = {int(each): model.fitted_with(each) for each in np.argsort(-scores)[:5] if scores[each] > threshold}
        best = max(trials, key=lambda column: trials[column][0], default=None)
        if best is None or trials[best][0] < threshold:
            break
        chosen[best], start = trials[best]
        columns = [*columns, best]
    firm = [column for column, statistic in chosen.items() if chdtrc(1, statistic) < 0.05 / len(candidates.names)]
    return fixed + candidates.take(list(chosen)), fixed + candidates.take(firm)


class Estimate(NamedTuple):
    """A log ratio for one unit of a marker. `note` says why it is missing, or how it departs from a plain fit."""

    log_ratio: float = math.nan
    margin: float = math.nan  # of the 95% interval
    error: float = math.nan  # the standard error, as the test corrects it
    p: float = math.nan
    note: str = ""


def ratio_with_limits(log_ratio: ArrayLike, margin: ArrayLike) -> np.ndarray:
    """The ratios of some estimates, their lower limits and their upper limits."""
    return np.exp(np.clip([log_ratio, np.subtract(log_ratio, margin), np.add(log_ratio, margin)], -50, 50))


class Adjustment:
    """Estimates the ratios of markers one at a time, each among the patients who have a value for it.

    Parameters
    ----------
    terms
        What to adjust for.
    kept
        Those of the terms that stay as they are when there are too few events for all. The rest are then replaced by
        one score: their prediction of the marker.
    firm
        The terms without those that selection may have picked by chance. A marker must also hold with these alone,
        so that a doubtful term can take credit away but never create it.
    """

    def __init__(self, terms: Terms, kept: Terms, outcome: Outcome, firm: Terms | None = None) -> None:
        self._firm = Adjustment(firm, kept, outcome) if firm and firm.names != terms.names else None
        self.terms, self._kept, self._outcome = terms, kept, outcome
        self._fitted: dict[bytes, tuple[Outcome, np.ndarray, Fit | None]] = {}

    def estimate(self, marker: np.ndarray) -> Estimate:
        """`marker` is in the unit that its ratio is for, and NaN where it is missing."""
        rows = ~np.isnan(marker)
        outcome, x, null = self._without_marker(rows)
        centred = _within_strata(marker[rows, None], outcome)[:, 0]
        predicted = x @ (centred @ x) / len(x)
        residual = centred - predicted
        strata = len(np.unique(outcome.stratum))
        intercepts = strata - 1 if outcome.binary else 0  # a Cox model estimates nothing for a stratum
        if x.shape[1] > (len(x) - strata) / 2 or intercepts > len(x) / _PATIENTS_PER_INTERCEPT:
            return Estimate(note="there are too few patients for so many covariates")
        if residual.var() < _LEAST_UNEXPLAINED * marker[rows].var():
            return Estimate(note="the covariates already determine the marker")
        note = ""
        if null is None:
            kept = _basis(self._kept.values[rows], outcome)
            room = kept.shape[1] + 1 <= effective_events(outcome) / _EVENTS_PER_TERM
            x = _basis(np.column_stack([kept, predicted]) if room else predicted[:, None], outcome)
            null, note = regress(x, outcome), "adjusted through a propensity score, because there are few events"

        x, start = np.column_stack([x, residual]), np.append(null.coefficients, 0)
        fit = regress(x, outcome, start=start)
        statistic = max(2 * (fit.log_likelihood - null.log_likelihood), 0)
        error = _last_error(fit)
        if error * residual.std() > SEPARATED_ERROR or abs(fit.coefficients[-1]) > 10:
            fit = regress(x, outcome, np.append(np.full(len(start) - 1, SLIGHT_PENALTY), _SEPARATED_PENALTY), start)
            error, note = _last_error(fit), "penalised, because the marker separates the outcomes"
            # Wald's test has no power here, so the score test takes its place.
            statistic = min(statistic, ScoreTests(x, outcome).of(range(len(start) - 1), start[:-1]).statistics[-1])
        else:  # each test alone rejects too often for some rare or skewed markers
            statistic = min(statistic, (fit.coefficients[-1] / error) ** 2)
        # Many terms for few patients inflate both statistics. This correction comes from simulations under no effect.
        inflation = 1 + 2 * (x.shape[1] - 1 + intercepts) / len(x)
        log_ratio, z = fit.coefficients[-1], math.sqrt(statistic / inflation)
        if self._firm and (other := self._firm.estimate(marker)).p > chdtrc(1, z**2):
            z = math.sqrt(chdtri(1, other.p))
        margin = Z_95 * error
        if (z > Z_95) != (margin < abs(log_ratio)):  # the interval excludes 1 only where the test does
            margin = Z_95 * abs(log_ratio) / max(z, 0.1)
        return Estimate(log_ratio, margin, error * math.sqrt(inflation), float(chdtrc(1, z**2)), note)

    def _without_marker(self, rows: np.ndarray) -> tuple[Outcome, np.ndarray, Fit | None]:
        """Some patients' outcome and terms, and the fit of those if the events allow it. Most markers share one."""
        if (key := rows.tobytes()) not in self._fitted:
            outcome = self._outcome.take(rows)
            x = _basis(self.terms.values[rows], outcome)
            enough = x.shape[1] <= effective_events(outcome) / _EVENTS_PER_TERM
            self._fitted = {key: (outcome, x, regress(x, outcome) if enough else None)}
        return self._fitted[key]


def _last_error(fit: Fit) -> float:
    return math.sqrt(abs(np.linalg.inv(fit.information)[-1, -1]))


def _within_strata(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    if len(outcome.strata) == 1:
        return values - values.mean(axis=0)
    centred = values.copy()
    for stratum in np.unique(outcome.stratum):
        rows = outcome.stratum == stratum
        centred[rows] -= values[rows].mean(axis=0)
    return centred


def _basis(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Uncorrelated columns of variance 1 that span the same space, so that collinear terms do no harm."""
    centred = _within_strata(values, outcome)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = variances > 1e-9
    return centred @ (directions[:, kept] / np.sqrt(variances[kept]))
