"""Turns mutations into sources of heat."""

import numpy as np
import pandas as pd

from evocast.columns import in_capitals


def source_strengths(calls: pd.DataFrame, patients: pd.Index, genes: pd.Index) -> np.ndarray:
    """By patient and gene, the largest `weight` among the calls; 0 with none. Letter case is ignored."""
    rows, columns = patients.get_indexer(calls["patient"]), genes.str.upper().get_indexer(in_capitals(calls["gene"]))
    inside = (rows >= 0) & (columns >= 0)
    sources = np.zeros((len(patients), len(genes)))
    np.maximum.at(sources, (rows[inside], columns[inside]), calls["weight"].to_numpy(float)[inside])
    return sources
