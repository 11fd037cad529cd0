"""Finds the clones that a patient's samples share. A mutation without counts in a sample is unknown there."""

from collections.abc import Sequence

import numpy as np

from evocast.clones.joint_mixture import JOINT_GRID, ROWS, JointMixture, clone_probabilities, fit_joint
from evocast.clones.reads import ClusterSettings, Sample, evenly_spaced
from evocast.clones.summary import SampleClones, Scale, summarise_clones
from evocast.clones.tumour import fit_with_purity

_MOST_CELLS = 100_000  # mutations times samples that place the clones, which bounds the memory
_MOST_FOR_PURITY = 2000
_STRAY = 0.001  # the chance that one sample's reads of a mutation are unrelated to its clone
_EARLY_ON_ONE_COPY = 0.2  # as where only the other allele was gained in this sample
_LINKING_SHARE = 0.05


def cluster_samples(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    scales, rows = find_scales(samples, settings), fitted_rows(samples)
    likelihoods = log_likelihoods(samples, scales, rows, settings.precision)
    mixture = fit_joint(likelihoods, peak_points(scales), settings.most_clones(len(samples)))
    probability = clone_probabilities(likelihoods, mixture)
    del likelihoods
    return assign_all(samples, scales, mixture, rows, probability, settings)


def fitted_rows(samples: Sequence[Sample], most: int | None = None) -> np.ndarray:
    """The rows of the mutations to which the clones are fitted."""
    fitted = np.flatnonzero(np.any([sample.fitted for sample in samples], axis=0))
    return evenly_spaced(fitted, most or _at_once(samples))


def peak_points(scales: Sequence[Scale]) -> np.ndarray:
    return np.array([round(100 * scale.peak) for scale in scales])


def assign_all(
    samples: Sequence[Sample],
    scales: Sequence[Scale],
    mixture: JointMixture,
    rows: np.ndarray,
    known: np.ndarray,
    settings: ClusterSettings,
) -> list[SampleClones]:
    """Assign all mutations to clones: the `rows` by their `known` probabilities, and the rest by likelihood."""
    probability, step = np.empty((len(mixture.points), len(samples[0].fitted))), _at_once(samples)
    probability[:, rows] = known
    others = np.setdiff1d(np.arange(probability.shape[1]), rows)
    for part in (others[start : start + step] for start in range(0, len(others), step)):
        probability[:, part] = clone_probabilities(log_likelihoods(samples, scales, part, settings.precision), mixture)
    scales = [scale._replace(peak=JOINT_GRID[point]) for scale, point in zip(scales, mixture.points[0], strict=True)]
    return _summarise_samples(samples, scales, np.minimum(mixture.points / mixture.points[0], 1), probability, settings)


def _at_once(samples: Sequence[Sample]) -> int:
    return max(_MOST_CELLS // len(samples), 2000)


def _summarise_samples(
    samples: Sequence[Sample],
    scales: Sequence[Scale],
    ccf: np.ndarray,
    probability: np.ndarray,
    settings: ClusterSettings,
) -> list[SampleClones]:
    """Summarise each sample from CCFs by clone and sample. The founding clone is first, then the rest by mean CCF."""
    counted = np.array([sample.reads.depth > 0 for sample in samples])
    clone = probability.argmax(axis=0)
    parts = [(ccf[0], probability[0], np.inf)]
    for number in np.setdiff1d(clone, [0]):
        for inside in _linked_parts(counted, clone == number):
            # A CCF that rests on a stray member or two says nothing of the clone.
            sizes = counted[:, inside & (clone == number)].sum(axis=1)
            own = np.where(sizes >= _LINKING_SHARE * sizes.max(), ccf[number], np.nan)
            parts.append((own, probability[number] * inside, np.nansum(own)))
    ccfs, rows, _ = zip(*sorted(parts, key=lambda part: -part[2]), strict=True)
    probability = np.array(rows) / np.sum(rows, axis=0)
    return [
        summarise_clones(sample.reads, scale, own, probability, settings.precision, probability.argmax(axis=0))
        for sample, scale, own in zip(samples, scales, np.transpose(ccfs), strict=True)
    ]


def _linked_parts(counted: np.ndarray, members: np.ndarray) -> list[np.ndarray]:
    """Splits all mutations by the groups of samples that a clone's members tie together.

    Mutations counted only in one sample and those counted only in another fit one clone as well as two. Nothing shows
    that they are in the same cells, so they are not reported as one.
    """
    if counted.all():
        return [counted[0]]
    together = counted[:, members].astype(float) @ counted[:, members].T
    each = together.diagonal()
    linked = (together > 0) & (together >= _LINKING_SHARE * np.minimum(each[:, None], each))
    group = np.linalg.matrix_power(linked | np.eye(len(each), dtype=bool), len(each)).argmax(axis=1)
    part = np.array([counted[group == number].sum(axis=0) for number in range(len(each))]).argmax(axis=0)
    return [part == number for number in np.unique(part[members])]


def find_scales(samples: Sequence[Sample], settings: ClusterSettings) -> list[Scale]:
    """Check or estimate each sample's purity, from the mutations that all samples share if there are enough."""
    present = np.array([(each.reads.alt > 0) & (each.reads.alt >= 0.01 * each.reads.depth) for each in samples])
    everywhere = present.all(axis=0)
    scales = []
    for sample, own in zip(samples, present, strict=True):
        mutant, covered = sample.reads.alt > 0, sample.reads.depth > 0
        choices = (sample.fitted & everywhere, sample.fitted & own, mutant, covered)
        fallback = mutant if mutant.any() else covered
        rows = next((each for each in choices if each.sum() >= settings.min_mutations), fallback)
        reads = sample.reads.take(evenly_spaced(np.flatnonzero(rows), _MOST_FOR_PURITY))
        fit, source = fit_with_purity(reads, sample.purity, settings)
        scales.append(Scale(fit.purity, source, fit.peak))
    return scales


def log_likelihoods(
    samples: Sequence[Sample], scales: Sequence[Scale], rows: np.ndarray, precision: float
) -> np.ndarray:
    """Log-likelihoods in the layout of `joint_mixture`. They are 0 without counts or at a deleted locus."""
    likelihoods = np.zeros((len(samples), ROWS, len(rows)), np.float32)
    for table, sample, scale in zip(likelihoods, samples, scales, strict=True):
        reads = sample.reads.take(rows)
        single, early = reads.grids(scale.purity, precision, JOINT_GRID)
        if (unknown_sex := np.isnan(reads.loci.normal)).any():
            as_male = reads.take(unknown_sex).as_male().grids(scale.purity, precision, JOINT_GRID)
            for ours, theirs in zip((single, early), as_male, strict=True):
                ours[:, unknown_sex] = (ours[:, unknown_sex] + theirs) / 2
        table[: len(single)] = single
        table[len(single) :] = (1 - _EARLY_ON_ONE_COPY) * early + _EARLY_ON_ONE_COPY * single[-len(early) :]
        table += _STRAY
        np.log(table, out=table)
        table[:, (reads.depth == 0) | ((reads.loci.total < 0.5) & (reads.alt == 0))] = 0
    return likelihoods
