"""What all survival models share: a risk that is linear in the features, and a baseline hazard for each stratum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evocast.data.blocks import Study
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.cox import Baseline, absolute_risk, cumulative_hazard
from evocast.inference.curves import default_times
from evocast.models.censored_metrics import censoring_weights, dynamic_auc, integrated_brier_score, uno_concordance
from evocast.models.concordance import concordance
from evocast.models.estimator import SURVIVAL, Columns, Metrics
from evocast.models.features import Features
from evocast.models.folds import assign_folds
from evocast.models.linear import LinearModel

_FEWEST_COMPETING = 10  # with fewer such events, their hazard is taken to be the same for all patients of a stratum


@dataclass
class SurvivalModel(LinearModel):
    """The risk is a cause-specific log hazard, relative to the average training patient.

    If there are competing events, a second model of the same kind is fitted to them, and absolute risks use both.
    `times` are those at which absolute risks are predicted and scored; by default, round ones.
    """

    kind = SURVIVAL
    times: Sequence[float | str] = ()

    def fit(self, features: Features, outcome: Outcome) -> Self:
        super().fit(features, outcome)
        self.outcome_, self.baselines_ = outcome, _baselines(self.training_risk(features), outcome)
        self.competing_coefficients_ = np.zeros(len(self.coefficients_))
        self.competing_baselines_: dict[str, Baseline] = {}
        if outcome.has_competing:
            other = outcome.as_competing()
            if other.events >= _FEWEST_COMPETING and len(self.coefficients_):
                self.competing_coefficients_ = self.for_competing().coefficients(features, other)
            self.competing_baselines_ = _baselines(features.values @ self.competing_coefficients_, other)
        return self

    def for_competing(self) -> Self:
        """An unfitted copy, for the hazard of the competing event."""
        return replace(self)

    def for_study(self, study: Study) -> Self:
        outcome = study.outcome
        return replace(self, times=checked_times(self.times, outcome.time.max()) or default_times(outcome))

    @property
    def support_(self) -> np.ndarray:
        return (self.coefficients_ != 0) | (self.competing_coefficients_ != 0)

    def absolute_risk(self, x: np.ndarray, strata: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The probability of the event, by standardised row and time; with competing events, its cumulative incidence.

        `strata` holds each patient's stratum by name. It is NaN for a patient in none of the training patients' strata.
        """
        risk, predicted = self.predict(x), np.full((len(x), len(times)), np.nan)
        for name, baseline in self.baselines_.items():
            rows, other = strata == name, self.competing_baselines_.get(name)
            other_risk = None if other is None else (x[rows] * self.competing_coefficients_).sum(axis=1)
            predicted[rows] = absolute_risk(times, risk[rows], baseline, other_risk, other)
        return predicted

    def evaluate(self, x: np.ndarray, outcome: Outcome) -> tuple[Columns, Metrics]:
        """`risk_at_TIME` is the absolute risk at each of `times`. Uno's C and the Brier score reach to the last."""
        times, risk = np.array(self.times or default_times(self.outcome_)), self.predict(x)
        grid, weights = np.union1d(np.linspace(0, times[-1], 21)[1:-1], times), censoring_weights(self.outcome_)
        predicted = self.absolute_risk(x, np.array(outcome.strata)[outcome.stratum], grid)
        at_times = dict(zip(times, predicted[:, np.searchsorted(grid, times)].T, strict=True))
        columns = {"risk": risk} | {f"risk_at_{time:g}": values for time, values in at_times.items()}
        # With a competing event, patients are not in the same order by their hazard as by their absolute risk.
        ranked = {time: np.nan_to_num(at_times[time]) if self.competing_baselines_ else risk for time in times}
        return columns, [
            ("harrell_c", np.nan, concordance(outcome, risk)),
            ("uno_c", times[-1], uno_concordance(outcome, risk, weights, times[-1])),
            *(("auc", time, dynamic_auc(outcome, ranked[time], weights, time)) for time in times),
            ("integrated_brier", times[-1], integrated_brier_score(outcome, np.nan_to_num(predicted), weights, grid)),
        ]

    def to_json(self, features: Features) -> dict[str, Any]:
        content = super().to_json(features) | {
            "baselines": _as_json(self.baselines_),
            "last_time": float(self.outcome_.time.max()),
            "usual_times": default_times(self.outcome_),
        }
        if self.competing_baselines_:
            coefficients, baselines = self.competing_coefficients_.tolist(), _as_json(self.competing_baselines_)
            content["competing"] = {"coefficients": coefficients, "baselines": baselines}
        return content

    def restore(self, content: Mapping[str, Any], terms: pd.DataFrame) -> Self:
        competing = content.get("competing", {"coefficients": np.zeros(len(terms)), "baselines": {}})
        self.competing_coefficients_ = np.array(competing["coefficients"], float)
        self.baselines_, self.competing_baselines_ = (_from_json(each["baselines"]) for each in (content, competing))
        return super().restore(content, terms)


@dataclass
class TunedSurvivalModel(SurvivalModel):
    """One that is tuned by cross-validation within the training patients."""

    leaves_one_out: ClassVar[bool] = False
    inner_folds: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inner_folds < 2 and not (self.leaves_one_out and self.inner_folds == 0):
            raise InputError("--inner-folds must be at least 2, or 0 for leave-one-out with --model stepwise.")

    def draw_folds(self, outcome: Outcome, random: np.random.Generator) -> np.ndarray:
        return assign_folds(outcome.event, self.inner_folds or len(outcome), random)


def _baselines(risk: np.ndarray, outcome: Outcome) -> dict[str, Baseline]:
    return {outcome.strata[each]: cumulative_hazard(risk, outcome, each) for each in np.unique(outcome.stratum)}


def _as_json(baselines: Mapping[str, Baseline]) -> dict[str, Any]:
    return {
        name: {"time": time.tolist(), "cumulative_hazard": hazard.tolist()}
        for name, (time, hazard) in baselines.items()
    }


def _from_json(content: Mapping[str, Any]) -> dict[str, Baseline]:
    return {name: (np.array(each["time"]), np.array(each["cumulative_hazard"])) for name, each in content.items()}


def checked_times(given: Sequence[float | str], last: float) -> list[float]:
    times = pd.to_numeric(list(given), errors="coerce").astype(float)
    if not ((times > 0) & (times <= last)).all():
        raise InputError(f"--times must be numbers above 0 and within the follow-up, which ends at {last:g}.")
    return np.unique(times).tolist()
