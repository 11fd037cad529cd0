"""What happened to each patient: a time to an event, or one of two classes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples

PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12.0, "years": 1.0}
# All that `to_frame` may give. A table that carries patients' outcomes must keep each of these that it is given.
COLUMNS = ("label", "time", "event", "stratum", "entry", "competing", "time_unit", "time_column", "label_name")


@dataclass(frozen=True, eq=False)
class Outcome:
    """Arrays with one entry per patient. An outcome is binary if it has labels, and otherwise a time to an event.

    A patient is at risk after their `entry`, up to and including their `time`, and is only ever compared with others
    of their stratum. Hazards are cause-specific: a competing event ends the time at risk. Build one with `from_frame`.
    """

    names: np.ndarray
    time: np.ndarray  # NaN without usable follow-up
    event: np.ndarray  # the follow-up ended in the event of interest
    stratum: np.ndarray  # the place in `strata`, or −1 if unknown
    label: np.ndarray  # 1 for the poor outcome, 0 for the good one, or NaN
    entry: np.ndarray  # when the patient came under observation; 0 without delayed entry
    competing: np.ndarray  # the follow-up ended in a competing event
    strata: tuple[str, ...] = ("",)
    horizon: float | None = None  # the time at which follow-up was cut into labels
    time_unit: str | None = None  # a key of `PER_YEAR`
    time_column: str | None = None  # the user's name for the time, if its unit is unknown
    label_names: tuple[str, str] | None = None  # the user's names for the labels 0 and 1

    @classmethod
    def of(
        cls,
        time: np.ndarray,
        event: np.ndarray,
        stratum: np.ndarray | None = None,
        entry: np.ndarray | None = None,
        competing: np.ndarray | None = None,
    ) -> "Outcome":
        """The follow-up of numbered patients, taken as it is."""
        size = len(time)
        numbers, strata = (np.zeros(size, np.int64), [""]) if stratum is None else pd.factorize(stratum, sort=True)
        return cls(
            names=np.arange(size),
            time=np.array(time, float),
            event=np.array(event, bool),
            stratum=numbers,
            label=np.full(size, np.nan),
            entry=np.zeros(size) if entry is None else np.array(entry, float),
            competing=np.zeros(size, bool) if competing is None else np.array(competing, bool),
            strata=tuple(map(str, strata)),
        )

    @classmethod
    def from_frame(cls, frame: pd.DataFrame | pd.Series) -> "Outcome":
        """Read an outcome from a table. Follow-up is usable if it has a status, and a time above 0 and after entry.

        Parameters
        ----------
        frame
            Indexed by patient, with `time` and `event` (1 or 0), or `label` (1 for the poor outcome, or 0). It may
            also have `stratum`, `entry` (in the unit of `time`), `competing` (1 if a competing event ended the
            follow-up), `time_unit` (days, weeks, months or years), `time_column` and `label_name`. A series is
            taken as labels.
        """
        frame = frame.to_frame("label") if isinstance(frame, pd.Series) else frame
        time, event, label = (_numbers(frame, name, np.nan) for name in ("time", "event", "label"))
        entry, competing = np.maximum(_numbers(frame, "entry", 0), 0), _numbers(frame, "competing", 0)
        if (both := (event == 1) & (competing == 1)).any():
            raise InputError(
                f"The outcome gives {examples(frame.index[both])} both the event and a competing event. "
                "Mark only the one that came first."
            )
        followed = (time > entry) & ((event == 1) | ~np.isnan(event + competing))
        stratum = frame["stratum"].to_numpy() if "stratum" in frame else None
        time, entry = np.where(followed, time, np.nan), np.where(followed, entry, 0)
        return replace(
            cls.of(time, followed & (event == 1), stratum, entry, followed & (competing == 1)),
            names=frame.index.to_numpy(),
            label=label,
            time_unit=_time_unit(frame),
            time_column=next(iter(_texts(frame, "time_column")), None),
            label_names=_label_names(frame, label),
        )

    def to_frame(self) -> pd.DataFrame:
        """The inverse of `from_frame`, with only the columns that this outcome has."""
        columns: dict[str, np.ndarray | str] = {"label": self.label} if self.binary else {}
        unfollowed = np.isnan(self.time)
        if self.has_follow_up:
            columns |= {"time": self.time, "event": np.where(unfollowed, np.nan, self.event)}
        if self.strata != ("",):
            columns["stratum"] = np.array([*self.strata, None], object)[self.stratum]
        if self.has_entry:
            columns["entry"] = np.where(unfollowed, np.nan, self.entry)
        if self.has_competing:
            columns["competing"] = np.where(unfollowed, np.nan, self.competing)
        if self.time_unit:
            columns["time_unit"] = self.time_unit
        if self.time_column:
            columns["time_column"] = self.time_column
        if self.binary and self.label_names:
            places = np.nan_to_num(self.label, nan=2).astype(int)
            columns["label_name"] = np.array([*self.label_names, None], object)[places]
        return pd.DataFrame(columns, self.patients)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def patients(self) -> pd.Index:
        return pd.Index(self.names, name="patient")

    @property
    def binary(self) -> bool:
        return not np.isnan(self.label).all()

    @property
    def has_follow_up(self) -> bool:
        return not np.isnan(self.time).all()

    @property
    def has_entry(self) -> bool:
        """Whether any patient came under observation after time 0."""
        return bool(self.entry.any())

    @property
    def has_competing(self) -> bool:
        return bool(self.competing.any())

    @property
    def group_names(self) -> tuple[str, str]:
        """What to call the patients with the labels 0 and 1."""
        return self.label_names or ("Good outcome", "Poor outcome")

    @property
    def known(self) -> np.ndarray:
        """True for the patients from whom a model can learn."""
        return ~np.isnan(self.label if self.binary else self.time) & (self.stratum >= 0)

    @property
    def events(self) -> int:
        """The number of events, or of poor outcomes."""
        return int(np.nansum(self.label) if self.binary else self.event.sum())

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
        """Time, event, stratum and limit, as the compiled kernels take them, for patients who are in `order`.

        A patient's limit is the position of the first patient of their stratum whose time is not after their entry,
        or the end of the stratum. From there on they are not at risk. Without delayed entry, there are no limits.
        """
        if not self.has_entry:
            return self.time, self.event, self.stratum, None
        limit = np.empty(len(self), np.int64)
        for stratum in np.unique(self.stratum):
            rows = np.flatnonzero(self.stratum == stratum)
            limit[rows] = rows[0] + np.searchsorted(-self.time[rows], -self.entry[rows])
        return self.time, self.event, self.stratum, limit

    def take(self, rows: np.ndarray) -> "Outcome":
        """The patients at these positions, or where this mask is true."""
        fields = (self.names, self.time, self.event, self.stratum, self.label, self.entry, self.competing)
        names, time, event, stratum, label, entry, competing = (each[rows] for each in fields)
        shared = (self.strata, self.horizon, self.time_unit, self.time_column, self.label_names)
        return Outcome(names, time, event, stratum, label, entry, competing, *shared)

    def select(self, patients: pd.Index) -> "Outcome":
        """Those of these patients who are here, in the order given."""
        rows = self.patients.get_indexer(patients)
        return self.take(rows[rows >= 0])

    def as_time_to_event(self) -> "Outcome":
        """Without its labels."""
        return replace(self, label=np.full(len(self), np.nan), horizon=None, label_names=None)

    def as_competing(self) -> "Outcome":
        """With the competing event as the event of interest, and the other way round."""
        return replace(self.as_time_to_event(), event=self.competing, competing=self.event)

    def in_unit(self, unit: str | None) -> "Outcome":
        """With every time converted to another unit. It is unchanged unless both units are known."""
        if unit is None or self.time_unit is None:
            return self
        scale = PER_YEAR[unit] / PER_YEAR[self.time_unit]
        horizon = self.horizon and self.horizon * scale
        return replace(self, time=self.time * scale, entry=self.entry * scale, horizon=horizon, time_unit=unit)

    def as_binary(self, horizon: float | None = None) -> "Outcome":
        """With its own labels, or else with 1 for an event by the horizon.

        A patient who was censored earlier has no label. One with an earlier competing event has 0.
        """
        if self.has_entry and (horizon is not None or not self.binary):
            raise InputError(
                "Follow-up with delayed entry cannot be cut into two classes: patients whose event came before they "
                "could enter are absent, so the classes would be biased. Use a survival model, or measure the time "
                "from entry and leave out --entry."
            )
        if horizon is None:
            if self.has_follow_up and not self.binary:
                raise InputError(
                    "This outcome is a time and an event, and a classifier needs a label. Set --horizon, in the unit "
                    "of time: an event by then is the poor outcome, and patients censored earlier are left out."
                )
            return self
        if self.binary and not self.has_follow_up:
            raise InputError("--horizon needs an outcome with time and event. For a ready label, leave it out.")
        early = self.event & (self.time <= horizon)
        label = np.where(early | self.competing | (self.time >= horizon), early, np.nan)
        when = f"{horizon:g} {self.time_unit}" if self.time_unit else f"time {horizon:g}"
        when = when.removesuffix("s") if horizon == 1 else when
        return replace(self, label=label, horizon=horizon, label_names=(f"No event by {when}", f"Event by {when}"))

    def risk_sets(self, weights: np.ndarray | float = 1.0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct time, with the summed weights of those who have an event then, and of those at risk."""
        times, place = np.unique(self.time, return_inverse=True)
        counted = np.broadcast_to(weights, len(place))
        change = np.bincount(place, counted)
        if self.has_entry:  # going back in time, a patient leaves at the last time that is not after their entry
            change -= np.bincount(np.searchsorted(times, self.entry, side="right"), counted, len(times) + 1)[1:]
        return times, np.bincount(place, counted * self.event), change[::-1].cumsum()[::-1]

    def at_risk(self, times: np.ndarray) -> np.ndarray:
        """The number of patients at risk at each time. At time 0, it is those who are observed from the start."""
        entered = np.searchsorted(np.sort(self.entry[~np.isnan(self.time)]), np.maximum(times, 1e-300))
        return entered - np.searchsorted(np.sort(self.time), times)

    def order(self) -> np.ndarray:
        """The order that kernels expect: by stratum, then by falling time, with the censored first at a tie."""
        return np.lexsort((self.event, -self.time, self.stratum))

    @cached_property
    def in_order(self) -> tuple[np.ndarray, "Outcome"]:
        """The `order`, and the patients in it. Many models are fitted to one outcome, and they share these."""
        order = self.order()
        return order, self.take(order)


