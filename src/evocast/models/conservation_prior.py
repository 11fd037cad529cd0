"""Liu's evolutionary weight of a feature: the more conserved its gene, the more it is trusted."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.errors import InputError, examples

_FLOOR = 0.1  # of the typical rate, so that a gene that never changed weighs 10 typical ones, not infinitely many


def feature_weights(
    features: Mapping[str, Iterable[str]], genes: Mapping[str, Sequence[str]], rates: pd.Series
) -> pd.DataFrame:
    """Tabulate, by block and feature, its `genes`, its `rate` R, its `weight` 1/R, and the `rule` that gave it.

    R is counted in medians of the features' rates, so the typical weight is 1 whatever the unit of the rates.
    A feature of several genes has the mean rate of those that have one. One with no rate has the weight 1.
    Clinical covariates are never looked up as genes, whatever they are called, and have the largest weight.
    No outcome is used, so the weights may be shared between folds.
    """
    known, rows = rates.to_dict(), []
    for block, names in features.items():
        for name in names:
            own = () if block == CLINICAL else genes.get(name, ())
            found = [known[gene] for gene in own if gene in known]
            rule = "clinical" if block == CLINICAL else ("no rate", "one gene", "mean of genes")[min(len(found), 2)]
            rows.append((block, name, " ".join(own), sum(found) / len(found) if found else np.nan, rule))
    table = pd.DataFrame(rows, columns=["block", "feature", "genes", "rate", "rule"]).astype({"rate": float})
    genomic = table["feature"][table["block"] != CLINICAL]
    if len(rates) and len(genomic) and not table["rate"].count():
        raise InputError(
            f"No gene with a rate of evolution ({examples(rates.index)}) is among the features ({examples(genomic)}). "
            "If those are probes or antibodies, give their genes with --gene-map."
        )
    positive = table["rate"][table["rate"] > 0]
    relative = table["rate"] / (positive.median() if len(positive) else np.nan)
    weight = (1 / relative.clip(lower=_FLOOR)).fillna(1.0)
    table.insert(4, "weight", weight.mask(table["rule"] == "clinical", weight.max()))
    return table.set_index(["block", "feature"])
