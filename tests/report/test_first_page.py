"""The first page, and the figures of the outcome by marker."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from support import DATA
from support.reports import OUTCOME, html_text

from evocast.data.ladder import LISTED_MARKERS, QUESTIONS
from evocast.formats.results.reading import Steps
from evocast.report.figures.kaplan_meier import kaplan_meier_plot
from evocast.report.outcomes import ClassNames
from evocast.report.sections import markers as marker_sections
from evocast.report.sections.caveats import caveats


@pytest.fixture
def results(file):
    """Writes the tables of test-markers for a cohort in which MATH and multi-hit TP53 matter, and burden is unknown."""

    def write(ratio_type):
        answers = pd.DataFrame(
            [
                ("drivers", "no evidence", 0.4, "", ""),
                ("burden", "not assessed", None, "", "only 2 of the patients have a value"),
                ("clonal_structure", "associated", 0.004, "math", ""),
                ("per_driver", "associated", 0.002, "multi_hit:TP53", ""),
                ("evolution_vs_clinical", "associated", 0.03, "math", ""),
            ],
            columns=["question", "verdict", "p", "associated_markers", "reason"],
        ).assign(patients=60, events=30, detectable_ratio=1.62, adjusted_for="age|purity", ratio_type=ratio_type)
        rows = [
            (name, "clonal_structure", "per SD", 1.0) for name in LISTED_MARKERS["clonal_structure"] if name != "math"
        ]
        rows += [("math", "clonal_structure", "per SD", 1.5), ("multi_hit:TP53", "per_driver", "yes vs no", 0.5)]
        markers = pd.DataFrame(rows, columns=["feature", "question", "contrast", "ratio"])
        markers = markers.assign(lower=markers["ratio"] * 0.8, upper=markers["ratio"] / 0.8, patients=60, events=30)
        markers = markers.assign(associated=markers["ratio"] != 1, p=np.where(markers["ratio"] != 1, 0.001, 0.9))
        markers = markers.assign(q=markers["p"], rung="", note="", associated=markers["associated"].astype(int))
        markers = markers.assign(unadjusted_ratio=1.1, unadjusted_lower=1.0, unadjusted_upper=1.2)
        groups = pd.DataFrame({"feature": "math", "group": ["low", "high"] * 30, "cut": 31.5})
        outcome = {"label": [0, 1, 1] * 20} if ratio_type == "odds" else {"time": range(1, 61), "event": [0, 1, 1] * 20}
        groups = groups.assign(time=None, event=None, label=None).assign(**outcome)
        tables = {"answers": answers[:3], "further_answers": answers[3:], "markers": markers, "groups": groups}
        return {name: file(table) for name, table in tables.items()}

    return write


@pytest.mark.parametrize(("ratio_type", "figure"), [("hazard", "Number at risk"), ("odds", "20 of 30")])
def test_the_first_page_holds_the_answers_the_forest_plot_and_the_caveats(run, results, ratio_type, figure):
    note = "A note so long that the page has to be set in smaller type. " * 45
    pages = PdfReader(run("report", result=results(ratio_type), note=note) / "report.pdf").pages
    first, second = (" ".join(page.extract_text().split()) for page in pages[:2])
    for words in (
        f"Higher MATH score is associated with a worse outcome ({ratio_type} ratio 1.50 per SD, 95% CI 1.20 to 1.88)",
        "Multi-hit TP53 is associated with a better outcome",
        f"{ratio_type} ratio of 1.62 per SD",
        "only 2 of the patients have a value",
        "For comparison with published studies only",
        "Shannon diversity of clones",
        "For research only",
    ):
        assert words in first
    assert second.startswith("Outcome by marker") and "high: above 31.5" in second and figure in second


@pytest.mark.parametrize(
    ("known", "words"),
    [(0, "0 of 60 sequenced patients, so the tests are not adjusted"), (5, "only partly adjusted"), (55, None)],
)
def test_the_caveats_say_when_few_patients_have_a_purity(results, known, words):
    tables = {name: pd.read_csv(path, sep="\t") for name, path in results("hazard").items()}
    summary = {"counts": {"patients": {"out": 60}}, "details": {"patients_with": {"purity": known}}}
    steps = Steps({"evolution-markers": summary | {"parameters": {}, "warnings": []}})
    text = str(caveats.write(steps, tables["answers"], tables["markers"]))
    if words:
        assert words in text and "may reflect purity" in text
    else:
        assert "purity" not in text


def test_curves_do_not_show_the_effect_of_a_stratum():
    """Within each stratum the groups have the same times, but the high group is mostly in the worse stratum."""
    parts = [
        pd.DataFrame({"stratum": stratum, "group": group, "time": np.tile(times, copies), "event": 1})
        for stratum, times, sizes in (("worse", range(1, 11), (1, 4)), ("better", range(11, 21), (4, 1)))
        for group, copies in zip(("low", "high"), sizes, strict=True)
    ]

    def largest_gap(table):
        lines = kaplan_meier_plot({"Marker": table}, None).axes[0].get_legend_handles_labels()[0]
        return np.abs(lines[0].get_ydata() - lines[1].get_ydata()).max()

    assert largest_gap(pd.concat(parts, ignore_index=True)) < 0.002
    assert largest_gap(pd.concat(parts, ignore_index=True).drop(columns="stratum")) == pytest.approx(0.6)


def test_purity_and_arms_are_not_shown_as_evolution_whatever_table_held_them(run, file):
    coefficients = file("""
        block | feature | category | coefficient
        markers | purity |  | 0.4
        mutations | arm:3p |  | -0.3
        conservation | weighted_burden_subclonal |  | 0.2
        """)
    page = (run("report", result={"coefficients": coefficients}) / "report.html").read_text()
    for group, feature in (
        ("Technical covariates", "Tumour purity"),
        ("Drivers", "Copy number of 3p"),
        ("Clonal structure", "Conservation-weighted subclonal burden"),
    ):
        assert f"<td>{feature}</td><td>{group}</td>" in page


def test_the_first_page_names_only_the_adjustments_that_were_made():
    answers = pd.DataFrame({"question": QUESTIONS, "adjusted_for": ["age", "age", "age|mutation_burden"]})
    answers = answers.assign(verdict="no evidence", patients=60, events=30, ratio_type="hazard")
    text = marker_sections._design(answers, Steps(), ClassNames())
    assert "Every test is adjusted for age. The test of clonal structure is also adjusted for mutation burden" in text
    assert "drivers" not in text


def test_a_clinical_column_is_not_taken_for_a_feature_of_the_same_name(run, file):
    people = pd.read_csv(DATA / "clinical.tsv", sep="\t").rename(columns={"age": "height", "stage": "depth"})
    people.loc[0, "height"] = None
    clinical = run("import-clinical", clinical=file(people), covariates="height,depth", **OUTCOME)
    tumours = run("evolution-markers", mutations=DATA / "imported/mutations.maf")
    features = {"clinical": clinical / "features.tsv", "own": file(tumours.features[["math"]].reset_index())}
    study = {"outcome": clinical / "outcome.tsv", "features": features}
    steps = [clinical, run("test-markers", **study, markers="math,height"), run("fit-survival", **study, repeats=1)]
    outputs = [step / name for step in steps for name in ("summary.json", *step.summary["kinds"])]
    text = html_text(run("report", outputs=outputs) / "report.html")
    assert "adjusted for height and depth" in text and "height, per unit" in text
    assert "tree height" not in text.lower()
