"""Selects the patients of a clinical table by rules such as `age<60` or `er=Positive`."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.clinical.covariates import read_covariate, refuse_missing_codes, scale_level
from evocast.formats.clinical.status import UNKNOWN
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.dates import day_of, holds_dates, read_dates

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
# Signs within brackets belong to a name, such as `gender (Male=1, Female=0)`. A sign with `=` is looked for first, so
# that `pdl1=<1%` and `age<60=yes` name a value and a column that hold `<`.
_SIGNS = (re.compile(r"([<>!=]?=|[≠≤≥])(?![^(]*\))"), re.compile(r"([<>])(?![^(]*\))"), re.compile(r"(!?=)"))


@dataclass(frozen=True)
class Rule:
    """A condition on one column."""

    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Rule":
        for pattern in _SIGNS:
            parts = [part.strip() for part in pattern.split(text, maxsplit=1)]
            if len(parts) == 3 and all(parts):
                return cls(parts[0], _SPELLINGS.get(parts[1], parts[1]), parts[2])
        raise InputError(
            f"--keep {text!r} needs a column, then one of = != < <= > >=, then a value, as in 'age<60'. "
            "In a shell, put the rule in quotation marks."
        )

    @property
    def key(self) -> str:
        """The column's key in the cells."""
        return f"keep {self.column}"

    def __str__(self) -> str:
        return f"{self.column} {self.sign} {self.value}"


def apply_rules(cells: Cells, rules: Sequence[Rule]) -> tuple[np.ndarray, np.ndarray]:
    """Which rows break a rule, and which of the others lack a value that a rule needs.

    All rules must hold, except that several with `=` on one column are alternatives.
    """
    failed, missing = np.zeros((2, len(cells)), bool)
    for rule in rules:
        if rule.sign in _COMPARISONS:
            values, threshold = _comparable(cells, rule)
            met, unknown = _COMPARISONS[rule.sign](values, threshold), np.isnan(values)
        else:
            label = cells.labels[rule.key]
            named = [each.value for each in rules if cells.labels[each.key] == label and each.sign == rule.sign]
            equal, words = cells.equals_any(rule.key, named), pd.Series(cells.text(rule.key, str.casefold))
            met, unknown = equal == (rule.sign == "="), ~equal & (words.isna() | words.isin(UNKNOWN)).to_numpy()
        failed, missing = failed | (~met & ~unknown), missing | unknown
    if (failed | missing).all():
        raise InputError(f"{cells.path}: no patient meets {examples(rules, 10)}. Check the rules of --keep.")
    return failed, missing & ~failed


def _comparable(cells: Cells, rule: Rule) -> tuple[np.ndarray, float]:
    """Convert the column and the rule's value to numbers. Dates become days, and stages or grades become levels."""
    problem = f"{cells.path}: --keep '{rule}' cannot be applied, because"
    if holds_dates(cells, rule.key):
        if (day := day_of(rule.value)) < 0:
            raise InputError(f"{problem} the column holds dates. Write the value as 2020-12-31.")
        return read_dates(cells, [rule.key])[0], day
    cells.refuse_thousands_points(rule.key)
    values, kind = read_covariate(cells, rule.key)
    if kind == "categorical":
        present = examples(pd.Series(values).dropna().unique(), 12)
        raise InputError(f"{problem} the column's values have no order. Use = or != with any of {present}.")
    if kind == "numeric":
        refuse_missing_codes(cells, rule.key, values)
        if not np.isfinite(number := pd.to_numeric(rule.value, errors="coerce")):
            raise InputError(f"{problem} {rule.value!r} is not a number. Give each rule by itself.")
        return values, number
    level, has_letter = scale_level(rule.value)
    if level is None:
        raise InputError(f"{problem} {rule.value!r} is not a stage or grade, such as II, T2a or G3.")
    return values if has_letter else np.floor(values), level  # stage <= II includes IIB
