"""Handles calls that come with their own CCFs or clusters, which are used as given and not estimated again."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evocast.clones.reads import Reads, Sample
from evocast.clones.summary import SampleClones, Scale
from evocast.copy_number.genotypes import Loci

CLONAL_CCF = 0.8  # where nothing but the CCF is known; the threshold of Liu et al. 2019


def has_ccfs(sample: Sample) -> bool:
    return 2 * int(np.isnan(sample.stated_ccf).sum()) < len(sample.stated_ccf)


def has_clusters(sample: Sample) -> bool:
    return 2 * int((sample.cluster < 0).sum()) < len(sample.cluster)


def on_stated_scale(sample: Sample) -> Sample:
    """Recast the sample as pure and diploid, with depths that make each VAF half the stated CCF."""
    alt, depth, ones = sample.reads.alt, sample.reads.depth, np.ones(len(sample.fitted))
    usable = (alt > 0) & (sample.stated_ccf > 0)
    scaling = np.full(len(alt), np.nan)
    scaling[usable] = 2 * alt[usable] / (depth[usable] * sample.stated_ccf[usable])
    depth = np.ceil(depth * np.where(usable, scaling, np.median(scaling[usable]) if usable.any() else 1))
    loci = Loci(2 * ones, ones, np.nan * ones, 2 * ones, 2 * ones)
    return sample._replace(reads=Reads(alt, np.maximum(depth, alt), sample.reads.limit, loci), purity=1.0, profile=None)


def with_own_purity(found: SampleClones, sample: Sample) -> SampleClones:
    """Restore the real purity and copy numbers to a result that was fitted `on_stated_scale`."""
    unknown = np.full(len(sample.fitted), np.nan)
    return replace(found, scale=_scale(sample), multiplicity=unknown, tumour_copies=sample.reads.loci.total)


def from_ccfs(samples: Sequence[Sample]) -> list[SampleClones]:
    """Group mutations that have no reads by whether they are clonal, subclonal or absent in each sample."""
    ccf = np.minimum([sample.stated_ccf for sample in samples], 1)
    patterns = np.select([ccf == 0, ccf < CLONAL_CCF], [2, 1], 0)
    clone = np.unique(np.column_stack([np.zeros(len(samples), int), patterns]), axis=1, return_inverse=True)[1]
    unknown, none = np.full(ccf.shape[1], np.nan), np.empty(0)
    found = [
        SampleClones(_scale(sample), none, none, none, unknown, unknown, unknown, own, unknown, unknown, unknown)
        for sample, own in zip(samples, ccf, strict=True)
    ]
    return _regrouped(found, clone.ravel()[1:], founding=0)


def with_clusters(found: Sequence[SampleClones], cluster: np.ndarray) -> list[SampleClones]:
    """The published clusters as clones, the highest first. A mutation without one (−1) joins the nearest."""
    ccf, known = np.array([each.mutation_ccf for each in found]), cluster >= 0
    clone = np.empty(len(cluster), int)
    clone[known] = np.unique(cluster[known], return_inverse=True)[1]
    centres = _means(ccf[:, known], clone[known], clone[known].max() + 1)
    clone[~known] = np.nansum((ccf[:, None, ~known] - centres[:, :, None]) ** 2, axis=0).argmin(axis=0)
    return _regrouped(found, clone, founding=int(np.nansum(centres, axis=0).argmax()))


def _regrouped(found: Sequence[SampleClones], clone: np.ndarray, founding: int) -> list[SampleClones]:
    """Apply new clone labels. A clone's CCF is the mean of its mutations' CCFs, or 1 for an empty founding clone."""
    ccf, count = np.array([each.mutation_ccf for each in found]), max(clone.max(), founding) + 1
    centres = _means(ccf, clone, count)
    centres[:, founding] = np.nan_to_num(centres[:, founding], nan=1.0)
    sizes = np.array([np.bincount(clone, np.isfinite(own), count) for own in ccf])
    errors = np.sqrt(_means((ccf - centres[:, clone]) ** 2, clone, count) / np.where(sizes > 1, sizes - 1, np.nan))
    order = np.argsort(np.where(np.arange(count) == founding, -np.inf, -np.nansum(centres, axis=0)), kind="stable")
    shared = {"clone": np.argsort(order)[clone], "clonal_probability": (clone == founding).astype(float)}
    shared["probability"] = np.full(len(clone), np.nan)
    return [
        replace(each, ccf=own[order], ccf_error=error[order], tail_tested=False, **shared)
        for each, own, error in zip(found, centres, errors, strict=True)
    ]


def _means(values: np.ndarray, clone: np.ndarray, count: int) -> np.ndarray:
    """Each clone's mean in each sample, from values by sample and mutation. It is NaN where no value is known."""
    members = clone[:, None] == np.arange(count)
    sizes = np.isfinite(values).astype(float) @ members
    return np.nan_to_num(values) @ members / np.where(sizes > 0, sizes, np.nan)


def _scale(sample: Sample) -> Scale:
    return Scale(sample.purity, "not_needed" if math.isnan(sample.purity) else "given")
