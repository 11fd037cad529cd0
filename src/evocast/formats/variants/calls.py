"""Makes one validated table of calls from the cells of any kind of mutation file.

The table is compact, with categories and 32-bit numbers, since a cohort can have millions of calls.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import union_categoricals

from evocast.data.cohort import UNKNOWN_ALLELE
from evocast.errors import examples
from evocast.formats.tables.cells import Cells, is_missing
from evocast.formats.tables.identifiers import build_name, chromosome_name
from evocast.formats.tables.rejects import Rejects
from evocast.formats.variants.alleles import allele, as_in_maf
from evocast.formats.variants.scores import read_score_columns
from evocast.formats.variants.variant_classes import settled_classes, stated_class_name
from evocast.genome import UNPLACED

# Each database's allele frequency, with the names that annotators give it.
FREQUENCIES = {
    "population_af": ("population_af",),
    "ExAC_AF": ("ExAC_AF", "ExAC_ALL"),
    "gnomAD_AF": ("gnomAD_AF", "gnomAD_ALL"),
    "gnomADe_AF": ("gnomADe_AF", "gnomAD_exome_ALL", "gnomAD_exome_AF", "gnomAD_exomes_AF", "gnomad211_exome_AF"),
    "gnomADg_AF": ("gnomADg_AF", "gnomAD_genome_ALL", "gnomAD_genome_AF", "gnomAD_genomes_AF", "gnomad211_genome_AF"),
    "1000G_AF": ("1000G_AF", "1000g2015aug_all", "1000g2014oct_all", "1000Gp3_AF"),
    "GMAF": ("GMAF",),
}
# Columns that few tables have. They are missing for the calls of the others, and are written only where some has them.
CCFS = ("ccf", "ccf_lower", "ccf_upper")
PUBLISHED = {**dict.fromkeys(CCFS, np.nan), "cluster": None, "driver": np.nan}
_OFTEN_CONSTANT = ("build", "imported_with", "marked_by")  # and never changed in place, so one cell serves all rows
_TYPES = pd.Index(["DEL", "INS", "SNP", "DNP", "TNP", "ONP"], dtype=object)
_TYPE_WORDS = {name.casefold(): code for code, name in enumerate(_TYPES)}
_TYPE_WORDS |= {"d": 0, "deletion": 0, "i": 1, "insertion": 1, "itd": 1, "ptd": 1, "snv": 2, "sub": 2}
_TELLS_APART = ["patient", "mutation", "gene", "protein_change", "ref", "alt", "sample", "vaf"]
_YES, _NO = ("1", "true", "t", "yes", "y"), ("0", "false", "f", "no", "n", "none", "-")
# The words by which each column marks a call as failed, or as no somatic one.
_FAILED = {
    "judgement": ("reject", "rejected", "fail", "failed", "discard", "filtered", "exclude", "remove"),
    "passed": (*_NO, "fail", "failed"),
    "validation": ("invalid", "failed", "false positive", "wildtype"),
}
_NOT_SOMATIC = {
    "status": (
        *(
            "germline",
            "likely germline",
            "putative germline",
            "loh",
            "wildtype",
            "wild type",
            "reference",
            "not somatic",
            "non somatic",
        ),
        *("uncalled", "post transcriptional modification", "strongloh", "likelyloh", "artifact", "artefact"),
    ),
    "is_somatic": (*_NO, "germline"),
    "is_germline": (*_YES, "germline"),
}


@dataclass
class CallSet:
    """What some files hold, and the user's own words for classes, as `class_names_from` gives them."""

    calls: list[pd.DataFrame] = field(default_factory=list)
    sequenced: dict[str, str | None] = field(default_factory=dict)  # samples named apart from calls: their patients
    builds: dict[str, str | None] = field(default_factory=dict)  # by file
    skipped: dict[str, int] = field(default_factory=dict)  # records that are no small variant, by reason
    warnings: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)  # samples named after a table that has no rows
    classless: int = 0  # calls taken as non-silent, because their table has no classes
    rejects: Rejects = field(default_factory=Rejects)
    class_names: Mapping[str, str] = field(default_factory=dict)

    def skip(self, reason: str, count: int = 1) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + count

    def add(self, other: "CallSet") -> None:
        """Take in what was read from further files."""
        self.calls += other.calls
        self.sequenced |= other.sequenced
        self.builds |= other.builds
        self.warnings += other.warnings
        self.guessed += other.guessed
        self.classless += other.classless
        for reason, count in other.skipped.items():
            self.skip(reason, count)
        for row in other.rejects.rows:
            self.rejects.add(row)


