"""A tool's Galaxy wrapper, and its description for a Tool Shed."""

import xml.etree.ElementTree as ET
from pathlib import Path

from evocast import BUNDLE, REPOSITORY, __version__
from evocast.generate.galaxy_form import (
    COLLECTIONS,
    CONNECTABLE,
    add,
    add_form,
    cases,
    form_path,
    in_galaxy_words,
    is_selector,
    shown,
)
from evocast.generate.yaml_text import GENERATED, as_yaml
from evocast.toolkit.declaration import FILE_KINDS, OPTIONAL, Example, Kind, Parameter, Tool

_PROFILE = "24.0"
_SAMPLE_LINES = 3


def galaxy_id(name: str) -> str:
    return "evocast_" + name.replace("-", "_")


GALAXY_VERSION = f"{__version__}+galaxy0"


def galaxy_wrapper(tool: Tool) -> str:
    root = ET.Element(
        "tool", id=galaxy_id(tool.name), name=tool.label, version=GALAXY_VERSION, profile=_PROFILE, license="MIT"
    )
    add(root, "description", tool.summary.rstrip("."))
    # Galaxy would turn the "$" and quotes of a column's name into other text. The command quotes every value instead.
    add(root, "options", sanitize=False)
    add(add(root, "requirements"), "container", tool.image, type="docker")
    add(root, "version_command", "evocast --version")
    # A history item shows only the start of what a tool prints, so --quiet leaves that to the cause of a failure.
    words = ["#from shlex import quote", f"evocast {tool.name} --outdir out --quiet"]
    words += [line for parameter in tool.parameters for line in _command(tool, parameter)]
    add(root, "command", "\n" + "\n".join(words) + "\n    ", detect_errors="exit_code")
    add_form(root, tool)

    outputs = add(root, "outputs")
    for output in tool.outputs:
        label = f"{output.label} (${{tool.name}} on ${{on_string}})"
        if output.many:
            collection = add(outputs, "collection", name=output.name, type="list", label=label)
            pattern = output.file.replace(".", r"\.").replace("*", r"(?P<designation>\d+)")
            add(collection, "discover_datasets", pattern=pattern, directory="out", format=output.datatype)
        else:
            data = add(
                outputs,
                "data",
                name=output.name,
                format=output.datatype,
                from_work_dir=f"out/{output.file}",
                label=label,
            )
            if output.only_for:
                add(data, "filter", _python_path(tool, output.only_for))
    tests = add(root, "tests")
    for example in tool.examples:
        _add_test(tests, tool, example)
    add(root, "help", _help(tool))
    citations = add(root, "citations")
    for doi in tool.citations:
        add(citations, "citation", doi, type="doi")
    ET.indent(root, "    ")
    return f"<!-- {GENERATED} -->\n{ET.tostring(root, 'unicode')}\n"


def shed_description(tool: Tool) -> str:
    files = sorted({file for example in tool.examples for file in example_files(tool, example)})
    data = [{"source": f"../../test-data/{file}", "destination": f"test-data/{file}"} for file in files]
    return as_yaml(
        {
            "name": galaxy_id(tool.name),
            "owner": "evocast",
            "description": tool.summary,
            "long_description": " ".join(tool.help.partition("\n\n")[0].split()),
            "categories": ["Variant Analysis", "Statistics"],
            "homepage_url": REPOSITORY,
            "remote_repository_url": f"{REPOSITORY}/tree/main/tools/{tool.name}",
            "type": "unrestricted",
            "include": [f"{tool.name}.xml", *data],
        }
    )


def example_files(tool: Tool, example: Example) -> list[str]:
    values = [example.arguments.get(each.name, []) for each in tool.parameters if each.kind in FILE_KINDS]
    listed = [
        [value] if isinstance(value, str) else value.values() if isinstance(value, dict) else value for value in values
    ]
    return [file for files in listed for file in files]


def _python_path(tool: Tool, name: str) -> str:
    first, *rest = form_path(tool, next(each for each in tool.parameters if each.name == name))
    return first + "".join(f"[{key!r}]" for key in rest)


