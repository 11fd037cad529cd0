"""Where each parameter sits in a Galaxy form, and the form's XML."""

import xml.etree.ElementTree as ET
from functools import cache
from typing import Any

from evocast.toolkit.declaration import FILE_KINDS, LIKE, OPTIONAL, ColumnChoice, Kind, Parameter, Section, Tool
from evocast.toolkit.earlier_results import CLINICAL, COHORT, needed_items, written_item
from evocast.toolkit.galaxy_words import ADVANCED, GalaxyWords, ToolLabels
from evocast.toolkit.registry import load_tool, tool_names

# Three conditionals belong to no parameter. Each has a selector named `CASE`, and one case that workflows use.
CASE = "case"
SOURCE, EARLIER, ONE_BY_ONE = "source", "earlier", "one_by_one"
AFTER = "after"
COLUMNS, TYPED = "columns", "typed"
SCORING, NEW_PATIENTS = "scoring", "new_patients"
# A hidden field by which a workflow, which connects each dataset itself, does without the item of earlier results.
IN_WORKFLOW = "in_workflow"
_ITEM_HELP = {
    COHORT: "Run import-cohort first. Each tool then writes a new item of this name, which holds its own results and "
    "all earlier ones, so the newest is usually the right one.",
    CLINICAL: "Run import-clinical first. This item holds the outcome and the covariates that you chose there.",
}


def add(parent: ET.Element, tag: str, text: str | None = None, /, **attributes: Any) -> ET.Element:
    written = {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in attributes.items() if v is not None}
    element = ET.SubElement(parent, tag, written)
    element.text = text
    return element


@cache
def declared_words() -> GalaxyWords:
    """The labels that the wrappers will have."""

    def labels(tool: Tool) -> ToolLabels:
        return ToolLabels(
            tool.label,
            {parameter.flag: parameter.option.label for parameter in shown(tool)},
            {output.file: output.label for output in tool.outputs if not output.many},
            frozenset(parameter.flag for parameter in shown(tool) if form_path(tool, parameter)[0] == "advanced"),
        )

    return GalaxyWords({name: labels(load_tool(name)) for name in tool_names()})


def shown(tool: Tool) -> list[Parameter]:
    """The parameters that have a field. Galaxy sets the number of threads itself."""
    return [parameter for parameter in tool.parameters if parameter.name != "threads"]


def form_path(tool: Tool, parameter: Parameter) -> list[str]:
    """The name of any section or conditional around a parameter, then its own."""
    if parameter == OPTIONAL:
        return [parameter.name]
    if parameter == LIKE:  # out of sight, but not hidden: the workflow editor cannot connect a hidden field
        return [SOURCE, parameter.name] if needed_items(tool) else ["advanced", SCORING, parameter.name]
    if parameter.kind is Kind.FILE and parameter.option.takes and needed_items(tool):
        return [SOURCE, parameter.name]
    if tool.columns and parameter.name in tool.columns.parameters:
        return [COLUMNS, parameter.name]
    if is_selector(tool, parameter):
        return [f"{parameter.name}_choice", parameter.name]
    if parameter.option.only_with:
        return [f"{parameter.option.only_with[0]}_choice", parameter.name]
    return ["advanced", parameter.name] if parameter.option.advanced else [parameter.name]


def workflow_state(tool: Tool) -> dict[str, Any]:
    """The values that a workflow's step starts from: those of the fields that are no parameter of the tool."""
    state: dict[str, Any] = {}
    if needed_items(tool):
        state[SOURCE] = {CASE: ONE_BY_ONE}
        if can_wait(tool):
            state[SOURCE][AFTER] = None
    elif LIKE in tool.parameters:
        state["advanced"] = {SCORING: {CASE: NEW_PATIENTS}}
    if tool.columns:
        state[COLUMNS] = {CASE: TYPED}
    if written_item(tool):
        state[IN_WORKFLOW] = "true"
    return state


def can_wait(tool: Tool) -> bool:
    """Whether the form has a field by which a workflow makes the tool wait. Filters come first after the imports."""
    return tool.section is Section.FILTERS_AND_CONSERVATION and bool(needed_items(tool))


