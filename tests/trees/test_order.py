"""The order of drivers: within a patient, across a cohort, and in the report."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize
from scipy.special import log_expit
from support import DATA
from support.orders import GENES, ordered_calls

from evocast.trees.order import order_drivers

TIMING = np.linspace(-1.5, 1.5, len(GENES))


def chain(*genes):
    graph = nx.path_graph(len(genes) + 1, nx.DiGraph)
    nx.set_node_attributes(graph, {clone: names.split() for clone, names in enumerate(genes, 1)}, "drivers")
    return graph


def true_trees(calls):
    return {patient: chain(*genes) for patient, genes in calls.groupby("Tumor_Sample_Barcode")["Hugo_Symbol"]}


@pytest.fixture(scope="module")
def panel(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("panel") / "calls.maf"
    ordered_calls(1, 250, TIMING).to_csv(path, sep="\t", index=False)
    return path, run("order-drivers", mutations=path)


def test_timings_and_pairs_equal_a_general_optimiser_and_scipy():
    wins = {("A", "B"): 14, ("B", "A"): 2, ("B", "C"): 9, ("C", "B"): 5, ("A", "C"): 7}
    pairs = [pair for pair, count in wins.items() for _ in range(count)]
    result = order_drivers(trees={f"P{n}": chain(*pair) for n, pair in enumerate(pairs)} | {"tie": chain("A B")})

    def cost(timing):
        of = dict(zip("ABC", timing, strict=True))
        return timing @ timing / 8 - sum(count * log_expit(of[b] - of[a]) for (a, b), count in wins.items())

    expected = np.diff(minimize(cost, np.zeros(3)).x)
    assert np.diff(result.order.set_index("gene")["timing"][list("ABC")]) == pytest.approx(expected, abs=1e-3)
    row, test = result.pairs.set_index(["first", "second"]).loc["A", "B"], stats.binomtest(14, 16)
    assert row[["patients", "first_earlier", "second_earlier"]].tolist() == [17, 14, 2]
    assert row[["p", "lower", "upper"]].tolist() == pytest.approx([test.pvalue, *test.proportion_ci()], abs=1e-4)
    assert result.pairs.query("recurrent")[["first", "second"]].to_numpy().tolist() == [["A", "B"], ["A", "C"]]


def test_drivers_in_random_order_are_seldom_called_early_or_late():
    trees = list(true_trees(ordered_calls(2, 1200, 0 * TIMING)).items())
    results = [order_drivers(trees=dict(trees[start : start + 60]), features=()) for start in range(0, 1200, 60)]
    order = pd.concat(each.order for each in results).dropna()
    assert sum(each.order["q"].min() <= 0.05 or each.pairs["recurrent"].any() for each in results) <= 2
    assert (order["lower"] * order["upper"] < 0).mean() > 0.93


def test_a_planted_order_is_found_from_vafs_alone(panel):
    order, pairs = panel[1].table("order.tsv", "gene"), panel[1].table("pairs.tsv").query("recurrent == 1")
    assert stats.spearmanr(order["timing"][list(GENES)], TIMING).statistic > 0.9
    assert order["verdict"][[GENES[0], GENES[-2]]].tolist() == ["early", "late"]
    assert len(pairs) > 5 and (pairs["first"].map(GENES.index) < pairs["second"].map(GENES.index)).all()
    assert (panel[1] / "order.png").read_bytes().startswith(b"\x89PNG")


def test_a_patients_features_rest_on_their_own_data(run, file, panel):
    calls = pd.read_csv(panel[0], sep="\t")
    few = run("order-drivers", mutations=file(calls[calls["Tumor_Sample_Barcode"] < "P00010"])).features
    shared = few.columns.intersection(panel[1].features.columns)
    assert len(shared) > 5
    pd.testing.assert_frame_equal(few[shared], panel[1].features.loc[few.index, shared], check_dtype=False)


def test_only_drivers_that_must_share_cells_are_surely_ordered(run, maf):
    vafs = {"TET2": 0.45, "SRSF2": 0.44, "RUNX1": 0.15, "NRAS": 0.04}
    calls = [
        {"Hugo_Symbol": gene, "t_alt_count": int(1000 * vaf), "t_ref_count": int(1000 - 1000 * vaf)}
        for gene, vaf in vafs.items()
    ]
    calls += [{"Hugo_Symbol": gene, "Tumor_Sample_Barcode": "no reads"} for gene in ("TET2", "NRAS")]
    features = run("order-drivers", mutations=maf(*calls)).features.rename(columns=lambda name: name[6:])
    sure = {f"{first}>{second}": 1 for first in ("TET2", "SRSF2") for second in ("RUNX1", "NRAS")}
    assert features.loc["P1"].to_dict() == sure | {"RUNX1>NRAS": 0.5}
    assert np.isnan(features.loc["no reads", "TET2>NRAS"]) and features.loc["no reads", "TET2>RUNX1"] == 0


def test_the_support_of_an_order_is_that_of_the_trees_which_have_it(run, file):
    trees = """patient | clone | parent | ccf | mutations | parent_in_each_tree | tree_weights | drivers
        P | 1 | 0 | 1 | 9 | 0|0 | 0.7|0.3 | APC|MYC amplification
        P | 2 | 1 | 0.4 | 9 | 1|1 | 0.7|0.3 | KRAS
        P | 3 | 2 | 0.2 | 9 | 2|1 | 0.7|0.3 | TP53|APC"""
    out = run("order-drivers", trees=file(trees))
    assert out.features.loc["P"].to_dict() == {"order:APC>KRAS": 1, "order:APC>TP53": 1, "order:KRAS>TP53": 0.7}
    assert out.table("drivers.tsv", "gene").loc["MYC amplification", "clonality"] == "unknown"
    assert out.table("order.tsv")["timing"].isna().all()


def test_no_drivers_is_an_error(run, refused, maf):
    passengers = maf({"Hugo_Symbol": "TTN", "t_alt_count": 20, "t_ref_count": 30})
    assert "No patient has a driver" in refused("order-drivers", mutations=passengers)
    assert "Give the --trees" in refused("order-drivers")
    assert run("order-drivers", mutations=passengers, optional=True).table("order.tsv").empty


def test_a_large_cohort_gets_only_the_pages_that_are_named(run, panel):
    outputs = [panel[1] / name for name in ("summary.json", "order.tsv", "pairs.tsv", "drivers.tsv", "clonality.tsv")]
    page = (run("report", outputs=outputs, patients="P00007") / "report.html").read_text()
    assert page.count("Patient P0") == 1 and "Patient P00007" in page
    assert "Drivers by clonality" in page and re.search("SF3B1.* earlier than the average driver", page)
    page = (run("report", outputs=outputs, patients="unsequenced") / "report.html").read_text()
    assert "Patient unsequenced" in page and "no results for a patient of this name" in page


def test_a_small_cohort_gets_every_page(run):
    calls = {"mutations": DATA / "trees/mutations.maf", "samples": DATA / "trees/samples.tsv"}
    out = run("clone-tree", assignments=DATA / "trees/assignments.tsv", **calls)
    outputs = [out / name for name in ("summary.json", "trees.tsv", "fractions.tsv", "set_aside.tsv")]
    page = (run("report", outputs=outputs) / "report.html").read_text()
    assert "Patient TREE-1" in page and "3 clones were found in 3 samples" in page
    page = (run("report", outputs=outputs, patients="unmutated") / "report.html").read_text()
    assert "Patient unmutated" in page and "no results for a patient of this name" in page
