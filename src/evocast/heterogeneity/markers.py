"""The short list of markers of tumour evolution that are tested against outcome.

A marker is one function of `Tumours`, named after its column and listed in `MARKERS` or `DRIVER_MARKERS`. It returns
a value for the patients whose data can give one; the others are missing. docs/markers.md gives each one's source.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from evocast.clones.stated import CLONAL_CCF
from evocast.columns import map_distinct
from evocast.copy_number.features import genome_markers, purity_and_ploidy
from evocast.copy_number.genotypes import Loci, locus_table
from evocast.copy_number.ploidy import DOUBLED_PLOIDY, known_ploidy
from evocast.data.clones import MUTATION, CohortClones, rows_of
from evocast.data.cohort import Cohort
from evocast.data.trees import Trees
from evocast.heterogeneity.features import (
    clustered_patients,
    math_scores,
)
from evocast.mutations.classes import common_ground, is_non_silent
from evocast.mutations.drivers import current_symbol, current_symbols

# Purer and deeper samples show smaller subclones, and more mutations show rarer ones. So that tumours can be
# compared, a subclone counts only if it exceeds this CCF in some sample, and has this share of the mutations.
_SMALLEST_CCF, _SMALLEST_SHARE = 0.2, 0.05
_FEWEST_READS = 8  # expected of a clonal mutation on one copy. With fewer, finding no subclone says nothing.
# The mutant share of a gene's copies above which no normal copy is left: in the cancer cells if the purity is
# known, and otherwise in the whole sample.
_NO_NORMAL_COPY, _NO_NORMAL_COPY_VAF = 0.75, 0.55


@dataclass(frozen=True)
class Tumours:
    """What is known of a cohort's tumours, in the forms that markers share."""

    cohort: Cohort
    clones: pd.DataFrame | None
    assignments: pd.DataFrame | None
    trees: pd.DataFrame | None
    drivers: pd.Index

    @cached_property
    def samples(self) -> pd.DataFrame:
        """By sample, with the purity and ploidy that clustering found where none was given."""
        return purity_and_ploidy(self.cohort.samples, self.clones)

    @cached_property
    def purities(self) -> pd.Series:
        """By sample, the given purity or an estimate from enough mutations. One from a few is only a driver's VAF."""
        return self.samples["purity"].mask(self.samples["patient"].isin(self.self_scaled))

    @cached_property
    def genomes(self) -> pd.DataFrame:
        """By sample, what its segments show."""
        return genome_markers(self.cohort.segments, self.samples, self.cohort.build)

    @cached_property
    def calls(self) -> pd.DataFrame:
        """One row per mutation and sample, with its `ccf`, and the probability that it is `subclonal` in the tumour.

        A CCF that the calls state is used as it is. A `faint` mutation is in a clone that weak samples would miss.
        """
        names = [*MUTATION, "sample", "gene", "variant_class", "depth", "vaf", "ccf"]
        calls = pd.DataFrame({name: self.cohort.calls[name] for name in names}, copy=False)  # they may take gigabytes
        lowest = calls.groupby(MUTATION)["ccf"].transform("min") if calls["ccf"].notna().any() else calls["ccf"]
        calls["ccf"], calls["faint"] = calls["ccf"].clip(upper=1), False
        calls["subclonal"] = _yes_no(lowest < CLONAL_CCF, lowest)
        if self.assignments is None or self.assignments.empty:
            return calls
        rows = rows_of(calls, self.assignments, [*MUTATION, "sample"])
        found = calls[["patient", "sample"]].assign(
            **{name: np.append(self.assignments[name], np.nan)[rows] for name in ("clone", "ccf", "clonal_probability")}
        )
        subclonal = 1 - found["clonal_probability"]
        if subclonal.isna().all():  # another program's clusters
            subclonal = _yes_no(found["clone"] != 1, found["clone"]).where(found["patient"].isin(self.clustered))
        # A lone mutation without a purity is the only measure of the tumour, and so would always be clonal.
        lone = calls["patient"].isin(self.self_scaled) & (found.groupby("sample")["ccf"].transform("count") < 2)
        ccf = calls["ccf"].fillna(found["ccf"].mask(lone))
        size = found[["patient", "clone"]].join(self.clone_sizes["ccf"], ["patient", "clone"])["ccf"].fillna(ccf)
        faint = (size <= _SMALLEST_CCF) & lowest.isna() & calls["patient"].isin(self.clustered)
        weak = calls["patient"].isin(self.underpowered)
        calls["ccf"], calls["subclonal"], calls["faint"] = ccf.clip(upper=1), subclonal.mask(lone | weak), faint
        return calls

    @cached_property
    def underpowered(self) -> pd.Index:
        """The patients whose reads, over all their samples, are too few to tell a subclone from the founding clone."""
        calls, ploidy = self.cohort.calls, self.samples["ploidy"].fillna(2.0)
        depths = calls["depth"].where(calls["ccf"].isna()).groupby(calls["sample"]).median()
        reads = depths * self.samples["purity"] / (self.samples["purity"] * (ploidy - 2) + 2)
        totals = reads.groupby(self.samples["patient"]).sum(min_count=1)
        return totals.index[totals < _FEWEST_READS]

    @cached_property
    def self_scaled(self) -> pd.Index:
        """The patients with no purity or CCFs, and too few mutations to estimate one: their largest sets the scale."""
        calls, samples = self.cohort.calls, self.samples
        scaled = samples["patient"][samples["given_purity"].notna()], calls["patient"][calls["ccf"].notna()].unique()
        return self.cohort.patients.difference(np.concatenate([*scaled, self.clustered]))

    @cached_property
    def mutations(self) -> pd.DataFrame:
        """The rows of `calls` that hold each of a patient's mutations once."""
        pooled = self.cohort.pooled
        return self.calls if len(pooled) == len(self.calls) else self.calls.loc[pooled.index]

    @cached_property
    def driver_calls(self) -> pd.DataFrame:
        """The non-silent `calls` in drivers, with present symbols, and the copy number at each.

        Where the calls say which of them are drivers, that decides.
        """
        genes = map_distinct(current_symbol, self.calls["gene"])
        stated = self.cohort.calls["driver"]
        is_driver = (stated == 1) | (stated.isna() & genes.isin(self.drivers))
        calls = self.calls[is_driver & genes.notna() & is_non_silent(self.calls)]
        calls = calls.assign(gene=genes[calls.index], distinct=calls.index.isin(self.mutations.index))
        calls = calls[calls.groupby(["patient", "gene"])["distinct"].transform("any")]
        loci = locus_table(calls, self.cohort.segments, self.samples.reset_index())
        # Estimates on a panel are left out as a whole, or the scale would depend on the number of mutations.
        samples = self.samples
        purity = calls["sample"].map(samples["given_purity"].fillna(self.purities[samples["panel"].isna()]))
        at_loci = Loci(*(loci[name].to_numpy(float) for name in ("total", "major", "ratio", "normal", "ploidy")))
        copies, normal = at_loci.tumour_copies(purity.to_numpy()), at_loci.normal_copies
        return calls.assign(purity=purity, copies=copies, normal=normal, minor=loci["total"] - loci["major"])

    @cached_property
    def clustered(self) -> pd.Index:
        """The patients whose clones are known, from enough mutations to count them."""
        return pd.Index([]) if self.clones is None else clustered_patients(self.clones)

    @cached_property
    def clone_sizes(self) -> pd.DataFrame:
        """By patient and clone, its `mutations` and its largest `ccf` in any sample."""
        clones = pd.DataFrame(columns=["patient", "clone", "mutations", "ccf"]) if self.clones is None else self.clones
        return clones.groupby(["patient", "clone"])[["mutations", "ccf"]].max().astype(float)

    @cached_property
    def clone_shares(self) -> pd.Series:
        """By patient and clone, each comparable clone's share of the mutations in them all."""
        sizes = self.clone_sizes[self.clone_sizes["ccf"] > _SMALLEST_CCF]["mutations"]
        sizes = sizes[sizes.index.isin(self.clustered.difference(self.underpowered), "patient")]
        founding = sizes.index.isin([1], "clone")
        sizes = sizes[founding | (sizes >= _SMALLEST_SHARE * sizes.groupby("patient").transform("sum"))]
        return sizes / sizes.groupby("patient").transform("sum")

    def by_patient(self, by_sample: pd.Series, how: str = "mean") -> pd.Series:
        """Combine the values of each patient's samples."""
        return by_sample.astype(float).groupby(self.samples["patient"]).agg(how)


