"""Looks for the columns of a mutation table that have no known name, by what their values look like.

A column is taken only if its values leave no doubt, or its name agrees with them. Otherwise the user is asked.
"""

import re
from collections.abc import Collection

import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.tables.reading import Header, simplified
from evocast.formats.variants.variant_classes import SEVERITY, variant_class_name

NO_COLUMN = "none"  # as in --column sample=none
_COMMON_GENES = r"TP53|TTN|[HKN]RAS|PIK3CA|PTEN|APC|BRAF|EGFR|DNMT3A|TET2|NPM1|FLT3|SF3B1|IDH[12]|VHL|MUC16"
# For each role: a pattern for its values, the share of rows that must fit, and a pattern for a name that agrees.
_LOOKS = {
    "gene": (_COMMON_GENES, 0.002, "gene|symbol|hugo"),
    "mutation": (r"(chr)?(\d\d?|[XY]):(g\.)?\d{3,}([:_]?[ACGT-]+[:_>/][ACGT-]+)?", 0.8, ""),
    "chromosome": (r"(?i)(chr)?([1-9]|1\d|2[0-4]|[xy]|mt?)", 0.9, "^chr"),
    "position": (r"\d{6,9}(\.0)?", 0.8, "^(start|pos)|start$"),
    "ref": (r"(?i)[acgt]+|-", 0.8, "^ref"),
    "alt": (r"(?i)[acgt]+|-", 0.8, "^(alt|mut|var)"),
}
_SAMPLE_WORDS = r"sample|patient|case|donor|subject|specimen|individual|barcode|^(tumou?r|id|name|upn|pid|pt)$"
_ANNOTATION_WORDS = (
    r"norm|end|stop|strand|transcript|exon|entrez|refseq|ensembl|feature|snp|cosmic|cdna|hgvs|codon|type|impact|count|"
    r"depth|read|qual|score|allele|band|gene|variant|mutation|otherinfo|zygos|caller|change|accession|protein|domain|"
    r"pred|cent(er|re)|cluster|clon|tier|class|status|annot|cov|vaf|freq|length|dist|func|appris|pheno|^(gt|ad|dp|cn|rd)$"
)
_ANNOTATIONS = (
    r"(?i)(rs|cos[mvn]|ens[a-z]|[nx][mprg]_|ccds|chr|exon)\d.*|[cpgn]\..*|.*[:>/|=].*|[\d.e-]*\.[\d.e-]*|"
    r"[-+0yn]|[acgt]+|yes|no|true|false|pass|het\w*|hom\w*|somatic|snv|snp|indel|high|low|(likely.)?(oncogenic|pathogenic)"
)


def columns_by_values(
    header: Header, lacking: Collection[str], rows: pd.DataFrame, others: pd.DataFrame
) -> dict[str, int]:
    """The places of those `lacking` roles that the table plainly has. Stops if it may have any other.

    `rows` holds the text of the recognised columns, by role, and `others` that of the rest, by place.
    """
    names = {place: simplified(header.names[place]) for place in others}
    found: dict[str, int] = {}
    doubtful: dict[str, list[int]] = {}
    if "position" in lacking:
        lacking = {*lacking, "mutation"}  # a place may be written whole, as 17:7577120
    if "class" in lacking and len(others.columns):
        shares = others.apply(_share_of_classes)
        if shares.max() >= 0.5:
            found["class"] = shares.idxmax()
        elif named := [place for place in others if re.search("effect|consequence", names[place])]:
            doubtful["class"] = named
    for role, (pattern, share, agreeing_name) in _LOOKS.items():
        if role not in lacking or (role != "gene" and ("mutation" in rows or "mutation" in found)):
            continue
        likely = [place for place in others if _share(others[place], pattern) >= share]
        likely = [
            place for place in likely if place not in found.values() and not re.search("entrez|id$", names[place])
        ]
        agreeing = [place for place in likely if re.search(agreeing_name, names[place])]
        if len(agreeing) == 1:
            found[role] = agreeing[0]
        # A column of integers suggests a chromosome or a position only if the table seems to have the other.
        elif likely and (role not in ("chromosome", "position") or _has_half_a_place(rows, others, found)):
            doubtful[role] = agreeing or likely
    if "sample" in lacking:
        rows = rows.assign(**{role: others.pop(place) for role, place in found.items()})
        # A table that calls its tumour TUMOR has a column for samples, so no other can be that.
        candidates = [] if "sample" in rows else list(others)
        likely = [place for place in candidates if _may_name_samples(names[place], others[place], rows)]
        agreeing = [
            place
            for place in likely
            if re.search("sample|patient|donor|subject|^(id|case|casename|tumou?r|individual|upn)$", names[place])
        ]
        # An ID that is different in every row may just number the mutations.
        if len(agreeing) == 1 and (others[agreeing[0]].duplicated().any() or _repeats(rows).any()):
            found["sample"] = agreeing[0]
        elif likely or _repeats(rows, with_other_reads=True).mean() > 0.1:
            doubtful["sample"] = agreeing or likely
    if doubtful:
        raise _unrecognised(header, doubtful)
    return found


