"""`evocast demo`: the prognosis workflow on a simulated cohort."""

import csv
from collections.abc import Sequence
from pathlib import Path

from evocast.commands.run import CONTAINER, run_workflow
from evocast.generate.workflows import load_workflow
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.job import run_tool
from evocast.toolkit.publishing import FORCE, refuse_replacing
from evocast.toolkit.registry import load_tool

DEMO_FILES = {
    "mutations": "mutations.maf",
    **{name: f"{name}.tsv" for name in ("clinical", "segments", "purity", "network")},
    "alignments": "alignments.fa",
    "tree": "tree.nwk",
    "gene_sets": "gene_sets.gmt",
}
DEMO_SEED = 2  # with the default seed, the fraction of genome altered is associated with survival by chance
# By feature set: its name for readers, and the effect on survival that is planted in it.
_PLANTED = {
    "clinical": ("Clinical covariates", "age and stage"),
    "drivers": ("Drivers", "a mutation in TP53"),
    "clones": ("Clones and trees", "a high fraction of subclonal mutations"),
    "pathways": ("Pathways", "mutations in one network module"),
    "mutations": ("Mutation counts", "none"),
}
_NOTE = (
    "Every patient here is simulated. Survival was made to depend on age, stage, a mutation in TP53, the fraction of "
    "subclonal mutations and mutations in one network module, but not on the number of mutations."
)


def demo_command(argv: Sequence[str]) -> int:
    description = "Simulates a cohort with planted effects, and runs the prognosis workflow on it."
    options, outdir = parse_arguments("demo", description, [CONTAINER, FORCE], argv, outdir="evocast-demo")
    cohort = outdir / "simulated"
    workflow = load_workflow("prognosis")
    refuse_replacing(outdir, "run prognosis", workflow.files_among(outdir), force=options.get(FORCE.name, False))
    print(f"Simulating a cohort in {cohort}. None of its patients is real.", flush=True)
    run_tool(load_tool("simulate"), options | {"seed": DEMO_SEED}, cohort)
    given = {
        **{name: cohort / file for name, file in DEMO_FILES.items()},
        **{name: [cohort / DEMO_FILES[name]] for name in ("mutations", "segments")},
        "time": "os_days",
        "event": "os_status",
        "covariates": "age,stage,sex",
        "title": "Demo on a simulated cohort",
        "note": _NOTE,
    }
    code = run_workflow(workflow, given | options, outdir)
    if code == 0:
        print(f"\n{'Features':<21}{'Planted effect':<40}C-index (95% interval; 0.5 is chance)")
        for row in _rows(outdir / "performance.tsv"):
            if row["feature_set"] in _PLANTED:
                name, effect = _PLANTED[row["feature_set"]]
                print(f"{name:<21}{effect:<40}{_c_index(row)}")
        print("\nAssociation with survival, adjusted for the covariates and for the groups above:")
        for row in _rows(outdir / "answers.tsv"):
            print(f"{row['question'].replace('_', ' '):<18}{row['verdict']}")
    return code


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def _c_index(row: dict[str, str]) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*(float(row[name]) for name in ("c_index", "lower", "upper")))
