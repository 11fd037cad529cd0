import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support.validation import COHORT, FROM_R, KINDS, TIME, outcome_of, risks_of, with_true_risk

from evocast.models.calibration import calibration_table
from evocast.models.decision_curves import decision_curves


@pytest.mark.parametrize("kind", KINDS)
def test_slope_ratio_and_net_benefit_match_r(kind):
    risks, outcome, expected = risks_of(kind, COHORT["risk"]), outcome_of(kind), FROM_R[kind]
    table = calibration_table(risks.iloc[::-1], outcome)
    for name in ("slope", "slope_lower", "slope_upper", "observed_expected"):
        assert table[name][0] == pytest.approx(expected[name], abs=1e-5)
    assert table["patients"].sum() == len(COHORT)
    curve = decision_curves({"all": risks}, outcome).set_index(["strategy", "threshold"])["net_benefit"]
    for threshold in (0.1, 0.3, 0.5):
        assert curve["all", threshold] == pytest.approx(expected[f"net_benefit_{threshold}"], abs=1e-5)
    assert curve["treat none"].eq(0).all()


@pytest.mark.parametrize("kind", KINDS)
def test_true_risks_are_calibrated_and_distorted_ones_are_not(kind):
    cohort = with_true_risk(kind, 1, 20_000)
    outcome, risk = outcome_of(kind, cohort), cohort["risk"]
    true = calibration_table(risks_of(kind, risk), outcome)
    assert true.loc[0, ["slope", "observed_expected"]].tolist() == pytest.approx([1, 1], abs=0.05)
    assert true["observed_risk"].tolist() == pytest.approx(true["predicted_risk"].tolist(), abs=0.04)
    assert (true["lower"] < true["observed"]).all() and (true["observed"] < true["upper"]).all()

    extreme = expit(2 * logit(risk)) if kind == "binary" else -np.expm1(-(np.log1p(-risk) ** 2))
    assert calibration_table(risks_of(kind, extreme), outcome)["slope"][0] == pytest.approx(0.5, abs=0.04)
    assert calibration_table(risks_of(kind, risk / 2), outcome)["observed_expected"][0] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_net_benefit_is_that_of_the_whole_population(kind):
    cohort = with_true_risk(kind, 2, 10_000)
    everyone = with_true_risk({"entry": "plain", "both": "competing"}.get(kind, kind), 2, 10_000)["risk"]
    curves = decision_curves({"all": risks_of(kind, cohort["risk"])}, outcome_of(kind, cohort))
    for row in curves[curves["threshold"].isin([0.2, 0.4]) & curves["strategy"].ne("treat none")].itertuples():
        treated = (everyone >= row.threshold) | (row.strategy == "treat all")
        truth = (treated * (everyone - row.threshold) / (1 - row.threshold)).mean()
        assert row.net_benefit == pytest.approx(truth, abs=0.025)


@pytest.mark.parametrize("kind", ["plain", "competing"])
def test_follow_up_that_ends_at_the_time_itself_changes_nothing(kind):
    later = COHORT["time"] > TIME
    cut = COHORT.assign(time=COHORT["time"].clip(upper=TIME), **COHORT[["event", "competing"]].mask(later, 0, axis=0))
    table = calibration_table(risks_of(kind, COHORT["risk"]), outcome_of(kind, cut))
    assert table["slope"][0] == pytest.approx(FROM_R[kind, "slope"], abs=1e-5)


def test_what_cannot_be_estimated_is_missing():
    outcome = outcome_of("plain")
    risks = pd.DataFrame({0.1: COHORT["risk"], TIME: 0.3, 99.0: COHORT["risk"]})
    table = calibration_table(risks, outcome).groupby("time").first()
    assert table.index.tolist() == [0.1, TIME]  # nobody was followed to the last time
    assert table["slope"].isna().all() and table["observed_expected"].notna().all()
    assert decision_curves({"all": risks}, outcome)["time"].unique().tolist() == [TIME]
    before_any_event = calibration_table(COHORT["risk"].to_frame(0.01), outcome)
    assert before_any_event[["lower", "upper", "observed_expected"]].isna().all(axis=None) and len(before_any_event)
    assert calibration_table(risks * np.nan, outcome).empty and decision_curves({"all": risks * np.nan}, outcome).empty


@pytest.mark.parametrize("kind", ["competing", "binary"])
def test_predictions_that_separate_the_outcomes_have_no_slope(kind):
    poor = COHORT["label"] if kind == "binary" else COHORT["event"] * (COHORT["time"] <= TIME)
    assert calibration_table(risks_of(kind, 0.4 * COHORT["risk"] + 0.5 * poor), outcome_of(kind))["slope"].isna().all()
