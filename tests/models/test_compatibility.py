"""The guards of scoring, through the Python API."""

import numpy as np
import pandas as pd
import pytest
from support.survival import study

import evocast
from evocast.errors import InputError
from evocast.models.classify.mutation_rates import choose_genes


def cohort(seed, size=200):
    outcome, blocks = study(seed, size, evolution=0.5)
    random = np.random.default_rng([seed, 1])
    blocks["clinical"] = blocks["clinical"].assign(
        haemoglobin=random.normal(10, 1.8, size).round(1),
        blasts=random.beta(1.5, 2, size).round(2) * 100,
        male=random.integers(2, size=size),
        status=random.choice(["Negative", "Positive"], size),
    )
    return outcome, blocks


def fitted(outcome, blocks, **settings):
    return evocast.cross_validate(blocks, outcome, fold_count=2, repeats=1, **settings).model


@pytest.fixture(scope="module")
def model():
    outcome, blocks = cohort(1)
    return fitted(outcome, blocks)


def changed(name, change, size=200):
    blocks = cohort(2, size)[1]
    return blocks | {"clinical": blocks["clinical"].assign(**{name: change(blocks["clinical"][name])})}


@pytest.mark.parametrize("size", [12, 200])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("status", lambda values: values.str[:3].str.lower()),
        ("status", lambda values: values.eq("Positive") * 1),
        ("age", lambda values: values * 365.25),
        ("age", lambda values: values - 60),
        ("age", lambda values: values + 100),
        ("age", lambda values: values * np.where(np.arange(len(values)) % 3, 1, 12)),
        ("age", lambda values: values.where(np.arange(len(values)) == 0)),
        ("haemoglobin", lambda values: values * 10),
        ("haemoglobin", lambda values: values / 10),
        ("blasts", lambda values: values / 100),
        ("male", lambda values: values + 1),
        ("male", lambda values: values.map({0: "F", 1: "M"})),
    ],
)
def test_a_covariate_that_is_foreign_for_many_is_named(model, name, change, size):
    blocks = changed(name, change, size)
    with pytest.raises(InputError, match=repr(name)):
        model.predict(blocks)
    assert list(model.foreign(blocks)) == [("clinical", name)]


@pytest.mark.parametrize("size", [1, 3, 12, 200])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("age", lambda values: values / 2 + 50),
        ("haemoglobin", lambda values: values * 0.75),
        ("blasts", lambda values: values / 3),
        ("male", lambda values: values * 0),
        ("status", lambda values: values.str.upper()),
    ],
)
def test_an_older_or_sicker_cohort_is_scored(model, name, change, size):
    blocks = changed(name, change, size)
    blocks["clones"]["count"] *= 100  # as in hypermutated tumours
    assert model.predict(blocks)["risk"].notna().all()


@pytest.mark.parametrize(("name", "value"), [("age", 23_000), ("age", 0.6), ("haemoglobin", 98), ("status", "pos")])
def test_one_far_patient_has_no_score_alone_or_in_company(model, name, value):
    clean = cohort(2)[1]
    blocks = changed(name, lambda values: values.mask(values.index == "P0000", value))
    together, alone = model.predict(blocks), model.predict({key: table[:1] for key, table in blocks.items()})
    for table in (together, alone):
        assert table.iloc[0].filter(regex="risk|survival").isna().all() and name in table["not_scored"].iloc[0]
    assert together["risk"][1:].equals(model.predict(clean)["risk"][1:])


def test_a_wide_table_on_another_scale_is_refused():
    outcome, blocks = study(1)
    levels = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (200, 40)), outcome.index).add_prefix("G")
    model = fitted(outcome, {"expression": levels.add(blocks["clinical"]["age"] / 10, axis=0)})
    assert model.predict({"expression": levels + 6})["risk"].notna().all()
    with pytest.raises(InputError, match="features of 'expression' are on another scale"):
        model.predict({"expression": 2 ** (levels + 6)})


def test_training_patients_are_known_by_their_data(model):
    old, new = cohort(1)[1], cohort(2)[1]
    assert model.predict(old)["in_training"].all() and not model.predict(new)["in_training"].any()
    mixed = {name: pd.concat([old[name][:3].rename("x{}".format), new[name]]) for name in old}
    assert model.predict(mixed).query("in_training").index.tolist() == ["xP0000", "xP0001", "xP0002"]
    rounded = {name: table.round(1) for name, table in old.items()}
    assert model.predict(rounded)["in_training"].all()


@pytest.mark.parametrize("value", [np.nan, 0, 3])
def test_tumours_with_almost_no_data_are_not_taken_for_each_other(value):
    (outcome, old), (_, new) = cohort(1), cohort(2)
    for blocks in (old, new):
        blocks["clones"].iloc[0] = value
    assert not fitted(outcome, old).predict(new)["in_training"].any()


def test_a_few_coarse_covariates_are_not_mistaken_for_a_training_patient():
    def coarse(seed):
        outcome, blocks = cohort(seed, 400)
        return outcome, {"clinical": blocks["clinical"][["age", "male"]].round()}

    model = fitted(*coarse(1))
    assert model.predict(coarse(1)[1])["in_training"].all() and not model.predict(coarse(2)[1])["in_training"].any()
    # A digest of so little could be inverted by trying every age.
    assert model.file.content["fingerprints"]["rows"]["shape"] == [0]


def test_a_renamed_cohort_with_few_covariates_is_recognised_as_a_whole():
    def coarse(seed):
        outcome, blocks = cohort(seed)
        return outcome, blocks["clinical"][["age", "male", "blasts"]].round()

    (outcome, old), (_, new) = coarse(1), coarse(2)
    model = fitted(outcome, {"clinical": old})
    assert model.predict({"clinical": old.rename("x{}".format)})["in_training"].all()
    assert not model.predict({"clinical": new.rename("x{}".format)})["in_training"].any()


def test_an_absent_gene_is_unknown_and_an_undeclared_panel_is_refused():
    random = np.random.default_rng(1)
    label = pd.Series(np.arange(200) % 2, [f"P{number}" for number in range(200)])
    genes = pd.DataFrame(random.random((200, 12)) < (0.1 + 0.3 * label.to_numpy())[:, None], label.index)
    genes = genes.add_prefix("G").astype(int)
    model = fitted(label, {"mutated_genes": genes}, model="svm", kernel="linear", inner_folds=2)
    without = model.predict({"mutated_genes": genes.drop(columns="G0")})
    assert without["imputed"].eq("G0").all()
    with pytest.raises(InputError, match="no column for"):
        model.predict({"mutated_genes": genes.iloc[:1, :3]})
    with pytest.raises(InputError, match="--panels"):
        model.predict({"mutated_genes": genes * (np.arange(12) < 3)})


def test_mrmr_does_not_take_an_unsequenced_gene_for_an_unmutated_one():
    random, label = np.random.default_rng(1), np.arange(400) % 2
    real = random.random(400) < 0.2 + 0.25 * label
    off_panel = np.where((label == 0) & (random.random(400) < 0.9), np.nan, random.random(400) < 0.7)
    assert choose_genes(np.c_[off_panel, real], label, "mrmr", 1).tolist() == [1]
