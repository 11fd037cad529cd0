"""Parses a command line against declared parameters."""

import argparse
import math
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from evocast.errors import InputError
from evocast.toolkit.declaration import REPEATED_KINDS, Kind, Parameter, Renamed

_METAVARS = {
    Kind.FILE: "FILE",
    Kind.FILES: "FILE",
    Kind.NAMED_FILES: "NAME=FILE",
    Kind.NAMES: "A,B",
    Kind.INTEGER: "N",
    Kind.NUMBER: "X",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


class _Once(argparse.Action):
    """Refuses a second value, which would silently replace the first."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        if hasattr(namespace, self.dest):
            parser.error(f"{option_string} was given twice, and takes one value")
        setattr(namespace, self.dest, values)


def parse_arguments(
    command: str, description: str, parameters: Sequence[Parameter], argv: Sequence[str], outdir: str = ""
) -> tuple[dict[str, Any], Path]:
    """The arguments that were given, by parameter name, and the output folder."""
    parser = _Parser(
        prog=f"evocast {command}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    advanced = parser.add_argument_group("advanced options")
    for parameter in parameters:
        (advanced if parameter.option.advanced else parser).add_argument(parameter.flag, **_settings(parameter))
    parser.add_argument(
        "--outdir",
        metavar="DIR",
        required=not outdir,
        default=outdir,
        help="Folder for the results." + (f" [default: {outdir}]" if outdir else ""),
    )
    given = vars(parser.parse_args(argv))
    for parameter in parameters:
        if parameter.kind is Kind.NAMED_FILES and parameter.name in given:
            names = [name.casefold() for name, _ in given[parameter.name]]
            if len(set(names)) < len(names):
                parser.error(f"{parameter.flag} uses the name {max(names, key=names.count)!r} twice")
            given[parameter.name] = dict(given[parameter.name])
    return given, Path(given.pop("outdir"))


def _settings(parameter: Parameter) -> dict[str, Any]:
    help_text = parameter.description
    if parameter.kind is Kind.SWITCH:
        return {"action": "store_true", "help": help_text.replace("%", "%%")}
    if parameter.kind in REPEATED_KINDS:
        help_text += " May be repeated."
    if parameter.written_default is not None:
        help_text += f" [default: {parameter.written_default}]"
    choices = list(parameter.option.choices) or None
    return {
        "action": "extend" if parameter.kind is Kind.FILES else "append" if parameter.kind in REPEATED_KINDS else _Once,
        "nargs": "+" if parameter.kind is Kind.FILES else None,
        "type": _converter(parameter),
        "choices": choices,
        "metavar": None if choices else _METAVARS.get(parameter.kind, "TEXT"),
        "required": parameter.required,
        "help": help_text.replace("%", "%%"),
    }


def _converter(parameter: Parameter) -> Callable[[str], Any]:
    match parameter.kind:
        case Kind.FILE | Kind.FILES:
            return lambda text: _file_or_renamed(text, parameter.option.folder)
        case Kind.NAMED_FILES:
            return _named_file
        case Kind.NAMES:
            return lambda text: tuple(name.strip() for name in text.split(",") if name.strip())
        case Kind.INTEGER | Kind.NUMBER:
            return lambda text: _number(text, parameter)
    return str


def _file_or_renamed(text: str, folder: bool) -> Path | Renamed:
    if folder and os.path.isdir(text):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return Path(text)
    for equals in () if os.path.exists(text) else re.finditer("=", text):  # noqa: PTH110
        if equals.start() and os.path.isfile(text[equals.end() :]):  # noqa: PTH113
            name = text[: equals.start()].replace("/", "_").encode()[:200].decode(errors="ignore")
            return Renamed(name if name.strip(".") else "_", Path(text[equals.end() :]))
    return _file(text)


def _file(text: str) -> Path:
    path = Path(text)
    if not path.is_file():
        cause = "is not a plain file" if path.exists() else "does not exist"
        raise argparse.ArgumentTypeError(f"{text} {cause}")
    return path


def _named_file(text: str) -> tuple[str, Path | Renamed]:
    name, equals, file = text.partition("=")
    if not equals or not re.fullmatch(r"\w[\w .-]*", name):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not NAME=FILE, with a name of letters, digits, spaces, '.', '_' or '-'"
        )
    return name, _file_or_renamed(file, folder=False)


def _number(text: str, parameter: Parameter) -> float:
    try:
        value = int(text) if parameter.kind is Kind.INTEGER else float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        whole = "whole " if parameter.kind is Kind.INTEGER else ""
        raise argparse.ArgumentTypeError(f"{text!r} is not a {whole}number")
    low, high = parameter.option.minimum, parameter.option.maximum
    if low is not None and value < low:
        raise argparse.ArgumentTypeError(f"{text} is below the minimum, {low}")
    if high is not None and value > high:
        raise argparse.ArgumentTypeError(f"{text} is above the maximum, {high}")
    return value
