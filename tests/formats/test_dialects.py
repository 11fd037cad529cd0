"""Other tables of mutations, copy number and structural variants."""

import numpy as np
import pytest
from support.vcf import vcf_text

from evocast.errors import InputError
from evocast.formats.copy_number.segment_records import read_segment_file
from evocast.formats.tables.reading import StatedColumns
from evocast.formats.tables.rejects import Rejects

COPIES = ["start", "total_cn", "major_cn", "minor_cn", "average_cn"]


@pytest.mark.parametrize(
    ("table", "average"),
    [
        ("sample | chr | startpos | endpos | nMajor | nMinor\nP1 | 1 | 11 | 99 | 2 | 1", 3),
        (
            "Sample | Chromosome | Start Position | End Position | Normal TCN | Tumour TCN | Tumour BCN\nP1 | 1 | 11 | 99 | 2 | 3 | 1",
            3,
        ),
        (
            "chr | startpos | endpos | nMaj1_A | nMin1_A | frac1_A | nMaj2_A | nMin2_A\n1 | 11 | 99 | 1 | 1 | 0.25 | 2 | 1",
            2.75,
        ),
        (
            "chrom | num.mark | cnlr.median | start | end | cf.em | tcn.em | lcn.em\n1 | 50 | 0.3 | 11 | 99 | 0.6 | 3 | 1",
            3,
        ),
        ("chromosome | start | end | gene | log2 | cn | cn1 | cn2\nchr1 | 10 | 99 | A | 0.1 | 3 | 2 | 1", 3),
        ("chromosome | start | end | copyNumber | baf | minorAlleleCopyNumber\nchr1 | 11 | 99 | 3 | 0.1 | 1", 3),
        ("#chromosome | start | end | copyNumber | observedBAF | actualBAF\n1 | 11 | 99 | 3 | 0.5 | 0.66666667", 3),
        (
            "chromosome | start.pos | end.pos | Bf | depth.ratio | CNt | A | B\nchr1 | 11 | 99 | 0.4 | 1.3 | 3 | 2 | 1",
            3,
        ),
        (
            "Sample | Chromosome | Start_Position.bp. | End_Position.bp. | Median_logR | Copy_Number | MinorCN | MajorCN"
            " | Cellular_Frequency\nP1 | 1 | 11 | 99 | 0.2 | 3 | 1 | 2 | 0.5",
            2.5,
        ),
    ],
)
def test_copy_number_dialects(run, maf, file, table, average):
    out = run(
        "import-cohort", mutations=[maf({}, {"Tumor_Sample_Barcode": "P10"})], segments=[file(table, "P1_run2.txt")]
    )
    assert out.table("segments.tsv", "sample").loc["P1", COPIES].tolist() == [11, 3, 2, 1, average]


def test_segments_alone_do_not_make_a_tumour_wild_type(run, refused, file):
    out = run("import-cohort", segments=[file("ID | chrom | loc.start | loc.end | seg.mean\nP1 | 1 | 1 | 999 | 0.4")])
    flags = {name: out / file for name, file in (("mutations", "mutations.maf"), ("samples", "samples.tsv"))}
    features = run("mutation-features", **flags, segments=out / "segments.tsv").features
    assert features.loc["P1", ["snv", "cna"]].isna().tolist() == [True, False]
    assert "no copy-number column was recognised" in refused(
        "import-cohort", segments=[file("chr | start | end | x\n1 | 1 | 2 | 3")]
    )


def test_icgc_keeps_the_most_severe_transcript(run, file):
    columns = (
        "icgc_donor_id | icgc_sample_id | chromosome | chromosome_start | reference_genome_allele | mutated_to_allele"
    )
    rows = [
        f"DO1 | SA1 | 7 | 55 | A | T | 60 | 9 | {effect}"
        for effect in ("intron_variant | ENSG01", "stop_gained | ENSG02")
    ]
    table = file(
        "\n".join(
            [f"{columns} | total_read_count | mutant_allele_read_count | consequence_type | gene_affected", *rows]
        )
    )
    hgnc = file("symbol | prev_symbol | ensembl_gene_id\nEGFR | ERBB | ENSG02")
    row = run("import-cohort", mutations=[table], hgnc=hgnc).table("mutations.maf").squeeze()
    assert row[["patient", "Hugo_Symbol", "Variant_Classification", "t_ref_count"]].tolist() == [
        "DO1",
        "EGFR",
        "Nonsense_Mutation",
        51,
    ]


