"""Whether new patients' features were made as a model's were: with the same settings, and from the same references."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evocast.data.model_file import ModelFile
from evocast.errors import flag_of

Step = Mapping[str, Any]  # a run's summary

# The names of the file inputs that hold a cohort's own data, or an earlier step's results for it. Any other file input
# is a reference, and must be the very file that the model was trained with.
COHORT_FILES = frozenset(
    {
        *("mutations", "germline", "segments", "purity", "svs", "study", "sample_sheet", "panels", "contexts"),
        *("clinical", "matrix", "features", "outcome", "expression", "cohort", "copy_number", "copy_number_expression"),
        *("samples", "clones", "assignments", "trees", "sv_trees", "positions", "results", "imported", "inputs"),
        *("ssm", "params", "other_mutations", "other_samples", "other_segments"),
        "scores",  # of the cohort's own variants
        "reference",  # the genome of the cohort's own build
        "like",
    }
)
# The same, where a name means something else in other tools.
COHORT_FILES_BY_TOOL = {
    "import-matrix": {"gene_map"},  # the probes of the cohort's own platform
    "geneset-scores": {"gene_map"},
    "propagate": {"genes"},  # the model itself carries these, and its list is used
}
# Covariates are checked by their values, and the genes that build-network chose travel in the model.
_NOT_COMPARED = ("import-clinical", "build-network")


def is_reference(tool: str, name: str) -> bool:
    """Whether a tool's file input must be the same for new patients as in training."""
    name = name.partition(":")[0]
    return name not in COHORT_FILES and name not in COHORT_FILES_BY_TOOL.get(tool, ())


def other_references(model: ModelFile, tool: str, checksums: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each reference of a step that differs from the model's, with the file that it was in training, if any.

    `checksums` has those of the step's file inputs, by name.
    """
    step = model.step(tool) or {"inputs": []}
    stored = {entry["input"]: entry for entry in step["inputs"]}
    # A workflow may by now hand a file to more of its steps than it did when the model was trained.
    elsewhere = {(entry["input"], entry["sha256"]) for each in model.steps for entry in each["inputs"]}
    for name in sorted(name for name in {*stored, *checksums} if is_reference(tool, name)):
        if name in stored and checksums.get(name) != stored[name]["sha256"]:
            yield name, f"{stored[name]['file']} (SHA-256 {stored[name]['sha256'][:12]})"
        elif name not in stored and (name, checksums[name]) not in elsewhere:
            yield name, None


def differences(model: ModelFile, steps: Iterable[Step]) -> Iterator[str]:
    """In words, each way in which the steps behind new patients' features differ from the model's."""
    for step in steps:
        tool = step["tool"]
        if model.step(tool) is None or tool in _NOT_COMPARED:
            continue
        checksums = {entry["input"]: entry["sha256"] for entry in step["inputs"]}
        for name, then in other_references(model, tool, checksums):
            yield f"{tool} had {then or 'no file'} as its {flag_of(name)} in training"
        trained = next(each["parameters"] for each in model.steps if each["tool"] == tool)
        for name in step.get("settings", ()):
            if name in trained and trained[name] != step["parameters"][name]:
                yield f"{tool} had {flag_of(name)} {trained[name]} in training, and {step['parameters'][name]} here"


def feature_steps(model: ModelFile) -> list[str]:
    """The recorded steps whose settings and references shaped the model's features."""
    steps = (step["tool"] for step in model.steps if "skipped" not in step["details"])
    return [tool for tool in steps if tool not in _NOT_COMPARED]


def all_compared(model: ModelFile, steps: Sequence[Step]) -> bool:
    """Whether `differences` can vouch for every step behind the model's features."""
    compared = {step["tool"] for step in steps if "settings" in step}
    return bool(feature_steps(model)) and compared.issuperset(feature_steps(model))
