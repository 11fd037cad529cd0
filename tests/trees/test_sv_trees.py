import itertools

import numpy as np
import pytest
from support import DATA
from support.phylogenies import simulate_phylogeny

from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.svs import read_svs
from evocast.formats.variants.vcf_samples import Naming
from evocast.trees.sv_programme import Copies, Problem, best_copies, best_shares

FILES = {
    "svs": DATA / "trees/svs.bedpe",
    "segments": DATA / "trees/segments.tsv",
    "samples": DATA / "trees/samples.tsv",
}
TRUTH = simulate_phylogeny(1, clones=3, mutations=45, junctions=21)
VCF = "##fileformat=VCFv4.2\n#CHROM | POS | ID | REF | ALT | QUAL | FILTER | INFO | FORMAT | NORMAL | TUMOR\n"


@pytest.mark.parametrize("seed", range(4))
def test_the_programme_finds_the_best_of_all_copy_numbers(seed):
    random, tree = np.random.default_rng(seed), np.array([-1, 0, 1])
    shares = random.dirichlet(np.ones(3), 2).T
    segment, junction, weight = random.uniform(1, 3, (1, 2)), random.uniform(0, 2, (1, 2)), np.full((1, 2), 20.0)
    problem = Problem(tree, np.zeros(3), 2, segment, weight, junction, weight, np.array([[0, -1]]))

    def cost(c, b):
        arises = (np.diff(b > 0, prepend=False)) & (b > 0)
        if arises.sum() != 1 or (b > c).any() or ((c[:-1] == 0) & (c[1:] > 0)).any():
            return np.inf
        changes = np.abs(np.diff(c, prepend=2)) + np.abs(np.diff(b, prepend=0) - arises)
        return 20 * (np.abs(c @ shares - segment) + np.abs(b @ shares - junction)).sum() + changes @ [1, 3, 3]

    found, stopped = best_copies(problem, Copies(np.full((1, 3), 2), np.ones((1, 3), int)), shares, 1000)
    most = [int(np.ceil(each.max())) + 3 for each in (segment, junction)]
    options = (np.array(list(itertools.product(range(each), repeat=3))) for each in most)
    best = min(cost(c, b) for c, b in itertools.product(*options) if (b <= c).all())
    assert (cost(found.segments[0], found.junctions[0]), stopped) == (pytest.approx(best, rel=1e-3), 0)


def test_shares_are_recovered_despite_an_outlier():
    copies = Copies(np.array([[2, 3, 2], [2, 2, 1]] * 3), np.array([[0, 1, 0], [0, 0, 1]]))
    shares = np.array([[0.5], [0.3], [0.2]])
    seen = copies.segments @ shares + np.eye(6, 1)
    ones = np.ones((6, 1))
    problem = Problem(np.array([-1, 0, 0]), ones, 2, seen, ones, copies.junctions @ shares, ones[:2], ones)
    assert best_shares(problem, copies, np.full((3, 1), 1 / 3)) == pytest.approx(shares)


@pytest.mark.parametrize("purity", [True, False])
def test_simulated_truth(run, file, purity):
    samples = TRUTH.samples if purity else TRUTH.samples.drop(columns="purity")
    out = run("sv-tree", **FILES | {"samples": file(samples)})
    pairs = TRUTH.svs.merge(out.table("junctions.tsv").astype({"chrom1": str}), on=["chrom1", "end1"])
    same = pairs.groupby("clone_y")["clone_x"].agg(lambda clones: clones.mode()[0])
    assert (pairs["clone_y"].map(same) == pairs["clone_x"]).all()
    assert out.table("trees.tsv")["parent"].tolist() == [0, 1, 1]
    fractions, events = (
        out.table(name).assign(clone=lambda t: t["clone"].map(same)) for name in ("fractions.tsv", "events.tsv")
    )
    both = TRUTH.truth.merge(fractions, on=["clone", "sample"])
    assert (both["ccf_x"] - both["ccf_y"]).abs().max() < 0.07
    assert len(TRUTH.events.merge(events)) == len(TRUTH.events) == len(events)
    assert any("no purity" in warning for warning in out.summary["warnings"]) != purity


