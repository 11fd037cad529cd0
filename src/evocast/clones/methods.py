"""The clustering methods, by name, and which model a patient's data allow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evocast.clones import stated
from evocast.clones.panel import cluster_few, is_deep_panel, is_resolved
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones
from evocast.clones.tumour import cluster_tumour


class Method(NamedTuple):
    description: str  # as in a Methods section
    joint: bool  # takes all of a patient's samples
    neutral_only: bool = False  # fits only mutations in copy-neutral regions

    @property
    def label(self) -> str:
        text = self.description.removeprefix("a ")
        return text[0].upper() + text[1:]


METHODS = {
    "beta-binomial": Method("a beta-binomial mixture (the model of PyClone)", True),
    "sciclone-model": Method("a beta mixture of copy-neutral VAFs (the model of SciClone)", True, neutral_only=True),
    "expands-model": Method("clusters of cell-frequency densities (the model of EXPANDS)", False),
    "phylowgs-model": Method("a binomial mixture constrained by a tree (the model of PhyloWGS)", True),
    "density-peaks": Method("peaks of the density of corrected VAFs (the baseline)", False),
}


def cluster_patient(samples: Sequence[Sample], settings: ClusterSettings) -> tuple[list[SampleClones], str]:
    """A result for each sample, and the patient's status."""
    if not any(sample.reads.depth.any() for sample in samples):
        found, status = stated.from_ccfs(samples), "ccf_only"
    elif any(map(stated.has_ccfs, samples)):
        found, status = _from_reads(list(map(stated.on_stated_scale, samples)), settings)
        found = list(map(stated.with_own_purity, found, samples))
    else:
        found, status = _from_reads(samples, settings)
    if stated.has_clusters(samples[0]):
        return stated.with_clusters(found, samples[0].cluster), "ok"
    return found, status


def _from_reads(samples: Sequence[Sample], settings: ClusterSettings) -> tuple[list[SampleClones], str]:
    fitted = np.any([sample.fitted for sample in samples], axis=0).sum()
    enough, default = fitted >= settings.min_mutations, settings.method == ClusterSettings.method
    if enough and not (default and is_deep_panel(samples)):
        return _by_method(samples, settings), "ok"
    found = cluster_few(samples, settings)
    # The methods for comparison have no model of few mutations, and must not be credited with this one.
    return found, "ok" if enough or (default and is_resolved(samples, found)) else "too_few_mutations"


def _by_method(samples: Sequence[Sample], settings: ClusterSettings) -> list[SampleClones]:
    """Each method is imported only if it is used."""
    match settings.method:
        case "beta-binomial" if len(samples) == 1:
            return [cluster_tumour(samples[0], settings)]
        case "beta-binomial":
            from evocast.clones.joint import cluster_samples
        case "sciclone-model":
            from evocast.clones.vaf_mixture import cluster_samples
        case "expands-model":
            from evocast.clones.simple_methods import by_densities as cluster_samples
        case "phylowgs-model":
            from evocast.clones.tree_mixture import cluster_samples
        case _:
            from evocast.clones.simple_methods import by_peaks as cluster_samples
    return cluster_samples(samples, settings)
