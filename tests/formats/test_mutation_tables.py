"""Mutation tables as papers and pipelines publish them."""

import numpy as np
import pandas as pd
import pytest

from evocast.data.cohort import SITE
from evocast.errors import InputError
from evocast.formats.cohort.canonical import read_imported, write_cohort
from evocast.formats.cohort.reading import read_cohort

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows(table, *columns):
    return table[list(columns)].astype(object).where(table[list(columns)].notna(), None).to_numpy().tolist()


def many(count=60, **columns):
    """Plain rows, over ten patients."""
    table = {"sample": [f"P{n % 10}" for n in range(count)], "chr": "1", "pos": np.arange(count) + 1_000_000}
    return pd.DataFrame(table | {"ref": "C", "alt": "T", "gene": "KRAS", "depth": 100, "vaf": 0.3} | columns).astype(
        str
    )


def test_a_papers_table_of_vafs_with_calls_that_lack_a_place(file):
    cohort = read_cohort(
        file("""
        ID | CHR | START | REF | ALT | GENE | EFFECT | VAF | DEPTH
        A1 | 2 | 198267359 | c | a | SF3B1 | non_synonymous_codon | 40 | 500
        A1 | 13 | NA | NA | NA | FLT3 | ITD | 12 | NA
        A1 | 13 | NA | NA | NA | FLT3 | ITD | 3 | NA
        B2 | 17 | 74732936 | ggcgg<2>cgggg | - | SRSF2 | deletion | 25 | 88|90
        B2 | 13 | 28608250 | na | na | FLT3-ITD | inframe_codon_gain | 0.8 | 1000
        """)
    )
    assert rows(cohort.calls, "patient", "gene", "chromosome", "position", "variant_class", "vaf", "alt_count") == [
        ["A1", "SF3B1", "2", 198267359, "Missense_Mutation", 0.4, 200],
        ["A1", "FLT3", "UN", 1, "In_Frame_Ins", 0.12, None],
        ["A1", "FLT3", "UN", 2, "In_Frame_Ins", 0.03, None],
        ["B2", "FLT3", "13", 28608250, "In_Frame_Ins", 0.008, 8],
        ["B2", "SRSF2", "17", 74732936, "In_Frame_Del", 0.25, None],
    ]
    assert cohort.calls["variant_type"].tolist() == ["SNP", None, None, None, "DEL"]


def test_genes_without_classes_are_non_silent_and_the_summary_says_so(run, file):
    out = run(
        "import-cohort", mutations=[file("Patient,Gene,Protein change,CCF\nA,TP53,R175H,0.9\nB,TP53,p.R213R,0.4")]
    )
    assert rows(out.table("mutations.maf"), "Variant_Classification", "ccf") == [["Non_Silent", 0.9], ["Silent", 0.4]]
    assert out.summary["details"]["calls_without_class_column"] == 1


@pytest.mark.parametrize(
    ("word", "alleles", "expected"),
    [
        ("missense SNV", "C T", "Missense_Mutation"),
        ("Splice-Site", "C T", "Splice_Site"),
        ("Substitution - coding silent", "C T", "Silent"),
        ("intron_variant&splice_donor", "C T", "Splice_Site"),
        ("stop_gained&novel_term", "C T", "Nonsense_Mutation"),
        ("nonframeshift substitution", "GATTACA C", "In_Frame_Del"),
        ("nonframeshift substitution", "C GATA", "In_Frame_Ins"),
        ("nonframeshift substitution", "CGC TTA", "Missense_Mutation"),
        ("insertion", "- GA", "Frame_Shift_Ins"),
        ("indel", "NA NA", "Non_Silent"),
    ],
)
def test_class_words(maf, word, alleles, expected):
    row = dict(zip(("Reference_Allele", "Tumor_Seq_Allele2"), alleles.split(), strict=True))
    assert read_cohort(maf(row | {"Variant_Classification": word})).calls["variant_class"].tolist() == [expected]


