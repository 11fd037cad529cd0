"""Writes a cohort as the files of import-cohort, and reads them back."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from evocast.data.cohort import Cohort
from evocast.errors import InputError, examples
from evocast.formats.cohort.builds import apparent_build
from evocast.formats.cohort.panels import coverage
from evocast.formats.cohort.roster import samples_of
from evocast.formats.cohort.samples import gene_lists, read_samples, write_samples
from evocast.formats.copy_number.segments import no_segments, read_segments
from evocast.formats.tables.identifiers import is_barcode, require_overlap
from evocast.formats.tables.parsed import parsed_once
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.bedpe import read_bedpe
from evocast.formats.variants.calls import expanded, number_unplaced
from evocast.formats.variants.maf import read_maf, write_maf
from evocast.formats.variants.scores import SCORE_COLUMNS
from evocast.formats.variants.variant_classes import unknown_classes

Part = Literal["purity", "segments", "panels"]
# The columns that few steps need. In a large cohort they would take most of the memory.
DETAILS = (
    *("protein_change", "context", "normal_depth", "normal_alt_count", "filter", "population_af", "cosmic"),
    *SCORE_COLUMNS,
)
_PARTS = {"purity": ("purities", "samples"), "segments": ("copy numbers", "segments"), "panels": ("panels", "samples")}


def write_cohort(cohort: Cohort, folder: str | Path, threads: int = 1) -> None:
    """Write a cohort as the files that the tools read.

    Parameters
    ----------
    cohort
        As `read_cohort` gives it.
    folder
        An existing folder. It gets mutations.maf, samples.tsv, segments.tsv, svs.bedpe, germline.maf and rejected.tsv.
    threads
        The number of cores to use.
    """
    folder, calls = Path(folder), cohort.calls.copy(deep=False)
    had = {
        "purity": cohort.samples["purity"].notna().any(),
        "segments": len(cohort.segments),
        "panels": cohort.panels or cohort.common_genes is not None,
    }
    if parts := [part for part in had if had[part]]:
        calls["imported_with"] = pd.Categorical.from_codes(np.zeros(len(calls), np.int8), [",".join(parts)])
    write_maf(folder / "mutations.maf", calls, threads=threads)
    write_samples(folder / "samples.tsv", cohort)
    write_table(folder / "segments.tsv", cohort.segments, threads=threads)
    write_table(folder / "svs.bedpe", cohort.svs)
    write_maf(folder / "germline.maf", cohort.germline if len(cohort.germline) else cohort.calls[:0])
    write_table(folder / "rejected.tsv", cohort.rejected.reindex(columns=["file", "line", "sample", "reason"]))


def read_imported(
    mutations: Path,
    samples: Path | None = None,
    segments: Path | None = None,
    svs: Path | None = None,
    details: Collection[str] = DETAILS,
    needs: Collection[Part] = (),
) -> tuple[Cohort, int]:
    """The cohort, and the number of calls left out because `samples` does not list their sample.

    Without `samples`, the samples are those that have calls. Of the `DETAILS`, only `details` are read. Stops if the
    mutations were imported with a part that the caller `needs`, and its file is not given.
    """
    calls = parsed_once(read_maf, mutations, without=[name for name in DETAILS if name not in details])
    number_unplaced(calls)
    had = imported_parts(calls)
    _require_parts(mutations, [part for part in needs if part in had], {"samples": samples, "segments": segments})
    roster = samples_of(calls).assign(build=apparent_build(calls)) if samples is None else read_samples(samples)
    require_overlap(str(mutations), calls["sample"].cat.categories, str(samples), roster["sample"])
    untidy = roster[roster["sample"].map(is_barcode) & roster["patient"].duplicated()]
    if samples is None and len(untidy):
        raise InputError(
            f"{mutations}: {examples(untidy['patient'].unique())} have several samples or aliquots. "
            "Run import-cohort first, and give its samples.tsv."
        )
    owners = roster.set_index("sample")["patient"].to_dict()
    calls["patient"] = calls["sample"].map(owners, "ignore").astype("category")
    calls["variant_class"] = calls["variant_class"].cat.remove_categories(unknown_classes(calls["variant_class"]))
    del calls["somatic"]
    rostered = calls["patient"].notna()
    kept = expanded(calls if rostered.all() else calls[rostered].reset_index(drop=True))
    listed, common_genes = gene_lists(roster)
    panels, found_in_common = coverage(roster, kept, listed)
    roster = roster.sort_values(["patient", "sample"], ignore_index=True)
    if not listed and common_genes is None:  # a sample sheet, where no import has settled them
        common_genes = found_in_common
    profiles = parsed_once(read_segments, segments) if segments else no_segments()
    cohort = Cohort(kept, roster, profiles, read_bedpe(svs), panels, common_genes, has_svs=bool(svs))
    for path, table in ((segments, cohort.segments), (svs, cohort.svs)):
        names = table["sample"].unique()
        require_overlap("The cohort's samples", roster["sample"], f"{path} (run import-cohort on it)", names)
    return cohort, len(calls) - len(kept)


def imported_parts(calls: pd.DataFrame) -> list[str]:
    """Which of purity, segments and panels the calls were imported with."""
    return ",".join(calls["imported_with"].dropna().unique()).split(",") if "imported_with" in calls else []


def read_germline(path: Path | None, cohort: Cohort) -> pd.DataFrame:
    """The germline calls of the cohort's patients. The file names each patient, as normal samples are not listed."""
    if path is None or (calls := read_maf(path)).empty:
        return cohort.calls[:0]
    owners = samples_of(calls).set_index("sample")["patient"].to_dict()
    owners |= cohort.samples.set_index("sample")["patient"].to_dict()
    calls = expanded(calls.drop(columns="somatic"))
    calls["patient"] = calls["sample"].map(owners)
    require_overlap("The cohort's patients", cohort.patients, f"{path} (run import-cohort on it)", calls["patient"])
    return calls[calls["patient"].isin(cohort.patients)].reset_index(drop=True)


def _require_parts(mutations: Path, parts: list[Part], given: dict[str, Path | None]) -> None:
    if lacking := [_PARTS[part] for part in parts if given[_PARTS[part][1]] is None]:
        flags = " and ".join(f"--{name} {name}.tsv" for name in dict.fromkeys(name for _, name in lacking))
        raise InputError(
            f"{mutations} was imported with {' and '.join(part for part, _ in lacking)}, and without them the result "
            f"would be wrong. Add {flags}, as import-cohort wrote them."
        )
