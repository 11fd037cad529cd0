"""Reads a gene network from an edge list, STRING, SIF or an adjacency matrix."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from string import digits
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evocast.errors import InputError
from evocast.formats.references.symbols import Symbols
from evocast.formats.tables import limits
from evocast.formats.tables.cells import is_missing
from evocast.formats.tables.files import text_lines
from evocast.formats.tables.reading import SEPARATORS, Header, read_batches, simplified, split_line

if TYPE_CHECKING:
    import networkx as nx

Rows = dict[int, list[str]]  # cells, by line

_STEMS = ("symbol", "gene", "node", "protein", "interactor", "officialsymbolinteractor", "preferredname")
_ENDS = [
    ("sourcegenesymbol", "targetgenesymbol"),
    *((stem + first, stem + second) for stem in _STEMS for first, second in ("12", "ab")),
    *((first, "target") for first in ("source", "tf", "regulator")),
    *(("from", "to"), ("bait", "prey"), ("ligand", "receptor"), ("participanta", "participantb")),
]
_END_WORD = re.compile(r"gene|protein|node|source|target|symbol|interactor|name|partner|^(tf|v\d|x\d)$", re.IGNORECASE)
_WEIGHT = {"string": ("combined_score",), "weight": ("weight", "score", "confidence", "LLS")}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_STRING_CONFIDENT = 0.7
_MOST_RELATIONS = 50
_LINES_TO_JUDGE = 200
_DATE = re.compile(r"(?:(\d\d?)-)?(mar|sep|dec)(?(1)|-(\d\d))", re.IGNORECASE)
_FAMILIES = {"mar": "MARCH", "sep": "SEPT", "dec": "DEC"}


def gene_of_date(name: str) -> str | None:
    """SEPT2 from `Sep-02` or `2-Sep`, which is what spreadsheets make of it."""
    date = _DATE.fullmatch(name)
    return date and f"{_FAMILIES[date[2].lower()]}{int(date[1] or date[3])}".replace("SEPT15", "SEP15")


def read_network(path: Path | str, min_weight: float | None = None) -> "nx.Graph":
    """Read a gene network.

    Parameters
    ----------
    path
        An edge list, with or without a header and weights; STRING's links; SIF; or an adjacency matrix.
    min_weight
        Edges with a lower weight are left out. By default all are kept, except STRING's with a score below 700.

    Returns
    -------
    An undirected graph whose edges have a `weight`. A repeated edge keeps its largest weight.
    """
    import networkx as nx  # propagate reads a table of edges, and is spared the import

    edges, _ = read_named_edges(Path(path), min_weight)
    return nx.from_pandas_edgelist(edges.sort_values("weight", kind="stable"), edge_attr="weight")


def read_named_edges(
    path: Path, min_weight: float | None, tables: Sequence[Symbols] = (), mend_dates: bool = True
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Read the edges, and rename their genes through each of the `tables`.

    Also returns the gene symbols that were restored from a spreadsheet's dates.
    """
    edges = read_edges(path, min_weight)
    nodes = pd.unique(edges[["source", "target"]].to_numpy().ravel())
    dates = {node: gene for node in nodes if mend_dates and (gene := gene_of_date(node))}
    names = {node: dates.get(node, node) for node in nodes}
    for table in tables:
        names = {node: table.current(name) for node, name in names.items()}
    return edges.assign(source=edges["source"].map(names), target=edges["target"].map(names)), dates


def read_edges(path: Path, min_weight: float | None = None) -> pd.DataFrame:
    """Read a table of source, target and weight, which is 1 if absent. Direction and relation are not kept.

    STRING's scores are put on the scale 0 to 1, and by default only its high-confidence edges are kept.
    """
    opening = list(islice(text_lines(path), _LINES_TO_JUDGE))
    text = "".join(opening)
    separator = max(SEPARATORS, key=text.count) if any(map(text.count, SEPARATORS)) else " "
    limits.refuse_past(path, text.count(separator), limits.ROWS_IN_MEMORY, "cells in its first lines")
    for number, line in enumerate(opening[:50], start=1):
        names = split_line(line, separator)
        if ends := next((pair for pair in _ENDS if set(pair) <= set(map(simplified, names))), None):
            below = split_line(opening[number], separator) if number < len(opening) else []
            row_names = len(below) == len(names) + 1 and bool(below[-1])  # as R writes them
            header = Header(path, number, separator, ["", *names] if row_names else names, skipped=row_names)
            edges = _with_header(header, ends, min_weight)
            break
    else:
        edges = _without_header(path, separator)
        edges = edges if min_weight is None else edges[edges["weight"] >= min_weight]
    if edges.empty:
        raise InputError(f"{path}: the network has no edges{'' if min_weight is None else ' of enough weight'}.")
    first, second = (_are_numbers(edges[end][:_LINES_TO_JUDGE].tolist()) for end in ("source", "target"))
    if first != second:
        raise InputError(
            f"{path}: {edges['source'].iloc[-1]!r} and {edges['target'].iloc[-1]!r} are not two genes. "
            "Name the two columns of genes 'source' and 'target'."
        )
    return edges.reset_index(drop=True)


