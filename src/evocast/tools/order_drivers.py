"""Find which driver genes are mutated early and late across a cohort, and pairs that recur in one order."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.data.clones import CohortClones
from evocast.data.trees import Trees
from evocast.errors import InputError
from evocast.formats.cohort.canonical import Part
from evocast.formats.results.clones import read_assignments
from evocast.formats.results.features import write_by_patient
from evocast.formats.results.models import read_model
from evocast.formats.results.trees import read_trees
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.report.figures.order import order_plot
from evocast.report.figures.style import save_figure
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Output, Section, tool
from evocast.toolkit.feature_parameters import TREES
from evocast.toolkit.figures import figure_outputs
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import Assignments, OptionalMutations, Samples, Segments, Threads
from evocast.toolkit.tree_parameters import Drivers, read_drivers
from evocast.trees import order

BLOCK = "order"


def _methods(step: Mapping[str, Any]) -> str:
    sources = {
        "trees": "by descent in the clone trees",
        "mutations": "by differences between their cancer cell fractions",
    }
    return (
        f"Within each patient, drivers were ordered {' or else '.join(sources[name] for name in step['sources'])}. "
        "Their relative timing across the cohort was estimated with a Bradley-Terry model, with standard errors "
        "clustered by patient. The two possible orders of each pair of drivers were compared by an exact binomial "
        "test, with the Benjamini-Hochberg correction."
    )


@tool(
    "Order of drivers",
    Section.CLONES,
    memory=1500,
    operations=[Operation.STATISTICAL_INFERENCE],
    keywords="timing, temporal order, evolutionary trajectories, Bradley-Terry",
    outputs=[
        Output("order.tsv", "Timing of each driver", kind="order"),
        Output("pairs.tsv", "Order of each pair of drivers", kind="pairs"),
        *figure_outputs("order", "Figure of the order of drivers"),
        Output("drivers.tsv", "Drivers of each patient", kind="driver_ccfs"),
        Output("clonality.tsv", "Clonality of the most frequent drivers", kind="clonality"),
        Output("features.tsv", "Ordered pairs of each patient", block=BLOCK),
    ],
    methods=_methods,
    citations=["10.1182/blood-2013-08-518886"],
    examples=[
        Example(
            {"mutations": "trees/mutations.maf", "samples": "trees/samples.tsv"},
            {"order.tsv": r"\nTP53\t1\t", "pairs.tsv": r"\nTP53\tPIK3CA\t1\t1\t0\t"},
        )
    ],
)
def order_drivers(
    job: Job,
    trees: Annotated[Path | None, replace(TREES, help="The trees.tsv of clone-tree, with its drivers named.")] = None,
    mutations: OptionalMutations = None,
    samples: Samples = None,
    segments: Segments = None,
    assignments: Assignments = None,
    drivers: Drivers = None,
    threads: Threads = 1,
) -> None:
    """Give trees, or mutations with their VAFs, or both. In a tree, a driver is earlier than those of its clone's
    descendants. Otherwise it is earlier than a driver that is in significantly fewer cancer cells. The assignments of
    cluster-clones save clustering the mutations again.

    A driver's timing is the log odds that it comes after the average driver, so lower is earlier. A pair recurs if one
    of its orders is more frequent than the other, at a false discovery rate of 5%. Drivers of one clone have
    no known order.

    The features give each patient's support for each order, from that patient's data alone.
    """
    if assignments and not mutations:
        raise InputError("--assignments needs the --mutations that were clustered, for their genes.")
    graphs = Trees(read_trees(trees)) if trees else None
    needs: list[Part] = ["panels"] if assignments else ["panels", "purity", "segments"]
    cohort = load_cohort(job, mutations, samples, segments, needs=needs) if mutations else None
    clones = CohortClones(pd.DataFrame(), read_assignments(assignments, True), pd.DataFrame()) if assignments else None
    if cohort and graphs:
        require_overlap("The cohort's patients", cohort.patients, str(trees), list(graphs))
    if cohort and clones:
        require_overlap("The cohort's patients", cohort.patients, str(assignments), clones.assignments["patient"])
    terms = read_model(job.like).content.get("terms", ()) if job.like else None
    wanted = terms and [term["feature"] for term in terms if term["block"] == BLOCK]

    result = order.order_drivers(
        cohort, clones, graphs, drivers=read_drivers(drivers), features=wanted, threads=threads
    )

    if result.drivers["clonality"].eq("unknown").all():
        job.skip(
            "No patient has a driver with a known frequency. Give calls with genes and VAFs, or the trees that "
            "clone-tree made from those; --drivers names other genes than the built-in ones."
        )
    write_table(job.folder / "order.tsv", result.order)
    write_table(job.folder / "pairs.tsv", result.pairs)
    write_table(job.folder / "drivers.tsv", result.drivers)
    write_by_patient(job.folder / "clonality.tsv", result.clonality)
    write_by_patient(job.folder / "features.tsv", result.features)
    save_figure(order_plot(result.order, result.pairs), job.folder / "order")
    job.count("patients", {"in": len(result.features), "out": len(result.features)})
    job.details |= {
        "sources": [name for name, given in (("trees", graphs), ("mutations", cohort)) if given],
        "patients_with_drivers": result.drivers["patient"].nunique(),
        "patients_with_an_order": result.orders["patient"].nunique(),
    }
