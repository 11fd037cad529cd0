"""Which patients of each outcome have which genes mutated."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evocast.report.figures.style import BLUE, VERMILION, WIDTH, shortened, styled
from evocast.report.outcomes import ClassNames


@styled
def oncoplot(patients: pd.DataFrame, rates: pd.DataFrame, label_names: tuple[str, str] | None = None) -> Figure:
    """`patients` has a label, and its mutated and its unknown genes, separated by spaces; `rates` gives their order.

    `label_names` are the user's names for the labels 0 and 1.
    """
    names = ClassNames(label_names)
    cells = patients["mutated_genes"].str.get_dummies(" ")
    rates = rates[rates["gene"].isin(cells.columns)]
    rates = rates.iloc[np.argsort(-cells.sum()[rates["gene"]].to_numpy(), kind="stable")]
    unknown = patients["unknown_genes"].str.get_dummies(" ").reindex(columns=rates["gene"], fill_value=0)
    states = (cells[rates["gene"]] - unknown).to_numpy().T  # 1 is mutated, 0 wild type and -1 unknown
    figure = Figure((WIDTH, 0.9 + 0.17 * len(rates)))
    sizes = [patients["label"].eq(code).sum() for code in (1, 0)]
    panels = figure.subplots(1, 2, sharey=True, width_ratios=[max(size, sum(sizes) / 4) for size in sizes])
    for axes, code, name, colour in zip(panels, (1, 0), ("poor", "good"), (VERMILION, BLUE), strict=True):
        own = states[:, patients["label"] == code]
        own = own[:, np.lexsort(-own[::-1])] if len(own) else own
        for row, (marks, rate) in enumerate(zip(own, rates[f"rate_{name}"], strict=True)):
            for state, shade in ((0, "#E4E4E4"), (1, colour)):
                edges = np.flatnonzero(np.diff(marks == state, prepend=False, append=False)).reshape(-1, 2)
                axes.broken_barh([(a, b - a) for a, b in edges], (row - 0.42, 0.84), color=shade, linewidth=0)
            axes.text(len(marks), row, f" {rate:.0%}", va="center", fontsize=7)
        title = f"{shortened(names.poor if code else names.good, 26)}\n(n = {own.shape[1]:,})"
        axes.set(xlim=(0, own.shape[1]), xticks=[], title=title)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    panels[0].set_yticks(range(len(rates)), [shortened(gene, 20) for gene in rates["gene"]], style="italic")
    panels[0].set_ylim(max(len(rates), 1) - 0.5, -0.5)
    return figure
