"""Whether new patients' values are of the kind that a model was trained on.

A cohort may be older or sicker than the training patients, so a value beyond the training range is still scored. One
that is far beyond it leaves its patient without a score. A covariate that is in another unit or coding
for many patients is called foreign, and stops the run.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, DRIVERS, MUTATED_GENES
from evocast.data.ladder import MARKERS, OTHER, prefix_of, rung_of
from evocast.data.model_file import name_hashes
from evocast.errors import examples

Key = tuple[str, str]  # a block and a feature

_MANY, _FEWEST_FOR_MANY = 0.2, 3  # the share of the patients, and their number, for which a covariate must be foreign
_FEWEST_TO_COMPARE = 8  # patients whose median is compared with that in training
_OTHER_UNIT = 6  # a ratio of medians that suggests a unit ten or more times larger or smaller
_WIDE = 20  # a block of the user's with more features is judged as a whole
_MOSTLY_MISSING = 0.8
_FEWEST_SILENT_GENES = 5


@dataclass(frozen=True)
class Comparison:
    """New patients beside a model's training patients.

    Attributes
    ----------
    given
        By patient, with one column per block and feature.
    terms
        The model's terms of those features.
    levels
        By block and feature, the `level_hashes` of every category in training. Earlier models know only the
        categories that were common enough to have a term.
    """

    given: pd.DataFrame
    terms: pd.DataFrame
    levels: Mapping[str, Mapping[str, Collection[str]]] | None

    def foreign(self) -> dict[Key, str]:
        """The features that make the whole cohort unfit for the model, each with the cause and how to fix it."""
        problems = dict(self._foreign_numbers())
        for key in self._covariates:
            if problem := self._foreign_levels(key) or self._mostly_missing(key):
                problems[key] = problem
        return problems | dict(self._silent_genes())

    def unscorable(self) -> pd.Series:
        """For each patient, the reason why they cannot be scored, or an empty string."""
        reasons: list[list[str]] = [[] for _ in self.given.index]
        for key in self._covariates:
            values, term = self.given[key].to_numpy(), self._features.loc[key]
            if key in self._far:
                for row in np.flatnonzero(self._far[key]):
                    reasons[row].append(f"{key[1]} {values[row]:g} is far outside the training range of {_range(term)}")
            elif self.levels is not None:
                for row in np.flatnonzero(self._unseen[key]):
                    reasons[row].append(f"no training patient had {key[1]} '{as_word(values[row])}'")
        for block in self._wide_blocks:
            for row in np.flatnonzero(self._far[block].mean(axis=1) > 0.5):
                reasons[row].append(f"most values of {block} are far outside the training range")
        return pd.Series(["; ".join(each) for each in reasons], self.given.index, object)

    @cached_property
    def _features(self) -> pd.DataFrame:
        return self.terms.drop_duplicates(["block", "feature"]).set_index(["block", "feature"])

    @cached_property
    def _users(self) -> pd.DataFrame:
        """The features that the user supplied. evocast computes the others itself, and so always in one unit."""
        blocks = self._features.index.get_level_values("block")
        own = [name for name in blocks.unique() if rung_of(name, "") in (CLINICAL, OTHER) and name != MARKERS]
        return self._features[blocks.isin(own)]

    @cached_property
    def _numbers(self) -> pd.DataFrame:
        return self._users[self._users["category"].isna()]

    @cached_property
    def _wide_blocks(self) -> list[str]:
        sizes = self._numbers.groupby("block").size()
        return [block for block, size in sizes.items() if size > _WIDE and block != CLINICAL]

    @cached_property
    def _covariates(self) -> list[Key]:
        """The features that are judged one by one."""
        return [key for key in self._users.index if key[0] not in self._wide_blocks]

    @cached_property
    def _far(self) -> pd.DataFrame:
        values = self.given[self._numbers.index].to_numpy(float)
        lower, upper = plausible_limits(*self._numbers[["minimum", "maximum"]].to_numpy(float).T)
        return pd.DataFrame((values < lower) | (values > upper), self.given.index, self._numbers.index)

    @cached_property
    def _unseen(self) -> dict[Key, np.ndarray]:
        unseen = {}
        for block, name in self._users.index[self._users["category"].notna()]:
            known = level_hashes(self._categories((block, name)))
            known += (self.levels or {}).get(block, {}).get(name, [])
            values = self.given[block, name]
            unseen[block, name] = values.notna().to_numpy() & ~np.isin(level_hashes(values), known)
        return unseen

    def _categories(self, key: Key) -> pd.Series:
        return self.terms["category"][self.terms["block"].eq(key[0]) & self.terms["feature"].eq(key[1])]

    def _foreign_numbers(self) -> Iterator[tuple[Key, str]]:
        values = self.given[self._numbers.index].to_numpy(float).T
        foreign = {
            term.Index: _other_scale(term, known)
            for term, column, far in zip(self._numbers.itertuples(), values, self._far.to_numpy().T, strict=True)
            if _many_far(term, column[far], len(known := column[~np.isnan(column)])) or _shifted(term, known)
        }
        for key in foreign.keys() & self._covariates:
            yield key, foreign[key]
        for block in self._wide_blocks:
            own, size = [key for key in foreign if key[0] == block], self._far[block].shape[1]
            if len(own) > size / 2:
                yield (
                    own[0],
                    f"{len(own):,} of the {size:,} features of {block!r} are on another scale. {foreign[own[0]]}",
                )

    def _foreign_levels(self, key: Key) -> str | None:
        if key not in self._unseen:
            return None
        values, unseen = self.given[key], self._unseen[key]
        if not _many(unseen.sum(), values.count(), 0.5 if self.levels is None else _MANY):
            return None
        return (
            f"{key[1]!r} is {examples(map(as_word, values[unseen].unique()))} for {unseen.sum():,} of {len(values):,} "
            f"patients, but the model knows only {examples(self._categories(key), 8)}. Recode it to those values."
        )

    def _mostly_missing(self, key: Key) -> str | None:
        missing, then = self.given[key].isna(), self._features.loc[key, "missing_share"]
        if key[0] != CLINICAL or not _many(missing.sum(), len(missing), max(_MOSTLY_MISSING, then + 0.5)):
            return None
        return (
            f"{key[1]!r} is missing for {missing.sum():,} of {len(missing):,} patients, against {then:.0%} in "
            "training. Fill it in, or train a model without it."
        )

    def _silent_genes(self) -> Iterator[tuple[Key, str]]:
        """Detect an undeclared panel, whose calls make every gene that is off the panel look unmutated."""
        for block in (DRIVERS, MUTATED_GENES):
            genes = [
                term
                for term in self._features.itertuples()
                if term.Index[0] == block and not prefix_of(term.Index[1]) and term.minimum == 0 <= term.maximum - 1
            ]
            values = self.given[[term.Index for term in genes]].apply(pd.to_numeric, errors="coerce")
            rates = [term.centre / (np.log1p(1 / term.log_unit) if term.log_unit else 1) for term in genes]
            expected = values.count() * np.array(rates, float)
            # A cohort like the training one has no mutation in such a gene with a probability of at most 5%.
            common = expected[expected >= 3]
            silent = common[values[common.index].sum() == 0].sort_values(ascending=False)
            if len(silent) >= _FEWEST_SILENT_GENES and len(silent) > 0.6 * len(common):
                yield (
                    silent.index[0],
                    f"No patient has a mutation in {examples(name for _, name in silent.index)}, which are "
                    f"{len(silent)} of the model's {len(common)} commonly mutated genes. If these genes were not "
                    "sequenced, give the genes of the panel with --panels. If this is another disease, the model does "
                    "not apply.",
                )


def plausible_limits(minimum: np.ndarray, maximum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The limits beyond which a value is far outside a training range.

    They lie three quarters of the range's width beyond it. A narrow range, such as that of the ages in one trial, is
    allowed up to twice its width, as long as the value stays between half its minimum and 1.5 times its maximum.
    """
    width = maximum - minimum
    upper = np.clip(1.5 * maximum, maximum + 0.75 * width, maximum + 2 * width)
    is_code = (minimum < 3) & (minimum % 1 == 0)  # as in a grade, which may well go down to 0
    is_measure = (minimum > 0) & (maximum <= 20 * minimum) & ~is_code
    lower = np.where(is_measure, np.maximum(minimum / 2, minimum - 2 * width), minimum - 0.75 * width)
    return np.where(minimum == 0, 0, lower), upper


