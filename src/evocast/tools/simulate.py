"""Simulate a cohort with known clones and planted effects."""

from typing import Annotated

import numpy as np

from evocast.errors import InputError
from evocast.formats.references.alignments import write_alignments
from evocast.formats.references.genes import write_gene_sets
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.maf import write_maf
from evocast.simulate.cohort import Effects, simulate_cohort, simulate_expression, simulate_svs
from evocast.simulate.references import BUILD, simulate_references
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import TAO, Seed


def _effect(label: str, unit: str) -> Option:
    return Option(label, f"The log hazard ratio {unit}. With 0, there is no effect.", minimum=-5, maximum=5)


@tool(
    "Simulate a cohort",
    Section.UTILITIES,
    memory=600,
    operations=[Operation.MODELLING_AND_SIMULATION],
    keywords="demo, example data",
    outputs=[
        Output("mutations.maf", "Mutations"),
        Output("segments.tsv", "Copy-number segments"),
        Output("svs.bedpe", "Structural variants"),
        Output("purity.tsv", "Purity"),
        Output("clinical.tsv", "Clinical table"),
        Output("expression.tsv", "Expression of each gene"),
        Output("alignments.fa", "Protein alignments", "fasta"),
        Output("tree.nwk", "Species tree", "newick"),
        Output("network.tsv", "Gene network"),
        Output("gene_sets.gmt", "Gene sets", has_header=False),
        Output("genes.tsv", "Gene coordinates, modules and true rates"),
        Output("true_patients.tsv", "True risk factors"),
        Output("true_clones.tsv", "True clones"),
        Output("true_assignments.tsv", "True clone of each mutation"),
    ],
    citations=[TAO],
    examples=[
        Example({"patients": 20, "genes": 50}, {"clinical.tsv": r"SIM-0020\t\d+\t(fe)?male\tStage "}),
        Example({"mutations": 1000, "genes": 30, "residues": 10}, error="have only 900 bases"),
    ],
)
def simulate(
    job: Job,
    patients: Annotated[int, Option("Patients", "The size of the cohort.", minimum=1, maximum=100_000)] = 400,
    mutations: Annotated[
        int, Option("Mutations per tumour", "The mean over the cohort.", minimum=5, maximum=100_000)
    ] = 120,
    clinical_effect: Annotated[
        float, _effect("Clinical effect", "of one stage, and of 12 years of age")
    ] = Effects.clinical,
    driver_effect: Annotated[float, _effect("Driver effect", "of a TP53 mutation")] = Effects.driver,
    evolution_effect: Annotated[
        float, _effect("Evolutionary effect", "of 25 percentage points more subclonal mutations")
    ] = Effects.evolution,
    network_effect: Annotated[float, _effect("Network effect", "of mutations in MODULE_1")] = Effects.network,
    depth: Annotated[int, Option("Mean read depth", minimum=10, maximum=10_000, advanced=True)] = 120,
    genes: Annotated[int, Option("Genes", minimum=30, maximum=30_000, advanced=True)] = 806,
    residues: Annotated[int, Option("Length of each protein", minimum=10, maximum=5000, advanced=True)] = 150,
    seed: Seed = 1,
) -> None:
    """Makes every input of the prognosis workflow, and the truth behind them. No patient is real. Six genes bear
    the names of real drivers, but their sequences and places are made up.

    Each tumour has one to three clones. Survival depends on age and stage, on TP53, on the fraction of mutations
    that are subclonal, and on mutations in one module of the network. The outcome is in the clinical table's
    os_days and os_status. To try competing risks, use death_cause, in which 1 is cancer and 2 is another cause.
    To try delayed entry, use sequenced_days.
    """
    if mutations > (bases := 3 * genes * residues):
        raise InputError(
            f"The genes have only {bases:,} bases for {mutations:,} mutations. Raise --genes or --residues."
        )
    random = np.random.default_rng(seed)
    references = simulate_references(random, genes, residues)
    effects = Effects(clinical_effect, driver_effect, evolution_effect, network_effect)
    cohort = simulate_cohort(random, references, patients, mutations, depth, effects)

    people, calls = cohort.patients, cohort.mutations
    clinical = ["age", "sex", "stage", "os_days", "os_status", "death_cause", "sequenced_days"]
    tables = {
        "segments.tsv": cohort.segments.rename(columns={"patient": "sample"}),
        "purity.tsv": people[["patient", "purity", "ploidy"]].rename(columns={"patient": "sample"}),
        "clinical.tsv": people[["patient", *clinical]],
        "expression.tsv": simulate_expression(random, references, people).rename_axis("gene").reset_index(),
        "svs.bedpe": simulate_svs(random, people["patient"]),
        "network.tsv": references.edges,
        "genes.tsv": references.genes,
        "true_patients.tsv": people.drop(columns=clinical),
        "true_clones.tsv": cohort.clones,
        "true_assignments.tsv": calls[["patient", "chromosome", "position", "ref", "alt", "clone", "multiplicity"]],
    }
    for name, table in tables.items():
        write_table(job.folder / name, table)
    write_maf(job.folder / "mutations.maf", calls.assign(sample=calls["patient"], build=BUILD, end=calls["position"]))
    write_alignments(job.folder / "alignments.fa", references.genes["gene"], references.alignments)
    write_gene_sets(job.folder / "gene_sets.gmt", references.gene_sets, "simulated")
    (job.folder / "tree.nwk").write_text(references.tree)
    job.count("patients", {"out": len(people)})
    job.count("mutations", {"out": len(calls)})
