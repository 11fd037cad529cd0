"""What docs/reporting.md promises of a study's report and files."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support import DATA, ROOT
from support.reports import OUTCOME

PAGE = (ROOT / "docs/reporting.md").read_text()
COHORT = {"mutations": DATA / "imported/mutations.maf", "samples": DATA / "imported/samples.tsv"}


@pytest.fixture(scope="module")
def steps(run, tmp_path_factory):
    """SIM-0001 has no status, SIM-0002 is not in the clinical table, and NEW-1 was not sequenced."""
    people = pd.read_csv(DATA / "clinical.tsv", sep="\t", dtype=str, index_col="patient").drop("SIM-0002")
    people.loc["NEW-1"] = people.loc["SIM-0003"]
    people.loc["SIM-0001", "os_status"] = people.loc["SIM-0004", "age"] = None
    people.to_csv(table := tmp_path_factory.mktemp("study") / "clinical.tsv", sep="\t")
    clinical = run("import-clinical", clinical=table, covariates="age,sex,stage", **OUTCOME)
    filtered, tumours = run("filter-quality", **COHORT), run("evolution-markers", **COHORT)
    features = {"clinical": clinical / "features.tsv", "markers": tumours / "features.tsv"}
    study = {"outcome": clinical / "outcome.tsv", "features": features}
    patients = {"tumours": tumours / "patients.tsv", "left_out": clinical / "left_out.tsv"}
    fit = run("fit-survival", **study, **patients, steps=[clinical / "summary.json"], times="400,900", repeats=1)
    tests = run("test-markers", **study, markers="math")
    return {"clinical": clinical, "filtered": filtered, "tumours": tumours, "tests": tests, "fit": fit}


def test_the_sections_and_files_that_the_page_names_exist(run, steps):
    outputs = [step / name for step in steps.values() for name in ("summary.json", *step.summary.get("kinds", ()))]
    html = (run("report", outputs=outputs) / "report.html").read_text()
    named = set(re.findall(r"\*\*(.+?)\*\*", PAGE))
    assert len(named) > 10 and named - set(re.findall(r"<h2[^>]*>(.+?)</h2>", html)) == set()
    written = {path.name for step in steps.values() for path in step.folder.iterdir()}
    assert set(re.findall(r"`(\w+\.(?:tsv|json))`", PAGE)) - written == set()
    assert re.search(r"Follow-up, days.*stage.*\u20032<", html, re.DOTALL)


def test_every_item_of_both_checklists_has_a_row():
    for name, count in (("REMARK", 20), ("TRIPOD+AI", 27)):
        table = PAGE.split(f"## {name}\n")[1].split("\n## ")[0]
        assert set(map(int, re.findall(r"^\| (\d+)", table, re.MULTILINE))) == set(range(1, count + 1))


def test_every_patient_has_one_row_with_a_risk_or_a_reason(steps):
    table, fit = steps["fit"].table("patients.tsv", "patient"), steps["fit"]
    assert table.index.is_unique and set(table.index) == {*steps["tumours"].features.index, "NEW-1"}
    notes = {"NEW-1": "not sequenced or measured", "SIM-0001": "no outcome", "SIM-0002": "not in the clinical table"}
    assert table["note"].dropna().to_dict() == notes
    assert table["risk"].isna().equals(table["note"].notna())
    assert table.loc["SIM-0002", "mutations"] > 0 and table.loc["NEW-1", "time"] > 0

    scored, held_out = (
        table.dropna(subset="risk"),
        fit.table("predictions.tsv", "patient").query("feature_set == 'all'"),
    )
    assert scored["risk"].to_dict() == pytest.approx(held_out["risk"].to_dict(), abs=1e-6)
    groups = fit.table("risk_groups.tsv", "patient").query("feature_set == 'all'")
    assert scored["risk_group"].to_dict() == groups["risk_group"].to_dict()
    calibration = fit.table("calibration.tsv").query("time == 900")
    mean = np.average(calibration["predicted_risk"], weights=calibration["patients"])
    assert scored["risk_at_900"].mean() == pytest.approx(mean, abs=1e-5)


def test_the_page_s_formula_gives_the_model_s_predictions(run, steps):
    fit, blocks = steps["fit"], {"clinical": steps["clinical"], "markers": steps["tumours"]}
    features = {name: step / "features.tsv" for name, step in blocks.items()}
    scored = run("predict", model=fit / "model.json", features=features, times="900").table(
        "predictions.tsv", "patient"
    )
    scored, tables, score = scored.dropna(subset="risk"), {name: step.features for name, step in blocks.items()}, 0
    for term in fit.table("coefficients.tsv").itertuples():
        x = tables[term.block][term.feature].reindex(scored.index)
        x = (x if pd.isna(term.category) else x.eq(term.category).astype(float).where(x.notna())).fillna(term.median)
        z = ((np.log1p(x / term.log_unit) if term.log_unit > 0 else x) - term.centre) / term.scale
        z = z.clip(-term.clip, term.clip)
        score += term.coefficient * ((z**2 - 1) / np.sqrt(2) if term.squared else z)
    baseline = json.loads((fit / "model.json").read_text())["baselines"][""]
    hazard = baseline["cumulative_hazard"][np.searchsorted(baseline["time"], 900, side="right") - 1]
    assert np.exp(-hazard * np.exp(score)).tolist() == pytest.approx(scored["survival_at_900"].tolist(), abs=1e-5)
