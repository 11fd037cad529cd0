"""Makes patients' heat comparable. Each patient's result depends on no other patient."""

import numpy as np
import pandas as pd


def standardise_patients(heat: np.ndarray, about_median: bool = False) -> np.ndarray:
    """Z-scores within each patient. A patient with no source keeps zeros."""
    spread = heat.std(axis=1, keepdims=True)
    centre = np.median(heat, axis=1, keepdims=True) if about_median else heat.mean(axis=1, keepdims=True)
    scores = heat - centre
    return np.divide(scores, np.where(spread > 0, spread, 1), out=scores)


def rank_within_patients(heat: np.ndarray) -> np.ndarray:
    """Quantile-normalise to a uniform distribution from 0 to 1. Values equal up to rounding error share a rank."""
    return (pd.DataFrame(heat.round(12)).rank(axis=1).to_numpy() - 0.5) / heat.shape[1]


def excess_over_chance(heat: np.ndarray, sources: np.ndarray, heat_of_all: np.ndarray) -> np.ndarray:
    """The ratio of observed to expected heat, minus 1. A patient with no source gets zeros.

    The expected heat is that of as many sources in random genes. Propagation is linear, so it is `heat_of_all`, the
    heat with every gene a source, times the fraction of genes that are sources. It grows with the patient's burden and
    with the gene's degree.
    """
    expected = sources.mean(axis=1, keepdims=True) * heat_of_all
    return np.divide(heat, expected, out=np.ones_like(heat), where=expected > 0) - 1
