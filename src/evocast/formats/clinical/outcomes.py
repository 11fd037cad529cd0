"""Reads a patient's outcome from the columns of a clinical table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.data.outcome import PER_YEAR
from evocast.errors import InputError, examples
from evocast.formats.clinical.covariates import refuse_missing_codes
from evocast.formats.clinical.status import (
    COMPETING,
    class_names,
    known_status,
    named_status,
    read_classes,
    read_status,
)
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.dates import holds_dates, read_dates
from evocast.formats.tables.reading import simplified

_LAST_CONTACT = re.compile(r".*last(followup|contact|knownalive).*")
_DEATH_TIME = re.compile(r"daystodeath|deathdaysto")
_MOST_GAPS = 0.2  # in the status of a competing event
_LONGEST_MEDIAN = 10_000  # 27 years in days. Spreadsheets, R and SAS count recent dates in larger numbers.


@dataclass(frozen=True)
class OutcomeColumns:
    """The columns and values that the user names as the outcome."""

    time: tuple[str, ...] = ()
    event: str | None = None
    start: str | None = None
    event_values: tuple[str, ...] = ()
    censored_values: tuple[str, ...] = ()
    horizon: float | None = None
    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    competing_values: tuple[str, ...] = ()
    competing_event: str | None = None
    entry: str | None = None
    time_unit: str | None = None

    def __post_init__(self) -> None:
        of_time = (self.start, self.horizon, self.event_values, self.competing_values, self.competing_event, self.entry)
        if bool(self.time) != bool(self.event) or (not self.time and any(of_time)):
            raise InputError("A time-to-event outcome needs both --time and --event.")
        if bool(self.label) != bool(self.positive) or (self.label and self.time):
            raise InputError("Give either --time and --event, or --label and --positive.")
        if self.negative and not self.label:
            raise InputError("--negative needs --label and --positive.")
        if self.censored_values and not (self.event_values or self.competing_values):
            raise InputError("--censored-values needs --event-values.")
        if self.horizon == 0:
            raise InputError("--horizon must be above 0.")
        if self.time_unit not in (None, *PER_YEAR):
            raise InputError(f"--time-unit must be one of {examples(PER_YEAR, 4)}.")

    @property
    def names(self) -> dict[str, str]:
        """The columns, by their keys in the cells."""
        others = {"event": self.event, "start": self.start, "label": self.label, "entry": self.entry}
        others["competing"] = self.competing_event
        return {f"time {n}": name for n, name in enumerate(self.time)} | {k: v for k, v in others.items() if v}


def read_outcome_columns(
    cells: Cells, wanted: OutcomeColumns, all_names: list[str], units: Mapping[str, str]
) -> tuple[pd.DataFrame, str | None]:
    """Each row's outcome, and the unit of time if it is known. `units` has those that the file states, by column.

    The columns are `label` and `label_name`; or `time`, `event`, whether they `conflict`, and any `entry` and
    `competing`.
    """
    if wanted.label:
        label = read_classes(cells, "label", wanted.positive, wanted.negative, ("--positive", "--negative"))
        return pd.DataFrame({"label": label, "label_name": class_names(cells, "label", label)}), None
    status = _status(cells, wanted)
    keys = [key for key in wanted.names if key.startswith("time")]
    if "start" in cells or any(holds_dates(cells, key) for key in keys):
        unit: str | None = wanted.time_unit or "days"
        days, entry = _days_between(cells, keys)
        times = [_converted(each, "days", unit) for each in days]
    else:
        stated = {units[cells.labels[key]] for key in keys if cells.labels[key] in units}
        if len(stated) > 1:
            raise InputError(f"{cells.path}: {examples(wanted.time)} are in different units.")
        unit = wanted.time_unit or next(iter(stated), None)
        times, entry = [_durations(cells, key) for key in keys], None
    time, conflict = _joined_time(cells, keys[-len(times) :], np.array(times), status)
    _refuse_one_sided(cells, wanted, time, status, all_names)
    table = pd.DataFrame({"time": time, "event": np.where(status == COMPETING, 0, status), "conflict": conflict})
    if entry is not None:
        table["entry"] = _converted(entry, "days", unit)
    elif wanted.entry:
        table["entry"] = _converted(_entry_durations(cells), units.get(cells.labels["entry"]), unit)
    if wanted.competing_values or wanted.competing_event:
        table["competing"] = (status == COMPETING).astype(float)
    return table, unit


def _status(cells: Cells, wanted: OutcomeColumns) -> np.ndarray:
    """A competing event has values of its own in the status, or a second status that counts where the first is 0."""
    if not wanted.competing_event or cells.labels["competing"] == cells.labels["event"]:
        if wanted.competing_event and not wanted.competing_values:
            raise InputError(
                "--competing-event is the same column as --event. Name its values with --competing-values."
            )
        return read_status(cells, wanted.event_values, wanted.censored_values, wanted.competing_values)
    status = read_status(cells, wanted.event_values, wanted.censored_values, ())
    if wanted.competing_values:
        other = named_status(cells, "competing", wanted.competing_values)
    else:
        other = known_status(cells, "competing", "--competing-values")
    gaps, event_gaps = (np.isnan(other[status == code]).sum() / max((status == code).sum(), 1) for code in (0, 1))
    if gaps > _MOST_GAPS:
        raise InputError(
            f"{cells.path}: {cells.labels['competing']!r} has no value for {gaps:.0%} of the patients without the "
            "event. If an empty cell means that there was no competing event, write 0 there."
        )
    # Leaving out only those without the event would overstate its risk, so a patient needs both statuses,
    # unless the second was plainly not recorded after the event.
    if event_gaps > gaps + _MOST_GAPS:
        other[status == 1] = 0
    return np.where(np.isnan(other), np.nan, np.where(status == 0, COMPETING * other, status))


def _converted(times: np.ndarray, unit: str | None, wanted: str | None) -> np.ndarray:
    return times * PER_YEAR[wanted] / PER_YEAR[unit] if unit and wanted and unit != wanted else times


def _entry_durations(cells: Cells) -> np.ndarray:
    if holds_dates(cells, "entry"):
        raise InputError(
            f"{cells.path}: {cells.labels['entry']!r} holds dates, but the time of follow-up does not. "
            "Give both as durations from the same start, or both as dates together with --start."
        )
    entry = cells.numbers("entry")
    if np.isnan(entry).all():
        raise InputError(f"{cells.path}: column {cells.labels['entry']!r} has no time of entry for any patient.")
    cells.refuse_thousands_points("entry")
    if np.isfinite(entry).sum() >= 10:
        refuse_missing_codes(cells, "entry", np.where(entry == -1, np.nan, entry))  # −1 may be the day before the start
    return entry


def _durations(cells: Cells, key: str) -> np.ndarray:
    time = cells.numbers(key)
    cells.refuse_thousands_points(key)
    known = time[np.isfinite(time)]
    years = len(known) >= 3 and known.min() >= 1900 and known.max() <= 2100
    if years or (len(known) and np.median(known) >= _LONGEST_MEDIAN):
        cause = "looks like a date or a year, not a length of follow-up. Give durations, or write dates as 2020-12-31"
        cells.fail(key, time >= np.median(known), cause)
    if (known < 0).sum() > max(2, len(known) / 10):
        cells.fail(key, time < 0, "is one of many negative times. If it stands for unknown, leave such cells empty")
    if len(known) >= 10:
        refuse_missing_codes(cells, key, np.where(time > 0, time, np.nan))
    return time


def _days_between(cells: Cells, keys: list[str]) -> tuple[list[np.ndarray], np.ndarray | None]:
    """The days from the start to each end of follow-up, and to entry if that is a date too."""
    if "start" not in cells and len(keys) < 2:
        raise InputError(f"{cells.path}: {cells.labels[keys[0]]!r} holds dates. Name the starting date with --start.")
    dated = [key for key in ("start", *keys) if key in cells]
    if "entry" in cells and holds_dates(cells, "entry"):
        start, *ends, entered = read_dates(cells, [*dated, "entry"])
        entry = entered - start
    else:
        (start, *ends), entry = read_dates(cells, dated), None
    days = [end - start for end in ends]
    if np.mean(np.fmax.reduce(days) > 0) < 0.5 * np.mean(np.isfinite(np.fmax.reduce(ends))):
        raise InputError(f"{cells.path}: most patients have no start date before their end date. Name it with --start.")
    return days, entry


def _joined_time(cells: Cells, keys: list[str], times: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Combine several time columns into one, and mark the patients whose time contradicts their status.

    An event's time comes from the column that is filled mostly for events, and other patients get their latest time. A
    contradiction is a time in that column together with a status of no event.
    """
    if len(times) == 1:
        return times[0], np.zeros(len(event), bool)
    filled, censored = times > 0, event == 0  # a competing event may have its time in either column
    if not (event == 1).any():
        return np.fmax.reduce(times), censored & filled.all(axis=0)
    share = [filled[:, event == code].sum(axis=1) / max((event == code).sum(), 1) for code in (0, 1)]
    column = np.argmax(share[1] - share[0])
    conflict = censored & filled[column]
    if share[0][column] > 0.5 or conflict.sum() > max(3, len(event) / 20):
        cause = (
            f"is the time of an event, but the status of this patient and {conflict.sum() - 1} others says there was "
            "none. Name two time columns only if one is filled for events alone, and check which status is the event"
        )
        cells.fail(keys[column], conflict, cause)
    return np.where(event == 1, times[column], np.fmax.reduce(times)), conflict


def _refuse_one_sided(
    cells: Cells, wanted: OutcomeColumns, time: np.ndarray, event: np.ndarray, names: list[str]
) -> None:
    """Stop if only one of two time columns was named, which would silently drop the living or the dead."""
    lacking = [np.isnan(time[event == code]).mean() if (event == code).any() else np.nan for code in (0, 1)]
    deaths = [name for name in names if _DEATH_TIME.fullmatch(simplified(name)) and name not in wanted.time]
    contact_alone = len(wanted.time) == 1 and _LAST_CONTACT.fullmatch(simplified(wanted.time[0]))
    one_sided = abs(lacking[0] - lacking[1]) >= (0.5 if len(wanted.time) == 1 else 0.75)
    if one_sided or (deaths and contact_alone and "vital" in simplified(wanted.event or "")):
        group = "without" if lacking[0] >= lacking[1] + 0.5 else "with"
        raise InputError(
            f"{cells.path}: {examples(wanted.time)} does not give the time of the patients {group} an event. If the "
            "time is split over two columns, name both, as in --time days_to_death,days_to_last_follow_up."
        )
