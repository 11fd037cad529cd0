"""Forward selection, the lasso and the SVM, each against a plain version or its optimality conditions."""

import numpy as np
import pytest
from lifelines.utils import concordance_index
from support.survival import patients

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, fit_cox
from evocast.models.ranking import draw_patients, selection_frequencies
from evocast.models.survival.lasso import largest_penalty, lasso_path
from evocast.models.survival.stepwise import forward_selection, uncorrelated
from evocast.models.survival.svm import fit_svm


def plain_forward_selection(x, time, event, folds):
    def score(columns):
        scores = []
        for held_out in (folds == fold for fold in set(folds)):
            fit = fit_cox(x[~held_out][:, columns], Outcome.of(time[~held_out], event[~held_out]), 1.0)
            risk = x[held_out][:, columns] @ fit.coefficients
            scores.append(concordance_index(time[held_out], -risk, event[held_out]))
        return np.mean(scores)

    chosen, best = [], 0.5
    while scores := {each: score([*chosen, each]) for each in range(x.shape[1]) if each not in chosen}:
        if max(scores.values()) <= best:
            break
        chosen, best = [*chosen, max(scores, key=scores.get)], max(scores.values())
    return chosen


@pytest.mark.parametrize("shortlist", [0, 8])
@pytest.mark.parametrize("seed", range(3))
def test_forward_selection_matches_a_plain_version(seed, shortlist):
    x, time, event = patients(seed, 150, [0.8, -0.5, 0.3, *[0] * 12])
    folds = np.arange(150) % 3
    selected, _ = forward_selection(x, Outcome.of(time, event), folds, np.arange(15), shortlist)
    assert selected.tolist() == plain_forward_selection(x, time, event, folds)


def test_of_correlated_features_the_first_stays():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    x = np.column_stack([a, -a + 0.5 * noise, b, np.ones(500), a + 1.2 * b])
    assert uncorrelated(x, np.array([1, 0, 2, 3, 4])).tolist() == [1, 2, 4]


def test_copies_of_a_patient_share_a_fold():
    rows, folds = draw_patients(np.arange(100) % 2 == 0, 3, np.random.default_rng(0))
    assert len(rows) == 80 > len(set(rows)) == len(set(zip(rows, folds, strict=True)))
    assert len(set(folds)) == 3


def test_a_strong_feature_is_picked_whenever_it_is_drawn():
    x, time, event = patients(1, 200, [-1.2, *[0] * 19])
    table = selection_frequencies(x, Outcome.of(time, event), 100, 3, seed=1)
    assert table["frequency"][0] == pytest.approx(0.8, abs=0.1) and table["frequency"][1:].max() < 0.6
    assert table["coefficient"][0] == pytest.approx(-1.2, abs=0.3)
    assert table.equals(selection_frequencies(x, Outcome.of(time, event), 100, 3, seed=1, threads=2))


@pytest.mark.parametrize("features", [12, 150])
def test_the_lasso_path_is_optimal(features):
    x, time, event = patients(2, 100, [0.8, -0.5, *[0] * (features - 2)])
    outcome, free = Outcome.of(time, event), np.arange(features) == 3
    penalties = largest_penalty(x, outcome, free) * np.geomspace(1.001, 0.1, 12)
    likelihood = PartialLikelihood(x, outcome)
    path = lasso_path(likelihood, penalties, free)
    assert np.flatnonzero(path[0]).tolist() == [3] and np.count_nonzero(path[1]) > 1
    for penalty, coefficients in zip(penalties, path, strict=True):
        gradient, used = likelihood.gradient(likelihood.x @ coefficients) / 100, coefficients != 0
        np.testing.assert_allclose(gradient[used], (penalty * np.sign(coefficients) * ~free)[used], atol=2e-4)
        assert (np.abs(gradient[~used]) < penalty + 2e-4).all()


def test_the_svm_matches_scikit_survival():
    x, time, event = patients(6, 200, [0.8, -0.4, 0], ties=False)
    expected = [0.334263485, -0.174888905, 0.039812116]  # FastSurvivalSVM(alpha=0.01, tol=1e-12), version 0.28.0
    np.testing.assert_allclose(fit_svm(x, Outcome.of(time, event), 0.01), expected, atol=1e-6)
