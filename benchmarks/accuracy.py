"""The accuracy of survival models on the features of prognosis: in whole cohorts, in small ones, and with --prior."""

import argparse
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from common import EVOCAST, run  # isort: skip

import numpy as np
import pandas as pd
from marker_tests import plant, standardised
from workflow import COHORTS, prognosis

from evocast.data.blocks import join
from evocast.data.outcome import Outcome
from evocast.formats.references.rates import read_conservation
from evocast.formats.results.features import read_folds
from evocast.formats.results.outcomes import read_blocks, read_outcome
from evocast.models.blocks import Design
from evocast.models.concordance import concordance
from evocast.models.conservation_prior import feature_weights
from evocast.models.cross_validation import Plan, cross_validate
from evocast.models.estimator import SURVIVAL, estimators
from evocast.models.folds import Split, splits
from evocast.models.model import Model
from evocast.models.preprocessing import Preprocessing
from evocast.models.survival.block_ridge import BlockRidgeCox

BLOCKS = {"clinical": "import-clinical", "drivers": "driver-features", "mutations": "mutation-features"}
BLOCKS |= {
    "clones": "clone-features",
    "markers": "evolution-markers",
    "pathways": "geneset-scores",
    "conservation": "conservation-burden",
}
AML = Path("published/aml_amlsg")
AML_CLINICAL = AML / "AMLSG_Clinical_Anon.tsv.gz"
AML_COVARIATES = ["AOD", "gender", "wbc", "HB", "platelet", "LDH", "BM_Blasts", "Performance_ECOG", "TypeAML"]
AML_COVARIATES += ["complex", "t_15_17", "t_8_21", "inv16_t16_16", "minus7", "inv3_t3_3"]
PEER = """import sys, warnings, numpy as np
from sklearn.model_selection import StratifiedKFold
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis as Coxnet
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv
warnings.simplefilter("ignore")
def net(x, y, factor):
    alphas = Coxnet(penalty_factor=factor, n_alphas=12, alpha_min_ratio=0.25).fit(x, y).alphas_
    scores = 0
    for a, b in StratifiedKFold(3, shuffle=True, random_state=1).split(x, y["event"]):
        fit = Coxnet(alphas=alphas, penalty_factor=factor).fit(x[a], y[a])
        risks = [fit.predict(x[b], alpha=alpha) for alpha in alphas]
        scores += np.array([concordance_index_censored(y["event"][b], y["time"][b], risk)[0] for risk in risks])
    return Coxnet(alphas=alphas[: scores.argmax() + 1], penalty_factor=factor).fit(x, y)
rows = []
for path in sys.argv[1:]:
    d = np.load(path)
    x, y, test = d["x"], Surv.from_arrays(d["event"], d["time"]), d["held_out"]
    forest = RandomSurvivalForest(50, min_samples_leaf=10, low_memory=True, random_state=1).fit(x[~test], y[~test])
    fits = [net(x[~test], y[~test], None), net(x[~test], y[~test], 1.0 - d["free"]), forest]
    rows.append([fit.score(x[test], y[test]) for fit in fits])
print(*np.mean(rows, axis=0))"""


