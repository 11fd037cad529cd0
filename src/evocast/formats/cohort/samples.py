"""Tables with one row per sample: purity tables, sample sheets, and the canonical samples.tsv."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.cohort import Cohort
from evocast.formats.clinical.status import event_code
from evocast.formats.tables import limits
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import (
    build_name,
    panel_of,
    patient_of,
    sample_type_name,
    sample_type_of,
    sex_name,
    study_sample_type_name,
)
from evocast.formats.tables.reading import StatedColumns, named, read_columns, read_header, read_table
from evocast.formats.tables.rejects import Rejects
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.calls import in_percent, measured

_SAMPLE = (
    *("sample", "Sample_ID", "Tumor_Sample_Barcode", "barcodeTumour", "Sample_Name", "name", "patient", "ID"),
    *("Patient_ID", "bcr_patient_barcode"),
)
_IDENTITY = {
    "patient": ("patient", "Patient_ID"),
    "sample_type": ("sample_type", "tissue_type", "tumor_normal"),
    "panel": ("panel", "gene_panel", "SEQ_ASSAY_ID"),
}
# What callers estimate, under the names of ABSOLUTE, ASCAT, PURPLE, FACETS, Sequenza and Battenberg.
_ESTIMATES = {
    "purity": (
        *("purity", "cellularity", "tumour_purity", "tumor_purity", "tumour_content", "tumor_content"),
        *("tumor_fraction", "aberrantcellfraction", "ACF"),
    ),
    "ploidy": ("ploidy", "ploidy.estimate", "tumour_ploidy", "tumor_ploidy"),
    "sex": ("sex", "gender"),
    "genome_doublings": ("genome_doublings", "WGD", "wholeGenomeDuplication", "genome_doubled", "wgd_status"),
    "loh_fraction": ("loh_fraction", "fraction_loh", "frac_loh", "LOH_frac_altered", "LOH"),
    "subclonal_genome_fraction": ("subclonal_genome_fraction", "polyclonalProportion"),
}
SAMPLE_ROLES = ("sample", *_IDENTITY, *_ESTIMATES, "sequenced")
ESTIMATES = list(_ESTIMATES)
COLUMNS = (
    *("sample", "patient", "sample_type", "purity", "ploidy", "sex", "build", "sequenced", "svs_called", "panel"),
    *("rejected_rows", "genome_doublings", "loh_fraction", "subclonal_genome_fraction"),
)
_HISTORY = ("shard", "marked_by")  # from split-cohort and the filters
_GENE_LISTS = ("panel_genes", "common_genes")
_DOUBLINGS = {"0": 0, "false": 0, "no": 0, "no_wgd": 0, "1": 1, "true": 1, "yes": 1, "wgd": 1, "2": 2, "1+": 2, "3": 3}


def read_purity(path: Path, sample: str, stated: StatedColumns, rejects: Rejects) -> pd.DataFrame:
    """Read a purity table. `sample` is the name for a one-row table with no sample column, as PURPLE writes."""
    # ABSOLUTE's tables have the barcode under `array`, and sometimes a lab's own name under `sample`.
    names, purity = {"sample": ("array", *_SAMPLE, "")}, {"purity": _ESTIMATES["purity"]}
    header = read_header(path, names | purity, stated=stated)
    cells = read_columns(header, header.locate(purity, names | _ESTIMATES), limits.PATIENTS)
    if "sample" not in cells:
        if len(cells) > 1:
            raise header.missing("sample", _SAMPLE)
        cells = cells.with_column("sample", sample)
    table = rejects.convert(cells, partial(_samples, percent=_purity_in_percent(cells)))
    rejects.refuse_many(path, len(cells))
    return _each_once(table, cells)


def read_samples(path: Path, stated: StatedColumns | None = None) -> pd.DataFrame:
    """A sample sheet or a samples.tsv. The sample's name supplies the patient and type where the table does not."""
    own = named("build", "sequenced", "svs_called", "rejected_rows", *_HISTORY, *_GENE_LISTS)
    cells = read_table(path, {"sample": _SAMPLE}, _IDENTITY | _ESTIMATES | own, limits.PATIENTS, stated=stated)
    return _each_once(_samples(cells, _purity_in_percent(cells)), cells)