def calls_from_cells(cells: Cells, class_names: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Make calls from cells, with absent values missing and never zero. `vaf` is as given until `complete_counts`.

    A call without a place has position 0 on the chromosome `UNPLACED`, until `number_unplaced`.
    """
    gene = cells.categories("gene", _gene_name)
    chromosome, position = _places(cells, gene)
    position, ref, alt = _alleles(cells, position)
    ref_length, alt_length = (np.append(each.categories.str.strip("-").str.len(), 0)[each.codes] for each in (ref, alt))
    cases = [ref_length > alt_length, ref_length < alt_length, ref_length == 1, ref_length == 2, ref_length == 3]
    types = np.select(cases, range(len(cases)), len(cases))
    if (unknown := ref == UNKNOWN_ALLELE).any():
        stated = cells.take(unknown, "variant_type").text("variant_type", lambda text: _TYPE_WORDS.get(text.casefold()))
        types[unknown] = np.where(pd.isna(stated), -1, stated)
    growth = np.where(unknown | (alt == UNKNOWN_ALLELE), np.nan, alt_length - ref_length)
    classes = cells.categories("variant_class", partial(stated_class_name, class_names or {}))
    in_cosmic = cells.categories("cosmic", lambda text: text.casefold() not in _NO or None).notna()
    named_in_cosmic = pc.match_substring(cells.strings("known_as"), "COS").fill_null(False)
    not_somatic = [_marked(cells, name, words) for name, words in _NOT_SOMATIC.items()]
    calls = pd.DataFrame(
        {
            "gene": gene,
            "build": cells.categories("build", build_name),
            "chromosome": chromosome,
            "position": position.astype(np.int32),
            "end": (position + np.where(ref_length, ref_length - 1, 1)).astype(np.int32),
            "variant_class": settled_classes(classes, growth),
            "variant_type": pd.Categorical.from_codes(types, _TYPES),
            "ref": ref,
            "alt": alt,
            "sample": cells.categories("sample", required=True),
            "patient": cells.categories("patient", required=True),
            "protein_change": pd.arrays.ArrowExtensionArray(cells.strings("protein_change")),
            **_reads(cells),
            "filter": _flags(cells),
            "population_af": _population_frequency(cells, alt),
            "cosmic": in_cosmic | named_in_cosmic.to_numpy(zero_copy_only=False),
            "context": pd.arrays.ArrowExtensionArray(pc.utf8_upper(cells.strings("context"))),
            **read_score_columns(cells),
            "somatic": ~np.any(not_somatic, axis=0),
            **{name: measured(cells, name, 0, 1000) for name in CCFS if name in cells},  # estimates can exceed 1
        },
        copy=False,
    )
    if "cluster" in cells:
        calls["cluster"] = cells.categories("cluster", lambda text: text.removesuffix(".0"))
    if "driver" in cells:
        calls["driver"] = cells.text("driver", lambda text: text.casefold() in _YES).astype(float)
    # Scores keep all their bits, since they are compared with thresholds; those that are absent need none.
    return calls.astype({name: np.float32 for name in ("cadd", "cravat") if name not in cells}, copy=False)


def complete_counts(calls: pd.DataFrame, percent: bool) -> None:
    """Fill in whichever of depth, counts and VAF follow from the others."""
    vaf = calls["vaf"] / (100 if percent else 1)
    vaf = vaf.where(vaf <= 1)
    depth = calls["depth"].fillna(calls["ref_count"] + calls["alt_count"])
    depth = depth.fillna((calls["alt_count"] / vaf.where(vaf > 0)).round().astype(np.float32))
    from_vaf = (depth * vaf).round().astype(np.float32)
    alt_count = calls["alt_count"].fillna((depth - calls["ref_count"]).clip(lower=0)).fillna(from_vaf)
    ref_count = calls["ref_count"].fillna(depth - alt_count)
    calls["depth"], calls["alt_count"], calls["ref_count"] = depth, alt_count, ref_count
    calls["vaf"] = (alt_count.astype(float) / (alt_count + ref_count)).fillna(vaf)


def in_percent(values: pd.Series, most: float = 1) -> bool:
    """Whether fractions are written in percent, as shown by a % sign or by most of the values, never just one."""
    if values.dtype == object:
        if values.str.endswith("%").eq(True).any():
            return True
        values = pd.to_numeric(values.str.replace(",", "."), errors="coerce")
    return bool((values[values > 0] > most).mean() >= 0.75)


def number_unplaced(calls: pd.DataFrame) -> None:
    """Give each of a patient's unplaced mutations a number, the same in all their samples, as its position."""
    unplaced = calls.loc[calls["position"] == 0, calls.columns.intersection(_TELLS_APART)]
    if unplaced.empty:
        return
    unplaced = unplaced.sort_values("vaf", ascending=False, kind="stable")
    keys = unplaced.reindex(columns=_TELLS_APART).drop(columns="vaf").astype(object).fillna("")
    # Rows that say no more than their gene are as many mutations, where rows that repeat a name are one.
    keys["repeat"] = keys.groupby(list(keys)).cumcount().where(keys["mutation"] == "", 0)
    order = keys.groupby(list(keys.columns.drop("sample"))).ngroup()
    numbers = order.groupby(keys["patient"]).rank(method="dense").astype(np.int32)
    calls.loc[numbers.index, "position"] = calls.loc[numbers.index, "end"] = numbers


def join_calls(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of calls, emptying the parts column by column so that memory never holds the calls twice."""
    pa.default_memory_pool().release_unused()  # what reading the text took
    joined = {}
    for name, empty in {name: part[name][:0].copy() for part in parts for name in part}.items():
        columns = [part.pop(name) if name in part else empty.reindex(part.index) for part in parts]
        if isinstance(columns[0].dtype, pd.CategoricalDtype):
            joined[name] = pd.Series(union_categoricals([_of_text(each) for each in columns], sort_categories=True))
        else:
            joined[name] = pd.concat(columns, ignore_index=True)
    return pd.DataFrame(joined, copy=False)


def expanded(calls: pd.DataFrame) -> pd.DataFrame:
    """The calls with Python text in place of categories, and 64-bit numbers, as the analyses expect."""
    columns = {}
    for name, column in calls.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            texts, codes = np.array([*column.cat.categories, None], object), column.cat.codes.to_numpy()
            same = name in _OFTEN_CONSTANT and len(codes) and codes.min() == codes.max()
            columns[name] = np.broadcast_to(texts[codes[:1]], len(codes)) if same else texts.take(codes)
        elif isinstance(column.dtype, pd.ArrowDtype):
            columns[name] = column.array
        else:
            columns[name] = column.to_numpy({"f": float, "i": np.int64}.get(column.dtype.kind))
    absent = {name: np.broadcast_to(np.array(value), len(calls)) for name, value in PUBLISHED.items()}
    return pd.DataFrame(columns | {name: absent[name] for name in absent if name not in calls}, calls.index, copy=False)


def _of_text(column: pd.Series) -> pd.Categorical:
    return column.array.set_categories(column.cat.categories.astype(object), rename=True)


@cache
def _gene_name(text: str) -> str | None:
    """The first of several genes, and FLT3 for FLT3-ITD."""
    name = re.sub(r"[-_ ](ITD|TKD|PTD)$", "", re.split(r"[;,(]|\\x3b", text)[0].strip())
    return None if name.casefold() in ("unknown", "none", "-", "") else name


def _places(cells: Cells, gene: pd.Categorical) -> tuple[pd.Categorical, np.ndarray]:
    """cBioPortal writes a position that it lacks as -1 or 0."""
    chromosome, position = cells.categories("chromosome", chromosome_name), cells.counts("position", low=-1)
    unplaced = chromosome.isna() | ~(position > 0)
    if unplaced.any():
        nameless = unplaced & gene.isna() & pd.isna(cells.text("mutation"))
        cause = "is missing, and a call needs a chromosome and a position, or else a gene"
        cells.check("gene" if "position" not in cells else "position", nameless & ~(position > 0), cause)
        cells.check("chromosome", nameless, cause)
        chromosome = chromosome.set_categories(chromosome.categories.union([UNPLACED]))
        chromosome[unplaced] = UNPLACED
    return chromosome, np.where(unplaced, 0, position).astype(np.int64)


def _alleles(cells: Cells, position: np.ndarray) -> tuple[np.ndarray, pd.Categorical, pd.Categorical]:
    ref, alt = (cells.verbatim(name, _allele_or_none) for name in ("ref", "alt"))
    ref[pd.isna(ref)] = UNKNOWN_ALLELE
    other = pd.isna(alt) | (alt == ref)
    if other.any():  # old MAFs put the variant in either allele column
        first = cells.take(other, "allele1").verbatim("allele1", _allele_or_none)
        alt[other] = np.where(pd.isna(first) | (first == ref[other]), alt[other], first)
        cells.check(
            "alt",
            (alt == ref) & (ref != UNKNOWN_ALLELE),
            "is the reference allele, and the row has no other variant allele",
        )
        alt[pd.isna(alt)] = UNKNOWN_ALLELE
    refs, alts = pd.Categorical(ref), pd.Categorical(alt)
    long_ref, long_alt = (np.append(each.categories.str.len() > 1, False)[each.codes] for each in (refs, alts))
    padded = np.flatnonzero((long_ref | long_alt) & (refs != "-") & (alts != "-") & (position > 0))
    for row in padded:
        position[row], ref[row], alt[row] = as_in_maf(position[row], ref[row], alt[row])
    return (position, pd.Categorical(ref), pd.Categorical(alt)) if len(padded) else (position, refs, alts)


def _allele_or_none(text: str) -> str | None:
    return None if (is_missing(text) and text != "--") or text.upper() in ("?", "ITD", "PTD") else allele(text)


def _reads(cells: Cells) -> dict[str, np.ndarray]:
    names = ("depth", "ref_count", "alt_count", "normal_depth", "normal_ref_count", "normal_alt_count")
    counts = {name: measured(cells, name, -1, 2**31 - 1) for name in names}
    for pair in (("ref_count", "alt_count", "depth"), ("normal_ref_count", "normal_alt_count", "normal_depth")):
        unknown = (counts[pair[0]] == -1) & (counts[pair[1]] == -1)  # as cBioPortal writes it
        for name in filter(cells.__contains__, pair):
            counts[name][unknown & (counts[name] == -1)] = np.nan
            cells.check(name, counts[name] < 0, "is below 0")
            cells.check(name, counts[name] > np.floor(counts[name]), "is not a whole number")
    cells.check("alt_count", counts["alt_count"] > counts["depth"], "is more than the depth")
    normal_sum = counts.pop("normal_ref_count") + counts["normal_alt_count"]
    counts["normal_depth"] = np.where(np.isnan(counts["normal_depth"]), normal_sum, counts["normal_depth"])
    return {name: values.astype(np.float32) for name, values in counts.items()} | {
        "vaf": measured(cells, "vaf", 0, 100)
    }


def measured(cells: Cells, name: str, low: float, high: float) -> np.ndarray:
    """Read a column of measurements. A cell with several values, such as `88|90`, is missing, but its call is kept."""
    values, is_text = cells.try_numbers(name)
    if is_text.any():
        values[is_text] = cells.take(is_text, name).text(name, _listed_or_percent)
    cells.check(name, values < low, "is below 0")
    cells.check(name, values > high, f"is above {high:g}")
    return values


def _listed_or_percent(text: str) -> float:
    if re.fullmatch(r"[\d.]+%?( ?[|;/] ?[\d.]+%?)+", text):
        return np.nan
    if percent := re.fullmatch(r"(\d+)[.,]?(\d*) ?%", text):
        return float(f"{percent[1]}.{percent[2]}")
    raise ValueError("is not a number. Correct it, or leave the cell empty")


def _flags(cells: Cells) -> pd.Categorical:
    """FILTER, with the verdicts of other columns."""
    flags = cells.categories("filter")
    for name in filter(cells.__contains__, _FAILED):
        failed = _marked(cells, name, _FAILED[name])
        flags = flags.set_categories(flags.categories.union(["REJECT"]))
        flags[failed] = "REJECT"
    return flags


def _marked(cells: Cells, name: str, marks: Collection[str]) -> np.ndarray:
    """A phrase that is no known mark, but has a word of one, decides nothing and is refused."""

    def is_mark(text: str) -> bool | None:
        words = re.sub(r"(?<=\w)[-_]", " ", text.casefold())
        if words not in marks and re.search("germline|artifact|artefact|reject|fail", words):
            raise ValueError(
                f"does not show clearly whether the call is somatic. Write {examples(marks)}, or leave the cell empty"
            )
        return words in marks or None

    return cells.categories(name, is_mark).notna()


def _population_frequency(cells: Cells, alt: pd.Categorical) -> np.ndarray:
    """The highest frequency in any database. `T:0.01,G:0.2` gives the frequency of each allele."""
    highest = np.full(len(cells), np.nan)
    for name in filter(cells.__contains__, FREQUENCIES):
        values, by_allele = cells.try_numbers(name)
        listed = cells.take(by_allele, name).text(name, _allele_frequencies)
        values[by_allele] = [
            max((value for base, value in pairs if base in ("", variant)), default=np.nan)
            for pairs, variant in zip(listed, alt[by_allele], strict=True)
        ]
        cells.check(name, (values < 0) | (values > 1), "is not a frequency between 0 and 1")
        highest = np.fmax(highest, values)
    return highest


def _allele_frequencies(text: str) -> list[tuple[str, float]]:
    parts = (part.rpartition(":") for part in re.split("[,&|;]", text))
    try:
        return [(base, float(value)) for base, _, value in parts if value not in ("", ".")]
    except ValueError:
        raise ValueError("is not an allele frequency") from None
