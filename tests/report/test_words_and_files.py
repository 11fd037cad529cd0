"""A whole report: that it uses no internal names, and that its figures, tables and patients' pages are all there."""

import ast
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader
from support import DATA
from support.reports import OUTCOME, html_text, internal_terms

import evocast.report
from evocast.report.examples import typical_patients
from evocast.report.names import feature_name

COHORT = {"mutations": DATA / "imported/mutations.maf", "samples": DATA / "imported/samples.tsv"}
SEGMENTS = {"segments": DATA / "imported/segments.tsv"}


@pytest.fixture(scope="module")
def tumours(run):
    """The steps from mutations to features, by the name of their block if they have one."""
    steps = {"clustering": run("cluster-clones", **COHORT, **SEGMENTS)}
    clones = {name: steps["clustering"] / f"{name}.tsv" for name in ("clones", "assignments")}
    steps["trees"] = run("clone-tree", **COHORT, **SEGMENTS, **clones, patients="SIM-0002,SIM-0004")
    trees = {"trees": steps["trees"] / "trees.tsv"}
    steps["markers"] = run("evolution-markers", **COHORT, **SEGMENTS, **clones, **trees)
    steps["clones"] = run("clone-features", **COHORT, clones=clones["clones"], **trees)
    steps["mutations"] = run("mutation-features", **COHORT, **SEGMENTS)
    return steps


def analyse(run, tumours, **outcome):
    clinical = run("import-clinical", clinical=DATA / "clinical.tsv", covariates="age,stage", **outcome)
    features = {name: tumours[name] / "features.tsv" for name in ("markers", "clones", "mutations")}
    study = {"outcome": clinical / "outcome.tsv", "features": features | {"clinical": clinical / "features.tsv"}}
    steps = [clinical, *tumours.values(), run("test-markers", **study, markers="clones")]
    steps.append(fit := run("fit-survival", **study, repeats=1))
    outputs = [step / name for step in steps for name in ("summary.json", *step.summary["kinds"])]
    return fit, run("report", outputs=outputs, patients="SIM-0002,SIM-002")


@pytest.fixture(scope="module")
def survival(run, tumours):
    return analyse(run, tumours, **OUTCOME)


def test_a_report_holds_no_internal_name(survival):
    assert internal_terms("The cna block of cna_loss is in run_1.tsv.") == ["block", "cna", "cna_loss"]
    assert internal_terms(html_text(survival[1] / "report.html"), own=OUTCOME.values()) == []


def test_two_labelled_groups_keep_their_own_names(run, tumours):
    text = html_text(analyse(run, tumours, label="sex", positive="male")[1] / "report.html")
    assert "in the group 'male'" in text and "← female" in text
    assert not [words for words in ("poor outcome", "good outcome", "worse", "better outcome") if words in text.lower()]
    assert internal_terms(text) == []


def test_no_sentence_of_any_section_holds_an_internal_term():
    """This also covers the sections that the reports above do not have."""
    for path in Path(evocast.report.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in docstrings]
        sentences = [text for text in texts if isinstance(text, str) and text.count(" ") > 4 and "==" not in text]
        assert internal_terms(" ".join(sentences)) == [], path.name


def test_every_feature_has_a_name_for_readers(tumours):
    features = [feature for name in ("markers", "clones", "mutations") for feature in tumours[name].features]
    assert internal_terms(". ".join(map(feature_name, features))) == []


def test_every_figure_comes_in_three_formats_and_every_table_rounded(survival):
    _, out = survival
    page = (out / "report.html").read_text()
    figures, tables = zipfile.ZipFile(out / "figures.zip"), zipfile.ZipFile(out / "tables.zip")
    names = {Path(name).stem for name in figures.namelist()}
    assert len(names) == page.count("<img") > 5
    for name in names:
        assert figures.read(f"{name}.png").startswith(b"\x89PNG") and b"<svg" in figures.read(f"{name}.svg")
    assert "log-rank p" in PdfReader(io.BytesIO(figures.read("kaplan_meier.pdf"))).pages[0].extract_text()
    assert (out / "key_figure.png").read_bytes() == figures.read("markers.png")
    assert len(tables.namelist()) == page.count("<table>") + 2  # with the numbers of two forest plots
    ratios = pd.read_csv(out / "key_table.tsv", sep="\t")["Adjusted HR (95% CI)"].dropna()
    assert len(ratios) > 5 and ratios.str.fullmatch(r"\d+\.\d\d \(\d+\.\d\d to \d+\.\d\d\)").all()
    assert out.table("findings.tsv")["Question"].str.contains("clonal structure").any()


def test_the_curves_of_the_risk_groups_have_the_ratio_of_the_table(survival):
    fit, out = survival
    row = fit.table("hazard_ratios.tsv", "term").loc["all"]
    figure = zipfile.ZipFile(out / "figures.zip").read("kaplan_meier.svg").decode()
    assert f"HR {row['hazard_ratio']:.2f} (95% CI {row['lower']:.2f} to {row['upper']:.2f})" in figure
    assert "Time (years)" in figure


def test_a_patients_page_has_their_predicted_outcome(survival):
    fit, out = survival
    row = fit.table("patients.tsv", "patient").loc["SIM-0002"]
    *_, page, mistyped = (" ".join(page.extract_text().split()) for page in PdfReader(out / "report.pdf").pages)
    assert f"{row['risk_group']}-risk group, at percentile {row['percentile']:.0f}" in page
    assert f"{row['risk_at_365']:.0%} by 1 year" in page and "Normal cells" in page
    assert "most similar names are SIM-00" in mistyped


def test_trees_are_drawn_as_pictures(run, refused, tumours):
    pages = PdfReader(tumours["trees"] / "trees.pdf").pages
    assert ["SIM-0004" in page.extract_text() for page in pages] == [False, True]
    clones = tumours["clustering"] / "clones.tsv"
    assert (run("clone-tree", clones=clones, pictures=1) / "trees.png").read_bytes().startswith(b"\x89PNG")
    assert not (run("clone-tree", clones=clones, pictures=0) / "trees.png").exists()
    assert "no tree for 'SIM-9'" in refused("clone-tree", clones=clones, patients="SIM-9")


def test_an_example_is_no_hypermutator_however_rich_its_tree():
    rows = [(f"P{count}", 1, count, "") for count in range(20, 41)]
    rows += [("hypermutator", clone, 3000, "TP53") for clone in (1, 2, 3)]
    trees = pd.DataFrame(rows, columns=["patient", "clone", "mutations", "drivers"]).assign(status="ok")
    assert set(typical_patients(trees, 2)) == {"P30", "P31"}