def _command(tool: Tool, parameter: Parameter) -> list[str]:
    """Lines of Cheetah. A file goes as NAME=FILE, so that samples and messages bear the dataset's name."""
    flag, value = parameter.flag, "$" + ".".join(form_path(tool, parameter))

    def named(dataset: str) -> str:
        # Outside a collection the identifier is the dataset's name, in which Galaxy has rewritten quotes and accents.
        element = f"{dataset}.element_identifier"
        name = f"{dataset}.unsanitized.name if {element} == {dataset}.name else {element}"
        return f"{flag}=$quote('%s=%s' % ({name}, {dataset}))"

    def each(values: str, *lines: str) -> list[str]:
        return [f"#for $each in {values}", *lines, "#end for"]

    def given(test: str, *lines: str) -> list[str]:
        return [f"#if {test}", *lines, "#end if"]

    match parameter.kind:
        case _ if parameter.name == "threads":
            return [f'{flag} "\\${{GALAXY_SLOTS:-1}}"']
        case _ if is_selector(tool, parameter):
            connected = f"${parameter.name}_choice.{CONNECTABLE}"
            return [f"{flag}=$quote(str({connected} if str({value}) == {CONNECTABLE!r} else {value}))"]
        case _ if parameter == OPTIONAL:
            return given(f"str({value}).lower() == 'true'", flag)
        case Kind.SWITCH:
            lines = [value]
        case Kind.FILE:
            lines = [named(value)] if parameter.required else given(value, named(value))
        case Kind.FILES:
            sources = [value, f"${COLLECTIONS}.{parameter.name}_list"] if parameter.option.per_sample else [value]
            lines = [
                line for source in sources for line in given(source, *each(source, *given("$each", named("$each"))))
            ]
        case Kind.NAMED_FILES:
            lines = each(value, *given("$each.file", f"{flag}=$quote('%s=%s' % ($each.block, $each.file))"))
        case Kind.TEXTS:
            lines = given(value, *each(f"filter(None, str({value}).splitlines())", f"{flag}=$quote($each)"))
        case _:
            lines = [f"{flag}=$quote(str({value}))"]
            if not parameter.required and parameter.written_default is None:
                lines = given(f"str({value})" if parameter.kind in (Kind.INTEGER, Kind.NUMBER) else value, *lines)
    if parameter.option.only_with:
        driver = parameter.option.only_with[0]
        return given(f"str(${driver}_choice.{driver}) in {cases(parameter)}", *lines)
    return lines


def _help(tool: Tool) -> str:
    parts = ["**What it does**", in_galaxy_words(tool.help)]
    if sampled := [
        (each.option.label, BUNDLE / "test-data" / each.option.sample) for each in shown(tool) if each.option.sample
    ]:
        parts += ["**Examples of the inputs**", *(f"{label}::\n\n{_first_lines(path)}" for label, path in sampled)]
    parts += ["**Outputs**", "\n".join(f"- {output.label} (``{output.file}``)" for output in tool.outputs)]
    return "\n" + "\n\n".join(parts) + "\n    "


def _first_lines(path: Path) -> str:
    """As columns, without those that are empty or do not fit the page."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[:_SAMPLE_LINES]]
    columns = [column for column in zip(*rows, strict=False) if any(column[1:]) or len(rows) == 1]
    padded = [[cell[:60].ljust(min(max(map(len, column)), 60)) for cell in column] for column in columns]
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    return "\n".join(f"    {line[:200]}{' ...' if len(line) > 200 else ''}" for line in lines)


def _add_test(tests: ET.Element, tool: Tool, example: Example) -> None:
    expected = tool.written(example.arguments)
    outcome = (
        {"expect_failure": True, "expect_exit_code": 2} if example.error else {"expect_num_outputs": len(expected)}
    )
    test = add(tests, "test", **outcome)
    for parameter in tool.parameters:
        if parameter.name not in example.arguments:
            continue
        parent, value = test, example.arguments[parameter.name]
        for name in form_path(tool, parameter)[:-1]:
            found = test.find(f"*[@name='{name}']")
            parent = (
                add(test, "section" if name == "advanced" else "conditional", name=name) if found is None else found
            )
        if parameter.kind is Kind.NAMED_FILES:
            for name, file in value.items():
                repeat = add(parent, "repeat", name=parameter.name)
                add(repeat, "param", name="block", value=name)
                add(repeat, "param", name="file", value=file)
        else:
            joined = ("," if parameter.kind is Kind.FILES else "\n").join(value) if isinstance(value, list) else value
            add(parent, "param", name=parameter.name, value=joined)
    for output in tool.outputs:
        if output.file not in example.expect:
            continue
        if output.many:
            result = add(add(test, "output_collection", name=output.name, type="list"), "element", name="0001")
        else:
            result = add(test, "output", name=output.name)
        add(add(result, "assert_contents"), "has_text_matching", expression=example.expect[output.file])
    if example.error:
        add(add(test, "assert_stderr"), "has_text", text=example.error)
