"""Forest plots: estimates with their intervals, one per row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from evocast.report.document import Table, interval
from evocast.report.figures.style import CHANCE_LINE, WIDTH, figure_without_layout, shortened, styled, text_width

_WIDEST = 20  # a longer interval runs off the axis


@styled
def forest_plot(
    labels: Sequence[str],
    estimates: pd.DataFrame,
    colours: Sequence[str],
    axis_label: str,
    no_effect: float,
    form: str = ".3f",
) -> Figure:
    """`estimates` has three columns: a value and its two limits. With no effect at 1, they are ratios."""
    value, lower, upper = estimates.to_numpy(float).T
    rows = np.arange(len(labels))
    labels = [shortened(label, 62) for label in labels]
    texts = [interval(*numbers, form=form) or "not estimable" for numbers in estimates.to_numpy(float)]
    left, right, height = text_width(labels) + 0.12, text_width(texts) + 0.16, 0.6 + 0.24 * len(rows)
    figure = figure_without_layout(WIDTH, height)
    axes = figure.add_axes((left / WIDTH, 0.48 / height, 1 - (left + right) / WIDTH, 1 - 0.54 / height))
    axes.axvline(no_effect, **CHANCE_LINE)
    axes.hlines(rows, lower, upper, list(colours), linewidth=1.5)
    axes.scatter(value, rows, 24, list(colours), zorder=3)
    axes.set_yticks(rows, labels)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=axis_label)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    if no_effect == 1:
        axes.set_xscale("log")
        ratio_axis(axes)
    else:
        axes.locator_params("x", nbins=6)
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")
    return figure


def forest_table(
    header: Sequence[str], labels: Sequence[str], estimates: pd.DataFrame, form: str = ".3f", key: bool = False
) -> Table:
    """The numbers of a `forest_plot`, as a file to paste. The report does not print them a second time."""
    rows = [(label, interval(*row, form=form)) for label, row in zip(labels, estimates.to_numpy(float), strict=True)]
    return Table(header, rows, key=key, printed=False)


def name_directions(axes: Axes, label_names: tuple[str, str] | None) -> None:
    """Say under an axis of ratios what each side of 1 means. `label_names` are those of the labels 0 and 1."""
    better, worse = (shortened(name, 24) for name in label_names or ("Better outcome", "Worse outcome"))
    for text, side, shift in ((f"← {better}", "right", -4), (f"{worse} →", "left", 4)):
        axes.annotate(
            text, (1, 0), (shift, -24), xycoords=("data", "axes fraction"), textcoords="offset points", ha=side, size=7
        )


def ratio_axis(axes: Axes, crowded: bool = False) -> None:
    """Round ticks for a logarithmic x axis whose limits are set; fewer if it is `crowded`."""
    low, high = axes.get_xlim()
    span = (high / low) ** 1.4 if crowded else high / low
    steps = (1, 1.5, 2, 3, 5, 7) if span < 12 else (1, 2, 5) if span < 1000 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def frame_ratios(axes: Axes, ratios: pd.DataFrame, rows: int, label_names: tuple[str, str] | None) -> None:
    """Give a forest plot of so many rows its logarithmic axis, wide enough for all but the most extreme `ratios`."""
    reach = ratios.clip(1 / _WIDEST, _WIDEST).fillna(1).to_numpy(float)
    limits = reach.min(initial=0.8) / 1.05, reach.max(initial=1.25) * 1.05
    axes.set(xscale="log", xlim=limits, ylim=(rows - 0.4, -0.5), yticks=[])
    name_directions(axes, label_names)
    ratio_axis(axes, crowded=True)
    axes.axvline(1, **CHANCE_LINE)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=7)
