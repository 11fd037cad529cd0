"""A cohort's mutation burden and spectrum."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from evocast.report.figures.style import BLUE, WIDTH, figure_without_layout, styled

_SUBSTITUTIONS = ["C>A", "C>G", "C>T", "T>A", "T>C", "T>G"]
_COLOURS = ("#1EBFF0", "#333333", "#E62725", "#B0B0B0", "#A1CF64", "#EDB7B5")  # as is usual for signatures
_MOST_DOTS = 100  # patients; more are drawn as a line
_FEWEST_FOR_BOXES = 10  # SNVs in the median patient; with fewer, as on panels, a patient has no spectrum of their own


@styled
def spectrum_plot(features: pd.DataFrame) -> Figure:
    """From the features of `point_mutation_counts`. Each patient counts alike, so no hypermutator dominates."""
    mutated = features[features["snv"] > 0]
    contexts = mutated.filter(like="context:").dropna(axis=1, how="all").dropna()
    with_alleles = mutated.dropna(subset=_SUBSTITUTIONS)
    mosaic = "ab;cc" if contexts.size else "ab" if len(with_alleles) else "a."
    height = 4.4 if contexts.size else 2.2
    figure = figure_without_layout(WIDTH, height)
    margins = {"left": 0.1, "right": 0.99, "bottom": 0.45 / height, "top": 1 - 0.25 / height}
    panels = figure.subplot_mosaic(mosaic, gridspec_kw=margins | {"wspace": 0.25, "hspace": 0.5})

    burden = np.sort(mutated["snv"])
    look: Any = {"marker": ".", "linewidth": 0} if len(burden) <= _MOST_DOTS else {"drawstyle": "steps-mid"}
    panels["a"].plot(np.arange(len(burden)) + 1, burden, color=BLUE, markersize=2.5, **look)
    panels["a"].set(yscale="log", title="Mutation burden", xlabel="Patients, ranked", ylabel="SNVs")
    panels["a"].yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    narrow = burden[-1] < 20 * burden[0]
    panels["a"].yaxis.set_minor_formatter(
        (lambda value, _: f"{value:,.0f}" if f"{value:.0f}"[0] in "25" else "") if narrow else NullFormatter()
    )

    if len(with_alleles):
        _substitutions(panels["b"], with_alleles)
    if contexts.size:
        _contexts(panels["c"], 100 * contexts.div(contexts.sum(axis=1), axis=0).mean())
    return figure


def spectrum_has_boxes(features: pd.DataFrame) -> bool:
    """Whether the substitutions are drawn as box plots over the patients, rather than as bars of their mean."""
    return bool(features["snv"][(features["snv"] > 0) & features["C>T"].notna()].median() >= _FEWEST_FOR_BOXES)


def _substitutions(axes: Axes, mutated: pd.DataFrame) -> None:
    shares = 100 * mutated[_SUBSTITUTIONS].div(mutated["snv"], axis=0)
    if not spectrum_has_boxes(mutated):
        axes.bar(_SUBSTITUTIONS, shares.mean(), 0.7, color=_COLOURS)
        axes.set(title="Substitutions", ylabel="Mean % of SNVs")
        return
    boxes = axes.boxplot(
        shares,
        tick_labels=_SUBSTITUTIONS,
        patch_artist=True,
        medianprops={"color": "white"},
        whis=(5, 95),
        showfliers=False,
    )
    for box, colour in zip(boxes["boxes"], _COLOURS, strict=True):
        box.set(facecolor=colour, linewidth=0.6)
    axes.set(title="Substitutions", ylabel="% of a patient's SNVs")


def _contexts(axes: Axes, shares: pd.Series) -> None:
    axes.bar(range(96), shares, 0.75, color=np.repeat(_COLOURS, 16))
    labels = shares.index.str.replace(r"context:(.)\[(.)>.\](.)", r"\1\2\3", regex=True)
    axes.set_xticks(range(96), labels, rotation=90, fontsize=4.6, family="monospace")
    axes.tick_params(axis="x", length=0)
    axes.set(xlim=(-1, 96), ylim=(0, 1.2 * shares.max()), title="Trinucleotide contexts", ylabel="Mean % of SNVs")
    for number, change in enumerate(_SUBSTITUTIONS):
        axes.text(16 * number + 7.5, 0.96, change, transform=axes.get_xaxis_transform(), ha="center", va="top")
