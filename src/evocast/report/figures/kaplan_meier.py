"""The outcome by group of patients: curves over time with the numbers at risk, or proportions."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evocast.data.outcome import Outcome
from evocast.inference.curves import proportion_limits, risk_curve, stratum_weights
from evocast.report.document import number, p_equals
from evocast.report.figures.style import (
    BLUE,
    CLONE_COLOURS,
    GREY,
    VERMILION,
    WIDTH,
    figure_without_layout,
    shortened,
    styled,
)
from evocast.report.outcomes import ClassNames, outcome_of, time_axis

_COLOURS = {"low": BLUE, "no": BLUE, "intermediate": GREY, "high": VERMILION, "yes": VERMILION}
_FEWEST_AT_RISK = 10  # the axis ends where fewer remain, as the curves are noise from there on
_RESOLUTION = 400  # steps of a curve that can be told apart in print
_ROW = 0.15  # inches, for a row of the numbers at risk


class Comparison(NamedTuple):
    """A ratio between two of a panel's groups, as a tool estimated it."""

    contrast: str  # such as "high vs low"
    ratio: float
    lower: float
    upper: float
    p: float


class Group(NamedTuple):
    name: str
    colour: str
    outcome: Outcome
    weights: np.ndarray


@styled
def kaplan_meier_plot(
    panels: Mapping[str, pd.DataFrame], time_unit: str | None, comparisons: Mapping[str, Comparison] | None = None
) -> Figure:
    """Kaplan-Meier curves or, if there are competing events, curves of cumulative incidence.

    Parameters
    ----------
    panels : a table for each panel, by title, with each patient's `group` and outcome.
    time_unit : for tables that do not state their own.
    comparisons : the hazard ratio and log-rank p-value to print on a panel, by its title.
    """
    everyone = outcome_of(pd.concat(panels.values()))
    scale, time_label = time_axis(everyone, time_unit)
    at_risk = _ROW * max(table["group"].nunique() for table in panels.values())
    figure = _grid(len(panels), height=2.72 + at_risk, foot=0.68 + at_risk)
    for axes, (title, table) in zip(figure.axes, panels.items(), strict=True):
        groups = list(_groups(table))
        ticks = _draw_curves(axes, groups, scale, everyone.has_competing)
        _write_numbers_at_risk(axes, groups, ticks, scale)
        axes.set_xlabel(time_label)
        _write_title(axes, title, _in_words((comparisons or {}).get(title), "HR", "log-rank "))
    return figure


@styled
def proportion_plot(panels: Mapping[str, pd.DataFrame], comparisons: Mapping[str, Comparison] | None = None) -> Figure:
    """As `kaplan_meier_plot`, for tables with a label. The intervals are Clopper and Pearson's."""
    names = ClassNames(outcome_of(pd.concat(panels.values())).label_names)
    figure = _grid(len(panels), height=2.55, foot=0.5)
    for axes, (title, table) in zip(figure.axes, panels.items(), strict=True):
        for name, colour, outcome, weights in _groups(table):
            share, size = np.average(outcome.label, weights=weights), weights.sum() ** 2 / (weights**2).sum()
            lower, upper = proportion_limits(share * size, (1 - share) * size)
            label = f"{name}\n{outcome.label.sum():,.0f} of {len(outcome):,}"
            axes.bar(label, share, 0.55, color=colour, yerr=[[share - lower], [upper - share]], capsize=3)
        axes.set(ylim=(0, 1), ylabel=shortened(names.poor, 26))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _write_title(axes, title, _in_words((comparisons or {}).get(title), "OR", ""))
    return figure


