"""The one drawing of a clone tree, beside its clones' sizes in each sample or its mutations' CCFs."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from evocast.data.trees import NO_TREE_FITS, NORMAL_CELLS
from evocast.report.figures.style import CLONE_COLOURS, GREY, VERMILION, WIDTH, figure_without_layout, shortened, styled

WELL_SUPPORTED = 0.95
TREE_CAPTION = (
    "Each clone is labelled with its cancer cell fraction (CCF), the mutations and copy-number alterations (CNAs) that "
    "it adds to its parent, and its drivers in italics. A dotted branch is uncertain: its support, the weighted "
    f"proportion of the fitting trees that have it, is below {WELL_SUPPORTED}. Where the tree's CCF differs from the "
    "observed one, the difference is given as a misfit and the observed value is marked in red."
)
_MARKED_MOVE = 0.1
_ASIDE = "#B0B0B0"
_ROW = 0.46  # inches
_MOST_NAMED, _MOST_NUMBERED = 16, 7  # samples
_BINS = np.linspace(0, 1.6, 33) + 1e-9  # so that a CCF of 1 is in the bin below it


@styled
def tree_plot(tree: nx.DiGraph) -> Figure:
    """Draw one patient's tree, with each clone's drivers and its CCF in each sample.

    Parameters
    ----------
    tree
        One of the graphs that `build_trees` gives.

    Returns
    -------
    Figure
    """
    rows = _rows(tree)
    ccf = pd.DataFrame([row.get("sample_ccf", {}) for row in rows]).sort_index(axis=1)
    height, foot = _ROW * len(rows), 0.8 if ccf.shape[1] > 1 else 0.1
    figure = figure_without_layout(WIDTH, height + foot + 0.25)
    bottom, tall = np.array([foot, height]) / figure.get_figheight()
    sizes_width = min(0.08 * ccf.shape[1], 0.36)
    _draw_tree(figure.add_axes((0.01, bottom, 0.97 - sizes_width, tall)), tree, rows)
    if len(ccf.columns):
        _draw_sizes(figure.add_axes((0.99 - sizes_width, bottom, sizes_width, tall)), ccf, rows, tree.graph["patient"])
    return figure


@styled
def examples_plot(trees: Sequence[nx.DiGraph], assignments: pd.DataFrame) -> Figure:
    """For each patient, the tree and a histogram of the mutations' own CCFs."""
    heights = [max(_ROW * len(tree), 1.2) for tree in trees]
    top = sum(heights) + 0.5 * len(trees)
    figure, inches = figure_without_layout(WIDTH, top), np.array([WIDTH, top, WIDTH, top])
    for tree, height in zip(trees, heights, strict=True):
        top -= height + 0.5
        drawing = figure.add_axes(tuple((0.07, top + 0.26, 4.3, height) / inches))
        histogram = figure.add_axes(tuple((4.95, top + 0.42, 1.9, height - 0.1) / inches))
        rows, calls = _rows(tree), assignments[assignments["patient"] == tree.graph["patient"]]
        _draw_tree(drawing, tree, rows)
        colours = calls["clone"].map({row["clone"]: row["colour"] for row in rows[1:]}).fillna(_ASIDE)
        names, groups = zip(*calls["ccf"].clip(_BINS[0], _BINS[-1]).groupby(colours), strict=True)
        histogram.hist(groups, list(_BINS), color=names, stacked=True, histtype="stepfilled")
        histogram.set(
            xlim=(0, max(calls["ccf"].clip(upper=_BINS[-1]).max(), 1) + 0.05),
            xlabel="Cancer cell fraction (CCF)",
            ylabel="Mutations",
        )
        histogram.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def _rows(tree: nx.DiGraph) -> list[dict[str, Any]]:
    """One row per clone, each below its parent and further right, so that no branch can cross a clone or a label.

    Clusters that fit no tree come last.
    """
    depths, rows = nx.shortest_path_length(tree, NORMAL_CELLS), []
    for clone in nx.dfs_preorder_nodes(tree, NORMAL_CELLS):
        colour = CLONE_COLOURS[(clone - 1) % len(CLONE_COLOURS)]
        rows.append(tree.nodes[clone] | {"clone": clone, "depth": depths[clone], "colour": colour})
    return rows + [row | {"depth": 1, "colour": _ASIDE} for row in tree.graph.get("set_aside", ())]


