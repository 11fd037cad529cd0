"""The order of drivers across a cohort: which come early and late, and which pairs recur in one order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from evocast.clones.cohort import cluster_clones
from evocast.data.clones import CohortClones
from evocast.data.cohort import Cohort
from evocast.errors import InputError
from evocast.multiple_testing import LEVEL, q_values
from evocast.mutations.classes import COPY_NUMBER
from evocast.trees.drivers import COPY_NUMBER_LABELS
from evocast.trees.precedence import CLONAL, UNKNOWN, patient_orders

WILD_TYPE = "none"
_PRIOR_SD = 2.0  # of a timing: it keeps that of a driver which always comes first finite
_FEWEST_COMPARED = 3  # patients, for a timing
_FEWEST_ORDERED = 6  # patients, for a test of a pair: five in one order have a p of 0.06
_RAREST_FEATURE = 0.01  # of the patients
_COMMONEST = 30  # genes in the table of clonality
_ASSUMED_DEPTH = 100  # for VAFs that come without one
_PREFIX = "order:"
_ESTIMATES = ["timing", "model_error", "clustered_error"]


@dataclass(frozen=True)
class DriverOrder:
    """The result of `order_drivers`.

    Attributes
    ----------
    order
        One row per driver, from early to late. `timing` is the log odds that it comes after the average driver.
    pairs
        One row per pair of drivers that some patient has in a known order.
    drivers
        One row per patient and driver, with its CCF and clonality.
    orders
        One row per patient and pair of their drivers, with the support for its order.
    clonality
        Patients by the commonest drivers. Missing where the gene was not sequenced.
    features
        By patient, the support for each order, as `order:FIRST>SECOND`. A value rests on that patient's data alone.
    """

    order: pd.DataFrame
    pairs: pd.DataFrame
    drivers: pd.DataFrame
    orders: pd.DataFrame
    clonality: pd.DataFrame
    features: pd.DataFrame


def order_drivers(
    cohort: Cohort | None = None,
    clones: CohortClones | None = None,
    trees: Mapping[str, nx.DiGraph] | None = None,
    *,
    drivers: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    threads: int = 1,
) -> DriverOrder:
    """Find which drivers come early and late in a cohort, from its trees, its mutations' frequencies, or both.

    Parameters
    ----------
    cohort, clones
        The calls, and the result of `cluster_clones`, which is run if it is not given or is empty.
    trees
        By patient, as from `build_trees`. Graphs of your own need node 0 as the root, and `drivers` on the others.
    drivers
        The genes to order among the calls. By default, the calls that are marked as drivers, or else a built-in list.
    features
        The names of the features to give. By default, the orders that at least 1% of the patients have.
    threads
        The number of cores to use. It does not change the result.

    Returns
    -------
    DriverOrder
        The timing of each driver, the test of each pair, and each patient's drivers and orders.
    """
    if cohort is None and trees is None:
        raise InputError("Give the --trees of clone-tree, or --mutations with their VAFs, or both.")
    if cohort is not None and (clones is None or clones.assignments.empty):
        clones = cluster_clones(_with_reads(cohort), threads=threads)
    trees = dict(trees or {})
    found, orders = patient_orders(cohort, clones and clones.assignments, trees, drivers)
    found = found.sort_values(["patient", "gene"], ignore_index=True).round(4)
    patients = pd.Index(sorted(trees), object, name="patient") if cohort is None else cohort.patients

    if features is None:
        counts = (_PREFIX + orders["first"] + ">" + orders["second"]).value_counts()
        features = sorted(counts.index[counts >= _RAREST_FEATURE * len(patients)])
    named = [name.removeprefix(_PREFIX).split(">", 1) for name in features]
    commonest = found["gene"].value_counts().sort_index().nlargest(_COMMONEST).index
    genes = commonest.union(sorted({gene for pair in named for gene in pair}))
    states = found[found["gene"].isin(genes)].pivot(index="patient", columns="gene", values="clonality")
    states = states.reindex(index=patients, columns=genes).astype(object)
    states = states.mask(states.isna() & _looked_for(genes, patients, cohort, trees), WILD_TYPE)
    return DriverOrder(
        timings(found, orders),
        recurrent_pairs(found, orders),
        found,
        orders,
        states[commonest],
        _features(orders, named, states),
    )


def timings(found: pd.DataFrame, orders: pd.DataFrame) -> pd.DataFrame:
    """A Bradley-Terry model of the `orders`, with 95% intervals, for the drivers that were `found`."""
    table = found.groupby("gene").size().to_frame("patients")
    table["clonal"] = found["clonality"].eq(CLONAL).groupby(found["gene"]).sum()
    sides = orders.melt("patient", ["first", "second"], "side", "gene")
    table["compared"] = sides.groupby("gene")["patient"].nunique().reindex(table.index, fill_value=0)
    table[_ESTIMATES] = np.nan
    if len(orders):
        genes = table.index[table["compared"] > 0]
        # A patient's orders are correlated, so those of drivers that are compared with many others are down-weighted.
        comparisons = sides.groupby(["patient", "gene"])["gene"].transform("size").to_numpy().reshape(2, -1)
        weights = orders["support"] * 2 / (1 + comparisons.min(axis=0))
        table.loc[genes, _ESTIMATES] = _bradley_terry(orders, weights.to_numpy(float), genes)
    table.loc[table["compared"] < _FEWEST_COMPARED, _ESTIMATES] = np.nan
    # A patient's pairs are not independent, which the clustered error allows for. With few patients it is itself too
    # small, so it gets Student's distribution, and the model's own error is a floor.
    timing, freedom = table["timing"], (table["compared"] - 1).clip(lower=1)
    errors = table["model_error"], table["clustered_error"] * np.sqrt(1 + 1 / freedom)
    half = np.maximum(stats.norm.ppf(0.975) * errors[0], stats.t.ppf(0.975, freedom) * errors[1])
    tails = np.maximum(stats.norm.sf(timing.abs() / errors[0]), stats.t.sf(timing.abs() / errors[1], freedom))
    p = pd.Series(2 * tails, table.index)
    table = table.assign(lower=timing - half, upper=timing + half, p=p, q=q_values(p))
    cases = [timing.isna(), table["q"] > LEVEL, timing < 0]
    table["verdict"] = np.select(cases, ["not assessed", "no evidence", "early"], "late")
    table = table.round(dict.fromkeys(["timing", "lower", "upper"], 4)).sort_values("timing", kind="stable")
    return table[["patients", "timing", "lower", "upper", "clonal", "compared", "p", "q", "verdict"]].reset_index()


def _bradley_terry(orders: pd.DataFrame, weights: np.ndarray, genes: pd.Index) -> np.ndarray:
    """Fit each gene's `_ESTIMATES`. The log odds of an order are the second driver's timing minus the first's."""
    design = _indicators(genes.get_indexer(orders["second"]), len(genes))
    design -= _indicators(genes.get_indexer(orders["first"]), len(genes))
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-9)
    # Each order is also entered in reverse, since a classifier needs both outcomes. The weights carry the prior's
    # variance, as the versions of scikit-learn disagree on the name of the penalty.
    scaled = np.tile(weights / 2, 2) * _PRIOR_SD**2
    model.fit(sparse.vstack([design, -design]), np.repeat([1, 0], len(orders)), scaled)
    timing = model.coef_[0]
    reverse = expit(-(design @ timing))
    information = (design.T @ sparse.diags_array(weights * reverse * (1 - reverse)) @ design).toarray()
    covariance = np.linalg.inv(information + np.eye(len(genes)) / _PRIOR_SD**2)
    shares = abs(design).T @ weights / (2 * weights.sum())
    centring = np.eye(len(genes)) - shares
    codes, patients = pd.factorize(orders["patient"])
    scores = _indicators(codes, len(patients)).T @ sparse.diags_array(weights * reverse) @ design
    sandwich = covariance @ (scores.T @ scores).toarray() @ covariance
    errors = (np.sqrt(np.diag(centring @ each @ centring.T).clip(1e-12)) for each in (covariance, sandwich))
    return np.column_stack([centring @ timing, *errors])


