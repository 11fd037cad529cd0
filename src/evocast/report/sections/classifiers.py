"""Classifiers of a binary outcome: what they add, their accuracy, and the features that they select."""

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import (
    Answer,
    Block,
    Picture,
    Table,
    Text,
    headed,
    heading,
    interval,
    number,
    p_equals,
    p_value,
)
from evocast.report.figures.classifiers import curves_plot, size_plot, weights_plot
from evocast.report.figures.features import frequency_plot
from evocast.report.figures.forest import forest_plot, forest_table
from evocast.report.figures.style import BLUE, GREY, shortened
from evocast.report.names import in_reading_order, set_label, with_groups
from evocast.report.outcomes import class_names

_SHOWN, _SHOWN_ROWS, _MOST_SETS = 25, 10, 6
_VARIANTS = {
    "composite": "Conservation and statistics",
    "evolutionary": "Conservation alone",
    "statistical": "Statistics alone",
    "none": "No weights",
    "shuffled": "Shuffled conservation and statistics",
    "filter": "Three-rule filter",
    "top-n": "Smallest p-values",
    "mrmr": "Minimum redundancy (mRMR)",
}
_GENE_GROUPS = {
    "all": "All",
    "weighted": "Selected with weights",
    "unweighted": "Selected without weights",
    "unweighted only": "Selected only without weights",
}
_ACCURACY = ["balanced_accuracy", "balanced_accuracy_lower", "balanced_accuracy_upper"]


def _main_sets(table: pd.DataFrame) -> pd.DataFrame:
    """Of more sets of features than a legend can hold, the clinical covariates and all features."""
    if table["feature_set"].nunique() <= _MOST_SETS:
        return table
    return table[table["feature_set"].isin([CLINICAL, ALL])]


@section(Part.ANSWERS + 1)
def conservation_answer(variants: pd.DataFrame) -> list[Block]:
    whole = variants.query("size == 0").set_index("variant")
    if "shuffled" not in whole.index:
        return []
    gain, upper, lower = 0.0 - whole.loc["shuffled", ["difference", "difference_lower", "difference_upper"]]
    text = (
        f"The AUROC is {whole.loc['shuffled', 'auroc']:.3f} when the evolutionary rates are shuffled between genes, "
        f"and {whole.loc['composite', 'auroc']:.3f} with the real rates, a change of "
        f"{interval(gain, lower, upper, form='+.3f')}. Only this difference can be attributed to conservation."
    )
    if upper < 0:
        text += " Here the shuffled rates did better."
    return [Answer("Does conservation help to select the features?", verdicts.helps(lower, upper), text)]


@section(Part.MODELS)
def accuracy(label_performance: pd.DataFrame, label_gains: pd.DataFrame | None = None) -> list[Block]:
    scores = in_reading_order(label_performance)
    names, estimates = list(map(set_label, scores["feature_set"])), scores[["auroc", "lower", "upper"]]
    colours = [BLUE if name == ALL else GREY for name in scores["feature_set"]]
    figure = forest_plot(names, estimates, colours, "AUROC", 0.5)
    caption = (
        "The AUROC of a model of each set of features, averaged over the cross-validation folds, with its 95% "
        "confidence interval. A set used alone may be a proxy for others."
    )
    if scores["feature_set"].eq("clinical (logistic)").any():
        caption += " The clinical covariates are also given to a plain logistic regression, which may suit them better."
    gains = pd.DataFrame(columns=["feature_set"]) if label_gains is None else label_gains
    over = {
        row.baseline: interval(row.gain, row.lower, row.upper, form="+.3f")
        for row in gains[gains["feature_set"] == ALL].itertuples()
    }
    rows = [
        (
            set_label(row["feature_set"]),
            interval(*row[_ACCURACY]),
            f"{row['average_precision']:.3f}",
            over.get(row["feature_set"], ""),
        )
        for _, row in _main_sets(scores).iterrows()
    ]
    return [
        heading("Accuracy by feature set"),
        Picture("auroc", figure, caption),
        forest_table(["Features", "AUROC (95% CI)"], names, estimates),
        Table(["Features", "Balanced accuracy (95% CI)", "Average precision", "AUROC gain of all features"], rows),
    ]


@section(Part.MODELS)
def curves(label_curves: pd.DataFrame) -> list[Block]:
    shown = _main_sets(label_curves)
    figure = curves_plot(shown.assign(feature_set=shown["feature_set"].map(set_label)))
    caption = (
        "Receiver operating characteristic (ROC) and precision-recall curves of held-out patients. Predictions were "
        "ranked within each fold and then pooled. The dashed lines are chance."
    )
    return [Picture("roc_and_precision_recall", figure, caption)]


@section(Part.MODELS)
def confusion_matrix(confusion: pd.DataFrame, steps: Steps) -> list[Block]:
    own, names = confusion.set_index("feature_set").loc[ALL], class_names(steps)
    rows = [
        (names.poor, f"{own['true_poor']:,.1f}", f"{own['false_good']:,.1f}", f"{own['sensitivity']:.0%}"),
        (names.good, f"{own['false_poor']:,.1f}", f"{own['true_good']:,.1f}", f"{own['specificity']:.0%}"),
    ]
    text = "The table counts held-out patients under the model with all features, averaged over the repeats."
    good, poor = names.own or ("good", "poor")
    header = ["Observed", f"Predicted {poor}", f"Predicted {good}", "Correct"]
    return [heading("Confusion matrix"), Text(text), Table(header, rows)]


