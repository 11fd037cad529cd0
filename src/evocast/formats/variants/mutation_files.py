"""Reads any mix of VCFs and mutation tables, each recognised by its contents."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.cohort.builds import apparent_build
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.identifiers import sample_of_file
from evocast.formats.tables.reading import Header, StatedColumns
from evocast.formats.variants.alleles import sites_in
from evocast.formats.variants.calls import CCFS, CallSet, calls_from_cells, complete_counts, join_calls, number_unplaced
from evocast.formats.variants.layouts import Layout, read_layout
from evocast.formats.variants.maf import under_column_names, with_derived_columns
from evocast.formats.variants.pyclone import region_name
from evocast.formats.variants.variant_classes import UNSPECIFIED, unknown_classes
from evocast.formats.variants.vcf import read_vcfs
from evocast.formats.variants.vcf_files import is_vcf
from evocast.formats.variants.vcf_samples import Naming

_SILENT_CHANGE = r"^(p\.)?\(?(=|[A-Za-z*]+\d+=|([A-Za-z]+)\d+\3)\)?$"
_NUMBERED = r"(?i)(tumou?r|sample)[ ._-]?0*1$"
_COPY_NUMBER_EVENTS = {"amp": "Amplification", "del": "Deep_Deletion"}  # REVOLVER's `Annotated CN: amp(EGFR)`
_CARRIED_NUMBERS = ("purity", "ploidy", "major_cn", "minor_cn", "normal_cn")
CARRIED = (*_CARRIED_NUMBERS, "mutation", "panel")  # what a table may say besides the call itself


def read_mutation_files(
    paths: Sequence[Path],
    naming: Naming,
    stated: StatedColumns,
    into: CallSet,
    germline: bool = False,
    threads: int = 1,
) -> pd.DataFrame:
    """The calls of all the files in one compact table, with any `CARRIED` columns. The rest goes `into` the set."""
    vcfs = dict.fromkeys(filter(is_vcf, paths))
    samples = read_vcfs(vcfs, naming, into, germline, threads)
    for path in (path for path in paths if path not in vcfs):
        layout = read_layout(path, stated)
        columns = under_column_names(layout.places)
        if "patient" in columns:
            columns.setdefault("sample", columns["patient"])
        calls = join_calls(into.rejects.read(layout.header, columns, partial(_calls, layout, into.class_names)))
        if layout.unread:
            into.warnings.append(
                f"{path}: no read counts were recognised, but {examples(layout.unread, 6)} may hold them. Give "
                "--column alt_count=NAME and ref_count=NAME, or vaf=NAME and depth=NAME."
            )
        into.classless += _assume_non_silent(calls)
        into.calls.append(calls)
        into.builds[str(path)] = apparent_build(calls, path)
        listed = _listed_samples(layout.header)
        if len(listed) > 1:
            into.sequenced |= dict.fromkeys(listed)
        elif calls.empty:
            into.guessed += listed or [sample_of_file(path.name)]
        samples[path] = calls["sample"].cat.categories.tolist()
    refuse_namesakes(samples)
    calls = join_calls(into.calls)
    if unknown := unknown_classes(calls["variant_class"]):
        raise InputError(
            f"Unknown variant classes, such as {examples(unknown, 1)}. Say what each stands for, as in --class-name "
            f"'{unknown[0]}=Missense_Mutation'. Use {UNSPECIFIED} for any change to the protein, and Silent for none. "
            f"The unknown classes are {examples(unknown, 20)}."
        )
    number_unplaced(calls)
    return calls


def refuse_namesakes(samples: Mapping[Path, Sequence[str]]) -> None:
    """Stop if files of the same name, or that each say Sample1, would merge several patients into one."""
    numbered = {path: names[0] for path, names in samples.items() if len(names) == 1 and re.match(_NUMBERED, names[0])}
    if len({sample_of_file(path.name) for path in numbered}) > len(set(numbered.values())):
        raise InputError(
            f"Several files call their samples {examples(dict.fromkeys(numbered.values()))}, so different samples "
            "would be merged. Give each sample its own name, or name samples after their files with --column "
            f"sample=none. The files are {examples(numbered)}."
        )
    first: dict[str, Path] = {}
    for path, names in samples.items():
        if list(names) == [sample_of_file(path.name)] and first.setdefault(path.name, path) != path:
            raise InputError(
                f"{first[path.name]} and {path} name no sample, and have the same file name. "
                "Rename them for their samples, or give each as NAME=FILE."
            )


def _calls(layout: Layout, class_names: Mapping[str, str], cells: Cells) -> pd.DataFrame:
    cells = with_derived_columns(_with_names(layout, cells))
    calls = calls_from_cells(cells, class_names)
    if "vaf" not in layout.percent:
        cause = "is above 1, while other VAFs are fractions. If all are in percent, add % to the column's name"
        cells.check("vaf", (calls["vaf"] > 1) & calls["alt_count"].isna(), cause)
    complete_counts(calls, "vaf" in layout.percent)
    for name in filter(cells.__contains__, _CARRIED_NUMBERS):
        calls[name] = cells.numbers(name, -1, 1 if name == "purity" and name not in layout.percent else 10_000)
    for role, names in {"ccf": CCFS, "purity": ["purity"]}.items():
        if role in layout.percent:
            calls[calls.columns.intersection(names)] /= 100
    for name in filter(cells.__contains__, ("mutation", "panel")):
        calls[name] = cells.categories(name)
    return _by_region(cells, calls) if "regions" in cells else calls


def _with_names(layout: Layout, cells: Cells) -> Cells:
    """With each row's sample and site, where the table leaves them to the file's name or the mutation's."""
    file_name = sample_of_file(layout.header.path.name)
    if "mutation" in cells:
        sites = sites_in(cells.text("mutation"))
        for name in ("chromosome", "position", "ref", "alt"):
            cells = cells if name in cells else cells.with_column(name, sites[name])
        if layout.dialect == "PyClone" and "patient" not in cells:
            cells = cells.with_column("patient", sites["prefix"] if layout.patients_in_names else file_name)
    if layout.dialect == "CONIPHER" and "ref" in cells:  # it only labels mutations with them, and they may be alike
        alts = cells.verbatim("alt")
        cells = cells.with_column("alt", np.where(alts == cells.verbatim("ref"), "", alts))
    if "sample" not in cells:
        return cells.with_column("sample", cells.identifiers("patient") if "patient" in cells else file_name)
    if layout.regional:
        pairs = zip(cells.identifiers("patient"), cells.identifiers("sample"), strict=True)
        return cells.with_column("sample", [region_name(*pair) for pair in pairs])
    return cells


