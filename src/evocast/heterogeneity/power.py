"""Measures of heterogeneity that do not depend on how well a tumour was sequenced.

A purer tumour, deeper reads or more mutations show more clones. Two remedies are used. The subclonal share is
estimated almost without bias, by weighting each read count. The number of clones has no such estimate, so it is taken
after every tumour is thinned to the same power.
"""

import math

import numba
import numpy as np

from evocast.clones.likelihood import FIRST_CLONAL, GRID, likelihood, likelihood_grids, log_rising
from evocast.clones.mixture import fit_mixture
from evocast.clones.reads import FEWEST_READS, ClusterSettings, Reads, Sample, evenly_spaced

THINNED_READS = 10.0  # on one copy in every cancer cell
THINNED_MUTATIONS = 25
_DRAWS = 20
_THINNED_DEPTH = 400.0
_THINNED_SCATTER = 0.015  # squared coefficient of variation, beyond that of counting
_MOST_KEPT = 0.85
_HIGHEST_DETECTABLE = 0.75
_MOST_MUTATIONS = 3000
_MOST_DEPTH = 1000
_RIDGE = 0.0007  # more would lower the noise, and bring back the bias
_COUNTED = (0.15, 0.5)  # a mutation's weight rises from 0 at the first CCF to 1 at the second
_SUBCLONAL = (0.95, 0.5)  # gentle slopes, since weak samples blur a sharp one


def called(sample: Sample) -> Reads:
    """The fitted mutations that this sample would have shown by itself, without force-calling."""
    reads = sample.reads._replace(limit=np.maximum(sample.reads.limit, FEWEST_READS))
    return reads.take(np.flatnonzero(sample.fitted & (reads.alt >= reads.limit)))


def corrected_measures(
    sample: Sample, purity: float, settings: ClusterSettings, random: np.random.Generator
) -> dict[str, float]:
    """The corrected number of clones and subclonal fraction. Each is NaN if the sample has too little power."""
    reads, share = called(sample), math.nan
    reads = reads.take(evenly_spaced(np.arange(len(reads.alt)), _MOST_MUTATIONS))
    strong = sample.reads.detectable_ccf(purity, settings.precision) <= _HIGHEST_DETECTABLE
    if len(reads.alt) >= settings.min_mutations and strong:
        counted, subclonal = weighted_terms(reads, purity, settings.precision).sum(axis=0)
        if counted >= settings.min_mutations / 2:
            share = subclonal / counted
    return {"corrected_clones": _thinned_clones(reads, purity, settings, random), "corrected_subclonal_share": share}


def weighted_terms(reads: Reads, purity: float, precision: float) -> np.ndarray:
    """Each mutation's contribution to the total weight and to the subclonal weight.

    Summed over the called mutations, these estimate the totals over all mutations, including those that were missed.
    """
    # Mutant copies in the average cancer cell. Beyond 1 the mutation is clonal.
    copies = np.append(np.arange(1, 23) / 20, [1.25, 1.5, 1.75, 2, 2.3, 2.65, 3, 3.5, 4, 5, 6, 8])
    weight = _ramp(copies, *_COUNTED)
    targets = np.array([weight, weight * _ramp(copies, *_SUBCLONAL)]).T
    importance = np.where(copies % 1 == 0, 30.0, 1.0) / _RIDGE  # most mutations are clonal
    thinning = np.minimum(_MOST_DEPTH / reads.depth, 1)
    alt, depth, limit = (np.round(each * thinning) for each in (reads.alt, reads.depth, reads.limit))
    most = reads.loci.most_mutant_copies(purity)
    return _terms(alt, depth, limit, reads.per_copy(purity), most, precision, copies, targets, importance)


def _ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    return (1 - np.cos(np.pi * np.clip((values - zero) / (one - zero), 0, 1))) / 2


