"""Fit and cross-validate a classifier of two groups of patients, such as poor and good outcome."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from evocast.errors import InputError
from evocast.formats.references.genes import read_gene_sets
from evocast.formats.references.rates import read_conservation, read_rates
from evocast.formats.results.models import read_summary
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.models.classify.evolution_informed import WEIGHTINGS, ForestEnsemble
from evocast.models.classify.mutation_rates import PAPER, SELECTIONS
from evocast.models.classify.results import classifier_results
from evocast.models.classify.svm import KERNELS, MutationSVM
from evocast.models.conservation_prior import feature_weights
from evocast.models.cross_validation import USEFUL_AUROC, Plan
from evocast.models.estimator import CLASSIFIER, from_options, labels
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import ZHANG, filter_option
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import (
    FEATURES,
    BlockNames,
    Conservation,
    FeatureGenes,
    FoldCount,
    Folds,
    Horizon,
    LabelFile,
    RateColumn,
    Repeats,
    Steps,
)
from evocast.toolkit.model_results import model_methods, write_results
from evocast.toolkit.parameters import LIU, AllowFollowUp, GeneSets, Seed, Threads

_ENSEMBLE, _SVM = ("model", ForestEnsemble.name), ("model", MutationSVM.name)
_STUDY = {"outcome": "classifiers/outcome.tsv", "repeats": 1, "fold_count": 3}
_OUTPUTS = [
    Output("gains.tsv", "Headline gains", short=True, kind="label_gains"),
    Output("performance.tsv", "AUROC and balanced accuracy by feature set", short=True, kind="label_performance"),
    Output("predictions.tsv", "Out-of-fold predictions"),
    Output("confusion.tsv", "Confusion matrices", kind="confusion"),
    Output("curves.tsv", "ROC and precision-recall curves", kind="label_curves"),
    Output("variants.tsv", "Scores by weighting or selection, and by model size", kind="variants"),
    Output("importance.tsv", "Selection frequencies", kind="selections"),
    Output("enrichment.tsv", "Gene sets among the selected genes", kind="enrichment"),
    Output("gene_groups.tsv", "Features of the weighted and unweighted models", short=True, kind="gene_groups"),
    Output("nice.tsv", "NICE risk group against the outcome", short=True, kind="nice_groups"),
    Output("model.json", "Model", "json"),
]


def _count(label: str, help: str, only_with: tuple[str, str], minimum: int = 1, maximum: int = 1000) -> Option:
    return Option(label, help, minimum=minimum, maximum=maximum, advanced=True, only_with=only_with)


def _methods(step: Mapping[str, Any]) -> str:
    more = f"The final model has a {step['tuned']['kernel']} kernel." if "tuned" in step else ""
    if step["model"] == ForestEnsemble.name:
        more = "No rates of evolution were given, so all features had the same conservation weight."
        if "conservation" in step:
            more = (
                "A feature's conservation weight was the median evolutionary rate divided by its own rate, capped at "
                "10. Clinical covariates were given the largest weight."
            )
            if unrated := step["conservation"].get("no rate"):
                more += f" The {unrated:,} features without a rate had a weight of 1."
    return model_methods(step, "The AUROC", more)


@tool(
    "Fit classifier",
    Section.MODELS_AND_REPORTS,
    memory=3000,
    operations=[Operation.CLASSIFICATION, Operation.FEATURE_SELECTION],
    keywords="machine learning, random forest, SVM, logistic regression, ROC, AUC",
    outputs=_OUTPUTS,
    methods=_methods,
    citations=[LIU, ZHANG],
    examples=[
        Example(
            _STUDY
            | {"features": {"expression": "classifiers/levels.tsv"}, "conservation": "rates/genes.tsv"}
            | {"submodels": 3, "bootstraps": 10},
            {"performance.tsv": r"\nall\t0\.[6-9]\d+", "variants.tsv": r"\nshuffled\t0\t"},
        ),
        Example(
            _STUDY | {"features": {"genes": "classifiers/mutated.tsv"}, "model": "svm", "inner_folds": 2},
            {"performance.tsv": r"\nall\t0\.[6-9]\d+", "variants.tsv": r"\nmrmr\t0\t"},
        ),
    ],
)
def fit_classifier(
    job: Job,
    outcome: LabelFile,
    features: Annotated[
        dict[str, Path], replace(FEATURES, takes=("import-clinical/features.tsv", "mutated-genes/features.tsv"))
    ],
    horizon: Horizon = None,
    model: Annotated[
        str, Option("Model", "The help below describes each model.", choices=labels(CLASSIFIER))
    ] = ForestEnsemble.name,
    weighting: Annotated[
        str, Option("Weights", "What makes the lasso favour a feature.", choices=WEIGHTINGS, only_with=_ENSEMBLE)
    ] = ForestEnsemble.weighting,
    balance: Annotated[
        float,
        Option(
            "Balance",
            "The fraction of the composite weight that comes from conservation.",
            minimum=0,
            maximum=1,
            only_with=_ENSEMBLE,
        ),
    ] = ForestEnsemble.balance,
    submodels: Annotated[
        int, _count("Submodels", "Each has as many poor as good outcomes.", _ENSEMBLE)
    ] = ForestEnsemble.submodels,
    bootstraps: Annotated[
        int, _count("Bootstraps", "The resamples in each submodel's stability selection.", _ENSEMBLE)
    ] = ForestEnsemble.bootstraps,
    trees: Annotated[
        int, _count("Trees", "The number in each submodel's random forest.", _ENSEMBLE)
    ] = ForestEnsemble.trees,
    min_features: Annotated[
        int, _count("Minimum features in a submodel", "If fewer are stable, the next most stable are added.", _ENSEMBLE)
    ] = ForestEnsemble.min_features,
    candidates: Annotated[
        int,
        _count("Candidates", "If there are more features than this, the weakest are left out.", _ENSEMBLE, 10, 200_000),
    ] = ForestEnsemble.candidates,
    variant_submodels: Annotated[
        int, _count("Submodels in each variant", "Variants compare weights and model sizes.", _ENSEMBLE)
    ] = ForestEnsemble.variant_submodels,
    selection: Annotated[
        str,
        Option("Choice of genes", "Genes are chosen within each training fold.", choices=SELECTIONS, only_with=_SVM),
    ] = MutationSVM.selection,
    min_rate: Annotated[float, filter_option("Minimum mutation rate, in either group", _SVM)] = PAPER.rate,
    min_difference: Annotated[float, filter_option("Minimum difference in rate", _SVM)] = PAPER.difference,
    max_p: Annotated[float, filter_option("Maximum chi-square p-value", _SVM)] = PAPER.p,
    top: Annotated[int, _count("Number of genes", "This applies to top-N and mRMR.", _SVM)] = MutationSVM.top,
    kernel: Annotated[
        str,
        Option(
            "Kernel",
            "A tuned kernel is chosen within each training fold.",
            choices={name: name.capitalize() for name in ("tuned", *KERNELS)},
            only_with=_SVM,
        ),
    ] = MutationSVM.kernel,
    inner_folds: Annotated[
        int, _count("Inner folds", "The kernel is tuned on these.", _SVM, 2, 20)
    ] = MutationSVM.inner_folds,
    conservation: Conservation = None,
    rates: Annotated[
        Path | None, Option("Your own table of rates", "It takes the place of --conservation.", advanced=True)
    ] = None,
    rate_column: RateColumn = None,
    gene_map: FeatureGenes = None,
    gene_sets: GeneSets = None,
    folds: Folds = None,
    blocks: BlockNames = (),
    no_variants: Annotated[
        bool, Option("Compare no variants", "Skips other weights, selections and sizes, to save time.", advanced=True)
    ] = False,
    useful_gain: Annotated[
        float, Option("Smallest useful gain in AUROC", minimum=0, maximum=0.5, advanced=True)
    ] = USEFUL_AUROC,
    fold_count: FoldCount = 5,
    repeats: Repeats = 3,
    allow_follow_up: AllowFollowUp = (),
    steps: Steps = None,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """The evolution-informed model (Liu et al. 2017) selects features by a lasso that favours conserved genes and
    small p-values, and lets class-balanced random forests vote. The SVM (Zhang et al. 2017) selects genes by how their
    mutation rates differ between the outcomes, and always keeps the clinical covariates.

    Imputation, scaling, tests, selection and tuning happen inside the training fold. It reports the AUROC and
    balanced accuracy of each table of features and of all together, and the gain over the clinical covariates on
    the same folds. It also makes the papers' comparisons of weights, selections and model sizes, with a control in
    which the rates are shuffled among the genes. A higher risk is always worse.
    """
    options = dict(locals(), compare_variants=not no_variants)
    if conservation and rates and len(read_rates(conservation)):
        raise InputError("There are two sources of rates. Give alignments or --rates, but not both.")
    summaries, sets = [read_summary(path) for path in steps or ()], read_gene_sets(gene_sets) if gene_sets else {}
    study = read_study(read_outcome(outcome).as_binary(horizon), features, blocks, folds, allow_follow_up)
    weights = feature_weights(
        study.blocks, *read_conservation(study.blocks, rates or conservation, rate_column, gene_map)
    )
    estimator = from_options(CLASSIFIER, model, weights=weights["weight"].to_dict(), **options)
    validation = Plan.of(study, estimator, fold_count, repeats).run(useful_gain, threads)
    write_results(job, classifier_results(study, validation, weights, sets), _OUTPUTS, summaries)
