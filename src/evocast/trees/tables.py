"""The tables that describe a cohort's trees, whichever kind of variant they were built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.data.trees import Trees
from evocast.trees.patient import Fit
from evocast.trees.regions import Regions
from evocast.trees.topology import ancestry, clone_fractions, edge_support

_CLONES = [
    *("patient", "clone", "parent", "ccf", "clone_fraction", "support", "trees", "certain_ancestors"),
    *("parents", "weights", "cna", "samples", "all_trees_listed", "status", "drivers", "misfit", "fits"),
]
_FRACTIONS = ["patient", "clone", "sample", "ccf", "clone_fraction", "cellular_prevalence", "observed_ccf"]
_EVENTS = [
    "patient",
    "clone",
    "chromosome",
    "start",
    "end",
    "change",
    "total_cn",
    "major_cn",
    "minor_cn",
    "support",
    "usual_cn",
]


@dataclass(frozen=True)
class PatientTree:
    """One patient's result."""

    fit: Fit
    samples: Sequence[str]
    purity: np.ndarray  # by sample
    regions: Regions
    copies: np.ndarray  # [region, clone, allele]; without alleles, all copies are the first's
    status: str = "ok"
    whole: Fit | None = None  # the fit of all the clusters
    set_aside: Sequence[int] | np.ndarray = ()  # the numbers of those that fit no tree


class TreeRows(NamedTuple):
    """One patient's rows of each table."""

    clones: list[tuple[Any, ...]]
    fractions: list[tuple[Any, ...]]
    alternatives: list[tuple[Any, ...]]
    events: list[dict[str, Any]]  # as columns
    set_aside: list[tuple[Any, ...]]


def tree_rows(patient: str, tree: PatientTree) -> TreeRows:
    """They are far smaller than the fit, so a worker hands back only these."""
    rows = TreeRows([], [], [], [], [])
    forest, names = tree.fit.forest, np.append(tree.fit.clusters.numbers, 0)
    lineage, pooled = ancestry(forest.trees), forest.ccf.mean(axis=1)
    order = np.lexsort((names[:-1], lineage[0].sum(axis=1), -pooled.round(6)))
    certain = lineage.all(axis=0) & ~np.eye(len(order), dtype=bool)
    support = edge_support(forest.trees, forest.weights)[0]
    if tree.status != "ok":
        certain[:], support[:] = False, np.nan
    own = np.column_stack([clone_fractions(forest.trees[:1], ccf)[0] for ccf in (pooled, *forest.ccf.T)])
    weights = forest.weights.tolist() if np.ptp(forest.weights) > 1e-9 else None
    observed, misfit, fits = tree.fit.observed, np.fmax.reduce(tree.fit.moves, axis=1), tree.fit.fits
    if with_segments := len(tree.regions):
        rows.events.append(changes := _events(tree))
        changes["patient"] = np.full(len(changes["clone"]), patient, object)
    for k in order:
        parents = names[forest.trees[:, k]].tolist()
        ancestors = "|".join(map(str, names[order[certain[k, order]]].tolist()))
        cna = np.count_nonzero(changes["clone"] == names[k]) if with_segments else np.nan
        shown = (parents[0], pooled[k], own[k, 0], support[k], len(parents), ancestors, parents, weights, cna)
        about = (len(tree.samples), forest.complete, tree.status, "", misfit[k], fits[k])
        rows.clones.append((patient, names[k], *shown, *about))
        ccf, share = np.where(np.isnan(observed[k]), np.nan, [forest.ccf[k], own[k, 1:]])
        values = zip(tree.samples, ccf, share, ccf * tree.purity, observed[k], strict=True)
        rows.fractions.extend((patient, names[k], *each) for each in values)
    for number, parents in enumerate(forest.trees if tree.status == "ok" else ()):
        edges = " ".join(f"{names[parents[k]]}>{names[k]}" for k in order)
        rows.alternatives.append((patient, number + 1, forest.weights[number], edges))
    if len(tree.set_aside) and (whole := tree.whole):
        for k in np.flatnonzero(np.isin(whole.clusters.numbers, tree.set_aside)):
            forced = zip(tree.samples, whole.observed[k], whole.forest.ccf[k], strict=True)
            rows.set_aside.extend((patient, whole.clusters.numbers[k], *each) for each in forced)
    return rows


def tree_tables(patients: Sequence[TreeRows]) -> Trees:
    """The trees as tables, without drivers or counts of variants."""
    clones, fractions, alternatives, events, set_aside = (
        [row for patient in patients for row in getattr(patient, name)] for name in TreeRows._fields
    )
    joined = {name: np.concatenate([each[name] for each in events] or [np.empty(0, int)]) for name in _EVENTS}
    joined["patient"] = joined["patient"].astype(object)
    return Trees(
        pd.DataFrame(clones, columns=_CLONES).round(4),
        pd.DataFrame(fractions, columns=_FRACTIONS).round(6),
        pd.DataFrame(alternatives, columns=["patient", "tree", "support", "edges"]).round(6),
        pd.DataFrame(joined).astype({"chromosome": str}).round(3),
        pd.DataFrame(set_aside, columns=["patient", "clone", "sample", "observed_ccf", "forced_ccf"]).round(4),
    )


def _events(tree: PatientTree) -> dict[str, Any]:
    """Neighbouring regions in which a clone differs from its parent in the same way are one event."""
    regions, allelic = tree.regions, tree.regions.allelic
    normal = np.where(allelic[:, None], [1, 1], [2, 0])[:, None]
    change = tree.copies - np.concatenate([tree.copies, normal], axis=1)[:, tree.fit.forest.trees[0]]
    clone, region = np.nonzero(change.any(axis=2).T)
    after, step, chromosome = tree.copies[region, clone], change[region, clone], regions.start[region] >> 32
    marks = np.column_stack([clone, chromosome, region - np.arange(len(region)), after, step])
    first = np.flatnonzero(np.diff(marks, axis=0, prepend=-1).any(axis=1))
    last = np.append(first[1:], len(region))[: len(first)] - 1
    alleles = np.where(allelic[region[first], None], np.sort(after[first]), np.nan)
    return {
        "clone": tree.fit.clusters.numbers[clone[first]],
        "chromosome": chromosome[first],
        "start": regions.start[region[first]] & 0xFFFFFFFF,
        "end": regions.end[region[last]] & 0xFFFFFFFF,
        "change": step[first].sum(axis=1),
        "total_cn": after[first].sum(axis=1),
        "major_cn": alleles[:, 1],
        "minor_cn": alleles[:, 0],
        "support": np.add.reduceat(tree.fit.events.support[region, clone], first) / (last - first + 1),
        "usual_cn": np.full(len(first), max(regions.usual[0], 2) if len(first) else 2),
    }
