"""TUSV's two programmes for a given tree: integer copy numbers given the clone fractions, and the reverse.

Both minimise absolute errors, each in units of its own spread, so that the penalties are in units of log-likelihood.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

_TRUNK_COPY, _LATER_COPY = 1.0, 3.0  # the penalty for each copy gained or lost on a branch
_MISFIT = 3.0  # a weighted error of about two standard errors
_PIECE = 4  # junctions solved at once


@dataclass(frozen=True)
class Problem:
    tree: np.ndarray
    gain_cost: np.ndarray  # by clone, for a junction that arises in it
    usual: int  # the genome's commonest copy number, from which the trunk's changes are counted
    segments: np.ndarray  # by region and sample: mean copies
    segment_weight: np.ndarray  # 0 is unknown
    junctions: np.ndarray
    junction_weight: np.ndarray
    ends: np.ndarray  # by junction: its two regions, or −1


class Copies(NamedTuple):
    segments: np.ndarray  # by region and clone
    junctions: np.ndarray


def best_shares(problem: Problem, copies: Copies, shares: np.ndarray) -> np.ndarray:
    """The best proportion of each clone in each sample. Where the data cannot tell clones apart, `shares` are kept."""
    design, found = np.vstack([*copies, np.eye(len(shares))]), shares.copy()
    seen = np.vstack([problem.segments, problem.junctions, shares])
    weights = np.vstack([problem.segment_weight, problem.junction_weight, np.full(shares.shape, 0.1)])
    for sample in range(shares.shape[1]):
        used = (weights[:, sample] > 0) & (np.ptp(design, axis=1) > 0)
        slack, target = sparse.identity(used.sum()), np.append(seen[used, sample], 1)
        matrix = sparse.bmat([[design[used], slack, -slack], [np.ones((1, len(shares))), None, None]])
        costs = np.concatenate([np.zeros(len(shares)), *[weights[used, sample]] * 2])
        found[:, sample] = milp(costs, constraints=LinearConstraint(matrix, target, target)).x[: len(shares)]
    return found.clip(0).round(6)


def best_copies(problem: Problem, copies: Copies, shares: np.ndarray, node_limit: int) -> tuple[Copies, int]:
    """Better copies for all junctions and their regions, and how many pieces stopped at the node limit.

    Junctions that share no region are independent, so a genome is many small programmes. A large connected set is
    solved a few junctions at a time, with the others fixed. Pieces that already fit are left as they are.
    """
    segments, junctions, stopped = copies.segments.copy(), copies.junctions.copy(), 0
    poor_regions = (problem.segment_weight * np.abs(segments @ shares - problem.segments) > _MISFIT).any(axis=1)
    poor = (problem.junction_weight * np.abs(junctions @ shares - problem.junctions) > _MISFIT).any(axis=1)
    poor |= np.append(poor_regions, False)[problem.ends].any(axis=1)
    for piece in filter(lambda piece: poor[piece].any(), _pieces(problem.ends, len(segments))):
        regions = np.setdiff1d(problem.ends[piece], [-1])
        others = np.setdiff1d(np.flatnonzero(np.isin(problem.ends, regions).any(axis=1)), piece)
        held = (problem.ends[others] == regions[:, None, None]).any(axis=2)[:, :, None] * junctions[others]
        now = np.vstack([segments[regions], junctions[piece]])
        found, optimal = _solve(problem, regions, piece, now, held.max(axis=1, initial=0), shares, node_limit)
        segments[regions], junctions[piece] = found[: len(regions)], found[len(regions) :]
        stopped += not optimal
    return Copies(segments, junctions), stopped


def _pieces(ends: np.ndarray, regions: int) -> Iterator[np.ndarray]:
    junction, end = np.nonzero(ends >= 0)
    size = len(ends) + regions
    links = sparse.coo_array((np.ones(len(end)), (junction, len(ends) + ends[junction, end])), (size, size))
    tangle = connected_components(links, directed=False)[1][: len(ends)]
    order = np.lexsort((ends[:, 0], tangle))
    for members in np.split(order, np.flatnonzero(np.diff(tangle[order])) + 1):
        yield from np.split(members, range(_PIECE, len(members), _PIECE))


def _solve(
    problem: Problem,
    regions: np.ndarray,
    piece: np.ndarray,
    now: np.ndarray,
    least: np.ndarray,
    shares: np.ndarray,
    node_limit: int,
) -> tuple[np.ndarray, bool]:
    """Solve the integer programme of one piece. Returns the copies, and whether the solver proved them optimal.

    The unknowns are each clone's copies of the regions and junctions, and indicators of where each junction arises.
    """
    clones, count = len(problem.tree), len(now)
    unknowns = np.eye((count + len(piece)) * clones).reshape(count + len(piece), clones, -1)
    copies, arises = unknowns[:count], unknowns[count:]
    junctions, trunk = copies[len(regions) :], problem.tree < 0
    inherited = np.where(trunk[:, None], 0, copies[:, problem.tree])
    seen = np.vstack([problem.segments[regions], problem.junctions[piece]])
    most = np.maximum(np.ceil(seen.max(axis=1)) + 2, now.max(axis=1))[:, None, None]
    mean = np.einsum("ikx,ks->isx", copies, shares)
    own, end = np.nonzero(problem.ends[piece] >= 0)
    joined = np.searchsorted(regions, problem.ends[piece][own, end])

    # Each term is weight · |row · unknowns − target|.
    change = copies - inherited
    change[len(regions) :] -= arises
    start = np.append(np.full(len(regions), problem.usual), np.zeros(len(piece)))[:, None] * trunk
    weight = np.vstack([problem.segment_weight[regions], problem.junction_weight[piece]])
    terms = [(mean, seen, weight), (change, start, np.tile(np.where(trunk, _TRUNK_COPY, _LATER_COPY), (count, 1)))]
    rows = np.vstack([each.reshape(-1, each.shape[-1]) for each, _, _ in terms])
    targets, weights = (np.concatenate([term[part].ravel() for term in terms]) for part in (1, 2))
    rules = [  # each is at most 0
        arises - junctions,
        junctions - most[len(regions) :] * (inherited[len(regions) :] + arises),  # once lost, it stays lost
        (copies - most * inherited)[: len(regions), ~trunk],
        junctions[own] - copies[joined],
    ]
    rule = np.vstack([each.reshape(-1, rows.shape[1]) for each in rules])
    slack, gains = np.eye(len(rows)), np.append(np.zeros(now.size), np.tile(problem.gain_cost, len(piece)))
    plain = np.vstack([rule, arises.sum(axis=1)])
    matrix = np.block([[rows, slack, -slack], [plain, np.zeros((len(plain), 2 * len(rows)))]])
    low = np.concatenate([targets, np.full(len(rule), -np.inf), np.ones(len(piece))])
    lowest = np.zeros(matrix.shape[1])
    lowest[: least.size] = least.ravel()
    highest = np.concatenate([most.repeat(clones), np.ones(len(piece) * clones), np.full(2 * len(rows), np.inf)])
    result = milp(
        np.concatenate([gains, weights, weights]),
        constraints=LinearConstraint(sparse.csr_array(matrix), low, np.where(np.isinf(low), 0, low)),
        integrality=np.arange(matrix.shape[1]) < len(gains),
        bounds=Bounds(lowest, highest),
        options={"node_limit": node_limit},
    )
    present = np.append(now, first_carriers(now[len(regions) :], problem.tree)[:, None] == np.arange(clones))
    if result.x is None or result.fun > gains @ present + weights @ np.abs(rows @ present - targets) - 1e-4:
        return now, result.status == 0
    return result.x[: now.size].round().astype(int).reshape(now.shape), result.status == 0


def first_carriers(junctions: np.ndarray, tree: np.ndarray) -> np.ndarray:
    """By junction, the clone in which it arises."""
    return np.argmax((junctions > 0) & ((junctions[:, tree] == 0) | (tree < 0)), axis=1)
