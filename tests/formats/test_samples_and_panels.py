"""Whose each sample is, what is known of it, and which genes it covers."""

import shutil

import pytest

from evocast.errors import InputError
from evocast.formats.cohort.assembly import as_for_model
from evocast.formats.cohort.canonical import read_imported, write_cohort
from evocast.formats.cohort.reading import read_cohort

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GENES = ["TP53", "KRAS", "ARID1A"]


@pytest.fixture
def calls(file):
    return file("sample | gene\nS1 | TP53\nS1 | ARID1A\nS2 | TP53", "data_mutations.txt")


def test_other_spellings_of_a_name_match_only_where_one_fits(file):
    calls = file("sample | gene\n090 | TP53\nPt-A1 | TP53\n07 | TP53\n007 | TP53\nP10 | TP53\nP100 | TP53")
    purity = file("sample | purity\n90 | 0.5\npt.a1 | 0.6\n7 | 0.7\nP10 | 0.8\nP1 | 0.9")
    found = read_cohort(calls, purity=purity).samples.set_index("sample")["purity"].dropna()
    assert found.to_dict() == {"090": 0.5, "P10": 0.8, "Pt-A1": 0.6}


def test_sample_types_are_whole_values(file, calls):
    sheet = "sample | sample_type\nS1 | Primary, non-metastatic\nS2 | "
    assert read_cohort(calls, sample_sheet=file(sheet + "Newly diagnosed")).patients.tolist() == ["S1", "S2"]
    assert read_cohort(calls, sample_sheet=file(sheet + "Recurrent Solid Tumor")).patients.tolist() == ["S1"]
    with pytest.raises(InputError, match="'Tumour, no relapse' is not a sample type"):
        read_cohort(calls, sample_sheet=file(sheet + "Tumour, no relapse"))


def test_a_clinical_table_brings_in_the_patients_without_calls(file):
    calls = file("sample | gene\n" + "".join(f"P{n} | TP53\n" for n in range(40)))
    listing = "ID | age | sex\n" + "".join(f"P{n} | 60 | 1\n" for n in range(1, 43))
    assert len(read_cohort(calls, sample_sheet=file(listing)).patients) == 43
    with pytest.raises(InputError, match="sheet lacks"):
        read_cohort(calls, sample_sheet=file(listing.replace("P1", "Q1")))


def test_msk_impact_names_give_the_patient_and_the_panel(file):
    cohort = read_cohort(file("sample | gene\nP-0000012-T03-IM3 | TP53\nP-0000082-T01-IM6 | KRAS"))
    assert cohort.samples.set_index("patient")["panel"].to_dict() == {
        "P-0000012": "IMPACT341",
        "P-0000082": "IMPACT468",
    }


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("array | purity | ploidy | Genome doublings | Subclonal genome fraction\nS1 | 0.8 | 3.5 | 1.0 | 0.05", [1, -1, 0.05]),
        ("name | purity | ploidy | LOH | WGD\nS1 | 0.8 | 3.5 | 0.25 | 0", [0, 0.25, -1]),
        ("purity | ploidy | polyclonalProportion | wholeGenomeDuplication\n0.8 | 3.5 | 0.1 | true", [1, -1, 0.1]),
        ("sample | Purity | Ploidy | genome_doubled | fraction_loh\nS1 | 80% | 3.5 | FALSE | 0.4", [0, 0.4, -1]),
        ("sample | purity | ploidy | LOH\nS1 | 0.8 | 3.5 | 12", [-1, -1, -1]),
    ],
)  # fmt: skip
def test_a_callers_own_estimates(file, calls, table, expected):
    sample = read_cohort(calls, purity=file(table, "S1.purple.purity.tsv")).samples.iloc[0]
    names = ["purity", "ploidy", "genome_doublings", "loh_fraction", "subclonal_genome_fraction"]
    assert sample[names].astype(float).fillna(-1).tolist() == [0.8, 3.5, *expected]


def test_one_purity_above_1_is_set_aside(file, calls):
    cohort = read_cohort(calls, purity=file("sample | purity\nS1 | 1.04\nS2 | 0.5\nS3 | 0.7"))
    assert cohort.samples[["purity", "rejected_rows"]].fillna(-1).to_numpy().tolist() == [[-1, 1], [0.5, 0]]


@pytest.mark.parametrize(
    "lists",
    [
        ["panel,gene\nBIG,TP53\nBig,KRAS\nBIG,ARID1A\nSMALL,tp53\nSMALL,KRAS"],
        ["gene_panel | genes\nbig | TP53, KRAS, ARID1A\nsmall | TP53;KRAS"],
        ["BIG | our large one | TP53 | KRAS | ARID1A\nSMALL | NA | TP53 | KRAS"],
        ["stable_id: BIG\ngene_list: TP53 | KRAS | ARID1A", "stable_id: SMALL\ngene_list: TP53 | KRAS"],
    ],
)
def test_a_gene_off_the_panel_is_not_covered(file, calls, lists):
    sheet = file("sample | panel\nS1 | BIG\nS2 | SMALL\nS3 | WES")
    cohort = read_cohort(calls, sample_sheet=sheet, panels=map(file, lists))
    assert cohort.covered(GENES).to_numpy().tolist() == [[True] * 3, [True, True, False], [True] * 3]
    assert cohort.common_genes == {"TP53", "KRAS"}


