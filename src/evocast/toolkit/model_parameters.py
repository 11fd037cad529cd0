"""Parameters of the tools that fit, test or apply models."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from evocast.toolkit.declaration import ALL_SUMMARIES, Option

OUTCOME = Option(
    "Outcome",
    "The outcome.tsv of import-clinical, or a table with the columns patient, time and event.",
    sample="clinical/outcome.tsv",
    takes=("import-clinical/outcome.tsv",),
)
OutcomeFile = Annotated[Path, OUTCOME]
LabelFile = Annotated[
    Path,
    replace(
        OUTCOME,
        help="The outcome.tsv of import-clinical, or a table with the columns patient and label (1 for the poor "
        "outcome), or patient, time and event.",
    ),
]
Horizon = Annotated[
    float | None,
    Option(
        "Horizon",
        "With a time-to-event outcome, an event by this time counts as the poor outcome. "
        "Patients who were censored earlier are left out.",
        minimum=0,
    ),
]
Folds = Annotated[
    Path | None,
    Option(
        "Folds",
        "A table with a patient column, and one column of fold numbers per repeat. By default, they are random.",
        advanced=True,
    ),
]
_FEATURE_TOOLS = (
    *("import-clinical", "driver-features", "mutation-features", "clone-features", "evolution-markers"),
    *("geneset-scores", "conservation-burden"),
)
FEATURES = Option(
    "Table of features",
    "A name, and a table with one row per patient. The tables named clinical and drivers are the baselines.",
    sample="clinical/features.tsv",
    takes=tuple(f"{name}/features.tsv" for name in _FEATURE_TOOLS),
)
Features = Annotated[dict[str, Path], FEATURES]
BlockNames = Annotated[
    tuple[str, ...],
    Option("Tables of features to use", "Their names, separated by commas. By default, all are used.", advanced=True),
]
Times = Annotated[
    tuple[str, ...],
    Option(
        "Times of interest",
        "Times in the unit of the training outcome, separated by commas. By default, round times are chosen.",
    ),
]
Steps = Annotated[
    list[Path] | None,
    Option(
        "Summary of an earlier step",
        "The summary.json of each step that made the features, which records its settings and reference files.",
        "json",
        advanced=True,
        takes=(ALL_SUMMARIES,),
    ),
]
Conservation = Annotated[
    Path | None,
    Option(
        "Rates of evolution",
        "The genes.tsv of conservation, or any table of genes and rates. Features of conserved genes are favoured.",
        sample="rates/genes.tsv",
    ),
]
RateColumn = Annotated[
    str | None,
    Option(
        "Column of rates", "Name it if it is not called rate. Lower values must mean more conserved.", advanced=True
    ),
]
FeatureGenes = Annotated[
    Path | None,
    Option(
        "Gene of each feature",
        "The genes.tsv of import-matrix. It is needed if the features are probes or antibodies.",
    ),
]
FoldCount = Annotated[
    int, Option("Number of folds", "Each part of the cohort is held out in turn.", minimum=2, maximum=20, advanced=True)
]
Repeats = Annotated[
    int, Option("Repeats of cross-validation", "Each repeat has new folds.", minimum=1, maximum=100, advanced=True)
]
Permutations = Annotated[
    int,
    Option("Permutations", "The number of runs on shuffled data, as a negative control.", minimum=0, maximum=10_000),
]
