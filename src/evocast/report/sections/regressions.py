"""The main markers beside the clinical covariates: how they are related, and ordinary regressions of both."""

from typing import Any

import pandas as pd

from evocast.data.ladder import NAMED
from evocast.multiple_testing import LEVEL
from evocast.report.contents import Part, section
from evocast.report.document import Block, Table, Text, heading, interval, listing, number, p_equals, p_value
from evocast.report.names import with_names

_MOST_PAIRS = 12  # rows of the table of correlations
_MOST_NAMED, _MOST_LISTED = 6, 2  # multivariable models


@section(Part.FINDINGS + 1)
def markers_and_covariates(relations: pd.DataFrame, markers: pd.DataFrame) -> list[Block]:
    known = relations.dropna(subset="correlation")
    if known.empty:
        return []
    text = (
        "The table gives Spearman's rank correlation of markers with clinical covariates. The q-values are corrected "
        "for the number of pairs."
    )
    if len(known) > _MOST_PAIRS:
        text += (
            f" The q-value is below 0.05 in {(known['q'] < LEVEL).sum() or 'none'} of {len(known):,} pairs. "
            f"The {_MOST_PAIRS} with the smallest p-values are shown, and relations.tsv has all."
        )
    labels = _labels(markers)
    rows = [
        [
            labels.get(pair.feature, pair.feature),
            f"{pair.covariate}, {pair.level}" if pair.level else pair.covariate,
            f"{pair.patients:,.0f}",
            number(pair.correlation, ".2f"),
            p_value(pair.q),
        ]
        for pair in known.nsmallest(_MOST_PAIRS, "p").sort_index().itertuples()
    ]
    header = ["Marker", "Covariate", "Patients", "Correlation", "q"]
    return [heading("Markers and clinical covariates"), Text(text), Table(header, rows)]


@section(Part.FINDINGS + 1)
def ordinary_regressions(regressions: pd.DataFrame, markers: pd.DataFrame, answers: pd.DataFrame) -> list[Block]:
    ratio_type, labels = answers["ratio_type"].iloc[0], _labels(markers)
    alone = {(row.term, row.contrast): row for row in regressions[regressions["model"] == "univariable"].itertuples()}
    models = dict(list(regressions[regressions["model"] != "univariable"].groupby("marker")))
    rows: list[list[str]] = []
    subheadings = []
    for feature in _featured(markers[markers["feature"].isin(models)]):
        model = models[feature]
        subheadings.append(len(rows))
        counts = f"{model['patients'].iloc[0]:,.0f} patients, {model['events'].iloc[0]:,.0f} events"
        rows.append([labels[feature], "", "", counts, ""])
        for term in model.itertuples():
            name = labels.get(term.term, term.term) if term.term == feature else term.term
            label = name if term.contrast in name else f"{name}, {term.contrast}"
            rows.append([f"\u2003{label}", *_cells(alone.get((term.term, term.contrast))), *_cells(term)])
    blocks: list[Block] = []
    if rows:
        text = (
            f"The table gives {ratio_type} ratios with Wald's 95% confidence intervals, for each variable alone and "
            "for one marker together with all the clinical covariates. Each model has the patients with complete data. "
            "The p-values are not corrected for multiple testing, and the models are not adjusted for other features "
            "of the tumour, so the verdicts rest on the table of markers. The file regressions.tsv has every model, "
            "with its number of patients."
        )
        if not markers["question"].eq(NAMED).any():
            text += " The markers shown here were picked for their small p-values."
        header = ["Variable", "Univariable", "p", "Multivariable", "p"]
        blocks += [Text(text), Table(header, rows, subheadings)]
    elif covariates := [term for (name, _), term in alone.items() if name not in labels]:
        text = (
            "No multivariable model is given, because too few patients with an event have a value for a main marker "
            f"and for every covariate. The table gives each covariate's own {ratio_type} ratio, with its 95% "
            "confidence interval."
        )
        rows = [[f"{term.term}, {term.contrast}", f"{term.patients:,.0f}", *_cells(term)] for term in covariates]
        blocks += [Text(text), Table(["Variable", "Patients", "Univariable", "p"], rows)]
    blocks += _proportional_hazards(regressions, markers)
    return [heading("Univariable and multivariable models"), *blocks] if blocks else []


def _featured(markers: pd.DataFrame) -> list[str]:
    """The user's own markers, or else the associated ones, or else the one with the smallest p-value."""
    if markers["question"].eq(NAMED).any():
        return list(markers["feature"][markers["question"] == NAMED][:_MOST_NAMED])
    count = min(max(markers["associated"].eq(1).sum(), 1), _MOST_LISTED)
    return list(markers.sort_values(["associated", "p"], ascending=[False, True])["feature"][:count])


def _proportional_hazards(regressions: pd.DataFrame, markers: pd.DataFrame) -> list[Block]:
    """Of each marker in its multivariable model, or alone if there are no covariates."""
    own = regressions["term"] == regressions["marker"]
    tested = regressions[own if own.any() else regressions["term"].isin(markers["feature"])]
    tested = tested.dropna(subset="proportional_hazards_p")
    if tested.empty:
        return []
    names = with_names(markers).drop_duplicates("feature").set_index("feature")["name"]
    drifting = [
        f"{names[row.term]} ({p_equals(row.proportional_hazards_p)})"
        for row in tested[tested["proportional_hazards_p"] < LEVEL].itertuples()
    ]
    which = "the marker" if len(tested) == 1 else f"each of the {len(tested)} main markers"
    text = f"Proportional hazards were tested for {which} with Schoenfeld residuals, without correction. "
    if drifting:
        return [Text(f"{text}The ratio may change with time, and is then an average, for {listing(drifting)}.")]
    return [Text(f"{text}No test suggests that a ratio changes with time (p ≥ 0.05).")]


def _labels(markers: pd.DataFrame) -> dict[str, str]:
    return with_names(markers).drop_duplicates("feature").set_index("feature")["label"].to_dict()


def _cells(term: Any) -> list[str]:
    if term is None or pd.isna(term.ratio):
        return ["not estimable", ""]
    close_to_one = term.upper / term.lower < 1.1  # as per year of age
    return [interval(term.ratio, term.lower, term.upper, form=".3f" if close_to_one else ".2f"), p_value(term.p)]
