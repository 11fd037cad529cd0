import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score
from support import DATA
from support.labelled import simulate_labelled

from evocast.models.classify.mutation_rates import compare_rates
from evocast.report.figures.oncoplot import oncoplot

OWN = DATA / "classifiers"
QUICK = {"fold_count": 3, "repeats": 1}
MODELS = {
    "levels": {"submodels": 3, "bootstraps": 5, "trees": 10, "min_features": 3, **QUICK},
    "mutated": {"model": "svm", "inner_folds": 2, "kernel": "radial", **QUICK},
}
GENES = pd.read_csv(OWN / "levels.tsv", sep="\t", index_col=0).columns.tolist()


@pytest.fixture(scope="module", params=MODELS)
def fitted(request, run):
    clinical = run(
        "import-clinical", clinical=OWN / "clinical.tsv", covariates="age", gleason="gleason", t_stage="t_stage"
    )
    flags = MODELS[request.param] | {
        "outcome": OWN / "outcome.tsv",
        "features": {"clinical": clinical / "features.tsv", "mutated_genes": OWN / f"{request.param}.tsv"},
        "conservation": DATA / "rates/genes.tsv",
        "gene_sets": DATA / "gene_sets.gmt",
    }
    return request.param, flags, run("fit-classifier", **flags)


def test_the_true_genes_are_found_and_the_scores_follow_from_the_predictions(fitted):
    _, _, out = fitted
    assert set(out.table("importance.tsv").query("block == 'mutated_genes'")["feature"][:2]) <= set(GENES[:3])
    by_fold = out.table("predictions.tsv").groupby(["feature_set", "fold"])[["label", "risk"]]
    expected = by_fold.apply(lambda fold: roc_auc_score(fold["label"], fold["risk"])).groupby("feature_set").mean()
    found = out.table("performance.tsv", "feature_set")["auroc"]
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-6) and found["all"] > 0.7
    gains = out.table("gains.tsv", "baseline").query("comparison != 'drivers'")["gain"]
    assert set(gains.index) == {"clinical", "clinical (logistic)", "nice_risk_without_psa"}
    assert gains.to_dict() == pytest.approx((found["all"] - found[gains.index]).to_dict(), abs=2e-6)


def test_threads_change_nothing(run, fitted):
    _, flags, out = fitted
    again = run("fit-classifier", **flags, threads=2)
    for name in "predictions.tsv", "variants.tsv", "model.json":
        assert (again / name).read_bytes() == (out / name).read_bytes()


def test_a_saved_model_ranks_new_patients_and_reports(run, file, fitted):
    kind, _, out = fitted
    new = {
        name: table.rename("NEW{}".format)
        for name, table in simulate_labelled(np.random.default_rng(9), 150, GENES).items()
    }
    columns = {"covariates": "age", "gleason": "gleason", "t_stage": "t_stage", "label": "response"}
    clinical = run("import-clinical", clinical=file(new["clinical"]), positive="resistant", **columns)
    flags = {"model": out / "model.json", "outcome": clinical / "outcome.tsv"}
    scored = run("predict", **flags, features={"clinical": clinical / "features.tsv", "mutated_genes": file(new[kind])})
    table = scored.table("predictions.tsv", "patient")
    auroc = roc_auc_score(new["clinical"]["response"] == "resistant", table["risk"])
    assert auroc > 0.7 and scored.table("validation.tsv", "measure")["value"]["auroc"] == pytest.approx(auroc, abs=1e-6)
    one = new[kind].iloc[7:8, ::-1]
    alone = run(
        "predict",
        model=out / "model.json",
        features={"clinical": clinical / "features.tsv", "mutated_genes": file(one)},
    )
    assert alone.table("predictions.tsv")["risk"].tolist() == [table["risk"].iloc[7]]

    results = [*(out / name for name in out.summary["kinds"]), scored / "predictions.tsv", scored / "validation.tsv"]
    report = run("report", result={f"r{n}": path for n, path in enumerate([*results, out / "summary.json"])})
    page = (report / "report.html").read_text()
    for words in (
        "NICE risk group without PSA",
        "dashed lines are chance",
        "Predicted resistant",
        f"The AUROC is {auroc:.3f}",
    ):
        assert words in page
    assert ("Does conservation help" in page) == (kind == "levels")
    assert json.loads((out / "model.json").read_text())["kind"] == "classifier"


def test_a_clinical_column_named_as_a_gene_stays_clinical_and_a_gene_named_as_an_outcome_is_a_gene(run, file):
    levels = pd.read_csv(OWN / "levels.tsv", sep="\t", index_col=0)
    wide = levels.join(levels[::-1].set_axis(levels.index).add_suffix("B")).rename(columns={"PTEN": "BCR"})
    features = {"clinical": file(levels[["KRAS"]].set_axis(["TP53"], axis=1)), "protein": file(wide)}
    rates = file("gene | rate\nTP53 | 8\nKRAS | 2\nBCR | 1")
    flags = MODELS["levels"] | {"outcome": OWN / "outcome.tsv", "conservation": rates, "no_variants": True}
    weights = run("fit-classifier", **flags, features=features).table("importance.tsv", ["block", "feature"])["weight"]
    assert weights[[("clinical", "TP53"), ("protein", "TP53"), ("protein", "BCR")]].tolist() == [2, 0.25, 2]


