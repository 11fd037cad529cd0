"""Reads copy-number segments from the records of a VCF: TUSV's, DRAGEN's, Canvas's and those of cnv_facets."""

from math import isfinite
from pathlib import Path

import pandas as pd

from evocast.errors import InputError
from evocast.formats.copy_number.segments import read_segments, segments_of_table
from evocast.formats.tables.identifiers import sample_of_file
from evocast.formats.tables.reading import Header, StatedColumns
from evocast.formats.tables.rejects import Rejects
from evocast.formats.variants.vcf_files import Record, is_vcf, numbers, open_vcf
from evocast.formats.variants.vcf_samples import Naming, sample_name, tumour_columns

_SEGMENTS = ("<CNV>", "<DEL>", "<DUP>", "<LOH>", "<CN", "<HEMIZYG", "<NEUTR")  # how their ALT starts
_FACETS_TAGS = {"tcn.em": "TCN_EM", "lcn.em": "LCN_EM", "cf.em": "CF_EM"}
_PLAIN = ("total_cn", "major_cn", "minor_cn")


def read_segment_file(
    path: Path | None, sample: str | None = None, stated: StatedColumns | None = None, rejects: Rejects | None = None
) -> pd.DataFrame:
    """Like `read_segments`, but the file may be a VCF too."""
    if path is None or not is_vcf(path):
        return read_segments(path, sample, stated, rejects)
    rejects = rejects or Rejects(strict=True)
    with open_vcf(path) as file:
        header, found = file.header, tumour_columns(file.header, Naming())
        if found is None or len(found.tumours) > 1:
            raise InputError(f"{path}: a VCF of segments needs one tumour column, with a name such as TUMOR.")
        column = header.samples.index(found.tumours[0]) if found.tumours else None
        sample = (
            sample_name(header, found.tumours[0], Naming()) if found.tumours else sample or sample_of_file(path.name)
        )
        facets = "TCN_EM" in header.info
        rows = dict(filter(None, file.read(lambda record: _row(record, column, facets), rejects, [sample])))
    rejects.refuse_many(path, file.records)
    if not rows:
        raise InputError(f"{path}: this VCF has no passing record with END and CN. Give the segments as a table.")
    # As a table with the VCF's own line numbers, it gets every check and correction that tables get.
    names = ["chromosome", "start", "end", "call", *(_FACETS_TAGS if facets else _PLAIN)]
    text = "".join(rows.get(line, "") + "\n" for line in range(1, max(rows) + 1))
    return segments_of_table(Header(path, 0, "\t", names, text.encode(), skipped=True), sample, rejects)


def _row(record: Record, column: int | None, facets: bool) -> tuple[int, str] | None:
    alts = record.alleles[1:]
    if record.filter not in ("", "PASS", "neutral") or (alts and not alts[0].startswith(_SEGMENTS)):
        return None
    fields = record.info_fields() | ({} if column is None else record.samples[column])
    if facets:
        values = [fields.get(tag, "") for tag in _FACETS_TAGS.values()]
    else:
        copies = numbers(fields.get("CN", ""))  # of each allele, or their total
        if not isfinite(sum(copies)):
            if alts in ([], ["<CNV>"]) or "CNADJ" in fields:  # TUSV lists junctions beside its segments
                return None
            raise ValueError(f"the {alts[0]} record has no CN (copy number)")
        minor = min(copies) if len(copies) == 2 else fields.get("MCN", "")
        values = [str(round(sum(copies), 4)), fields.get("MCC", ""), str(minor)]
    call = alts[0].strip("<>") if len(alts) == 1 else ""
    return record.line, "\t".join([record.chromosome, str(record.position), fields.get("END", ""), call, *values])
