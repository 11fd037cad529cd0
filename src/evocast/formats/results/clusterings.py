"""Reads clusterings of any origin, and the measures and confounders by which they are assessed."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.cohort import UNKNOWN_ALLELE
from evocast.data.trees import NO_CLONE, TAIL
from evocast.errors import InputError, examples
from evocast.formats.results.features import read_features
from evocast.formats.tables.identifiers import chromosome_name, require_overlap, sample_of_file
from evocast.formats.tables.reading import Header, named, read_columns, read_header, read_table
from evocast.formats.variants.alleles import allele
from evocast.formats.variants.pyclone import PYCLONE_COLUMNS, patient_of_sites, region_name, sites_in_names, sites_of

_REQUIRED = named("patient", "chromosome", "position") | {"clone": ("clone", "cluster", "cluster_id")}
_OPTIONAL = named("ref", "alt", "sample", "clone_ccf", "ccf", "status", "clustering", "clonal_probability")
_PYCLONE = {
    "mutation": ("mutation_id",),
    "sample": ("sample_id",),
    "clone": ("cluster_id",),
    "ccf": ("cellular_prevalence",),
}
_PYCLONE_OPTIONAL = {"error": ("cellular_prevalence_std",), "probability": ("cluster_assignment_prob",)}
_UNRESOLVED = ("too_few_mutations", "ccf_only")


def read_clusterings(files: Mapping[str, Path]) -> dict[str, pd.DataFrame]:
    """Read clusterings by name. A file with a `clustering` column holds several, and an empty table holds none."""
    found: dict[str, pd.DataFrame] = {}
    for name, path in files.items():
        header = read_header(path, _REQUIRED)
        is_pyclone = header.find(("position",)) is None and header.find(_PYCLONE["mutation"]) is not None
        table = read_pyclone_results(path) if is_pyclone else _read(header)
        for own, rows in table.groupby(table.get("clustering", np.full(len(table), name)), sort=False):
            if own in found:
                raise InputError(f"{path}: a second clustering is named {own!r}. Give each a name of its own.")
            found[own] = rows.reset_index(drop=True)
    first = next(iter(found), "")
    for name, table in found.items():
        ours, theirs = (each["patient"].unique() for each in (found[first], table))
        require_overlap(f"The patients of {first!r}", ours, f"those of {name!r}", theirs)
    return found


def read_pyclone_results(path: Path, given: Path | None = None, roster: pd.DataFrame | None = None) -> pd.DataFrame:
    """Read PyClone-VI's results, and name patients, samples and mutations as import-cohort does.

    PyClone-VI's input, `given`, is needed only if the mutations' names do not give their positions. The sample names of
    the `roster` take precedence.
    """
    cells = read_table(path, _PYCLONE, _PYCLONE_OPTIONAL)
    names, regions = cells.identifiers("mutation"), cells.identifiers("sample")
    cells.refuse_repeats("mutation", pd.DataFrame({0: names, 1: regions}), "is repeated in this sample")
    if given:
        inputs = pd.unique(read_table(given, PYCLONE_COLUMNS).identifiers("mutation"))
        cells.check("mutation", ~pd.Index(names).isin(inputs), f"is not in {given}. Give the inputs in the same order")
        sites = sites_of(inputs).set_axis(inputs).loc[names].reset_index(drop=True)
    elif (sites := sites_in_names(names)) is None:
        raise InputError(
            f"{path}: names such as {examples(pd.unique(names))} do not say where the mutations are. Name them as "
            "17:7577539:G:A, or run import-clones with PyClone-VI's input table too."
        )
    patient = patient_of_sites(sites, sample_of_file((given or path).name))
    patients = sites["patient"].fillna(patient) if sites["patient"].nunique() > 1 else pd.Series(patient, sites.index)
    samples = pd.Series([region_name(*pair) for pair in zip(patients, regions, strict=True)], dtype=object)
    if roster is not None:
        owners = roster.set_index("sample")["patient"]
        samples = samples.where(~pd.Index(regions).isin(owners.index), regions)
        alone = roster.drop_duplicates("patient", keep=False).set_index("patient")["sample"]
        samples = samples.where(samples.isin(owners.index), pd.Series(regions).map(alone))
        cells.check("sample", ~samples.isin(owners.index), f"is not among the samples, {examples(owners.index)}")
        patients = samples.map(owners)
    table = sites.assign(
        patient=patients,
        position=sites["position"].astype(np.int64),
        sample=samples,
        clone=cells.identifiers("clone", _clone_name),
        clone_ccf=cells.numbers("ccf", 0, 1),
        status="ok",
        ccf_error=cells.numbers("error", 0),
        probability=cells.numbers("probability", 0, 1),
    )
    cells.check("ccf", table["clone_ccf"].isna(), "is missing, and every row needs it")
    differs = table["clone"] != table.groupby([patients, names])["clone"].transform("first")
    cells.check("clone", differs, "is not the cluster that an earlier row gives this mutation")
    return table


def read_measure_sets(files: Mapping[str, Path]) -> dict[str, pd.DataFrame]:
    """Read sets of measures. Columns named SET/MEASURE form a set, and so do a file's other columns."""
    sets: dict[str, pd.DataFrame] = {}
    for name, path in files.items():
        table = _numbers(path)
        parts = pd.DataFrame([column.rpartition("/") for column in table], table.columns, ["set", "/", "measure"])
        for own, columns in parts.groupby(parts["set"].replace("", name), sort=False):
            if own in sets:
                raise InputError(
                    f"{path}: the name {own!r} is already in use for a set of measures. Choose another name."
                )
            sets[own] = table[columns.index].rename(columns=columns["measure"])
    if not sets:
        raise InputError(
            f"There are no measures of heterogeneity in {examples(files.values())}. Clones need mutations with read "
            "counts."
        )
    return sets


