"""Split a cohort into shards, to spread per-patient steps over a cluster."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from evocast.formats.cohort.canonical import DETAILS, imported_parts
from evocast.formats.cohort.samples import write_samples
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.maf import write_maf
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import IMPORTED, TAO, Mutations, Samples, Segments


@tool(
    "Split cohort",
    Section.UTILITIES,
    memory=1000,
    operations=[Operation.SPLITTING],
    outputs=[
        Output("mutations-*.maf", "Mutations by shard"),
        Output("samples-*.tsv", "Samples by shard"),
        Output("segments-*.tsv", "Segments by shard"),
    ],
    citations=[TAO],
    examples=[
        Example(
            IMPORTED | {"segments": "imported/segments.tsv", "shards": 2}, {"samples-*.tsv": r"\nSIM-0030\t[^\n]*\n$"}
        )
    ],
)
def split_cohort(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    shards: Annotated[int, Option("Number of shards", "Each becomes a job of its own.", minimum=1, maximum=9999)] = 1,
) -> None:
    """Gives each shard about as many patients, with all their samples. There are never more shards than patients.

    A patient's clones and features depend on no other patient, so merge-shards gives the same tables for any number.
    """
    cohort = load_cohort(job, mutations, samples, segments, details=DETAILS, needs=["purity", "panels"])
    # Empty shards of segments would hide from later steps that the import had some.
    left_out = segments is None and "segments" in imported_parts(cohort.calls)
    patients = cohort.samples["patient"].unique()
    groups = np.array_split(patients, max(min(shards, len(patients)), 1))
    for number, group in enumerate(groups, start=1):
        roster = cohort.samples[cohort.samples["patient"].isin(group)]
        if len(groups) > 1:
            roster = roster.assign(shard=number)
        rows = np.flatnonzero(cohort.calls["patient"].isin(group))
        write_maf(job.folder / f"mutations-{number:04}.maf", cohort.calls, rows)
        write_samples(job.folder / f"samples-{number:04}.tsv", replace(cohort, samples=roster))
        if not left_out:
            profiles = cohort.segments[cohort.segments["sample"].isin(roster["sample"])]
            write_table(job.folder / f"segments-{number:04}.tsv", profiles)
    job.details["shards"] = len(groups)
