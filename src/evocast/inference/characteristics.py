"""The table of patient characteristics, and a summary of it that a model can store."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evocast.data import ladder
from evocast.data.blocks import CLINICAL
from evocast.data.model_file import as_records
from evocast.data.outcome import Outcome
from evocast.inference.curves import median_follow_up

COHORT, TUMOUR = "cohort", "tumour"  # with CLINICAL, the groups of rows
RARE_LEVELS = "(rare levels)"
_QUARTILES = {"median": 0.5, "lower_quartile": 0.25, "upper_quartile": 0.75}
_COLUMNS = ["group", "variable", "level", "patients", "percent", "events", "missing", *_QUARTILES, "unit"]
_TUMOUR_VARIABLES = (
    *ladder.TECHNICAL_COVARIATES,
    *(name for names in ladder.LISTED_MARKERS.values() for name in names),
)
_MOST_LEVELS = 6  # a number with no more values than this is also counted by value
_FEWEST_IN_STORED_LEVEL, _FEWEST_FOR_STORED_QUARTILES = 5, 20

Row = dict[str, Any]


def characteristics(
    blocks: Mapping[str, pd.DataFrame], outcome: Outcome | None = None, ordered: Collection[str] = ()
) -> pd.DataFrame:
    """Describe a cohort: its outcome, its clinical covariates, and its technical covariates and listed markers.

    Parameters
    ----------
    blocks
        Tables of features by name, indexed by patient. Only `clinical` and `markers` are described.
    outcome
        If it is given, its patients are the cohort. Otherwise everyone in the blocks is.
    ordered
        Covariates that are stages or grades. They are counted by their main level, so that IIB counts as 2.

    Returns
    -------
    One row per variable, with an empty `level`: the patients with a value, the number missing and, for a number, its
    quartiles. One row per level follows for a category, with its percentage of the patients who have a value.
    """
    if outcome is None:
        patients = pd.Index(sorted({patient for table in blocks.values() for patient in table.index}))
        had_event = pd.Series(np.nan, patients)
    else:
        patients = outcome.patients
        had_event = pd.Series(outcome.label if outcome.binary else outcome.event, patients, float)
    rows: list[Row] = [{"group": COHORT, "variable": "patients", "patients": len(patients)}]
    if outcome is not None:
        rows += [row | {"group": COHORT} for row in _outcome_rows(outcome, had_event)]
    for name, values in blocks.get(CLINICAL, pd.DataFrame()).reindex(patients).items():
        rows += [row | {"group": CLINICAL} for row in _variable_rows(values, had_event, name in ordered)]
    markers = blocks.get(ladder.MARKERS, pd.DataFrame()).reindex(patients, columns=list(_TUMOUR_VARIABLES))
    if markers["regions"].max() == 1:
        del markers["regions"]
    for _, values in markers.dropna(axis=1, how="all").items():
        rows += [row | {"group": TUMOUR} for row in _variable_rows(values, had_event)]
    return pd.DataFrame(rows, columns=_COLUMNS).fillna({"level": "", "unit": ""}).round(6)


def ordered_covariates(steps: Sequence[Mapping[str, Any]]) -> list[str]:
    """The covariates that import-clinical read as stages or grades, if its summary is among these."""
    found = (step["details"].get("covariates", {}) for step in steps if step["tool"] == "import-clinical")
    return [name for covariates in found for name, each in covariates.items() if each["read_as"] == "ordered"]


def stored_summary(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table of `characteristics` as JSON records that single out no patient, for a model file that may be shared.

    Levels with under five patients are pooled, and no level has its events. Quartiles have three significant figures,
    and are left out if under 20 patients have a value.
    """
    table = table.drop(columns="events")
    rare = table["level"].ne("") & (table["patients"] < _FEWEST_IN_STORED_LEVEL)
    table["level"] = table["level"].mask(rare, RARE_LEVELS)
    table = table.groupby(["group", "variable", "level", "unit"], sort=False, as_index=False).sum(min_count=1)
    rounded = table[list(_QUARTILES)].map(lambda value: float(f"{value:.3g}"))
    table[list(_QUARTILES)] = rounded.where(table["patients"] >= _FEWEST_FOR_STORED_QUARTILES)
    return as_records(table)


def side_by_side(training: Sequence[Mapping[str, Any]] | None, validation: pd.DataFrame) -> pd.DataFrame:
    """The `stored_summary` of a model's patients, if it has one, and the table of new patients, by `cohort`."""
    rows = [{"cohort": "training", **row} for row in training or ()]
    rows += [{"cohort": "validation", **row} for row in validation.to_dict("records")]
    return pd.DataFrame(rows, columns=["cohort", *_COLUMNS])


def _outcome_rows(outcome: Outcome, had_event: pd.Series) -> Iterator[Row]:
    if outcome.binary:
        yield _count_row("poor_outcome", outcome.events, int(had_event.count()), len(outcome))
    elif outcome.has_follow_up:
        followed = outcome.take(~np.isnan(outcome.time))
        yield _count_row("events", followed.events, len(followed), len(outcome))
        if followed.has_competing:
            yield _count_row("competing_events", int(followed.competing.sum()), len(followed), len(outcome))
        quartiles = {name: median_follow_up(followed, share) for name, share in _QUARTILES.items()}
        yield {"variable": "follow_up", "patients": len(followed), "unit": outcome.time_unit} | quartiles
        if followed.has_entry:
            entry = next(_variable_rows(outcome.to_frame()["entry"], had_event))
            yield entry | {"unit": outcome.time_unit}
    if len(outcome.strata) > 1:
        yield from _variable_rows(outcome.to_frame()["stratum"], had_event)


def _count_row(variable: str, count: int, known: int, patients: int) -> Row:
    return {"variable": variable, "patients": count, "percent": 100 * count / known, "missing": patients - known}


def _variable_rows(values: pd.Series, had_event: pd.Series, ordered: bool = False) -> Iterator[Row]:
    known = values.dropna()
    is_number = pd.api.types.is_numeric_dtype(values) and len(known) > 0
    row = {"variable": values.name, "patients": len(known), "missing": len(values) - len(known)}
    row["events"] = had_event[values.notna()].sum(min_count=1)
    if is_number:
        known = known.astype(float)
        row |= {name: np.quantile(known, share) for name, share in _QUARTILES.items()}
    yield row

    levels = np.floor(known) if is_number and ordered else known
    if is_number and (levels.nunique() > _MOST_LEVELS or (levels % 1).any()):
        return
    for level, events in had_event[values.notna()].groupby(levels):
        yield {
            "variable": values.name,
            "level": f"{level:g}" if is_number else str(level),
            "patients": len(events),
            "percent": 100 * len(events) / len(known),
            "events": events.sum(min_count=1),
        }
