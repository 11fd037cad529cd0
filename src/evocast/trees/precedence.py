"""Which of a patient's drivers came before which, from that patient's tree or from the drivers' own CCFs.

The `support` of an order runs from 0 to 1. A gene that is hit several times counts by its largest clone.
"""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from evocast.data.clones import MUTATION
from evocast.data.cohort import Cohort
from evocast.data.trees import NORMAL_CELLS
from evocast.trees.drivers import COPY_NUMBER_LABELS, driver_calls
from evocast.trees.topology import ancestry

CLONAL, SUBCLONAL, UNCERTAIN, UNKNOWN = "clonal", "subclonal", "uncertain", "unknown"
_SURE = 0.8  # the probability from which a driver is called clonal, or subclonal
_STATED_ERROR = 0.15  # half the interval of a CCF that comes without one
_DRIVER, _PAIR = ["patient", "gene"], ["patient", "first", "second"]
_CCFS = ["ccf", "ccf_lower", "ccf_upper"]


def patient_orders(
    cohort: Cohort | None,
    assignments: pd.DataFrame | None,
    trees: Mapping[str, nx.DiGraph],
    drivers: Sequence[str] | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each patient's drivers, with CCF and clonality; and the pairs of them whose order has any support.

    Two drivers that are both on a tree are ordered by the tree, and any others by their CCFs.
    """
    on_trees, by_tree = _from_trees(trees)
    if cohort is None or assignments is None:
        return on_trees.reindex(columns=[*_DRIVER, "clonality", *_CCFS, "clone"]), by_tree
    by_sample = _driver_ccfs(cohort.calls, assignments, drivers)
    found = by_sample.groupby(_DRIVER)[[*_CCFS, "clonal_probability", "probability"]].mean()
    chance, placed = found["clonal_probability"], on_trees.set_index(_DRIVER)
    clonality = np.select([chance >= _SURE, chance <= 1 - _SURE], [CLONAL, SUBCLONAL], UNCERTAIN)
    found["clonality"] = pd.Series(clonality, found.index, object).where(chance.notna())
    found = found.combine_first(placed).fillna({"clonality": UNKNOWN}).reindex(columns=[*found, "clone"])

    by_ccf = _from_ccfs(by_sample)
    by_ccf = by_ccf[np.isnan(_of_both(by_ccf, placed["clone"]).sum(axis=0))]
    # The tree orders clones, and a mutation may have been assigned to the wrong one.
    by_tree["support"] *= np.nan_to_num(_of_both(by_tree, found["probability"]), nan=1).prod(axis=0)
    orders = pd.concat([by_tree, by_ccf], ignore_index=True)
    return found[["clonality", *_CCFS, "clone"]].reset_index(), orders


def _of_both(pairs: pd.DataFrame, values: pd.Series) -> np.ndarray:
    """The values, by patient and gene, of the first and of the second driver of each pair."""
    keys = (pd.MultiIndex.from_arrays([pairs["patient"], pairs[side]]) for side in ("first", "second"))
    return np.array([values.reindex(key) for key in keys], float)


def _from_trees(trees: Mapping[str, nx.DiGraph]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The drivers on the trees, and their orders.

    The support of an order is the total weight of the compatible trees in which one clone descends from the other.
    """
    found, orders = [], []
    for patient, tree in trees.items():
        if tree.graph.get("status", "ok") != "ok":
            continue
        clones = list(nx.dfs_preorder_nodes(tree, NORMAL_CELLS))[1:]
        earliest: dict[str, int] = {}
        for row, clone in sorted(enumerate(clones), key=lambda each: -tree.nodes[each[1]].get("ccf", 0)):
            for gene in tree.nodes[clone].get("drivers", ()):
                earliest.setdefault(gene, row)
        for gene, row in list(earliest.items()):
            clone = tree.nodes[clones[row]]
            # In one sample, many copies in a few cells look the same as a few copies in all of them.
            if gene.endswith(COPY_NUMBER_LABELS) and clone.get("samples") == 1:
                found.append((patient, gene, UNKNOWN, np.nan, np.nan))
                del earliest[gene]
            else:
                clonality = CLONAL if row == 0 and tree.out_degree(NORMAL_CELLS) == 1 else SUBCLONAL
                found.append((patient, gene, clonality, clone.get("ccf", np.nan), clones[row]))
        if len(set(earliest.values())) > 1:
            descends = _descent(tree, clones)
            orders += [
                (patient, first, second, descends[below, above])
                for first, above in earliest.items()
                for second, below in earliest.items()
                if above != below and descends[below, above] > 0
            ]
    return (
        pd.DataFrame(found, columns=[*_DRIVER, "clonality", "ccf", "clone"]).astype({"ccf": float, "clone": float}),
        pd.DataFrame(orders, columns=[*_PAIR, "support"]).astype({"support": float}),
    )


def _descent(tree: nx.DiGraph, clones: list[int]) -> np.ndarray:
    """The support for each clone (row) descending from each other (column). It is 0 or 1 without alternative trees."""
    rows = {clone: row for row, clone in enumerate(clones)} | {NORMAL_CELLS: -1}
    parents = [[rows[each] for each in tree.nodes[clone].get("parents", tree.pred[clone])] for clone in clones]
    return np.average(ancestry(np.transpose(parents)), axis=0, weights=tree.nodes[clones[0]].get("weights"))


def _driver_ccfs(calls: pd.DataFrame, assignments: pd.DataFrame, drivers: Sequence[str] | None) -> pd.DataFrame:
    """One row for each driver and each sample in which it has a CCF, or a row without one."""
    genes = driver_calls(calls, drivers)
    hits = calls.iloc[genes.index].assign(gene=genes.to_numpy())
    present = (hits["alt_count"] != 0) & (hits["alt_count"].notna() | (hits["ccf"] != 0))
    hits = hits.loc[present, [*MUTATION, "gene"]].drop_duplicates(MUTATION).astype({"patient": object})
    columns = [*MUTATION, "sample", *_CCFS, "clonal_probability", "probability"]
    near = assignments[assignments["position"].isin(hits["position"])].reindex(columns=columns)
    table = hits.assign(mutation=np.arange(len(hits))).merge(near, "left", MUTATION)
    table["size"] = table.groupby("mutation")["ccf"].transform("mean")
    largest = table.sort_values("size", ascending=False, kind="stable").drop_duplicates(_DRIVER)["mutation"]
    return table[table["mutation"].isin(largest)].astype({"patient": object})


def _from_ccfs(by_sample: pd.DataFrame) -> pd.DataFrame:
    """A driver is the earlier if it is in more cells in some sample, at the 5% level, and in fewer in none.

    The support is 1 if the two together fill a sample, so that they must share cells. Otherwise they may be on separate
    branches, and it is a half.
    """
    ccf = by_sample["ccf"]
    table = by_sample[[*_DRIVER, "sample", "ccf"]].assign(
        below=(ccf - by_sample["ccf_lower"]).fillna(_STATED_ERROR),
        above=(by_sample["ccf_upper"] - ccf).fillna(_STATED_ERROR),
    )
    table = table[ccf.notna()]
    pairs = table.merge(table, on=["patient", "sample"], suffixes=("", "_other"))
    pairs = pairs.rename(columns={"gene": "first", "gene_other": "second"})
    gap, reach = pairs["ccf"] - pairs["ccf_other"], np.minimum(pairs["ccf"] + pairs["above"], 1)
    tests = pairs[_PAIR].assign(
        larger=gap > np.hypot(pairs["below"], pairs["above_other"]),  # Zou and Donner's interval of a difference
        smaller=-gap > np.hypot(pairs["above"], pairs["below_other"]),
        nested=reach + pairs["ccf_other"] > 1,
    )
    tests = tests.groupby(_PAIR, as_index=False).any()
    tests = tests[tests["larger"] & ~tests["smaller"]]
    return tests[_PAIR].assign(support=np.where(tests["nested"], 1.0, 0.5))