def _indicators(codes: np.ndarray, columns: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)), (len(codes), columns))


def recurrent_pairs(found: pd.DataFrame, orders: pd.DataFrame) -> pd.DataFrame:
    """For each pair, an exact test of whether its two orders are equally common, among the patients who show one."""
    counts = orders[orders["support"] > 0.5].groupby(["first", "second"]).size()
    table = counts.reset_index(name="first_earlier")
    table["second_earlier"] = counts.swaplevel().reindex(counts.index, fill_value=0).to_numpy(int)
    lead = table["first_earlier"] - table["second_earlier"]
    table = table[(lead > 0) | ((lead == 0) & (table["first"] < table["second"]))].copy()
    carriers = found.groupby("gene")["patient"].agg(set)
    both = [len(carriers[first] & carriers[second]) for first, second in table[["first", "second"]].to_numpy()]
    table.insert(2, "patients", np.array(both, int))
    earlier, later = table["first_earlier"], table["second_earlier"]
    table["share"] = earlier / (earlier + later)
    table["lower"] = stats.beta.ppf(0.025, earlier, later + 1)  # Clopper and Pearson's interval
    table["upper"] = np.where(later > 0, stats.beta.ppf(0.975, earlier + 1, later), 1)
    table["p"] = np.minimum(2 * stats.binom.cdf(later, earlier + later, 0.5), 1)
    table["q"] = q_values(table["p"].where(earlier + later >= _FEWEST_ORDERED))
    table["recurrent"] = table["q"] <= LEVEL
    table = table.round(dict.fromkeys(["share", "lower", "upper"], 4))
    return table.sort_values(["p", "first", "second"], ignore_index=True)


