import numpy as np
import pandas as pd
import pytest


def covariate(run, file, values, name="x"):
    table = pd.DataFrame({"patient": [f"P{n}" for n in range(len(values))], name: values})
    return run("import-clinical", clinical=file(table), covariates=name).features[name].tolist()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["Stage I", "stage IIA", "Stage IIB", "IIIC", "Stage X", "[Discrepancy]"], [1, 2, 2.25, 3.5, np.nan, np.nan]),
        (["G1", "Grade 3", "GX"], [1, 3, np.nan]),
        (["pT2a", "T3b", "TX", "Tis", "T1mi"], [2, 3.25, np.nan, 0, 1]),
        (["N0 (i+)", "N1mi", "N2b"], [0, 1, 2.25]),
        (["7.0", "9", "[Not Available]"], [7, 9, np.nan]),
    ],
)
def test_ordered_scales_become_numbers(run, file, values, expected):
    np.testing.assert_equal(covariate(run, file, values), expected)


def test_categories_stay_text_in_one_spelling(run, file):
    assert covariate(run, file, ["Male", "MALE", "Male", "female"]) == ["Male", "Male", "Male", "female"]


@pytest.mark.parametrize("values", [[61, 70, "old"], ["Stage I", "Stage II", "Stage III"] * 3 + ["Stgae II"]])
def test_a_stray_value_does_not_turn_a_scale_into_categories(refused, file, values):
    table = pd.DataFrame({"patient": range(len(values)), "x": values})
    assert f"{values[-1]!r} is not a" in refused("import-clinical", clinical=file(table), covariates="x")


@pytest.mark.parametrize(
    "name", ["tumor_status", "Vital Status", "days_to_death", "new_tumor_event_type", "psa_value", "PFI.time"]
)
def test_follow_up_columns_are_refused_unless_named(run, refused, file, name):
    path = file(pd.DataFrame({"patient": ["A", "B"], name: [1, 2]}))
    assert "recorded at follow-up" in refused("import-clinical", clinical=path, covariates=name)
    out = run("import-clinical", clinical=path, covariates=name, allow_follow_up=name)
    assert out.features[name].tolist() == [1, 2]


@pytest.mark.parametrize("name", ["days_to_birth", "birth_days_to", "er_status", "menopause_status", "dose"])
def test_baseline_columns_are_not_mistaken_for_follow_up(run, file, name):
    assert covariate(run, file, [1, 2], name) == [1, 2]


def test_every_lost_patient_is_counted(run, refused, file):
    path = file("""
        bcr_patient_barcode | months | dead | er
        TCGA-AA-0001 | 5 | yes | Positive
        TCGA-AA-0001 | 5 | yes | Positive
        TCGA-AA-0002 | 0 | no | positive
        TCGA-AA-0003 | #N/A | yes | Positive
        TCGA-AA-0004 | 9 | no | Negative
    """)
    out = run("import-clinical", clinical=path, time="months", event="dead", keep=["er=POSITIVE"])
    assert out.summary["counts"]["patients"] == dict(
        {"in": 5, "not_selected": 1, "repeated_row": 1, "no_outcome": 1, "no_follow_up_time": 1}, out=1
    )
    assert out.summary["details"]["time_unit"] == "months"
    flags = {"clinical": path, "time": "months", "event": "dead"}
    assert "'Positive'" in refused("import-clinical", **flags, keep=["er=pos"])
    assert "is the outcome" in refused("import-clinical", **flags, covariates="months")


def test_the_nice_group_is_named_for_what_it_lacks(run, refused, file):
    path = file(
        "patient | psa | Gleason | ct | psa_value\nA | 25 | 3+3 | cT1c | 0\nB | 4 | 3+4 | T2a | 0\nC | 4 | 6 | TX | 0"
    )
    flags = {"clinical": path, "gleason": "gleason", "t_stage": "ct"}
    found = run("import-clinical", **flags, psa="psa", covariates="psa").features
    np.testing.assert_equal(found.to_dict("list"), {"psa": [25, 4, 4], "nice_risk": [3, 2, np.nan]})
    np.testing.assert_equal(
        run("import-clinical", **flags).features.to_dict("list"), {"nice_risk_without_psa": [1, 2, np.nan]}
    )
    assert "recorded at follow-up" in refused("import-clinical", **flags, psa="psa_value")
    assert "a Gleason score from 2 to 10" in refused("import-clinical", **flags | {"gleason": "psa"})
    assert "needs both" in refused("import-clinical", clinical=path, gleason="gleason")


