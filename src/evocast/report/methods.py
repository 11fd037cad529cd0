"""A methods paragraph that describes the run as it was, with versions."""

import platform
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

from evocast import __version__
from evocast.report.answers import Summaries
from evocast.report.document import Block, Table, Text, heading, listing

Values = Mapping[str, Any]  # a step's counts, parameters and details
_MOST_FILES = 20
_SCORES = {"mutation_taster": "MutationTaster", "sift": "SIFT", "polyphen": "PolyPhen"}
_COPY_NUMBER = {
    "allele_specific": "allele-specific copy number",
    "total": "total copy number",
    "log2_ratio": "log2 ratios",
}


def _clinical(step: Values) -> str:
    kinds = [f"{name} ({covariate['read_as']})" for name, covariate in step["covariates"].items()]
    times = listing([f"'{name}'" for name in step["time"]])
    outcome = f"The outcome was the column '{step['event']}', with its time in {times}. " if times else ""
    selection = f"Patients were selected by {listing(step['keep'])}. " if step["keep"] else ""
    return selection + outcome + (f"The covariates were {listing(kinds)}." if kinds else "")


def _quality(step: Values) -> str:
    rules = {
        "FILTER": "passed the caller's filters",
        "tumour read counts": f"had at least {step['min_depth']} tumour reads, with at least {step['min_alt_reads']} "
        f"variant reads or a VAF above {step['rescue_vaf']:g}",
        "normal read counts": f"had at least {step['min_normal_depth']} normal reads, with at most "
        f"{step['max_normal_alt_reads']} variant or a VAF below {step['max_normal_vaf']:g}",
        "population frequencies": f"had a population frequency of at most {step['max_population_af']:g}, unless "
        "marked as in COSMIC",
    }
    applied = [rule for need, rule in rules.items() if step["calls_with"][need]]
    lacking = [need for need in rules if not step["calls_with"][need]]
    text = f"Following Abécassis et al. (2019), calls were kept if they {'; '.join(applied)}." if applied else ""
    return text + (f" The calls lacked {listing(lacking)}, so those rules did not apply." if lacking else "")


def _clustering(step: Values) -> str:
    used = [words for source, words in _COPY_NUMBER.items() if source in step.get("patients_by_copy_number_source", ())]
    most = f"at most {step['max_clones']} " if step["max_clones"] else ""
    return (
        f"Mutations were clustered into {most}clones with a beta-binomial mixture (precision "
        f"{step['precision']:g}) corrected for {listing(['purity', *used, 'multiplicity'])}; BIC chose the number."
    )


def _functional(step: Values) -> str:
    names = _SCORES | {
        "cadd": f"CADD ≥ {step['min_cadd']:g}",
        "cravat": f"CRAVAT ≥ {step['min_cravat']:g}",
        "conservation": f"a position with at most {step['max_substitutions']} substitution among the species",
    }
    used = [names[name] for name, count in step["missense_scored_by"].items() if count]
    cases = [f"damaging by any of: {', '.join(used)}"] * bool(used) + ["unscored"] * (step["unscored"] == "keep")
    missense = f", or missense or in-frame and {', or '.join(cases)}" if cases else ""
    if step.get("sources") == "all":
        return f"All mutations that change a protein were kept{', in the founding clone' * step['founding_only']}."
    return f"Functional mutations were truncating{missense}{', in the founding clone' * step['founding_only']}."


def _survival(step: Values) -> str:
    blocks = [f"{name} ({block['features_used']})" for name, block in step["blocks"].items() if block["features_used"]]
    inner = f"inner {step['inner_folds']}-fold" if step["inner_folds"] else "inner leave-one-out"
    models = {
        "block-ridge": "Cox models (Efron ties) had a ridge penalty for each block, set by the Laplace-approximated "
        "marginal likelihood; clinical covariates were almost unpenalised, and each numeric one had a shrunk square.",
        "stepwise": f"Cox models (Efron ties) were built by forward selection on {inner} concordance, after one of "
        "each pair of features correlated beyond 0.8 was dropped (Tao et al. 2021).",
        "lasso": f"Cox models (Efron ties) had a lasso penalty, set by {inner} partial likelihood; clinical "
        "covariates were unpenalised.",
        "svm": f"Ranking support vector machines had their cost set by {inner} concordance.",
    }
    strata = f" Patients were compared within {step['strata']} strata." * (step["strata"] > 1)
    priors = f" {listing(step['priors'])} had priors centred on a small adverse effect." if step["priors"] else ""
    if isinstance(step.get("conservation"), dict):
        priors += " Features of conserved genes were penalised less (Liu et al. 2017)."
    return (
        f"The blocks of features, with the number usable, were {listing(blocks)}. "
        f"{models[step['model']]}{priors}{strata} "
        f"Harrell's C was taken within each fold of {step['repeats']} × {step['folds']}-fold cross-validation, with "
        "imputation, scaling and tuning inside the training fold. Intervals use the corrected resampled t statistic "
        "(Nadeau and Bengio 2003). Arm-level copy number was not counted as evolutionary."
    )


