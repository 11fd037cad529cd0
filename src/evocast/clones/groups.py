"""Turns the groups of mutations that a simple method finds into clones."""

import math
from collections.abc import Sequence

import numpy as np

from evocast.clones.joint import assign_all
from evocast.clones.joint_mixture import JOINT_GRID, JointMixture
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.summary import SampleClones, Scale

_LEAST_FOUNDING_SHARE = 0.1


def ranked_groups(centres: np.ndarray, probability: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The `most` largest groups, from the founding clone down. `centres` are by group and sample.

    In one sample the founding clone needs a tenth of the mutations. No clone can be above it, so any such join it.
    """
    sizes = probability.sum(axis=1)
    kept = np.argsort(-sizes, kind="stable")[:most]
    kept = kept[np.argsort(-centres[kept].sum(axis=1), kind="stable")]
    if centres.shape[1] == 1:
        kept = kept[np.argmax(sizes[kept] >= min(_LEAST_FOUNDING_SHARE * sizes.sum(), sizes.max())) :]
    nearest = np.abs(centres[:, None] - centres[kept]).sum(axis=2).argmin(axis=1)
    return centres[kept], (nearest == np.arange(len(kept))[:, None]) @ probability


def as_clones(
    samples: Sequence[Sample],
    scales: Sequence[Scale],
    ccf: np.ndarray,
    rows: np.ndarray,
    probability: np.ndarray,
    settings: ClusterSettings,
) -> list[SampleClones]:
    """From `ranked_groups` of the mutations in `rows`, with the centres as CCFs under `scales`."""
    points = np.clip(np.round(100 * ccf), 0, len(JOINT_GRID) - 1).astype(np.int64)
    points[0] = np.maximum(points[0], 1)
    weights = (probability.sum(axis=1) + 0.1)[:, None] * np.array([[0.5, 0.5]] + [[1, 1e-6]] * (len(points) - 1))
    return assign_all(samples, scales, JointMixture(points, weights, math.nan), rows, probability, settings)


def one_hot(labels: np.ndarray, groups: int) -> np.ndarray:
    return (labels == np.arange(groups)[:, None]).astype(float)
