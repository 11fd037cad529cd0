"""FANNY, Fisher's test, the screen and the vote, as functions."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import logrank_test
from scipy.stats import binomtest, chi2, fisher_exact
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from support import recurrence

from evocast.models.cross_validation import cross_validate
from evocast.models.folds import make_folds, splits
from evocast.models.recurrence import groups
from evocast.models.recurrence.fanny import partitions
from evocast.models.recurrence.group_ratios import group_hazard_ratios
from evocast.models.recurrence.pools import choose_pools
from evocast.models.recurrence.screening import Rules, draw_datasets, fisher_table, judge, screen
from evocast.models.recurrence.vote import SignatureVote, best_count
from evocast.network.normalisation import standardise_patients
from evocast.network.propagation import Network, propagate
from evocast.network.sources import source_strengths


def partition(x):
    second = partitions(x.T.copy(), np.arange(len(x))[None], np.arange(x.shape[1])[None])[0, 0]
    return second ^ second[0]


def test_partitions_are_those_of_r():
    """Each line: the size, the seed, and cluster::fanny(x, 2, memb.exp = 1.2)$clustering - 1, from cluster 2.1.8."""
    for line in (Path(__file__).parents[1] / "references/fanny.txt").read_text().splitlines():
        size, seed, expected = line.split()
        random = np.random.default_rng([int(size), int(seed)])
        x = random.exponential(size=(int(size), 3)) @ random.normal(size=(3, 12)) + random.normal(size=(int(size), 12))
        assert "".join(map(str, partition(x) * 1)) == expected


@given(st.integers(0, 1000))
def test_a_partition_does_not_depend_on_its_batch(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(12, 30)).round(seed % 3)
    datasets, sets = random.random((7, 30)).argsort()[:, :15].copy(), random.random((9, 12)).argsort()[:, :7].copy()
    second = partitions(values, datasets, sets)[5, 8]
    assert (second ^ second[0] == partition(values[sets[8]][:, datasets[5]].T)).all()


def test_identical_patients():
    assert not partition(np.zeros((10, 4))).any()
    assert partition(np.eye(2)[[0, 1, 1, 0, 0, 0, 1]]).tolist() == [0, 1, 1, 0, 0, 0, 1]


@given(st.integers(1, 12), st.integers(0, 12), st.integers(1, 12), st.integers(0, 12))
def test_fisher_is_scipys(a, b, c, d):
    assert fisher_table(a + b + c + d, a + c)[a + b, a] == pytest.approx(fisher_exact([[a, b], [c, d]]).pvalue)


def test_early_verdicts_are_those_of_testing_every_dataset():
    random = np.random.default_rng(1)
    label = np.arange(90) < 30
    values = random.normal(size=(20, 90)) + np.outer(np.arange(20) < 7, label) * 1.6
    datasets, sets = (
        draw_datasets(label, Rules(dataset_size=30), random),
        random.random((40, 20)).argsort()[:, :6].copy(),
    )
    assert (label[datasets].sum(axis=1) == 10).all() and (np.diff(np.sort(datasets)) > 0).all()
    assert abs(label[datasets[:, :15]].mean() - 1 / 3) < 0.03  # FANNY's start knows nothing of the outcome
    second = partitions(values, datasets, sets)
    p = fisher_table(30, 10)[second.sum(axis=2), (second & label[datasets][:, None]).sum(axis=2)]
    expected = (p <= 0.005).sum(axis=0) >= 160
    assert 5 < expected.sum() < 35
    exact, early = (judge(values, label, datasets, sets, Rules(decision_error=error)) for error in (0, 0.001))
    assert (exact[0] == expected).all() and (early[0] == expected).all() and early[2] < exact[2] / 2


def test_the_screen_finds_the_genes_and_stops_by_itself():
    random = np.random.default_rng(2)
    label = np.arange(90) < 40
    noise = random.normal(size=(20, 90))
    found = screen(noise + np.outer(np.arange(20) < 5, label) * 2, label, Rules(set_size=6, datasets=40), random)
    assert set(np.argsort(found.counts)[-5:]) == set(range(5)) and 32 < found.sets < 1024
    assert screen(noise, label, Rules(), random)[:2] == (32, 0)
    assert screen(noise, label, Rules(sets=100), random).sets == 100


def test_a_large_set_of_noise_does_not_outrank_a_small_true_one():
    label = np.arange(100) < 40
    values = np.random.default_rng(5).normal(size=(100, 3020)) + np.outer(label, np.arange(3020) < 20) * 0.45
    members = {"true": np.arange(20), "noise": np.arange(20, 3020)}
    true, noise = choose_pools("heat", values, label, members, 60, 12, weak_too=True)
    assert true.gene_set == "true" and noise.association.mean() > true.association.mean()
    assert [pool.gene_set for pool in choose_pools("heat", values, label, members, 60, 12)] == ["true"]


@pytest.fixture(scope="module")
def module_study():
    random = np.random.default_rng(3)
    network = recurrence.simulate_network(random, modules=12, size=60)
    label = recurrence.simulate_patients(random, 120)["recurs"]
    calls = recurrence.simulate_calls(random, network, label, mutations=10, hits=3)
    calls = calls.assign(patient=calls["Tumor_Sample_Barcode"], gene=calls["Hugo_Symbol"], weight=1.0)
    graph = Network.from_edges(network.edges.to_numpy())
    mutated = source_strengths(calls, label.index, graph.genes)
    heat = pd.DataFrame(standardise_patients(propagate(graph, mutated)), label.index, graph.genes)
    # No set is the module: each is one module with the first half of the next.
    sets = {f"SET_{n}": [*own, *network.modules[(n + 1) % 12, :30]] for n, own in enumerate(network.modules)}
    return heat, sets, label, mutated, set(network.modules[0])


def test_it_recovers_the_module_and_beats_the_raw_genes(module_study):
    heat, sets, label, mutated, module = module_study
    folds = make_folds(label, 3, 1, 1)
    found = cross_validate(
        {"heat": heat}, label, SignatureVote(gene_sets=sets, rules=Rules(sets=32), max_gene_sets=4), folds=folds
    )
    first = found.model.estimator.genes_[:30]
    assert set(first["signature"]) == {"SET_0"} and first["gene"].isin(module).sum() >= 27
    risk = found.predictions.query("feature_set == 'all'").set_index("patient")["risk"]
    ours, raw = [], []
    for split in splits(folds):
        test = split.held_out
        model = LogisticRegression().fit(mutated[~test], label[~test])
        raw.append(roc_auc_score(label[test], model.decision_function(mutated[test])))
        ours.append(roc_auc_score(label[test], risk[label.index[test]]))
    assert np.mean(ours) > max(0.9, np.mean(raw) + 0.1)
    shuffled = [fit.metrics[0][-1] for fit in replace(found.plan, permutations=8).run().fits if fit.split.permutation]
    assert abs(np.mean(shuffled) - 0.5) < 0.06


def test_votes_and_the_blindness_of_correlation():
    genes = pd.DataFrame({"signature": list("AAABBBCCC"), "gene": list("abcdefghi"), "block": "heat", "strength": 1.0})
    genes = genes.assign(centroid_free=[0, 0.1, 0.2] * 3, centroid_recurred=[2, 2.1, 2.2] * 3)
    genes = genes.assign(mean=0, sd=1, minimum=-9, maximum=9)
    levels = np.repeat([[0, 0, 0], [0, 0, 2], [1.1, 1.1, 0], [2, 2, 0], [2, 2, 2]], 3, axis=1) + [0, 0.1, 0.2] * 3
    terms = genes.rename(columns={"gene": "feature"})
    saved = {"genes": genes, "assign": "distance", "margin": 0.25, "low_votes": 2, "high_votes": 3}
    votes = SignatureVote().restore(saved, terms).predict_columns(levels)
    assert votes["risk_group"].tolist() == ["low", "low", "intermediate", "intermediate", "high"]
    np.testing.assert_allclose(votes["risk"], [-1, -1 / 3, -0.8 / 3, 1 / 3, 1], atol=1e-6)
    recurred = np.array([False, True, True, True, True])
    assert best_count(votes["low_votes"], ~recurred, 3) == 3 and best_count(votes["high_votes"], recurred, 3) == 2
    saved |= {"genes": genes.assign(centroid_recurred=[0.2, 0.1, 0] * 3), "assign": "correlation"}
    positions = SignatureVote().restore(saved, terms).positions(levels)
    np.testing.assert_allclose(positions, -1)  # though the last patient is far above both centroids


def test_hazard_ratios_and_precision_by_group():
    random = np.random.default_rng(4)
    level, age = random.integers(3, size=200), random.normal(size=200)
    table = pd.DataFrame({"time": random.exponential(np.exp(-level / 2 - age)), "event": random.random(200) < 0.7})
    table = table.assign(risk_group=np.array(["low", "intermediate", "high"])[level], label=table["time"] < 0.5)
    ratios = group_hazard_ratios(table, pd.DataFrame({"age": age}), overlap=4)
    design = table[["time", "event"]].assign(high=level == 2, middle=level == 1, age=age)
    cox = CoxPHFitter().fit(design, "time", "event").summary
    adjusted = ratios.query("adjusted == 1")
    assert adjusted["contrast"].tolist() == ["high vs low", "intermediate vs low", "per unit"]
    np.testing.assert_allclose(adjusted["hazard_ratio"], cox["exp(coef)"], rtol=1e-4)
    np.testing.assert_allclose(np.log(adjusted["upper"]), cox["coef"] + 1.96 * cox["se(coef)"] * [2, 2, 1], rtol=1e-3)
    high, low = table[level == 2], table[level == 0]
    assert ratios["log_rank_p"][0] == pytest.approx(
        chi2.sf(logrank_test(high.time, low.time, high.event, low.event).test_statistic / 4, 1)
    )
    row, test = groups.precision_table(table, 0.5).iloc[2], binomtest(high["label"].sum(), len(high))
    expected = [test.statistic, *test.proportion_ci(), high["label"].sum() / table["label"].sum()]
    np.testing.assert_allclose(row[["precision", "lower", "upper", "recall"]].astype(float), expected, atol=1e-6)
    free = KaplanMeierFitter().fit(high.time, high.event).predict(0.5)
    assert row["recurred_by_kaplan_meier"] == pytest.approx(1 - free, abs=1e-6)


def test_a_signal_needs_the_interval_and_the_control():
    assert groups.has_signal(0.51, 1 / 21, 20) and groups.has_signal(0.51, np.nan, 0)
    assert not groups.has_signal(0.49, 1 / 21, 20) and not groups.has_signal(0.6, 2 / 21, 20)