def mutation_burden(tumours: Tumours) -> pd.Series:
    """log10(1 + the number of non-silent mutations); with panels, in the genes that they share."""
    counted, patients = common_ground(tumours.cohort)
    calls = tumours.cohort.pooled
    counts = calls["patient"][counted & is_non_silent(calls)].value_counts().reindex(patients, fill_value=0)
    return np.log10(1 + counts)


def genome_altered(tumours: Tumours) -> pd.Series:
    """The fraction of the autosomes that is half a copy or more from the cancer cells' median."""
    return tumours.by_patient(tumours.genomes["genome_altered"])


def loh_fraction(tumours: Tumours) -> pd.Series:
    """The fraction of the autosomes that has lost one parent's allele."""
    return tumours.by_patient(tumours.samples["loh_fraction"].fillna(tumours.genomes["loh_fraction"]))


def amplifications(tumours: Tumours) -> pd.Series:
    """The number of chromosome arms with a high-level amplification."""
    return tumours.by_patient(tumours.genomes["amplifications"])


def genome_doubled(tumours: Tumours) -> pd.Series:
    """1 if any sample's genome was doubled: by its caller, its major alleles, its ploidy, or else by clustering."""
    samples, ploidy = tumours.samples, known_ploidy(tumours.cohort.segments, tumours.cohort.samples)
    doubled = samples["genome_doublings"].clip(upper=1).fillna(tumours.genomes["genome_doubled"])
    doubled = doubled.fillna(_yes_no(ploidy > DOUBLED_PLOIDY, ploidy)).fillna(samples["genome_doubled"])
    return tumours.by_patient(doubled, "max")


