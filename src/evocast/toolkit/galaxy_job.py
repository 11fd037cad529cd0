"""`evocast in-galaxy TOOL ...`: a tool as its Galaxy wrapper runs it, with inputs and messages as the form has them."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from evocast.errors import InputError
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.reading import read_header, split_line
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.declaration import Kind, Option, Parameter, Renamed, Tool
from evocast.toolkit.earlier_results import COHORT, EarlierResults, sources_of, written_item
from evocast.toolkit.galaxy_words import GalaxyWords
from evocast.toolkit.job import LINK_FOLDER, QUIET, run_tool
from evocast.toolkit.registry import load_tool

EARLIER = Parameter("earlier", Kind.TEXTS, Option("The extra files of an item that carries earlier results"))
HAND_ON = Parameter("hand_on", Kind.TEXT, Option("The folder for the extra files of the item that this run writes"))
MADE_BY = Parameter("made_by", Kind.TEXTS, Option("PARAMETER=TOOL_ID/FILE: the job that wrote a chosen dataset"))
NUMBERED = Parameter("numbered", Kind.SWITCH, Option("The columns were chosen from lists, which give their numbers"))
METADATA_FILE = "columns.json"
_MOST_COLUMN_NAMES = 1000  # Galaxy keeps them in its database, and the heat of a network has a column per gene

_words = cache(GalaxyWords.of_wrappers)


def run_in_galaxy(argv: Sequence[str]) -> int:
    """Run a tool, and return the exit code. A history item shows only 255 characters, so an error has no prefix."""
    tool = load_tool(argv[0])
    given: dict[str, Any] = {}

    def in_galaxy_words(text: str) -> str:
        return _words().translate(text, tool.name, _users_texts(given))

    try:
        parameters = [replace(parameter, required=False) for parameter in tool.parameters]
        given, outdir = parse_arguments(tool.name, "", [*parameters, EARLIER, HAND_ON, MADE_BY, NUMBERED], argv[1:])
        _refuse_wrong_tables(tool, given)
        earlier = EarlierResults.read(map(Path, given.get(EARLIER.name, ())))
        earlier.forget(tool.name)
        arguments = _with_earlier_results(tool, given, earlier) | _column_names(tool, given)
        _require_inputs(tool, arguments, earlier)
    except InputError as error:
        return _fail(in_galaxy_words(str(error).partition(" See 'evocast ")[0]))
    try:
        run_tool(tool, arguments | {QUIET.name: True}, outdir, in_galaxy_words)
    except InputError as error:
        return _fail(str(error))
    if EARLIER.name in given and (lacking := [name for name in sources_of(tool) if name not in earlier.steps]):
        labels = ", ".join(f'"{_words().tools[name].label}"' for name in lacking)
        sys.stderr.write(f"This run went without the results of {labels}. To use those, run these tools first.\n")
    if HAND_ON.name in given and (item := written_item(tool)):
        earlier.add(tool, outdir)
        earlier.write(outdir / item.file, Path(given[HAND_ON.name]))
    Path(METADATA_FILE).write_text(json.dumps(_metadata(tool, outdir)))
    return 0


def _fail(message: str) -> int:
    sys.stderr.write(f"{message}\n")
    return 2


def _users_texts(value: Any) -> Iterator[str]:
    """The texts that were typed, and the names of the datasets as messages hold them."""
    if isinstance(value, Renamed):
        yield f"{LINK_FOLDER}/{value.name}"
    elif isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _users_texts(each)


def _refuse_wrong_tables(tool: Tool, given: Mapping[str, Any]) -> None:
    """Many results share their first columns, so a reader might take one for another. Galaxy knows which it is."""
    parameters = {parameter.name: parameter for parameter in tool.parameters}
    for statement in given.get(MADE_BY.name, ()):
        name, _, origin = statement.partition("=")
        takes, file = parameters[name].option.takes, PurePath(origin).name
        ours = re.search(r"\bevocast_(\w+)", origin.removesuffix(file))
        # What `simulate` writes stands for a user's own files.
        if ours and ours[1] != "simulate" and file not in (PurePath(source).name for source in takes):
            writer, _, wanted = takes[-1].partition("/")
            raise InputError(
                f"{given[name].name!r} is the wrong table for {parameters[name].flag}. Choose the {wanted} of {writer}."
            )


def _with_earlier_results(tool: Tool, given: Mapping[str, Any], earlier: EarlierResults) -> dict[str, Any]:
    """Files that the user adds to a list follow the earlier results, and replace those of the same name."""
    arguments = dict(given)
    for parameter in tool.parameters:
        if not (taken := earlier.value(parameter)):
            continue
        if parameter.kind is Kind.NAMED_FILES:
            taken |= given.get(parameter.name, {})
        elif parameter.kind is Kind.FILES:
            taken += given.get(parameter.name, [])
        arguments[parameter.name] = taken
    return arguments


def _require_inputs(tool: Tool, arguments: Mapping[str, Any], earlier: EarlierResults) -> None:
    for parameter in tool.parameters:
        if not parameter.required or parameter.name in arguments:
            continue
        if not (earlier.steps and parameter.option.takes):
            raise InputError(f"{parameter.flag} is required. {parameter.option.help}")
        writer, _, file = parameter.option.takes[-1].partition("/")
        raise InputError(f'Run {writer} first: the chosen "{COHORT.label}" lacks the {file} of {writer}.')


def _column_names(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """The names of the columns that were chosen from lists.

    Galaxy labels a list with the cells of the table's first line. If that line is a comment, as in cBioPortal's
    tables, the column is the one below the chosen cell.
    """
    if not tool.columns or NUMBERED.name not in given or tool.columns.table not in given:
        return {}
    from evocast.formats.clinical.table import PATIENT_COLUMNS  # other tools' images may lack its libraries

    table_name, table = given[tool.columns.table]
    header = read_header(table, {"patient": PATIENT_COLUMNS})
    labels = split_line(next(text_lines(table)), header.separator)

    def name_of(number: str) -> str:
        place = int(number) - 1
        if place < len(labels) and labels[place] in header.names:
            return labels[place]
        if place >= len(header.names):
            raise InputError(f"The header of {table_name!r} has no column {number}.")
        return header.names[place]

    chosen = {name: given[name] for name in tool.columns.listed if name in given}
    return {
        name: name_of(numbers) if isinstance(numbers, str) else tuple(map(name_of, numbers))
        for name, numbers in chosen.items()
    }


def _metadata(tool: Tool, outdir: Path) -> dict[str, Any]:
    """The column names of each table, for Galaxy. They depend on the inputs, so the wrapper cannot state them."""
    described = {}
    for output in tool.outputs:
        if output.datatype == "tabular" and output.has_header and (outdir / output.file).is_file():
            with (outdir / output.file).open(encoding="utf-8") as file:
                names = split_line(file.readline(), "\t")
            if len(names) <= _MOST_COLUMN_NAMES:
                described[output.name] = {"metadata": {"column_names": names, "comment_lines": 1}}
    return described
