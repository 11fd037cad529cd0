"""Test measures of heterogeneity against confounders, and for prognostic value."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.data.blocks import CLINICAL, DRIVERS
from evocast.formats.results.clusterings import read_confounders, read_measure_sets
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.formats.tables.writing import write_table
from evocast.heterogeneity.confounders import correlations
from evocast.models.folds import make_folds
from evocast.models.heterogeneity import PrognosticValue, prognostic_value
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import OUTCOME, Folds, Repeats
from evocast.toolkit.parameters import ABECASSIS, AllowFollowUp, Seed, Threads


def _methods(step: Mapping[str, Any]) -> str:
    text = (
        "Pearson correlations of the measures of heterogeneity with each other and with possible confounders were "
        "tested, with the Benjamini-Hochberg correction."
    )
    if step["repeats"]:
        folds = f"{step['repeats']} × {step['folds']}-fold cross-validation"
        text += (
            " The measures were tested jointly in Cox models, adjusted for the clinical and technical covariates, "
            "drivers and mutation burden that were available. Their predictive value was assessed with a survival "
            f"support vector machine in {folds}."
        )
    return text


@tool(
    "Assess heterogeneity measures",
    Section.MODELS_AND_REPORTS,
    memory=1000,
    operations=[Operation.CORRELATION, Operation.REGRESSION_ANALYSIS],
    keywords="intratumour heterogeneity, ITH",
    outputs=[
        Output("correlations.tsv", "Correlations", kind="confounding"),
        Output("prognosis.tsv", "Prognostic value", short=True, kind="prognostic_value"),
        Output("forms.tsv", "Models with quadratic terms, or with the number of clones alone", kind="model_forms"),
        Output("association.tsv", "Joint test of the measures", short=True, kind="measure_test"),
        Output("ratios.tsv", "Hazard ratio of each measure", kind="measure_ratios"),
    ],
    citations=[ABECASSIS],
    methods=_methods,
    examples=[
        Example(
            {
                "measures": {"clones": "heterogeneity/measures.tsv"},
                "confounders": {"counts": "heterogeneity/confounders.tsv"},
                "outcome": "clinical/outcome.tsv",
                "clinical": "clinical/features.tsv",
                "repeats": 1,
            },
            {"correlations.tsv": r"\tclones\tpurity\t\d+\t", "prognosis.tsv": r"\nall\tclinical\t0\.\d+"},
        )
    ],
)
def assess_heterogeneity(
    job: Job,
    measures: Annotated[
        dict[str, Path],
        Option(
            "Measures",
            "A name, and the features of benchmark-clones, clone-features or clone-reliability.",
            takes=("benchmark-clones/features.tsv", "clone-reliability/features.tsv"),
            sample="heterogeneity/measures.tsv",
        ),
    ],
    confounders: Annotated[
        dict[str, Path],
        Option(
            "Confounders",
            "A name, and a table with one row per patient, such as the confounders.tsv of benchmark-clones or "
            "immune scores from geneset-scores.",
            takes=("benchmark-clones/confounders.tsv",),
            sample="heterogeneity/confounders.tsv",
        ),
    ],
    outcome: Annotated[Path | None, OUTCOME] = None,
    clinical: Annotated[
        Path | None,
        Option(
            "Clinical covariates",
            "The features.tsv of import-clinical.",
            sample="clinical/features.tsv",
            takes=("import-clinical/features.tsv",),
        ),
    ] = None,
    drivers: Annotated[
        Path | None,
        Option(
            "Driver features",
            "The features.tsv of driver-features, which the tests adjust for.",
            takes=("driver-features/features.tsv",),
        ),
    ] = None,
    folds: Folds = None,
    repeats: Repeats = 3,
    allow_follow_up: AllowFollowUp = (),
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Correlates every measure with every confounder, and the methods' numbers of clones and MATH with each other,
    with the Benjamini-Hochberg correction. Columns named SET/MEASURE form a set; so do a file's other columns.

    With an outcome, the measures are tested as test-markers tests clonal structure: adjusted for the clinical
    covariates, any drivers, and the confounders named purity, depth, regions, mutation_count and genome_altered.

    Each set and all together also go into a survival SVM in 5-fold cross-validation, alone and beside the clinical
    covariates. Each set's model is then compared with one that adds quadratic terms, and with one that has
    only the number of clones.
    """
    sets = read_measure_sets(measures)
    patients = pd.concat(sets.values(), axis=1).index
    others = read_confounders(confounders, patients)
    found = correlations(sets, others)
    write_table(job.folder / "correlations.tsv", _rounded(found))
    job.details |= {"sets": len(sets), "confounders": list(others), "tests": len(found), "repeats": None}

    value = PrognosticValue()
    if outcome and len(followed := read_outcome(outcome)):
        files = {f"measures {name}": path for name, path in measures.items()}
        files |= {name: path for name, path in ((CLINICAL, clinical), (DRIVERS, drivers)) if path}
        study = read_study(followed.as_time_to_event(), files, (), folds, allow_follow_up)
        job.count("patients", study.counts)
        study.require_enough()
        numbers = (
            make_folds(study.outcome.to_frame()["event"], 5, repeats, seed) if study.folds is None else study.folds
        )
        job.progress(f"{len(sets)} sets of measures, {len(study.outcome):,} patients, {study.outcome.events:,} events")
        value = prognostic_value(sets, study.blocks, others, study.outcome, numbers, seed, threads, allow_follow_up)
        job.details |= {"repeats": numbers.shape[1], "folds": int(numbers.iloc[:, 0].nunique())}
    for name, table in value._asdict().items():
        write_table(job.folder / f"{name}.tsv", _rounded(table))


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.round(4).assign(
        **{name: [float(f"{p:.3g}") for p in table[name]] for name in table.filter(regex="(^|_)[pq]$")}
    )
