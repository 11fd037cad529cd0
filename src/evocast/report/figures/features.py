"""The features that matter most: their selection frequencies, correlations, and the map they make of the patients."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from evocast.report.figures.style import BLUE, CLONE_COLOURS, GREY, WIDTH, shortened, styled
from evocast.report.names import feature_label, set_label
from evocast.report.outcomes import outcome_of, time_axis


@styled
def frequency_plot(importance: pd.DataFrame) -> Figure:
    """From a table of feature, frequency and group."""
    figure = Figure((WIDTH, 0.6 + 0.17 * len(importance)))
    axes = figure.subplots()
    colours = dict(zip(sorted(set(importance["group"])), cycle(CLONE_COLOURS)))
    axes.barh(range(len(importance)), importance["frequency"], 0.7, color=importance["group"].map(colours))
    axes.set_yticks(range(len(importance)), [shortened(feature_label(name), 50) for name in importance["feature"]])
    axes.set(ylim=(len(importance) - 0.5, -0.5), xlim=(0, 0.85), xlabel="Proportion of bootstraps that selected it")
    figure.legend([Patch(color=colour) for colour in colours.values()], list(colours), loc="outside right upper")
    return figure


@styled
def class_frequency_plot(importance: pd.DataFrame) -> Figure:
    """A panel for each class of features, one below the other."""
    classes = importance.groupby("class", sort=False)
    figure = Figure((WIDTH, 0.45 + 0.3 * classes.ngroups + 0.15 * len(importance)))
    panels = figure.subplots(classes.ngroups, sharex=True, squeeze=False, height_ratios=classes.size())[:, 0]
    for axes, (name, own) in zip(panels, classes, strict=True):
        axes.barh(range(len(own)), own["frequency"], 0.7, color=GREY if "shuffled" in name else BLUE)
        axes.set_yticks(range(len(own)), [shortened(feature_label(each), 50) for each in own["feature"]], fontsize=7)
        axes.set(title=set_label(name), ylim=(len(own) - 0.5, -0.5), xlim=(0, 1))
    panels[-1].set_xlabel("Proportion of bootstraps that selected it")
    return figure


@styled
def correlation_plot(correlations: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, WIDTH * 0.86))
    axes = figure.subplots()
    cells = axes.pcolormesh(correlations, cmap="RdBu_r", vmin=-1, vmax=1, edgecolors="face", linewidth=0.2)
    middles, labels = (
        [n + 0.5 for n in range(len(correlations))],
        [shortened(feature_label(name), 36) for name in correlations],
    )
    axes.set_xticks(middles, labels, rotation=90, fontsize=6)
    axes.set_yticks(middles, labels, fontsize=6)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(cells, shrink=0.4, label="Pearson correlation")
    return figure


@styled
def map_plot(places: pd.DataFrame, time_unit: str | None = None) -> Figure:
    """From tsne.tsv. `time_unit` is for a table that does not state its own."""
    outcome = outcome_of(places)
    scale, time_label = time_axis(outcome, time_unit)
    places = places.assign(time=places["time"] / scale)
    figure = Figure((WIDTH * 0.8, 4))
    axes = figure.subplots()
    shade = LogNorm(*places["time"].quantile([0.05, 1]))
    endings: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        "Censored": (~outcome.event & ~outcome.competing, {"marker": "+", "linewidths": 0.6}),
        "Event": (outcome.event, {"linewidths": 0}),
    }
    if outcome.has_competing:
        endings["Competing event"] = (outcome.competing, {"marker": "^", "linewidths": 0})
    for label, (rows, look) in endings.items():
        members = places[rows]
        points = axes.scatter(
            members["tsne_1"], members["tsne_2"], 16, members["time"], norm=shade, cmap="plasma", **look
        )
        axes.scatter([], [], 16, "black", label=label, **look)
    if "survival" in places and places["survival"].nunique() > 1:
        _survival_contours(axes, places.dropna(subset="survival"))
    axes.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    figure.legend(loc="outside upper left", ncols=3)
    bar = figure.colorbar(
        points, shrink=0.6, label=time_label, ticks=LogLocator(subs=(1, 2, 5)), format=StrMethodFormatter("{x:g}")
    )
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return figure


def _survival_contours(axes: Axes, places: pd.DataFrame) -> None:
    """Smoothed over a grid with a Gaussian kernel, and left out far from any patient."""
    x, y = places["tsne_1"].to_numpy(), places["tsne_2"].to_numpy()
    width = max(np.ptp(x), np.ptp(y), 1e-9) / 15
    across, up = (np.linspace(each.min() - width, each.max() + width, 60) for each in (x, y))
    by_column, by_row = (np.exp(-0.5 * ((grid[:, None] - each) / width) ** 2) for grid, each in ((across, x), (up, y)))
    density = by_row @ by_column.T
    survival = (by_row * places["survival"].to_numpy()) @ by_column.T / np.maximum(density, 1e-12)
    lines = axes.contour(across, up, np.ma.masked_where(density < 0.5, survival), 5, colors=GREY, linewidths=0.7)
    axes.clabel(lines, fmt="{:.0%}".format, fontsize=7, colors="black")
