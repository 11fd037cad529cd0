"""Sets a few bad rows aside, with their lines and reasons, and stops at many."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from evocast.errors import InputError
from evocast.formats.tables import limits
from evocast.formats.tables.cells import BadCells, BadRow, Cells
from evocast.formats.tables.reading import Header, read_batches

Result = TypeVar("Result")


def most_bad_rows(rows: int) -> float:
    """How many of a file's rows are "a few": 2%, or up to five in a short file, and never half."""
    return max(0.02 * rows, min(5, rows / 5), 1) if rows > 2 else 0


class Rejects:
    """The rows that were set aside, of any number of files. If `strict`, the first bad row is an error instead."""

    def __init__(self, strict: bool = False) -> None:
        self._strict = strict
        self.rows: list[BadRow] = []
        self._counts: Counter[Path] = Counter()

    def read(
        self,
        header: Header,
        columns: Mapping[str, int],
        convert: Callable[[Cells], Result],
        most_rows: int = limits.ROWS,
    ) -> list[Result]:
        """Apply `convert` to each batch of a table, and set its bad rows aside."""
        parts, rows, ragged = [], 0, list[BadRow]()
        for cells in read_batches(header, columns, most_rows, ragged.append):
            rows += len(cells)
            parts.append(self.convert(cells, convert))
        for row in ragged:
            self.add(row)
        self.refuse_many(header.path, rows + len(ragged))
        return parts

    def convert(self, cells: Cells, convert: Callable[[Cells], Result]) -> Result:
        """Rows that fail a check of `cells` within `convert` are set aside, and it is called again on the rest.

        So `convert` must have no side effects. Call `refuse_many` when the file has been read.
        """
        while True:
            try:
                return convert(cells)
            except BadCells as error:
                for row in error.rows():
                    self.add(row)
                cells = cells.take(~np.isin(cells.lines, error.lines))

    def add(self, row: BadRow) -> None:
        if self._strict:
            raise InputError(str(row))
        self.rows.append(row)
        self._counts[row.path] += 1
        if self._counts[row.path] > limits.BAD_ROWS:
            self.refuse_many(row.path, 0)

    def refuse_many(self, path: Path, rows: int) -> None:
        """Stop if more than a few of a file's `rows` were set aside: the fault is then in the file as a whole."""
        if self._counts[path] > most_bad_rows(rows):
            first = next(row for row in self.rows if row.path == path)
            count = f"{self._counts[path]:,} of its {rows:,}" if rows else f"Over {limits.BAD_ROWS:,}"
            raise InputError(f"{first} {count} rows cannot be read, which is too many to set aside.")

    def table(self) -> pd.DataFrame:
        """The rows that were set aside, with the file's name, the line, any sample and the reason."""
        rows = [(row.path.name, row.line, row.sample, row.reason) for row in self.rows]
        table = pd.DataFrame(rows, columns=["file", "line", "sample", "reason"])
        return table.sort_values(["file", "line"], kind="stable", ignore_index=True)
