import numpy as np
import pandas as pd
import pytest
from support.validation import COHORT, FOLLOW_UP, FROM_R, KINDS, outcome_of

from evocast.errors import InputError
from evocast.inference.markers import test_markers
from evocast.inference.subgroups import subgroups_of
from evocast.models.regressions import regression_table, relation_table
from evocast.multiple_testing import q_values


@pytest.mark.parametrize("kind", FOLLOW_UP)
def test_ratios_by_subgroup_and_their_interaction_match_r(kind):
    blocks = {"clinical": COHORT[["sex"]], "own": COHORT[["marker"]]}
    table = test_markers(blocks, outcome_of(kind), ["marker"]).subgroups.set_index("level")
    assert table["ratio"].tolist() == pytest.approx(FROM_R[kind][["ratio_female", "ratio_male"]].tolist(), rel=1e-4)
    assert table["interaction_p"].iloc[0] == pytest.approx(FROM_R[kind, "interaction_p"], rel=1e-3)
    assert table["events"].to_dict() == COHORT.groupby("sex")["event"].sum().to_dict()


@pytest.mark.parametrize("kind", KINDS)
def test_ordinary_regressions_match_r(kind):
    table = regression_table(COHORT[["marker"]] / COHORT["marker"].std(), COHORT[["age", "sex"]], outcome_of(kind))
    model = table[table["model"] == "multivariable"].set_index("term")
    expected = FROM_R[kind][["multivariable", "multivariable_lower", "multivariable_upper"]]
    assert model.loc["marker", ["ratio", "lower", "upper"]].tolist() == pytest.approx(expected.tolist(), rel=1e-5)
    assert model.loc["age", "p"] == pytest.approx(FROM_R[kind, "multivariable_age_p"], rel=1e-4)
    assert model["patients"].eq(231).all() and model.loc["marker", "contrast"] == "per SD"
    assert table["patients"][table["model"] == "univariable"].tolist() == [240, 231, 240]


def test_correlations_match_r():
    found = relation_table(COHORT[["marker"]], COHORT[["age", "sex"]]).iloc[0]
    assert [found["correlation"], found["p"]] == pytest.approx(
        FROM_R["binary"][["correlation", "correlation_p"]].tolist()
    )


def _interaction_p(seed, in_women, in_men):
    """The marker goes with age, whose effect differs between the sexes, as does the baseline hazard."""
    random = np.random.default_rng(seed)
    age, male = random.normal(size=300), random.random(300) < 0.5
    marker = 0.6 * age + 0.8 * random.normal(size=300)
    risk = np.where(male, 1 + age + in_men * marker, in_women * marker)
    death, censoring = random.exponential(np.exp(-risk)), random.exponential(1, 300)
    outcome = pd.DataFrame({"time": np.minimum(death, censoring), "event": 1 * (death < censoring)})
    blocks = {"clinical": pd.DataFrame({"age": age, "male": 1.0 * male}), "own": pd.DataFrame({"marker": marker})}
    return test_markers(blocks, outcome, ["marker"], subgroups=["male"]).subgroups["interaction_p"][0]


def test_an_interaction_is_found_when_it_is_there_and_seldom_otherwise():
    assert sum(_interaction_p(seed, 0.4, 0.4) < 0.05 for seed in range(20)) <= 3
    assert sum(_interaction_p(seed, 0, 0.9) < 0.05 for seed in range(10)) >= 8


def test_a_tiny_subgroup_is_not_assessed_and_the_others_are_still_compared():
    clinical = pd.DataFrame({"site": COHORT["sex"].mask(np.arange(len(COHORT)) < 12, "other")})
    table = test_markers({"clinical": clinical, "own": COHORT[["marker"]]}, outcome_of("plain"), ["marker"]).subgroups
    assert table["ratio"].isna().tolist() == [False, False, True]
    assert "only 12" in table["note"][2] and table["interaction_q"].notna().all()


def test_how_variables_are_divided():
    clinical = pd.DataFrame({"stage": [1, 2, 2.25, 2.5, 3, np.nan], "size": [0.11, 0.2, 0.2871, 0.312, 0.5, 0.9]})
    blocks = {"clinical": clinical.assign(same=1.0), "drivers": pd.DataFrame({"TP53": [0, 1, 2, 1, 2, 3]})}
    outcome = outcome_of("plain", COHORT[:6])
    sizes = {
        name: {level: rows.sum() for level, rows in each.items()}
        for name, each in subgroups_of(blocks, outcome).items()
    }
    assert sizes == {"stage": {"< 2": 1, "≥ 2": 4}, "size": {"< 0.3": 3, "≥ 0.3": 3}}
    assert subgroups_of(blocks, outcome, ["TP53"])["TP53"]["mutated"].sum() == 5
    with pytest.raises(InputError, match="nearest names are 'stage'"):
        subgroups_of(blocks, outcome, ["Stag"])


def test_q_values_skip_tests_that_were_not_made():
    assert q_values([0.04, np.nan, 0.01, 0.9]) == pytest.approx([0.06, np.nan, 0.03, 0.9], nan_ok=True)
    assert np.isnan(q_values([np.nan])).all() and not len(q_values([]))
