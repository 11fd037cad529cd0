"""Maps old gene symbols and other identifiers to approved symbols, through a table from HGNC."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from evocast.formats.tables import limits
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import read_columns, read_header

_APPROVED = {"approved": ("Approved symbol", "symbol", "preferred_name", "gene")}
# Better kinds of name first. HGNChelper's table has every kind under `Symbol`.
_OTHERS = {
    "previous": ("prev_symbol", "Previous symbols", "Symbol"),
    "ensembl": ("ensembl_gene_id", "ensembl_gene", "string_protein_id"),
    "entrez": ("entrez_id", "NCBI Gene ID", "entrez"),
    "refseq": ("refseq_accession", "RefSeq IDs"),
    "mane": ("mane_select",),
    "alias": ("alias_symbol", "Alias symbols"),
}


@dataclass(frozen=True)
class Symbols:
    """A lookup of approved gene symbols. If it is empty, every name is left unchanged."""

    candidates: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by name: symbols, with chromosomes

    def current(self, name: str, chromosome: str | None = None) -> str:
        """The approved symbol of a name. An ambiguous name is left unchanged, unless the chromosome resolves it."""
        found = self.candidates.get(name.upper()) or self.candidates.get(re.sub(r"\.\d+$", "", name.upper()), {})
        fitting = [symbol for symbol, place in found.items() if len(found) == 1 or (chromosome and place == chromosome)]
        return fitting[0] if len(fitting) == 1 else name

    def of_calls(self, calls: pd.DataFrame) -> pd.Series:
        if not self.candidates:
            return calls["gene"]
        pairs = calls.groupby(["gene", "chromosome"], observed=True)
        names = [self.current(*pair) for pair in pairs.size().index]
        return pairs.ngroup().map(dict(enumerate(names))).astype("category")

    def of_sets(self, sets: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        return {name: list(dict.fromkeys(self.current(gene).upper() for gene in genes)) for name, genes in sets.items()}


def read_symbols(path: Path | None) -> Symbols:
    if path is None:
        return Symbols()
    header = read_header(path, _APPROVED)
    columns = header.locate(_APPROVED, _OTHERS | {"location": ("location", "chromosome")})
    others = [kind for kind in _OTHERS if columns.get(kind, columns["approved"]) != columns["approved"]]
    if not others:
        header.require([alias for aliases in _OTHERS.values() for alias in aliases if alias != "Symbol"])
    cells = read_columns(header, columns, limits.GENES)
    approved = cells.text("approved")
    places = cells.text("location", lambda text: chromosome_name(re.split("[pq ]", text)[0]))
    candidates: dict[str, dict[str, str | None]] = {}
    for kind in ["approved", *others]:
        found: dict[str, dict[str, str | None]] = defaultdict(dict)
        for names, symbol, place in zip(cells.text(kind), approved, places, strict=True):
            for name in re.split(r"[|,] *", names) if names and symbol else ():
                found[re.sub(r"(?<=\d{4})\.\d+$", "", name.upper())][symbol] = place
        candidates = found | candidates
    return Symbols(candidates)
