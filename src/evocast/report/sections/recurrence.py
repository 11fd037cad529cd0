"""Recurrence signatures: whether they predict, their risk groups, and their genes."""

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL
from evocast.models.recurrence.groups import RISK_GROUP, SIGNAL, precision_table
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import (
    Answer,
    Block,
    Picture,
    Table,
    Text,
    counted,
    duration,
    heading,
    interval,
    listing,
    number,
    p_equals,
    p_value,
)
from evocast.report.figures.kaplan_meier import Comparison, kaplan_meier_plot
from evocast.report.figures.signatures import permutation_plot, subnetwork_plot
from evocast.report.names import covariate_name, feature_label
from evocast.report.outcomes import describe_curves, outcome_of, time_unit

_DRAWN = 40
_TOOLS = ("screen-signatures", "predict")


@section(Part.ANSWERS)
def answer(
    signature_performance: pd.DataFrame, steps: Steps, signature_ratios: pd.DataFrame | None = None
) -> list[Block]:
    scores = signature_performance.set_index("feature_set")
    row, more = scores.loc[ALL].rename({"auroc": "value"}), ""
    if row["verdict"] == SIGNAL and row["permutation_p"] > 0.05:
        more += " No run with shuffled outcomes did as well, but there were too few runs to give a p-value."
    elif pd.notna(row["permutation_p"]):
        more += f" A permutation test gives {p_equals(row['permutation_p'])}."
    if CLINICAL in scores.index:
        more += f" The clinical covariates alone reach {interval(*scores.loc[CLINICAL, ['auroc', 'lower', 'upper']])}."
    return _answers("patients they were not trained on", row, row["verdict"], more, signature_ratios, steps)


@section(Part.ANSWERS)
def validation_answer(
    signature_validation: pd.DataFrame, steps: Steps, signature_ratios: pd.DataFrame | None = None
) -> list[Block]:
    row = signature_validation.set_index("measure").loc["auroc"]
    return _answers(
        "these new patients", row, verdicts.signal_in(row["lower"], row["upper"]), "", signature_ratios, steps
    )


def _answers(
    whom: str, auroc: pd.Series, verdict: str, more: str, ratios: pd.DataFrame | None, steps: Steps
) -> list[Block]:
    text = (
        f"Among {auroc['patients']:,.0f} patients, of whom {auroc['positives']:,.0f} recurred{_by_horizon(steps)}, the "
        f"AUROC is {interval(*auroc[['value', 'lower', 'upper']])}.{more} The AUROC (area under the ROC curve) is "
        "how often a tumour that recurred gets a higher risk than one that did not; 0.5 is chance. "
        "Ranges are 95% confidence intervals."
    )
    first = verdicts.signal_answer(f"Do the signatures predict recurrence in {whom}?", verdict, auroc["upper"], text)
    return [first] if ratios is None else [first, *_beyond_covariates(ratios, verdict == SIGNAL)]


def _beyond_covariates(ratios: pd.DataFrame, signal: bool) -> list[Block]:
    adjusted = ratios[ratios["adjusted"] == 1]
    own = adjusted[adjusted["term"] == RISK_GROUP]
    if own.empty or pd.isna((row := own.iloc[0])["hazard_ratio"]):
        return []
    covariates = listing([covariate_name(term) for term in adjusted["term"].unique() if term != RISK_GROUP])
    text = (
        f"Adjusted for {covariates}, the hazard ratio of {row['contrast'].replace(' vs ', ' against ')} risk is "
        f"{interval(*row[['hazard_ratio', 'lower', 'upper']], form='.2f')}, in the {row['patients']:,.0f} patients "
        "who have every covariate. A marker that is not among them, such as a known driver, could explain it."
    )
    if row["lower"] > 1 and not signal:
        text += " This is only exploratory, because the signatures themselves were not shown to predict."
    verdict = verdicts.shown(signal and row["lower"] > 1)
    return [Answer("Are the risk groups associated with recurrence, beyond the clinical covariates?", verdict, text)]


