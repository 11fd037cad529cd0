"""Flattens a CWL workflow to its tools and what feeds them. Takes the subset of CWL that evocast uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evocast.generate.workflows import CONSTANTS, WITH_SHARDS, condition_of, is_workflow
from evocast.generate.yaml_text import read_yaml
from evocast.toolkit.declaration import Output, Tool
from evocast.toolkit.registry import load_tool

_SPLIT = "split-screen"  # it and the jobs it feeds only do a later step's work ahead of it, so they can be left out


class FromInput(NamedTuple):
    name: str


class FromStep(NamedTuple):
    step: str
    output: Output
    named: bool  # as a {name, file} record


class Constant(NamedTuple):
    value: Any


Source = FromInput | FromStep | Constant


@dataclass
class Step:
    tool: Tool
    inputs: dict[str, list[Source]]
    only_with: list[Source]  # it has work only if one of these is given; if there are none, it always has

    @property
    def feeders(self) -> set[str]:
        """The steps whose outputs this one reads."""
        return {source.step for sources in self.inputs.values() for source in sources if isinstance(source, FromStep)}


@dataclass
class Flat:
    """The steps of a run without shards. Steps come after those that feed them."""

    steps: dict[str, Step] = field(default_factory=dict)
    outputs: dict[str, list[Source]] = field(default_factory=dict)

    def depths(self) -> dict[str, int]:
        """The longest chain of steps that leads to each."""
        depths: dict[str, int] = {}
        for name, step in self.steps.items():
            depths[name] = 1 + max((depths[feeder] for feeder in step.feeders), default=-1)
        return depths


def flatten(path: Path) -> Flat:
    flat = Flat()
    settings = [name for name in read_yaml(path)["inputs"] if name not in CONSTANTS]
    flat.outputs = _add_steps(path, {name: [FromInput(name)] for name in settings}, flat, [])
    return flat


def _add_steps(
    path: Path, given: Mapping[str, list[Source]], flat: Flat, only_with: list[Source]
) -> dict[str, list[Source]]:
    document = read_yaml(path)
    known = {name: given.get(name, []) for name in document["inputs"]}

    def resolve(link: Any) -> list[Source]:
        if isinstance(link, dict):
            link = {key: value for key, value in link.items() if (key, value) != ("valueFrom", "$(self)")}
            _refuse_others(path, link, {"source", "linkMerge", "pickValue", "default"})
            return resolve(link["source"]) if "source" in link else [Constant(link["default"])]
        return [source for each in link for source in resolve(each)] if isinstance(link, list) else known[link]

    for name, step in document["steps"].items():
        _refuse_others(path, step, {"run", "in", "out", "when", "scatter"})
        run, condition = (path.parent / step["run"]).resolve(), condition_of(step)
        inputs = {key: resolve(link) for key, link in step["in"].items() if key != "needed"}
        sources = {step["in"][key].partition("/")[0] for key in step.get("scatter", ())}
        scattered_over = {Path(document["steps"].get(each, {}).get("run", "")).stem for each in sources}
        needs = resolve(condition.inputs) if condition and condition.given else only_with
        if _SPLIT in (run.stem, *scattered_over) or condition == WITH_SHARDS:
            outputs: dict[str, list[Source]] = {key: [] for key in step["out"]}
        elif is_workflow(run):
            outputs = _add_steps(run, inputs, flat, needs)
        else:
            if name in flat.steps or scattered_over:
                raise ValueError(f"{path}: the step {name} repeats a name, or is scattered over something but shards")
            flat.steps[name] = Step(load_tool(run.stem), inputs, needs)
            outputs = _outputs(name, flat.steps[name].tool)
        known |= {f"{name}/{key}": outputs[key] for key in step["out"]}
    return {name: resolve(output["outputSource"]) for name, output in document["outputs"].items()}


def _outputs(name: str, tool: Tool) -> dict[str, list[Source]]:
    outputs: dict[str, list[Source]] = {"folder": []}
    outputs["for_report"] = [FromStep(name, output, False) for output in tool.reported]
    for output in tool.outputs:
        outputs[output.name] = [FromStep(name, output, False)]
        outputs[f"named_{output.name}"] = [FromStep(name, output, True)]
    return outputs


def _refuse_others(path: Path, entry: Mapping[str, Any], allowed: set[str]) -> None:
    if others := entry.keys() - allowed:
        raise ValueError(f"{path}: {', '.join(sorted(others))} cannot be converted to Galaxy")
