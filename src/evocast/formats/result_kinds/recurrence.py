"""The tables of screen-signatures."""

TABLES: dict[str, tuple[str, str]] = {}
