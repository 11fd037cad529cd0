"""Finds the clones of one tumour, with its purity where that is missing or wrong."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evocast.clones.likelihood import FIRST_CLONAL, GRID
from evocast.clones.mixture import CLONAL, GAP, TAIL, Mixture, clone_likelihoods, fit_mixture
from evocast.clones.reads import ClusterSettings, Reads, Sample
from evocast.clones.summary import SampleClones, Scale, summarise_clones
from evocast.clones.tail import tail_likelihoods

_LEAST_PURITY = 0.05
_LEAST_FOUNDING_SHARE = 0.15
_FEWEST_FOR_TAIL = 100  # fitted mutations
_FEWEST_IN_TAIL = 30
# Times the root of its size, the log-likelihood by which a tail must win. Where the reads fit both, the clones stand.
_TAIL_MARGIN = 0.4
_MOST_MARGIN = 7.0
_HOPELESS = 10.0  # a first tail that is behind by more is not refined
_UNSEEN_MUTATIONS = 4  # a mutation is in no fitted clone as often as if the tumour had this many more, at any CCF


def cluster_tumour(sample: Sample, settings: ClusterSettings) -> SampleClones:
    """Fit clones to the mutations marked `fitted`, then assign every mutation to one, or to the tail."""
    reads = sample.reads
    fit, source = fit_tumour(sample, settings)
    joint = np.empty((len(fit.mixture.points) + 2, len(sample.fitted)))
    joint[:, sample.fitted] = fit.likelihoods(*fit.grids)
    joint[:, ~sample.fitted] = fit.likelihoods(*fit.grids_of(reads.take(~sample.fitted), settings.precision))
    if (unknown_sex := np.isnan(reads.loci.normal)).any():
        joint[:, unknown_sex] += fit.likelihoods(*fit.grids_of(reads.take(unknown_sex).as_male(), settings.precision))
    joint, (if_clonal, if_subclonal) = joint[:-2], joint[-2:]

    scale, points = Scale(fit.purity, source, fit.peak), fit.mixture.points
    ccf = GRID[points[points != TAIL]] / fit.peak
    # Reads that no clone can explain go to the nearest.
    joint[np.abs(ccf[:, None] - scale.mutant_copies(reads)).argmin(axis=0), np.arange(len(reads.alt))] += 1e-200
    clone = joint.argmax(axis=0)
    kept = np.union1d([0], clone)
    clonal = (joint[0] + if_clonal) / (joint.sum(axis=0) + if_clonal + if_subclonal)
    subclones = joint[kept[1:]] + 1e-300
    probability = np.vstack([clonal, (1 - clonal) * subclones / subclones.sum(axis=0)])
    clone = np.where(points[clone] == TAIL, -1, np.searchsorted(kept, clone))
    found = summarise_clones(reads, scale, ccf[kept[kept < len(ccf)]], probability, settings.precision, clone)
    return replace(found, tail_tested=fit.grids[0].shape[1] >= _FEWEST_FOR_TAIL)


class Fit(NamedTuple):
    purity: float
    grids: tuple[np.ndarray, np.ndarray]
    mixture: Mixture
    penalised_score: float
    tail: int | None = None  # the number of its ends, if the mixture has a neutral tail

    @property
    def peak(self) -> float:
        return float(GRID[self.mixture.points[0]])

    @property
    def shares(self) -> np.ndarray:
        """The fraction of the mutations in each clone."""
        return np.append(self.mixture.weights[1:3].sum(), self.mixture.weights[3:])

    def grids_of(self, reads: Reads, precision: float) -> tuple[np.ndarray, np.ndarray]:
        """The likelihood grids of mutations other than the fitted ones."""
        single, early = reads.grids(self.purity, precision)
        if self.tail is None:
            return single, early
        return np.vstack([single, tail_likelihoods(reads, single, self.purity, precision)[self.tail]]), early

    def likelihoods(self, single: np.ndarray, early: np.ndarray) -> np.ndarray:
        """`clone_likelihoods`, then a row each for a clonal and a subclonal mutation outside the fitted clones."""
        peak, weight = self.mixture.points[0], (0.01 + _UNSEEN_MUTATIONS / self.grids[0].shape[1]) / 2
        clonal = weight * (single[peak] + early[peak - FIRST_CLONAL]) / 2
        subclonal = weight * single[: peak - GAP].mean(axis=0)
        return np.vstack([clone_likelihoods(single, early, self.mixture), clonal, subclonal])


def fit_tumour(sample: Sample, settings: ClusterSettings) -> tuple[Fit, str]:
    """The mixture of the `fitted` mutations, and the source of its purity."""
    reads = sample.reads.take(sample.fitted)
    if math.isnan(sample.purity) and not math.isnan(sample.likely_purity):
        fit, source = _lower_purity(reads, sample.likely_purity, settings), "estimated"
    else:
        fit, source = fit_with_purity(reads, sample.purity, settings)
    return _with_tail(fit, reads, settings), source


def fit_at_purity(reads: Reads, purity: float, settings: ClusterSettings) -> Fit:
    purity = min(max(purity, _LEAST_PURITY), 1.0)
    return _fit_grids(purity, reads.grids(purity, settings.precision), settings)


def _fit_grids(purity: float, grids: tuple[np.ndarray, np.ndarray], settings: ClusterSettings) -> Fit:
    penalty = math.log(grids[0].shape[1])  # BIC: a clone adds a place and a weight
    mixture = fit_mixture(*grids, settings.most_clones(), penalty)
    return Fit(purity, grids, mixture, mixture.score - penalty * len(mixture.points))


def _with_tail(fit: Fit, reads: Reads, settings: ClusterSettings) -> Fit:
    """The fit with a neutral tail if that is better, where there are mutations enough. A tail costs as a clone does."""
    low = GRID[fit.mixture.points] < fit.peak / 2
    if len(reads.alt) < _FEWEST_FOR_TAIL or fit.shares[low].sum() * len(reads.alt) < _FEWEST_IN_TAIL:
        return fit
    single, early = fit.grids
    tails = tail_likelihoods(reads, single, fit.purity, settings.precision)
    # The ends are fitted in place of however many of the lowest clones is best, and again beside the clones then found.
    clones = np.arange(len(low))
    swaps = [_best_tail(fit, clones >= first, tails) for first in range(1, int(low.argmax()) + 1)]
    ends = max(swaps)[1]
    tried = _fit_grids(fit.purity, (np.vstack([single, tails[ends]]), early), settings)._replace(tail=ends)
    points = tried.mixture.points
    better = _best_tail(tried, (points == TAIL) | (points < points[0] / 5), tails)[1]
    if better != ends and tried.penalised_score > fit.penalised_score - _HOPELESS:
        again = _fit_grids(fit.purity, (np.vstack([single, tails[better]]), early), settings)._replace(tail=better)
        tried = max(tried, again, key=lambda each: each.penalised_score)
    size = tried.shares[-1] * len(reads.alt)
    margin = min(_TAIL_MARGIN * math.sqrt(size), _MOST_MARGIN)
    return tried if size >= _FEWEST_IN_TAIL and tried.penalised_score > fit.penalised_score + margin else fit


def _best_tail(fit: Fit, replaced: np.ndarray, tails: np.ndarray) -> tuple[float, int]:
    """The penalised score and the number of the tail that best takes the place of these clones."""
    others = clone_likelihoods(*fit.grids, fit.mixture)[~replaced].sum(axis=0) + fit.mixture.weights[0]
    scores = np.log(others + fit.shares[replaced].sum() * tails, dtype=np.float32).sum(axis=1, dtype=float)
    return scores.max() + replaced.sum() * math.log(tails.shape[1]), int(scores.argmax())


def fit_with_purity(reads: Reads, purity: float, settings: ClusterSettings) -> tuple[Fit, str]:
    """Fit with the given purity, and revise it if it leaves no founding clone or the reads contradict it."""
    if math.isnan(purity):
        return _estimate_purity(reads, settings), "estimated"
    given = fit_at_purity(reads, purity, settings)
    empty = given.shares[0] * len(reads.alt) < 2 or given.shares[0] < 0.02
    at_limit = given.mixture.points[0] in (FIRST_CLONAL, len(GRID) - 1)
    unexplained = clone_likelihoods(*given.grids, given.mixture).sum(axis=0) < given.mixture.weights[0]
    if len(reads.alt) >= settings.min_mutations and (empty or at_limit or unexplained.mean() > 0.2):
        estimated = _estimate_purity(reads, settings)
        if empty or estimated.penalised_score > given.penalised_score + math.log(len(reads.alt)):
            return estimated, "revised"
    return given, "given"


def _estimate_purity(reads: Reads, settings: ClusterSettings) -> Fit:
    """Start from a pure tumour, and lower the purity until the highest sizeable clone is at CCF 1.

    That clone may be no more than the mutations on several copies, so the next one down is tried as well.
    """
    fit = _lower_purity(reads, 1.0, settings)
    if len(fit.mixture.points) > 1:
        lower = _lower_purity(reads, fit.purity * GRID[fit.mixture.points[1]], settings)
        if lower.penalised_score > fit.penalised_score:
            return lower
    return fit


def _lower_purity(reads: Reads, purity: float, settings: ClusterSettings) -> Fit:
    fit = fit_at_purity(reads, purity, settings)
    for _ in range(6):
        needed = min(max(_LEAST_FOUNDING_SHARE, 3 / len(reads.alt)), fit.shares.max())
        top = fit.mixture.points[np.argmax(fit.shares >= needed)]
        if len(fit.mixture.points) == 1 and top == FIRST_CLONAL:  # a lone clone cannot move further down
            top = np.argmax(np.log(fit.grids[0] + fit.mixture.weights[0]).sum(axis=1))
        purity = min(max(fit.purity * GRID[top], _LEAST_PURITY), 1.0)
        if abs(top - CLONAL) <= 2 or purity == fit.purity:
            break
        fit = fit_at_purity(reads, purity, settings)
    return fit
