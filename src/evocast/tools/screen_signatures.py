"""Screen gene sets for signatures of recurrence, and cross-validate their vote."""

from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.formats.references.genes import read_gene_sets
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.models import read_summary
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.formats.results.screens import read_screened, read_shard
from evocast.models.cross_validation import Plan
from evocast.models.recurrence.groups import USEFUL_SIGNAL, with_labels
from evocast.models.recurrence.results import check_inputs, shard_results, signature_results
from evocast.models.recurrence.screening import Rules, Screened
from evocast.models.recurrence.vote import SignatureVote
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import FoldCount, Folds, LabelFile, Permutations, Repeats, Steps
from evocast.toolkit.model_results import model_methods, write_results
from evocast.toolkit.network_parameters import load_edges
from evocast.toolkit.parameters import MILANESE, AllowFollowUp, GeneSets, Hgnc, Seed, Threads

_OUTPUTS = [
    Output("performance.tsv", "AUROC and verdict", short=True, kind="signature_performance"),
    Output("precision.tsv", "Precision and recall by risk group", short=True),
    Output("predictions.tsv", "Out-of-fold risks"),
    Output("risk_groups.tsv", "Out-of-fold risk groups", kind="signature_groups"),
    Output("hazard_ratios.tsv", "Hazard ratios and log-rank tests", kind="signature_ratios"),
    Output("permutations.tsv", "AUROC with shuffled outcomes", kind="signature_permutations"),
    Output("signatures.tsv", "Signatures with their centroids", kind="signatures"),
    Output("subnetworks.tsv", "Links within each signature", kind="signature_links"),
    Output("screened.tsv", "Every pool screened"),
    Output("model.json", "Model", "json"),
]
_EXAMPLE = {"outcome": "recurrence/outcome.tsv", "features": {"heat": "recurrence/heat.tsv"}, "horizon": 1825}
_EXAMPLE |= {"gene_sets": "recurrence/gene_sets.gmt", "repeats": 1, "permutations": 2, "sets": 32}


def _rule(label: str, help: str = "", minimum: float = 0, maximum: float = 1) -> Option:
    return Option(label, help, minimum=minimum, maximum=maximum, advanced=True)


