"""The baseline of Abécassis 2019: each peak of the density of the corrected VAFs is a clone."""

from collections.abc import Sequence

import numpy as np

from evocast.clones.groups import as_clones, one_hot, ranked_groups
from evocast.clones.joint import find_scales, fitted_rows
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones

_PLACES = np.arange(151) / 100
_LEAST_HEIGHT = 0.2  # of the highest peak


def cluster_samples(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    scales, rows = find_scales(samples, settings), fitted_rows(samples)
    reads, scale = samples[0].reads.take(rows), scales[0]._replace(peak=1.0)
    copies = scale.mutant_copies(reads)
    ccf = np.minimum(copies / np.clip(copies.round(), 1, reads.loci.most_mutant_copies(scale.purity)), _PLACES[-1])
    peaks = density_peaks(ccf)
    nearest = one_hot(np.abs(ccf - peaks[:, None]).argmin(axis=0), len(peaks))
    centres, probability = ranked_groups(peaks[:, None], nearest, settings.most_clones(len(rows)))
    return as_clones(samples, scales, centres, rows, probability, settings)


def density_peaks(values: np.ndarray) -> np.ndarray:
    """Of a Gaussian kernel density with Scott's bandwidth."""
    width = max(values.std(ddof=len(values) > 1) * len(values) ** -0.2, 0.01)
    places, counts = np.unique(values.round(3), return_counts=True)
    density = np.exp(-0.5 * ((_PLACES[:, None] - places) / width) ** 2) @ counts
    padded = np.pad(density, 1)
    return _PLACES[(density > padded[:-2]) & (density >= padded[2:]) & (density >= _LEAST_HEIGHT * density.max())]
