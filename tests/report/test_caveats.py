"""What the report says of the way that a cohort was read, and that cohorts without alleles or reads get a report."""

import html

import pandas as pd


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
