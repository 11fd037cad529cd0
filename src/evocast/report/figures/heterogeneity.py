"""The figures of the heterogeneity benchmark."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evocast.report.figures.style import BLUE, ORANGE, VERMILION, WIDTH, shortened, styled

_VERDICTS = {"reliable": BLUE, "uncertain": ORANGE, "unreliable": VERMILION}


@styled
def counts_plot(counts: pd.DataFrame) -> Figure:
    """`counts` has one row per clustering, and the tumours with 1, 2 and more clones in its columns."""
    figure = Figure((WIDTH, 0.8 + 0.2 * len(counts)))
    axes = figure.subplots()
    shares, rows = counts.div(counts.sum(axis=1), axis=0), np.arange(len(counts))
    colours = colormaps["viridis"](np.linspace(0.1, 0.95, counts.shape[1]))
    for (name, width), (_, end), colour in zip(shares.items(), shares.cumsum(axis=1).items(), colours, strict=True):
        axes.barh(rows, width, 0.75, end - width, color=colour, label=name)
    axes.set_yticks(rows, [f"{shortened(name)} ({total:,.0f})" for name, total in counts.sum(axis=1).items()])
    axes.set(
        ylim=(len(rows) - 0.5, -0.5), xlim=(0, 1), xlabel="Proportion of the tumours that the method could cluster"
    )
    figure.legend(title="Clones", loc="outside right upper")
    return figure


@styled
def agreement_plot(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """A heatmap of each square table, two per row."""
    rows, size = (len(panels) + 1) // 2, max(map(len, panels.values()))
    figure = Figure((WIDTH, rows * (1.2 + 0.24 * size)))
    for number, (title, table) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, 2, number)
        _heatmap(axes, table, table.map("{:.2f}".format), 1)
        axes.set_title(title)
    return figure


@styled
def confounder_plot(r: pd.DataFrame, significant: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 1.3 + 0.22 * len(r)))
    _heatmap(figure.subplots(), r, r.map("{:.2f}".format) + np.where(significant, "*", ""), 0.7)
    return figure


@styled
def reliability_plot(patients: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 2.2))
    groups = [patients[patients["verdict"] == verdict] for verdict in _VERDICTS]
    panels = {"detectable_ccf": "Smallest detectable CCF", "same_count": "Bootstraps with the same number of clones"}
    for axes, (column, label) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        values, colours = [group[column].dropna() - 1e-9 for group in groups], list(_VERDICTS.values())
        axes.hist(values, np.linspace(0, 1, 21) - [1e-6, *[0] * 20], stacked=True, color=colours, label=list(_VERDICTS))
        axes.set(xlabel=label, ylabel="Tumours", xlim=(0, 1))
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")
    return figure


def _heatmap(axes: Axes, table: pd.DataFrame, texts: pd.DataFrame, limit: float) -> None:
    axes.pcolormesh(table.astype(float), cmap="RdBu_r", vmin=-limit, vmax=limit, edgecolors="white", linewidth=0.5)
    for (row, column), value in np.ndenumerate(table.to_numpy(float)):
        if not np.isnan(value):
            colour, text = "white" if abs(value) > 0.62 * limit else "black", texts.iloc[row, column].replace("-", "−")
            axes.text(column + 0.5, row + 0.55, text, ha="center", va="center", fontsize=6.5, color=colour)
    names = [shortened(name, 28) for name in table.columns]
    axes.set_xticks(np.arange(table.shape[1]) + 0.5, names, rotation=35, ha="right", rotation_mode="anchor", fontsize=7)
    axes.set_yticks(np.arange(len(table)) + 0.5, [shortened(name, 44) for name in table.index], fontsize=7)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
