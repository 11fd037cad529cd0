"""Turns mutations into sources of heat, using only the genes that were sequenced in all patients."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from evocast.columns import in_capitals
from evocast.data.clones import assigned
from evocast.data.cohort import Cohort
from evocast.errors import InputError
from evocast.mutations.burden import conservation_weights

# Where the usual patient has this many germline variants, one who has none was not tested.
_MANY_GERMLINE = 10


class Sources(NamedTuple):
    """The mutations from which heat spreads."""

    calls: pd.DataFrame  # patient, gene (in capitals) and weight
    patients: pd.Index  # those whose sources are known; having no call then means having none
    left_out: dict[str, int]  # the other annotated patients, by reason


def mutation_sources(
    cohort: Cohort,
    germline: pd.DataFrame | None = None,
    genes: Collection[str] | None = None,
    conservation: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    assignments: pd.DataFrame | None = None,
) -> Sources:
    """Make every call of a cohort a source of heat.

    Parameters
    ----------
    cohort
        Its calls should be the functional ones.
    germline
        Germline calls, which are sources too, and are in every cell.
    genes
        Only these genes are sources, and only of the patients who were sequenced for all of them.
        By default they are the genes that the cohort's panels share, or all genes if it has no panels.
    conservation
        To weight by conservation: gives the `substitutions` and `coverage` at the protein position of each call.
    assignments
        To weight by CCF: the assignments of `cluster_clones`. A call without a CCF counts in full,
        and a patient is left out if most of their calls have none.

    Returns
    -------
    The calls with their weights, and the patients whose heat can be compared.
    """
    columns = ["patient", "gene", "variant_class", "protein_change"] if conservation else ["patient", "gene"]
    germline = cohort.calls[:0] if germline is None else germline
    calls = pd.concat([cohort.pooled[columns], germline[columns]], ignore_index=True)
    weights = conservation_weights(calls, conservation(calls)) if conservation else pd.Series(1.0, calls.index)
    calls = pd.DataFrame({"patient": calls["patient"], "gene": in_capitals(calls["gene"]), "weight": weights})
    unknown = {}
    if assignments is not None:
        ccf = assigned(cohort.pooled, assignments, "ccf")
        if len(ccf) and ccf.isna().all():
            raise InputError("None of the mutations has a CCF in the assignments. Clustering needs read counts.")
        calls["weight"] *= ccf.reset_index(drop=True).clip(upper=1).reindex(calls.index).fillna(1.0)
        lacking = ccf.isna().groupby(cohort.pooled["patient"]).mean()
        unknown["no_ccf"] = lacking.index[lacking > 0.5]
    if len(germline) and (inherited := germline["patient"].value_counts()).median() >= _MANY_GERMLINE:
        unknown["germline_not_tested"] = cohort.patients.difference(inherited.index)
    genes = cohort.common_genes if genes is None else genes
    if genes is not None:
        calls = calls[calls["gene"].isin(genes)]
        unknown["genes_off_the_panel"] = cohort.patients[~cohort.covered(genes).all(axis=1)]
    patients, left_out = cohort.annotated, {}
    for reason, names in unknown.items():
        left_out[reason], patients = int(patients.isin(names).sum()), patients[~patients.isin(names)]
    return Sources(calls[calls["patient"].isin(patients) & (calls["weight"] > 0)], patients, left_out)


def source_strengths(calls: pd.DataFrame, patients: pd.Index, genes: pd.Index) -> np.ndarray:
    """By patient and gene, the largest `weight` among the calls; 0 with none. Letter case is ignored."""
    rows, columns = patients.get_indexer(calls["patient"]), genes.str.upper().get_indexer(in_capitals(calls["gene"]))
    inside = (rows >= 0) & (columns >= 0)
    sources = np.zeros((len(patients), len(genes)))
    np.maximum.at(sources, (rows[inside], columns[inside]), calls["weight"].to_numpy(float)[inside])
    return sources
