"""Calibration plots and decision curves, with one panel per time."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evocast.data.blocks import CLINICAL
from evocast.models.blocks import ALL
from evocast.report.figures.style import (
    BLUE,
    CHANCE_LINE,
    GREY,
    VERMILION,
    WIDTH,
    figure_without_layout,
    shortened,
    styled,
)

_PANELS_ACROSS = 3
_STRATEGIES: dict[str, dict[str, Any]] = {
    ALL: {"label": "All features", "color": VERMILION, "linewidth": 1.2, "zorder": 4},
    CLINICAL: {"label": "Clinical covariates", "color": BLUE, "linewidth": 1.2, "zorder": 3},
    "treat all": {"label": "Treat all", "color": GREY, "linewidth": 0.9},
    "treat none": {"label": "Treat none", **CHANCE_LINE},
}
_FEWEST_TREATED = 0.02  # the axis ends where no model treats this proportion of the patients


@styled
def calibration_plot(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Observed against predicted risk. Each panel, by its title, has the rows of calibration.tsv for one time."""
    figure, placed = _panels(panels, footer=0)
    for axes, table in placed:
        risks = 1 - table[["predicted", "observed", "lower", "upper"]]
        highest = min(1.08 * risks.max(axis=None), 1)
        axes.plot([0, 1], [0, 1], **CHANCE_LINE)
        axes.vlines(risks["predicted"], risks["upper"], risks["lower"], BLUE, linewidth=1)
        axes.plot(risks["predicted"], risks["observed"], "o", color=BLUE, markersize=3.5, clip_on=False)
        axes.set(xlim=(0, highest), ylim=(0, highest), xlabel="Predicted risk", ylabel="Observed risk")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0 if highest > 0.03 else 1))
    return figure


@styled
def decision_plot(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Net benefit against threshold. Each panel, by its title, has the rows of decision_curves.tsv for one time."""
    figure, placed = _panels(panels, footer=0.25 if len(panels) > 1 else 0.4)
    for axes, table in placed:
        of_models = table[table["strategy"].isin([ALL, CLINICAL]) & (table["treated"] >= _FEWEST_TREATED)]
        last = min(max(of_models["threshold"].to_numpy().max(initial=0) + 0.03, 0.1), 1)
        for strategy, curve in table[table["threshold"] <= last].groupby("strategy", sort=False):
            axes.plot(curve["threshold"], curve["net_benefit"], **_STRATEGIES[strategy])
        highest = max(table["net_benefit"].max(), 0.01)
        axes.set(xlim=(0, last), ylim=(-0.15 * highest, 1.08 * highest), xlabel="Risk threshold", ylabel="Net benefit")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    across = 4 if len(panels) > 1 else 2
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="lower center", ncols=across, columnspacing=1.2)
    return figure


def _panels(panels: Mapping[str, pd.DataFrame], footer: float) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A figure with a titled panel for each table, and `footer` inches free below them."""
    rows, columns = -(-len(panels) // _PANELS_ACROSS), min(len(panels), _PANELS_ACROSS)
    side = WIDTH / _PANELS_ACROSS if columns > 1 else WIDTH * 0.45
    width, height = columns * side, rows * side + footer
    figure, placed = figure_without_layout(width, height), []
    for place, (title, table) in enumerate(panels.items()):
        row, column = divmod(place, _PANELS_ACROSS)
        left, bottom = column * side + 0.55, height - (row + 1) * side + 0.45
        axes = figure.add_axes((left / width, bottom / height, (side - 0.72) / width, (side - 0.7) / height))
        axes.set_title(shortened(title, 32), y=1)
        axes.tick_params(labelsize=6.5)
        placed.append((axes, table))
    return figure, placed
