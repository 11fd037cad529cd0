"""Clusters a cohort by every method, and gathers the measures and confounders of Abécassis 2019."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.clones.clusterings import COLUMNS, measures
from evocast.clones.cohort import cluster_clones
from evocast.clones.methods import METHODS
from evocast.columns import map_distinct
from evocast.copy_number.features import copy_number_features, tumour_segments
from evocast.data.cohort import Cohort
from evocast.data.trees import NO_CLONE, TAIL
from evocast.errors import InputError, examples
from evocast.genome import DEFAULT_BUILD
from evocast.heterogeneity.consensus import consensus
from evocast.heterogeneity.features import math_scores


class Benchmark(NamedTuple):
    """The results of every clustering method on one cohort."""

    clusterings: pd.DataFrame  # one row per clustering, mutation and sample
    features: pd.DataFrame  # by patient, with columns named CLUSTERING/MEASURE
    confounders: pd.DataFrame  # by patient
    counts: pd.DataFrame  # the patients with each number of clones, by clustering
    failures: pd.DataFrame  # one row per clustering and patient for whom it gives no measures, with the reason
    run_times: pd.DataFrame  # by clustering. Unlike the other tables, it differs from run to run.


def benchmark_methods(
    cohort: Cohort,
    methods: Sequence[str] = tuple(METHODS),
    *,
    other_calls: Cohort | None = None,
    other_copy_number: Cohort | None = None,
    imported: Mapping[str, pd.DataFrame] | None = None,
    progress: Callable[[str], None] = lambda name: None,
    **settings: Any,
) -> Benchmark:
    """Cluster the cohort by each method and by their consensus, and measure the heterogeneity that each finds.

    Parameters
    ----------
    cohort, methods
        The tumours, and the names of the methods of `cluster_clones`.
    other_calls, other_copy_number
        The same tumours from another caller. Their clusterings are named METHOD@calls and METHOD@copy-number.
    imported
        Other programs' clusterings, by name.
    progress
        Called with the name of each clustering as it starts.
    settings
        Passed to `cluster_clones`.

    Returns
    -------
    Benchmark
        The clusterings, their measures, the confounders, the counts of clones, and each method's failures and time.
    """
    if set(methods) - METHODS.keys() or not methods:
        raise InputError(f"--methods has {examples(methods)}; the methods are {examples(METHODS, 9)}.")
    if not (cohort.calls["alt_count"] + cohort.calls["ref_count"] > 0).any():
        raise InputError("The methods need reads, and no mutation has read counts (t_ref_count and t_alt_count).")
    clusterings: dict[str, pd.DataFrame] = {}
    math, failures, run_times = {}, [], []
    for suffix, own in {"": cohort, "@calls": other_calls, "@copy-number": other_copy_number}.items():
        if own is None:
            continue
        found = {}
        for method in dict.fromkeys(methods):
            progress(method + suffix)
            start = time.perf_counter()
            clones = cluster_clones(own, method, **settings)
            run_times.append((method + suffix, len(clones.patients), len(own.calls), time.perf_counter() - start))
            found[method + suffix] = clones.assignments[COLUMNS].assign(
                clone=map_distinct(_name, clones.assignments["clone"])
            )
            failures.append(clones.patients.assign(clustering=method + suffix))
        if len(found) > 1 and any(map(len, found.values())):
            found["consensus" + suffix] = consensus(list(found.values()))
        clusterings |= found
        if own is not other_copy_number:
            math["math" + suffix] = math_scores(own.calls).to_frame()
    for name, clustering in (imported or {}).items():
        if name in clusterings or name in math:
            raise InputError(f"The name {name!r} is already in use for a clustering. Choose another name.")
        clusterings[name] = clustering[clustering["patient"].isin(cohort.patients)]
        absent = ~cohort.patients.isin(clustering["patient"])
        status = np.where(absent, "not_in_the_results", "ok")
        failures.append(pd.DataFrame({"clustering": name, "patient": cohort.patients, "status": status}))

    measured = {name: measures(each) for name, each in clusterings.items()}
    rows = [each[COLUMNS].astype({"clone": str}).assign(clustering=name) for name, each in clusterings.items()]
    features = pd.concat([each.add_prefix(f"{name}/") for name, each in (measured | math).items()], axis=1)
    counts = pd.concat({name: each["clones"].value_counts().sort_index() for name, each in measured.items()})
    confounders, failed = _confounders(cohort).round(4), pd.concat(failures)[["clustering", "patient", "status"]]
    keys = zip(failed["clustering"], failed["patient"], strict=True)
    failed = failed[[patient not in measured[name].index for name, patient in keys]].replace(
        {"status": {"ok": "no_snvs"}}
    )
    return Benchmark(
        pd.concat(rows, ignore_index=True)[["clustering", *COLUMNS]],
        features.reindex(cohort.patients).round(6),
        confounders,
        counts.rename_axis(["clustering", "clones"]).reset_index(name="patients"),
        failed.join(confounders[["mutation_count", "purity", "depth"]], on="patient"),
        pd.DataFrame(run_times, columns=["clustering", "patients", "mutations", "seconds"]).round(2),
    )


def _name(clone: int) -> str:
    return TAIL if clone == NO_CLONE else str(clone)


def _confounders(cohort: Cohort) -> pd.DataFrame:
    """Each patient's purity, mutation count, depth, fraction of genome altered and number of regions.

    The purity is the given one, because an estimate from the same reads would correlate with the clones for that reason
    alone.
    """
    table = cohort.by_patient(cohort.samples.set_index("sample")[["purity"]]).reindex(cohort.patients)
    table["mutation_count"] = cohort.pooled.groupby("patient").size().reindex(table.index, fill_value=0)
    table["depth"] = cohort.calls.groupby("patient")["depth"].median()
    if len(segments := tumour_segments(cohort.segments, cohort.samples.set_index("sample"))):
        table["genome_altered"] = cohort.by_patient(copy_number_features(segments, DEFAULT_BUILD))["genome_altered"]
    return table.assign(regions=cohort.samples.groupby("patient").size())
