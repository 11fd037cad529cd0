"""Copy number in tumour cells, over the regions into which a patient's samples together cut the autosomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.copy_number.features import relative_segments
from evocast.genome import AUTOSOMES

COPY_NUMBER_ERROR = 0.1
_ROUNDING_ERROR = 12**-0.5
_NUMBERS = {name: int(name) for name in AUTOSOMES}
_FIELDS = ["total", "minor", "total_error", "minor_error", "from_ratio"]


def places(chromosome: pd.Series, position: pd.Series) -> np.ndarray:
    """One number for each position on the autosomes. Other chromosomes come before them all."""
    return chromosome.map(_NUMBERS).fillna(0).to_numpy(np.int64) << 32 | position.to_numpy(np.int64).clip(0)


@dataclass(frozen=True)
class Regions:
    start: np.ndarray  # as `places`
    end: np.ndarray
    copies: np.ndarray  # [region, total or minor, sample]: the mean over tumour cells
    precision: np.ndarray  # 1 / variance, likewise; 0 is unknown
    from_ratio: bool  # some are worked out from log2 ratios, and so rest on the purity and ploidy

    def __len__(self) -> int:
        return len(self.start)

    @property
    def allelic(self) -> np.ndarray:
        return np.asarray(self.precision[:, 1].any(axis=1))

    def holding(self, place: np.ndarray) -> np.ndarray:
        """The region that contains each place, or −1."""
        row = np.searchsorted(self.start, place, side="right") - 1
        return np.where(place <= np.append(self.end, -1)[row], row, -1)

    @property
    def usual(self) -> np.ndarray:
        """The whole total and minor copies that cover the most of the genome."""
        known = self.precision > 0
        means = ((self.copies * known).sum(axis=2) / np.maximum(known.sum(axis=2), 1)).round().astype(np.int64)
        states, codes = np.unique(means[:, 0] << 32 | means[:, 1], return_inverse=True)
        state = states[np.bincount(codes, self.end - self.start + 1).argmax()] if len(self) else 2 << 32 | 1
        return np.array([state >> 32, state & 0xFFFF])


class Profiles:
    """A cohort's segments, ready to be cut into regions."""

    def __init__(self, segments: pd.DataFrame, purity: pd.Series, ploidy: pd.Series, error: float) -> None:
        """`purity` and `ploidy` are by sample. Log2 ratios are of no use without a purity."""
        table = relative_segments(segments)
        table = table[table["chromosome"].isin(AUTOSOMES)]
        sample, from_ratio = table["sample"], table["average_cn"].isna()
        share, median = sample.map(purity).astype(float), sample.map(ploidy).astype(float).fillna(2).round()
        total = (2 ** table["level"] * (share * median + 2 * (1 - share)) - 2 * (1 - share)) / share
        total = table["average_cn"].fillna(total).clip(lower=0)
        whole = (total % 1 == 0).groupby(sample).transform("all")
        spread = (error * np.maximum(total / 2, 1) / share.where(from_ratio, 1)).clip(lower=whole * _ROUNDING_ERROR)
        table = table.assign(
            first=places(table["chromosome"], table["start"]),
            last=places(table["chromosome"], table["end"]),
            total=total,
            minor=table["minor_cn"],
            total_error=spread,
            # Segments give the alleles of the commoner state alone, so either may be the one that differs.
            minor_error=np.hypot(spread, total - table["total_cn"]),
            from_ratio=from_ratio,
        )
        table = table[total.notna()].sort_values("first")
        self._rows = table.groupby("sample").indices
        self._bounds, self._values = table[["first", "last"]].to_numpy(np.int64), table[_FIELDS].to_numpy(float)

    def regions(self, samples: Sequence[str], shortest: int) -> Regions:
        rows = [self._rows.get(sample, np.empty(0, int)) for sample in samples]
        if not any(map(len, rows)):  # as on most panels
            nowhere, no_values = np.empty(0, np.int64), np.empty((0, 2, len(samples)))
            return Regions(nowhere, nowhere, no_values, no_values, False)
        cuts = np.unique(self._bounds[np.concatenate(rows)] + [0, 1])
        start, end = cuts[:-1], cuts[1:] - 1
        values = np.full((len(start), len(_FIELDS), len(samples)), np.nan)
        for sample, own in enumerate(rows):
            if len(own):
                row = np.searchsorted(self._bounds[own, 0], start, side="right") - 1
                inside = (row >= 0) & (end <= self._bounds[own[row], 1])
                values[inside, :, sample] = self._values[own[row[inside]]]
        kept = (end - start + 1 >= shortest) & ~np.isnan(values[:, 0]).all(axis=1)
        copies, errors = values[kept, :2], values[kept, 2:4]
        precision = np.where(np.isnan(copies + errors), 0, errors**-2)
        return Regions(start[kept], end[kept], np.nan_to_num(copies), precision, bool((values[:, 4] == 1).any()))
