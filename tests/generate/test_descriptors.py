"""Each tool's CWL descriptor, run alone by cwltool. Workflows leave some inputs unused, and some tools too."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evocast import BUNDLE
from evocast.generate.workflows import job_order
from evocast.toolkit.declaration import Kind
from evocast.toolkit.examples import example_arguments, unmet
from evocast.toolkit.registry import load_tool, tool_names


@pytest.mark.slow
@pytest.mark.parametrize("name", tool_names())
def test_a_descriptor_runs_its_tools_example(name, tmp_path):
    tool, scripts = load_tool(name), Path(sys.executable).parent
    example = next(each for each in tool.examples if not each.error)
    texts = {each.name for each in tool.parameters if each.kind in (Kind.TEXT, Kind.NAMES)}
    given = {key: str(value) if key in texts else value for key, value in example_arguments(tool, example).items()}
    (tmp_path / "job.json").write_text(json.dumps(job_order(given, tmp_path)))
    descriptor = (BUNDLE / "tools" / name / f"{name}.cwl").resolve()
    ran = subprocess.run(
        [scripts / "cwltool", "--no-container", "--outdir", tmp_path / "out", descriptor, tmp_path / "job.json"],
        env=os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    assert not unmet(example, Path(json.loads(ran.stdout)["folder"]["path"]))
