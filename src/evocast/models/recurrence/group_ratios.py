"""The hazard ratios of the signatures' risk groups."""

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.models.ratios import covariate_ratios, out_of_fold_log_rank_p
from evocast.models.recurrence.groups import GROUPS, RISK_GROUP

_RATIO_COLUMNS = ["term", "contrast", "adjusted", "hazard_ratio", "lower", "upper", "proportional_hazards_p"]
_RATIO_COLUMNS += ["log_rank_p", "patients", "events"]


def group_hazard_ratios(groups: pd.DataFrame, clinical: pd.DataFrame | None, overlap: float) -> pd.DataFrame:
    """The hazard ratio of each group against the lowest, unadjusted and adjusted for the clinical covariates.

    The adjusted model uses the complete cases. `overlap` widens the groups' intervals, since each patient's group was
    learned from the other patients.
    """
    outcome = Outcome.from_frame(groups).as_time_to_event()
    group, outcome = groups["risk_group"][outcome.known], outcome.take(outcome.known)
    present = [name for name in GROUPS if group.eq(name).any()]
    if len(present) < 2 or not outcome.events:
        return pd.DataFrame(columns=_RATIO_COLUMNS)
    compared = {f"{name} vs {present[0]}": name for name in reversed(present[1:])}
    marks = pd.DataFrame({contrast: group.eq(name).astype(float) for contrast, name in compared.items()})
    designs = [marks] if clinical is None or clinical.empty else [marks, marks.join(clinical)]
    fits = [covariate_ratios(each, outcome).assign(adjusted=number) for number, each in enumerate(designs)]
    table = pd.concat([each for each in fits if len(each)], ignore_index=True)
    own = table["term"].isin(compared)
    for end in ("lower", "upper"):
        widened = table["hazard_ratio"] * (table[end] / table["hazard_ratio"]) ** np.sqrt(overlap)
        table[end] = widened.where(own, table[end])
    for contrast, name in compared.items():
        pair = group.isin([name, present[0]]).to_numpy()
        p = out_of_fold_log_rank_p(outcome.take(pair), group[pair].eq(name).to_numpy(), overlap)
        table.loc[(table["term"] == contrast) & (table["adjusted"] == 0), "log_rank_p"] = p
    table = table.assign(contrast=table["term"].where(own, table["contrast"]), term=table["term"].mask(own, RISK_GROUP))
    return table[_RATIO_COLUMNS]
