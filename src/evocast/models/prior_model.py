"""Carries the coefficients of a model of other patients over to the columns of a new cohort."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, DRIVERS, MUTATED_GENES, Blocks
from evocast.data.ladder import OTHER, prefix_of, rung_of
from evocast.errors import InputError, examples
from evocast.models.estimator import SURVIVAL
from evocast.models.features import Features, Group
from evocast.models.model import Model
from evocast.models.preprocessing import Preprocessing

_OTHER_UNIT = 3.0  # values whose spread differs between the cohorts by this factor are taken to be in another unit
_FEWEST_GENES, _ALIKE = 5, 0.8  # to compare two cohorts' frequencies of mutation; and the least similarity
_OTHER_DISEASE_ODDS = 0.03
_Key = tuple[str, str, str, bool]


@dataclass(frozen=True)
class PriorModel:
    """A fitted model whose coefficients are log hazard ratios or log odds ratios."""

    model: Model

    def check(self, blocks: Blocks) -> None:
        """Stop unless a model of these patients can start from this one."""
        if self.model.file.kind != SURVIVAL and self.model.file.method != "block-ridge":
            raise InputError(
                f"The model given as --prior is a {self.model.file.method!r} classifier, which has no hazard or odds "
                "ratios to start from. Give a model.json of fit-survival."
            )
        known = self.model.in_training(blocks)
        if known.any():
            raise InputError(
                f"The model given as --prior was trained on {known.sum()} of these {len(known)} patients, so "
                "cross-validation would overstate the accuracy. Leave them out of either cohort, and train the model "
                f"again if need be. They include {examples(known.index[known])}."
            )
        ours = {_key(block, name)[:2] for block, table in blocks.given.items() for name in table}
        if not ours & {key[:2] for key in self._places}:
            raise InputError(
                "The model given as --prior uses none of these features. Make the features in the same way, and give "
                f"the covariates the same names. It uses {examples(self.model.terms['feature'].unique())}."
            )

    def odds(self, blocks: Blocks) -> float:
        """The odds that the model suits these patients, before any outcome is seen.

        They are even, unless the two cohorts have such different genes mutated that they must be of different diseases.
        """
        return _OTHER_DISEASE_ODDS if self.similarity(blocks) < _ALIKE else 1.0

    def similarity(self, blocks: Blocks) -> float:
        """The cosine between the cohorts' frequencies of mutation in the model's genes, or NaN if these are too few."""
        theirs, ours = [], []
        for term in self.model.terms.itertuples():
            if term.block in (DRIVERS, MUTATED_GENES) and not prefix_of(term.feature) and pd.isna(term.category):
                counts = blocks.given.get(term.block, {}).get(term.feature)
                if counts is not None and counts.dtype != object and counts.count():
                    theirs.append(term.centre)
                    ours.append((np.log1p(counts.clip(lower=0) / term.log_unit) if term.log_unit else counts).mean())
        if len(ours) < _FEWEST_GENES:
            return np.nan
        return float(np.dot(theirs, ours) / max(np.linalg.norm(theirs) * np.linalg.norm(ours), 1e-12))

    def overlap(self, features: Features) -> dict[str, Any]:
        """The model's size, how many of these features it has, and the clinical terms that the two do not share."""
        terms, ours = self.model.terms, features.terms()
        rows = np.concatenate([self._rows(group) for group in features.groups])
        shared = ours[rows >= 0].drop_duplicates(["block", "feature"])
        return {
            "patients": self.model.training_size,
            "covariates": int(shared["block"].eq(CLINICAL).sum()),
            "genomic_features": int(shared["block"].ne(CLINICAL).sum()),
            "covariates_only_here": _covariates(ours[rows < 0]),
            "covariates_only_there": _covariates(terms[~np.isin(np.arange(len(terms)), rows)]),
        }

    def _rows(self, group: Group) -> np.ndarray:
        """For each column, the place among the model's terms of the same feature and category, or −1."""
        categories = group.encoded.categories[group.rules.columns]
        columns = zip(group.names, categories, group.rules.squared, strict=True)
        return np.array([self._places.get(_key(group.part.block, *column), -1) for column in columns], int)

    def coefficients(self, group: Group) -> np.ndarray:
        """The model's effects on the scale of the group's columns, and NaN where it has no such term.

        An effect is carried over in the feature's own unit. If the two cohorts' values are too unlike to be in one
        unit, it is carried over for one standard deviation instead.
        """
        rows = self._rows(group)
        found, matched = np.full(len(rows), np.nan), rows >= 0
        if not matched.any():
            return found
        terms, ours = self.model.terms.iloc[rows[matched]], group.rules.subset(matched)
        values, unsquared = group.encoded.values[:, ours.columns], np.zeros(len(terms), bool)
        values = np.where(np.isnan(values), ours.median, values)
        theirs = Preprocessing.from_table(terms.assign(squared=unsquared)).apply(values)
        spread = theirs.std(axis=0)
        # A rare event has a small spread in any unit.
        counted = (values == values.round()).all(axis=0) & (np.ptp(values, axis=0) <= _OTHER_UNIT) & (spread > 0)
        alike = counted | ((spread > 1 / _OTHER_UNIT) & (spread < _OTHER_UNIT))
        ratio = np.where(ours.squared, spread**2, spread / group.x[:, matched].std(axis=0).clip(1e-9))
        found[matched] = terms["coefficient"].to_numpy(float) * np.where(alike, ratio, 1.0)
        return found

    @cached_property
    def _places(self) -> dict[_Key, int]:
        return {
            _key(term["block"], term["feature"], term["category"], term["squared"]): place
            for place, term in enumerate(self.model.file.content["terms"])
        }


def _covariates(terms: pd.DataFrame) -> list[str]:
    """The names of the linear clinical terms, each with any category."""
    terms = terms[terms["block"].eq(CLINICAL) & ~terms["squared"].astype(bool)]
    pairs = zip(terms["feature"], terms["category"], strict=True)
    return [feature if pd.isna(category) else f"{feature} {category}" for feature, category in pairs]


def _key(block: str, feature: str, category: object = None, squared: bool = False) -> _Key:
    """The key that matches a term between models. A feature that evocast knows by name matches in any block."""
    if block != CLINICAL and rung_of("", feature) != OTHER:
        block = ""
    return block.casefold(), feature.casefold(), "" if pd.isna(category) else str(category).casefold(), bool(squared)