@numba.njit(cache=True, nogil=True)
def _terms(
    alt: np.ndarray,
    depth: np.ndarray,
    limit: np.ndarray,
    per_copy: np.ndarray,
    most: np.ndarray,
    precision: float,
    copies: np.ndarray,
    targets: np.ndarray,
    importance: np.ndarray,
) -> np.ndarray:
    """At each locus, ridge regression finds the function of the read count whose expectation, taking an uncalled
    mutation as 0, is the target at every true number of mutant copies."""
    terms = np.zeros((len(alt), targets.shape[1]))
    for i in range(len(alt)):
        states = (copies <= 1.3 * most[i]).sum()
        highest = depth[i] * copies[states - 1] * per_copy[i]
        counts = int(min(max(1.2 * highest + 5 * math.sqrt(highest) + 5, alt[i]), depth[i]) - limit[i]) + 1
        chances = np.zeros((states, counts))
        ways = math.lgamma(depth[i] + 1) - math.lgamma(limit[i] + 1) - math.lgamma(depth[i] - limit[i] + 1)
        for state in range(states):
            vaf = min(max(copies[state] * per_copy[i], 0.001), 0.99)
            chance = max(likelihood(limit[i], depth[i], vaf, precision, log_rising(precision, depth[i]) - ways), 1e-300)
            for count in range(counts):
                chances[state, count], reads = chance, limit[i] + count
                below = (reads + 1) * max(depth[i] - reads - 1 + precision * (1 - vaf), 1e-9)
                step = (depth[i] - reads) * (reads + precision * vaf) / below
                if step < 1 and chance < 1e-10:
                    break
                chance *= step
            chances[state] /= max(chances[state].sum(), 1)
        chances = np.where(chances < 1e-12, 0, chances)
        scaled = chances / (chances.sum(axis=0) + 1e-12)
        solved = np.linalg.solve(scaled @ chances.T + np.diag(1 / importance[:states]), targets[:states])
        own = int(alt[i] - limit[i])
        # Reads that no state explains lie above them all, and so are clonal.
        terms[i] = scaled[:, own].copy() @ solved if chances[:, own].sum() > 1e-6 else targets[-1]
    return terms


def _thinned_clones(reads: Reads, purity: float, settings: ClusterSettings, random: np.random.Generator) -> float:
    """The mean number of clones after downsampling to fixed numbers of mutations and of variant reads per copy."""
    kept = THINNED_READS / (reads.depth * reads.per_copy(purity))
    reads, kept = reads.take(kept <= _MOST_KEPT), kept[kept <= _MOST_KEPT]
    # Shallow reads scatter less than a Poisson count, and those of a low VAF more. Noise makes up the difference.
    vaf = reads.per_copy(purity)
    noise = np.maximum(_THINNED_SCATTER + 1 / reads.depth - (1 - vaf) / (vaf * (settings.precision + 1)), 1e-6)
    kept = np.minimum(random.gamma(1 / noise, kept * noise, (_DRAWS, len(kept))), 1)
    alt = random.binomial(reads.alt.astype(int), kept)
    if np.median((alt >= FEWEST_READS).sum(axis=1)) < THINNED_MUTATIONS:
        return math.nan
    draws = [random.permutation(np.flatnonzero(row >= FEWEST_READS))[:THINNED_MUTATIONS] for row in alt]
    rows = np.concatenate(draws)
    thinned = np.minimum(np.concatenate([row[draw] for row, draw in zip(alt, draws, strict=True)]), _THINNED_DEPTH)
    cases = np.array([thinned, *(each[rows] for each in reads.loci.gains(purity))])
    (counts, most, likely, gained), case = np.unique(cases, axis=1, return_inverse=True)
    depth, limit, per_copy = (
        np.full(len(most), each) for each in (_THINNED_DEPTH, 3.0, THINNED_READS / _THINNED_DEPTH)
    )
    precision = (_THINNED_DEPTH / THINNED_READS - 1) / _THINNED_SCATTER
    single, early = likelihood_grids(
        counts.copy(), depth, limit, per_copy, most.copy(), likely.copy(), gained.copy(), GRID, FIRST_CLONAL, precision
    )
    clones = [
        len(fit_mixture(single.take(own, 1), early.take(own, 1), 3, math.log(THINNED_MUTATIONS)).points)
        for own in np.split(case.ravel(), np.cumsum([len(draw) for draw in draws])[:-1])
    ]
    return float(np.mean(clones))
