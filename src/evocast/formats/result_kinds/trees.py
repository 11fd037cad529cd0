"""The tables of clone-tree and sv-tree."""

TABLES: dict[str, tuple[str, str]] = {}
