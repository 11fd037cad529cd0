"""Reads a status or a label as a code. A value is recognised only if the whole of it is a known word."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.tables.cells import Cells, is_missing
from evocast.formats.tables.reading import simplified

UNKNOWN = frozenset(
    {"", "?", "unknown", "unk", "missing", "nd", "n.d", "ne", "not done", "not applicable", "not evaluated"}
    | {"not evaluable", "not assessed", "not known"}
)
_WORDS = {
    "no": "0, false, no, n",
    "yes": "1, true, yes, y",
    "no event": "alive, living, censored, lost to follow up, disease free, diseasefree, progression free, "
    "no event, no recurrence, no relapse, no progression, not progressed, not recurred, not relapsed",
    "event": "event",
    "death": "dead, deceased, died, death, expired",
    "progression": "recurred, recurrence, relapse, relapsed, progressed, progression, recurred/progressed, "
    "progressive disease, pd",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split(", ")}
_EVENTS = {"yes", "event", "death", "progression"}
# In a column of such a name, 1 or "yes" may well mean that there was no event.
_GOOD_STATE = re.compile(
    r"alive|living|c(e)?nsr|\bcens|censor|surviv(ed|or|ing)|survival$|remission|ongoing|free(?!.*(survival|event))"
    r"|\b(no|non|not|never|without|ned|live|lives)\b"
)
COMPETING = 2
_MOST_NAMED = 4
_MISSING_CODE = re.compile(r"-\d+|9+")


def event_code(text: str) -> int | None:
    """1 or 0 for a known status. Of cBioPortal's `1:DECEASED`, the code decides, unless the word means no event."""
    if _spelling(text) in UNKNOWN:
        return None
    if (meaning := _meaning(text)) is None:
        raise ValueError(
            "is not a status. Write 1 or dead for an event and 0 or alive for none, "
            "or run import-clinical with --event-values or --competing-values"
        )
    return int(meaning in _EVENTS)


def read_status(cells: Cells, events: Sequence[str], censored: Sequence[str], competing: Sequence[str]) -> np.ndarray:
    """1 for the event, `COMPETING` for a competing one, 0 for neither, and NaN where unknown.

    Values that the user names override the known words. A third kind of value is censored only if the user says so.
    """
    values = list(_counts(cells, "event"))
    is_competing, is_event, is_censored = (
        cells.equals_any("event", rejoined(named, values)) for named in (competing, events, censored)
    )
    cause = "is in --competing-values, and also in --event-values or --censored-values. Name it in only one"
    cells.check("event", is_competing & (is_event | is_censored), cause)
    status, rest = np.full(len(cells), float(COMPETING)), cells.take(~is_competing)
    if not events:
        status[~is_competing] = known_status(rest, "event", "--event-values")
        if censored:
            cause = "is not in --censored-values. Add it there or to --competing-values"
            cells.check("event", (status == 0) & ~is_censored, cause)
            cells.check("event", (status == 1) & is_censored, "usually means an event, so give --event-values too")
        return status
    status[~is_competing] = read_classes(rest, "event", events, censored, ("--event-values", "--censored-values"))
    if not censored:
        _refuse_third_value(cells, status == 0, values)
    return status


def known_status(cells: Cells, key: str, flag: str) -> np.ndarray:
    """1 for an event, 0 for none, and NaN where unknown, from the known words alone. `flag` can name others."""
    values = [value for value in _counts(cells, key) if _spelling(value) not in UNKNOWN]
    meanings, label = {_meaning(value) for value in values}, cells.labels[key]
    advice = f"The values are {examples(values, 12)}. Name those that mean an event with {flag}"
    if key == "event" and len(values) > 2:
        advice += ", and any that mean a competing event with --competing-values"
    if None in meanings:
        unknown = [value for value in values if _meaning(value) is None]
        cells.fail(key, np.isin(cells.text(key), unknown), f"is not a status that evocast knows. {advice}")
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", label).casefold().strip()
    bare_codes = any(_meaning(value.rpartition(":")[2]) in ("yes", "no") for value in values)
    if bare_codes and _GOOD_STATE.search(name):
        raise InputError(f"{cells.path}: in a column named {label!r}, 1 may mean no event. {advice}.")
    if {"death", "progression"} <= meanings:
        raise InputError(f"{cells.path}: column {label!r} holds two kinds of event. {advice}.")
    return cells.text(key, event_code).astype(float)


def named_status(cells: Cells, key: str, values: Sequence[str]) -> np.ndarray:
    """1 for the named values, NaN where unknown, and otherwise 0."""
    unknown = [text is None or _spelling(text) in UNKNOWN for text in cells.text(key)]
    return np.where(cells.equals_any(key, rejoined(values, list(_counts(cells, key)))), 1, np.where(unknown, np.nan, 0))


