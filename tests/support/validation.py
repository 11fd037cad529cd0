"""One small cohort with the statistics that R gives for it, and simulated cohorts whose true risks are known."""

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from support import ROOT

TIME = 3.0
FOLLOW_UP = {"plain": [], "entry": ["entry"], "competing": ["competing"], "both": ["entry", "competing"]}
KINDS = [*FOLLOW_UP, "binary"]
COHORT = pd.read_csv(ROOT / "tests/references/validation_cohort.tsv", sep="\t", index_col="patient")
FROM_R = pd.read_csv(ROOT / "tests/references/validation.tsv", sep="\t", index_col=[0, 1])["value"].sort_index()


def outcome_of(kind, cohort=COHORT):
    return Outcome.from_frame(cohort[["label"] if kind == "binary" else ["time", "event", *FOLLOW_UP[kind]]])


def risks_of(kind, risk):
    return risk.to_frame(np.nan if kind == "binary" else TIME)


def with_true_risk(kind, seed, size):
    """Constant hazards that depend on a `marker`. With delayed entry, those whose event came first are never seen."""
    random = np.random.default_rng(seed)
    marker = random.normal(size=size)
    hazard = 0.15 * np.exp(0.9 * marker)
    rival = 0.2 * np.exp(0.4 * marker) if kind in ("competing", "both") else np.zeros(size)
    risk = hazard / (hazard + rival) * -np.expm1(-(hazard + rival) * TIME)
    ending, of_interest = random.exponential(1 / (hazard + rival)), random.random(size) < hazard / (hazard + rival)
    entry = np.maximum(random.uniform(-1, 3, size), 0) if kind in ("entry", "both") else np.zeros(size)
    censoring = random.uniform(1, 9, size)
    seen = ending < censoring
    cohort = pd.DataFrame({"marker": marker, "risk": risk, "time": np.minimum(ending, censoring), "entry": entry})
    cohort = cohort.assign(event=1 * (seen & of_interest), competing=1 * (seen & ~of_interest))
    return cohort.assign(label=1 * (random.random(size) < risk)).query("time > entry").rename_axis("patient")
