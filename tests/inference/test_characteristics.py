import json

import numpy as np
import pandas as pd
import pytest
from support.validation import COHORT, FOLLOW_UP, FROM_R, outcome_of

from evocast.inference.characteristics import characteristics, side_by_side, stored_summary


@pytest.mark.parametrize("kind", FOLLOW_UP)
def test_follow_up_matches_reverse_kaplan_meier_in_r(kind):
    table = characteristics({}, outcome_of(kind)).set_index("variable")
    for name in ("median", "lower_quartile", "upper_quartile"):
        assert table.loc["follow_up", name] == pytest.approx(FROM_R[kind, name])
    assert table.loc["events", "patients"] == COHORT["event"].sum()
    assert ("competing_events" in table.index) == ("competing" in FOLLOW_UP[kind])


def test_numbers_categories_and_stages_with_missing_values():
    stage = np.resize([1, 2, 2.25, 3.5, np.nan], len(COHORT))
    clinical = COHORT[["age", "sex"]].assign(stage=stage, score=stage)
    table = characteristics({"clinical": clinical[::-1]}, outcome_of("binary"), ["stage"])
    table = table.set_index(["variable", "level"]).sort_index()
    assert table.loc[("age", ""), ["patients", "missing", "median"]].tolist() == [231, 9, COHORT["age"].median()]
    men = COHORT[COHORT["sex"] == "male"]
    assert table.loc[("sex", "male"), ["patients", "events"]].tolist() == [len(men), men["label"].sum()]
    assert table.loc["stage", "percent"].dropna().to_dict() == {"1": 25, "2": 50, "3": 25}
    assert len(table.loc["score"]) == 1


def test_a_stored_summary_singles_out_nobody():
    clinical = pd.DataFrame({"weight": 70.123456 + np.arange(41), "site": ["lung"] * 38 + ["Eye", "Eye", "Toe"]})
    clinical["rare_test"] = clinical["weight"][:3] * 7
    table = characteristics({"clinical": clinical})
    text = json.dumps(stored_summary(table), allow_nan=False)
    assert not any(secret in text for secret in ("Eye", "Toe", "90.12", "497", "498"))
    both = side_by_side(json.loads(text), table).set_index(["cohort", "variable", "level"])
    assert both.loc[("training", "site", "(rare levels)"), "patients"] == 3
    assert both.loc[("training", "weight", ""), "median"] == 90.1
    assert both.loc[("validation", "site", "Eye"), "patients"] == 2
