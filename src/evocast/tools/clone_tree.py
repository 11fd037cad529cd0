"""Reconstruct each patient's clone tree, with the copy-number events on its branches."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from evocast.data.trees import NO_CLONE, NO_TREE_FITS
from evocast.errors import InputError, examples
from evocast.formats.results.models import read_model
from evocast.formats.results.trees import cohort_of_samples, read_clusters
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.pairtree import read_pairtree
from evocast.toolkit import tree_parameters as shared
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import Clones
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ASSIGNMENTS, MUTATIONS, TAO, Samples, Segments, Threads
from evocast.trees.cohort import build_trees
from evocast.trees.patient import MOST_SEARCHED
from evocast.trees.regions import COPY_NUMBER_ERROR


def _methods(step: Mapping[str, Any]) -> str:
    if not {"ok", NO_TREE_FITS} & step["patients_by_status"].keys():
        return ""
    sentences = []
    if step["patients_with_several_samples"] < sum(step["patients_by_status"].values()):
        sentences.append(
            "For patients with one sample, all clone trees were enumerated in which the CCFs of a clone's children sum "
            "to no more than its own, to within two standard errors."
        )
    if step["patients_with_several_samples"]:
        sentences.append(
            "For patients with several samples, trees were searched for and weighted by their binomial likelihood."
        )
    sentences.append("The support of a branch is the weighted proportion of the fitting trees that contain it.")
    if step["clusters_set_aside"]:
        sentences.append("Where no tree fitted, the smallest cluster whose removal resolved the conflict was excluded.")
    if step["patients_with_copy_number"]:
        sentences.append("Copy-number alterations were placed on the branches by penalised least squares.")
    return " ".join(sentences)


@tool(
    "Clone trees",
    Section.CLONES,
    memory=1200,
    operations=[Operation.PHYLOGENETIC_INFERENCE, Operation.VISUALISATION],
    keywords="phylogeny, phylogenetic tree of subclones, lineage, Newick, Pairtree",
    outputs=[
        Output("trees.tsv", "Clone trees", kind="trees"),
        Output("trees.nwk", "Clone trees in Newick format", "newick"),
        Output("mutations.tsv", "Clone of each mutation in the tree"),
        Output("fractions.tsv", "Clones in each sample", kind="fractions"),
        Output("set_aside.tsv", "Clusters that fit no tree", kind="set_aside"),
        *shared.TREE_OUTPUTS,
    ],
    citations=[TAO],
    methods=_methods,
    examples=[
        Example({"clones": "clones/clones.tsv"}, {"trees.tsv": r"SIM-0001\t1\t0\t1\t", "trees.nwk": r"clone_1:\d+\)"}),
        Example(
            {name: f"trees/{name}.tsv" for name in ("assignments", "samples", "segments")}
            | {"mutations": "trees/mutations.maf", "figures": True},
            {"fractions.tsv": r"TREE-1\t2\tTREE-1_R3\t", "events.tsv": r"TREE-1\t2\t\d+\t"},
        ),
    ],
)
def clone_tree(
    job: Job,
    clones: Clones = None,
    assignments: Annotated[
        Path | None,
        replace(
            ASSIGNMENTS,
            help="The assignments.tsv of cluster-clones, or your own clusters in a table with the columns patient, "
            "chromosome, position, ref, alt and clone.",
        ),
    ] = None,
    mutations: Annotated[
        Path | None,
        replace(MUTATIONS, help="The calls that were clustered. They supply the read counts and the genes."),
    ] = None,
    samples: Samples = None,
    segments: Segments = None,
    patients: shared.DrawnPatients = (),
    pictures: shared.Pictures = shared.PICTURES,
    figures: shared.Figures = False,
    drivers: shared.Drivers = None,
    genes: shared.Genes = None,
    ssm: Annotated[
        list[Path] | None,
        Option(
            "Pairtree read counts",
            "One .ssm file per patient, named after the patient.",
            advanced=True,
        ),
    ] = None,
    params: Annotated[
        list[Path] | None,
        Option("Pairtree clusters", "The .params.json of each .ssm file.", "json", advanced=True),
    ] = None,
    copy_number_error: shared.CopyNumberError = COPY_NUMBER_ERROR,
    threads: Threads = 1,
) -> None:
    """Finds the trees in which no clone's children together hold more cells than it does, in any sample. Give the
    clones of cluster-clones; or your own clusters, as assignments with the mutations or as Pairtree's files.

    With segments, it places gains and losses of each allele on the branches, adds clones that show only in copy
    number, and moves mutations whose VAF a subclonal event has shifted.

    Few samples seldom decide between a chain and a branching tree. The table shows the most typical of the best
    trees, with the support for each parent and the ancestors that a clone has in all trees that fit. Parent 0 is
    the normal cells.

    The table also gives how far the tree moves each clone's CCF. A small cluster that fits no tree is set aside. If
    no single cluster causes the conflict, the status is no_tree_fits, and no branch has support.
    """
    trained = read_model(job.like).step("clone-tree") if job.like else None
    if trained and not any(each["input"] == "segments" for each in trained["inputs"]):
        segments = None  # they can add clones, which the model's trees did not have
    if (ssm or params) and (clones or assignments or mutations):
        raise InputError(
            "--ssm and --params stand in for --clones, --assignments and --mutations. Give only one of the two kinds."
        )
    job.start_workers(threads, mutations, assignments)
    clusters = read_clusters(clones, assignments)
    if ssm or params:
        calls, assigned, unclustered = read_pairtree(ssm or (), params or ())
        clusters = replace(clusters, assignments=assigned)
        cohort = replace(cohort_of_samples(calls["sample"].unique(), "--params", samples, segments), calls=calls)
        job.count("mutations", {"in": len(assigned) + unclustered, "in_no_cluster": unclustered, "out": len(assigned)})
    elif mutations and assignments:
        cohort = load_cohort(job, mutations, samples, segments, needs=[] if clones else ["purity", "segments"])
        require_overlap(str(clones), clusters.clones["sample"], str(samples or mutations), cohort.samples["sample"])
    elif clones:
        cohort = cohort_of_samples(clusters.clones["sample"].unique(), clones, samples, segments)
    else:
        raise InputError(
            "Run cluster-clones first, and give its --clones. For clusters of your own, give --assignments with "
            "--mutations, or --ssm with --params."
        )

    trees = build_trees(
        cohort,
        clusters,
        *shared.load_drivers(drivers, genes, cohort),
        copy_number_error=copy_number_error,
        threads=threads,
    )

    left_out = {reason: len(trees.notes[reason]) for reason in ("too_many_clones", "no_read_counts")}
    job.count("patients", {"in": len(trees) + sum(left_out.values()), **left_out})
    if mutations and assignments:
        clustered = trees.notes["clustered_calls"]
        job.count("mutations", {"in_no_cluster": len(cohort.calls) - clustered, "out": clustered})
    if crowded := trees.notes["too_many_clones"]:
        job.warn(f"{examples(crowded)} have over {MOST_SEARCHED} clones, which is the limit, and get no tree.")
    if not trees:
        job.skip("No patient has clones that can be ordered. Trees need CCFs, or clusters with read counts.")
    shared.write_trees(job, trees)
    shared.draw_trees(job, trees, patients, pictures, figures)
    write_table(job.folder / "mutations.tsv", trees.variants, threads=threads)
    write_table(job.folder / "set_aside.tsv", trees.set_aside)
    placed, aside = trees.variants[trees.variants["clone"] != NO_CLONE], trees.set_aside
    job.details |= {
        "mutations_moved": int((placed["clone"] != placed["cluster"]).sum()),
        "clusters_set_aside": len(aside.drop_duplicates(["patient", "clone"])),
    }
    if len(aside):
        job.warn(f"Clusters of {examples(aside['patient'].unique())} fit no tree, and are listed in set_aside.tsv.")
    if figures and not (mutations and assignments):
        job.warn("The figures name mutated drivers only if --mutations and --assignments are given.")
