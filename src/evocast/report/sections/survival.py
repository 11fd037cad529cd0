"""The models of fit-survival: their risk groups, ratios, coefficients and accuracy."""

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.report.contents import Part, section
from evocast.report.document import (
    Block,
    Picture,
    Table,
    Text,
    duration,
    heading,
    interval,
    listing,
    number,
    p_equals,
)
from evocast.report.figures.forest import forest_plot, forest_table
from evocast.report.figures.kaplan_meier import Comparison, kaplan_meier_plot, proportion_plot
from evocast.report.figures.style import BLUE, GREY, VERMILION
from evocast.report.names import (
    covariate_name,
    feature_label,
    feature_name,
    in_reading_order,
    set_label,
    set_name,
    with_groups,
)
from evocast.report.outcomes import (
    class_names,
    describe_curves,
    describe_proportions,
    outcome_of,
    time_unit,
)

_SET_LABELS = {ALL: "All features", CLINICAL: "Clinical covariates"}
_MOST_TERMS = 10
_UNSEEN = "Each patient's risk was predicted by a model that was not trained on them."


@section(Part.MODELS - 1)
def earlier_model(steps: Steps) -> list[Block]:
    if not (prior := steps.facts("fit-survival").get("prior_model")):
        return []
    text = (
        f"The prediction models started from an earlier model of {prior['patients']:,} other patients. Its genomic "
        f"coefficients were given a weight of {prior['weight']:.2f}, where 0 ignores them and 1 takes them at face "
        "value. The tests of association do not use it."
    )
    if unshared := [*prior["covariates_only_here"], *prior["covariates_only_there"]]:
        text += f" The two cohorts do not share these covariates: {listing(list(map(covariate_name, unshared)))}."
    return [Text(text, "notice")]


@section(Part.MODELS)
def concordance(performance: pd.DataFrame) -> list[Block]:
    performance = in_reading_order(performance)
    names = performance["feature_set"]
    labels, estimates = list(map(set_label, names)), performance[["c_index", "lower", "upper"]]
    figure = forest_plot(
        labels,
        estimates,
        [{ALL: VERMILION, CLINICAL: GREY}.get(name, BLUE) for name in names],
        "C-index on held-out patients",
        no_effect=0.5,
    )
    caption = (
        "Harrell's C-index of a model of each set of features, averaged over the cross-validation folds. The 95% "
        "confidence intervals allow for the overlap between training sets. A set used alone may be a proxy for others, "
        "such as drivers or purity, so its added value should be judged by the paired differences. Technical "
        "covariates are tumour purity, sequencing depth, gene panel and the number of regions."
    )
    table = forest_table(["Features", "C-index (95% CI)"], labels, estimates)
    return [heading("C-index by set of features"), Picture("c_index", figure, caption), table]


@section(Part.MODELS)
def curves(risk_groups: pd.DataFrame, steps: Steps, hazard_ratios: pd.DataFrame | None = None) -> list[Block]:
    comparisons = _comparisons(hazard_ratios, ["hazard_ratio", "lower", "upper", "log_rank_p"])
    figure = kaplan_meier_plot(_panels(risk_groups), time_unit(steps), comparisons)
    caption = f"{describe_curves(outcome_of(risk_groups), _risk_groups(steps))} {_UNSEEN} HR is the hazard ratio."
    return [heading("Risk groups"), Picture("kaplan_meier", figure, caption)]


@section(Part.MODELS)
def proportions(label_groups: pd.DataFrame, steps: Steps, odds_ratios: pd.DataFrame | None = None) -> list[Block]:
    figure = proportion_plot(_panels(label_groups), _comparisons(odds_ratios, ["odds_ratio", "lower", "upper", "p"]))
    caption = f"{describe_proportions(outcome_of(label_groups), _risk_groups(steps))} {_UNSEEN} OR is the odds ratio."
    return [heading("Risk groups"), Picture("risk_groups", figure, caption)]


def _risk_groups(steps: Steps) -> str:
    median = "the median risk of the training patients" if "predict" in steps else "the median predicted risk"
    return f"patients above and below {median}"


def _panels(groups: pd.DataFrame) -> dict[str, pd.DataFrame]:
    by_set = dict(list(groups.rename(columns={"risk_group": "group"}).groupby("feature_set")))
    return {_risk_from(name): by_set[name] for name in (CLINICAL, ALL) if name in by_set}


def _comparisons(ratios: pd.DataFrame | None, columns: list[str]) -> dict[str, Comparison]:
    """The tool's own estimates, which allow for the cross-validation, by the title of their panel."""
    if ratios is None:
        return {}
    rows = ratios[ratios["kind"] == "risk_group"]
    return {_risk_from(row["term"]): Comparison(row["contrast"], *row[columns]) for _, row in rows.iterrows()}


def _risk_from(feature_set: str) -> str:
    return f"Risk from {set_name(feature_set)}"


