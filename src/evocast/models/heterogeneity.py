"""The prognostic value of measures of heterogeneity: a test of association, and the survival SVMs of Abécassis 2019."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from evocast.data.blocks import CLINICAL, DRIVERS
from evocast.data.ladder import BURDEN, CLONAL_STRUCTURE, TECHNICAL, TECHNICAL_COVARIATES
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.inference.markers import test_markers
from evocast.models.blocks import ALL, CHANCE, Design, Part
from evocast.models.cross_validation import CrossValidation, Plan
from evocast.models.preprocessing import Encoded
from evocast.models.survival.svm import SurvivalSVM
from evocast.multiple_testing import LEVEL, q_values

_GAINS = [
    *("feature_set", "baseline", "c_index", "baseline_c_index", "gain", "lower", "upper", "p", "q", "verdict"),
    *("patients", "measured", "events", "smallest_visible_gain", "useful_gain"),
]
_FORMS = ["feature_set", "form", "c_index", "linear_c_index", "gain", "lower", "upper"]


class PrognosticValue(NamedTuple):
    """The tables of `prognostic_value`. Without an outcome they are empty."""

    prognosis: pd.DataFrame = pd.DataFrame(columns=_GAINS)  # each set's gain over each baseline
    forms: pd.DataFrame = pd.DataFrame(columns=[*_FORMS, "p", "q"])  # other forms of a set's model, beside the linear
    association: pd.DataFrame = pd.DataFrame(columns=["question", "verdict", "p"])  # the joint test of all the measures
    ratios: pd.DataFrame = pd.DataFrame(columns=["feature", "ratio", "p", "q"])  # each measure's hazard ratio


def prognostic_value(
    sets: Mapping[str, pd.DataFrame],
    known: Mapping[str, pd.DataFrame],
    confounders: pd.DataFrame,
    outcome: Outcome,
    folds: pd.DataFrame,
    seed: int = 1,
    threads: int = 1,
    allow_follow_up: Collection[str] = (),
) -> PrognosticValue:
    """Test whether measures of heterogeneity are associated with the outcome, and what they add to its prediction.

    Parameters
    ----------
    sets
        Tables of measures by patient. Those without an @ in their name are of the main input, and form the set `all`.
    known
        The blocks `clinical` and `drivers`, where there are any.
    confounders
        By patient. Purity, depth and regions are technical; mutation_count and genome_altered are burden.
    outcome, folds, seed, threads
        Every model is fitted on the same folds.
    allow_follow_up
        As in `test_markers`.

    Returns
    -------
    PrognosticValue
        The test, and the gain of `all`, are adjusted for every earlier rung of the ladder. Each set is also compared
        with chance and with the clinical covariates, as in the paper; those gains must survive Benjamini and
        Hochberg's correction.
    """
    if taken := sets.keys() & {ALL, CHANCE, CLINICAL, TECHNICAL, DRIVERS, BURDEN}:
        raise InputError(f"A set of measures cannot be named {examples(taken)}, which is taken. Rename it.")
    sets = {name: table.reindex(outcome.patients) for name, table in sets.items()}
    main = [name for name in sets if "@" not in name] or list(sets)
    earlier = _earlier_rungs(known, confounders, outcome.patients)

    forms = {(name, "squared"): sets[name].join((sets[name] ** 2).add_suffix(" squared")) for name in main}
    forms |= {(name, "clones only"): sets[name][["clones"]] for name in main if "clones" in sets[name]}
    design = _design(sets, main, earlier, forms)
    validation = Plan(SurvivalSVM(seed=seed), design, outcome, folds, final=False).run(threads=threads)
    means = validation.scores.dropna().mean()

    gains = validation.gains.assign(patients=len(outcome))
    gains["c_index"], gains["baseline_c_index"] = gains["feature_set"].map(means), gains["baseline"].map(means)
    gains["feature_set"] = [
        name.removeprefix(f"{before}+") for name, before in gains[["feature_set", "baseline"]].values
    ]
    gains["p"] = _p_values(gains, validation)
    gains["q"] = gains[gains["feature_set"] != ALL].groupby("baseline")["p"].transform(q_values)
    gains.loc[(gains["verdict"] == "gain") & (gains["q"] > LEVEL), "verdict"] = "inconclusive"

    rows = [
        (name, form, means[f"{name}: {form}"], means[name], *validation.gain(f"{name}: {form}", name))
        for name, form in forms
    ]
    compared = pd.DataFrame(rows, columns=_FORMS)
    compared["p"] = _p_values(compared, validation)
    compared["q"] = compared.groupby("form")["p"].transform(q_values)
    tests = association({name: sets[name] for name in main}, known, confounders, outcome, allow_follow_up)
    return PrognosticValue(gains[_GAINS], compared, *tests)


def association(
    sets: Mapping[str, pd.DataFrame],
    known: Mapping[str, pd.DataFrame],
    confounders: pd.DataFrame,
    outcome: Outcome,
    allow_follow_up: Collection[str] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The joint test of all the measures as markers of clonal structure, and each one's hazard ratio."""
    measures = pd.concat([table.add_prefix(f"{name}/") for name, table in sets.items()], axis=1)
    blocks = _earlier_rungs(known, confounders, outcome.patients) | {CLONAL_STRUCTURE: measures}
    tests = test_markers(blocks, outcome, allow_follow_up=allow_follow_up)
    answers, markers = (each[each["question"] == CLONAL_STRUCTURE] for each in (tests.answers, tests.markers))
    return answers, markers


