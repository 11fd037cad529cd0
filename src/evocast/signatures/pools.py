"""Chooses, in the training patients, the gene sets to screen and the pool of each."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

FEWEST_GENES = 5


class Pool(NamedTuple):
    block: str
    gene_set: str
    columns: np.ndarray  # of the block, the most associated first
    association: np.ndarray  # the size of each gene's difference between the outcomes, in standard deviations
    values: np.ndarray  # by gene and training patient


def gene_scales(values: np.ndarray) -> pd.DataFrame:
    """A row a gene: what `scaled` needs. A gene with no spread has a standard deviation of 1."""
    table = pd.DataFrame(values)
    scales = pd.DataFrame({"mean": table.mean(), "sd": table.std(), "minimum": table.min(), "maximum": table.max()})
    return scales.assign(sd=scales["sd"].where(scales["maximum"] > scales["minimum"], 1.0)).fillna(0.0)


def scaled(values: np.ndarray, scales: pd.DataFrame) -> np.ndarray:
    """Z-scores by gene, with 0 for missing. Values stop at the training range, so that no one gene decides."""
    mean, sd, minimum, maximum = scales[["mean", "sd", "minimum", "maximum"]].to_numpy(float).T
    return np.nan_to_num((np.clip(values, minimum, maximum) - mean) / sd).round(6)


def members_by_set(genes: pd.Index, sets: Mapping[str, list[str]]) -> dict[str, np.ndarray]:
    """Each set's places among the genes, for the sets that have enough. Letter case is ignored."""
    place = {gene.upper(): number for number, gene in enumerate(genes)}
    members = {name: sorted({place[gene] for gene in listed if gene in place}) for name, listed in sets.items()}
    return {name: np.array(places) for name, places in members.items() if len(places) >= FEWEST_GENES}


def choose_pools(
    block: str, values: np.ndarray, label: np.ndarray, members: Mapping[str, np.ndarray], size: int, most: int
) -> list[Pool]:
    """From scaled values: the `most` sets whose pools' better halves differ most between the outcomes."""
    if label.all() or not label.any():
        return []
    association = np.abs(values[label].mean(axis=0) - values[~label].mean(axis=0)).round(9)
    pools = {}
    for name, columns in members.items():
        columns = columns[np.argsort(-association[columns], kind="stable")[:size]]
        if len(columns := columns[association[columns] > 0]) >= FEWEST_GENES:
            pools[name] = columns
    names = sorted(pools, key=lambda name: (-association[pools[name][: size // 2]].mean().round(9), name))[:most]
    return [Pool(block, name, pools[name], association[pools[name]], values[:, pools[name]].T.copy()) for name in names]