def _by_region(cells: Cells, calls: pd.DataFrame) -> pd.DataFrame:
    """REVOLVER has a row for each mutation, with its CCFs as `R1:0.86;R2:0`. This gives a row for each region."""
    names = calls.pop("mutation").astype(object) if "mutation" in calls else pd.Series("", calls.index)
    events = names.str.extract(r"^Annotated CN: (amp|del)\(", expand=False).map(_COPY_NUMBER_EVENTS)
    calls["variant_class"] = calls["variant_class"].astype(object).where(events.isna(), events).astype("category")
    ccfs = pd.Series(cells.identifiers("regions", _ccfs_of_regions)).explode()
    calls = calls.iloc[ccfs.index].reset_index(drop=True)
    regions = [
        region_name(patient, region or patient) for patient, (region, _) in zip(calls["patient"], ccfs, strict=True)
    ]
    return calls.assign(sample=pd.Categorical(regions), ccf=np.array([ccf for _, ccf in ccfs], float))


def _ccfs_of_regions(text: str) -> list[tuple[str, float]]:
    pairs = [re.fullmatch(r"\s*(?:(.+):)?\s*(\d+\.?\d*(?:e-?\d+)?|NA)\s*", part) for part in text.strip(";").split(";")]
    if not all(pairs):
        raise ValueError("is not a list of CCFs such as R1:0.86;R2:0")
    return [(pair[1], np.nan if pair[2] == "NA" else float(pair[2])) for pair in filter(None, pairs)]


def _assume_non_silent(calls: pd.DataFrame) -> int:
    """A table that names genes, and gives none of its mutations a class, lists those that matter. Returns how many."""
    classes = calls["variant_class"]
    if not classes.cat.categories.isin(_COPY_NUMBER_EVENTS.values()).all():
        return 0
    assumed = classes.isna() & calls["gene"].notna()
    silent = calls["protein_change"].astype(object).map(partial(re.match, _SILENT_CHANGE), "ignore").notna()
    named = np.select([silent, assumed], ["Silent", UNSPECIFIED], classes.astype(object))
    calls["variant_class"] = pd.Categorical(named)
    return int((assumed & ~silent).sum())


def _listed_samples(header: Header) -> list[str]:
    """The sequenced samples, if the comments above the header list them as cBioPortal and GDC do."""
    for line in islice(text_lines(header.path, header.content), header.line - 1):
        if listed := re.match(r"#(?:sequenced_samples:|tumor\.aliquot )(.*)", line):
            return listed[1].split()
    return []
