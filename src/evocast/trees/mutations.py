"""What the reads of single mutations say about a tree."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.copy_number.genotypes import Loci, locus_table
from evocast.trees.events import Placed
from evocast.trees.regions import Regions
from evocast.trees.search import BACKGROUND, Evidence
from evocast.trees.topology import Forest, ancestry


class MutationReads(NamedTuple):
    place: np.ndarray
    clone: np.ndarray  # its number
    alt: np.ndarray  # by mutation and sample
    depth: np.ndarray  # 0 is unknown
    purity: np.ndarray  # by sample

    def take(self, rows: np.ndarray) -> "MutationReads":
        return MutationReads(self.place[rows], self.clone[rows], self.alt[rows], self.depth[rows], self.purity)


def pooled_evidence(clone: np.ndarray, alt: np.ndarray, depth: np.ndarray, per_copy: np.ndarray) -> Evidence:
    """Sum the reads of each clone. They count for less if its mutations differ more than binomial noise would."""
    members = (clone == np.arange(clone.max() + 1)[:, None]).astype(float)
    reads = members @ depth
    mean_per_copy = np.where(reads > 0, members @ (depth * per_copy) / np.maximum(reads, 1), 0.5)
    pooled = Evidence(members @ alt, reads, mean_per_copy.clip(1e-6, 0.999))
    vaf = (pooled.estimate[clone] * per_copy).clip(0, 1)
    informative = depth * vaf * (1 - vaf) >= 1
    pearson = ((alt - depth * vaf)[informative] ** 2 / (depth * vaf * (1 - vaf))[informative]).sum()
    freedom = informative.sum() - np.count_nonzero(members @ informative)
    dispersion = max(pearson / freedom, 1) if freedom else 1
    return Evidence(pooled.alt / dispersion, pooled.depth / dispersion, pooled.per_copy)


def with_per_copy(reads: pd.DataFrame, segments: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """`reads` with `per_copy`: the VAF if all cancer cells had the mutation or, without a purity, if all cells had."""
    table = locus_table(reads, segments, samples).fillna({"normal": 2.0})
    loci = Loci(*(table[name].to_numpy(float) for name in ("total", "major", "ratio", "normal", "ploidy")))
    given = reads["sample"].map(samples.set_index("sample")["purity"]).to_numpy(float)
    purity, vaf = np.nan_to_num(given, nan=1.0), (reads["alt_count"] / reads["depth"]).to_numpy()
    by_clone, weight = [reads["sample"], reads["clone"]], reads["depth"]
    for _ in range(4):  # a missing purity is taken to be the frequency of the sample's largest clone
        copies = loci.tumour_copies(purity)
        mixed = purity * copies + (1 - purity) * loci.normal
        most = np.where(np.isnan(loci.major), copies - (copies.round() == 2), loci.major).round()
        per_cell = np.clip((vaf * mixed / purity).round(), 1, np.maximum(most, 1)) / mixed
        frequency = reads["alt_count"].groupby(by_clone).sum() / (weight * per_cell).groupby(by_clone).sum()
        largest = reads["sample"].map(frequency.groupby("sample").max()).clip(0.05, 1)
        purity = np.where(np.isnan(given), largest, given)
    return reads.assign(per_copy=per_cell * np.nan_to_num(given, nan=1.0), purity=purity)


def clone_log_likelihoods(reads: MutationReads, regions: Regions, forest: Forest, events: Placed) -> np.ndarray:
    """By mutation and clone. A mutation may lie on either allele, before or after each event at or below its clone."""
    lineage, ccf, purity = ancestry(forest.trees[:1])[0], forest.ccf, reads.purity
    scores = np.empty((len(reads.place), len(ccf)))
    for region, rows in pd.Series(reads.place).groupby(regions.holding(reads.place)).indices.items():
        clones, changes = (events.clone[region], events.change[region]) if region >= 0 else ([], [])
        present = [(clone, change) for clone, change in zip(clones, changes, strict=True) if clone >= 0]
        total = 2 + sum(ccf[clone] * change.sum() for clone, change in present)
        for own in range(len(ccf)):
            later = [(clone, change) for clone, change in present if lineage[clone, own]]
            # A mutation that the trunk lost would not have been called.
            shifts = [{0, *change[(change > 0) | (clone != own)]} for clone, change in later]
            gained = np.array(list(product(*shifts)), float) @ ccf[[clone for clone, _ in later]]
            vaf = purity * (ccf[own] + gained) / np.maximum(purity * total + 2 * (1 - purity), 1e-6)
            vaf = vaf.clip(BACKGROUND, 0.99)
            ways = reads.alt[rows] @ np.log(vaf).T + (reads.depth[rows] - reads.alt[rows]) @ np.log1p(-vaf).T
            scores[rows, own] = np.logaddexp.reduce(ways, axis=1) - np.log(len(vaf))
    return scores
