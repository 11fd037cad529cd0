"""Split the screening of signatures into shards, to spread it over a cluster."""

from typing import Annotated

import pandas as pd

from evocast.errors import InputError
from evocast.formats.tables.writing import write_table
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import MILANESE

_MOST_SHARDS = 9999


@tool(
    "Split screen",
    Section.UTILITIES,
    memory=300,
    operations=[Operation.SPLITTING],
    outputs=[Output("shard-*.tsv", "Shards of the screen")],
    citations=[MILANESE],
    examples=[
        Example({"shards": 2}, {"shard-*.tsv": r"shard\tshards\n1\t2\n"}),
        Example({"shards": 10_000}, error="at most 9,999"),
    ],
)
def split_screen(
    job: Job,
    shards: Annotated[int, Option("Number of shards", "Each becomes a job of its own.", minimum=1)] = 1,
) -> None:
    """Run screen-signatures once with each file as --shard, then once with all their screened.tsv as --screened.
    The results are the same for any number. One shard needs no file, as the last run does whatever is left.
    """
    if shards > _MOST_SHARDS:
        raise InputError(f"--shards may be at most {_MOST_SHARDS:,}, because the files are numbered with four digits.")
    for number in range(1, shards + 1) if shards > 1 else ():
        write_table(job.folder / f"shard-{number:04}.tsv", pd.DataFrame({"shard": [number], "shards": [shards]}))
    job.details["shards"] = shards
