"""The markers' ratios as a forest plot, and the outcome by each marker."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from evocast.data.ladder import BURDEN, CLONAL_STRUCTURE, DRIVERS, EVOLUTION, NAMED, PER_DRIVER
from evocast.report.document import counted, interval, number, p_value
from evocast.report.figures.forest import frame_ratios
from evocast.report.figures.kaplan_meier import Comparison, kaplan_meier_plot, proportion_plot
from evocast.report.figures.style import (
    BLUE,
    GREY,
    VERMILION,
    WIDTH,
    figure_without_layout,
    shortened,
    styled,
)
from evocast.report.names import PER_SD, YES_OR_NO, with_names

HEADINGS = {
    NAMED: "Prespecified markers",
    CLONAL_STRUCTURE: "Clonal structure",
    BURDEN: "Burden",
    DRIVERS: "Drivers",
    PER_DRIVER: "Per-driver markers",
}
_ROW = 0.15  # inches
_LEFT, _RIGHT = 0.31, 0.57  # the axes' share of the width; the labels are to the left and the numbers to the right
_COLUMNS = (0.655, 0.675, 0.925, 0.998)
_MOST_ROWS, _MOST_FINDINGS = 10, 3


@styled
def marker_forest(markers: pd.DataFrame, ratio_type: str, label_names: tuple[str, str] | None = None) -> Figure:
    """The adjusted and unadjusted ratios in markers.tsv. `ratio_type` is hazard or odds.

    The `label_names` of a binary outcome name the two ends of the axis.
    Of drivers and of per-driver markers, which may be hundreds, only the strongest findings are drawn.
    """
    markers = with_names(markers.dropna(subset="ratio"))
    rank = markers.groupby("question")["p"].rank(method="first")
    few = markers["question"].isin([NAMED, *EVOLUTION]) & (rank <= _MOST_ROWS)
    markers = markers[few | (markers["associated"].eq(1) & (rank <= _MOST_FINDINGS))]
    headings = markers["question"]
    groups = {title: markers[headings == name] for name, title in HEADINGS.items() if headings.eq(name).any()}
    rows = max(len(markers) + len(groups), 1)
    height = 0.62 + _ROW * rows
    figure = figure_without_layout(WIDTH, height)
    axes = figure.add_axes((_LEFT, 0.42 / height, _RIGHT - _LEFT, _ROW * rows / height))
    across = blended_transform_factory(figure.transFigure, axes.transData)

    def write(row: float, label: str, cells: list[str], weight: str) -> None:
        aligned = zip((0.002, *_COLUMNS), (label, *cells), ("left", "right", "left", "right", "right"), strict=False)
        for place, text, side in aligned:
            axes.text(place, row, text, transform=across, ha=side, va="center", fontsize=7, weight=weight)

    write(-1, "", ["Patients", f"{ratio_type.title()} ratio (95% CI)", "p", "q"], "bold")
    row = 0
    for title, members in groups.items():
        write(row, title, [], "bold")
        for row, marker in enumerate(members.itertuples(), row + 1):  # noqa: B020
            colour = VERMILION if marker.associated == 1 else BLUE
            axes.plot([marker.lower, marker.upper], [row, row], color=colour, linewidth=1.3)
            axes.plot(marker.unadjusted_ratio, row, "o", color=GREY, markersize=3.5, fillstyle="none", mew=0.6)
            axes.plot(marker.ratio, row, "s", color=colour, markersize=3.5)
            label = shortened(marker.label, 34)
            if marker.contrast == YES_OR_NO:
                label += " (yes/no)"
            ratio = interval(marker.ratio, marker.lower, marker.upper, form=".2f")
            write(row, f"  {label}", [f"{marker.patients:,.0f}", ratio, p_value(marker.p), p_value(marker.q)], "normal")
        row += 1
    frame_ratios(axes, markers[["lower", "upper", "unadjusted_ratio"]], rows, label_names)
    return figure


def marker_curves(groups: pd.DataFrame, markers: pd.DataFrame, time_unit: str | None) -> Figure:
    """A panel for each marker in groups.tsv: Kaplan-Meier curves, or the proportions of a binary outcome."""
    by_feature = with_names(markers).drop_duplicates("feature").set_index("feature")
    panels, comparisons = {}, {}
    for feature, members in groups.groupby("feature", sort=False):
        marker = by_feature.loc[feature]
        title, cuts = marker["label"], members["cut"][members["group"] == "high"].unique()
        if len(cuts) == 1 and feature == "mutation_burden":  # log10(1 + the count)
            title = f"Mutation burden (high: more than {counted(round(10 ** cuts[0] - 1), 'mutation')})"
        elif len(cuts) == 1:
            title += f" (high: above {number(cuts[0], '.3g')})"
        panels[title] = members
        estimates = marker.reindex(["group_ratio", "group_lower", "group_upper", "group_p"]).astype(float)
        if estimates.notna().any():  # tables from earlier releases have none
            contrast = "high vs low" if marker["contrast"] == PER_SD else marker["contrast"]
            comparisons[title] = Comparison(contrast, *estimates)
    if groups["label"].notna().any():
        return proportion_plot(panels, comparisons)
    return kaplan_meier_plot(panels, time_unit, comparisons)
