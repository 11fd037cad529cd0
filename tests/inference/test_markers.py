import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lifelines import CoxPHFitter
from scipy.stats import chi2, false_discovery_control

from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.adjustment import Adjustment, Terms
from evocast.inference.hypotheses import Hypotheses
from evocast.inference.markers import FamilyTester, test_markers


def cohort(rng, patients=300):
    """MATH goes with purity, the mutation count, a rare driver and an arm, as it does in real tumours."""
    age, purity, burden, arm, noise = rng.normal(size=(5, patients))
    genes = pd.DataFrame(rng.random((patients, 6)) < [0.5, 0.4, 0.3, 0.3, 0.2, 0.15], columns=list("ABCDEF")) * 1.0
    math = 0.4 * (purity + burden + arm) + 0.3 * burden**2 + genes["F"] + noise
    markers = {"mutation_burden": burden, "purity": purity, "math": math, "clones": rng.integers(1, 4, patients)}
    markers["subclonal_driver"] = rng.integers(0, 2, patients)
    return {
        "clinical": pd.DataFrame({"age": age, "site": rng.choice(["a", "b", "c"], patients, p=[0.5, 0.3, 0.2])}),
        "drivers": genes,
        "mutations": pd.DataFrame({"arm:3p": arm}),
        "markers": pd.DataFrame(markers).astype(float),
    }


def follow_up(rng, log_hazard, end=1.0):
    survival = rng.exponential(np.exp(-np.asarray(log_hazard, float)))
    censoring = rng.uniform(0, 2 * end, len(survival))
    return pd.DataFrame({"time": np.ceil(100 * np.minimum(survival, censoring)), "event": 1 * (survival < censoring)})


def adjusting_columns(blocks, row):
    table = pd.concat(blocks.values(), axis=1).assign(**{"number of drivers": blocks["drivers"].sum(axis=1)})
    return pd.get_dummies(table[row["adjusted_for"].split("|")], drop_first=True, dtype=float), table


@pytest.mark.parametrize("strata", [False, True])
def test_hazard_ratios_match_lifelines_among_the_patients_with_a_value(strata):
    rng = np.random.default_rng(1)
    blocks = cohort(rng)
    outcome = follow_up(rng, 0.4 * blocks["markers"]["math"] + 0.3 * blocks["clinical"]["age"])
    if strata:
        outcome["stratum"] = rng.choice(["x", "y"], len(outcome))
    blocks["markers"].loc[:40, "math"] = np.nan
    result = test_markers({name: table.sample(frac=1, random_state=0) for name, table in blocks.items()}, outcome)
    markers = result.markers.set_index("feature")
    for name in ("math", "subclonal_driver"):
        row = markers.loc[name]
        terms, table = adjusting_columns(blocks, row)
        marker = table[name] / (table[name].std() if name == "math" else 1)
        for model, columns in (("", terms), ("unadjusted_", []), ("clinical_", ["age", "site_b", "site_c"])):
            data = pd.concat([outcome, terms[list(columns)], marker], axis=1).dropna()
            fit = CoxPHFitter().fit(data, "time", "event", strata="stratum" if strata else None).summary.loc[name]
            expected = fit[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].to_list()
            assert row[[model + each for each in ("ratio", "lower", "upper")]].to_list() == pytest.approx(
                expected, 1e-4
            )
            corrected = fit["z"] ** 2 / (1 + 2 * len(list(columns)) / len(data))
            assert 0.9 < chi2.isf(row[model + "p"], 1) / corrected < 1.001  # Wald's, or a smaller likelihood ratio
        assert (row["patients"], row["events"]) == (len(data), data["event"].sum())
    clonal = markers[markers["question"] == "clonal_structure"]
    np.testing.assert_allclose(clonal["q"], false_discovery_control(clonal["p"]))
    answer = result.answers.set_index("question").loc["clonal_structure"]
    assert (answer["verdict"], answer["p"], answer["associated_markers"]) == ("associated", clonal["q"].min(), "math")


