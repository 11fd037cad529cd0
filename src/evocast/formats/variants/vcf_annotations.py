"""Reads the gene, consequence and scores of a variant from what an annotator put in INFO."""

import re
from collections.abc import Sequence
from functools import lru_cache

from evocast.errors import InputError
from evocast.formats.tables.reading import Aliases, find_name
from evocast.formats.variants.alleles import short_protein_change
from evocast.formats.variants.calls import FREQUENCIES
from evocast.formats.variants.maf import annovar_names
from evocast.formats.variants.scores import SCORE_COLUMNS
from evocast.formats.variants.variant_classes import SEVERITY, variant_class_name
from evocast.formats.variants.vcf_files import Record, VcfHeader

# Tags that list the variant's effect on each transcript, best first: what parts the effects, and their fields.
_LIST_TAGS = {
    "CSQ": (",", "|"),  # VEP
    "vep": (",", "|"),
    "ANN": (",", "|"),  # SnpEff
    "FUNCOTATION": ("],[", "|"),
    "BCSQ": (",", "|"),  # bcftools csq
    "EFF": ("),", "|"),  # SnpEff before version 4.1
    "IMPACT": (";", ","),  # PAVE, which gives one effect
}
_SHARED = {**FREQUENCIES, **SCORE_COLUMNS}
_LIST_FIELDS = _SHARED | {
    "gene": ("SYMBOL", "Gene_Name", "hugoSymbol", "Gene"),
    "variant_class": ("Consequence", "Annotation", "variantClassification", "CanonicalEffect", "Effect"),
    "protein_change": ("HGVSp", "proteinChange", "HgvsProteinImpact", "amino_acid_change"),
    "known_as": ("Existing_variation",),
    "1000G_AF": ("AF",),
    "context": ("referenceContext",),
}
_CHOICE_FIELDS = {
    "allele": ("Allele", "tumorSeqAllele2"),
    "number": ("ALLELE_NUM",),
    "change": ("dna_change",),
    "pick": ("PICK",),
    "canonical": ("CANONICAL", "MANE_SELECT"),
    "biotype": ("BIOTYPE", "Transcript_BioType"),
    "residues": ("Amino_acids",),
    "codon": ("Protein_position",),
}
_INFO_FIELDS = _SHARED | {
    "gene": annovar_names("Gene"),
    "variant_class": annovar_names("Func"),
    "exonic_class": annovar_names("ExonicFunc"),
    "transcript_changes": annovar_names("AAChange"),
    "gnomAD_AF": (*_SHARED["gnomAD_AF"], "GND_FREQ"),
    "context": ("TNC",),
}
_CODING = re.compile(r"protein_coding|coding|(ig|tr)_[cdjv](_gene)?|", re.IGNORECASE)
_BCFTOOLS_CHANGE = re.compile(r"(\d+)([A-Z*])(?:>\1([A-Z*]))?")


