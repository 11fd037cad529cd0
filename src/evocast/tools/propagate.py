"""Propagate each patient's mutations over a gene network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.columns import in_capitals
from evocast.errors import InputError
from evocast.formats.cohort.canonical import read_germline
from evocast.formats.references.genes import read_gene_list
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.clones import read_assignments
from evocast.formats.results.features import write_matrix
from evocast.formats.results.models import read_model
from evocast.formats.results.positions import look_up_positions
from evocast.formats.tables.identifiers import require_overlap
from evocast.network.heat import Heat
from evocast.network.sources import mutation_sources
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import FUNCTIONAL_MUTATIONS, FunctionalSamples, Positions
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.network_parameters import NETWORK, MinWeight, NodeGenes, load_edges
from evocast.toolkit.parameters import IMPORTED, MILANESE, Assignments, Hgnc, Threads

_WEIGHTS = {"none": "All alike", "conservation": "By conservation", "ccf": "By CCF", "both": "By conservation and CCF"}
_NORMALISATIONS = {
    "zscore": "Z-scored within each patient",
    "paper": "Centred on each patient's median and scaled, as in Milanese et al.",
    "quantile": "Turned into quantiles within each patient",
    "corrected": "Corrected for mutation burden and node degree",
    "none": "Not normalised",
}


def _methods(step: Mapping[str, Any]) -> str:
    edges = "weighted edges" if step["edge_weights"] else "edges"
    sentences = [
        f"Mutated genes were propagated over a network of {step['genes']:,} genes and {step['edges']:,} {edges} "
        f"by a random walk with a restart probability of {step['restart']:g} (Milanese et al. 2021)."
    ]
    if step["patients_with_germline"]:
        sentences.append(f"The germline variants of {step['patients_with_germline']:,} patients were propagated too.")
    if "source_genes" in step:
        sentences.append(f"Only the {len(step['source_genes']):,} genes that the panels share were propagated.")
    if step["weight_sources"] != "none":
        sentences.append(f"Mutated genes were weighted by {_WEIGHTS[step['weight_sources']].removeprefix('By ')}.")
    normalised = _NORMALISATIONS[step["normalize"]]
    return " ".join([*sentences, f"The propagation scores were {normalised[0].lower()}{normalised[1:]}."])


@tool(
    "Propagate mutations",
    Section.FEATURES,
    memory=1600,
    operations=[Operation.NETWORK_ANALYSIS],
    keywords="random walk with restart, heat diffusion",
    outputs=[Output("features.tsv", "Heat by gene", block="heat")],
    citations=[MILANESE],
    methods=_methods,
    examples=[Example(IMPORTED | {"network": "network.tsv"}, {"features.tsv": r"SIM-0001\t-?\d\.\d+\t"})],
)
def propagate(
    job: Job,
    mutations: Annotated[Path, FUNCTIONAL_MUTATIONS],
    samples: FunctionalSamples = None,
    network: Annotated[Path | None, NETWORK] = None,
    gene_map: NodeGenes = None,
    genes: Annotated[
        Path | None, Option("Genes to keep", "The genes.tsv of build-network, or any list. By default, all are kept.")
    ] = None,
    germline: Annotated[
        Path | None,
        Option(
            "Germline variants",
            "The germline.maf of filter-functional. They are sources of heat too.",
            takes=("filter-functional/germline.maf",),
        ),
    ] = None,
    weight_sources: Annotated[
        str,
        Option(
            "Weights of the sources",
            "Conservation needs --positions, and CCF needs the results of cluster-clones.",
            choices=_WEIGHTS,
        ),
    ] = "none",
    positions: Positions = None,
    assignments: Assignments = None,
    edge_weights: Annotated[bool, Option("Use the edges' weights", "More heat flows along a heavier edge.")] = False,
    normalize: Annotated[
        str,
        Option("Normalisation", "Raw heat mostly reflects how many mutations a patient has.", choices=_NORMALISATIONS),
    ] = "zscore",
    restart: Annotated[
        float,
        Option("Restart probability", "A lower value spreads heat further.", minimum=0.01, maximum=1, advanced=True),
    ] = 0.3,
    degree_scaling: Annotated[
        str,
        Option(
            "Scaling of each end of an edge",
            choices={"sqrt": "By the square root of its degree", "full": "By its degree"},
            advanced=True,
        ),
    ] = "sqrt",
    min_weight: MinWeight = None,
    hgnc: Hgnc = None,
    threads: Threads = 1,
) -> None:
    """Every mutated gene is a source of heat, which spreads along the network's edges until it settles. Patients
    with different mutations in one pathway therefore get similar values.

    Every call given is used, so run filter-functional first. A gene with several calls counts as its heaviest.
    Edges are undirected. With panels, only the genes that they share are sources.
    """
    if network is None:
        raise NothingToDo("No network was given.")
    cohort = load_cohort(job, mutations, samples, details=["protein_change"], needs=["panels"])
    inherited, symbols = read_germline(germline, cohort), read_symbols(hgnc)
    if cohort.calls["gene"].isna().all() and inherited["gene"].isna().all():
        raise NothingToDo("There are no mutations in known genes.")
    trained = read_model(job.like).step("propagate") if job.like else None
    if trained and bool(trained["details"].get("patients_with_germline")) != bool(len(inherited)):
        then = "without" if len(inherited) else "with"
        raise InputError(f"{job.like} was trained {then} germline variants, so new patients must come {then} them too.")
    mend_dates = not trained or "edge_weights" in trained["parameters"]  # 0.1.0 did not, and its models must not change
    whole = load_edges(job, network, min_weight, gene_map, symbols, mend_dates)
    listed, shared = [symbols.current(gene) for gene in read_gene_list(genes)] if genes else None, cohort.common_genes
    if trained:  # a model carries its genes, so that new patients' heat is on the same ground
        listed, shared = trained["details"].get("subnetwork"), trained["details"].get("source_genes")
    ends = whole[["source", "target"]].apply(in_capitals)
    edges = whole if listed is None else whole[ends.isin({gene.upper() for gene in listed}).all(axis=1)]
    if edges.empty:
        raise InputError(f"{genes}: no link of the network joins two of these genes. Use the same names in both.")
    if len(edges) < len(whole):
        job.details["subnetwork"] = listed
    nodes = pd.unique(ends.loc[edges.index].to_numpy().ravel())
    mutated = in_capitals(pd.concat([cohort.pooled["gene"], inherited["gene"]])).dropna().unique()
    require_overlap(f"The genes of {mutations}", mutated, str(network), nodes)
    if shared is not None:
        shared = frozenset(shared).intersection(nodes)
        job.details["source_genes"] = sorted(shared)

    def conservation(calls: pd.DataFrame) -> pd.DataFrame:
        if (sites := look_up_positions(positions, calls, symbols) if positions else None) is None:
            raise InputError(
                "Weights by conservation need --positions. Run conservation first, on alignments of mutated genes."
            )
        return sites

    by_ccf = weight_sources in ("ccf", "both")
    if by_ccf and assignments is None:
        raise InputError("Weights by CCF need --assignments. Run cluster-clones first.")
    weigh = conservation if weight_sources in ("conservation", "both") else None
    clones = read_assignments(assignments) if by_ccf and assignments else None
    sources = mutation_sources(cohort, inherited, nodes if shared is None and cohort.panels else shared, weigh, clones)
    job.count("patients", {**sources.left_out, "out": len(sources.patients)})
    if sources.patients.empty or shared == frozenset():
        raise NothingToDo("No patient has annotated calls on a panel that covers the genes which are sources.")
    heat = Heat(edges, sources, edge_weights, normalize, restart, 0.5 if degree_scaling == "sqrt" else 1.0)
    write_matrix(job.folder / "features.tsv", heat.patients, heat.network.genes, heat.rows, threads)
    for unit, table in {"mutations": cohort.calls, **({"germline": inherited} if len(inherited) else {})}.items():
        linked, used = (in_capitals(table["gene"]).isin(each).sum() for each in (nodes, shared or nodes))
        job.count(unit, {"outside_the_network": len(table) - linked, "off_some_panel": linked - used, "out": used})
    job.details |= {
        "genes": len(heat.network.genes),
        "edges": len(heat.network.neighbours) // 2,
        "patients_without_a_source": len(heat.patients) - heat.calls["patient"].nunique(),
        "patients_with_germline": inherited["patient"].nunique(),
    }
