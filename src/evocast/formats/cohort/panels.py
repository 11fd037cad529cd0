"""Reads the genes of sequencing panels, and works out what each sample's panel covers."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from evocast.columns import in_capitals
from evocast.errors import InputError, examples
from evocast.formats.cohort.cbioportal import Study
from evocast.formats.tables import limits
from evocast.formats.tables.cells import is_missing
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.identifiers import sample_of_file
from evocast.formats.tables.reading import (
    Header,
    StatedColumns,
    read_columns,
    read_header,
    read_table,
    simplified,
    split_line,
)

Panels = dict[str, frozenset[str]]

EXOME = "exome"
UNNAMED = "unknown"
_WHOLE = (EXOME, "wes", "wxs", "wgs", "genome", "wholeexome", "wholegenome", "wxswgs")
_PANEL = {"panel": ("panel", "gene_panel", "panel_id", "panel_name", "SEQ_ASSAY_ID", "assay")}
_GENE = {"gene": ("gene", "genes", "Hugo_Symbol", "symbol", "gene_symbol", "gene_name")}
_RARE = 0.05  # of the samples of the commonest panel


def read_panels(paths: Sequence[Path], stated: StatedColumns) -> Panels:
    """Read tables of panel and gene, cBioPortal gene-panel files, GMT files, or lists named after their file."""
    panels: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for path in paths:
        header = read_header(path, _PANEL | _GENE, stated=stated)
        rows = _rows_of_table(header) if header.has(_GENE) else _rows_of_lines(header)
        if not any(genes.strip() for _, genes in rows):
            raise InputError(f"{path}: it lists no genes. Give a table with the columns panel and gene.")
        for panel, genes in rows:
            name = spellings.setdefault(simplified(panel), panel)
            panels[name].update(gene.upper() for gene in re.findall(r"[^\s,;]+", genes) if not is_missing(gene))
    return {panel: frozenset(genes) for panel, genes in panels.items()}


def _rows_of_table(header: Header) -> list[tuple[str, str]]:
    optional = _PANEL | {"included": ("includeInPanel",)}  # GENIE lists some genes only to say that they are not
    cells = read_columns(header, header.locate(_GENE, optional), limits.GENES)
    cells = cells.take(cells.text("included", str.casefold) != "false")
    if "panel" not in cells:
        cells = cells.with_column("panel", sample_of_file(header.path.name))
    return list(zip(cells.identifiers("panel"), cells.verbatim("gene"), strict=True))


def _rows_of_lines(header: Header) -> list[tuple[str, str]]:
    lines = [line.strip() for line in text_lines(header.path, header.content)]
    fields = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    if "gene_list" in fields:
        return [(fields.get("stable_id") or sample_of_file(header.path.name), fields["gene_list"])]
    rows = [split_line(line, header.separator) for line in lines if line and not line.startswith("#")]
    if all(len(row) == 1 for row in rows):
        return [(sample_of_file(header.path.name), row[0]) for row in rows]
    # A GMT file has a description after the name, which no symbol looks like.
    return [(row[0], " ".join(gene for gene in row[1:] if not re.search("[ :/]", gene))) for row in rows]


def assigned_panels(samples: pd.DataFrame, study: Study | None, listed: Panels, given: bool) -> pd.Series:
    """Each sample's panel, spelled as the lists spell it. `given` is whether the lists are the user's own.

    In a study's matrix, a sequenced sample without a panel is an exome or a genome.
    """
    names = samples["panel"].astype(object)
    if study and study.panel:
        names[:] = study.panel
    if study and study.panel_matrix:
        cells = read_table(study.panel_matrix, {"sample": ("SAMPLE_ID",)}, {"panel": ("mutations",)}, limits.PATIENTS)
        if (stated := pd.Series(cells.text("panel"), cells.identifiers("sample"))).notna().any():
            names = samples["sample"].map(stated.fillna(EXOME).to_dict()).astype(object).combine_first(names)
    if given and names.isna().all():
        if len(listed) > 1:
            raise InputError(
                f"--panels lists {examples(listed)}, but no sample is assigned to a panel. Give a --sample-sheet with "
                "a column named panel."
            )
        return pd.Series(next(iter(listed)), names.index)
    if names.isna().all():
        return names
    spellings = {simplified(name): name for name in (*sorted(names.dropna().unique()), *listed)}
    names = names.map(lambda name: spellings[simplified(name)], "ignore").fillna(UNNAMED)
    if given and not names.isin(listed).any():
        raise InputError(
            f"--panels lists {examples(listed)}, but the samples are on {examples(names.unique())}. Use the same "
            "panel names in both."
        )
    return names


def coverage(
    samples: pd.DataFrame, calls: pd.DataFrame, listed: Mapping[str, frozenset[str]]
) -> tuple[Panels, frozenset[str] | None]:
    """The genes of each panel in use, and those that the panels have in common.

    A panel without a list is only known to cover the genes seen mutated on it. A rare panel does not narrow the
    common genes, or a few patients could leave the others with nothing to be compared on.
    """
    in_use = samples["panel"][samples["sequenced"]].value_counts()
    in_use = in_use[[panel in listed or simplified(panel) not in _WHOLE for panel in in_use.index]]
    if in_use.empty:
        return {}, None
    panels = {}
    for panel in sorted(in_use.index):
        if panel in listed:
            panels[panel] = listed[panel]
        else:
            seen = calls["gene"][calls["sample"].isin(samples["sample"][samples["panel"] == panel])]
            panels[panel] = frozenset(in_capitals(seen).dropna())
    usual = in_use.index[in_use >= _RARE * samples["panel"].value_counts().max()]
    # Where exomes outnumber every panel by far, the panels are the rare ones.
    genes = [panels[panel] for panel in usual] or [frozenset(in_capitals(calls["gene"]).dropna())]
    return panels, frozenset.intersection(*genes)