def peer_scores(python, design, outcome, folds, folder):
    """With evocast's preprocessing, learned in each training fold."""
    paths = []
    for split in splits(folds):
        columns = [
            Preprocessing.fit(each.values[~split.held_out], part.block == "clinical").apply(each.values)
            for part, each in design.parts.items()
        ]
        free = np.repeat([part.block == "clinical" for part in design.parts], [each.shape[1] for each in columns])
        paths.append(folder / f"{split.repeat}-{split.fold}.npz")
        np.savez(paths[-1], x=np.hstack(columns), free=free, held_out=split.held_out, **outcome[["time", "event"]])
    words = subprocess.run([python, "-c", PEER, *paths], check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    return dict(zip(["Coxnet", "Coxnet, clinical free", "forest"], map(float, words), strict=True))


def load(given, cohort):
    """A cohort's features and outcome. Results of prognosis that are already there are reused."""
    out, source = given.results / cohort, given.data / "cohorts" / cohort
    if not out.exists() and cohort == "aml":
        files = ["--mutations", given.data / AML / "AMLSG_Genetic.txt.gz", "--clinical", given.data / AML_CLINICAL]
        columns = ["--patient-column=PDID", "--time=OS", "--event=Status", "--covariates=AOD,gender,wbc"]
        run(EVOCAST, "run", "prognosis", *files, *columns, "--outdir", out)
    elif not out.exists():
        prognosis(given.data, source, out)
    blocks = read_blocks({name: out / tool / "features.tsv" for name, tool in BLOCKS.items() if (out / tool).exists()})
    folds = read_folds(source / "folds.tsv") if source.exists() else None
    return join(blocks, read_outcome(out / "import-clinical/outcome.tsv"), folds)


def plan_of(study, model, feature_set="all"):
    """With just one feature set, which takes the name `all`."""
    plan = Plan.of(study, model)
    parts = plan.design.feature_sets[feature_set]
    return replace(plan, design=Design({part: plan.design.parts[part] for part in parts}, {"all": parts}, {}))


def default_models(study):
    return {
        "clinical, no priors": plan_of(study, BlockRidgeCox(priors=False), "clinical"),
        "clinical": plan_of(study, BlockRidgeCox(), "clinical"),
        "no priors": plan_of(study, BlockRidgeCox(priors=False)),
        "default": plan_of(study, BlockRidgeCox()),
    }


def score_of_sample(plan, size, seed):
    """Harrell's C of a model of a random sample of the patients, among all the others."""
    held_out = np.random.default_rng([size, seed]).permutation(len(plan.outcome)) >= size
    model, features, outcome = plan.training(Split(1, 1, held_out))
    x = np.hstack([each.rules.apply(plan.design.parts[each.part].values[held_out]) for each in features.groups])
    return concordance(plan.outcome.take(held_out), model.fit(features, outcome).predict(x))


def mean_scores(plans, size, draws):
    return {name: np.mean([score_of_sample(plan, size, seed) for seed in range(draws)]) for name, plan in plans.items()}


def whole_cohorts(given):
    """The default model on each cohort's own folds."""
    plans = {cohort: default_models(load(given, cohort)) for cohort in COHORTS}
    return pd.DataFrame(plans).map(lambda plan: replace(plan, final=False).run().scores["all"].mean())


def other_models(given):
    """The other models, with conservation weights if the results have them, and scikit-survival's."""
    table = {}
    for cohort in COHORTS:
        study, rates = load(given, cohort), given.results / cohort / "conservation/genes.tsv"
        models = {name: model() for name, model in estimators(SURVIVAL).items()}
        if rates.exists():
            weights = feature_weights(study.blocks, *read_conservation(study.blocks, rates))["weight"].to_dict()
            for name in ("block-ridge", "lasso"):
                models[f"{name}, conservation"] = replace(models[name], weights=weights)
        plans = {name: replace(plan_of(study, model), final=False) for name, model in models.items()}
        table[cohort] = {name: plan.run().scores["all"].mean() for name, plan in plans.items()}
        if given.peer_python:
            with tempfile.TemporaryDirectory() as folder:
                design, outcome = Design.of(study.blocks), study.outcome.to_frame()
                table[cohort] |= peer_scores(given.peer_python, design, outcome, study.folds, Path(folder))
    return pd.DataFrame(table)


def small_cohorts(given):
    """Samples of the patients, for each of three endpoints that has at least 80 events in the cohort."""
    table = {}
    for cohort in COHORTS:
        blocks, file = load(given, cohort).blocks, given.data / "cohorts" / cohort / "clinical.tsv"
        clinical = pd.read_csv(file, sep="\t", index_col="bcr_patient_barcode", low_memory=False)
        for endpoint in ("OS", "PFI", "DSS"):
            follow_up = clinical[[f"{endpoint}.time", endpoint]].set_axis(["time", "event"], axis=1)
            study = join(blocks, Outcome.from_frame(follow_up))
            if study.outcome.events >= 80:
                plans = default_models(study)
                table[f"{cohort} {endpoint}"] = pd.concat(
                    {size: pd.Series(mean_scores(plans, size, given.draws)) for size in (100, 250)}
                )
    return pd.DataFrame(table)


def planted_effects(given):
    """Samples of 150 real tumours, with simulated outcomes. A genomic effect has an SD of 0.5 in log hazard."""
    table = {}
    for cohort in COHORTS:
        plans, scores = default_models(load(given, cohort)), []
        features = plans["default"].training(plans["default"].everyone)[1]
        clinical, genomic = features.values[:, features.clinical], features.values[:, ~features.clinical]
        for seed in range(given.draws):
            random = np.random.default_rng(seed)
            effects = random.normal(size=genomic.shape[1])
            base = 0.6 * standardised(pd.Series(clinical @ random.normal(size=clinical.shape[1])))
            for truth, count in (("none", 0), ("one feature", 1), ("ten features", 10), ("all features", len(effects))):
                chosen = random.choice(len(effects), count, replace=False)
                risk = base + 0.5 * standardised(pd.Series(genomic[:, chosen] @ effects[chosen])) if count else base
                outcome = plant(random, risk, len(risk) // 3)
                for name, plan in plans.items():
                    scores.append((truth, name, score_of_sample(replace(plan, outcome=outcome), 150, seed)))
        table[cohort] = pd.DataFrame(scores).groupby([0, 1], sort=False)[2].mean().rename_axis([None, None])
    return pd.DataFrame(table)


def prior_models(given):
    """Samples of 100 patients, alone and starting from another trial of leukaemia or from another disease."""
    studies = {cohort: load(given, cohort) for cohort in (*COHORTS, "aml")}
    aml, clinical = studies["aml"], pd.read_csv(given.data / AML_CLINICAL, sep="\t", index_col="PDID")
    for trial in ("AMLHD98A", "AMLSG0704"):
        outcome = aml.outcome.select(clinical.index[clinical["Study"] == trial])
        studies[trial] = join(aml.blocks, outcome)
        studies[f"{trial}, 15 covariates"] = join({**aml.blocks, "clinical": clinical[AML_COVARIATES]}, outcome)
    pairs = [("AMLHD98A", "AMLSG0704"), ("AMLSG0704", "AMLHD98A")]
    pairs += [(f"{source}, 15 covariates", f"{target}, 15 covariates") for source, target in pairs]
    pairs += [(source, target) for source in (*COHORTS, "aml") for target in (*COHORTS, "aml") if source != target]
    models, alone, table = {}, {}, {}
    for source, target in pairs:
        if source not in models:
            plan = plan_of(studies[source], BlockRidgeCox())
            model, features, outcome = plan.training(plan.everyone)
            models[source] = Model.of(model.fit(features, outcome), features, outcome)
        if target not in alone:
            alone[target] = mean_scores({"alone": plan_of(studies[target], BlockRidgeCox())}, 100, given.draws)
        started = {"with the prior": plan_of(studies[target], BlockRidgeCox(prior=models[source]))}
        table[source, target] = alone[target] | mean_scores(started, 100, given.draws)
    table = pd.DataFrame(table).T
    return table.assign(change=table["with the prior"] - table["alone"])


def false_gains(seed):
    """Age matters, and nothing else does, not even the features that have a prior."""
    random = np.random.default_rng(seed)
    size = random.choice([100, 250, 500])
    age = pd.DataFrame({"age": random.normal(size=size)})
    blocks = {
        "clinical": age,
        "drivers": pd.DataFrame((random.random((size, 20)) < 0.2) * 1)
        .rename(columns=str)
        .rename(columns={"0": "TP53"}),
        "mutations": pd.DataFrame(random.normal(size=(size, 20))).rename(columns=str).rename(columns={"0": "cna"}),
    }
    death, censoring = random.exponential(np.exp(-0.6 * age["age"])), random.exponential(0.7, size)
    outcome = pd.DataFrame({"time": np.minimum(death, censoring), "event": death < censoring})
    return cross_validate(blocks, outcome, seed=seed).gains.set_index("comparison")["verdict"] == "gain"


def null_cohorts(given):
    """The number of gains claimed in 300 cohorts that have none."""
    return pd.DataFrame(map(false_gains, range(300))).sum().to_frame("claimed")


def main():
    parts = {"whole": whole_cohorts, "others": other_models, "small": small_cohorts, "planted": planted_effects}
    parts |= {"prior": prior_models, "null": null_cohorts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data that docs/performance.md describes")
    parser.add_argument("results", type=Path, help="a folder for the results of prognosis; those there are reused")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--draws", type=int, default=10, help="of patients, for each small cohort")
    parser.add_argument("--peer-python", type=Path, help="a Python in which scikit-survival is installed")
    given = parser.parse_args()
    for name in given.parts:
        table = parts[name](given)
        if name not in ("prior", "null"):
            table["mean"] = table.mean(axis=1)
        print(parts[name].__doc__, table.round(4).to_string(), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
