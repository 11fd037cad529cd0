"""The expected numbers are what scikit-survival 0.28.0 gave. Its rule for ties differs from R's, so there are none."""

import numpy as np
import pytest
from support.survival import patients

from evocast.data.outcome import Outcome
from evocast.models.censored_metrics import censoring_weights, dynamic_auc, integrated_brier_score, uno_concordance


def test_weighted_scores_match_scikit_survival():
    x, time, event = patients(6, 200, [0.8, -0.4, 0], ties=False)
    weights, held_out = censoring_weights(Outcome.of(time[50:], event[50:])), Outcome.of(time[:50], event[:50])
    risk, times = x[:50] @ [0.8, -0.4, 0], np.array([2.0, 5, 9])
    predicted = 1 - np.exp(-np.outer(np.exp(risk), times / 10))
    assert uno_concordance(held_out, risk, weights, 9) == pytest.approx(0.679012940)
    assert [dynamic_auc(held_out, risk, weights, each) for each in times] == pytest.approx(
        [0.639991293, 0.754289648, 0.805419482]
    )
    assert integrated_brier_score(held_out, predicted, weights, times) == pytest.approx(0.173511245)
