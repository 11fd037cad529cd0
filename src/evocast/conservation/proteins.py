"""Rates along proteins, numbered by the residues of the reference species."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from evocast.conservation.fitch import SpeciesTree, fitch, rates

_GAPS = np.zeros(256, bool)
_GAPS[list(b"-.")] = True
# UCSC names an assembly for its species and a version: mm9 and mm10, panTro2 and panTro5.
_ASSEMBLY = re.compile(r"([a-z]{2}|[a-z]{3}(?:[A-Z][a-z]{2}){1,2})\d{1,2}")
_HUMAN = re.compile(r"hg\d+|hs1|human|homo_sapiens|homsap\d*", re.IGNORECASE)


class ProteinRates(NamedTuple):
    """The rates along one protein. Element i describes position i + 1 of the reference sequence."""

    residues: np.ndarray  # as bytes
    substitutions: np.ndarray
    span: np.ndarray
    rates: np.ndarray
    species: int  # how many are both in the alignment and on the tree

    @property
    def rate(self) -> float:
        """The protein's rate: the mean over the positions that have one."""
        rated = self.rates[self.span > 0]
        return float(rated.mean()) if len(rated) else np.nan


class ConservationScorer:
    """Scores alignments on one species tree, and remembers which species it met.

    Parameters
    ----------
    tree
        Edges point from parent to child, and have a `length`. Tips are named by their species.
    """

    def __init__(self, tree: nx.DiGraph) -> None:
        self.tree = SpeciesTree.from_graph(tree)
        self._placed: dict[tuple[str, ...], tuple[dict[str, str], str]] = {}

    def score(self, alignment: Mapping[str, bytes]) -> ProteinRates:
        """Rates of one protein, from its aligned sequences by species.

        Positions are those of the human sequence, or else of the first. Columns where it has a gap, and its
        closing stop (`*`, or UCSC's `Z`), are not counted.
        """
        species = tuple(alignment)
        if species not in self._placed:
            reference = next(filter(_HUMAN.fullmatch, species), species[0])
            self._placed[species] = _match_species(species, self.tree.tips), reference
        matched, reference = self._placed[species]
        residues = np.frombuffer(alignment[reference].upper(), np.uint8)
        columns = np.flatnonzero(~_GAPS[residues])
        if len(columns) and residues[columns[-1]] in b"*Z":
            columns = columns[:-1]
        sequences = {tip: alignment[name] for tip, name in matched.items()}
        substitutions, span = (each[columns] for each in fitch(self.tree, sequences or {"": alignment[reference]}))
        return ProteinRates(residues[columns], substitutions, span, rates(substitutions, span), len(matched))

    def summary(self) -> dict[str, Any]:
        """How the species of the alignments so far match the tree's."""
        seen = {name for species in self._placed for name in species}
        used = {pair for matched, _ in self._placed.values() for pair in matched.items()}
        return {
            "tree_length": float(self.tree.lengths.sum()),
            "species_used": len({tip for tip, _ in used}),
            "matched_as_another_version": {name: tip for tip, name in sorted(used) if name != tip},
            "only_in_alignments": sorted(seen - {name for _, name in used}),
            "only_in_tree": sorted(set(self.tree.tips) - {tip for tip, _ in used}),
        }


def _match_species(species: Collection[str], tips: Collection[str]) -> dict[str, str]:
    """The species of an alignment that stands at each tip: by name, or as another version of its assembly."""
    matched: dict[str, str] = {}
    for key in (lambda name: name.casefold().replace(" ", "_"), _without_version):
        ours, theirs = _by_unique(key, species), _by_unique(key, tips)
        matched = {theirs[each]: ours[each] for each in ours.keys() & theirs.keys()} | matched
    return matched


def _without_version(name: str) -> str:
    assembly = _ASSEMBLY.fullmatch(name)
    return assembly[1] if assembly else name


def _by_unique(key: Callable[[str], str], names: Iterable[str]) -> dict[str, str]:
    keys = {name: key(name) for name in names}
    counts = Counter(keys.values())
    return {each: name for name, each in keys.items() if counts[each] == 1}
