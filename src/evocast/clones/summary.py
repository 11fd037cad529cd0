"""Describes a sample's clones and mutations, once any method has assigned them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evocast.clones.reads import Reads


class Scale(NamedTuple):
    """The factors that turn a VAF into a CCF. CCFs are relative to the founding clone, to correct errors in purity."""

    purity: float
    source: str  # given, estimated or revised; not_needed with stated CCFs
    peak: float = 1.0  # where the founding clone lies under that purity

    def per_copy(self, reads: Reads) -> np.ndarray:
        return self.peak * reads.per_copy(self.purity)

    def mutant_copies(self, reads: Reads) -> np.ndarray:
        """Each mutation's copies in the average cancer cell, or NaN where there are no reads."""
        return reads.alt / np.where(reads.depth > 0, reads.depth, np.nan) / self.per_copy(reads)


@dataclass(frozen=True)
class SampleClones:
    scale: Scale
    ccf: np.ndarray  # by clone, from the founding clone down; NaN if hardly any of its mutations has counts here
    ccf_error: np.ndarray
    clone: np.ndarray  # by mutation, from 0; −1 is the neutral tail
    probability: np.ndarray  # of that clone
    clonal_probability: np.ndarray
    multiplicity: np.ndarray
    mutation_ccf: np.ndarray
    ccf_lower: np.ndarray
    ccf_upper: np.ndarray
    tumour_copies: np.ndarray
    detectable_ccf: float = math.nan
    tail_tested: bool = False


def summarise_clones(
    reads: Reads, scale: Scale, ccf: np.ndarray, probability: np.ndarray, precision: float, clone: np.ndarray
) -> SampleClones:
    """Describe the clones, from the `probability` of each clone (rows, with any tail last) for each mutation.

    Only mutations that are in all cancer cells may be on several copies.
    """
    per_copy, mutant_copies = scale.per_copy(reads), scale.mutant_copies(reads)
    most = np.where((clone >= 0) & (ccf[clone] > 0.95), reads.loci.most_mutant_copies(scale.purity), 1)

    vaf = np.clip(ccf[:, None] * per_copy, 0.001, 0.99)
    effective_depth = reads.depth * (1 + precision) / (reads.depth + precision)
    information = (probability[: len(ccf)] ** 2 * per_copy**2 * effective_depth / (vaf * (1 - vaf))).sum(axis=1)
    error = np.minimum(1 / np.sqrt(information + 1e-9), 1)
    known = np.bincount(clone + 1, reads.depth > 0, len(ccf) + 1)[1:] > 0
    known[0] = True

    lower, upper = _wilson(mutant_copies * per_copy, effective_depth) / per_copy
    if (unknown_sex := np.isnan(reads.loci.normal)).any():
        lower[unknown_sex] /= 2  # a man has one X
    return SampleClones(
        scale,
        np.where(known, ccf, np.nan),
        np.where(known, error, np.nan),
        clone,
        probability[clone, np.arange(len(clone))],
        probability[0],
        np.clip(mutant_copies.round(), 1, most),
        np.minimum(mutant_copies, 1),
        np.minimum(lower, 1),
        np.minimum(upper, 1),
        reads.loci.tumour_copies(scale.purity),
        reads.detectable_ccf(scale.purity, precision),
    )


def _wilson(vaf: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The two ends of the 95% score interval."""
    spread = 1.96 * np.sqrt(depth * vaf * (1 - vaf) + 1.96**2 / 4)
    return np.maximum(depth * vaf + 1.96**2 / 2 + np.array([-spread, spread]), 0) / (depth + 1.96**2)
