"""A small cohort can start from the model of a large one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evocast
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.models.concordance import concordance
from evocast.models.cross_validation import cross_validate

STORED = Path(__file__).parents[1] / "stored"
EFFECTS = np.random.default_rng(0).normal(0, 0.4, 20)


def cohort(seed, size, effects=EFFECTS):
    """Haemoglobin, the site and twenty genes matter. The features of clones do not."""
    random = np.random.default_rng(seed)
    index = pd.Index([f"C{seed}-{n:04}" for n in range(size)], name="patient")
    clinical = pd.DataFrame({"hb": random.normal(11, 2, size), "site": random.choice(list("abc"), size)}, index)
    drivers = pd.DataFrame((random.random((size, 20)) < 0.25) * 1, index).add_prefix("G")
    clones = pd.DataFrame(random.normal(size=(size, 4)), index).add_prefix("f")
    risk = (11 - clinical["hb"]) / 4 + 0.5 * clinical["site"].eq("a") + (drivers - 0.25) @ effects
    death, censoring = random.exponential(np.exp(-risk)), random.exponential(2, size)
    outcome = pd.DataFrame({"time": np.minimum(death, censoring), "event": (death < censoring) * 1}, index)
    return {"clinical": clinical, "drivers": drivers, "clones": clones}, outcome


def fitted(blocks, outcome, **settings):
    return cross_validate(blocks, outcome, fold_count=2, repeats=1, **settings)


@pytest.fixture(scope="module")
def large():
    return fitted(*cohort(1, 1000)).model


def test_it_helps_in_the_same_disease_and_does_no_harm_in_another(large):
    def gain(seed, effects):
        new, outcome = cohort(99, 1000, effects)
        models = (fitted(*cohort(seed, 100, effects), prior=prior).model for prior in (None, large))
        before, after = (
            concordance(Outcome.from_frame(outcome), each.predict(new)["risk"].to_numpy()) for each in models
        )
        return after - before

    assert np.mean([gain(seed, EFFECTS) for seed in (2, 3, 4)]) > 0.03
    assert np.mean([gain(seed, effects) for seed, effects in ((2, -EFFECTS), (3, np.roll(EFFECTS, 1)))]) > -0.005


def test_a_cohort_with_other_mutated_genes_borrows_next_to_nothing_by_default(large):
    blocks, outcome = cohort(12, 30, EFFECTS * 0)
    few_genes = blocks | {"drivers": blocks["drivers"] * (np.arange(20) < 4)}
    same, other = (fitted(each, outcome, prior=large).details["prior_model"] for each in (blocks, few_genes))
    assert not same["other_disease"] and other["other_disease"] and other["weight"] < 0.1


def test_the_unit_of_a_covariate_hardly_matters(large):
    blocks, outcome = cohort(5, 100)
    in_litres = blocks | {"clinical": blocks["clinical"].assign(hb=blocks["clinical"]["hb"] * 10)}
    same, other = (fitted(each, outcome, prior=large).model.terms["coefficient"] for each in (blocks, in_litres))
    np.testing.assert_allclose(same, other, atol=0.05)


def test_each_feature_set_borrows_only_for_its_own_features(large):
    blocks, outcome = cohort(6, 400)
    found = cross_validate(blocks, outcome, repeats=2, prior=large)
    verdicts = found.gains.set_index("comparison")["verdict"]
    assert verdicts["drivers"] == "gain" and verdicts["evolution"] != "gain"
    alone = cross_validate({"clinical": blocks["clinical"]}, outcome, repeats=2, prior=large)
    pd.testing.assert_series_equal(found.scores["clinical"], alone.scores["clinical"])


def test_a_label_and_a_competing_event_can_start_from_a_survival_model(large):
    blocks, outcome = cohort(13, 150)
    assert fitted(blocks, outcome, horizon=0.7, prior=large).details["prior_model"]["weight"] > 0.7
    outcome["competing"] = (outcome["event"] == 0) * 1
    alone, started = (fitted(blocks, outcome, prior=each).model.estimator for each in (None, large))
    np.testing.assert_allclose(alone.competing_coefficients_, started.competing_coefficients_, atol=1e-9)
    assert alone.competing_coefficients_.any() and not np.allclose(
        alone.coefficients_, started.coefficients_, atol=0.01
    )


def test_patients_in_common_are_refused_under_any_name(large):
    (blocks, outcome), (old, old_outcome) = cohort(7, 100), cohort(1, 1000)
    for rename in (str, "again {}".format):
        mixed = {name: pd.concat([table, old[name][:3].rename(rename)]) for name, table in blocks.items()}
        with pytest.raises(InputError, match=r"trained on [34] of these 103 patients"):
            fitted(mixed, pd.concat([outcome, old_outcome[:3].rename(rename)]), prior=large)


def test_a_model_that_cannot_serve_is_refused(large):
    blocks, outcome = cohort(8, 60)
    with pytest.raises(InputError, match="uses none of these features"):
        fitted({"expression": blocks["clones"]}, outcome, prior=large)
    with pytest.raises(InputError, match="no hazard or odds ratios"):
        fitted(blocks, outcome, prior=evocast.load_model(STORED / "classifier-2-forests/model.json"))


@pytest.mark.parametrize("name", ["survival-1", "survival-2-lasso", "survival-2-strata"])
def test_models_of_earlier_formats_serve(name):
    prior, (blocks, outcome) = evocast.load_model(STORED / name / "model.json"), cohort(9, 60)
    blocks["clinical"] = blocks["clinical"].assign(age=np.linspace(40, 80, 60))
    assert fitted(blocks, outcome, prior=prior).details["prior_model"]["covariates"] >= 1


def test_the_tool_says_what_it_borrowed_and_leaves_the_tests_alone(run, file, large, tmp_path):
    blocks, outcome = cohort(10, 100)
    blocks["clinical"] = blocks["clinical"].replace("c", "d")
    blocks["drivers"] = blocks["drivers"].drop(columns="G0")
    large.save(tmp_path / "large.json")
    given = {"outcome": file(outcome), "features": {name: file(block) for name, block in blocks.items()}, "repeats": 1}
    plain, out = run("fit-survival", **given), run("fit-survival", **given, prior=tmp_path / "large.json")
    ratios = [each.table("hazard_ratios.tsv").query("kind == 'covariate'") for each in (plain, out)]
    pd.testing.assert_frame_equal(*ratios)

    summary = json.loads((out / "summary.json").read_text())
    borrowed = summary["details"]["prior_model"]
    assert (borrowed["covariates_only_here"], borrowed["covariates_only_there"]) == (["site d"], ["site c"])
    assert borrowed["genomic_features"] == 23 and "1,000 other patients" in summary["methods"]["text"]
    model = evocast.load_model(out / "model.json")
    assert model.predict(blocks)["in_training"].all() and model.training_size == 100
    assert model.in_training(cohort(1, 1000)[0]).all() and not model.in_training(cohort(11, 100)[0]).any()