def _with_reads(cohort: Cohort) -> Cohort:
    calls = cohort.calls
    bare = calls["alt_count"].isna() & calls["vaf"].notna() & calls["ccf"].isna()
    alt = (calls["vaf"][bare] * _ASSUMED_DEPTH).round()
    return replace(cohort, calls=calls.fillna({"alt_count": alt, "ref_count": _ASSUMED_DEPTH - alt}))


def _looked_for(
    genes: pd.Index, patients: pd.Index, cohort: Cohort | None, trees: Mapping[str, nx.DiGraph]
) -> pd.DataFrame:
    """Patients by drivers: true where not finding the driver means that the patient lacks it."""
    from_segments = np.array([gene.endswith(COPY_NUMBER_LABELS) for gene in genes], bool)
    if cohort is None:
        resolved = patients.isin([name for name, tree in trees.items() if tree.graph.get("status", "ok") == "ok"])
        known = np.repeat(resolved[:, None], len(genes), axis=1)
    else:
        known = cohort.covered([gene.partition(" ")[0] for gene in genes]).to_numpy(bool)
        known = known & patients.isin(cohort.annotated)[:, None]
        from_segments &= not cohort.calls["variant_class"].isin(COPY_NUMBER).any()
    if from_segments.any():
        placed = [name for name, tree in trees.items() if any(pd.notna(count) for _, count in tree.nodes("cna"))]
        if placed:  # otherwise the labels are their authors'
            known[np.ix_(~patients.isin(placed), from_segments)] = False
    return pd.DataFrame(known, patients, genes)


def _features(orders: pd.DataFrame, named: list[list[str]], states: pd.DataFrame) -> pd.DataFrame:
    """Each patient's support for each named order.

    It is 0 for a patient who lacks either driver, or has both in no known order. Otherwise it is missing if a driver
    was not assayed or has no known clonality.
    """
    absent, measured = states.eq(WILD_TYPE), states.notna() & states.ne(UNKNOWN)
    rows = orders.groupby(["first", "second"]).indices
    places, support = states.index.get_indexer(orders["patient"]), orders["support"].to_numpy().round(3)
    columns = {}
    for first, second in named:
        values = np.where(absent[first] | absent[second] | (measured[first] & measured[second]), 0.0, np.nan)
        own = rows.get((first, second), [])
        values[places[own]] = support[own]
        columns[f"{_PREFIX}{first}>{second}"] = values
    return pd.DataFrame(columns, states.index)
