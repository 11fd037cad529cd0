"""The words for what a patient has, where a feature moved their score: "IDH1 not mutated", "age 67"."""

from functools import cache

import pandas as pd

from evocast.data.blocks import CLINICAL, DRIVERS, MUTATED_GENES
from evocast.data.ladder import DRIVER_MARKERS
from evocast.report.document import number
from evocast.report.names import feature_name

_PRESENT_OR_NOT = ("deletion", "amplification", "indel", "sv", "multi_hit", "genome_doubled", "subclonal_driver")
_BY_GENE = {"heat": "network propagation score of {}", "pathways": "pathway score of {}"}


def with_reasons(contributions: pd.DataFrame) -> pd.DataFrame:
    """Add the column `reason` to a table with the `block`, `feature` and `value` of each contribution."""
    if contributions.empty:
        return contributions
    return contributions.assign(reason=list(map(reason, *contributions[["block", "feature", "value"]].to_numpy().T)))


@cache
def reason(block: str, feature: str, value: str) -> str:
    """A feature with a patient's value of it, which is empty if it is missing."""
    kind, _, gene = feature.partition(":")
    name = feature if block == CLINICAL else _BY_GENE.get(block, "{}").format(feature_name(feature))
    is_gene = block in (DRIVERS, MUTATED_GENES) and name == feature
    if not value:
        if kind in DRIVER_MARKERS:
            return f"no {name}"
        return f"{name} status unknown" if is_gene else f"{name} unknown"
    try:
        amount = float(value)
    except ValueError:  # a category
        return f"{name}: {value}"
    if is_gene and amount >= 0 and amount.is_integer():
        return {0: f"{name} not mutated", 1: f"{name} mutated"}.get(int(amount), f"{name} mutated {amount:.0f} times")
    if block != CLINICAL and kind == "cna" and gene:
        return f"{gene} gained" if amount > 0 else f"{gene} lost" if amount < 0 else f"no gain or loss of {gene}"
    if block != CLINICAL and kind in _PRESENT_OR_NOT:
        return name if amount else f"no {name}"
    # "IDH1 0" or "male 1" could be read as a name.
    return f"{name} = {amount:.0f}" if amount in (0, 1) else f"{name} {number(amount, '.3g')}"
