"""Compare each gene's mutation rate between two groups of patients, and draw an oncoplot."""

from typing import Annotated

import pandas as pd

from evocast.data.blocks import MUTATED_GENES, join
from evocast.formats.results.outcomes import read_outcome
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.models.classify import mutation_rates
from evocast.models.classify.mutation_rates import PAPER, Rules
from evocast.mutations.drivers import every_mutated_gene
from evocast.report.figures.oncoplot import oncoplot
from evocast.report.figures.style import save_figure
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Output, Section, tool
from evocast.toolkit.feature_parameters import ZHANG, filter_option
from evocast.toolkit.figures import figure_outputs
from evocast.toolkit.job import Job
from evocast.toolkit.model_parameters import Horizon, LabelFile
from evocast.toolkit.parameters import IMPORTED, Mutations, Samples


@tool(
    "Compare mutation rates",
    Section.MODELS_AND_REPORTS,
    memory=1300,
    operations=[Operation.STATISTICAL_INFERENCE, Operation.VISUALISATION],
    keywords="oncoprint, waterfall plot, Fisher's exact test",
    outputs=[
        Output("rates.tsv", "Mutation rates by outcome", kind="gene_rates"),
        *figure_outputs("oncoplot", "Oncoplot"),
        Output("oncoplot.tsv", "Mutations in the oncoplot", kind="oncoplot"),
    ],
    methods="The proportion of patients with a non-silent mutation in each gene was compared between the outcomes by "
    "the chi-square test with Yates's correction and by Fisher's exact test, with Benjamini-Hochberg q-values.",
    citations=[ZHANG],
    examples=[
        Example(
            IMPORTED | {"outcome": "clinical/outcome.tsv", "horizon": 730},
            {"rates.tsv": r"\nTP53\t\d+\t\d+\t\d+\t\d+\t0\.\d+", "oncoplot.svg": "Event by"},
        )
    ],
)
def compare_rates(
    job: Job,
    mutations: Mutations,
    outcome: LabelFile,
    samples: Samples = None,
    horizon: Horizon = None,
    min_rate: Annotated[float, filter_option("Minimum mutation rate, in either group")] = PAPER.rate,
    min_difference: Annotated[float, filter_option("Minimum difference in rate")] = PAPER.difference,
    max_p: Annotated[float, filter_option("Maximum chi-square p-value")] = PAPER.p,
) -> None:
    """Counts the patients of each group who have a non-silent mutation in each gene, and tests the difference by
    chi-square, with Yates's correction, and by Fisher's exact test. Benjamini-Hochberg q-values allow for
    all the genes that are mutated in these patients. The oncoplot shows the most frequently mutated
    genes, and those that differ most. A gene that was not sequenced in a patient is left white.

    The table also marks the genes that pass Zhang's filter. They are chosen on every patient's outcome, so a model
    of them cannot be validated on the same patients: fit-classifier chooses its own in each training fold.
    """
    labelled = read_outcome(outcome).as_binary(horizon)
    mutated = every_mutated_gene(load_cohort(job, mutations, samples, needs=["panels"]))
    require_overlap(str(outcome), labelled.patients, str(mutations), mutated.index)
    study = join({MUTATED_GENES: mutated}, labelled)
    study.require_enough()
    job.count("patients", study.counts)
    if samples is None and (lacking := study.counts["no_features"]):
        job.warn(f"{lacking} patients have no calls and are left out. If they were sequenced, give --samples.")
    label = pd.Series(study.outcome.label, study.outcome.patients).astype(int)
    table, cells = mutation_rates.compare_rates(mutated, label, Rules(min_rate, min_difference, max_p))
    write_table(job.folder / "rates.tsv", table)
    write_table(job.folder / "oncoplot.tsv", cells)
    save_figure(oncoplot(cells, table, labelled.label_names), job.folder / "oncoplot")
    job.details |= {"genes": len(table), "positives": int(label.sum()), "horizon": horizon}
    job.details["label_names"] = labelled.label_names
