"""Tests whether the ratio of a marker differs between subgroups of patients."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from evocast.inference.adjustment import Estimate, ratio_with_limits
from evocast.inference.hypotheses import Marker
from evocast.inference.subgroups import Subgroups
from evocast.multiple_testing import q_values

_KEYS = ["feature", "variable"]
_COLUMNS = [
    *(*_KEYS, "level", "patients", "events", "ratio", "lower", "upper"),
    *("interaction_p", "interaction_q", "contrast", "rung", "note"),
]


def subgroup_table(
    markers: Sequence[Marker], subgroups: Subgroups, estimate: Callable[[Marker], tuple[int, int, Estimate]]
) -> pd.DataFrame:
    """Each marker's ratio within each subgroup, and a test of interaction for each marker and variable.

    The model is fitted to each subgroup alone, so that a covariate whose effect differs between subgroups cannot pass
    for an interaction of the marker. Cochran's Q compares the subgroups that have an estimate, and the q-values
    correct for all the tests in the table.

    Parameters
    ----------
    markers, subgroups
        Of the same patients.
    estimate
        Gives the patients, events and adjusted log ratio of a marker, among the patients who have a value for it.

    Returns
    -------
    One row per marker, variable and level. The `note` says why a ratio was not assessed.
    """
    rows = []
    for variable, levels in subgroups.items():
        for level, members in levels.items():  # markers with the same patients share the fit of their covariates
            for marker in (each for each in markers if each.feature != variable):
                patients, events, found = estimate(marker._replace(values=np.where(members, marker.values, np.nan)))
                row = {"feature": marker.name, "variable": variable, "level": level, "patients": patients}
                row |= {"events": events, "contrast": marker.contrast, "rung": marker.rung}
                rows.append(row | found._asdict())
    if not rows:
        return pd.DataFrame(columns=_COLUMNS)
    table = pd.DataFrame(rows)
    table["ratio"], table["lower"], table["upper"] = ratio_with_limits(table["log_ratio"], table["margin"])
    tests = table.groupby(_KEYS)[["log_ratio", "error"]].apply(_heterogeneity_p).to_frame("interaction_p")
    table = table.join(tests.assign(interaction_q=q_values(tests["interaction_p"])), on=_KEYS)
    place = {marker.name: number for number, marker in enumerate(markers)}
    return table.sort_values("feature", key=lambda names: names.map(place), kind="stable", ignore_index=True)[_COLUMNS]


def _heterogeneity_p(estimates: pd.DataFrame) -> float:
    log_ratio, error = estimates.dropna().to_numpy().T
    if len(log_ratio) < 2:
        return np.nan
    pooled = np.average(log_ratio, weights=error**-2)
    return float(chdtrc(len(log_ratio) - 1, (((log_ratio - pooled) / error) ** 2).sum()))
