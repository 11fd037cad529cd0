"""The NICE risk groups of localised prostate cancer."""

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples

WITH_PSA, WITHOUT_PSA = "nice_risk", "nice_risk_without_psa"
LOW, INTERMEDIATE, HIGH = 1, 2, 3
GROUPS = {"low": LOW, "intermediate": INTERMEDIATE, "high": HIGH}


def nice_risk(gleason: pd.Series, t_stage: pd.Series, psa: pd.Series | None = None) -> pd.Series:
    """Each patient's group, under a name that says whether PSA went into it. Values out of range are refused."""
    grade_groups = gleason.count() >= 10 and gleason.dtype != object and gleason.max() <= 5
    _require(gleason, 6 if grade_groups else 2, 10, "--gleason needs a Gleason score from 2 to 10, not a grade group")
    _require(t_stage, 0, 4.75, "--t-stage needs a T stage such as T2b")
    if psa is not None:
        _require(psa, 0, 100_000, "--psa needs a PSA in ng/mL")
    groups = nice_groups(gleason.to_numpy(), t_stage.to_numpy(), None if psa is None else psa.to_numpy())
    return pd.Series(groups, gleason.index, name=WITHOUT_PSA if psa is None else WITH_PSA)


def nice_groups(gleason: np.ndarray, t_stage: np.ndarray, psa: np.ndarray | None) -> np.ndarray:
    """The worst of the groups that each measure gives. T2a is 2, T2b 2.25 and T2c 2.5.

    One high-risk measure is enough. Otherwise, a patient who lacks a measure has no group.
    """
    measures = [(gleason, gleason > 6, gleason >= 8), (t_stage, t_stage > 2, t_stage >= 2.5)]
    if psa is not None:
        measures.append((psa, psa >= 10, psa > 20))
    groups = np.array([np.where(np.isnan(values), np.nan, LOW + raised + high) for values, raised, high in measures])
    return np.where((groups == HIGH).any(axis=0), HIGH, groups.max(axis=0))


def _require(values: pd.Series, low: float, high: float, need: str) -> None:
    known = values.dropna()
    wrong = known if values.dtype == object else known[~known.between(low, high)]
    if len(wrong):
        raise InputError(f"Column {values.name!r} holds {examples(wrong.unique())}. {need}.")
