import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index
from support import ROOT
from support.survival import study

import evocast
from evocast.data.blocks import Blocks
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.models.concordance import concordance
from evocast.models.paired_concordance import concordance_with_influence, gain_verdict, paired_gain
from evocast.models.scoring import score_patients

REFERENCES = ROOT / "tests/references"


def fitted(outcome, blocks, **settings):
    return evocast.cross_validate(blocks, outcome, fold_count=2, repeats=1, **settings).model


def validated(model, outcome, blocks, **settings):
    return score_patients(model, Blocks(blocks), Outcome.from_frame(outcome), **settings)


@pytest.mark.parametrize("kind", ["plain", "entry", "strata", "label"])
def test_the_covariance_of_two_concordances_is_that_of_r(kind):
    cohort = pd.read_csv(REFERENCES / "follow_up_cohort.tsv", sep="\t").assign(label=lambda table: table["event"])
    columns = {"plain": [], "entry": ["entry"], "strata": ["stratum"]}
    outcome = Outcome.from_frame(cohort[["time", "event", *columns[kind]] if kind in columns else ["label", "stratum"]])
    risks = cohort["a"] - cohort["b"], cohort["c"].round() / 4 - cohort["b"]
    full, clinical = (concordance_with_influence(outcome, risk.round(9).to_numpy()) for risk in risks)
    a, b = full.influence, clinical.influence
    expected = pd.read_csv(REFERENCES / "paired_concordance.tsv", sep="\t", index_col="kind").loc[kind]
    np.testing.assert_allclose([full.value, clinical.value, a @ a, a @ b, b @ b], expected, rtol=1e-8)
    if kind != "label":
        assert full.value == pytest.approx(concordance(outcome, risks[0].round(9).to_numpy()))


def test_a_gain_is_rarely_claimed_between_equal_models_and_is_found_when_large():
    random, claimed, found = np.random.default_rng(1), 0, 0
    for _ in range(200):
        a, b = random.normal(size=(2, 120))
        death, censoring = random.exponential(np.exp(-0.8 * (a + b))), random.exponential(1, 120)
        outcome = Outcome.of(np.minimum(death, censoring), death < censoring)
        first, second, both = (concordance_with_influence(outcome, risk) for risk in (a, b, a + b))
        claimed += gain_verdict(paired_gain(first, second), 0.02) == "gain"
        found += gain_verdict(paired_gain(both, first), 0.02) == "gain"
    assert claimed <= 10 and found >= 100


@pytest.mark.parametrize("horizon", [None, 0.5])
def test_the_baseline_is_the_model_of_the_clinical_covariates_alone(horizon):
    (outcome, blocks), (new_outcome, new) = study(1, 300, evolution=0.9), study(2, 400, evolution=0.9)
    model = fitted(outcome, blocks, horizon=horizon)
    alone = fitted(outcome, {"clinical": blocks["clinical"]}, horizon=horizon)
    assert alone.clinical_model is None
    np.testing.assert_allclose(model.clinical_model.predict(new)["risk"], alone.predict(new)["risk"], atol=1e-5)

    tables = validated(model, new_outcome, new).tables
    rows = tables["validation"].set_index("measure")
    assert rows.loc["gain_over_clinical", "verdict"] == "gain"
    assert set(tables["decision_curves"]["strategy"]) >= {"all", "clinical"}
    assert tables["calibration"]["observed_expected"].between(0.85, 1.15).all()
    if horizon is None:
        before, after = (
            concordance_index(new_outcome["time"], -each.predict(new)["risk"], new_outcome["event"])
            for each in (alone, model)
        )
        assert rows.loc["gain_over_clinical", ["value", "patients"]].tolist() == pytest.approx([after - before, 400])


def test_units_of_time_are_converted_or_refused():
    (outcome, blocks), (new_outcome, new) = study(1, 200), study(2, 300)
    model = fitted(outcome.assign(time_unit="years"), blocks)
    in_days = new_outcome.assign(time=new_outcome["time"] * 365.25)
    same, converted = (
        validated(model, each, new, times=[0.3, 0.6]).tables["calibration"]
        for each in (new_outcome.assign(time_unit="years"), in_days.assign(time_unit="days"))
    )
    pd.testing.assert_frame_equal(same, converted)
    assert set(same["time"]) == {0.3, 0.6}
    with pytest.raises(InputError, match="--time-unit; the model's is years"):
        validated(model, in_days, new)


