"""A tool's Galaxy wrapper, and its description for a Tool Shed."""

import xml.etree.ElementTree as ET
from pathlib import Path

from evocast import BUNDLE, REPOSITORY, __version__
from evocast.generate import galaxy_form as form
from evocast.generate.galaxy_command import command
from evocast.generate.galaxy_form import add, declared_words, form_path, shown
from evocast.generate.yaml_text import GENERATED, as_yaml
from evocast.toolkit.declaration import FILE_KINDS, SUMMARY, Example, Kind, Output, Section, Tool
from evocast.toolkit.earlier_results import written_item
from evocast.toolkit.examples import all_examples
from evocast.toolkit.galaxy_job import METADATA_FILE

GALAXY_VERSION = f"{__version__}+galaxy0"
_PROFILE = "24.0"
_SAMPLE_LINES = 3
# Topics of the EDAM ontology.
_ONCOLOGY = "topic_2640"
_TOPICS = {
    Section.IMPORT: ["topic_0199"],  # Genetic variation
    Section.FILTERS_AND_CONSERVATION: ["topic_0199"],
    Section.CLONES: ["topic_3299", "topic_0084"],  # Evolutionary biology; Phylogeny
    Section.FEATURES: ["topic_0199", "topic_3360"],  # Biomarkers
    Section.MODELS_AND_REPORTS: ["topic_2269", "topic_3360"],  # Statistics and probability
    Section.UTILITIES: ["topic_0091"],  # Bioinformatics
}


def galaxy_id(name: str) -> str:
    return "evocast_" + name.replace("-", "_")


def galaxy_wrapper(tool: Tool) -> str:
    root = ET.Element(
        "tool", id=galaxy_id(tool.name), name=tool.label, version=GALAXY_VERSION, profile=_PROFILE, license="MIT"
    )
    # The panel searches a tool's name and description, and nothing else.
    add(root, "description", tool.summary.rstrip(".") + (f" ({tool.keywords})" if tool.keywords else ""))
    # Galaxy would turn the "<", "$" and quotes of a user's text into other text. The command quotes each value instead.
    add(root, "options", sanitize=False)
    for name, terms in (("edam_topic", [_ONCOLOGY, *_TOPICS[tool.section]]), ("edam_operation", tool.operations)):
        listed = add(root, f"{name}s")
        for term in terms:
            add(listed, name, str(term))
    requirements = add(root, "requirements")
    requirements.append(ET.Comment(" Neither is published. Build them from conda/ and containers/ in the repository. "))
    add(requirements, "requirement", "evocast", type="package", version=__version__)
    add(requirements, "container", tool.image, type="docker")
    add(root, "version_command", "evocast --version")
    add(root, "command", f"\n{command(tool)}\n    ", detect_errors="exit_code")
    form.add_form(root, tool)
    _add_outputs(root, tool)
    tests = add(root, "tests")
    for example in all_examples(tool):
        _add_test(tests, tool, example)
    add(root, "help", _help(tool))
    citations = add(root, "citations")
    for doi in tool.citations:
        add(citations, "citation", doi, type="doi")
    ET.indent(root, "    ")
    return f"<!-- {GENERATED} -->\n{ET.tostring(root, 'unicode')}\n"


def shed_description(tool: Tool) -> str:
    files = sorted({file for example in all_examples(tool) for file in example_files(tool, example)})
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


def _add_outputs(root: ET.Element, tool: Tool) -> None:
    outputs = add(root, "outputs", provided_metadata_file=METADATA_FILE, provided_metadata_style="default")
    outputs.append(ET.Comment(f" The job gives each table's column_names in {METADATA_FILE}, from its header. "))
    if item := written_item(tool):
        add(_add_output(outputs, item), "filter", f"str({form.IN_WORKFLOW}).lower() != 'true'")
    for output in reversed(tool.outputs):  # a history shows the last at the top
        element = _add_output(outputs, output)
        if output.only_for:
            first, *rest = form_path(tool, next(each for each in tool.parameters if each.name == output.only_for))
            add(element, "filter", first + "".join(f"[{key!r}]" for key in rest))


def is_hidden(output: Output) -> bool:
    """Whether the history never shows an output.

    Only later tools read a summary. Hidden, it is offered in no field, and the only JSON on offer is a model.
    Galaxy cannot show an SVG, and every figure has a PNG.
    """
    return output == SUMMARY or output.datatype == "svg"


def _add_output(outputs: ET.Element, output: Output) -> ET.Element:
    label = f"{output.label} (${{tool.name}} on ${{on_string}})"
    if output.many:
        collection = add(outputs, "collection", name=output.name, type="list", label=label)
        pattern = output.file.replace(".", r"\.").replace("*", r"(?P<designation>\d+)")
        add(collection, "discover_datasets", pattern=pattern, directory="out", format=output.datatype)
        return collection
    place = {"from_work_dir": f"out/{output.file}", "label": label, "hidden": is_hidden(output) or None}
    return add(outputs, "data", name=output.name, format=output.datatype, **place)


def _help(tool: Tool) -> str:
    parts = ["**What it does**", declared_words().translate(tool.help, tool.name)]
    if sampled := [
        (each.option.label, BUNDLE / "test-data" / each.option.sample) for each in shown(tool) if each.option.sample
    ]:
        parts += ["**Examples of the inputs**", *(f"{label}::\n\n{_first_lines(path)}" for label, path in sampled)]
    outputs = [f"- {output.label} (``{output.file}``)" for output in tool.results]
    if item := written_item(tool):
        outputs.append(f"- {item.label}, which the tools that follow take by default")
    parts += ["**Outputs**", "\n".join(outputs)]
    return "\n" + "\n\n".join(parts) + "\n    "


def _first_lines(path: Path) -> str:
    """As columns, without those that are empty or do not fit the page."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[:_SAMPLE_LINES]]
    columns = [column for column in zip(*rows, strict=False) if any(column[1:]) or len(rows) == 1]
    padded = [[cell[:60].ljust(min(max(map(len, column)), 60)) for cell in column] for column in columns]
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    return "\n".join(f"    {line[:200]}{' ...' if len(line) > 200 else ''}" for line in lines)


def _add_test(tests: ET.Element, tool: Tool, example: Example) -> None:
    """Its inputs are given as a workflow gives them: each table by itself, and columns by name."""
    if example.error:
        test = add(tests, "test", expect_failure=True, expect_exit_code=2)
    else:
        test = add(tests, "test", expect_num_outputs=len(tool.written(example.arguments)) + bool(written_item(tool)))
    for name, state in form.workflow_state(tool).items():
        if name in (form.SOURCE, form.COLUMNS):
            add(add(test, "conditional", name=name), "param", name=form.CASE, value=state[form.CASE])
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
        error = declared_words().translate(example.error, tool.name, users_own=example_files(tool, example))
        add(add(test, "assert_stderr"), "has_text", text=error)
