"""Builds one patient's tree of mutation clusters and copy-number events, as Canopy does."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evocast.trees.events import Placed, no_events, place_events
from evocast.trees.mutations import MutationReads, clone_log_likelihoods
from evocast.trees.regions import Regions
from evocast.trees.search import Evidence, Found, fit_frequencies, search_trees
from evocast.trees.topology import MOST_CLONES, Forest, most_typical, one_sample_forest

MOST_SEARCHED = 100  # clones of one patient
_KEPT_WEIGHT = 0.999
_RESCORED = 50  # trees on which the events are placed, to tell them apart
_CANDIDATES = 30
_NARROW = 15  # partial trees that a quick search keeps
_FEWEST_CHROMOSOMES = 3  # with an event, for a clone that has no mutations
_MOST_ADDED = 5
_SYSTEMATIC_ERROR = 0.1  # in a CCF, from purity and copy number: more mutations do not shrink it
_LARGEST_MOVE = 0.3


@dataclass(frozen=True)
class PatientClusters:
    numbers: np.ndarray
    evidence: Evidence
    purity: np.ndarray  # by sample; where it is NaN, frequencies are shares of all cells and not of cancer cells
    error: np.ndarray | None = None  # by clone, if the CCFs are estimates from one sample
    outside: float = 0.0  # the share of that sample's cells, outside the largest clone, in which others may have arisen
    last_number: int = 0  # of any that were taken out

    def take(self, clones: np.ndarray) -> "PatientClusters":
        error = None if self.error is None else self.error[clones]
        numbers, evidence = self.numbers[clones], self.evidence.take(clones)
        return replace(self, numbers=numbers, evidence=evidence, error=error, last_number=self.numbers.max())

    def adding(self, frequency: np.ndarray, error: np.ndarray) -> "PatientClusters":
        more = Evidence.of_estimates(frequency[None], error[None])
        return PatientClusters(
            np.append(self.numbers, max(self.numbers.max(), self.last_number) + 1),
            Evidence(*map(np.vstack, zip(self.evidence, more, strict=True))),
            self.purity,
            None if self.error is None else np.append(self.error, error),
        )


@dataclass(frozen=True)
class Fit:
    """A patient's clusters on their trees."""

    clusters: PatientClusters
    forest: Forest
    scale: np.ndarray  # by sample, the frequency that is a CCF of 1
    events: Placed
    cost: float

    @cached_property
    def observed(self) -> np.ndarray:
        """The CCF of each clone and sample before fitting to a tree, or NaN where there are no read counts."""
        evidence = self.clusters.evidence
        return np.where(evidence.depth > 0, np.minimum(evidence.estimate, 1) / self.scale, np.nan)

    @cached_property
    def error(self) -> np.ndarray:
        """The standard error of `observed`."""
        return self.clusters.evidence.error / self.scale

    @cached_property
    def moves(self) -> np.ndarray:
        """By clone and sample, how far the tree moves the CCF."""
        return np.abs(self.forest.ccf - self.observed)

    @property
    def fits(self) -> np.ndarray:
        """By clone, whether the tree leaves its CCF within the noise in every sample."""
        allowed = np.minimum(_SYSTEMATIC_ERROR + 2 * self.error, _LARGEST_MOVE)
        return np.asarray(~(self.moves > allowed).any(axis=1))


def refine_fit(
    fit: Fit, regions: Regions, reads: MutationReads | None, most_clones: int = MOST_SEARCHED
) -> tuple[Fit, np.ndarray | None]:
    """Add the clones that only copy number shows, and reassign any mutations whose `reads` allow it."""
    # Fractional copies from log2 ratios are as likely to be an error in purity or ploidy as a clone.
    for _ in range(0 if regions.from_ratio else min(_MOST_ADDED, most_clones - len(fit.clusters.numbers))):
        if not (larger := _with_copy_number_clone(fit, regions)):
            break
        fit = larger
    return _place_mutations(fit, regions, reads) if reads and regions.allelic.any() else (fit, None)


def weighted_forest(found: Found, evidence: Evidence) -> Forest:
    """Weight the trees. The one shown is the most typical of the best, with fewest cells where none were counted."""
    order = np.argsort(-found.log_weight.round(6), kind="stable")
    weights = np.exp(found.log_weight[order] - found.log_weight.max())
    kept = np.cumsum(weights) - weights < _KEPT_WEIGHT * weights.sum()
    trees, weights, cost = found.trees[order[kept]], weights[kept], found.cost[order[kept]]
    eligible = cost <= cost.min() + 1
    if (unknown := evidence.depth == 0).any():
        unseen = (fit_frequencies(trees, evidence)[0] * unknown).sum(axis=(1, 2))
        eligible &= unseen <= unseen[eligible].min() + 0.05
    first = most_typical(trees, weights, eligible)
    return Forest.showing(first, trees, weights, fit_frequencies(trees[[first]], evidence)[0][0], found.complete)


