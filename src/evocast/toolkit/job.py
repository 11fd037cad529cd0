"""One run of a tool: where it writes, and the record of what it did."""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evocast import __version__
from evocast.errors import InputError
from evocast.formats.cohort.cbioportal import study_files
from evocast.formats.results.kinds import kind_written
from evocast.parallel import early_workers, reporting_to
from evocast.toolkit.declaration import FILE_KINDS, LIKE, OPTIONAL, SUMMARY, Kind, Option, Parameter, Renamed, Tool
from evocast.toolkit.publishing import FORCE, published

LINK_FOLDER = "evocast-input"
THREADS = "threads"  # a parameter that changes no result, so that a summary leaves it out
_LARGE_INPUTS = 80e6  # bytes, or half a million mutations

QUIET = Parameter("quiet", Kind.SWITCH, Option("Print no progress", "Warnings wait for the end.", advanced=True))


class NothingToDo(Exception):
    """Ends a tool that has nothing to work on. It is an error, or in an optional step leaves each output's `header`."""


@dataclass
class Job:
    tool: str
    folder: Path
    counts: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    stand_for: dict[str, Any] | None = None  # another tool's summary, to be written as this run's
    quiet: bool = False
    like: Path | None = None  # the model that this run is to match
    optional: bool = False  # a step of a workflow that may have nothing to work on
    wording: Callable[[str], str] = str  # puts a message into the words of the user's interface
    ending: ExitStack = field(default_factory=ExitStack)  # what lasts until the tool returns

    def count(self, unit: str, counts: Mapping[str, int]) -> None:
        """Record how many of `unit` (patients, mutations) came in, left for each reason, and went out."""
        self.counts.setdefault(unit, {}).update({reason: int(n) for reason, n in counts.items()})

    def warn(self, *messages: str) -> None:
        for message in (_without_links(self.wording(message)) for message in messages):
            self.warnings.append(message)
            self.progress(f"warning: {message}")

    def skip(self, reason: str) -> None:
        """Stop, as there is nothing to work on. Only a workflow's optional step goes on, and writes what it has."""
        if not self.optional:
            raise InputError(f"{reason} There is nothing to work on.")
        self.details["skipped"] = reason
        self.progress(f"skipped: {reason}")

    def start_workers(self, threads: int, *inputs: Path | None) -> None:
        """If the inputs are large, start the processes that will share the work before the inputs are read."""
        if sum(path.stat().st_size for path in inputs if path) > _LARGE_INPUTS:
            self.ending.enter_context(early_workers(threads))

    def progress(self, message: str) -> None:
        if not self.quiet:
            sys.stderr.write(f"evocast {self.tool}: {message}\n")  # one write, as steps may share the stream


def run_tool(tool: Tool, given: Mapping[str, Any], outdir: Path, wording: Callable[[str], str] = str) -> None:
    """Run a tool and publish its outputs, with `summary.json`, in `outdir`. `wording` rewords errors and warnings."""
    with tempfile.TemporaryDirectory() as links:
        arguments = {each.name: _linked(given.get(each.name, each.default), links) for each in tool.parameters}
        try:
            _run(tool, arguments, outdir, given.get(QUIET.name, False), given.get(FORCE.name, False), wording)
        except InputError as error:
            raise InputError(_without_links(wording(str(error)))) from None


def _linked(value: Any, folder: str) -> Any:
    """A renamed file becomes a link of that name, so that samples and messages are named after it."""
    if isinstance(value, Renamed):
        link = Path(tempfile.mkdtemp(dir=folder), LINK_FOLDER, value.name)
        link.parent.mkdir()
        link.symlink_to(value.path.resolve())
        return link
    if isinstance(value, dict):
        return {name: _linked(each, folder) for name, each in value.items()}
    return [_linked(each, folder) for each in value] if isinstance(value, list) else value


def _without_links(text: str) -> str:
    return re.sub(rf"{re.escape(tempfile.gettempdir())}/\w+/\w+/{LINK_FOLDER}/", "", text)


def _run(
    tool: Tool, arguments: Mapping[str, Any], outdir: Path, quiet: bool, force: bool, wording: Callable[[str], str]
) -> None:
    inputs = _input_files(tool, arguments)
    paths = [path for _, path in inputs]
    names = [output.file for output in tool.written(arguments)]
    with published(outdir, tool.name, names, paths, force) as folder, ThreadPoolExecutor(1) as background:
        checksums = background.map(_sha256, paths)
        if model := arguments.get(LIKE.name):
            from evocast.toolkit.reuse import reused_arguments

            checksums = iter(known := list(checksums))
            arguments = reused_arguments(
                tool, arguments, dict(zip((name for name, _ in inputs), known, strict=True)), model
            )
        job = Job(
            tool.name, folder, quiet=quiet, like=model, optional=bool(arguments.get(OPTIONAL.name)), wording=wording
        )
        own = {name: value for name, value in arguments.items() if name not in (LIKE.name, OPTIONAL.name)}
        try:
            with reporting_to(job.progress), job.ending:
                tool.function(job, **own)
        except NothingToDo as reason:
            job.skip(str(reason))
            for output in tool.results:
                (folder / output.file).write_text("\t".join(output.header) + "\n")
        parameters = {p.name: own[p.name] for p in tool.parameters if p.name in own and p.kind not in FILE_KINDS}
        parameters.pop(THREADS, None)
        summary = job.stand_for or {
            "tool": tool.name,
            "version": __version__,
            "parameters": parameters,
            "settings": [each.name for each in tool.parameters if each.name in parameters and not each.option.of_data],
            "seed": arguments.get("seed"),
            "inputs": [
                {"input": name, "file": path.name, "sha256": checksum}
                for (name, path), checksum in zip(inputs, checksums, strict=True)
            ],
            "counts": job.counts,
            "details": job.details,
            "warnings": job.warnings,
            "methods": {"order": tool.section, "text": _methods(tool, job.counts | parameters | job.details)},
        }
        summary["kinds"] = {
            output.file: kind_written(folder / output.file, output.kind.split())
            for output in tool.results
            if output.kind and output.file in names
        }
        (folder / SUMMARY.file).write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n")
    if quiet:
        sys.stderr.writelines(f"Warning: {message}\n" for message in job.warnings)


def _methods(tool: Tool, step: Mapping[str, Any]) -> str:
    if "skipped" in step:
        return ""
    return tool.methods.format_map(step) if isinstance(tool.methods, str) else tool.methods(step)


def _input_files(tool: Tool, arguments: Mapping[str, Any]) -> list[tuple[str, Path]]:
    files = []
    for parameter in tool.parameters:
        value = arguments[parameter.name]
        if isinstance(value, dict):
            files += [(f"{parameter.name}:{name}", path) for name, path in value.items()]
        elif parameter.kind in FILE_KINDS and value:
            files += [(parameter.name, path) for path in (value if isinstance(value, list) else [value])]
    return files


def _sha256(path: Path) -> str:
    if path.is_dir():
        return hashlib.sha256("".join(map(_sha256, study_files(path))).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