def subclonal_fraction(tumours: Tumours) -> pd.Series:
    """The expected fraction of the mutations that some cancer cells lack, apart from one that sets the scale."""
    mutations = tumours.mutations
    subclonal = mutations["subclonal"][~mutations["faint"]].groupby(mutations["patient"][~mutations["faint"]])
    count = subclonal.count()
    anchors = count.index.isin(tumours.self_scaled)
    return (subclonal.sum() - anchors * subclonal.min()) / (count - anchors).where(count > anchors)


def clones(tumours: Tumours) -> pd.Series:
    """The number of clones that any fair sample would show."""
    return tumours.clone_shares.groupby("patient").size()


def shannon_index(tumours: Tumours) -> pd.Series:
    """The entropy of the clones' shares of the mutations."""
    return entr(tumours.clone_shares).groupby("patient").sum()


def math(tumours: Tumours) -> pd.Series:
    """Mutant-allele tumour heterogeneity: the spread of the VAFs."""
    return math_scores(tumours.calls)


def subclonal_driver(tumours: Tumours) -> pd.Series:
    """1 if a mutation in a driver is more likely subclonal than not."""
    known = subclonal_fraction(tumours).dropna().index.intersection(tumours.cohort.annotated)
    calls = tumours.driver_calls[tumours.driver_calls["distinct"]]
    highest = calls.groupby("patient")["subclonal"].max().reindex(known, fill_value=0)
    return _yes_no(highest > 0.5, highest)


