"""Rank features by how often forward selection chooses them for a survival model."""

from typing import Annotated

from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.models.ranking import ranking_results
from evocast.report.figures.features import correlation_plot, map_plot
from evocast.report.figures.style import save_figure
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.figures import figure_outputs
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import BlockNames, Features, OutcomeFile
from evocast.toolkit.model_results import write_results
from evocast.toolkit.parameters import TAO, AllowFollowUp, Seed, Threads

_OUTPUTS = [
    Output("importance.tsv", "Selection frequencies", kind="importance"),
    Output("class_importance.tsv", "Selection frequencies within each class", kind="class_importance"),
    Output("correlations.tsv", "Correlations of the top features", kind="correlations"),
    Output("tsne.tsv", "t-SNE map of the patients", kind="tsne"),
    *figure_outputs("correlations", "Correlation heatmap"),
    *figure_outputs("tsne", "t-SNE figure"),
]


@tool(
    "Rank features",
    Section.MODELS_AND_REPORTS,
    memory=1000,
    operations=[Operation.FEATURE_SELECTION],
    keywords="importance, t-SNE, heatmap",
    outputs=_OUTPUTS,
    methods="Features were ranked by how often forward selection in a Cox model chose them, over {bootstraps:,} "
    "bootstrap samples of the patients.",
    citations=[TAO],
    examples=[
        Example(
            {
                "outcome": "clinical/outcome.tsv",
                "features": {"clinical": "clinical/features.tsv", "mutations": "counts/features.tsv"},
                "bootstraps": 20,
                "by_class": True,
            },
            {"importance.tsv": r"feature\tfrequency\tblock\tcoefficient\n\S+\t0\.\d+\t"},
        )
    ],
)
def rank_features(
    job: Job,
    outcome: OutcomeFile,
    features: Features,
    bootstraps: Annotated[
        int, Option("Bootstraps", "The number of resamples of the patients and features.", minimum=1, maximum=100_000)
    ] = 1000,
    by_class: Annotated[
        bool,
        Option(
            "Also rank each class of feature alone",
            "The classes are clinical, driver and evolutionary features. The last are also shuffled, as a control.",
        ),
    ] = False,
    blocks: BlockNames = (),
    inner_folds: Annotated[
        int,
        Option("Inner folds", "A value of 0 leaves out one patient at a time.", minimum=0, maximum=20, advanced=True),
    ] = 3,
    allow_follow_up: AllowFollowUp = (),
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Repeats forward selection on 80% of the features and a bootstrap sample of 80% of the patients. A feature that
    is picked whenever it is drawn has a frequency of about 0.8.

    Some features come first even when none predicts anything. Trust the ranking only if fit-survival finds a signal.
    The heatmap shows the top features, and the map the top evolutionary ones with contours of survival. As they were
    chosen on these outcomes, the map separates these patients better than it would new ones.
    """
    study = read_study(read_outcome(outcome).as_time_to_event(), features, blocks, None, allow_follow_up)
    job.progress(f"{bootstraps:,} bootstraps of {len(study.outcome):,} patients")
    results = ranking_results(study, bootstraps, inner_folds, by_class, seed, threads)
    write_results(job, results, _OUTPUTS)
    correlations, places = results.tables["correlations"].set_index("correlation_of"), results.tables["tsne"]
    save_figure(correlation_plot(correlations), job.folder / "correlations")
    save_figure(map_plot(places), job.folder / "tsne")
