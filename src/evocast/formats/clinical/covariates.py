"""Reads a clinical column as numbers, as an ordered scale, or as categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from evocast.formats.clinical.status import UNKNOWN
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.reading import simplified

_ROMAN = {"0": 0, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_LEVEL = r"(iv|i{1,3}|[0-4])"
# A scale's pattern gives the level and the sub-level; a match without a level means "not assessed".
_SCALES = {
    "stage": re.compile(rf"(?:stage\s*)?(?:{_LEVEL}\s*(?:([a-d])\d?|is|s)?(?:\s*nos)?|x|is|i/ii nos)"),
    "grade": re.compile(rf"(?:(?:who\s*)?grade|g|who)?\s*(?:{_LEVEL}()|x|b)"),
    "T, N or M stage": re.compile(r"[ycpr]*[tnm](?:([0-4]|is|a)(?:([a-d])\d?|mic?)?\s*(?:\(.*\)|p?n[0-3x])?|x)"),
}
_MEASURE = re.compile(r"([+-]?\d[\d.,]*) ?(%|[a-zμ]{2,}[23]?|(?<= )[a-z]|[a-zμ×*][^ ]*/[^ ]+)")
_UNITS = re.compile(r"%|[cmμu]?m[23]?|[kmn]?g|ml|cc|gy|y|yrs?|years?|mo|months?|weeks?|days?|.*/.*")
_MISSING_CODES = (9, 99, 999, 9999, 99999, 999999, 99.9, 999.9, 88, 888, 8888, 777, 7777, 997, 998, 9998)
_MOST_CATEGORIES = 50


def read_covariate(cells: Cells, name: str) -> tuple[np.ndarray, str]:
    """The column's values, and how it was read: numeric, ordered or categorical."""
    numbers, is_text = cells.try_numbers(name)
    if not is_text.any():
        return numbers, "numeric"
    words = cells.text(name, _tidy)
    counts = Counter(words[pd.notna(words)])
    numbers, is_text = _spelled_numbers(cells, name, words)
    if not is_text.any():
        return numbers, "numeric"
    mostly_numbers = np.isfinite(numbers).sum() > is_text.sum()
    for scale, pattern in _SCALES.items():
        fitting = {word for word in counts if pattern.fullmatch(word.casefold())}
        levels = {_level(pattern)(word) for word in fitting} - {None}
        if len(fitting) == len(counts) and (levels or scale in simplified(cells.labels[name])):
            return pd.Series(words).map(_level(pattern), na_action="ignore").to_numpy(float), "ordered"
        share = sum(counts[word] for word in fitting) / max(counts.total(), 1)
        # Neither plain numbers nor M0 to M7, the subtypes of leukaemia, are a scale with a few invalid values.
        other_codes = mostly_numbers or any(re.fullmatch(r"[a-z][5-9]", word.casefold()) for word in counts)
        if len(levels) > 1 and not other_codes and share > (0.5 if scale in simplified(cells.labels[name]) else 0.8):
            stray = np.isin(words, list(counts.keys() - fitting))
            cells.fail(name, stray, f"is not a {scale} like the rest. Correct it, or leave the cell empty")
    if mostly_numbers:
        cells.fail(name, is_text, "is not a number like the rest. Correct it, or leave the cell empty")

    spelling: dict[str, str] = {}
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        spelling.setdefault(word.casefold(), word)
    if len(spelling) > _MOST_CATEGORIES:
        cause = f"is one of {len(spelling)} different texts; a category may have {_MOST_CATEGORIES} at most"
        cells.fail(name, is_text, cause)
    return np.array([word and spelling[word.casefold()] for word in words], object), "categorical"


def scale_level(text: str) -> tuple[float | None, bool]:
    """The number that `read_covariate` gives a stage or a grade, or None; and whether it has a letter, as IIA does."""
    for pattern in _SCALES.values():
        if match := pattern.fullmatch(text.casefold()):
            return _level(pattern)(text), bool(match[2])
    return None, False


def refuse_missing_codes(cells: Cells, name: str, values: np.ndarray) -> None:
    """Stop at a number such as 999 or -9 that stands far from the rest, as a code for a missing value does."""
    is_code = np.isin(values, _MISSING_CODES) | np.isin(-values, (1, *_MISSING_CODES))
    for code in np.unique(values[is_code]):
        further_out = is_code & (values * np.sign(code) >= abs(code))
        rest, repeated = values[np.isfinite(values) & ~further_out], (values == code).sum() >= 3
        if len(np.unique(rest)) < 2:
            continue
        if code > 0:  # one patient may well have 99 where the next has 45, but not several
            apart = code > rest.max() * (4 if not repeated else 2 if code < 100 else 1)
        elif code == -1:  # also an ordinary level of a score
            apart = rest.min() >= 2 or (rest.min() >= 0 and rest.max() > 20)
        else:
            apart = code < 4 * rest.min()
        if apart:
            cause = "looks like a code for a missing value. Leave such cells empty, or write NA"
            cells.fail(name, values == code, cause)


def _spelled_numbers(cells: Cells, name: str, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Parse numbers like `try_numbers`, and also `34 mm` as 34, Gleason `3+4` as 7, age `>89` as 90, `x` as missing."""
    label, text = simplified(cells.labels[name]), pd.Series(words, dtype=object).fillna("").str.casefold()
    if "gleason" in label:
        text = text.str.replace(r"^([1-5]) ?\+ ?([1-5])\b.*", lambda both: str(int(both[1]) + int(both[2])), regex=True)
    elif re.match("age|.*age$", label) and "stage" not in label:
        text = text.str.replace(r"^(> ?89|>= ?90|90\+|90 or older)$", "90", regex=True)
    measures = text.str.extract(f"^{_MEASURE.pattern}$")
    units = measures[1].dropna().str.removesuffix("s")
    if (units.nunique() == 1 and measures[0].nunique() > 1) or (len(units) and units.str.fullmatch(_UNITS).all()):
        bare = text.str.fullmatch(r"[\d.,]*[1-9][\d.,]*")
        if units.nunique() > 1 or bare.any():
            odd = units.reindex(text.index).mask(bare, "").dropna()
            cause = "is not in the same unit as the rest. Write all values in one unit"
            cells.fail(name, text.index.isin(odd.index[odd != odd.mode()[0]]), cause)
        text = measures[0].fillna(text)
    if text.str.match(r"[+-]?\d").any():
        text = text.replace("x", "")
    numbers, is_text = cells.with_column(name, text.tolist()).try_numbers(name)
    # Alone, `none` and `-` are categories. Among numbers they are missing.
    return numbers, is_text if np.isfinite(numbers).any() else pd.notna(words)


def _tidy(text: str) -> str | None:
    word = " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(".")
    return None if word.casefold() in UNKNOWN else word


def _level(pattern: re.Pattern[str]) -> Callable[[str], float | None]:
    """`Stage II` and `IIA` are 2, `IIB` is 2.25 and `IIC` 2.5: the whole part is always the main level."""

    def level(word: str) -> float | None:
        match = pattern.fullmatch(word.casefold())
        if not match or match[1] is None:
            return None
        main = int(match[1]) if match[1].isdigit() else _ROMAN.get(match[1], 0)
        return main + "abcd".index(match[2] or "a") / 4

    return level
