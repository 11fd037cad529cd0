"""Gene-level features: what happened in each known cancer gene (Tao 2021), and which genes are mutated at all."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from evocast.columns import map_distinct
from evocast.copy_number.features import gene_changes, purity_and_ploidy, tumour_segments
from evocast.data.cohort import Cohort
from evocast.errors import InputError
from evocast.mutations.classes import count_by_patient, is_indel, is_non_silent
from evocast.mutations.known_drivers import FORMER_SYMBOLS, KNOWN_DRIVERS, ONCOGENES, SUPPRESSORS, driver_coordinates

_FEWEST_TO_DOUBT = 3  # one or two tumours may well have no driver


def current_symbol(gene: str) -> str:
    """A gene's symbol in capitals, and its present one if it is a driver that was renamed."""
    return FORMER_SYMBOLS.get(gene.upper(), gene.upper())


def current_symbols(genes: Iterable[str] | None = None) -> pd.Index:
    """The distinct present symbols of some genes, or by default of the built-in drivers."""
    return pd.Index(list(map(current_symbol, KNOWN_DRIVERS if genes is None else genes)), dtype=object).unique()


def driver_features(
    cohort: Cohort,
    drivers: Sequence[str] | None = None,
    coordinates: pd.DataFrame | None = None,
    clones: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Count each patient's changes in driver genes.

    Parameters
    ----------
    cohort
        Its segments and structural variants are used if it has any.
    drivers
        Gene symbols, chosen without looking at these patients' outcomes. By default, the built-in drivers.
    coordinates
        Chromosome, start and end by gene, which place segments and structural variants in the drivers.
        By default, those of the built-in drivers on the cohort's build.
    clones
        The table of clones, for the purities and ploidies that were not given.

    Returns
    -------
    By patient: the non-silent calls under each gene's name, `indel:GENE`, `cna:GENE` (1 for a gain, −1 for a loss),
    `deletion:GENE` (not for oncogenes), `amplification:GENE` (not for tumour suppressors) and `sv:GENE`. A gene off a
    patient's panel is missing. So are all the counts if nobody has a call in any driver, since the calls then name
    their genes in some other way.
    """
    symbols, calls = current_symbols(drivers), cohort.pooled
    genes = map_distinct(current_symbol, calls["gene"]).where(is_non_silent(calls))
    counts, known = _gene_counts(cohort, genes, symbols, cohort.patients)
    indels = count_by_patient(calls, genes.where(is_indel(calls)), cohort.patients, symbols)
    if calls["patient"].nunique() >= _FEWEST_TO_DOUBT and not counts.any(axis=None):
        known = np.zeros_like(known)
    features = pd.concat([counts.where(known), indels.where(known).add_prefix("indel:")], axis=1)
    if cohort.annotated.empty:
        features = features.iloc[:, :0]  # a model must see that these cannot be supplied
    if coordinates is None and (len(cohort.segments) or len(cohort.sv_patients)):
        coordinates = driver_coordinates(cohort.build, calls)
    if coordinates is None:
        return features

    placed = coordinates.rename(current_symbol)
    placed = placed[placed.index.isin(symbols) & ~placed.index.duplicated()]
    by_kind = {}
    if len(cohort.segments):
        profiles = tumour_segments(cohort.segments, purity_and_ploidy(cohort.samples, clones))
        by_kind = {kind: cohort.by_patient(table) for kind, table in gene_changes(profiles, placed).items()}
        for kind, other_role in (("deletion", ONCOGENES), ("amplification", SUPPRESSORS)):
            by_kind[kind] = by_kind[kind].loc[:, ~placed.index.isin(other_role)]
    if len(cohort.sv_patients):
        hits = genes_at_breakpoints(cohort.junctions, placed, ["patient"])
        by_kind["sv"] = count_by_patient(hits, hits["gene"], cohort.sv_patients, placed.index)
    for kind, table in by_kind.items():
        on_panel = _covered(cohort, table.columns).reindex(table.index, fill_value=True)
        features = features.join(table.where(on_panel).add_prefix(f"{kind}:"), how="outer")
    return features


def every_mutated_gene(cohort: Cohort, also: Sequence[str] = ()) -> pd.DataFrame:
    """Mark the genes in which each patient has a non-silent call.

    Returns
    -------
    By annotated patient, and by gene that any has mutated or that is in `also`: 1, 0, or missing off the panel.
    """
    if cohort.annotated.empty:
        raise InputError("The calls have no gene symbols or variant classes. Annotate them, as with VEP.")
    genes = map_distinct(current_symbol, cohort.pooled["gene"]).where(is_non_silent(cohort.pooled))
    named = pd.Index([*genes.dropna().unique(), *also], object).difference(["UNKNOWN"]).sort_values()
    counts, known = _gene_counts(cohort, genes, named, cohort.annotated)
    return counts.gt(0).astype(np.int8) if known.all() else counts.gt(0).astype(np.float32).where(known)


def _gene_counts(
    cohort: Cohort, genes: pd.Series, symbols: pd.Index, patients: pd.Index
) -> tuple[pd.DataFrame, np.ndarray]:
    """Calls by patient and gene, and where that count is known. A call of unknown class leaves a zero in doubt."""
    calls, doubtful = cohort.pooled, cohort.pooled["variant_class"].isna()
    counts = count_by_patient(calls, genes.mask(doubtful), patients, symbols)
    known = np.broadcast_to(patients.isin(cohort.annotated)[:, None], counts.shape)
    if cohort.panels:
        known = known & _covered(cohort, symbols).loc[patients].to_numpy()
    if doubtful.any():
        known = known & ((counts > 0) | (count_by_patient(calls, genes, patients, symbols) == 0)).to_numpy()
    return counts, known


def _covered(cohort: Cohort, symbols: pd.Index) -> pd.DataFrame:
    """`Cohort.covered` for present symbols, although a panel or a call may name a gene as it once was."""
    covered = cohort.covered([*symbols, *FORMER_SYMBOLS])
    current, former = covered.iloc[:, : len(symbols)].copy(), covered.iloc[:, len(symbols) :]
    for old, new in FORMER_SYMBOLS.items():
        if new in symbols:
            current[new] |= former[old]
    return current


def genes_at_breakpoints(junctions: pd.DataFrame, coordinates: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """A row for each end of a junction that lies in one of the genes: that `gene`, and the `kept` columns."""
    names = [*kept, "chromosome", "position"]
    ends = pd.concat(junctions[[*kept, f"chrom{side}", f"end{side}"]].set_axis(names, axis=1) for side in "12")
    return ends.merge(coordinates.rename_axis("gene").reset_index()).query("start <= position <= end")