def test_panels_without_lists_cover_what_was_seen_on_them_in_every_shard(run, file, calls):
    out = run("import-cohort", mutations=[calls], sample_sheet=file("sample | panel\nS1 | A\nS2 | B\nS3 | A"))
    shards = run("split-cohort", mutations=out / "mutations.maf", samples=out / "samples.tsv", shards=3)
    last, _ = read_imported(shards / "mutations-0003.maf", shards / "samples-0003.tsv")
    assert last.covered(GENES).loc["S3"].tolist() == [True, False, True]
    assert last.common_genes == {"TP53"} and last.is_shard
    with pytest.raises(InputError, match=r"panels.*--samples"):
        read_imported(shards / "mutations-0001.maf", needs=["panels"])


def test_a_rare_panel_does_not_narrow_the_common_genes(file, calls):
    sheet = "sample | panel\nS2 | TINY\n" + "".join(f"S{n} | BIG\n" for n in (1, *range(3, 30)))
    cohort = read_cohort(calls, sample_sheet=file(sheet), panels=file("BIG | TP53 | KRAS\nTINY | TP53"))
    assert cohort.common_genes == {"TP53", "KRAS"}
    assert cohort.patients[~cohort.covered(cohort.common_genes).all(axis=1)].tolist() == ["S2"]


def test_new_patients_burden_is_counted_on_the_models_genes(file, calls, tmp_path):
    on_panel, exomes = read_cohort(calls, panels=file("TP53\nARID1A")), read_cohort(calls)
    for cohort, trained, expected in (
        (on_panel, {"burden_genes": ["TP53"]}, {"TP53"}),
        (exomes, {"burden_genes": ["TP53"]}, {"TP53"}),
        (on_panel, {"burden_genes": None}, set()),
        (exomes, {"burden_genes": None}, None),
        (on_panel, {}, None),
    ):
        write_cohort(as_for_model(cohort, trained), tmp_path)
        again, _ = read_imported(tmp_path / "mutations.maf", tmp_path / "samples.tsv")
        assert (again.common_genes, again.panels) == (expected, cohort.panels)


def test_panels_that_fit_no_sample_are_refused(file, calls):
    assert read_cohort(calls, panels=file("TP53\nARID1A")).covered(GENES).all().tolist() == [True, False, True]
    two = file("A | TP53\nB | KRAS")
    with pytest.raises(InputError, match="no sample is assigned to a panel"):
        read_cohort(calls, panels=two)
    with pytest.raises(InputError, match="same panel names"):
        read_cohort(calls, panels=two, sample_sheet=file("sample | panel\nS1 | C\nS2 | C"))


@pytest.mark.parametrize("packed", [False, True])
def test_a_study_is_read_by_what_its_meta_files_say(file, calls, tmp_path, packed):
    (tmp_path / "study" / "case_lists").mkdir(parents=True)
    for name, text in {
        "calls.txt": calls.read_text(),
        "who.txt": "PATIENT_ID | SAMPLE_ID | SAMPLE_TYPE\nA | S1 | Primary\nB | S2 | Biopsy 2\nC | S3 | Primary\nA | S4 | ?",
        "cn.txt": "ID | chrom | loc.start | loc.end | seg.mean\nS1 | 1 | 1 | 99 | 0.5",
        "matrix.txt": "SAMPLE_ID | mutations\nS1 | BIG\nS2 | SMALL\nS3 | NA",
        "small.txt": "stable_id: SMALL\ngene_list: TP53 | KRAS",
        "case_lists/any.txt": "stable_id: study_sequenced\ncase_list_ids: S1 | S2 | S3 | S4",
    }.items():
        file(text, f"study/{name}")
    for kind, name in {"MAF": "calls", "SAMPLE_ATTRIBUTES": "who", "SEG": "cn", "GENE_PANEL_MATRIX": "matrix"}.items():
        file(f"datatype: {kind}\ndata_filename: {name}.txt", f"study/{name}.meta")
    study = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "study") if packed else tmp_path / "study"
    cohort = read_cohort(study=study)
    assert cohort.samples.set_index("sample")["sample_type"].to_dict() == {
        "S1": "primary",
        "S2": "unknown",
        "S3": "primary",
    }
    assert cohort.covered(GENES).to_numpy().tolist() == [[True, False, True], [True, True, False], [True] * 3]
    assert len(cohort.segments) == 1


def test_a_study_whose_meta_file_names_the_one_panel(file, calls, tmp_path):
    file("datatype: MAF\ngene_panel: SMALL\ndata_filename: data_mutations.txt", "meta_mutations.txt")
    file("stable_id: SMALL\ngene_list: TP53 | KRAS", "small.txt")
    assert read_cohort(study=tmp_path).covered(GENES).loc["S2"].tolist() == [True, True, False]
