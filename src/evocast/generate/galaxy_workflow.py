"""A CWL workflow in Galaxy's own format (.ga), with its Report tab."""

import json
import re
import uuid
from collections import Counter
from typing import Any

from evocast import REPOSITORY, __version__
from evocast.generate.flattening import Constant, Flat, FromInput, FromStep, Source
from evocast.generate.galaxy import GALAXY_VERSION, galaxy_id, is_hidden
from evocast.generate.galaxy_form import AFTER, SOURCE, can_wait, cases, form_path, is_selector, shown, workflow_state
from evocast.generate.workflow_forms import Presentation
from evocast.generate.workflows import Workflow
from evocast.toolkit.declaration import FILE_KINDS, OPTIONAL, Kind, Parameter, Section

CREATOR = "The evocast developers"
_TYPES = {Kind.INTEGER: "integer", Kind.NUMBER: "float", Kind.SWITCH: "boolean"}
_OWN_BLOCK = "own"
_CONNECTED = {"__class__": "ConnectedValue"}
# Galaxy evaluates a condition only once the step's inputs are ready, and ends the run if one of them has failed.
_ALWAYS = "$(true)"
_INPUT_HEIGHT, _COLUMN_WIDTH, _ROW_HEIGHT = 110, 360, 30


def galaxy_workflow(presentation: Presentation) -> str:
    """The text of a workflow's .ga file."""
    steps = [_input_step(field, name in presentation.collections) for name, field in presentation.fields.items()]
    steps += map(_StepWriter(presentation).tool_step, presentation.flat.steps)
    for number, (step, position) in enumerate(zip(steps, _positions(presentation, steps), strict=True)):
        step |= {"id": number, "position": position, "uuid": _uuid(presentation.path.stem, step["label"])}
    document = {
        "a_galaxy_workflow": "true",
        "format-version": "0.1",
        "name": presentation.name,
        "annotation": presentation.card,
        "readme": _readme(presentation.workflow),
        "license": "MIT",
        "release": __version__,
        "creator": [{"class": "Organization", "name": CREATOR, "url": REPOSITORY}],
        "tags": ["evocast"],
        "uuid": _uuid(presentation.path.stem),
        "report": {"markdown": _report_tab(presentation)},
        "steps": {str(step["id"]): step for step in steps},
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _uuid(*names: str) -> str:
    """The same whenever the file is written, and marked as version 4, since Galaxy takes no other."""
    return str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_URL, "/".join(["evocast", *names])).bytes, version=4))