def _draw_tree(axes: Axes, tree: nx.DiGraph, rows: Sequence[Mapping[str, Any]]) -> None:
    step = min(0.06, 0.3 / max(row["depth"] or 1 for row in rows))
    places = {row["clone"]: (row["depth"] * step, down) for down, row in enumerate(rows)}
    margin = max(across for across, _ in places.values()) + 0.04
    letters = int(15 * (1 - margin) * axes.get_position().width * WIDTH)
    for parent, clone in tree.edges:
        (left, top), (across, down) = places[parent], places[clone]
        style = "-" if tree.nodes[clone]["support"] >= WELL_SUPPORTED else ":"
        axes.plot([left, left, across], [top, down, down], style, color="black", linewidth=1.1, zorder=1)
    axes.plot(0, 0, "o", color="white", markeredgecolor=GREY, markersize=8)
    axes.text(
        margin, 0, "Normal cells" if len(tree) > 1 else "No tree could be inferred", va="center", fontsize=7, color=GREY
    )
    for row in rows[1:]:
        across, down = places[row["clone"]]
        axes.plot(across, down, "o", color=row["colour"], markersize=13)
        axes.text(across, down, f"{row['clone']:.0f}", color="white", weight="bold", ha="center", va="center_baseline")
        drivers = textwrap.fill(", ".join(row["drivers"]), letters, max_lines=2, placeholder=" …")
        colour = "black" if row.get("fits") else VERMILION
        axes.text(margin, down - 0.2 if drivers else down, _facts(row), va="center", fontsize=7, color=colour)
        axes.text(margin, down - 0.02, drivers, va="top", fontsize=7, style="italic", weight="bold", linespacing=1)
    title = shortened(tree.graph["patient"]) + (": no tree fits" if tree.graph["status"] == NO_TREE_FITS else "")
    axes.set_title(title, y=1)  # with its height given, Matplotlib does not measure the axes to place it
    axes.set(xlim=(-0.025, 1), ylim=(len(rows) - 0.5, -0.5))
    axes.set_axis_off()


def _facts(row: Mapping[str, Any]) -> str:
    counts = {"SV": row["sv"]} if "sv" in row else {"mutation": row["mutations"]}
    counts["CNA"] = row.get("cna", 0)
    facts = [f"{count:,.0f} {name}{'' if count == 1 else 's'}" for name, count in counts.items() if count > 0]
    if "parent" not in row:
        return ", ".join(["Set aside, as it fits no tree", *facts])
    facts.insert(0, f"{'Mean CCF' if row['samples'] > 1 else 'CCF'} {row['ccf']:.2f}")
    if row["support"] < WELL_SUPPORTED:
        facts.append(f"support {row['support']:.2f}")
    if not row["fits"] or row["misfit"] > _MARKED_MOVE:
        facts.append(f"misfit {row['misfit']:.2f}")
    return ", ".join(facts)


def _draw_sizes(axes: Axes, ccf: pd.DataFrame, rows: Sequence[Mapping[str, Any]], patient: str) -> None:
    """A bar for each clone and sample, in the clone's row."""
    samples = np.arange(ccf.shape[1])
    for down, (row, values) in enumerate(zip(rows[1:], ccf.to_numpy()[1:], strict=True), start=1):
        for heights, colour in ((np.ones(len(samples)), "#EEEEEE"), (np.nan_to_num(values), row["colour"])):
            for sample, height in enumerate(heights):  # quicker than `bar`, which also works out the axes' limits
                axes.add_artist(Rectangle((sample - 0.425, down + 0.4), 0.85, -0.6 * height, facecolor=colour))
        observed = np.array([row["observed_ccf"].get(name, np.nan) for name in ccf])
        if len(moved := np.flatnonzero(np.abs(observed - values) > _MARKED_MOVE)):
            axes.hlines(down + 0.4 - 0.6 * observed[moved].clip(0, 1), moved - 0.48, moved + 0.48, "red", linewidth=1.5)
        for sample, value in enumerate(values):
            if np.isnan(value) or len(samples) <= _MOST_NUMBERED:
                axes.text(sample, down - 0.25, "?" if np.isnan(value) else f"{value:.2f}", ha="center", fontsize=6)
    axes.set(xlim=(-0.5, len(samples) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.text(samples[-1] / 2, 0.2, "CCF" if len(samples) == 1 else "CCF by sample", ha="center", fontsize=7)
    axes.set_axis_off()
    foot = len(rows) - 0.4
    if len(samples) > _MOST_NAMED:
        axes.text(samples[-1] / 2, foot, f"{len(samples)} samples, by name", ha="center", va="top")
    elif len(samples) > 1:
        names = [name.removeprefix(patient).lstrip("_-. ") or name for name in ccf]
        names = [name if len(name) <= 14 else f"…{name[-13:]}" for name in names]
        for sample, name in enumerate(names):
            axes.text(sample, foot, name, rotation=60, ha="right", va="center", rotation_mode="anchor", fontsize=6)
