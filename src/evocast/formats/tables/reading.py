"""Reads delimited tables as people save them: finds the separator, the header and the columns."""

import atexit
import csv
import re
import time
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evocast.errors import InputError, examples
from evocast.formats.tables import limits
from evocast.formats.tables.cells import BadRow, Cells
from evocast.formats.tables.files import not_text, open_input, text_lines
from evocast.formats.tables.workbooks import is_workbook, sheets_as_text

Aliases = Mapping[str, Sequence[str]]  # our name for a column: the names it has in files, best first

SEPARATORS = "\t,;"
_HEADER_WITHIN = 500  # lines, not counting comments
_BATCH_BYTES = 8 * 2**20
_COMMENTS = ("#", "@")  # GATK's tables start with a SAM header
_LENT_TO_ARROW: weakref.WeakSet[object] = weakref.WeakSet()


@atexit.register
def _wait_for_arrow() -> None:
    """Its reading thread needs Python to let go of our objects, and aborts the process if Python is by then ending."""
    deadline = time.monotonic() + 0.5
    while _LENT_TO_ARROW and time.monotonic() < deadline:
        time.sleep(0.005)


@cache
def simplified(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def find_name(names: Sequence[str], aliases: Iterable[str]) -> int | None:
    """The place of the first alias that is among the names; an exact spelling wins."""
    simple = [simplified(name) for name in names]
    for alias in aliases:
        if not alias:  # stands for a first column without a name, as R and pandas write row names
            return 0 if names and not names[0] else None
        if alias in names:
            return names.index(alias)
        if simplified(alias) in simple:
            return simple.index(simplified(alias))
    return None


def split_line(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
    except csv.Error:  # a field of a size that no table has
        return []


@dataclass
class StatedColumns:
    """What the user said with `--column ROLE=NAME`. A name applies to whichever table has such a column."""

    names: Aliases = field(default_factory=dict)  # by role
    used: set[tuple[str, str]] = field(default_factory=set)
    seen: dict[str, list[str]] = field(default_factory=dict)  # by role, the columns of the tables that take it

    def find(self, role: str, columns: Sequence[str]) -> int | None:
        if role in self.names:
            self.seen[role] = list(dict.fromkeys([*self.seen.get(role, ()), *columns]))
        places = {name: find_name(columns, [name]) for name in self.names.get(role, ())}
        found = {name: place for name, place in places.items() if place is not None}
        self.used |= {(role, name) for name in found}
        return next(iter(found.values()), None)

    def refuse_unused(self) -> None:
        """Call this once all tables are read. A misspelled name would otherwise leave its column unread."""
        stated = [(role, name) for role, names in self.names.items() for name in names]
        if unused := [(role, name) for role, name in stated if (role, name) not in self.used]:
            likely = {name: _similar_names(self.seen.get(role, []), [name]) for role, name in unused}
            raise InputError(
                f"{_did_you_mean(likely)}--column {examples(map('='.join, unused), 20)}: "
                "no table that takes this role has such a column."
            )


@dataclass(frozen=True)
class Header:
    """Where a table starts, and the names of its columns."""

    path: Path
    line: int
    separator: str
    names: list[str]
    content: bytes | None = None  # a workbook's sheet, as text
    skipped: bool = False  # `names` are not what `line` holds, which may be narrower than the rows
    stated: StatedColumns | None = None  # None if the tool has no --column

    def as_first_row(self, names: Sequence[str]) -> "Header":
        """For a table without a header, whose first columns are the `names`."""
        unnamed = [""] * len(self.names)
        return replace(self, line=self.line - 1, names=[*names, *unnamed][: len(unnamed)], skipped=True)

    def find(self, aliases: Iterable[str]) -> int | None:
        return find_name(self.names, aliases)

    def require(self, aliases: Sequence[str]) -> int:
        column = self.find(aliases)
        if column is None:
            raise self.missing(None, aliases)
        return column

    def require_typed(self, names: Iterable[str]) -> None:
        """Stop if any of the names that a user typed is absent. The one error names them all, with suggestions first.

        Galaxy shows only the start of an error.
        """
        places = {name: self.find([name]) for name in names}
        free = [name for place, name in enumerate(self.names) if place not in places.values()]
        if likely := {name: _similar_names(free, [name]) for name, place in places.items() if place is None}:
            others = dict.fromkeys(name for similar in likely.values() for name in similar[1:])
            raise InputError(
                f"{_did_you_mean(likely)}{self.path}, line {self.line}: no column named "
                f"{' or '.join(map(repr, likely))}. "
                + (f"Other similar names are {examples(others, 6)}. " if others else "")
                + f"The columns are {examples(self.names, 150)}."
            )

    def has(self, columns: Aliases) -> bool:
        return len(self.locate({}, columns)) == len(columns)

    def locate(self, required: Aliases, optional: Aliases | None = None) -> dict[str, int]:
        """The place of each column, by role. One that the user stated beats any that is known by its name."""
        wanted = {**(optional or {}), **required}
        stated = {role: self.stated.find(role, self.names) if self.stated else None for role in wanted}
        found = {}
        for role, aliases in wanted.items():
            known = self.find(aliases)
            if (column := stated[role]) is not None:
                found[role] = column
            elif known is not None and (role in required or known not in stated.values()):
                found[role] = known
            elif role in required:
                raise self.missing(role, aliases)
        return found

    def missing(self, role: str | None, aliases: Sequence[str]) -> InputError:
        """The error for a column that is absent, which suggests the columns whose names are nearest."""
        advice = ""
        if role and self.stated:
            aliases = [*self.stated.names.get(role, ()), *aliases]
            likely = _similar_names(self.names, [role, *aliases])
            advice = f" Name it with --column {role}=NAME" + (f"; likely: {examples(likely)}." if likely else ".")
        tried = " or ".join(map(repr, list(dict.fromkeys(aliases))[:4]))
        return InputError(
            f"{self.path}, line {self.line}: no column named {tried}.{advice} "
            f"The columns are {examples(self.names, 150)}."
        )


def _similar_names(names: Sequence[str], aliases: Sequence[str]) -> list[str]:
    """Up to three of the names, with the most similar first."""
    scores = {name: max(_likeness(name, alias) for alias in aliases) for name in names[:1000] if simplified(name)}
    return sorted((name for name in scores if scores[name] >= 0.6), key=lambda name: -scores[name])[:3]


def _likeness(name: str, other: str) -> float:
    """The share of letters that match. It is raised if the letters are only swapped, or if one name holds the other."""
    short, long = sorted((name, other), key=lambda text: len(simplified(text)))
    letters, more_letters = simplified(short), simplified(long)
    words, more_words = (re.findall(r"[^\W_]+", text.casefold()) for text in (short, long))
    likeness = SequenceMatcher(None, letters, more_letters).ratio()
    if sorted(letters) == sorted(more_letters):
        return likeness + 0.3
    if words and words == more_words[: len(words)]:
        return likeness / 2 + 0.6
    if words and set(words) <= set(more_words):
        return likeness / 2 + 0.5
    return likeness + 0.3 if len(letters) >= 3 and letters in more_letters else likeness


def _did_you_mean(likely: Mapping[str, Sequence[str]]) -> str:
    """The start of an error, from the similar names of each wrong one. It is empty if there are none."""
    best = {wrong: similar[0] for wrong, similar in likely.items() if similar}
    guesses = [f"{right!r} for {wrong!r}" if len(likely) > 1 else repr(right) for wrong, right in best.items()]
    return f"Did you mean {', '.join(guesses)}? " if guesses else ""


def read_header(path: Path, expected: Aliases, sheet: str | None = None, stated: StatedColumns | None = None) -> Header:
    """The first line that holds the most of the expected columns. Titles and comments above it are passed.

    Of a workbook's sheets, the one with the most of those columns is read, unless `sheet` names another.
    """
    if stated:
        expected = {role: (*stated.names.get(role, ()), *aliases) for role, aliases in expected.items()}
    header = _best_sheet(path, expected, sheet) if is_workbook(path) else _best_line(path, expected, None)[1]
    return replace(header, stated=stated)


def _best_sheet(path: Path, expected: Aliases, sheet: str | None) -> Header:
    sheets = {name: text for name, text in sheets_as_text(path).items() if text.strip()}
    chosen = [name for name in sheets if sheet is None or name.casefold() == sheet.casefold()]
    if not chosen:
        raise InputError(f"{path}: there is no filled sheet named {sheet!r}. The sheets are {examples(sheets, 20)}.")
    found = {name: _best_line(path, expected, sheets[name]) for name in chosen}
    best = [name for name in found if found[name][0] == max(matched for matched, _ in found.values())]
    if len(best) > 1 and found[best[0]][0]:
        raise InputError(f"{path}: the sheets {examples(best, 20)} all fit. Name one with --sheet, or save it alone.")
    return found[best[0]][1]


def _best_line(path: Path, expected: Aliases, content: bytes | None) -> tuple[int, Header]:
    """With no columns expected, the header is the first line that is about as wide as any near it."""
    wanted = [{simplified(alias) for alias in aliases} - {""} for aliases in expected.values()]
    best, best_score = None, (-1, False, False)
    below: list[str] = []
    comments = 0
    for number, line in enumerate(text_lines(path, content, limits.COMMENT_LINES), start=1):
        comments += line.startswith(_COMMENTS)
        if number - comments > _HEADER_WITHIN:
            break
        limits.refuse_past(path, max(map(line.count, SEPARATORS)), limits.COLUMNS, "columns")
        if best and number == best.line + 1:
            below = split_line(line, best.separator)
        if best and (best_score == (len(wanted), True, True) if wanted else number > best.line + 10):
            break
        splits = {separator: split_line(line, separator) for separator in SEPARATORS if separator in line + "\t"}
        separator = max(splits, key=lambda each: len(splits[each]))
        names, filled = splits[separator], sum(map(bool, splits[separator]))
        simple = set(map(simplified, names)) if wanted else set()
        score = (sum(bool(simple & aliases) for aliases in wanted), not line.startswith(_COMMENTS), filled > 1)
        wider = best is None or filled > 1.5 * sum(map(bool, best.names)) + (len(best.names) > 2)
        if filled and (score > best_score if wanted else wider):
            best, best_score, below = Header(path, number, separator, names, content), score, []
    if best is None:
        raise InputError(f"{path}: the file is empty. It needs at least a header line.")
    if best.names[-1] == "Otherinfo":  # ANNOVAR gives one name to all the columns that it passes through
        best = replace(best, names=best.names + [""] * (len(below) - len(best.names)), skipped=True)
    # R's write.table leaves the row names out of the header. A separator that ends each row is no such column.
    elif len(below) == len(best.names) + 1 and below[-1]:
        best = replace(best, names=["", *best.names], skipped=True)
    return best_score[0], best


def read_table(
    path: Path,
    required: Aliases,
    optional: Aliases | None = None,
    most_rows: int = limits.ROWS_IN_MEMORY,
    stated: StatedColumns | None = None,
) -> Cells:
    """Find the header, and read the required columns and those of the optional ones that are there."""
    header = read_header(path, required, stated=stated)
    return read_columns(header, header.locate(required, optional), most_rows)


def read_columns(header: Header, columns: Mapping[str, int], most_rows: int = limits.ROWS_IN_MEMORY) -> Cells:
    """The chosen columns as text, all at once."""
    batches, size = [], 0
    for cells in read_batches(header, columns, most_rows):
        batches.append(cells)
        size += max((column.nbytes for column in cells.columns.values()), default=0)
        limits.refuse_past(header.path, size, limits.COLUMN_BYTES, "bytes in one column")
    return Cells.join(batches)


def read_batches(
    header: Header,
    columns: Mapping[str, int],
    most_rows: int = limits.ROWS,
    on_ragged_row: Callable[[BadRow], None] | None = None,
) -> Iterator[Cells]:
    """The chosen columns as text, some megabytes of the file at a time. Yields at least one batch.

    A row with too few or too many fields is an error, unless `on_ragged_row` takes it. A short last row always is.
    """
    # The first column shows comment lines, and the last a quotation mark that was never closed.
    included = [str(column) for column in sorted({0, *columns.values(), len(header.names) - 1})]
    passed: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_invalid_row(row: pyarrow.csv.InvalidRow) -> str:
        passed.append(row.number)
        if not row.text.startswith("#") and row.text.strip(SEPARATORS + ' "'):
            ragged.append(row)
        return "error" if (ragged and not on_ragged_row) or len(passed) > limits.COMMENT_LINES else "skip"

    def described(row: pyarrow.csv.InvalidRow) -> BadRow:
        sample = dict(enumerate(split_line(row.text, header.separator))).get(columns.get("sample", -1))
        reason = f"{row.actual_columns} fields, but the header on line {header.line} has {len(header.names)}"
        return BadRow(header.path, row.number, sample, reason)

    def refusal(row: pyarrow.csv.InvalidRow) -> InputError:
        return InputError(f"{described(row)} Correct the line; the file may be cut short.")

    # Arrow reads dozens of blocks ahead, so they are kept small, and joined here. A line must fit in one.
    block = min(_BATCH_BYTES, max(2**21, 2000 * len(header.names)))
    labels = {name: header.names[column] for name, column in columns.items()}
    line = header.line + header.skipped
    try:
        with open_input(header.path, "rb", header.content) as file:
            _LENT_TO_ARROW.update([file, on_invalid_row])
            reader = pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(
                    skip_rows=header.line - 1 + header.skipped,
                    column_names=[str(column) for column in range(len(header.names))],
                    block_size=block,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=header.separator,
                    ignore_empty_lines=False,
                    newlines_in_values=True,
                    invalid_row_handler=on_invalid_row,
                ),
                pyarrow.csv.ConvertOptions(include_columns=included, column_types=dict.fromkeys(included, pa.string())),
            )
            while blocks := list(islice(reader, 2 * _BATCH_BYTES // block)):
                batch = pa.concat_batches(blocks)
                lines = np.arange(line, line + len(batch) + len(passed))
                lines = (lines[~np.isin(lines, passed)] if passed else lines)[: len(batch)]
                line = lines[-1] + 1 if len(lines) else line
                limits.refuse_past(header.path, line - header.line - 1, most_rows, "rows")
                _refuse_open_quote(header, batch, lines)
                keep = _holds_data(batch, header) & (lines != header.line)
                if not keep.all():
                    batch, lines = batch.filter(keep), lines[keep]
                text = {name: batch[str(column)] for name, column in columns.items()}
                yield Cells(header.path, text, labels, lines, decimal_comma=header.separator != ",")
    except pa.ArrowInvalid as error:
        if ragged:
            raise refusal(ragged[0]) from None
        limits.refuse_past(header.path, len(passed), limits.COMMENT_LINES, "lines of comments")
        if "straddl" in str(error):
            limits.refuse_past(header.path, block + 1, block, "characters in a line")
        if "UTF8" in str(error):
            raise not_text(header.path) from None
        raise InputError(f"{header.path}: cannot be read as a table: {error}") from None
    for row in ragged:
        # A line break within the row means that a quotation mark has swallowed other rows.
        if not on_ragged_row or "\n" in row.text or (row.number >= line and row.actual_columns < row.expected_columns):
            raise refusal(row)
        on_ragged_row(described(row))


def _holds_data(batch: pa.RecordBatch, header: Header) -> np.ndarray:
    """False for empty rows, comments, and the header repeated where files were joined."""
    first = batch.column(0)
    doubtful = pc.or_(pc.is_in(first, pa.array(["", " ", header.names[0]])), pc.starts_with(first, "#"))
    keep = ~doubtful.to_numpy(zero_copy_only=False)
    if (rows := np.flatnonzero(~keep)).size:
        for place, column in zip(batch.schema.names[1:], batch.columns[1:], strict=True):
            empty = pc.is_in(pc.utf8_trim_whitespace(column.take(rows)), pa.array(["", header.names[int(place)]]))
            keep[rows] |= ~empty.to_numpy(zero_copy_only=False)
    return keep


def _refuse_open_quote(header: Header, batch: pa.RecordBatch, lines: np.ndarray) -> None:
    """A stray quotation mark swallows the rows below it into one cell."""
    for column in batch.columns:
        text = column.buffers()[2]
        if text is None or b"\n" not in text.to_pybytes():
            continue
        for line, cell in zip(lines, column.to_pylist(), strict=True):
            if "\n" in cell and Counter(cell)[header.separator] >= len(header.names) - 1:
                raise InputError(f"{header.path}, line {line}: a quotation mark is opened and not closed.")


def named(*names: str) -> dict[str, tuple[str]]:
    """Columns that go by one name each, as those of evocast's own tables do."""
    return {name: (name,) for name in names}