def _readme(workflow: Workflow) -> str:
    """The workflow's README without its title and diagram, and with its links as text, since Galaxy lacks the files."""
    text = workflow.path.with_name("README.md").read_text(encoding="utf-8").partition("\n\n")[2]
    return re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", re.sub(r"!\[.*\n\n", "", text))


def _input_step(field: Parameter, collection: bool) -> dict[str, Any]:
    """A field of the form. Galaxy takes the datatypes that it accepts from the tools that it feeds."""
    state: dict[str, Any] = {"optional": not field.required and field.default is None}
    if collection:
        kind, name = "data_collection_input", "Input dataset collection"
        state["collection_type"] = "list"
    elif field.kind in FILE_KINDS:
        kind, name = "data_input", "Input dataset"
    else:
        kind, name = "parameter_input", "Input parameter"
        state["parameter_type"] = _TYPES.get(field.kind, "text")
        if field.default is not None:
            state["default"] = field.default
    return {
        "type": kind,
        "name": name,
        "label": field.option.label,
        "annotation": field.option.help,
        "inputs": [{"name": field.option.label, "description": field.option.help}],
        "tool_state": json.dumps(state),
        "input_connections": {},
        "outputs": [],
        "workflow_outputs": [],
    }


class _StepWriter:
    """Writes the steps that run tools. They are numbered after the fields of the form."""

    def __init__(self, presentation: Presentation) -> None:
        self.workflow, self.flat, self.presentation = presentation.workflow, presentation.flat, presentation
        self.field_numbers = {name: number for number, name in enumerate(presentation.fields)}
        self.step_numbers = {
            name: number for number, name in enumerate(presentation.flat.steps, len(presentation.fields))
        }

    def tool_step(self, name: str) -> dict[str, Any]:
        tool = self.flat.steps[name].tool
        state, links = self._state_and_links(name)
        condition, awaited = self._condition(name), _awaited_imports(self.flat, name)
        if awaited and not condition:
            condition = _ALWAYS
            if can_wait(tool) and (others := [key for key in awaited if key not in self.flat.steps[name].feeders]):
                state[SOURCE][AFTER] = _CONNECTED
                outputs = [FromStep(key, self.flat.steps[key].tool.results[0], False) for key in others]
                links[f"{SOURCE}|{AFTER}"] = list(map(self._link, outputs))
        label = tool.label
        if sum(step.tool.label == label for step in self.flat.steps.values()) > 1:
            label += f" ({name.replace('_', ' ')})"
        results = {
            source.output.name: result for source, result in self.presentation.results.items() if source.step == name
        }
        # To open a form, Galaxy loads the product of each step's actions, links and results, so these are kept few.
        actions: dict[str, Any] = {}
        for output in tool.outputs:
            if result := results.get(output.name):
                actions |= _action("RenameDatasetAction", output.name, newname=result.label)
            if not (result and result.visible) and not is_hidden(output):
                actions |= _action("HideDatasetAction", output.name)
        return {
            "type": "tool",
            "name": tool.label,
            "label": label,
            "annotation": tool.summary,
            "content_id": galaxy_id(tool.name),
            "tool_id": galaxy_id(tool.name),
            "tool_version": GALAXY_VERSION,
            "tool_state": json.dumps(state),
            "input_connections": links,
            "when": condition,
            "inputs": [],
            "outputs": [{"name": output.name, "type": output.datatype} for output in tool.outputs],
            "post_job_actions": actions,
            "workflow_outputs": [{"output_name": key, "label": result.label} for key, result in results.items()],
        }

    def _condition(self, name: str) -> str | None:
        """The expression that skips a step with nothing to do, where the step's own fields can tell.

        A field tells whether an optional input was given if it holds that input, or an output of a step that is
        skipped without it. Any other optional step runs, and writes empty tables.
        """
        step = self.flat.steps[name]
        tests, known = [], set()
        for field in shown(step.tool):
            for source in step.inputs.get(field.name, ()):
                if isinstance(source, FromStep) and self._condition(source.step):
                    told = set(self.flat.steps[source.step].only_with) & set(step.only_with)
                else:
                    told = {source} & set(step.only_with)
                if told and field.kind is Kind.FILE:
                    known |= told
                    tests.append(f"inputs.{'.'.join(form_path(step.tool, field))} != null")
        return f"$({' || '.join(tests)})" if tests and known == set(step.only_with) else None

    def _state_and_links(self, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """The value of every field of the step's tool, and the sources of those that are connected."""
        step = self.flat.steps[name]
        state = workflow_state(step.tool)
        links: dict[str, Any] = {}
        for field in sorted(shown(step.tool), key=lambda field: bool(field.option.only_with)):
            *around, _ = path = form_path(step.tool, field)
            holder = state
            for part in around:
                holder = holder.setdefault(part, {})
            sources = [self._off_the_form(source) for source in step.inputs.get(field.name, ())]
            connected = [self._link(source) for source in sources if not isinstance(source, Constant)]
            hidden = field.option.only_with and holder[field.option.only_with[0]] not in cases(field)
            if connected and (hidden or is_selector(step.tool, field)):
                raise ValueError(f"{self.workflow.name}: Galaxy cannot connect the field {field.name} of {name}")
            if hidden:
                continue
            if field == OPTIONAL:  # a hidden field holds text
                holder[field.name] = "true" if sources else "false"
            elif field.kind is Kind.NAMED_FILES:
                holder[field.name] = []
                for number, source in enumerate(sources):
                    file = None if isinstance(source, Constant) else _CONNECTED
                    holder[field.name].append({"__index__": number, "block": self._block(source), "file": file})
                    if not isinstance(source, Constant):
                        links[f"{'|'.join(path)}_{number}|file"] = self._link(source)
            elif connected:
                holder[field.name] = _CONNECTED
                links["|".join(path)] = connected if len(connected) > 1 else connected[0]
            else:  # Galaxy will not run a workflow in which a field has no value, even an optional one
                values = [source.value for source in sources if isinstance(source, Constant)]
                holder[field.name] = next((value for value in values if value is not None), field.written_default)
        return state, links

    def _off_the_form(self, source: Source) -> Source:
        """An input that the form leaves out becomes its default, which a user can change on the step."""
        if isinstance(source, FromInput) and source.name not in self.presentation.fields:
            return Constant(self.workflow.default(source.name))
        return source

    def _link(self, source: FromInput | FromStep) -> dict[str, Any]:
        if isinstance(source, FromStep):
            return {"id": self.step_numbers[source.step], "output_name": source.output.name}
        return {"id": self.field_numbers[source.name], "output_name": "output"}

    def _block(self, source: Source) -> str:
        if not isinstance(source, FromStep):
            return _OWN_BLOCK
        return source.output.block or f"{self.flat.steps[source.step].tool.name}.{source.output.file}"


def _action(kind: str, output: str, **arguments: str) -> dict[str, Any]:
    return {kind + output: {"action_type": kind, "output_name": output, "action_arguments": arguments}}


def _awaited_imports(flat: Flat, name: str) -> list[str]:
    """The imports that must succeed before Galaxy queues a step.

    Most mistakes, such as a wrong column name, show in an import. The run then ends with its red items at the top of
    the history, where they would otherwise lie under the paused outputs of every later step.
    """
    imports = [key for key, step in flat.steps.items() if step.tool.section is Section.IMPORT and not step.feeders]
    feeders = flat.steps[name].feeders
    first_after_imports = feeders & set(imports) and not any(flat.steps[feeder].feeders for feeder in feeders)
    return imports if first_after_imports else []


def _positions(presentation: Presentation, steps: list[dict[str, Any]]) -> list[dict[str, int]]:
    """Places in Galaxy's editor: the inputs on the left, then one column for each depth."""
    positions = [{"left": 0, "top": row * _INPUT_HEIGHT} for row in range(len(presentation.fields))]
    tops: Counter[int] = Counter()
    for depth, step in zip(presentation.flat.depths().values(), steps[len(presentation.fields) :], strict=True):
        positions.append({"left": (depth + 1) * _COLUMN_WIDTH + 60, "top": tops[depth]})
        tops[depth] += 140 + _ROW_HEIGHT * round(1.4 * (len(step["input_connections"]) + len(step["outputs"])))
    return positions


def _report_tab(presentation: Presentation) -> str:
    """Galaxy's Markdown: the results that any server can show, then a link to each visible one."""

    def directive(text: str) -> str:
        return f"```galaxy\n{text}\n```"

    parts = []
    for source in presentation.tab:
        label = presentation.results[source].label
        shown_as = {
            "pdf": f'history_dataset_display(output="{label}")',
            "png": f'history_dataset_as_image(output="{label}")',
        }.get(source.output.datatype, f'history_dataset_embedded(output="{label}")')
        parts += [f"## {source.output.label}", directive(shown_as)]
    parts.append("## Downloads")
    for label in (result.label for result in presentation.results.values() if result.visible):
        parts.append(directive(f'history_dataset_link(output="{label}", label="{label}")'))
    return "\n\n".join(parts) + "\n"