def _by_horizon(steps: Steps) -> str:
    horizon, unit = (steps.facts(*_TOOLS).get(name) for name in ("horizon", "time_unit"))
    return "" if horizon is None else f" by {duration(horizon, unit)}"


@section(Part.MODELS)
def precision(signature_groups: pd.DataFrame, steps: Steps) -> list[Block]:
    groups = signature_groups
    if groups["label"].isna().all():
        return []
    table = precision_table(groups, steps.facts(*_TOOLS).get("horizon"))
    rows = [
        (
            row.risk_group.capitalize(),
            f"{row.patients:,}",
            f"{row.recurred:,}",
            interval(row.precision, row.lower, row.upper, form=".0%"),
            *(number(part, ".0%") for part in (row.chance, row.recall, row.recurred_by_kaplan_meier)),
        )
        for row in table.itertuples()
    ]
    text = (
        f"A low-risk call is correct if the tumour did not recur{_by_horizon(steps)}, and a high-risk call if it did. "
        "Precision is the proportion of a group's calls that are correct, and is shown beside that of random calls. "
        "Recall is the proportion of all patients with that outcome who are in the group. Each patient was "
        "classified by signatures that were not trained on them."
    )
    if unlabelled := groups["label"].isna().sum():
        text += (
            f" The {unlabelled:,} patients censored earlier are not in the counts, which overstates how many recur; "
            "the curves below include them."
        )
    header = ["Risk group", "Patients", "Recurred", "Precision (95% CI)", "By chance", "Recall"]
    if table["recurred_by_kaplan_meier"].notna().any():
        text += " The last column estimates the risk of recurrence by then, from all of a group's patients."
        header.append("Cumulative incidence" if outcome_of(groups).has_competing else "1 − Kaplan-Meier")
    return [
        heading("Precision and recall by risk group"),
        Text(text),
        Table(header, [row[: len(header)] for row in rows]),
    ]


@section(Part.MODELS)
def curves(signature_groups: pd.DataFrame, steps: Steps, signature_ratios: pd.DataFrame | None = None) -> list[Block]:
    groups, ratios = signature_groups, signature_ratios
    blocks: list[Block] = [heading("Time to recurrence")]
    if (followed := groups.dropna(subset=["time", "event"])).empty:
        return [
            *blocks,
            Text("The outcome is a label with no follow-up time, so there are no curves or hazard ratios."),
        ]
    panels = {"Risk groups": followed.rename(columns={"risk_group": "group"})}
    comparisons = {}
    if ratios is not None and len(alone := ratios[(ratios["term"] == RISK_GROUP) & (ratios["adjusted"] == 0)]):
        estimates = alone.iloc[0][["contrast", "hazard_ratio", "lower", "upper", "log_rank_p"]]
        comparisons["Risk groups"] = Comparison(*estimates)
    figure = kaplan_meier_plot(panels, time_unit(steps), comparisons)
    caption = f"{describe_curves(outcome_of(followed), 'the risk groups')} HR is the unadjusted hazard ratio."
    blocks.append(Picture("signature_curves", figure, caption))
    if ratios is None:
        return [
            *blocks,
            Text("There is no hazard ratio or log-rank test, because they need events and two risk groups."),
        ]
    rows = [
        (
            f"{'Risk group' if row.term == RISK_GROUP else feature_label(row.term, [row.term])}, {row.contrast}",
            "Adjusted" if row.adjusted else "Unadjusted",
            p_value(row.log_rank_p),
            f"{row.patients:,.0f} ({row.events:,.0f})",
            interval(row.hazard_ratio, row.lower, row.upper, form="#.3g") or "not estimable",
        )
        for row in ratios.itertuples()
    ]
    text = "Hazard ratios (HR) are from Cox models. A ratio above 1 means earlier recurrence."
    text += "" if ratios["adjusted"].any() else " No patient has covariates to adjust them for."
    if "screen-signatures" in steps:
        text += " The risk groups' intervals and log-rank p-values allow for the overlap of the folds."
    if (ratios["proportional_hazards_p"][ratios["term"] == RISK_GROUP] < 0.05).any():
        text += " A test suggests that the groups' ratios change with time, so read them as averages."
    return [*blocks, Text(text), Table(["Contrast", "Model", "Log-rank p", "Patients (events)", "HR (95% CI)"], rows)]


