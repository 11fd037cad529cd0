"""Reads columns of dates, and refuses to guess between day/month and month/day."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from evocast.formats.tables.cells import Cells

_PLAIN = ("%Y-%m-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y", "%d%b%Y")
_DIGITS = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")  # 20201231
_ORDERS = (("%d-%m-%Y", "%d-%m-%y"), ("%m-%d-%Y", "%m-%d-%y"))


def holds_dates(cells: Cells, name: str) -> bool:
    """Whether most of the column's first values are dates."""
    texts = [text for text in cells.text(name) if text][:20]
    return sum(_day(text, sum(_ORDERS, _PLAIN)) > 0 for text in texts) > len(texts) / 2


def read_dates(cells: Cells, names: Sequence[str]) -> list[np.ndarray]:
    """Read dates as day numbers, with NaN where missing. One order of day and month must fit all the columns."""
    readings: list[Any] = [
        np.array([cells.text(name, partial(_day, formats=_PLAIN + order)) for name in names], float)
        for order in _ORDERS
    ]
    best, other = sorted(readings, key=lambda days: (days < 0).sum())
    for name, days in zip(names, best, strict=True):
        cells.check(name, days < 0, "is not a date like the rest. Write dates as 2020-12-31")
    if not (other < 0).any():
        for name, differs in zip(names, np.nan_to_num(best - other) != 0, strict=True):
            cells.check(name, differs, "may have the day or the month first. Write dates as 2020-12-31")
    return list(best)


def day_of(text: str) -> int:
    """The day of a date whose order of day and month is not in doubt, or −1."""
    return _day(text, _PLAIN)


def _day(text: str, formats: Sequence[str]) -> int:
    """The day number of a date, or −1 if the text is not a date."""
    date = re.sub(r"[ ./,-]+", "-", re.sub(r"[T ]\d\d?:\d\d.*", "", text)).strip("-")
    if digits := _DIGITS.fullmatch(date):
        date = "-".join(digits.groups())
    for form in formats:
        try:
            parsed = datetime.strptime(date, form)
        except ValueError:
            continue
        if parsed.year > 1800:
            return parsed.toordinal()
    return -1
