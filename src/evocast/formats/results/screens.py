"""The shards of a screen, and the record of each pool that was screened."""

from pathlib import Path
from typing import Any

from evocast.errors import InputError
from evocast.formats.tables.reading import named, read_table

_COUNTS = ("sets", "passed", "tests", "best_sets")


def read_shard(path: Path) -> tuple[int, int]:
    cells = read_table(path, named("shard", "shards"))
    number, shards = cells.integers("shard", 1), cells.integers("shards", 1)
    if len(cells) != 1 or number[0] > shards[0]:
        raise InputError(f"{path}: this is not one shard of a screen. Give one of the files that split-screen wrote.")
    return int(number[0]), int(shards[0])


def read_screened(path: Path) -> dict[str, tuple[Any, ...]]:
    """Read the record of each screened pool: the rest of its row, by the pool's checksum."""
    cells = read_table(path, named("checksum", *_COUNTS, "strength", "gene_counts"))
    columns = [cells.integers(name).tolist() for name in _COUNTS]
    columns += [cells.numbers("strength", 0).tolist(), cells.identifiers("gene_counts", _gene_counts)]
    return dict(zip(cells.identifiers("checksum"), zip(*columns, strict=True), strict=True))


def _gene_counts(text: str) -> tuple[int, ...]:
    if not all(part.isdecimal() for part in text.split("|")):
        raise ValueError("is not a list of counts such as 12|7|9")
    return tuple(map(int, text.split("|")))
