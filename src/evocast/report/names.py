"""The words for features, and for sets of them, where a table has a column name."""

import re
from collections.abc import Collection

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.data.ladder import DRIVERS, OTHER, rung_of
from evocast.models.blocks import ALL, CHANCE
from evocast.report.document import listing

PER_SD, YES_OR_NO = "per SD", "yes vs no"

_FEATURES = {
    "mutation_burden": "mutation burden (log10)",
    "genome_altered": "fraction of genome altered",
    "loh_fraction": "fraction of genome with LOH",
    "amplifications": "number of amplifications",
    "genome_doubled": "whole-genome doubling",
    "subclonal_fraction": "subclonal fraction of mutations",
    "clones": "number of clones",
    "shannon_index": "Shannon diversity of clones",
    "math": "MATH score",
    "corrected_clones": "number of clones at equal detection power",
    "corrected_subclonal_share": "subclonal fraction at equal detection power",
    "subclonal_driver": "subclonal driver mutation",
    "subclonal_cn_fraction": "subclonal copy-number fraction",
    "recent_expansion": "recent subclonal expansion",
    "purity": "tumour purity",
    "depth": "sequencing depth",
    "panel": "gene panel",
    "ploidy": "tumour ploidy",
    "regions": "number of regions",
    "nice_risk": "NICE risk group",
    "nice_risk_without_psa": "NICE risk group without PSA",
    "snv": "number of SNVs",
    "log snv": "number of SNVs (log)",
    "indel": "number of indels",
    "sv": "number of structural variants",
    "cna": "number of copy-number changes",
    "cna_gain": "number of copy-number gains",
    "cna_loss": "number of copy-number losses",
    "cna_large": "number of copy-number changes over 500 kb",
    "cna_small": "number of copy-number changes under 500 kb",
    "genome_gained": "fraction of genome gained",
    "genome_lost": "fraction of genome lost",
    "major_clone_share": "fraction of SNVs in the major clone",
    "major_clone_ccf": "CCF of the major clone",
    "smallest_ccf": "CCF of the smallest clone",
    "tree_clones": "number of clones in the tree",
    "largest_clone_fraction": "fraction of cells in the largest clone",
    "diversity": "Simpson diversity of clones",
    "height": "tree height",
    "largest_clone_depth": "depth of the largest clone",
    "branch_total": "total branch length",
    "branch_mean": "mean branch length",
    "branch_sd": "SD of branch lengths",
    "branch_max": "longest branch",
    "weighted_burden": "conservation-weighted burden",
    "weighted_burden_founding": "conservation-weighted clonal burden",
    "weighted_burden_subclonal": "conservation-weighted subclonal burden",
}
# For columns named PREFIX:SUBJECT.
_PREFIXES = {
    "ccf": "CCF of {}",
    "dosage": "mutant allele dosage of {}",
    "multi_hit": "multi-hit {}",
    "arm": "copy number of {}",
    "context": "{} substitutions",
    "signature": "signature {}",
    "indel": "indels in {}",
    "cna": "copy number of {}",
    "deletion": "deep deletion of {}",
    "amplification": "amplification of {}",
    "sv": "structural variants in {}",
    "sv_tree": "{} of the SV tree",
    "set": "weighted burden in {}",
    "order": "driver order {}",
}
_TREE_LENGTH = re.compile(r"(height|largest_clone_depth|branch_[a-z]+)_(edges|snv|indel|cna|sv)")
_UNITS = {"edges": "branches", "snv": "SNVs", "indel": "indels", "cna": "copy-number changes", "sv": "SVs"}
_METHODS = {
    "beta-binomial": "PyClone model",
    "sciclone-model": "SciClone model",
    "expands-model": "EXPANDS model",
    "phylowgs-model": "PhyloWGS model",
    "density-peaks": "Density peaks",
    "consensus": "Consensus",
    "pyclone-vi": "PyClone-VI",
}
_SETS = {
    ALL: "all features",
    CHANCE: "chance",
    "clinical": "clinical covariates",
    "technical": "technical covariates",
    "clonal_structure": "clonal structure",
    "genomic": "all genomic features",
    "mutations": "mutation and copy-number counts",
    "clones": "clone and tree features",
    "markers": "markers of burden and clonal structure",
    "pathways": "pathway scores",
    "conservation": "conservation-weighted burden",
    "heat": "network propagation scores",
    "regions": "number of regions",
    "mutated_genes": "mutated genes",
    "nice_risk": "NICE risk group",
    "nice_risk_without_psa": "NICE risk group without PSA",
    "clinical (logistic)": "clinical covariates in a logistic model",
    "other": "other features",
    "order": "order of drivers",
    "corrected": "measures at equal detection power",
    "measures": "measures of heterogeneity",
    "evolutionary features": "burden and clonal structure",
    "evolutionary": "evolutionary features",
    "evolutionary, shuffled": "evolutionary features, shuffled",
}
_SHORT_SETS = {"clinical": "clinical", "technical": "technical", "evolution": "burden + clonal structure"}


