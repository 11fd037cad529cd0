"""Count each patient's changes in known cancer genes."""

from pathlib import Path
from typing import Annotated

from evocast.errors import examples
from evocast.formats.cohort.builds import apparent_build, common_build
from evocast.formats.references.genes import read_gene_coordinates
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.clones import read_clones
from evocast.formats.results.features import write_by_patient
from evocast.formats.tables.identifiers import require_overlap
from evocast.mutations import drivers as driver_genes
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import Drivers, Purities, read_drivers, read_results
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import IMPORTED, TAO, Hgnc, Mutations, Samples, Segments, Svs


@tool(
    "Driver features",
    Section.FEATURES,
    memory=1000,
    operations=[Operation.GENETIC_VARIATION_ANALYSIS],
    keywords="driver genes, oncogenes, tumour suppressors, amplifications, deletions",
    outputs=[Output("features.tsv", "Driver features", block="drivers")],
    methods="Driver genes were defined by a {list} list of {drivers} genes.",
    citations=[TAO, "10.1016/j.cell.2018.02.060", "10.1016/j.cell.2018.03.035"],
    examples=[Example(IMPORTED, {"features.tsv": r"\tTP53\t.*\tindel:TP53\t"})],
)
def driver_features(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    drivers: Drivers = None,
    segments: Segments = None,
    svs: Svs = None,
    genes: Annotated[
        Path | None,
        Option(
            "Gene coordinates",
            "Gene, chromosome, start and end. Needed only for drivers that are not built in, or for another build.",
            sample="genes.tsv",
        ),
    ] = None,
    hgnc: Hgnc = None,
    clones: Purities = None,
) -> None:
    """For each driver gene, counts the non-silent mutations, and the indels among them. With segments it also
    marks a gain as 1 and a loss as -1, and marks deep deletions and amplifications, allowing for purity and ploidy.

    The built-in list is drawn from surveys of driver genes (Vogelstein 2013, Bailey 2018) and of signalling
    pathways (Sanchez-Vega 2018). Genes are never picked for being often mutated,
    which favours long genes such as TTN.

    A gene off a patient's panel is missing, as is every gene of a patient whose calls are not annotated.
    """
    cohort = load_cohort(job, mutations, samples, segments, svs, needs=["panels"])
    approved, coordinates = read_symbols(hgnc), None
    symbols = read_drivers(drivers, approved)
    if genes:
        coordinates = read_gene_coordinates(genes).rename(driver_genes.current_symbol).rename(approved.current)
        common_build({"the cohort": cohort.build, str(genes): apparent_build(coordinates)})
        require_overlap("The drivers", symbols, str(genes), coordinates.index)
    features = driver_genes.driver_features(cohort, symbols, coordinates, read_results(read_clones, clones, cohort))
    write_by_patient(job.folder / "features.tsv", features)

    counts = features.reindex(columns=symbols)
    job.details |= {
        "list": "given" if drivers else "built-in",
        "drivers": len(symbols),
        "drivers_mutated": int(counts.any().sum()),
        "with_copy_number": bool(features.columns.astype(str).str.startswith("cna:").any()),
    }
    if len(cohort.segments) and (unplaced := [gene for gene in symbols if f"cna:{gene}" not in features]):
        job.details["drivers_without_coordinates"] = unplaced
        job.warn(f"{examples(unplaced)} have no known coordinates, so their copy number is unknown. Give --genes.")
    if lacking := len(cohort.patients) - len(cohort.annotated):
        job.warn(f"The calls of {lacking} patients lack gene symbols or variant classes, so their drivers are unknown.")
    elif counts.isna().all(axis=None):
        job.warn(f"No patient has a mutation in any driver ({examples(symbols)}), so the drivers are unknown.")