def subclonal_cn_fraction(tumours: Tumours) -> pd.Series:
    """The fraction of the autosomes whose copy number differs between cancer cells."""
    given = tumours.samples["subclonal_genome_fraction"]
    return tumours.by_patient(given.fillna(tumours.genomes["subclonal_cn_fraction"]))


def recent_expansion(tumours: Tumours) -> pd.Series:
    """With several samples, the largest CCF that a subclone without descendants reaches in any."""
    if tumours.trees is None or tumours.clones is None:
        return pd.Series(dtype=float)
    trees = tumours.trees.query("samples > 1 and status == 'ok'")
    trees = trees[trees["patient"].isin(tumours.clustered)].set_index(["patient", "clone"])
    parents = pd.MultiIndex.from_arrays([trees.index.get_level_values("patient"), trees["parent"]])
    # A clone found from copy number alone has only its mean CCF.
    largest = tumours.clone_sizes["ccf"].reindex(trees.index).fillna(trees["ccf"])
    return largest.where(~trees.index.isin(parents) & (trees["parent"] > 0), 0).groupby("patient").max()


def purity(tumours: Tumours) -> pd.Series:
    """The given purity, or else the estimate."""
    return tumours.by_patient(tumours.purities)


def depth(tumours: Tumours) -> pd.Series:
    """The median number of reads at the calls."""
    calls = tumours.cohort.calls
    return calls["depth"].where(calls["depth"] > 0).groupby(calls["patient"]).median()


def panel(tumours: Tumours) -> pd.Series:
    """The panel's name; of several, the first in alphabetical order."""
    return tumours.samples.dropna(subset="panel").sort_values("panel").groupby("patient")["panel"].first()


def regions(tumours: Tumours) -> pd.Series:
    """The number of sequenced samples."""
    return tumours.samples["patient"][tumours.samples["sequenced"]].value_counts()


def ccf(tumours: Tumours) -> pd.Series:
    """The largest CCF of the gene's mutations, averaged over samples."""
    return _largest(tumours.driver_calls, tumours.driver_calls["ccf"])


def dosage(tumours: Tumours) -> pd.Series:
    """The largest fraction of the gene's copies in cancer cells that has a mutation. Without a purity, the VAF."""
    return _largest(tumours.driver_calls, _mutant_share(tumours.driver_calls))


def multi_hit(tumours: Tumours) -> pd.Series:
    """1 if the gene has several mutations, or one and no normal copy left."""
    calls = tumours.driver_calls
    share, autosomal = _mutant_share(calls), ~calls["chromosome"].isin(["X", "Y"])
    lost = share > np.where(calls["purity"].notna(), _NO_NORMAL_COPY, _NO_NORMAL_COPY_VAF)
    lost = lost.where(calls["minor"].isna(), calls["minor"] < 0.5) & autosomal
    facts = pd.DataFrame({"hits": calls["distinct"], "lost": lost, "seen": share.notna() | calls["minor"].notna()})
    counts = facts.astype(int).groupby([calls["patient"], calls["gene"]]).sum()
    several = (counts["hits"] > 1) | (counts["lost"] > 0)
    return several.astype(float).where(several | (counts["seen"] > 0))


def _yes_no(condition: pd.Series, evidence: pd.Series) -> pd.Series:
    """1 or 0, and missing where the evidence is."""
    return condition.astype(float).where(evidence.notna())


def _mutant_share(calls: pd.DataFrame) -> pd.Series:
    cancer, normal = calls["purity"] * calls["copies"], (1 - calls["purity"]) * calls["normal"]
    return (calls["vaf"] * (1 + normal / cancer).fillna(1)).clip(upper=1)


def _largest(calls: pd.DataFrame, values: pd.Series) -> pd.Series:
    by_sample = values.groupby([calls["patient"], calls["gene"], calls["sample"]]).max()
    return by_sample.groupby(["patient", "gene"]).mean()


