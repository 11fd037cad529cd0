"""Parameters that the filters and the feature tools share, with their reading."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.data.clones import assigned
from evocast.data.cohort import Cohort
from evocast.formats.cohort.samples import write_samples
from evocast.formats.references.genes import read_gene_list
from evocast.formats.references.symbols import Symbols
from evocast.formats.results.clones import read_assignments
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.variants.maf import write_maf
from evocast.mutations.drivers import current_symbols
from evocast.mutations.filtered import Filtered
from evocast.mutations.known_drivers import KNOWN_DRIVERS
from evocast.toolkit.declaration import Option
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import MUTATIONS, SAMPLES

ZHANG = "10.7150/jca.21261"

MaxRemoved = Annotated[
    float,
    Option(
        "Largest fraction of calls to remove",
        "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss.",
        minimum=0,
        maximum=1,
        advanced=True,
        of_data=True,
    ),
]
Drivers = Annotated[
    Path | None,
    Option(
        "Driver genes",
        "One gene symbol per line. Choose the genes without looking at these patients' outcomes. "
        "By default, a built-in list of established drivers is used.",
    ),
]
CLONES = Option(
    "Clones", "The clones.tsv of cluster-clones.", sample="clones/clones.tsv", takes=("cluster-clones/clones.tsv",)
)
Clones = Annotated[Path | None, CLONES]
Purities = Annotated[
    Path | None,
    replace(CLONES, help="The clones.tsv of cluster-clones. It supplies any purity or ploidy that was not given."),
]
TREES = Option(
    "Clone trees", "The trees.tsv of clone-tree, or the trees.tsv of sv-tree.", takes=("clone-tree/trees.tsv",)
)
Trees = Annotated[Path | None, TREES]
FUNCTIONAL_MUTATIONS = replace(
    MUTATIONS,
    help="The mutations.maf of filter-functional.",
    takes=("filter-functional/mutations.maf", *MUTATIONS.takes),
)
FunctionalSamples = Annotated[Path | None, replace(SAMPLES, takes=("filter-functional/samples.tsv", *SAMPLES.takes))]
Positions = Annotated[Path | None, Option("Rates by position", "The positions.tsv of conservation.")]


def filter_option(label: str, only_with: tuple[str, ...] = ()) -> Option:
    """One of the three rules by which Zhang chooses genes."""
    return Option(
        label,
        "A gene must pass this and two other thresholds (Zhang et al. 2017).",
        minimum=0,
        maximum=1,
        advanced=True,
        only_with=only_with,
    )


def write_filtered(job: Job, filtered: Filtered, calls: pd.DataFrame) -> None:
    """Write the kept `calls` and the samples. If patients are marked, both name the filter, for `load_cohort`."""
    cohort = filtered.marked
    if len(filtered.unknown):
        calls["marked_by"] = cohort.samples["marked_by"] = job.tool
    write_maf(job.folder / "mutations.maf", calls, filtered.kept)
    write_samples(job.folder / "samples.tsv", cohort)
    job.count("mutations", {**filtered.removed_by.value_counts(sort=False), "out": len(filtered.kept)})


def read_drivers(drivers: Path | None, symbols: Symbols) -> pd.Index:
    """The present symbols of the given drivers, or of the built-in ones."""
    return current_symbols(map(symbols.current, read_gene_list(drivers) if drivers else KNOWN_DRIVERS))


def read_results(read: Callable[[Path], pd.DataFrame], path: Path | None, cohort: Cohort | None) -> pd.DataFrame | None:
    """An earlier step's table, if it is given. It must be about the cohort's patients."""
    if path is None:
        return None
    table = read(path)
    if cohort is not None:
        require_overlap("The cohort's patients", cohort.patients, str(path), table["patient"].unique())
    return table


def clone_of(calls: pd.DataFrame, assignments: Path | None, cohort: Cohort) -> pd.Series | None:
    """Each call's clone, if assignments are given."""
    table = read_results(read_assignments, assignments, cohort)
    return None if table is None else assigned(calls, table, "clone")