def test_annovar(run, file):
    table = """
        Chr | Start | End | Ref | Alt | Func.refGene | Gene.refGene | ExonicFunc.refGene | AAChange.refGene | SIFT_pred
        chr4 | 5 | 5 | A | G | exonic | KIT | nonsynonymous SNV | KIT:NM_1:exon8:c.A1G:p.D419G,KIT:NM_2:exon8:c.A1G:p.D4G | D
        chr4 | 9 | 9 | A | G | splicing | KIT;OTHER | . | . | .
    """
    calls = run("import-cohort", mutations=[file(table, "P7.hg19_multianno.txt")]).table("mutations.maf").fillna("")
    assert calls[["patient", "Hugo_Symbol", "Variant_Classification", "HGVSp_Short", "SIFT"]].to_numpy().tolist() == [
        ["P7", "KIT", "Missense_Mutation", "p.D419G", "deleterious"],
        ["P7", "KIT", "Splice_Site", "", ""],
    ]


@pytest.mark.parametrize(("name", "patient"), [("Pt:{}:500:C", "Pt"), ("mutation{}", "case")])
def test_a_pyclone_table_brings_its_copy_number_and_purity(run, file, name, patient):
    rows = [f"{name.format(n)} | R1 | 600 | 400 | 2 | 1 | 0 | 0.571" for n in range(1, 13)]
    header = "mutation_id | sample_id | ref_counts | alt_counts | normal_cn | major_cn | minor_cn | tumour_content"
    out = run("import-cohort", mutations=[file("\n".join([header, *rows]), "case.tsv")])
    flags = {"mutations": out / "mutations.maf", "samples": out / "samples.tsv", "segments": out / "segments.tsv"}
    clones = run("cluster-clones", **flags)
    assert clones.table("patients.tsv").loc[0, ["patient", "status", "purity_source"]].tolist() == [
        patient,
        "ok",
        "given",
    ]
    assert clones.table("assignments.tsv")["ccf"].tolist() == pytest.approx([1] * 12, abs=0.01)


def test_old_symbols_are_mapped_only_where_sure(run, maf, file):
    hgnc = file(
        "Symbol | Approved.Symbol | chromosome\nMLL2 | KMT2D | 12\nMLL2 | KMT2B | 19\nP53 | TP53 | 17\nMET | MET | 7\nMET | SLTM | 15"
    )
    calls = maf(
        *(
            {"Hugo_Symbol": gene, "Chromosome": place}
            for gene, place in (("MLL2", 1), ("MLL2", 12), ("MET", 15), ("p53", 17))
        )
    )
    assert run("import-cohort", mutations=[calls], hgnc=hgnc).table("mutations.maf")["Hugo_Symbol"].tolist() == [
        "MLL2",
        "KMT2D",
        "MET",
        "TP53",
    ]


