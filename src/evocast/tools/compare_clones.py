"""Score how well clusterings of the same tumours agree."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from evocast.clones.clusterings import FEWEST_SNVS
from evocast.errors import examples
from evocast.formats.tables.writing import write_table
from evocast.heterogeneity.scores import compare_clusterings
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.heterogeneity_parameters import CLUSTERINGS, TWO_CLUSTERINGS, load_clusterings
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS


@tool(
    "Compare clusterings",
    Section.CLONES,
    memory=3000,
    operations=[Operation.COMPARISON],
    keywords="SMC-Het, adjusted Rand index",
    outputs=[
        Output("agreement.tsv", "Agreement of each pair", kind="agreement"),
        Output("scores.tsv", "Scores of each patient"),
    ],
    citations=[ABECASSIS],
    methods="Clusterings were compared by three scores of the SMC-Het challenge: 1B for the number of clones, 1C for "
    "their cancer cell fractions, and 2A for the assignment of mutations to clones.",
    examples=[Example(TWO_CLUSTERINGS, {"scores.tsv": r"\nSIM-0001\tmixture\tpeaks\t[\d.]+\t[\d.]+\t"})],
)
def compare_clones(
    job: Job,
    assignments: Annotated[dict[str, Path], replace(CLUSTERINGS, takes=("benchmark-clones/clusterings.tsv",))],
    min_snvs: Annotated[
        int,
        Option(
            "Minimum SNVs in a clone",
            "Smaller clones are left out of scores 1B and 1C, unless all are smaller.",
            minimum=0,
        ),
    ] = FEWEST_SNVS,
) -> None:
    """Gives each patient and pair the scores of the SMC-Het challenge, with each clustering as the reference in turn.
    For all of them, 1 is full agreement.

    Score 1B compares the numbers of clones. Score 1C is one minus the Wasserstein distance between their CCFs. Score 2A
    and the adjusted Rand index compare which mutations go together, among those that both clusterings have. A known
    truth is a clustering too: a table of patient, chromosome, position, clone and, for 1C, ccf.
    """
    clusterings = load_clusterings(job, assignments)
    scores, means = compare_clusterings(clusterings, min_snvs)
    write_table(job.folder / "scores.tsv", scores.round(6))
    write_table(job.folder / "agreement.tsv", means.round(4))
    job.count("patients", {"out": scores["patient"].nunique()})
    if len(apart := scores["patient"][scores["shared_mutations"] < 2].unique()):
        job.warn(f"For {examples(apart)}, two clusterings share fewer than two mutations, so they have no score 2A.")
