"""Scores of predictions of two classes."""

import numpy as np
import pandas as pd

METRICS = ("auroc", "balanced_accuracy", "average_precision")
_BOOTSTRAPS = 1000
_CURVE_POINTS = 200


def counts_above(label: np.ndarray, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The poor and the good outcomes at or above each distinct risk, from none to all."""
    _, place = np.unique(-np.asarray(risk, float), return_inverse=True)
    poor, good = (np.r_[0, np.bincount(place, np.asarray(label) == code).cumsum()] for code in (1, 0))
    return poor, good


def auroc(label: np.ndarray, risk: np.ndarray) -> float:
    """How often a poor outcome has a higher risk than a good one. Ties count a half. NaN with one class."""
    poor, good = counts_above(label, risk)
    return float(np.trapezoid(poor, good) / (poor[-1] * good[-1])) if poor[-1] and good[-1] else np.nan


def average_precision(label: np.ndarray, risk: np.ndarray) -> float:
    """The area under the precision-recall steps. Chance is the share of poor outcomes."""
    poor, good = counts_above(label, risk)
    return float(np.diff(poor) @ (poor[1:] / (poor + good)[1:]) / poor[-1]) if poor[-1] and good[-1] else np.nan


def balanced_accuracy(label: np.ndarray, predicted: np.ndarray) -> float:
    """The mean of sensitivity and specificity."""
    poor, right = np.asarray(label) == 1, np.asarray(predicted) == np.asarray(label)
    return float(right[poor].mean() + right[~poor].mean()) / 2 if 0 < poor.sum() < len(poor) else np.nan


def all_metrics(label: np.ndarray, risk: np.ndarray, predicted: np.ndarray) -> tuple[float, float, float]:
    """The values of the `METRICS`, in that order."""
    return auroc(label, risk), balanced_accuracy(label, predicted), average_precision(label, risk)


def curve_table(predictions: pd.DataFrame, outcome: pd.DataFrame) -> pd.DataFrame:
    """Each feature set's ROC and precision-recall curves. Risks are ranked within a fold and stratum, then pooled."""
    label = outcome["label"]
    strata = outcome.get("stratum", label * 0).loc[predictions["patient"]].to_numpy()
    groups = predictions.groupby(["feature_set", "repeat", "fold", strata])["risk"]
    ranks = ((groups.rank() - 0.5) / groups.transform("size") * _CURVE_POINTS).round()
    tables = []
    for name, own in predictions.groupby("feature_set", sort=False):
        poor, good = counts_above(label.loc[own["patient"]].to_numpy(), ranks[own.index].to_numpy())
        precision = poor[1:] / (poor + good)[1:]
        points = {"sensitivity": poor / poor[-1], "specificity": 1 - good / good[-1]}
        tables.append(pd.DataFrame({"feature_set": name, **points, "precision": np.r_[precision[0], precision]}))
    return pd.concat(tables, ignore_index=True)


def confusion_table(predictions: pd.DataFrame, label: pd.Series) -> pd.DataFrame:
    """Each feature set's patients by outcome and prediction, as the mean over the repeats."""
    poor, said = label.loc[predictions["patient"]].to_numpy() == 1, predictions["predicted"].to_numpy() == 1
    cells = {
        "true_poor": poor & said,
        "false_good": poor & ~said,
        "false_poor": ~poor & said,
        "true_good": ~poor & ~said,
    }
    table = pd.DataFrame(cells).groupby(predictions["feature_set"].to_numpy(), sort=False).mean() * len(label)
    table["sensitivity"] = table["true_poor"] / label.sum()
    table["specificity"] = table["true_good"] / (len(label) - label.sum())
    table["accuracy"] = (table["true_poor"] + table["true_good"]) / len(label)
    return table.rename_axis("feature_set").reset_index()


def validation_table(label: np.ndarray, risk: np.ndarray, predicted: np.ndarray, seed: int) -> pd.DataFrame:
    """Balanced accuracy and average precision in new patients, with intervals from bootstraps within each class."""

    def scores(rows: np.ndarray) -> tuple[float, float]:
        return balanced_accuracy(label[rows], predicted[rows]), average_precision(label[rows], risk[rows])

    random, classes = np.random.default_rng(seed), [np.flatnonzero(label == code) for code in (0, 1)]
    draws = np.hstack([random.choice(members, (_BOOTSTRAPS, len(members))) for members in classes])
    lower, upper = np.percentile(list(map(scores, draws)), [2.5, 97.5], 0)
    return pd.DataFrame(
        {"measure": METRICS[1:], "value": scores(np.arange(len(label))), "lower": lower, "upper": upper}
    )
