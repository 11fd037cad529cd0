"""The one error that users see, and helpers for its messages."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message says where the fault is, what it is, and how to fix it."""


def examples(values: Iterable[object], limit: int = 3) -> str:
    """The first few values, quoted, for a message."""
    texts = [repr(str(value)[:80]) for value in values]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more if texts else "none"


def flag_of(parameter: str) -> str:
    """A parameter's name on the command line and in messages: `--min-depth` for `min_depth`."""
    return "--" + parameter.replace("_", "-")
