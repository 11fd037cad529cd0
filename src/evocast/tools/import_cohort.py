"""Import the mutations (MAF or VCF), copy number, structural variants and purity of a cohort."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from evocast.formats.cohort.assembly import as_for_model, assemble
from evocast.formats.cohort.canonical import write_cohort
from evocast.formats.cohort.roster import ANY_TYPE
from evocast.formats.cohort.sources import Sources, paths_in, stated_classes, stated_columns
from evocast.formats.results.models import read_model
from evocast.formats.variants.vcf_samples import Naming
from evocast.toolkit.cohort_parameters import ClassNames, Columns, record_import
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, Hgnc, Study, Threads

_CALLS = "vcf,vcf_bgzip,tabular,csv,txt,xlsx"


def _methods(step: Mapping[str, Any]) -> str:
    kinds = {"primary": "primary tumour", ANY_TYPE: "tumour"}
    sentences = [f"Patients were represented by their {kinds.get(step['sample_type'], step['sample_type'])} samples."]
    if step["calls_without_class_column"]:
        sentences.append("Mutations listed without a variant classification were assumed to be non-silent.")
    if "common_genes" in step:
        sentences.append("Genes outside a sample's sequencing panel were treated as missing.")
        if any(panel["genes"] is None for panel in step["panels"].values()):
            sentences.append("A targeted panel without a gene list was assumed to cover the genes found mutated on it.")
    return " ".join(sentences)


@tool(
    "Import cohort",
    Section.IMPORT,
    memory=1200,
    operations=[Operation.FORMATTING],
    keywords="start here: somatic variants, CNV, CNA, SEG, TCGA, cBioPortal, gene panel",
    outputs=[
        Output("mutations.maf", "Mutations"),
        Output("samples.tsv", "Samples"),
        Output("segments.tsv", "Copy-number segments"),
        Output("svs.bedpe", "Structural variants"),
        Output("germline.maf", "Germline variants"),
        Output("rejected.tsv", "Rows set aside"),
    ],
    methods=_methods,
    citations=[ABECASSIS],
    examples=[
        Example(
            {"mutations": ["mutations.maf"], "segments": ["segments.tsv"], "purity": "purity.tsv"},
            {"samples.tsv": r"SIM-0001\tSIM-0001\tprimary\t0\.\d+", "mutations.maf": r"TP53\tGRCh38\t17\t"},
        )
    ],
)
def import_cohort(
    job: Job,
    mutations: Annotated[
        list[Path] | None,
        Option(
            "Mutations",
            "Required, unless you give a study. "
            "Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's "
            "or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER.",
            _CALLS,
            folder=True,
            sample="mutations.maf",
        ),
    ] = None,
    segments: Annotated[
        list[Path] | None,
        Option(
            "Copy-number segments",
            "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan.",
            sample="segments.tsv",
        ),
    ] = None,
    purity: Annotated[
        Path | None,
        Option("Purity", "One row per sample, with its purity and, if known, its ploidy and sex.", sample="purity.tsv"),
    ] = None,
    sample_sheet: Annotated[
        Path | None,
        Option(
            "Sample sheet",
            "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. "
            "It is needed when samples are neither TCGA barcodes nor named as the patients are.",
            sample="imported/samples.tsv",
        ),
    ] = None,
    svs: Annotated[
        list[Path] | None,
        Option("Structural variants", "BEDPE or VCF files.", _CALLS + ",bed", sample="svs.bedpe"),
    ] = None,
    study: Study = None,
    panels: Annotated[
        list[Path] | None,
        Option(
            "Genes of each panel",
            "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is "
            "missing, not wild type. A sample's panel comes from the sample sheet or the study.",
            of_data=True,
        ),
    ] = None,
    column: Columns = None,
    class_name: ClassNames = None,
    germline: Annotated[
        list[Path] | None,
        Option(
            "Germline variants",
            "VCF or MAF files. They are kept apart from the somatic calls.",
            _CALLS,
            advanced=True,
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            "Reference genome",
            "A FASTA file, used to check each SNV's reference base and to find its context.",
            "fasta",
            advanced=True,
        ),
    ] = None,
    hgnc: Hgnc = None,
    sample_type: Annotated[
        str,
        Option(
            "Samples that represent a patient",
            "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one.",
            choices={
                "primary": "Primary tumours",
                "metastasis": "Metastases",
                "recurrence": "Recurrences",
                ANY_TYPE: "All tumours",
            },
            advanced=True,
        ),
    ] = "primary",
    tumour_samples: Annotated[
        tuple[str, ...],
        Option(
            "Tumour columns of the VCFs",
            "Name them, separated by commas, only if the files do not say which they are.",
            advanced=True,
            of_data=True,
        ),
    ] = (),
    name_by_file: Annotated[
        bool,
        Option(
            "Name each VCF's tumour after its file",
            "By default it is named after its column.",
            advanced=True,
            of_data=True,
        ),
    ] = False,
    threads: Threads = 1,
) -> None:
    """Reads a cohort's files as they are, and writes the tidy files that the other tools read.

    A patient is represented by their primary tumour. Normal samples, recurrences, further aliquots, germline calls
    and repeated calls are left out and counted. Samples are matched between files by name, or by patient and sample
    type for TCGA barcodes; a file that names no sample is named after the file. A few rows that cannot be read are
    set aside and listed. The run stops if there are many, or if the files are on different genome builds.
    """
    sources = Sources(
        mutations=paths_in(mutations, study),
        segments=paths_in(segments),
        purity=paths_in(purity),
        sheet=sample_sheet,
        svs=paths_in(svs),
        germline=paths_in(germline),
        panels=paths_in(panels),
        reference=reference,
        hgnc=hgnc,
        sample_type=sample_type,
        naming=Naming(tumour_samples, by_file=name_by_file),
        stated=stated_columns(column or ()),
        class_names=stated_classes(class_name or ()),
        threads=threads,
    )
    imported = assemble(sources)
    if job.like and (trained := read_model(job.like).step("import-cohort")):
        imported.cohort = as_for_model(imported.cohort, trained["details"])
    write_cohort(imported.cohort, job.folder, threads)
    record_import(job, imported)
