"""The tables that the report knows. Each module's `TABLES` gives, for each kind, its columns of text and of numbers.

A table is of the kind that names the most of its columns, among those whose columns it has all of.
"""