def _grid(panels: int, height: float, foot: float) -> Figure:
    """Empty axes, two per row, each in a cell that is `height` inches tall and has `foot` inches free below the axes.

    They are placed by hand, because Matplotlib's automatic layout of these panels takes longer than drawing them.
    """
    columns = min(panels, 2)
    rows, width = -(-panels // columns), WIDTH / 2 if columns > 1 else WIDTH * 0.6
    figure = figure_without_layout(width * columns, height * rows)
    inches = np.tile(figure.get_size_inches(), 2)
    for place in range(panels):
        row, column = divmod(place, columns)
        figure.add_axes(tuple((column * width + 0.8, (rows - 1 - row) * height + foot, width - 0.95, 1.5) / inches))
    return figure


def _groups(table: pd.DataFrame) -> Iterator[Group]:
    """The patients of each group, weighted so that all groups have the same mix of strata."""
    strata = table["stratum"] if "stratum" in table else pd.Series("", table.index)
    outcome, weights = outcome_of(table), stratum_weights(table["group"], strata).to_numpy()
    levels = sorted(set(table["group"]) - set(_COLOURS))  # of a category
    for group, colour in (_COLOURS | dict(zip(levels, cycle(CLONE_COLOURS)))).items():
        members = table["group"].eq(group).to_numpy() & (weights > 0)
        if members.any():
            name = shortened(group if group in levels else group.capitalize(), 12)
            yield Group(name, colour, outcome.take(members), weights[members])


def _draw_curves(axes: Axes, groups: list[Group], scale: float, incidence: bool) -> np.ndarray:
    """Returns the times at which the axis has ticks."""
    times = np.sort(np.concatenate([group.outcome.time for group in groups] or [np.array([scale])])) / scale
    end = times[-_FEWEST_AT_RISK] if len(times) > 10 * _FEWEST_AT_RISK else times[-1]
    curves = [risk_curve(group.outcome, group.weights) for group in groups]
    curves = [curve.set_axis(curve.index / scale) for curve in curves]
    top = 1.02
    if incidence:
        top = min(1.05 * max([0.05, *(curve["upper"][curve.index <= end].max() for curve in curves)]), top)
    for (name, colour, outcome, _), risks in zip(groups, curves, strict=True):
        curve = risks if incidence else 1 - risks
        steps = _visible_steps(curve, end)
        axes.step(steps.index, steps["risk"], colour, where="post", linewidth=1.3, label=name)
        axes.fill_between(steps.index, steps["lower"], steps["upper"], step="post", color=colour, alpha=0.15, lw=0)
        censored = np.unique(outcome.time[~outcome.event & ~outcome.competing]) / scale
        censored = censored[_last_at_each_place(censored, end)]
        # All the marks are one broken line, which is much quicker to write and to convert than so many markers.
        heights = curve["risk"][censored].to_numpy()[:, None] + top * np.array([-0.015, 0.015, np.nan])
        axes.plot(censored.repeat(3), heights.ravel(), color=colour, linewidth=0.4)
    ticks = np.array([tick for tick in MaxNLocator(6, steps=[1, 2, 3, 5, 6, 10]).tick_values(0, end) if tick <= end])
    axes.set(xlim=(-0.07 * end, 1.02 * end), xticks=ticks, ylim=(0, top))
    axes.set_ylabel("Cumulative incidence" if incidence else "Event-free probability")
    if groups:  # above the axes, where it can hide no curve
        spacing: dict[str, Any] = {
            "borderaxespad": 0,
            "borderpad": 0.2,
            "columnspacing": 0.8,
            "handlelength": 1,
            "handletextpad": 0.4,
        }
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(groups), fontsize=6.5, **spacing)
    return ticks


def _visible_steps(curve: pd.DataFrame, end: float) -> pd.DataFrame:
    """Without the rows that would not show. A large cohort's figure is otherwise megabytes of SVG."""
    changes = np.diff(curve.to_numpy(), axis=0, prepend=np.nan).any(axis=1)
    changes[-1] = True
    steps = curve[changes]
    kept = _last_at_each_place(steps.index.to_numpy(), end)
    kept[0] = True
    return steps[kept]


def _last_at_each_place(times: np.ndarray, end: float) -> np.ndarray:
    """Of rising times, True for the last of those that are drawn at the same place. All beyond the axis share one."""
    places = np.minimum(times / end, 1.1) * _RESOLUTION // 1
    return np.diff(places, append=np.inf) > 0


def _write_numbers_at_risk(axes: Axes, groups: list[Group], ticks: np.ndarray, scale: float) -> None:
    def write(across: float, row: float, text: str, system: str, side: str, colour: str) -> None:
        offset = (0, -72 * (0.47 + _ROW * row))
        place: dict[str, Any] = {
            "xycoords": (system, "axes fraction"),
            "textcoords": "offset points",
            "annotation_clip": False,
        }
        axes.annotate(text, (across, 0), offset, ha=side, va="center", color=colour, size=7, **place)

    write(0, 0, "Number at risk", "axes fraction", "left", "black")
    for row, group in enumerate(groups, start=1):
        write(-0.03, row, group.name, "axes fraction", "right", group.colour)
        for tick, count in zip(ticks, group.outcome.at_risk(ticks * scale), strict=True):
            write(tick, row, f"{count:,}", "data", "center", group.colour)


def _write_title(axes: Axes, title: str, comparison: str) -> None:
    """The title and, under it, the comparison of the groups. Both start at the left edge of the panel."""
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
    axes.annotate(shortened(title, 56), (0, 1), (-54, 35), size=7.5, weight="bold", **place)
    axes.annotate(comparison, (0, 1), (-54, 24), size=7, **place)


def _in_words(comparison: Comparison | None, ratio_name: str, test: str) -> str:
    if comparison is None:
        return ""
    ratio, lower, upper = (number(each, ".2f") for each in (comparison.ratio, comparison.lower, comparison.upper))
    estimate = f"{ratio_name} {ratio} (95% CI {lower} to {upper})" if ratio else f"{ratio_name} not estimable"
    lines = [f"{estimate}, {shortened(comparison.contrast, 26)}"]
    if not np.isnan(comparison.p):
        lines.append(f"{test}{p_equals(comparison.p)}")
    return "\n".join(lines)