def _with_header(header: Header, ends: tuple[str, str], min_weight: float | None) -> pd.DataFrame:
    tables = []
    columns = header.locate({"source": ends[:1], "target": ends[1:]}, _WEIGHT)
    for cells in read_batches(header, columns, limits.ROWS_IN_MEMORY):
        (weight, is_text), least = cells.try_numbers("weight"), min_weight
        # A column of words, such as high and low, is not a weight. A word among numbers is an error.
        cells.check("weight", is_text & (is_text.sum() < len(cells) / 2), "is not a number like the other weights")
        weight = np.nan_to_num(weight, nan=1)
        if "string" in cells:
            weight = cells.numbers("string", 0, 1000)
            weight = np.where(weight > 1, weight / 1000, weight)
            least = _STRING_CONFIDENT if least is None else least / 1000 if least > 1 else least
        kept = weight >= (-np.inf if least is None else least)
        cells = cells.take(kept)
        tables.append(
            pd.DataFrame({name: cells.identifiers(name) for name in ("source", "target")} | {"weight": weight[kept]})
        )
    return pd.concat(tables)


def _without_header(path: Path, separator: str) -> pd.DataFrame:
    """Read a network that has no header, or one whose column names are not known."""
    for _ in text_lines(path, most_lines=limits.LINKS):  # to refuse an endless file before it fills the memory
        pass
    lines = enumerate(text_lines(path, most_lines=limits.LINKS), start=1)
    rows = {number: split_line(line.strip("\r\n "), separator) for number, line in lines}
    rows = {number: row for number, row in rows.items() if any(row) and not row[0].startswith("#")}
    if (edges := _of_matrix(list(rows.values()))) is None:
        rows = _data_rows(rows)
        if _is_sif(list(rows.values())):
            edges = [(row[0], target, 1.0) for row in rows.values() for target in row[2:] or row[:1] if target]
        else:
            edges = [_edge(path, number, row) for number, row in rows.items()]
    return pd.DataFrame(edges, columns=["source", "target", "weight"])


def _edge(path: Path, number: int, row: list[str]) -> tuple[str, str, float]:
    if len(row) < 2 or not (row[0] and row[1]):
        raise InputError(f"{path}, line {number}: an edge needs two genes. The file may be cut short.")
    return row[0], row[1], float(row[2].replace(",", ".")) if len(row) > 2 and _NUMBER.fullmatch(row[2]) else 1.0


def _of_matrix(rows: list[list[str]]) -> list[tuple[str, str, float]] | None:
    """The edges of an adjacency matrix, or None unless the rows are numbers with the same genes on both axes."""
    if len(rows) < 3 or len(rows) != len(rows[-1]):
        return None
    genes, body = rows[0][1 - len(rows) :], rows[1:]
    cells = {cell for row in body for cell in row[1:] if cell}
    if {row[0] for row in body} != set(genes) or not all(map(_NUMBER.fullmatch, cells)):
        return None
    weights = {cell: float(cell.replace(",", ".")) for cell in cells}
    return [
        (row[0], gene, weights[cell])
        for row in body
        for gene, cell in zip(genes, row[1:], strict=False)
        if weights.get(cell)
    ]


def _data_rows(rows: Rows) -> Rows:
    """Drop any header, and any first column that only numbers the rows."""
    if len(rows) < 2:
        return rows
    (first_line, first), *rest = islice(rows.items(), _LINES_TO_JUDGE)
    columns = [list(column) for column in zip(*(row for _, row in rest), strict=False)]
    numbered = len(columns) > 2 and _are_row_ids(*columns[:3])
    above_numbers = any(
        _are_numbers(column) and not re.match(r"[+.-]?\d", name) and not is_missing(name)
        for name, column in zip(first, columns, strict=False)
    )
    if (
        above_numbers
        or sum(bool(_END_WORD.search(name)) and not name.isupper() for name in first) >= 2
        or (numbered and not first[0])
        or (numbered and len(first) < len(columns))
    ):
        rows = {number: row for number, row in rows.items() if number != first_line}
    return {number: row[1:] for number, row in rows.items()} if numbered else rows


def _are_row_ids(ids: list[str], second: list[str], third: list[str]) -> bool:
    """Whether a column holds row identifiers, such as 0, 1, 2 or e1, e2, e3, before two columns of names."""
    stems = {name.rstrip(digits) for name in ids}
    return (
        len(stems) == 1
        and len(set(ids)) == len(ids)
        and (stems == {""} or len(set(second)) > 1)
        and not any(name.rstrip(digits) in stems for name in second + third)
        and not _are_numbers(third)
    )


def _are_numbers(cells: list[str]) -> bool:
    return all(map(_NUMBER.fullmatch, cells))


def _is_sif(rows: list[list[str]]) -> bool:
    """In SIF the second column holds a few relations, none of them a node, and the third holds nodes."""
    full = [row for row in rows if len(row) >= 3]
    first, second, third = ({row[column] for row in full} for column in range(3))
    weights = sum(bool(_NUMBER.fullmatch(name)) for name in third - first) > len(third) / 2
    return bool(full) and len(second) <= min(_MOST_RELATIONS, len(third)) and not second & first and not weights
