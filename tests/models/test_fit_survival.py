import json

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from scipy.stats import t
from support.survival import study

from evocast.models.cross_validation import cross_validate
from evocast.models.estimator import SURVIVAL, estimators
from evocast.models.folds import make_folds

MODELS = list(estimators(SURVIVAL))


@pytest.fixture
def fit(run, file):
    def fit_survival(outcome, blocks, **flags):
        return run("fit-survival", outcome=file(outcome), features={k: file(v) for k, v in blocks.items()}, **flags)

    return fit_survival


def verdicts(out):
    return out.table("gains.tsv", "comparison")["verdict"].filter(["all_features", "evolution"]).to_dict()


def test_scores_and_intervals_follow_from_the_predictions(fit):
    outcome, blocks = study(1, 300, evolution=0.9)
    out = fit(outcome, blocks)
    predictions = out.table("predictions.tsv").join(outcome, on="patient")
    assert predictions.value_counts(["feature_set", "patient"]).eq(3).all()
    by_fold = predictions.groupby(["repeat", "fold", "feature_set"])[["time", "risk", "event"]]
    scores = by_fold.apply(lambda fold: concordance_index(fold["time"], -fold["risk"], fold["event"])).unstack()
    assert out.table("performance.tsv", "feature_set")["c_index"].to_dict() == pytest.approx(scores.mean().to_dict())
    differences = scores["all"] - scores["clinical"]
    margin = t.ppf(0.975, 14) * differences.std() * (1 / 15 + 1 / 4) ** 0.5
    gain = out.table("gains.tsv", "comparison").loc["all_features", ["lower", "upper"]]
    assert gain.tolist() == pytest.approx([differences.mean() - margin, differences.mean() + margin])
    assert verdicts(out) == {"all_features": "gain", "evolution": "gain"}


def test_only_evolution_is_credited_to_evolution(fit):
    outcome, blocks = study(2, 1200, driver=1.5)
    assert verdicts(fit(outcome, blocks)) == {"all_features": "gain", "evolution": "no useful gain"}
    signal = blocks.pop("drivers")
    for extra in ({"expression": signal}, {"mutations": signal.add_prefix("arm:")}):
        assert verdicts(fit(outcome, blocks | extra)) == {"all_features": "gain", "evolution": "no useful gain"}


def test_few_events_rule_nothing_out(fit):
    assert set(verdicts(fit(*study(3, 40))).values()) == {"inconclusive"}


@pytest.mark.slow
def test_useless_features_seldom_give_a_gain():
    claimed = []
    for seed in range(60):
        outcome, blocks = study(seed, 120)
        blocks["drivers"].columns = ["TP53", *blocks["drivers"].columns[1:]]  # which a prior expects to matter
        claimed.extend(cross_validate(blocks, outcome, seed=seed).gains["verdict"] == "gain")
    assert np.mean(claimed) <= 0.05


def test_same_result_for_any_threads_and_row_order(fit):
    outcome, blocks = study(5, evolution=0.5)
    one, other = fit(outcome, blocks), fit(outcome[::-1], {k: v[::-1] for k, v in blocks.items()}, threads=3)
    assert (one / "predictions.tsv").read_bytes() == (other / "predictions.tsv").read_bytes()


def test_hazard_ratios_match_lifelines(fit):
    outcome, blocks = study(6)
    blocks["clinical"].iloc[:9, 0] = np.nan
    ratios = fit(outcome, blocks).table("hazard_ratios.tsv").query("kind == 'covariate'")
    complete = pd.get_dummies(blocks["clinical"].dropna(), drop_first=True).join(outcome)
    expected = CoxPHFitter().fit(complete, "time", "event").summary.filter(like="exp(coef)")
    assert ratios["contrast"].tolist() == ["per unit", "b vs a", "c vs a"]
    np.testing.assert_allclose(ratios[["hazard_ratio", "lower", "upper"]], expected, rtol=1e-4)


