"""Ranks features by how often forward selection picks them (Tao 2021), and maps the patients on the top ones."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, ward
from scipy.spatial import KDTree
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from evocast.data.blocks import CLINICAL, DRIVERS, Study
from evocast.data.ladder import EVOLUTION
from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.inference.curves import observed_risk
from evocast.models.blocks import Design
from evocast.models.folds import assign_folds
from evocast.models.results import Results
from evocast.models.survival.stepwise import StepwiseCox, forward_selection
from evocast.parallel import forked_map

_DRAWN = 0.8
_CORRELATED, _MAPPED = 40, 15
_NEIGHBOURING_EVENTS = 10


def ranking_results(
    study: Study, bootstraps: int, inner_folds: int, by_class: bool, seed: int, threads: int = 1
) -> Results:
    """All the tables of rank-features. Features are scaled on all patients, so they describe, and do not validate."""
    study.require_enough()
    design, outcome = Design.of(study.blocks), study.outcome
    features = StepwiseCox(inner_folds=inner_folds).prepare(design.parts)
    if not features.values.size:
        raise InputError("There is nothing to rank, because no feature varies in at least five patients.")
    x, terms = features.values, features.terms()
    terms["feature"] += (": " + terms["category"].dropna().astype(str)).reindex(terms.index, fill_value="")
    rungs = np.repeat(
        [design.rungs[group.part] for group in features.groups], [len(each.names) for each in features.groups]
    )

    def ranked(values: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        table = selection_frequencies(values[:, columns], outcome, bootstraps, inner_folds, seed, threads)
        table = table.set_axis(terms.index[columns]).join(terms)[["feature", "frequency", "block", "coefficient"]]
        return table.sort_values("frequency", ascending=False, kind="stable").round(6)

    table, evolutionary = ranked(x, np.ones(len(terms), bool)), np.isin(rungs, EVOLUTION)
    results = Results({"importance": table}, {"patients": study.counts})
    if by_class:
        shuffled = np.random.default_rng(seed).permutation(x)
        classes = {CLINICAL: (x, rungs == CLINICAL), DRIVERS: (x, rungs == DRIVERS), "evolutionary": (x, evolutionary)}
        classes["evolutionary, shuffled"] = (shuffled, evolutionary)
        if rankings := {name: ranked(*each) for name, each in classes.items() if each[1].any()}:
            results.tables["class_importance"] = pd.concat(rankings, names=["class"]).reset_index("class")

    names = table["feature"].mask(
        table["feature"].duplicated(keep=False), table["feature"] + " (" + table["block"] + ")"
    )
    top = pd.DataFrame(x[:, table.index], outcome.patients, names)
    correlations = clustered_correlations(top.iloc[:, :_CORRELATED]).round(4)
    mapped = top.loc[:, evolutionary[table.index]] if evolutionary.sum() > 1 else top
    places, time = patient_map(mapped.iloc[:, :_MAPPED], seed).round(3), float(np.median(outcome.time[outcome.event]))
    survival = neighbours_survival(places.to_numpy(), outcome, time).round(4)
    results.tables["correlations"] = correlations.rename_axis("correlation_of").reset_index()
    results.tables["tsne"] = places.join(outcome.to_frame()).assign(survival=survival).reset_index()
    results.details = {
        "map_time": time,
        "mapped": list(mapped.columns[:_MAPPED]),
        "map_of_evolution": bool(evolutionary.sum() > 1),
    }
    return results


def neighbours_survival(places: np.ndarray, outcome: Outcome, time: float) -> np.ndarray:
    """One less the observed risk at a time, among enough of each patient's nearest neighbours to hold ten events."""
    count = int(np.clip(_NEIGHBOURING_EVENTS * len(outcome) / outcome.events, 2, len(outcome) / 2))
    return 1 - np.array([observed_risk(outcome.take(rows), time)[0] for rows in KDTree(places).query(places, count)[1]])


def selection_frequencies(
    x: np.ndarray, outcome: Outcome, bootstraps: int, inner_folds: int, seed: int, threads: int = 1
) -> pd.DataFrame:
    """One row per column of `x`: the share of all bootstraps that selected it, and its mean coefficient in those."""

    def select(number: int) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng([seed, number])
        features = random.permutation(x.shape[1])[: max(round(_DRAWN * x.shape[1]), 1)]
        rows, folds = draw_patients(outcome.event, inner_folds, random)
        drawn = x[np.ix_(rows, features)]
        chosen, coefficients = forward_selection(drawn, outcome.take(rows), folds, np.arange(len(features)))
        return features[chosen], coefficients

    selected, sums = np.zeros((2, x.shape[1]))
    for features, coefficients in forked_map(select, range(bootstraps), threads, x.size):
        selected[features] += 1
        sums[features] += coefficients
    return pd.DataFrame(
        {"frequency": selected / bootstraps, "coefficient": sums / np.where(selected, selected, np.nan)}
    )


def draw_patients(event: np.ndarray, folds: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows drawn with replacement, and their folds. Copies of a patient share a fold, or they would test themselves."""
    rows = random.integers(len(event), size=round(_DRAWN * len(event)))
    distinct, copy_of = np.unique(rows, return_inverse=True)
    return rows, assign_folds(event[distinct], folds or len(distinct), random)[copy_of]


def clustered_correlations(features: pd.DataFrame) -> pd.DataFrame:
    """Pearson's, in the order of Ward's clustering of the rows."""
    correlations = features.corr()
    order = leaves_list(ward(correlations)) if len(correlations) > 2 else np.arange(len(correlations))
    return correlations.iloc[order, order]


def patient_map(features: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Two t-SNE coordinates."""
    embedding = TSNE(perplexity=min(30, (len(features) - 1) / 3), init="random", max_iter=500, random_state=seed)
    with threadpool_limits(1):  # its sums depend on the number of threads
        return pd.DataFrame(embedding.fit_transform(features.to_numpy()), features.index, ["tsne_1", "tsne_2"])
