"""Where each parameter sits in a Galaxy form, and the form's XML."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace
from typing import Any

from evocast.toolkit.declaration import OPTIONAL, Kind, Parameter, Tool
from evocast.toolkit.registry import load_tool, tool_names

_SECTIONS = {"collections": "Collections of one file a sample", "advanced": "Advanced options"}
COLLECTIONS = "collections"
# A workflow cannot connect a conditional's selector. So each has one more case, which holds a field that it can.
CONNECTABLE = "connectable"


def add(parent: ET.Element, tag: str, text: str | None = None, /, **attributes: Any) -> ET.Element:
    written = {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in attributes.items() if v is not None}
    element = ET.SubElement(parent, tag, written)
    element.text = text
    return element


def in_galaxy_words(text: str) -> str:
    """Galaxy shows tools and their outputs by their labels, never by the names of commands and files."""

    def label(found: re.Match[str]) -> str:
        file, link, tool = found["file"], found["link"], load_tool(found["tool"])
        outputs = {output.file: f'"{output.label}"' for output in tool.outputs}
        return f'{outputs.get(file, file or "")}{link or ""}"{tool.label}"'

    # A name of one word, such as "conservation", is a tool's only after a file or after "as from".
    names = "|".join(name if "-" in name else rf"(?(link){name}|(?!))" for name in sorted(tool_names(), reverse=True))
    pattern = (
        rf"(?P<file>\w+\.(?:tsv|maf|bedpe|json))?(?P<link>(?(file) of |as from ))?(?<![\w-])(?P<tool>{names})(?![\w-])"
    )
    return re.sub(pattern, label, text)


def shown(tool: Tool) -> list[Parameter]:
    """Galaxy sets the number of threads itself."""
    return [parameter for parameter in tool.parameters if parameter.name != "threads"]


def form_path(tool: Tool, parameter: Parameter) -> list[str]:
    """The names of the section or conditional around a parameter, then its own."""
    if driver := parameter.name if is_selector(tool, parameter) else "".join(parameter.option.only_with[:1]):
        return [f"{driver}_choice", parameter.name]
    return ["advanced", parameter.name] if parameter.option.advanced and parameter != OPTIONAL else [parameter.name]


def workflow_state(tool: Tool) -> dict[str, Any]:
    """The values that a workflow's step starts from: those of the fields that are no parameter of the tool."""
    return {}


def is_selector(tool: Tool, parameter: Parameter) -> bool:
    return any(each.option.only_with[:1] == (parameter.name,) for each in tool.parameters)


def cases(parameter: Parameter) -> list[str]:
    """Those of its conditional in which a parameter is shown."""
    return [*parameter.option.only_with[1:], CONNECTABLE]


def add_form(root: ET.Element, tool: Tool) -> None:
    inputs = add(root, "inputs")
    sections = {
        name: ET.Element("section", name=name, title=title, expanded="false") for name, title in _SECTIONS.items()
    }
    for parameter in shown(tool):
        *around, _ = form_path(tool, parameter)
        if parameter.option.only_with:
            continue
        if around and around[0] not in sections:
            conditional = add(inputs, "conditional", name=around[0])
            _add_field(conditional, parameter)
            add(conditional[0], "option", "As a workflow's input says (shows every option)", value=CONNECTABLE)
            for choice in (*parameter.option.choices, CONNECTABLE):
                when = add(conditional, "when", value=choice)
                if choice == CONNECTABLE:
                    _add_field(when, parameter)
                    when[0].set("name", CONNECTABLE)
                for other in tool.parameters:
                    if other.option.only_with[:1] == (parameter.name,) and choice in cases(other):
                        _add_field(when, other)
        else:
            _add_field(sections[around[0]] if around else inputs, parameter)
        # A workflow cannot connect both a dataset and a collection to one field.
        if parameter.option.per_sample:
            add(
                sections[COLLECTIONS],
                "param",
                name=f"{parameter.name}_list",
                type="data_collection",
                collection_type="list",
                format=parameter.option.datatypes,
                optional=True,
                label=parameter.option.label,
                help="A file that does not name its sample is named after its element.",
            )
    inputs.extend(section for section in sections.values() if len(section))


def _add_field(parent: ET.Element, parameter: Parameter) -> None:
    option, default = replace(parameter.option, help=in_galaxy_words(parameter.option.help)), parameter.written_default
    optional = not parameter.required and default is None
    if parameter.kind is Kind.NAMED_FILES:
        repeat = add(parent, "repeat", name=parameter.name, title=option.label, min=int(not optional), help=option.help)
        name = add(repeat, "param", name="block", type="text", label="Name", optional=False)
        add(name, "validator", r"^\w[\w .-]*$", type="regex", message="Use letters, digits, spaces, '.', '_' or '-'.")
        add(repeat, "param", name="file", type="data", format=option.datatypes, label="File", optional=True)
        return
    if parameter == OPTIONAL:
        add(parent, "param", name=parameter.name, type="hidden", value="false")
        return
    common: dict[str, Any] = {"argument": parameter.flag, "label": option.label, "help": option.help or None}
    if parameter.kind in (Kind.FILE, Kind.FILES):
        multiple = parameter.kind is Kind.FILES or None
        add(parent, "param", **common, type="data", format=option.datatypes, optional=optional, multiple=multiple)
    elif parameter.kind is Kind.SWITCH:
        add(parent, "param", **common, type="boolean", truevalue=parameter.flag, falsevalue="", checked=False)
    elif option.choices:
        select = add(parent, "param", **common, type="select", optional=optional or None)
        for value, label in option.choices.items():
            add(select, "option", label, value=value, selected=value == default or None)
    elif parameter.kind in (Kind.INTEGER, Kind.NUMBER):
        kind = "integer" if parameter.kind is Kind.INTEGER else "float"
        bounds = {"min": option.minimum, "max": option.maximum, "optional": optional or None}
        add(parent, "param", **common, type=kind, value=default, **bounds)
    else:
        if parameter.kind is Kind.TEXTS:
            common |= {"area": True, "help": f"{option.help} One a line."}
        field = add(parent, "param", **common, type="text", value=default, optional=optional)
        if not optional:
            add(field, "validator", type="empty_field")
