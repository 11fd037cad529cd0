"""The tables of a cross-validated classifier: its scores, the papers' variants, and the features that it selects."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Study
from evocast.inference.characteristics import characteristics
from evocast.models.blocks import ALL
from evocast.models.classify import nice
from evocast.models.classify.evolution_informed import statistical_weights
from evocast.models.cross_validation import VARIANT, CrossValidation, FoldFit
from evocast.models.results import Results, label_tables
from evocast.multiple_testing import q_values

_SELECTED = 0.1  # the share of the submodels that must use a gene, for enrichment
_FEWEST_MEASURED = 3
_NICE_GROUPS = {number: name for name, number in nice.GROUPS.items()}
_IMPORTANCE = ["feature", "block", "frequency", "final_frequency", "genes", "rate", "weight", "rule"]


def classifier_results(
    study: Study, validation: CrossValidation, weights: pd.DataFrame, gene_sets: Mapping[str, Sequence[str]]
) -> Results:
    """Build the tables of fit-classifier. `weights` is the table of `feature_weights`."""
    results = Results.of(study, validation, weights)
    by_fold = pd.concat(map(_frequencies, validation.fold_fits), axis=1).fillna(0.0)
    importance = weights.assign(frequency=by_fold.mean(axis=1), final_frequency=_frequencies(validation.fits[0]))
    importance["statistical_weight"] = _statistical_weights(validation)
    importance = importance.reset_index().dropna(how="all", subset=["frequency", "final_frequency"])
    importance = importance.fillna({"frequency": 0, "final_frequency": 0}).round(6)
    genes = importance[importance["block"] != CLINICAL]
    measured = set(" ".join(genes["genes"]).split())
    selected = set(" ".join(genes["genes"][genes["final_frequency"] >= _SELECTED]).split())

    ranked = importance.sort_values(["frequency", "final_frequency"], ascending=False, kind="stable")
    results.tables = label_tables(validation) | {
        "gene_groups": gene_groups(validation, importance),
        "nice": nice_table(study),
        "characteristics": characteristics(study.blocks, study.outcome),
        "variants": variant_table(validation).round(6),
        "importance": ranked[[*_IMPORTANCE, "statistical_weight"]],
        "enrichment": enrichment_table(selected, measured, gene_sets).round({"expected": 6, "p": 12, "q": 12}),
    }
    final, rule = validation.fits[0].estimator, validation.model.file.content.get("rule") or {}
    results.details |= {"features_per_model": round(final.usage_.sum(), 2), "genes": [len(selected), len(measured)]}
    if "kernel" in rule:
        results.details["tuned"] = {name: rule[name] for name in ("kernel", "gamma", "cost")}
    if len(validation.gains) and (empty := by_fold.drop(CLINICAL, errors="ignore").eq(0).all().sum()):
        results.warnings.append(
            f"In {empty} of the {by_fold.shape[1]} training folds, no feature beyond the clinical ones was selected."
        )
    if final.get_params().get("weighting") in ("composite", "evolutionary") and not weights["rate"].count():
        results.warnings.append("No feature has a rate of evolution (--conservation), so conservation played no part.")
    if gene_sets and results.tables["enrichment"].empty:
        results.warnings.append("No gene set has three of the measured genes, so none was tested.")
    return results


def variant_table(validation: CrossValidation) -> pd.DataFrame:
    """Each variant's scores, and its AUROC less the first variant's on the same folds. A size of 0 is no fixed size."""
    table = validation.performance.drop(columns=["patients", "positives"]).set_index("feature_set")
    names = table.index[table.index.str.startswith(VARIANT)]
    sizes = pd.DataFrame([{name: each.sum() for name, each in fit.usage.items()} for fit in validation.fold_fits])
    patients = [fit.split.held_out.sum() for fit in validation.fold_fits]
    about = [(*name.removeprefix(VARIANT).split(), np.average(sizes[name], weights=patients)) for name in names]
    gains = [tuple(validation.gain(name, names[0])) for name in names]
    table = pd.DataFrame(about, names, ["variant", "size", "features"]).join(table)
    return table.join(pd.DataFrame(gains, names, ["difference", "difference_lower", "difference_upper"]))


def gene_groups(validation: CrossValidation, importance: pd.DataFrame) -> pd.DataFrame:
    """Liu's comparison of the features that the weighted and the unweighted ensembles use in most folds.

    Each group's log rates and statistical weights are set against those of all features by Student's t test. The
    features were selected for those very values, so the tests describe the selection and show nothing about cancer.
    """
    from scipy.stats import ttest_ind

    names = {"weighted": f"{VARIANT}composite 0", "unweighted": f"{VARIANT}none 0"}
    if names["unweighted"] not in validation.scores:
        return pd.DataFrame(columns=["group"])
    features = importance[importance["block"] != CLINICAL].set_index(["block", "feature"])
    members = {"all": pd.Series(True, features.index)}
    for group, name in names.items():
        used = pd.concat([_frequencies(fit, name) > 0 for fit in validation.fold_fits], axis=1).eq(True)
        members[group] = used.mean(axis=1).reindex(features.index) > 0.5
    members["unweighted only"] = members["unweighted"] & ~members["weighted"]

    def p(values: pd.Series, chosen: pd.Series) -> float:
        own = values[chosen].dropna()
        return ttest_ind(own, values.dropna()).pvalue if own.nunique() > 1 and not chosen.all() else np.nan

    rate, statistical = features["rate"], features["statistical_weight"]
    rows = [
        (
            name,
            each.sum(),
            rate[each].dropna().median(),
            p(np.log(rate.where(rate > 0)), each),
            statistical[each].median(),
            p(statistical, each),
        )
        for name, each in members.items()
    ]
    return pd.DataFrame(
        rows, columns=["group", "features", "median_rate", "rate_p", "median_statistical_weight", "statistical_p"]
    )


def nice_table(study: Study) -> pd.DataFrame:
    """Zhang's table of the NICE risk groups against the outcome, with its chi-square test."""
    from scipy.stats import chi2_contingency

    rows = []
    for name, groups in study.blocks.get(CLINICAL, pd.DataFrame()).filter([nice.WITH_PSA, nice.WITHOUT_PSA]).items():
        counts = pd.crosstab(groups, study.outcome.label).reindex(columns=[1, 0], fill_value=0)
        p = chi2_contingency(counts).pvalue if len(counts) > 1 and counts.any().all() else np.nan
        rows += [(name, _NICE_GROUPS.get(group, group), poor, good, p) for group, poor, good in counts.itertuples()]
    return pd.DataFrame(rows, columns=["covariate", "group", "poor", "good", "p"])


