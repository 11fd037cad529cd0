"""The parameters and outputs of the tools that take or give whole clusterings, with their reading and writing."""

from pathlib import Path

import pandas as pd

from evocast.clones.clusterings import clones_and_assignments
from evocast.errors import InputError
from evocast.formats.results.clusterings import read_clusterings
from evocast.formats.tables.writing import write_table
from evocast.toolkit.declaration import Option, Output
from evocast.toolkit.job import Job

CLUSTERINGS = Option(
    "Clustering",
    "A name, and the assignments.tsv of cluster-clones, a results file of PyClone-VI, or the clusterings.tsv of "
    "benchmark-clones.",
    sample="heterogeneity/peaks.tsv",
)
CLUSTERING_OUTPUTS = [Output("clones.tsv", "Clones"), Output("assignments.tsv", "Clone of each mutation")]
TWO_CLUSTERINGS = {"assignments": {"mixture": "clones/assignments.tsv", "peaks": "heterogeneity/peaks.tsv"}}


def load_clusterings(job: Job, files: dict[str, Path]) -> dict[str, pd.DataFrame]:
    clusterings = read_clusterings(files)
    if len(clusterings) < 2:
        raise InputError(
            f"At least two clusterings are needed, and the files hold {len(clusterings)}. Add another as --assignments."
        )
    job.count("patients_by_clustering", {name: each["patient"].nunique() for name, each in clusterings.items()})
    return clusterings


def write_clustering(job: Job, clustering: pd.DataFrame) -> None:
    """As the clones.tsv and assignments.tsv that later steps read."""
    clones, assignments = clones_and_assignments(clustering)
    write_table(job.folder / "clones.tsv", clones)
    write_table(job.folder / "assignments.tsv", assignments)
    job.count("patients", {"out": clones["patient"].nunique()})
