"""Trees from several samples, with copy number."""

import itertools
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, minimize
from scipy.stats import binom
from support import DATA
from support.phylogenies import simulate_phylogeny

from evocast.trees.search import BACKGROUND, Evidence, fit_frequencies, search_trees
from evocast.trees.topology import ancestry, edge_support

THREE_SAMPLES = {name: DATA / "trees" / f"{name}.tsv" for name in ("assignments", "samples", "segments")}
THREE_SAMPLES["mutations"] = DATA / "trees/mutations.maf"


def random_evidence(seed, clones, samples):
    random = np.random.default_rng(seed)
    depth = random.integers(20, 200, (clones, samples))
    alt = random.binomial(depth, random.uniform(0, 0.5, depth.shape) * (random.random(depth.shape) < 0.8))
    return Evidence(alt * 1.0, depth * 1.0, np.full(depth.shape, 0.5))


def all_trees(clones):
    def rooted(tree):
        return (np.linalg.matrix_power(np.array(tree)[:, None] == np.arange(clones), clones) == 0).all()

    return np.array(list(filter(rooted, itertools.product(range(-1, clones), repeat=clones))))


def clones_table(ccf, error=0.01):
    rows = [("P", k + 1, f"S{s}", value, 20, error) for (k, s), value in np.ndenumerate(np.array(ccf, float))]
    return pd.DataFrame(rows, columns=["patient", "clone", "sample", "ccf", "mutations", "ccf_error"])


def segments_table(*by_chromosome):
    """Each argument gives a chromosome's mean major and minor copies in each sample. The others are diploid."""
    states = [*by_chromosome, *[[(1.01, 1)] * len(by_chromosome[0])] * (22 - len(by_chromosome))]
    rows = [(f"S{s}", c + 1, 1, 40_000_000, *copies) for c, each in enumerate(states) for s, copies in enumerate(each)]
    return pd.DataFrame(rows, columns=["sample", "chromosome", "start", "end", "major_cn", "minor_cn"])


