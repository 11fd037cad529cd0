"""How a section of the report is declared, and how the sections make up a report."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from evocast.errors import InputError, examples
from evocast.formats.results.reading import Results
from evocast.report import sections
from evocast.report.document import Block

_SETTINGS = {"steps", "patients"}  # parameters of a section that are not kinds of result


class Part(IntEnum):
    """The parts of a report, in order. Within a part, sections go by module and then as they are written."""

    ANSWERS = 100
    CAVEATS = 200
    FINDINGS = 300
    MODELS = 400
    FEATURES = 500
    TUMOURS = 600
    DATA = 700
    METHODS = 800
    PATIENTS = 900


@dataclass(frozen=True)
class ReportSection:
    write: Callable[..., list[Block]]
    place: int

    @property
    def takes(self) -> list[str]:
        return list(inspect.signature(self.write).parameters)

    @property
    def needs(self) -> set[str]:
        """The kinds of result without which it is left out."""
        parameters = inspect.signature(self.write).parameters.values()
        return {each.name for each in parameters if each.default is each.empty} - _SETTINGS


def section(place: int) -> Callable[[Callable[..., list[Block]]], ReportSection]:
    """Declare a section, in a module of `evocast.report.sections`.

    The function's parameters name the kinds of result that it uses, from `evocast.formats.results.kinds`, and each
    gets its table. One with a default is optional. A parameter named `steps` gets the summaries of the steps, and one
    named `patients` gets those whom the user wants a page for.

    Parameters
    ----------
    place : a `Part`, or a little more or less to come after or before the other sections of that part.
    """
    return lambda write: ReportSection(write, place)


def all_sections() -> list[ReportSection]:
    modules = [f"{sections.__name__}.{module.name}" for module in pkgutil.iter_modules(sections.__path__)]
    members = (member for module in modules for member in vars(importlib.import_module(module)).values())
    return sorted((each for each in members if isinstance(each, ReportSection)), key=lambda each: each.place)


def report_blocks(declared: Sequence[ReportSection], results: Results, patients: Sequence[str] = ()) -> list[Block]:
    """Every section whose results are there. A table that no section uses is an error."""
    given = results.tables.keys() | results.empty
    for kind in results.tables:
        takers = [each for each in declared if kind in each.takes]
        if not takers:
            raise InputError(f"No section of the report uses the result {kind!r}. Leave it out.")
        if lacking := min((each.needs - given for each in takers), key=len):
            raise InputError(f"No section uses the result {kind!r} without {examples(lacking)}. Give both, or neither.")
    available = results.tables | {"steps": results.steps, "patients": patients}
    blocks = []
    for each in declared:
        if each.needs <= available.keys():
            blocks += each.write(**{name: available[name] for name in each.takes if name in available})
    return blocks