def class_names(cells: Cells, key: str, label: np.ndarray) -> np.ndarray:
    """For each row, the name of its class in the user's own words. Bare codes come with the column's name."""
    names, text = np.full(len(cells), None), cells.text(key)
    for code in (0, 1):
        spellings: dict[str, str] = {}
        for value, _ in Counter(text[label == code]).most_common():
            spellings.setdefault(_spelling(value), value)
        name = (
            " or ".join(sorted(spellings.values())) if len(spellings) <= _MOST_NAMED else f"Other {cells.labels[key]}"
        )
        bare = all(_MEANINGS.get(word) in ("yes", "no") or word.isdigit() for word in spellings)
        names[label == code] = f"{cells.labels[key]} = {name}" if bare and len(spellings) <= _MOST_NAMED else name
    return names


def _refuse_third_value(cells: Cells, censored: np.ndarray, values: list[str]) -> None:
    """Stop if the values that are left over, and would all be censored, may include a competing event."""
    text = cells.text("event")
    left_over = list(pd.unique(text[censored]))
    several = len({_spelling(value) for value in left_over}) > 1
    doubtful = [
        value
        for value in left_over
        if _meaning(value) not in ("no", "no event") and (several or "death" in _words(value))
    ]
    cause = (
        "is neither the event nor plainly censoring. If it is a competing event, name it with --competing-values. "
        f"Otherwise list every censored value with --censored-values. The values are {examples(values, 12)}"
    )
    cells.check("event", censored & np.isin(text, doubtful), cause)


def read_classes(
    cells: Cells, key: str, ones: Sequence[str], zeros: Sequence[str], flags: tuple[str, str]
) -> np.ndarray:
    """Code the values `ones` as 1 and the values `zeros` as 0.

    Without `zeros`, every other known value is 0. One that may be a synonym or misspelling of a 1 is refused.
    """
    counts, text = _counts(cells, key), cells.text(key)
    is_one, is_zero = (cells.equals_any(key, rejoined(values, list(counts))) for values in (ones, zeros))
    cells.check(key, is_one & is_zero, f"is in both {flags[0]} and {flags[1]}")
    others = [value for value in pd.unique(text[~is_one & ~is_zero]) if value and _spelling(value) not in UNKNOWN]
    named = set(text[is_one])
    doubtful = others if zeros else [value for value in others if _may_be_named(value, named, others, counts)]
    cause = f"is in neither {flags[0]} nor {flags[1]}. The values are {examples(counts, 12)}. Name each in one of them"
    if key == "event":
        cause += ", or in --competing-values"
    cells.check(key, np.isin(text, doubtful), cause)
    return np.where(is_one, 1, np.where(is_zero | np.isin(text, others), 0, np.nan))


def rejoined(pieces: Sequence[str], known: Sequence[str]) -> list[str]:
    """Restore the known names that contain commas, in a list that was split at its commas."""
    whole = {simplified(name): name for name in known if "," in name}
    names, start = [], 0
    while start < len(pieces):
        ends = (end for end in range(len(pieces), start + 1, -1) if simplified("".join(pieces[start:end])) in whole)
        end = next(ends, start + 1)
        names.append(whole[simplified("".join(pieces[start:end]))] if end > start + 1 else pieces[start])
        start = end
    return names


def _may_be_named(value: str, named: set[str], others: list[str], counts: Counter[str]) -> bool:
    """Whether a value that the user left out may be a synonym or misspelling of a named one, or a missing code."""
    meaning, named_meanings = _meaning(value), {_meaning(each) for each in named}
    if meaning is not None and meaning in named_meanings:
        return True
    if len({_spelling(each) for each in others}) == 1 or meaning in ("no", "no event"):
        return False
    if meaning is not None and named_meanings & _EVENTS:
        return True
    words = _words(value)
    for each in named:
        if (words ^ _words(each)) & {"no", "not", "non", "without", "free"}:
            continue
        if words <= _words(each) or words >= _words(each):
            return True
        if counts[value] <= max(2, counts[each] / 10) and _misspelt(_spelling(value), _spelling(each)):
            return True
    # Among plain words such as Dead and Alive, any other word is unknown. Among codes, a further code is ordinary.
    if value.lstrip("-").isdigit():
        return bool(_MISSING_CODE.fullmatch(value)) and len(counts) <= 5
    return None not in named_meanings and any(_meaning(each) in ("no", "no event") for each in others)


def _misspelt(word: str, other: str) -> bool:
    alike = abs(len(word) - len(other)) <= 1 and SequenceMatcher(None, word, other).ratio() >= 0.75
    return alike and len(other) >= 4


def _words(value: str) -> set[str]:
    return {_MEANINGS.get(word, word) for word in re.findall(r"[^\W_]+", value.casefold())}


def _counts(cells: Cells, key: str) -> Counter[str]:
    return Counter(value for value in cells.verbatim(key) if not is_missing(value))


def _spelling(text: str) -> str:
    word = re.sub(r"(?<=\w)[\s_-]+", " ", text.casefold()).strip(". ")
    return re.sub(r"(?<=^[01])[.,]0+$", "", word)


def _meaning(text: str) -> str | None:
    code, colon, word = _spelling(text).partition(":")
    if colon and code == "1" and _MEANINGS.get(word.strip()) == "no event":
        return None
    return _MEANINGS.get(code) if not colon or code in ("0", "1") else None
