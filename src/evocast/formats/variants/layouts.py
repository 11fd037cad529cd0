"""Works out how a table of mutations is laid out, from the names of its columns and the values in its first rows."""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from evocast.errors import InputError
from evocast.formats.tables.cells import MISSING
from evocast.formats.tables.reading import Header, StatedColumns, read_batches, read_header
from evocast.formats.variants.alleles import sites_in
from evocast.formats.variants.calls import in_percent
from evocast.formats.variants.guesses import NO_COLUMN, columns_by_values
from evocast.formats.variants.maf import HISTORY, ROLES, SITE_ROLES

# Besides a MAF's columns: a mutation's name, and what tables for clustering say of its sample and copy number.
TABLE_ROLES = {role: names for role, names in ROLES.items() if role not in HISTORY} | {
    "mutation": ("mutation_id", "Uploaded_variation"),
    "purity": ("tumour_content", "purity", "ACF"),
    "ploidy": ("ploidy",),
    "panel": ("panel", "gene_panel", "SEQ_ASSAY_ID"),
    "major_cn": ("major_cn",),
    "minor_cn": ("minor_cn",),
    "normal_cn": ("normal_cn",),
}
# The columns that identify each dialect, and the names that have a role only in it. The first match applies.
_DIALECTS: dict[str, tuple[str, dict[str, str]]] = {
    "REVOLVER": ("patientID variantID CCF", {"gene": "variantID", "mutation": "Misc", "regions": "CCF"}),
    "CONIPHER": ("CASE_ID ACF", {"patient": "CASE_ID", "major_cn": "COPY_NUMBER_A", "minor_cn": "COPY_NUMBER_B"}),
    "PyClone": ("mutation_id ref_counts major_cn minor_cn", {}),
    "GDC": ("Tumor_Sample_UUID", {}),  # its case_id is a UUID, which no clinical table is keyed by
    "a VCF as a table": ("REF ALT AF DP", {"vaf": "AF"}),
    "plain": ("", {"patient": "Case_ID"}),
}
_PLACEHOLDER = r"(?i)(tumou?r|primary|sample|unknown|default)([._-]?(dna|sample|bam))?|_*unknown_*"
_READS = r"(?i)^(?!n_|.*norm).*(vaf|depth|cov|(alt|var|mut).*(count|reads))"
_ROWS = 20_000
_MOST_COLUMNS = 500  # in which a missing role is looked for


@dataclass(frozen=True)
class Layout:
    """What each column of a table holds."""

    header: Header
    dialect: str
    places: dict[str, int]  # by role
    percent: set[str]  # the roles whose values are in percent
    regional: bool  # samples are named within their patient, as R1 and R2
    patients_in_names: bool  # a mutation's name starts with its patient
    unread: list[str]  # unrecognised columns that may hold the reads which the table otherwise lacks


def read_layout(path: Path, stated: StatedColumns) -> Layout:
    """Work out a table's layout. Stops if an important column seems to be there under an unknown name."""
    named = {"gene": (*ROLES["gene"], *TABLE_ROLES["mutation"], "variantID")}
    header = read_header(path, SITE_ROLES | named, stated=stated)
    dialect = next(name for name, (marks, _) in _DIALECTS.items() if header.has({m: [m] for m in marks.split()}))
    roles = TABLE_ROLES | {role: (*TABLE_ROLES.get(role, ()), name) for role, name in _DIALECTS[dialect][1].items()}
    absent = {role for role, names in stated.names.items() if NO_COLUMN in names}
    places = header.locate({}, {role: names for role, names in roles.items() if role not in absent})
    if "regions" in places:
        places.pop("ccf", None)

    first = _first_cells(header, {*places.values(), *range(min(len(header.names), _MOST_COLUMNS))})
    rows = _as_rows(first, places)
    if "sample" in rows and rows["sample"].nunique() == 1 and rows["sample"].str.fullmatch(_PLACEHOLDER).all():
        del places["sample"]  # vcf2maf calls every tumour TUMOR
    bare_af = "vaf" in places and header.names[places["vaf"]] == "AF" and "vaf" not in stated.names
    if bare_af and (pd.to_numeric(rows["vaf"], errors="coerce") > 0.005).mean() < 0.8:
        del places["vaf"]  # an annotator's AF is the frequency in the population
    lacking = {"sample", "class", "gene", *SITE_ROLES} - places.keys() - absent
    if "patient" in places:
        lacking.discard("sample")
    free = [place for place in first if place not in places.values()]
    if lacking and len(rows):
        places |= columns_by_values(header, lacking, rows, _as_rows(first, {place: place for place in free}))
        rows = _as_rows(first, places)
    if places.keys() >= {"chromosome", "position"}:
        places.pop("mutation", None)
    elif not places.keys() & {"gene", "mutation"}:
        role = "position" if "chromosome" in places else "chromosome" if "position" in places else "gene"
        raise header.missing(role, ROLES[role])

    shares = {role: most for role, most in {"vaf": 1, "ccf": 3, "purity": 1}.items() if role in places}
    percent = {role for role, most in shares.items() if in_percent(rows[role], most)}
    percent |= {
        role
        for role in shares
        if re.search("(?i)%|percent|pct", header.names[places[role]]) and rows[role].str.match(r"[2-9]|[1-9]\d").any()
    }
    patients_in_names = dialect == "PyClone" and "patient" not in places and _names_give_patients(path, rows)
    has_reads = (
        sum(bool(places.keys() & roles) for roles in ({"alt_count"}, {"depth", "any_depth"}, {"ref_count", "vaf"})) > 1
    )
    unread = [] if has_reads else [header.names[place] for place in free if re.match(_READS, header.names[place])]
    regional = dialect == "PyClone" or _is_regional(rows)
    return Layout(header, dialect, places, percent, regional, patients_in_names, unread)


def _first_cells(header: Header, places: set[int]) -> dict[int, pa.Array]:
    """The first rows of these columns, from left to right."""
    columns = {str(place): place for place in sorted(places)}
    with closing(read_batches(header, columns, on_ragged_row=lambda row: None)) as batches:  # type: ignore[type-var]
        return {int(name): column[:_ROWS] for name, column in next(batches).columns.items()}


def _as_rows(first: dict[int, pa.Array], places: Mapping[Any, int]) -> pd.DataFrame:
    """As text, with None where a cell is missing."""
    rows = {name: first[place].to_pylist() for name, place in places.items()}
    known = {text: None if text.strip().casefold() in MISSING else text.strip() for text in set().union(*rows.values())}
    return pd.DataFrame({name: list(map(known.get, texts)) for name, texts in rows.items()}, dtype=object)


def _is_regional(rows: pd.DataFrame) -> bool:
    if "sample" not in rows or "patient" not in rows:
        return False
    return bool((rows.groupby("sample")["patient"].transform("nunique") > 1).mean() > 0.5)


def _names_give_patients(path: Path, rows: pd.DataFrame) -> bool:
    """Whether names such as `P1:17:7577539` start with patients, and not with genes."""
    sites = sites_in(rows["mutation"])
    if sites["prefix"].notna().all() and (
        sites["prefix"].nunique() == 1 or sites.groupby("prefix")["chromosome"].nunique().max() > 1
    ):
        return True
    if "sample" in rows and rows.groupby("mutation")["sample"].nunique().max() < rows["sample"].nunique():
        raise InputError(
            f"{path}: no mutation is listed for all its samples, so they seem to come from several patients. Add a "
            "column named patient, or give one table per patient."
        )
    return False