def as_word(value: object) -> str:
    """A category as text, whether or not it was read as a number."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def level_hashes(values: Collection[object]) -> list[str]:
    """Hash categories, ignoring letter case. A model stores hashes, since a rare category may identify a patient."""
    return name_hashes(as_word(value).casefold() for value in values)


def _many(count: int, patients: int, share: float = _MANY) -> bool:
    return count >= max(_FEWEST_FOR_MANY, share * patients)


def _many_far(term: Any, far: np.ndarray, patients: int) -> bool:
    """Whether so many values are far outside the training range that the covariate must be on another scale.

    A minority just beyond the limits is allowed, as when a model of young adults is applied to some elderly patients.
    """
    doubled = (far >= 2 * term.maximum) | (far <= term.minimum / 2)
    return _many(doubled.sum(), patients) or _many(len(far), patients, 0.5)


def _shifted(term: Any, values: np.ndarray) -> bool:
    """Whether a cohort is on another scale, although few of its values may be far outside the training range."""
    if len(values) < _FEWEST_TO_COMPARE:
        return False
    median, width = np.median(values), term.maximum - term.minimum
    if median > term.maximum + 0.6 * width or median < term.minimum - 0.6 * width:
        return True
    then, now = term.median, median
    if then == 0 and not term.log_unit:  # most patients have none, so the means are compared
        then, now = term.centre, values.mean()
    if term.minimum < 0 or then <= 0 or (not (values % 1).any() and max(term.maximum, values.max()) <= 10):
        return False  # ratios say nothing of a difference or of a grade
    above, below = np.mean(values > term.maximum), np.mean(values < term.minimum)
    if now > then:
        return (now > 2 * then and above > 0.5) or (now > _OTHER_UNIT * then and above >= 0.1)
    shrunk = 0 < now < then / _OTHER_UNIT and np.quantile(values, 0.9) < then and values.max() < term.maximum / 5
    return (now < then / 2 and below > 0.5) or shrunk


def _other_scale(term: Any, values: np.ndarray) -> str:
    return (
        f"{term.Index[1]!r} runs from {values.min():,.5g} to {values.max():,.5g} here "
        f"(median {np.median(values):,.5g}), but ran from {_range(term)} in training. "
        "Convert it to the unit or coding of the training data, or train a model on patients like these."
    )


def _range(term: Any) -> str:
    return f"{term.minimum:,.5g} to {term.maximum:,.5g}"
