"""The method for large models reaches the same maximum as Newton's method does for small ones."""

import numpy as np
import pandas as pd
import pytest
from support.survival import patients

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood
from evocast.inference.logistic import LogisticLikelihood
from evocast.inference.regression import ScoreTests, regress


def cohort(seed, binary):
    """With two strata, and a rare feature of large effect, whose information changes most during a fit."""
    x, time, event = patients(seed, 400, [0.8, -0.5, 0.2, 0, 0])
    x[:, 4] = (time < np.quantile(time, 0.2)) & (x[:, 4] > 0.8) | (x[:, 4] < -2)
    frame = pd.DataFrame({"label": time < np.median(time)} if binary else {"time": time, "event": event}).astype(float)
    return x, Outcome.from_frame(frame.assign(stratum=np.arange(400) % 2))


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_one_information_matrix_leads_to_the_same_fit(seed, binary):
    x, outcome = cohort(seed, binary)
    likelihood, penalty = (LogisticLikelihood if binary else PartialLikelihood)(x, outcome), np.full(5, 0.1)
    ours, newtons = likelihood.fit(np.zeros(5), penalty), regress(x, outcome, penalty)
    for found, expected in zip(ours, newtons, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-4)
    misled = likelihood.maximum(np.full(5, 2.0), penalty, information=np.eye(5))
    np.testing.assert_allclose(misled, newtons.coefficients, atol=1e-5)


@pytest.mark.parametrize("binary", [False, True])
def test_an_added_column_has_the_likelihood_ratio_of_two_whole_fits(binary):
    x, outcome = cohort(1, binary)
    model = ScoreTests(x, outcome).of([0, 3], np.zeros(2))
    for column in (1, 2, 4):
        gain = regress(x[:, [0, 3, column]], outcome).log_likelihood - regress(x[:, [0, 3]], outcome).log_likelihood
        assert model.fitted_with(column)[0] == pytest.approx(2 * gain, abs=1e-3)
    assert model.statistics[2] == pytest.approx(model.fitted_with(2)[0], rel=0.05)
    assert not model.statistics[[0, 3]].any()
