"""Decision curves: the net benefit of treating the patients whose predicted risk reaches a threshold."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.models.calibration import enough_events, population_weights, risk_by, with_outcome

TREAT_ALL, TREAT_NONE = "treat all", "treat none"
THRESHOLDS = np.arange(1, 100) / 100
_COLUMNS = ["time", "strategy", "threshold", "net_benefit", "treated"]


def decision_curves(risks: Mapping[str, pd.DataFrame], outcome: Outcome) -> pd.DataFrame:
    """The net benefit of each model, and of treating all or none, at thresholds from 1% to 99%.

    Net benefit is true positives less false positives per patient, with each false positive weighted by the odds of
    the threshold. The risk among the treated is their Kaplan-Meier estimate, or their cumulative incidence.

    Parameters
    ----------
    risks
        For each model by name, its absolute risks as `calibration_table` takes them, all at the same times.
    outcome
        What happened to the patients. The models are compared on those who have a risk from every model.

    Returns
    -------
    One row per time, `strategy` and `threshold`, with the `net_benefit` and the proportion `treated`. A time with too
    few events is left out. The net benefit is missing where no treated patient was followed until the time.
    """
    curves = []
    for place, time in enumerate(next(iter(risks.values())).columns):
        predicted = pd.DataFrame({name: table.iloc[:, place] for name, table in risks.items()}).dropna()
        _, own = with_outcome(predicted.iloc[:, 0], outcome)
        if not len(own) or not enough_events(own, time):
            continue
        own = own.take(np.argsort(own.time))  # which speeds up the hundreds of curves
        strategies = predicted.loc[own.patients].assign(**{TREAT_ALL: 1.0, TREAT_NONE: 0.0})
        for name, risk in strategies.items():
            curves.append(_curve(risk.to_numpy(), own, time).assign(time=time, strategy=name))
    return pd.concat(curves, ignore_index=True)[_COLUMNS] if curves else pd.DataFrame(columns=_COLUMNS)


def _curve(risk: np.ndarray, outcome: Outcome, time: float) -> pd.DataFrame:
    weights = population_weights(outcome, time)
    by_count = {0: (0.0, 0.0)}  # many thresholds select the same patients
    points = []
    for threshold in THRESHOLDS:
        selected = risk >= threshold
        if (count := int(selected.sum())) not in by_count:
            by_count[count] = weights[selected].sum(), risk_by(outcome.take(selected), time)[0]
        points.append(by_count[count])
    treated, observed = np.transpose(points)
    net_benefit = treated * (observed - (1 - observed) * THRESHOLDS / (1 - THRESHOLDS))
    return pd.DataFrame({"threshold": THRESHOLDS, "net_benefit": net_benefit + 0.0, "treated": treated}).round(6)
