"""The report takes results by their declared kind, and drops none in silence."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from support import DATA

from evocast.formats.results.kinds import KINDS
from evocast.report.contents import all_sections
from evocast.toolkit.declaration import Output
from evocast.toolkit.job import run_tool
from evocast.toolkit.registry import load_tool, tool_names

PERFORMANCE = "feature_set | c_index | lower | upper | patients | events\nall | 0.712 | 0.65 | 0.77 | 300 | 120"


def test_every_kind_has_a_section_and_every_output_a_known_kind():
    assert {name for each in all_sections() for name in each.takes} - {"steps", "patients"} == set(KINDS)
    outputs = [output for name in tool_names() for output in load_tool(name).results]
    assert all(KINDS[kind].file == output.file for output in outputs for kind in output.kind.split())


def shares_tool(header):
    def write_shares(job):
        (job.folder / "shares.tsv").write_text(f"{header}\nall\t1\t1\t1\n")
        job.details["groups"] = 2

    output = Output("shares.tsv", "Shares", kind="shares")
    return replace(load_tool("report"), function=write_shares, results=[output], methods="There were {groups} groups.")


def test_a_tool_that_renames_a_declared_column_fails(tmp_path):
    with pytest.raises(ValueError, match="lacks the columns share"):
        run_tool(shares_tool("feature_set\tpart\tlower\tupper"), {}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_summary_tells_the_kind_of_a_nameless_table_and_the_methods(run, refused, tmp_path):
    run_tool(shares_tool("feature_set\tshare\tlower\tupper"), {}, tmp_path / "out")
    table, summary = (
        shutil.copy(tmp_path / "out" / name, tmp_path / f"dataset_{number}.dat")
        for number, name in enumerate(["shares.tsv", "summary.json"])
    )
    assert "The kinds are agreement, " in refused("report", outputs=[table])
    out = run("report", outputs=[table, summary])
    assert all(words in (out / "report.html").read_text() for words in ("Share of risk", "There were 2 groups."))


@pytest.mark.parametrize(
    ("name", "file_name"),
    [("performance", "a.dat"), ("fit-survival.performance.tsv", "a.dat"), ("my scores", "performance.tsv")],
)
def test_a_table_without_its_summary_is_known_by_name(run, file, name, file_name):
    out = run("report", result={name: file(PERFORMANCE, file_name)})
    assert "0.712 (0.650 to 0.770)" in (out / "report.html").read_text()


def test_what_cannot_be_shown_is_refused(refused, file):
    assert "nothing to report" in refused("report")
    assert "nothing to report" in refused("report", result={"gains": file("patient")})
    renamed = file(PERFORMANCE.replace("c_index", "concordance"))
    assert "needs the columns 'c_index'" in refused("report", result={"performance": renamed})
    assert "no section for a result named 'x'" in refused("report", result={"x": DATA / "clones/clones.tsv"})
    assert "'gains' without 'performance'" in refused("report", outputs=[DATA / "survival/gains.tsv"])
    twice = {"performance": file(PERFORMANCE), "other": DATA / "survival/performance.tsv"}
    assert "a second result" in refused("report", result=twice)


def test_a_summary_from_before_methods_were_recorded_opens(run, file):
    summary = {"tool": "propagate", "version": "0.2.0", "parameters": {}, "inputs": [], "counts": {}, "details": {}}
    out = run("report", result={"any": file(json.dumps(summary | {"warnings": ["Few genes matched."]}))})
    page = (out / "report.html").read_text()
    assert "Few genes matched." in page and "The summaries of propagate do not describe their methods" in page


def test_the_report_loads_no_library_that_only_other_tools_need():
    code = "import sys; from evocast.report.contents import all_sections; all_sections(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "matplotlib" in loaded and not {"numba", "sklearn", "pysam", "statsmodels", "lifelines"} & set(loaded)