def test_an_unknown_class_is_refused_by_name_however_rare(run, refused, file):
    table = many(Consequence="missense")
    table.loc[[3, 4], "Consequence"] = ["knockout", "intron_variant&novel"]
    path = file(table)
    message = refused("import-cohort", mutations=[path])
    assert "'knockout'" in message and "intron_variant&novel" in message and "--class-name" in message
    out = run(
        "import-cohort", mutations=[path], class_name=["Knockout=Nonsense_Mutation", "novel=Silent", "missense=RNA"]
    )
    classes = out.table("mutations.maf")["Variant_Classification"]
    assert classes.value_counts().to_dict() == {"RNA": 58, "Nonsense_Mutation": 1, "Silent": 1}
    assert "not a MAF class" in refused("import-cohort", mutations=[path], class_name=["knockout=Bad"])


def test_the_class_column_is_found_by_its_values(file):
    table = many(4, Kind=["Sub", "Del", "Ins", "Sub"], Outcome=["silent", "frameshift", "frameshift", "nonsense"])
    assert read_cohort(file(table)).calls["variant_class"].iloc[[0, 3]].tolist() == ["Silent", "Nonsense_Mutation"]


@pytest.mark.parametrize(
    ("role", "name", "column"),
    [("sample", "PDID", "sample"), ("sample", "Who", "sample"), ("position", "hg19", "pos"), ("ref", "Was", "ref"),
     ("chromosome", "Contig no", "chr"), ("gene", "Locus name", "gene")],
)  # fmt: skip
def test_an_unrecognised_column_is_suggested_and_can_be_named(refused, file, role, name, column):
    path = file(many().rename(columns={column: name}))
    assert f"--column {role}={name}" in refused("import-cohort", mutations=[path])
    pd.testing.assert_frame_equal(read_cohort(path, columns={role: name}).calls, read_cohort(file(many())).calls)


def test_a_column_is_taken_where_its_name_agrees_with_its_values(file):
    names = {"sample": "dmp_patient_id", "gene": "VAG_GENE", "alt": "mut", "pos": "pos_hg19"}
    pd.testing.assert_frame_equal(
        read_cohort(file(many().rename(columns=names))).calls, read_cohort(file(many())).calls
    )
    with pytest.warns(UserWarning, match="'wgs_depth' may hold them"):
        read_cohort(file(many().rename(columns={"depth": "wgs_depth"})))


@pytest.mark.parametrize("names", [["Ann", "Ann", "Bob", "Bob"], [7, 12, 12, 7], ["s1", "s2", "s3", "s4"]])
def test_many_patients_never_become_one(file, names):
    path = file(many(4, chr=["1", "2", "4", "3"], Source=names).drop(columns="sample"), "study.tsv")
    with pytest.raises(InputError, match="--column sample=Source"):
        read_cohort(path)
    assert read_cohort(path, columns={"sample": "none"}).patients.tolist() == ["study"]


def test_one_tumours_table_is_named_after_its_file(file):
    extras = {"ID": ["rs1", "rs22", "."], "Transcript": ["NM_1", "NM_2", "NM_3"], "cytoBand": ["1p36", "1q2", "1q3"]}
    assert read_cohort(file(many(3, **extras).drop(columns="sample"), "P7.tsv")).patients.tolist() == ["P7"]
    files = [file(many(2, sample="TUMOR", SWISSPROT=["P01", "Q02"]), f"{name}.maf") for name in "AB"]
    assert read_cohort(files).patients.tolist() == ["A", "B"]
    files = [file(many(2, sample="Sample1"), f"{name}.maf") for name in "CD"]
    with pytest.raises(InputError, match="samples would be merged"):
        read_cohort(files)
    with pytest.raises(InputError, match="repeat with different read counts"):
        read_cohort(file(many(4, sample="TUMOR", pos=5, vaf=[0.1, 0.2, 0.3, 0.4])))


def test_regions_named_alike_in_every_patient_stay_apart(file):
    cohort = read_cohort(file(many(4, sample=["R1", "R2"] * 2, patient=["A", "A", "B", "B"])))
    assert rows(cohort.samples, "sample", "patient") == [["A_R1", "A"], ["A_R2", "A"], ["B_R1", "B"], ["B_R2", "B"]]


