"""The clustering methods, by name."""

from collections.abc import Sequence
from typing import NamedTuple

from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones
from evocast.clones.tumour import cluster_tumour


class Method(NamedTuple):
    label: str
    joint: bool  # takes all of a patient's samples
    neutral_only: bool = False  # fits only mutations in copy-neutral regions


METHODS = {
    "beta-binomial": Method("Beta-binomial mixture (the model of PyClone)", True),
    "sciclone-model": Method("Beta mixture of copy-neutral VAFs (the model of SciClone)", True, neutral_only=True),
    "expands-model": Method("Clusters of cell-frequency densities (the model of EXPANDS)", False),
    "phylowgs-model": Method("Binomial mixture that obeys a tree (the model of PhyloWGS)", True),
    "density-peaks": Method("Peaks of the density of corrected VAFs (the baseline)", False),
}


def cluster_patient(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    """A result for each sample. Each method is imported only if it is used."""
    match settings.method:
        case "beta-binomial" if len(samples) == 1:
            return [cluster_tumour(samples[0], settings)]
        case "beta-binomial":
            from evocast.clones.joint import cluster_samples
        case "sciclone-model":
            from evocast.clones.vaf_mixture import cluster_samples
        case "expands-model":
            from evocast.clones.densities import cluster_samples
        case "phylowgs-model":
            from evocast.clones.tree_mixture import cluster_samples
        case _:
            from evocast.clones.peaks import cluster_samples
    return cluster_samples(samples, settings)