def read_confounders(files: Mapping[str, Path], patients: pd.Index) -> pd.DataFrame:
    """The files' columns side by side, for these patients."""
    table = pd.DataFrame(index=patients)
    for name, path in files.items():
        own = _numbers(path)
        require_overlap("The patients with measures", patients, str(path), own.index)
        table = table.join(own, rsuffix=f" ({name})")
    return table


def _numbers(path: Path) -> pd.DataFrame:
    table = read_features(path).dropna(axis=1, how="all")
    if len(text := table.select_dtypes(object).columns):
        raise InputError(f"{path}: the column {examples(text)} holds text. Keep only the patient and numbers.")
    return table


def _read(header: Header) -> pd.DataFrame:
    """Read one table of assignments. Mutations that have no clone are left out."""
    cells = read_columns(header, header.locate(_REQUIRED, _OPTIONAL))
    if (unassigned := pd.isna(cells.text("clone"))).any():
        cells = cells.take(~unassigned)
    table = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "chromosome": cells.identifiers("chromosome", chromosome_name),
            "position": cells.integers("position", 1),
            **{name: cells.identifiers(name, allele) if name in cells else UNKNOWN_ALLELE for name in ("ref", "alt")},
            "sample": cells.identifiers("sample" if "sample" in cells else "patient"),
            "clone": cells.text("clone", _clone_name),
            "clone_ccf": cells.numbers("clone_ccf", 0, 1) if "clone_ccf" in cells else cells.numbers("ccf", 0),
            "status": cells.text("status", lambda text: text.lower() if text.lower() in _UNRESOLVED else None),
            **({"clustering": cells.identifiers("clustering")} if "clustering" in cells else {}),
        }
    )
    table["status"] = table["status"].where(table["status"].notna(), "ok")
    if "clonal_probability" in cells:  # the assignments of cluster-clones
        table["clone"] = table["clone"].replace(str(NO_CLONE), TAIL)
    within = ["patient", *table.columns.intersection(["clustering"])]
    mutation = [*within, "chromosome", "position", "ref", "alt"]
    if table.duplicated(mutation).any():
        cells.refuse_repeats(
            "position", table[[*mutation, "sample"]], "is repeated. Give one row per mutation and sample"
        )
        differs = table["clone"] != table.groupby(mutation)["clone"].transform("first")
        cells.check("clone", differs, "is not the clone that an earlier row gives this mutation")
    if "clone_ccf" not in cells:
        table["clone_ccf"] = table.groupby([*within, "clone", "sample"])["clone_ccf"].transform("mean").clip(upper=1)
    return table


def _clone_name(text: str) -> str:
    """pandas writes 1 as 1.0 in a column that has gaps."""
    return text.removesuffix(".0")
