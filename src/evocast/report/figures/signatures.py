"""Each signature's subnetwork, and the permutation control."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from evocast.report.figures.style import BLUE, GREY, VERMILION, WIDTH, shortened, styled

_COLOURS = LinearSegmentedColormap.from_list("shift", [BLUE, "white", VERMILION])


@styled
def subnetwork_plot(shifts: Mapping[str, pd.Series], links: pd.DataFrame, limit: float) -> Figure:
    """A panel for each of two signatures at most. A shift is the difference between a gene's two centroids."""
    figure = Figure((WIDTH, 3.3))
    panels = figure.subplots(1, 2)
    for axes in panels:
        axes.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
        axes.set_axis_off()
    for axes, (name, shift) in zip(panels, shifts.items(), strict=False):
        nodes = _ring(axes, shift, links[links["signature"] == name], limit)
        axes.set_title(shortened(name, 40))
    figure.colorbar(nodes, ax=list(panels), shrink=0.55, aspect=25, label="Recurred − recurrence-free (SD)")
    return figure


def _ring(axes: Axes, shift: pd.Series, links: pd.DataFrame, limit: float) -> PathCollection:
    """Genes on a ring, where no label hides another, with those that share partners side by side."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import, and few reports have signatures

    ends = np.column_stack([shift.index.get_indexer(links[end]) for end in ("source", "target")])
    linked = np.eye(len(shift))
    linked[ends[:, 0], ends[:, 1]] = linked[ends[:, 1], ends[:, 0]] = 1
    order = leaves_list(linkage(linked, "average", "cosine", optimal_ordering=True))
    angles = np.pi / 2 - 2 * np.pi * np.argsort(order) / len(shift)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    for first, second in places[ends]:
        curve = Path([first, (first + second) / 4, second], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        axes.add_patch(PathPatch(curve, fill=False, color=GREY, linewidth=0.5, alpha=0.7))
    for gene, angle, (x, y) in zip(shift.index, np.degrees(angles), 1.09 * places, strict=True):
        side, turn = ("left", angle) if x >= 0 else ("right", angle + 180)
        axes.text(x, y, shortened(gene, 10), rotation=turn, rotation_mode="anchor", ha=side, va="center", fontsize=6)
    x, y = places.T
    return axes.scatter(
        x, y, 42, shift, cmap=_COLOURS, vmin=-limit, vmax=limit, edgecolors=GREY, linewidths=0.4, zorder=3
    )


@styled
def permutation_plot(permuted: pd.Series, observed: float) -> Figure:
    figure = Figure((WIDTH * 0.6, 1.8))
    axes = figure.subplots()
    axes.hist(permuted.dropna(), np.linspace(0, 1, 81).tolist(), color=GREY, label="Shuffled outcomes")
    axes.axvline(observed, color=VERMILION, label="True outcomes")
    limits = min(0.3, permuted.min() - 0.03, observed - 0.03), max(0.7, permuted.max() + 0.03, observed + 0.03)
    axes.set(xlim=limits, xlabel="AUROC on held-out patients", ylabel="Runs")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
