"""The parts of a document. All text is plain text, whatever characters it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from evocast.data.outcome import PER_YEAR

if TYPE_CHECKING:  # tools that draw nothing also use this module's wording
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Text:
    text: str
    kind: str = "paragraph"  # or heading, notice, or aside
    new_page: bool = False


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: str
    text: str
    kind: str = field(default="answer", init=False)


@dataclass(frozen=True)
class Items:
    items: Sequence[str]
    kind: str = field(default="items", init=False)


@dataclass(frozen=True)
class Table:
    """A table of rounded numbers under readable headers. The report also writes it as a file, to paste into a paper."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    totals: Sequence[int] = ()  # rows set in bold
    key: bool = False  # the report's main table, which Galaxy shows beside the answers; by default the first
    printed: bool = True  # or else it is only a file, as when a figure shows the same numbers
    kind: str = field(default="table", init=False)


@dataclass(frozen=True)
class Picture:
    """A figure of the report. `name` is that of its files in figures.zip."""

    name: str
    figure: "Figure"
    caption: str
    kind: str = field(default="picture", init=False)


Block = Text | Answer | Items | Table | Picture

END_OF_FIRST_PAGE = Text("", "end of first page")  # the PDF fits what comes before it on one page


def heading(text: str, new_page: bool = False) -> Text:
    return Text(text, "heading", new_page)


def headed(title: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks under a heading, or nothing if there are none."""
    return [heading(title), *blocks] if blocks else []


def number(value: float, form: str = ".3f") -> str:
    """With a true minus sign, and with no sign if it rounds to zero. A missing value is an empty text."""
    if form.endswith("g") and abs(value) >= 99.95:  # rather than an exponent, or a bare decimal point
        form = ",.0f"
    if pd.isna(value):
        return ""
    text = f"{value:{form}}"
    return text.lstrip("+-") if not text.strip("+-0.%") else text.replace("-", "−")


def duration(time: float, unit: str | None) -> str:
    """To three significant figures, and in years if it is a whole number of them."""
    if unit is None:
        return f"time {number(time, '.3g')}"
    years = round(time / PER_YEAR[unit])
    if years and time in (round(years * PER_YEAR[unit]), years * int(PER_YEAR[unit])):  # with or without leap days
        time, unit = years, "years"
    return f"{number(time, '.3g')} {unit.removesuffix('s') if time == 1 else unit}"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """As `1 patient` or `1,200 patients`."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def percentage(probability: float) -> str:
    """A predicted probability. It is never shown as 0% or 100%, since no model is certain."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else number(probability, ".0%")


def interval(value: float, lower: float, upper: float, *, form: str = ".3f") -> str:
    return "" if pd.isna(value) else f"{number(value, form)} ({number(lower, form)} to {number(upper, form)})"


def listing(names: Sequence[str], most: int | None = None) -> str:
    """As `a, b and c`. Names beyond the first `most` are only counted."""
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def p_value(p: float) -> str:
    """Two significant figures, or three where two would hide the side of 0.05 that it is on."""
    if p < 0.001:
        return "<0.001"
    return number(p, "#.3g" if 0.0495 <= p < 0.0505 else "#.2g")


def p_equals(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"
