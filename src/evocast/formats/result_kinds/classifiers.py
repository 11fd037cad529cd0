"""The tables of fit-classifier and compare-rates."""

TABLES: dict[str, tuple[str, str]] = {}
