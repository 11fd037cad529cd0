"""What every clustering method starts from: a sample's reads, and the settings."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evocast.clones.likelihood import FIRST_CLONAL, GRID, detectable_ccf, likelihood_grids, vaf_per_copy
from evocast.copy_number.genotypes import Loci
from evocast.copy_number.ploidy import Profile

MOST_IN_ONE_SAMPLE = 6
MOST_IN_SEVERAL_SAMPLES = 30
FEWEST_READS = 3  # no caller goes lower
_POWER = 0.8


@dataclass(frozen=True)
class ClusterSettings:
    max_clones: int | None = None
    min_mutations: int = 10
    precision: float = 400.0
    method: str = "beta-binomial"

    def most_clones(self, samples: int = 1) -> int:
        return self.max_clones or (MOST_IN_ONE_SAMPLE if samples == 1 else MOST_IN_SEVERAL_SAMPLES)


class Reads(NamedTuple):
    alt: np.ndarray
    depth: np.ndarray  # 0 where the sample has no counts for the mutation
    limit: np.ndarray  # the fewest variant reads that would have been called
    loci: Loci

    def take(self, rows: np.ndarray) -> "Reads":
        return Reads(self.alt[rows], self.depth[rows], self.limit[rows], self.loci.take(rows))

    def as_male(self) -> "Reads":
        return self._replace(loci=replace(self.loci, normal=np.ones(len(self.alt))))

    def with_ploidy(self, ploidy: float) -> "Reads":
        return self._replace(loci=replace(self.loci, ploidy=np.full(len(self.alt), float(ploidy))))

    def per_copy(self, purity: float) -> np.ndarray:
        return vaf_per_copy(purity, self.loci.tumour_copies(purity), self.loci.normal_copies)

    def detectable_ccf(self, purity: float, precision: float) -> float:
        """The CCF at which four in five single-copy mutations would be called. At most 1, which may be too low."""
        reads = self.take(evenly_spaced(np.flatnonzero(self.depth > 0), 500))
        limit = np.maximum(reads.limit, FEWEST_READS)
        return min(detectable_ccf(reads.depth, limit, reads.per_copy(purity), precision, _POWER), 1.0)

    def grids(self, purity: float, precision: float, grid: np.ndarray = GRID) -> tuple[np.ndarray, np.ndarray]:
        """Call `likelihood_grids` on a grid with the same upper end as `GRID`."""
        gains = self.loci.gains(purity)
        first_clonal = FIRST_CLONAL + len(grid) - len(GRID)
        return likelihood_grids(
            self.alt, self.depth, self.limit, self.per_copy(purity), *gains, grid, first_clonal, precision
        )


class Sample(NamedTuple):
    """A patient's samples all list the same mutations, in the same order."""

    reads: Reads
    fitted: np.ndarray  # whether a mutation's reads help to place the clones
    purity: float  # NaN if unknown
    indel: np.ndarray
    stated_ccf: np.ndarray  # NaN where the call has none
    cluster: np.ndarray  # the number of its published cluster, or −1
    profile: Profile | None  # its segments, if the ploidy has to be inferred from them
    doubled: float = math.nan  # the probability, once it has been inferred
    likely_purity: float = math.nan  # the one that went with that inference


def evenly_spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` evenly spaced rows. The rows are in genome order, so this samples the whole genome."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