def is_selector(tool: Tool, parameter: Parameter) -> bool:
    return any(each.option.only_with[:1] == (parameter.name,) for each in tool.parameters)


def cases(parameter: Parameter) -> list[str]:
    """The choices of its selector with which a parameter is shown."""
    return list(parameter.option.only_with[1:])


def listed_cases(columns: ColumnChoice) -> dict[str, str]:
    """The label of each case whose columns are chosen from lists, by its value in the form."""
    return {label.lower().replace(" ", "_"): label for label in columns.cases}


def add_form(root: ET.Element, tool: Tool) -> None:
    inputs = add(root, "inputs")
    advanced = ET.Element("section", name="advanced", title=ADVANCED, expanded="false")
    if needed_items(tool):
        _add_source(inputs, tool)
    for parameter in shown(tool):
        around = form_path(tool, parameter)[:-1]
        if around in ([], ["advanced"]):
            _add_field(advanced if around else inputs, tool, parameter)
        elif around[-1] == SCORING:
            _add_scoring(advanced, tool)
        elif is_selector(tool, parameter):
            _add_choice(inputs, tool, parameter)
        elif tool.columns and parameter.name == tool.columns.parameters[0]:
            _add_columns(inputs, tool, tool.columns)
    if written_item(tool):
        add(inputs, "param", name=IN_WORKFLOW, type="hidden", value="false")
    if len(advanced):
        inputs.append(advanced)


def _conditional(inputs: ET.Element, name: str, label: str, choices: dict[str, str], help: str = "") -> ET.Element:
    conditional = add(inputs, "conditional", name=name)
    select = add(conditional, "param", name=CASE, type="select", label=label, help=help or None)
    for number, (value, choice) in enumerate(choices.items()):
        add(select, "option", choice, value=value, selected=number == 0 or None)
    return conditional


def _add_source(inputs: ET.Element, tool: Tool) -> None:
    """By default, a tool takes what it needs from the earlier results. Users' own tables are chosen one by one."""
    choices = {EARLIER: "The results so far", ONE_BY_ONE: "Tables that I choose one by one"}
    conditional = _conditional(inputs, SOURCE, "Work on", choices)
    when = add(conditional, "when", value=EARLIER)
    for item in needed_items(tool):
        help = declared_words().translate(_ITEM_HELP[item], tool.name)
        add(when, "param", name=item.name, type="data", format=item.datatype, label=item.label, help=help)
    when = add(conditional, "when", value=ONE_BY_ONE)
    for parameter in tool.parameters:
        if form_path(tool, parameter)[0] == SOURCE:
            _add_field(when, tool, parameter)
    if can_wait(tool):
        help = "Leave this empty. In a workflow, the tool starts only once these datasets are ready."
        add(
            when,
            "param",
            name=AFTER,
            type="data",
            format="data",
            multiple=True,
            optional=True,
            label="Wait for",
            help=help,
        )


def _add_columns(inputs: ET.Element, tool: Tool, columns: ColumnChoice) -> None:
    """Galaxy can list the columns of a text table only, and a workflow passes names. So one case has text fields."""
    choices = listed_cases(columns) | {TYPED: "Any of these, with the names of the columns typed"}
    help = "Galaxy lists the columns of a TSV or CSV file. For an Excel file or a study's archive, type their names."
    conditional = _conditional(inputs, COLUMNS, columns.label, choices, help)
    parameters = {parameter.name: parameter for parameter in tool.parameters}
    for value, label in choices.items():
        when = add(conditional, "when", value=value)
        for name in columns.cases.get(label, columns.parameters):
            if value == TYPED or name not in columns.listed:
                _add_field(when, tool, parameters[name])
                continue
            several = parameters[name].kind is Kind.NAMES or None
            listing = {"data_ref": columns.table, "use_header_names": True, "optional": True, "multiple": several}
            add(when, "param", **_names(tool, parameters[name]), type="data_column", **listing)


def _add_scoring(section: ET.Element, tool: Tool) -> None:
    choices = {"study": "A study of their own", NEW_PATIENTS: "Scoring with a trained model"}
    conditional = _conditional(section, SCORING, "These data are for", choices)
    add(conditional, "when", value="study")
    _add_field(add(conditional, "when", value=NEW_PATIENTS), tool, LIKE)


