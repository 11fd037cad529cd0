"""Turns the sheets of an Excel or OpenDocument workbook into tab-separated text."""

import csv
import datetime
import io
import re
import zipfile
from itertools import pairwise
from pathlib import Path
from typing import IO

from evocast.errors import InputError
from evocast.formats.tables import limits

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</\1>', re.DOTALL)
_GAP = 100  # empty rows or columns, past which a cell is no part of the table
_MOST_STRAYS = 20


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def sheets_as_text(path: Path) -> dict[str, bytes]:
    """The text of each sheet, by name. Line numbers are the sheet's row numbers, and dates read as 2020-12-31."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        with _without_strays(path) if zipfile.is_zipfile(path) else path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            text = io.StringIO()
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in rows)
            sheets[name] = text.getvalue().encode()
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{path}: this is neither text nor a whole Excel workbook. Unzip it, or copy it again."
        ) from None
    return sheets


def _without_strays(path: Path) -> IO[bytes]:
    """Open a workbook without its stray cells.

    A sheet is read as a full rectangle, so one cell typed by accident in its far corner would take gigabytes.
    """
    with zipfile.ZipFile(path) as parts:
        unpacked = sum(part.file_size for part in parts.infolist())
        limits.refuse_past(path, unpacked, limits.WORKBOOK_BYTES, "bytes unpacked")
        sheets = [name for name in parts.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
        trimmed = {name: xml for name in sheets if (xml := _trimmed(path, parts.read(name)))}
        if not trimmed:
            return path.open("rb")
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as written:
            for name in parts.namelist():
                written.writestr(name, trimmed.get(name) or parts.read(name))
    copy.seek(0)
    return copy


def _trimmed(path: Path, xml: bytes) -> bytes | None:
    """A sheet without the few cells that lie far from the rest; None if it has none."""
    declared = _DIMENSION.search(xml, 0, 4096)
    if declared and _column_number(declared[1]) * int(declared[2]) < len(xml):
        return None
    places = [(_column_number(cell[2]), int(cell[3])) for cell in _FILLED_CELL.finditer(xml)]
    if not places:
        return None
    width, height = (_end_of_run(sorted(set(axis))) for axis in zip(*places, strict=True))
    strays = sum(column > width or row > height for column, row in places)
    if strays > _MOST_STRAYS:
        width, height = map(max, zip(*places, strict=True))
    limits.refuse_past(path, width * height, limits.SHEET_CELLS, "cells in a sheet, counting the empty ones")
    if not 0 < strays <= _MOST_STRAYS:
        return None
    return _FILLED_CELL.sub(
        lambda cell: b"" if _column_number(cell[2]) > width or int(cell[3]) > height else cell[0], xml
    )


def _end_of_run(filled: list[int]) -> int:
    return next((place for place, following in pairwise(filled) if following - place > _GAP), filled[-1])


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    if isinstance(cell, datetime.date):
        return cell.strftime("%Y-%m-%d")
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else " ".join(str(cell).split())
