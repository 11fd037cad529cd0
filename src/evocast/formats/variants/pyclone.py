"""How PyClone-VI's tables name their mutations, patients and samples."""

import numpy as np
import pandas as pd

from evocast.data.cohort import UNKNOWN_ALLELE
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.variants.alleles import sites_in
from evocast.genome import UNPLACED

PYCLONE_COLUMNS = {
    "mutation": ("mutation_id",),
    "ref_count": ("ref_counts",),
    "alt_count": ("alt_counts", "var_counts"),
    "major": ("major_cn",),
    "minor": ("minor_cn",),
}


def sites_of(names: np.ndarray) -> pd.DataFrame:
    """The mutations' sites as import-cohort gives them: from names like `P1:17:7577539:G:A`, or else numbered."""
    sites = sites_in(names).rename(columns={"prefix": "patient"})
    unplaced = sites["position"].isna().to_numpy()
    sites.loc[unplaced, "position"] = (pd.factorize(names[unplaced], sort=True)[0] + 1).astype(str)
    sites["chromosome"] = sites["chromosome"].map(chromosome_name, "ignore")
    return sites.fillna({"chromosome": UNPLACED, "ref": UNKNOWN_ALLELE, "alt": UNKNOWN_ALLELE})


def sites_in_names(names: np.ndarray) -> pd.DataFrame | None:
    """The sites that the names give, or None unless every name gives its own."""
    sites = sites_of(names)
    return None if (sites["chromosome"] == UNPLACED).any() or len(sites.drop_duplicates()) < len(set(names)) else sites


def patient_of_sites(sites: pd.DataFrame, otherwise: str) -> str:
    prefixes = sites["patient"].dropna().unique()
    return prefixes[0] if len(prefixes) == 1 else otherwise


def region_name(patient: str, region: str) -> str:
    """A region's name across the cohort, since every patient's table calls its regions R1, R2 and so on."""
    return region if patient in region else f"{patient}_{region}"
