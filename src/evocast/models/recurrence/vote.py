"""The gene signatures of Milanese 2021. Each has two centroids, and their vote assigns patients to risk groups."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Blocks, Study
from evocast.data.model_file import as_records
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.models.blocks import ALL, CHANCE, Design, Part
from evocast.models.classify.logistic import RidgeLogistic
from evocast.models.estimator import SIGNATURES, Columns, Estimator
from evocast.models.features import Features, Group
from evocast.models.folds import Split
from evocast.models.preprocessing import Encoded, Preprocessing
from evocast.models.recurrence.groups import GROUPS
from evocast.models.recurrence.pools import Pool, choose_pools, gene_scales, members_by_set
from evocast.models.recurrence.screening import Rules, Screened, screen

COLUMNS = (
    *("signature", "block", "gene", "frequency", "centroid_free", "centroid_recurred"),
    *("mean", "sd", "minimum", "maximum", "sets", "sets_passed", "strength"),
)
SCREENED = (
    *("permutation", "repeat", "fold", "block", "gene_set", "checksum"),
    *("sets", "passed", "tests", "best_sets", "strength", "gene_counts"),
)
_NEAR_THE_BEST = 0.8
_RECALL_WEIGHT = 0.25  # β² of the F score: a wrong call costs more than no call


class Fit(NamedTuple):
    """Which training set is screened."""

    permutation: int
    repeat: int
    fold: int


@dataclass
class SignatureVote(Estimator):
    """An estimator that screens gene sets for signatures, and lets the signatures vote.

    Every block but the clinical one has one column per gene. With no `gene_sets`, all genes form one set. Once fitted,
    `genes_` has the `COLUMNS`, and one row per signature and gene. Centroids are in standard deviations.
    """

    kind, name, label = SIGNATURES, "signature vote", "A vote of screened gene signatures"
    choices: ClassVar = {"assign": ("distance", "correlation")}
    gene_sets: Mapping[str, list[str]] | None = field(default=None, repr=False)
    rules: Rules = field(default_factory=Rules)
    max_gene_sets: int = 12
    weak_gene_sets: bool = False
    assign: str = "distance"
    margin: float = 0.25  # a signature abstains on a patient this near to the midpoint of its centroids
    symbol: Callable[[str], str] = str  # gives a column's symbol in the gene sets
    done: Mapping[str, Screened] = field(default_factory=dict, repr=False)  # the shards' results, by checksum
    members: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict, repr=False)  # by block and gene set
    place: tuple[int, int, int] = (0, 0, 0)  # a `Fit`

    def __getstate__(self) -> dict[str, Any]:
        """A worker sends back hundreds of fits, and these large settings are not needed again."""
        return vars(self) | {"gene_sets": None, "symbol": str, "done": {}, "members": {}}

    def describe(self) -> str:
        rules = self.rules
        drawn = f"{rules.sets:,}" if rules.sets else "up to 1,024"
        centroid = "nearer" if self.assign == "distance" else "better correlated"
        early = ""
        if rules.decision_error:
            early = (
                f" Testing stopped early once a set's result was clear, with an error rate of {rules.decision_error:g}."
            )
        return (
            f"Gene values were standardised. Up to {self.max_gene_sets} gene sets were chosen by inner "
            f"cross-validation, and each gave a pool of up to {rules.pool_size} genes. From each pool, {drawn} random "
            f"sets of up to {rules.set_size} genes were screened (Milanese et al. 2021). A set passed if two fuzzy "
            f"clusters of the patients (FANNY) were associated with the outcome, at p ≤ {rules.p_value:g} by Fisher's "
            f"exact test, in {rules.pass_share:.0%} of {rules.datasets} random subsets of the patients.{early} If no "
            "set passed, the pools that came closest were used. A signature consisted of the genes most frequent in "
            f"the best sets. It assigned a patient to the {centroid} of the two outcome centroids, and abstained "
            f"within {self.margin:g} of their midpoint. The numbers of votes needed for a low-risk and a high-risk "
            "call were tuned on the training patients."
        )

    def for_study(self, study: Study) -> Self:
        genes = {name: block.columns.map(self.symbol) for name, block in study.blocks.items() if name != CLINICAL}
        if not genes:
            raise InputError("There are no values by gene to screen. Give the features.tsv of propagate, as heat=FILE.")
        members = {name: members_by_set(each, self.gene_sets, name) for name, each in genes.items()}
        return replace(self, members=members)

    def for_split(self, split: Split) -> Self:
        return replace(self, place=Fit(split.permutation, split.repeat, split.fold))

    def design(self, blocks: Blocks, evolutionary: Collection[str]) -> Design:
        """The clinical block is a baseline, and is not screened."""
        for name in self.members:
            if len(text := blocks[name].select_dtypes(object).columns):
                raise InputError(f"The table {name!r}: column {examples(text)} holds text. Every gene needs numbers.")
        parts = {Part(name, ""): Encoded.from_frame(blocks[name]) for name in sorted(blocks, key=CLINICAL.__ne__)}
        sets = {part.block: (part,) for part in parts} | {ALL: tuple(Part(name, "") for name in self.members)}
        return Design(parts, sets, {"signatures": (ALL, CHANCE)})

    def for_feature_set(self, name: str) -> Estimator:
        return RidgeLogistic() if name == CLINICAL else self

    def preprocessing(self, part: Part, values: np.ndarray) -> Preprocessing:
        if part.block == CLINICAL:
            return super().preprocessing(part, values)
        mean, sd = gene_scales(values)[["mean", "sd"]].to_numpy().T
        return Preprocessing.linear(mean, sd, mean)

    def pools(self, group: Group, outcome: Outcome) -> Iterator[tuple[Pool, str]]:
        """A block's pools, each with a checksum of all that its screen depends on."""
        block, label = group.part.block, outcome.label == 1
        values = group.derived("rounded", lambda group: group.x.round(6) + 0.0)
        choice = (self.rules.pool_size, self.max_gene_sets, self.weak_gene_sets)
        for pool in choose_pools(block, values, label, self.members[block], *choice):
            parts = pool.values.tobytes(), label.tobytes(), repr((self.rules, self.seed, self.place)).encode()
            yield pool, hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def screen(self, pool: Pool, checksum: str, outcome: Outcome) -> tuple[Any, ...]:
        """Screen one pool, or reuse a shard's result. Returns a row with the columns `SCREENED`."""
        random = np.random.default_rng([self.seed, *self.place])
        screened = self.done.get(checksum) or screen(pool.values, outcome.label == 1, self.rules, random)
        return *self.place, pool.block, pool.gene_set, checksum, *screened

    def fit(self, features: Features, outcome: Outcome) -> Self:
        found = [group.derived(self.place, lambda group: self._signatures(group, outcome)) for group in features.groups]
        self.screened_ = [row for rows, _ in found for row in rows]
        tables = sorted((table for _, each in found for table in each), key=lambda table: -table["strength"].iloc[0])
        self.genes_ = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
        self._locate(features.blocks, features.names)
        self.low_votes_ = self.high_votes_ = 1
        votes, label = self.predict_columns(features.values), outcome.label == 1
        self.low_votes_ = best_count(votes["low_votes"], ~label, len(tables))
        self.high_votes_ = best_count(votes["high_votes"], label, len(tables))
        return self

    @property
    def usage_(self) -> np.ndarray:
        return np.isin(np.arange(self.width_), self.columns_).astype(float)

    def positions(self, x: np.ndarray) -> pd.DataFrame:
        """Each patient's position in each signature: −1 at the recurrence-free centroid, and 1 at the other."""
        positions = {}
        for name, genes in self.genes_.groupby("signature", sort=False):
            # Values are clipped to the training range, so that no single gene dominates.
            limits = (
                (genes[end] - genes["mean"]).to_numpy() / genes["sd"].to_numpy() for end in ("minimum", "maximum")
            )
            values = np.clip(x[:, self.columns_[genes.index]], *limits).round(6)
            free, recurred = genes["centroid_free"].to_numpy(), genes["centroid_recurred"].to_numpy()
            if self.assign == "distance":
                lead = ((values - free) ** 2 - (values - recurred) ** 2).sum(axis=1)
                apart = ((recurred - free) ** 2).sum()
            else:
                lead = _correlation(values, recurred) - _correlation(values, free)
                apart = 1 - _correlation(recurred, free)
            positions[name] = (lead / max(apart, 1e-9)).round(6)
        return pd.DataFrame(positions, range(len(x)), dtype=float)

    def contributions(self, positions: pd.DataFrame) -> np.ndarray:
        """Each signature's part of the risk, which is the mean position weighted by strength in the screen."""
        strength = self.genes_.groupby("signature")["strength"].first().reindex(positions.columns).clip(lower=1e-4)
        return positions.to_numpy() * (strength / strength.sum()).to_numpy(float)

    def predict_columns(self, x: np.ndarray) -> Columns:
        positions = self.positions(x)
        low, high = (positions.to_numpy() < -self.margin).sum(axis=1), (positions.to_numpy() > self.margin).sum(axis=1)
        group = GROUPS[1 + (high >= self.high_votes_) - (low >= self.low_votes_)]
        risk = self.contributions(positions).sum(axis=1).round(6) + 0.0
        return {"risk": risk, "risk_group": group, "low_votes": low, "high_votes": high}

    def to_json(self, features: Features) -> dict[str, Any]:
        return {
            "terms": as_records(features.terms()[self.support_]),
            "genes": as_records(self.genes_),
            "assign": self.assign,
            "margin": self.margin,
            "low_votes": self.low_votes_,
            "high_votes": self.high_votes_,
            "block_genes": {group.part.block: group.x.shape[1] for group in features.groups},
        }

    def restore(self, content: Mapping[str, Any], terms: pd.DataFrame) -> Self:
        self.assign, self.margin = content["assign"], content["margin"]
        self.genes_ = pd.DataFrame(content["genes"], columns=COLUMNS)
        self.low_votes_, self.high_votes_ = content["low_votes"], content["high_votes"]
        self._locate(terms["block"].to_numpy(), terms["feature"].to_numpy())
        return self

    def _locate(self, blocks: np.ndarray, names: np.ndarray) -> None:
        columns, self.width_ = np.flatnonzero(pd.Index(names).isin(self.genes_["gene"])), len(names)
        place = {(blocks[column], names[column]): column for column in columns}
        self.columns_ = np.array(
            [place[key] for key in zip(self.genes_["block"], self.genes_["gene"], strict=True)], int
        )

    def _signatures(self, group: Group, outcome: Outcome) -> tuple[list[tuple[Any, ...]], list[pd.DataFrame]]:
        """Screen a block's pools. Each pool with a passing set gives a signature; if none has one, the closest do."""
        pools, label, tables = list(self.pools(group, outcome)), outcome.label == 1, []
        rows = [self.screen(pool, checksum, outcome) for pool, checksum in pools]
        screens = [Screened(*row[-len(Screened._fields) :]) for row in rows]
        for (pool, _), screened in zip(pools, screens, strict=True):
            near = screened.strength >= _NEAR_THE_BEST * max(each.strength for each in screens)
            if not (screened.passed or (near and not any(each.passed for each in screens))):
                continue
            frequency = np.array(screened.counts) / screened.best_sets
            # Association breaks near-ties in frequency. Its weight shrinks with the frequencies' sampling error.
            standing = (pool.association - pool.association.mean()) / max(pool.association.std(), 1e-9)
            merit = (frequency + standing / 2 / screened.best_sets**0.5).round(9)
            chosen = np.argsort(-merit, kind="stable")[: self.rules.set_size]
            table = gene_scales(group.encoded.values[:, pool.columns[chosen]]).assign(
                signature=pool.gene_set if len(self.members) == 1 else f"{pool.block}: {pool.gene_set}",
                block=pool.block,
                gene=group.names[pool.columns[chosen]],
                frequency=frequency[chosen].round(4),
                centroid_free=pool.values[chosen][:, ~label].mean(axis=1).round(6),
                centroid_recurred=pool.values[chosen][:, label].mean(axis=1).round(6),
                sets=screened.sets,
                sets_passed=screened.passed,
                strength=screened.strength,
            )
            tables.append(table[list(COLUMNS)])
        return rows, tables


def best_count(votes: np.ndarray, right: np.ndarray, signatures: int) -> int:
    """The number of votes with the best F score. It is a majority, so low and high risk cannot both be met."""

    def f_score(needed: int) -> float:
        return ((votes >= needed) & right).sum() / max((votes >= needed).sum() + _RECALL_WEIGHT * right.sum(), 1)

    return max(range(signatures // 2 + 1, signatures + 1), key=f_score, default=1)


def _correlation(values: np.ndarray, centroid: np.ndarray) -> np.ndarray:
    values, centroid = values - values.mean(axis=-1, keepdims=True), centroid - centroid.mean()
    return (values * centroid).sum(axis=-1) / np.sqrt((values**2).sum(axis=-1) * (centroid**2).sum()).clip(1e-12)
