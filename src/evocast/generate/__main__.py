"""Writes the files made from the tools' declarations. Run `python -m evocast.generate` in a checkout."""

import inspect
import textwrap
from pathlib import Path

import evocast
from evocast.generate.cwl import cwl_descriptor
from evocast.generate.galaxy import galaxy_wrapper, shed_description
from evocast.generate.galaxy_workflow import CREATOR, galaxy_workflow
from evocast.generate.input_words import with_input_words
from evocast.generate.step_lists import has_step_lists, with_step_lists
from evocast.generate.workflow_forms import presentations
from evocast.generate.workflow_tests import cwl_workflow_test, galaxy_workflow_test
from evocast.generate.workflows import load_workflow, workflow_files, workflow_names
from evocast.generate.yaml_text import GENERATED, as_yaml, read_yaml
from evocast.toolkit.declaration import OPTIONAL, Tool
from evocast.toolkit.registry import load_tool, tool_names


def completed_workflow(path: Path) -> str:
    """A workflow is written by hand, but for the words of its inputs and the lists that it hands on."""
    text = with_step_lists(path) if has_step_lists(path) else path.read_text(encoding="utf-8")
    return with_input_words(path, text) if path.stem in workflow_names() else text


def generated_files() -> dict[Path, str]:
    """The text of each file, by its path in the checkout."""
    tools = sorted(map(load_tool, tool_names()), key=lambda tool: tool.section)
    files = {Path("docs/tools.md"): _reference(tools), Path("docs/api.md"): _python_reference()}
    for tool in tools:
        files[Path("tools", tool.name, f"{tool.name}.cwl")] = cwl_descriptor(tool)
        files[Path("tools", tool.name, f"{tool.name}.xml")] = galaxy_wrapper(tool)
        files[Path("tools", tool.name, ".shed.yml")] = shed_description(tool)
    offered = presentations()
    for presentation in offered:
        folder = Path("workflows", presentation.workflow.name)
        files[folder / presentation.path.name] = galaxy_workflow(presentation)
        files[folder / f"{presentation.path.stem}-tests.yml"] = galaxy_workflow_test(presentation)
    for name in workflow_names():
        folder = Path("workflows", name)
        files[folder / "tests.yml"] = cwl_workflow_test(load_workflow(name))
        files[folder / ".dockstore.yml"] = _dockstore(
            [each.path.stem for each in offered if each.workflow.name == name]
        )
        files[folder / "CHANGELOG.md"] = _workflow_changelog()
    return files


def _dockstore(names: list[str]) -> str:
    """The Intergalactic Workflow Commission (IWC) asks for this file, and for a changelog, beside the .ga files."""
    entries = [
        {
            "name": name,
            "subclass": "Galaxy",
            "publish": True,
            "primaryDescriptorPath": f"/{name}.ga",
            "testParameterFiles": [f"/{name}-tests.yml"],
            "authors": [{"name": CREATOR}],
        }
        for name in names
    ]
    return as_yaml({"version": 1.2, "workflows": entries})


def _workflow_changelog() -> str:
    version = evocast.__version__
    text = f"Released with evocast {version}, whose own changelog lists the changes."
    return f"<!-- {GENERATED} -->\n# Changelog\n\n## [{version}]\n\n{text}\n"


def _reference(tools: list[Tool]) -> str:
    lines = [
        f"<!-- {GENERATED} -->",
        "# Tool reference",
        "",
        "Every tool is `evocast TOOL --flag ... --outdir DIR`. Flags in bold are required.",
        "",
        "A tool that has nothing to work on stops with an error. A workflow gives `--optional` to the steps that its",
        "optional inputs feed, and they then write tables with a header alone, which later steps take as absent.",
        "`--force` lets a tool replace [files that it did not write](clusters.md#the-output-folder).",
    ]
    for tool in tools:
        lines += ["", f"## {tool.name}", "", tool.summary, "", tool.help, ""]
        lines += ["| Flag | Meaning | Default |", "|---|---|---|"]
        for parameter in tool.parameters:
            if parameter == OPTIONAL:
                continue
            flag = f"**`{parameter.flag}`**" if parameter.required else f"`{parameter.flag}`"
            choices = "".join(f" `{value}`: {label}." for value, label in parameter.option.choices.items())
            default = parameter.written_default
            shown = "" if default is None or default is False else f"`{default}`"
            lines.append(f"| {flag} | {parameter.description}{choices} | {shown} |")
        lines += ["", "Writes " + ", ".join(f"`{output.file}`" for output in tool.outputs) + "."]
    return "\n".join(lines) + "\n"


def _python_reference() -> str:
    lines = [f"<!-- {GENERATED} -->", "# Python reference", "", "[Python](python.md) has a worked example."]
    for name in evocast.__all__:
        lines += ["", f"## {name}", "", "```text"]
        if inspect.isfunction(member := getattr(evocast, name)):
            parameters = [each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()]
            call = f"evocast.{name}{inspect.Signature(parameters)}"
            lines += [textwrap.fill(call, 116, subsequent_indent="    "), ""]
        lines += [inspect.getdoc(member) or "", "```"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path in workflow_files():  # first, as the other files are made from these
        path.write_text(completed_workflow(path), encoding="utf-8")
    read_yaml.cache_clear()
    for path, text in generated_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
