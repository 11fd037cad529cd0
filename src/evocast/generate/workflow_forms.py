"""What a workflow shows in Galaxy: its card, the fields of its form and its results, from `workflows/galaxy.yml`."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from evocast import BUNDLE
from evocast.generate.flattening import Flat, FromInput, FromStep
from evocast.generate.workflows import Workflow
from evocast.generate.yaml_text import read_yaml
from evocast.toolkit.declaration import Parameter

_FILE = "workflows/galaxy.yml"


class Result(NamedTuple):
    """An output of a workflow: its name in the history, and whether it is in sight there."""

    label: str
    visible: bool


@dataclass(frozen=True)
class Presentation:
    """A workflow's face in Galaxy. The head of `workflows/galaxy.yml` describes each part."""

    card: str
    prefix: str
    fields: dict[str, Parameter]
    results: dict[FromStep, Result]
    tab: list[FromStep]


def presentation(workflow: Workflow, flat: Flat) -> Presentation:
    """The workflow's entry, joined to its CWL inputs and outputs."""
    document = read_yaml(BUNDLE / _FILE)
    entry = document["workflows"][workflow.name]
    inputs = {parameter.name: parameter for parameter in workflow.parameters}
    if unknown := [name for name in entry["form"] if name not in inputs]:
        raise ValueError(f"{_FILE}: {workflow.name} has no input named {', '.join(unknown)}")
    fields = {}
    for name in entry["form"]:
        words = document["fields"].get(name, {}) | entry.get("fields", {}).get(name, {})
        option = replace(inputs[name].option, datatypes=_datatypes(flat, name), **words)
        fields[name] = replace(inputs[name], option=option, required=name in entry["required"])

    prefix = entry["prefix"]
    report = document["report"] if "report" in flat.steps else {"results": {}, "tab": []}
    visible = report["results"] | entry["results"]
    results = {_source(flat, place): Result(f"{prefix}: {name}", True) for place, name in visible.items()}
    tab = [_source(flat, place) for place in report["tab"]]
    files = [name for name, output in read_yaml(workflow.path)["outputs"].items() if output["type"] == "File"]
    for source in [*tab, *(flat.outputs[name][0] for name in files)]:
        if isinstance(source, FromStep):
            results.setdefault(source, Result(f"{prefix}: {source.output.label}", False))
    return Presentation(entry["card"], prefix, fields, results, tab)


def summaries() -> dict[str, str]:
    """A sentence on each workflow, by its name, in the order in which to offer them."""
    return {name: entry["summary"] for name, entry in read_yaml(BUNDLE / _FILE)["workflows"].items()}


def _datatypes(flat: Flat, name: str) -> str:
    """Those of the first tool's field that the input reaches."""
    return next(
        field.option.datatypes
        for step in flat.steps.values()
        for field in step.tool.parameters
        if FromInput(name) in step.inputs.get(field.name, ())
    )


def _source(flat: Flat, place: str) -> FromStep:
    step, _, file = place.partition("/")
    for output in flat.steps[step].tool.outputs:
        if output.file == file:
            return FromStep(step, output, False)
    raise ValueError(f"{_FILE}: the step {step} writes no {file}")