def _numbers(frame: pd.DataFrame, name: str, default: float) -> np.ndarray:
    if name not in frame or frame[name].isna().all():
        return np.full(len(frame), default, float)
    values = pd.to_numeric(frame[name], errors="coerce").to_numpy(float, na_value=np.nan)
    is_time = name in ("time", "entry")
    valid = np.isfinite(values) if is_time else np.isin(values, (0, 1))
    if (wrong := ~valid & frame[name].notna().to_numpy()).any():
        wanted = "a number" if is_time else "1 or 0"
        raise InputError(f"The outcome's {name} must be {wanted}, but holds {examples(frame[name][wrong].unique())}.")
    return values


def _texts(frame: pd.DataFrame, name: str) -> list[str]:
    return [str(text) for text in frame[name].dropna().unique() if text != ""] if name in frame else []


def _time_unit(frame: pd.DataFrame) -> str | None:
    units = _texts(frame, "time_unit")
    if len(units) > 1 or not set(units) <= set(PER_YEAR):
        raise InputError(
            f"The outcome's time_unit must be the same for all patients, and one of {examples(PER_YEAR, 4)}, "
            f"but holds {examples(units)}."
        )
    return next(iter(units), None)


def _label_names(frame: pd.DataFrame, label: np.ndarray) -> tuple[str, str] | None:
    if "label_name" not in frame:
        return None
    good, poor = (" or ".join(_texts(frame[label == code], "label_name")) for code in (0, 1))
    return (good or f"Not {poor}", poor or f"Not {good}") if good or poor else None