def enrichment_table(selected: set[str], measured: set[str], sets: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """One-sided Fisher tests against the measured genes, since a cancer panel is already rich in cancer gene sets."""
    from scipy.stats import hypergeom

    inside = {name: measured.intersection(genes) for name, genes in sets.items()}
    rows = [(name, len(own), sorted(own & selected)) for name, own in inside.items() if len(own) >= _FEWEST_MEASURED]
    table = pd.DataFrame(rows, columns=["gene_set", "measured", "genes"]).astype({"measured": int})
    table.insert(2, "selected", table["genes"].map(len).astype(int))
    table.insert(3, "expected", len(selected) * table["measured"] / len(measured))
    table.insert(4, "p", hypergeom.sf(table["selected"] - 1, len(measured), table["measured"], len(selected)))
    table.insert(5, "q", q_values(table["p"]))
    return table.assign(genes=table["genes"].map(" ".join)).sort_values("p", kind="stable", ignore_index=True)


def _frequencies(fit: FoldFit, feature_set: str = ALL) -> pd.Series:
    """The selection frequency by block and feature. A categorical feature has that of its most used level."""
    return pd.Series(fit.usage[feature_set]).groupby(list(fit.columns)).max()


def _statistical_weights(validation: CrossValidation) -> pd.Series:
    """−ln p of Student's t test in all patients, by block and feature."""
    groups = validation.features.select(validation.plan.design.feature_sets[ALL]).groups
    weights = np.concatenate([statistical_weights(group.x, validation.plan.outcome.label)[0] for group in groups])
    return pd.Series(weights).groupby(list(validation.fits[0].columns)).max()
