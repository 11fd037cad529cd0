"""Writes `positions.tsv`, which has one row per protein position, and looks mutations up in it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evocast.columns import in_capitals, map_distinct
from evocast.formats.references.symbols import Symbols
from evocast.formats.tables.reading import named, read_batches, read_header
from evocast.formats.tables.writing import lines
from evocast.formats.variants.alleles import ONE_LETTER

_COLUMNS = named("gene", "position", "residue", "substitutions", "span")
POSITION_COLUMNS = (*_COLUMNS, "rate")
_LETTERS = pa.array([chr(byte) if chr(byte).isalpha() and byte < 128 else "X" for byte in range(256)])
_SUBSTITUTION = r"^(?:.*:)?(?:p\.)?\(?(?P<residue>[A-Z](?:[a-z]{2})?)(?P<position>\d{1,6})[A-Z](?:[a-z]{2})?\)?$"


def position_lines(genes: Sequence[str], proteins: Sequence[Sequence[np.ndarray]]) -> bytes:
    """The rows of several genes. Each protein is its residues, substitutions, spans and rates."""
    lengths = [len(protein[0]) for protein in proteins]
    residues, substitutions, span, rates = map(np.concatenate, zip(*proteins, strict=True))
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
    `substitutions`, and `coverage`: the position's span as a fraction of the widest in the file.
    """
    changes = pc.extract_regex(pa.array(calls["protein_change"], pa.string(), from_pandas=True), _SUBSTITUTION)
    residue, position = (pc.struct_field(changes, name) for name in ("residue", "position"))
    residues = map_distinct(lambda name: ONE_LETTER.get(name, name), residue.to_pandas()).to_numpy()
    numbers, genes = pd.factorize(in_capitals(calls["gene"]).fillna(""))
    keys = numbers << 32 | position.cast(pa.int64()).fill_null(0).to_numpy()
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
