"""Builds the clone tree of every patient of a cohort."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.data.clones import MUTATION, CohortClones, rows_of
from evocast.data.cohort import Cohort
from evocast.data.trees import NO_CLONE, NO_TREE_FITS, Trees
from evocast.errors import InputError
from evocast.heterogeneity.features import clone_sizes
from evocast.parallel import gathered_map
from evocast.trees.drivers import driver_calls, driver_genes, driver_labels
from evocast.trees.misfits import without_misfits
from evocast.trees.mutations import MutationReads, pooled_evidence, with_per_copy
from evocast.trees.patient import MOST_SEARCHED, PatientClusters, fit_clusters, refine_fit
from evocast.trees.regions import COPY_NUMBER_ERROR, Profiles, Regions, places
from evocast.trees.search import Evidence
from evocast.trees.tables import PatientTree, TreeRows, tree_rows, tree_tables

_SHORTEST_REGION = 100_000
_ASSUMED_DEPTH = 100  # for CCFs that come without errors
_FEWEST_FOR_TRUNK = 10  # mutations
_FROM_READS = ("estimated", "revised")


class _Patient(NamedTuple):
    """All that one patient's tree is built from."""

    name: str
    samples: list[str]
    purity: np.ndarray  # by sample
    regions: Regions
    clusters: PatientClusters
    sizes: np.ndarray  # of the clusters, in mutations
    status: str
    mutations: tuple[np.ndarray, MutationReads] | None = None  # their rows among all mutations, and their reads


def build_trees(
    cohort: Cohort,
    clones: CohortClones,
    drivers: Sequence[str] | None = None,
    genes: pd.DataFrame | None = None,
    *,
    copy_number_error: float = COPY_NUMBER_ERROR,
    threads: int = 1,
) -> Trees:
    """Order each patient's clones in a tree, and place their drivers and copy-number events on it.

    Parameters
    ----------
    cohort
        The calls that were clustered, with their samples and any segments.
    clones
        The result of `cluster_clones`, or clusters from another program. Where they have no CCFs, these come from the
        cohort's read counts.
    drivers
        The genes to name on the trees. By default, the calls that are marked as drivers, or else a built-in list.
    genes
        The chromosome, start and end of genes, indexed by symbol. By default, those of the built-in drivers.
    copy_number_error
        The standard error of a segment's copy number, at two copies.
    threads
        The number of cores to use. It does not change the result.

    Returns
    -------
    Trees
        A networkx graph for each patient, and the same trees as tables.
    """
    estimates, mutations = clones.clones, clones.assignments[[*MUTATION, "clone"]]
    if "sample" in clones.assignments and not cohort.samples["patient"].is_unique:
        mutations = mutations.drop_duplicates()
    mutations = mutations.reset_index(drop=True)
    rows = _rows_of_calls(cohort.calls, mutations)
    reads, by_sample = _reads(cohort.calls, rows, mutations["clone"].to_numpy(int)), cohort.samples.set_index("sample")
    stated = estimates.reindex(columns=["sample", "purity", "ploidy"]).groupby("sample").first().astype(float)
    given = purity = stated["purity"].combine_first(by_sample["purity"])
    if estimates.empty and len(reads) and "per_copy" not in reads:
        sites = mutations[["chromosome", "position"]]
        reads = with_per_copy(reads.join(sites, on="mutation"), cohort.segments, cohort.samples)
        purity = reads.groupby("sample")["purity"].first()
    profiles = Profiles(cohort.segments, purity, stated["ploidy"].combine_first(by_sample["ploidy"]), copy_number_error)

    sizes = (
        (mutations[mutations["clone"] != NO_CLONE] if estimates.empty else estimates)
        .groupby("patient")["clone"]
        .nunique()
    )
    searched = sizes.index[sizes <= MOST_SEARCHED]
    fitted, placed = _fit_patients(searched, estimates, mutations, reads, given, profiles, threads)
    trees, mutations = tree_tables(list(fitted.values())), mutations.assign(clone=placed, cluster=mutations["clone"])
    labels = driver_calls(cohort.calls, drivers)
    hits = labels.to_frame("label").assign(row=rows[labels.index]).join(mutations, "row", "inner")
    coordinates = driver_genes(cohort, drivers, genes)
    trees.clones["drivers"] = driver_labels(trees.clones, hits, trees.events, coordinates)
    trees.set_aside["drivers"] = driver_labels(trees.set_aside, hits)
    trees.set_aside["mutations"] = _sizes(trees.set_aside, estimates, mutations)
    trees.clones.insert(5, "mutations", _sizes(trees.clones, estimates, mutations))
    if len(trees.set_aside):
        aside = mutations.merge(trees.set_aside[["patient", "clone"]].drop_duplicates(), "left", indicator=True)
        mutations.loc[aside["_merge"] == "both", "clone"] = NO_CLONE
    sized = clone_sizes(trees.clones, mutations) if mutations["ref"].notna().any() else trees.clones
    notes = {
        "too_many_clones": list(sizes.index.difference(searched)),
        "no_read_counts": list(searched.difference(list(fitted))),
        "clustered_calls": int((rows >= 0).sum()),
    }
    return replace(trees, clones=sized, variants=mutations, notes=notes)


