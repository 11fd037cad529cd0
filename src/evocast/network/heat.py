"""Each patient's heat on each gene of a network."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.network import normalisation
from evocast.network.propagation import Network, propagate
from evocast.network.sources import Sources, source_strengths

if TYPE_CHECKING:
    import networkx as nx

NORMALISATIONS = ("zscore", "paper", "quantile", "corrected", "none")


class Heat:
    """Spreads mutations over a gene network. It computes on demand, since a large cohort's heat fills the memory.

    Parameters
    ----------
    network
        A networkx graph of gene symbols, or its edges as a table with `source`, `target` and `weight`.
        Directions and letter case are ignored.
    sources
        From `mutation_sources`.
    edge_weights
        Whether more heat flows along an edge with a larger `weight`.
    normalize
        One of `NORMALISATIONS`, as in the tool `propagate`.
    restart
        The probability of restarting. Lower spreads heat further.
    exponent
        Each end of an edge is scaled by its degree to this power.
    """

    def __init__(
        self,
        network: "nx.Graph | pd.DataFrame",
        sources: Sources,
        edge_weights: bool = False,
        normalize: str = "zscore",
        restart: float = 0.3,
        exponent: float = 0.5,
    ) -> None:
        if normalize not in NORMALISATIONS:
            raise InputError(
                f"There is no normalisation called {normalize!r}. Choose from {examples(NORMALISATIONS, 9)}."
            )
        self.network, self.patients, self._normalize = Network.of(network, edge_weights), sources.patients, normalize
        self.calls = sources.calls[sources.calls["gene"].isin(self.network.genes.str.upper())]
        self._owners = self.patients.get_indexer(self.calls["patient"])
        self._spread = partial(propagate, self.network, restart=restart, exponent=exponent)
        if normalize == "corrected":
            self._heat_of_all = self._spread(np.ones((1, len(self.network.genes))))

    def rows(self, rows: slice) -> np.ndarray:
        """The heat of some of `patients`, on `network.genes`."""
        calls = self.calls[(self._owners >= rows.start) & (self._owners < rows.stop)]
        strengths = source_strengths(calls, self.patients[rows], self.network.genes)
        heat = self._spread(strengths)
        if self._normalize == "corrected":
            heat = normalisation.excess_over_chance(heat, strengths, self._heat_of_all)
        elif self._normalize == "quantile":
            heat = normalisation.rank_within_patients(heat)
        elif self._normalize != "none":
            heat = normalisation.standardise_patients(heat, about_median=self._normalize == "paper")
        return heat.round(8)

    def to_frame(self) -> pd.DataFrame:
        """All the heat, with one row per patient and one column per gene."""
        return pd.DataFrame(self.rows(slice(0, len(self.patients))), self.patients, self.network.genes)