def test_odds_ratios_match_statsmodels():
    rng = np.random.default_rng(2)
    blocks = cohort(rng)
    stratum = rng.integers(0, 2, 300)
    label = rng.logistic(0.7 * blocks["markers"]["math"] + 2 * blocks["drivers"]["F"] - stratum) > 0
    result = test_markers(blocks, pd.DataFrame({"label": label * 1, "stratum": stratum}))
    row = result.markers.set_index("feature").loc["math"]
    terms, table = adjusting_columns(blocks, row)
    fit = sm.Logit(label * 1, terms.assign(one=1, stratum=stratum, x=table["math"] / table["math"].std())).fit(disp=0)
    expected = np.exp([fit.params["x"], *fit.conf_int().loc["x"]])
    assert row[["ratio", "lower", "upper"]].to_list() == pytest.approx(expected, 1e-4)
    assert "F" in terms and set(result.answers["ratio_type"]) == {"odds"}


TRUTHS = {
    "purity": lambda blocks: 0.6 * blocks["markers"]["purity"],
    "an arm": lambda blocks: 0.6 * blocks["mutations"]["arm:3p"],
    "a rare driver": lambda blocks: 1.5 * blocks["drivers"]["F"],
    "burden, not linearly": lambda blocks: 0.5 * blocks["markers"]["mutation_burden"] ** 2 - 0.5,
}


def share_associated(blocks, rng, log_hazard, runs=60, end=1.0):
    hypotheses = Hypotheses(blocks, 150, (), ())
    outcomes = (Outcome.from_frame(follow_up(rng, log_hazard, end)) for _ in range(runs))
    return np.mean([FamilyTester(hypotheses, each).family("clonal_structure")["q"].min() < 0.05 for each in outcomes])


@pytest.mark.parametrize("truth", TRUTHS)
def test_clonal_structure_is_not_credited_with_an_earlier_rung(truth):
    rng = np.random.default_rng(3)
    blocks = cohort(rng)
    assert share_associated(blocks, rng, TRUTHS[truth](blocks)) <= 0.12
    assert share_associated({"markers": blocks["markers"][["math"]]}, rng, TRUTHS[truth](blocks), 20) > 0.3


def test_an_effect_of_total_burden_is_not_handed_to_its_parts_nor_the_reverse():
    rng = np.random.default_rng(11)
    arms = pd.DataFrame(rng.normal(size=(300, 20)) + rng.normal(size=(300, 1))).add_prefix("arm:")
    total = arms.mean(axis=1)
    hypotheses = Hypotheses({"mutations": arms, "markers": total.to_frame("genome_altered")}, 150, (), ())

    def share(log_hazard):
        outcomes = (Outcome.from_frame(follow_up(rng, log_hazard)) for _ in range(40))
        return np.mean([FamilyTester(hypotheses, each).family("burden")["q"].min() < 0.05 for each in outcomes])

    assert share(0.4 * total) > 0.8
    assert share(0.4 * arms["arm:0"]) < 0.15


def test_a_doubtful_term_cannot_create_a_finding():
    rng = np.random.default_rng(12)
    term, noise = rng.normal(size=(2, 300))
    outcome, marker = Outcome.from_frame(follow_up(rng, 0.6 * (noise - term))), noise + term
    terms, nothing = Terms.of([("term", term)], 300), Terms.of([], 300)
    assert Adjustment(terms, nothing, outcome).estimate(marker).p < 0.01
    doubted = Adjustment(terms, nothing, outcome, firm=nothing).estimate(marker)
    assert doubted.p == pytest.approx(Adjustment(nothing, nothing, outcome).estimate(marker).p)
    assert doubted.p > 0.05 and doubted.margin > abs(doubted.log_ratio)


