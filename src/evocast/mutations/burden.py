"""Mutation burden in which each call counts by how conserved its position is, as Liu 2017 proposes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evocast.columns import in_capitals
from evocast.mutations.classes import RESIDUE_CHANGING, TRUNCATING

_UNSCORED = 0.5  # a missing rate is no evidence either way


def conservation_weights(calls: pd.DataFrame, sites: pd.DataFrame) -> pd.Series:
    """1 for a truncating call or an invariant position, and 1 / (1 + s) where the whole tree would show s changes.

    Where few species are known, the weight is drawn towards that of an unscored call. Silent calls weigh nothing.
    """
    coverage = sites["coverage"].where(sites["coverage"] > 0)
    scored = coverage / (1 + sites["substitutions"] / coverage) + (1 - coverage) * _UNSCORED
    classes = calls["variant_class"]
    cases = [classes.isin(TRUNCATING), classes.isin(RESIDUE_CHANGING)]
    return pd.Series(np.select(cases, [1.0, scored.fillna(_UNSCORED)], 0.0), calls.index)


def burden_features(calls: pd.DataFrame, patients: pd.Index, sets: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """From calls with a `weight` and, if known, a `clone`: the sums by patient, by clone, and as `set:NAME`."""

    def total(rows: pd.Series | slice) -> pd.Series:
        chosen = calls.loc[rows, ["patient", "weight"]]
        return chosen.groupby("patient")["weight"].sum().reindex(patients, fill_value=0.0)

    features = {"weighted_burden": total(slice(None))}
    if "clone" in calls and calls["clone"].notna().any():
        placed = patients.isin(calls["patient"][calls["clone"].notna()]) | ~patients.isin(calls["patient"])
        features["weighted_burden_founding"] = total(calls["clone"] == 1).where(placed)
        features["weighted_burden_subclonal"] = total(calls["clone"] > 1).where(placed)
    codes, genes = pd.factorize(in_capitals(calls["gene"]))
    rows, weights = patients.get_indexer(calls["patient"]), calls["weight"].to_numpy()
    for name, members in sets.items():
        inside = np.append(genes.isin(members), False)[codes] & (rows >= 0)
        features[f"set:{name}"] = pd.Series(np.bincount(rows[inside], weights[inside], len(patients)), patients)
    return pd.DataFrame(features)