@pytest.mark.parametrize("seed", range(8))
def test_frequencies_are_those_of_a_general_optimiser(seed):
    evidence, random = random_evidence(seed, 6, 1), np.random.default_rng(seed)
    tree = np.array([random.integers(-1, clone) for clone in range(6)])
    rules = np.vstack([np.eye(6) - (tree == np.arange(6)[:, None]), -1.0 * (tree < 0)])

    def cost(frequency):
        return -binom.logpmf(evidence.alt[:, 0], evidence.depth[:, 0], frequency.clip(1e-12) / 2).sum()

    lowest = np.append(np.zeros(6), -1)
    start = ancestry(tree[None])[0].sum(axis=0) / 7
    reference = minimize(cost, start, constraints=LinearConstraint(rules, lowest), bounds=[(1e-9, 1)] * 6, tol=1e-10)
    fitted = fit_frequencies(tree[None], evidence)[0][0, :, 0]
    assert (rules @ fitted >= lowest - 1e-6).all()
    assert cost(fitted) == pytest.approx(reference.fun, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_agrees_with_trying_every_tree(seed):
    evidence, trees = random_evidence(seed, 4, 3), all_trees(4)
    cost = fit_frequencies(trees, evidence, BACKGROUND)[1] + np.log(1000) * ((trees < 0).sum(axis=1) - 1)
    found = search_trees(evidence)
    assert len(trees) == 5**3 and found.complete
    assert found.cost[0] == pytest.approx(cost.min())
    assert np.exp(found.log_weight).sum() / np.exp(-cost).sum() == pytest.approx(1, abs=1e-3)


def test_a_sample_of_too_many_trees_gives_fair_support():
    """Each small clone fits below any larger one, so the last has each of nine parents in a ninth of 9! trees."""
    ccf = 0.4 ** np.arange(10)[:, None] * np.ones(2)
    found = search_trees(Evidence(5e11 * ccf + 1e12 * BACKGROUND, np.full(ccf.shape, 1e12), np.full(ccf.shape, 0.5)))
    weights = np.exp(found.log_weight) / np.exp(found.log_weight).sum()
    assert not found.complete
    assert edge_support(found.trees, weights)[0] == pytest.approx(1 / np.arange(10).clip(1), abs=0.06)


def test_a_second_sample_decides_between_chain_and_fork(run, file):
    out = run("clone-tree", clones=file(clones_table([[1, 1], [0.4, 0.1], [0.2, 0.7]])))
    trees = out.table("trees.tsv", "clone")
    assert trees.loc[[1, 2, 3], ["parent", "ccf", "support"]].to_numpy().tolist() == [
        [0, 1, 1],
        [1, 0.25, 1],
        [1, 0.45, 1],
    ]
    features = run("clone-features", trees=out / "trees.tsv").features.loc["P"]
    assert features[["diversity", "regions"]].tolist() == pytest.approx([1 - 0.3**2 - 0.25**2 - 0.45**2, 2])


def test_an_unknown_frequency_is_not_zero(run, file):
    out = run("clone-tree", clones=file(clones_table([[1, 1], [0.8, np.nan], [0.5, 0.6]])))
    assert out.table("trees.tsv", "clone").loc[3, "parent"] == 2
    assert out.table("fractions.tsv").query("clone == 2")["ccf"].isna().tolist() == [False, True]


def test_events_of_any_size_on_either_allele(run, file):
    ccf = np.array([[1, 1], [0.6, 0.1], [0.2, 0.7]])
    amplified = [(1 + 11 * each, 1) for each in ccf[1]]
    lost_then_gained = [(1 + each, 0) for each in ccf[2]]
    on_both_branches = [(1 + one, 1 - other) for one, other in zip(ccf[1], ccf[2], strict=True)]
    segments = file(segments_table(amplified, lost_then_gained, on_both_branches))
    events = run("clone-tree", clones=file(clones_table(ccf)), segments=segments).table("events.tsv")
    found = {tuple(row) for row in events[["chromosome", "clone", "major_cn", "minor_cn"]].to_numpy().tolist()}
    assert found == {("1", 2, 12, 1), ("2", 1, 1, 0), ("2", 3, 2, 0), ("3", 2, 2, 1), ("3", 3, 1, 0)}


@pytest.mark.parametrize(("chromosomes", "clones"), [(1, 2), (6, 3)])
def test_a_clone_seen_only_in_copy_number_needs_several_events(run, file, chromosomes, clones):
    segments = file(segments_table(*[[(1, 0.9), (1, 0.3)]] * chromosomes))
    out = run("clone-tree", clones=file(clones_table([[1, 1], [0.6, 0.1]])), segments=segments)
    assert len(out.table("trees.tsv")) == clones
    if clones == 3:
        assert out.table("fractions.tsv").query("clone == 3")["ccf"].tolist() == pytest.approx([0.1, 0.7], abs=0.01)


def test_mutations_on_a_lost_allele_are_no_clone(run, file, maf):
    """Clone 2, at CCF 0.3, lost a copy of chromosome 1, and with it trunk mutations that then seem to be at 0.7."""
    kinds = [("2", 1, 500), ("3", 2, 150), ("1", 3, round(700 / 1.7))] * 20
    calls = [{"Chromosome": name, "t_alt_count": alt, "t_ref_count": 1000 - alt} for name, _, alt in kinds]
    sites = [("S0", name, n, "C", "T", clone) for n, (name, clone, _) in enumerate(kinds, 1)]
    out = run(
        "clone-tree",
        mutations=maf(*(call | {"Tumor_Sample_Barcode": "S0"} for call in calls)),
        assignments=file(pd.DataFrame(sites, columns=["patient", "chromosome", "position", "ref", "alt", "clone"])),
        samples=file("sample | purity\nS0 | 1"),
        segments=file(segments_table([(1, 0.7)])),
    )
    assert out.table("trees.tsv")[["clone", "mutations", "cna"]].to_numpy().tolist() == [[1, 40, 0], [2, 20, 1]]


def test_simulated_truth_with_figures_and_features(run):
    truth = simulate_phylogeny(1, clones=3, mutations=45, junctions=21)
    out = run("clone-tree", **THREE_SAMPLES, figures=True)
    both = truth.truth.merge(out.table("fractions.tsv"), on=["clone", "sample"])
    assert (both["ccf_x"] - both["ccf_y"]).abs().max() < 0.06
    trees = out.table("trees.tsv", "clone")
    assert trees["parent"].to_dict() == truth.truth.set_index("clone")["parent"].to_dict()
    assert len(truth.events.merge(out.table("events.tsv"))) == len(truth.events) == trees["cna"].sum()
    with zipfile.ZipFile(out / "patients.zip") as archive:
        assert archive.read("TREE-1.nwk") == (out / "trees.nwk").read_bytes()
        assert b"KRAS, TP53" in archive.read("TREE-1.svg")
    features = run("clone-features", trees=out / "trees.tsv").features.iloc[0]
    assert features[["branch_total_snv", "branch_total_cna"]].tolist() == [45, len(truth.events)]
    assert "3 clones were found" in (run("report", result={"t": out / "trees.tsv"}) / "report.html").read_text()


def pairtree_files(file, reads="40,40", **changed):
    ssm = f"""id | name | var_reads | total_reads | var_read_prob
        s0 | 1_100 | {reads} | 100,100 | 0.5,0.5
        s1 | X_200 | 60,10 | 100,100 | 1,1
        s2 | other | 5,30 | 100,100 | 0.5,0.5
        s3 | noise | 50,50 | 100,100 | 0.5,0.5"""
    params = {"samples": ["a", "b"], "clusters": [["s1"], ["s0"], ["s2"]], "structures": [[0, 1, 2]]} | changed
    return {"ssm": file(ssm, "P7.ssm"), "params": file(json.dumps(params))}


def test_pairtree_files(run, file):
    out = run("clone-tree", **pairtree_files(file))
    assert out.table("trees.tsv", "clone")["parent"].to_dict() == {2: 0, 1: 2, 3: 2}
    first = out.table("fractions.tsv").query("clone == 1 and sample == 'a'").iloc[0]
    assert first[["patient", "ccf", "cellular_prevalence"]].tolist() == pytest.approx(["P7", 0.75, 0.6], abs=1e-3)
    assert out.summary["counts"]["mutations"]["in_no_cluster"] == 1


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"reads": "40"}, "line 2, column 'var_reads'"),
        ({"reads": "40,400"}, "more variant reads"),
        ({"clusters": [["s9"]]}, "'s9' are not in"),
        ({"clusters": [["s0"], ["s0"]]}, "only once"),
        ({"clusters": 3}, "not JSON with"),
    ],
)
def test_bad_pairtree_files(refused, file, change, expected):
    assert expected in refused("clone-tree", **pairtree_files(file, **change))


def test_bad_tables(refused, file):
    assert "Run cluster-clones first" in refused("clone-tree", assignments=THREE_SAMPLES["assignments"])
    other = THREE_SAMPLES | {"mutations": DATA / "mutations.maf", "samples": None, "segments": None}
    assert "only 0 of the 45" in refused("clone-tree", **other)
    circle = file("patient | clone | parent | ccf | mutations\nP | 1 | 2 | 1 | 5\nP | 2 | 1 | 1 | 5")
    assert "does not lead" in refused("clone-features", trees=circle)