def fit_clusters(clusters: PatientClusters, regions: Regions) -> Fit:
    """The trees of these clusters, with the copy-number events placed on the one shown."""
    evidence, cost = clusters.evidence, 0.0

    def placed(tree: np.ndarray, frequency: np.ndarray) -> Placed:
        ccf = frequency / _scale(clusters, tree, frequency)
        return place_events(regions, tree, ccf, Forest(tree[None], np.ones(1), ccf).founder)

    if clusters.error is not None and len(clusters.numbers) <= MOST_CLONES:
        forest = one_sample_forest(evidence.estimate[:, 0].round(9), clusters.error, clusters.outside)
    else:
        found = search_trees(evidence)
        cost = found.cost[0]
        if len(regions) and 1 < len(near := np.flatnonzero(found.cost < cost + 20)) <= _RESCORED:
            trees = found.trees[near]
            fitted = fit_frequencies(trees, evidence)[0]
            extra = np.array([placed(*each).total_cost for each in zip(trees, fitted, strict=True)])
            found = Found(trees, found.cost[near] + extra, found.log_weight[near] - extra, found.complete)
            cost = (found.cost - extra)[found.cost.argmin()]
        forest = weighted_forest(found, evidence)
    scale, events = _scale(clusters, forest.trees[0], forest.ccf), placed(forest.trees[0], forest.ccf)
    return Fit(clusters, replace(forest, ccf=forest.ccf / scale), scale, events, cost + events.total_cost)


def quick_fit(clusters: PatientClusters) -> Fit:
    """The best tree of a narrow search, without copy number. It is enough to tell whether any tree fits."""
    found = search_trees(clusters.evidence, _NARROW)
    tree, frequency = found.trees[:1], fit_frequencies(found.trees[:1], clusters.evidence)[0][0]
    scale = _scale(clusters, tree[0], frequency)
    return Fit(clusters, Forest(tree, np.ones(1), frequency / scale), scale, no_events(len(frequency)), found.cost[0])


def _scale(clusters: PatientClusters, tree: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """By sample, the frequency that is a CCF of 1."""
    return np.where(np.isnan(clusters.purity), np.maximum(frequency[tree < 0].sum(axis=0), 1e-9), 1)


def _with_copy_number_clone(fit: Fit, regions: Regions) -> Fit | None:
    """The fit with one more clone, seen in copy number alone, if the BIC is for it."""
    forest, total, precision = fit.forest, regions.copies[:, 0], regions.precision[:, 0]
    tree, new = np.append(forest.trees[0], forest.founder), len(forest.ccf)

    def trial(ccf: np.ndarray) -> Placed:
        return place_events(regions, tree, np.vstack([forest.ccf, ccf]), forest.founder)

    poor = np.flatnonzero(fit.events.cost > 4)
    if len(poor) < _FEWEST_CHROMOSOMES:
        return None
    # A region suggests a clone that gained a copy over its lowest whole number, or lost one from its highest.
    seen = np.where(precision[poor] > 0, total[poor], np.nan)
    gained = seen - np.floor(np.nanmin(seen, axis=1, keepdims=True) + 0.15)
    lost = np.ceil(np.nanmax(seen, axis=1, keepdims=True) - 0.15) - seen
    suggested = np.nan_to_num(np.vstack([gained, lost])).clip(0, 1)
    _, first, votes = np.unique(suggested.round(1), axis=0, return_index=True, return_counts=True)
    ccf = min(suggested[first[np.argsort(-votes, kind="stable")[:_CANDIDATES]]], key=lambda c: trial(c).total_cost)
    for _ in range(3):
        events = trial(ccf)
        steps = events.change.sum(axis=2)
        own = (steps * (events.clone == new)).sum(axis=1)[:, None]
        left = total - 2 - np.einsum("re,res->rs", steps, np.vstack([forest.ccf, ccf])[events.clone])
        information = (precision * own**2).sum(axis=0)
        ccf = (ccf + (precision * own * left).sum(axis=0) / np.maximum(information, 1e-9)).clip(0, 1)
    if not information.any():
        return None
    frequency = np.where(information > 0, ccf, np.nan) * fit.scale
    # The errors of one sample's segments go together, so many of them do not pin a frequency down.
    error = np.sqrt(1 / (information + 1e-9) + 0.25 / np.maximum(precision.max(axis=0), 1))
    larger = fit_clusters(fit.clusters.adding(frequency, fit.scale * error), regions)
    chromosomes = np.unique(regions.start[(larger.events.clone == new).any(axis=1)] >> 32)
    penalty = (len(ccf) + 1) / 2 * np.log(np.count_nonzero(regions.precision))
    return larger if len(chromosomes) >= _FEWEST_CHROMOSOMES and larger.cost < fit.cost - penalty else None


def _place_mutations(fit: Fit, regions: Regions, reads: MutationReads) -> tuple[Fit, np.ndarray | None]:
    """A subclonal gain or loss shifts the VAF of earlier mutations, which may then pass for a clone of their own."""
    numbers, region = fit.clusters.numbers, regions.holding(reads.place)
    shifted = np.append(regions.allelic & (fit.events.clone[:, 1:] >= 0).any(axis=1), False)[region]
    shifted &= reads.depth.any(axis=1)
    purity = np.where(np.isnan(fit.clusters.purity), fit.scale, reads.purity)
    if not shifted.any() or np.isnan(purity).any():
        return fit, None
    before = np.argmax(reads.clone[:, None] == numbers, axis=1)
    sizes, unshifted = (np.bincount(each, minlength=len(numbers)) for each in (before, before[~shifted]))
    scores = clone_log_likelihoods(reads._replace(purity=purity), regions, fit.forest, fit.events)
    scores += np.log(unshifted + 0.5)
    after = np.where(shifted, scores.argmax(axis=1), before)
    false = 3 * np.bincount(before[after == before], minlength=len(numbers)) < sizes
    false[[fit.forest.founder, *fit.events.clone[fit.events.clone >= 0]]] = False
    if false.any():
        after = np.where(false[after], np.where(false, -np.inf, scores).argmax(axis=1), after)
        fit = fit_clusters(fit.clusters.take(~false), regions)
    return fit, numbers[after]