@tool(
    "Screen signatures",
    Section.MODELS_AND_REPORTS,
    memory=2000,
    operations=[Operation.FEATURE_SELECTION, Operation.CLASSIFICATION],
    keywords="Multiple Survival Screening, relapse",
    outputs=_OUTPUTS,
    methods=partial(model_methods, score="The AUROC"),
    citations=[MILANESE],
    examples=[
        Example(_EXAMPLE, {"performance.tsv": r"\nall\t0\.[789].*\tsignal\n", "signatures.tsv": r"\nMODULE_1\t"})
    ],
)
def screen_signatures(
    job: Job,
    outcome: LabelFile,
    features: Annotated[
        dict[str, Path],
        Option(
            "Table of features",
            "A name, and a table with one row per patient and one column per gene, as from propagate. "
            "The table named clinical is not screened; it is used to adjust the hazard ratio.",
            takes=("import-clinical/features.tsv", "propagate/features.tsv"),
            sample="recurrence/heat.tsv",
        ),
    ],
    gene_sets: GeneSets = None,
    horizon: Annotated[
        float | None,
        Option(
            "Horizon",
            "With a time-to-event outcome, only a recurrence by this time counts, and patients censored earlier have "
            "no label. By default, it is the time that balances the two classes.",
            minimum=0,
        ),
    ] = None,
    folds: Folds = None,
    network: Annotated[
        Path | None,
        Option("Gene network", "It is used only to list the links within each signature.", "tabular,csv,sif,txt"),
    ] = None,
    permutations: Permutations = 20,
    sets: Annotated[
        int | None,
        Option(
            "Random sets from each pool",
            "By default, sets are drawn until the genes' frequencies converge. The paper drew millions.",
            minimum=1,
            maximum=10**9,
        ),
    ] = None,
    max_gene_sets: Annotated[
        int,
        _rule("Maximum gene sets to screen", "Those that predict best within the training fold are kept.", 1, 10_000),
    ] = SignatureVote.max_gene_sets,
    weak_gene_sets: Annotated[
        bool,
        Option("Screen weak gene sets too", "This is slower, and their signatures are mostly noise.", advanced=True),
    ] = False,
    pool_size: Annotated[int, _rule("Genes in a pool", "", 5, 500)] = Rules.pool_size,
    set_size: Annotated[int, _rule("Genes in a random set, and in a signature", "", 2, 500)] = Rules.set_size,
    datasets: Annotated[int, _rule("Random datasets", "", 1, 1000)] = Rules.datasets,
    dataset_size: Annotated[
        int | None, _rule("Patients in a dataset", "The default is 35 to 70, with more when a class is rare.", 10, 500)
    ] = None,
    p_value: Annotated[float, _rule("Maximum p-value of Fisher's test")] = Rules.p_value,
    pass_share: Annotated[float, _rule("Fraction of the datasets that a set must pass", "", 0.01)] = Rules.pass_share,
    decision_error: Annotated[
        float,
        _rule("Error rate of stopping early", "With 0, a set is tested until its verdict is certain.", maximum=0.05),
    ] = Rules.decision_error,
    assign: Annotated[
        str,
        Option(
            "A patient goes to the centroid that is",
            "Correlation cannot detect a module whose genes all rise together.",
            choices={"distance": "Nearer", "correlation": "Better correlated, as in the paper"},
            advanced=True,
        ),
    ] = SignatureVote.assign,
    margin: Annotated[
        float, _rule("Margin", "A signature abstains this near to the midpoint, with the centroids at ±1.")
    ] = SignatureVote.margin,
    fold_count: FoldCount = 5,
    repeats: Repeats = 3,
    shard: Annotated[
        Path | None, Option("Do only this shard", "A file of split-screen. Only screened.tsv is filled.", advanced=True)
    ] = None,
    screened: Annotated[
        list[Path] | None, Option("Pools already screened", "The screened.tsv of each shard.", advanced=True)
    ] = None,
    hgnc: Hgnc = None,
    allow_follow_up: AllowFollowUp = (),
    steps: Steps = None,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Implements Multiple Survival Screening. From each gene set's pool it draws random sets of genes, clusters random
    datasets of patients on each by FANNY, and tests the clusters against the outcome by Fisher's test. A signature is
    the genes most frequent in the best sets, with a centroid for each outcome. The signatures vote each patient into
    low, intermediate or high risk. With no gene sets, all genes are one set.

    All of it runs inside the training fold. Sets also pass the screen with shuffled outcomes, so only the accuracy in
    held-out patients is evidence. The verdict is "signal", "inconclusive", or "no signal" if an AUROC of 0.6 is
    ruled out. A higher risk is always worse.
    """
    summaries, symbols, known = [read_summary(path) for path in steps or ()], read_symbols(hgnc), read_outcome(outcome)
    known = known.as_time_to_event() if horizon is None and not known.binary else known.as_binary(horizon)
    study = with_labels(read_study(known, features, (), folds, allow_follow_up, censored=True))
    if horizon is None and study.outcome.horizon:
        job.warn(
            f"No --horizon was given, so recurrence means by time {study.outcome.horizon:g}, to balance the classes."
        )
    estimator = SignatureVote(
        seed=seed,
        gene_sets=symbols.of_sets(read_gene_sets(gene_sets)) if gene_sets else None,
        rules=Rules(pool_size, set_size, datasets, dataset_size, p_value, pass_share, decision_error, sets),
        max_gene_sets=max_gene_sets,
        weak_gene_sets=weak_gene_sets,
        assign=assign,
        margin=margin,
        symbol=symbols.current,
        done={key: Screened(*row) for path in screened or () for key, row in read_screened(path).items()},
    )
    plan = Plan.of(study, estimator, fold_count, repeats, permutations=permutations)
    check_inputs(plan, summaries)
    if shard:
        write_results(job, shard_results(plan, *read_shard(shard), threads), _OUTPUTS)
        (job.folder / "model.json").write_text("{}\n")
        return
    edges = load_edges(job, network, None, None, symbols) if network else pd.DataFrame(columns=["source", "target"])
    validation = plan.run(USEFUL_SIGNAL, threads)
    write_results(job, signature_results(study, validation, edges), _OUTPUTS, summaries)
