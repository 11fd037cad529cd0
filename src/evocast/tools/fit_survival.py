"""Fit a survival model, and cross-validate what each group of features adds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from evocast.data.blocks import CLINICAL, EVOLUTIONARY_BLOCKS, block_name
from evocast.errors import InputError, examples
from evocast.formats.references.rates import read_conservation
from evocast.formats.results.models import read_model, read_summary
from evocast.formats.results.outcomes import read_blocks, read_outcome, read_study
from evocast.formats.results.patients import read_by_patient
from evocast.inference.characteristics import ordered_covariates
from evocast.models.conservation_prior import feature_weights
from evocast.models.cross_validation import USEFUL_C_INDEX, Plan
from evocast.models.estimator import CLASSIFIER, SURVIVAL, from_options, labels
from evocast.models.model import Model
from evocast.models.prognosis import out_of_fold_patients, prognosis_results
from evocast.models.survival.stepwise import StepwiseCox
from evocast.report.document import listing
from evocast.report.names import feature_name
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import (
    BlockNames,
    Conservation,
    FeatureGenes,
    Features,
    FoldCount,
    Folds,
    OutcomeFile,
    Permutations,
    RateColumn,
    Repeats,
    Steps,
    Times,
)
from evocast.toolkit.model_results import model_methods, write_results
from evocast.toolkit.parameters import ABECASSIS, TAO, AllowFollowUp, Seed, Threads
from evocast.toolkit.patients import LeftOut, TumourTable

_EXAMPLE = {
    "outcome": "clinical/outcome.tsv",
    "features": {"clinical": "clinical/features.tsv", "mutations": "counts/features.tsv"},
}
_EXPECTED = {"performance.tsv": r"\nall\t0\.\d+", "gains.tsv": r"all_features\tall\tclinical\t"}
_OUTPUTS = [
    Output("gains.tsv", "Headline gains", short=True, kind="gains label_gains"),
    Output("performance.tsv", "C-index or AUROC by feature set", short=True, kind="performance label_performance"),
    Output("predictions.tsv", "Out-of-fold risks"),
    Output("metrics.tsv", "Uno's C, AUC and Brier score", kind="metrics"),
    Output("calibration.tsv", "Calibration", kind="calibration"),
    Output("risk_groups.tsv", "Out-of-fold risk groups", kind="risk_groups label_groups"),
    Output("hazard_ratios.tsv", "Hazard or odds ratios", kind="hazard_ratios odds_ratios"),
    Output("shares.tsv", "Shares of risk", short=True, kind="shares"),
    Output("permutations.tsv", "Permutation controls", kind="permutations"),
    Output("coefficients.tsv", "Coefficients of the final model", kind="coefficients"),
    Output("curves.tsv", "ROC and precision-recall curves of a binary outcome", kind="label_curves"),
    Output("confusion.tsv", "Confusion matrices of a binary outcome", kind="confusion"),
    Output("characteristics.tsv", "Patient characteristics", kind="characteristics"),
    Output("decision_curves.tsv", "Decision curves", kind="decision_curves"),
    Output("subgroup_performance.tsv", "Accuracy by subgroup", kind="subgroup_performance"),
    Output("patients.tsv", "Table of patients with their risks", kind="patient_table"),
    Output("model.json", "Model", "json"),
]
_PRIOR_NAMES = {"TP53": "TP53 mutation", "cna:CDKN2A": "loss of CDKN2A"}


def _methods(step: Mapping[str, Any]) -> str:
    more = []
    if step.get("covariate_priors"):
        more.append(
            f"Prior knowledge was used for {listing(step['covariate_priors'])}, in the clinical model too. Each "
            "such coefficient was shrunk towards a value that is typical of cancer, unless the data disagreed."
        )
    if step.get("priors"):
        more.append(
            "Prior knowledge was used for genomic features that are adverse across cancer types: the prior was "
            "centred on a small adverse effect for "
            f"{listing([_PRIOR_NAMES.get(name) or feature_name(name) for name in step['priors']])}."
        )
    if prior := step.get("prior_model"):
        more.append(
            f"The models started from an earlier model of {prior['patients']:,} other patients, with which they shared "
            f"{prior['covariates']:,} clinical and {prior['genomic_features']:,} genomic features. The weight given to "
            f"its genomic coefficients was estimated within each training fold, and was {prior['weight']:.2f} in the "
            "final model, where 0 is none and 1 is full. It was not used in any test of association."
        )
        if prior["other_disease"]:
            more.append(
                "The two cohorts differed in which genes were mutated, so little trust was placed in it a priori."
            )
    more.append(
        "Groups of features were added in this order: clinical covariates, technical covariates, drivers (including "
        "arm-level copy number), burden and clonal structure. The gain from each group was measured against a model "
        "with all earlier groups. A useful gain was ruled out only if score tests of the added features also "
        "excluded it."
    )
    if "conservation" in step:
        more.append("Features of conserved genes were penalised less (Liu et al. 2017).")
    if step["strata"] > 1:
        more.append(f"Patients were compared within {step['strata']} strata.")
    text = model_methods(step, "The AUROC" if "positives" in step else "Harrell's C", " ".join(more))
    return f"{text} {step['calibration_methods']}"


@tool(
    "Fit survival model",
    Section.MODELS_AND_REPORTS,
    memory=2000,
    operations=[Operation.REGRESSION_ANALYSIS, Operation.VALIDATION],
    keywords="Cox regression, Kaplan-Meier, hazard ratio, C-index, lasso, prognosis",
    outputs=_OUTPUTS,
    methods=_methods,
    citations=[TAO, ABECASSIS],
    examples=[
        Example(_EXAMPLE, _EXPECTED),
        *(Example(_EXAMPLE | {"model": model, "repeats": 1}, _EXPECTED) for model in ("stepwise", "lasso", "svm")),
    ],
)
def fit_survival(
    job: Job,
    outcome: OutcomeFile,
    features: Features,
    model: Annotated[
        str,
        Option(
            "Model", "The default suits most cohorts. The others are those of the papers.", choices=labels(SURVIVAL)
        ),
    ] = "block-ridge",
    inner_folds: Annotated[
        int,
        Option(
            "Inner folds",
            "For tuning within each training fold. With forward selection, 0 leaves out one patient at a time.",
            minimum=0,
            maximum=20,
            only_with=("model", "stepwise", "lasso", "svm"),
        ),
    ] = StepwiseCox.inner_folds,
    shortlist: Annotated[
        int,
        Option(
            "Candidates fitted in full at each step",
            "The best by a one-step fit. 0 fits them all, which is much slower.",
            minimum=0,
            only_with=("model", "stepwise"),
        ),
    ] = StepwiseCox.shortlist,
    prior: Annotated[
        Path | None,
        Option(
            "Model to start from",
            "The model.json of fit-survival for a larger cohort of other patients. It helps most with a small cohort "
            "of the same disease. How far to trust it is learned from your patients.",
            "json",
            only_with=("model", "block-ridge"),
        ),
    ] = None,
    folds: Folds = None,
    conservation: Conservation = None,
    rate_column: RateColumn = None,
    gene_map: FeatureGenes = None,
    blocks: BlockNames = (),
    times: Times = (),
    permutations: Permutations = 0,
    evolutionary: Annotated[
        tuple[str, ...],
        Option(
            "Tables that measure evolution",
            "The names of your own tables of features that measure clonal structure, and so count as evolution.",
            advanced=True,
        ),
    ] = EVOLUTIONARY_BLOCKS,
    no_priors: Annotated[
        bool,
        Option(
            "Use no prior knowledge",
            "By default, age, stage, grade, TP53 mutation, CDKN2A loss and copy-number changes are expected to be "
            "adverse, until the data say otherwise.",
            only_with=("model", "block-ridge"),
        ),
    ] = False,
    useful_gain: Annotated[
        float, Option("Smallest useful gain in C-index or AUROC", minimum=0, maximum=0.5, advanced=True)
    ] = USEFUL_C_INDEX,
    fold_count: FoldCount = 5,
    repeats: Repeats = 3,
    allow_follow_up: AllowFollowUp = (),
    tumours: TumourTable = None,
    left_out: LeftOut = None,
    steps: Steps = None,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """By default, fits a Cox model in which clinical covariates are weakly penalised, and genomic features are
    shrunk towards small expected effects. Imputation, scaling, selection and tuning happen inside the training fold.
    A small cohort can start from the model of a large one.

    It reports the C-index of each table of features and of all together. It then adds drivers, burden and clonal
    structure in turn to the clinical and technical covariates, and measures each gain on the same folds. A higher risk
    is always worse. If the outcome has a stratum column, patients are compared only within a stratum. If it is a
    label, the model is logistic, and the results are AUROCs and odds ratios.
    """
    if unknown := set(evolutionary) - {*EVOLUTIONARY_BLOCKS, *features}:
        raise InputError(f"--evolutionary names {examples(unknown)}, but the tables are {examples(features, 20)}.")
    if prior and model != "block-ridge":
        raise InputError(f"--prior works only with the default --model, and not with {model!r}. Leave out one of them.")
    summaries = [read_summary(path) for path in steps or ()]
    known = read_outcome(outcome)
    study = read_study(
        known.as_time_to_event() if known.has_follow_up else known, features, blocks, folds, allow_follow_up
    )
    covariates = {name: path for name, path in features.items() if block_name(name) == CLINICAL}
    clinical = read_blocks(covariates, patients=known.names).given.get(CLINICAL)
    reasons = read_by_patient(left_out, known.names, ["reason"])["reason"] if left_out else None
    described = read_by_patient(tumours, [*known.names, *study.left_out]) if tumours else None
    if study.outcome.binary and (model != "block-ridge" or times):
        raise InputError("A binary outcome takes the default --model and no --times. fit-classifier has other models.")
    weights = feature_weights(study.blocks, *read_conservation(study.blocks, conservation, rate_column, gene_map))
    options = {
        "inner_folds": inner_folds,
        "shortlist": shortlist,
        "priors": not no_priors,
        "prior": Model(read_model(prior)) if prior else None,
        "times": times,
        "seed": seed,
    }
    options["weights"] = weights["weight"].to_dict() if conservation else None
    estimator = from_options(CLASSIFIER if study.outcome.binary else SURVIVAL, model, **options)
    validation = Plan.of(study, estimator, fold_count, repeats, evolutionary).run(useful_gain, threads)
    results = prognosis_results(study, validation, weights, permutations, threads, ordered_covariates(summaries))
    results.tables["patients"] = out_of_fold_patients(study, validation, known, clinical, described, reasons)
    results.details |= validation.details
    write_results(job, results, _OUTPUTS, summaries)