def test_the_model_file_alone_gives_the_training_risks(fit):
    outcome, blocks = study(7, evolution=0.8)
    blocks["clones"].iloc[:20, 0] = np.nan
    model = json.loads((fit(outcome, blocks) / "model.json").read_text())
    risk = 0
    for term in model["terms"]:
        x = blocks[term["block"]][term["feature"]]
        x = (x == term["category"] if term["category"] else x).astype(float).fillna(term["median"])
        x = np.log1p(x / term["log_unit"]) if term["log_unit"] else x
        limit = term["clip"] or np.inf
        z = ((x - term["centre"]) / term["scale"]).clip(-limit, limit)
        risk += term["coefficient"] * ((z**2 - 1) / 2**0.5 if term["squared"] else z)
    np.testing.assert_allclose(np.percentile(risk, range(101)), model["risk_percentiles"], atol=1e-9)
    assert any(term["log_unit"] for term in model["terms"]) and "P0001" not in json.dumps(model)


def test_awkward_blocks_and_folds_finish(fit, file):
    outcome, blocks = study(8, 60)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300)), outcome.index).assign(flat=1, empty=np.nan)
    blocks |= {"wide": wide[:50], "constant": wide[["flat"]], "absent": wide.iloc[:0, :0]}
    folds = make_folds(outcome["event"], 3, 1, 0)
    folds.loc[outcome.index[outcome["event"] == 0][:5]] = 4
    out = fit(outcome, blocks, folds=file(folds[2:]))
    assert out.summary["counts"]["patients"]["not_in_folds"] == 2
    assert out.table("performance.tsv", "feature_set").loc["constant", ["c_index", "folds"]].tolist() == [0.5, 3]
    assert np.isfinite(out.table("predictions.tsv")["risk"]).all()


def test_unsequenced_patients_are_left_out_and_counted(fit):
    outcome, blocks = study(9)
    out = fit(outcome[5:], {"Clinical": blocks["clinical"], "clones": blocks["clones"][:150]})
    counts = {"in": 195, "no_outcome": 0, "no_features": 50, "out": 145, "features_but_no_outcome": 5}
    assert out.summary["counts"]["patients"] == counts


def test_a_published_catalogue_of_contexts_is_a_block(fit):
    outcome, blocks = study(10, evolution=1.0)
    barcodes = "TCGA-AA-" + outcome.index.str[1:]
    counts = np.exp(blocks["clones"]["f0"] + 3).round().to_numpy()
    catalogue = pd.DataFrame([counts], columns="Breast::" + barcodes + "-01A-11D-A41F-09")
    catalogue.insert(0, "Trinucleotide", "ACG")
    catalogue.insert(0, "Mutation type", "C>T")
    out = fit(outcome.set_axis(barcodes), {"sbs": catalogue})
    assert out.table("coefficients.tsv")["feature"].tolist() == ["A[C>T]G"]
    assert out.table("performance.tsv", "feature_set").loc["sbs", "c_index"] > 0.65


def test_refusals(refused, file):
    outcome, blocks = study(11)

    def message(outcome, **blocks):
        return refused("fit-survival", outcome=file(outcome), features={k: file(v) for k, v in blocks.items()})

    assert "'time', 'event' is recorded at follow-up" in message(outcome, clinical=blocks["clinical"].join(outcome))
    copied = blocks["clones"].assign(m7=np.log(outcome["time"]))
    assert "'m7'" in message(outcome, clones=copied) and "give the outcome away" in message(outcome, clones=copied)
    assert "0 events" in message(outcome.assign(event=0), **blocks)
    assert "share 0 names" in message(outcome.rename("X{}".format), **blocks)
    assert "cannot be named 'all'" in message(outcome, all=blocks["clones"])


@pytest.mark.parametrize("flags", [{"model": model} for model in MODELS] + [{"model": "stepwise", "inner_folds": 0}])
def test_every_model_finds_the_planted_features(fit, flags):
    out = fit(*study(12, 180, evolution=1.5), fold_count=3, repeats=1, **flags)
    weights = out.table("coefficients.tsv", "feature")["coefficient"]
    assert weights.abs().nlargest(2).index.tolist() == ["f0", "age"] and weights["f0"] > 0
    assert out.table("performance.tsv", "feature_set").loc["all", "c_index"] > 0.7


