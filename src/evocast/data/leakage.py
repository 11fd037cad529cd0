"""Recognises, from their values alone, features that restate the outcome."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.errors import InputError

# How closely a column must follow the outcome. The strongest prognostic scores reach about half of these.
_TIME_CORRELATION = 0.9
_STATUS_CORRELATION = 0.85
_LABEL_CORRELATION = 0.95  # a class can be all but defined by one gene, and is not blurred by censoring
_ODDS_AGAINST_CHANCE = 1e4  # for each table, so that a few patients who line up by chance are not refused
_LEAST_KNOWN = 0.05  # the values of a smaller share of the patients cannot restate the cohort's outcome
_MOST_LEVELS = 10  # a number with more distinct values is continuous
_MOST_EXAMINED = 10  # of a wide table, the columns that follow the outcome most closely
_FOLLOWS_TIME = "follows the time of the event"


def refuse_outcome_copies(
    source: object, features: pd.DataFrame, outcome: Outcome, allowed: Collection[str] = ()
) -> None:
    """Stop if a feature is the follow-up time, the status or the label under another name, coding or unit.

    Parameters
    ----------
    source
        Names the table in the message.
    features
        Numbers or categories, indexed by patient.
    outcome
        Its follow-up is compared if it has any, and otherwise its labels.
    allowed
        Features that the user declares to be known at baseline.
    """
    outcome = outcome.as_time_to_event() if outcome.has_follow_up else outcome
    outcome = outcome.take(outcome.known & outcome.patients.isin(features.index))
    if not len(outcome):
        return
    features = features.reindex(outcome.patients, copy=False)
    needed = math.log(_ODDS_AGAINST_CHANCE * max(features.shape[1], 1))
    excused = {name.casefold() for name in allowed}
    for time, event in _forms_of(outcome):
        for name in _suspects(features, time, event):
            if str(name).casefold() in excused or not (cause := _copied(features[name], time, event, needed)):
                continue
            if cause == _FOLLOWS_TIME and outcome.has_entry and _nearer_to_entry(features[name], outcome):
                continue
            raise InputError(
                f"{source}: {name!r} {cause}, so it would give the outcome away. "
                f"Leave it out or, if it was known at baseline, add --allow-follow-up {name}."
            )


def _forms_of(outcome: Outcome) -> list[tuple[np.ndarray | None, np.ndarray]]:
    """The times and statuses that a column could restate."""
    if outcome.binary:
        return [(None, outcome.label == 1)]
    forms: list[tuple[np.ndarray | None, np.ndarray]] = [(outcome.time, outcome.event)]
    if outcome.has_entry:
        forms.append((outcome.time - outcome.entry, outcome.event))
    if outcome.has_competing:
        forms += [(outcome.time, outcome.competing), (outcome.time, outcome.event | outcome.competing)]
    return forms


def _nearer_to_entry(column: pd.Series, outcome: Outcome) -> bool:
    """The year of diagnosis sets when a patient entered, and so also the earliest time of their event."""
    levels = pd.Series(pd.factorize(column, sort=True)[0]).where(column.notna().to_numpy())
    times = pd.DataFrame({"entry": outcome.entry, "time": outcome.time, "at_risk": outcome.time - outcome.entry})
    return bool(times[outcome.event].corrwith(levels[outcome.event], method="spearman").abs().idxmax() == "entry")


def _suspects(features: pd.DataFrame, time: np.ndarray | None, event: np.ndarray) -> pd.Index:
    """Every category, and the numbers whose values or gaps correlate most with the outcome."""
    if features.shape[1] <= _MOST_EXAMINED:
        return features.columns
    is_number = np.array([kind.kind in "biuf" for kind in features.dtypes])
    values = (features if is_number.all() else features.loc[:, is_number]).to_numpy(float)
    targets = [event.astype(float)]
    if time is not None:
        targets += [time - time.mean(), np.where(event, time - time[event].sum() / max(event.sum(), 1), 0)]
    centred = np.array(targets) - np.mean(targets, axis=1, keepdims=True)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    closeness = np.zeros(values.shape[1])
    for start in range(0, len(closeness), 500):  # in pieces, so that a wide table is never copied whole
        piece = values[:, start : start + 500]
        gaps = np.isnan(piece)
        for each in [np.where(gaps, 0, piece), gaps] if gaps.any() else [piece]:
            each = each - each.mean(axis=0)
            found = np.abs(centred @ each).max(axis=0) / np.maximum(np.sqrt(np.einsum("ij,ij->j", each, each)), 1e-12)
            closeness[start : start + 500] = np.maximum(closeness[start : start + 500], found)
    closest = np.sort(np.argsort(-closeness)[:_MOST_EXAMINED])
    return features.columns[~is_number].append(features.columns[is_number][closest])


def _copied(column: pd.Series, time: np.ndarray | None, event: np.ndarray, needed: float) -> str | None:
    """How the column restates the outcome, if it does. `needed` is the log of the odds against chance."""
    known = column.notna().to_numpy()
    closeness = _LABEL_CORRELATION if time is None else _STATUS_CORRELATION
    if _tells_status(known.astype(int), event, closeness, needed):
        return "is filled in, or left empty, according to the outcome"
    if known.sum() < max(3, _LEAST_KNOWN * len(known)):
        return None
    levels, event = pd.factorize(column[known], sort=True)[0], event[known]
    is_number = column.dtype.kind in "biuf"
    if is_number and levels.max() >= _MOST_LEVELS:
        values, share = column.to_numpy(float)[known], event.mean()
        groupings = [values > np.quantile(values, 1 - share), values < np.quantile(values, share)]
    else:
        groupings = [levels]
    if any(_tells_status(groups.astype(int), event, closeness, needed) for groups in groupings):
        return "tells who had the event"
    if time is None:
        return None
    time = time[known]
    if not is_number or levels.max() < _MOST_LEVELS:
        if _marks_only_events(levels, event, needed):
            return "has a value that most patients with an event have, and no others"
        if event.sum() < 5 * (levels.max() + 1):  # so few events would fit any order of the levels
            return None
        levels = pd.Series(time).groupby(levels).transform("median").to_numpy()
    # A date of diagnosis sets how long the censored were followed, so only the events' times are telling.
    if _tells_time(levels[event], time[event], needed):
        return _FOLLOWS_TIME
    if is_number and _often_equals(column.to_numpy(float)[known], time):
        return "equals the follow-up time, in some unit, for many patients"
    return None


def _tells_status(groups: np.ndarray, event: np.ndarray, closeness: float, needed: float) -> bool:
    """By Cramér's V, and the log-likelihood ratio against independence."""
    table = np.array([np.bincount(groups, side) for side in (event, ~event)])
    table = table[:, table.any(axis=0)]
    if table.shape[1] < 2 or not table.any(axis=1).all():
        return False
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(event)
    cramer = math.sqrt(((table - expected) ** 2 / expected).sum() / len(event))
    evidence = (table * np.log(np.maximum(table, 1) / expected)).sum()
    return cramer >= closeness and evidence > needed + 1.5 * (table.shape[1] - 2)


