"""The ratios of markers within subgroups, as a forest plot."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from evocast.data.ladder import NAMED
from evocast.multiple_testing import LEVEL
from evocast.report.document import interval, p_value
from evocast.report.figures.forest import frame_ratios
from evocast.report.figures.style import BLUE, VERMILION, WIDTH, figure_without_layout, shortened, styled
from evocast.report.names import feature_label, with_names

_ROW = 0.15  # inches
_LEFT, _RIGHT = 0.41, 0.655  # the axes' share of the width
_COLUMNS = ((0.39, "right"), (0.675, "left"), (0.925, "right"), (0.998, "right"))
_MOST_NAMED, _MOST_LISTED, _MOST_ROWS = 8, 3, 48


def featured_markers(markers: pd.DataFrame, subgroups: pd.DataFrame) -> pd.DataFrame:
    """The rows of markers.tsv that get a figure.

    They are the user's own markers. Without any, they are those that are associated with the outcome or differ between
    subgroups, or else the one with the smallest p-value.
    """
    rows = with_names(markers.merge(subgroups.groupby(["feature", "rung"], as_index=False)["interaction_q"].min()))
    if rows["question"].eq(NAMED).any():
        return rows[:_MOST_NAMED]
    rows = rows.assign(smallest=rows[["q", "interaction_q"]].min(axis=1))
    findings = rows[rows["smallest"] < LEVEL].nsmallest(_MOST_LISTED, "smallest")
    return findings if len(findings) else rows.nsmallest(1, "p")


@styled
def subgroup_forest(
    markers: pd.DataFrame, subgroups: pd.DataFrame, ratio_type: str, label_names: tuple[str, str] | None
) -> Figure:
    """For each of the `featured_markers`, its ratio in all patients and in each subgroup."""
    parts = [(marker, _fitting(subgroups[subgroups["feature"] == marker.feature])) for marker in markers.itertuples()]
    rows = sum(2 + len(levels) + levels["variable"].nunique() for _, levels in parts)
    height = 0.77 + _ROW * rows
    figure = figure_without_layout(WIDTH, height)
    axes = figure.add_axes((_LEFT, 0.42 / height, _RIGHT - _LEFT, _ROW * rows / height))
    across = blended_transform_factory(figure.transFigure, axes.transData)
    row = -2

    def write(*cells: str, indent: int = 0, weight: str = "normal") -> None:
        nonlocal row
        for (place, side), text in zip([(0.002 + 0.018 * indent, "left"), *_COLUMNS], cells, strict=False):
            axes.text(place, row, text, transform=across, ha=side, va="center", fontsize=7, weight=weight)
        row += 1

    def draw(label: str, indent: int, estimate: pd.Series, colour: str, symbol: str) -> None:
        ratio, lower, upper = estimate.ratio, estimate.lower, estimate.upper
        axes.plot([lower, upper], [row, row], color=colour, linewidth=1.3)
        axes.plot(ratio, row, symbol, color=colour, markersize=3.8)
        counts = f"{estimate.patients:,.0f} ({estimate.events:,.0f})"
        write(label, counts, interval(ratio, lower, upper, form=".2f") or "not assessed", indent=indent)

    write("", "", "", "", "Interaction", weight="bold")
    write("", "Patients (events)", f"{ratio_type.title()} ratio (95% CI)", "p", "q", weight="bold")
    for marker, levels in parts:
        contrast = f", {marker.contrast}" if marker.contrast not in marker.label else ""
        write(shortened(marker.label + contrast, 44), weight="bold")
        draw("All patients", 1, marker, "black", "D")
        for variable, own in levels.groupby("variable", sort=False):
            p, q = own["interaction_p"].iloc[0], own["interaction_q"].iloc[0]
            test = ["", "not assessed"] if pd.isna(p) else [p_value(p), p_value(q)]
            write(shortened(feature_label(variable, [variable]), 40), "", "", *test, indent=1)
            for level in own.itertuples():
                draw(shortened(level.level, 26), 2, level, VERMILION if q < LEVEL else BLUE, "s")
    reach = pd.concat([markers, *(levels for _, levels in parts)])[["lower", "upper"]]
    frame_ratios(axes, reach, rows, label_names)
    return figure


def _fitting(levels: pd.DataFrame) -> pd.DataFrame:
    """As many of one marker's subgroups as fit on a page. The variables with the smallest p-values come first."""
    if len(levels) + levels["variable"].nunique() <= _MOST_ROWS:
        return levels
    levels = levels.dropna(subset="ratio").sort_values("interaction_p", kind="stable")
    needed = (1 + ~levels["variable"].duplicated()).cumsum()
    whole = needed.groupby(levels["variable"]).transform("max") <= _MOST_ROWS
    return levels[whole] if whole.any() else levels[: _MOST_ROWS - 1]
