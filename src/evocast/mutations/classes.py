"""Groups of variant classes, and counting calls by patient."""

import numpy as np
import pandas as pd

from evocast.columns import in_capitals

TRUNCATING = (
    "Nonsense_Mutation",
    "Frame_Shift_Del",
    "Frame_Shift_Ins",
    "Splice_Site",
    "Nonstop_Mutation",
    "Translation_Start_Site",
)
RESIDUE_CHANGING = ("Missense_Mutation", "In_Frame_Del", "In_Frame_Ins")
NON_SILENT = TRUNCATING + RESIDUE_CHANGING
INDELS = ("INS", "DEL")


def count_by_patient(calls: pd.DataFrame, labels: pd.Series, patients: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """How many calls of each patient carry each label. Calls with another label are not counted."""
    rows, places = patients.get_indexer(calls["patient"]), columns.get_indexer(labels)
    counted = (rows >= 0) & (places >= 0)
    counts = np.zeros((len(patients), len(columns)), np.int32)
    np.add.at(counts, (rows[counted], places[counted]), 1)
    return pd.DataFrame(counts, patients, columns)


def mutated_genes(calls: pd.DataFrame, patients: pd.Index, genes: pd.Index) -> pd.DataFrame:
    """True where a patient has any call in a gene. Letter case is ignored."""
    counts = count_by_patient(calls, in_capitals(calls["gene"]), patients, genes.str.upper())
    return (counts > 0).set_axis(genes, axis=1)
