"""The analyses of Tao et al. (2021): shares of risk, the permutation controls, and the features that matter."""

import pandas as pd

from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, Table, Text, duration, heading, interval, number, p_equals
from evocast.report.figures.features import class_frequency_plot, correlation_plot, frequency_plot, map_plot
from evocast.report.names import set_label, with_groups
from evocast.report.outcomes import outcome_of, time_unit

_SHOWN, _SHOWN_BY_CLASS = 20, 8
_SUMS = {
    "evolutionary features": "Sum of burden and clonal structure",
    "genomic": "Sum of all but clinical and technical",
}


@section(Part.FEATURES)
def shares_of_risk(shares: pd.DataFrame) -> list[Block]:
    title = heading("Share of risk")
    if shares["share"].isna().all():
        return [
            title,
            Text("No shares are given, as the model of all features does not clearly separate the patients."),
        ]
    text = (
        "The table divides the log hazard ratio (or log odds ratio) between the high-risk and low-risk groups of the "
        "full model among the groups of features. Each group's share is what it adds to the groups listed above it, so "
        "it can be negative. The unadjusted shares of Tao et al. (2021), which count shared information once for "
        "every group that carries it, are in shares.tsv."
    )
    labels = [_SUMS.get(name, set_label(name)) for name in shares["feature_set"]]
    if shares["unadjusted"].isna().all():  # a table from an earlier version
        labels = list(map(set_label, shares["feature_set"]))
        text = "A share is the log ratio of one set's risk groups over that of all features. Shares do not sum to 100%."
    rows = [
        (label, interval(row.share, row.lower, row.upper, form=".0%"))
        for label, row in zip(labels, shares.itertuples(), strict=True)
    ]
    return [title, Text(text), Table(["Features", "Share (95% CI)"], rows)]


@section(Part.FEATURES)
def permutation_control(
    permutations: pd.DataFrame,
    steps: Steps,
    performance: pd.DataFrame | None = None,
    label_performance: pd.DataFrame | None = None,
) -> list[Block]:
    scores, measure, real = permutations["c_index"], "C-index", None
    if performance is not None:
        real = performance.set_index("feature_set").loc[ALL, "c_index"]
    elif label_performance is not None:
        measure, real = "AUROC", label_performance.set_index("feature_set").loc[ALL, "auroc"]
    text = (
        f"With the outcomes shuffled {len(scores):,} times, the whole procedure gave a mean {measure} of "
        f"{scores.mean():.3f} (range {scores.min():.3f} to {scores.max():.3f}); it should be near 0.5."
    )
    if real is not None:
        reached = (scores >= real).sum()
        text += (
            f" The real {real:.3f} was reached in {reached:,} of these runs "
            f"({p_equals((reached + 1) / (len(scores) + 1))}). Clinical covariates alone can pass this control."
        )
    blocks: list[Block] = [heading("Permutation controls"), Text(text)]
    gains, fit = permutations["evolution_gain"].dropna(), steps.facts("fit-survival")
    if len(gains):
        text = (
            f"With only the features of burden and clonal structure shuffled between patients, they changed the "
            f"{measure} by a mean of {number(gains.mean(), '+.3f')} (range {number(gains.min(), '+.3f')} to "
            f"{number(gains.max(), '+.3f')})."
        )
        if fit.get("evolution_permutation_p") is not None:
            text += (
                f" The real features change it by {number(fit['evolution_gain'], '+.3f')} on the same folds "
                f"({p_equals(fit['evolution_permutation_p'])})."
            )
        blocks.append(Text(text))
    return blocks


@section(Part.FEATURES)
def ranking(importance: pd.DataFrame, steps: Steps) -> list[Block]:
    caption = (
        "The features that forward selection chose most often. Each bootstrap sample had 80% of the patients and of "
        "the features, so the highest possible frequency is about 0.8. Some features rank first by chance even when "
        "none is predictive."
    )
    figure = frequency_plot(with_groups(importance[:_SHOWN], steps.facts("fit-survival").get("evolutionary", ())))
    return [heading("Features selected most often"), Picture("selection_frequencies", figure, caption)]


@section(Part.FEATURES)
def ranking_by_class(class_importance: pd.DataFrame) -> list[Block]:
    caption = (
        "Forward selection within each class of features alone, with no adjustment for the others. The shuffled "
        "features are a control: they show the frequencies that chance gives."
    )
    figure = class_frequency_plot(class_importance.groupby("class", sort=False).head(_SHOWN_BY_CLASS))
    return [Picture("selection_frequencies_by_class", figure, caption)]


@section(Part.FEATURES)
def correlations_of_features(correlations: pd.DataFrame) -> list[Block]:
    caption = "Correlations of the most selected features, ordered by Ward's clustering."
    return [Picture("correlations", correlation_plot(correlations.set_index("correlation_of")), caption)]


@section(Part.FEATURES)
def map_of_patients(tsne: pd.DataFrame, steps: Steps) -> list[Block]:
    outcome = outcome_of(tsne)
    unit = outcome.time_unit or time_unit(steps)
    features = "evolutionary features" if steps.facts("rank-features").get("map_of_evolution") else "features"
    caption = f"Patients mapped by t-SNE on the most selected {features}, and coloured by their follow-up time."
    if tsne["survival"].notna().any():
        time = steps.facts("rank-features").get("map_time")
        when = f" at {duration(time, unit)}" if time else ""
        estimate = (
            "1 − the cumulative incidence" if outcome.has_competing else "the Kaplan-Meier event-free probability"
        )
        caption += f" Contours give {estimate}{when} among each patient's neighbours."
    caption += " The features were selected on these outcomes, so the map is an illustration and not evidence."
    return [Picture("tsne", map_plot(tsne, unit), caption)]
