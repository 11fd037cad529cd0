import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
from scipy.optimize import minimize_scalar
from support.survival import as_features, patients

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, cumulative_hazard, fit_cox
from evocast.inference.curves import log_rank_p, survival_curve
from evocast.models import block_ridge
from evocast.models.concordance import concordance
from evocast.models.survival.block_ridge import BlockRidgeCox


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


def test_the_penalty_maximises_the_marginal_likelihood(monkeypatch):
    monkeypatch.setattr(block_ridge, "_ENTRY_Z", 0.0)
    monkeypatch.setattr(block_ridge, "_OUTSTANDING", 99)
    x, time, event = patients(2, 500, np.random.default_rng(0).normal(0, 0.12, 30))

    def cost(log_variance):
        fit = fit_cox(x, Outcome.of(time, event), np.exp(-log_variance))
        prior = fit.coefficients @ fit.coefficients / np.exp(log_variance) + 30 * log_variance
        return (prior + np.linalg.slogdet(fit.information)[1]) / 2 - fit.log_likelihood

    best = np.exp(minimize_scalar(cost, bounds=(-10, 0)).x)
    assert BlockRidgeCox().fit(as_features(genes=x), Outcome.of(time, event)).variances_[0] == pytest.approx(
        best, rel=0.05
    )


def test_a_useless_block_is_shrunk_away_and_a_wide_one_is_exact():
    x, time, event = patients(3, 120, [1.0, *[0.12] * 200, *[0] * 20])
    groups = as_features(clinical=x[:, :1], wide=x[:, 1:201], useless=x[:, 201:])
    model = BlockRidgeCox().fit(groups, Outcome.of(time, event))
    assert model.variances_[1] > 0 and model.variances_[2] == 0
    plain = fit_cox(x[:, :201], Outcome.of(time, event), 1 / np.repeat(model.variances_[:2], [1, 200]))
    np.testing.assert_allclose(model.coefficients_[:201], plain.coefficients, atol=1e-6)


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


def test_kaplan_meier_matches_lifelines():
    _, time, event = patients(4, 100, [0.0])
    ours, theirs = survival_curve(Outcome.of(time, event)).dropna(), KaplanMeierFitter().fit(time, event)
    expected = theirs.survival_function_.join(theirs.confidence_interval_).loc[ours.index]
    np.testing.assert_allclose(ours, expected, atol=1e-9)


def test_log_rank_matches_lifelines():
    x, time, event = patients(5, 100, [0.4])
    high = x[:, 0] > 0
    expected = logrank_test(time[high], time[~high], event[high], event[~high]).p_value
    assert log_rank_p(Outcome.of(time, event), high) == pytest.approx(expected)


def test_a_known_prior_is_weighed_against_the_data(monkeypatch):
    monkeypatch.setattr(block_ridge, "_OUTSTANDING", 99)
    x, time, event = patients(6, 300, [0.5, -0.3, 0.3, 0.3])
    outcome = Outcome.of(time, event)
    groups = as_features(clinical=x[:, :1], drivers__established=x[:, 1:2], genes=x[:, 2:])
    model = BlockRidgeCox().fit(groups, outcome)
    found, variances = model.coefficients_, np.repeat(model.variances_, [1, 1, 2])
    gradient = PartialLikelihood(x, outcome).derivatives(found)[1]
    np.testing.assert_allclose(gradient, (found - [0, 0.1, 0, 0]) / variances, atol=1e-5)
    assert -0.3 < found[1] < 0 < found[2]
