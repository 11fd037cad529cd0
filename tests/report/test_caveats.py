"""What the report says of the way that a cohort was read, and that cohorts without alleles or reads get a report."""

import html

import pandas as pd
import pytest

from evocast.formats.results.reading import Steps
from evocast.report.sections.losses import losses
from evocast.report.sections.survival import hazards


def page_of(run, *outputs):
    return html.unescape((run("report", outputs=list(outputs)) / "report.html").read_text())


def test_rejected_rows_are_counted_and_their_patients_named(run, maf):
    rows = [{"Tumor_Sample_Barcode": f"P{number % 20}", "t_alt_count": 10, "t_ref_count": 30} for number in range(400)]
    rows[7]["Start_Position"] = "12x4"
    page = page_of(run, run("import-cohort", mutations=maf(*rows)) / "summary.json")
    assert "were excluded (1 in all)" in page and "the data of 'P7' are incomplete" in page
    assert "an unreadable row" in page


def test_a_panel_cohort_with_genes_alone(run, file):
    calls = pd.DataFrame({"sample": ["P1", "P1", "P2", "P3"], "gene": ["TP53", "KRAS", "TP53", "EGFR"], "ccf": 0.5})
    sheet = file("sample | patient | panel\nP1 | P1 | small\nP2 | P2 | large\nP3 | P3 | large")
    cohort = run("import-cohort", mutations=file(calls), sample_sheet=sheet)
    counts = run("mutation-features", mutations=cohort / "mutations.maf", samples=cohort / "samples.tsv")
    page = page_of(run, cohort / "summary.json", counts / "summary.json", counts / "features.tsv")
    assert "no variant class for 4 calls in genes. They were assumed to be non-silent" in page
    assert "large (2 samples, no gene list)" in page and "missing, not as wild type" in page
    assert "Mutation spectrum" not in page


@pytest.mark.parametrize("tool", ["fit-survival", "fit-classifier", "screen-signatures"])
def test_sequenced_patients_without_an_outcome_are_counted_for_every_kind_of_model(tool):
    counts = {"patients": {"in": 50, "out": 50, "features_but_no_outcome": 7}}
    blocks = losses.write(Steps({tool: {"counts": counts, "parameters": {}, "details": {}}}))
    assert blocks[-1].text == "The analysis excludes 7 sequenced patients without a usable outcome."


@pytest.mark.parametrize("p", [0.4, float("nan")])
def test_proportional_hazards_are_vouched_for_only_if_they_were_tested(p):
    row = {"kind": "risk_group", "term": "all", "contrast": "high vs low", "proportional_hazards_p": p}
    blocks = hazards.write(pd.DataFrame([row]).assign(hazard_ratio=2, lower=1, upper=4), Steps())
    assert any("all p ≥ 0.05" in getattr(block, "text", "") for block in blocks) == pd.notna(p)
