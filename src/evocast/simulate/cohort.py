"""A simulated cohort: tumours, covariates, and survival that depends on both."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.simulate.references import References
from evocast.simulate.tumours import simulate_tumour

_STAGES = np.array(["Stage I", "Stage IIA", "Stage IIB", "Stage III", "Stage IV"])
_STAGE_LEVELS = np.array([1, 2, 2.25, 3, 4])


@dataclass(frozen=True)
class Effects:
    """Log hazard ratios."""

    clinical: float = 0.4  # for each stage, and for each 12 years of age
    driver: float = 0.8  # for a mutation in TP53
    evolution: float = 0.7  # for each 25 points of the subclonal share of mutations
    network: float = 0.9  # for mutations in module 1


@dataclass(frozen=True)
class SimulatedCohort:
    patients: pd.DataFrame  # the clinical table and the truth
    clones: pd.DataFrame
    segments: pd.DataFrame
    mutations: pd.DataFrame  # clone 0 is an artefact


def simulate_cohort(
    random: np.random.Generator, references: References, size: int, mutations: float, depth: float, effects: Effects
) -> SimulatedCohort:
    names = np.array([f"SIM-{number:04}" for number in range(1, size + 1)], object)
    male = random.random(size) < 0.5
    tumours = [simulate_tumour(random, references, each, mutations, depth) for each in male]
    stage = random.choice(len(_STAGES), size, p=[0.25, 0.2, 0.2, 0.25, 0.1])
    truth = ("purity", "ploidy", "tp53_mutated", "module_hit", "subclonal_share")
    patients = pd.DataFrame(
        {
            "patient": names,
            "age": random.normal(62, 12, size).clip(25, 90).round().astype(int),
            "sex": np.where(male, "male", "female"),
            "stage": _STAGES[stage],
            **{name: [getattr(tumour, name) for tumour in tumours] for name in truth},
        }
    )
    risk = (
        effects.clinical * (patients["age"] / 12 + _STAGE_LEVELS[stage])
        + effects.driver * patients["tp53_mutated"]
        + effects.evolution * patients["subclonal_share"] / 0.25
        + effects.network * patients["module_hit"]
    )
    patients["log_hazard"] = (risk - risk.mean()).round(4)
    death = random.exponential(1800 * np.exp(-patients["log_hazard"]))
    last_visit = random.uniform(365, 3650, size)
    patients["os_days"] = np.ceil(np.minimum(death, last_visit)).astype(int)
    patients["os_status"] = (death <= last_visit).astype(int)
    apart = random.spawn(1)[0]  # a separate stream, so that later draws are not affected
    other_cause = apart.random(size) < 1 / (1 + np.exp(1 - (patients["age"] - 62) / 12))  # likelier in the old
    patients["death_cause"] = patients["os_status"] * np.where(other_cause, 2, 1)
    patients["sequenced_days"] = np.where(apart.random(size) < 0.5, 0, apart.exponential(365, size)).astype(int)

    def joined(table: str) -> pd.DataFrame:
        parts = [getattr(tumour, table) for tumour in tumours]
        sizes = [len(next(iter(part.values()))) for part in parts]
        columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
        return pd.DataFrame({"patient": np.repeat(names, sizes), **columns}, copy=False)

    calls = joined("mutations").drop_duplicates(["patient", "chromosome", "position"], ignore_index=True)
    return SimulatedCohort(patients, joined("clones"), joined("segments"), calls)


def simulate_expression(random: np.random.Generator, references: References, patients: pd.DataFrame) -> pd.DataFrame:
    """Log levels of the first 200 genes (rows) by patient. Module 1 is lower in tumours that have it mutated."""
    genes = references.genes[:200]
    levels = random.normal(8, 1, (len(genes), len(patients))) - np.outer(genes["module"] == 1, patients["module_hit"])
    return pd.DataFrame(levels.round(2), genes["gene"], patients["patient"])


def simulate_svs(random: np.random.Generator, patients: pd.Series) -> pd.DataFrame:
    """A few deletions and translocations for each patient, which affect nothing."""
    samples = np.repeat(patients.to_numpy(), 1 + random.poisson(2, len(patients)))
    first, other = random.integers(1, 23, (2, len(samples)))
    second = np.where(random.random(len(samples)) < 0.3, other, first)
    start, end = np.sort(random.integers(1, 45_000_000, (2, len(samples))), axis=0)
    ends = {"chrom1": first, "start1": start - 1, "end1": start, "chrom2": second, "start2": end - 1, "end2": end}
    rest = {"name": ".", "score": ".", "strand1": "+", "strand2": "-", "sample": samples}
    return pd.DataFrame(ends | rest | {"sv_type": np.where(first == second, "DEL", "TRA")})
