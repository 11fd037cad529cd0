"""The curves of a report: their estimator, numbers at risk, unit of time, and the ratio printed on them."""

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter

from evocast.report.figures.kaplan_meier import Comparison, kaplan_meier_plot, proportion_plot
from evocast.report.figures.style import as_svg


def patients(size=80, seed=1):
    random = np.random.default_rng(seed)
    ending = random.choice(3, size)
    columns = {"time": random.exponential(10, size), "event": ending == 1, "competing": ending == 2}
    return pd.DataFrame(columns).astype(float).assign(group="high")


def curve_of(table):
    (line,), _ = kaplan_meier_plot({"Title": table}, None).axes[0].get_legend_handles_labels()
    return line.get_xdata(), line.get_ydata()


def test_competing_events_give_the_cumulative_incidence():
    table = patients()
    times, heights = curve_of(table)
    fit = AalenJohansenFitter(calculate_variance=False).fit(table["time"], table["event"] + 2 * table["competing"], 1)
    assert heights == pytest.approx(fit.predict(times).to_numpy(), abs=1e-9)
    assert heights[-1] < 1 - curve_of(table.drop(columns="competing"))[1][-1] - 0.1
    assert kaplan_meier_plot({"Title": table}, None).axes[0].get_ylabel() == "Cumulative incidence"


def test_delayed_entry_reaches_the_curve_and_the_numbers_at_risk():
    table = patients().drop(columns="competing")
    table["entry"] = table["time"] * np.tile([0, 0.6], len(table) // 2)
    times, heights = curve_of(table)
    fit = KaplanMeierFitter().fit(table["time"], table["event"], entry=table["entry"])
    assert heights == pytest.approx(fit.predict(times).to_numpy(), abs=1e-9)
    axes = kaplan_meier_plot({"Title": table}, None).axes[0]
    printed = [int(text.get_text()) for text in axes.texts if text.get_text().isdigit()]
    later = [((table["entry"] < tick) & (table["time"] >= tick)).sum() for tick in axes.get_xticks()[1:]]
    assert printed == [len(table) // 2, *later]


def test_a_large_cohort_gives_a_small_figure_of_the_same_curve():
    table = patients(20_000).drop(columns="competing")
    times, heights = curve_of(table)
    fit = KaplanMeierFitter().fit(table["time"], table["event"])
    assert heights == pytest.approx(fit.predict(times).to_numpy(), abs=1e-9)
    assert np.abs(np.diff(heights[times < 40])).max() < 0.02
    assert len(as_svg(kaplan_meier_plot({"Title": table}, None))) < 150_000


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"time_unit": "days"}, "Time (days)"),
        ({"time_unit": "months", "time": lambda table: 10 * table["time"]}, "Time (years)"),
        ({"time_unit": "", "time_column": "OS"}, "Time (in the unit of the column 'OS')"),
    ],
)
def test_the_time_axis_has_the_unit_of_the_outcome(columns, label):
    assert kaplan_meier_plot({"Title": patients().assign(**columns)}, None).axes[0].get_xlabel() == label


def test_each_panel_has_its_own_ratio_and_p_value():
    comparisons = {
        "Second": Comparison("high vs low", 2.345, 1.2, 4.6, 0.0123),
        "First": Comparison("yes vs no", np.nan, np.nan, np.nan, 0.5),
    }
    first, second = kaplan_meier_plot({"First": patients(), "Second": patients()}, None, comparisons).axes
    assert second.texts[-1].get_text() == "HR 2.35 (95% CI 1.20 to 4.60), high vs low\nlog-rank p = 0.012"
    assert first.texts[-1].get_text() == "HR not estimable, yes vs no\nlog-rank p = 0.50"


def test_a_proportion_is_named_after_the_users_group():
    table = pd.DataFrame({"group": ["low", "high"] * 6, "label": [0, 1, 1] * 4})
    table["label_name"] = table["label"].map({0: "sensitive", 1: "resistant"})
    assert proportion_plot({"Title": table}).axes[0].get_ylabel() == "resistant"
