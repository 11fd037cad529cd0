"""Reads structural variants from VCF."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from evocast.errors import InputError
from evocast.formats.tables.identifiers import chromosome_name
from evocast.formats.variants.bedpe import COLUMNS, each_junction_once, no_svs, read_bedpe
from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.sv_support import SUPPORT, junction_support
from evocast.formats.variants.vcf_files import Fields, Record, is_vcf, open_vcf
from evocast.formats.variants.vcf_samples import Columns, Naming, sample_name, tumour_columns

# "+" means that the bases up to the breakpoint are the ones joined.
_STRANDS = {"DEL": "+-", "DUP": "-+", "INS": "+-", "3to3": "++", "5to5": "--", "3to5": "+-", "5to3": "-+"}
_BREAKEND = re.compile(r"([^\[\]]*)([\[\]])(.+):(\d{1,9})[\[\]]([^\[\]]*)")


def read_svs(path: Path, naming: Naming, into: CallSet) -> pd.DataFrame:
    """Read a VCF or BEDPE into one row per junction, however many records describe it."""
    return each_junction_once(_from_vcf(path, naming, into), into) if is_vcf(path) else read_bedpe(path, into)


def _from_vcf(path: Path, naming: Naming, into: CallSet) -> pd.DataFrame:
    with open_vcf(path) as file:
        header = file.header
        tumours = (tumour_columns(header, naming) or Columns([])).tumours
        if len(header.samples) > 2 and len(tumours) != 1:
            raise InputError(
                f"{path}: it has {len(header.samples)} samples. Give one file of structural variants per tumour."
            )
        # Manta names its inputs in its command line.
        bam = re.search(r"--tumou?rBam[= ](\S+)", header.text)
        tumours = tumours or [name for name in header.samples if bam and name in bam[1].rpartition("/")[2]]
        sample = sample_name(header, tumours[0] if len(tumours) == 1 else None, naming)
        columns = [header.samples.index(name) for name in tumours or header.samples]
        mates: set[str | None] = set()

        def row(record: Record) -> tuple[Any, ...] | None:
            flags, info = record.filter or "PASS", record.info_fields()
            if record.id in mates and flags == "PASS":
                into.skip("second_record_of_junction")
                return None
            if not (junction := _junction(record, info)):
                into.skip("not_a_junction")
                return None
            here, (there, end, strands, kind) = chromosome_name(record.chromosome), junction
            length = abs(end - record.position) if there == here else float("inf")
            support = junction_support((record.samples[column] for column in columns), info, length)
            if flags == "PASS":
                mates.update(info.get(tag, "").partition(",")[0] or None for tag in ("MATEID", "PARID"))
            ends = (here, record.position - 1, record.position, there, max(end - 1, -1), end)
            return (*ends, record.id or None, ".", *strands, sample, kind, flags, *support)

        rows = list(filter(None, file.read(row, into.rejects, [sample])))
    into.rejects.refuse_many(path, file.records)
    into.sequenced[sample], into.builds[str(path)] = None, header.build
    return pd.DataFrame(rows, columns=[*COLUMNS, "filter", *SUPPORT]).astype(no_svs().dtypes)


def _junction(record: Record, info: Fields) -> tuple[str, int, str, str] | None:
    """The other end's chromosome and position, both strands, and the type."""
    (ref, alt, *_), here = [*record.alleles, "."], chromosome_name(record.chromosome)
    stated = (info.get("SVTYPE") or (alt.strip("<>") if alt.startswith("<") else ""))[:3]
    if breakend := _BREAKEND.fullmatch(alt):
        before, bracket, chromosome, position, _ = breakend.groups()
        strands = ("+" if before else "-") + ("+" if bracket == "]" else "-")
        ordered = strands if record.position < int(position) else strands[::-1]
        kind = "TRA" if chromosome_name(chromosome) != here else {"+-": "DEL", "-+": "DUP"}.get(ordered, "INV")
        return chromosome_name(chromosome), int(position), strands, "INS" if stated == "INS" else kind
    if len(alt) > 1 and "." in (alt[0], alt[-1]):
        return ".", -1, "+." if alt[-1] == "." else "-.", "SGL"
    if stated not in ("DEL", "DUP", "INV", "INS", "TRA", "BND"):
        return None
    there = chromosome_name(info.get("CHR2") or record.chromosome)
    length = re.match(r"-?(\d+)", info.get("SVLEN", ""))
    reach = 0 if stated == "INS" else int(length[1]) if length else len(ref) - 1
    end = info.get("POS2") or info.get("END") or str(record.position + reach)
    if not end.isdecimal() or int(end) >= 2**31:
        raise ValueError(f"END is {end[:60]!r}, which is not a position")
    orientation = info.get("CT") or ("3to3" if "INV3" in info else "5to5" if "INV5" in info else "")
    return there, int(end), _STRANDS.get(orientation) or _STRANDS.get(stated, ".."), "TRA" if there != here else stated
