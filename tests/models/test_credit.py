"""Gains, shares and tests credit each rung with its own effect, and claim no more than the data show."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from support.survival import as_features, study

from evocast.data.blocks import join
from evocast.data.outcome import Outcome
from evocast.models.blocks import Design
from evocast.models.censored_metrics import dynamic_auc
from evocast.models.classify.block_ridge import BlockRidgeLogistic
from evocast.models.concordance import concordance
from evocast.models.cross_validation import Plan, cross_validate
from evocast.models.intervals import gain_of_effect
from evocast.models.plausible_gain import largest_effect
from evocast.models.prognosis import prognosis_results
from evocast.models.survival.block_ridge import BlockRidgeCox


def tumours(seed, size=400):
    """MATH follows purity, and the fraction of genome altered follows the loss of an arm."""
    random, (_, blocks) = np.random.default_rng([seed, 2]), study(seed, size)
    index, (purity, math, altered, clones) = blocks["clinical"].index, random.normal(size=(4, size))
    arms = pd.DataFrame(random.normal(size=(size, 39)), index).add_prefix("arm:")
    markers = {"purity": purity, "panel": random.choice(["A", "B"], size), "regions": 1, "clones": clones}
    markers |= {"math": purity + math, "genome_altered": arms["arm:3"] + altered}
    return blocks | {"mutations": arms.assign(snv=random.poisson(50, size)), "markers": pd.DataFrame(markers, index)}


def planted(seed, risk):
    random = np.random.default_rng([seed, 1])
    death, censoring = random.exponential(np.exp(-risk)), random.exponential(1.5, len(risk))
    return pd.DataFrame({"time": np.minimum(death, censoring), "event": death < censoring}, risk.index)


def results(blocks, outcome, permutations=0):
    joined = join(blocks, Outcome.from_frame(outcome))
    return prognosis_results(joined, Plan.of(joined, BlockRidgeCox(), repeats=2).run(), None, permutations)


def test_each_feature_is_on_one_rung_once():
    blocks = tumours(1, 30)
    blocks["clones"] = blocks["clones"].assign(math=np.arange(30), purity=np.arange(30))
    blocks["expression"] = blocks["drivers"][["G0"]].assign(G1=np.arange(30))
    design = Design.of(blocks)

    def added(comparison):
        return sorted(
            {name for part in design.added(*design.comparisons[comparison]) for name in design.parts[part].features}
        )

    assert added("burden") == ["genome_altered", "snv"]
    assert added("clonal_structure") == ["clones", "count", "f0", "f1", "f2", "f3", "f4", "math"]
    assert design.comparisons["drivers"][1] == "clinical+technical" and "arm:3" in added("drivers")
    names = pd.Series([name for part in design.parts.values() for name in set(part.features)]).value_counts()
    assert names[names > 1].index.tolist() == ["G1"] and "regions" not in names


@pytest.mark.parametrize(
    ("block", "feature", "rung"),
    [("markers", "purity", "technical"), ("mutations", "arm:3", "drivers"), ("markers", "clones", "clonal_structure")],
)
def test_only_the_true_rung_is_credited(block, feature, rung):
    blocks = tumours(2)
    found = results(blocks, planted(2, 0.7 * blocks[block][feature]), permutations=2)
    verdicts = found.tables["gains"].set_index("comparison")["verdict"][["drivers", "burden", "clonal_structure"]]
    assert set(verdicts.index[verdicts == "gain"]) == {rung} - {"technical"}
    shares = found.tables["shares"].set_index("feature_set")["share"]
    assert shares[["drivers", "burden", "clonal_structure"]].drop(rung, errors="ignore").abs().max() < 0.15
    assert shares[rung] > 0.75 and shares.drop(["evolutionary features", "genomic"]).sum() == pytest.approx(1, abs=1e-4)
    assert found.tables["permutations"]["evolution_gain"].abs().max() < 0.03
    assert (found.details["evolution_gain"] > 0.1) == (rung == "clonal_structure")


@pytest.mark.parametrize("spread_over", [1, 40])
def test_the_largest_plausible_effect_covers_the_truth(spread_over):
    limits = []
    for seed in range(60):
        x = np.random.default_rng(seed).normal(size=(300, 41))
        outcome = Outcome.from_frame(
            planted(seed, pd.Series(x[:, 0] / 2 + 0.35 * x[:, 1:][:, :spread_over].sum(1) / spread_over**0.5))
        )
        limits.append(largest_effect(x[:, 0], [x[:, 1:]], outcome))
    assert np.mean(np.array(limits) < 0.35) <= 0.05 and np.median(limits) < 0.6


def test_a_model_that_learned_nothing_rules_nothing_out():
    blocks = tumours(3)
    outcome = planted(3, 0.6 * blocks["markers"]["clones"])
    blind = cross_validate(blocks, outcome, repeats=1, weights=Blind()).gains.set_index("comparison")
    assert blind["upper"]["clonal_structure"] < 0.02 and blind["verdict"]["clonal_structure"] == "inconclusive"
    few = {
        "clinical": blocks["clinical"],
        "markers": blocks["markers"][["math"]].where(outcome["time"].rank() % 40 == 0),
    }
    assert cross_validate(few, outcome, repeats=1).gains["verdict"].eq("not assessed").all()


class Blind(dict):
    """Prior weights that leave no room for any coefficient."""

    def __missing__(self, key):
        return 1e-12


def test_a_stratums_effect_reaches_neither_the_auc_nor_the_groups():
    blocks = {name: block for name, block in tumours(4).items() if name in ("clinical", "drivers")}
    north = blocks["drivers"]["G0"]
    outcome = planted(4, 3.0 * north).assign(stratum=north)
    tables = results(
        {"clinical": blocks["clinical"].assign(age=blocks["clinical"]["age"] + 30 * north)}, outcome
    ).tables
    assert tables["metrics"].query("metric == 'auc'")["value"].between(0.35, 0.65).all()
    high = tables["risk_groups"].groupby("stratum")["risk_group"].apply(lambda group: group.eq("high").mean())
    assert high.between(0.48, 0.52).all()
    time, risk = np.array([1, 2, 5, 6, 1, 7.0]), np.array([3, 0, 1, 2, 9, 8.0])
    assert dynamic_auc(Outcome.of(time, time < 6, np.array([0, 0, 0, 0, 1, 1])), risk, np.ones_like, 3) == 0.6


def test_the_logistic_counterpart_is_logistic_regression_where_the_data_swamp_the_prior():
    random = np.random.default_rng(5)
    x, stratum = random.normal(size=(4000, 3)), random.integers(2, size=4000)
    label = random.random(4000) < 1 / (1 + np.exp(2 * stratum - x @ [1, -0.5, 0]))
    outcome = Outcome.from_frame(pd.DataFrame({"label": label, "stratum": stratum}))
    expected = sm.Logit(label, np.c_[x, stratum, np.ones(4000)]).fit(disp=0).params[:3]
    np.testing.assert_allclose(
        BlockRidgeLogistic().fit(as_features(clinical=x), outcome).coefficients_, expected, atol=0.005
    )


def test_a_binary_outcome_goes_through_fit_survival_and_predict(run, file):
    blocks = tumours(6)
    odds = blocks["markers"]["clones"] + (blocks["clinical"]["age"] - 60) / 15 - 1
    label = (np.random.default_rng(6).logistic(size=400) < odds).astype(int).rename("label")
    features = {name: file(block) for name, block in blocks.items()}
    out = run("fit-survival", outcome=file(label[:300].to_frame()), features=features)
    assert out.table("gains.tsv", "comparison")["verdict"]["clonal_structure"] == "gain"
    ratios = out.table("hazard_ratios.tsv").query("kind == 'covariate'")
    covariates = pd.get_dummies(blocks["clinical"][:300], drop_first=True).astype(float)
    expected = sm.Logit(label[:300], sm.add_constant(covariates)).fit(disp=0)
    np.testing.assert_allclose(ratios[["lower", "upper"]], np.exp(expected.conf_int())[1:], rtol=1e-4)
    scored = run("predict", model=out / "model.json", features=features, outcome=file(label.to_frame()))
    table = scored.table("predictions.tsv", "patient")
    assert table["probability"][:300].mean() == pytest.approx(label[:300].mean(), abs=1e-4)
    auroc = roc_auc_score(label[300:], table["risk"][300:])
    assert auroc > 0.65 and scored.table("validation.tsv", "measure")["value"]["auroc"] == pytest.approx(
        auroc, abs=1e-6
    )


@pytest.mark.parametrize("censored_at", [0.2, 100])
@pytest.mark.parametrize("spread", [0.4, 1.5])
def test_the_gain_of_an_effect_is_that_in_simulation(spread, censored_at):
    random = np.random.default_rng(7)
    known, new = random.normal(size=(2, 20_000)) * [[spread], [0.4]]
    time = random.exponential(np.exp(-known - new))
    outcome = Outcome.of(np.minimum(time, censored_at), time < censored_at)
    before, after = concordance(outcome, known), concordance(outcome, known + new)
    assert gain_of_effect(before, 0.4, binary=False) == pytest.approx(after - before, rel=0.2)


def test_a_drivers_ccf_does_not_tell_who_has_the_driver():
    carrier = np.arange(300) < 200
    ccf = pd.DataFrame(
        {"ccf:TP53": np.where(carrier, np.random.default_rng(8).uniform(0.5, 2, 300).clip(max=1), np.nan)}
    )
    x = BlockRidgeCox().prepare(Design.of({"markers": ccf}).parts).values
    assert abs(np.corrcoef(x[:, 0], carrier)[0, 1]) < 0.01
