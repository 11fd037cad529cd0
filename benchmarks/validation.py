"""How often tests of interaction and intervals of calibration are wrong, and how often they find what is there.

python benchmarks/validation.py interactions [--run FOLDER]   # FOLDER holds the results of a prognosis run
python benchmarks/validation.py calibration
python benchmarks/validation.py out-of-fold
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.outcome import Outcome
from evocast.formats.results.features import read_features
from evocast.inference.markers import test_markers
from evocast.models.calibration import calibration_slope, calibration_table, observed_expected
from evocast.models.cross_validation import cross_validate
from evocast.models.prognosis import absolute_risks

TIME = 1.0
BLOCKS = {"clinical": "import-clinical", "drivers": "driver-features", "markers": "evolution-markers"}


def follow_up(random: np.random.Generator, log_hazard: pd.Series, kind: str = "plain") -> tuple[Outcome, pd.Series]:
    """An outcome with constant hazards, and the true risk by `TIME` of the patients who come under observation."""
    size, hazard = len(log_hazard), 0.5 * np.exp(log_hazard)
    total = hazard + (0.5 if "competing" in kind else 0)
    risk = hazard / total * -np.expm1(-total * TIME)
    if kind == "binary":
        return Outcome.from_frame(1 * (random.random(size) < risk)), risk
    ending, censoring = random.exponential(1 / total), random.uniform(0, 3, size)
    seen, of_interest = ending < censoring, random.random(size) < hazard / total
    table = pd.DataFrame({"event": 1 * (seen & of_interest), "competing": 1 * (seen & ~of_interest)})
    table["time"] = np.minimum(ending, censoring)
    table["entry"] = random.uniform(-0.5, 1, size).clip(0) if "entry" in kind else 0.0
    observed = table["time"] > table["entry"]
    return Outcome.from_frame(table[observed]), risk[observed]


def interactions(runs: int) -> None:
    """One marker and three covariates. Its ratio per SD is 1.35 in women, and `factor` times that in men."""
    print("outcome", "patients", "events", "factor", "p < 0.05 for sex", "any q < 0.05", sep="\t")
    designs = [("plain", 100), ("plain", 300), ("plain", 1000), ("competing, entry", 600), ("binary", 300)]
    for kind, size in designs:
        for factor in (1, 1.5, 2):
            found = []
            for seed in range(runs if factor == 1 else runs // 4):
                random = np.random.default_rng([size, seed])
                age, male = pd.Series(random.normal(size=size)), 1.0 * (random.random(size) < 0.5)
                clinical = pd.DataFrame({"age": age, "male": male, "site": random.choice(list("aabc"), size)})
                marker = 0.5 * age + 0.866 * random.normal(size=size)
                outcome, _ = follow_up(random, 0.5 * age + (0.3 + np.log(factor) * male) * marker, kind)
                table = test_markers({"clinical": clinical, "own": marker.to_frame("m")}, outcome, ["m"]).subgroups
                by_sex = table["interaction_p"][table["variable"] == "male"].min()
                found.append((outcome.events, by_sex < 0.05, table["interaction_q"].min() < 0.05))
            events, *rates = np.mean(found, axis=0)
            print(kind, size, round(events), factor, *(f"{rate:.1%}" for rate in rates), sep="\t", flush=True)


def interactions_on_real_tumours(runs: int, folder: Path) -> None:
    """All listed markers by all covariates. The first covariate and burden have effects, and no interaction."""
    blocks = {name: read_features(folder / tool / "features.tsv") for name, tool in BLOCKS.items()}
    causes = blocks["clinical"].iloc[:, :1].join(blocks["markers"]["mutation_burden"], how="inner")
    log_hazard = ((causes - causes.mean()) / causes.std()).fillna(0) @ np.array([0.5, 0.3])
    tables = [
        test_markers(blocks, follow_up(np.random.default_rng(seed), log_hazard)[0]).subgroups for seed in range(runs)
    ]
    tests = pd.concat([table.drop_duplicates(["feature", "variable"]) for table in tables])["interaction_p"].dropna()
    any_finding = np.mean([table["interaction_q"].min() < 0.05 for table in tables])
    print(
        f"{folder.name}: p < 0.05 in {(tests < 0.05).mean():.1%} of {len(tests)} tests; a finding in {any_finding:.1%}"
    )


def calibration(runs: int) -> None:
    """In 400 new patients, how often an interval excludes 1: for the true risks, and for risks that are off."""
    print("outcome", "slope: true", "slope: 2/3", "ratio: true", "ratio: 4/3", sep="\t")
    for kind in ("plain", "competing", "entry", "competing, entry", "binary"):
        excluded = []
        for seed in range(runs):
            random = np.random.default_rng(seed)
            outcome, true = follow_up(random, pd.Series(random.normal(size=400)), kind)
            risk = true.to_numpy()
            extreme = (
                1 / (1 + (1 / risk - 1) ** 1.5) if outcome.binary else -np.expm1(-((-np.log(1 - risk + 1e-15)) ** 1.5))
            )
            found = [calibration_slope(each, outcome, TIME) for each in (risk, extreme)]
            found += [observed_expected(each, outcome, TIME) for each in (risk, 0.75 * risk)]
            excluded.append([lower > 1 or upper < 1 for _, lower, upper in found])
        print(kind, *(f"{rate:.1%}" for rate in np.mean(excluded, axis=0)), sep="\t", flush=True)


def out_of_fold(runs: int) -> None:
    """How often the cross-validated slope's interval holds the slope of the final model in 5,000 new patients."""
    print("patients", "effect", "assessed", "median slope", "median true slope", "coverage", sep="\t")
    for size, effect in ((200, 0.0), (200, 0.3), (200, 0.7)):
        found = []
        for seed in range(runs):
            random = np.random.default_rng([size, seed])
            x = pd.DataFrame(random.normal(size=(size + 5000, 15))).add_prefix("x")
            blocks = {"clinical": x.iloc[:, :5], "burden": x.iloc[:, 5:]}
            outcome, _ = follow_up(random, effect * (x["x0"] + x["x5"] / 2))
            training, new = outcome.take(np.arange(size)), outcome.take(np.arange(size, len(x)))
            validation = cross_validate(blocks, training, times=[TIME])
            table = calibration_table(absolute_risks(validation, "all"), training, validation.overlap)
            risk = 1 - validation.model.predict(blocks, times=[TIME])["survival_at_1"].loc[new.patients].to_numpy()
            found.append(
                (*table.loc[0, ["slope", "slope_lower", "slope_upper"]], calibration_slope(risk, new, TIME)[0])
            )
        slope, lower, upper, true = pd.DataFrame(found).dropna().to_numpy().T
        figures = (
            f"{np.median(slope):.2f}",
            f"{np.median(true):.2f}",
            f"{np.mean((lower < true) & (true < upper)):.1%}",
        )
        print(size, effect, len(slope), *figures, sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["interactions", "calibration", "out-of-fold"])
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--run", type=Path)
    arguments = parser.parse_args()
    if arguments.run:
        interactions_on_real_tumours(arguments.runs, arguments.run)
    else:
        {"interactions": interactions, "calibration": calibration, "out-of-fold": out_of_fold}[arguments.what](
            arguments.runs
        )
