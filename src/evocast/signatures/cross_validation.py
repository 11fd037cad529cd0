"""Runs the whole screen in every training fold, with the true labels and with shuffled ones."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.parallel import ordered_map
from evocast.signatures.pools import Pool, choose_pools, gene_scales, scaled
from evocast.signatures.screening import Rules, Screened, screen
from evocast.signatures.vote import Panel, signature_table
from evocast.validation.blocks import ALL
from evocast.validation.folds import splits
from evocast.validation.label_metrics import auroc


class Fit(NamedTuple):
    """Permutation 0 has the true labels. Repeat 0 is the final fit, to all patients."""

    permutation: int
    repeat: int
    fold: int


class Task(NamedTuple):
    fit: Fit
    pool: Pool
    checksum: str  # of all that its result depends on


@dataclass(frozen=True)
class Screen:
    """All tables have the same patients. One with no label is scored, but never trained on."""

    blocks: Mapping[str, pd.DataFrame]
    members: Mapping[str, Mapping[str, np.ndarray]]  # by block and gene set
    label: pd.Series
    folds: pd.DataFrame
    rules: Rules = field(default_factory=Rules)
    most_gene_sets: int = 12
    permutations: int = 0
    assign: str = Panel.assign
    margin: float = Panel.margin
    seed: int = 1
    weak_gene_sets: bool = False

    def fits(self) -> list[Fit]:
        """Shuffled labels get the first repeat's folds."""
        return [Fit(0, 0, 0)] + [
            Fit(permutation, split.repeat, split.fold)
            for split in splits(self.folds)
            for permutation in range(1 + self.permutations * (split.repeat == 1))
        ]

    def held_out(self, fit: Fit) -> np.ndarray:
        return (
            self.folds.iloc[:, fit.repeat - 1].to_numpy() == fit.fold if fit.repeat else np.zeros(len(self.label), bool)
        )

    def labels(self, permutation: int) -> np.ndarray:
        """Shuffled within each fold, which keeps the folds' class ratios."""
        label, numbers = self.label.to_numpy(float, copy=True), self.folds.iloc[:, 0].to_numpy()
        random = np.random.default_rng([self.seed, permutation])
        for fold in np.unique(numbers) if permutation else ():
            rows = (numbers == fold) & ~np.isnan(label)
            label[rows] = random.permutation(label[rows])
        return label

    def training(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """The training patients, and their labels."""
        rows = ~self.held_out(fit) & self.label.notna().to_numpy()
        return rows, self.labels(fit.permutation)[rows] == 1

    def tasks(self) -> Iterator[Task]:
        for _, fits in groupby(self.fits(), lambda fit: fit[1:]):
            values: dict[str, np.ndarray] = {}
            for fit in fits:
                rows, label = self.training(fit)
                for name, block in self.blocks.items():
                    if name not in values:
                        raw = block.to_numpy(float)[rows]
                        values[name] = scaled(raw, gene_scales(raw)) + 0.0
                    choice = self.rules.pool_size, self.most_gene_sets, self.weak_gene_sets
                    for pool in choose_pools(name, values[name], label, self.members[name], *choice):
                        parts = pool.values.tobytes(), label.tobytes(), repr((self.rules, self.seed, fit)).encode()
                        yield Task(fit, pool, hashlib.sha256(b"".join(parts)).hexdigest()[:16])

    def run(self, tasks: Iterator[Task], done: Mapping[str, Screened], threads: int) -> Iterator[tuple[Task, Screened]]:
        """`done` holds results by checksum, which are taken as they are."""

        def work(task: Task) -> tuple[Task, Screened]:
            random = np.random.default_rng([self.seed, *task.fit])
            return task, done.get(task.checksum) or screen(
                task.pool.values, self.training(task.fit)[1], self.rules, random
            )

        return ordered_map(work, tasks, threads)

    def panels(self, fit: Fit, screens: list[tuple[Pool, Screened]]) -> dict[str, Panel]:
        """Of each block's signatures, and of all."""
        rows, label = self.training(fit)
        blocks = {name: block[rows] for name, block in self.blocks.items()}
        whole = Panel(signature_table(screens, blocks, label, self.rules.set_size), self.assign, self.margin)
        parts = {name: replace(whole, genes=whole.genes[whole.genes["block"] == name]) for name in blocks}
        panels = {name: part.tuned(blocks, label) for name, part in parts.items()}
        return panels | {ALL: whole.tuned(blocks, label) if len(blocks) > 1 else next(iter(panels.values()))}


class Validation(NamedTuple):
    panel: Panel  # fitted to all patients
    predictions: pd.DataFrame  # out of fold, with the true labels
    permutations: pd.DataFrame  # permutation, auroc, passing_signatures
    chosen: pd.DataFrame  # the signatures of each training fold: repeat, fold, signature, sets_passed
    screens: list[tuple[Any, ...]]  # as `record` gives them


def record(task: Task, screened: Screened) -> tuple[Any, ...]:
    return *task.fit, task.pool.block, task.pool.gene_set, task.checksum, *screened


def cross_validate(
    plan: Screen, done: Mapping[str, Screened], threads: int = 1, progress: Callable[[str], None] = lambda _: None
) -> Validation:
    results = plan.run(plan.tasks(), done, threads)
    waiting, fits = next(results, None), plan.fits()
    predictions, permuted, chosen, records = [], [], [], []
    for number, fit in enumerate(fits, start=1):
        screens = []
        while waiting and waiting[0].fit == fit:
            screens.append((waiting[0].pool, waiting[1]))
            records.append(record(*waiting))
            waiting = next(results, None)
        panels, rows = plan.panels(fit, screens), plan.held_out(fit)
        if number % max(len(fits) // 10, 1) == 0:
            progress(f"{number} of {len(fits)} training sets screened")
        if not fit.repeat:
            final = panels[ALL]
            continue
        blocks = {name: block[rows] for name, block in plan.blocks.items()}
        signatures = panels[ALL].genes.drop_duplicates("signature")[["signature", "sets_passed"]]
        if fit.permutation:
            risk = panels[ALL].votes(panels[ALL].positions(blocks))["risk"].to_numpy()
            score = auroc(plan.labels(fit.permutation)[rows], risk)
            permuted.append((fit.permutation, score, (signatures["sets_passed"] > 0).sum()))
            continue
        chosen += [(fit.repeat, fit.fold, *row) for row in signatures.to_numpy()]
        for name, panel in panels.items():
            votes = panel.votes(panel.positions(blocks)).rename_axis("patient").reset_index()
            predictions.append(votes.assign(feature_set=name, repeat=fit.repeat, fold=fit.fold))
    by_fold = pd.DataFrame(permuted, columns=["permutation", "auroc", "passing_signatures"])
    return Validation(
        final,
        pd.concat(predictions, ignore_index=True),
        by_fold.groupby("permutation").mean().round(6).reset_index(),
        pd.DataFrame(chosen, columns=["repeat", "fold", "signature", "sets_passed"]),
        records,
    )
