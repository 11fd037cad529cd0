"""Simulated patients with known effects."""

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.models.blocks import Part
from evocast.models.features import Features, Group
from evocast.models.preprocessing import Encoded, Preprocessing


def patients(seed, size, coefficients, ties=True):
    random = np.random.default_rng(seed)
    x = random.normal(size=(size, len(coefficients)))
    death, censoring = random.exponential(10 * np.exp(-x @ coefficients)), random.exponential(20, size)
    time = np.minimum(death, censoring)
    return x, np.ceil(time) if ties else time, death < censoring


def study(seed, size=200, evolution=0.0, driver=0.0):
    random = np.random.default_rng(seed)
    index = pd.Index([f"P{n:04}" for n in range(size)], name="patient")
    clinical = pd.DataFrame({"age": random.normal(60, 10, size), "site": random.choice(list("aabc"), size)}, index)
    drivers = pd.DataFrame((random.random((size, 6)) < 0.3) * 1, index).add_prefix("G")
    clones = pd.DataFrame(random.normal(size=(size, 5)), index).add_prefix("f")
    clones["count"] = random.negative_binomial(1, 0.02, size)
    risk = (clinical["age"] - 60) / 15 + evolution * clones["f0"] + driver * drivers["G0"]
    death, censoring = random.exponential(np.exp(-risk)), random.exponential(1.5, size)
    outcome = pd.DataFrame({"time": np.minimum(death, censoring), "event": (death < censoring) * 1}, index)
    return outcome, {"clinical": clinical, "drivers": drivers, "clones": clones}


def as_features(**groups):
    """Arrays as they are, by block. A block's name may end in __FAMILY."""

    def group(name, x):
        ones, (block, _, family) = np.ones(x.shape[1]), name.partition("__")
        encoded = Encoded.from_frame(pd.DataFrame(x).rename(columns=lambda n: f"G{n}" if n else "TP53"))
        return Group(Part(block, family), encoded, Preprocessing.linear(0 * ones, ones, 0 * ones), x, ones)

    return Features(tuple(group(name, x) for name, x in groups.items()))


def truncated(seed, size, late=0.8, competing=False):
    """The features and outcome of those who lived to enter a study; and of everyone, with no entry or censoring.

    The first feature has a log hazard ratio of 0.7. The second has none, but delays entry by a factor of exp(`late`)
    and raises the hazard of any competing event.
    """
    random = np.random.default_rng(seed)
    x = random.normal(size=(size, 2))
    first = random.exponential(1.5 * np.exp(-0.7 * x[:, 0]))
    other = random.exponential(2 * np.exp(-x[:, 1])) if competing else np.inf
    entry = random.exponential(0.7 * np.exp(late * x[:, 1])) * (random.random(size) < 0.8)
    ended, censoring = np.minimum(first, other), entry + random.exponential(3, size)
    time = np.minimum(ended, censoring)
    observed = Outcome.of(time, time == first, entry=entry, competing=time == other)
    everyone = Outcome.of(ended, ended == first, competing=ended == other)
    return x[time > entry], observed.take(time > entry), (x, everyone)
