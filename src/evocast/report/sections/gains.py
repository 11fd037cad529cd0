"""What each group of features adds to prediction, for a time to event or a binary outcome alike."""

import pandas as pd

from evocast.data.ladder import BURDEN, CLONAL_STRUCTURE, DRIVERS, EVOLUTION
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import Block, Table, Text, heading, interval
from evocast.report.names import capitalised, set_label
from evocast.report.outcomes import class_names

PLAIN = "evolution_vs_clinical"
_ALL = "all_features"
_SUBJECTS = {
    CLONAL_STRUCTURE: "clonal structure",
    BURDEN: "burden",
    DRIVERS: "drivers",
    "evolution": "burden and clonal structure together",  # in the tables of earlier versions
    PLAIN: "burden and clonal structure together, not adjusted for drivers or technical covariates",
    _ALL: "all features",
}


def either_gains(gains: pd.DataFrame | None, label_gains: pd.DataFrame | None) -> pd.DataFrame:
    """A survival model's gains or a classifier's, with the name of their `measure`."""
    if gains is not None:
        table = gains.assign(measure="C-index")
    elif label_gains is not None:
        table = label_gains.assign(measure="AUROC")
    else:
        return pd.DataFrame(columns=["comparison"])
    # A classifier compares all features with further clinical baselines, each under a name of its own.
    table["comparison"] = table["comparison"].where(table["comparison"].isin(_SUBJECTS), _ALL)
    if table["comparison"].isin(EVOLUTION).any():  # burden and clonal structure are reported apart
        table = table[table["comparison"] != "evolution"]
    return table


@section(Part.ANSWERS)
def survival_answers(
    performance: pd.DataFrame, gains: pd.DataFrame | None = None, answers: pd.DataFrame | None = None
) -> list[Block]:
    if answers is not None:  # the tests answer the questions, and these gains are their effect sizes
        return []
    return [*_answers(either_gains(gains, None), performance, "c_index"), _survival_accuracy(performance)]


@section(Part.ANSWERS)
def classifier_answers(
    label_performance: pd.DataFrame,
    steps: Steps,
    label_gains: pd.DataFrame | None = None,
    answers: pd.DataFrame | None = None,
) -> list[Block]:
    if answers is not None:
        return []
    boxes = _answers(either_gains(None, label_gains), label_performance, "auroc")
    return [*boxes, _classifier_accuracy(label_performance, steps)]


@section(Part.MODELS - 1)
def survival_ladder(performance: pd.DataFrame, gains: pd.DataFrame, answers: pd.DataFrame) -> list[Block]:
    return _ladder(_survival_accuracy(performance), either_gains(gains, None), performance, "c_index", answers)


@section(Part.MODELS - 1)
def classifier_ladder(
    label_performance: pd.DataFrame, label_gains: pd.DataFrame, answers: pd.DataFrame, steps: Steps
) -> list[Block]:
    gains = either_gains(None, label_gains)
    return _ladder(_classifier_accuracy(label_performance, steps), gains, label_performance, "auroc", answers)


def _answers(gains: pd.DataFrame, performance: pd.DataFrame, column: str) -> list[Block]:
    scores = performance.set_index("feature_set")[column]
    on_evolution = gains["comparison"].isin([*EVOLUTION, "evolution"]).any()
    blocks: list[Block] = []
    for comparison, subject in _SUBJECTS.items():
        rows = gains[gains["comparison"] == comparison]
        if rows.empty or comparison == PLAIN or (comparison == DRIVERS and not on_evolution):
            continue
        # With several baselines, the answer is yes only if all of them are beaten.
        unbeaten = rows[rows["verdict"] != verdicts.GAIN]
        gain = next((unbeaten if len(unbeaten) else rows).sort_values("gain").itertuples())
        more = f"This is the least favourable comparison with {len(rows)} clinical models." if len(rows) > 1 else ""
        if comparison == _ALL and on_evolution:
            more += " This comparison does not separate tumour evolution from the other features."
        question = f"Does adding {subject} improve prediction {verdicts.beyond(gain.baseline)}?"
        blocks.append(verdicts.gain_answer(question, gain, scores.get(gain.feature_set), more.strip()))
    return blocks


def _ladder(
    accuracy: Text, gains: pd.DataFrame, performance: pd.DataFrame, column: str, answers: pd.DataFrame
) -> list[Block]:
    scores, measure = performance.set_index("feature_set")[column], gains["measure"].iloc[0]
    unanswered = set(answers["question"][answers["verdict"] == verdicts.NOT_ASSESSED])
    rows = []
    order = [DRIVERS, *EVOLUTION, "evolution", _ALL, PLAIN]
    for gain in gains.sort_values("comparison", key=lambda names: names.map(order.index), kind="stable").itertuples():
        cells = ["", "Not assessed"]
        if gain.verdict != verdicts.NOT_ASSESSED and gain.comparison not in unanswered:
            after = scores[gain.feature_set]
            cells = [f"{after - gain.gain:.3f} → {after:.3f}", verdicts.change(gain)]
        rows.append([capitalised(_SUBJECTS[gain.comparison]), set_label(gain.baseline), *cells])
    text = (
        "Each row compares two models on the same cross-validation folds. A change is the size of an effect on "
        "prediction, and not a test of association: a marker can be clearly associated and add little to prediction."
    )
    header = ["Features added", "Baseline model", measure, "Change (95% CI)"]
    return [heading("What each group of features adds to prediction"), accuracy, Text(text), Table(header, rows)]


def _survival_accuracy(performance: pd.DataFrame) -> Text:
    best = performance.set_index("feature_set").loc[ALL]
    return Text(
        f"Among {best['patients']:,.0f} patients with {best['events']:,.0f} events, the model with all features has a "
        f"C-index of {interval(best['c_index'], best['lower'], best['upper'])} on patients it was not trained on. "
        "The C-index is how often it ranks two patients correctly: 0.5 is chance and 1 is perfect. "
        "Ranges are 95% confidence intervals."
    )


def _classifier_accuracy(performance: pd.DataFrame, steps: Steps) -> Text:
    best = performance.set_index("feature_set").loc[ALL]
    accuracy = interval(best["balanced_accuracy"], best["balanced_accuracy_lower"], best["balanced_accuracy_upper"])
    return Text(
        f"Among {best['patients']:,.0f} patients, {best['positives']:,.0f} of them {class_names(steps).having_poor}, "
        f"the model with all features has an AUROC of {interval(best['auroc'], best['lower'], best['upper'])} and a "
        f"balanced accuracy of {accuracy} on patients it was not trained on. The AUROC (area under the ROC curve) is "
        "how often the model correctly ranks two patients from different groups. For both measures, 0.5 is chance and "
        "1 is perfect. Ranges are 95% confidence intervals."
    )