def test_shuffled_outcomes_score_a_half(fit):
    out = fit(*study(13, evolution=1.0), model="stepwise", repeats=1, permutations=8)
    assert out.table("permutations.tsv")["c_index"].mean() == pytest.approx(0.5, abs=0.04)


def test_a_bent_effect_is_found_and_is_the_clinics(fit, run, file):
    outcome, blocks = study(11, 400)
    random, bend = np.random.default_rng(0), ((blocks["clinical"]["age"] - 60) / 10) ** 2
    outcome = outcome.assign(time=random.exponential(np.exp(-0.5 * bend)), event=1)
    blocks["clones"]["f0"] = bend + random.normal(size=400)  # would gain over a straight line in age
    out = fit(outcome, blocks, repeats=1)
    best = concordance_index(outcome["time"], -bend)
    assert out.table("performance.tsv", "feature_set").loc["clinical", "c_index"] > best - 0.03
    assert "gain" not in verdicts(out).values()
    scored = run("predict", model=out / "model.json", features={k: file(v) for k, v in blocks.items()})
    percentiles = json.loads((out / "model.json").read_text())["risk_percentiles"]
    np.testing.assert_allclose(np.percentile(scored.table("predictions.tsv")["risk"], range(101)), percentiles)


@pytest.mark.parametrize("model", ["block-ridge", "lasso"])
def test_conservation_favours_the_conserved_of_two_like_genes(fit, file, model):
    outcome, blocks = study(12, 300, evolution=0.8)
    twins = blocks["clones"][["f0", "f0", "f1"]].set_axis(["SLOW", "FAST", "MIDDLE"], axis=1)
    rates = file("gene | rate\nSLOW | 1\nMIDDLE | 2\nFAST | 4")
    out = fit(outcome, {"genes": twins}, model=model, conservation=rates, repeats=1)
    slow, fast, _ = out.table("coefficients.tsv")["coefficient"]
    assert slow > 0.3 and fast == pytest.approx(slow / 4 if model == "block-ridge" else 0, abs=1e-3)


def test_patients_whose_names_lost_their_zeros_are_joined(fit):
    outcome, blocks = study(14, 120)
    outcome, blocks = (
        outcome.rename(lambda name: name[2:]),
        {"clones": blocks["clones"].rename(lambda name: int(name[1:]))},
    )
    assert fit(outcome, blocks, repeats=1).summary["counts"]["patients"]["out"] == 120


def test_a_gene_off_the_panel_is_between_wild_type_and_mutated():
    outcome, blocks = study(15, 300, driver=1.5)
    genes = blocks["drivers"][["G0", "G1"]].astype(float)
    genes.iloc[::3, 0] = np.nan
    risk = cross_validate({"drivers": genes}, outcome, repeats=1).model.predict({"drivers": genes})["risk"]
    wild, unknown, mutated = risk[genes["G1"] == 0].groupby(genes["G0"].fillna(0.5)).mean()
    assert (unknown - wild) / (mutated - wild) == pytest.approx(genes["G0"].mean())


def test_the_svm_keeps_the_clinic_among_many_useless_features():
    outcome, blocks = study(16, 150)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 200)), outcome.index)
    scores = cross_validate({"clinical": blocks["clinical"], "noise": noise}, outcome, "svm", repeats=1).scores.mean()
    assert scores["all"] > scores["clinical"] - 0.02


def test_each_class_is_ranked_alone_and_the_map_shows_survival(run, file):
    outcome, blocks = study(17, 150, evolution=1.5, driver=1.0)
    features = {name: file(block) for name, block in blocks.items()}
    out = run("rank-features", outcome=file(outcome), features=features, bootstraps=20, by_class=True)
    first = out.table("class_importance.tsv").groupby("class", sort=False).first()
    assert first["feature"].tolist()[:3] == ["age", "G0", "f0"]
    assert first["coefficient"]["evolutionary"] > 3 * abs(first["coefficient"]["evolutionary, shuffled"])
    survival = out.table("tsne.tsv", "patient")["survival"]
    assert survival.corr(blocks["clones"]["f0"]) < -0.3
