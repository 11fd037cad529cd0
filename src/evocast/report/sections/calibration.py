"""Whether a model's absolute risks are right, and whether acting on them would help."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Table, Text, duration, heading, interval, number
from evocast.report.figures.calibration import calibration_plot, decision_plot
from evocast.report.outcomes import class_names, time_unit

_STRATEGIES = {ALL: "All features", CLINICAL: "Clinical covariates", "treat all": "Treat all"}
_SHOWN_THRESHOLDS = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


@section(Part.MODELS + 2)
def calibration_by_time(calibration: pd.DataFrame, steps: Steps) -> list[Block]:
    panels = _by_time(calibration, steps)
    caption = (
        "Observed against predicted risk, with 95% confidence intervals, in groups of patients with similar "
        "predictions. Each prediction comes from a model that was fitted without that patient."
    )
    if calibration["time"].notna().all():
        caption += (
            " The observed risk is one minus the Kaplan-Meier estimate, or the cumulative incidence if there are "
            "competing events."
        )
    blocks: list[Block] = [heading("Calibration"), Picture("calibration", calibration_plot(panels), caption)]
    if calibration["observed_expected"].isna().all():  # a table from an earlier version
        return blocks
    text = (
        "The table gives estimates for all patients, with 95% confidence intervals. "
        "A calibrated model has a slope of 1 and a ratio of observed to expected risk of 1. A slope below 1 means that "
        "the predictions are too extreme, and a ratio above 1 that they are too low on average."
    )
    if not steps.facts("predict"):
        text += " In cross-validation the ratio is almost always near 1, and only another cohort can test it."
    if calibration["slope"].isna().any():
        text += " A slope needs predictions that vary, and 10 patients each with and without the event."
    rows = []
    for title, groups in panels.items():
        overall = groups.iloc[0]
        slope, ratio = (
            interval(overall[name], overall[f"{name}_lower"], overall[f"{name}_upper"], form=".2f") or "not assessed"
            for name in ("slope", "observed_expected")
        )
        risk = interval(*overall[["overall_risk", "overall_risk_lower", "overall_risk_upper"]], form=".1%")
        rows.append([title, f"{groups['patients'].sum():,.0f} ({groups['events'].sum():,.0f})", risk, slope, ratio])
    header = ["Prediction", "Patients (events)", "Observed risk", "Calibration slope", "Observed / expected"]
    return [*blocks, Text(text), Table(header, rows)]


@section(Part.MODELS + 2)
def net_benefit(decision_curves: pd.DataFrame, steps: Steps) -> list[Block]:
    panels = _by_time(decision_curves, steps)
    caption = (
        "The net benefit of treating the patients whose predicted risk reaches a threshold: true positives per "
        "patient, less false positives weighted by the odds of the threshold. A model is useful at the thresholds "
        "where its curve lies above both treating all and treating none. The curves have no confidence intervals, so "
        "small differences between them may be chance."
    )
    strategies = [name for name in _STRATEGIES if decision_curves["strategy"].eq(name).any()]
    rows = []
    for title, curves in panels.items():
        benefit = curves.pivot(index="threshold", columns="strategy", values="net_benefit")
        # Treating all has no net benefit at the threshold that equals the overall risk, where a model matters most.
        nearest = benefit["treat all"].reindex(_SHOWN_THRESHOLDS).abs().nsmallest(3).index.sort_values()
        rows += [[title, f"{each:.0%}", *map(number, benefit.loc[each, strategies])] for each in nearest]
    return [
        heading("Decision curves"),
        Picture("decision_curves", decision_plot(panels), caption),
        Text("The table gives the net benefit at round thresholds near the overall risk. Treating none always has 0."),
        Table(["Prediction", "Threshold", *(_STRATEGIES[name] for name in strategies)], rows),
    ]


def _by_time(table: pd.DataFrame, steps: Steps) -> Mapping[str, pd.DataFrame]:
    """The rows of each time, under a title. A binary outcome has no time."""
    unit, of_class = time_unit(steps), class_names(steps).poor
    return {
        f"Risk of '{of_class}'" if pd.isna(time) else f"Risk by {duration(time, unit)}": rows
        for time, rows in table.groupby("time", dropna=False)
    }
