"""Corrects segments whose values do not mean what their column names suggest."""

from pathlib import Path

import numpy as np
import pandas as pd

from evocast.errors import InputError
from evocast.genome import AUTOSOMES, LENGTHS

COPIES = ["total_cn", "major_cn", "minor_cn", "average_cn"]
_GENOME_WIDE = 10**9  # bases per sample, above which the median segment is the tumour's baseline
_CNVKIT_THRESHOLDS = (-1.1, -0.25, 0.2, 0.7)  # the log2 ratios up to which it calls 0, 1, 2 and 3 copies
_NEUTRAL_LOG2 = 0.1
_FEWEST_CHROMOSOMES = 3  # that must be altered before a table is taken to list only gains and losses


def on_log_scale(segments: pd.DataFrame, path: Path, says_log: bool) -> pd.DataFrame:
    """Convert plain ratios, such as DRAGEN's and Canvas's Segment_Mean, to log2. Stops at any other wrong scale.

    `says_log` is whether the name of the column of ratios states their scale, which is then believed.
    """
    if _lengths(segments).sum() < _GENOME_WIDE * segments["sample"].nunique():
        return segments
    ratios = segments["log2_ratio"]
    if _median(segments, "total_cn") < 0.5:
        raise InputError(
            f"{path}: most of the genome has a copy number near 0. If these are log2 ratios, "
            "name their column with --column log2_ratio=NAME."
        )
    if says_log or ratios.min() < 0 or not (usual := _median(segments, "log2_ratio")) > 0.6:
        return segments
    if usual > 1.5:
        raise InputError(
            f"{path}: the log2 ratios lie around {usual:.1f}, not 0. If they are copy numbers, name their column with "
            "--column total_cn=NAME."
        )
    return segments.assign(log2_ratio=log2_of(ratios))


def log2_of(ratios: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(ratios, 2.0**-10)).round(6)


def without_uncorrected_copies(segments: pd.DataFrame) -> pd.DataFrame:
    """Drop copy numbers that only restate the log2 ratios, as those of `cnvkit.py call` do without a purity.

    They are kept if they say more than that, or if losses have half the usual DNA, as after a correction for purity.
    """
    autosomal = segments[segments["chromosome"].isin(AUTOSOMES) & segments["total_cn"].notna()]
    log2, total = autosomal["log2_ratio"], autosomal["total_cn"]
    called = np.where(log2 > _CNVKIT_THRESHOLDS[-1], np.ceil(2 * 2**log2), np.searchsorted(_CNVKIT_THRESHOLDS, log2))
    restated = (total == called).all() or (total == np.round(2 * 2**log2)).all()
    if not restated or _median(autosomal[total == 1], "log2_ratio") < -0.85:
        return segments
    return segments.assign(**dict.fromkeys(COPIES, np.nan))


def lists_only_changes(segments: pd.DataFrame) -> bool:
    """Whether a table lists only gains and losses: no segment is neutral, and much of the genome is left out."""
    autosomal = segments[segments["chromosome"].isin(AUTOSOMES)]
    total = autosomal["total_cn"]
    neutral = ((total - 2).abs() < 0.25) | (total.isna() & (autosomal["log2_ratio"].abs() < _NEUTRAL_LOG2))
    return (
        not neutral.any()
        and autosomal["minor_cn"].isna().all()
        and autosomal["chromosome"].nunique() >= _FEWEST_CHROMOSOMES
        and _lengths(autosomal).sum() < 2 * _GENOME_WIDE * autosomal["sample"].nunique()
    )


def with_neutral_segments(segments: pd.DataFrame, usual_copies: pd.Series) -> pd.DataFrame:
    """Fill the autosomes around sorted segments. `usual_copies` is by sample, and 2 where it is not given."""
    rows = []
    for sample, profile in segments.groupby("sample"):
        listed = list(profile[["chromosome", "start", "end"]].itertuples(index=False))
        for chromosome in AUTOSOMES:
            # To the shorter of the builds' ends, so that the filling says nothing about the build.
            last, covered = min(lengths[chromosome] for lengths in LENGTHS.values()), 0
            for _, start, end in [*(row for row in listed if row[0] == chromosome), (chromosome, last + 1, last)]:
                if start > covered + 1:
                    rows.append((sample, chromosome, covered + 1, start - 1))
                covered = max(covered, end)
    gaps = pd.DataFrame(rows, columns=["sample", "chromosome", "start", "end"])
    if segments["log2_ratio"].notna().any():
        gaps["log2_ratio"] = 0.0
    if segments["total_cn"].notna().any():
        gaps["total_cn"] = gaps["average_cn"] = gaps["sample"].map(usual_copies).astype(float).fillna(2.0)
    filled = pd.concat([segments, gaps]) if rows else segments
    return filled.sort_values(["sample", "chromosome", "start"], ignore_index=True)


def _lengths(segments: pd.DataFrame) -> pd.Series:
    return segments["end"] - segments["start"] + 1


def _median(segments: pd.DataFrame, column: str) -> float:
    """The length-weighted median of a column, or NaN if it has no value."""
    values, lengths = segments[column].to_numpy(), _lengths(segments).to_numpy()
    known = ~np.isnan(values) & (lengths > 0)
    return np.quantile(values[known], 0.5, weights=lengths[known], method="inverted_cdf") if known.any() else np.nan
