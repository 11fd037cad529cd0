"""Tools as Galaxy's wrappers run them: on the results so far, with columns by number, and in the form's words."""

import json
import re

import pytest
from support import DATA

from evocast.__main__ import execute
from evocast.generate.galaxy_form import declared_words
from evocast.toolkit.examples import command_words
from evocast.toolkit.galaxy_words import GalaxyWords


@pytest.fixture
def job(tmp_path, monkeypatch, capsys):
    """Runs a job in a folder of its own, on the items of some earlier jobs. Returns the folder, or the error."""
    numbers = iter(range(100))

    def run_job(tool, *earlier, **flags):
        (folder := tmp_path / f"job{next(numbers)}").mkdir()
        monkeypatch.chdir(folder)
        flags |= {"earlier": [each / "item" for each in earlier], "hand_on": folder / "item", "outdir": "out"}
        capsys.readouterr()
        code = execute(["in-galaxy", tool, *command_words(flags)])
        run_job.printed = capsys.readouterr().err
        assert code in (0, 2)
        return run_job.printed if code else folder

    return run_job


@pytest.fixture
def cohort(job):
    files = {"mutations": [DATA / "mutations.maf"], "segments": [DATA / "segments.tsv"], "purity": DATA / "purity.tsv"}
    return job("import-cohort", **files)


def steps(folder):
    return list(json.loads((folder / "item/steps.json").read_text()))


def test_a_tool_takes_every_input_from_the_results_so_far(job, cohort, run):
    filtered = job("filter-quality", cohort)
    clustered = job("cluster-clones", filtered)
    assert not job.printed
    files = {"mutations": filtered / "out/mutations.maf", "samples": filtered / "out/samples.tsv"}
    by_hand = run("cluster-clones", **files, segments=cohort / "out/segments.tsv")
    assert (clustered / "out/assignments.tsv").read_text() == (by_hand / "assignments.tsv").read_text()
    names = json.loads((clustered / "columns.json").read_text())["clones_tsv"]["metadata"]["column_names"]
    assert names == list(by_hand.table("clones.tsv"))


def test_results_that_a_new_run_makes_stale_are_not_handed_on(job, cohort):
    counted = job("mutation-features", cohort)
    assert 'results of "Filter mutations by quality", "Cluster clones". To use those' in job.printed
    assert steps(job("filter-quality", counted)) == ["import-cohort", "filter-quality"]

    def clinical(covariates):
        return job("import-clinical", clinical=DATA / "clinical.tsv", time="os_days", event="os_status", **covariates)

    first = clinical({"covariates": "age"})
    ranked = job("rank-features", counted, first, bootstraps=2)
    assert "rank-features" in steps(job("compare-rates", ranked, first, horizon=730))
    assert "rank-features" not in steps(job("compare-rates", ranked, clinical({"covariates": "stage"}), horizon=730))


def test_a_report_takes_whatever_was_run(job, cohort):
    reported = job("report", job("cluster-clones", cohort))
    assert "beta-binomial" in (reported / "out/report.html").read_text() and not (reported / "item").exists()


def test_what_is_missing_or_wrong_is_named_as_the_form_names_it(job, cohort, tmp_path):
    assert job("clone-tree", cohort).startswith('Run "Cluster clones" first')
    assert job("cluster-clones").startswith('"Mutations" is required. The "Reliable mutations" from "Filter mutations')
    assert "was not written by these tools" in job("cluster-clones", tmp_path)
    files = {"mutations": cohort / "out/mutations.maf", "samples": f"--samples.tsv={cohort / 'out/segments.tsv'}"}
    assert job("filter-quality", **files, made_by=["samples=shed/repos/evocast_import_cohort/1/segments.tsv"]) == (
        """'--samples.tsv' is the wrong table for "Samples". Choose the "Samples" from "Import cohort".\n"""
    )


def test_a_users_own_words_are_never_reworded(job, file):
    error = job("filter-quality", mutations=f"import-cohort --samples samples.tsv={file('a | b')}")
    assert error.startswith("import-cohort --samples samples.tsv, line 1: ")
    table = file("patient | outcome.tsv | --time\nP1 | 1 | 2")
    error = job("import-clinical", clinical=f"features.tsv={table}", covariates="clone-tree")
    assert "features.tsv, line 1: no column named 'clone-tree'" in error and "'outcome.tsv', '--time'" in error


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("patient | age | months | dead\nP1 | 50 | 7 | 1\nP2 | 60 | 9 | 0", (3, 4, 2)),
        ("patient,age,months,dead\nP1,50,7,1\nP2,60,9,0", (3, 4, 2)),
        ("#Name | Age | Time | Status\npatient | age | months | dead\nP1 | 50 | 7 | 1\nP2 | 60 | 9 | 0", (3, 4, 2)),
        ("# a note\npatient | age | months | dead\nP1 | 50 | 7 | 1\nP2 | 60 | 9 | 0", (3, 4, 2)),
        # R leaves the row names out of the header, so Galaxy lists each name one place early.
        ("age | months | dead\nP1 | 50 | 7 | 1\nP2 | 60 | 9 | 0", (2, 3, 1)),
    ],
)
def test_a_column_from_a_list_is_the_one_that_the_list_showed(job, file, text, numbers):
    columns = dict(zip(("time", "event", "covariates"), numbers, strict=True))
    folder = job("import-clinical", clinical=f"table={file(text)}", numbered=True, **columns)
    assert (folder / "out/features.tsv").read_text() == "patient\tage\nP1\t50\nP2\t60\n"
    assert re.search(r"\nP1\t7\t1\b", (folder / "out/outcome.tsv").read_text())


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("import-clinical", "Give --clinical.", 'Give "Clinical table".'),
        ("import-matrix", "set --first-column", 'set "First column of measurements" (under Advanced options)'),
        ("clone-tree", "The clones.tsv of cluster-clones.", 'The "Clones" from "Cluster clones".'),
        ("clone-tree", "See set_aside.tsv.", 'See "Clusters that fit no tree".'),
        (
            "cluster-clones",
            "Give --column vaf=NAME.",
            'Give "Columns by role" (in "Import cohort", under Advanced options) set to vaf=NAME.',
        ),
        ("propagate", "Run conservation for conservation.", 'Run "Conservation rates" for conservation.'),
        ("propagate", "A patient's --network, and patients' 'x --genes'", None),
    ],
)
def test_flags_commands_and_files_become_labels(tool, text, expected):
    assert declared_words().translate(text, tool) == (expected or text.replace("--network", '"Gene network"'))


def test_a_job_reads_the_declared_labels_from_the_wrappers():
    for name, read in GalaxyWords.of_wrappers().tools.items():
        declared = declared_words().tools[name]
        assert read.label == declared.label and read.outputs.items() >= declared.outputs.items()
        assert read.fields.items() <= declared.fields.items() and read.advanced <= declared.advanced | {""}