def test_a_filter_that_passes_no_gene_gives_chance(run, refused, file):
    label = pd.read_csv(OWN / "outcome.tsv", sep="\t", index_col=0)
    features = {"mutated_genes": file(pd.DataFrame({"A": label.groupby("label").cumcount() % 2, "B": 0}))}
    out = run("fit-classifier", **MODELS["mutated"], outcome=OWN / "outcome.tsv", features=features)
    assert out.table("performance.tsv")["auroc"].tolist() == [0.5, 0.5] and "no feature" in out.summary["warnings"][0]
    assert "selected no feature" in refused("predict", model=out / "model.json", features=features)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0] * 72, "only one class"),
        ([1] * 4 + [0] * 68, "one class is too small"),
        ([0, 1, 2] * 24, "'2' is not a label"),
    ],
)
def test_unusable_labels(refused, file, labels, message):
    outcome = file(pd.read_csv(OWN / "outcome.tsv", sep="\t", index_col=0).assign(label=labels))
    assert message in refused("fit-classifier", outcome=outcome, features={"mutated_genes": OWN / "levels.tsv"})
    assert message in refused("compare-rates", outcome=outcome, mutations=OWN / "mutations.maf")


def test_folds_that_starve_a_class_and_rates_of_other_genes(refused, file):
    flags = {"outcome": OWN / "outcome.tsv", "features": {"mutated_genes": OWN / "levels.tsv"}}
    by_class = file(pd.read_csv(OWN / "outcome.tsv", sep="\t", index_col=0)[["label"]])
    assert "left to train on" in refused("fit-classifier", **flags, folds=by_class)
    assert "give the outcome away" in refused("fit-classifier", **flags | {"features": {"x": OWN / "outcome.tsv"}})
    assert "--gene-map" in refused("fit-classifier", **flags, conservation=file("gene | rate\nENSG01 | 1"))


def test_rates_count_patients_not_calls_and_keep_those_without_any(run, maf, file):
    names = [f"P{n}" for n in range(30)]
    calls = [{"Tumor_Sample_Barcode": name} for name in ["P0", "P0", "P1", "P15"]]
    calls.append({"Tumor_Sample_Barcode": "P2", "Variant_Classification": "Silent"})
    cohort = run(
        "import-cohort", mutations=[maf(*calls)], sample_sheet=file(pd.DataFrame({"sample": names, "patient": names}))
    )
    outcome = pd.DataFrame({"patient": names, "time": [1] * 12 + [9] * 18, "event": [1] * 10 + [0] * 20})
    files = {"mutations": cohort / "mutations.maf", "samples": cohort / "samples.tsv"}
    out = run("compare-rates", **files, outcome=file(outcome), horizon=5)
    assert out.table("rates.tsv").iloc[0, :5].tolist() == ["TP53", 2, 10, 1, 18]
    assert run("mutated-genes", **files).features["TP53"].sum() == 3


def test_the_oncoplot_does_not_show_an_unsequenced_gene_as_wild_type():
    mutated = pd.DataFrame({"TP53": [1, 0, 0, 1, 0, 0], "KRAS": [1, None, None, 0, 1, None]}, list("abcdef"))
    rates, patients = compare_rates(mutated, pd.Series([1, 1, 1, 0, 0, 0], mutated.index))
    assert patients["unknown_genes"].tolist() == ["", "KRAS", "KRAS", "", "", "KRAS"]
    bars = [bar for axes in oncoplot(patients, rates).axes for row in axes.collections for bar in row.get_paths()]
    assert sum(bar.get_extents().width for bar in bars) == mutated.count().sum()


def test_the_papers_tables_follow_from_the_data(fitted):
    kind, flags, out = fitted
    label = pd.read_csv(OWN / "outcome.tsv", sep="\t", index_col=0)["label"]
    groups = pd.read_csv(flags["features"]["clinical"], sep="\t", index_col=0)["nice_risk_without_psa"]
    counts, found = pd.crosstab(groups, label)[[1, 0]], out.table("nice.tsv")
    assert found[["poor", "good"]].to_numpy().tolist() == counts.to_numpy().tolist()
    assert found["p"][0] == pytest.approx(chi2_contingency(counts).pvalue)
    if kind == "levels":
        sets = out.table("gene_groups.tsv", "group")
        assert sets["features"]["all"] == len(GENES) > sets["features"]["weighted"] > 0
        assert sets["median_statistical_weight"]["weighted"] > sets["median_statistical_weight"]["all"]
