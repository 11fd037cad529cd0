"""Workbooks, dates, split times, cBioPortal studies and matrices."""

import datetime
import shutil

import openpyxl
import pytest


def outcome(run, path, **flags):
    table = run("import-clinical", clinical=path, **flags).table("outcome.tsv")
    return table.drop(columns=["time_unit", "time_column", "label_name"], errors="ignore").to_numpy().tolist()


def test_a_workbook(run, refused, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about the study"])
    sheet = book.create_sheet("Patients")
    for row in (
        ["Our cohort"],
        [],
        ["Patient ID", "Diagnosed", "Seen", "Status"],
        [7, datetime.date(2020, 1, 1), datetime.datetime(2020, 2, 1), "Dead"],
    ):
        sheet.append(row)
    book.save(path := tmp_path / "dataset.dat")
    flags = {"time": "Seen", "start": "Diagnosed", "event": "status"}
    assert outcome(run, path, **flags) == [["7", 31, 1]]
    book.copy_worksheet(sheet)["D4"] = "Gone"
    book.save(path)
    assert "--sheet" in refused("import-clinical", clinical=path, **flags)
    assert "line 4" in refused("import-clinical", clinical=path, **flags, sheet="patients copy")
    path.write_bytes(path.read_bytes()[:900])
    assert "whole Excel workbook" in refused("import-clinical", clinical=path, **flags)


def test_dates_are_never_guessed(run, refused, file):
    table = "patient | from | to | dead\nA | 01/02/2020 | 01/03/2020 | 1"
    assert "day or the month first" in refused("import-clinical", clinical=file(table), time="from,to", event="dead")
    for deciding, days in (("13/02/2020", 29), ("02/13/2020", 1)):
        assert outcome(run, file(f"{table}\nB | {deciding} | 2021-01-01 | 0"), time="from,to", event="dead")[0] == [
            "A",
            days,
            1,
        ]
    assert "--start" in refused("import-clinical", clinical=file(table), time="to", event="dead")


def test_a_split_time(run, refused, file):
    path = file("""
        bcr_patient_barcode | vital_status | days_to_last_followup | days_to_death
        patient_barcode | vital | last_contact | death
        CDE_ID:1 | CDE_ID:5 | CDE_ID:2 | CDE_ID:3
        A | Dead | 10 | 50
        B | Alive | 70 | [Not Applicable]
        C | Dead | 20 | [Not Available]
    """)
    for time in ("days_to_death,days_to_last_followup", "days_to_last_followup,days_to_death"):
        assert outcome(run, path, time=time, event="vital_status") == [["A", 50, 1], ["B", 70, 0]]
    for time in ("days_to_death", "days_to_last_followup"):
        assert "name both" in refused("import-clinical", clinical=path, time=time, event="vital_status")


def test_codes_that_could_be_reversed_must_be_named(run, refused, file):
    path = file("patient | t | censored | r\nA | 5 | 1 | 1\nB | 6 | 0 | 2")
    for event, value in (("censored", 0), ("r", 2)):
        assert "--event-values" in refused("import-clinical", clinical=path, time="t", event=event)
        assert outcome(run, path, time="t", event=event, event_values=value) == [["A", 5, 0], ["B", 6, 1]]


def test_labels(run, file):
    path = file("patient | t | e | response\nA | 2 | 1 | CR\nB | 2 | 0 | NA\nC | 9 | 1 | Resistant\nD | 9 | 0 | CR")
    assert outcome(run, path, label="response", positive="resistant") == [["A", 0], ["C", 1], ["D", 0]]
    assert [(row[0], row[-1]) for row in outcome(run, path, time="t", event="e", horizon=5)] == [
        ("A", 1),
        ("C", 0),
        ("D", 0),
    ]


@pytest.mark.parametrize("packed", [False, True])
def test_a_cbioportal_study(run, refused, file, tmp_path, packed):
    (study := tmp_path / "study").mkdir()
    (study / "case_lists").mkdir()
    file(
        "#Patient | Months | Status\nPATIENT_ID | OS_MONTHS | OS_STATUS\nA | 5 | 1:DECEASED\nB | 9 | 0:LIVING\nC | 2 | 0:LIVING",
        "study/data_clinical_patient.txt",
    )
    file(
        "PATIENT_ID | SAMPLE_ID | SAMPLE_TYPE | GRADE\nA | a1 | Primary | G2\nA | a2 | Metastasis | G3\nB | b1 | Primary | G1\nC | c1 | Primary | G1",
        "study/data_clinical_sample.txt",
    )
    file(
        "Chromosome | Start_Position | Reference_Allele | Tumor_Seq_Allele2 | Tumor_Sample_Barcode\n1 | 5 | C | T | a1\n1 | 9 | C | T | a2",
        "study/data_mutations.txt",
    )
    file("ID | chrom | loc.start | loc.end | seg.mean\na1 | 1 | 1 | 99 | 0.5", "study/cna.seg")
    file("datatype: SEG\ndata_filename: cna.seg", "study/meta_seg.txt")
    file("case_list_ids: a1 | a2 | b1", "study/case_lists/cases_sequenced.txt")
    source = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "study") if packed else study
    cohort = run("import-cohort", study=source)
    assert cohort.table("samples.tsv", "patient")["sample"].to_dict() == {"A": "a1", "B": "b1"}
    assert (len(cohort.table("mutations.maf")), len(cohort.table("segments.tsv"))) == (1, 1)
    clinical = run("import-clinical", study=source, time="OS_MONTHS", event="OS_STATUS", covariates="GRADE")
    assert clinical.features["GRADE"].to_dict() == {"A": 2, "B": 1, "C": 1}
    assert "'GRADE'" in refused("import-clinical", study=source, covariates="AGE")
    if packed:
        assert "packed" in refused(
            "import-cohort", study=file((tmp_path / "packed.tar.gz").read_bytes()[:-10], "packed")
        )


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("sample | G1 | G2\nP1 | 1 | 2\nP2 | NA | 4", {}),
        ("Hugo_Symbol | Entrez_Gene_Id | P1 | P2\nG1 | 5 | 1 | NA\nG2 | 6 | 2 | 4", {}),
        ("#1.2\n2 | 2\nName | Description | P1 | P2\nG1 | a | 1 | NA\nG2 | b | 2 | 4", {}),
        ('"P1" | "P2"\n"G1" | 1 | NA\n"G2" | 2 | 4', {"samples_in": "columns"}),
        ("Levels\n\n;G1;G2\nP1;1,0;2,0\nP2;;4,0", {"samples_in": "rows"}),
        ("#Patient_id,SEX,vital.status,G1,G2\nP1,F,A,1,2\nP2,M,D,NA,4", {"first_column": "G1"}),
    ],
)
def test_matrices(run, file, table, flags):
    assert (
        run("import-matrix", matrix=file(table), **flags) / "features.tsv"
    ).read_text() == "patient\tG1\tG2\nP1\t1\t2\nP2\t\t4\n"


