"""Test whether drivers, burden and clonal structure are associated with the outcome."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.formats.tables.writing import write_table
from evocast.inference import markers as inference
from evocast.models.regressions import regression_table, relation_table
from evocast.report.document import listing
from evocast.report.figures.markers import marker_forest
from evocast.report.figures.style import notice_figure, save_figure
from evocast.report.figures.subgroups import featured_markers, subgroup_forest
from evocast.report.names import feature_name
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.figures import figure_outputs
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import OUTCOME, BlockNames, Features
from evocast.toolkit.parameters import AllowFollowUp

_EXAMPLE = {
    "outcome": "clinical/outcome.tsv",
    "features": {"clinical": "clinical/features.tsv", "mutations": "counts/features.tsv"},
}


def _methods(step: Mapping[str, Any]) -> str:
    model = "logistic regression" if step["ratio_type"] == "odds" else "Cox regression with Efron's method for ties"
    if step["competing_events"]:
        model = "cause-specific " + model
    sentences = [
        f"Each marker was tested by {model}{', within strata' if step['strata'] > 1 else ''}, among the patients who "
        "had a value for it. Continuous markers were modelled linearly, per standard deviation, and were split at the "
        "median only for figures. Drivers were adjusted for the clinical and technical covariates; markers of burden "
        "were also adjusted for drivers, and markers of clonal structure for both drivers and burden. The most "
        "frequently mutated drivers were always included. Other drivers, chromosome arms and non-linear terms entered "
        "by forward selection at p < 0.005, and a marker had to remain significant without the selected terms that "
        "failed a Bonferroni correction. Missing covariates were replaced by the mean, with a missing-value indicator. "
        "The p-value of a marker was the larger of those from the likelihood-ratio and Wald tests, with a small-sample "
        "correction for the number of covariates. Confidence intervals were Wald intervals, or test-based where these "
        "disagreed with the test. Within each group of markers, p-values were adjusted by the Benjamini-Hochberg "
        "method and combined by Simes's test, at the 5% level."
    ]
    main = "The markers of burden and clonal structure"
    if step["markers"]:
        main = "These markers"
        names = listing([feature_name(name, step["covariates"]) for name in step["markers"]])
        sentences.append(f"Prespecified markers formed a separate group: {names}.")
    if variables := listing([feature_name(name, step["covariates"]) for name in step["subgroup_variables"]]):
        sentences.append(
            f"{main} were also assessed in subgroups defined by {variables}, with continuous variables split "
            "at the median. Interaction was tested with Cochran's Q and adjusted by the Benjamini-Hochberg method."
        )
    return " ".join(sentences)


@tool(
    "Test markers",
    Section.MODELS_AND_REPORTS,
    memory=1500,
    operations=[Operation.STATISTICAL_INFERENCE, Operation.REGRESSION_ANALYSIS],
    keywords="biomarkers, Cox or logistic regression, hazard ratio, forest plot, Kaplan-Meier groups",
    outputs=[
        Output("answers.tsv", "Answers", short=True, kind="answers"),
        Output("further_answers.tsv", "Further answers", short=True, kind="further_answers"),
        Output("markers.tsv", "Ratios of the markers", kind="markers"),
        Output("groups.tsv", "Patients grouped by each marker", kind="marker_groups"),
        Output("subgroups.tsv", "Markers by subgroup", kind="marker_subgroups"),
        Output("regressions.tsv", "Univariable and multivariable models", kind="regressions"),
        Output("relations.tsv", "Correlations of markers with covariates", kind="relations"),
        *figure_outputs("forest", "Forest plot of the markers"),
        *figure_outputs("subgroup_forest", "Forest plot by subgroup"),
    ],
    methods=_methods,
    citations=["10.1093/biomet/73.3.751"],
    examples=[
        Example(
            _EXAMPLE | {"markers": "indel"},
            {"answers.tsv": r"\nclonal_structure\tnot assessed\t", "markers.tsv": r"\nindel\tnamed\t"},
        ),
        Example(_EXAMPLE | {"markers": "indels"}, error="The nearest names are 'indel'"),
    ],
)
def test_markers(
    job: Job,
    outcome: Annotated[
        Path, replace(OUTCOME, help="The outcome.tsv of import-clinical: a time to an event, or two groups.")
    ],
    features: Features,
    markers: Annotated[
        tuple[str, ...],
        Option("Your own markers", "Any features, separated by commas. Choose them before you see the results."),
    ] = (),
    subgroups: Annotated[
        tuple[str, ...],
        Option(
            "Variables that define subgroups",
            "Covariates or other features, separated by commas. By default, all clinical covariates and the strata.",
        ),
    ] = (),
    blocks: BlockNames = (),
    evolutionary: Annotated[
        tuple[str, ...],
        Option(
            "Tables that measure evolution",
            "The names of your own tables of features that measure clonal structure.",
            advanced=True,
        ),
    ] = (),
    allow_follow_up: AllowFollowUp = (),
) -> None:
    """Answers three questions: are the drivers, the burden of changes and the clonal structure associated with the
    outcome? Each is adjusted for the clinical covariates, for purity, depth, panel and the number of regions, and for
    the groups of markers before it. Give the features of import-clinical, driver-features, evolution-markers and
    mutation-features, under the names clinical, drivers, markers and mutations.

    Each marker gets a hazard ratio, or an odds ratio for a label, per standard deviation or for yes against no.
    Above 1 is worse. A question is associated if any of its markers has a q-value under 0.05. Otherwise the answer
    gives the ratio that the cohort could have detected, or says that too few patients have the markers.

    Your own markers, or else those of burden and clonal structure, are also analysed by subgroup with a test of
    interaction, in univariable and multivariable Cox or logistic regressions, and for correlation with the covariates.
    """
    allowed = (*allow_follow_up, *inference.MAY_SEPARATE)
    given = read_outcome(outcome)
    study = read_study(given, features, blocks, allow_follow_up=allowed)
    results = inference.test_markers(study.blocks, study.outcome, markers, evolutionary, allow_follow_up, subgroups)

    for name in ("answers", "further_answers", "markers", "groups", "subgroups"):
        write_table(job.folder / f"{name}.tsv", getattr(results, name))
    covariates = study.blocks.get(CLINICAL, pd.DataFrame())
    write_table(job.folder / "regressions.tsv", regression_table(results.main_markers, covariates, study.outcome))
    write_table(job.folder / "relations.tsv", relation_table(results.main_markers, covariates))

    ratio_type = results.answers["ratio_type"].iloc[0]
    save_figure(marker_forest(results.markers, ratio_type, given.label_names), job.folder / "forest")
    if results.subgroups.empty:
        by_subgroup = notice_figure(
            "Subgroups were not assessed. They need a covariate, and a marker that can be tested."
        )
    else:
        featured = featured_markers(results.markers, results.subgroups)
        by_subgroup = subgroup_forest(featured, results.subgroups, ratio_type, given.label_names)
    save_figure(by_subgroup, job.folder / "subgroup_forest")
    job.count("patients", study.counts)
    job.details |= {"events": study.outcome.events, "ratio_type": ratio_type, "strata": len(given.strata)}
    job.details["competing_events"] = 0 if study.outcome.binary else int(study.outcome.competing.sum())
    job.details["subgroup_variables"] = list(results.subgroups["variable"].unique())
    job.details |= {"label_names": given.label_names, "covariates": list(covariates)}
