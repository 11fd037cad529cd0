"""Writes `positions.tsv`, a row a protein position, and looks mutations up in it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from evocast.formats.alleles import ONE_LETTER
from evocast.formats.symbols import Symbols
from evocast.formats.tables import read_batches, read_header
from evocast.formats.writing import header_line, lines

_COLUMNS = {name: (name,) for name in ("gene", "position", "residue", "substitutions", "span")}
POSITIONS_HEADER = header_line([*_COLUMNS, "rate"])
_LETTERS = pa.array([chr(byte) if chr(byte).isalpha() and byte < 128 else "X" for byte in range(256)])
_SUBSTITUTION = re.compile(r"(?:.*:)?(?:p\.)?\(?([A-Z](?:[a-z]{2})?)(\d{1,6})[A-Z](?:[a-z]{2})?\)?")


def position_lines(
    genes: Sequence[str],
    lengths: Sequence[int],
    residues: np.ndarray,
    substitutions: np.ndarray,
    span: np.ndarray,
    rates: np.ndarray,
) -> bytes:
    """The rows of several genes, whose columns are joined end to end."""
    gene = np.repeat(np.arange(len(genes)), lengths)
    # Spans and rates repeat, and formatting each distinct one once is far quicker.
    span_codes, spans = pd.factorize(span)
    rate_codes, distinct_rates = pd.factorize(rates, use_na_sentinel=False)
    columns = {
        "gene": pa.DictionaryArray.from_arrays(gene, pa.array(genes)),
        "position": np.arange(len(gene)) - (np.cumsum(lengths) - lengths)[gene] + 1,
        "residue": pa.DictionaryArray.from_arrays(residues, _LETTERS),
        "substitutions": substitutions,
        "span": pa.DictionaryArray.from_arrays(span_codes, spans.round(9)),
        "rate": pa.DictionaryArray.from_arrays(rate_codes, pa.array(distinct_rates.round(9), from_pandas=True)),
    }
    return lines(columns)


def look_up_positions(path: Path, calls: pd.DataFrame, symbols: Symbols) -> pd.DataFrame | None:
    """For each call, what the file says of the residue that it replaces; None if the file has no rows.

    Columns: `aligned` (the gene is in the file), `matches` (so is the position, with the call's residue),
    `substitutions`, and `coverage`: the position's span as a share of the widest in the file.
    """
    codes, texts = pd.factorize(calls["protein_change"].fillna(""))
    changes = [_SUBSTITUTION.fullmatch(text) for text in texts]
    residues = np.array([change and ONE_LETTER.get(change[1], change[1]) for change in changes], object)[codes]
    codes_of_genes, symbols_used = pd.factorize(calls["gene"].fillna(""))
    numbers, genes = pd.factorize(symbols_used.str.upper())
    numbers = numbers[codes_of_genes]
    keys = numbers << 32 | np.array([int(change[2]) if change else 0 for change in changes], np.int64)[codes]
    gene_numbers = {gene: number for number, gene in enumerate(genes)}

    header, distinct = read_header(path, _COLUMNS), pd.Index(pd.unique(keys))
    found, aligned, widest = [], np.zeros(len(genes) + 1, bool), 0.0
    for cells in read_batches(header, header.locate(_COLUMNS)):
        gene = cells.identifiers(
            "gene", lambda name: gene_numbers.get(symbols.current(name).upper(), -1), dtype=np.int64
        )
        aligned[gene] = True
        key = gene << 32 | cells.integers("position", 1)
        span = cells.numbers("span", 0)
        widest = np.nanmax(span, initial=widest)
        wanted = distinct.get_indexer(key) >= 0
        hits = cells.take(wanted)
        columns = {"residue": hits.identifiers("residue"), "substitutions": hits.counts("substitutions")}
        found.append(pd.DataFrame({**columns, "span": span[wanted]}, index=key[wanted]))
    if not aligned.any():
        return None
    table = pd.concat(found)
    table = table[~table.index.duplicated()].reindex(keys)
    matches = table["residue"].to_numpy() == residues
    return pd.DataFrame(
        {
            "aligned": aligned[numbers],
            "matches": matches,
            "substitutions": np.where(matches, table["substitutions"], np.nan),
            "coverage": np.where(matches, table["span"] / (widest or 1), np.nan),
        },
        index=calls.index,
    )