def read_study_samples(path: Path, stated: StatedColumns) -> pd.DataFrame:
    """Read each sample's patient, type and panel. Other columns follow no standard, and are read only if named."""
    roles = _IDENTITY | {"sample_type": ("sample_type",)} | dict.fromkeys(_ESTIMATES, ())
    cells = read_table(path, {"sample": _SAMPLE}, roles, limits.PATIENTS, stated=stated)
    return _each_once(_samples(cells, _purity_in_percent(cells), study_sample_type_name), cells)


def gene_lists(sheet: pd.DataFrame) -> tuple[dict[str, frozenset[str]], frozenset[str] | None]:
    """Remove the genes of each panel and the common genes from a samples.tsv, and return them."""
    listed, common = (sheet.pop(name).dropna() if name in sheet else pd.Series() for name in _GENE_LISTS)
    panels = {sheet["panel"][row]: frozenset(genes.split()) - {"-"} for row, genes in listed.items()}
    return panels, frozenset(common.iloc[0].split()) - {"-"} if len(common) else None


def write_samples(path: Path, cohort: Cohort) -> None:
    """Write samples.tsv, with a panel's genes on the row of its first sample and the common genes on the first row."""
    samples = cohort.samples
    table = samples[[name for name in (*COLUMNS, *_HISTORY) if name in samples]].reset_index(drop=True)
    if cohort.panels:
        lists = {panel: " ".join(sorted(genes)) or "-" for panel, genes in cohort.panels.items()}
        table["panel_genes"] = table["panel"].drop_duplicates().map(lists)
    if cohort.common_genes is not None:
        table["common_genes"] = pd.Series([" ".join(sorted(cohort.common_genes)) or "-"])
    write_table(path, table)


def samples_from_names(names: np.ndarray) -> pd.DataFrame:
    """The table of samples that their names alone imply. `stated_type` is left for a type that a table gives."""
    return pd.DataFrame(
        {
            "sample": names,
            "patient": np.array(list(map(patient_of, names)), object),
            "sample_type": np.array(list(map(sample_type_of, names)), object),
            **dict.fromkeys(_ESTIMATES, np.nan),
            **dict.fromkeys(("sex", "build", "svs_called", "stated_type")),
            "sequenced": True,
            "panel": np.array(list(map(panel_of, names)), object),
            "rejected_rows": 0,
        }
    )


def _samples(cells: Cells, percent: bool, type_name: Callable[[str], str] = sample_type_name) -> pd.DataFrame:
    samples = samples_from_names(cells.identifiers("sample"))
    if "patient" in cells:
        samples["patient"] = cells.identifiers("patient", patient_of)
    if "panel" in cells:
        samples["panel"] = cells.text("panel")
    samples["sequenced"] = cells.text("sequenced", event_code) != 0
    samples["svs_called"] = cells.text("svs_called", lambda text: event_code(text) == 1)
    samples["stated_type"] = stated_type = cells.text("sample_type", type_name)
    samples["sample_type"] = np.where(pd.isna(stated_type), samples["sample_type"], stated_type)
    purity, ploidy = measured(cells, "purity", 0, 100), cells.numbers("ploidy", 0, 20)
    cells.check("purity", (purity > 1) & (not percent), "is above 1, while other purities are fractions")
    samples["purity"] = np.where(purity > 0, purity / (100 if percent else 1), np.nan)
    samples["ploidy"] = np.where(ploidy > 0, ploidy, np.nan)
    samples["sex"] = cells.text("sex", sex_name)
    samples["build"] = cells.text("build", build_name)
    samples["rejected_rows"] = np.nan_to_num(cells.counts("rejected_rows")).astype(int)
    doublings = cells.text("genome_doublings", lambda text: _DOUBLINGS.get(text.casefold().removesuffix(".0")))
    samples["genome_doublings"] = doublings.astype(float)
    for name in ("loh_fraction", "subclonal_genome_fraction"):
        shares, is_text = cells.try_numbers(name)
        # A column named LOH may as well hold a count of segments, or yes and no.
        if not (is_text | (shares < 0) | (shares > 1)).any():
            samples[name] = shares
    for name in filter(cells.__contains__, (*_HISTORY, *_GENE_LISTS)):
        samples[name] = cells.text(name)
    return samples.set_axis(cells.lines)


def _purity_in_percent(cells: Cells) -> bool:
    return in_percent(pd.Series(cells.text("purity")))


def _each_once(samples: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    """`samples` is indexed by the lines of `cells`."""
    samples = samples[~samples.duplicated()]
    again = samples.index[samples["sample"].duplicated()]
    cells.check("sample", np.isin(cells.lines, again), "is listed twice, with different values")
    return samples.reset_index(drop=True)
