"""What the answers claim, and that no box contradicts itself."""

import itertools
import re
from types import SimpleNamespace

import pandas as pd
import pytest

from evocast.formats.results.kinds import KINDS
from evocast.formats.results.reading import Steps
from evocast.report import verdicts
from evocast.report.document import p_value
from evocast.report.outcomes import ClassNames
from evocast.report.sections import gains as gain_sections

USEFUL = 0.02
LIMITS = (-0.05, -0.004, 0.004, 0.015, 0.03, 0.1)
INTERVALS = list(itertools.combinations(LIMITS, 2))


def possible_gains():
    """Every interval, with every verdict that it allows, and a minimum detectable gain on either side of it."""
    for (lower, upper), smallest in itertools.product(INTERVALS, (0.001, 0.018, 0.072, 0.2)):
        allowed = {
            "gain": lower > 0,
            "no useful gain": upper < USEFUL,
            "inconclusive": lower <= 0,
            "not assessed": True,
        }
        for verdict in filter(allowed.get, allowed):
            numbers = {"gain": (lower + upper) / 2, "lower": lower, "upper": upper, "smallest_visible_gain": smallest}
            yield SimpleNamespace(verdict=verdict, useful_gain=USEFUL, measure="C-index", **numbers)


def test_no_box_on_a_gain_contradicts_itself():
    for gain in possible_gains():
        box = verdicts.gain_answer("?", gain, 0.7)
        assert box.verdict.startswith("Yes") == (gain.verdict == "gain")
        assert ("rules out" in box.text) == (gain.verdict == "no useful gain")
        if "minimum detectable" in box.text:
            assert gain.verdict == "inconclusive" and gain.gain < gain.smallest_visible_gain
        if "nor rule out" in box.text:
            assert gain.lower <= 0 and gain.upper >= USEFUL
        if "did worse" in box.text:
            assert gain.upper < 0
        assert bool(re.search(r"\d", box.text)) == (gain.verdict != "not assessed")


@pytest.mark.parametrize(("ratio", "direction"), [(1.5, "worse"), (0.6, "better")])
def test_the_test_decides_an_association_whatever_the_gain(ratio, direction):
    markers = pd.DataFrame(
        [{"feature": "math", "name": "MATH score", "contrast": "per SD", "ratio": ratio, "p": 0.001}]
    )
    markers = markers.assign(question="clonal_structure", rung="", lower=ratio - 0.2, upper=ratio + 0.2, associated=1)
    shared = {"question": "clonal_structure", "events": 150, "detectable_ratio": 1.37, "ratio_type": "hazard"}
    for verdict, gain in itertools.product(("associated", "no evidence", "not assessed"), [None, *possible_gains()]):
        answer = SimpleNamespace(verdict=verdict, p=0.01, associated_markers="math", reason="it is so", **shared)
        box = verdicts.association_answer("?", answer, markers, ClassNames(), gain)
        assert box.verdict.lower().startswith(verdict)
        assert (f"Higher MATH score is associated with a {direction}" in box.text) == (verdict == "associated")
        assert ("hazard ratio of 1.37" in box.text) == (verdict == "no evidence")
        assert ("it is so" in box.text) == (verdict == "not assessed")
        assert not re.search("rules out|minimum detectable|[Nn]o useful", box.text)
        with_gain = gain is not None and "not assessed" not in (verdict, gain.verdict)
        assert ("C-index" in box.text) == with_gain
        assert ("only exploratory" in box.text) == (with_gain and verdict == "no evidence" and gain.lower > 0)
        assert ("not established" in box.text) == (with_gain and verdict == "associated" and gain.lower <= 0)


@pytest.mark.parametrize(
    ("lower", "upper", "start"), [(0.52, 0.7, "Yes"), (0.45, 0.54, "No useful"), (0.45, 0.7, "Inconclusive")]
)
def test_a_model_has_no_signal_only_if_its_interval_excludes_one(lower, upper, start):
    assert verdicts.signal_answer("?", verdicts.signal_in(lower, upper), upper, "").verdict.startswith(start)
    if lower < 0.5:  # as earlier versions called every result that was not a signal
        assert verdicts.signal_answer("?", "no signal", upper, "").verdict.startswith(start)


def test_a_rounded_p_value_stays_on_its_side_of_the_level():
    assert list(map(p_value, (0.0497, 0.0503, 0.9, 0.0004))) == ["0.0497", "0.0503", "0.90", "<0.001"]


def test_a_classifier_claims_a_gain_only_over_every_baseline():
    names = ["clinical", "clinical (logistic)"]
    gains = pd.DataFrame({"baseline": names, "gain": [0.12, 0.07], "lower": [-0.06, 0.01], "upper": [0.3, 0.13]})
    gains = gains.assign(
        verdict=["inconclusive", "gain"], comparison=["all_features", "over_logistic"], feature_set="all"
    )
    gains = gains.assign(smallest_visible_gain=0.1, useful_gain=0.03)
    scores = pd.DataFrame(0.7, [*names, "all"], KINDS["label_performance"].numbers.split())
    boxes = gain_sections.classifier_answers.write(scores.reset_index(names="feature_set"), Steps(), gains)
    assert boxes[0].verdict == "Inconclusive."
    gains["comparison"] = gains["comparison"].to_numpy()[::-1]
    boxes = gain_sections.classifier_answers.write(scores.reset_index(names="feature_set"), Steps(), gains)
    assert boxes[0].verdict == "Inconclusive."


def test_a_finding_is_not_given_an_interval_that_includes_no_effect():
    marker = {"feature": "x", "name": "x", "question": "named", "contrast": "per SD", "p": 0.002}
    markers = pd.DataFrame([marker | {"ratio": 7.4, "lower": 0.5, "upper": 100.0}])
    answer = SimpleNamespace(question="named", verdict="associated", p=0.002, associated_markers="x", ratio_type="odds")
    assert verdicts.association_answer("?", answer, markers, ClassNames()).text.endswith(
        "cannot be estimated reliably)."
    )
