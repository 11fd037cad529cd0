"""The report's parts on fit-classifier and compare-rates."""

from evocast.report.answers import Summaries
from evocast.report.document import Block, Tables


def answers(tables: Tables, summaries: Summaries) -> list[Block]:
    return []


def sections(tables: Tables, summaries: Summaries) -> list[Block]:
    return []


def methods(summaries: Summaries) -> dict[str, str]:
    """Sentences by tool, for the tools that ran."""
    return {}
