import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
from support.survival import patients

from evocast.data.outcome import Outcome
from evocast.inference.cox import cumulative_hazard, fit_cox
from evocast.inference.curves import log_rank_p
from evocast.models.concordance import concordance


def lifelines_fit(x, time, event, penalizer=0.0):
    table = pd.DataFrame(x).assign(time=time, event=event)
    return CoxPHFitter(penalizer=penalizer).fit(
        table, "time", "event", fit_options={"precision": 1e-13, "r_precision": 1e-16}
    )


@pytest.mark.parametrize("seed", range(4))
def test_matches_lifelines_with_efron_ties(seed):
    x, time, event = patients(seed, 200, [0.8, -0.4, 0, 0.1])
    x = x * [1, 10, 0.1, 1] + [0, 60, 0, 0]
    ours, theirs = fit_cox(x, Outcome.of(time, event)), lifelines_fit(x, time, event)
    np.testing.assert_allclose(ours.coefficients, theirs.params_, atol=1e-6)
    np.testing.assert_allclose(np.linalg.inv(ours.information), theirs.variance_matrix_, atol=1e-6)
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood_, abs=1e-6)
    times, hazard = cumulative_hazard((x - x.mean(axis=0)) @ ours.coefficients, Outcome.of(time, event))
    np.testing.assert_allclose(hazard, theirs.baseline_cumulative_hazard_.loc[times].iloc[:, 0], atol=1e-6)


def test_ridge_matches_lifelines():
    x, time, event = patients(1, 150, [0.5] * 6)
    x /= x.std(axis=0, ddof=1)
    np.testing.assert_allclose(
        fit_cox(x, Outcome.of(time, event), 15.0).coefficients, lifelines_fit(x, time, event, 0.1).params_, atol=1e-6
    )


def test_perfect_separation_stays_finite():
    time = np.arange(1.0, 41)
    fit = fit_cox(-time[:, None], Outcome.of(time, np.ones(40)), penalty=1e-7)
    assert 1 < fit.coefficients[0] < 100


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans(), st.integers(0, 4)), min_size=1, max_size=30))
def test_concordance_matches_lifelines_with_ties(rows):
    time, event, risk = np.array(rows, float).T
    try:
        expected = concordance_index(time, -risk, event)
    except ZeroDivisionError:
        expected = np.nan
    np.testing.assert_allclose(concordance(Outcome.of(time, event), risk), expected)


@pytest.mark.parametrize("digits", [-3, 0, 2, 9])
def test_concordance_of_many_patients_counts_every_pair(digits):
    random = np.random.default_rng(digits + 3)
    outcome = Outcome.of(random.integers(1, 300, 1500), random.random(1500) < 0.5, random.integers(3, size=1500))
    risk = (random.standard_t(3, 1500) - outcome.time / 100).round(digits)
    time, event, stratum = (each[:, None] for each in outcome.arrays[:3])
    pairs = event & (stratum == stratum.T) & ((time < time.T) | ((time == time.T) & ~event.T))
    assert concordance(outcome, risk) == pytest.approx((np.sign(risk[:, None] - risk)[pairs].mean() + 1) / 2, abs=1e-12)


def test_log_rank_matches_lifelines():
    x, time, event = patients(5, 100, [0.4])
    high = x[:, 0] > 0
    expected = logrank_test(time[high], time[~high], event[high], event[~high]).p_value
    assert log_rank_p(Outcome.of(time, event), high) == pytest.approx(expected)