def test_a_stray_label_is_not_silently_a_good_outcome(run, refused, file):
    flags = {
        "clinical": file("patient | r\nA | CR\nB | RESISTANT\nC | RESISTENT"),
        "label": "r",
        "positive": "RESISTANT",
    }
    assert "'RESISTENT' is in neither" in refused("import-clinical", **flags)
    assert "line 4, column 'r': 'RESISTENT' is in neither" in refused("import-clinical", **flags, negative="CR")
    assert "no row has r = 'poor'" in refused("import-clinical", **flags | {"positive": "poor"})


def statuses(file, values, name="status"):
    table = pd.DataFrame({"patient": [f"P{n:02}" for n in range(len(values))], "days": 5, name: values})
    return {"clinical": file(table), "time": "days", "event": name}


def events(run, flags, **more):
    return run("import-clinical", **flags, **more).table("outcome.tsv")["event"].tolist()


@pytest.mark.parametrize("name", ["CNSR", "os_cens", "StillAlive", "survivor", "relapse_free", "no_relapse"])
def test_codes_under_the_name_of_a_good_state_must_be_named(run, refused, file, name):
    flags = statuses(file, [0, 1, 1], name)
    assert "1 may mean no event" in refused("import-clinical", **flags)
    assert events(run, flags, event_values="0") == [1, 0, 0]
    assert events(run, statuses(file, ["Dead", "Alive"], name)) == [1, 0]


@pytest.mark.parametrize("name", ["survival_status", "disease_free_survival_event", "EFSSTAT", "license"])
def test_ordinary_names_of_a_status(run, file, name):
    assert events(run, statuses(file, [0, 1], name)) == [0, 1]


@pytest.mark.parametrize(
    "values",
    [["Alive", "Alive with disease"], ["Alive", "Died in remission"], ["0:Dead", "1:Alive"], ["Dead", "Relapse"]],
)
def test_one_word_of_a_phrase_decides_nothing(refused, file, values):
    message = refused("import-clinical", **statuses(file, values))
    assert f"The values are {values[0]!r}, {values[1]!r}" in message


@pytest.mark.parametrize(
    ("named", "other"),
    [
        *(("Dead", other) for other in ("Deceased", "1", "Dead of disease", "Daed", "Passed away", "Relapse", "9")),
        ("Dead of disease", "Died of disease"),
        ("Dead of disease", "Dead"),
    ],
)
def test_what_may_be_an_event_is_not_censored_unless_the_user_says_so(run, refused, file, named, other):
    flags = statuses(file, [named, "Alive", other, "unknown"]) | {"event_values": named}
    assert f"{other!r} is in neither" in refused("import-clinical", **flags)
    assert events(run, flags, censored_values=f"Alive,{other}") == [1, 0, 0]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        (["Died of Disease", "Living", "Died of Other Causes"], "Died of Disease"),
        (["Dead, relapsed", "Alive, not relapsed", "Dead, not relapsed"], "Dead, relapsed"),
        (["Alive with relapse", "Alive, no relapse", "Dead, no relapse"], "Alive with relapse"),
        ([1, 0, 2], "1"),
        ([2, 1, 0], "2"),
    ],
)
def test_a_third_value_is_competing_or_censored_only_as_the_user_says(run, refused, file, values, named):
    flags = statuses(file, values) | {"event_values": named}
    assert "--competing-values" in refused("import-clinical", **flags)
    assert events(run, flags, censored_values=f"{values[1]},{values[2]}") == [1, 0, 0]
    table = run("import-clinical", **flags, competing_values=str(values[2])).table("outcome.tsv")
    assert (table["event"].tolist(), table["competing"].tolist()) == ([1, 0, 0], [0, 0, 1])


def test_a_label_that_could_not_be_evaluated_is_missing(run, file):
    path = file("patient | benefit\nA | NO\nB | YES\nC | NE")
    out = run("import-clinical", clinical=path, label="benefit", positive="no")
    assert out.table("outcome.tsv", "patient")["label"].to_dict() == {"A": 1, "B": 0}


