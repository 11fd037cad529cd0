"""Reads and writes tables with one row per patient: features and folds."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from evocast.errors import InputError, examples
from evocast.formats.clinical.covariates import read_covariate
from evocast.formats.clinical.matrices import read_gene_map
from evocast.formats.clinical.table import PATIENT_COLUMNS
from evocast.formats.references.symbols import Symbols
from evocast.formats.tables.cells import Cells, unprotected
from evocast.formats.tables.identifiers import aliquot_rank, patient_of, sample_type_of
from evocast.formats.tables.reading import Header, read_batches, read_columns, read_header
from evocast.formats.tables.writing import header_line, matrix_lines, write_table
from evocast.parallel import ordered_map

_PATIENT = {"patient": PATIENT_COLUMNS}
_SECOND_ROW = "is a patient's second row. Give one row per patient"
_WIDE, _CELLS_AT_ONCE = 50, 500_000
_ROW_MULTIPLE = 32  # as many as a kernel takes at once
_CONTEXT_COLUMNS = ("Mutation type", "Trinucleotide", "Type")


def write_by_patient(path: Path, table: pd.DataFrame) -> None:
    if table.shape[1] < _WIDE or table.dtypes.nunique() > 1 or table.dtypes.iloc[0].kind not in "if":
        return write_table(path, table.rename_axis("patient").reset_index())
    write_matrix(path, table.index, table.columns, table.to_numpy().__getitem__)


def write_matrix(
    path: Path, patients: pd.Index, columns: pd.Index, rows_of: Callable[[slice], np.ndarray], threads: int = 1
) -> None:
    """Write a matrix in batches of patients from `rows_of`, so that it is never all in memory."""
    step = -(-_CELLS_AT_ONCE // (_ROW_MULTIPLE * len(columns))) * _ROW_MULTIPLE
    parts = (slice(start, start + step) for start in range(0, len(patients), step))
    with path.open("wb") as file:
        file.write(header_line(["patient", *map(str, columns)]))
        file.writelines(ordered_map(lambda rows: matrix_lines(patients[rows], rows_of(rows)), parts, threads))


def read_features(path: Path) -> pd.DataFrame:
    """Read features by patient, as floats or as text for categories. A catalogue of 96 contexts is transposed."""
    header = read_header(path, {"patient": (*PATIENT_COLUMNS, *_CONTEXT_COLUMNS)})
    if header.find(PATIENT_COLUMNS) is None and header.find(_CONTEXT_COLUMNS) is not None:
        return _read_catalogue(path)
    table = _features(*_read_all(header, {"patient": header.require(PATIENT_COLUMNS)}))
    pa.default_memory_pool().release_unused()  # the text of a wide table is larger than its numbers
    return table


def read_values_by_gene(path: Path, gene_map: Path | None, symbols: Symbols, genes: set[str]) -> Iterator[pd.DataFrame]:
    """Read the values of these genes, in batches of patients. A gene's probes are averaged."""
    mapped = read_gene_map(gene_map) if gene_map else None

    def genes_of(column: str) -> list[str]:
        names = [column] if mapped is None else mapped.get(column, [])
        return [gene for name in names if (gene := symbols.current(name).upper()) in genes]

    header, seen = read_header(path, _PATIENT), pd.Index([])
    columns, names = _other_columns(header, {"patient": header.require(PATIENT_COLUMNS)}, genes_of)
    for cells in read_batches(header, columns):
        values = _features(cells, names)
        cells.check("patient", values.index.isin(seen), _SECOND_ROW)
        seen = seen.append(values.index)
        if len(text := values.select_dtypes(object).columns):
            raise InputError(f"{path}: the column {examples(text)} holds text. Every gene needs numbers.")
        pairs = [(place, gene) for place, column in enumerate(values) for gene in genes_of(column)]
        values = values.iloc[:, [place for place, _ in pairs]].set_axis([gene for _, gene in pairs], axis=1)
        yield values.T.groupby(level=0).mean().T if mapped else values


def has_features(path: Path) -> bool:
    """Whether the table has more than a header, and more than a patient column."""
    header = read_header(path, _PATIENT)
    return len(header.names) > 1 and any(map(len, read_batches(header, header.locate(_PATIENT))))


def _features(cells: Cells, names: dict[str, str]) -> pd.DataFrame:
    values, with_text = cells.matrix(list(names))
    table = pd.DataFrame(values, patients_of(cells), pd.Index(names.values(), object))
    for key in with_text:
        table[names[key]] = read_covariate(cells, key)[0]
    return table


def read_folds(path: Path) -> pd.DataFrame:
    """Read a table with one column of fold numbers per repeat."""
    header = read_header(path, _PATIENT)
    cells, names = _read_all(header, {"patient": header.require(PATIENT_COLUMNS)})
    if not names:
        raise InputError(f"{path}: it needs a column of fold numbers for each repeat, beside the patient.")
    return pd.DataFrame({name: cells.integers(key) for key, name in names.items()}, index=patients_of(cells))


def _read_all(header: Header, known: dict[str, int]) -> tuple[Cells, dict[str, str]]:
    columns, names = _other_columns(header, known)
    return read_columns(header, columns), names


def _other_columns(
    header: Header, known: dict[str, int], wanted: Callable[[str], object] = bool
) -> tuple[dict[str, int], dict[str, str]]:
    """The places of the `known` columns and of the `wanted` others, and the others' names, both by key."""
    rest = {column: name for column, name in enumerate(header.names) if name and column not in known.values()}
    names = pd.Index(rest.values())
    if names.has_duplicates:
        repeated = examples(names[names.duplicated()])
        raise InputError(f"{header.path}, line {header.line}: the column {repeated} appears twice.")
    keys = {f"column {name}": column for column, name in rest.items() if wanted(unprotected(name))}
    return known | keys, {key: unprotected(rest[column]) for key, column in keys.items()}


def patients_of(cells: Cells) -> pd.Index:
    patients = pd.Index(cells.identifiers("patient", patient_of), name="patient")
    cells.check("patient", patients.duplicated(), _SECOND_ROW)
    return patients


def read_context_table(path: Path) -> pd.DataFrame:
    """Read a table with one row per context, such as `A[C>T]G`, and one column per tumour or signature."""
    header = read_header(path, {"type": _CONTEXT_COLUMNS})
    cells, names = _read_all(
        header, header.locate({"type": ("Mutation type", "Type")}, {"bases": ("Trinucleotide", "SubType")})
    )
    contexts = list(cells.identifiers("type", str.upper))
    if "bases" in cells:
        bases = cells.identifiers("bases", str.upper)
        contexts = [f"{three[0]}[{change}]{three[-1]}" for change, three in zip(contexts, bases, strict=True)]
    unknown = [not re.fullmatch(r"[ACGT]\[(C>[AGT]|T>[ACG])\][ACGT]", context) for context in contexts]
    cells.check("type", unknown, "is not a context such as A[C>T]G. A table of features needs a patient column")
    cells.refuse_repeats("type", np.array(contexts), "is repeated")
    return pd.DataFrame({name: cells.numbers(key, 0) for key, name in names.items()}, index=contexts)


def _read_catalogue(path: Path) -> pd.DataFrame:
    """Published context counts, whose tumours are named as `barcode` or `Type::barcode`."""
    table = read_context_table(path).rename(columns=lambda name: name.rpartition("::")[2])
    primary = sorted((name for name in table if sample_type_of(name) == "primary"), key=aliquot_rank)
    table = table[primary].T.rename(index=patient_of).rename_axis("patient")
    return table[~table.index.duplicated()]
