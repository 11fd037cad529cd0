"""How a tool is declared: a typed function, plus what a signature cannot say."""

import inspect
import os
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from evocast import __version__
from evocast.errors import flag_of


class Kind(Enum):
    FILE = auto()
    FILES = auto()
    NAMED_FILES = auto()
    TEXT = auto()
    TEXTS = auto()  # the flag is repeated
    NAMES = auto()  # one comma-separated value
    INTEGER = auto()
    NUMBER = auto()
    SWITCH = auto()


_KIND_OF_TYPE: dict[Any, Kind] = {
    Path: Kind.FILE,
    list[Path]: Kind.FILES,
    dict[str, Path]: Kind.NAMED_FILES,
    str: Kind.TEXT,
    list[str]: Kind.TEXTS,
    tuple[str, ...]: Kind.NAMES,
    int: Kind.INTEGER,
    float: Kind.NUMBER,
    bool: Kind.SWITCH,
}
FILE_KINDS = (Kind.FILE, Kind.FILES, Kind.NAMED_FILES)
REPEATED_KINDS = (Kind.FILES, Kind.NAMED_FILES, Kind.TEXTS)
# For `Option.takes`: the summaries of the steps that come before a model, and everything that a report can show.
ALL_SUMMARIES, ALL_RESULTS = "*/summary.json", "*/*"


@dataclass(frozen=True)
class Option:
    """What a form shows for one parameter. Goes in the parameter's `Annotated` type."""

    label: str
    help: str = ""
    datatypes: str = "tabular,csv,txt,xlsx"
    minimum: float | None = None
    maximum: float | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    advanced: bool = False
    folder: bool = False  # a cBioPortal study's folder may stand for the file
    sample: str | None = None  # a file in test-data/ whose first lines show what is wanted
    of_data: bool = False  # describes one cohort's files, so a model's value is not reused
    only_with: tuple[str, ...] = ()  # another parameter, and the choices of it with which this one applies
    # The earlier results that Galaxy fills it from, each as TOOL/FILE. A single file is the first that is there.
    takes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ColumnChoice:
    """A choice on Galaxy's form between ways to describe a table, each with its columns offered as lists."""

    label: str
    table: str  # the parameter that holds the table
    cases: Mapping[str, tuple[str, ...]]  # each case's label, and the parameters that it shows
    listed: tuple[str, ...]  # those of the parameters that name columns

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.cases.values() for name in names))


class Renamed(NamedTuple):
    """A file given as NAME=FILE, to be treated as if it were called NAME."""

    name: str
    path: Path


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    option: Option
    required: bool = False
    default: Any = None

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    @property
    def description(self) -> str:
        return f"{self.option.label}. {self.option.help}".strip()

    @property
    def written_default(self) -> Any:
        """The default as a user would type it, or None where there is nothing to type."""
        if self.kind is Kind.NAMES:
            return ",".join(self.default or ()) or None
        return self.default


# Every step on the way to features takes this; `job` applies it.
LIKE = Parameter(
    "like",
    Kind.FILE,
    Option(
        "Reuse a model's settings",
        "Runs with the settings that a model was trained with, and checks that the reference files are the same.",
        "json",
        advanced=True,
    ),
)

# A workflow gives this to the steps that its optional inputs feed; `Job.skip` applies it.
OPTIONAL = Parameter(
    "optional",
    Kind.SWITCH,
    Option(
        "Optional step of a workflow",
        "If there is nothing to work on, the tool writes tables that have only a header, instead of stopping.",
        advanced=True,
    ),
)


@dataclass(frozen=True)
class Output:
    file: str
    label: str
    datatype: str = "tabular"
    block: str | None = None  # the name under which a workflow hands this file on as NAME=FILE
    short: bool = False  # few enough rows to show whole
    only_for: str | None = None  # it is written only if this parameter is given
    kind: str = ""  # for the report: its entry in `formats.results.kinds`, or several that the inputs decide between
    header: tuple[str, ...] = ("patient",)  # all that it holds when an optional step has `NothingToDo`
    has_header: bool = True  # its first line names its columns

    @property
    def many(self) -> bool:
        """A `*` in the file's name stands for a number from 0001 on."""
        return "*" in self.file

    @property
    def name(self) -> str:
        return self.file.replace("-*", "").replace(".", "_")


SUMMARY = Output("summary.json", "Run summary", "json")

