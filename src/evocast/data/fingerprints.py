"""Recognises a model's training patients, although the model holds neither their names nor their data.

Three kinds of salted digest are kept:

- One of a patient's values, in each block and in several together, but only where these are so rich that no other
  patient would have them by chance. It finds a patient under any name.
- For the other patients, one of their values that is cut so short that it also fits one in a thousand made-up patients.
  Such matches count only if a cohort has far more of them than chance would give.
- One of a patient's name, with a sketch of their features: at most 32 bits, and at most one per feature. Each bit is
  the sign of a random projection (Charikar 2002), so small changes in the data change few bits. A name counts only if
  the sketches agree, which tells a patient who returns from another who is also numbered 1.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.ladder import MARKERS
from evocast.data.model_file import packed, unpacked

_MOST_COLUMNS = 200  # of a block
_RICH_BITS = 40
_SKETCH_BITS = 32
_SHORT_ODDS = 1000
_ALIKE = 0.8  # the share of two sketches' bits that must agree
_SEEDED_BLOCKS = ("clones", MARKERS)  # clustering draws from a seed of the patient's name, so a new name may move these


@dataclass(frozen=True)
class Fingerprints:
    """Of the training patients. `names` is sorted, and `sketches` is in its order."""

    salt: str
    columns: list[list[Any]]  # each with its block, its name, and its mean and SD unless it holds text
    rows: np.ndarray
    names: np.ndarray
    sketches: np.ndarray
    short_rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    twins: float = 1.0  # the share of the training patients who have the same values as another

    @classmethod
    def of(cls, blocks: Mapping[str, pd.DataFrame]) -> "Fingerprints":
        """From tables of features that have the same patients in the same order."""
        columns = [[block, *each] for block, table in blocks.items() for each in _telling_columns(table)]
        patients = next(iter(blocks.values())).index
        values = _values(columns, blocks, patients)
        salt = hashlib.sha256(values.tobytes() + "\n".join(map(str, patients)).encode()).hexdigest()[:16]
        bits, rows, coarse = _information(columns, values), [], np.ones(len(patients), bool)
        for view in _views(columns):
            digests, known = _row_digests(salt, values[:, view]), bits[:, view].sum(axis=1)
            # Correlated features repeat their information. Patients who do share all their values show by how much.
            rich = known >= max(_RICH_BITS, 2 * known[pd.Index(digests).duplicated()].max(initial=0))
            rows.append(digests[rich])
            if not view[~_unseeded(columns)].any():
                coarse &= ~rich
        digests = _row_digests(salt, values[:, _unseeded(columns)])
        twins = float(pd.Index(digests).duplicated(keep=False).mean().round(4))
        short = np.unique(digests[coarse & (twins < 0.5)])
        names = _name_digests(salt, patients)
        order = np.argsort(names)
        return cls(
            salt=salt,
            columns=columns,
            rows=np.unique(np.concatenate(rows)),
            names=names[order],
            sketches=_sketches(salt, columns, values)[order],
            short_rows=np.sort(short % max(_SHORT_ODDS * len(short), 1)),
            twins=twins,
        )

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Fingerprints":
        return cls(**unpacked(fields))

    def to_json(self) -> dict[str, Any]:
        return packed(vars(self))

    def recognise(self, blocks: Mapping[str, pd.DataFrame], patients: pd.Index) -> np.ndarray:
        """True for each of these patients who was in the training set. Blocks and features may be absent."""
        values, found = _values(self.columns, blocks, patients), np.zeros(len(patients), bool)
        for view in _views(self.columns):
            found |= np.isin(_row_digests(self.salt, values[:, view]), self.rows)
        names = _name_digests(self.salt, patients)
        places = np.searchsorted(self.names, names).clip(max=len(self.names) - 1)
        namesakes = np.flatnonzero(self.names[places] == names)
        if len(namesakes):
            sketches = _sketches(self.salt, self.columns, values[namesakes])
            alike = _alike(sketches, self.sketches[places[namesakes]])
            others = (np.roll(self.sketches, shift, axis=0)[places[namesakes]] for shift in range(1, 20))
            chance = np.mean([_alike(sketches, each) for each in others])
            if alike.mean() >= (1 + chance) / 2:  # the two cohorts name their patients in the same way
                found[namesakes if alike.mean() >= 0.9 else namesakes[alike]] = True
        # If names have settled it, patients who merely look like a training patient are new.
        by_name = len(namesakes) and found[namesakes].sum() > found.sum() / 2
        return found if by_name else found | self._coarse_matches(values, found)

    def _coarse_matches(self, values: np.ndarray, found: np.ndarray) -> np.ndarray:
        digests = _row_digests(self.salt, values[:, _unseeded(self.columns)])
        matches = np.isin(digests % max(_SHORT_ODDS * len(self.short_rows), 1), self.short_rows) & ~found
        others = (~found).sum()
        beside_others = found.any() and matches.sum() > 3 * (self.twins + 1 / _SHORT_ODDS) * others
        nearly_all = others >= 20 and matches.sum() >= 0.95 * others
        return matches & (beside_others or nearly_all)


def _telling_columns(table: pd.DataFrame) -> Iterator[tuple[str, float | None, float | None]]:
    """The features that differ among the patients. Of a wide block, some that are spread evenly over it."""
    for name, column in table.iloc[:, :: table.shape[1] // _MOST_COLUMNS + 1].items():
        if column.dtype == object:
            yield name, None, None
        elif (spread := np.nanstd(column.to_numpy(float)) if column.count() else 0) > 0:
            yield name, float(f"{column.mean():.4g}"), float(f"{spread:.4g}")


def _values(columns: list[list[Any]], blocks: Mapping[str, pd.DataFrame], patients: pd.Index) -> np.ndarray:
    """As numbers, with one for each text. What is absent is missing."""
    values = np.full((len(patients), len(columns)), np.nan, np.float32)
    for block, table in blocks.items():
        rows, spelling = table.index.get_indexer(patients), {name.casefold(): name for name in table}
        for place, (own_block, name, mean, _) in enumerate(columns):
            if own_block == block and name.casefold() in spelling and len(table):
                column = table[name if name in table else spelling[name.casefold()]]
                if mean is None:
                    column = column.map(lambda text: _digest(str(text).casefold().encode()) % 2**24, "ignore")
                values[rows >= 0, place] = pd.to_numeric(column, errors="coerce").to_numpy(float)[rows[rows >= 0]]
    return values


def _views(columns: list[list[Any]]) -> list[np.ndarray]:
    """Masks of the columns that are digested together: each block's, those that no name can move, and all.

    The features of clones are no evidence alone, since those of a tumour with one clone follow from three counts.
    """
    blocks = [view for view in _blocks(columns) if columns[view.argmax()][0] != "clones"]
    return [*blocks, _unseeded(columns), np.ones(len(columns), bool)]


def _blocks(columns: list[list[Any]]) -> list[np.ndarray]:
    blocks = np.array([column[0] for column in columns], object)
    return [blocks == name for name in dict.fromkeys(blocks)]


def _unseeded(columns: list[list[Any]]) -> np.ndarray:
    return np.array([column[0] not in _SEEDED_BLOCKS for column in columns], bool)


def _information(columns: list[list[Any]], values: np.ndarray) -> np.ndarray:
    """How surprising each value is, in bits. One that nobody else has is worth as much as its precision.

    A tumour with few or no mutations has many rare values that all say the same. So a zero or a missing value counts
    for nothing, and a number other than 1 counts once in a block.
    """
    bits = np.zeros(values.shape)
    for place, column in enumerate(np.nan_to_num(values).T.astype(float)):
        distinct, own, counts = np.unique(column, return_inverse=True, return_counts=True)
        surprise = np.log2(len(column) / counts)
        if len(distinct) > len(column) / 2 > 1:
            surprise[counts == 1] = max(np.log2(column.std() / np.diff(distinct).min()), np.log2(len(column)))
        bits[:, place] = np.where(column == 0, 0, surprise[own])
    for block in _blocks(columns):
        order = np.flatnonzero(block)[np.argsort(values[:, block], axis=1)]
        ordered = np.take_along_axis(values, order, axis=1)
        rows, places = np.nonzero((ordered[:, 1:] == ordered[:, :-1]) & ~np.isin(ordered[:, 1:], (0, 1)))
        bits[rows, order[rows, places + 1]] = 0
    return bits


def _row_digests(salt: str, values: np.ndarray) -> np.ndarray:
    """A missing value counts as 0, since a table of mutated genes has no column for a gene that nobody has."""
    rows = (np.nan_to_num(values) + np.float32(0)).astype("<f4")
    return np.array([_digest(salt.encode() + row.tobytes()) for row in rows], np.int64)


def _name_digests(salt: str, patients: pd.Index) -> np.ndarray:
    return np.array([_digest(f"{salt}{name}".encode()) for name in patients], np.int64)


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:6])


def _sketches(salt: str, columns: list[list[Any]], values: np.ndarray) -> np.ndarray:
    """One row of bits per patient."""
    mean, spread = np.array([column[2:] for column in columns], float).reshape(-1, 2).T
    numeric = ~np.isnan(mean)
    z = np.nan_to_num((values[:, numeric] - mean[numeric]) / spread[numeric]).clip(-2, 2)
    size = min(_SKETCH_BITS, z.shape[1])
    noise = np.frombuffer(hashlib.shake_128(salt.encode()).digest(z.shape[1] * size), np.uint8) - 127.5
    return (z @ noise.reshape(z.shape[1], size) > 0).astype(np.int32)


def _alike(sketches: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (sketches == others).sum(axis=1) >= _ALIKE * sketches.shape[1]
