"""How well held-out risk groups match the outcome."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from evocast.signatures.vote import GROUPS
from evocast.survival.hazard_ratios import hazard_ratios
from evocast.validation.curves import log_rank_p
from evocast.validation.outcome import Outcome

_RATIO_COLUMNS = ["term", "contrast", "adjusted", "hazard_ratio", "lower", "upper", "proportional_hazards_p"]
_RATIO_COLUMNS += ["log_rank_p", "patients", "events"]
RISK_GROUP, SIGNAL, NO_SIGNAL = "risk group", "signal", "no signal"


def median_groups(predictions: pd.DataFrame) -> pd.DataFrame:
    """By patient: the mean risk over the repeats, and the median group. A tie goes towards intermediate."""
    level = pd.Series(pd.Index(GROUPS).get_indexer(predictions["risk_group"]) - 1, predictions["patient"])
    group = GROUPS[1 + np.trunc(level.groupby("patient").median()).to_numpy(int)]
    return predictions.groupby("patient")[["risk"]].mean().round(6).assign(risk_group=group)


def group_table(groups: pd.DataFrame) -> pd.DataFrame:
    """With the same columns for either kind of outcome."""
    return groups.reindex(columns=["risk", "risk_group", "label", "time", "event"]).rename_axis("patient").reset_index()


def precision_table(groups: pd.DataFrame) -> pd.DataFrame:
    """Among patients with a label. High risk is right if the tumour recurred, and low risk if it did not.

    The interval of the precision is Clopper and Pearson's. `chance` is the precision of a random group.
    """
    known, rows = groups.dropna(subset="label"), []
    for name in GROUPS:
        inside, right = known["risk_group"] == name, known["label"] == (name == "high")
        size, hits = inside.sum(), (inside & right).sum()
        row = {"risk_group": name, "patients": size, "recurred": int(known["label"][inside].sum())}
        if name != "intermediate" and right.any():
            row |= {"recall": hits / right.sum(), "chance": right.mean()}
            if size:
                row |= {
                    "precision": hits / size,
                    "lower": betaincinv(hits, size - hits + 1, 0.025) if hits else 0.0,
                    "upper": betaincinv(hits + 1, size - hits, 0.975) if hits < size else 1.0,
                }
        rows.append(row)
    columns = ["risk_group", "patients", "recurred", "precision", "lower", "upper", "recall", "chance"]
    return pd.DataFrame(rows, columns=columns).round(6)


def group_hazard_ratios(groups: pd.DataFrame, clinical: pd.DataFrame | None, overlap: float) -> pd.DataFrame:
    """Each group against the lowest one: alone, then beside the covariates, in the patients who have them all.

    `overlap` widens the groups' intervals, since each patient's group was learned from the others.
    """
    followed = groups.reindex(columns=groups.columns.union(["time", "event"])).dropna(subset=["time", "event"])
    present = [name for name in GROUPS if followed["risk_group"].eq(name).any()]
    if len(present) < 2 or not followed["event"].any():
        return pd.DataFrame(columns=_RATIO_COLUMNS)
    compared = {f"{name} vs {present[0]}": name for name in reversed(present[1:])}
    marks = pd.DataFrame({contrast: followed["risk_group"].eq(name) * 1.0 for contrast, name in compared.items()})
    designs = [marks] if clinical is None else [marks, marks.join(clinical)]
    no_groups = pd.DataFrame(columns=["feature_set"])
    fits = [hazard_ratios(no_groups, each, followed, 1.0).assign(adjusted=n) for n, each in enumerate(designs)]
    table = pd.concat([each for each in fits if len(each)], ignore_index=True)
    own = table["term"].isin(compared)
    for end in ("lower", "upper"):
        widened = table["hazard_ratio"] * (table[end] / table["hazard_ratio"]) ** np.sqrt(overlap)
        table[end] = widened.where(own, table[end])
    for contrast, name in compared.items():
        pair = followed[followed["risk_group"].isin([name, present[0]])]
        p = log_rank_p(Outcome.from_frame(pair), pair["risk_group"].eq(name).to_numpy())
        table.loc[(table["term"] == contrast) & (table["adjusted"] == 0), "log_rank_p"] = p
    table = table.assign(contrast=table["term"].where(own, table["contrast"]), term=table["term"].mask(own, RISK_GROUP))
    return table[_RATIO_COLUMNS]


def permutation_p(observed: float, permuted: pd.Series) -> float:
    return (1 + (permuted >= observed).sum()) / (1 + permuted.count()) if permuted.count() else np.nan


def has_signal(auroc_lower: float, p: float, permutations: int) -> bool:
    """The interval must clear chance, and the control agree: p at most 0.05, or the least that so few runs allow."""
    return bool(auroc_lower > 0.5 and not p > max(0.05, 1 / (permutations + 1)))


def balanced_horizon(outcome: pd.DataFrame) -> float:
    """The first event time at which the smaller class, recurred by then or followed that long, is largest."""
    times, events, at_risk = Outcome.of(outcome["time"], outcome["event"]).risk_sets()
    return float(times[np.minimum(events.cumsum(), at_risk - events).argmax()])
