"""The other methods, consensus, scores, and what the benchmark makes of them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, matthews_corrcoef, v_measure_score
from support import DATA
from support.regions import CCFS, PURITIES, agreement, ccfs, regions

from evocast.clones.methods import METHODS
from evocast.clones.tree_mixture import fit_on_tree
from evocast.data.outcome import Outcome
from evocast.heterogeneity.confounders import correlations
from evocast.heterogeneity.scores import compare_clusterings
from evocast.models.folds import make_folds
from evocast.models.heterogeneity import prognostic_value

SHEET = pd.DataFrame({"sample": list(PURITIES), "patient": "P", "purity": list(PURITIES.values())})


def clustering(labels, clone_ccfs, patient="P", first=1):
    table = pd.DataFrame({"patient": patient, "chromosome": "1", "position": np.arange(len(labels)) + first})
    table = table.assign(ref="C", alt="T", sample=patient, clone=labels, status="ok")
    return table.assign(clone_ccf=np.asarray(clone_ccfs)[labels])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_clear_clones_and_survives_odd_tumours(run, file, method):
    clear = regions(np.array([[1], [0.35]]), size=60, depth=300)
    odd = [
        clear[:1].assign(Tumor_Sample_Barcode="one"),
        clear[:12].assign(Tumor_Sample_Barcode="none", t_alt_count=0),
        clear[:12].assign(Tumor_Sample_Barcode="all", t_ref_count=0),
        clear[:12].assign(Tumor_Sample_Barcode="on_x", Chromosome="X"),
    ]
    out = run("cluster-clones", mutations=file(pd.concat([clear, *odd])), method=method)
    found = out.table("assignments.tsv")
    assert len(found) == 157 and found[["clone", "clone_ccf", "probability"]].notna().all(axis=None)
    found = found.query("patient == 'A'")
    assert adjusted_rand_score(found["position"] // 60, found["clone"]) > 0.9
    assert found.groupby(found["position"] // 60)["clone_ccf"].median().tolist() == pytest.approx([1, 0.35], abs=0.05)


@pytest.mark.parametrize("method", ["sciclone-model", "phylowgs-model"])
def test_joint_methods_use_every_sample(run, file, method):
    out = run("cluster-clones", mutations=file(regions()), samples=file(SHEET), method=method)
    assert agreement(out) > 0.95
    np.testing.assert_allclose(ccfs(out), CCFS, atol=0.05)


def test_the_sciclone_model_fits_only_copy_neutral_regions(run, file):
    calls = regions(np.array([[1], [0.5]]), size=30)
    segments = file("sample | chromosome | start | end | major_cn | minor_cn\nA | 1 | 60 | 99 | 2 | 0")
    out = run("cluster-clones", mutations=file(calls), segments=segments, method="sciclone-model")
    assert out.table("patients.tsv")[["fitted", "clones"]].to_numpy().tolist() == [[30, 1]]


def test_the_phylowgs_model_bends_crossing_clones_to_a_tree(run, file):
    calls = file(regions(np.array([[1, 1], [0.7, 0.4], [0.4, 0.7]]), depth=1000))
    found = ccfs(run("cluster-clones", mutations=calls, samples=file(SHEET), method="phylowgs-model"))
    assert len(found) == 3 and (found[1] + found[2] <= 1.0001).all()


@pytest.mark.parametrize("parents", [{1: 0, 2: 0}, {1: 0, 2: 1}])
def test_the_fit_on_a_tree_equals_a_full_search(parents):
    gains = np.random.default_rng(0).normal(size=(3, 1, 131)) + np.linspace(0, 2, 131)
    root, first, second = np.meshgrid(*[np.arange(131)] * 3, indexing="ij", sparse=True)
    allowed = (first <= root) & (second <= first) if parents[2] else first + second <= root
    totals = np.where(allowed, gains[0, 0, root] + gains[1, 0, first] + gains[2, 0, second], -np.inf)
    score, points = fit_on_tree(gains, parents)
    assert score == pytest.approx(totals.max()) == totals[tuple(points[node][0] for node in range(3))]


def score_2a_from_matrices(true, found):
    def matrix(labels):
        labels = np.append(labels, -1)
        return (labels[:, None] == labels).ravel().astype(float)

    ours, bad = matrix(true), [matrix(np.arange(len(true))), matrix(np.zeros(len(true)))]
    parts = []
    for score in (lambda a, b: stats.pearsonr(a, b)[0], matthews_corrcoef, v_measure_score):
        value = score(true, found) if score is v_measure_score else score(ours, matrix(found))
        worst = min(score(ours, each) for each in bad)
        parts.append(max((value - worst) / (1 - worst), 0))
    return np.mean(parts)


def test_scores_equal_those_of_the_full_matrices():
    random, tumours = np.random.default_rng(1), {}
    for patient, counts in enumerate(product([1, 2, 5], repeat=2)):
        true = random.integers(counts[0], size=40)
        found = np.where(random.random(40) < 0.7, true, random.integers(9, size=40)) % counts[1]
        tumours[f"P{patient}"] = (true, random.random(5)), (found, random.random(5))
    both = {
        name: pd.concat([clustering(*pair[side], patient, 1 + 5 * side) for patient, pair in tumours.items()])
        for side, name in enumerate("ab")
    }
    both["b"]["position"] = np.where(both["b"]["position"] > 40, both["b"]["position"] + 9, both["b"]["position"])
    scores = compare_clusterings(both, 0)[0].set_index(["patient", "reference"])
    for patient, ((true, true_ccf), (found, found_ccf)) in tumours.items():
        row, shared, counts = scores.loc[patient, "a"], (true[5:], found[:35]), (len(set(true)), len(set(found)))
        assert row["score_1b"] == pytest.approx(max(1 - abs(counts[0] - counts[1]) / (counts[0] + 1), 0))
        assert row["score_1c"] == pytest.approx(1 - stats.wasserstein_distance(true_ccf[true], found_ccf[found]))
        assert row["score_2a"] == pytest.approx(score_2a_from_matrices(*shared), abs=1e-9)
        assert scores.loc[(patient, "b"), "score_2a"] == pytest.approx(score_2a_from_matrices(*shared[::-1]), abs=1e-9)
        assert row["adjusted_rand_index"] == pytest.approx(adjusted_rand_score(*shared), abs=1e-9)


def test_a_clone_needs_five_snvs_unless_none_has(run, file):
    first = pd.concat([clustering([0] * 20 + [1] * 6, [1, 0.3]), clustering([0, 0, 1, 1], [1, 0.5], "small")])
    first.iloc[24:26, first.columns.get_loc("alt")] = "-"
    files = {"a": file(first), "b": file(first.assign(clone=0, clone_ccf=1))}
    scores = run("compare-clones", assignments=files).table("scores.tsv").query("reference == 'a'")
    assert scores["reference_clones"].tolist() == [1, 2] and scores["score_1c"].tolist() == [1, 0.75]
    assert run("compare-clones", assignments=files, min_snvs=0).table("scores.tsv")["reference_clones"][0] == 2


def test_our_clone_0_is_a_tail_and_anothers_is_a_clone(run, refused, file):
    theirs = clustering([1] * 10 + [0] * 10, [0.2, 1])
    files = {"ours": file(theirs.assign(clonal_probability=theirs["clone"])), "theirs": file(theirs)}
    scores = run("compare-clones", assignments=files).table("scores.tsv", "reference")
    assert scores["reference_clones"].to_dict() == {"ours": 1, "theirs": 2} and (scores["score_2a"] == 1).all()
    assert "Number clones from 1" in refused(
        "clone-tree", assignments=files["theirs"], mutations=DATA / "mutations.maf"
    )


def test_the_consensus_outvotes_each_methods_mistakes(run, file):
    random, true, files = np.random.default_rng(2), np.repeat([0, 1, 2], [120, 50, 20]), {}
    for name in "abcde":
        labels = np.where(random.random(190) < 0.15, random.integers(3, size=190), true)
        table = clustering(labels, [1, 0.6, 0.2]).sample(170, random_state=random)
        files[name] = file(table.assign(clone=random.permutation(["x", "y", "z"])[table["clone"]]))
    out = run("consensus-clones", assignments=files)
    assert (out.table("assignments.tsv")["clone"] == true + 1).mean() > 0.97
    assert out.table("clones.tsv")["ccf"].tolist() == pytest.approx([1, 0.6, 0.2], abs=0.08)
    assert len(run("clone-tree", clones=out / "clones.tsv").table("trees.tsv")) == 3


def test_the_consensus_of_equals_is_the_same_in_every_sample(run, file):
    own = run("cluster-clones", mutations=file(regions()), samples=file(SHEET))
    out = run("consensus-clones", assignments=dict.fromkeys("ab", own / "assignments.tsv"))
    np.testing.assert_allclose(ccfs(out), ccfs(own))


@pytest.mark.parametrize("name", ["chr1:{}:C:T", "m{}"])
def test_pyclone_results_meet_the_mutations_of_its_input(run, refused, file, name):
    calls = regions(CCFS[:, :2])
    names = {"Tumor_Sample_Barcode": "sample_id", "t_ref_count": "ref_counts", "t_alt_count": "alt_counts"}
    table = calls[list(names)].rename(columns=names).assign(mutation_id=calls["Start_Position"].map(name.format))
    given = file(table.assign(major_cn=1, minor_cn=1, tumour_content=table["sample_id"].map(PURITIES)), "P7.tsv")
    clone = calls["Start_Position"] // 40 - 1
    ccf = CCFS[clone, (table["sample_id"] == "B").astype(int)]
    kept = table.assign(cluster_id=9 - clone, cellular_prevalence=ccf)[calls["Start_Position"] % 7 > 0]
    results = file(kept[["mutation_id", "sample_id", "cluster_id", "cellular_prevalence"]], "P7.results.tsv")
    if name == "m{}":
        assert "do not say where" in refused("import-clones", results=[results])
    theirs = run("import-clones", results=[results], inputs=[given])
    cohort = run("import-cohort", mutations=[given])
    files = {"mutations": "mutations.maf", "samples": "samples.tsv", "segments": "segments.tsv"}
    ours = run("cluster-clones", **{flag: cohort / name for flag, name in files.items()})
    scores = run("compare-clones", assignments={"a": ours / "assignments.tsv", "b": theirs / "assignments.tsv"})
    assert scores.table("scores.tsv")[["score_1b", "score_1c", "score_2a"]].min(axis=None) > 0.95
    assert theirs.table("clones.tsv")["ccf"].tolist()[:2] == [1, 1]


def test_a_truth_needs_only_places_and_clones_and_may_have_gaps(run, file):
    ours = clustering([0, 0, 0, 1, 1, 1], [1, 0.5])
    truth = ours[["patient", "chromosome", "position"]].assign(clone=["2", "2.0", "NA", "7", "7", "7"])
    scores = run("compare-clones", assignments={"truth": file(truth), "ours": file(ours)}).table("scores.tsv")
    assert scores[["score_1b", "score_2a", "shared_mutations"]].iloc[0].tolist() == [1, 1, 5]
    assert scores["score_1c"].isna().all()


def test_bad_clusterings_are_refused(refused, file):
    good = clustering([0, 0, 1], [1, 0.5])
    assert "At least two" in refused("compare-clones", assignments={"a": file(good)})
    for bad, message in ((good.assign(patient="Q"), "share 0 names"), (good.assign(position=1), "is repeated")):
        assert message in refused("consensus-clones", assignments={"a": file(good), "b": file(bad)})


def test_other_calls_and_purities_are_compared_with_the_first(run, file):
    cohort = {"mutations": DATA / "imported/mutations.maf", "samples": DATA / "imported/samples.tsv"}
    calls = pd.read_csv(cohort["mutations"], sep="\t").query("t_vaf > 0.2 and patient < 'SIM-0031'")
    purity = file("sample | purity\nSIM-0001 | 0.5\nSIM-0002 | 0.6\nSIM-0003 | NA")
    other = run("import-alternatives", samples=cohort["samples"], mutations=[file(calls)], purity=purity)
    flags = {
        f"other_{name}": other / name_ for name, name_ in [("mutations", "mutations.maf"), ("samples", "samples.tsv")]
    }
    out = run("benchmark-clones", **cohort, **flags, segments=DATA / "imported/segments.tsv", methods="beta-binomial")
    clones = out.features.filter(like="/clones")
    assert clones["beta-binomial@copy-number/clones"].count() == 2
    assert clones["beta-binomial@calls/clones"].mean() < clones["beta-binomial/clones"].mean() - 0.3
    pairs = run("compare-clones", assignments={"all": out / "clusterings.tsv"}).table("agreement.tsv")
    assert pairs["varies"].tolist() == ["calls", "calls", "copy-number", "copy-number"]


def test_correlations_equal_scipy():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(30, 4)).cumsum(axis=1), columns=["clones", *"abc"])
    table.loc[:3, "a"] = np.nan
    found = correlations({"set": table[["clones"]]}, table[[*"abc"]].assign(constant=1))
    tests = [stats.pearsonr(*table[["clones", name]].dropna().to_numpy().T) for name in "abc"]
    expected = [(test.statistic, test.pvalue, *test.confidence_interval()) for test in tests]
    np.testing.assert_allclose(found[["r", "p", "lower", "upper"]], expected, rtol=1e-3)
    np.testing.assert_allclose(found["q"], stats.false_discovery_control([test.pvalue for test in tests]))


def test_a_measure_that_repeats_the_clinic_predicts_alone_but_adds_nothing():
    random = np.random.default_rng(4)
    stage, new, noise = random.normal(size=(3, 300))
    outcome = pd.DataFrame({"time": random.exponential(np.exp(-stage - new)), "event": 1})
    sets = {"echo": stage + 0.3 * noise, "new": new, "noise": noise}
    sets = {name: pd.DataFrame({"clones": values}) for name, values in sets.items()}
    clinical, folds = pd.DataFrame({"stage": stage}), make_folds(outcome["event"], 5, 1, 1)
    table = prognostic_value(sets, {"clinical": clinical}, pd.DataFrame(), Outcome.from_frame(outcome), folds).prognosis
    gains = table.query("verdict == 'gain'").groupby("baseline")["feature_set"].agg(set)
    assert gains.to_dict() == {"chance": {"all", "echo", "new"}, "clinical": {"all", "new"}}


@pytest.mark.parametrize(("cause", "verdict"), [("purity", "no evidence"), ("own", "associated")])
def test_heterogeneity_gets_no_credit_for_purity(cause, verdict):
    random = np.random.default_rng(5)
    causes = pd.DataFrame(random.normal(size=(300, 2)), columns=["purity", "own"])
    outcome = pd.DataFrame({"time": random.exponential(np.exp(-0.7 * causes[cause])), "event": 1})
    sets, folds = {"method": causes.sum(axis=1).to_frame("clones")}, make_folds(outcome["event"], 5, 1, 1)
    value = prognostic_value(sets, {}, causes[["purity"]], Outcome.from_frame(outcome), folds)
    gains = value.prognosis.query("feature_set == 'all'").set_index("baseline")["verdict"] == "gain"
    assert value.association["verdict"].tolist() == [verdict]
    assert gains.to_dict() == {"chance": True, "technical": cause == "own"}


def test_squares_find_a_risk_that_peaks_in_the_middle():
    random = np.random.default_rng(6)
    measures = pd.DataFrame(random.normal(size=(300, 2)), columns=["clones", "shannon_index"])
    outcome = pd.DataFrame(
        {"time": random.exponential(np.exp(measures["clones"] ** 2 - measures["shannon_index"])), "event": 1}
    )
    folds = make_folds(outcome["event"], 5, 1, 1)
    forms = prognostic_value({"method": measures}, {}, pd.DataFrame(), Outcome.from_frame(outcome), folds).forms
    forms = forms.set_index("form")
    assert forms.loc["squared", "lower"] > 0 > forms.loc["clones only", "upper"]


def test_failures_are_listed_and_run_times_only_on_request(run, file):
    calls = regions(np.array([[1], [0.4]]), size=20)
    calls = file(pd.concat([calls, calls[:1].assign(Tumor_Sample_Barcode="sparse")]))
    plain, timed = (
        run("benchmark-clones", mutations=calls, methods="density-peaks", run_times=each) for each in (None, True)
    )
    assert plain.table("failures.tsv").iloc[:, :4].to_numpy().tolist() == [
        ["density-peaks", "sparse", "too_few_mutations", 1]
    ]
    assert not (plain / "run_times.tsv").exists()
    assert timed.table("run_times.tsv").iloc[:, :3].to_numpy().tolist() == [["density-peaks", 2, 41]]


def test_one_patient_with_nothing_optional_still_gets_a_report(run, file):
    cohort = {"mutations": file(regions(size=12)), "samples": file(SHEET)}
    absent = run("import-alternatives", samples=cohort["samples"], optional=True)
    no_clones = run("import-clones", optional=True)
    other = run("filter-quality", mutations=absent / "mutations.maf", samples=cohort["samples"], optional=True)
    out = run(
        "benchmark-clones",
        **cohort,
        other_mutations=other / "mutations.maf",
        other_samples=absent / "samples.tsv",
        other_segments=absent / "segments.tsv",
        imported=no_clones / "assignments.tsv",
    )
    assert out.table("counts.tsv")["clustering"].tolist() == [*METHODS, "consensus"]
    assessed = run(
        "assess-heterogeneity",
        measures={"all": out / "features.tsv"},
        confounders={"own": out / "confounders.tsv"},
        outcome=run("import-clinical", optional=True) / "outcome.tsv",
    )
    results = [out / "counts.tsv", assessed / "correlations.tsv", assessed / "prognosis.tsv", assessed / "summary.json"]
    results.append(run("compare-clones", assignments={"all": out / "clusterings.tsv"}) / "agreement.tsv")
    page = (run("report", result={f"r{n}": path for n, path in enumerate(results)}) / "report.html").read_text()
    assert "Do the methods agree" in page and "was not tested" in page and "improve prediction" not in page


def test_calls_without_read_counts(refused, maf):
    calls = maf({}, {})
    assert "no mutation has read counts" in refused("benchmark-clones", mutations=calls)
    assert "has read counts" in refused("clone-reliability", mutations=calls)
