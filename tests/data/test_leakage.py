import numpy as np
import pandas as pd
import pytest

from evocast.data.leakage import refuse_outcome_copies
from evocast.data.outcome import Outcome
from evocast.errors import InputError


def cohort(rng, patients, log_ratio=0.0):
    """Staggered accrual, with the study closed on one day."""
    score, accrual = rng.normal(size=patients), rng.uniform(0, 2000, patients)
    survival = rng.exponential(1500 / np.exp(log_ratio * score))
    time = np.ceil(np.minimum(survival, 2100 - accrual))
    return pd.DataFrame({"time": time, "event": survival < 2100 - accrual, "score": score, "accrual": accrual})


COPIES = {
    "months": lambda t, rng: (t.time / 30.4).round(),
    "whole years": lambda t, rng: t.time // 365,
    "noisy logarithm": lambda t, rng: rng.normal(-np.log(t.time), 0.05),
    "another endpoint": lambda t, rng: t.time / 7 * np.where(t.event, rng.random(len(t)), 1),
    "time of the events alone": lambda t, rng: t.time.where(t.event),
    "signed time": lambda t, rng: t.time.where(t.event, -t.time),
    "reached a landmark": lambda t, rng: np.where(t.time > 400, "long", "short"),
    "status reversed": lambda t, rng: 1.0 - t.event,
    "status with slips": lambda t, rng: t.event ^ (rng.random(len(t)) < 0.02),
    "unordered codes": lambda t, rng: np.where(t.event, 2, rng.choice([1, 3], len(t), p=[0.85, 0.15])),
    "cause": lambda t, rng: pd.Series(rng.choice(["cancer", "other"], len(t))).where(t.event),
    "most of the events": lambda t, rng: t.event & (rng.random(len(t)) < 0.7),
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("width", [2, 300])
def test_copies_are_found_in_narrow_and_wide_tables(copy, width):
    rng = np.random.default_rng(1)
    table = cohort(rng, 150)
    features = pd.DataFrame(rng.normal(size=(150, width))).assign(x=COPIES[copy](table, rng))
    with pytest.raises(InputError, match=r"'x' .* give the outcome away"):
        refuse_outcome_copies("block", features.iloc[::-1], Outcome.from_frame(table))
    refuse_outcome_copies("block", features, Outcome.from_frame(table), allowed=["x"])


def test_a_copy_of_a_label():
    label = pd.Series([0, 1] * 15)
    with pytest.raises(InputError, match="tells who had the event"):
        refuse_outcome_copies("block", label.map({0: "CR", 1: "PD"}).to_frame("x"), Outcome.from_frame(label))


@pytest.mark.parametrize("patients", [4, 10, 25, 400])
def test_strong_predictors_dates_of_entry_and_chance_are_not_copies(patients):
    rng = np.random.default_rng(patients)
    for _ in range(15):
        table = cohort(rng, patients, np.log(3))
        features = table[["score", "accrual"]].assign(
            high=table.score > 0, group=pd.cut(table.score, 4).astype(str), rare=rng.random(patients) < 0.05
        )
        refuse_outcome_copies("block", features, Outcome.from_frame(table))


def test_copies_with_delayed_entry_and_competing_events():
    rng = np.random.default_rng(2)
    entry, at_risk, cause = rng.uniform(0, 20, 200), rng.exponential(1, 200), rng.integers(3, size=200)
    outcome = Outcome.of(entry + at_risk, cause == 1, entry=entry, competing=cause == 2)
    refuse_outcome_copies("block", pd.DataFrame({"year_of_diagnosis": (2020 - entry).round()}), outcome)
    for copy in (outcome.time * 12, at_risk * 12, cause > 0, cause == 2):
        with pytest.raises(InputError, match="give the outcome away"):
            refuse_outcome_copies("block", pd.DataFrame({"x": copy * 1.0}), outcome)


def test_a_rare_marker_is_refused_only_if_having_it_tells_the_outcome():
    event = np.arange(3000) % 30 == 0
    outcome, rows = Outcome.of(np.arange(1, 3001), event), np.arange(3000)
    few = (rows < 600) & (rows % 30 < 2)
    refuse_outcome_copies("block", pd.DataFrame({"ccf": np.where(few, event, np.nan)}), outcome)
    with pytest.raises(InputError, match="filled in"):
        refuse_outcome_copies("block", pd.DataFrame({"cause": np.where(event, 1, np.nan)}), outcome)
