"""The prognosis workflow, through cwltool."""

import html
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import pytest
from pypdf import PdfReader
from support import DATA
from support.reports import OUTCOME, pdf_text

from evocast.commands.run import _step_environment
from evocast.generate.workflows import load_workflow, workflow_files
from evocast.generate.yaml_text import read_yaml

OWN_DEFAULTS = {
    "clones-and-trees": ("sample_type",),
    "mutational-phenotypes": ("model", "permutations", "fold_count", "repeats"),
    "mutation-classifier": ("model",),
    "recurrence-signatures": ("sources", "normalize"),
}


def test_the_demo_finds_what_was_planted(run):
    out = run("demo")
    lower = out.table("performance.tsv", "feature_set")["lower"]
    assert (lower[["clinical", "drivers", "clones", "pathways"]] > 0.5).all() and lower["mutations"] < 0.5
    verdicts = out.table("gains.tsv", "comparison")["verdict"]
    assert (verdicts[["all_features", "evolution", "drivers", "clonal_structure"]] == "gain").all()
    assert verdicts["burden"] != "gain"
    answers = out.table("answers.tsv", "question")
    assert (answers.loc[["drivers", "clonal_structure"], "verdict"] == "associated").all()
    weights = out.table("fit-survival/coefficients.tsv", "feature")
    assert weights.groupby("block")["coefficient"].idxmax()[["drivers", "pathways"]].tolist() == ["TP53", "MODULE_1"]

    page, text = (out / "report.html").read_text(), pdf_text(out / "report.pdf")
    gain = out.table("gains.tsv", "comparison").loc["clonal_structure", "gain"]
    for phrase in ("is simulated", "Associated (p", f"{gain:+.3f}", "Where patients were lost", "Fitch parsimony"):
        assert phrase in page and phrase in text
    assert "Number at risk" in text
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)', page))
    kinds = Counter(name.rpartition(".")[2] for name in zipfile.ZipFile(out / "figures.zip").namelist())
    assert kinds == dict.fromkeys(("png", "pdf", "svg"), page.count("<img")) and kinds["png"] > 7


def test_only_the_required_inputs_under_awkward_names(run, tmp_path):
    name = "age $(inputs) <b>#'x'</b> *_$y$"
    calls = shutil.copy(DATA / "mutations.maf", tmp_path / "my calls #1 (50%) $HOME's é.maf")
    clinical = tmp_path / "--clinical.tsv"
    clinical.write_text((DATA / "clinical.tsv").read_text().replace("\tage\t", f"\t{name}\t"))
    own = {"my block": DATA / "counts/features.tsv"}
    out = run(
        "run prognosis", mutations=[calls], clinical=clinical, **OUTCOME, covariates=name, features=own, title=name
    )
    assert "my block" in out.table("performance.tsv")["feature_set"].tolist()
    ran = {folder.name for folder in (out / ".").iterdir() if folder.is_dir()}
    assert ran == set(load_workflow("prognosis").jobs({}))
    assert "cluster-clones" in ran and not ran & {"conservation", "filter-functional", "propagate", "sv-tree"}
    first_page = PdfReader(out / "report.pdf").pages[0].extract_text()
    assert "No copy-number" in pdf_text(out / "report.pdf") and "No copy-number" not in first_page
    page = (out / "report.html").read_text()
    assert name in first_page and name in html.unescape(page) and "<b>" not in page


def test_a_failing_step_is_repeated_and_nothing_is_published(refused):
    message = refused(
        "run prognosis", mutations=[DATA / "mutations.maf"], clinical=DATA / "clinical.tsv", **OUTCOME, covariates="aeg"
    )
    assert message.startswith("evocast import-clinical: error: Did you mean 'age'? clinical.tsv, line 1: no column")


def test_steps_that_run_one_at_a_time_begin_with_the_clinical_table(refused):
    files = {"mutations": [DATA / "network.tsv"], "clinical": DATA / "clinical.tsv"}  # either import would fail
    message = refused("run prognosis", **files, **OUTCOME, covariates="aeg", provenance=True)
    assert message.startswith("evocast import-clinical: error:")


@pytest.mark.parametrize("path", workflow_files(), ids=lambda path: path.stem)
def test_a_workflows_defaults_are_its_tools(path):
    workflow = read_yaml(path)
    compared = 0
    for step in workflow["steps"].values():
        inputs = read_yaml((path.parent / step["run"]).resolve())["inputs"]
        for key, source in step["in"].items():
            if source in ("title", *OWN_DEFAULTS.get(path.stem, ())) or "default" not in inputs.get(key, ()):
                continue
            if isinstance(source, str) and "default" in workflow["inputs"].get(source, {}):
                assert workflow["inputs"][source]["default"] == inputs[key]["default"], source
                compared += 1
    assert compared


def test_steps_get_all_of_the_settings_of_openblas_and_none_of_matplotlib(tmp_path):
    ours = {"PATH": "/bin", "OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_L2_SIZE": "512", "MATPLOTLIBRC": "mine"}
    assert ours.keys() - _step_environment(ours, tmp_path).keys() == {"MATPLOTLIBRC"}


@pytest.mark.slow
def test_an_interrupted_run_resumes(tmp_path):
    command = [sys.executable, "-m", "evocast", "run", "extract-features", f"--mutations={DATA / 'mutations.maf'}"]
    command.append(f"--outdir={tmp_path}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "cluster-clones" in line)
        process.terminate()
    assert process.returncode and not list(tmp_path.glob("[!.]*"))
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert "import-cohort (done before)" in log and "evolution-markers\n" in log
    assert (tmp_path / "clone-features/features.tsv").exists() and not list(tmp_path.glob(".*"))


@pytest.mark.slow
def test_provenance_is_recorded(run):
    out = run("run extract-features", mutations=[DATA / "mutations.maf"], provenance=True)
    record = zipfile.ZipFile(out / "provenance.zip")
    assert b"import_cohort" in b"".join(record.read(name) for name in record.namelist() if name.endswith(".provn"))


@pytest.mark.slow
def test_competing_events_and_delayed_entry_reach_the_report(run):
    outcome = {"time": "os_days", "event": "death_cause", "event_values": "1", "competing_values": "2"}
    files = {"mutations": [DATA / "mutations.maf"], "clinical": DATA / "clinical.tsv"}
    out = run("run prognosis", **files, **outcome, entry="sequenced_days", covariates="age", keep=["age>40"])
    patients = out.table("patients.tsv").dropna(subset="risk")
    assert (patients["age"] > 40).all() and patients["competing"].any() and (patients["entry"] < patients["time"]).all()
    text = " ".join(pdf_text(out / "report.pdf").split()).lower()
    assert "cumulative incidence" in text and "cause-specific" in text and "entry" in text
