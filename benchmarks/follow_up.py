"""Bias and error rates under delayed entry and competing events, when they are allowed for and when they are ignored.

Each simulated cohort has a feature with a log hazard ratio of 0.7, and one with none that delays entry and raises the
hazard of the competing event.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.inference.cox import fit_cox
from evocast.inference.curves import Z_95, observed_risk

EFFECT = 0.7


def simulate(random, size, late):
    """The features and outcome of those who lived to enter, and, of everyone, who had the event by time 1."""
    x = random.normal(size=(size, 2))
    first, other = random.exponential(1.5 * np.exp(-EFFECT * x[:, 0])), random.exponential(2 * np.exp(-x[:, 1]))
    entry = random.exponential(0.7 * np.exp(late * x[:, 1])) * (random.random(size) < 0.8)
    time = np.minimum.reduce([first, other, entry + random.exponential(3, size)])
    outcome = Outcome.of(time, time == first, entry=entry, competing=time == other)
    return x[time > entry], outcome.take(time > entry), first <= np.minimum(other, 1)


def analyses(outcome):
    return {
        "both allowed for": outcome,
        "entry ignored": replace(outcome, entry=np.zeros(len(outcome))),
        "competing events censored": replace(outcome, competing=np.zeros(len(outcome), bool)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=1000)
    parser.add_argument("--patients", type=int, default=800, help="before those who never enter are removed")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    true_risk = simulate(random, 1_000_000, late=0)[2].mean()
    rows = []
    for _ in range(arguments.cohorts):
        x, outcome, _ = simulate(random, arguments.patients, late=0.8)
        # A pooled curve needs entry to be independent of the features too.
        pooled = analyses(simulate(random, arguments.patients, late=0)[1])
        for name, analysed in analyses(outcome).items():
            fit, (risk, lower, upper) = fit_cox(x, analysed), observed_risk(pooled[name], 1)
            margins = Z_95 * np.sqrt(np.diag(np.linalg.inv(fit.information)))
            found = np.abs(fit.coefficients) > margins
            rows.append((name, len(x), *fit.coefficients, *found, risk, lower <= true_risk <= upper))
    columns = ["analysis", "patients", "effect", "null_effect", "power", "false_findings", "risk", "risk_covered"]
    print(f"The true effect is {EFFECT}, and the true risk by time 1 is {true_risk:.3f}.")
    print(pd.DataFrame(rows, columns=columns).groupby("analysis", sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
