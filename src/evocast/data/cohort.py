"""A cohort's tumours: their calls, samples, copy number and panels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from evocast.columns import in_capitals

SITE = ["chromosome", "position", "ref", "alt"]
UNKNOWN_ALLELE = "N"


@dataclass
class Cohort:
    """The tumours of a set of patients.

    Attributes
    ----------
    calls
        One row per mutation and sample. `SITE` tells a patient's mutations apart: a call without a position is
        numbered on the chromosome `genome.UNPLACED`, and unknown alleles are `UNKNOWN_ALLELE`. Read counts, `vaf`,
        and the authors' own `ccf` and `cluster` are missing where they are unknown.
    samples
        One row per sample, whether or not it has any call.
    segments, svs
        Copy-number segments and structural variants, by sample.
    panels
        The genes of each panel, in capitals. A sample whose `panel` is not among them covers every gene.
    common_genes
        The genes, in capitals, on which burden can be compared between panels. None without panels.
        A patient on a rare panel may not be `covered` for all of them.
    germline
        Inherited variants, with the columns of `calls`.
    rejected
        The rows that could not be read: file, line, sample and reason.
    has_svs
        False if the structural variants were left unread, so that no patient is known to have none.
    """

    calls: pd.DataFrame
    samples: pd.DataFrame
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    svs: pd.DataFrame = field(default_factory=pd.DataFrame)
    panels: Mapping[str, frozenset[str]] = field(default_factory=dict)
    common_genes: frozenset[str] | None = None
    germline: pd.DataFrame = field(default_factory=pd.DataFrame)
    rejected: pd.DataFrame = field(default_factory=pd.DataFrame)
    has_svs: bool = True

    @property
    def patients(self) -> pd.Index:
        """The patients who were sequenced, for whom no call in a covered gene means no mutation there."""
        return pd.Index(self.samples["patient"][self.samples["sequenced"]].unique(), name="patient")

    @property
    def build(self) -> str | None:
        """The genome build, if it is known."""
        return next(iter(self.samples["build"].dropna()), None)

    @property
    def is_shard(self) -> bool:
        """Whether these are only some of a cohort's patients, so that nothing can be concluded about the whole."""
        return "shard" in self.samples and bool(self.samples["shard"].notna().any())

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """Each mutation once for each patient, however many of their samples have it."""
        if self.samples["patient"].is_unique:
            return self.calls
        absent = (self.calls["alt_count"] == 0) | (self.calls["alt_count"].isna() & (self.calls["ccf"] == 0))
        return self.calls[~absent].drop_duplicates(["patient", *SITE])

    @cached_property
    def annotated(self) -> pd.Index:
        """The sequenced patients, except those whose calls name no genes and so cannot be called wild type."""
        symbols = [gene for gene in self.calls["gene"].dropna().unique() if not gene.startswith("ENSG0")]
        intergenic = self.calls["gene"].isna() & self.calls["variant_class"].eq("IGR")
        described = self.calls["gene"].isin(symbols) | intergenic
        known = described.groupby(self.calls["patient"]).any()
        return self.patients.difference(known.index[~known] if known.any() or known.empty else self.patients)

    @property
    def junctions(self) -> pd.DataFrame:
        """Each structural variant once for each `patient`."""
        svs = self.svs.assign(patient=self.svs["sample"].map(self.samples.set_index("sample")["patient"]))
        return svs.drop_duplicates(["patient", "chrom1", "end1", "chrom2", "end2"])

    @property
    def sv_patients(self) -> pd.Index:
        """The patients in whom structural variants were looked for."""
        called = (self.samples["svs_called"].eq(True) & self.has_svs) | self.samples["sample"].isin(self.svs["sample"])
        return pd.Index(self.samples["patient"][called].unique())

    def covered(self, genes: Iterable[str]) -> pd.DataFrame:
        """Whether any sample of each patient (rows) was sequenced for each gene (columns). Case is ignored."""
        names, patients = pd.Index(list(genes), dtype=object), self.patients
        if not self.panels:
            return pd.DataFrame(True, patients, names)
        codes, distinct = pd.factorize(names.str.upper())
        covered = np.zeros((len(patients), len(distinct)), bool)
        for panel, samples in self.samples[self.samples["sequenced"]].groupby("panel", dropna=False):
            on_panel = distinct.isin(self.panels[panel]) if panel in self.panels else True
            covered[patients.get_indexer(samples["patient"])] |= on_panel
        # A call shows that its gene was read, whatever the panel's list says.
        rows, columns = (
            patients.get_indexer(self.calls["patient"]),
            distinct.get_indexer(in_capitals(self.calls["gene"])),
        )
        called = (rows >= 0) & (columns >= 0)
        covered[rows[called], columns[called]] = True
        return pd.DataFrame(covered[:, codes], patients, names)

    def by_patient(self, by_sample: pd.DataFrame) -> pd.DataFrame:
        """The mean over each patient's samples."""
        return by_sample.reindex(self.samples["sample"]).groupby(self.samples["patient"].to_numpy()).mean()