class Annotations:
    """The annotations of one file. `columns` names the values that `read` returns."""

    def __init__(self, header: VcfHeader) -> None:
        listed = {tag: _field_names(tag, header.info[tag]) for tag in _LIST_TAGS if tag in header.info}
        self._tag, names = next((pair for pair in listed.items() if len(pair[1]) > 1), ("", []))
        self._between, self._separator = _LIST_TAGS.get(self._tag, (",", "|"))
        self._padding = self._separator * (len(names) + 1)  # some tools drop empty fields from the end
        self._fields, self._choice = (_found(names, wanted) for wanted in (_LIST_FIELDS, _CHOICE_FIELDS))
        if self._tag and not {"gene", "variant_class"} <= self._fields.keys():
            raise InputError(f"{header.path}: the header lists no gene or no consequence for INFO/{self._tag}.")
        deciding = [*self._choice.values(), self._fields.get("gene", 0), self._fields.get("variant_class", 0)]
        self._deciding = max(deciding) + 1
        from_list = [*self._fields, "protein_change"] if self._tag else []
        tags = list(header.info)
        in_info = _found([tag.removeprefix("dbNSFP_") for tag in tags], _INFO_FIELDS)
        self._tags = {name: tags[place] for name, place in in_info.items() if name not in from_list}
        self._numbers = {tag: header.info[tag].partition(",")[0] for tag in self._tags.values()}
        self._from_list = len(set(from_list))
        self.columns = (*dict.fromkeys(from_list), *self._tags)

    def read(self, record: Record, allele: int) -> list[str]:
        texts = [""] * self._from_list
        if listed := self._tag and record.info(self._tag):
            *entry, rest = self._choose(listed, record.alleles, allele)
            entry += rest.split(self._separator)
            values = {name: entry[place] for name, place in self._fields.items()}
            values["protein_change"] = self._protein_change(values.get("protein_change", ""), entry)
            texts = list(values.values())
        for tag in self._tags.values():
            text = record.info(tag) or ""
            if text and self._numbers[tag] in ("Number=A", "Number=R"):
                place = allele - 1 if self._numbers[tag] == "Number=A" else allele
                text = "".join(text.split(",")[place : place + 1])
            texts.append(text.replace("\\x3b", ";"))
        return texts

    def _choose(self, text: str, alleles: Sequence[str], allele: int) -> list[str]:
        """VEP's pick; or else, in the worst-hit gene, the canonical transcript; or else the worst-hit transcript.

        Genes that code for a protein come before all others, as in vcf2maf.
        """
        if self._tag == "EFF":
            text = text.replace("(", "|").removesuffix(")")
        elif self._tag == "FUNCOTATION":
            text = text.replace("]#[", "],[")
        # Only the first fields are needed to choose, and an entry can have over a hundred.
        entries = [
            (each.strip("[]").lstrip("*") + self._padding).split(self._separator, self._deciding)
            for each in text.split(self._between)
            if self._separator in each
        ]
        if len(alleles) > 2:
            entries = [entry for entry in entries if self._is_of(entry, alleles, allele)]
        if len(entries) < 2:
            return entries[0] if entries else self._padding.split(self._separator, self._deciding)
        if "pick" in self._choice:
            entries = [entry for entry in entries if entry[self._choice["pick"]]] or entries
        gene, consequence = self._fields["gene"], self._fields["variant_class"]
        entries.sort(key=lambda entry: _rank(entry[consequence], self._get(entry, "biotype"), bool(entry[gene])))
        canonical = (each for each in entries if each[gene] == entries[0][gene] and self._get(each, "canonical"))
        return next(canonical, entries[0])

    def _is_of(self, entry: list[str], alleles: Sequence[str], allele: int) -> bool:
        if number := self._get(entry, "number"):
            return number == str(allele)
        if change := self._get(entry, "change"):
            return change.endswith(f">{alleles[allele]}")
        if "allele" not in self._choice:
            return True
        # VEP drops the first base if all alleles share it and one is an indel.
        trimmed = self._tag != "ANN" and len({each[:1] for each in alleles}) == 1 and len(set(map(len, alleles))) > 1
        return self._get(entry, "allele") == (alleles[allele][1:] or "-" if trimmed else alleles[allele])

    def _get(self, entry: list[str], name: str) -> str:
        return entry[self._choice[name]] if name in self._choice else ""

    def _protein_change(self, text: str, entry: list[str]) -> str:
        """From HGVS; or from bcftools' `175R>175H`; or from VEP's residues and codon."""
        if hgvs := short_protein_change(text.partition("/")[0]):
            return hgvs
        if change := _BCFTOOLS_CHANGE.fullmatch(text):
            return f"p.{change[2]}{change[1]}{change[3] or '='}"
        residues, codon = self._get(entry, "residues"), self._get(entry, "codon").partition("/")[0]
        return f"p.{residues[0]}{codon}{residues[2]}" if len(residues) == 3 and codon.isdigit() else ""


@lru_cache(10_000)
def _rank(consequence: str, biotype: str, has_gene: bool) -> tuple[bool, int]:
    coding = has_gene and _CODING.fullmatch(biotype) and not re.search("non_coding|intergenic", consequence)
    return not coding, SEVERITY.get(variant_class_name(consequence), len(SEVERITY))


def _field_names(tag: str, definition: str) -> list[str]:
    listed = re.split(r"(?:Format|annotations|are): *'?|Variant Impact \[", definition)[-1]
    if listed == definition:
        return []
    names = (listed.replace("(", "|") if tag == "EFF" else listed).split(_LIST_TAGS[tag][1])
    return [re.sub(r"^Gencode_\d+_", "", name.strip(" '\">[]")) for name in names]


def _found(names: Sequence[str], wanted: Aliases) -> dict[str, int]:
    places = {name: find_name(names, aliases) for name, aliases in wanted.items()} if names else {}
    return {name: place for name, place in places.items() if place is not None}
