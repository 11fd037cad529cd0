"""Screens random sets of genes from one pool, on random datasets of the training patients (Milanese 2021)."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from evocast.models.recurrence.fanny import partitions

_FIRST_ROUND, _LARGEST_BATCH = 32, 1024
_MOST_SETS, _MOST_TESTS = 1024, 8000  # no new round starts after either, unless the number of sets is given
_SETTLED = 0.05  # mean change in the genes' frequencies when the number of sets doubles
_FEWEST_BEST, _MOST_BEST = 32, 1000
_FEWEST_DATASETS_AT_ONCE, _TESTS_AT_ONCE = 3, 96
_RARER_CLASS, _DATASET_SIZES, _LARGEST_SHARE = 20, (35, 70), 2 / 3


@dataclass(frozen=True)
class Rules:
    pool_size: int = 60
    set_size: int = 30  # also of a signature
    datasets: int = 200
    dataset_size: int | None = None
    p_value: float = 0.005
    pass_share: float = 0.8
    decision_error: float = 0.01
    sets: int | None = None  # None: until the frequencies settle


class Screened(NamedTuple):
    sets: int
    passed: int
    tests: int
    best_sets: int
    strength: float  # the best sets' mean −log10 p
    counts: tuple[int, ...]  # for each gene of the pool, the best sets that hold it


def screen(values: np.ndarray, label: np.ndarray, rules: Rules, random: np.random.Generator) -> Screened:
    """Screen random gene sets from one pool, and count how often each gene is in the best of them.

    `values` has one row per gene of the pool. Only the best sets are kept, so memory does not grow.
    """
    datasets = draw_datasets(label, rules, random)
    size = min(rules.set_size, math.ceil(0.6 * len(values)))  # sets from a small pool must still differ
    kept, merit = np.empty((0, size), np.int64), np.empty((0, 2))
    tried = passed = tests = 0
    before = np.full(len(values), np.inf)
    while True:
        batch = min(max(tried, _FIRST_ROUND), _LARGEST_BATCH, (rules.sets or _MOST_SETS) - tried)
        sets = random.random((batch, len(values))).argsort()[:, :size].copy()
        passes, strength, used = judge(values, label, datasets, sets, rules)
        tried, passed, tests = tried + batch, passed + int(passes.sum()), tests + used
        kept, merit = np.vstack([kept, sets]), np.vstack([merit, np.column_stack([passes, strength])])
        order = np.lexsort((-merit[:, 1], -merit[:, 0]))[:_MOST_BEST]
        kept, merit = kept[order], merit[order]
        best = min(math.ceil(tried / 4), max(passed, _FEWEST_BEST), _MOST_BEST)
        counts = np.bincount(kept[:best].ravel(), minlength=len(values))
        settled = passed < tried / 4 or tests >= _MOST_TESTS or np.abs(counts / best - before).mean() < _SETTLED
        if tried == (rules.sets or _MOST_SETS) or (settled and rules.sets is None):
            mean = round(math.fsum(merit[:best, 1]) / best, 4)
            return Screened(tried, passed, tests, best, mean, tuple(counts.tolist()))
        before = counts / best


def draw_datasets(label: np.ndarray, rules: Rules, random: np.random.Generator) -> np.ndarray:
    """Draw one row of patients per dataset, stratified by class. Rows are shuffled, as FANNY starts from the order."""
    share = label.mean()
    usual = min(np.clip(_RARER_CLASS / min(share, 1 - share), *_DATASET_SIZES), _LARGEST_SHARE * len(label))
    size = min(rules.dataset_size or round(usual), len(label))
    poor = min(max(round(share * size), 1), size - 1)
    drawn = [
        random.permuted(np.tile(np.flatnonzero(label == code), (rules.datasets, 1)), axis=1)[:, :count]
        for code, count in ((True, poor), (False, size - poor))
    ]
    return random.permuted(np.hstack(drawn), axis=1)


def judge(
    values: np.ndarray, label: np.ndarray, datasets: np.ndarray, sets: np.ndarray, rules: Rules
) -> tuple[np.ndarray, np.ndarray, int]:
    """Whether each set passes, its mean −log10 p over the datasets on which it was tested, and the number of tests."""
    p_values = fisher_table(datasets.shape[1], int(label[datasets[0]].sum()))
    surprise = np.rint(-1000 * np.log10(p_values))  # whole numbers, whose sums are exact
    failures, total, seen = np.zeros(len(sets), int), np.zeros(len(sets)), np.zeros(len(sets), int)
    passes, undecided, done = np.zeros(len(sets), bool), np.arange(len(sets)), 0
    while len(undecided):
        chosen = datasets[done : done + max(_FEWEST_DATASETS_AT_ONCE, _TESTS_AT_ONCE // len(undecided))]
        second = partitions(values, chosen, sets[undecided])
        cells = second.sum(axis=2), (second & label[chosen][:, None]).sum(axis=2)
        failures[undecided] += (p_values[cells] > rules.p_value).sum(axis=0)
        total[undecided] += surprise[cells].sum(axis=0)
        seen[undecided] = done = done + len(chosen)
        few, many = _limits(done, len(datasets), rules.pass_share, rules.decision_error)
        passes[undecided] = failures[undecided] <= few
        undecided = undecided[(failures[undecided] > few) & (failures[undecided] < many)]
    return passes, total / seen / 1000, int(seen.sum())


@cache
def fisher_table(size: int, poor: int) -> np.ndarray:
    """Fisher's two-sided p, by the size of one cluster and the poor outcomes in it."""
    table = np.ones((size + 1, poor + 1))
    for members in range(size + 1):
        ways = _ways(size, poor, members)
        for inside, own in enumerate(ways):
            if own:
                table[members, inside] = sum(each for each in ways if each <= own) / math.comb(size, members)
    return table


@cache
def _limits(done: int, datasets: int, pass_share: float, error: float) -> tuple[int, int]:
    """The limits for stopping early after `done` datasets: the most failures to pass, and the fewest to fail.

    Datasets come in random order, so a set's failures so far are hypergeometric. A set just on the other side of the
    threshold reaches a limit with a probability of at most `error`. With 0, testing stops only once the result is
    certain.
    """
    allowed = datasets - math.ceil(round(pass_share * datasets, 6))
    chance = math.comb(datasets, done) * error
    failing, passing = _ways(datasets, allowed + 1, done), _ways(datasets, allowed, done)
    few = next(count for count in range(allowed + 2) if sum(failing[: count + 1]) > chance) - 1
    many = next(count for count in range(allowed + 2) if sum(passing[count:]) <= chance)
    return few, many


def _ways(total: int, marked: int, drawn: int) -> list[int]:
    """The number of draws that hold 0, 1, ... of the marked items."""
    return [
        math.comb(marked, count) * math.comb(total - marked, drawn - count) if count <= drawn else 0
        for count in range(marked + 1)
    ]
