"""Reads the tables that go into patients.tsv, where their cells are only passed on."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from evocast.formats.clinical.table import PATIENT_COLUMNS
from evocast.formats.results.features import patients_of
from evocast.formats.tables.cells import unprotected
from evocast.formats.tables.identifiers import respelled
from evocast.formats.tables.reading import named, read_columns, read_header


def read_by_patient(path: Path, patients: Collection[str], required: Collection[str] = ()) -> pd.DataFrame:
    """A table with one row per patient, as text. A name that is another spelling of one of `patients` takes theirs."""
    header = read_header(path, {"patient": PATIENT_COLUMNS})
    first = header.locate({"patient": PATIENT_COLUMNS} | named(*required))["patient"]
    others = {name: place for place, name in enumerate(header.names) if name and place != first}
    cells = read_columns(header, {"patient": first} | {f"column {name}": place for name, place in others.items()})
    table = pd.DataFrame({unprotected(name): cells.verbatim(f"column {name}") for name in others}, patients_of(cells))
    return table.rename(index=respelled(table.index, patients))
