"""The parts of a document. All text is plain text, whatever characters it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

Tables = Mapping[str, pd.DataFrame]  # by kind


@dataclass(frozen=True)
class Text:
    text: str
    kind: str = "paragraph"  # or heading, or notice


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
    """The last column holds numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    totals: Sequence[int] = ()  # rows set in bold
    kind: str = field(default="table", init=False)


@dataclass(frozen=True)
class Picture:
    name: str
    svg: str
    caption: str
    kind: str = field(default="picture", init=False)


Block = Text | Answer | Items | Table | Picture


def heading(text: str) -> Text:
    return Text(text, "heading")


def interval(value: float, lower: float, upper: float, *, form: str = ".3f") -> str:
    return f"{value:{form}} ({lower:{form}} to {upper:{form}})".replace("-", "−")


def listing(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def p_value(p: float) -> str:
    return "" if p != p else "<0.001" if p < 0.001 else f"{p:.2g}"
