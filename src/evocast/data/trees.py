"""The clone trees of a cohort, as tables and as networkx graphs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    import networkx as nx

NORMAL_CELLS = 0  # the root of every tree
NO_CLONE = 0  # of a mutation in a neutral tail, or in a cluster that was set aside
TAIL = "tail"  # a neutral tail's name among clusterings of any origin, whose clones may well be numbered from 0
NO_TREE_FITS = "no_tree_fits"  # a status


@dataclass(frozen=True, eq=False)
class Trees(Mapping[str, "nx.DiGraph"]):
    """Each patient's clone tree. `trees[patient]` is a networkx graph, with an edge from each clone to its children.

    Node 0 is the normal cells. The other nodes are clones, whose attributes are their row of `clones`, with `drivers`
    as a list, and their CCF in each sample as `sample_ccf` and, before fitting, `observed_ccf`. The graph's own
    attributes are the `patient`, the `status` and the clusters that were `set_aside`. Unless the status is "ok" no tree
    is claimed: the graph has no clones, or for "no_tree_fits" those of the tree that comes nearest.

    Attributes
    ----------
    clones
        One row per clone, as in trees.tsv. `parents` lists its parent in each tree that fits, the tree shown first,
        and `weights` the support of those trees, or None if it is equal.
    fractions
        One row per clone and sample.
    alternatives
        One row per tree that fits.
    events
        One row per copy-number event.
    set_aside
        One row per sample of each cluster that fits no tree.
    variants
        One row per mutation, with its `clone` in the tree and the `cluster` that it came with. In trees of structural
        variants, one row per junction.
    copy_numbers
        In trees of structural variants, one row per clone and segment.
    notes
        Notes for the user, by name: for instance the patients who have `too_many_clones` to get a tree.
    """

    clones: pd.DataFrame
    fractions: pd.DataFrame = field(default_factory=pd.DataFrame)
    alternatives: pd.DataFrame = field(default_factory=pd.DataFrame)
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    set_aside: pd.DataFrame = field(default_factory=pd.DataFrame)
    variants: pd.DataFrame = field(default_factory=pd.DataFrame)
    copy_numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: Mapping[str, Any] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(self._clones)

    def __len__(self) -> int:
        return len(self._clones)

    def __getitem__(self, patient: str) -> nx.DiGraph:
        import networkx as nx  # here, since most commands that read or write trees need no graph

        status = self._clones[patient][0]["status"]
        aside: dict[int, dict[str, Any]] = {}
        for row in self._set_aside.get(patient, ()):
            aside.setdefault(row["clone"], _node(row))["sample_ccf"][row["sample"]] = row["observed_ccf"]
        graph = nx.DiGraph(patient=patient, status=status, set_aside=list(aside.values()))
        graph.add_node(NORMAL_CELLS)
        if status in ("ok", NO_TREE_FITS):
            graph.add_nodes_from((row["clone"], _node(row)) for row in self._clones[patient])
            graph.add_edges_from((row["parent"], row["clone"]) for row in self._clones[patient])
            for row in self._fractions.get(patient, ()):
                graph.nodes[row["clone"]]["sample_ccf"][row["sample"]] = row["ccf"]
                graph.nodes[row["clone"]]["observed_ccf"][row["sample"]] = row["observed_ccf"]
        return graph

    @cached_property
    def _clones(self) -> dict[str, list[dict[str, Any]]]:
        return _records_by_patient(self.clones)

    @cached_property
    def _fractions(self) -> dict[str, list[dict[str, Any]]]:
        return _records_by_patient(self.fractions)

    @cached_property
    def _set_aside(self) -> dict[str, list[dict[str, Any]]]:
        return _records_by_patient(self.set_aside)


def _node(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"drivers": row["drivers"].split("|") if row["drivers"] else [], "sample_ccf": {}, "observed_ccf": {}}


def _records_by_patient(table: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    records: dict[str, list[dict[str, Any]]] = {}
    for row in table.to_dict("records"):
        records.setdefault(row["patient"], []).append(row)
    return records