def test_a_matrix_of_barcodes_and_antibodies(run, refused, file):
    matrix = file("x | TCGA.AA.0001.01A | TCGA.AA.0001.11A\nACC_pS79 | 1 | 9\nodd | 2 | 9\nodd | 3 | 9")
    out = run("import-matrix", matrix=matrix, gene_map=file("antibody | genes | source\nACC_pS79 | ACACA ACACB | x"))
    assert out.features.to_dict("index") == {"TCGA-AA-0001": {"ACC_pS79": 1, "odd": 2, "odd#2": 3}}
    assert out.table("genes.tsv")["gene"].fillna("").tolist() == ["ACACA", "ACACB", "", ""]
    assert "--samples-in" in refused("import-matrix", matrix=file("x | a | b\nc | 1 | 2"))
    assert "follow-up" in refused("import-matrix", matrix=file("sample | G1 | Overall_Survival\nP1 | 1 | 2"))


def test_string_needs_its_names_and_keeps_confident_edges(run, maf, file):
    links = file("protein1 protein2 combined_score\n9606.ENSP01 9606.ENSP02 900\n9606.ENSP01 9606.ENSP03 300")
    names = file(
        "#string_protein_id | preferred_name | protein_size\n9606.ENSP01 | TP53 | 1\n9606.ENSP02 | MDM2 | 1\n9606.ENSP03 | ATM | 1"
    )
    flags = {"mutations": maf({}), "network": links, "gene_map": names}
    assert list(run("propagate", **flags).features) == ["MDM2", "TP53"]
    assert list(run("propagate", **flags, min_weight=150).features) == ["ATM", "MDM2", "TP53"]


def test_a_row_of_totals_is_no_patient(refused, file):
    assert "is a summary" in refused("import-matrix", matrix=file("patient | TP53\nP1 | 1\nP2 | 2\nTotal | 3"))
