"""Ordinary regressions of the main markers, and their relation to the clinical covariates."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import spearmanr

from evocast.data.outcome import Outcome
from evocast.inference.adjustment import FEWEST_DIFFERING, contrasts
from evocast.inference.curves import Z_95
from evocast.inference.hypotheses import differing
from evocast.inference.regression import effective_events
from evocast.models.ratios import covariate_ratios
from evocast.multiple_testing import q_values

_FEWEST_PATIENTS, _FEWEST_EVENTS, _FEWEST_EVENTS_PER_TERM = 20, 10, 2
_REGRESSION_COLUMNS = [
    *("model", "marker", "term", "contrast", "patients", "events", "ratio", "lower", "upper"),
    *("p", "proportional_hazards_p"),
]
_RELATION_COLUMNS = ["feature", "covariate", "level", "patients", "correlation", "p", "q"]


def regression_table(markers: pd.DataFrame, covariates: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """Each variable alone, and each marker together with all the covariates, as R's `coxph` or `glm` would give them.

    Parameters
    ----------
    markers
        By patient, each in the unit that its ratio is for. A marker that is itself a covariate enters only once.
    covariates, outcome
        Of the same patients.

    Returns
    -------
    One row per term of each `model`, with Wald's interval and p-value. A multivariable model is named by its `marker`.
    Each model has the patients who have all its variables, and is left out if they have too few events.
    """
    tables = []
    for _, values in (*markers.drop(columns=covariates.columns, errors="ignore").items(), *covariates.items()):
        tables.append(_ratios(values.to_frame(), outcome).assign(model="univariable", marker=""))
    for name, values in markers.items() if len(covariates.columns) else ():
        variables = covariates if name in covariates else values.to_frame().join(covariates)
        tables.append(_ratios(variables, outcome).assign(model="multivariable", marker=name))
    tables = [table for table in tables if len(table)]
    if not tables:
        return pd.DataFrame(columns=_REGRESSION_COLUMNS)
    table = pd.concat(tables, ignore_index=True).rename(columns={"hazard_ratio": "ratio", "odds_ratio": "ratio"})
    with np.errstate(all="ignore"):  # a ratio that could not be estimated is NaN
        table["p"] = chdtrc(1, (Z_95 * np.log(table["ratio"]) / np.log(table["upper"] / table["ratio"])) ** 2)
    for name, values in markers.drop(columns=covariates.columns, errors="ignore").items():
        table.loc[table["term"] == name, "contrast"] = "yes vs no" if values.dropna().isin((0, 1)).all() else "per SD"
    for name, values in covariates.items():
        if values.dtype != object and values.dropna().isin((0, 1)).all():
            table.loc[table["term"] == name, "contrast"] = "1 vs 0"
    return table.reindex(columns=_REGRESSION_COLUMNS)


def relation_table(markers: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each marker with each covariate, with q-values over the whole table.

    A category has one row for each `level` other than the commonest, which is set against the commonest.
    """
    rows = []
    for name, covariate in covariates.items():
        levels = contrasts(covariate)
        in_a_level = np.sum(list(levels.values()), axis=0) > 0
        for level, values in levels.items():
            compared = np.where(in_a_level & (values == 0), np.nan, values) if level else values
            for feature, marker in markers.drop(columns=name, errors="ignore").items():
                rows.append((feature, name, level, *_spearman(marker.to_numpy(float), compared)))
    table = pd.DataFrame(rows, columns=_RELATION_COLUMNS[:-1])
    return table.assign(q=q_values(table["p"]))


def _ratios(variables: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    complete = variables.dropna()
    terms = sum(len(contrasts(values)) for _, values in complete.items())
    events = effective_events(outcome.select(complete.index)) if len(complete) else 0
    if not terms or events < max(_FEWEST_EVENTS, _FEWEST_EVENTS_PER_TERM * terms):
        return pd.DataFrame()
    return covariate_ratios(complete, outcome)


def _spearman(first: np.ndarray, second: np.ndarray) -> tuple[int, float, float]:
    """The number of patients who have both values, the correlation and its p-value."""
    both = ~np.isnan(first + second)
    first, second = first[both], second[both]
    if len(first) < _FEWEST_PATIENTS or min(differing(first), differing(second)) < FEWEST_DIFFERING:
        return len(first), np.nan, np.nan
    correlation, p = spearmanr(first, second)
    return len(first), correlation, p
