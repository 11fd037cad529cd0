"""Gathers each patient's reads and copy numbers, with the same mutations in each of their samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evocast.clones.likelihood import detection_limits
from evocast.clones.reads import Reads, Sample
from evocast.copy_number.genotypes import Loci, locus_table
from evocast.copy_number.ploidy import Profile, known_ploidy, profiles
from evocast.data.clones import MUTATION
from evocast.data.cohort import Cohort
from evocast.genome import AUTOSOMES, UNPLACED
from evocast.mutations.classes import INDELS

_OF_MUTATION = ["gene", "variant_type", "cluster"]  # the same in all samples


@dataclass(frozen=True)
class CohortReads:
    """`table` has one row for each sample and each of its patient's mutations, in that order."""

    table: pd.DataFrame
    loci: Loci
    purities: dict[str, float]
    profiles: dict[str, Profile]  # of the samples whose ploidy is unknown

    @cached_property
    def rows(self) -> dict[str, dict[str, np.ndarray]]:
        """By patient and sample."""
        rows: dict[str, dict[str, np.ndarray]] = {}
        for (patient, sample), own in self.table.groupby(["patient", "sample"]).indices.items():
            rows.setdefault(patient, {})[sample] = own
        return rows

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        return [self.table[name].to_numpy() for name in ("alt_count", "depth", "fitted", "indel", "ccf", "cluster")]

    def samples(self, patient: str) -> list[Sample]:
        samples = []
        for name, rows in self.rows[patient].items():
            alt, depth, fitted, indel, ccf, cluster = (column[rows] for column in self._columns)
            limit, counted = np.zeros(len(rows)), depth > 0
            if counted.any():
                limit[counted] = detection_limits(alt[counted], depth[counted])
            reads = Reads(alt, depth, limit, self.loci.take(rows))
            samples.append(Sample(reads, fitted, self.purities[name], indel, ccf, cluster, self.profiles.get(name)))
        return samples


def reads_by_patient(cohort: Cohort, joint: bool = True, neutral_only: bool = False) -> CohortReads:
    """Every mutation with read counts in some sample; of a patient who has none, every one with a stated CCF.

    Without `joint`, only the sample with the most mutations is used.

    A sample without a single variant read says nothing about the tumour, and is left out if the patient has another.
    """
    calls, samples = cohort.calls, cohort.samples
    columns = {name: calls[name] for name in (*MUTATION, "sample", "gene", "variant_type")}
    columns |= {"alt_count": calls["alt_count"].astype(float), "depth": calls["alt_count"] + calls["ref_count"] + 0.0}
    columns |= {name: calls.get(name, np.nan) for name in ("ccf", "ccf_lower", "ccf_upper", "cluster")}
    table = pd.DataFrame(columns, copy=False)
    if not (counted := table["depth"] > 0).all():
        table = table[counted | (table["ccf"].notna() & ~table["patient"].isin(table["patient"][counted].unique()))]
    if not samples["patient"].is_unique:
        sizes = (table["alt_count"].fillna(table["ccf"]) > 0).groupby([table["patient"], table["sample"]]).sum()
        used = pd.MultiIndex.from_tuples(sizes.groupby("patient").idxmax(), names=["patient", "sample"])
        used = (used.union(sizes.index[sizes > 0]) if joint else used).to_frame(index=False)
        table = table[table["sample"].isin(used["sample"])].drop_duplicates([*MUTATION, "sample"])
        mutations = table.groupby(MUTATION, as_index=False)[_OF_MUTATION].first()
        table = mutations.merge(used).merge(table.drop(columns=_OF_MUTATION), "left")
    table = table.sort_values(["patient", "sample", *MUTATION[1:]], ignore_index=True)
    table["alt_count"], table["depth"] = table["alt_count"].where(table["depth"] > 0, 0.0), table["depth"].fillna(0.0)
    table["cluster"], table["indel"] = pd.factorize(table["cluster"], sort=True)[0], table["variant_type"].isin(INDELS)

    known = locus_table(table, cohort.segments, samples)
    loci = Loci(*(known[name].to_numpy(float) for name in ("total", "major", "ratio", "normal", "ploidy")))
    usable = table["chromosome"].isin([*AUTOSOMES, UNPLACED]) | (table["chromosome"].eq("X") & known["normal"].notna())
    # Reads with an indel map less well, so its VAF is too low to place a clone.
    table["fitted"] = usable & ~table["indel"] & ~(known["total"] < 0.5) & (table["depth"] > 0)
    if neutral_only:
        table["fitted"] &= loci.neutral
    if not samples["patient"].is_unique:
        seen = table.groupby(MUTATION)["alt_count"].transform("sum") > 0
        table["fitted"] &= seen | (table.groupby("patient")["sample"].transform("nunique") == 1)
    purities = dict(zip(samples["sample"], samples["purity"], strict=True))
    return CohortReads(table, loci, purities, profiles(cohort.segments, known_ploidy(cohort.segments, samples)))
