"""Wrong verdicts on the gain in C, with outcomes planted on the real tumours of five TCGA cohorts."""

import argparse
import zlib
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from workflow import COHORTS, prognosis  # isort: skip

import numpy as np
import pandas as pd
from marker_tests import plant, standardised

from evocast.data.ladder import CLONAL_STRUCTURE, EVOLUTION, LISTED_MARKERS
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.models.blocks import ALL, CHANCE
from evocast.models.concordance import concordance
from evocast.models.cross_validation import Plan
from evocast.models.prognosis import risk_groups
from evocast.models.ratios import group_ratios
from evocast.models.survival.block_ridge import BlockRidgeCox

BLOCKS = {"clinical": "import-clinical", "drivers": "driver-features", "mutations": "mutation-features"}
BLOCKS |= {"clones": "clone-features", "markers": "evolution-markers"}
BLOCKS |= {"pathways": "geneset-scores", "conservation": "conservation-burden"}
TRUTHS = ["gain", "clinical", "purity", "arm", "many arms", "driver", "mutation count", "nothing"]
USEFUL, DECOY = 0.02, np.log(1.8)


class Cohort:
    """Real tumours, with the real clinical risk and number of events."""

    def __init__(self, folder):
        files = {name: folder / tool / "features.tsv" for name, tool in BLOCKS.items() if (folder / tool).exists()}
        self.study = read_study(read_outcome(folder / "import-clinical/outcome.tsv"), files)
        self.plan = Plan.of(self.study, BlockRidgeCox())
        self.prepared = cache(self.plan._prepared)  # every run has the same folds, and scaling needs no outcome
        self.features = self.plan.training(self.plan.everyone)[1]
        clinical = self.features.select(self.plan.design.on("clinical"))
        self.clinical = BlockRidgeCox().fit(clinical, self.study.outcome).predict(clinical.values)

    def run(self, rng, log_hazard, comparisons, sets=()):
        """As fit-survival, with only the feature sets that these comparisons need."""
        outcome, design = plant(rng, log_hazard, self.study.outcome.events), self.plan.design
        comparisons = {name: design.comparisons[name] for name in comparisons}
        names = {*sets, *(name for pair in comparisons.values() for name in pair)} - {CHANCE}
        sets = {name: design.feature_sets[name] for name in sorted(names)}
        sets.setdefault(ALL, max(sets.values(), key=len))
        design = replace(design, feature_sets=sets, comparisons=comparisons)
        plan = Plan(
            BlockRidgeCox(), design, replace(outcome, names=self.study.outcome.names), self.plan.folds, final=False
        )
        vars(plan)["_prepared"] = self.prepared
        return plan.run()

    def useful_effect(self, rng, direction):
        """Scaled so that the true gain over the clinical risk, in ten cohorts like this one, is just above `USEFUL`."""
        for size in np.arange(0.15, 2, 0.025):
            risk = self.clinical + size * direction
            outcomes = [plant(rng, risk, self.study.outcome.events) for _ in range(10)]
            if (
                np.mean([concordance(each, risk) - concordance(each, self.clinical) for each in outcomes])
                > USEFUL + 0.002
            ):
                return risk
        return None

    def missed(self, rng, number):
        """The truth lies in a listed marker, in any one evolutionary feature, or in all of clonal structure."""
        kind, comparison = [("marker", CLONAL_STRUCTURE), ("any feature", "evolution"), ("diffuse", "evolution")][
            number % 3
        ]
        features = self.features.select(self.plan.design.on(*(EVOLUTION if number % 3 else [CLONAL_STRUCTURE])))
        x = (
            features.values[:, np.isin(features.names, LISTED_MARKERS[CLONAL_STRUCTURE])]
            if kind == "marker"
            else features.values
        )
        risk = None
        while risk is None:
            direction = x @ rng.normal(size=x.shape[1]) if kind == "diffuse" else x[:, rng.integers(x.shape[1])]
            risk = self.useful_effect(rng, standardised(pd.Series(direction)))
        return {f"true gain, {kind}": self.run(rng, risk, [comparison]).gains["verdict"][0]}

    def credited(self, rng, decoy):
        blocks = self.study.blocks
        if decoy == "purity":
            values = blocks["markers"]["purity"]
        elif decoy == "mutation count":
            values = np.log1p(blocks["mutations"]["snv"])
        elif decoy == "many arms":  # too weak to stand out one by one, and all related to the copy-number burden
            arms = blocks["mutations"].filter(like="arm:")
            values = arms.apply(standardised) @ -np.sign(arms.mean())
        elif decoy == "driver":  # one of the three commonest
            genes = blocks["drivers"].filter(regex="^[^:]+$").clip(upper=1)
            values = genes[rng.choice(genes.sum().nlargest(3).index)]
        else:  # the loss of one of the five arms that are lost most often
            losses = blocks["mutations"].filter(like="arm:") < -0.2
            values = losses[rng.choice(losses.sum().nlargest(5).index)].astype(float)
        comparison = CLONAL_STRUCTURE if decoy == "mutation count" else "evolution"
        gains = self.run(rng, self.clinical + DECOY * standardised(values), [comparison]).gains
        return {f"only {decoy}: {comparison}": gains["verdict"][0]}

    def claimed(self, rng):
        """Only the clinical covariates matter, whatever the priors expect."""
        gains = self.run(rng, self.clinical, ["all_features", "evolution"]).gains
        return {f"only clinical: {row.comparison}": row.verdict for row in gains.itertuples()}

    def log_rank(self, rng):
        """Nothing matters. The clinical model is the one that overfits most, having almost no penalty."""
        found = self.run(rng, np.zeros(len(self.clinical)), [], ["clinical"])
        groups = risk_groups(found.predictions, found.plan.outcome)
        p = group_ratios(groups, found.plan.outcome, found.overlap)["log_rank_p"][0]
        return {"nothing: log-rank test": "p < 0.05" if p < 0.05 else "p ≥ 0.05"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data that docs/performance.md describes")
    parser.add_argument("results", type=Path, help="a folder for the results of prognosis; those there are reused")
    parser.add_argument("--runs", type=int, default=42, help="for each cohort and truth")
    parser.add_argument("--truths", nargs="+", default=TRUTHS)
    parser.add_argument("--first", type=int, default=0, help="the number of the first run, to add to earlier ones")
    given, rows = parser.parse_args(), []
    for name in COHORTS:
        if not (given.results / name).exists():
            prognosis(given.data, given.data / "cohorts" / name, given.results / name)
    cohorts = [Cohort(given.results / name) for name in COHORTS]
    for number in range(given.first, given.runs):
        for (place, cohort), truth in product(enumerate(cohorts), given.truths):
            rng = np.random.default_rng([place, zlib.crc32(truth.encode()), number])
            if truth == "gain":
                rows += cohort.missed(rng, number).items()
            elif truth == "clinical":
                rows += cohort.claimed(rng).items()
            elif truth == "nothing":
                rows += cohort.log_rank(rng).items()
            else:
                rows += cohort.credited(rng, truth).items()
        if number % 3 == 2 or number + 1 == given.runs:
            table = pd.DataFrame(rows, columns=["truth", "verdict"])
            print(pd.crosstab(table["truth"], table["verdict"]).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
