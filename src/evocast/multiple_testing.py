"""The correction of p-values for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05  # a q-value below this is a finding


def q_values(p_values: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. A test that was not made is NaN, and does not count."""
    from scipy.stats import false_discovery_control  # slow to import, and the report needs only LEVEL

    p = np.asarray(p_values, float)
    q, made = np.full(len(p), np.nan), ~np.isnan(p)
    q[made] = false_discovery_control(p[made])
    return q