def _add_choice(inputs: ET.Element, tool: Tool, selector: Parameter) -> None:
    conditional = add(inputs, "conditional", name=form_path(tool, selector)[0])
    _add_field(conditional, tool, selector)
    for choice in selector.option.choices:
        when = add(conditional, "when", value=choice)
        for parameter in tool.parameters:
            if parameter.option.only_with[:1] == (selector.name,) and choice in cases(parameter):
                _add_field(when, tool, parameter)


def _names(tool: Tool, parameter: Parameter, before: str = "", after: str = "") -> dict[str, Any]:
    """The attributes that name a field and explain it. Galaxy reads the help as HTML."""
    help = " ".join(filter(None, [before, declared_words().translate(parameter.option.help, tool.name), after]))
    return {"argument": parameter.flag, "label": parameter.option.label, "help": help.replace("<", "&lt;") or None}


def _add_field(parent: ET.Element, tool: Tool, parameter: Parameter) -> None:
    option, default = parameter.option, parameter.written_default
    optional = not parameter.required and default is None
    if parameter == OPTIONAL:
        add(parent, "param", name=parameter.name, type="hidden", value="false")
    elif parameter.kind in FILE_KINDS:
        _add_datasets(parent, tool, parameter)
    elif parameter.kind is Kind.SWITCH:
        values = {"truevalue": parameter.flag, "falsevalue": "", "checked": False}
        add(parent, "param", **_names(tool, parameter), type="boolean", **values)
    elif option.choices:
        select = add(parent, "param", **_names(tool, parameter), type="select", optional=optional or None)
        for value, label in option.choices.items():
            add(select, "option", label, value=value, selected=value == default or None)
    elif parameter.kind in (Kind.INTEGER, Kind.NUMBER):
        kind = "integer" if parameter.kind is Kind.INTEGER else "float"
        bounds = {"min": option.minimum, "max": option.maximum, "optional": optional or None}
        add(parent, "param", **_names(tool, parameter), type=kind, value=default, **bounds)
    elif parameter.kind is Kind.TEXTS:
        names = _names(tool, parameter, after="Write one per line.")
        add(parent, "param", **names, area=True, type="text", optional=optional)
    else:
        unsaid = parameter.kind is Kind.NAMES and "comma" not in option.help
        names = _names(tool, parameter, after="Separate several with commas." if unsaid else "")
        field = add(parent, "param", **names, type="text", value=default, optional=optional)
        if not optional:
            add(field, "validator", type="empty_field")


def _add_datasets(parent: ET.Element, tool: Tool, parameter: Parameter) -> None:
    """Galaxy fills a required field with the newest dataset of its datatype, which for a table is any table.

    So the field of a required table is optional to Galaxy, and starts empty. The tool refuses to run without it.
    """
    option = parameter.option
    filled = parameter.kind is not Kind.FILE and bool(option.takes and needed_items(tool))
    after = "Those among the results so far are used automatically, so add only others here." if filled else ""
    if parameter.kind is Kind.NAMED_FILES:
        help = _names(tool, parameter, after=after)["help"]
        least = int(parameter.required and not filled)
        repeat = add(parent, "repeat", name=parameter.name, title=option.label, min=least, help=help)
        name = add(repeat, "param", name="block", type="text", label="Name", help=help, optional=False)
        add(name, "validator", r"^\w[\w .-]*$", type="regex", message="Use letters, digits, spaces, '.', '_' or '-'.")
        add(repeat, "param", name="file", type="data", format=option.datatypes, label="File", optional=True)
        return
    preselected = parameter.required and option.datatypes == "json"
    names = _names(tool, parameter, "Required." if parameter.required and not preselected else "", after)
    archives = ["tar", "tar.gz", "tgz", "gz"] if option.folder else []  # Galaxy detects a .tar.gz file as "gz"
    multiple = parameter.kind is Kind.FILES or None
    formats = ",".join(dict.fromkeys([*option.datatypes.split(","), *archives]))
    add(parent, "param", **names, type="data", format=formats, optional=not preselected, multiple=multiple)
