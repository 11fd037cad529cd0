"""Delayed entry and competing events, against R's survival package (tests/references/follow_up.R) and known truth."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.survival import as_features, truncated

from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.cox import PartialLikelihood, absolute_risk, cumulative_hazard, fit_cox
from evocast.inference.curves import (
    cumulative_incidence,
    default_times,
    log_rank_p,
    median_follow_up,
    observed_risk,
    risk_curve,
)
from evocast.inference.regression import ScoreTests
from evocast.models.censored_metrics import brier_scores, censoring_weights, dynamic_auc, uno_concordance
from evocast.models.concordance import concordance
from evocast.models.diagnostics import proportional_hazards_p
from evocast.models.estimator import SURVIVAL, estimators
from evocast.models.survival.svm import fit_svm

REFERENCES = Path(__file__).parents[1] / "references"
COHORT = pd.read_csv(REFERENCES / "follow_up_cohort.tsv", sep="\t")
FROM_R = pd.read_csv(REFERENCES / "follow_up.tsv", sep="\t").groupby(["delayed", "name"])["value"].agg(list)
X, SCORE, TIMES = COHORT[["a", "b", "c"]].to_numpy(), (COHORT["a"] - COHORT["b"]).to_numpy(), np.array([5.0, 12, 30])
with_and_without_entry = pytest.mark.parametrize("delayed", [0, 1])


def cohort(delayed, *dropped):
    return Outcome.from_frame(COHORT.drop(columns=list(dropped) if delayed else ["entry", *dropped]))


@with_and_without_entry
def test_cox_regression_and_its_tests_match_r(delayed):
    outcome, r = cohort(delayed), FROM_R[delayed]
    fit = fit_cox(X, outcome)
    assert fit.coefficients == pytest.approx(r["coefficients"])
    assert np.linalg.inv(fit.information).ravel() == pytest.approx(r["variance"], rel=1e-5)
    assert [fit.log_likelihood] == pytest.approx(r["log_likelihood"])
    assert proportional_hazards_p(X, outcome, fit) == pytest.approx(r["proportional_hazards_p"], rel=1e-5)
    smaller = ScoreTests(X, outcome).of([0, 1], np.zeros(2))
    assert smaller.statistics[2:] == pytest.approx(r["score_test_of_c"], rel=1e-4)
    assert [concordance(outcome, SCORE)] == pytest.approx(r["concordance"])
    assert [log_rank_p(outcome, X[:, 1] == 1)] == pytest.approx(r["log_rank_p"])


@with_and_without_entry
def test_curves_match_r(delayed):
    outcome, r = cohort(delayed), FROM_R[delayed]
    survival = [1 - observed_risk(cohort(delayed, "competing"), time)[[0, 2, 1]] for time in TIMES]
    assert np.ravel(survival) == pytest.approx(r["kaplan_meier"])
    assert outcome.at_risk(TIMES).tolist() == r["at_risk"]
    assert risk_curve(outcome).loc[TIMES, "risk"].tolist() == pytest.approx(r["incidence"])
    times, _, error = cumulative_incidence(outcome)
    # R's standard error is the infinitesimal jackknife's, which equals Greenwood's only without delayed entry.
    assert error[np.isin(times, TIMES)] == pytest.approx(r["incidence_error"], rel=0.05 if delayed else 1e-6)
    assert [median_follow_up(outcome, share) for share in (0.25, 0.5, 0.75)] == r["follow_up_quartiles"]


@with_and_without_entry
def test_absolute_risks_match_r(delayed):
    outcome, r = cohort(delayed, "stratum"), FROM_R[delayed]
    own, other = np.reshape(r["cause_specific_coefficients"], (2, 3))
    new = np.array([[-1, 1, 1], [1.5, 0, -0.5]])
    baselines = cumulative_hazard(X @ own, outcome), cumulative_hazard(X @ other, outcome.as_competing())
    predicted = absolute_risk(TIMES, new @ own, baselines[0], new @ other, baselines[1])
    assert predicted.ravel() == pytest.approx(r["absolute_risk"])


@given(st.lists(st.tuples(st.integers(1, 5), st.booleans()), min_size=1, max_size=12))
def test_the_curve_from_lifelines_and_the_risk_at_one_time_agree(rows):
    outcome = Outcome.of(*np.array(rows).T)
    curve = risk_curve(outcome)
    assert curve.loc[0].tolist() == [0, 0, 0]
    np.testing.assert_allclose(curve.iloc[1:], [observed_risk(outcome, time) for time in curve.index[1:]], atol=1e-8)


def test_unequal_weights_give_the_curve_of_repeated_patients_with_a_wider_band():
    outcome, weights = cohort(0, "competing"), COHORT["b"].to_numpy() * 2 + 1
    weighted, repeated = risk_curve(outcome, weights), risk_curve(outcome.take(np.repeat(COHORT.index, weights)))
    np.testing.assert_allclose(weighted["risk"], repeated["risk"], atol=1e-3)
    assert (weighted.loc[TIMES, "upper"] > repeated.loc[TIMES, "upper"]).all()


def test_unos_concordance_matches_r():
    outcome = cohort(0, "stratum", "competing")
    assert [uno_concordance(outcome, SCORE, censoring_weights(outcome), 29.5)] == pytest.approx(FROM_R[0]["uno"])


@pytest.mark.parametrize("size", [40, 700])  # few patients are compared one by one, and many in bins
def test_only_patients_at_risk_together_are_paired(size):
    random = np.random.default_rng(size)
    entry = random.integers(0, 20, size)
    time, event, stratum = (
        entry + random.integers(1, 20, size),
        random.random(size) < 0.6,
        random.integers(3, size=size),
    )
    outcome, x = Outcome.of(time, event, stratum, entry), random.normal(size=(size, 2)).round(1)
    outlived = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    first, second = np.nonzero(event[:, None] & (stratum[:, None] == stratum) & outlived & (entry < time[:, None]))
    differences = x[first] - x[second]
    assert concordance(outcome, x[:, 0]) == pytest.approx((np.sign(differences[:, 0]).mean() + 1) / 2)
    weights = fit_svm(x, outcome, 0.01)
    assert weights == pytest.approx(0.01 * np.maximum(1 - differences @ weights, 0) @ differences, abs=1e-5)


@given(st.integers(0, 10_000), st.sampled_from([1, 20]))
def test_splitting_follow_up_in_two_changes_no_likelihood(seed, spread):
    """It holds for any risks, also those so far apart that taking one out of a sum would leave only rounding error."""
    random = np.random.default_rng(seed)
    time, event, stratum = random.integers(2, 9, 12), random.random(12) < 0.7, random.integers(2, size=12)
    x, cut = random.normal(size=(12, 1)), random.integers(1, time)
    halves = Outcome.of(np.r_[cut, time], np.r_[0 * cut, event], np.r_[stratum, stratum], np.r_[0 * cut, cut])
    whole, parts = PartialLikelihood(x, Outcome.of(time, event, stratum)), PartialLikelihood(np.r_[x, x], halves)

    def derivatives(likelihood):
        risk = likelihood.x[:, 0] * spread
        return likelihood.residuals(risk)[0], likelihood.gradient(risk), likelihood.information(risk)

    for ours, expected in zip(derivatives(parts), derivatives(whole), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-6)


def test_entry_removes_the_bias_of_left_truncation():
    x, outcome, _ = truncated(1, 8000)
    ignored = replace(outcome, entry=0 * outcome.entry)
    assert fit_cox(x, outcome).coefficients == pytest.approx([0.7, 0], abs=0.06)
    assert fit_cox(x, ignored).coefficients[1] < -0.08  # a trait of those who enter late seems to protect


def test_weighted_scores_and_risks_are_those_of_the_patients_had_all_been_observed():
    x, outcome, (everyone_x, everyone) = truncated(2, 12_000, late=0, competing=True)
    time, had = np.array([1.0]), everyone.event & (everyone.time <= 1)
    assert observed_risk(outcome, 1)[0] == pytest.approx(had.mean(), abs=0.015)
    assert observed_risk(replace(outcome, competing=np.zeros(len(x), bool)), 1)[0] > had.mean() + 0.05

    model = estimators(SURVIVAL)["block-ridge"]().fit(as_features(clinical=x), outcome)
    predicted, of_all = (model.absolute_risk(each, np.full(len(each), ""), time) for each in (x, everyone_x))
    for members in (everyone_x[:, 1] > 0.5, everyone_x[:, 1] < -0.5):  # it acts only through the competing event
        assert of_all[members].mean() == pytest.approx(had[members].mean(), abs=0.025)
    weights, at_once = censoring_weights(outcome), Outcome.of(np.ones(len(had)), had)
    assert brier_scores(outcome, predicted, weights, time) == pytest.approx(np.mean((of_all.T - had) ** 2), abs=0.005)
    auc = dynamic_auc(outcome, predicted[:, 0], weights, 1)
    assert auc == pytest.approx(concordance(at_once, of_all[:, 0]), abs=0.015)
    uno = concordance(everyone, everyone_x[:, 0], (everyone.time < 1) * 1.0)
    assert uno_concordance(outcome, x[:, 0], weights, 1) == pytest.approx(uno, abs=0.015)


@pytest.mark.parametrize("name", estimators(SURVIVAL))
def test_every_model_allows_for_entry_and_is_restored_with_its_competing_event(name):
    x, outcome, _ = truncated(3, 1500, competing=True)
    features, kind = as_features(clinical=x), estimators(SURVIVAL)[name]
    model = kind().fit(features, outcome)
    assert model.coefficients_ == pytest.approx([0.7, 0], abs=0.17)
    content, arguments = model.to_json(features), (x[:5], np.full(5, ""), np.array([0.5, 1]))
    restored = kind().restore(content, pd.DataFrame(content["terms"]))
    np.testing.assert_allclose(restored.absolute_risk(*arguments), model.absolute_risk(*arguments))


def test_a_study_that_stops_at_the_time_of_scoring_keeps_its_survivors():
    outcome, risk = Outcome.of([1, 5, 5, 5], [1, 1, 0, 0]), np.array([0.9, 0.3, 0.4, 0.1])
    weights = censoring_weights(outcome)
    assert dynamic_auc(outcome, risk, weights, 5) == 0.75
    assert brier_scores(outcome, risk[:, None], weights, np.array([5.0])) == pytest.approx(0.67 / 4)


def test_no_risk_is_given_where_it_cannot_be_known():
    outcome = Outcome.of([2, 8, 9], [1, 1, 0], entry=[1, 4, 4])  # the only patient at risk at time 2 dies
    assert np.isnan([observed_risk(outcome, time) for time in (0.5, 8)]).all()
    assert np.isnan(observed_risk(Outcome.of([1, 2], [1, 0]), 3)).all()
    assert observed_risk(Outcome.of([1, 2], [1, 0], competing=[0, 1]), 3)[0] == 0.5


def test_labels_at_a_horizon():
    outcome = Outcome.of([1, 1, 1, 9], [1, 0, 0, 1], competing=[0, 1, 0, 0])
    np.testing.assert_equal(outcome.as_binary(5).label, [1, 0, np.nan, 0])
    with pytest.raises(InputError, match="delayed entry"):
        cohort(1).as_binary(5)


def test_an_outcome_survives_a_table_and_a_change_of_unit():
    outcome = replace(cohort(1), time_unit="months")
    back = Outcome.from_frame(outcome.in_unit("days").to_frame()).in_unit("months")
    pd.testing.assert_frame_equal(back.to_frame(), outcome.to_frame())
    assert outcome.in_unit("years").entry.max() == pytest.approx(COHORT["entry"].max() / 12)


@pytest.mark.parametrize(
    ("unit", "longest", "expected"),
    [
        ("years", 10, [1, 3, 5]),
        ("days", 3650, [365, 1096, 1826]),
        ("months", 48, [12, 24, 36]),
        ("months", 14, [3, 6, 12]),
        ("days", 25, [5, 10, 20]),
        (None, 3650, [1000, 2000, 3000]),
        (None, 0.7, [0.1, 0.3, 0.5]),
    ],
)
def test_default_times_are_round_and_have_patients_at_risk(unit, longest, expected):
    outcome = Outcome.of(np.linspace(0, longest, 201)[1:], np.arange(200) % 2)
    assert default_times(replace(outcome, time_unit=unit)) == expected
