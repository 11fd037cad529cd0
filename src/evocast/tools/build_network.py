"""Reduce a gene network to the genes with evidence in one type of cancer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import networkx as nx
import pandas as pd

from evocast.columns import in_capitals
from evocast.data.model_file import name_hashes
from evocast.errors import InputError, examples
from evocast.formats.references.evidence import read_evidence_outcome, read_levels, read_patients
from evocast.formats.references.genes import read_gene_list
from evocast.formats.references.networks import gene_of_date
from evocast.formats.references.symbols import read_symbols
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.network import evidence
from evocast.network.subnetwork import cancer_subnetwork
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.network_parameters import NETWORK, MinWeight, NodeGenes, load_edges
from evocast.toolkit.parameters import MILANESE, Hgnc, Seed

_EVIDENCE = {name: f"recurrence/evidence_{name}.tsv" for name in ("cell_lines", "expression", "outcome", "copy_number")}
_KINDS = {
    "cell_lines": "differed between epithelial and mesenchymal cell lines",
    "outcome": "were associated with recurrence in other patients",
    "amplified": "were amplified and highly expressed",
    "listed": "were on a given list",
}


def _methods(step: Mapping[str, Any]) -> str:
    kinds = [f"{_KINDS[kind]} ({count:,})" for kind, count in step["genes_by_evidence"].items()]
    return f"The network was restricted to the genes that {' or '.join(kinds)}." if kinds else ""


@tool(
    "Build a cancer's subnetwork",
    Section.FEATURES,
    memory=3000,
    operations=[Operation.NETWORK_ANALYSIS],
    keywords="STRING, protein interactions",
    outputs=[Output("network.tsv", "Subnetwork"), Output("genes.tsv", "Genes of the subnetwork, with their evidence")],
    citations=[MILANESE],
    methods=_methods,
    examples=[
        Example(
            {"network": "recurrence/network.tsv", **_EVIDENCE},
            {"genes.tsv": r"gene\tcell_lines\toutcome\tamplified\n", "network.tsv": r"\nSIM\d+\tSIM\d+\t1\n"},
        ),
        Example({"network": "recurrence/network.tsv", "outcome": _EVIDENCE["outcome"]}, error="each need --expression"),
    ],
)
def build_network(
    job: Job,
    network: Annotated[Path, NETWORK],
    gene_lists: Annotated[
        list[Path] | None, Option("Gene lists", "Files with one gene symbol per line, or tables with a gene column.")
    ] = None,
    cell_lines: Annotated[
        Path | None,
        Option("Expression of cell lines", "Normalised levels that are not centred. They must include CDH1 and VIM."),
    ] = None,
    expression: Annotated[
        Path | None, Option("Expression of tumours", "Normalised levels, with genes in either rows or columns.")
    ] = None,
    outcome: Annotated[
        Path | None,
        Option(
            "Outcome of those tumours",
            "A table with the columns patient, time and event, or patient and label. "
            "It must not include the patients whose outcome you will predict.",
        ),
    ] = None,
    horizon: Annotated[
        float | None,
        Option("Horizon", "Only a recurrence by this time counts. By default, any does.", minimum=0, advanced=True),
    ] = None,
    copy_number: Annotated[
        Path | None, Option("Copy number of tumours", "GISTIC scores or log2 ratios, by gene and tumour.")
    ] = None,
    copy_number_expression: Annotated[
        Path | None,
        Option(
            "Expression of the tumours with copy number",
            "Give it if they are not the tumours with an outcome.",
            advanced=True,
        ),
    ] = None,
    cohort: Annotated[
        Path | None,
        Option("Patients whom you will predict", "Any table with a patient column. An overlap with them is refused."),
    ] = None,
    p_value: Annotated[float, Option("Maximum p-value of a gene", minimum=0, maximum=1, advanced=True)] = 0.05,
    epithelial_ratio: Annotated[
        float, Option("CDH1 / VIM above which a line is epithelial", minimum=0, advanced=True)
    ] = 1.2,
    amplified_score: Annotated[float, Option("Score above which a gene is amplified", advanced=True)] = 0.3,
    min_tumours: Annotated[
        int, Option("Minimum tumours in which a gene is amplified and expressed", minimum=1, advanced=True)
    ] = 1,
    gene_map: NodeGenes = None,
    min_weight: MinWeight = None,
    hgnc: Hgnc = None,
    seed: Seed = 1,
) -> None:
    """Keeps the links between genes that have any of four kinds of evidence, each optional: they differ between
    epithelial and mesenchymal cell lines; they are tied to recurrence and survival; they are amplified and highly
    expressed in one tumour; or they are on a given list. With no evidence, the whole network is kept.

    Evidence from outcomes must come from other patients than those who will be predicted, or the cross-validation
    that follows is worthless. That holds for given lists too, where it cannot be checked.
    """
    paired = copy_number_expression or expression
    if (outcome and not expression) or (copy_number and not paired):
        raise InputError("--outcome and --copy-number each need --expression, for the same tumours.")
    if (expression and not outcome and not copy_number) or (copy_number_expression and not copy_number):
        raise InputError("--expression is evidence only together with --outcome or --copy-number.")
    symbols = read_symbols(hgnc)
    edges = load_edges(job, network, min_weight, gene_map, symbols)
    ends = edges[["source", "target"]].apply(in_capitals)
    nodes, found = pd.Index(sorted(pd.unique(ends.to_numpy().ravel()))), {}
    tumours = read_levels(expression, nodes, symbols) if expression else pd.DataFrame()
    if cell_lines:
        levels = read_levels(cell_lines, nodes, symbols)
        group = evidence.epithelial(levels, epithelial_ratio)
        job.details |= {"epithelial_lines": int(group.sum()), "mesenchymal_lines": int((~group).sum())}
        found["cell_lines"] = evidence.modulated_genes(levels, group, p_value, seed)
    if outcome:
        known = read_evidence_outcome(outcome, horizon)
        require_overlap(str(outcome), known.index, str(expression), tumours.index)
        known = known[known.index.isin(tumours.index)]
        if cohort and len(shared := known.index.intersection(read_patients(cohort))):
            raise InputError(
                f"{outcome}: the outcome evidence overlaps the patients to be predicted: {examples(shared)}. Genes "
                "chosen on their outcomes would make the predictions look better than they are. "
                "Use other patients' outcomes."
            )
        job.details |= {"outcome_tumours": len(known), "outcome_patients": sorted(name_hashes(known.index))}
        found["outcome"] = evidence.outcome_genes(tumours.loc[known.index].filter(nodes), known, p_value, seed)
    if copy_number:
        scores = read_levels(copy_number, nodes, symbols)
        levels = read_levels(copy_number_expression, nodes, symbols) if copy_number_expression else tumours
        job.details["amplified_tumours"] = require_overlap(str(copy_number), scores.index, str(paired), levels.index)
        found["amplified"] = evidence.amplified_genes(scores, levels, amplified_score, min_tumours)
    for path in gene_lists or ():
        listed = pd.Index([symbols.current(gene_of_date(gene) or gene).upper() for gene in read_gene_list(path)])
        require_overlap(str(path), listed, str(network), nodes)
        found["listed"] = listed.union(found.get("listed", listed))

    supported = nodes.intersection(list(set().union(*found.values()))) if found else nodes
    subnetwork = cancer_subnetwork(nx.from_pandas_edgelist(ends[ends.isin(set(supported)).all(axis=1)]), found)
    if not subnetwork:
        raise InputError(
            f"{network}: no link joins two of the {len(supported):,} genes with evidence. Give more evidence."
        )
    kept, genes = edges[ends.isin(set(subnetwork)).all(axis=1)], sorted(subnetwork)
    table = pd.DataFrame([{"gene": gene, **subnetwork.nodes[gene]} for gene in genes])
    write_table(job.folder / "network.tsv", kept)
    write_table(job.folder / "genes.tsv", table)
    lost = {"no_evidence": len(nodes) - len(supported), "no_link_left": len(supported) - len(genes)}
    job.count("genes", {"in": len(nodes), **lost, "out": len(genes)})
    job.count("links", {"in": len(edges), "out": len(kept)})
    job.details["genes_by_evidence"] = {kind: len(nodes.intersection(each)) for kind, each in found.items()}
