"""Reads an outcome and blocks of features, as the tools that fit and test take them."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from evocast.data.blocks import CLINICAL, Blocks, Study, block_name, join
from evocast.data.outcome import COLUMNS, Outcome
from evocast.errors import InputError, examples
from evocast.formats.clinical.follow_up import refuse_follow_up
from evocast.formats.clinical.status import event_code
from evocast.formats.clinical.table import PATIENT_COLUMNS
from evocast.formats.results.features import patients_of, read_features, read_folds
from evocast.formats.tables.identifiers import require_overlap, respelled
from evocast.formats.tables.reading import named, read_columns, read_header

_LABEL_WORDS = {0: r"0([.,]0+)?(e\+?0+)?|false|no|good", 1: r"1([.,]0+)?(e\+?0+)?|true|yes|poor"}
_MANY_GENES = 50


def read_outcome(path: Path, patients: Collection[str] = ()) -> Outcome:
    """Read time and event, or a label, or both, and any other of the outcome's columns.

    A file with no rows needs only its patient column. A name that is only another spelling of one of `patients`,
    as 90 is of 090, takes theirs.
    """
    patient = {"patient": PATIENT_COLUMNS}
    header = read_header(path, patient | named("time", "event", "label"))
    cells = read_columns(header, header.locate(patient, named(*COLUMNS)))
    if len(cells) and "label" not in cells and "stratum" not in cells:
        header.locate(named("time", "event"))
    table = {"time": cells.numbers("time", 0), "event": cells.text("event", event_code).astype(float)}
    table["label"] = cells.text("label", _label_code).astype(float)
    table |= {name: cells.text(name) for name in ("stratum", "time_unit", "time_column", "label_name") if name in cells}
    if "entry" in cells:
        table["entry"] = cells.numbers("entry")
    if "competing" in cells:
        table["competing"] = cells.text("competing", event_code).astype(float)
    return Outcome.from_frame(_spelled_as(pd.DataFrame(table, patients_of(cells)), patients))


def read_blocks(files: Mapping[str, Path], chosen: Collection[str] = (), patients: Collection[str] = ()) -> Blocks:
    """Read a table of features for each name, or only for the `chosen` names.

    Patients are spelled as in `patients`, or else as in the first table that has them.
    """
    wanted = set(map(block_name, chosen or files))
    if unknown := wanted - set(map(block_name, files)):
        raise InputError(f"--blocks names {examples(unknown)}, but the tables of features are {examples(files, 20)}.")
    tables, known = {}, set(patients)
    for name in (name for name in files if block_name(name) in wanted):
        tables[name] = _spelled_as(read_features(files[name]), known)
        known.update(tables[name].index)
    return Blocks(tables)


def read_study(
    outcome: Outcome,
    files: Mapping[str, Path],
    chosen: Collection[str] = (),
    folds: Path | None = None,
    allow_follow_up: Collection[str] = (),
    censored: bool = False,
) -> Study:
    """Read blocks and folds, and `join` them to an outcome. Columns that are recorded at follow-up are refused."""
    blocks, paths = read_blocks(files, chosen, outcome.names), {block_name(name): path for name, path in files.items()}
    for name, table in blocks.given.items():
        # BCR and EFS are outcomes in a clinical table, but genes in a table of many.
        genes = ["BCR", "EFS"] if name != CLINICAL and table.shape[1] > _MANY_GENES else []
        refuse_follow_up(paths[name], table.columns.drop(genes, errors="ignore"), allow_follow_up)
        if outcome.binary and "label" in table and "label" not in allow_follow_up:
            raise InputError(f"The table {name!r} has a column 'label', which would give the outcome away. Remove it.")
        require_overlap("The outcome", outcome.patients, f"the table {name!r} ({paths[name]})", table.index)
    numbers = _spelled_as(read_folds(folds), outcome.names) if folds else None
    if numbers is not None:
        require_overlap("The outcome", outcome.patients, str(folds), numbers.index)
    return join(blocks, outcome, numbers, censored, allow_follow_up)


def _spelled_as(table: pd.DataFrame, patients: Collection[str]) -> pd.DataFrame:
    return table.rename(index=respelled(table.index, patients), copy=False)


def _label_code(text: str) -> int:
    for code, words in _LABEL_WORDS.items():
        if re.fullmatch(words, text.casefold()):
            return code
    raise ValueError(
        "is not a label. Write 1 for the poor outcome and 0 for the good one, "
        "or run import-clinical with --label and --positive"
    )
