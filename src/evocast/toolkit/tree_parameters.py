"""The parameters and outputs that the tools of trees share, with their reading and writing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd

from evocast.data.cohort import Cohort
from evocast.data.trees import Trees
from evocast.errors import InputError, examples
from evocast.formats.cohort.builds import apparent_build, common_build
from evocast.formats.references.genes import read_gene_coordinates, read_gene_list
from evocast.formats.results.newick import newick_lines, write_archive
from evocast.formats.results.trees import write_tree_tables
from evocast.mutations.known_drivers import FORMER_SYMBOLS
from evocast.report.examples import typical_patients
from evocast.toolkit.declaration import Option, Output
from evocast.toolkit.job import Job

Drivers = Annotated[
    Path | None, Option("Driver genes", "One gene symbol per line. They replace the built-in list.", advanced=True)
]
Genes = Annotated[
    Path | None,
    Option(
        "Gene coordinates",
        "A table with gene, chromosome, start and end. It is needed only for drivers that are not built in.",
        advanced=True,
        sample="genes.tsv",
    ),
]
PICTURES = 6
DrawnPatients = Annotated[
    tuple[str, ...],
    Option(
        "Patients to draw", "Their names, separated by commas. By default, typical patients are drawn.", of_data=True
    ),
]
Pictures = Annotated[
    int,
    Option(
        "Number of trees to draw",
        "This applies when no patients are named. With 0, no picture is made.",
        minimum=0,
        maximum=1000,
        of_data=True,
    ),
]
Figures = Annotated[
    bool,
    Option(
        "Separate files for every patient",
        "A zip archive with each patient's tree as PDF, SVG and Newick. It takes about a minute per 1,000 patients.",
        advanced=True,
        of_data=True,
    ),
]
CopyNumberError = Annotated[
    float,
    Option(
        "Standard error of copy number",
        "The error of a segment that has two copies.",
        minimum=0.001,
        maximum=2,
        advanced=True,
    ),
]

_MOST_IN_ONE_IMAGE = 8
TREE_OUTPUTS = [
    Output("trees.png", "Picture of the trees", "png", only_for="pictures"),
    Output("trees.pdf", "Trees as PDF, one patient per page", "pdf", only_for="pictures"),
    Output("alternatives.tsv", "Trees that fit, with their support"),
    Output("events.tsv", "Copy-number events of each clone"),
    Output("patients.zip", "Separate files for every patient", "zip", only_for="figures"),
]


def read_drivers(drivers: Path | None) -> Sequence[str] | None:
    return read_gene_list(drivers) if drivers else None


def load_drivers(
    drivers: Path | None, genes: Path | None, cohort: Cohort
) -> tuple[Sequence[str] | None, pd.DataFrame | None]:
    """The user's driver genes, and their coordinates of genes, which must be on the cohort's build."""
    coordinates = read_gene_coordinates(genes).rename(FORMER_SYMBOLS) if genes else None
    if coordinates is not None:
        common_build({"the cohort": cohort.build, str(genes): apparent_build(coordinates)})
    return read_drivers(drivers), coordinates


def draw_trees(job: Job, trees: Trees, patients: Sequence[str], pictures: int, figures: bool) -> None:
    """Write trees.png and trees.pdf for a few patients and, if `figures` are asked for, patients.zip for all."""
    if patients and not pictures:
        raise InputError("--patients names trees to draw, but --pictures is 0. Leave out one of the two.")
    if unknown := [name for name in patients if name not in trees]:
        raise InputError(f"--patients: there is no tree for {examples(unknown)}. There is for {examples(list(trees))}.")
    if not pictures and not figures:
        return
    # Matplotlib takes a third of a second to import, which a workflow that draws nothing here need not wait for.
    from evocast.report.figures.style import as_svg, notice_figure
    from evocast.report.figures.trees import tree_plot
    from evocast.report.typesetting import as_pdf_pages, as_png

    if pictures:
        chosen = patients or (list(trees) if len(trees) <= pictures else typical_patients(trees.clones, pictures))
        svgs = [as_svg(tree_plot(trees[name])) for name in chosen] or [as_svg(notice_figure("No tree was found."))]
        (job.folder / "trees.pdf").write_bytes(as_pdf_pages(svgs))
        (job.folder / "trees.png").write_bytes(as_png(svgs[:_MOST_IN_ONE_IMAGE]))
    if figures:
        newick = newick_lines(trees)

        def files_of(patient: str) -> dict[str, str | bytes]:
            svg = as_svg(tree_plot(trees[patient]))
            return {"pdf": as_pdf_pages([svg]), "svg": svg, "nwk": newick[patient]}

        write_archive(job.folder / "patients.zip", ((patient, files_of(patient)) for patient in trees))


def write_trees(job: Job, trees: Trees) -> None:
    """Write the trees as tables and in Newick format, and count them in the summary."""
    write_tree_tables(job.folder, trees)
    (job.folder / "trees.nwk").write_text("".join(newick_lines(trees).values()), encoding="utf-8")

    patients = trees.clones.drop_duplicates("patient")
    misfits = trees.clones["patient"][trees.clones["fits"].eq(False)].unique()
    fitting = patients["trees"].where(patients["status"] == "ok", 0)
    job.count(
        "patients",
        {"no_tree": (fitting == 0).sum(), "one_tree": (fitting == 1).sum(), "several_trees": (fitting > 1).sum()},
    )
    job.count("patients_by_status", patients["status"].value_counts())
    job.details |= {
        "patients_with_several_samples": int((patients["samples"] > 1).sum()),
        "patients_with_copy_number": int(patients["cna"].notna().sum()),
        "patients_with_sampled_trees": int(patients["all_trees_listed"].eq(False).sum()),
        "patients_with_misfit": len(misfits),
        "copy_number_events": len(trees.events),
    }
    if len(misfits):
        job.warn(
            f"The trees of {examples(misfits)} depart from an observed cancer cell fraction by more than sampling "
            "error. The column misfit of trees.tsv gives the differences."
        )
