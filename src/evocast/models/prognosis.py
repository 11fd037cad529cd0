"""The tables of fit-survival, for either kind of outcome: risk groups, absolute risks, shares of risk and controls."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Study
from evocast.data.ladder import DRIVERS, EVOLUTION, OTHER
from evocast.data.outcome import Outcome
from evocast.inference.characteristics import characteristics
from evocast.inference.cox import fit_each_alone
from evocast.inference.regression import regress
from evocast.inference.subgroups import subgroups_of
from evocast.models.blocks import ALL, EVOLUTIONARY, GENOMIC, Design
from evocast.models.calibration import calibration_methods, calibration_table
from evocast.models.cross_validation import CrossValidation, Plan
from evocast.models.decision_curves import decision_curves
from evocast.models.folds import make_folds
from evocast.models.patient_table import patient_table
from evocast.models.ratios import covariate_ratios, estimates, group_ratios
from evocast.models.results import Results, label_tables, permutation_p
from evocast.models.subgroup_performance import subgroup_performance
from evocast.parallel import forked_map

_BOOTSTRAPS = 400
_SCALING = ("median", "log_unit", "centre", "scale", "clip")  # how a value becomes a term: see `Preprocessing`


def prognosis_results(
    study: Study,
    validation: CrossValidation,
    weights: pd.DataFrame | None,
    permutations: int,
    threads: int = 1,
    ordered: Collection[str] = (),
) -> Results:
    """All that fit-survival writes but the table of patients. `ordered` covariates are stages or grades."""
    results, plan, outcome = Results.of(study, validation, weights), validation.plan, study.outcome
    predictions, terms = validation.predictions, validation.model.terms
    groups = risk_groups(predictions, outcome)
    ratios = group_ratios(groups, outcome, validation.overlap)
    if CLINICAL in study.blocks and len(covariates := covariate_ratios(study.blocks[CLINICAL], outcome)):
        ratios = pd.concat([ratios, covariates])
    controls = pd.DataFrame({"permutation": np.arange(permutations) + 1})
    controls["c_index"] = shuffled_outcome_scores(plan, permutations, round(validation.folds), threads)
    controls["evolution_gain"] = np.nan
    if permutations and "evolution" in plan.design.comparisons:
        observed, controls["evolution_gain"] = shuffled_evolution_gains(validation, permutations, threads)
        results.details["evolution_gain"] = observed
        results.details["evolution_permutation_p"] = permutation_p(observed, controls["evolution_gain"])
    results.tables = {
        "gains": validation.gains.round(9),
        "performance": validation.performance.round(9),
        "predictions": predictions[["patient", "feature_set", "repeat", "fold", "risk"]],
        "risk_groups": groups,
        "hazard_ratios": ratios,
        "shares": shares_of_risk(groups, outcome, plan.design, validation.overlap, plan.estimator.seed, threads),
        "permutations": controls,
        "coefficients": terms.reindex(columns=["block", "feature", "category", "coefficient", "squared", *_SCALING]),
        "characteristics": characteristics(study.blocks, outcome, ordered),
    }
    if outcome.binary:
        results.tables |= label_tables(validation)
    else:
        results.tables["metrics"] = validation.metrics.round(9)
    risks = {name: absolute_risks(validation, name) for name in (ALL, CLINICAL) if name in plan.design.feature_sets}
    at_middle_time = risks[ALL].iloc[:, risks[ALL].shape[1] // 2]
    results.tables |= {
        "calibration": calibration_table(risks[ALL], outcome, validation.overlap),
        "decision_curves": decision_curves(risks, outcome),
        "subgroup_performance": subgroup_performance(validation, subgroups_of(study.blocks, outcome), at_middle_time),
    }
    results.details["strata"] = len(np.unique(outcome.stratum))
    results.details["calibration_methods"] = calibration_methods(outcome) if len(results.tables["calibration"]) else ""
    return results


def absolute_risks(validation: CrossValidation, feature_set: str) -> pd.DataFrame:
    """Each patient's out-of-fold absolute risk, averaged over the repeats, as `calibration_table` takes it."""
    own, times = validation.predictions.query("feature_set == @feature_set"), {"probability": np.nan}
    if not validation.plan.outcome.binary:
        times = {f"risk_at_{time:g}": time for time in validation.plan.estimator.get_params()["times"]}
    return own.groupby("patient")[list(times)].mean().rename(columns=times)


def out_of_fold_patients(
    study: Study,
    validation: CrossValidation,
    everyone: Outcome,
    clinical: pd.DataFrame | None = None,
    tumours: pd.DataFrame | None = None,
    reasons: pd.Series | None = None,
) -> pd.DataFrame:
    """patients.tsv, with the out-of-fold risks of the model of all features.

    Parameters
    ----------
    study, validation
        The patients who were analysed, and their cross-validation.
    everyone, clinical, tumours
        The outcomes, covariates and tumours of all patients, whether analysed or not.
    reasons
        Why import-clinical left out each of the clinical table's other patients. If this is known, a sequenced patient
        who has neither an outcome nor a reason was not in that table.
    """
    own = validation.predictions.query("feature_set == @ALL")
    means = own.groupby("patient")[own.filter(regex="^risk($|_at_)|^probability$").columns].mean().round(6)
    groups = risk_groups(own, study.outcome).set_index("patient")
    ranks = {"percentile": (100 * groups["percentile"]).round(4), "risk_group": groups["risk_group"]}
    scores = means[["risk"]].assign(**ranks).join(means.drop(columns="risk"))

    named = pd.Index(list(study.left_out)).append([table.index for table in (clinical, tumours) if table is not None])
    why = pd.Series("no_outcome" if reasons is None else "no_clinical_data", named.unique().difference(scores.index))
    why.update(pd.Series(study.left_out, everyone.patients.intersection(why.index), object))
    return patient_table(scores, everyone, tumours, why if reasons is None else reasons.combine_first(why), clinical)


