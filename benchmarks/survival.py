"""The survival models beside R's survival and glmnet, lifelines and scikit-survival, on simulated patients."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from common import EVOCAST, run, timed  # isort: skip (sets the threads before NumPy loads)

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from evocast.data.outcome import Outcome
from evocast.inference.cox import PartialLikelihood, newton
from evocast.models.concordance import comparable, concordances
from evocast.models.survival.lasso import largest_penalty, lasso_path
from evocast.models.survival.svm import fit_svm

R_START = "d = as.matrix(read.table(commandArgs(TRUE)[1])); x = d[, -(1:2)]; y = survival::Surv(d[, 1], d[, 2]); "
R_CANDIDATE = """library(survival); control = coxph.control()
one = function() concordancefit(y, coxph.fit(x, y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)$
    linear.predictors, reverse = TRUE, std.err = FALSE)$concordance
cat(min(replicate(3, system.time(for (i in 1:500) one())[3] / 500)), one())"""
R_LASSO = """suppressMessages(library(glmnet)); l = scan(commandArgs(TRUE)[2], quiet = TRUE)
one = function() glmnet(x, y, family = "cox", lambda = l, standardize = FALSE, cox.ties = "efron")
cat(min(replicate(3, system.time(one())[3])), as.matrix(one()$beta)[, length(l)])"""
PEER_SVM = """import sys, timeit, numpy as np
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv
d = np.loadtxt(sys.argv[1])
one = lambda: FastSurvivalSVM(alpha=0.001, tol=1e-8, max_iter=100).fit(d[:, 2:], Surv.from_arrays(d[:, 1], d[:, 0]))
print(min(timeit.repeat(one, number=1, repeat=3)), *-one().coef_)"""


def patients(size, features, ties=True):
    random = np.random.default_rng(size + features)
    x = random.normal(size=(size, features))
    death = random.exponential(1000 * np.exp(-x[:, :6] @ np.linspace(0.5, -0.4, 6)))
    time = np.minimum(death, random.exponential(700, size))
    return x, Outcome.of(np.ceil(time) if ties else time, death == time)


def peer(command, x, outcome, folder, *more):
    """Its time, then its result."""
    np.savetxt(folder / "data", np.column_stack([outcome.time, outcome.event, x]))
    words = subprocess.run([*command, folder / "data", *more], check=True, capture_output=True, text=True).stdout
    seconds, *result = map(float, words.split())
    return seconds, np.array(result)


def as_r(rscript, code, folder):
    (folder / "peer.R").write_text(R_START + code)
    return [rscript, folder / "peer.R"]


def lifelines_fit():
    """Seconds for one candidate model and its C-index."""
    x, outcome = patients(700, 6)
    table = pd.DataFrame(x).assign(time=outcome.time, event=outcome.event)
    return timed(lambda: CoxPHFitter().fit(table, "time", "event").concordance_index_, repeats=10)[1]


def candidate(rscript, folder):
    """From zero, to R's tolerance. Sorting is done once for all candidates, so it is outside."""
    x, outcome = patients(700, 6)
    likelihood, zeros, ones = PartialLikelihood(x, outcome), np.zeros(6), np.ones(700)
    ranges = comparable(likelihood.outcome).ranges

    def one():
        coefficients = newton(likelihood.x, *likelihood.outcome.arrays, zeros, zeros, 1e-6)[0]
        return concordances((likelihood.x @ coefficients)[None], ranges, ones)[0]

    ours = timed(lambda: [one() for _ in range(2000)])[1] / 2000
    lifelines = lifelines_fit()
    r, (score,) = peer(as_r(rscript, R_CANDIDATE, folder), x, outcome, folder)
    print(f"candidate: {ours * 1e6:.0f} µs; R {r / ours:.1f}×; lifelines {lifelines / ours:.0f}×")
    print(f"  C differs from R's by {abs(one() - score):.1e}")


def lasso(rscript, folder, size, features):
    x, outcome = patients(size, features)
    free = np.zeros(features, bool)
    penalties = largest_penalty(x, outcome, free) * np.geomspace(1, 0.05, 100)
    np.savetxt(folder / "penalties", penalties)
    path, ours = timed(lambda: lasso_path(PartialLikelihood(x, outcome), penalties, free, tolerance=1e-7))
    theirs, last = peer(as_r(rscript, R_LASSO, folder), x, outcome, folder, folder / "penalties")
    value = PartialLikelihood(x, outcome).value
    found, expected = (value(each) / size - penalties[-1] * np.abs(each).sum() for each in (path[-1], last))
    print(f"lasso {size} × {features}: {ours:.3f} s; glmnet {theirs / ours:.1f}×; objective {found - expected:+.1e}")


def svm(python, folder):
    x, outcome = patients(1000, 200, ties=False)
    weights, ours = timed(lambda: fit_svm(x, outcome, 0.001))
    theirs, expected = peer([python, "-c", PEER_SVM], x, outcome, folder)
    print(f"svm: {ours:.3f} s; scikit-survival {theirs / ours:.1f}×; differs by {np.abs(weights - expected).max():.1e}")


def command(tool, features, folder):
    x, outcome = patients(1000, features)
    index = pd.Index([f"P{n}" for n in range(1000)], name="patient")
    pd.DataFrame({"time": outcome.time, "event": outcome.event * 1}, index).to_csv(folder / "outcome", sep="\t")
    pd.DataFrame(x, index).add_prefix("f").round(3).to_csv(folder / "wide", sep="\t")
    flags = [f"--outcome={folder / 'outcome'}", f"--features=wide={folder / 'wide'}", f"--outdir={folder / tool}"]
    usage = run(EVOCAST, tool, *flags, "--threads=2")
    print(f"{tool}, 1,000 × {features:,}: {usage}, or {usage.seconds / lifelines_fit():,.0f} fits by lifelines")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="an R that has survival and glmnet")
    parser.add_argument("--peer-python", help="a Python that has scikit-survival")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        candidate(arguments.rscript, folder)
        for shape in ((1000, 200), (300, 2000)):
            lasso(arguments.rscript, folder, *shape)
        if arguments.peer_python:
            svm(arguments.peer_python, folder)
        command("rank-features", 200, folder)
        command("fit-survival", 20_000, folder)


if __name__ == "__main__":
    main()
