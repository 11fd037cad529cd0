"""Sorts a cohort's features into what is tested and what is adjusted for. Nothing here sees who had an event."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.data import ladder
from evocast.data.blocks import CLINICAL, DRIVERS, MUTATED_GENES
from evocast.data.ladder import BURDEN, NAMED, PER_DRIVER, TECHNICAL
from evocast.errors import InputError, examples
from evocast.inference.adjustment import FEWEST_DIFFERING, Terms, contrasts, linear_terms, nonlinear_terms

_EVENTS_PER_GENE = 50  # for each, one more of the commonest drivers is always adjusted for
_FEWEST_CARRIER_EVENTS = 5  # expected, for a driver to be tested
_RESTATING = ("indel", "cna")  # these mostly restate the gene's mutations, and its arm
_SUITE_BLOCKS = ("mutations", "clones", "order", "conservation", "corrected", "measures")
_SCORED_BLOCKS = ("heat", "pathways")  # scores of the mutated genes, which rise with the mutation count


class Feature(NamedTuple):
    """A column of a block, and its place on the ladder."""

    name: str
    block: str
    rung: str
    values: pd.Series

    @property
    def is_gene(self) -> bool:
        in_genes = self.block in (DRIVERS, MUTATED_GENES) and self.rung == DRIVERS
        return in_genes and ":" not in self.name and self.values.dtype != object

    @property
    def is_mutation_count(self) -> bool:
        return self.is_gene and _are_counts(self.values.to_numpy(float))


class Marker(NamedTuple):
    """One hypothesis. `values` are in the unit that the ratio is for, and NaN where missing."""

    name: str
    rung: str
    contrast: str
    values: np.ndarray
    given: np.ndarray  # as they were before scaling

    @property
    def feature(self) -> str:
        """The column that it comes from. A category with several levels gives several markers."""
        return self.name.removesuffix(f": {self.contrast}")


class Hypotheses:
    """The markers of each family, and the terms that each rung may be adjusted for.

    Parameters
    ----------
    blocks
        Tables of features with the same patients in the same order.
    events
        How many events there are. It limits the drivers that are tested, and those that are always adjusted for.
    named, evolutionary
        The user's own markers, and their own blocks of clonal structure.
    """

    def __init__(
        self, blocks: Mapping[str, pd.DataFrame], events: int, named: Sequence[str], evolutionary: Collection[str]
    ) -> None:
        self.patients, self._events = len(next(iter(blocks.values()))), events
        self.terms = cache(self._terms)
        self._features = _features(blocks, named, evolutionary)
        self.families = {NAMED: [marker for name in named for marker in _markers(self._named(name, blocks))]}
        for question in ladder.QUESTIONS:
            self.families[question] = [marker for feature in self._tested(question) for marker in _markers(feature)]
        per_driver = [each for each in self._features if ladder.prefix_of(each.name) in ladder.DRIVER_MARKERS]
        self.families[PER_DRIVER] = [marker for feature in per_driver for marker in _markers(feature)]

    def clinical_terms(self, without: str = "") -> Terms:
        """The user's covariates."""
        return linear_terms(
            {each.name: each.values for each in self._on(CLINICAL) if each.name != without}, self.patients
        )

    def _terms(self, rung: str) -> tuple[Terms, Terms, Terms]:
        """What a marker of this rung is always adjusted for, what else if it goes with the outcome, and the totals.

        See `select_terms`. Burden is the total of what the drivers rung lists.
        """
        before = ladder.rungs_before(rung)
        measures = {each.name: each.values for each in self._on(TECHNICAL) if TECHNICAL in before}
        fixed = {}
        genes = [each for each in self._on(DRIVERS) if each.is_gene and DRIVERS in before]
        for gene in sorted(genes, key=lambda gene: -gene.values.sum())[: self._events // _EVENTS_PER_GENE]:
            fixed[gene.name] = gene.values
        if BURDEN in before:
            measures |= {each.name: each.values for each in self._tested(BURDEN)}
            if genes:  # more drivers give more chances of a subclonal one
                measures["number of drivers"] = pd.concat([each.values for each in genes], axis=1).sum(
                    axis=1, min_count=1
                )
        others = [
            (each.name, values)
            for each in self._features
            if each.rung in before[2:] and each.name not in fixed | measures and _may_confound(each)
            for values in contrasts(each.values).values()
            if differing(values) >= FEWEST_DIFFERING
        ]
        candidates = Terms.of(others, self.patients) + nonlinear_terms(measures, self.patients)
        totals = Terms.of([(each.name, each.values) for each in self.families[BURDEN] if rung == BURDEN], self.patients)
        return self.clinical_terms() + linear_terms(fixed | measures, self.patients), candidates, totals

    def _on(self, rung: str) -> list[Feature]:
        return [feature for feature in self._features if feature.rung == rung]

    def _tested(self, question: str) -> list[Feature]:
        features = [each for each in self._on(question) if ladder.prefix_of(each.name) not in ladder.DRIVER_MARKERS]
        if question == DRIVERS:
            fewest = _FEWEST_CARRIER_EVENTS * self.patients / max(self._events, 1)
            hits = [each for each in features if _may_confound(each) and ladder.prefix_of(each.name) not in _RESTATING]
            return [each for each in hits if differing(each.values.dropna().to_numpy()) >= fewest]
        chosen = [each for each in features if ladder.is_listed(each.name) or each.block not in _SUITE_BLOCKS]
        if question == BURDEN and not any(each.name == "mutation_burden" for each in chosen):
            counts = [each for each in features if each.name == "snv"]  # without the block of markers
            chosen += [each._replace(name="log snv", values=np.log1p(each.values)) for each in counts]
        order = {name: place for place, name in enumerate(ladder.LISTED_MARKERS[question])}
        return sorted(chosen or features, key=lambda each: order.get(each.name, len(order)))

    def _named(self, name: str, blocks: Mapping[str, pd.DataFrame]) -> Feature:
        found = [each for each in self._features if each.name == name]
        if not found:
            raise unknown_feature("--markers", name, blocks)
        if len(found) > 1:
            raise InputError(
                f"--markers names {name!r}, which is in the tables {examples(each.block for each in found)}. "
                "Rename it in one of them."
            )
        return found[0]


def unknown_feature(flag: str, name: str, blocks: Mapping[str, pd.DataFrame]) -> InputError:
    """The error for a name that is in no table of features, with the names that resemble it."""
    known = {str(column).casefold(): column for table in blocks.values() for column in table}
    advice = "A column of the clinical table must also be given as a covariate."
    if close := [known[each] for each in get_close_matches(name.casefold(), known)]:
        advice = f"The nearest names are {examples(close)}."
    return InputError(f"{flag} names {name!r}, which is neither a covariate nor a feature. {advice}")


def differing(values: np.ndarray) -> int:
    """How many patients have another value than the commonest."""
    counts = np.unique(values[pd.notna(values)], return_counts=True)[1]
    return int(counts.sum() - counts.max(initial=0))


def _features(blocks: Mapping[str, pd.DataFrame], named: Sequence[str], evolutionary: Collection[str]) -> list[Feature]:
    """Of features with one name and rung, that in the block of markers is taken. A gene is mutated or not."""
    features: dict[tuple[str, str], Feature] = {}
    for block in sorted(blocks, key=lambda block: block != ladder.MARKERS):
        table = blocks[block]
        for name in table:
            rung = ladder.rung_of(block, name, evolutionary)
            unused = rung == ladder.OTHER or block in _SCORED_BLOCKS
            if (name, rung) in features or (unused and name not in named):
                continue
            feature = Feature(name, block, rung, table[name])
            if feature.is_mutation_count:
                feature = feature._replace(values=pd.Series(np.minimum(feature.values.to_numpy(float), 1), table.index))
            features[name, rung] = feature
    return list(features.values())


def _are_counts(values: np.ndarray) -> bool:
    return not ((values < 0) | (values % 1 > 0)).any()


def _may_confound(feature: Feature) -> bool:
    """False for what is derived from a later rung as well as its own, and would take that rung's credit."""
    derived = feature.name in ladder.COUNTS_BY_CLONE or ladder.prefix_of(feature.name) in ("set", "dosage")
    return not derived and feature.block not in _SCORED_BLOCKS


def _markers(feature: Feature) -> list[Marker]:
    """A number gives one marker. A category gives one for each level but the commonest, among those two levels."""
    markers, levels = [], contrasts(feature.values)
    for contrast, given in levels.items():
        known = given[~np.isnan(given)]
        if contrast:
            in_another = np.sum([values for other, values in levels.items() if other != contrast], axis=0) > 0
            given = np.where(in_another, np.nan, given)
            name = feature.name if len(levels) == 1 else f"{feature.name}: {contrast}"
            markers.append(Marker(name, feature.rung, contrast, given, given))
        elif not len(known):
            continue
        elif ((known == 0) | (known == 1)).all():
            markers.append(Marker(feature.name, feature.rung, "yes vs no", given, given))
        else:
            spread = known.std(ddof=1) if np.ptp(known) > 0 else 1
            markers.append(Marker(feature.name, feature.rung, "per SD", given / spread, given))
    return markers or [Marker(feature.name, feature.rung, "", *np.full((2, len(feature.values)), np.nan))]