def _earlier_rungs(
    known: Mapping[str, pd.DataFrame], confounders: pd.DataFrame, patients: pd.Index
) -> dict[str, pd.DataFrame]:
    """The blocks that heterogeneity is adjusted for, without the columns that are the same for everyone."""
    burden = confounders.filter(["genome_altered"])
    if "mutation_count" in confounders:
        burden = burden.assign(mutation_burden=np.log10(1 + confounders["mutation_count"]))
    blocks = {
        CLINICAL: known.get(CLINICAL),
        TECHNICAL: confounders.filter(TECHNICAL_COVARIATES),
        DRIVERS: known.get(DRIVERS),
        BURDEN: burden,
    }
    tables = {name: table.reindex(patients) for name, table in blocks.items() if table is not None}
    return {name: table.loc[:, varies] for name, table in tables.items() if (varies := table.nunique() > 1).any()}


def _design(
    sets: Mapping[str, pd.DataFrame],
    main: list[str],
    earlier: Mapping[str, pd.DataFrame],
    forms: Mapping[tuple[str, str], pd.DataFrame],
) -> Design:
    tables = {Part(name, "measures"): table for name, table in sets.items()}
    tables |= {Part(name, ""): table for name, table in earlier.items()}
    tables |= {Part(*key): table for key, table in forms.items()}
    alone = {ALL: tuple(Part(name, "measures") for name in main)} | {name: (Part(name, "measures"),) for name in sets}
    feature_sets = alone | {f"{name}: {form}": (Part(name, form),) for name, form in forms}
    comparisons = {name: (name, CHANCE) for name in alone}
    baselines: dict[tuple[str, ...], list[str]] = {(CLINICAL,): list(alone)} if CLINICAL in earlier else {}
    if earlier:
        baselines.setdefault(tuple(earlier), [ALL])
    for blocks, names in baselines.items():
        before = "+".join(blocks)
        feature_sets[before] = tuple(Part(block, "") for block in blocks)
        for name in names:
            feature_sets[f"{before}+{name}"] = feature_sets[before] + alone[name]
            comparisons[f"{before}+{name}"] = (f"{before}+{name}", before)
    rungs = {part: part.block if part.block in earlier else CLONAL_STRUCTURE for part in tables}
    return Design({part: Encoded.from_frame(table) for part, table in tables.items()}, feature_sets, comparisons, rungs)


def _p_values(table: pd.DataFrame, validation: CrossValidation) -> np.ndarray:
    """The two-sided p-values that correspond to the confidence intervals of the gains."""
    freedom = len(validation.scores.dropna()) - 1
    error = (table["upper"] - table["gain"]) / stdtrit(freedom, 0.975)
    return np.nan_to_num(2 * stdtr(freedom, -(table["gain"] / error).abs()), nan=1)
