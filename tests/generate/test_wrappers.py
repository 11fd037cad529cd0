"""What holds for every tool."""

import html
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from support import DATA, ROOT

from evocast.__main__ import execute
from evocast.generate.__main__ import completed_workflow, generated_files
from evocast.generate.flattening import FromStep, flatten
from evocast.generate.workflows import load_workflow, workflow_files, workflow_names
from evocast.toolkit.declaration import ALL_RESULTS, ALL_SUMMARIES, Kind
from evocast.toolkit.examples import all_examples, example_arguments, unmet
from evocast.toolkit.registry import load_tool, tool_names, tool_summary


@pytest.mark.parametrize("name", tool_names())
def test_examples_write_just_the_declared_outputs(run, refused, name):
    tool = load_tool(name)
    assert tool.examples and tool.citations and tool.summary == tool_summary(name)
    for example in all_examples(tool):
        if example.error:
            assert example.error in refused(name, **example_arguments(tool, example))
            continue
        out = run(name, **example_arguments(tool, example))
        declared = {output.file for output in tool.written(example.arguments)}
        assert {re.sub(r"\d{4}", "*", path.name) for path in out.folder.iterdir()} == declared
        assert example.expect and not unmet(example, out.folder)
        assert all(len(each["sha256"]) == 64 for each in out.summary["inputs"])


def test_generated_files_are_current():
    files = generated_files()
    stale = [str(path) for path, text in files.items() if (ROOT / path).read_text(encoding="utf-8") != text]
    stale += [path for path in workflow_files() if completed_workflow(path) != path.read_text()]
    assert not stale, "run: uv run python -m evocast.generate"
    assert {path.name for path in (ROOT / "tools").iterdir()} == set(tool_names())


def test_every_form_explains_itself_in_galaxys_words():
    for tool in map(load_tool, tool_names()):
        assert tool.operations, tool.name
        assert all(parameter.option.help for parameter in tool.parameters if parameter.required), tool.name
        root = ET.parse(ROOT / "tools" / tool.name / f"{tool.name}.xml").getroot()
        texts = [field.get("help", "") for field in root.iterfind("inputs//*")]
        assert not re.search(r"(?<![\w'-])--[a-z]|\w\.tsv", " ".join(texts)), tool.name


def test_what_a_form_takes_from_earlier_results_is_written_by_some_tool():
    written = {f"{name}/{output.file}" for name in tool_names() for output in load_tool(name).outputs}
    taken = {source for name in tool_names() for each in load_tool(name).parameters for source in each.option.takes}
    assert taken - written == {ALL_RESULTS, ALL_SUMMARIES}


@pytest.mark.parametrize("name", workflow_names())
def test_galaxy_refuses_no_table_that_a_workflow_connects(name):
    for step in flatten(load_workflow(name).path).steps.values():
        for field in step.tool.parameters:
            if field.kind is Kind.FILE and field.option.takes:
                files = {each.output.file for each in step.inputs.get(field.name, ()) if isinstance(each, FromStep)}
                assert files <= {source.partition("/")[2] for source in field.option.takes}


def test_help_imports_no_library():
    code = "import sys; from evocast.__main__ import execute; execute(['--help']); sys.exit('numpy' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    groups = {group.partition(":")[0].lower(): group for group in result.stdout.split("\n\n")}
    assert all(f"\n  {name}  " in groups[load_tool(name).section.label] for name in tool_names())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"mutations": "nowhere.maf"}, "nowhere.maf does not exist"),
        ({"mutations": DATA / "mutations.maf", "min_depth": -1}, "below the minimum"),
        ({"mutations": DATA / "mutations.maf", "rescue_vaf": "nan"}, "not a number"),
        ({"mutations": [DATA / "mutations.maf"] * 2}, "given twice"),
        ({}, "required: --mutations"),
    ],
)
def test_bad_arguments(refused, flags, expected):
    assert expected in refused("filter-quality", **flags)


def test_a_failed_run_leaves_earlier_results_and_inputs_alone(tmp_path, file):
    shutil.copy(DATA / "mutations.maf", tmp_path)
    bad = file("not a MAF")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for mutations in (bad, tmp_path / "mutations.maf"):
        assert execute(["filter-quality", f"--mutations={mutations}", f"--outdir={tmp_path}"]) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", workflow_names())
def test_a_diagram_shows_every_step(name):
    path = load_workflow(name).path
    drawn = html.unescape(path.with_name("diagram.svg").read_text(encoding="utf-8"))
    missing = [step for step in flatten(path).steps if f"<title>{step}</title>" not in drawn]
    assert not missing, "run: uv run python -m evocast.generate.diagram"
