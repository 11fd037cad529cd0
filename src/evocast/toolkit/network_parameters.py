"""The parameters of the tools that read a gene network."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.errors import examples
from evocast.formats.references.networks import read_named_edges
from evocast.formats.references.symbols import Symbols, read_symbols
from evocast.toolkit.declaration import Option
from evocast.toolkit.job import Job

NETWORK = Option(
    "Gene network",
    "A table with two gene symbols per line, a SIF file, or STRING's protein.links file.",
    "tabular,csv,sif,txt",
    sample="network.tsv",
)
NodeGenes = Annotated[
    Path | None, Option("Gene of each node", "A network from STRING needs its protein.info file here.")
]
MinWeight = Annotated[
    float | None,
    Option(
        "Minimum edge weight",
        "By default all edges are used, or in STRING those with a score of at least 700.",
        advanced=True,
    ),
]


def load_edges(
    job: Job, network: Path, min_weight: float | None, gene_map: Path | None, symbols: Symbols, mend_dates: bool = True
) -> pd.DataFrame:
    """Source, target and weight, under the genes' current symbols."""
    edges, dates = read_named_edges(network, min_weight, [read_symbols(gene_map), symbols], mend_dates)
    if dates:
        job.warn(
            "A spreadsheet turned some gene symbols into dates: "
            f"{examples(dates, 5)} are read as {examples(dates.values(), 5)}."
        )
    return edges
