"""screen-signatures, its report, and predict with its model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import DATA

HERE = DATA / "recurrence"
OUTCOME = pd.read_csv(HERE / "outcome.tsv", sep="\t", index_col=0)
HEAT = pd.read_csv(HERE / "heat.tsv", sep="\t", index_col=0)
LABEL = (OUTCOME["event"] == 1).astype(int).rename("label")
FLAGS = {"outcome": HERE / "outcome.tsv", "features": {"heat": HERE / "heat.tsv"}, "gene_sets": HERE / "gene_sets.gmt"}
FLAGS |= {"fold_count": 3, "repeats": 1, "permutations": 1, "sets": 8, "max_gene_sets": 2}


def report_text(run, out, *names):
    results = {name: out / name for name in (*(f"{name}.tsv" for name in names), "summary.json")}
    return (run("report", result=results) / "report.html").read_text()


@pytest.fixture(scope="module")
def fitted(run):
    return run("screen-signatures", **FLAGS, horizon=1825, network=HERE / "network.tsv")


def test_a_patient_censored_early_has_no_label_but_is_in_the_curves(fitted):
    early = OUTCOME.index[(OUTCOME["event"] == 0) & (OUTCOME["time"] < 1825)]
    groups = fitted.table("risk_groups.tsv", "patient")
    assert len(early) == fitted.summary["counts"]["patients"]["censored_before_horizon"] == 5
    assert groups.index[groups["label"].isna()].tolist() == early.tolist()
    assert not fitted.table("predictions.tsv")["patient"].isin(early).any()
    assert fitted.table("precision.tsv")["patients"].sum() == 55
    assert fitted.table("hazard_ratios.tsv")["patients"].eq(60).all()


def test_shards_and_threads_change_nothing(run, refused, fitted):
    plans = sorted(run("split-screen", shards=2).folder.glob("shard-*"))
    parts = [run("screen-signatures", **FLAGS, horizon=1825, shard=plan) / "screened.tsv" for plan in plans]
    lines = sorted(line for part in parts for line in part.read_text().splitlines()[1:])
    assert lines == sorted((fitted / "screened.tsv").read_text().splitlines()[1:])
    merged = run("screen-signatures", **FLAGS, horizon=1825, screened=parts[:1], threads=2)
    for name in ("predictions.tsv", "signatures.tsv", "permutations.tsv", "screened.tsv", "model.json"):
        assert (merged / name).read_bytes() == (fitted / name).read_bytes()
    assert "other data or settings" in refused("screen-signatures", **FLAGS, horizon=1000, screened=parts)


def test_the_report_tells_a_signal_from_none(run, file, fitted):
    tables = ("performance", "risk_groups", "hazard_ratios", "permutations", "signatures", "subnetworks")
    text = report_text(run, fitted, *tables)
    assert "Yes: better than chance" in text and "no signal" not in text.lower()
    assert all(
        part in text for part in ("Log-rank p", "Recall", "Permutation control", "Kaplan-Meier", "links between them")
    )
    shuffled = LABEL.sample(frac=1, random_state=1).set_axis(LABEL.index)
    out = run("screen-signatures", **FLAGS | {"outcome": file(shuffled.to_frame())})
    assert out.table("performance.tsv")["verdict"].iloc[-1] == "inconclusive"  # 60 patients rule nothing out
    assert "Inconclusive" in report_text(run, out, *tables)


def test_predict_applies_the_saved_centroids(run, refused, file):
    """Signatures of two thirds of the patients, applied to the rest."""
    new = HEAT.index[::3]
    model = run("screen-signatures", **FLAGS | {"outcome": file(OUTCOME.drop(new))}, horizon=1825)
    flags = {"model": model / "model.json", "features": {"heat": HERE / "heat.tsv"}}
    out = run("predict", **flags, outcome=HERE / "outcome.tsv")
    scores = out.table("predictions.tsv", "patient")
    assert (
        not scores["in_training"][new].any()
        and scores["in_training"].sum() == model.summary["counts"]["patients"]["out"]
    )
    genes = model.table("signatures.tsv").query("signature == 'MODULE_1'").set_index("gene")
    z = (HEAT[genes.index].clip(genes["minimum"], genes["maximum"], axis=1) - genes["mean"]) / genes["sd"]
    free, recurred = (((z - genes[f"centroid_{name}"]) ** 2).sum(axis=1) for name in ("free", "recurred"))
    apart = ((genes["centroid_free"] - genes["centroid_recurred"]) ** 2).sum()
    assert model.summary["details"]["signatures"] == 1
    np.testing.assert_allclose(scores["risk"], (free - recurred) / apart, atol=1e-4)
    auroc = out.table("validation.tsv").iloc[0]
    labelled = [patient for patient in new if LABEL[patient] or OUTCOME["time"][patient] >= 1825]
    assert auroc["value"] == pytest.approx(roc_auc_score(LABEL[labelled], scores["risk"][labelled]), abs=1e-6)
    assert "in these new patients" in report_text(run, out, "predictions", "validation", "risk_groups", "hazard_ratios")

    alone = run("predict", **flags | {"features": {"heat": file(HEAT[:1].iloc[:, ::-1])}})
    assert alone.table("predictions.tsv")["risk"].tolist() == scores["risk"][:1].tolist()
    assert "cannot supply" in refused("predict", **flags | {"features": {"heat": file(HEAT.iloc[:, 5:])}})
    assert "the table 'heat'" in refused("predict", **flags | {"features": {"other": HERE / "heat.tsv"}})


def test_a_fold_without_a_class_or_genes_without_spread_do_not_stop_the_run(run, file):
    folds = file((1 + LABEL.where(LABEL == 1, np.arange(60) % 2 + 1) * (LABEL == 0)).rename("repeat").to_frame())
    heat = HEAT.assign(**dict.fromkeys(HEAT.columns[16:], 0.0)).mask(np.eye(60, 80, dtype=bool))
    out = run("screen-signatures", **FLAGS | {"features": {"heat": file(heat)}}, folds=folds, horizon=1825)
    assert out.table("predictions.tsv").query("fold == 1")["risk_group"].eq("intermediate").all()
    assert set(out.table("signatures.tsv")["signature"]) == {"MODULE_1"}


def test_bad_input(run, refused, file):
    def message(**flags):
        return refused("screen-signatures", **FLAGS | flags)

    assert "same names" in message(gene_sets=file("SET | about | A | B | C | D | E | F"))
    assert "no values by gene" in message(features={"clinical": HERE / "heat.tsv"})
    assert "holds text" in message(features={"heat": file(HEAT.assign(SIM0001="high"))})
    assert "Try another --horizon" in message(horizon=5)
    assert "leave it out" in message(outcome=file(LABEL.to_frame()), horizon=5)
    built = run(
        "build-network", network=HERE / "network.tsv", expression=HERE / "heat.tsv", outcome=HERE / "outcome.tsv"
    )
    assert "overlaps" in message(steps=[built / "summary.json"])


def test_a_model_carries_its_subnetwork_and_its_sources(run, refused, file):
    flags = {"mutations": HERE / "mutations.maf", "network": HERE / "network.tsv"}
    heat = run("propagate", **flags, genes=file("\n".join(HEAT.columns[:40])), normalize="corrected")
    given = FLAGS | {"features": {"heat": heat / "features.tsv"}, "steps": [heat / "summary.json"]}
    model = run("screen-signatures", **given) / "model.json"
    assert heat.features.shape[1] == 40 and run("propagate", **flags, like=model).features.equals(heat.features)
    assert "another network" in refused("predict", model=model, features={"heat": HERE / "heat.tsv"})
    assert "without germline" in refused("propagate", **flags, like=model, germline=HERE / "mutations.maf")