@section(Part.MODELS)
def permutation_control(
    signature_performance: pd.DataFrame, signature_permutations: pd.DataFrame | None = None
) -> list[Block]:
    if (permutations := signature_permutations) is None:
        return [
            heading("Permutation control"),
            Text("No permutation test was run. Run one before relying on the answer."),
        ]
    scores, real = permutations["auroc"], signature_performance.set_index("feature_set").loc[ALL]
    caption = (
        f"With the outcomes shuffled {len(scores):,} times, the whole screen gave a mean AUROC of {scores.mean():.3f}; "
        f"it should be near 0.5. The true AUROC of {real['auroc']:.3f} was reached in "
        f"{(scores >= real['auroc']).sum():,} of these runs, so {p_equals(real['permutation_p'])}; the smallest "
        f"possible p-value is 1/{len(scores) + 1:,}. "
        f"On average, {permutations['passing_signatures'].mean():.1f} signatures per fold passed in these runs."
    )
    figure = permutation_plot(scores, real["auroc"])
    return [heading("Permutation control"), Picture("signature_permutations", figure, caption)]


@section(Part.FEATURES)
def signature_genes(
    signatures: pd.DataFrame,
    steps: Steps,
    signature_links: pd.DataFrame | None = None,
    signature_performance: pd.DataFrame | None = None,
) -> list[Block]:
    details = steps.facts(*_TOOLS)
    genes = signatures.assign(shift=signatures["centroid_recurred"] - signatures["centroid_free"])
    shifts = {name: own.set_index("gene")["shift"] for name, own in genes.groupby("signature", sort=False)}
    rows = [
        (
            row.signature,
            f"{row.sets_passed:,.0f} of {row.sets:,.0f}",
            ", ".join(shifts[row.signature].abs().nlargest(4).index),
            f"{row.share_of_folds:.0%}",
        )
        for row in genes.drop_duplicates("signature").itertuples()
    ]
    text = (
        "These signatures were fitted to all patients, and make up the saved model. Passing the screen is not in "
        "itself evidence of an association."
    )
    if not genes["sets_passed"].any():
        text += " No set of genes passed it, so those that came closest were used."
    if "training_folds" in details:
        text += (
            f" A set passed in {details['training_folds_with_a_pass']} of the {details['training_folds']} training "
            f"folds. Of {counted(len(shifts), 'signature')}, {details['low_votes']} must vote for a low-risk call, and "
            f"{details['high_votes']} for a high-risk call."
        )
    blocks: list[Block] = [heading("Signatures")]
    if signature_performance is not None and not signature_performance["verdict"].eq(SIGNAL).any():
        blocks.append(Text("As no signal was established, these genes are not findings.", "notice"))
    blocks += [
        Text(text),
        Table(["Gene set", "Random sets that passed", "Genes that differ most", "Folds that chose it"], rows),
    ]
    links = pd.DataFrame(columns=["signature", "source", "target"]) if signature_links is None else signature_links
    names = list(shifts)[:_DRAWN]
    caption = "The genes of each signature, with the network's links between them."
    if links.empty:
        caption = "The genes of each signature. No links between them are known."
    for start in range(0, len(names), 2):
        figure = subnetwork_plot(
            {name: shifts[name] for name in names[start : start + 2]}, links, genes["shift"].abs().max()
        )
        blocks.append(Picture(f"subnetworks_{start // 2 + 1}", figure, "" if start else caption))
    return blocks
