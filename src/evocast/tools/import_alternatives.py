"""Import a second set of calls, purities or segments for a cohort that is already imported."""

from pathlib import Path
from typing import Annotated

from evocast.formats.cohort.assembly import assemble_alternatives
from evocast.formats.cohort.samples import read_samples, write_samples
from evocast.formats.cohort.sources import Sources, paths_in, stated_classes, stated_columns
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.maf import write_maf
from evocast.formats.variants.vcf_samples import Naming
from evocast.toolkit.cohort_parameters import ClassNames, Columns, record_import
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED_SAMPLES


@tool(
    "Import alternative inputs",
    Section.IMPORT,
    memory=1200,
    operations=[Operation.FORMATTING],
    outputs=[
        Output("mutations.maf", "The other calls"),
        Output("samples.tsv", "Samples with the other purities"),
        Output("segments.tsv", "The other segments"),
        Output("rejected.tsv", "Rows set aside"),
    ],
    citations=[ABECASSIS],
    examples=[
        Example(
            {"samples": "imported/samples.tsv", "mutations": ["mutations.maf"], "purity": "heterogeneity/purity.tsv"},
            {"samples.tsv": r"SIM-0001\tSIM-0001\tprimary\t0\.\d+", "mutations.maf": r"TP53\tGRCh38\t17\t"},
        )
    ],
)
def import_alternatives(
    job: Job,
    samples: Annotated[Path, IMPORTED_SAMPLES],
    mutations: Annotated[
        list[Path] | None,
        Option(
            "Other calls",
            "Mutations of the same samples, from another caller.",
            "vcf,vcf_bgzip,tabular,csv,txt,xlsx",
        ),
    ] = None,
    segments: Annotated[
        list[Path] | None,
        Option("Other segments", "Copy number of the same samples, from another caller."),
    ] = None,
    purity: Annotated[
        Path | None, Option("Other purities", "A table with one row per sample.", sample="purity.tsv")
    ] = None,
    tumour_samples: Annotated[
        tuple[str, ...],
        Option("Tumour columns of the VCFs", "Name them only if the files do not say which they are.", advanced=True),
    ] = (),
    name_by_file: Annotated[bool, Option("Name each VCF's tumour after its file", advanced=True)] = False,
    column: Columns = None,
    class_name: ClassNames = None,
) -> None:
    """Reads the files as import-cohort does, and puts them under the names of its samples, for benchmark-clones.

    The table of samples lists those that the other purities and segments cover. A table for which nothing was
    given has only a header.
    """
    if not (mutations or segments or purity):
        job.skip("No other calls, segments or purities were given.")
    sources = Sources(
        mutations=paths_in(mutations),
        segments=paths_in(segments),
        purity=paths_in(purity),
        naming=Naming(tumour_samples, by_file=name_by_file),
        stated=stated_columns(column or ()),
        class_names=stated_classes(class_name or ()),
    )
    imported = assemble_alternatives(sources, read_samples(samples))
    write_maf(job.folder / "mutations.maf", imported.cohort.calls)
    write_samples(job.folder / "samples.tsv", imported.cohort)
    write_table(job.folder / "segments.tsv", imported.cohort.segments)
    write_table(job.folder / "rejected.tsv", imported.cohort.rejected)
    record_import(job, imported)
