"""Parameters and citations that several tools share."""

from pathlib import Path
from typing import Annotated

from evocast.toolkit.declaration import Option

ABECASSIS = "10.1371/journal.pone.0224143"
LIU = "10.1111/eva.12417"
MILANESE = "10.1016/j.gpb.2020.06.009"
TAO = "10.1371/journal.pcbi.1008777"

MUTATIONS = Option(
    "Mutations",
    "The mutations.maf of filter-quality, or the mutations.maf of import-cohort.",
    sample="mutations.maf",
    takes=("filter-quality/mutations.maf", "import-cohort/mutations.maf"),
)
SAMPLES = Option(
    "Samples",
    "The table of samples that was written with the mutations. Without it, patients with no mutations are left out.",
    sample="imported/samples.tsv",
    takes=("filter-quality/samples.tsv", "import-cohort/samples.tsv"),
)
IMPORTED_SAMPLES = Option(
    "Samples",
    "The samples.tsv of import-cohort, which gives each sample's patient.",
    sample="imported/samples.tsv",
    takes=("import-cohort/samples.tsv",),
)
ASSIGNMENTS = Option(
    "Clone of each mutation",
    "The assignments.tsv of cluster-clones.",
    sample="clones/assignments.tsv",
    takes=("cluster-clones/assignments.tsv",),
)
Mutations = Annotated[Path, MUTATIONS]
OptionalMutations = Annotated[Path | None, MUTATIONS]
Samples = Annotated[Path | None, SAMPLES]
Assignments = Annotated[Path | None, ASSIGNMENTS]
Segments = Annotated[
    Path | None,
    Option(
        "Copy-number segments",
        "The segments.tsv of import-cohort.",
        sample="imported/segments.tsv",
        takes=("import-cohort/segments.tsv",),
    ),
]
Svs = Annotated[
    Path | None,
    Option(
        "Structural variants", "The svs.bedpe of import-cohort.", sample="svs.bedpe", takes=("import-cohort/svs.bedpe",)
    ),
]
AllowFollowUp = Annotated[
    tuple[str, ...],
    Option(
        "Follow-up columns to allow",
        "Columns that are recorded at follow-up, such as tumor_status, are refused because they reveal the outcome. "
        "Name any that were in fact known at baseline, separated by commas.",
        advanced=True,
    ),
]
Study = Annotated[
    Path | None,
    Option(
        "cBioPortal study",
        "The study's archive or folder, which takes the place of separate files.",
        "tar,tar.gz,tgz",
        folder=True,
    ),
]
GeneSets = Annotated[
    Path | None,
    Option(
        "Gene sets",
        "A GMT file, such as the hallmark gene sets of MSigDB.",
        "tabular,txt",
        sample="gene_sets.gmt",
    ),
]
Sheet = Annotated[
    str | None,
    Option("Excel sheet", "Name the sheet only if several have the needed columns.", advanced=True, of_data=True),
]
Hgnc = Annotated[
    Path | None,
    Option(
        "HGNC table",
        "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols.",
        advanced=True,
    ),
]
Threads = Annotated[
    int, Option("Threads", "Results are the same for any number.", minimum=1, maximum=1024, of_data=True)
]
Seed = Annotated[
    int, Option("Random seed", "The same seed gives the same results.", minimum=0, maximum=2**31 - 1, advanced=True)
]

# The canonical files in test-data/, for examples.
IMPORTED = {"mutations": "imported/mutations.maf", "samples": "imported/samples.tsv"}