def _rows_of_calls(calls: pd.DataFrame, mutations: pd.DataFrame) -> np.ndarray:
    if calls.empty:
        return np.empty(0, int)
    rows = rows_of(calls, mutations)
    if 2 * (found := len(pd.unique(rows[rows >= 0]))) < len(mutations):
        raise InputError(
            f"The clone assignments do not match the calls: only {found:,} of the {len(mutations):,} mutations are "
            "among them. Give the calls that were clustered, with --samples if patients have several."
        )
    return rows


def _reads(calls: pd.DataFrame, rows: np.ndarray, clones: np.ndarray) -> pd.DataFrame:
    """The read counts of the mutations that are in a clone, each with its row among the mutations."""
    columns = {name: calls[name] for name in ("sample", "alt_count", "per_copy") if name in calls}
    columns |= {"mutation": rows, "clone": np.append(clones, NO_CLONE)[rows]}
    reads = pd.DataFrame({"depth": calls["alt_count"] + calls["ref_count"], **columns}, copy=False)
    return reads[(reads["clone"] != NO_CLONE) & (reads["depth"] > 0)].reset_index(drop=True)


def _fit_patients(
    patients: pd.Index,
    estimates: pd.DataFrame,
    mutations: pd.DataFrame,
    read_table: pd.DataFrame,
    purities: pd.Series,
    profiles: Profiles,
    threads: int,
) -> tuple[dict[str, TreeRows], np.ndarray]:
    """The tree of each patient who has CCFs or else read counts, and each mutation's clone in it."""
    clones, reads = ({name: table[name].to_numpy() for name in table} for table in (estimates, read_table))
    cluster, place = mutations["clone"].to_numpy(int), places(mutations["chromosome"], mutations["position"])
    clone_rows, purity = estimates.groupby("patient").indices, purities.to_dict()
    read_rows = read_table.groupby(mutations["patient"].to_numpy()[reads["mutation"]]).indices

    def gather(patient: str) -> _Patient:
        own, counted = clone_rows.get(patient), read_rows.get(patient, np.empty(0, int))
        samples = np.unique(reads["sample"][counted] if own is None else clones["sample"][own])
        shares = np.array([purity.get(sample, np.nan) for sample in samples], float)
        regions = profiles.regions(list(samples), _SHORTEST_REGION)
        if own is None:
            clusters, sizes, status = *_from_reads(reads, counted, samples, shares), "ok"
        else:
            clusters, sizes, status = *_from_estimates(clones, own, samples), clones["status"][own[0]]
        if not regions.allelic.any():  # only the alleles' copies can move a mutation
            return _Patient(patient, list(samples), shares, regions, clusters, sizes, status)
        counted = counted[np.isin(reads["sample"][counted], samples)]
        rows, (alt, depth) = _spread(reads, counted, "mutation", samples, "alt_count", "depth")
        found = MutationReads(place[rows], cluster[rows], np.nan_to_num(alt), np.nan_to_num(depth), shares)
        return _Patient(patient, list(samples), shares, regions, clusters, sizes, status, (rows, found))

    measured = [patient for patient in patients if patient in (clone_rows or read_rows)]
    built = list(gathered_map(_build, gather, measured, threads, mutations.size + read_table.size))
    placed = cluster.copy()
    for rows, moved in filter(None, (moves for _, moves in built)):
        placed[rows] = moved
    return {patient: tree for patient, (tree, _) in zip(measured, built, strict=True)}, placed


