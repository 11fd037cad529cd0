"""Combine several clusterings of the same tumours into a consensus."""

from pathlib import Path
from typing import Annotated

from evocast.heterogeneity.consensus import consensus
from evocast.toolkit.declaration import Example, Operation, Section, tool
from evocast.toolkit.heterogeneity_parameters import (
    CLUSTERING_OUTPUTS,
    CLUSTERINGS,
    TWO_CLUSTERINGS,
    load_clusterings,
    write_clustering,
)
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS


@tool(
    "Consensus of clusterings",
    Section.CLONES,
    memory=1500,
    operations=[Operation.CLUSTERING],
    outputs=CLUSTERING_OUTPUTS,
    citations=[ABECASSIS],
    examples=[Example(TWO_CLUSTERINGS, {"clones.tsv": r"SIM-0001\t1\tSIM-0001\t1\t\d+"})],
)
def consensus_clones(job: Job, assignments: Annotated[dict[str, Path], CLUSTERINGS]) -> None:
    """Follows CSR: it factorises the mean of the methods' co-clustering matrices into their median number of clones,
    and joins clones whose CCFs differ by less than 0.05. A clone's CCF is the mean over the methods and its mutations.

    Methods of one kind tend to agree, and so outvote the others. So a consensus is not always more accurate.
    """
    write_clustering(job, consensus(list(load_clusterings(job, assignments).values())))
