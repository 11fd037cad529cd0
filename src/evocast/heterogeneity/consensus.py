"""A consensus of several clusterings, by the approach of CSR: factorise their mean co-clustering matrix.

Mutations that every method treats alike have the same row in that matrix, so it is built for distinct rows only.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evocast.clones.clusterings import COLUMNS, clone_table, mutation_numbers, renumbered, sizeable
from evocast.data.clones import MUTATION
from evocast.data.cohort import UNKNOWN_ALLELE

_MOST_COLUMNS = 500  # the commonest patterns; the others are placed by their co-clustering with these
_LEAST_DISTANCE = 0.05  # in CCF, between two clones
_ROUNDS = 50


def consensus(clusterings: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Build the consensus clustering of every mutation that any of the clusterings has.

    A method that could not cluster a patient is used for that patient only if no method could.
    """
    resolved = pd.unique(np.concatenate([each["patient"][each["status"] == "ok"].unique() for each in clusterings]))
    clusterings = [each[(each["status"] == "ok") | ~each["patient"].isin(resolved)] for each in clusterings]
    numbers, patients = mutation_numbers(list(clusterings))
    labels = np.full((len(patients), len(clusterings)), -1)
    for column, (clustering, own) in enumerate(zip(clusterings, numbers, strict=True)):
        labels[own, column] = clustering.groupby(["patient", "clone"]).ngroup()
    counts = pd.concat([sizeable(clone_table(each)).groupby("patient")["clone"].nunique() for each in clusterings])
    counts = np.floor(counts.groupby(level=0).median() + 0.5)

    rows = pd.concat([each[COLUMNS] for each in clusterings], ignore_index=True).assign(number=np.concatenate(numbers))
    known_first = rows.sort_values("alt", key=lambda alt: alt == UNKNOWN_ALLELE, kind="stable")
    mutations = known_first.drop_duplicates("number")
    samples = rows.drop_duplicates(["patient", "sample"])[["patient", "sample"]]
    table = mutations[[*MUTATION, "number", "status"]].merge(samples).sort_values(["number", "sample"])
    table = table.join(rows.groupby(["number", "sample"])["clone_ccf"].mean().rename("ccf"), on=["number", "sample"])
    number, ccf = table["number"].to_numpy(), table["ccf"].to_numpy()
    clone, clone_ccf = np.zeros(len(table), int), np.zeros(len(table))
    for patient, own in table.groupby("patient").indices.items():
        members = np.unique(number[own])
        ccfs = ccf[own].reshape(len(members), -1)
        groups, centres = _merged(factorised(labels[members], int(counts[patient])), ccfs)
        clone[own], clone_ccf[own] = np.repeat(groups, ccfs.shape[1]), centres[groups].ravel()
    return renumbered(table.assign(clone=clone, clone_ccf=clone_ccf.round(4), ccf=ccf.round(4))[[*COLUMNS, "ccf"]])


def factorised(labels: np.ndarray, clones: int) -> np.ndarray:
    """Each mutation's group, from labels by mutation and method; −1 where a method lacks the mutation."""
    patterns, pattern, sizes = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    common = np.argsort(-sizes, kind="stable")[:_MOST_COLUMNS]
    together, present = np.zeros((2, len(patterns), len(common)))
    for method in patterns.T:
        both = (method[:, None] >= 0) & (method[common] >= 0)
        present += both
        together += both & (method[:, None] == method[common])
    mean = together / np.maximum(present, 1)

    # Each factor starts at the pattern that co-clusters with the most mutations that are still unexplained.
    left, anchors = sizes[common].astype(float), []
    for _ in range(min(clones, len(common))):
        anchors.append(int(np.argmax((left * (mean[common] ** 2 @ left)).round(9))))
        left *= 1 - mean[common[anchors[-1]]]
    weighted = np.sqrt(sizes)[:, None] * mean * np.sqrt(sizes[common])
    w, h = np.sqrt(sizes)[:, None] * (mean[:, anchors] + 0.01), weighted[common[anchors]] + 0.01
    for _ in range(_ROUNDS if len(anchors) > 1 else 0):  # Lee and Seung's updates
        h *= w.T @ weighted / (w.T @ w @ h + 1e-12)
        w *= weighted @ h.T / (w @ (h @ h.T) + 1e-12)
    # On this scale, a factor's own patterns have a co-clustering value of 1.
    strength = w / np.sqrt(sizes)[:, None] * (h / np.sqrt(sizes[common])).max(axis=1)
    return strength.round(9).argmax(axis=1)[pattern.ravel()]


def _merged(groups: np.ndarray, ccfs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Joins groups whose mean CCFs are close in every sample. Returns them, and their CCFs relative to the highest."""
    while True:
        groups = np.unique(groups, return_inverse=True)[1]
        members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
        known = members @ ~np.isnan(ccfs)
        centres = members @ np.nan_to_num(ccfs) / np.where(known > 0, known, np.nan)
        distances = np.abs(np.nan_to_num(centres[:, None], nan=-1) - np.nan_to_num(centres, nan=-1)).max(axis=2)
        distances[np.tril_indices(len(centres))] = np.inf
        if distances.min() >= _LEAST_DISTANCE:
            founding = centres[np.nansum(centres, axis=1).argmax()]
            return groups, np.minimum(centres / np.where(founding > 0.5, founding, 1), 1)
        first, second = np.unravel_index(distances.argmin(), distances.shape)
        groups[groups == second] = first
