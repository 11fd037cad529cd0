"""Features of copy number: Tao's counts of changes, arm levels, changes in genes, and the markers of burden."""

import numpy as np
import pandas as pd

from evocast.copy_number.ploidy import copies_from_ratio
from evocast.genome import AUTOSOMES, arms

_CHANGE = 0.2  # in log2 ratio, where the purity is unknown: half a copy at a purity of about 0.6
_LARGE = 500_000
_FEWEST_PROBES = 10  # shorter array segments are mostly noise and germline variants
_DENSE = 100_000  # bases per probe. Sparser profiles, as of panels and shallow genomes, need their short segments.
_SUBCLONAL_COPIES = 0.25  # from the nearest whole number
_FLOOR = -3.0  # stands for the log2 ratio of no copies


def relative_segments(segments: pd.DataFrame) -> pd.DataFrame:
    """Segments with `length` and `level`: the log2 ratio to the sample's length-weighted autosomal median."""
    sample = pd.Series(pd.factorize(segments["sample"])[0], segments.index)  # numbers group far quicker than names
    length, probes = segments["end"] - segments["start"] + 1, segments["probes"]
    dense = length.groupby(sample).transform("sum") < _DENSE * probes.groupby(sample).transform("sum")
    kept = ~((probes < _FEWEST_PROBES) & dense)
    from_total = (segments["average_cn"].notna() & kept).groupby(sample).transform("any")
    ratio = (segments["average_cn"] / 2).where(from_total, 2 ** segments["log2_ratio"])
    level = np.log2(ratio.clip(lower=2**_FLOOR)).where(kept)
    ordered = pd.DataFrame({"sample": sample, "level": level, "length": length})
    ordered = ordered[level.notna() & segments["chromosome"].isin(AUTOSOMES)].sort_values("level")
    lengths = ordered.groupby("sample")["length"]
    median = ordered[lengths.cumsum() >= lengths.transform("sum") / 2].groupby("sample")["level"].first()
    centre = sample.map(median)
    known = level.notna() & centre.notna()
    return segments[known].assign(length=length[known], level=(level - centre)[known], centre=centre[known])


