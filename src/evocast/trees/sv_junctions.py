"""Finds each junction in all of a patient's samples, counts its copies in a cancer cell, and groups junctions by them.

The groups give the integer programme its clones and its start.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.trees.regions import Regions, places

SHORTEST_REGION = 10_000  # and how far from a breakpoint its copy number is read
_SAME_WITHIN = 100  # bases
_ASSUMED_DEPTH = 100
_OUTLIERS = 0.02
_FURTHER_COPY = 0.3  # the upper bound on the fitted probability of each extra copy in the founding clone
_MOST_COPIES = 8
_SEEDS = 40


class Junctions(NamedTuple):
    """The measurements of a patient's junctions, with one row per junction and one column per sample."""

    vaf: np.ndarray
    stated: np.ndarray  # copies, from the caller or from a step in copy number; they override the VAF
    depth: np.ndarray
    total: np.ndarray  # copies of the DNA that is joined
    normal: np.ndarray
    regions: np.ndarray  # by junction and end: the region that is joined, or −1

    def take(self, rows: np.ndarray) -> "Junctions":
        return Junctions(*(each[rows] for each in self))

    def copies(self, purity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean copies in a cancer cell, NaN where unknown, and the variance that one copy would have."""
        mixed = self.total + self.normal * (1 - purity) / purity
        copies = np.where(np.isnan(self.stated), self.vaf * mixed, self.stated)
        return copies, np.maximum(mixed - copies, mixed / 4) / self.depth


def junction_numbers(svs: pd.DataFrame) -> np.ndarray:
    """Number one patient's junctions, so that those of different samples match if their ends and strands do."""
    numbers, count = np.empty(len(svs), int), 0
    near: dict[tuple[object, ...], list[tuple[int, int, int, set[str]]]] = {}
    columns = (svs[name] for name in ("sample", "end1", "end2", "chrom1", "chrom2", "strand1", "strand2"))
    for row, (sample, first, second, *kind) in enumerate(zip(*columns, strict=True)):
        matches = [
            (abs(first - one) + abs(second - other), number, samples)
            for shift in (-1, 0, 1)
            for number, one, other, samples in near.get((*kind, first // _SAME_WITHIN + shift), ())
            if max(abs(first - one), abs(second - other)) <= _SAME_WITHIN and sample not in samples
        ]
        if matches:
            _, numbers[row], samples = min(matches)
            samples.add(sample)
        else:
            near.setdefault((*kind, first // _SAME_WITHIN), []).append((count, first, second, {sample}))
            numbers[row], count = count, count + 1
    return numbers


def measure(svs: pd.DataFrame, numbers: np.ndarray, samples: pd.DataFrame, regions: Regions) -> Junctions:
    """Measure each junction in each sample. As in TUSV, a junction that a sample does not list is absent from it."""
    first = svs.iloc[np.unique(numbers, return_index=True)[1]]
    shape, cell = (len(first), len(samples)), (numbers, pd.Index(samples["sample"]).get_indexer(svs["sample"]))
    reads = (svs["alt_count"] + svs["ref_count"]).where(lambda depth: depth > 0)
    vaf, stated, depth = np.zeros(shape), np.zeros(shape), np.full(shape, np.nan)
    vaf[cell], stated[cell] = (svs["alt_count"] / reads).fillna(svs["vaf"]), svs["junction_cn"]
    depth[cell] = reads
    depth = pd.DataFrame(depth).pipe(lambda each: each.fillna(each.median())).fillna(_ASSUMED_DEPTH).to_numpy()

    # Callers disagree on what strands mean, so the side that is joined is taken to be the one with more copies.
    ends = np.column_stack([places(first[f"chrom{side}"], first[f"end{side}"]) for side in "12"])
    sides = regions.holding(ends[:, :, None] + [-SHORTEST_REGION, SHORTEST_REGION])
    known = np.where(regions.precision[:, 0] > 0, regions.copies[:, 0], np.nan)
    around = np.vstack([known, np.full(len(samples), np.nan)])[sides]  # [junction, end, side, sample]
    higher = np.nan_to_num(around, nan=-1).sum(axis=3).argmax(axis=2)
    step = np.abs(around[:, :, 0] - around[:, :, 1])
    stated = np.where(np.isnan(vaf) & np.isnan(stated), _mean_of_ends(np.where(step > 0.1, step, np.nan)), stated)

    single = first[["chrom1", "chrom2"]].isin(["X", "Y"]).mean(axis=1).to_numpy(float)[:, None]
    normal = 2 - single * samples["sex"].eq("male").to_numpy()
    total = _mean_of_ends(np.fmax(around[:, :, 0], around[:, :, 1]))
    total = np.where(np.isnan(total), samples["ploidy"].fillna(2).to_numpy(float) * normal / 2, total.clip(0.5))
    return Junctions(vaf, stated, depth, total, normal, np.take_along_axis(sides, higher[:, :, None], 2)[:, :, 0])


def _mean_of_ends(values: np.ndarray) -> np.ndarray:
    return (np.fmax(values[:, 0], values[:, 1]) + np.fmin(values[:, 0], values[:, 1])) / 2


class Groups(NamedTuple):
    frequency: np.ndarray  # by clone and sample, the founding clone first
    error: np.ndarray
    shares: np.ndarray  # of the junctions
    clone: np.ndarray  # by junction
    score: float  # log-likelihood less half the BIC's penalty


def junction_variance(unit: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The variance from counting noise, plus a relative error of a tenth for uneven detection of junctions."""
    return unit * (copies + 0.02) + (0.1 * copies) ** 2


def _repeats_founder(groups: Groups) -> bool:
    return bool((groups.frequency[1:] > 0.9 * groups.frequency[0]).all(axis=1).any())


def group_junctions(copies: np.ndarray, unit: np.ndarray, room: np.ndarray, pinned: np.ndarray, most: int) -> Groups:
    """Grow a Gaussian mixture while the BIC improves. In `pinned` samples, the founding clone is near one copy.

    A junction of the founding clone may be on several copies, up to its `room`.
    """
    known = ~np.isnan(copies)
    copies, unit = np.nan_to_num(copies), np.nan_to_num(unit, nan=1)
    bounds = np.where(pinned, 0.8, 0.05), np.where(pinned, 1.2, 1.0)
    background = np.log(_OUTLIERS) - (known * np.log(np.maximum(copies, 2))).sum(axis=1)
    penalty = (copies.shape[1] + 1) / 2 * np.log(max(len(copies), 2))

    def densities(means: np.ndarray) -> np.ndarray:
        variance = junction_variance(unit, means[:, None])
        return -0.5 * (known * ((copies - means[:, None]) ** 2 / variance + np.log(2 * np.pi * variance))).sum(axis=2)

    def fit(frequency: np.ndarray, shares: np.ndarray) -> tuple[Groups, np.ndarray]:
        owner = np.append(np.zeros(_MOST_COPIES, int), np.arange(1, len(frequency)))
        times = np.append(np.arange(1, _MOST_COPIES + 1), np.ones(len(frequency) - 1))[:, None]
        further, allowed = _FURTHER_COPY, np.where(times <= np.maximum(room + 0.5, 1), 0, -np.inf)
        members, score = (owner == np.arange(len(frequency))[:, None]).astype(float), -np.inf
        for _ in range(100):
            frequency[0] = frequency[0].clip(*bounds)
            frequency = np.minimum(frequency, frequency[0])
            means = times * frequency[owner]
            prior = shares[owner] * further ** (times[:, 0] - 1) * np.where(owner == 0, 1 - further, 1)
            joint = densities(means) + allowed + np.log(prior)[:, None]
            each = np.logaddexp(np.logaddexp.reduce(joint, axis=0), background)
            chance = np.exp(joint - each)
            weight = chance[:, :, None] * known / junction_variance(unit, means[:, None])
            information = members @ (times**2 * weight.sum(axis=1)) + 1e-6
            if each.sum() < score + 1e-3:
                break
            score, shares = each.sum(), (members @ chance.sum(axis=1) + 0.1) / (chance.sum() + 0.1 * len(members))
            frequency = (members @ (times * (weight * copies).sum(axis=1)) + 1e-6 * frequency) / information
            further = min(
                (((times - 1) * chance).sum() + 0.1) / ((times * chance)[owner == 0].sum() + 1), _FURTHER_COPY
            )
        clone = owner[joint.argmax(axis=0)]
        return Groups(frequency, information**-0.5, shares, clone, score - penalty * len(frequency)), each

    def grown(founder: np.ndarray) -> Groups:
        best, each = fit(founder[None], np.ones(1))
        seeds = copies[np.argsort(copies.sum(axis=1), kind="stable")[:: len(copies) // _SEEDS + 1]]
        while len(best.frequency) < most:
            tried = np.minimum(seeds, best.frequency[0])
            gains = np.logaddexp(densities(tried) + np.log(0.1), each + np.log(0.9)).sum(axis=1)
            starts = (np.vstack([best.frequency, seed]) for seed in tried[np.argsort(-gains, kind="stable")[:3]])
            larger = max((fit(start, np.append(0.9 * best.shares, 0.1)) for start in starts), key=lambda f: f[0].score)
            if larger[0].score <= best.score or _repeats_founder(larger[0]):
                break
            best, each = larger
        return best

    founders = np.where(pinned, 1.0, np.quantile(copies, [0.5, 0.75, 0.95], axis=0).clip(0.05, 1))
    return max(map(grown, np.unique(founders, axis=0)), key=lambda groups: groups.score)
