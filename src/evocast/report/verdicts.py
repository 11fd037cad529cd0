"""The wording of every verdict. The tools decide, and their tables hold the decision; this module puts it in words.

Whether features are associated with the outcome is a test's to say. A gain in prediction is the size of the effect.
"""

from typing import Any

import pandas as pd

from evocast.data.ladder import NAMED
from evocast.models.intervals import GAIN, INCONCLUSIVE, NO_USEFUL_GAIN, NOT_ASSESSED
from evocast.models.recurrence.groups import NO_SIGNAL, SIGNAL
from evocast.report.document import Answer, interval, listing, p_equals
from evocast.report.names import PER_SD, capitalised, set_name
from evocast.report.outcomes import ClassNames

ASSOCIATED = "associated"
_GAINS = {
    GAIN: "Yes: a gain.",
    NO_USEFUL_GAIN: "No useful gain.",
    INCONCLUSIVE: "Inconclusive.",
    NOT_ASSESSED: "Not assessed.",
}
_SIGNALS = {SIGNAL: "Yes: better than chance.", NO_SIGNAL: "No useful signal.", INCONCLUSIVE: "Inconclusive."}
_NEAR_CHANCE = 0.55  # a C-index or AUROC below this is of no use
_USEFUL_SIGNAL = 0.6  # no verdict of "no signal" stands unless the interval excludes this
_MOST_WITH_RATIOS, _MOST_NAMED = 2, 7


def association_answer(
    question: str, answer: Any, markers: pd.DataFrame, names: ClassNames, gain: Any = None
) -> Answer:
    """The box for one joint test.

    Parameters
    ----------
    answer : the test's row of answers.tsv or further_answers.tsv.
    markers : markers.tsv, with the `name` of each marker in words.
    names : what to call the groups of a binary outcome.
    gain : the matching row of a table of gains, with the name of its `measure`, if there is one.
    """
    if answer.verdict == NOT_ASSESSED:
        return Answer(question, "Not assessed.", f"The data cannot answer this question: {answer.reason}.")
    associated = answer.verdict == ASSOCIATED
    if associated:
        own = markers[markers["question"].isin([answer.question, NAMED])]
        text = _findings(own[own["feature"].isin(answer.associated_markers.split("|"))], answer.ratio_type, names)
    else:
        text = _detectable(answer)
        named = markers[(markers["question"] == NAMED) & (markers["associated"] == 1)]
        if named["rung"].eq(answer.question).any():
            text += (
                " This test covers the whole group of markers, so it is stricter than that of the prespecified ones."
            )
    if gain is not None and gain.verdict != NOT_ASSESSED:
        text += f" {_effect_size(gain, associated)}"
    return Answer(question, f"{answer.verdict.capitalize()} ({p_equals(answer.p)}).", text)


def plain_comparison(answer: Any, gain: Any = None) -> str:
    """Evolution against the clinical covariates alone, in words that cannot be taken for the adjusted answer."""
    text = (
        "For comparison with published studies only: adjusted for clinical covariates alone, burden and clonal "
        f"structure together give {p_equals(answer.p)}"
    )
    if gain is not None and gain.verdict != NOT_ASSESSED:
        text += f" and change the {gain.measure} by {change(gain)}"
    return f"{text}. This is not the answer above, as drivers, purity or depth could account for it."


def _findings(markers: pd.DataFrame, ratio_type: str, names: ClassNames) -> str:
    """Every marker's direction, with the adjusted ratios of the few that have the smallest p-values."""
    markers = markers.sort_values("p", kind="stable")
    sentences = []
    for marker in markers[:_MOST_WITH_RATIOS].itertuples():
        scale = " per SD" if marker.contrast == PER_SD else ""
        size = f"{ratio_type} ratio {marker.ratio:.2f}{scale}, 95% CI {marker.lower:.2f} to {marker.upper:.2f}"
        if marker.lower < 1 < marker.upper:  # as when a marker separates the outcomes
            size = f"its {ratio_type} ratio cannot be estimated reliably"
        sentences.append(f"{_subject(marker, first=True)} is associated with {names.direction(marker.ratio)} ({size}).")
    others = markers[_MOST_WITH_RATIOS:_MOST_NAMED]
    for direction, own in others.groupby(others["ratio"].map(names.direction), sort=False):
        subjects = listing([_subject(marker, first=place == 0) for place, marker in enumerate(own.itertuples())])
        sentences.append(f"{subjects} {'is' if len(own) == 1 else 'are'} associated with {direction}.")
    if len(markers) > _MOST_NAMED:
        sentences.append(f"In all, {len(markers):,} markers are associated; markers.tsv lists them.")
    return " ".join(sentences)


