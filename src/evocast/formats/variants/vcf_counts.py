"""Where each somatic caller keeps its read counts, and what a genotype says."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import isfinite

from evocast.formats.variants.vcf_files import Fields, Record, numbers

Counts = tuple[float, float]  # reads of the reference, and of one variant allele
# Given a sample's fields, the record's alleles and the variant's place among them. A rule that does not apply
# to a record returns None or NaN, or trips over an absent field.
Rule = Callable[[Fields, Sequence[str], int], Counts | None]


def _first(text: str) -> float:
    first = text.partition(",")[0]
    return float(first) if first.isdecimal() else numbers(text)[0]


def _of_allele(text: str, alleles: Sequence[str], allele: int) -> float:
    """From a list with a value for each allele (Number=R), or for each variant (Number=A)."""
    values = numbers(text)
    return values[allele] if len(values) == len(alleles) else values[allele - 1]


def _of_depth(depth: float, variant: float) -> Counts:
    return max(depth - variant, 0), variant


def _allelic_depths(fields: Fields, alleles: Sequence[str], allele: int) -> Counts | None:
    depths = numbers(fields["AD"])
    return (depths[0], depths[allele]) if len(depths) == len(alleles) else None


def _by_strand(fields: Fields, *_: object) -> Counts | None:
    reads = numbers(fields["DP4"])
    return (reads[0] + reads[1], reads[2] + reads[3]) if len(reads) == 4 else None


def _by_base(reads: Callable[[Fields, str], float]) -> Rule:
    return lambda fields, alleles, allele: (reads(fields, alleles[0]), reads(fields, alleles[allele]))


def _from_reference(reference: str, variant: str) -> Rule:
    return lambda f, alleles, allele: (sum(numbers(f[reference])), _of_allele(f[variant], alleles, allele))


def _from_depth(variant: str) -> Rule:
    return lambda f, alleles, allele: _of_depth(_first(f["DP"]), _of_allele(f[variant], alleles, allele))


def _from_fraction(tag: str) -> Rule:
    def rule(fields: Fields, alleles: Sequence[str], allele: int) -> Counts:
        depth = _first(fields["DP"])
        return _of_depth(depth, round(depth * _of_allele(fields[tag], alleles, allele), 0))

    return rule


# In order of preference: the tags that a rule needs, and the rule.
_RULES: dict[str, Rule] = {
    "AD": _allelic_depths,  # MuTect, Mutect2, MuSE, VarDict, SAGE, DRAGEN, DeepSomatic, Lancet, Octopus
    "RD AD": _from_reference("RD", "AD"),  # VarScan
    "AU CU GU TU": lambda f, alleles, allele: (
        _first(f[alleles[0] + "U"]),
        _first(f[alleles[allele] + "U"]),
    ),  # Strelka
    "TAR TIR": lambda f, *_: (_first(f["TAR"]), _first(f["TIR"])),  # Strelka's indels
    "FRO FAO": _from_reference("FRO", "FAO"),  # Torrent, after its correction of flow signals
    "RO AO": _from_reference("RO", "AO"),  # FreeBayes
    "FAZ FCZ FGZ FTZ RAZ RCZ RGZ RTZ": _by_base(lambda f, base: _first(f[f"F{base}Z"]) + _first(f[f"R{base}Z"])),
    "WTR MTR": _from_reference("WTR", "MTR"),  # cgpVAF; above it, CaVEMan
    "PR NR PU NU": lambda f, *_: _of_depth(_first(f["PR"]) + _first(f["NR"]), _first(f["PU"]) + _first(f["NU"])),
    "NR NV": lambda f, _, allele: _of_depth(numbers(f["NR"])[allele - 1], numbers(f["NV"])[allele - 1]),  # Platypus
    "DP4": _by_strand,  # SomaticSniper, LoFreq
    "BCOUNT": _by_base(lambda f, base: dict(zip("ACGT", numbers(f["BCOUNT"]), strict=False))[base]),
    "t_ref_count t_alt_count": _from_reference("t_ref_count", "t_alt_count"),  # PCAWG
    **{f"DP {tag}": _from_depth(tag) for tag in ("VD", "AD", "AO")},  # AD of the variants alone
    **{f"DP {tag}": _from_fraction(tag) for tag in ("AF", "VAF", "FA")},
}
# INFO describes all samples together, or a population, so few of its tags are a tumour's counts.
_INFO_TAGS = ("DP4", "t_ref_count", "t_alt_count")


def read_info_counts(record: Record, allele: int) -> Counts | None:
    fields = {tag: text for tag in _INFO_TAGS if (text := record.info(tag))}
    return read_counts(":".join(fields), fields, record.alleles, allele)


def read_counts(tags: str, fields: Fields, alleles: Sequence[str], allele: int) -> Counts | None:
    """Read counts by the first rule that applies to one sample's fields, whose `tags` are as in FORMAT."""
    for rule in _rules_for(tags):
        try:
            counts = rule(fields, alleles, allele)
        except (KeyError, IndexError):
            continue
        if counts and isfinite(counts[0] + counts[1]):
            return counts
    return None


@lru_cache(1000)
def genotype_alleles(genotype: str) -> frozenset[int]:
    """The alleles of a genotype, whatever its ploidy and phasing: {0, 1} for `0/1` or `|0|1`, and none for `./.`."""
    return frozenset(map(int, re.findall(r"\d+", genotype)))


@lru_cache(1000)
def _rules_for(format_tags: str) -> list[Rule]:
    return [rule for tags, rule in _RULES.items() if set(tags.split()) <= set(format_tags.split(":"))]