def _build(patient: _Patient) -> tuple[TreeRows, tuple[np.ndarray, np.ndarray] | None]:
    """A patient's tree, with the rows of any mutations that were placed again, and their clones."""
    clusters, regions, status = patient.clusters, patient.regions, patient.status
    whole = fit_clusters(clusters, regions)
    fit = without_misfits(whole, patient.sizes, regions)
    if fit is None:
        fit, status = whole, NO_TREE_FITS
    set_aside, moved = np.setdiff1d(clusters.numbers, fit.clusters.numbers, assume_unique=True), None
    if status == "ok" and len(regions):
        reads = None
        if patient.mutations:
            rows, reads = patient.mutations
            kept = np.isin(reads.clone, fit.clusters.numbers)
            rows, reads = rows[kept], reads.take(kept)
        fit, moved = refine_fit(fit, regions, reads)
    copies = fit.events.copies(regions, fit.forest.trees[0])
    purity = np.where(np.isnan(clusters.purity), fit.scale, patient.purity)
    tree = PatientTree(fit, patient.samples, purity, regions, copies, status, whole, set_aside)
    return tree_rows(patient.name, tree), None if moved is None else (rows, moved)


def _spread(
    columns: dict[str, np.ndarray], rows: np.ndarray, key: str, samples: np.ndarray, *names: str
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of `key`, and each named column by those and the samples; NaN where there is no row."""
    keys, down = np.unique(columns[key][rows], return_inverse=True)
    values = np.full((len(names), len(keys), len(samples)), np.nan)
    values[:, down, np.searchsorted(samples, columns["sample"][rows])] = [columns[name][rows] for name in names]
    return keys, values


def _from_reads(
    reads: dict[str, np.ndarray], rows: np.ndarray, samples: np.ndarray, purity: np.ndarray
) -> tuple[PatientClusters, np.ndarray]:
    """The clusters, and their numbers of mutations."""
    alt, depth, per_copy, clone = _spread(reads, rows, "mutation", samples, "alt_count", "depth", "per_copy", "clone")[
        1
    ]
    numbers, codes = np.unique(np.nanmax(clone, axis=1).astype(int), return_inverse=True)
    evidence = pooled_evidence(codes, np.nan_to_num(alt), np.nan_to_num(depth), np.nan_to_num(per_copy))
    return PatientClusters(numbers, evidence, purity), np.bincount(codes)


def _from_estimates(
    clones: dict[str, np.ndarray], rows: np.ndarray, samples: np.ndarray
) -> tuple[PatientClusters, np.ndarray]:
    """The clusters, and their numbers of mutations."""
    numbers, (ccf, error, mutations) = _spread(clones, rows, "clone", samples, "ccf", "ccf_error", "mutations")
    evidence = Evidence.of_estimates(ccf, error)
    depth = np.where(np.isnan(ccf) | (error > 0), evidence.depth, _ASSUMED_DEPTH * np.maximum(mutations, 1))
    evidence = evidence._replace(alt=depth * np.where(np.isnan(ccf), 0, ccf) / 2, depth=depth)
    sizes, outside = np.fmax.reduce(mutations, axis=1), 0.0
    # A panel may miss the trunk. If the purity is only the size of the largest clone seen, others may lie outside it.
    if (
        sizes.sum() < _FEWEST_FOR_TRUNK
        and "purity_source" in clones
        and clones["purity_source"][rows[0]] in _FROM_READS
    ):
        outside = float(np.nan_to_num(1 - clones["purity"][rows[0]]))
    one_sample = error[:, 0] if len(samples) == 1 else None
    return PatientClusters(numbers, evidence, np.ones(len(samples)), one_sample, outside), sizes


def _sizes(clones: pd.DataFrame, estimates: pd.DataFrame, mutations: pd.DataFrame) -> np.ndarray:
    """Each clone's number of mutations: as stated, with those that were placed again."""
    if clones.empty:
        return np.empty(0, int)
    key = pd.MultiIndex.from_frame(clones[["patient", "clone"]])
    before, after = (
        mutations.value_counts(["patient", name]).reindex(key, fill_value=0) for name in ("cluster", "clone")
    )
    stated = estimates.groupby(["patient", "clone"])["mutations"].max().reindex(key).astype(float).fillna(before)
    return np.maximum(stated.to_numpy() + after.to_numpy() - before.to_numpy(), 0).astype(int)
