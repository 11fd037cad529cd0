"""Runs a tool's declared examples, and checks their results. Run `python -m evocast.toolkit.examples TOOL ...`."""

import io
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from evocast import BUNDLE
from evocast.__main__ import execute
from evocast.errors import flag_of
from evocast.toolkit.declaration import FILE_KINDS, Example, Kind, Tool
from evocast.toolkit.registry import load_tool

_WRONG_FILE = "tree.nwk"


def all_examples(tool: Tool) -> list[Example]:
    """A tool's examples. If none fails, one is added in which the first file is of the wrong kind, and is named."""
    if any(example.error for example in tool.examples):
        return list(tool.examples)
    arguments = tool.examples[0].arguments
    first = next(each for each in tool.parameters if each.kind in FILE_KINDS and each.name in arguments)
    wrong = {Kind.FILE: _WRONG_FILE, Kind.FILES: [_WRONG_FILE], Kind.NAMED_FILES: {"wrong": _WRONG_FILE}}
    return [*tool.examples, Example({**arguments, first.name: wrong[first.kind]}, error=_WRONG_FILE)]


def example_arguments(tool: Tool, example: Example) -> dict[str, Any]:
    """With each file's whole path."""

    def found(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: found(file) for name, file in value.items()}
        return list(map(found, value)) if isinstance(value, list) else (BUNDLE / "test-data" / value).resolve()

    files = {parameter.name for parameter in tool.parameters if parameter.kind in FILE_KINDS}
    return {name: found(value) if name in files else value for name, value in example.arguments.items()}


def command_words(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        flag = flag_of(name)
        if isinstance(value, dict):
            yield from (f"{flag}={key}={path}" for key, path in value.items())
        elif isinstance(value, list):
            yield from (f"{flag}={each}" for each in value)
        elif value is not None:
            yield flag if value is True else f"{flag}={value}"


def unmet(example: Example, folder: Path) -> list[str]:
    """The outputs that lack their pattern."""
    texts = {file: (folder / file.replace("*", "0001")).read_text(encoding="utf-8") for file in example.expect}
    return [file for file, pattern in example.expect.items() if not re.search(pattern, texts[file])]


def run_examples(tool: Tool) -> None:
    for example in tool.examples:
        with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()) as log:
            code = execute([tool.name, *command_words(example_arguments(tool, example)), f"--outdir={folder}"])
            if code != (2 if example.error else 0) or unmet(example, Path(folder)):
                sys.exit(f"{tool.name} failed its example {example.arguments}\n{log.getvalue()}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        run_examples(load_tool(name))
