"""Mark which genes each patient has a non-silent mutation in."""

from evocast.data.blocks import MUTATED_GENES
from evocast.formats.results.features import write_by_patient
from evocast.formats.results.models import read_model
from evocast.mutations.drivers import every_mutated_gene
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Output, Section, tool
from evocast.toolkit.feature_parameters import ZHANG
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import IMPORTED, Mutations, Samples


@tool(
    "Mutated genes",
    Section.FEATURES,
    memory=1300,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    keywords="binary mutation matrix",
    outputs=[Output("features.tsv", "Mutated genes by patient", block=MUTATED_GENES)],
    citations=[ZHANG],
    examples=[Example(IMPORTED, {"features.tsv": r"\tTP53\b.*\nSIM-0001(\t[01])+\n"})],
)
def mutated_genes(job: Job, mutations: Mutations, samples: Samples = None) -> None:
    """Writes a column for every gene that any patient has mutated: 1 for a mutation that changes the protein, and 0
    for none. A gene off a patient's panel is missing, and a patient whose calls have no genes is left out.
    No gene is chosen here, since that belongs inside a model's training fold.

    Give the table to fit-classifier and predict under the name mutated_genes. For new patients, run this tool with
    --like and the model, so that each of the model's genes has a column even if nobody has it mutated.
    """
    terms = read_model(job.like).content["terms"] if job.like else ()
    needed = [term["feature"] for term in terms if term["block"] == MUTATED_GENES]
    if job.like and not needed:
        raise NothingToDo("The model uses no mutated genes.")
    cohort = load_cohort(job, mutations, samples, needs=["panels"])
    features = every_mutated_gene(cohort, needed)
    write_by_patient(job.folder / "features.tsv", features)
    job.count("patients", {"not_annotated": len(cohort.patients) - len(features)})
    job.details["genes"] = features.shape[1]
