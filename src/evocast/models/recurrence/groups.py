"""How well held-out risk groups match the outcome."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evocast.data.blocks import Study
from evocast.data.outcome import COLUMNS, Outcome
from evocast.inference.curves import observed_risk, proportion_limits

GROUPS = np.array(["low", "intermediate", "high"], object)
RISK_GROUP, SIGNAL, NO_SIGNAL = "risk group", "signal", "no signal"
USEFUL_SIGNAL = 0.1  # in AUROC above chance


def median_groups(predictions: pd.DataFrame) -> pd.DataFrame:
    """By patient: the mean risk over the repeats, and the median group. A tie goes towards intermediate."""
    level = pd.Series(pd.Index(GROUPS).get_indexer(predictions["risk_group"]) - 1, predictions["patient"])
    group = GROUPS[1 + np.trunc(level.groupby("patient").median()).to_numpy(int)]
    return predictions.groupby("patient")[["risk"]].mean().round(6).assign(risk_group=group)


def group_table(groups: pd.DataFrame) -> pd.DataFrame:
    """With the same first columns for either kind of outcome, and then any others that the outcome has."""
    columns = dict.fromkeys(["risk", "risk_group", "label", "time", "event", *groups.filter(COLUMNS)])
    return groups.reindex(columns=list(columns)).rename_axis("patient").reset_index()


def precision_table(groups: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
    """Among patients with a label. High risk is right if the tumour recurred, and low risk if it did not.

    The interval of the precision is Clopper and Pearson's. `chance` is the precision of a random group.
    Leaving out the patients censored early overstates how many recur, so the risk that is observed in all
    patients is given too: 1 − Kaplan-Meier or, with competing events, the cumulative incidence.
    """
    known, rows = groups.dropna(subset="label"), []
    for name in GROUPS:
        inside, right = known["risk_group"] == name, known["label"] == (name == "high")
        size, hits = inside.sum(), (inside & right).sum()
        row = {"risk_group": name, "patients": size, "recurred": int(known["label"][inside].sum())}
        if name != "intermediate" and right.any():
            row |= {"recall": hits / right.sum(), "chance": right.mean()}
            if size:
                row["precision"] = hits / size
                row["lower"], row["upper"] = proportion_limits(hits, size - hits)
        members = groups[groups["risk_group"] == name]
        if horizon is not None and len(members) and members["time"].max() >= horizon:
            row["recurred_by_kaplan_meier"] = observed_risk(Outcome.from_frame(members.dropna(subset="time")), horizon)[
                0
            ]
        rows.append(row)
    columns = ["risk_group", "patients", "recurred", "precision", "lower", "upper", "recall", "chance"]
    return pd.DataFrame(rows, columns=[*columns, "recurred_by_kaplan_meier"]).round(6)


def has_signal(auroc_lower: float, p: float, permutations: int) -> bool:
    """The interval must clear chance, and the control agree: p at most 0.05, or the least that so few runs allow."""
    return bool(auroc_lower > 0.5 and not p > max(0.05, 1 / (permutations + 1)))


def with_labels(study: Study) -> Study:
    """Follow-up with no horizon is cut where the smaller class, recurred by then or known not to have, is largest."""
    if study.outcome.binary or study.outcome.horizon:
        return study
    study.require_enough()
    times, events, at_risk = study.outcome.risk_sets()
    without = at_risk - events + np.searchsorted(np.sort(study.outcome.time[study.outcome.competing]), times)
    horizon = float(times[np.minimum(events.cumsum(), without).argmax()])
    return replace(study, outcome=study.outcome.as_binary(horizon))
