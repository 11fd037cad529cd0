"""Clusterings from any method, with one row per mutation and sample: `clone`, `clone_ccf` and `status`."""

import numpy as np
import pandas as pd

from evocast.data.clones import MUTATION
from evocast.data.cohort import UNKNOWN_ALLELE
from evocast.data.trees import TAIL
from evocast.heterogeneity.features import clone_sizes, heterogeneity_features

COLUMNS = [*MUTATION, "sample", "clone", "clone_ccf", "status"]
FEWEST_SNVS = 5


def mutation_numbers(clusterings: list[pd.DataFrame]) -> tuple[list[np.ndarray], pd.Categorical]:
    """For each row of each clustering, a number that is the same for the same mutation; and each number's patient.

    If any allele is unknown, mutations are matched by their place alone.
    """
    rows = pd.concat([each[MUTATION] for each in clusterings], ignore_index=True)
    numbers = rows.groupby(MUTATION[:3] if rows["alt"].eq(UNKNOWN_ALLELE).any() else MUTATION).ngroup().to_numpy()
    first = np.unique(numbers, return_index=True)[1]
    ends = np.cumsum([len(each) for each in clusterings])
    return np.split(numbers, ends[:-1]), pd.Categorical(rows["patient"].to_numpy()[first])


def clone_table(clustering: pd.DataFrame) -> pd.DataFrame:
    """One row per clone and sample, with its `ccf`, `status`, and its numbers of `mutations` and of `snv`."""
    rows = clustering.groupby(["patient", "clone", "sample"], as_index=False)
    clones = rows.agg(ccf=("clone_ccf", "first"), status=("status", "first"))
    several = clones.duplicated(["patient", "clone"]).any()
    mutations = clustering.drop_duplicates(MUTATION) if several else clustering
    sizes = mutations.groupby(["patient", "clone"]).size().rename("mutations")
    return clone_sizes(clones.join(sizes, on=["patient", "clone"]), mutations).drop(columns="indel")


def clones_and_assignments(clustering: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of clones and assignments, as cluster-clones writes them."""
    errors = clustering.reindex(columns=["patient", "clone", "sample", "ccf_error"])
    clones = clone_table(clustering).merge(errors.drop_duplicates(["patient", "clone", "sample"]))
    return (
        clones[["patient", "clone", "sample", "ccf", "mutations", "ccf_error", "status"]],
        clustering.drop(columns="ccf_error", errors="ignore"),
    )


def sizeable(clones: pd.DataFrame, fewest: int = FEWEST_SNVS) -> pd.DataFrame:
    """Apply the rule of Abécassis 2019: a clone needs five SNVs, unless all are smaller. A tail is not a clone."""
    clones = clones[clones["clone"] != TAIL]
    enough = clones["snv"] >= fewest
    return clones[enough | ~enough.groupby(clones["patient"]).transform("any")]


def measures(clustering: pd.DataFrame) -> pd.DataFrame:
    """The five measures of Abécassis 2019 for each clustered patient. CCFs are averaged over samples."""
    clones = clone_table(clustering)
    clones = clones[(clones["status"] == "ok") & (clones["clone"] != TAIL)]
    return heterogeneity_features(clones.groupby(["patient", "clone"], as_index=False)[["ccf", "snv"]].mean())


def renumbered(clustering: pd.DataFrame) -> pd.DataFrame:
    """The clustering with each patient's clones numbered from 1, in decreasing order of total CCF."""
    ccf = clustering.groupby(["patient", "clone", "sample"])["clone_ccf"].first().groupby(["patient", "clone"]).sum()
    rank = ccf.groupby("patient").rank(method="first", ascending=False).astype(int).rename("rank")
    ranked = clustering.assign(clone=clustering.join(rank, on=["patient", "clone"])["rank"])
    return ranked.sort_values([*MUTATION, "sample"], ignore_index=True)