def test_a_status_that_contradicts_the_times(run, refused, file):
    path = file("patient | died | seen | dead\nA | 30 | 9 | 1\nB |  | 90 | 0\nC | 70 | 41 | 0\nD | 0 | 12 | 0")
    flags = {"clinical": path, "time": "seen,died", "event": "dead"}
    out = run("import-clinical", **flags)
    assert out.table("outcome.tsv", "patient")["time"].to_dict() == {"A": 30, "B": 90, "D": 12}
    assert out.summary["counts"]["patients"]["conflicting_outcome"] == 1
    assert "'C'" in out.summary["warnings"][0]
    both = file("patient | a | b | dead\nA | 3 | 9 | 1\nB | 4 | 90 | 0\nC | 7 | 41 | 0")
    assert "filled for events alone" in refused("import-clinical", clinical=both, time="a,b", event="dead")


@pytest.mark.parametrize("first", [42000, 2011, 201103, 1_400_000_000])
@pytest.mark.parametrize("time", ["a,b", "b"])
def test_dates_written_as_numbers_are_no_durations(refused, file, first, time):
    table = pd.DataFrame({"patient": list("ABC"), "a": first, "b": first + np.arange(1, 4), "dead": [1, 0, 1]})
    assert "looks like a date" in refused("import-clinical", clinical=file(table), time=time, event="dead")


def test_dates_of_eight_digits(run, file):
    path = file("patient | a | b | dead\nA | 20191231 | 20200301 | 1")
    assert run("import-clinical", clinical=path, time="a,b", event="dead").table("outcome.tsv")["time"][0] == 61


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["34 mm", "7.5mm", "unknown"], [34, 7.5, np.nan]),
        (["5%", "0", "12,5 %"], [5, 0, 12.5]),
        (["9.1 g/dL", "13 g/dl"], [9.1, 13]),
        (["1 year", "60 years"], [1, 60]),
        (["0", "x", "2", "unk"], [0, np.nan, 2, np.nan]),
        (["<1%", "1-49%", ">=50%"], ["<1%", "1-49%", ">=50%"]),
        (["1 low", "2 high"], ["1 low", "2 high"]),
        (["1st", "2nd"], ["1st", "2nd"]),
        ([-1, 0, 1, 2], [-1, 0, 1, 2]),
        ([40, 99, 85], [40, 99, 85]),
        ([6, 7, 9, 9, 9], [6, 7, 9, 9, 9]),
    ],
)
def test_measures_are_numbers_whatever_their_unit(run, file, values, expected):
    np.testing.assert_equal(covariate(run, file, values), expected)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["34 mm", "12 mm", "2 cm"], "same unit"),
        (["5%", "9%", "0.2"], "same unit"),
        (["5%", "9%", "<1%"], "not a number"),
        ([61, 70, 999], "code for a missing"),
        ([61, 70, -1], "code for a missing"),
        ([0.5, -2, -99], "code for a missing"),
        ([0, 1, 1, 9], "code for a missing"),
        ([150, 620, 999, 999, 999], "code for a missing"),
    ],
)
def test_mixed_units_and_codes_for_missing_values_are_refused(refused, file, values, cause):
    table = pd.DataFrame({"patient": range(len(values)), "x": values})
    message = refused("import-clinical", clinical=file(table), covariates="x")
    assert cause in message and str(values[-1]) in message


def test_names_that_hold_commas_and_equals_signs(run, file):
    path = file("patient | sex (M=1, F=0) | age, years | ldh\nA | 1 | 60 | 3\nB | 0 | 70 | 4")
    out = run("import-clinical", clinical=path, covariates="age, years,sex (M=1, F=0),ldh", keep=["sex (M=1, F=0)=0"])
    assert out.features.to_dict("index") == {"B": {"age, years": 70, "sex (M=1, F=0)": 0, "ldh": 4}}


def test_an_unusual_patient_column_is_found_or_suggested(run, refused, file):
    path = file("SiteID | TrialID | age\ns1 | t7 | 60\ns1 | t8 | 70")
    assert run("import-clinical", clinical=path, covariates="age").features["age"].to_dict() == {"t7": 60, "t8": 70}
    for text, likely in (
        ("LabID | TrialID | age\na | t7 | 60", "'LabID', 'TrialID'"),
        ("RowID | age\n1 | 60", "'RowID'"),
    ):
        assert f"--patient-column; likely: {likely}" in refused(
            "import-clinical", clinical=file(text), covariates="age"
        )


