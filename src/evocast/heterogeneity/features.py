"""Measures of heterogeneity: MATH, the five of Abécassis 2019, and the tree features of Tao 2021."""

import numpy as np
import pandas as pd

from evocast.columns import map_distinct
from evocast.data.cohort import Cohort
from evocast.data.ladder import TREE_LENGTHS
from evocast.errors import InputError
from evocast.mutations.classes import FEWEST_FOR_CLONES, is_non_silent
from evocast.trees.topology import ancestry, clone_fractions

_MATH_LEAST_VAF = 0.075
_FEWEST_MUTATIONS = 5
_HETEROGENEITY = ("clones", "major_clone_share", "smallest_ccf", "shannon_index", "major_clone_ccf")
_TOPOLOGY = ("tree_clones", "largest_clone_fraction", "diversity", "height_edges", "largest_clone_depth_edges")
_CLASSES = ("snv", "indel", "cna", "sv")


def clone_features(
    cohort: Cohort | None = None,
    clones: pd.DataFrame | None = None,
    assignments: pd.DataFrame | None = None,
    trees: pd.DataFrame | None = None,
    sv_trees: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Measure each tumour's heterogeneity and the shape of its tree, from whichever inputs are given.

    Parameters
    ----------
    cohort
        Lists the patients, and gives MATH if it has calls.
    clones, assignments, trees, sv_trees
        The tables of clustering and of tree building.

    Returns
    -------
    Features by patient, and their number of `regions`. A tumour that could not be clustered has missing values.
    """
    tables, regions, unresolved = [], [], pd.Index([])
    calls = pd.DataFrame() if cohort is None else cohort.calls
    if "vaf" in calls:
        tables.append(math_scores(calls).to_frame())
    if clones is not None:
        unresolved = pd.Index(clones["patient"].unique()).difference(clustered_patients(clones))
        measures = heterogeneity_features(clone_sizes(pooled_clones(clones), assignments))
        tables.append(measures.drop(unresolved, errors="ignore"))
        regions.append(clones.groupby("patient")["sample"].nunique())
    if trees is not None:
        if not {"snv", "sv"} & set(trees):
            trees = clone_sizes(trees, assignments).drop(columns="indel" if assignments is None else [])
        tables.append(tree_features(trees).drop(unresolved, errors="ignore"))
        regions.append(trees.groupby("patient")["samples"].first())
    if len(calls) and calls[["vaf", "ccf"]].isna().all(axis=None):
        tables = [table.iloc[:, :0] for table in tables]  # a model must see that these cannot be supplied
    if sv_trees is not None and len(sv_trees):
        if "sv" not in sv_trees or any("height_sv" in table for table in tables):
            raise InputError("Give the trees of sv-tree as --sv-trees, and those of clone-tree as --trees.")
        measures = tree_features(sv_trees).drop(columns=list(TREE_LENGTHS))
        tables.append(measures.rename(columns=lambda name: name if name.endswith("_sv") else f"sv_tree:{name}"))
        regions.append(sv_trees.groupby("patient")["samples"].first())

    patients = unresolved.append([each.index for each in tables + regions]).unique().sort_values()
    if cohort is not None and len(cohort.patients):
        patients = cohort.patients.sort_values()
        regions.append(cohort.samples["patient"][cohort.samples["sequenced"]].value_counts())
    if patients.empty:
        return pd.DataFrame(index=patients)
    features = pd.concat([pd.DataFrame(index=patients), *(table.reindex(patients) for table in tables)], axis=1)
    if features.shape[1]:
        features["regions"] = pd.concat([pd.Series(np.nan, patients), *filter(len, regions)]).groupby(level=0).first()
    return features


def clustered_patients(clones: pd.DataFrame) -> pd.Index:
    """The patients with enough mutations that their number of clones does not just reflect the mutation count."""
    sizes = clones[clones["status"] == "ok"].groupby(["patient", "clone"])["mutations"].max()
    totals = sizes.groupby("patient").sum()
    return totals.index[totals >= FEWEST_FOR_CLONES]


def math_scores(calls: pd.DataFrame) -> pd.Series:
    """100 · 1.4826 · MAD / median of the VAFs, on the calls that maftools uses; the mean over a patient's samples."""
    used = is_non_silent(calls) & (calls["vaf"] >= _MATH_LEAST_VAF)
    vaf, patient = calls["vaf"][used], [calls["patient"][used], calls["sample"][used]]
    grouped = vaf.groupby(patient)
    deviation = (vaf - grouped.transform("median")).abs().groupby(patient).median()
    scores = (148.26 * deviation / grouped.median()).where(grouped.size() >= _FEWEST_MUTATIONS)
    return scores.groupby("patient").mean().rename("math")


def clone_sizes(clones: pd.DataFrame, assignments: pd.DataFrame | None) -> pd.DataFrame:
    """`clones` with the `snv` and `indel` counts of each. Without assignments, every mutation is an SNV."""
    if assignments is None:
        return clones.assign(snv=clones["mutations"], indel=np.nan)
    ref, alt = (
        map_distinct(lambda text: len(text.strip("-")), assignments[name]).astype(float) for name in ("ref", "alt")
    )
    kinds = pd.DataFrame({"snv": (ref == 1) & (alt == 1), "indel": ref != alt})
    counts = kinds.groupby([assignments["patient"], assignments["clone"]]).sum()
    return clones.join(counts, on=["patient", "clone"]).fillna({"snv": 0, "indel": 0})


def heterogeneity_features(clones: pd.DataFrame) -> pd.DataFrame:
    """Measure heterogeneity from `clone_sizes`. Clones of under five SNVs are left out, unless all are that small."""
    sizes, ccfs = clones["snv"].to_numpy(float), clones["ccf"].to_numpy()
    rows = {}
    for patient, members in clones.groupby("patient").indices.items():
        if (sizeable := members[sizes[members] >= _FEWEST_MUTATIONS]).size:
            members = sizeable
        if (members := members[sizes[members] > 0]).size:
            shares, ccf = sizes[members] / sizes[members].sum(), ccfs[members]
            shannon = abs((shares * np.log(shares)).sum())
            rows[patient] = (len(members), shares.max(), ccf.min(), shannon, ccf[shares.argmax()])
    return pd.DataFrame.from_dict(rows, "index", float, list(_HETEROGENEITY))


def pooled_clones(clones: pd.DataFrame) -> pd.DataFrame:
    """One row per clone, as if equal parts of a patient's samples were mixed: the mean CCF, where it is known."""
    return clones.groupby(["patient", "clone"], as_index=False, sort=False).agg({"ccf": "mean", "mutations": "max"})


def tree_features(trees: pd.DataFrame) -> pd.DataFrame:
    """Each feature's mean over the patient's fitting trees, weighted by their support.

    Lengths are in `mutations`, and in each class of variant that has a column. The trunk, from normal cells to the
    founding clone, counts as a branch. Patients whose clones are unknown are left out.
    """
    if "cna" in trees and trees["cna"].isna().all():
        trees = trees.drop(columns="cna")
    trees = trees[trees["status"] == "ok"]
    kinds = {"": "mutations"} | {f"_{name}": name for name in _CLASSES if name in trees}
    lengths = trees[list(kinds.values())].to_numpy(float)
    numbers, ccfs, parents, weights = (trees[name].to_numpy() for name in ("clone", "ccf", "parents", "weights"))
    rows = {}
    for patient, members in trees.groupby("patient").indices.items():
        index = {number: rank for rank, number in enumerate(numbers[members])} | {0: -1}
        fitting = np.array([[index[parent] for parent in listed] for listed in parents[members]]).T
        fractions, lineage = clone_fractions(fitting, ccfs[members]), ancestry(fitting)
        largest = np.arange(len(fitting)), fractions.argmax(axis=1)
        depth = lineage.sum(axis=2)
        row = [len(members), fractions.max(axis=1), 1 - (fractions**2).sum(axis=1), depth.max(axis=1), depth[largest]]
        for branches in lengths[members].T:
            depth = lineage @ branches
            row += [depth.max(axis=1), depth[largest], branches.sum(), branches.mean(), branches.std(), branches.max()]
        support = np.array(weights[members[0]] or np.ones(len(fitting)))
        rows[patient] = [support @ values / support.sum() if np.ndim(values) else values for values in row]
    columns = [*_TOPOLOGY, *(name + suffix for suffix in kinds for name in TREE_LENGTHS)]
    return pd.DataFrame.from_dict(rows, "index", float, columns)
