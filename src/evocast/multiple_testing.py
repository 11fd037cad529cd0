"""The correction of p-values for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05  # a q-value below this is a finding


def q_values(p_values: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. A test that was not made is NaN, and does not count.

    SciPy has the same, but refuses NaN and takes a third of a second to import.
    """
    p = np.asarray(p_values, float)
    q, count = np.full(len(p), np.nan), np.isfinite(p).sum()
    falling = np.argsort(p)[:count][::-1]
    q[falling] = np.minimum.accumulate(p[falling] * count / np.arange(count, 0, -1))
    return q
