"""Chooses, in the training patients, the gene sets to screen and the pool of each."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.models.folds import assign_folds

FEWEST_GENES = 5
_INNER_FOLDS = 5
_CONVINCING, _NEAR_THE_BEST = 3.5, 0.75


class Pool(NamedTuple):
    block: str
    gene_set: str
    columns: np.ndarray  # of the block, the most associated first
    association: np.ndarray  # the size of each gene's difference between the outcomes, in standard deviations
    values: np.ndarray  # by gene and training patient


def gene_scales(values: np.ndarray) -> pd.DataFrame:
    """Each gene's mean, standard deviation and range. A constant gene has a standard deviation of 1."""
    table = pd.DataFrame(values)
    scales = pd.DataFrame({"mean": table.mean(), "sd": table.std(), "minimum": table.min(), "maximum": table.max()})
    return scales.assign(sd=scales["sd"].where(scales["maximum"] > scales["minimum"], 1.0)).fillna(0.0)


def members_by_set(genes: pd.Index, sets: Mapping[str, list[str]] | None, block: str) -> dict[str, np.ndarray]:
    """The column numbers of each set's genes in a block, for the sets that have enough. Letter case is ignored."""
    place = {gene.upper(): number for number, gene in enumerate(genes)}
    sets = sets or {"all genes": list(place)}
    places = {
        name: sorted({place[gene.upper()] for gene in own if gene.upper() in place}) for name, own in sets.items()
    }
    if not (members := {name: np.array(each) for name, each in places.items() if len(each) >= FEWEST_GENES}):
        raise InputError(
            f"No gene set has {FEWEST_GENES} genes among the columns of the table {block!r}, which are "
            f"{examples(genes)}. The sets have {examples(next(iter(sets.values())))}. Use the same names in both."
        )
    return members


def choose_pools(
    block: str,
    values: np.ndarray,
    label: np.ndarray,
    members: Mapping[str, np.ndarray],
    size: int,
    most: int,
    weak_too: bool = False,
) -> list[Pool]:
    """Choose up to `most` gene sets by `inner_evidence`, and take the `size` most associated genes of each.

    `values` are standardised. Sets far weaker than the best are left out, unless `weak_too`. The screen cannot do this
    itself, because the genes of a large set that differ most by chance pass it easily.
    """
    if min(label.sum(), (~label).sum()) < 2:
        return []
    association = np.abs(_difference(values, label))
    varying = {name: columns[association[columns] > 0] for name, columns in members.items()}
    varying = {name: columns for name, columns in varying.items() if len(columns) >= FEWEST_GENES}
    evidence = inner_evidence(values, label, varying, size // 2)
    best, pools = max(evidence.values(), default=0.0), []
    for name in sorted(evidence, key=lambda name: (-evidence[name], name))[:most]:
        if weak_too or evidence[name] >= min(_CONVINCING, _NEAR_THE_BEST * best, best):
            columns = _strongest(association, varying[name], size)
            pools.append(Pool(block, name, columns, association[columns], values[:, columns].T.copy()))
    return pools


def inner_evidence(
    values: np.ndarray, label: np.ndarray, members: Mapping[str, np.ndarray], size: int
) -> dict[str, float]:
    """How well each set's strongest genes predict patients who had no part in choosing them, as a z-score."""
    folds = assign_folds(label, _INNER_FOLDS, np.random.default_rng(0))
    scores = np.zeros((len(members), len(label)))
    for fold in np.unique(folds):
        rows = folds == fold
        difference = _difference(values[~rows], label[~rows])
        association, held_out = np.abs(difference), (values[rows] - values[rows].mean(axis=0)).T.copy()
        for score, columns in zip(scores, members.values(), strict=True):
            chosen = _strongest(association, columns, size)
            score[rows] = difference[chosen] @ held_out[chosen]
    z = scores @ (label - label.mean()) / (label.std() * np.linalg.norm(scores, axis=1)).clip(1e-9)
    return dict(zip(members, z.round(6).tolist(), strict=True))


def _difference(values: np.ndarray, label: np.ndarray) -> np.ndarray:
    return (values[label].mean(axis=0) - values[~label].mean(axis=0)).round(9)


def _strongest(association: np.ndarray, columns: np.ndarray, size: int) -> np.ndarray:
    return columns[np.argsort(-association[columns], kind="stable")[:size]]
