"""The tables of the heterogeneity benchmark."""

TABLES: dict[str, tuple[str, str]] = {}
