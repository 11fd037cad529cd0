"""Score new patients with a saved model, and validate it if their outcomes are known."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from evocast.formats.results.models import read_model, read_summary
from evocast.formats.results.outcomes import read_blocks, read_outcome
from evocast.formats.results.patients import read_by_patient
from evocast.formats.tables.identifiers import require_overlap
from evocast.models.model import Model
from evocast.models.scoring import score_patients
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import FEATURES, OUTCOME, Steps, Times
from evocast.toolkit.model_results import write_results
from evocast.toolkit.parameters import TAO, Seed
from evocast.toolkit.patients import LeftOut, TumourTable
from evocast.toolkit.reasons import with_reasons

_OUTPUTS = [
    Output("predictions.tsv", "Risk of each patient", kind="label_scores scores signature_scores"),
    Output("contributions.tsv", "Features behind each score", kind="contributions"),
    Output(
        "validation.tsv", "External validation", short=True, kind="validation label_validation signature_validation"
    ),
    Output("risk_groups.tsv", "Risk groups with their outcomes", kind="risk_groups signature_groups"),
    Output("hazard_ratios.tsv", "Hazard ratio of the risk groups", kind="hazard_ratios signature_ratios"),
    Output("calibration.tsv", "Calibration", kind="calibration"),
    Output("decision_curves.tsv", "Decision curves", kind="decision_curves"),
    Output("characteristics.tsv", "Characteristics of the training and the new patients", kind="characteristics"),
    Output("patients.tsv", "Table of patients with their risks", kind="patient_table"),
]
_MODELS = {
    ("survival", "block-ridge"): "a ridge-penalised Cox model",
    ("survival", "lasso"): "a lasso Cox model",
    ("survival", "stepwise"): "a Cox model with forward selection",
    ("survival", "svm"): "a survival support vector machine",
    ("classifier", "block-ridge"): "a ridge-penalised logistic model",
    ("classifier", "evolution-informed"): "an ensemble of random forests",
    ("classifier", "svm"): "a support vector machine",
}


def _methods(step: Mapping[str, Any]) -> str:
    model = _MODELS.get((step["kind"], step["method"]), f"a {step['method']} model")
    sentences = [
        f"Patients were scored, without refitting, by {model} trained on {step['training_patients']:,} patients."
    ]
    if step["same_processing"]:
        sentences.append("Their features were computed with the same settings and reference files as in training.")
    if step["competing_events"]:
        sentences.append("Absolute risks are cumulative incidences, from a cause-specific model of each type of event.")
    if step.get("validated"):
        score = "Harrell's C-index" if step["kind"] == "survival" else "the area under the ROC curve (AUROC)"
        within = f", within {step['validation_strata']} strata," if step["validation_strata"] > 1 else ""
        sentences.append(
            f"Discrimination was measured by {score}{within} in the patients who were not in the training set, with a "
            "95% confidence interval from the infinitesimal jackknife."
        )
    if step.get("gain_assessed"):
        sentences.append(
            "The gain is the paired difference from a model of the clinical covariates alone, which was fitted to the "
            "same training patients; its interval allows for the covariance of the two estimates."
        )
    return " ".join([*sentences, step.get("calibration_methods", "")]).strip()


@tool(
    "Score new patients",
    Section.MODELS_AND_REPORTS,
    memory=800,
    operations=[Operation.PREDICTION, Operation.VALIDATION],
    keywords="risk score, external validation, Kaplan-Meier, calibration",
    outputs=_OUTPUTS,
    methods=_methods,
    citations=[TAO],
    examples=[
        Example(
            {
                "model": "survival/model.json",
                "features": {"clinical": "clinical/features.tsv", "mutations": "counts/features.tsv"},
                "times": "365",
            },
            {"predictions.tsv": r"SIM-0001\t-?\d\.\d+\t\d+\t(high|low)\t0\.\d+\t1\t"},
        )
    ],
)
def predict(
    job: Job,
    model: Annotated[
        Path, Option("Model", "The model.json of fit-survival, fit-classifier or screen-signatures.", "json")
    ],
    features: Annotated[
        dict[str, Path],
        replace(FEATURES, takes=(*FEATURES.takes, "propagate/features.tsv", "mutated-genes/features.tsv")),
    ],
    outcome: Annotated[
        Path | None,
        replace(OUTCOME, help="The outcome.tsv of import-clinical, to validate the model or to give strata."),
    ] = None,
    times: Times = (),
    tumours: TumourTable = None,
    left_out: LeftOut = None,
    steps: Steps = None,
    seed: Seed = 1,
) -> None:
    """Gives each patient a risk score, its percentile among the training patients, the probability of the event by
    chosen times, and the features behind the score. With an outcome, it validates the model and its gain over the
    clinical covariates. Patients from the training set are recognised, and left out of the validation.

    The tables of features must have the names that they had in training. A covariate that is in another unit or coding
    for many patients stops the run. A patient who is far outside the training data gets no score, and a reason. A value
    that a patient lacks is imputed from the training data, and flagged.
    """
    saved, summaries = Model(read_model(model)), [read_summary(path) for path in steps or ()]
    # score-patients always passes the heat, which is thousands of columns wide.
    blocks = read_blocks(features, [name for name in features if name != "heat" or name in set(saved.terms["block"])])
    known = read_outcome(outcome, blocks.patients) if outcome else None
    if known is not None:
        require_overlap(str(outcome), known.patients, "the features", blocks.patients)
    described = read_by_patient(tumours, blocks.patients) if tumours else None
    reasons = read_by_patient(left_out, blocks.patients, ["reason"])["reason"] if left_out else None
    results = score_patients(saved, blocks, known, times, summaries, seed, described, reasons)
    results.tables["contributions"] = with_reasons(results.tables["contributions"])
    write_results(job, results, _OUTPUTS)
