"""How often each gene is mutated with each outcome."""

import pandas as pd

from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Table, Text, heading, p_value
from evocast.report.figures.oncoplot import oncoplot as draw_oncoplot
from evocast.report.outcomes import class_names

_SHOWN_ROWS = 10


@section(Part.FEATURES + 1)
def rates_by_outcome(gene_rates: pd.DataFrame, steps: Steps, oncoplot: pd.DataFrame | None = None) -> list[Block]:
    rates, names = gene_rates, class_names(steps, oncoplot)
    text = (
        f"Of {len(rates):,} mutated genes, {rates['fisher_q'].le(0.05).sum():,} differ between the groups at a "
        f"false discovery rate of 5% by Fisher's test, and {rates['chi_square_q'].le(0.05).sum():,} by chi-square, "
        f"which is unreliable for rarely mutated genes. On all patients, {rates['passes_filter'].sum():,.0f} pass the "
        "three-rule filter of Zhang et al. (2017). No cross-validated score in this report uses that list."
    )
    rows = [
        (
            row.gene,
            f"{row.mutated_poor:,.0f} ({row.rate_poor:.1%})",
            f"{row.mutated_good:,.0f} ({row.rate_good:.1%})",
            *map(p_value, (row.chi_square_p, row.fisher_p, row.fisher_q)),
        )
        for row in rates[:_SHOWN_ROWS].itertuples()
    ]
    header = ["Gene", names.poor, names.good, "Chi-square p", "Fisher p", "Fisher q"]
    blocks: list[Block] = [heading("Mutation rates by outcome"), Text(text), Table(header, rows)]
    if oncoplot is not None:
        caption = (
            "Each column is a patient. The most often mutated genes are shown, and those with the smallest p-values."
        )
        if oncoplot["unknown_genes"].ne("").any():
            caption += " Grey is wild type, and white is unknown, as for a gene that is not on the patient's panel."
        blocks.append(Picture("oncoplot", draw_oncoplot(oncoplot, rates, names.own), caption))
    return blocks