def test_the_detectable_ratio_is_detected_four_times_in_five():
    rng = np.random.default_rng(4)
    blocks = cohort(rng)
    answer = test_markers(blocks, follow_up(rng, np.zeros(300))).answers.iloc[2]
    assert answer["verdict"] == "no evidence"
    clones = blocks["markers"]["clones"]
    log_hazard = np.log(answer["detectable_ratio"]) * (clones - clones.mean()) / clones.std()
    assert 0.68 < share_associated(blocks, rng, log_hazard, 100) < 0.92


def test_few_events_are_adjusted_through_one_score_and_keep_the_level():
    rng = np.random.default_rng(5)
    blocks = cohort(rng, 100)
    blocks["clinical"] = blocks["clinical"].join(pd.DataFrame(rng.normal(size=(100, 10))).add_prefix("x"))
    log_hazard = TRUTHS["purity"](blocks)
    assert "propensity score" in test_markers(blocks, follow_up(rng, log_hazard, 0.25)).markers.iloc[-1]["note"]
    assert share_associated(blocks, rng, log_hazard, 100, 0.25) <= 0.1


def test_what_the_data_cannot_answer_is_not_assessed():
    rng = np.random.default_rng(6)
    blocks, outcome = cohort(rng), follow_up(rng, np.zeros(300))
    markers = blocks["markers"]
    blocks["markers"] = markers.assign(
        math=markers["math"][:2], clones=2 * markers["mutation_burden"], subclonal_driver=0
    )
    result = test_markers(blocks, outcome)
    assert result.answers["verdict"].to_list()[1:] == ["no evidence", "not assessed"]
    notes = result.markers.set_index("feature")["note"]
    assert "only 2 of" in notes["math"] and "determine" in notes["clones"] and "same value" in notes["subclonal_driver"]
    outcome.loc[10:, "event"] = 0
    assert set(test_markers(cohort(rng), outcome).answers["verdict"]) == {"not assessed"}


@pytest.mark.parametrize("binary", [False, True])
def test_separation_gives_a_finite_ratio_and_a_finding(binary):
    rng = np.random.default_rng(7)
    blocks, outcome = cohort(rng), follow_up(rng, np.zeros(300))
    blocks["markers"]["subclonal_driver"] = ((outcome["event"] == 0) & (rng.random(300) < 0.4)) * 1.0
    result = test_markers(blocks, outcome["event"] if binary else outcome)
    row = result.markers.set_index("feature").loc["subclonal_driver"]
    assert 1e-4 < row["lower"] < row["upper"] < 0.5 and row["q"] < 0.001 and "separates" in row["note"]


def test_a_few_outliers_without_events_are_weak_evidence():
    """Six patients with no event, where four were expected: the exact two-sided p is about 0.04."""
    outcome = pd.DataFrame({"time": np.arange(1.0, 201), "event": [1, 0] * 100})
    ccf = pd.Series(1.0, outcome.index).mask(outcome.index.isin([131, 139, 145, 151, 159, 165]), 0.3)
    row = test_markers({"markers": ccf.to_frame("ccf:TP53")}, outcome).markers.iloc[0]
    assert "separates" in row["note"] and 0.02 < row["p"] < 0.08


def test_missing_covariates_lose_no_patient_and_copies_of_one_change_nothing():
    rng = np.random.default_rng(8)
    blocks, outcome = cohort(rng), follow_up(rng, np.zeros(300))
    blocks["clinical"].loc[:50, ["age", "site"]] = np.nan
    plain = test_markers(blocks, outcome).markers
    blocks["clinical"] = blocks["clinical"].assign(months=12 * blocks["clinical"]["age"], constant=1.0)
    assert set(plain["patients"]) == {300}
    np.testing.assert_allclose(test_markers(blocks, outcome).markers["ratio"], plain["ratio"], rtol=1e-5)