def test_a_misspelled_role_or_name_is_refused(refused, file):
    assert "not a role" in refused("import-cohort", mutations=[file(many())], column=["colour=gene"])
    assert "vaf=fraction" in refused("import-cohort", mutations=[file(many())], column=["vaf=fraction"])


def test_a_few_bad_rows_are_set_aside_and_their_patients_flagged(run, refused, file):
    table = many(151)
    table.loc[[0, 1, 150], "vaf"] = ["1.04", "high", "7"]
    table.loc[150, "sample"] = "Only"
    out = run("import-cohort", mutations=[file(table, "calls.tsv")])
    assert rows(out.table("rejected.tsv"), "file", "line") == [["calls.tsv", line] for line in (2, 3, 152)]
    samples = out.table("samples.tsv", "patient")
    assert samples["rejected_rows"][samples["rejected_rows"] > 0].to_dict() == {"Only": 1, "P0": 1, "P1": 1}
    assert samples.index[samples["sequenced"] == 0].tolist() == ["Only"]
    assert "'Only'" in out.summary["warnings"][0] and "Only" not in str(out.summary["details"])
    assert set(out.table("mutations.maf")["t_alt_count"]) == {30}
    assert [out.summary["counts"]["mutations"][key] for key in ("in", "rejected", "out")] == [151, 3, 148]
    table.loc[:40, "vaf"] = "35"
    assert "too many" in refused("import-cohort", mutations=[file(table)])


def test_marks_of_failed_and_inherited_calls_are_honoured(maf):
    marks = [{"FILTER": "KEEP"}, {"judgement": "REJECT"}, {"Validation_Status": "Invalid"}, {"PASS": "FALSE"}]
    marks += [{"is_somatic": "FALSE"}, {"Mutation_Status": "Likely_germline"}]
    assert read_cohort(maf(*marks)).calls["filter"].tolist() == ["KEEP", "REJECT", "REJECT", "REJECT"]
    with pytest.raises(InputError, match="'Somatic or germline' does not show clearly"):
        read_cohort(maf({"Mutation_Status": "Somatic or germline"}))


def test_annotations_under_other_names(maf):
    calls = read_cohort(maf({"HGVSp": "ENSP1.4:p.Arg175His", "gnomAD_genome_AF": 0.6})).calls
    assert rows(calls, "protein_change", "population_af") == [["p.R175H", 0.6]]


def test_columns_that_only_look_like_a_role_are_left_alone(maf, file):
    gdc = {"Tumor_Sample_Barcode": "TCGA-AA-0001-01A", "Tumor_Sample_UUID": "a1", "case_id": "b2", "SOMATIC": 0}
    gdc |= {"Existing_variation": "rs1", "t_ref_count": 30, "t_alt_count": 10, "DP": 90}
    assert rows(read_cohort(maf(gdc)).calls, "patient", "depth") == [["TCGA-AA-0001", 40]]
    for frequency, reads in ((0.0001, None), (0.3, 30)):
        table = many(2, AF=frequency).drop(columns="vaf").rename(columns={"depth": "DP"})
        assert rows(read_cohort(file(table)).calls, "alt_count") == [[reads]] * 2


def test_a_place_in_one_column_and_a_sheet_that_names_no_patients(file):
    calls = file("Case ID | Sample | Gene | Site\nA | T1 | TP53 | chr17:7577120C>T")
    cohort = read_cohort(calls, sample_sheet=file("sample | purity\nT1 | 0.5"))
    assert rows(cohort.calls, "patient", "chromosome", "position", "ref", "alt") == [["A", "17", 7577120, "C", "T"]]


