"""What holds for every tool."""

import html
import re
import shutil
import subprocess
import sys

import pytest
from support import DATA, ROOT

from evocast.__main__ import execute
from evocast.generate.__main__ import generated_files
from evocast.generate.flattening import flatten
from evocast.generate.step_lists import has_step_lists, with_step_lists
from evocast.generate.workflows import load_workflow, workflow_files, workflow_names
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
    stale += [path for path in filter(has_step_lists, workflow_files()) if with_step_lists(path) != path.read_text()]
    assert not stale, "run: uv run python -m evocast.generate"
    assert {path.name for path in (ROOT / "tools").iterdir()} == set(tool_names())


def test_help_imports_no_library():
    code = "import sys; from evocast.__main__ import execute; execute(['--help']); sys.exit('numpy' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in tool_names())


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
