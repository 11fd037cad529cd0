"""Turns a block of features into a numeric matrix, with rules learned from the training patients alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

_CLIP = 4.0
_COLUMNS_AT_ONCE = 500  # bounds the memory that a wide block takes
FEWEST_DIFFERING = 5  # patients who differ from the rest, for a feature to be usable
_SKEWED = 1.0
_RULES = ("median", "log_unit", "centre", "scale")


@dataclass(frozen=True)
class Encoded:
    """A block as numbers, with a 0/1 column for each category. NaN is missing."""

    features: np.ndarray
    categories: np.ndarray  # None for a numeric feature
    values: np.ndarray

    @classmethod
    def from_frame(cls, block: pd.DataFrame) -> "Encoded":
        numeric = block.select_dtypes(["number", "bool"])
        labels: list[tuple[Any, Any]] = [(name, None) for name in numeric]
        columns = [numeric.to_numpy(float)]
        for name in block.columns.difference(numeric.columns, sort=False):
            for category in sorted(block[name].dropna().unique()):
                labels.append((name, category))
                columns.append(block[name].eq(category).astype(float).where(block[name].notna()).to_numpy()[:, None])
        features, categories = np.array(labels, object).reshape(-1, 2).T
        return cls(features, categories, np.hstack(columns) if columns[1:] else columns[0])

    def to_frame(self, patients: pd.Index) -> pd.DataFrame:
        """The inverse of `from_frame`."""
        numeric = pd.isna(self.categories)
        frame = pd.DataFrame(
            self.values if numeric.all() else self.values[:, numeric], patients, self.features[numeric]
        )
        for name in dict.fromkeys(self.features[~numeric]):
            own = self.values[:, self.features == name] == 1
            frame[name] = np.where(own.any(axis=1), self.categories[self.features == name][own.argmax(axis=1)], None)
        return frame

    def take(self, rows: np.ndarray) -> "Encoded":
        return Encoded(self.features, self.categories, self.values[rows])


@dataclass(frozen=True)
class Preprocessing:
    """For each usable column: impute, take log(1 + x / log_unit) if log_unit > 0, centre, scale and clip.

    A `squared` column is then squared, and rescaled so that a normal feature would have mean 0 and variance 1.
    """

    columns: np.ndarray
    median: np.ndarray
    log_unit: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    clip: np.ndarray
    squared: np.ndarray

    @classmethod
    def linear(cls, centre: np.ndarray, scale: np.ndarray, median: np.ndarray) -> "Preprocessing":
        """Rules that keep every column, and only impute, centre and scale it."""
        zeros = np.zeros(len(centre))
        return cls(np.arange(len(centre)), median, zeros, centre, scale, zeros + np.inf, zeros > 0)

    @classmethod
    def from_table(cls, terms: pd.DataFrame) -> "Preprocessing":
        """The inverse of `table`, for values that have one column per term."""
        rules = {name: terms[name].to_numpy(float) for name in _RULES}
        clip = terms["clip"].astype(float).fillna(np.inf).to_numpy()
        return cls(np.arange(len(terms)), **rules, clip=clip, squared=terms["squared"].to_numpy(bool))

    @classmethod
    def fit(
        cls, values: np.ndarray, plain: bool = False, fewest: int = FEWEST_DIFFERING, neutral: bool = False
    ) -> "Preprocessing":
        """`plain` keeps each feature linear and unclipped, as in an ordinary Cox model of clinical covariates.

        `neutral` fills gaps with the mean, so that a feature says nothing of who has it.
        """
        varying = np.flatnonzero((values != values[0]).sum(axis=0) >= fewest)  # a quick first sieve for rare events
        chunks = np.array_split(varying, len(varying) // _COLUMNS_AT_ONCE + 1)
        pieces = [cls._fit(values[:, columns], plain, fewest, neutral, columns) for columns in chunks]
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))

    @staticmethod
    def _fit(values: np.ndarray, plain: bool, fewest: int, neutral: bool, places: np.ndarray) -> tuple[np.ndarray, ...]:
        ordered = np.sort(values, axis=0)  # NaN goes last
        known = len(values) - np.isnan(values).sum(axis=0)
        every = np.arange(values.shape[1])
        median = (ordered[np.maximum(known - 1, 0) // 2, every] + ordered[known // 2, every]) / 2
        columns = np.flatnonzero(((values > median) | (values < median)).sum(axis=0) >= fewest)
        ordered, known, median = ordered[:, columns], known[columns], median[columns]
        filled, gaps = values[:, columns], np.zeros(len(columns), bool)
        if not plain and (known < len(values)).any():
            # The median would make a gene that was not sequenced wild type. Its rate of mutation is neutral.
            gaps = (known < len(values)) & (neutral | ((filled == 0) | (filled == 1) | np.isnan(filled)).all(axis=0))
            median = np.where(gaps, np.nansum(filled, axis=0) / known, median)
        filled = np.where(np.isnan(filled), median, filled)

        # Counts and rates are skewed. Their unit is a typical small value, so that rescaling changes nothing.
        centred = filled - filled.mean(axis=0)
        skewed = (centred * centred * centred).mean(axis=0) > _SKEWED * filled.std(axis=0) ** 3
        zeros = (ordered <= 0).sum(axis=0)
        small = ordered[np.minimum(zeros + (known - zeros) // 10, known - 1), np.arange(len(columns))]
        log_unit = np.where(skewed & (ordered[0] >= 0) & ~gaps & (not plain), small, 0.0)
        logged = _logged(filled, log_unit)
        scale = logged.std(axis=0)
        if not plain:
            # A rare event divided by its tiny spread would look as informative as a common one.
            rare = (zeros > known / 2) & (ordered[0] == 0)
            scale = np.where(rare, np.maximum(scale, _logged(small, log_unit) / 2), scale)
        clip = np.full(len(columns), np.inf if plain else _CLIP)
        return places[columns], median, log_unit, logged.mean(axis=0), scale, clip, np.zeros(len(clip), bool)

    def subset(self, kept: np.ndarray) -> "Preprocessing":
        return Preprocessing(**{name: each[kept] for name, each in vars(self).items()})

    def apply(self, values: np.ndarray) -> np.ndarray:
        values = values.take(self.columns, axis=1)
        np.copyto(values, self.median, where=np.isnan(values))
        values[:, self.log_unit > 0] = _logged(values[:, self.log_unit > 0], self.log_unit[self.log_unit > 0])
        values -= self.centre
        values /= self.scale
        np.clip(values, -self.clip, self.clip, out=values)
        values[:, self.squared] = (values[:, self.squared] ** 2 - 1) / np.sqrt(2)
        return values

    def table(self, encoded: Encoded) -> pd.DataFrame:
        """One row per column used, with its rules, and what `encoded` holds of it."""
        table = {
            "feature": encoded.features[self.columns],
            "category": encoded.categories[self.columns],
            **{name: getattr(self, name) for name in (*_RULES, "squared")},
            "clip": np.where(np.isfinite(self.clip), self.clip, np.nan),
            "minimum": np.nanmin(encoded.values, axis=0, initial=np.inf)[self.columns],
            "maximum": np.nanmax(encoded.values, axis=0, initial=-np.inf)[self.columns],
            "missing_share": np.isnan(encoded.values).mean(axis=0)[self.columns],
        }
        return pd.DataFrame(table)


def _logged(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    result = values.copy()
    result[..., unit > 0] = np.log1p(np.maximum(values[..., unit > 0], 0) / unit[unit > 0])
    return result