Marker = Callable[[Tumours], pd.Series]
MARKERS: tuple[Marker, ...] = (
    *(mutation_burden, genome_altered, loh_fraction, amplifications, genome_doubled),
    *(subclonal_fraction, clones, shannon_index, math, subclonal_driver, subclonal_cn_fraction, recent_expansion),
    *(purity, depth, panel, regions),
)
DRIVER_MARKERS: tuple[Marker, ...] = (ccf, dosage, multi_hit)  # by patient and gene


def evolution_markers(
    cohort: Cohort, clones: CohortClones | None = None, trees: Trees | None = None, drivers: Sequence[str] | None = None
) -> pd.DataFrame:
    """Measure each patient's markers of tumour evolution, from their own data alone.

    Parameters
    ----------
    cohort
        Its segments are used if it has any.
    clones, trees
        The results of clustering and of tree building. Without them, the markers that need them are missing.
    drivers
        The genes that get `ccf:GENE`, `dosage:GENE` and `multi_hit:GENE`. By default, the built-in drivers.

    Returns
    -------
    The markers and the technical covariates by patient, missing wherever the data cannot give them.
    """
    table, assignments = (None, None) if clones is None else (clones.clones, clones.assignments)
    tree_table = None if trees is None else trees.clones
    return marker_table(Tumours(cohort, table, assignments, tree_table, current_symbols(drivers)))


def marker_table(tumours: Tumours) -> pd.DataFrame:
    """Every marker, for the patients who were sequenced or have segments."""
    samples = tumours.samples
    measured = samples["sequenced"] | tumours.genomes.notna().any(axis=1)
    patients = pd.Index(samples["patient"][measured].unique(), name="patient").sort_values()
    tables = [pd.DataFrame({marker.__name__: marker(tumours).reindex(patients) for marker in MARKERS}).round(6)]
    for marker in DRIVER_MARKERS:
        by_gene = marker(tumours).round(6).unstack().reindex(index=patients, columns=tumours.drivers)
        tables.append(by_gene.add_prefix(f"{marker.__name__}:"))
    return pd.concat(tables, axis=1)


def patient_table(tumours: Tumours, markers: pd.DataFrame) -> pd.DataFrame:
    """One row per patient: their samples, flags, number of mutations, mutated drivers and `MARKERS`."""
    cohort = tumours.cohort
    rejected = cohort.samples.groupby("patient")["rejected_rows"].sum()
    patients = rejected.index
    sequenced = patients.isin(cohort.patients)
    found = None if tumours.clones is None else tumours.clones.query("status == 'ok'").groupby("patient")["clone"]
    flags = {
        "rejected_rows": rejected > 0,
        "not_sequenced": ~sequenced,
        "not_annotated": sequenced & ~patients.isin(cohort.annotated),
        "clones_unknown": sequenced & ~patients.isin([] if found is None else list(found.groups)),
    }
    if tumours.trees is not None:
        flags["tree_misfit"] = patients.isin(tumours.trees["patient"][~tumours.trees["fits"]])
    raised = pd.DataFrame(flags, patients).rename_axis(columns="flag").stack()
    columns = {
        "samples": _joined(cohort.samples, "sample"),
        "flags": _joined(raised[raised].reset_index(), "flag"),
        "rejected_rows": rejected,
        "mutations": cohort.pooled["patient"].value_counts().reindex(cohort.patients, fill_value=0),
        "drivers": _joined(tumours.driver_calls, "gene"),
    }
    if found is not None:  # the marker `clones` leaves out faint ones, and tumours with few mutations
        columns["all_clones"] = found.nunique()
    return pd.DataFrame(columns, patients).join(markers[[marker.__name__ for marker in MARKERS]])


def _joined(table: pd.DataFrame, column: str) -> pd.Series:
    """Each patient's distinct values, as `a|b`."""
    pairs = table[["patient", column]].drop_duplicates().sort_values(column)
    return (pairs[column] + "|").groupby(pairs["patient"]).sum().str.removesuffix("|")
