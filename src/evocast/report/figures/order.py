"""The order of a cohort's drivers, and an oncoprint by their clonality."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from evocast.report.figures.style import BLUE, CHANCE_LINE, GREY, ORANGE, SKY, VERMILION, WIDTH, shortened, styled

MOST_GENES, MOST_PAIRS = 30, 20
_VERDICTS = {"early": BLUE, "late": VERMILION, "no evidence": GREY}
_STATES = {
    "clonal": ("Clonal", BLUE),
    "uncertain": ("Uncertain", SKY),
    "subclonal": ("Subclonal", ORANGE),
    "unknown": ("Clonality unknown", GREY),
    "none": ("No driver", "#E8E8E8"),
    "": ("Not assessed", "#FFFFFF"),
}


@styled
def order_plot(order: pd.DataFrame, pairs: pd.DataFrame) -> Figure:
    """The timing of the commonest drivers, beside the pairs that recur in one order."""
    genes = order.dropna(subset="timing").nlargest(MOST_GENES, "patients").sort_values("timing")
    pairs = pairs[pairs["recurrent"] == 1].head(MOST_PAIRS)
    figure = Figure((WIDTH, 1.2 + 0.18 * max(len(genes), len(pairs), 3)))
    left, right = figure.subplots(1, 2, width_ratios=[1.3, 1])
    left.set_title("Timing of drivers")
    right.set_title("Pairs that recur in one order")
    if genes.empty:
        _say(left, "No driver is in a known order\nin three or more patients.")
    else:
        rows, colours = np.arange(len(genes)), list(genes["verdict"].map(_VERDICTS))
        left.axvline(0, **CHANCE_LINE)
        left.hlines(rows, genes["lower"], genes["upper"], colours, linewidth=1.5)
        left.scatter(genes["timing"], rows, 18, colours, zorder=3)
        _name_rows(left, [f"{shortened(row.gene, 24)} ({row.patients:,.0f})" for row in genes.itertuples()])
        left.set_xlabel("Timing (log odds; lower is earlier)")
    if pairs.empty:
        _say(right, "None is more common\nthan its reverse, beyond chance.")
    else:
        rows = np.arange(len(pairs))
        right.barh(rows, pairs["first_earlier"], 0.7, color=BLUE, label="This order")
        right.barh(rows, pairs["second_earlier"], 0.7, pairs["first_earlier"], color=ORANGE, label="The reverse")
        _name_rows(right, [f"{shortened(row.first, 18)} → {shortened(row.second, 18)}" for row in pairs.itertuples()])
        right.set(xlabel="Patients", ylim=(max(len(genes), len(pairs) + 2) - 0.4, -0.6))
        right.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        right.legend(loc="lower right", fontsize=7)
    return figure


@styled
def oncoprint(clonality: pd.DataFrame) -> Figure:
    """`clonality` has one row per patient and one column per driver, the commonest first."""
    codes = np.column_stack([pd.Index(_STATES).get_indexer(clonality[gene].fillna("")) for gene in clonality]).T
    mutated, assessed = codes < list(_STATES).index("none"), codes < list(_STATES).index("")
    codes = codes[:, np.lexsort([*codes[::-1], *~mutated[::-1]])]
    genes, patients = codes.shape
    figure = Figure((WIDTH, 0.8 + 0.17 * genes))
    axes = figure.subplots()
    colours = np.array([to_rgb(colour) for _, colour in _STATES.values()])
    axes.imshow(colours[codes], aspect="auto", interpolation="none" if patients <= 1000 else "nearest")
    axes.hlines(np.arange(genes) + 0.5, -0.5, patients - 0.5, "white", linewidth=1.5)
    if patients <= 150:
        axes.vlines(np.arange(patients) + 0.5, -0.5, genes - 0.5, "white", linewidth=0.5)
    for row, share in enumerate(mutated.sum(axis=1) / assessed.sum(axis=1)):
        axes.text(1.01, row, f"{share:.0%}", transform=axes.get_yaxis_transform(), va="center", fontsize=7)
    _name_rows(axes, [shortened(gene, 24) for gene in clonality])
    axes.set(xlim=(-0.5, patients - 0.5), xticks=[], xlabel=f"{patients:,} patients")
    axes.spines[:].set_visible(False)
    shown = [state for code, state in enumerate(_STATES.values()) if (codes == code).any()]
    handles = [Patch(facecolor=colour, edgecolor=GREY, linewidth=0.3, label=label) for label, colour in shown]
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles), fontsize=7)
    return figure


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names, style="italic", fontsize=7)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _say(axes: Axes, text: str) -> None:
    axes.text(0, 0.9, text, va="top", color=GREY, transform=axes.transAxes)
    axes.set_axis_off()