# A tool's sentence in a report's Methods, from the run's counts, parameters and details: a template, or a function.
Methods = str | Callable[[Mapping[str, Any]], str]


@dataclass(frozen=True)
class Example:
    """A run on `test-data/`: its arguments, and a pattern that each named output holds or else its error."""

    arguments: Mapping[str, Any]
    expect: Mapping[str, str] = field(default_factory=dict)
    error: str | None = None


class Section(IntEnum):
    """Groups of tools, in the order of an analysis."""

    IMPORT = auto()
    FILTERS_AND_CONSERVATION = auto()
    CLONES = auto()
    FEATURES = auto()
    MODELS_AND_REPORTS = auto()
    UTILITIES = auto()

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


class Operation(StrEnum):
    """What a tool does, as a term of the EDAM ontology, by which registries and Galaxy's panel classify tools."""

    AGGREGATION = "operation_3436"
    CLASSIFICATION = "operation_2990"
    CLUSTERING = "operation_3432"
    COMPARISON = "operation_2424"
    CONSERVATION_ANALYSIS = "operation_0448"
    CORRELATION = "operation_3465"
    FEATURE_SELECTION = "operation_3936"
    FORMATTING = "operation_0335"
    GENETIC_VARIATION_ANALYSIS = "operation_3197"
    MODELLING_AND_SIMULATION = "operation_2426"
    NETWORK_ANALYSIS = "operation_3927"
    PHYLOGENETIC_INFERENCE = "operation_0323"
    PREDICTION = "operation_2423"
    REGRESSION_ANALYSIS = "operation_3659"
    SPLITTING = "operation_3359"
    STATISTICAL_INFERENCE = "operation_3658"
    VALIDATION = "operation_2428"
    VARIANT_FILTERING = "operation_3675"
    VISUALISATION = "operation_0337"


@dataclass(frozen=True)
class Tool:
    function: Callable[..., None]
    label: str
    section: Section
    memory: int  # MB that a job asks for: at least twice what a cohort of 1,000 exomes was measured to need
    results: Sequence[Output]
    citations: Sequence[str]
    examples: Sequence[Example]
    methods: Methods
    operations: Sequence[Operation]
    keywords: str  # further words by which users search for it, separated by commas
    columns: ColumnChoice | None

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return (inspect.getdoc(inspect.getmodule(self.function)) or "").partition("\n")[0]

    @property
    def image(self) -> str:
        return image_name(self.name)

    @property
    def outputs(self) -> list[Output]:
        return [*self.results, SUMMARY]

    @property
    def reported(self) -> list[Output]:
        """The outputs that a report takes."""
        return [*(output for output in self.results if output.kind), SUMMARY]

    def written(self, given: Mapping[str, Any]) -> list[Output]:
        """The outputs of a run with these arguments."""
        arguments = {parameter.name: parameter.default for parameter in self.parameters} | dict(given)
        return [output for output in self.outputs if not output.only_for or arguments[output.only_for]]

    @cached_property
    def parameters(self) -> list[Parameter]:
        _job, *declared = inspect.signature(self.function).parameters.values()
        shared = [LIKE, OPTIONAL] if self.section < Section.MODELS_AND_REPORTS else []
        return [*map(_parameter, declared), *shared]


def tool(
    label: str,
    section: Section,
    *,
    memory: int,
    outputs: Sequence[Output],
    citations: Sequence[str],
    examples: Sequence[Example],
    methods: Methods = "",
    operations: Sequence[Operation] = (),
    keywords: str = "",
    columns: ColumnChoice | None = None,
) -> Callable[[Callable[..., None]], Tool]:
    """Declare a tool. The function takes a `Job`, then its parameters; its docstring is the help."""
    return lambda function: Tool(
        function, label, section, memory, outputs, citations, examples, methods, operations, keywords, columns
    )


def image_name(tool_name: str) -> str:
    return f"{os.environ.get('EVOCAST_REGISTRY', 'localhost')}/evocast-{tool_name}:{__version__}"


def _parameter(declared: inspect.Parameter) -> Parameter:
    annotation, option = typing.get_args(declared.annotation)
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        annotation = typing.get_args(annotation)[0]
    required = declared.default is declared.empty
    return Parameter(declared.name, _KIND_OF_TYPE[annotation], option, required, None if required else declared.default)
