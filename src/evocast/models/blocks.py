"""How named blocks of features make up the feature sets that are compared, down the ladder of credit."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from evocast.data.blocks import CLINICAL, DRIVERS, EVOLUTIONARY_BLOCKS, Blocks
from evocast.data.ladder import (
    DRIVER_MARKERS,
    EVOLUTION,
    MARKERS,
    OTHER,
    RUNGS,
    TECHNICAL,
    is_listed,
    prefix_of,
    rung_of,
)
from evocast.errors import InputError
from evocast.models.preprocessing import Encoded

ALL, CHANCE = "all", "chance"
EVOLUTIONARY, GENOMIC = "evolutionary features", "genomic"
CURVATURE = "curvature"  # the family of the clinical covariates' squares
COPY_NUMBER_KINDS = ("cna", "deletion", "amplification")  # the prefixes of a driver's changes in copy number
# The drivers that are most often amplified or deleted across cancer types. Their changes are a family of their own.
COPY_NUMBER_DRIVERS = (
    *("CCND1", "CCNE1", "CDK4", "EGFR", "ERBB2", "MDM2", "MYC", "PIK3CA"),
    *("CDKN2A", "NF1", "PTEN", "RB1", "SMAD4", "TP53"),
)
_FEWEST_CARRIERS = 20  # of a driver, for the markers that only its carriers have


class Part(NamedTuple):
    """Columns that share a penalty."""

    block: str
    family: str


@dataclass(frozen=True)
class Design:
    """The columns of all patients, and which of them each compared model gets."""

    parts: dict[Part, Encoded]
    feature_sets: dict[str, tuple[Part, ...]]
    comparisons: dict[str, tuple[str, str]]  # a headline's name: its feature set and its baseline
    rungs: dict[Part, str] = field(default_factory=dict)
    ladder: dict[str, str] = field(default_factory=dict)  # by rung: the feature set that reaches down to it

    @classmethod
    def of(
        cls,
        blocks: Mapping[str, pd.DataFrame],
        evolutionary: Collection[str] = EVOLUTIONARY_BLOCKS,
        curvature: bool = False,
    ) -> "Design":
        """Split blocks into parts, and name the sets of parts to fit. Rows are in the order of `Blocks.patients`."""
        tables = _distinct(blocks if isinstance(blocks, Blocks) else Blocks(blocks))
        design = cls({}, {}, {})
        for name, table in tables.items():
            rungs = [rung_of(name, column, evolutionary) for column in table]
            families = pd.Index([_family(name, *each) for each in zip(table, rungs, strict=True)])
            for family, rung in dict(zip(families, rungs, strict=True)).items():
                own = table.loc[:, families == family] if families.nunique() > 1 else table
                if rung != TECHNICAL or own.nunique().max() > 1:
                    design.parts[Part(name, family)], design.rungs[Part(name, family)] = Encoded.from_frame(own), rung
            if curvature and name == CLINICAL:
                design.parts[Part(name, CURVATURE)] = Encoded.from_frame(table.select_dtypes("number"))
                design.rungs[Part(name, CURVATURE)] = CLINICAL
        if not design.parts:
            raise InputError("No feature differs among the patients.")
        design._name_sets()
        return design

    @property
    def cells(self) -> int:
        return sum(part.values.size for part in self.parts.values())

    def on(self, *rungs: str) -> tuple[Part, ...]:
        """The parts on these rungs."""
        return tuple(part for part, rung in self.rungs.items() if rung in rungs)

    def added(self, feature_set: str, baseline: str) -> list[Part]:
        return [part for part in self.feature_sets[feature_set] if part not in self.feature_sets.get(baseline, ())]

    def _name_sets(self) -> None:
        for block in dict.fromkeys(part.block for part in self.parts):
            # A block that measures evolution is shown without what merely travels with it, such as purity and arms.
            rungs = {rung for part, rung in self.rungs.items() if part.block == block}
            shown = self.on(*(rungs & {*EVOLUTION} or rungs - {TECHNICAL} or rungs))
            self.feature_sets[block] = tuple(part for part in shown if part.block == block)
        clinical, evolution = self._named([CLINICAL], self.on(CLINICAL)), self.on(*EVOLUTION)
        present = [rung for rung in RUNGS if self.on(rung)]
        known = [rung for rung in present if rung not in EVOLUTION]
        if len(self.parts) > len(self.on(CLINICAL)):
            self.comparisons["all_features"] = (ALL, clinical)
        if evolution:
            self._named([EVOLUTIONARY], evolution)
            baseline = self._named(known, self.on(*known))
            self.comparisons["evolution"] = (self._named([*known, "evolution"], self.on(*present)), baseline)
        before = CHANCE
        for count, rung in enumerate(present, 1):
            whole = not evolution and len(self.on(*present[:count])) == len(self.parts)
            self.ladder[rung] = ALL if whole else self._named(present[:count], self.on(*present[:count]))
            if rung not in (CLINICAL, TECHNICAL):
                self.comparisons[rung] = (self.ladder[rung], before)
            before = self.ladder[rung]
        if self.on(CLINICAL) and evolution:
            plain = self._named([CLINICAL, "evolution"], self.on(CLINICAL, *EVOLUTION))
            self.comparisons["evolution_vs_clinical"] = (plain, clinical)
        if self.on(CLINICAL) and self.on(DRIVERS, *EVOLUTION, OTHER):
            self._named([GENOMIC], self.on(DRIVERS, *EVOLUTION, OTHER))
        self.feature_sets[ALL] = tuple(self.parts)

    def _named(self, words: Iterable[str], parts: tuple[Part, ...]) -> str:
        """The name of the set of just these parts, which is added if it is new."""
        name = next((known for known, same in self.feature_sets.items() if same == parts), "+".join(words))
        if parts and self.feature_sets.setdefault(name, parts) != parts:  # a block of the user's has the name
            self.feature_sets[name := f"all {name}"] = parts
        return name if parts else CHANCE


def _distinct(blocks: Blocks) -> dict[str, pd.DataFrame]:
    """The clinical block first. Each feature is kept once, and a driver's markers only if enough patients have it.

    Columns of one name are one feature if their values are equal, or if they are two tools' versions of a marker.
    """
    tables: dict[str, pd.DataFrame] = {}
    for name in sorted(blocks, key=lambda name: (name != CLINICAL, name != MARKERS)):
        table = blocks[name]
        sparse = table[[column for column in table if prefix_of(column) in DRIVER_MARKERS]].count() < _FEWEST_CARRIERS
        dropped = set(sparse.index[sparse])
        for other, earlier in tables.items():
            for column in table.columns.intersection(earlier.columns):
                marker = other == MARKERS and (is_listed(column) or rung_of(name, column) == TECHNICAL)
                if (marker and earlier[column].notna().any()) or table[column].equals(earlier[column]):
                    dropped.add(column)
        tables[name] = table.drop(columns=list(dropped)) if dropped else table
    return {name: tables[name] for name in sorted(blocks, key=lambda name: name != CLINICAL)}


def _family(block: str, column: str, rung: str) -> str:
    """Within a block, each technical covariate, each rung's listed markers, and each prefix has its own penalty."""
    if rung == CLINICAL:
        return ""
    if prefix_of(column) in COPY_NUMBER_KINDS and column.partition(":")[2] in COPY_NUMBER_DRIVERS:
        return "copy-number drivers"
    if rung == TECHNICAL:
        return f"{TECHNICAL} {column}"
    if is_listed(column):
        return f"listed {rung}"
    if rung_of("", column) != OTHER and prefix_of(column):  # a prefix that the suite knows
        return prefix_of(column)
    return "" if rung == rung_of(block, "") else rung
