"""Finds the unit of a column of times in what the file says of it. The size of the numbers is never taken as a clue."""

import re
from itertools import islice

from evocast.formats.tables.files import text_lines
from evocast.formats.tables.reading import Header, simplified, split_line

_WORDS = {
    "days": r"\w*days|daysto\w*|(os|pfs|dfs|rfs|efs|dss)?day",
    "weeks": r"\w*weeks?|wks?",
    "months": r"\w*months?|mos?|mths?",
    "years": r"\w*years?|yrs?",
}
_CDR_ENDPOINTS = {"ostime", "dsstime", "dfitime", "pfitime"}  # together, they mark TCGA's Clinical Data Resource
_CDR_TIME = re.compile(r"(os|dss|dfi|pfi|pfs)time([12]?(cr)?)")
_METADATA_ROWS = 2  # cBioPortal's first rows hold each column's display name and description


def unit_in(text: str) -> str | None:
    """The one unit that a name or a description mentions. That of `5-year survival` is not the column's."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).casefold()
    words = re.sub(r"\d ?(day|week|wk|month|mo|year|yr)s?", " ", spaced).split()
    units = [unit for unit, pattern in _WORDS.items() if any(re.fullmatch(pattern, word) for word in words)]
    return units[0] if len(units) == 1 else None


def column_units(header: Header) -> dict[str, str]:
    """Find each column's unit of time in its name or in cBioPortal's metadata rows. TCGA-CDR's times are in days."""
    above = islice(text_lines(header.path, header.content), min(header.line - 1, _METADATA_ROWS))
    metadata = [split_line(line, header.separator) for line in above if line.startswith("#")]
    is_cdr = set(map(simplified, header.names)) >= _CDR_ENDPOINTS
    units = {}
    for name, *described in zip(header.names, *(row for row in metadata if len(row) == len(header.names)), strict=True):
        if unit := next(filter(None, map(unit_in, [name, *described])), None):
            units[name] = unit
        elif is_cdr and _CDR_TIME.fullmatch(simplified(name)):
            units[name] = "days"
    return units