@section(Part.MODELS)
def weights_and_size(variants: pd.DataFrame, steps: Steps) -> list[Block]:
    settings = steps.facts("fit-classifier")
    weighted = variants["variant"].eq("composite").any()
    variants = variants.assign(variant=variants["variant"].replace(_VARIANTS))
    rows = [
        (
            row["variant"],
            f"{row['features']:.0f}",
            interval(*row[["auroc", "lower", "upper"]]),
            f"{row['balanced_accuracy']:.3f}",
            interval(*row[["difference", "difference_lower", "difference_upper"]], form="+.3f") if place else "",
        )
        for place, row in variants[variants["size"] == 0].iterrows()
    ]
    text = (
        "Each way of selecting features started from all features and used the same cross-validation folds. The "
        "highest score is partly due to chance."
    )
    if not weighted:
        text += " The three-rule filter and the other methods are those of Zhang et al. (2017)."
    if weighted and settings and settings["variant_submodels"] < settings["submodels"]:
        text += f" Each has only {settings['variant_submodels']} submodels, so scores differ a little from those above."
    caption = "Accuracy when each model is limited to its best few features, with 95% intervals."
    return [
        heading("Weights and model size" if weighted else "Choice of genes and model size"),
        Text(text),
        Table(["Selection", "Features", "AUROC (95% CI)", "Balanced accuracy", "Difference from first row"], rows),
        Picture("model_size", size_plot(variants[variants["size"] > 0]), caption),
    ]


@section(Part.FEATURES)
def selected_features(selections: pd.DataFrame, steps: Steps) -> list[Block]:
    shown = selections[selections["frequency"] > 0][:_SHOWN]
    if shown.empty:
        return []
    figure = frequency_plot(with_groups(shown))
    figure.axes[0].set(xlim=(0, 1), xlabel="Proportion of the training folds' models that used it")
    caption = "The features that were selected most often. Some rank first by chance even when none is predictive."
    text = f"The final model, trained on all patients, uses {selections['final_frequency'].gt(0).sum():,} features"
    if (details := steps.facts("fit-classifier")) and "tuned" not in details:
        text += f", and its submodels use {details['features_per_model']:.0f} on average"
    return [heading("Selected features"), Text(text + "."), Picture("selected_features", figure, caption)]


@section(Part.FEATURES)
def weights(selections: pd.DataFrame, gene_groups: pd.DataFrame | None = None) -> list[Block]:
    blocks: list[Block] = []
    if selections["statistical_weight"].notna().any() and selections["weight"].nunique() > 1:
        caption = "The distributions of the two weights, computed on all patients. More weight means a smaller penalty."
        blocks.append(Picture("weights", weights_plot(selections), caption))
    if gene_groups is not None:
        rows = [
            (
                _GENE_GROUPS.get(row.group, row.group),
                f"{row.features:,.0f}",
                number(row.median_rate, ".3g"),
                p_value(row.rate_p),
                number(row.median_statistical_weight, ".2f"),
                p_value(row.statistical_p),
            )
            for row in gene_groups.itertuples()
        ]
        text = (
            "The table compares the selected features with all features by t tests, as Liu et al. (2017) do. A lower "
            "rate of evolution means more conserved. The weights themselves favour conserved features with small "
            "p-values, so these differences describe the selection and are not findings."
        )
        blocks += [
            Text(text),
            Table(["Features", "Number", "Median evolutionary rate", "p (rate)", "Median −ln p", "p (−ln p)"], rows),
        ]
    return headed("Weights of the features", blocks)


@section(Part.MODELS + 1)
def nice_group_by_outcome(nice_groups: pd.DataFrame, steps: Steps) -> list[Block]:
    names = class_names(steps)
    blocks: list[Block] = [heading("NICE risk group and outcome")]
    for covariate, groups in nice_groups.groupby("covariate", sort=False):
        rows = [
            (row.group.capitalize(), f"{row.poor:,.0f}", f"{row.good:,.0f}", number(share, ".0%"))
            for row, share in zip(groups.itertuples(), groups["poor"] / (groups["poor"] + groups["good"]), strict=True)
        ]
        if pd.notna(p := groups["p"].iloc[0]):
            blocks.append(Text(f"A chi-square test of the group against the outcome gives {p_equals(p)}."))
        blocks.append(Table([set_label(covariate), names.poor, names.good, f"{names.poor} (%)"], rows))
    return blocks


@section(Part.FEATURES)
def gene_sets(enrichment: pd.DataFrame) -> list[Block]:
    text = (
        f"Of {len(enrichment):,} gene sets, {enrichment['q'].le(0.05).sum() or 'none'} had more selected genes than "
        "expected from the measured genes, at a false discovery rate of 5%. A gene is selected if a tenth of the final "
        "submodels use it. Conservation weights themselves favour sets of conserved genes."
    )
    rows = [
        (
            shortened(row.gene_set.replace("_", " "), 50),
            f"{row.selected:.0f} of {row.measured:.0f}",
            f"{row.expected:.1f}",
            p_value(row.p),
            p_value(row.q),
        )
        for row in enrichment[:_SHOWN_ROWS].itertuples()
    ]
    return [heading("Gene sets"), Text(text), Table(["Gene set", "Genes selected", "Expected", "p", "q"], rows)]