def test_a_junction_counts_once_in_any_notation(run, maf, file):
    records = [
        "1 100 a N N[2:500[ . PASS SVTYPE=BND;MATEID=b",
        "2 503 b N ]1:98]N . PASS SVTYPE=BND;MATEID=a",
        "3 900 . N ]3:200]N . PASS SVTYPE=BND",
        "3 200 . N <DEL> . PASS SVTYPE=DEL;END=900",
        "5 700 . N <TRA> . PASS SVTYPE=TRA;CHR2=4;END=50;CT=5to3",
        "6 10 . N NAC. . PASS SVTYPE=BND",
        "7 10 . N <DUP> . LowQual SVTYPE=DUP;END=99",
        "8 10 . N <CNV> . PASS END=99",
    ]
    vcf = file(vcf_text(*(f"{record} GT 0/0 0/1" for record in records)).encode(), "P1.manta.vcf")
    bedpe = file(
        "chr1 | 99 | 100 | chr2 | 499 | 500 | x | . | + | -\nchr2 | 499 | 500 | chr1 | 99 | 100 | y | . | - | +",
        "P2.bedpe",
    )
    out = run(
        "import-cohort", mutations=[maf(*({"Tumor_Sample_Barcode": f"P{n}"} for n in (1, 2, 3)))], svs=[vcf, bedpe]
    )
    svs = out.table("svs.bedpe").astype(str)
    assert svs[["sample", "chrom1", "end1", "chrom2", "end2", "strand1", "strand2", "sv_type"]].agg(
        " ".join, axis=1
    ).tolist() == [
        "P1 1 100 2 500 + - TRA",
        "P1 3 200 3 900 + - DEL",
        "P1 4 50 5 700 + - TRA",
        "P1 6 10 . -1 + . SGL",
        "P2 1 100 2 500 + - TRA",
    ]
    flags = {"mutations": out / "mutations.maf", "samples": out / "samples.tsv", "svs": out / "svs.bedpe"}
    assert run("mutation-features", **flags).features["sv"].fillna(-1).tolist() == [4, 1, -1]
    genes = file("gene | chrom | start | end\nTP53 | 3 | 150 | 950")
    assert run("driver-features", **flags, genes=genes).features["sv:TP53"].fillna(-1).tolist() == [2, 0, -1]


def test_several_samples_make_one_row(run, maf, file):
    shared = {"Start_Position": 5, "t_ref_count": 30, "t_alt_count": 10}
    calls = maf(shared, shared | {"Tumor_Sample_Barcode": "R2"}, {"Tumor_Sample_Barcode": "R2"})
    out = run("import-cohort", mutations=[calls], sample_sheet=file("sample | patient\nP1 | Ann\nR2 | Ann"))
    flags = {"mutations": out / "mutations.maf", "samples": out / "samples.tsv"}
    assert out.table("samples.tsv")["sample"].tolist() == ["P1", "R2"]
    assert run("mutation-features", **flags).features["snv"].to_dict() == {"Ann": 2}


def genome(columns, usual, **changed):
    """A table with 100 Mb of each of 12 chromosomes. `changed` gives other values, as in chr8="3"."""
    rows = (f"{n} | 1 | 100000000 | {changed.get(f'chr{n}', usual)}" for n in range(1, 13))
    return "\n".join([f"chromosome | start | end | {columns}", *rows])


def profile(path, column, **settings):
    return read_segment_file(path, "P1", **settings).set_index("chromosome")[column]


@pytest.mark.parametrize(
    ("table", "usual"),
    [
        ("chr | start | end | copy number | status\n2 | 1000 | 9000 | 4 | gain\n5 | 0 | 500 | 1 | loss", 2),
        ("2 | 1000 | 9000 | 4 | gain\n5 | 0 | 500 | 1 | loss", 2),
        ("2 | 1000 | 9000 | 4 | gain | AABB | -1\n5 | 0 | 500 | 2 | loss | AA | 3", 3),
        ("chr | start | end | cn | type\n2 | 1001 | 9000 | 4 | DUP", 2),
        ("chr | start | end | cn\n2 | 1001 | 9000 | 4\n5 | 1 | 500 | 1\n7 | 1 | 500 | 3", 2),
        (
            vcf_text(
                "2 1001 . N <DUP> . PASS END=9000 GT:CN ./1:4", "3 1 . N <DEL> . low END=9 GT:CN 0/1:1", samples="T"
            ),
            2,
        ),
    ],
)
def test_a_list_of_changes_leaves_the_rest_neutral(file, table, usual):
    segments = read_segment_file(file(table), "P1")
    second = segments.query("chromosome == '2'")[["start", "end", "total_cn"]].to_numpy().tolist()
    assert second == [[1, 1000, usual], [1001, 9000, 4], [9001, 242193529, usual]]
    assert segments.query("chromosome == '3'")["total_cn"].tolist() == [usual]