def _subject(marker: Any, first: bool = False) -> str:
    """What the ratio is for. `first` in a sentence, it takes a capital unless it is a name of the user's."""
    subject = f"higher {marker.name}" if marker.contrast == PER_SD else marker.name
    return capitalised(subject) if first and subject != marker.feature else subject


def _detectable(answer: Any) -> str:
    article = "an" if answer.ratio_type == "odds" else "a"
    size = f"{answer.patients:,.0f} patients" if answer.ratio_type == "odds" else f"{answer.events:,.0f} events"
    return (
        f"With {size}, the test had "
        f"80% power to detect {article} {answer.ratio_type} ratio of {answer.detectable_ratio:.2f} per SD in a typical "
        "marker; a smaller effect could have been missed."
    )


def _effect_size(gain: Any, associated: bool) -> str:
    if gain.lower == gain.upper == 0:
        return f"The penalised prediction model gave these features no weight, so its {gain.measure} did not change."
    text = f"Adding these features to the model changes its {gain.measure} by {change(gain)}"
    if gain.lower > 0 and not associated:
        return f"{text}. The model also uses features that were not tested, so that rise is only exploratory."
    if gain.lower <= 0 and associated:
        return f"{text}, so better prediction for individual patients is not established."
    return f"{text}."


def change(gain: Any) -> str:
    return interval(gain.gain, gain.lower, gain.upper, form="+.3f")


def beyond(baseline: str) -> str:
    """How a question ends, given the feature set that a model is compared with."""
    return f"beyond {set_name(baseline)}"


def gain_answer(question: str, gain: Any, after: float, more: str = "") -> Answer:
    """The box for a question about prediction.

    Parameters
    ----------
    gain : a row of a table of gains, with the name of its `measure`.
    after : that measure for the larger model.
    more : further sentences.
    """
    if gain.verdict == NOT_ASSESSED:
        return Answer(question, _GAINS[NOT_ASSESSED], "Fewer than half of the patients have these features.")
    text = f"The {gain.measure} goes from {after - gain.gain:.3f} to {after:.3f}, a change of {change(gain)}."
    useful = f"a useful gain ({gain.useful_gain:g} or more)" if hasattr(gain, "useful_gain") else "a useful gain"
    if gain.verdict == NO_USEFUL_GAIN:
        text += f" The interval rules out {useful} for this model."
    elif gain.verdict == INCONCLUSIVE and gain.upper < 0:
        text += " The model did worse with these features, which suggests overfitting. Another might gain from them."
    elif gain.verdict == INCONCLUSIVE:
        if gain.upper >= getattr(gain, "useful_gain", 0):
            text += f" The data neither establish nor rule out {useful}."
        else:
            text += (
                " This model gained little from the features, but that does not show that they carry no information."
            )
        if gain.smallest_visible_gain > max(gain.gain, 0):
            text += f" The minimum detectable gain in this cohort is about {gain.smallest_visible_gain:.3f}."
    return Answer(question, _GAINS[gain.verdict], f"{text} {more}".strip())


def signal_in(lower: float, upper: float) -> str:
    """The verdict on the interval of a C-index or an AUROC in new patients."""
    if lower > 0.5:
        return SIGNAL
    return NO_SIGNAL if upper < _NEAR_CHANCE else INCONCLUSIVE


def signal_answer(question: str, verdict: str, upper: float, text: str) -> Answer:
    """The box for whether a model beats chance. `upper` is the upper limit of its C-index or AUROC."""
    if verdict == NO_SIGNAL and upper >= _USEFUL_SIGNAL:  # earlier versions had no verdict between the two
        verdict = INCONCLUSIVE
    if verdict == INCONCLUSIVE:
        text += " The data neither establish nor rule out a useful signal."
    return Answer(question, _SIGNALS[verdict], text)


def helps(lower: float, upper: float) -> str:
    """For the interval of a difference from a control."""
    if lower > 0:
        return _GAINS[GAIN]
    return _GAINS[NO_USEFUL_GAIN if upper < 0 else INCONCLUSIVE]


def shown(found: bool) -> str:
    """For a test that can show an effect, but cannot rule one out."""
    return "Associated." if found else "No evidence."


def agreement(share: float) -> str:
    return "Mostly." if share >= 0.8 else "Only in part." if share >= 0.5 else "Mostly not."
