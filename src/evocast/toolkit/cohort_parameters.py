"""What the tools that import or read a cohort share: their parameters, and the record of what came in."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from evocast.data.cohort import Cohort
from evocast.errors import InputError
from evocast.formats.cohort.canonical import Part, read_imported
from evocast.toolkit.declaration import Option
from evocast.toolkit.job import Job

if TYPE_CHECKING:  # most tools need none of the importers
    from evocast.formats.cohort.assembly import Import

Columns = Annotated[
    list[str] | None,
    Option(
        "Columns by role",
        "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, "
        "chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, "
        "panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others.",
        advanced=True,
        of_data=True,
    ),
]
ClassNames = Annotated[
    list[str] | None,
    Option(
        "Variant classes",
        "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation.",
        advanced=True,
        of_data=True,
    ),
]


def record_import(job: Job, imported: "Import") -> None:
    for unit, counts in imported.counts.items():
        job.count(unit, counts)
    job.details |= imported.details
    job.warn(*imported.warnings)
    if rejected := len(imported.cohort.rejected):
        job.progress(f"{rejected:,} of the rows could not be read and were set aside. They are listed in rejected.tsv.")


def load_cohort(
    job: Job,
    mutations: Path,
    samples: Path | None,
    segments: Path | None = None,
    svs: Path | None = None,
    *,
    details: Collection[str] = (),
    needs: Collection[Part] = (),
) -> Cohort:
    """`needs` names the parts without which the tool's answer would be wrong, if the import had them."""
    cohort, unlisted = read_imported(mutations, samples, segments, svs, details, needs)
    _require_marked_samples(cohort, mutations)
    empty = cohort.calls.empty and cohort.segments.empty and cohort.svs.empty
    if empty and not cohort.is_shard and len(cohort.patients) not in (1, 2):  # a patient or two may truly have none
        job.skip(f"{mutations} holds no mutations.")
    job.count("mutations", {"in": len(cohort.calls) + unlisted})
    job.count("patients", {"in": cohort.samples["patient"].nunique()})
    if unlisted:
        job.count("mutations", {"sample_not_in_roster": unlisted})
        job.warn(f"{unlisted:,} mutations belong to samples that are not in {samples}, and are left out.")
    return cohort


def _require_marked_samples(cohort: Cohort, mutations: Path) -> None:
    """A filter that marks patients as not sequenced puts its name in both its files, and they must stay together."""
    if "marked_by" not in cohort.calls:
        return
    filters = set(cohort.calls["marked_by"].dropna().unique())
    if "marked_by" not in cohort.samples or filters - set(cohort.samples["marked_by"]):
        name = min(filters, default="the filter")
        raise InputError(
            f"Give the samples.tsv that {name} wrote as --samples. {mutations} needs it, because it marks the patients "
            "whose mutations are unknown after the filter. They would otherwise count as wild type."
        )