def test_a_covariate_that_restates_the_outcome_is_refused(run, refused, file):
    days = np.random.default_rng(0).integers(30, 2000, 40)
    table = pd.DataFrame({"patient": range(40), "days": days, "dead": [0, 1] * 20, "m": (days / 30.4).round(1)})
    flags = {"clinical": file(table), "time": "days", "event": "dead", "covariates": "m"}
    assert "'m' follows the time" in refused("import-clinical", **flags)
    assert len(run("import-clinical", **flags, allow_follow_up="m").features) == 40


def test_a_row_of_totals_is_no_patient(refused, file):
    path = file("patient | age\nA | 60\nB | 70\nTotal | 130")
    assert "'Total' is a summary" in refused("import-clinical", clinical=path, covariates="age")


def test_a_study_gives_the_values_of_primary_tumours_or_else_of_unknown_types(run, file, tmp_path):
    (tmp_path / "study").mkdir()
    file("PATIENT_ID | AGE\nA | 60\nB | 70", "study/data_clinical_patient.txt")
    samples = """
        PATIENT_ID | SAMPLE_ID | SAMPLE_TYPE | SIZE
        A | a1 | Primary | 1
        A | a2 | Unspecified | 2
        B | b1 | Frozen block | 3
        B | b2 | Metastasis | 4
    """
    file(samples, "study/data_clinical_sample.txt")
    assert run("import-clinical", study=tmp_path / "study", covariates="SIZE").features["SIZE"].tolist() == [1, 3]


def outcome_of(run, path, **flags):
    out = run("import-clinical", clinical=path, **flags)
    return out.table("outcome.tsv", "patient"), out.table("left_out.tsv", "patient")["reason"].to_dict()


@pytest.mark.parametrize("values", [[1, 0, 2], ["Relapse", "Alive", "Dead"]])
def test_known_words_need_only_the_competing_value(run, refused, file, values):
    flags = statuses(file, values)
    assert "--competing-values" in refused("import-clinical", **flags)
    table = run("import-clinical", **flags, competing_values=str(values[2])).table("outcome.tsv")
    assert (table["event"].tolist(), table["competing"].tolist()) == ([1, 0, 0], [0, 0, 1])
    assert "only one" in refused(
        "import-clinical", **flags, competing_values=str(values[0]), event_values=str(values[0])
    )


def test_death_is_not_censored_in_silence_even_if_nobody_is_alive(refused, file):
    assert "competing" in refused("import-clinical", **statuses(file, ["Relapse", "Dead"]), event_values="Relapse")


def test_a_competing_event_with_a_status_of_its_own(run, refused, file):
    table = pd.DataFrame({"patient": range(24), "years": 2, "aml": [1, 1, 0, 0] * 6, "dead": [1, 0] * 12}, dtype=object)
    flags = {"time": "years", "event": "aml", "competing_event": "dead"}
    outcome, left_out = outcome_of(
        run, file(table.assign(dead=table["dead"][:20].reindex(range(24), fill_value=""))), **flags
    )
    assert outcome.sort_index()[["event", "competing"]].to_numpy().tolist().count([0, 1]) == 5
    assert (outcome["event"].sum(), list(left_out.values())) == (10, ["no_outcome"] * 4)
    unrecorded_after_event = table.assign(dead=table["dead"].mask(table["aml"] == 1, ""))
    assert outcome_of(run, file(unrecorded_after_event), **flags)[0]["event"].sum() == 12
    blank_for_the_living = table.assign(dead=table["dead"].mask(table["dead"] == 0, ""))
    assert "write 0 there" in refused("import-clinical", clinical=file(blank_for_the_living), **flags)


def test_every_kind_of_entry_is_used_or_counted(run, refused, file):
    path = file("""
        patient | os_months | dead | sequenced_years | age
        A | 30 | 1 | 1 | 50
        B | 30 | 0 | -0.1 | 60
        C | 24 | 1 | 2 | 70
        D | 30 | 0 | NA | 80
    """)
    flags = {"time": "os_months", "event": "dead"}
    outcome, left_out = outcome_of(run, path, **flags, entry="sequenced_years")
    assert outcome["entry"].to_dict() == {"A": 12, "B": 0}
    assert left_out == {"C": "entered_after_follow_up", "D": "no_entry_time"}
    assert "same unit" in refused("import-clinical", clinical=path, **flags, entry="age")
    assert "delayed entry" in refused("import-clinical", clinical=path, **flags, entry="sequenced_years", horizon=9)


