"""Works out which columns of a VCF are tumours, which is the normal, and what the tumours are called."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evocast.errors import InputError, examples
from evocast.formats.tables.identifiers import is_barcode, sample_of_file, sample_type_of
from evocast.formats.variants.vcf_files import VcfHeader

_NORMAL = re.compile(r"(?<!ab)normal|germline|blood|control|pbmc", re.IGNORECASE)
_TUMOUR = re.compile(r"tumou?r|somatic|primary|cancer|metasta|relapse|recurr", re.IGNORECASE)
_RNA = re.compile(r"(?<![a-z])(?:m?rna(?:seq)?|cdna)(?![a-z])|^TCGA(?:-\w+){3}-\d\dR", re.IGNORECASE)
_GENERIC = re.compile(
    r"(dna_)?(tumou?r|normal|primary|sample\d?|unknown|default|[tn])([._-]?(dna|sample|bam))?", re.IGNORECASE
)
_HEADER_TUMOURS = r"##tumou?r_sample=(.*)|##PEDIGREE=.*Derived=([^,>]*)"
_HEADER_NORMALS = r"##normal_sample=(.*)|##PEDIGREE=.*Original=([^,>]*)"
# How two names that are otherwise the same tell the tumour from the normal.
_ENDINGS = ({"t", "tu", "td", "c", "ca"}, {"n", "no", "nd", "r", "ref", "b", "bl", "g", "gl"})


@dataclass(frozen=True)
class Naming:
    """What the user said about samples."""

    tumours: Collection[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)  # from the sample sheet
    by_file: bool = False


class Columns(NamedTuple):
    """The sample columns of a VCF that are read."""

    tumours: list[str]
    normal: str | None = None
    guessed: bool = False  # nothing says that `normal` is one: it is what remained, or has a suggestive ending


def tumour_columns(header: VcfHeader, naming: Naming) -> Columns | None:
    """The tumours and their normal, or None if nothing decides. A statement takes precedence over a name."""
    by_user = {name: naming.types[name] != "normal" for name in header.samples if name in naming.types}
    named = [name for name in header.samples if name in naming.tumours]
    names = [name for name in header.samples if name in named or not _RNA.search(name)]
    if not names or all(by_user.get(name) is False or _NORMAL.search(name) for name in names):
        names = header.samples  # the tumour was sequenced as RNA alone
    barcodes = {name: sample_type_of(name) != "normal" for name in names if is_barcode(name) and len(name) > 12}
    stated = _stated_in_header(header) | barcodes | by_user
    worded = {
        name: not _NORMAL.search(name) for name in names if bool(_NORMAL.search(name)) != bool(_TUMOUR.search(name))
    }
    is_tumour = worded | stated
    if len(names) == 2 and any(is_tumour.get(name) is False for name in named):
        return Columns(named, next((name for name in names if name not in named), None))  # the two were swapped

    tumours = named or [name for name in names if stated.get(name)] or [name for name in names if is_tumour.get(name)]
    normals = [name for name in names if is_tumour.get(name) is False and name not in tumours]
    unknown = [name for name in names if name not in is_tumour and name not in tumours]
    if len(names) == 2 and len(unknown) == 1:
        return Columns(tumours, unknown[0], guessed=not named) if tumours else Columns(unknown, normals[0])
    if tumours:
        return Columns(tumours, normals[0] if len(normals) == 1 else None)
    if len(unknown) == 2 == len(names):
        return _by_ending(names)
    return Columns(names) if len(names) < 2 and not normals else None


def _stated_in_header(header: VcfHeader) -> dict[str, bool]:
    """Whether each sample that the header describes is a tumour."""
    return {
        "".join(groups).strip(): is_tumour
        for pattern, is_tumour in ((_HEADER_NORMALS, False), (_HEADER_TUMOURS, True))
        for groups in re.findall(pattern, header.text)
    }


def undecided(header: VcfHeader) -> InputError:
    return InputError(
        f"{header.path}: it is not clear which sample is the tumour. Name it with --tumour-samples, or give each "
        f"sample a sample_type in the sample sheet. Its columns are {examples(header.samples, 10)}."
    )


def sample_name(header: VcfHeader, column: str | None, naming: Naming) -> str:
    """The column's name or, where that is just TUMOR or the like, what the header or the file's name says."""
    if not naming.by_file:
        if column and not _GENERIC.fullmatch(column):
            return re.sub(r"(\.(sorted|dedup|realigned|recal))*\.(bam|cram)$", "", column)
        if stated := re.search(rf"##SAMPLE=<ID={re.escape(str(column))},.*?(?:SampleName|NAME)=([^,>]+)", header.text):
            return stated[1]
        barcodes = re.findall(r"##SAMPLE=<ID=(TCGA[^,>]+)", header.text)
        if len(tumours := [name for name in barcodes if sample_type_of(name) != "normal"]) == 1:
            return tumours[0]
    return sample_of_file(header.path.name)


def _by_ending(names: list[str]) -> Columns | None:
    shared = len(os.path.commonprefix(names))  # noqa: RUF071 (these are names, not paths)
    endings = [re.split(r"[^a-z]", name[shared:].casefold())[0] for name in names]
    for first, second in ((0, 1), (1, 0)):
        if endings[first] in _ENDINGS[0] and endings[second] in _ENDINGS[1] and shared:
            return Columns([names[first]], names[second], guessed=endings[second] not in ("n", "nd"))
    return None