def risk_groups(predictions: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """Patients above and below the middle of their stratum. Risks are ranked within each fold, then averaged."""
    by_fold = predictions.groupby(["feature_set", "repeat", "fold"])["risk"]
    ranked = predictions.assign(percentile=(by_fold.rank() - 0.5) / by_fold.transform("size"))
    groups = ranked.groupby(["patient", "feature_set"], sort=False)["percentile"].mean().round(6).reset_index()
    groups = groups.sort_values("patient", kind="stable").join(outcome.to_frame(), on="patient")
    if "stratum" in groups:
        by_stratum = groups.groupby(["feature_set", "stratum"])["percentile"]
        groups["percentile"] = ((by_stratum.rank() - 0.5) / by_stratum.transform("size")).round(6)
    groups.insert(3, "risk_group", np.where(groups["percentile"] > 0.5, "high", "low"))
    return groups


def shares_of_risk(
    groups: pd.DataFrame, outcome: Outcome, design: Design, overlap: float, seed: int, threads: int = 1
) -> pd.DataFrame:
    """What each rung adds to the log ratio between the risk groups, as a share of that of all features.

    `unadjusted` is Tao's share, of a model of those features alone. The bootstrap intervals are widened by `overlap`.
    Shares are missing unless the model of all features shows a signal.
    """
    ladder = design.ladder | ({OTHER: ALL} if design.on(OTHER) else {})
    alone = [name for name in (CLINICAL, DRIVERS, EVOLUTIONARY, GENOMIC) if name in design.feature_sets]
    high = groups.pivot(index="patient", columns="feature_set", values="risk_group").loc[outcome.patients] == "high"
    x = high[list(ladder.values())].to_numpy(float)
    rungs = {rung: [rung] for rung in ladder} | {EVOLUTIONARY: EVOLUTION, GENOMIC: (DRIVERS, *EVOLUTION, OTHER)}
    members = pd.DataFrame({name: np.isin(list(ladder), each) for name, each in rungs.items()})
    members = members.loc[:, members.any()].astype(float)

    def log_ratios(x: np.ndarray, outcome: Outcome) -> np.ndarray:
        if outcome.binary:
            return np.array([regress(column[:, None], outcome, 0.01).coefficients[0] for column in x.T])
        return fit_each_alone(x, outcome, 0.01)

    def shares(rows: np.ndarray) -> np.ndarray:
        logs = log_ratios(x[rows], outcome.take(rows))
        return np.diff(logs, prepend=0) @ members.to_numpy() / max(logs[-1], 1e-3)

    table = pd.DataFrame(np.nan, members.columns.rename("feature_set"), ["share", "lower", "upper", "unadjusted"])
    if estimates(x[:, -1:], outcome, overlap)[0][1] > 1:
        found = shares(np.arange(len(x)))
        draws = np.random.default_rng(seed).integers(len(x), size=(_BOOTSTRAPS, len(x)))
        limits = np.percentile(list(forked_map(shares, list(draws), threads, design.cells)), [2.5, 97.5], axis=0)
        table[["share", "lower", "upper"]] = np.vstack([found, found + np.sqrt(overlap) * (limits - found)]).T
        *logs, whole = log_ratios(high[[*alone, ALL]].to_numpy(float), outcome)
        table["unadjusted"] = pd.Series(logs, alone, float) / whole
    return table.round(6).reset_index()


def shuffled_outcome_scores(plan: Plan, count: int, folds: int, threads: int = 1) -> list[float]:
    """The score of all features in one cross-validation, after each of `count` shuffles of the outcomes."""
    alone = Design(plan.design.parts, {ALL: plan.design.feature_sets[ALL]}, {})

    def score(number: int) -> float:
        order = np.random.default_rng([plan.estimator.seed, number]).choice(len(plan.outcome), len(plan.outcome), False)
        shuffled = plan.outcome.take(order)
        numbers = make_folds(pd.Series(shuffled.label if shuffled.binary else shuffled.event), folds, 1, number)
        return Plan(plan.estimator, alone, shuffled, numbers, final=False).run().scores[ALL].mean()

    return list(forked_map(score, range(count), threads, alone.cells))


def shuffled_evolution_gains(validation: CrossValidation, count: int, threads: int = 1) -> tuple[float, list[float]]:
    """Tao's control: the gain of evolution in the first repeat, and the same with its features dealt to other patients.

    The clinical covariates, the drivers and the outcome stay as they are, so they cannot pass this control.
    """
    plan, design = validation.plan, validation.plan.design
    (feature_set, baseline), scores = design.comparisons["evolution"], validation.scores.loc[1]
    parts, evolution = design.feature_sets[feature_set], design.on(*EVOLUTION)

    def gain(number: int) -> float:
        order = np.random.default_rng([plan.estimator.seed, number, 1]).permutation(len(plan.outcome))
        shuffled = {part: design.parts[part].take(order) if part in evolution else design.parts[part] for part in parts}
        own = replace(plan, design=Design(shuffled, {ALL: parts}, {}), folds=plan.folds.iloc[:, :1], final=False)
        return round(own.run().scores[ALL].mean() - scores[baseline].mean(), 9)

    observed = round(scores[feature_set].mean() - scores[baseline].mean(), 9)
    return observed, list(forked_map(gain, range(count), threads, design.cells))
