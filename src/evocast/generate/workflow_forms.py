"""What a workflow shows in Galaxy: its card, the fields of its form and its results, from `workflows/galaxy.yml`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from evocast import BUNDLE
from evocast.generate.flattening import Flat, FromStep, flatten
from evocast.generate.workflows import Workflow, load_workflow
from evocast.generate.yaml_text import read_yaml
from evocast.toolkit.declaration import Parameter

_FILE = "workflows/galaxy.yml"


class Result(NamedTuple):
    """An output of a workflow: its name in the history, and whether it is in sight there."""

    label: str
    visible: bool


@dataclass(frozen=True)
class Presentation:
    """A workflow as Galaxy shows it. The head of `workflows/galaxy.yml` describes each part."""

    workflow: Workflow
    flat: Flat
    path: Path  # of its .ga file
    name: str
    card: str
    summary: str
    prefix: str
    fields: dict[str, Parameter]
    collections: set[str]  # the fields that take one
    results: dict[FromStep, Result]
    tab: list[FromStep]


def presentations() -> list[Presentation]:
    """Every Galaxy workflow, in the order in which to offer them."""
    document = read_yaml(BUNDLE / _FILE)
    return [_presentation(stem, entry, document) for stem, entry in document["workflows"].items()]


def _presentation(stem: str, entry: dict[str, Any], document: dict[str, Any]) -> Presentation:
    workflow = load_workflow(entry.get("copy_of", stem))
    flat, cwl = flatten(workflow.path), read_yaml(workflow.path)
    inputs = {parameter.name: parameter for parameter in workflow.parameters}
    if unknown := [name for name in entry["form"] if name not in inputs]:
        raise ValueError(f"{_FILE}: {workflow.name} has no input named {', '.join(unknown)}")
    collections = document["collections"] if "copy_of" in entry else {}
    fields = {}
    for name in entry["form"]:
        words = document["fields"].get(name, {}) | entry.get("fields", {}).get(name, {}) | collections.get(name, {})
        option = replace(inputs[name].option, **words)
        fields[name] = replace(inputs[name], option=option, required=name in entry["required"])

    prefix = entry["prefix"]
    report = document["report"] if "report" in flat.steps else {"results": {}, "tab": []}
    visible = report["results"] | entry["results"]
    results = {_source(flat, place): Result(f"{prefix}: {name}", True) for place, name in visible.items()}
    tab = [_source(flat, place) for place in report["tab"]]
    files = [flat.outputs[name][0] for name, output in cwl["outputs"].items() if output["type"] == "File"]
    for source in [*tab, *files]:
        if isinstance(source, FromStep) and (source in tab or expected_file(workflow, source).exists()):
            results.setdefault(source, Result(f"{prefix}: {source.output.label}", False))
    return Presentation(
        workflow=workflow,
        flat=flat,
        path=workflow.path.with_name(f"{stem}.ga"),
        name=entry.get("name", cwl["label"]),
        card=entry["card"],
        summary=entry["summary"],
        prefix=prefix,
        fields=fields,
        collections=collections.keys() & fields.keys(),
        results=results,
        tab=tab,
    )


def expected_file(workflow: Workflow, source: FromStep) -> Path:
    """Where a workflow's tests keep what they expect of a result, if they check it."""
    return workflow.path.parent / "expected" / f"{source.step}.{source.output.file}"


def _source(flat: Flat, place: str) -> FromStep:
    step, _, file = place.partition("/")
    for output in flat.steps[step].tool.outputs:
        if output.file == file:
            return FromStep(step, output, False)
    raise ValueError(f"{_FILE}: the step {step} writes no {file}")