def test_named_and_per_driver_markers_are_families_of_their_own():
    rng = np.random.default_rng(9)
    blocks = cohort(rng)
    multi_hit = pd.Series(rng.integers(0, 2, 300)).where(blocks["drivers"]["A"] == 1)
    blocks["markers"] = blocks["markers"].assign(**{"multi_hit:A": multi_hit, "ccf:Z": np.nan})
    blocks["expression"] = pd.DataFrame({"MKI67": rng.normal(size=300), "ESR1": rng.normal(size=300)})
    outcome = follow_up(rng, 1.2 * multi_hit.fillna(0))
    result = test_markers(blocks, outcome, markers=["MKI67", "clones", "site"])
    markers = result.markers.set_index("feature", verify_integrity=True)
    assert markers.index[markers["question"] == "named"].to_list() == [
        "MKI67",
        "clones",
        "site: b vs a",
        "site: c vs a",
    ]
    assert markers.loc["multi_hit:A", ["question", "patients"]].to_list() == ["per_driver", multi_hit.count()]
    assert not {"ESR1", "ccf:Z"} & set(markers.index)
    assert result.further_answers.set_index("question")["verdict"]["per_driver"] == "associated"
    assert result.answers["verdict"][2] == "no evidence"
    groups = result.groups[result.groups["feature"] == "MKI67"]
    assert groups["group"].eq("high").to_list() == (blocks["expression"]["MKI67"].rank() > 150).to_list()
    with pytest.raises(InputError, match="nearest names are 'MKI67'"):
        test_markers(blocks, outcome, markers=["mki-67"])


def test_the_plain_comparison_credits_what_the_ladder_does_not(run, file):
    rng = np.random.default_rng(10)
    blocks = cohort(rng)
    outcome = follow_up(rng, blocks["markers"]["purity"] + blocks["mutations"]["arm:3p"])
    files = {name: file(table.rename_axis("patient")) for name, table in blocks.items()}
    out = run("test-markers", outcome=file(outcome.rename_axis("patient")), features=files)
    verdicts = {"drivers": "associated", "burden": "no evidence", "clonal_structure": "no evidence"}
    assert out.table("answers.tsv", "question")["verdict"].to_dict() == verdicts
    assert out.table("further_answers.tsv", "question")["verdict"]["evolution_vs_clinical"] == "associated"
    assert (out / "forest.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(20))
def test_odd_cohorts_get_finite_ratios_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    patients = rng.choice([3, 25, 60, 200])
    blocks, outcome = cohort(rng, patients), follow_up(rng, np.zeros(patients), rng.choice([0.1, 1, 50]))
    odd = [
        lambda column: column.where(rng.random(patients) < rng.choice([0, 0.1, 0.7])),
        lambda column: column.mask(column.index == 0, 1e9),
        lambda column: column > column.quantile(0.9),
        lambda column: column.round().astype(str),
        lambda column: 0 * column,
        lambda column: column,
    ]
    for table in blocks.values():
        for name in table.select_dtypes("number"):
            table[name] = odd[rng.integers(len(odd))](table[name])
    blocks = {name: table for name, table in blocks.items() if name == "clinical" or rng.random() < 0.8}
    outcome["time"] = np.ceil(outcome["time"] / rng.choice([1, 100]))
    outcome["stratum"] = rng.integers(rng.choice([1, 3, 40]), size=patients)
    if seed % 2:
        outcome = outcome.rename(columns={"event": "label"}).drop(columns="time")
    result = test_markers(blocks, outcome, markers=["site", "age"])
    tested = result.markers["p"].notna()
    ratios = result.markers.loc[tested, ["lower", "ratio", "upper"]].to_numpy(float)
    assert np.isfinite(ratios).all() and (np.diff(ratios) > 0).all()
    excludes_one = (result.markers["lower"] > 1) | (result.markers["upper"] < 1)
    assert excludes_one.eq(result.markers["p"] < 0.05).all()
    assert result.markers["note"][~tested].str.len().gt(0).all()
    assert (result.answers["reason"].ne("") == result.answers["verdict"].eq("not assessed")).all()
