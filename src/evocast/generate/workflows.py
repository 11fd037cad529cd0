"""Reads a workflow's CWL, to offer its inputs as flags."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evocast import BUNDLE
from evocast.errors import InputError
from evocast.formats.cohort.cbioportal import pack_study
from evocast.generate.yaml_text import read_yaml
from evocast.parallel import default_threads
from evocast.toolkit.declaration import Kind, Option, Parameter, Renamed

_FOLDER = BUNDLE / "workflows"
CONSTANTS = ("run", "skip")  # inputs that only `condition_of` explains; they are not settings
_STUDY_INPUTS = ("study", "mutations", "clinical")
_KINDS = {
    "File": Kind.FILE,
    "File[]": Kind.FILES,
    "string": Kind.TEXT,
    "string[]": Kind.TEXTS,
    "int": Kind.INTEGER,
    "double": Kind.NUMBER,
    "boolean": Kind.SWITCH,
}


@dataclass(frozen=True)
class Workflow:
    path: Path
    description: str
    parameters: list[Parameter]

    @property
    def name(self) -> str:
        return self.path.stem

    def default(self, name: str) -> Any:
        return next(parameter.default for parameter in self.parameters if parameter.name == name)

    def jobs(self, given: Mapping[str, Any]) -> list[str]:
        """The tool of each job that runs with these inputs, in the order in which the steps are written."""
        tools, shards = [], given.get("shards") or 1
        for run, step in _tool_steps(self.path, {name for name, value in given.items() if value is not None}):
            if "scatter" not in step:
                tools.append(run.stem)
            elif shards > 1 or "shard" not in step["scatter"]:  # an unsplit screen has no shards
                tools += [run.stem] * shards
        return tools

    def files_among(self, outdir: Path) -> list[str]:
        """The files that a run would write at the top of `outdir`, and in the steps' folders that exist there."""
        outputs = read_yaml(self.path)["outputs"]
        names = [_file_of(self.path, name) for name, output in outputs.items() if output["type"] in ("File", "File?")]
        for run, step in _tool_steps(self.path):
            folder = step["in"].get("outdir", {}).get("default", run.stem)
            if "folder" in step["out"] and (outdir / folder).exists():
                names += [folder + file for file in re.findall(r"glob: \$\(inputs.outdir\)(/\S+)", run.read_text())]
        return names


def workflow_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*/*.cwl"))


def workflow_files() -> list[Path]:
    """Those of the workflows and of their parts."""
    return sorted(_FOLDER.resolve().rglob("*.cwl"))


def is_workflow(path: Path) -> bool:
    return path.is_relative_to(_FOLDER.resolve())


def load_workflow(name: str) -> Workflow:
    if name not in workflow_names():
        raise InputError(f"No workflow is named {name!r}. Choose from: {', '.join(workflow_names())}.")
    path = (_FOLDER / name / f"{name}.cwl").resolve()
    document = read_yaml(path)
    parameters = [_parameter(key, entry) for key, entry in document["inputs"].items() if key not in CONSTANTS]
    return Workflow(path, document["doc"], parameters)


def job_order(given: Mapping[str, Any], scratch: Path) -> dict[str, Any]:
    """Arguments as a CWL input object. Files go by URI, so that any name will do."""

    def convert(value: Any) -> Any:
        if isinstance(value, Renamed):
            return convert(value.path) | {"basename": value.name}
        if isinstance(value, Path) and value.is_dir():
            archive = scratch / hashlib.sha256(bytes(value.resolve())).hexdigest() / value.resolve().name
            archive.parent.mkdir(exist_ok=True)  # the same on every run, so that a run can resume
            pack_study(value.resolve(), archive)
            return convert(archive)
        if isinstance(value, Path):
            return {"class": "File", "location": value.absolute().as_uri()}
        if isinstance(value, dict):
            return [{"name": name, "file": convert(path)} for name, path in value.items()]
        return list(map(convert, value)) if isinstance(value, list) else value

    return {name: convert(value) for name, value in given.items()}


class Condition(NamedTuple):
    """A step runs only if one of these inputs of its workflow is given or, with `given` false, only if none is."""

    inputs: list[str]
    given: bool


WITH_SHARDS = Condition(["shards"], True)


def condition_of(step: Mapping[str, Any]) -> Condition | None:
    """CWL needs JavaScript to ask whether an input is null, so a step's `needed` finds out by counting.

    Its sources are n inputs, then `run` n times, then `skip`. Once the nulls are dropped, place n holds `skip` only if
    all n inputs were null.
    """
    if "when" not in step:
        return None
    sources = step["in"]["needed"]["source"]
    return Condition([name for name in sources if name not in CONSTANTS], sources[-1] == "skip")


def _tool_steps(path: Path, given: Set[str] | None = None) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each step that runs a tool, with its descriptor, through any subworkflows: all, or those that `given` needs."""
    for step in read_yaml(path)["steps"].values():
        run, condition = (path.parent / step["run"]).resolve(), condition_of(step)
        if given is not None and condition and condition.given == given.isdisjoint(condition.inputs):
            continue
        if not is_workflow(run):
            yield run, step
        elif given is None:
            yield from _tool_steps(run)
        else:
            links = {name: link for name, link in step["in"].items() if isinstance(link, str)}
            yield from _tool_steps(run, {name for name, link in links.items() if link in given})


def _file_of(path: Path, output: str) -> str:
    """The name of the file that is an output of a workflow, or of a tool."""
    if not is_workflow(path):
        return ".".join(output.rsplit("_", 1))
    step, _, inner = read_yaml(path)["outputs"][output]["outputSource"].partition("/")
    return _file_of((path.parent / read_yaml(path)["steps"][step]["run"]).resolve(), inner)


def _parameter(name: str, entry: Mapping[str, Any]) -> Parameter:
    kind, default = entry["type"], entry.get("default")
    optional = "default" in entry or str(kind).endswith("?")
    kind = _KINDS[kind.rstrip("?")] if isinstance(kind, str) else Kind.NAMED_FILES
    if name == "threads":
        default = default_threads()
    option = Option(
        entry["label"], entry.get("doc", ""), minimum=1 if name == "threads" else None, folder=name in _STUDY_INPUTS
    )
    return Parameter(name, kind, option, not optional, None if default == [] else default)
