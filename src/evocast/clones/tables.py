"""Gathers the clones of a cohort's patients as three tables."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.clones.checks import vaf_summary
from evocast.clones.doubling import from_segments
from evocast.clones.patients import CohortReads
from evocast.clones.summary import SampleClones
from evocast.columns import row_numbers
from evocast.copy_number.ploidy import DOUBLED_PLOIDY, known_ploidy
from evocast.data.clones import MUTATION, CohortClones
from evocast.data.cohort import Cohort

_SURE = 0.7  # the probability from which a genome is called doubled, or not doubled


class PatientClones(NamedTuple):
    samples: list[SampleClones]
    status: str
    baselines: list[tuple[float, float]]  # by sample, the baseline and the probability of a doubling, or NaN


def as_tables(cohort: Cohort, reads: CohortReads, found: Sequence[PatientClones]) -> CohortClones:
    """Build the three tables from the results `found`, which are in the order of `reads.rows`."""
    results = [result for patient in found for result in patient.samples]
    samples = _samples(reads, found)
    ploidies = _ploidies(cohort, reads, samples)
    assignments = _assignments(reads, results, samples)
    clones = _clones(results, samples.join(ploidies, on="sample"), assignments, _known(reads.table))
    patients = _patients(cohort, ploidies, samples, assignments)
    if len(results) > len(found):
        clones = clones.sort_values(["patient", "clone", "sample"], ignore_index=True)
        assignments = assignments.sort_values([*MUTATION, "sample"], ignore_index=True)
    return CohortClones(clones, assignments, patients)


def _samples(reads: CohortReads, found: Sequence[PatientClones]) -> pd.DataFrame:
    """One row per sample that was clustered."""
    rows = [
        (patient, sample, own.status, *each.scale[:2], *baseline, len(each.ccf), each.detectable_ccf, each.tail_tested)
        for patient, own in zip(reads.rows, found, strict=True)
        for sample, each, baseline in zip(reads.rows[patient], own.samples, own.baselines, strict=True)
    ]
    types = dict.fromkeys(["patient", "sample", "status"], object) | {"purity": float, "purity_source": object}
    types |= {"baseline": float, "doubled": float, "clones": int, "detectable_ccf": float, "tail_tested": bool}
    return pd.DataFrame(rows, columns=list(types)).astype(types).round({"purity": 4})


def _ploidies(cohort: Cohort, reads: CohortReads, clustered: pd.DataFrame) -> pd.DataFrame:
    """For every sample. One without mutations may still have segments and a purity to infer its ploidy from."""
    ploidy, given = known_ploidy(cohort.segments, cohort.samples), cohort.samples.set_index("sample")
    found = {row.sample: (row.purity, row.baseline, row.doubled) for row in clustered.itertuples()}
    inferred = {}
    for sample, profile in reads.profiles.items():
        purity, baseline, doubled = found.get(sample, (reads.purities[sample], 2, math.nan))
        if sample not in found and not math.isnan(purity):
            baseline, doubled, _ = from_segments(profile, purity)
        if not math.isnan(doubled + purity):
            inferred[sample] = profile.ploidy(baseline, purity), doubled
    table = pd.DataFrame.from_dict(inferred, "index", float, ["ploidy", "doubled"]).reindex(ploidy.index)
    sources = [given["ploidy"].notna(), ploidy.notna(), table["ploidy"].notna()]
    doubled = table["doubled"].round().mask(table["doubled"].between(1 - _SURE, _SURE))
    doubled = doubled.mask(ploidy.notna(), (ploidy > DOUBLED_PLOIDY).astype(float))
    if "genome_doublings" in given:
        doubled = given["genome_doublings"].clip(upper=1).fillna(doubled)
    columns = {"ploidy": ploidy.fillna(table["ploidy"]).round(3), "genome_doubled": doubled}
    return pd.DataFrame(columns).assign(ploidy_source=np.select(sources, ["given", "segments", "inferred"], "assumed"))


def _joined(results: Sequence[SampleClones], field: str) -> np.ndarray:
    return np.concatenate([getattr(result, field) for result in results] or [np.empty(0, int)])


def _known(table: pd.DataFrame) -> pd.Series:
    return (table["depth"] > 0) | table["ccf"].notna()


def _assignments(reads: CohortReads, results: Sequence[SampleClones], samples: pd.DataFrame) -> pd.DataFrame:
    table, clone = reads.table, _joined(results, "clone") + 1
    depth = table["depth"].where(table["depth"] > 0)
    probability, clonal = (_joined(results, name).round(4) for name in ("probability", "clonal_probability"))
    if not (known := _known(table)).all():  # a mutation that is private to one sample would pass for a shared one
        gaps = ~known.groupby(row_numbers(table[name] for name in MUTATION)).transform("all")
        probability[gaps], clonal[gaps & (clone == 1)] = np.nan, np.nan
    ccf = table["ccf"].clip(upper=1).fillna(pd.Series(_joined(results, "mutation_ccf"))).round(4)
    lower, upper = (table[name].fillna(pd.Series(_joined(results, name))) for name in ("ccf_lower", "ccf_upper"))
    clone_ccf = np.concatenate([result.ccf[result.clone] for result in results] or [[]])
    clone_ccf[clone == 0] = ccf[clone == 0].groupby(table["sample"][clone == 0]).transform("mean")
    columns = {
        **{name: table[name] for name in MUTATION},
        "clone": clone,
        "probability": probability,
        "gene": table["gene"],
        "vaf": (table["alt_count"] / depth).round(4),
        "ccf": ccf,
        "multiplicity": _joined(results, "multiplicity"),
        "total_cn": _joined(results, "tumour_copies").round(2),
        "copy_number_source": reads.loci.source,
        "fitted": table["fitted"],
        "sample": table["sample"],
        "alt_count": table["alt_count"].where(depth.notna()),
        "depth": depth,
        "clone_ccf": clone_ccf.round(4),
        "status": table["sample"].map(samples.set_index("sample")["status"]),
        "ccf_lower": np.minimum(lower, ccf).round(4),
        "ccf_upper": np.maximum(upper.clip(upper=1), ccf).round(4),
        "clonal_probability": clonal,
    }
    return pd.DataFrame(columns, copy=False)


def _clones(
    results: Sequence[SampleClones], samples: pd.DataFrame, assignments: pd.DataFrame, known: pd.Series
) -> pd.DataFrame:
    clones = samples.loc[samples.index.repeat(samples["clones"])].reset_index(drop=True)
    clones["clone"] = clones.groupby("sample").cumcount() + 1
    sizes = known.groupby([assignments["sample"], assignments["clone"]]).agg(mutations="size", counted="sum")
    sizes = sizes.reindex(pd.MultiIndex.from_frame(clones[["sample", "clone"]]), fill_value=0).reset_index(drop=True)
    clones = clones.join(sizes).assign(**{name: _joined(results, name).round(4) for name in ("ccf", "ccf_error")})
    columns = ["patient", "clone", "sample", "ccf", "mutations", "ccf_error", "status", "counted", "purity"]
    return clones[[*columns, "purity_source", "ploidy", "genome_doubled"]]


def _patients(
    cohort: Cohort, ploidies: pd.DataFrame, clustered: pd.DataFrame, assignments: pd.DataFrame
) -> pd.DataFrame:
    """One row per patient. Of several samples, the one with the most mutations gives the purity and the ploidy."""
    samples, several = cohort.samples, not cohort.samples["patient"].is_unique
    present = assignments["alt_count"].fillna(assignments["ccf"]) > 0
    if several:
        sizes = samples["sample"].map(assignments["sample"][present].value_counts())
        sizes = sizes.fillna(samples["sample"].isin(assignments["sample"]) - 1)
        samples = samples.loc[sizes.groupby(samples["patient"]).idxmax()].reset_index(drop=True)
    patient = samples["patient"]

    def count(rows: pd.DataFrame) -> pd.Series:
        distinct = rows.drop_duplicates(MUTATION) if several else rows
        return patient.map(distinct["patient"].value_counts()).fillna(0).astype(int)

    mutations = count(cohort.calls)
    own = clustered.set_index("sample").reindex(samples["sample"]).set_axis(samples.index)
    sources = assignments.groupby(["patient", "copy_number_source"], observed=True).size()
    commonest = sources.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("patient")
    table = samples[["patient", "sample"]].assign(
        status=own["status"].fillna(pd.Series(np.where(mutations == 0, "no_mutations", "no_read_counts"), own.index)),
        mutations=mutations,
        fitted=count(assignments.loc[assignments["fitted"], MUTATION]),
        **own[["clones", "purity", "purity_source"]],
        given_purity=samples["purity"],
        copy_number_source=patient.map(commonest.set_index("patient")["copy_number_source"].astype(object)),
        samples=patient.map(clustered["patient"].value_counts()),
        detectable_ccf=patient.map(clustered.groupby("patient")["detectable_ccf"].min()),
    )
    called = assignments.loc[assignments["alt_count"] > 0, ["patient", "vaf"]]
    table = table.join(vaf_summary(called["vaf"], called["patient"]), on="patient")
    table = table.join(ploidies[["ploidy", "ploidy_source", "genome_doubled"]], on="sample")
    in_tail = count(assignments.loc[assignments["clone"] == 0, MUTATION])
    return table.assign(tail_mutations=in_tail.where(own["tail_tested"].eq(True)))
