"""Tao's cumulative features of point mutations: totals, the 6 substitution classes and the 96 contexts."""

import pandas as pd

from evocast.columns import map_distinct
from evocast.mutations.classes import INDELS, count_by_patient

SUBSTITUTIONS = pd.Index(["C>A", "C>G", "C>T", "T>A", "T>C", "T>G"])
CONTEXTS = pd.Index([f"{left}[{change}]{right}" for change in SUBSTITUTIONS for left in "ACGT" for right in "ACGT"])
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_LEAST_WITH_CONTEXT = 0.5


def point_mutation_counts(calls: pd.DataFrame, patients: pd.Index) -> pd.DataFrame:
    """Counts by patient. The contexts are missing for a patient if most of their SNVs have none."""
    snvs = calls.loc[calls["variant_type"] == "SNP", ["patient", "ref", "alt", "context"]]
    kinds = calls["variant_type"].map({"SNP": "snv", **dict.fromkeys(INDELS, "indel")})
    totals = count_by_patient(calls, kinds, patients, pd.Index(["snv", "indel"]))
    changes = map_distinct(_change, snvs["ref"], snvs["alt"])
    tables = [totals, count_by_patient(snvs, changes, patients, SUBSTITUTIONS)]
    if snvs["context"].notna().any():
        labels = map_distinct(_context, snvs["context"], snvs["ref"], snvs["alt"])
        contexts = count_by_patient(snvs, labels, patients, CONTEXTS)
        covered = contexts.sum(axis=1) >= _LEAST_WITH_CONTEXT * totals["snv"]
        tables.append(contexts.where(covered, axis=0).add_prefix("context:"))
    return pd.concat(tables, axis=1)


def _change(ref: str, alt: str) -> str:
    return f"{ref}>{alt}" if ref in "CT" else f"{ref}>{alt}".translate(_COMPLEMENT)


def _context(context: str, ref: str, alt: str) -> str | None:
    """Such as `A[C>T]G`; None if the context's middle is not the reference base."""
    middle = len(context) // 2
    if len(context) < 3 or len(context) % 2 == 0 or context[middle] != ref:
        return None
    left, right = context[middle - 1], context[middle + 1]
    if ref in "AG":
        left, right = right.translate(_COMPLEMENT), left.translate(_COMPLEMENT)
    return f"{left}[{_change(ref, alt)}]{right}"
