"""The expected numbers are what R's survival 3.8 and scikit-survival 0.28.0 gave on the same simulated patients."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from support.survival import patients

from evocast.data.outcome import Outcome
from evocast.inference.cox import fit_cox
from evocast.inference.curves import log_rank_p, observed_survival
from evocast.models.censored_metrics import censoring_weights, dynamic_auc, integrated_brier_score, uno_concordance
from evocast.models.concordance import concordance
from evocast.models.diagnostics import calibration_table, proportional_hazards_p

X, TIME, EVENT = patients(6, 200, [0.8, -0.4, 0])
STRATIFIED = Outcome.of(TIME, EVENT, np.arange(200) % 3)


def test_weighted_scores_match_scikit_survival():
    weights, held_out = censoring_weights(Outcome.of(TIME[50:], EVENT[50:])), Outcome.of(TIME[:50], EVENT[:50])
    risk, times = X[:50] @ [0.8, -0.4, 0], np.array([2.0, 5, 9])
    survival = np.exp(-np.outer(np.exp(risk), times / 10))
    assert uno_concordance(held_out, risk, weights, 9) == pytest.approx(0.699877470)
    assert [dynamic_auc(held_out, risk, weights, time) for time in times] == pytest.approx(
        [0.637369436, 0.754304563, 0.803551340]
    )
    assert integrated_brier_score(held_out, 1 - survival, weights, times) == pytest.approx(0.179206659)


def test_strata_match_r():
    coefficients = fit_cox(X, STRATIFIED).coefficients
    assert coefficients == pytest.approx([0.7682342006, -0.4820281831, 0.0526738348])
    assert concordance(STRATIFIED, X @ coefficients) == pytest.approx(0.7379050155)
    assert log_rank_p(STRATIFIED, X[:, 1] > 0) == pytest.approx(0.0004312941732)


def test_the_test_of_proportional_hazards_matches_r():
    assert proportional_hazards_p(X, Outcome.of(TIME, EVENT), fit_cox(X, Outcome.of(TIME, EVENT))) == pytest.approx(
        [0.6937675624, 0.4733656404, 0.1991914725]
    )
    assert proportional_hazards_p(X, STRATIFIED, fit_cox(X, STRATIFIED)) == pytest.approx(
        [0.9366771712, 0.3244621848, 0.2135545919]
    )


def test_the_true_survival_is_calibrated():
    x, time, event = patients(7, 5000, [1.0], ties=False)
    table = calibration_table(pd.Series(np.exp(-np.exp(x[:, 0]) / 2)), Outcome.of(time, event), 5)
    assert len(table) == 5
    np.testing.assert_allclose(table["observed"], table["predicted"], atol=0.04)


def test_observed_survival_matches_lifelines():
    fitter = KaplanMeierFitter().fit(TIME, EVENT)
    expected = fitter.survival_function_.join(fitter.confidence_interval_).loc[7]
    np.testing.assert_allclose(observed_survival(Outcome.of(TIME, EVENT), 7.5), expected, atol=1e-9)
    assert np.isnan(observed_survival(Outcome.of([1, 2], [1, 0]), 3)).all()