def test_absolute_risks_are_cumulative_incidences():
    def with_competing(seed, size):
        outcome, blocks = study(seed, size)
        other = np.random.default_rng([seed, 1]).exponential(0.7, size)
        first = other < outcome["time"]
        changed = {"time": np.minimum(other, outcome["time"]), "event": outcome["event"] * ~first}
        return outcome.assign(**changed, competing=first * 1), blocks

    model, (outcome, new) = fitted(*with_competing(1, 1000)), with_competing(2, 1500)
    hazard = np.exp((new["clinical"]["age"] - 60) / 15)
    truth = hazard / (hazard + 1 / 0.7) * -np.expm1(-(hazard + 1 / 0.7))
    assert (model.predict(new, times=[1])["risk_at_1"] - truth).abs().mean() < 0.04
    assert validated(model, outcome, new, times=[1]).tables["calibration"]["observed_expected"].between(0.9, 1.1).all()
    censored = validated(model, outcome.drop(columns="competing"), new, times=[1])
    assert "calibration" not in censored.tables and "--competing-values" in " ".join(censored.warnings)


@pytest.mark.parametrize("binary", [False, True])
def test_the_report_gives_the_gain_and_says_what_each_patient_has(run, file, binary):
    (outcome, blocks), (new_outcome, new) = study(1, 300, driver=-2), study(2, 300, driver=-2)
    if binary:
        outcome, new_outcome = (each[["event"]].rename(columns={"event": "label"}) for each in (outcome, new_outcome))
    features = {name: file(block) for name, block in blocks.items()}
    model = run("fit-survival", outcome=file(outcome), features=features, repeats=1) / "model.json"
    assert "P0001" not in model.read_text()
    features = {name: file(block) for name, block in new.items()}
    out = run("predict", model=model, features=features, outcome=file(new_outcome))
    parts = out.table("contributions.tsv").query("feature == 'G0'")
    assert set(parts["reason"][parts["contribution"] > 0]) == {"G0 not mutated"}
    assert set(out.table("characteristics.tsv")["cohort"]) == {"training", "validation"}
    results = {name: out / name for name in [*out.summary["kinds"], "summary.json"]}
    page = (run("report", result=results) / "report.html").read_text()
    assert "Yes: a gain." in page and "G0 not mutated (+" in page and "same settings" not in page


@pytest.mark.parametrize("horizon", [None, 0.5])
def test_a_report_stands_when_nobody_can_be_scored(run, file, horizon, tmp_path):
    (outcome, blocks), (new_outcome, new) = study(1), study(2, 1)
    fitted(outcome, blocks, horizon=horizon).save(tmp_path / "model.json")
    new["clinical"]["age"] *= 365
    features = {name: file(block) for name, block in new.items()}
    out = run("predict", model=tmp_path / "model.json", features=features, outcome=file(new_outcome.assign(time=0.4)))
    results = {name: out / name for name in [*out.summary["kinds"], "summary.json"]}
    assert "Nobody could be scored." in (run("report", result=results) / "report.html").read_text()


def test_strata_and_entry_count_in_a_validation():
    (outcome, blocks), (new_outcome, new) = study(1), study(2, 300)
    stratum = np.where(new["clinical"]["age"] > 60, "old", "young")
    for horizon, more in ((0.5, {"stratum": stratum}), (None, {"stratum": stratum, "entry": new_outcome["time"] / 3})):
        model, frame = fitted(outcome, blocks, horizon=horizon), new_outcome.assign(**more)
        known = Outcome.from_frame(frame)
        known = known.as_binary(horizon) if horizon else known
        risk = model.predict(new)["risk"].to_numpy()[known.known]
        expected = concordance_with_influence(known.take(known.known), risk).value
        within, pooled = (validated(model, each, new).tables["validation"]["value"][0] for each in (frame, new_outcome))
        assert within == pytest.approx(expected, abs=1e-6) and within < pooled - 0.02
