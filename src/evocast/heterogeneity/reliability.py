"""How far a patient's clones can be trusted: what could be detected, bootstrap intervals, and a verdict."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evocast.clones.clusterings import FEWEST_SNVS
from evocast.clones.cohort import cluster_clones
from evocast.clones.doubling import with_baseline
from evocast.clones.joint import find_scales, fitted_rows, log_likelihoods, peak_points
from evocast.clones.joint_mixture import clone_probabilities, fit_joint
from evocast.clones.likelihood import GRID
from evocast.clones.mixture import TAIL, clone_likelihoods, fit_mixture
from evocast.clones.patients import reads_by_patient
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.tumour import fit_tumour
from evocast.data.clones import CohortClones
from evocast.data.cohort import Cohort
from evocast.heterogeneity.power import corrected_measures
from evocast.parallel import forked_map

MEASURES = ("clones", "subclonal_share", "shannon_index")
CORRECTED = ("corrected_clones", "corrected_subclonal_share")
_COLUMNS = [f"{name}{end}" for name in MEASURES for end in ("", "_lower", "_upper")]
_CLONE_COLUMNS = ["patient", "clone", "sample", "ccf", "ccf_lower", "ccf_upper", "support"]
_SAME_CLONE = 0.15  # the furthest, in CCF, that a bootstrap's clone may lie from the one that it supports

Refit = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # from rows: CCFs by clone and sample, and clone sizes


def assess_cohort(
    cohort: Cohort,
    settings: ClusterSettings,
    bootstraps: int = 100,
    seed: int = 1,
    threads: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables: one with a row per patient, and one with a row per clone and sample."""
    # Stated CCFs and clusters cannot be resampled, so the clones are those of the reads.
    cohort = replace(cohort, calls=cohort.calls.assign(ccf=np.nan, ccf_lower=np.nan, ccf_upper=np.nan, cluster=None))
    found, reads = cluster_clones(cohort, **vars(settings), threads=threads), reads_by_patient(cohort)
    mixtures = found.patients.query("status == 'ok' and fitted >= @settings.min_mutations")["patient"]
    resolved = found.clones[found.clones["patient"].isin(mixtures)]
    clones_of = dict(iter(resolved.groupby("patient")))

    def assess(patient: str) -> tuple[dict[str, Any], pd.DataFrame]:
        random = np.random.default_rng([seed, zlib.crc32(patient.encode())])
        own, clones = [with_baseline(each, settings) for each in reads.samples(patient)], clones_of[patient]
        purities = clones["purity"].to_numpy()[: len(own)]
        corrected = [corrected_measures(*each, settings, random) for each in zip(own, purities, strict=True)]
        row, intervals = _bootstrap(own, clones["ccf"].to_numpy().reshape(-1, len(own)), settings, bootstraps, random)
        return {"patient": patient, **row, **pd.DataFrame(corrected).mean()}, clones.assign(**intervals)

    results = list(forked_map(assess, list(clones_of), threads, reads.table.size))
    table = pd.DataFrame([row for row, _ in results], columns=["patient", "same_count", *_COLUMNS, *CORRECTED])
    clones = pd.concat([each for _, each in results]) if results else pd.DataFrame(columns=_CLONE_COLUMNS)
    return _with_verdicts(found, table), clones[_CLONE_COLUMNS]


