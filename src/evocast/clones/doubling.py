"""Infers whether a genome is doubled, from log2 ratios, the purity and the reads.

In a doubled tumour, mutations from before and after the doubling are on two copies and on one. Taken as diploid, they
look like a founding clone and a subclone. Three kinds of evidence are added, on the scale of the reads' log-likelihood:
the fit of the reads, how near the segments come to whole copy numbers, and how much of the genome is altered. The
weights are rounded from a logistic regression on ABSOLUTE's calls in TCGA's breast and prostate tumours.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evocast.clones.reads import ClusterSettings, Reads, Sample, evenly_spaced
from evocast.clones.tumour import fit_at_purity, fit_with_purity
from evocast.copy_number.ploidy import Profile

_MOST_MUTATIONS = 200
_INTEGER_WEIGHT = 8.0
_ALTERED_WEIGHT = 22.0
_EVEN_ODDS_ALTERED = 0.47
_MOST_FOR_ALTERED = 5.0
_QUIET = 0.15  # the fraction of the genome altered
_LOG_ODDS = 0.35  # per unit of evidence, since real reads fit no model exactly


class Baseline(NamedTuple):
    copies: float  # of the median segment
    doubled: float  # the probability
    purity: float


def with_baseline(sample: Sample, settings: ClusterSettings) -> Sample:
    """The sample with the most likely copy numbers for its log2 ratios, if its ploidy is unknown."""
    if sample.profile is None:
        return sample
    rows = evenly_spaced(np.flatnonzero(sample.fitted & (sample.reads.alt > 0)), _MOST_MUTATIONS)
    if len(rows) >= settings.min_mutations:
        baseline = _from_reads(sample.reads.take(rows), sample.profile, sample.purity, settings)
    elif math.isnan(sample.purity):
        return sample
    else:
        baseline = from_segments(sample.profile, sample.purity)
    reads = sample.reads.with_ploidy(baseline.copies)
    return sample._replace(reads=reads, doubled=baseline.doubled, likely_purity=baseline.purity)


def from_segments(profile: Profile, purity: float) -> Baseline:
    """Infer doubling from the segments alone, for a tumour with too few mutations to help."""
    prior = _prior(profile, purity, 0) - _INTEGER_WEIGHT * profile.integer_fit(2, purity)
    fits = {(copies, purity): profile.integer_fit(copies, purity) for copies in (4, 3)}
    return _best({case: prior + _INTEGER_WEIGHT * fit for case, fit in fits.items()}, purity)


def _from_reads(reads: Reads, profile: Profile, given: float, settings: ClusterSettings) -> Baseline:
    diploid, source = fit_with_purity(reads, given, settings)
    against = diploid.penalised_score + _INTEGER_WEIGHT * profile.integer_fit(2, diploid.purity)
    against -= _prior(profile, diploid.purity, len(reads.alt))
    if source == "revised":
        against -= math.log(len(reads.alt))
    evidence, quiet = {}, profile.altered(diploid.purity) < _QUIET
    if quiet:  # it can only have doubled whole, which leaves two copies of each allele
        major = np.where(np.abs(reads.loci.ratio - 1) > 0.05, np.nan, 2.0)
        reads = reads._replace(loci=replace(reads.loci, major=major))
    for copies in (4,) if quiet else (4, 3):
        for purity in _purities(diploid.purity * diploid.peak, copies) if source == "estimated" else [given]:
            score = fit_at_purity(reads.with_ploidy(copies), purity, settings).penalised_score
            evidence[copies, purity] = score + _INTEGER_WEIGHT * profile.integer_fit(copies, purity) - against
    return _best(evidence, diploid.purity)


def _purities(diploid: float, copies: int) -> list[float]:
    """Those at which the VAF of a diploid's founding clone is that of two of so many copies, or of one."""
    purities = [2 * vaf / (1 - vaf * (copies - 2)) for vaf in (diploid / 4, min(diploid / 2, 0.49))]
    return [min(purities[0], 1.0), *(purity for purity in purities[1:] if purity <= 1)]


def _prior(profile: Profile, purity: float, mutations: int) -> float:
    """Doubled genomes lose chromosomes. In a quiet one, saving a subclone is not evidence enough."""
    least = -max(math.log(mutations + 1) + 0.5, 4.0)
    return min(max(_ALTERED_WEIGHT * (profile.altered(purity) - _EVEN_ODDS_ALTERED), least), _MOST_FOR_ALTERED)


def _best(evidence: dict[tuple[int, float], float], diploid_purity: float) -> Baseline:
    """From the evidence for each doubled baseline and its purity, against a diploid one."""
    copies, purity = max(evidence, key=lambda case: evidence[case])
    probability = (1 + math.tanh(_LOG_ODDS * evidence[copies, purity] / 2)) / 2
    return Baseline(copies, probability, purity) if probability > 0.5 else Baseline(2, probability, diploid_purity)
