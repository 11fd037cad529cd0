"""Reads predictions of a variant's effect, from a MAF's columns or a table of their own."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evocast.errors import InputError
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.tables.reading import read_batches, read_header
from evocast.formats.variants.alleles import as_in_maf

SCORE_COLUMNS = {
    "cadd": ("CADD_PHRED", "CADD", "PHRED", "CADD_score", "OC_cadd__phred", "OC_cadd_exome__phred"),
    "cravat": ("CRAVAT", "CRAVAT_score", "VEST_score", "VEST4_score", "CHASM_score", "OC_vest__score"),
    "mutation_taster": (
        "MutationTaster",
        "MutationTaster_pred",
        "OC_mutationtaster__prediction",
        "MutationTaster_score",
    ),
    "sift": ("SIFT", "SIFT_pred", "SIFT_score"),
    "polyphen": ("PolyPhen", "Polyphen2_HDIV_pred", "Polyphen2_HVAR_pred", "PolyPhen_score"),
}
_SITE = {
    "chromosome": ("Chromosome", "Chrom", "Chr"),
    "position": ("Position", "Pos", "Start_Position", "Start"),
    "ref": ("Ref", "Reference_Allele"),
    "alt": ("Alt", "Tumor_Seq_Allele2"),
}
# For each predictor: its verdicts, worst first, with their spellings, and the verdict of a bare score.
_VERDICTS: dict[str, dict[str, tuple[str, ...]]] = {
    "mutation_taster": {
        "disease_causing": ("disease_causing", "disease_causing_automatic", "deleterious", "d", "a"),
        "polymorphism": ("polymorphism", "polymorphism_automatic", "benign", "n", "p"),
    },
    "sift": {
        "deleterious": ("deleterious", "deleterious_low_confidence", "damaging", "d"),
        "tolerated": ("tolerated", "tolerated_low_confidence", "t"),
    },
    "polyphen": {
        "probably_damaging": ("probably_damaging", "d"),
        "possibly_damaging": ("possibly_damaging", "p"),
        "benign": ("benign", "b"),
    },
}
_BY_SCORE = {
    "mutation_taster": lambda score: "disease_causing" if score > 0.5 else "polymorphism",
    "sift": lambda score: "deleterious" if score < 0.05 else "tolerated",
    "polyphen": lambda score: ("benign", "possibly_damaging", "probably_damaging")[(score > 0.446) + (score > 0.908)],
}


def read_score_columns(cells: Cells) -> dict[str, Any]:
    """CADD and CRAVAT as numbers; the other predictors as their verdicts. Of a list, the worst counts."""
    scores: dict[str, Any] = {}
    for name, highest in (("cadd", np.inf), ("cravat", 1)):
        scores[name], listed = cells.try_numbers(name)
        scores[name][listed] = cells.take(listed, name).text(name, _highest)
        cells.check(name, (scores[name] < 0) | (scores[name] > highest), f"is not a score from 0 to {highest:g}")
    return scores | {name: cells.categories(name, partial(_verdict, name)) for name in _VERDICTS}


def _highest(text: str) -> float:
    try:
        return max((float(part) for part in re.split("[;&|,]", text) if part not in ("", ".")), default=np.nan)
    except ValueError:
        raise ValueError("is not a number") from None


def with_scores(calls: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The calls with the scores of a table, which replace their own. Of several for a site, the worst counts."""
    sites = pd.MultiIndex.from_frame(calls[list(_SITE)])
    table = _read_scores(path, calls["position"].to_numpy())
    if not sites.isin(table.index).any():
        raise InputError(
            f"{path}: none of its variants is among the mutations. Check that both use the same genome build."
        )
    calls = calls.copy()
    for name in SCORE_COLUMNS:
        scale = pd.CategoricalDtype(list(_VERDICTS[name])[::-1], ordered=True) if name in _VERDICTS else float
        worst = table[name].astype(scale).groupby(list(_SITE)).max().reindex(sites)
        calls[name] = calls[name].where(worst.isna().to_numpy(), worst.to_numpy())
    return calls


def _read_scores(path: Path, near: np.ndarray) -> pd.DataFrame:
    """By site, for the positions in `near`. Alleles written as in a VCF are respelled as in a MAF."""
    header = read_header(path, _SITE)
    columns = header.locate(_SITE, SCORE_COLUMNS)
    if not columns.keys() & SCORE_COLUMNS.keys():
        header.require([aliases[0] for aliases in SCORE_COLUMNS.values()])
    frames = []
    for cells in read_batches(header, columns):
        alleles = (cells.identifiers(name, str.upper) for name in ("ref", "alt"))
        sites = list(map(as_in_maf, cells.integers("position", 1), *alleles))
        frame = pd.DataFrame(sites, columns=["position", "ref", "alt"])
        chromosome = cells.identifiers("chromosome", chromosome_name)
        frame = frame.assign(chromosome=chromosome, **read_score_columns(cells))
        frames.append(frame[frame["position"].isin(near)])
    return pd.concat(frames).set_index(list(_SITE))


def _verdict(predictor: str, text: str) -> str | None:
    """The worst verdict in a cell such as `deleterious(0.03)`, `T;D` or `0.03`."""
    words = {
        re.sub(r"\(.*\)", "", part).strip().replace(" ", "_") for part in re.split("[;&|]|,(?!\\d)", text.casefold())
    } - {"", ".", "-", "unknown"}
    words = {
        _BY_SCORE[predictor](float(word.replace(",", "."))) if re.fullmatch(r"[01]?[.,]?\d+(e-\d+)?", word) else word
        for word in words
    }
    for verdict, spellings in _VERDICTS[predictor].items():
        if words.intersection(spellings):
            return verdict
    if words:
        raise ValueError(f"is not one of this predictor's classes: {', '.join(_VERDICTS[predictor])}")
    return None
