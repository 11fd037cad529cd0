"""Import the clusters that PyClone-VI found."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.clones.clusterings import COLUMNS, renumbered
from evocast.errors import InputError, examples
from evocast.formats.cohort.samples import read_samples
from evocast.formats.results.clusterings import read_pyclone_results
from evocast.toolkit.declaration import Example, Operation, Option, Section, tool
from evocast.toolkit.heterogeneity_parameters import CLUSTERING_OUTPUTS, write_clustering
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED_SAMPLES


@tool(
    "Import PyClone-VI results",
    Section.IMPORT,
    memory=800,
    operations=[Operation.FORMATTING],
    outputs=CLUSTERING_OUTPUTS,
    citations=[ABECASSIS],
    methods="The results of PyClone-VI were imported and compared with those of the other methods.",
    examples=[
        Example({"results": ["heterogeneity/pyclone.tsv"]}, {"clones.tsv": r"SIM-0001\t1\tSIM-0001\t0?\.?\d+\t"})
    ],
)
def import_clones(
    job: Job,
    results: Annotated[
        list[Path] | None,
        Option(
            "PyClone-VI results",
            "One file per patient, from its write-results-file command. "
            "Mutations are named as 17:7577539:G:A or P1:17:7577539:G:A.",
            sample="heterogeneity/pyclone.tsv",
        ),
    ] = None,
    samples: Annotated[Path | None, IMPORTED_SAMPLES] = None,
    inputs: Annotated[
        list[Path] | None,
        Option(
            "PyClone-VI inputs",
            "Give them, in the order of the results, only if the mutations' names do not give their positions.",
            advanced=True,
        ),
    ] = None,
) -> None:
    """Writes PyClone-VI's clusters as clones, numbered by decreasing CCF, for compare-clones, consensus-clones,
    clone-tree and clone-features. Its CCFs are kept as they are, so the first need not be 1.
    """
    if not results:
        job.skip("No results of PyClone-VI were given.")
        return write_clustering(job, pd.DataFrame(columns=COLUMNS))
    if inputs and len(inputs) != len(results):
        raise InputError(f"There are {len(results)} results and {len(inputs)} inputs. Give one input for each.")
    roster = read_samples(samples) if samples else None
    tables = [
        read_pyclone_results(path, inputs[number] if inputs else None, roster) for number, path in enumerate(results)
    ]
    patients = pd.Index([patient for table in tables for patient in table["patient"].unique()])
    if patients.has_duplicates:
        raise InputError(f"Two files describe {examples(patients[patients.duplicated()])}. Give one for each patient.")
    clustering = renumbered(pd.concat(tables, ignore_index=True))
    write_clustering(job, clustering[[*COLUMNS, "probability", "ccf_error"]].assign(ccf=clustering["clone_ccf"]))
