import json

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from support import DATA
from support.reports import OUTCOME, pdf_text
from support.survival import study


@pytest.fixture
def trained(run, file):
    """A model of 200 patients, and the outcome and blocks of 100 others."""
    outcome, blocks = study(1, 300, evolution=0.9)
    features = {name: file(block[:200]) for name, block in blocks.items()}
    model = run("fit-survival", outcome=file(outcome[:200]), features=features, repeats=1) / "model.json"
    return model, outcome[200:], {name: block[200:].copy() for name, block in blocks.items()}


def files(file, blocks):
    return {name: file(block) for name, block in blocks.items()}


def test_one_patient_alone_scores_as_in_a_cohort(run, file, trained):
    model, _, blocks = trained
    cohort = run("predict", model=model, features=files(file, blocks))
    alone = run("predict", model=model, features=files(file, {name: block[7:8] for name, block in blocks.items()}))
    assert (alone / "predictions.tsv").read_text().split("\n")[1] in (cohort / "predictions.tsv").read_text().split(
        "\n"
    )


def test_survival_matches_lifelines(run, file):
    outcome, blocks = study(2, 400)
    features = {"clinical": file(blocks["clinical"][["age"]])}
    model = run("fit-survival", outcome=file(outcome), features=features, repeats=1, no_priors=True) / "model.json"
    table = run("predict", model=model, features=features, times="0.5,1").table("predictions.tsv", "patient")
    z = (blocks["clinical"]["age"] - blocks["clinical"]["age"].mean()) / blocks["clinical"]["age"].std(ddof=0)
    ages = pd.DataFrame({"age": z, "squared": z.clip(-3, 3) ** 2 / 2**0.5})
    fitter = CoxPHFitter(penalizer=1 / (np.array([1, 0.1**2]) * ages.var().to_numpy() * len(ages)))
    expected = fitter.fit(ages.join(outcome), "time", "event").predict_survival_function(ages, [0.5, 1]).T
    np.testing.assert_allclose(table[["survival_at_0.5", "survival_at_1"]], expected, atol=0.01)
    assert table["in_training"].all() and table["risk_group"].value_counts().tolist() == [200, 200]


def test_validation_leaves_out_training_patients(run, file, trained):
    model, new, _ = trained
    outcome, blocks = study(1, 300, evolution=0.9)
    out = run("predict", model=model, features=files(file, blocks), outcome=file(outcome))
    risk = out.table("predictions.tsv", "patient")["risk"][new.index]
    harrell = out.table("validation.tsv", "measure").loc["harrell_c"]
    assert harrell["value"] == pytest.approx(concordance_index(new["time"], -risk, new["event"]))
    assert harrell["patients"] == 100 and 0.6 < harrell["lower"] < harrell["value"] < harrell["upper"]


def test_flags(run, file, trained):
    model, _, blocks = trained
    blocks["clinical"].iloc[:4] = [[95, "a"], [60, "elsewhere"], [np.nan, "B"], [650, "a"]]
    blocks["clones"].iloc[:4] = blocks["clones"].median().round().to_numpy()
    out = run("predict", model=model, features=files(file, blocks))
    table = out.table("predictions.tsv")[:4]
    assert table["outside_training_range"].fillna("").tolist() == ["age", "site", "", "age"]
    assert table["imputed"].fillna("").tolist() == ["", "", "age", ""]
    assert table["risk"].isna().tolist() == table["not_scored"].notna().tolist() == [False, True, False, True]
    assert table.loc[3].filter(regex="survival|risk|percentile").isna().all()
    assert out.table("contributions.tsv").loc[0, ["feature", "value", "reason"]].tolist() == ["age", "95", "age 95"]
    assert "P0203" not in set(out.table("contributions.tsv")["patient"])
    assert "age 650 is far outside" in out.table("patients.tsv", "patient")["note"]["P0203"]


def test_what_the_data_cannot_supply_is_an_error(refused, file, trained):
    model, _, blocks = trained
    clones = blocks.pop("clones")
    for lacking in ({}, {"clones": clones.drop(columns="f0")}, {"clones": clones.assign(f0=np.nan)}):
        assert "of the table 'clones'" in refused("predict", model=model, features=files(file, blocks | lacking))


def test_a_damaged_or_later_model_is_refused(refused, file, trained):
    model, _, blocks = trained
    text = model.read_text()
    cases = {
        "not a whole model": text[:-200],
        "damaged or edited": text.replace('"age"', '"Age"'),
        "needs a later evocast": json.dumps(json.loads(text) | {"format_version": 99}),
    }
    for message, content in cases.items():
        assert message in refused("predict", model=file(content.encode()), features=files(file, blocks))


@pytest.mark.slow
def test_raw_files_are_scored_as_in_training(run, refused, file):
    given = {name: DATA / f"{name}.tsv" for name in ("clinical", "purity", "network")}
    given |= {"gene_sets": DATA / "gene_sets.gmt", "segments": [DATA / "segments.tsv"]}
    calls = pd.read_csv(DATA / "mutations.maf", sep="\t", comment="#", dtype=str)
    training = run("run prognosis", mutations=[file(calls)], **given, **OUTCOME, covariates="age", founding_only=True)
    given["model"] = training / "model.json"
    one = calls[calls["Tumor_Sample_Barcode"] == "SIM-0005"]
    out = run("run score-patients", mutations=[file(one)], **given)
    for step in ("driver-features", "mutation-features", "clone-features", "geneset-scores"):
        then, now = (each.table(f"{step}/features.tsv", "patient").loc["SIM-0005"] for each in (training, out))
        pd.testing.assert_series_equal(now[then.index], then, check_dtype=False)
    assert "SIM-0005" in pdf_text(out / "report.pdf")
    other = given | {"network": file("A | B\nB | C")}
    assert "Give the same here" in refused("run score-patients", mutations=[file(one)], **other)


def test_patients_left_out_of_the_clinical_table_are_named(run, file, trained):
    model, _, blocks = trained
    out = run("predict", model=model, features=files(file, blocks | {"clinical": blocks["clinical"][:30]}))
    counts = out.summary["counts"]["patients"]
    assert (counts["in"], counts["no_clinical_data"], counts["out"]) == (100, 70, 30)
    assert out.table("patients.tsv", "patient")["note"][30:].eq("not in the clinical table").sum() == 70
    assert "'P0230'" in out.summary["warnings"][0]


def test_patients_who_were_not_selected_are_not_called_absent(run, file, trained):
    model, _, blocks = trained
    table = blocks["clinical"][1:]
    clinical = run("import-clinical", clinical=file(table), covariates="age,site", keep=["age<60"])
    features = files(file, blocks) | {"clinical": clinical / "features.tsv"}
    out = run("predict", model=model, features=features, left_out=clinical / "left_out.tsv")
    assert out.summary["details"]["no_clinical_data"] == ["P0200"]
    assert out.summary["counts"]["patients"]["not_selected"] == (table["age"] >= 60).sum()
    assert out.table("patients.tsv")["note"].count() == (table["age"] >= 60).sum() + 1
