"""Reconstruct each patient's clones, their copy numbers and their tree from structural variants."""

from typing import Annotated

from evocast.errors import examples
from evocast.formats.results.trees import cohort_of_samples
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.bedpe import COLUMNS, no_svs
from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.sv_support import SUPPORT
from evocast.formats.variants.svs import read_svs
from evocast.formats.variants.vcf_samples import Naming
from evocast.toolkit import tree_parameters as shared
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import TAO, Samples, Segments, Svs, Threads
from evocast.trees.regions import COPY_NUMBER_ERROR
from evocast.trees.sv_trees import SvSettings, build_sv_trees


@tool(
    "SV trees",
    Section.CLONES,
    memory=1000,
    operations=[Operation.PHYLOGENETIC_INFERENCE],
    keywords="phylogeny, rearrangements, TUSV",
    outputs=[
        Output("trees.tsv", "SV trees", kind="sv_trees"),
        Output("trees.nwk", "SV trees in Newick format", "newick"),
        Output("junctions.tsv", "Clone of each junction"),
        Output("copy_numbers.tsv", "Copy numbers of each clone"),
        Output("fractions.tsv", "Clones in each sample"),
        *shared.TREE_OUTPUTS,
    ],
    citations=[TAO],
    methods=(
        "Clone trees were also inferred from structural variants, following the model of TUSV. Breakpoint junctions "
        "were clustered, with the number of clusters chosen by the Bayesian information criterion. Integer copy "
        "numbers and clone fractions were then fitted alternately, by integer and linear programming with HiGHS."
    ),
    examples=[
        Example(
            {"svs": "trees/svs.bedpe", "segments": "trees/segments.tsv", "samples": "trees/samples.tsv"},
            {"trees.tsv": r"TREE-1\t2\t1\t0\.\d+\t", "copy_numbers.tsv": r"TREE-1\t2\t1\t1\t\d+\t\d"},
        )
    ],
)
def sv_tree(
    job: Job,
    svs: Svs = None,
    segments: Segments = None,
    samples: Samples = None,
    patients: shared.DrawnPatients = (),
    pictures: shared.Pictures = shared.PICTURES,
    figures: shared.Figures = False,
    drivers: shared.Drivers = None,
    genes: shared.Genes = None,
    max_clones: Annotated[
        int, Option("Maximum number of clones", minimum=1, maximum=20, advanced=True)
    ] = SvSettings.max_clones,
    node_limit: Annotated[
        int,
        Option(
            "Node limit",
            "It bounds each integer programme. Unlike a time limit, it is reproducible.",
            minimum=1,
            advanced=True,
        ),
    ] = SvSettings.node_limit,
    copy_number_error: shared.CopyNumberError = COPY_NUMBER_ERROR,
    threads: Threads = 1,
) -> None:
    """Explains the copies of each junction and segment, in one or several samples of a patient, as a mixture of
    clones with integer copy numbers, on a tree where each junction arises once. The number of clones is estimated.

    A junction's copies come from its caller's copy number, its read counts or the step in copy number at its
    breakpoints. With none of these it is not placed, and a patient with no placed junction has the status
    no_frequencies. Parent 0 is the normal cells.
    """
    found = CallSet()
    listed = (read_svs(svs, Naming(), found) if svs else no_svs()).reindex(columns=[*COLUMNS, *SUPPORT])
    names = listed["sample"].unique()
    cohort = cohort_of_samples(names, f"{svs} (run import-cohort on it)", samples, segments if svs else None)
    cohort.svs = listed[listed["sample"].isin(cohort.samples["sample"])]
    if svs is None:
        cohort.samples["svs_called"] = False
    if cohort.sv_patients.empty:
        job.skip("No structural variants were given.")
    if len(names) and len(cohort.segments) and not cohort.segments["sample"].isin(names).any():
        unused = examples(cohort.segments["sample"].unique())
        job.warn(f"The segments are of {unused}, none of which has SVs, and go unused.")

    settings = SvSettings(max_clones, node_limit, copy_number_error)
    trees = build_sv_trees(cohort, settings, *shared.load_drivers(drivers, genes, cohort), threads=threads)

    junctions, tumours = trees.variants, trees.clones.drop_duplicates("patient")
    job.count("patients", {"in": len(tumours)})
    shared.write_trees(job, trees)
    shared.draw_trees(job, trees, patients, pictures, figures)
    write_table(job.folder / "junctions.tsv", junctions)
    write_table(job.folder / "copy_numbers.tsv", trees.copy_numbers)
    placed = junctions["copies"].count()
    left_out = {
        **found.skipped,
        "sample_not_in_roster": len(listed) - len(cohort.svs),
        "in_an_earlier_sample": len(cohort.svs) - len(junctions),
        "no_frequency": len(junctions) - placed,
    }
    job.count("svs", {"in": placed + sum(left_out.values()), **left_out, "out": placed})
    job.details["programmes_at_node_limit"] = trees.notes["at_node_limit"]
    if len(unmeasured := tumours["patient"][tumours["status"] != "ok"]):
        job.warn(
            f"The SVs of {examples(unmeasured)} have no read counts, copy numbers or steps in the segments, so their "
            "clones are unknown. Import the caller's VCF, or add alt_count and ref_count to the BEDPE."
        )
    if guessed := trees.notes["without_purity"]:
        job.warn(
            f"{examples(guessed)} have no purity, and SVs alone do not give it. Their CCFs are relative "
            "to the founding clone, and their cellular prevalence is left empty."
        )
