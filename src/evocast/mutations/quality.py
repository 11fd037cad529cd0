"""The rules by which Abécassis 2019 keeps a somatic call."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

# MuSE grades passing calls in tiers. MC3's two "wga" flags describe the library, and mark whole cohorts.
PASSING_FILTERS = ("PASS", "Tier1", "Tier2", "Tier3", "Tier4", "Tier5", "wga", "native_wga_mix")


@dataclass(frozen=True)
class QualityRules:
    filters: tuple[str, ...] = PASSING_FILTERS
    min_depth: int = 8
    min_alt_reads: int = 3
    rescue_vaf: float = 0.2
    min_normal_depth: int = 6
    max_normal_alt_reads: int = 1
    max_normal_vaf: float = 0.01
    max_population_af: float = 0.01


def first_failed_rule(calls: pd.DataFrame, rules: QualityRules) -> pd.Categorical:
    """For each call the first rule that it fails, or NaN. A rule whose values are missing is not applied."""
    passing = {name.casefold() for name in rules.filters}
    flagged = [
        text for text in calls["filter"].dropna().unique() if set(re.split(r"\s*[,;|]\s*", text.casefold())) - passing
    ]
    normal_vaf = calls["normal_alt_count"] / calls["normal_depth"]
    failures = {
        "filter_flag": calls["filter"].isin(flagged),
        "population_frequency": (calls["population_af"] > rules.max_population_af) & ~calls["cosmic"],
        "low_depth": calls["depth"] < rules.min_depth,
        "few_variant_reads": (calls["alt_count"] < rules.min_alt_reads) & ~(calls["vaf"] > rules.rescue_vaf),
        "low_normal_depth": calls["normal_depth"] < rules.min_normal_depth,
        "variant_in_normal": (calls["normal_alt_count"] > rules.max_normal_alt_reads)
        & ~(normal_vaf < rules.max_normal_vaf),
    }
    return pd.Categorical.from_codes(np.select(list(failures.values()), range(len(failures)), -1), list(failures))


def spare_shared_sites(calls: pd.DataFrame, failed: pd.Categorical) -> pd.Categorical:
    """Keep a sample's reads at a site that passes in another sample of the patient: few reads show absence.

    Callers flag a force-called site where it has few variant reads, so a flag does not remove it either.
    """
    sites = [calls[name] for name in ("patient", "chromosome", "position", "ref", "alt")]
    passes_somewhere = pd.Series(failed.isna(), calls.index).groupby(sites).transform("any").to_numpy()
    spared = failed.copy()
    spared[passes_somewhere & failed.isin(["filter_flag", "low_depth", "few_variant_reads"])] = np.nan
    return spared
