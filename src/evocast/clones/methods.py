"""The clustering methods, by name."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones
from evocast.clones.tumour import cluster_tumour


class Method(NamedTuple):
    label: str
    module: str  # has `cluster_samples`; imported only when used
    joint: bool  # takes all of a patient's samples
    neutral_only: bool = False  # fits only mutations in copy-neutral regions


METHODS = {
    "beta-binomial": Method("Beta-binomial mixture (the model of PyClone)", "joint", True),
    "sciclone-model": Method("Beta mixture of copy-neutral VAFs (the model of SciClone)", "vaf_mixture", True, True),
    "expands-model": Method("Clusters of cell-frequency densities (the model of EXPANDS)", "densities", False),
    "phylowgs-model": Method("Binomial mixture that obeys a tree (the model of PhyloWGS)", "tree_mixture", True),
    "density-peaks": Method("Peaks of the density of corrected VAFs (the baseline)", "peaks", False),
}


def cluster_patient(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    if settings.method == "beta-binomial" and len(samples) == 1:
        return [cluster_tumour(samples[0], settings)]
    return import_module(f"evocast.clones.{METHODS[settings.method].module}").cluster_samples(samples, settings)
