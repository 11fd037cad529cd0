"""Count each patient's mutations and copy-number changes by kind."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.errors import InputError
from evocast.formats.results.clones import read_clones
from evocast.formats.results.features import read_context_table, read_features, write_by_patient
from evocast.formats.tables.identifiers import require_overlap
from evocast.mutations import spectrum
from evocast.mutations.spectrum import CONTEXTS
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import Purities, read_results
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import IMPORTED, TAO, Mutations, Samples, Segments, Svs


@tool(
    "Mutation features",
    Section.FEATURES,
    memory=1000,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    keywords="TMB, mutational signatures, spectrum, COSMIC, aneuploidy",
    outputs=[Output("features.tsv", "Mutation features", block="mutations", kind="spectrum")],
    citations=[TAO],
    examples=[
        Example(
            IMPORTED | {"segments": "imported/segments.tsv"},
            {"features.tsv": r"patient\tsnv\tindel\t.*\tgenome_altered\t.*\tarm:22q"},
        )
    ],
)
def mutation_features(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    segments: Segments = None,
    svs: Svs = None,
    contexts: Annotated[
        Path | None,
        Option(
            "Counts of the 96 contexts",
            "For calls that have no context: a table with one row per context and one column per tumour.",
        ),
    ] = None,
    signatures: Annotated[
        Path | None,
        Option(
            "Catalogue of signatures",
            "A table with one row per context and one column per signature, such as COSMIC's.",
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            "Reference genome",
            "A FASTA file. It is needed only if the mutations have no context.",
            "fasta",
            advanced=True,
        ),
    ] = None,
    clones: Purities = None,
) -> None:
    """Counts SNVs, indels and the six classes of substitution, and the 96 trinucleotide contexts where they are
    known; a catalogue splits those among its signatures.
    With segments it adds the numbers of gains and losses, the fraction of genome altered, allowing for purity, and the
    level of each chromosome arm; with structural variants, their number.

    A sequenced patient with no mutations has zeros. A patient with no segments has empty copy-number features.
    Of several samples, each mutation counts once and the copy-number features are averaged.
    With panels, only mutations in the genes that they share are counted.
    """
    cohort, counts = load_cohort(job, mutations, samples, segments, svs, details=["context"], needs=["panels"]), None
    if reference:
        from evocast.formats.references.genome import trinucleotides

        cohort.calls["context"] = trinucleotides(reference, cohort.calls)
    if contexts:
        counts = _in_context_order(contexts, read_features(contexts).T).T
        require_overlap("The cohort's patients", cohort.patients, str(contexts), counts.index)
    catalogue = _in_context_order(signatures, read_context_table(signatures)) if signatures else None
    features = spectrum.mutation_features(cohort, counts, catalogue, read_results(read_clones, clones, cohort))
    write_by_patient(job.folder / "features.tsv", features)
    job.details |= {
        "features": features.shape[1],
        "patients_with_contexts": int(features.filter(like="context:").notna().any(axis=1).sum()),
        "patients_with_copy_number": int(features["cna"].count()) if "cna" in features else 0,
        "genes_common_to_the_panels": None if cohort.common_genes is None else len(cohort.common_genes),
    }


def _in_context_order(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    if len(absent := CONTEXTS.difference(table.index)):
        raise InputError(f"{path}: it lacks {len(absent)} of the 96 contexts, such as {absent[0]}.")
    return table.loc[CONTEXTS]
