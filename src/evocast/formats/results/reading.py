"""Reads the results that a report is given: tables by their kind, and the summaries of the steps."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.results.clones import read_assignments
from evocast.formats.results.kinds import KINDS
from evocast.formats.results.models import read_summary
from evocast.formats.results.trees import read_trees
from evocast.formats.tables.cells import unprotected
from evocast.formats.tables.files import open_input
from evocast.formats.tables.reading import Header, read_batches, read_columns, read_header


@dataclass(frozen=True)
class Assignments:
    """An assignments.tsv. It can have millions of rows, and a report draws those of a few patients."""

    path: Path

    def of(self, patients: Collection[str]) -> pd.DataFrame:
        return read_assignments(self.path, patients=patients)


# These tables are also inputs of other tools, and have readers that check them.
_READERS: dict[str, Callable[[Path], Any]] = {"trees": read_trees, "sv_trees": read_trees, "assignments": Assignments}


class Steps(dict[str, dict[str, Any]]):
    """The summaries of a run's steps, by tool."""

    def facts(self, *tools: str) -> dict[str, Any]:
        """The counts, parameters and details of the first of these tools that ran. Empty if none did."""
        for tool in tools:
            if tool in self and "skipped" not in self[tool]["details"]:
                return self[tool]["counts"] | self[tool]["parameters"] | self[tool]["details"]
        return {}


@dataclass
class Results:
    tables: dict[str, pd.DataFrame | Assignments] = field(default_factory=dict)  # by kind
    empty: set[str] = field(default_factory=set)  # the kinds that were given with a header alone
    steps: Steps = field(default_factory=Steps)


def read_results(files: Iterable[tuple[str, Path]], fingerprint: Callable[[Path], str]) -> Results:
    """Read summaries, and tables of the declared kinds.

    Parameters
    ----------
    files : each file, with the name that the user gave it.
    fingerprint : the function by which a summary records the files that its step wrote.

    Returns
    -------
    The tables and summaries. A table is of the kind that its step's summary records for it. Without that summary,
    the name that it was given, or else its file name, must tell its kind.
    """
    results, tables = Results(), []
    for name, path in files:
        with open_input(path) as file:
            is_json = file.read(1) == "{"
        if not is_json:
            tables.append((name, path))
        elif (summary := read_summary(path)) != results.steps.setdefault(summary["tool"], summary):
            raise InputError(f"{path}: a second summary of {summary['tool']}. A report describes one run.")
    recorded = [
        (kind, summary["written"]["files"][file])
        for summary in results.steps.values()
        for file, kind in summary.get("kinds", {}).items()
    ]
    for name, path in tables:
        own, header = fingerprint(path), read_header(path, {})
        kinds = [kind for kind, written in recorded if written == own] or _named_kinds(name, path)
        if not any(map(len, read_batches(header, {"first": 0}))):
            results.empty.update(kinds)
            continue
        kind = _with_its_columns(kinds, header)
        if kind in results.tables:
            raise InputError(f"{path}: a second result of the kind {kind!r}. A report describes one run.")
        results.tables[kind] = _READERS[kind](path) if kind in _READERS else _read_table(kind, header)
    return results


def _named_kinds(name: str, path: Path) -> list[str]:
    """The kinds that go by a name such as `gains`, `gains.tsv` or `fit-survival.gains.tsv`, or by the file's name."""
    stems = {each.removesuffix(".gz").removesuffix(".tsv").rpartition(".")[2] for each in (name, path.name)}
    kinds = [kind for kind, declared in KINDS.items() if kind in stems or declared.file.removesuffix(".tsv") in stems]
    if not kinds:
        raise InputError(
            f"{path}: the report has no section for a result named {name!r}. Give the summary.json of its step too, "
            f"or give it as --result KIND=FILE. The kinds are {', '.join(sorted(KINDS))}."
        )
    return kinds


def _with_its_columns(kinds: list[str], header: Header) -> str:
    """Tools give some of their files the same name, so a name may leave several kinds. Just one must fit."""
    lacking = {kind: KINDS[kind].lacking(header.names) for kind in kinds}
    fitting = [kind for kind in lacking if not lacking[kind]]
    if len(fitting) > 1:
        raise InputError(f"{header.path}: this may be of the kinds {examples(fitting)}. Give it as --result KIND=FILE.")
    if not fitting:
        nearest = min(lacking, key=lambda kind: len(lacking[kind]))
        raise InputError(
            f"{header.path}: a result of the kind {nearest!r} needs the columns {examples(lacking[nearest], 20)}. "
            "Give the table as its tool wrote it, or leave it out if the report has no section for it."
        )
    return fitting[0]


def _read_table(kind: str, header: Header) -> pd.DataFrame:
    texts = [name.removesuffix("?") for name in KINDS[kind].texts.split()]
    if "*" in texts:
        texts = list(header.names)
    numbers = []
    for name in KINDS[kind].numbers.split():
        if name.endswith("*"):
            numbers += [each for each in header.names if fnmatchcase(each, name) and each not in texts]
        else:
            numbers.append(name.removesuffix("?"))
    cells = read_columns(header, {name: header.names.index(name) for name in texts + numbers if name in header.names})
    columns = {name: cells.verbatim(name) if name in cells else "" for name in texts}
    return pd.DataFrame(columns | {name: cells.numbers(name) for name in numbers}).rename(columns=unprotected)