# In the order of the paragraph. Another module words those that are empty here.
_SENTENCES: dict[str, Callable[[Values], str]] = {
    "import-cohort": lambda step: f"Patients were represented by {step['sample_type']} tumour samples.",
    "import-clinical": _clinical,
    "filter-quality": _quality,
    "cluster-clones": _clustering,
    "clone-tree": lambda _: "",
    "conservation": lambda step: (
        f"Substitutions were counted by Fitch parsimony on a tree of {step['species_used']} species (Liu et al. 2017)."
    ),
    "filter-functional": _functional,
    "build-network": lambda _: "",
    "propagate": lambda _: "",
    "geneset-scores": lambda step: f"Gene sets were scored as the mean over their genes, from {step['scored_from']}.",
    "driver-features": lambda step: f"Drivers were a {step['list']} list of {step['drivers']} genes.",
    "clone-features": lambda _: (
        "Heterogeneity and tree features followed Abécassis et al. (2019) and Tao et al. (2021)."
    ),
    "conservation-burden": lambda _: "Mutation burden was also weighted by the conservation of each position.",
    "fit-survival": _survival,
    "rank-features": lambda step: f"Features were ranked by selection over {step['bootstraps']:,} bootstraps.",
    "predict": lambda step: (
        f"Patients were scored by a {step['method']} model trained on "
        f"{step['training_patients']:,} others, with the settings and references of its training."
    ),
}
# The steps that read the user's own files, and those files.
_INPUTS = {
    "import-cohort": (
        "mutations",
        "germline",
        "segments",
        "svs",
        "study",
        "purity",
        "sample_sheet",
        "reference",
        "hgnc",
    ),
    "import-clinical": ("clinical", "study"),
    "import-alternatives": ("mutations", "segments", "purity"),
    "import-clones": ("results",),
    "conservation": ("alignments", "tree", "gene_map"),
    "filter-functional": ("scores",),
    "build-network": ("gene_lists", "cell_lines", "expression", "outcome", "copy_number", "copy_number_expression"),
    "propagate": ("network",),
    "import-matrix": ("matrix", "gene_map"),
    "fit-classifier": ("rates", "gene_sets", "folds"),
    "screen-signatures": ("gene_sets", "folds"),
    "geneset-scores": ("gene_sets",),
    "driver-features": ("drivers", "genes"),
    "mutation-features": ("contexts", "signatures"),
    "fit-survival": ("folds",),
    "predict": ("model",),
}


def methods_section(summaries: Summaries, written: Mapping[str, str]) -> list[Block]:
    """`written` holds the sentences of the tools that other parts of the report describe."""
    ran = {tool: summary for tool, summary in summaries.items() if "skipped" not in summary["details"]}
    sentences = [
        written[tool] if tool in written else _SENTENCES[tool](step["counts"] | step["parameters"] | step["details"])
        for tool in dict.fromkeys([*_SENTENCES, *written])
        if (step := ran.get(tool))
    ]
    versions = sorted({summary["version"] for summary in summaries.values()} or {__version__})
    libraries = [f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas", "matplotlib")]
    sentences.append(
        f"The analysis used evocast {listing(versions)}; this report was made with Python "
        f"{platform.python_version()}, {listing(libraries)}."
    )
    files = [
        (each["input"].replace("_", " "), each["file"], each["sha256"][:12])
        for tool, names in _INPUTS.items()
        for each in summaries.get(tool, {}).get("inputs", ())
        if each["input"] in names
    ]
    files = list(dict.fromkeys(files))
    if len(files) > _MOST_FILES:  # a file a sample: the summaries list them all
        kinds = [kind for kind, _, _ in files]
        files = list(
            {
                kind: (kind, *(rest if kinds.count(kind) == 1 else (f"{kinds.count(kind)} files", "")))
                for kind, *rest in files
            }.values()
        )
    blocks: list[Block] = [heading("Methods"), Text(" ".join(" ".join(sentences).split()))]
    return [*blocks, Table(["Input", "File", "SHA-256 begins"], files)] if files else blocks