def _marks_only_events(levels: np.ndarray, event: np.ndarray, needed: float) -> bool:
    """As death from the disease does among all deaths."""
    events, sizes = np.bincount(levels, event), np.bincount(levels)
    marked = events[events == sizes].max(initial=0)
    return marked > event.sum() / 2 and -marked * math.log(event.mean()) > 2 * needed


def _tells_time(levels: np.ndarray, time: np.ndarray, needed: float) -> bool:
    """By Spearman's correlation. With few levels it cannot near 1, so a perfect order also counts."""
    sizes = np.unique(levels, return_counts=True)[1]
    if len(sizes) < 2 or np.ptp(time) == 0:
        return False
    ranks = pd.DataFrame({"level": levels, "time": time}).rank().to_numpy().T
    found, highest = abs(np.corrcoef(ranks)[0, 1]), np.corrcoef(np.sort(ranks))[0, 1]
    orders = math.lgamma(len(time) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    orders -= math.lgamma(min(len(sizes), _MOST_LEVELS) + 1)  # the levels may come in any order
    evidence = min(orders, -(len(time) - 2) / 2 * math.log(1.0001 - found**2))
    return found >= min(_TIME_CORRELATION, max(0.99 * highest, 0.6)) and evidence > needed


def _often_equals(values: np.ndarray, time: np.ndarray) -> bool:
    """As another endpoint's time does, in the patients who had neither event."""
    ratios = np.sort(values[values > 0] / time[values > 0])
    if len(np.unique(values)) < _MOST_LEVELS or not len(ratios):
        return False
    commonest = ratios[np.argmax(np.searchsorted(ratios, ratios * 1.01) - np.arange(len(ratios)))]
    equal = time[(values >= commonest * time) & (values <= 1.01 * commonest * time)]
    return len(equal) >= len(time) / 4 and len(np.unique(equal)) >= _MOST_LEVELS and equal.max() > 2 * equal.min()