def test_revolvers_table(file):
    cohort = read_cohort(
        file("""
        Misc | patientID | variantID | cluster | is.driver | is.clonal | CCF
        K1:17:7578194:C | K1 | TP53 | 2 | TRUE | TRUE | R1:1;R2:0.97
        Annotated CN: amp(TERT) | K1 | TERT | 1 | FALSE | FALSE | R1:0.4;R2:0
        none | K2 | KRAS | 1 | TRUE | TRUE | R3:0.9
        """)
    )
    assert rows(cohort.calls, "sample", "gene", "position", "variant_class", "cluster", "ccf", "driver") == [
        ["K1_R1", "TP53", 7578194, "Non_Silent", "2", 1, 1],
        ["K1_R1", "TERT", 1, "Amplification", "1", 0.4, 0],
        ["K1_R2", "TP53", 7578194, "Non_Silent", "2", 0.97, 1],
        ["K1_R2", "TERT", 1, "Amplification", "1", 0, 0],
        ["K2_R3", "KRAS", 1, "Non_Silent", "1", 0.9, 1],
    ]
    assert cohort.patients.tolist() == ["K1", "K2"]


def test_coniphers_table_and_the_parts_that_must_not_be_lost(file, tmp_path):
    cohort = read_cohort(
        file("""
        CASE_ID | SAMPLE | CHR | POS | REF | ALT | REF_COUNT | VAR_COUNT | CLUSTER | CCF_PHYLO | COPY_NUMBER_A | COPY_NUMBER_B | ACF | PLOIDY
        K | K_S1 | 15 | 693 | T | T | 70 | 30 | 1 | 1.1 | 1 | 2 | 0.6 | 3.1
        K | K_S2 | 15 | 693 | T | T | 90 | 10 | 1 | 0.86 | 2 | 0 | 0.3 | 2
        """)
    )
    write_cohort(cohort, tmp_path)
    paths = [tmp_path / name for name in ("mutations.maf", "samples.tsv", "segments.tsv")]
    again, _ = read_imported(*paths, needs=["purity", "segments", "panels"])
    for each in (cohort, again):
        assert rows(each.samples, "patient", "purity", "ploidy") == [["K", 0.6, 3.1], ["K", 0.3, 2]]
        assert rows(each.segments, "start", "major_cn", "minor_cn") == [[693, 2, 1], [693, 2, 0]]
        assert rows(each.calls, "alt_count", "cluster", "ccf") == [[30, "1", 1.1], [10, "1", 0.86]]
    with pytest.raises(InputError, match=r"copy numbers.*--segments"):
        read_imported(*paths[:2], needs=["purity", "segments"])
    assert len(read_imported(paths[0], needs=["panels"])[0].calls) == 2


@pytest.mark.parametrize("seed", range(5))
def test_odd_calls_keep_their_genes_in_any_order_and_through_the_written_files(file, tmp_path, seed):
    random = np.random.default_rng(seed)
    table = many(80, gene=random.choice(["TP53", "FLT3", "TET2"], 80), vaf=random.permutation(80) / 100 + 0.05)
    table["patient"] = "K" + table["sample"].str[1].astype(int).floordiv(3).astype(str)
    for columns in (["chr"], ["pos"], ["ref", "alt"], ["depth"]):
        table.loc[random.random(80) < 0.3, columns] = "NA"
    cohort = read_cohort(file(table))
    assert cohort.calls.value_counts(["sample", "gene"]).to_dict() == table.value_counts(["sample", "gene"]).to_dict()
    assert (cohort.calls.groupby(["patient", *SITE])["gene"].nunique() == 1).all()
    pd.testing.assert_frame_equal(read_cohort(file(table.sample(frac=1, random_state=seed))).calls, cohort.calls)
    write_cohort(cohort, tmp_path)
    again, _ = read_imported(tmp_path / "mutations.maf", tmp_path / "samples.tsv")
    pd.testing.assert_frame_equal(again.calls, cohort.calls, atol=1e-6)


def test_pyclone_tables_of_several_patients(file):
    header = "mutation_id | sample_id | ref_counts | alt_counts | major_cn | minor_cn\n"
    named = "".join(f"{patient}:{chromosome}:5:C | R1 | 9 | 9 | 1 | 1\n" for patient in "AB" for chromosome in "12")
    assert read_cohort(file(header + named)).samples["sample"].tolist() == ["A_R1", "B_R1"]
    with pytest.raises(InputError, match="several patients"):
        read_cohort(file(header + "m1 | A1 | 9 | 9 | 1 | 1\nm2 | B1 | 9 | 9 | 1 | 1"))
