import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, logrank, ttest_ind
from support import DATA

from evocast.network.evidence import median_split_p, outcome_genes, welch_p

HERE = DATA / "recurrence"
NETWORK = HERE / "network.tsv"
LINES, LEVELS, OUTCOME, COPIES = (
    HERE / f"evidence_{x}.tsv" for x in ("cell_lines", "expression", "outcome", "copy_number")
)


@pytest.mark.parametrize(
    ("flags", "module"),
    [
        ({"expression": LEVELS, "outcome": OUTCOME, "cohort": HERE / "outcome.tsv"}, 0),
        ({"cell_lines": LINES}, 1),
        ({"expression": LEVELS, "copy_number": COPIES}, 2),
    ],
)
def test_each_kind_of_evidence_finds_its_module(run, flags, module):
    out = run("build-network", network=NETWORK, **flags)
    genes = set(out.table("genes.tsv")["gene"])
    planted = {f"SIM{16 * module + number:04}" for number in range(1, 17)}
    assert planted <= genes and len(genes) <= 18
    edges = pd.read_csv(NETWORK, sep="\t")
    assert out.table("network.tsv").iloc[:, :2].values.tolist() == edges[edges.isin(genes).all(axis=1)].values.tolist()


def test_lists_join_and_dates_are_genes(run, file):
    network = file("A | Sep-02\n2-Mar | a\nA | B\nC | C\nD | B")
    out = run("build-network", network=network, gene_lists=[file("a\nSEPT2\nD"), file("gene | set\nMARCH2 | 1\nC | 2")])
    assert out.table("genes.tsv")["gene"].tolist() == ["A", "C", "MARCH2", "SEPT2"]
    assert out.summary["counts"]["genes"] == {"in": 6, "no_evidence": 1, "no_link_left": 1, "out": 4}
    assert len(run("build-network", network=network).table("network.tsv")) == 5


def test_amplified_and_expressed_in_the_same_tumour(run, file):
    copies = file("gene | T1 | T2\nA | 0.4 | 0\nB | 0 | 2\nC | 0.3 | 0\nD | 2 | 0")
    levels = file("sample | A | B | C | D | X | Y\nT1 | 9 | 9 | 9 | 1 | 1 | 1\nT2 | 9 | 1 | 9 | 9 | 2 | 2")
    network = file("A | A\nB | B\nC | C\nD | D")
    out = run("build-network", network=network, copy_number=copies, expression=levels)
    assert out.table("genes.tsv")["gene"].tolist() == ["A"]


def test_the_tests():
    random = np.random.default_rng(1)
    values, group = random.normal(size=(200, 300)), np.arange(200) < 80
    values[0, 0] = np.nan
    expected = ttest_ind(values[group], values[~group], equal_var=False, nan_policy="omit").pvalue
    np.testing.assert_allclose(welch_p(values, group), expected)
    outcome = pd.DataFrame({"label": group, "event": group, "time": random.exponential(size=200)})
    by_label, by_both = (outcome_genes(pd.DataFrame(values), each, 0.05, 1) for each in (outcome[["label"]], outcome))
    assert set(by_both) < set(by_label) == set(np.flatnonzero(expected < 0.05))


def test_bad_evidence(refused, file):
    def message(**flags):
        return refused("build-network", network=NETWORK, **flags)

    assert "'OTHER-0002'" in message(expression=LEVELS, outcome=OUTCOME, cohort=file("patient\nP1\nOTHER-0002"))
    assert "each need --expression" in message(outcome=OUTCOME)
    assert "only together with" in message(expression=LEVELS)
    assert "CDH1 and VIM" in message(cell_lines=LEVELS)
    assert "0 lines are epithelial" in message(cell_lines=LINES, epithelial_ratio=9)
    assert "absolute copy numbers" in message(expression=LEVELS, copy_number=LEVELS)
    assert "share 0 names" in message(gene_lists=[file("TP53")])


def test_median_splits_equal_scipys_log_rank():
    random = np.random.default_rng(2)
    values, time, event = random.normal(size=(60, 4)), random.integers(1, 20, 60), random.random(60) < 0.6
    values[:9, 0] = np.nan
    for column, p in zip(values.T, median_split_p(values, time, event), strict=True):
        halves = (column > np.nanmedian(column), column <= np.nanmedian(column))
        assert p == pytest.approx(logrank(*(CensoredData.right_censored(time[h], ~event[h]) for h in halves)).pvalue)