def _bootstrap(
    samples: Sequence[Sample], ccf: np.ndarray, settings: ClusterSettings, count: int, random: np.random.Generator
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """Resample the mutations with replacement, and refit the whole mixture, including its number of clones."""
    refit, size = _refitter(samples, settings)
    fits = [refit(np.sort(random.integers(size, size=size))) for _ in range(count)]
    estimate, drawn = _measures(*refit(np.arange(size))), np.array([_measures(*fit) for fit in fits])
    lower, upper = np.quantile(drawn, [0.025, 0.975], axis=0, method="inverted_cdf")
    row = dict(zip(_COLUMNS, np.array([estimate, lower, upper]).T.ravel(), strict=True))

    nearest, supports = np.empty((count, *ccf.shape)), np.empty((count, len(ccf)))
    for number, (places, _) in enumerate(fits):
        distances = np.nanmax(np.abs(ccf[:, None] - places), axis=2)
        best = distances.argmin(axis=1)
        nearest[number] = places[best]
        supports[number] = (distances.min(axis=1) <= _SAME_CLONE) & (
            distances[:, best].argmin(axis=0) == range(len(ccf))
        )
    low, high = np.where(np.isnan(ccf), np.nan, np.quantile(nearest, [0.025, 0.975], axis=0))
    intervals = {"ccf_lower": low.ravel(), "ccf_upper": high.ravel()}
    intervals["support"] = np.repeat(supports.mean(axis=0), ccf.shape[1])
    return {"same_count": (drawn[:, 0] == estimate[0]).mean(), **row}, intervals


def _refitter(samples: Sequence[Sample], settings: ClusterSettings) -> tuple[Refit, int]:
    """A function that refits the mixture to some rows, and the number of rows.

    The likelihoods are computed once, at the purity that cluster-clones uses.
    """
    if len(samples) == 1:
        grids = fit_tumour(samples[0], settings)[0].grids

        def refit(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            single, early = (grid.take(rows, 1) for grid in grids)
            mixture = fit_mixture(single, early, settings.most_clones(), math.log(len(rows)))
            ccf = GRID[mixture.points[mixture.points != TAIL], None]
            clone = clone_likelihoods(single, early, mixture).argmax(axis=0)
            return ccf / ccf[0], np.bincount(clone, minlength=len(ccf))

        return refit, grids[0].shape[1]
    scales = find_scales(samples, settings)
    likelihoods = log_likelihoods(samples, scales, fitted_rows(samples), settings.precision)

    def refit_jointly(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        drawn = likelihoods.take(rows, 2)
        mixture = fit_joint(drawn, peak_points(scales), settings.most_clones(len(samples)))
        clone = clone_probabilities(drawn, mixture).argmax(axis=0)
        return mixture.points / mixture.points[0], np.bincount(clone, minlength=len(mixture.points))

    return refit_jointly, likelihoods.shape[2]


def _measures(ccf: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """The `MEASURES` of one fit. A last, extra size is the neutral tail, which is subclonal but is not a clone."""
    own = sizes[: len(ccf)]
    counted = own[own >= (FEWEST_SNVS if own.max() >= FEWEST_SNVS else 1)]
    shares = counted / counted.sum() if len(counted) else np.ones(1)
    return len(shares), 1 - sizes[0] / sizes.sum(), float(abs(shares @ np.log(shares)))


def _with_verdicts(found: CohortClones, measured: pd.DataFrame) -> pd.DataFrame:
    about = [
        "patient",
        "status",
        "samples",
        "fitted",
        "purity",
        "purity_source",
        "copy_number_source",
        "detectable_ccf",
    ]
    table = found.patients[about].merge(measured.astype({"patient": object}), "left")
    patient, assignments = table["patient"], found.assignments
    grave = {
        "too few mutations with read counts": table["same_count"].isna(),
        "clones in half of the cancer cells can be missed": table["detectable_ccf"] > 0.5,
        "most bootstraps find a different number of clones": table["same_count"] < 0.5,
    }
    doubts = {
        "under 50 mutations": table["fitted"] < 50,
        "clones in a quarter of the cancer cells can be missed": table["detectable_ccf"] > 0.25,
        "over a fifth of the bootstraps find a different number of clones": table["same_count"] < 0.8,
        "the purity comes from the reads": patient.isin(found.clones.query("purity_source != 'given'")["patient"]),
        "the copy number is assumed": table["copy_number_source"] == "assumed",
        "many mutations lack counts in a sample": patient.map(
            assignments["depth"].isna().groupby(assignments["patient"]).mean()
        )
        > 0.1,
    }
    graves, doubtful = (pd.DataFrame(each) for each in (grave, doubts))
    verdict = np.select([graves.any(axis=1), doubtful.any(axis=1)], ["unreliable", "uncertain"], "reliable")
    reasons = [
        "; ".join(graves.columns[worst] if worst.any() else doubtful.columns[rest])
        for worst, rest in zip(graves.to_numpy(), doubtful.to_numpy(), strict=True)
    ]
    table.insert(1, "verdict", verdict)
    return table.assign(reason=reasons)