def tumour_segments(segments: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """`relative_segments` with what they mean in the cancer cells, from the purity and ploidy by sample.

    They gain `copies`; `change`, which is 1 or −1 for half a copy or more above or below the median; and `amplified`
    and `deleted`, which are 1 or 0. Ratios without a purity give only a `change`, by a fixed threshold.
    An unknown ploidy is taken as 2.
    """
    table = relative_segments(segments)
    numbers, names = pd.factorize(table["sample"])
    sample, fitted = pd.Series(numbers, table.index), table["average_cn"].notna()
    samples = samples.reindex(names).reset_index(drop=True)
    ratio = 2 ** table["level"].where(fitted, table["log2_ratio"] - table["centre"])  # without the level's floor
    autosomal = table["chromosome"].isin(AUTOSOMES)
    length = table["length"] * autosomal
    mean = sample.map((ratio * length).groupby(sample).sum() / length.groupby(sample).sum())
    purity, ploidy = sample.map(samples["purity"]), sample.map(samples["ploidy"]).fillna(2.0)
    median = (2 * 2 ** table["centre"]).where(fitted, copies_from_ratio(1 / mean, purity, ploidy))
    copies = table["average_cn"].fillna(copies_from_ratio(ratio / mean, purity, ploidy)).clip(lower=0)
    changed = ((copies - median).abs().round(6) >= 0.5).where(copies.notna(), table["level"].abs() > _CHANGE)
    # Only in a woman is it known how many copies of X there were to lose.
    two_copies = autosomal | (table["chromosome"].eq("X") & sample.map(samples["sex"]).eq("female"))
    return table.assign(
        copies=copies,
        change=(np.sign(table["level"]) * changed + 0.0).where(two_copies),
        amplified=(copies >= 2 * ploidy.mask(fitted, median * mean) + 1).astype(float).where(copies.notna()),
        deleted=(copies < 0.5).astype(float).where(copies.notna() & two_copies),
    )


def copy_number_features(segments: pd.DataFrame, build: str | None) -> pd.DataFrame:
    """By sample, from the autosomes of `tumour_segments`."""
    segments = segments[segments["chromosome"].isin(AUTOSOMES)]
    gain, loss = segments["change"] > 0, segments["change"] < 0
    changed, large = gain | loss, segments["length"] > _LARGE
    kinds = {"cna": changed, "cna_gain": gain, "cna_loss": loss}
    kinds |= {"cna_large": changed & large, "cna_small": changed & ~large}
    counts = pd.DataFrame(kinds).groupby(segments["sample"]).sum()
    for name, chosen in {"genome_altered": changed, "genome_gained": gain, "genome_lost": loss}.items():
        counts[name] = _fraction(segments, chosen)
    return counts.join(region_levels(segments, _arms(build)).add_prefix("arm:"))


def gene_changes(segments: pd.DataFrame, genes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By sample and gene, from `tumour_segments`: a `cna` (1, 0 or −1), a deep `deletion`, and an `amplification`.

    A deletion of any part of a gene counts. The other changes must cover more than half of it.
    """
    change, deleted, amplified = (region_levels(segments, genes, name) for name in ("change", "deleted", "amplified"))
    return {"cna": change.round() + 0.0, "deletion": np.ceil(deleted), "amplification": amplified.round()}


def region_levels(segments: pd.DataFrame, regions: pd.DataFrame, column: str = "level") -> pd.DataFrame:
    """By sample and region, a column's length-weighted mean; missing where no segment overlaps."""
    codes, samples = pd.factorize(segments["sample"])
    start, end, level = (segments[name].to_numpy() for name in ("start", "end", column))
    on_chromosome = segments.groupby("chromosome").indices
    levels = {}
    for name, chromosome, first, last in regions[["chromosome", "start", "end"]].itertuples():
        rows = on_chromosome.get(chromosome, np.empty(0, int))
        rows = rows[(end[rows] >= first) & (start[rows] <= last)]
        overlap = np.minimum(end[rows], last) - np.maximum(start[rows], first) + 1
        covered = np.bincount(codes[rows], overlap, len(samples))
        total = np.bincount(codes[rows], overlap * level[rows], len(samples))
        levels[name] = total / np.where(covered > 0, covered, np.nan)
    return pd.DataFrame(levels, index=samples)


def purity_and_ploidy(samples: pd.DataFrame, clones: pd.DataFrame | None) -> pd.DataFrame:
    """The samples, by name. A purity or ploidy that was not given is the one in `clones`, if that has it.

    `given_purity` and `given_ploidy` keep what was given, and `genome_doubled` is what clustering found.
    """
    samples = samples.assign(given_purity=samples["purity"], given_ploidy=samples["ploidy"]).set_index("sample")
    found = pd.DataFrame() if clones is None else clones.drop_duplicates("sample").set_index("sample")
    found = found.reindex(samples.index, columns=["purity", "ploidy", "genome_doubled"]).astype(float)
    return samples.fillna(found[["purity", "ploidy"]]).join(found["genome_doubled"])


def genome_markers(segments: pd.DataFrame, samples: pd.DataFrame, build: str | None) -> pd.DataFrame:
    """By sample, the markers of copy number, from the autosomes. Those that its segments cannot give are missing."""
    names = ["genome_altered", "loh_fraction", "amplifications", "genome_doubled", "subclonal_cn_fraction"]
    if segments.empty:
        return pd.DataFrame(np.nan, samples.index, names)
    segments = tumour_segments(segments, samples)
    segments = segments[segments["chromosome"].isin(AUTOSOMES) & segments["copies"].notna()]
    sample = segments["sample"]
    allelic = segments["minor_cn"].notna()
    doubled = _fraction(segments, segments["major_cn"] > 1.5, allelic)
    amplified = region_levels(segments, _arms(build), "amplified") > 0
    # A caller of whole copies cannot see subclones, and ratios show whole copies only at a measured purity and ploidy.
    uneven = (segments["copies"] - segments["copies"].round()).abs()
    fitted = segments["average_cn"].notna()
    measured = samples["given_purity"].notna() & samples["given_ploidy"].notna()
    can_see = (uneven > 0).groupby(sample).transform("any") & (fitted | sample.map(measured))
    table = {
        "genome_altered": _fraction(segments, segments["change"] != 0),
        "loh_fraction": _fraction(segments, segments["minor_cn"] < 0.5, allelic),
        "amplifications": amplified.sum(axis=1),
        "genome_doubled": (doubled > 0.5).astype(float).where(doubled.notna()),
        "subclonal_cn_fraction": _fraction(segments, uneven > _SUBCLONAL_COPIES, can_see),
    }
    return pd.DataFrame(table).reindex(samples.index)


def _fraction(segments: pd.DataFrame, chosen: pd.Series, known: pd.Series | bool = True) -> pd.Series:
    """By sample, the chosen segments' share of the length of the known ones."""
    length = segments["length"] * known
    sums = pd.DataFrame({"chosen": length * chosen, "all": length}).groupby(segments["sample"]).sum()
    return sums["chosen"] / sums["all"]


def _arms(build: str | None) -> pd.DataFrame:
    return pd.DataFrame.from_dict(arms(build), "index", columns=["chromosome", "start", "end"])