def test_entry_as_a_date(run, refused, file):
    path = file("patient | dx | biopsy | seen | t | dead\nA | 2020-01-01 | 2020-01-31 | 2020-12-31 | 9 | 1")
    flags = {"start": "dx", "time": "seen", "entry": "biopsy", "event": "dead"}
    assert outcome_of(run, path, **flags)[0].loc["A", ["entry", "time", "time_unit"]].tolist() == [30, 365, "days"]
    in_years = outcome_of(run, path, **flags, time_unit="years")[0].loc["A", ["entry", "time"]]
    assert in_years.tolist() == pytest.approx([30 / 365.25, 365 / 365.25])
    assert "holds dates" in refused("import-clinical", clinical=path, time="t", event="dead", entry="biopsy")


SELECTABLE = """
    patient | age | stage | pdl1 | seen
    A | 59 | Stage I | <1% | 2014-06-01
    B | 60 | Stage IIB | >=50% | 2015-01-01
    C | 71 | Stage III | 1-49% | 2016-06-01
    D | NA | Stage X | unknown | NA
"""


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        *[(["age<60"], "A"), (["age <= 60"], "AB"), (["age>60"], "C"), (["age≥60", "age<70"], "B")],
        *[(["age!=60"], "AC"), (["age==60.0"], "B"), (["stage<=II"], "AB"), (["stage>IIA"], "BC")],
        *[(["pdl1=<1%", "PDL1=>=50%"], "AB"), (["pdl1!=<1%"], "BC"), (["seen>=2015-01-01"], "BC")],
    ],
)
def test_rules_select_patients_and_count_those_without_a_value(run, file, rules, kept):
    out = run("import-clinical", clinical=file(SELECTABLE), covariates="pdl1", keep=rules)
    counts = out.summary["counts"]["patients"]
    assert "".join(out.features.index) == kept
    assert (counts["not_selected"], counts["no_value_to_select_by"]) == (3 - len(kept), 1)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("age", "quotation"), ("age<old", "not a number"), ("pdl1>5", "no order"), ("age<18", "no patient meets")],
)
def test_rules_that_cannot_be_applied(refused, file, rule, cause):
    assert cause in refused("import-clinical", clinical=file(SELECTABLE), covariates="age", keep=[rule])


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("patient | dead | FollowUpYrs | a | b | c", "years"),
        ("#Patient | Status | Survival (Months) | a | b | c\nPATIENT_ID | dead | OS | a | b | c", "months"),
        ("patient | dead | OS.time | DSS.time | DFI.time | PFI.time", "days"),
        ("patient | dead | OS.time | a | b | c", None),
        ("patient | dead | os_5year | a | b | c", None),
    ],
)
def test_the_unit_of_time_comes_from_words_and_never_from_numbers(run, file, header, unit):
    name = header.splitlines()[-1].split(" | ")[2]
    outcome = outcome_of(run, file(f"{header}\nA | 1 | 1500 | 1 | 1 | 1"), time=name, event="dead")[0]
    assert outcome.iloc[0, 2:].to_dict() == ({"time_unit": unit} if unit else {"time_column": name})


def test_all_wrong_names_come_at_once_with_the_likely_ones_first(refused, file):
    path = file("patient | vital_status | OS | OS.time | age_at_diagnosis | sex\nA | Dead | 1 | 5 | 60 | F")
    for wrong in ("OSS", "OS_status", "OS.event", "SO"):
        assert "error: Did you mean 'OS'? " in refused("import-clinical", clinical=path, time="OS.time", event=wrong)
    flags = {"time": "OS.tme", "event": "OS", "covariates": "age", "strata": "centre", "keep": ["sxe=F"]}
    message = refused("import-clinical", clinical=path, **flags)
    assert "Did you mean 'OS.time' for 'OS.tme', 'age_at_diagnosis' for 'age', 'sex' for 'sxe'? " in message
    assert "no column named 'OS.tme' or 'age' or 'sxe' or 'centre'" in message


@pytest.mark.parametrize(
    ("values", "names"),
    [(["PD", "CR", "PR"], ["PD", "CR or PR", "CR or PR"]), ([1, 0, 0], ["r = 1", "r = 0", "r = 0"])],
)
def test_labelled_groups_keep_their_own_names(run, file, values, names):
    path = file(pd.DataFrame({"patient": list("ABC"), "r": values}))
    assert outcome_of(run, path, label="r", positive=str(values[0]))[0]["label_name"].tolist() == names