@section(Part.MODELS)
def hazards(hazard_ratios: pd.DataFrame, steps: Steps) -> list[Block]:
    ratios = _labelled(hazard_ratios)
    blocks = _ratios(ratios, "hazard", "Cox model", steps)
    if ratios["proportional_hazards_p"].isna().all():
        return blocks
    drifting = [
        f"{row.label.rpartition(', ')[0]} ({p_equals(row.proportional_hazards_p)})"
        for row in ratios.query("proportional_hazards_p < 0.05").itertuples()
    ]
    test = "A test of proportional hazards found no evidence that any ratio changes with time (all p ≥ 0.05)."
    if drifting:
        test = (
            "A test of proportional hazards suggests that these ratios change with time, "
            f"so they should be read as averages over follow-up: {'; '.join(drifting)}."
        )
    return [*blocks, Text(test)]


@section(Part.MODELS)
def odds(odds_ratios: pd.DataFrame, steps: Steps) -> list[Block]:
    return _ratios(_labelled(odds_ratios), "odds", "logistic regression", steps)


def _labelled(ratios: pd.DataFrame) -> pd.DataFrame:
    """The covariates and the two main risk scores, with a label for each."""
    ratios = ratios[(ratios["kind"] != "risk_group") | ratios["term"].isin(_SET_LABELS)]
    labels = [
        _risk_from(row.term) if row.kind == "risk_group" else feature_label(row.term, [row.term])
        for row in ratios.itertuples()
    ]
    return ratios.assign(label=labels + (", " + ratios["contrast"]))


def _ratios(ratios: pd.DataFrame, ratio_type: str, model: str, steps: Steps) -> list[Block]:
    estimates, title = ratios[[f"{ratio_type}_ratio", "lower", "upper"]], f"{ratio_type.title()} ratio"
    colours = [VERMILION if kind == "risk_group" else GREY for kind in ratios["kind"]]
    figure = forest_plot(list(ratios["label"]), estimates, colours, title, 1, "#.3g")
    caption = f"{title}s with 95% confidence intervals. A ratio above 1 indicates {class_names(steps).direction(2)}."
    if "fit-survival" in steps:
        caption += " The risk groups' intervals are widened to allow for the overlap between training sets."
    if len(covariates := ratios[ratios["kind"] == "covariate"]):
        caption += (
            f" The covariates are adjusted for each other in an unpenalised {model} of the "
            f"{covariates['patients'].iloc[0]:,.0f} patients with complete data. "
            "For a stage or grade, one unit is one level."
        )
    subject = "the risk groups and covariates" if len(covariates) else "the risk groups"
    table = forest_table(["Variable", f"{title} (95% CI)"], list(ratios["label"]), estimates, "#.3g")
    return [heading(f"{title}s of {subject}"), Picture(f"{ratio_type}_ratios", figure, caption), table]


@section(Part.MODELS + 1)
def accuracy(metrics: pd.DataFrame, steps: Steps) -> list[Block]:
    words = {"uno_c": "Uno's C-index up to", "auc": "AUC at", "integrated_brier": "Integrated Brier score up to"}
    shown = metrics[metrics["metric"].isin(words) & metrics["feature_set"].isin(_SET_LABELS)]
    rows = [
        [
            f"{words[metric]} {duration(time, time_unit(steps))}",
            *(interval(*row) for row in table[["value", "lower", "upper"]].to_numpy()),
        ]
        for (metric, time), table in shown.groupby(["metric", "time"], sort=False)
    ]
    text = (
        "The scores are cross-validated, with 95% confidence intervals. The AUC is the area under the time-dependent "
        "ROC curve; like the C-index, it is 0.5 by chance and 1 at best. A lower Brier score is better."
    )
    header = ["Score", *shown["feature_set"].drop_duplicates().map(_SET_LABELS)]
    return [heading("Accuracy over time"), Text(text), Table(header, rows)]


@section(Part.MODELS)
def terms(coefficients: pd.DataFrame, steps: Steps) -> list[Block]:
    genomic = coefficients[(coefficients["block"] != CLINICAL) & (coefficients["coefficient"].abs() >= 0.0005)]
    if genomic.empty:
        return [Text("In the model fitted to all patients, only the clinical covariates have non-zero coefficients.")]
    largest = genomic.loc[genomic["coefficient"].abs().nlargest(_MOST_TERMS).index]
    largest = with_groups(largest, steps.facts("fit-survival").get("evolutionary", ()))
    rows = [
        (f"{feature_label(row.feature)} {row.category}".strip(), row.group, number(row.coefficient, "+.3f"))
        for row in largest.itertuples()
    ]
    caption = (
        "The table gives the largest non-clinical coefficients of the model fitted to all patients, as penalised log "
        "ratios per standard deviation. They were selected by their size, so they are exploratory."
    )
    fit = steps.facts("fit-survival")
    # Of a gene's copy number, it is a loss that the prior takes as adverse.
    if priors := [feature_name(name).replace("copy number of", "loss of") for name in fit.get("priors", ())]:
        caption += f" The model's prior expected a small adverse effect of {listing(priors)}."
    if fit.get("prior_model"):
        caption += " The coefficients come partly from the earlier model that was given as a prior."
    return [heading("Largest coefficients"), Text(caption), Table(["Feature", "Group", "Coefficient"], rows)]
