"""The history item that carries every result so far from one Galaxy tool to the next.

Galaxy preselects the newest dataset whose datatype fits a field, and cannot tell one table from another. So a form
asks for no table. It asks for this item, whose datatype no table has, and the tool takes from it what each parameter's
`Option.takes` names. The item shows a list of the steps; their files are its extra files, in a folder per tool.
"""

import gzip
import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from evocast.errors import InputError
from evocast.toolkit.declaration import (
    ALL_RESULTS,
    ALL_SUMMARIES,
    SUMMARY,
    Kind,
    Output,
    Parameter,
    Renamed,
    Section,
    Tool,
)

_CLINICAL_TOOL = "import-clinical"
_INDEX = "steps.json"
# Clinical data are imported apart from the tumours, so they travel in an item of their own until a model joins them.
COHORT = Output("cohort.md", "Cohort with its results", "markdown")
CLINICAL = Output("clinical.yml", "Imported clinical data", "yaml")


def needed_items(tool: Tool) -> list[Output]:
    """The items that the tool's form asks for."""
    taken = [source for parameter in tool.parameters for source in parameter.option.takes]
    if not taken or tool.section is Section.UTILITIES:
        return []
    return [COHORT, CLINICAL] if any(source.startswith(_CLINICAL_TOOL) for source in taken) else [COHORT]


def written_item(tool: Tool) -> Output | None:
    """The item that the tool hands on. Nothing follows a report."""
    if tool.name == _CLINICAL_TOOL:
        return CLINICAL
    if any(ALL_RESULTS in parameter.option.takes for parameter in tool.parameters):
        return None
    return COHORT if tool.name == "import-cohort" or needed_items(tool) else None


@dataclass
class Step:
    """One tool's run. It holds what later tools need of the declaration, since they cannot import it."""

    label: str
    section: int
    follows: list[str]  # the tools whose results it takes, if they are there
    files: dict[str, str]  # each with its label
    blocks: dict[str, str]  # the files that are tables of features, each with the name that models know it by
    reported: list[str]
    summary: dict[str, Any]


@dataclass
class EarlierResults:
    steps: dict[str, Step] = field(default_factory=dict)
    folders: dict[str, Path] = field(default_factory=dict)  # where each step's files are

    @classmethod
    def read(cls, items: Iterable[Path]) -> "EarlierResults":
        """Join the extra files of some items. A later item's steps replace an earlier one's."""
        results = cls()
        for folder in items:
            if not (folder / _INDEX).is_file():
                raise InputError(
                    f'The item chosen as "{COHORT.label}" or as "{CLINICAL.label}" was not written by these tools. '
                    "Run import-cohort or import-clinical first, and choose their item of that name."
                )
            for name, step in json.loads((folder / _INDEX).read_text()).items():
                if results.steps.get(name) != Step(**step):
                    results.forget(name)
                results.steps[name], results.folders[name] = Step(**step), folder / name
        return results

    def forget(self, name: str) -> None:
        """Drop a tool's results, and those that a new run of it makes stale."""
        self.steps.pop(name, None)
        self.folders.pop(name, None)
        for other in list(self.steps):
            if other in self.steps and name in self.steps[other].follows:
                self.forget(other)

    def value(self, parameter: Parameter) -> Any:
        """What a parameter takes: the first of its files that is here or, if it takes several, all of them."""
        found = {}
        for name, file in self._sources(parameter):
            step = self.steps[name]
            key = step.blocks.get(file, f"{name}.{file}")
            found[key] = Renamed(f"{step.files[file]} ({step.label})", self.folders[name] / file)
        if parameter.kind is Kind.NAMED_FILES:
            return found
        return list(found.values()) if parameter.kind is Kind.FILES else next(iter(found.values()), None)

    def add(self, tool: Tool, folder: Path) -> None:
        """Record a run. A report describes one analysis, so this replaces any step with the same kind of result."""
        summary = json.loads((folder / SUMMARY.file).read_text())
        for name, step in list(self.steps.items()):
            if set(step.summary["kinds"].values()) & set(summary["kinds"].values()):
                self.forget(name)
        outputs = [
            each for each in tool.outputs if each.datatype in ("tabular", "json") and (folder / each.file).exists()
        ]
        self.folders[tool.name] = folder
        self.steps[tool.name] = Step(
            tool.label,
            tool.section,
            sources_of(tool),
            {output.file: output.label for output in outputs},
            {output.file: output.block for output in outputs if output.block},
            [output.file for output in tool.reported if output in outputs],
            {key: summary[key] for key in ("counts", "kinds", "written")},
        )

    def write(self, page: Path, folder: Path) -> None:
        """Write the extra files, and beside the run's outputs the page that the history shows.

        The page is a list of the steps with their counts, which is both Markdown and YAML.
        """
        lines = []
        for name, step in self.steps.items():
            (folder / name).mkdir(parents=True)
            for file in step.files:
                # Each item holds a copy, so new tables are compressed. A report knows its own by their checksums.
                packed = self.folders[name] == page.parent and file not in step.reported
                with (self.folders[name] / file).open("rb") as source, _created(folder / name / file, packed) as copy:
                    shutil.copyfileobj(source, copy)
            lines.append(f"- {step.label}:")
            for unit, counts in step.summary["counts"].items():
                numbers = "; ".join(f"{reason} {count:,}" for reason, count in counts.items())
                lines.append(f"  - {unit}: {numbers}".replace("_", " "))
        page.write_text("\n".join(lines) + "\n", encoding="utf-8")
        (folder / _INDEX).write_text(json.dumps({name: asdict(step) for name, step in self.steps.items()}))

    def _sources(self, parameter: Parameter) -> Iterator[tuple[str, str]]:
        """The tool and the file of each result that the parameter takes and that is here."""
        for source in parameter.option.takes:
            writer, _, file = source.partition("/")
            if source == ALL_RESULTS:
                unshown = self._unshown()
                for name, step in self.steps.items():
                    yield from (
                        (name, each) for each in step.reported if step.summary["kinds"].get(each) not in unshown
                    )
            elif source == ALL_SUMMARIES:
                yield from (
                    (name, file) for name, step in self.steps.items() if step.section < Section.MODELS_AND_REPORTS
                )
            elif writer in self.steps and file in self.steps[writer].files:
                yield writer, file

    def _unshown(self) -> set[str]:
        """The kinds of result that a report shows only beside another which is not here, as clones need their trees."""
        from evocast.report.contents import all_sections  # only the report's image has its libraries

        kinds = {kind for step in self.steps.values() for kind in step.summary["kinds"].values()}
        return kinds - {kind for section in all_sections() if section.needs <= kinds for kind in section.takes}


def _created(path: Path, packed: bool) -> BinaryIO | gzip.GzipFile:
    """Readers tell a compressed file by its content, so it keeps its name."""
    return gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) if packed else path.open("wb")


def sources_of(tool: Tool) -> list[str]:
    """The tools that the tool's parameters name as their sources."""
    taken = [source for parameter in tool.parameters for source in parameter.option.takes]
    names = dict.fromkeys(source.partition("/")[0] for source in taken if source not in (ALL_RESULTS, ALL_SUMMARIES))
    return [name for name in names if name != tool.name]