def test_cnvkit_copies_count_only_if_corrected_for_purity(file):
    def eighth(gain, loss, **settings):
        table = genome("gene | log2 | cn", "- | 0 | 2", chr8=f"- | {gain}", chr9=f"- | {loss}")
        return profile(file(table), "total_cn", **settings)["8"]

    assert np.isnan(eighth("0.5 | 3", "-0.3 | 1"))  # its default thresholds
    assert np.isnan(eighth("0.5 | 3", "-0.3 | 2"))  # rounded
    assert eighth("0.5 | 4", "-0.3 | 1") == 4
    assert eighth("0.58 | 3", "-0.98 | 1") == 3  # it rescales the ratios when given a purity
    assert eighth("0.5 | 3", "-0.3 | 1", stated=StatedColumns({"total_cn": ["cn"]})) == 3


def test_facets_fractions_are_of_all_cells(file):
    table = genome("cf.em | tcn.em | lcn.em", "1 | 2 | 1", chr1="0.5 | 1 | 0", chr2="0.1 | 5 | 1", chr3="0.4 | 3 | 1")
    copies = profile(file(table), COPIES[1:]).loc[["1", "2", "3", "4"]]
    np.testing.assert_allclose(copies, [[1, 1, 0, 1], [2, 1, 1, 2.6], [3, 2, 1, 2.8], [2, 1, 1, 2]])


def test_ichorcna_bins_are_no_probes(file):
    columns = "num.mark | seg.median.logR | copy.number | subclone.status | logR_Copy_Number | Corrected_Copy_Number"
    table = genome(
        columns, "99 | 0 | 2 | FALSE | 2.1 | 2", chr1="3 | 2 | 5 | FALSE | 20.2 | 20", chr2="9 | 0 | 1 | TRUE | 1.4 | 1"
    )
    found = profile(file(table), ["probes", "total_cn", "average_cn"])
    np.testing.assert_allclose(found.loc[["1", "2", "3"]], [[np.nan, 20, 20], [np.nan, 1, 1.4], [np.nan, 2, 2]])


def test_values_decide_the_scale(file):
    linear = profile(file(genome("Segment_Mean", 1, chr1=2, chr2=0.5)), "log2_ratio")
    assert linear[["1", "2", "3"]].tolist() == [1, -1, 0]
    assert profile(file(genome("Segment_Mean", 0, chr1=1)), "log2_ratio")["1"] == 1
    assert profile(file(genome("log2_ratio", 1, chr1=2, chr2=0)), "log2_ratio")["1"] == 2
    copies = file(genome("Segment_Mean", 2, chr1=3))
    with pytest.raises(InputError, match="--column total_cn="):
        read_segment_file(copies, "P1")
    assert profile(copies, "total_cn", stated=StatedColumns({"total_cn": ["Segment_Mean"]}))["1"] == 3
    with pytest.raises(InputError, match="--column log2_ratio="):
        read_segment_file(file(genome("cn", 0.02, chr1=-0.5)), "P1")


def test_gatk_names_its_sample_above_the_table(file):
    text = (
        "@HD | VN:1.6\n@RG | ID:x | SM:Ann\nCONTIG | START | END | LOG2_COPY_RATIO_POSTERIOR_50\n1 | 10.5 | 99.5 | 0.1"
    )
    segments = read_segment_file(file(text), "tumour1")
    assert segments[["sample", "start", "end", "log2_ratio"]].to_numpy().tolist() == [["Ann", 11, 99, 0.1]]


def test_a_bad_segment_is_set_aside(file):
    rejects = Rejects()
    assert len(read_segment_file(file(genome("cn", 2, chr3="high")), "P1", rejects=rejects)) == 11
    assert rejects.table()[["line", "sample"]].to_numpy().tolist() == [[4, "P1"]]


def test_facets_in_a_vcf(file):
    records = [
        "1 1 . N <CNV> . neutral END=9;CF_EM=1;TCN_EM=2;LCN_EM=1",
        "2 1 . N <CNV> . PASS END=9;CF_EM=0.7;TCN_EM=3;LCN_EM=.",
    ]
    text = vcf_text(*records, header=['##INFO=<ID=TCN_EM,Number=1,Type=Integer,Description="">'])
    path = file(text.replace("\tFORMAT\tNORMAL\tTUMOR", "").encode())
    np.testing.assert_array_equal(profile(path, ["total_cn", "minor_cn"]), [[2, 1], [3, np.nan]])
