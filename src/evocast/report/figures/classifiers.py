"""A classifier's ROC and precision-recall curves, and its accuracy against its size."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from evocast.models.blocks import ALL
from evocast.report.figures.style import BLUE, CHANCE_LINE, CLONE_COLOURS, ORANGE, WIDTH, shortened, styled
from evocast.report.names import set_label


@styled
def curves_plot(curves: pd.DataFrame) -> Figure:
    """The ROC and precision-recall curves of each feature set in a `curve_table`."""
    figure = Figure((WIDTH, 3.5))
    roc, recall = figure.subplots(1, 2)
    colours = cycle(CLONE_COLOURS[1:])
    for name, own in curves.groupby("feature_set", sort=False):
        colour, width = (BLUE, 1.8) if name == set_label(ALL) else (next(colours), 1.0)
        roc.plot(1 - own["specificity"], own["sensitivity"], color=colour, linewidth=width, label=shortened(name, 40))
        recall.plot(own["sensitivity"], own["precision"], color=colour, linewidth=width, drawstyle="steps-pre")
    roc.plot([0, 1], [0, 1], **CHANCE_LINE)
    recall.plot([0, 1], [curves["precision"].iloc[-1]] * 2, **CHANCE_LINE)
    roc.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="1 − specificity", ylabel="Sensitivity", title="ROC")
    recall.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="Recall (sensitivity)", ylabel="Precision", title="Precision-recall")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@styled
def size_plot(variants: pd.DataFrame) -> Figure:
    """A line for each variant, over the mean number of features that its models had."""
    figure = Figure((WIDTH, 2.7))
    metrics = {"auroc": ("AUROC", ""), "balanced_accuracy": ("Balanced accuracy", "balanced_accuracy_")}
    for axes, (metric, (label, prefix)) in zip(figure.subplots(1, 2, sharey=True), metrics.items(), strict=True):
        for (name, own), colour in zip(variants.groupby("variant", sort=False), (BLUE, ORANGE), strict=False):
            axes.fill_between(
                own["features"], own[f"{prefix}lower"], own[f"{prefix}upper"], color=colour, alpha=0.12, linewidth=0
            )
            axes.plot(own["features"], own[metric], "o-", color=colour, markersize=3.5, label=None if prefix else name)
        axes.axhline(0.5, **CHANCE_LINE)
        axes.set(xscale="log", xlabel="Features in a model", title=label)
        axes.set_xticks(variants["size"].unique(), [f"{size:g}" for size in variants["size"].unique()])
        axes.set_xlim(variants["size"].min() * 0.9, max(variants[["size", "features"]].max()) * 1.1)
        axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def weights_plot(features: pd.DataFrame) -> Figure:
    """The distributions of the evolutionary and the statistical weights."""
    figure = Figure((WIDTH, 2.1))
    titles = {"weight": "Evolutionary weight", "statistical_weight": "Statistical weight (−ln p)"}
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.hist(features[column].dropna(), 30, color=BLUE)
        axes.set(xlabel=title, ylabel="Features")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure
