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
    """Each patient's mean risk and median risk group over the repeats. A tie goes towards intermediate."""
    level = pd.Series(pd.Index(GROUPS).get_indexer(predictions["risk_group"]) - 1, predictions["patient"])
    group = GROUPS[1 + np.trunc(level.groupby("patient").median()).to_numpy(int)]
    return predictions.groupby("patient")[["risk"]].mean().round(6).assign(risk_group=group)


def group_table(groups: pd.DataFrame) -> pd.DataFrame:
    """The table of risk groups. Its first columns are the same for either kind of outcome."""
    columns = dict.fromkeys(["risk", "risk_group", "label", "time", "event", *groups.filter(COLUMNS)])
    return groups.reindex(columns=list(columns)).rename_axis("patient").reset_index()


def precision_table(groups: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
    """The precision and recall of the low-risk and high-risk groups, among the patients with a label.

    A high-risk call is correct if the tumour recurred, and a low-risk call if it did not. The precision has a
    Clopper-Pearson interval, and `chance` is the precision of a random group. Leaving out the patients who were
    censored early overstates recurrence, so the observed risk in all patients is given too: 1 − Kaplan-Meier or, with
    competing events, the cumulative incidence.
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
            followed = Outcome.from_frame(members.dropna(subset="time"))
            row["recurred_by_kaplan_meier"] = observed_risk(followed, horizon)[0]
        rows.append(row)
    columns = ["risk_group", "patients", "recurred", "precision", "lower", "upper", "recall", "chance"]
    return pd.DataFrame(rows, columns=[*columns, "recurred_by_kaplan_meier"]).round(6)


def has_signal(auroc_lower: float, p: float, permutations: int) -> bool:
    """Whether the AUROC's interval lies above 0.5 and the permutation test agrees.

    The test agrees if p is at most 0.05, or is the smallest value that the number of permutations allows.
    """
    return bool(auroc_lower > 0.5 and not p > max(0.05, 1 / (permutations + 1)))


def with_labels(study: Study) -> Study:
    """Label a time-to-event outcome that has no horizon, at the time that makes the smaller class largest."""
    if study.outcome.binary or study.outcome.horizon:
        return study
    study.require_enough()
    times, events, at_risk = study.outcome.risk_sets()
    without = at_risk - events + np.searchsorted(np.sort(study.outcome.time[study.outcome.competing]), times)
    horizon = float(times[np.minimum(events.cumsum(), without).argmax()])
    return replace(study, outcome=study.outcome.as_binary(horizon))