def _share(values: pd.Series, pattern: str) -> float:
    return values.str.fullmatch(pattern).eq(True).mean()


def _share_of_classes(values: pd.Series) -> float:
    """`Ins` and `Del` do not count, since a column of variant types has them too."""
    classes = values.dropna().map(variant_class_name)
    return (classes.isin(SEVERITY) & ~classes.isin(["Indel", "Targeted_Region"])).sum() / len(values)


def _has_half_a_place(rows: pd.DataFrame, others: pd.DataFrame, found: Collection[str]) -> bool:
    known = not {"chromosome", "position"}.isdisjoint([*rows, *found])
    return known or any(_share(others[place], r"(?i)chr\w+|x") > 0.01 for place in others)


def _repeats(rows: pd.DataFrame, with_other_reads: bool = False) -> pd.Series:
    """The rows whose mutation an earlier row has. One tumour has each once, or else with the same reads each time."""
    place = list(rows.columns.intersection(["mutation", "position"]))
    if not place:
        return pd.Series([False])
    placed = rows.dropna(subset=place)
    mutation = [*place, *rows.columns.intersection(["chromosome", "alt"])]
    reads = list(rows.columns.intersection(["vaf", "alt_count", "ref_count", "depth", "any_depth", "ccf"]))
    repeats = placed.duplicated(mutation)
    return repeats & ~placed.duplicated(mutation + reads) if with_other_reads else repeats


def _may_name_samples(name: str, values: pd.Series, rows: pd.DataFrame) -> bool:
    if values.nunique() < 2 or values.isna().mean() > 0.1 or _share(values, _ANNOTATIONS) > 0.4:
        return False
    if re.search(_SAMPLE_WORDS, name) and not re.search("norm|type|count", name):
        return True
    if re.search(_ANNOTATION_WORDS, name) or _share_of_classes(values) > 0.5:
        return False
    if "gene" in rows:
        pairs = len(set(zip(values, rows["gene"], strict=True)))
        if pairs >= 10 and min(values.nunique(), rows["gene"].nunique()) > 0.9 * pairs:
            return False  # another name for the gene
    if _share(values, r"(?=.*[^\W\d])(?=.*\d)[\w. -]+") > 0.9:  # a code of letters and digits
        return True
    # Unlike what describes a gene, a sample's name comes back on several chromosomes.
    repeated, places = values[values.duplicated(keep=False)], rows.get("chromosome", rows.get("gene"))
    if places is None or len(repeated) < len(values) / 2:
        return False
    return bool(places.groupby(repeated).nunique().gt(1).mean() >= 0.5)


def _unrecognised(header: Header, doubtful: dict[str, list[int]]) -> InputError:
    advice = []
    for role, places in doubtful.items():
        names = [header.names[place] for place in places]
        if names:
            advice.append(f"{examples(names)} may hold the {role}. If so, give --column {role}={names[0]}.")
        else:
            advice.append(
                f"Mutations repeat with different read counts, as in several samples. Give --column {role}=NAME."
            )
    return InputError(
        f"{header.path}, line {header.line}: no column is known to hold the {', '.join(doubtful)}. {' '.join(advice)} "
        f"If the table has no such column, give --column {next(iter(doubtful))}={NO_COLUMN}."
    )
