"""Reads the expression and copy number from which a subnetwork is chosen, and their outcomes."""

from pathlib import Path

import pandas as pd

from evocast.errors import InputError
from evocast.formats.clinical.matrices import genes_in_name, read_matrix
from evocast.formats.clinical.table import PATIENT_COLUMNS
from evocast.formats.cohort.roster import of_primary_tumours
from evocast.formats.references.networks import gene_of_date
from evocast.formats.references.symbols import Symbols
from evocast.formats.results.outcomes import read_outcome
from evocast.formats.tables.identifiers import patient_of, require_overlap
from evocast.formats.tables.reading import read_table


def read_levels(path: Path, genes: pd.Index, symbols: Symbols) -> pd.DataFrame:
    """One row per cell line or primary tumour, and one column per gene, in capitals. Repeats are averaged."""
    values = read_matrix(path, None, set(genes), (), None, None)[0]
    names = [next(iter(genes_in_name(gene_of_date(name) or name)), name) for name in values.columns]
    values = values.T.groupby([symbols.current(name).upper() for name in names]).mean().T
    require_overlap(f"The genes of {path}", values.columns, "the network", genes)
    return of_primary_tumours(values, None)[0]


def read_evidence_outcome(path: Path, horizon: float | None) -> pd.DataFrame:
    """A label and, if every patient has them, time and event. With no horizon or label, the event is the label."""
    outcome = read_outcome(path).as_binary(horizon) if horizon else read_outcome(path)
    if outcome.has_entry:
        raise InputError(
            f"{path}: build-network cannot allow for delayed entry. "
            "Give an outcome whose time counts from entry, or a label."
        )
    table = outcome.to_frame().drop(columns="stratum", errors="ignore").sort_index()
    if outcome.binary and not horizon:
        return table.dropna(subset="label").dropna(axis=1)
    table = table.reindex(columns=["time", "event", "label"]).dropna(subset="time")
    return table if horizon else table.assign(label=table["event"])


def read_patients(path: Path) -> pd.Index:
    return pd.Index(read_table(path, {"patient": PATIENT_COLUMNS}).identifiers("patient", patient_of))