def test_repeatable_at_any_node_limit_and_thread_count(run):
    one, other = (run("sv-tree", **FILES, node_limit=1, copy_number_error=0.03, threads=n) for n in (1, 3))
    for name in ("trees.tsv", "junctions.tsv", "copy_numbers.tsv", "fractions.tsv"):
        assert (one / name).read_bytes() == (other / name).read_bytes()


def test_without_counts_steps_in_copy_number_serve(run, file):
    bare = file(TRUTH.svs.drop(columns=["alt_count", "ref_count"]))
    out = run("sv-tree", **FILES | {"svs": bare})
    placed = out.table("junctions.tsv").dropna(subset="clone")
    assert out.table("trees.tsv")["parent"].tolist() == [0, 1, 1]
    assert (placed["sv_type"] != "INV").sum() == len(TRUTH.events)

    unknown = run("sv-tree", svs=bare, samples=FILES["samples"])
    assert unknown.table("trees.tsv")["status"].tolist() == ["no_frequencies"]
    assert run("clone-features", sv_trees=unknown / "trees.tsv").features["height_sv"].isna().all()


def test_features_of_both_trees(run, refused):
    calls = {"mutations": DATA / "trees/mutations.maf", "samples": FILES["samples"]}
    trees = run("clone-tree", assignments=DATA / "trees/assignments.tsv", **calls) / "trees.tsv"
    features = run("clone-features", trees=trees, sv_trees=run("sv-tree", **FILES) / "trees.tsv").features.iloc[0]
    expected = {"height_snv": 30, "height_sv": 14, "sv_tree:branch_total_cna": len(TRUTH.events), "regions": 3}
    assert features[list(expected)].to_dict() == expected
    assert (
        "height_sv"
        not in run("clone-features", trees=trees, sv_trees=run("sv-tree", optional=True) / "trees.tsv").features
    )
    assert "Give the trees of sv-tree" in refused("clone-features", sv_trees=trees)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("END=9000 | PR:SR | 30,0:30,0 | 20,4:40,6", [10, 30, np.nan]),
        ("END=200 | PR:SR | 30,0:30,0 | 20,4:40,6", [6, 20, np.nan]),
        ("END=9000;PURPLE_JCN=0.8 | REF:REFPAIR:VF | 9:9:0 | 20:10:7", [7, 30, 0.8]),
        ("END=9000 | DR:DV:RR:RV | 9:0:9:0 | 20:10:0:0", [10, 20, np.nan]),
        ("END=9000 | CNADJ:BDP:DP | 0:0:50 | 0.5:10:50", [10, 40, 0.5]),
        ("END=9000 | PR:SR | . | .", [np.nan] * 3),
    ],
)
def test_read_support_by_caller(file, fields, expected):
    svs = read_svs(file(f"{VCF}1 | 100 | a | N | <DEL> | . | PASS | SVTYPE=DEL;{fields}"), Naming(), CallSet())
    np.testing.assert_allclose(svs.reindex(columns=["alt_count", "ref_count", "junction_cn"]).iloc[0], expected)


def test_the_layout_of_tusv_with_normal_cells_mixed_in(run, file):
    """Three duplications in every cancer cell, which are 60% of the sample."""
    records = [
        f"{n} | 1000000 | d{n} | N | <DUP> | . | PASS | END=2000000 | CNADJ | 0 | 0.6\n"
        f"{n} | 1000001 | c{n} | . | <CNV> | . | PASS | END=2000000 | CN | 1,1 | 1.6,1\n"
        f"{n} | 2000001 | e{n} | . | <CNV> | . | PASS | END=9000000 | CN | 1,1 | 1,1\n"
        for n in (1, 2, 3)
    ]
    vcf = file(VCF + "".join(records), "P1.vcf")
    cohort = run("import-cohort", svs=vcf, segments=vcf)
    out = run("sv-tree", svs=cohort / "svs.bedpe", segments=cohort / "segments.tsv")
    assert out.table("copy_numbers.tsv")["total_cn"].tolist() == [3, 2] * 3
    assert out.table("fractions.tsv")["cellular_prevalence"].tolist() == pytest.approx([0.6], abs=0.01)