def feature_name(feature: str, covariates: Collection[str] = ()) -> str:
    """What one of evocast's own features measures. Any other, such as a gene or a user's column, keeps its name.

    A clinical column may share a one-word name with a feature, as `height` and `depth` do, so such a name is kept if it
    is among the `covariates`.
    """
    if feature in covariates and feature.isalpha():
        return feature
    prefix, _, subject = feature.partition(":")
    if subject and prefix in _PREFIXES:
        return _PREFIXES[prefix].format(feature_name(subject))
    if re.fullmatch("[CT]>[ACGT]", feature):
        return f"number of {feature} substitutions"
    method, _, measure = feature.partition("/")
    if measure in _FEATURES:  # as the heterogeneity benchmark names each method's measures
        return (
            f"{_FEATURES[measure]} ({method_name(method)})"
            if method.partition("@")[0] in _METHODS
            else _FEATURES[measure]
        )
    if length := _TREE_LENGTH.fullmatch(feature):
        return f"{feature_name(length[1])} in {_UNITS[length[2]]}"
    return _FEATURES.get(feature, feature)


def covariate_name(covariate: str) -> str:
    return feature_name(covariate, [covariate])


def adjustment_names(adjusted_for: str, covariates: Collection[str]) -> list[str]:
    """The variables in a test's `adjusted_for`, each once."""
    terms = (term.removesuffix(" (non-linear)") for term in adjusted_for.split("|") if term)
    return list(dict.fromkeys(feature_name(term, covariates) for term in terms))


def method_name(clustering: str) -> str:
    """A method of clustering in the heterogeneity benchmark. After an `@` comes the input that was exchanged."""
    method, _, exchanged = clustering.partition("@")
    name = _METHODS.get(method) or {"math": "MATH score", "corrected": "Equal detection power"}.get(method, method)
    return f"{name}, other {exchanged.replace('-', ' ')}" if exchanged else name


def with_names(markers: pd.DataFrame) -> pd.DataFrame:
    """markers.tsv with each marker's `name` for a sentence, and its `label` for an axis or a table."""
    names = []
    for marker in markers.itertuples():
        feature = marker.feature.removesuffix(f": {marker.contrast}")
        name = covariate_name(feature) if marker.rung == CLINICAL else feature_name(feature)
        if marker.contrast not in (PER_SD, YES_OR_NO, ""):  # two levels of a category
            name += f" {marker.contrast}"
        elif marker.contrast == YES_OR_NO and marker.rung == DRIVERS and name == marker.feature:
            name += " mutation"
        names.append(name)
    labels = [
        capitalised(name) if name != feature else name for name, feature in zip(names, markers["feature"], strict=True)
    ]
    return markers.assign(name=names, label=labels)


def set_name(feature_set: str) -> str:
    """A set of features, such as `clinical+drivers`, for use in a sentence."""
    return listing([_SETS.get(part, part) for part in feature_set.split("+")])


def set_label(feature_set: str) -> str:
    """The same, short enough for an axis or a table."""
    if "+" not in feature_set:
        return capitalised(set_name(feature_set))
    parts = [_SHORT_SETS.get(part) or _SETS.get(part, part) for part in feature_set.split("+")]
    return capitalised(" + ".join(parts))


def with_groups(features: pd.DataFrame, evolutionary: Collection[str] = ()) -> pd.DataFrame:
    """A table of block and feature, with the `group` that each is credited to: its rung, or else its block."""
    rungs = [rung_of(row.block, row.feature, evolutionary) for row in features.itertuples()]
    groups = pd.Series(rungs, features.index, object)
    return features.assign(group=groups.where(groups != OTHER, features["block"]).map(set_label))


def in_reading_order(performance: pd.DataFrame) -> pd.DataFrame:
    """A table of feature sets, with single sets first, then ever larger combinations, then all features."""
    size = performance["feature_set"].str.count(r"\+").where(performance["feature_set"] != ALL)
    return performance.loc[size.sort_values(kind="stable").index]


def feature_label(feature: str, covariates: Collection[str] = ()) -> str:
    """`feature_name`, for an axis or a table."""
    name = feature_name(feature, covariates)
    return name if name == feature else capitalised(name)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
