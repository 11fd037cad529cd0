"""Clones, their copy numbers and a tree, from structural variants and segments: the job of TUSV."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.data.cohort import Cohort
from evocast.data.trees import Trees
from evocast.parallel import forked_map
from evocast.trees import sv_junctions
from evocast.trees.drivers import driver_breakpoints, driver_genes, driver_labels
from evocast.trees.patient import Fit, PatientClusters, fit_clusters, refine_fit
from evocast.trees.regions import COPY_NUMBER_ERROR, Profiles, Regions
from evocast.trees.search import Evidence
from evocast.trees.sv_junctions import SHORTEST_REGION, Groups, Junctions, group_junctions, junction_variance
from evocast.trees.sv_programme import Copies, Problem, best_copies, best_shares, first_carriers
from evocast.trees.tables import PatientTree, tree_rows, tree_tables
from evocast.trees.topology import Forest, ancestry, clone_fractions

_ROUNDS = 4
_SETTLED = 0.02  # the largest change in a clone's share that ends the rounds
_ENDS = ["chrom1", "end1", "strand1", "chrom2", "end2", "strand2", "sv_type", "name"]


@dataclass(frozen=True)
class SvSettings:
    max_clones: int = 8
    node_limit: int = 200
    copy_number_error: float = COPY_NUMBER_ERROR


class _PatientResult(NamedTuple):
    tree: PatientTree
    junctions: pd.DataFrame
    stopped: int


def build_sv_trees(
    cohort: Cohort,
    settings: SvSettings = SvSettings(),
    drivers: Sequence[str] | None = None,
    genes: pd.DataFrame | None = None,
    *,
    threads: int = 1,
) -> Trees:
    """Find each patient's clones, their copy numbers and a tree, from structural variants and segments.

    Parameters
    ----------
    cohort
        Only the samples in which structural variants were looked for are used.
    settings
        The largest number of clones, the solver's node limit, and the standard error of a segment's copy number.
    drivers, genes
        The genes to name on the trees, and the coordinates of genes, indexed by symbol.
    threads
        The number of cores to use. It does not change the result.

    Returns
    -------
    Trees
        A networkx graph for each patient, and the same trees as tables.
    """
    svs, samples = cohort.svs, cohort.samples
    samples = samples[samples["svs_called"].eq(True) | samples["sample"].isin(svs["sample"])]
    by_sample, segments = samples.set_index("sample"), cohort.segments
    segments = segments[segments["sample"].isin(samples["sample"])]
    profiles = Profiles(segments, by_sample["purity"], by_sample["ploidy"], settings.copy_number_error)
    rows = svs.groupby(svs["sample"].map(by_sample["patient"])).indices
    patients = {patient: own.sort_values("sample") for patient, own in samples.groupby("patient")}

    def build(patient: str) -> _PatientResult:
        regions = profiles.regions(list(patients[patient]["sample"]), SHORTEST_REGION)
        return _patient_tree(svs.iloc[rows.get(patient, [])], patients[patient], regions, settings)

    results = dict(zip(patients, forked_map(build, list(patients), threads, svs.size), strict=True))
    trees = tree_tables([tree_rows(patient, result.tree) for patient, result in results.items()])
    junctions = _stacked({name: each.junctions for name, each in results.items()}, [*_ENDS, "clone", "copies"])
    counts = junctions.dropna(subset="clone").astype({"clone": int}).value_counts(["patient", "clone"])
    key = pd.MultiIndex.from_frame(trees.clones[["patient", "clone"]])
    trees.clones.insert(5, "sv", counts.reindex(key, fill_value=0).to_numpy(int))
    if len(junctions) and (genes := driver_genes(cohort, drivers, genes)) is not None:
        trees.clones["drivers"] = driver_labels(trees.clones, driver_breakpoints(junctions, genes), trees.events, genes)

    counted = svs["sample"][svs["junction_cn"].isna() & svs[["alt_count", "vaf"]].notna().any(axis=1)]
    without_purity = by_sample.index[by_sample["purity"].isna()].intersection(counted)
    # The clones' sizes relative to the founder survive a wrong purity, but their share of all cells does not.
    trees.fractions.loc[trees.fractions["sample"].isin(without_purity), "cellular_prevalence"] = np.nan
    columns = ["clone", "chromosome", "start", "end", "total_cn"]
    copy_numbers = _stacked({name: _copy_numbers(each.tree) for name, each in results.items()}, columns)
    notes = {"at_node_limit": sum(each.stopped for each in results.values()), "without_purity": list(without_purity)}
    return replace(trees, variants=junctions, copy_numbers=copy_numbers, notes=notes)


def _stacked(tables: dict[str, pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table.assign(patient=patient) for patient, table in tables.items() if len(table)]
    return pd.concat(filled or [pd.DataFrame()], ignore_index=True).reindex(columns=["patient", *columns])


def _copy_numbers(tree: PatientTree) -> pd.DataFrame:
    clone, region = np.indices((tree.copies.shape[1], len(tree.regions))).reshape(2, -1)
    start, end = tree.regions.start[region], tree.regions.end[region]
    place = {"chromosome": start >> 32, "start": start & 0xFFFFFFFF, "end": end & 0xFFFFFFFF}
    return pd.DataFrame({"clone": clone + 1, **place, "total_cn": tree.copies[region, clone, 0]})


def _patient_tree(svs: pd.DataFrame, samples: pd.DataFrame, regions: Regions, settings: SvSettings) -> _PatientResult:
    numbers = sv_junctions.junction_numbers(svs)
    listed = sv_junctions.measure(svs, numbers, samples, regions)
    measured = np.nansum(listed.copies(np.ones(len(samples)))[0], axis=1) > 0
    junctions, purity = listed.take(measured), samples["purity"].to_numpy(float)
    groups, seen, unit, regions, purity = _grouped(junctions, regions, purity, settings.max_clones)
    error = groups.error[:, 0] if len(samples) == 1 else None
    evidence = Evidence.of_estimates(np.where(groups.error < 1, groups.frequency, np.nan), groups.error)
    evidence.alt[0], evidence.depth[0] = 5e5, 1e6  # the founding clone is in every cancer cell
    clusters = PatientClusters(np.arange(len(groups.shares)) + 1, evidence, np.ones(len(samples)), error)
    fit, _ = refine_fit(fit_clusters(clusters, regions), regions, None, settings.max_clones)
    forest, copies, stopped = _unmixed(fit, groups, seen, unit, junctions.regions, regions, settings.node_limit)

    # A clone that ends up with nothing of its own is part of its parent.
    tree = forest.trees[0]
    profile = np.vstack(copies)
    kept = (tree < 0) | (profile != profile[:, tree]).any(axis=0)
    order = np.flatnonzero(kept)[np.argsort(-forest.ccf[kept].mean(axis=1).round(4), kind="stable")]
    forest, copies = forest.of_clones(order), Copies(*(each[:, order] for each in copies))

    table = svs.iloc[np.unique(numbers, return_index=True)[1]][_ENDS].reset_index(drop=True)
    table["clone"], table["copies"] = np.nan if measured.any() else 1.0, None
    table.loc[measured, "clone"] = first_carriers(copies.junctions, forest.trees[0]) + 1
    table.loc[measured, "copies"] = ["|".join(map(str, row)) for row in copies.junctions]
    totals = replace(regions, precision=regions.precision * [[1], [0]])
    fit = replace(
        fit,
        clusters=replace(fit.clusters.take(order), numbers=np.arange(len(order)) + 1),
        forest=forest,
        events=fit.events._replace(support=np.full(copies.segments.shape, np.nan)),
    )
    status = "ok" if measured.any() or svs.empty else "no_frequencies"
    result = PatientTree(fit, list(samples["sample"]), purity, totals, copies.segments[:, :, None] * [1, 0], status)
    return _PatientResult(result, table, stopped)


def _grouped(
    junctions: Junctions, regions: Regions, given: np.ndarray, most: int
) -> tuple[Groups, np.ndarray, np.ndarray, Regions, np.ndarray]:
    """Cluster the junctions, and scale everything so that the founding clone is in every cancer cell.

    Returns the groups, the junctions' copies and their unit variances, the regions, and each sample's purity.
    """
    pinned, purity = ~np.isnan(given), np.nan_to_num(given, nan=1.0)
    if not len(junctions.vaf):
        empty = Groups(np.ones((1, len(given))), np.full((1, len(given)), 0.01), np.ones(1), np.empty(0, int), 0)
        return empty, *junctions.copies(purity), regions, given
    counted = (np.isnan(junctions.stated) & (junctions.vaf > 0)).any(axis=0)
    # A VAF cannot show more copies of a junction than there are of its DNA. A caller's count can.
    room = np.where(np.isnan(junctions.stated), junctions.total, np.inf).max(axis=1)
    groups = group_junctions(*(copies := junctions.copies(purity)), room, pinned, most)
    if (guessed := counted & ~pinned).any():
        purity = np.where(guessed, _implied_purity(junctions, groups), purity)
        groups = group_junctions(*(copies := junctions.copies(purity)), room, pinned | guessed, most)
    scale = groups.frequency[0]
    # Stated copies well under one, with no purity, are of the whole sample, as TUSV's input has them.
    diluted = np.where(~counted & ~pinned & (scale < 0.9), scale, 1)
    normal = np.array([[2], [1]])
    unmixed = (normal + (regions.copies - normal) / diluted).clip(0)
    regions = replace(regions, copies=unmixed, precision=regions.precision * diluted**2)
    groups = groups._replace(frequency=groups.frequency / scale, error=groups.error / scale)
    known = np.where(counted | pinned, purity, np.where(diluted < 1, diluted, np.nan))
    return groups, copies[0] / scale, copies[1] / scale, regions, known


def _implied_purity(junctions: Junctions, groups: Groups) -> np.ndarray:
    """Infer the purity p from a fit at purity 1, where one clonal copy appears as p·C / (p·C + 2(1 − p)) copies."""
    seeming, total = groups.frequency[0], np.median(junctions.total, axis=0)
    return np.asarray(2 * seeming / (total * (1 - seeming) + 2 * seeming)).clip(0.05, 1)


def _unmixed(
    fit: Fit, groups: Groups, seen: np.ndarray, unit: np.ndarray, ends: np.ndarray, regions: Regions, node_limit: int
) -> tuple[Forest, Copies, int]:
    """Alternate the two programmes, from the junctions' groups and the events that the tree search placed."""
    tree = fit.forest.trees[0]
    lineage = ancestry(tree[None])[0]
    copies = Copies(fit.events.copies(regions, tree).sum(axis=2), lineage[:, groups.clone].T.astype(int))
    if not len(seen):
        return fit.forest, copies, 0
    junction, end = np.nonzero(ends >= 0)
    needed = np.zeros_like(copies.segments)
    np.maximum.at(needed, ends[junction, end], copies.junctions[junction])
    copies = copies._replace(segments=np.maximum(copies.segments, (needed @ lineage) > 0))
    weight = np.nan_to_num(np.sqrt(2 / junction_variance(unit, np.maximum(seen, 0.1))))
    sizes = np.bincount(groups.clone, minlength=len(tree)) + 0.5
    segments = regions.copies[:, 0], np.sqrt(2 * regions.precision[:, 0])
    problem = Problem(
        tree, -np.log(sizes / sizes.sum()), regions.usual[0], *segments, np.nan_to_num(seen), weight, ends
    )
    shares = np.column_stack([clone_fractions(tree[None], ccf)[0] for ccf in fit.forest.ccf.T])
    for _ in range(_ROUNDS):
        copies, stopped = best_copies(problem, copies, shares, node_limit)
        before, shares = shares, best_shares(problem, copies, shares) if len(tree) > 1 else shares
        if np.abs(shares - before).max() < _SETTLED:
            break
    return replace(fit.forest, ccf=(lineage.T @ shares / shares.sum(axis=0)).clip(0, 1)), copies, stopped
