"""Join the results of a step that ran on shards of a cohort."""

from pathlib import Path
from typing import Annotated

from evocast.clones.checks import check_cohort
from evocast.errors import InputError
from evocast.formats.results.clones import read_patients
from evocast.formats.results.models import read_summary
from evocast.formats.results.shards import merge_summaries, merge_tables
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import TAO

_LABELS = {
    "clones": "Clones",
    "assignments": "Clone of each mutation",
    "patients": "Status and purity of each patient",
    "trees": "Clone trees",
    "features": "Features",
}
_KINDS = {"assignments": "assignments"}

# A workflow cannot pass on an output that may be absent, so these are written with a header alone if not given.
_ALWAYS = ("clones", "assignments", "patients")


def _parts(name: str) -> Option:
    return Option(_LABELS[name], f"The {name}.tsv of every shard.")


@tool(
    "Merge shards",
    Section.UTILITIES,
    memory=600,
    operations=[Operation.AGGREGATION],
    outputs=[
        Output(f"{name}.tsv", label, only_for=None if name in _ALWAYS else name, kind=_KINDS.get(name, ""))
        for name, label in _LABELS.items()
    ],
    citations=[TAO],
    examples=[Example({"clones": ["clones/clones.tsv"]}, {"clones.tsv": r"SIM-0060\t1\t"})],
)
def merge_shards(
    job: Job,
    clones: Annotated[list[Path] | None, _parts("clones")] = None,
    assignments: Annotated[list[Path] | None, _parts("assignments")] = None,
    patients: Annotated[list[Path] | None, _parts("patients")] = None,
    trees: Annotated[list[Path] | None, _parts("trees")] = None,
    features: Annotated[list[Path] | None, _parts("features")] = None,
    summaries: Annotated[
        list[Path] | None,
        Option(
            "Summaries", "The summary of every shard. Their sum becomes this run's summary, for the report.", "json"
        ),
    ] = None,
) -> None:
    """Writes each kind of table that it is given, in the order of the patients. A patient must be in one shard only.

    It makes the checks of a whole cohort that cluster-clones cannot make on a shard, such as whether the reads
    contradict most purities.
    """
    given = {
        name: paths
        for name, paths in zip(_LABELS, (clones, assignments, patients, trees, features), strict=True)
        if paths
    }
    if not given:
        raise InputError(f"Give the shards' tables: any of {', '.join('--' + name for name in _LABELS)}.")
    if len({len(paths) for paths in [*given.values(), *filter(None, [summaries])]}) > 1:
        raise InputError("Each kind of table needs one file from every shard, but their numbers differ.")
    for name in _ALWAYS:
        (job.folder / f"{name}.tsv").write_text("patient\n")
    for name, paths in given.items():
        merge_tables(paths, job.folder / f"{name}.tsv")
    if patients:
        check_cohort(read_patients(job.folder / "patients.tsv"))
    if summaries:
        job.stand_for = merge_summaries([read_summary(path) for path in summaries])
