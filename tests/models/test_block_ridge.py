"""The default model finds the posterior mode of its priors, and the data can overrule each of them."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from support.survival import as_features, patients, study

from evocast.data.outcome import Outcome
from evocast.inference.cox import fit_cox
from evocast.models import block_ridge, empirical_bayes
from evocast.models.cross_validation import cross_validate
from evocast.models.prior_knowledge import covariate_kind
from evocast.models.survival.block_ridge import BlockRidgeCox


def log_marginal_likelihood(x, outcome, variance):
    """By Laplace's method, at the exact mode."""
    fit = fit_cox(x, outcome, 1 / variance)
    prior = fit.coefficients @ fit.coefficients / variance + x.shape[1] * np.log(variance)
    return fit.log_likelihood - (prior + np.linalg.slogdet(fit.information)[1]) / 2


def test_an_earned_variance_maximises_the_marginal_likelihood(monkeypatch):
    monkeypatch.setattr(empirical_bayes, "_ENTRY_Z", 0.0)
    monkeypatch.setattr(block_ridge, "_OUTSTANDING", 99)
    x, time, event = patients(2, 500, np.random.default_rng(0).normal(0, 0.12, 30))
    outcome = Outcome.of(time, event)
    best = minimize_scalar(lambda log: -log_marginal_likelihood(x, outcome, np.exp(log)), bounds=(-10, 0)).x
    assert BlockRidgeCox().fit(as_features(genes=x), outcome).variances_[0] == pytest.approx(np.exp(best), rel=0.05)


@pytest.mark.parametrize("effect", [0, 0.07])
def test_the_common_scale_is_the_posterior_mean(monkeypatch, effect):
    monkeypatch.setattr(empirical_bayes, "_ENTRY_Z", 99.0)
    x, time, event = patients(2, 1000, np.random.default_rng(0).normal(0, effect, 30))
    outcome, scales = Outcome.of(time, event), 2.0 ** np.arange(-3, 4)
    evidence = np.array([log_marginal_likelihood(x, outcome, (0.03 * scale) ** 2) for scale in scales])
    weights = np.exp(evidence - evidence.max()) * (1 + np.log(scales) ** 2 / 4) ** -2.5
    found = BlockRidgeCox().fit(as_features(genes=x), outcome).scale_
    assert found == pytest.approx(np.exp(np.average(np.log(scales), weights=weights)), rel=0.05)
    assert (found > 1) == (effect > 0)


def test_a_useless_block_keeps_a_small_weight_and_a_wide_one_is_exact():
    x, time, event = patients(3, 120, [1.0, *[0.2] * 200, *[0] * 20])
    outcome = Outcome.of(time, event)
    model = BlockRidgeCox().fit(as_features(clinical=x[:, :1], wide=x[:, 1:201], useless=x[:, 201:]), outcome)
    usual = np.array([0.1 / (x[:, 1:201] ** 2).mean(axis=0).sum(), 0.03**2]) * model.scale_**2
    variances = np.repeat([1, *np.maximum(model.variances_[1:], usual)], [1, 200, 20])
    assert model.variances_[2] == 0 and model.coefficients_.all()
    np.testing.assert_allclose(model.coefficients_, fit_cox(x, outcome, 1 / variances).coefficients, atol=1e-4)


def test_an_expected_effect_leads_a_small_cohort_and_yields_to_a_large_one():
    def coefficient(size, effect, **settings):
        x, time, event = patients(6, size, [effect, 0, 0])
        return BlockRidgeCox(**settings).fit(as_features(drivers=x), Outcome.of(time, event)).coefficients_[0]

    assert coefficient(30, 0) - coefficient(30, 0, priors=False) > 0.06
    assert coefficient(3000, -0.3) == pytest.approx(-0.3, abs=0.06)


def test_one_normal_prior_gives_the_posterior_mean_of_the_mixture():
    means, variances, odds = np.array([[0, 0.3], [1, 0.04], [1, 9]])[:, :, None]
    estimate, noise, grid = np.array([-1, 0.1, 0.6, 2]), 0.05, np.linspace(-6, 6, 4001)
    density = (odds * np.exp(-((grid - means) ** 2) / variances / 2) / np.sqrt(variances)).sum(axis=0)
    posterior = density * np.exp(-((grid - estimate[:, None]) ** 2) / noise / 2)
    mean, variance = empirical_bayes.as_one_normal(estimate, noise, means, variances, odds)
    found = (estimate / noise + mean / variance) / (1 / noise + 1 / variance)
    np.testing.assert_allclose(found, posterior @ grid / posterior.sum(axis=1), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[("AGE", "age"), ("age_at_diagnosis", "age"), ("ajcc_pathologic_tumor_stage", "stage"), ("Gender", "sex")],
        *[("gleason_score", "grade"), ("age_under_50", None), ("stage_I", None), ("low_grade", None), ("dosage", None)],
    ],
)
def test_a_covariate_is_known_only_by_a_plain_name(name, kind):
    assert covariate_kind(name) == kind


def test_a_covariate_that_behaves_otherwise_is_left_free():
    outcome, blocks = study(1, 400)
    reversed_age = {"clinical": 120 - blocks["clinical"][["age"]]}
    known, free = (cross_validate(reversed_age, outcome, repeats=1, priors=each).model for each in (True, False))
    assert known.terms["coefficient"][0] == pytest.approx(free.terms["coefficient"][0], abs=0.01)
    assert free.terms["coefficient"][0] < -0.5


def test_genomic_priors_do_not_reach_the_clinical_model():
    outcome, blocks = study(2, 80)
    with_genes = blocks | {"drivers": blocks["drivers"].rename(columns={"G0": "TP53"})}
    alone, beside = (
        cross_validate(each, outcome, repeats=1).predictions.query("feature_set == 'clinical'")["risk"].to_numpy()
        for each in ({"clinical": blocks["clinical"]}, with_genes)
    )
    np.testing.assert_array_equal(alone, beside)


def test_methods_name_the_prior_knowledge_unless_it_is_off(run, file):
    outcome, blocks = study(3, 80)
    blocks["drivers"] = blocks["drivers"].rename(columns={"G0": "TP53"})
    given = {"outcome": file(outcome), "features": {name: file(block) for name, block in blocks.items()}, "repeats": 1}
    on, off = (
        json.loads((run("fit-survival", **given, **flags) / "summary.json").read_text())
        for flags in ({}, {"no_priors": True})
    )
    assert (on["details"]["priors"], on["details"]["covariate_priors"]) == (["TP53"], ["age"])
    assert "TP53 mutation" in on["methods"]["text"] and "Prior knowledge" not in off["methods"]["text"]
