"""The columns of mutation tables under all their names; and the canonical MAF, read and written."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.formats.tables.cells import Cells
from evocast.formats.tables.reading import read_batches, read_header
from evocast.formats.tables.writing import write_table
from evocast.formats.variants.alleles import short_protein_change
from evocast.formats.variants.calls import (
    FREQUENCIES,
    PUBLISHED,
    calls_from_cells,
    complete_counts,
    in_percent,
    join_calls,
)
from evocast.formats.variants.scores import SCORE_COLUMNS


def annovar_names(stem: str) -> list[str]:
    return [f"{stem}.{genes}" for genes in ("refGene", "refGeneWithVer", "ensGene", "knownGene")]


def _annovar(stem: str) -> str:
    return " ".join(annovar_names(stem))


# What earlier steps did, on every row: the parts that the import had, and the last filter that marked patients.
HISTORY = ("imported_with", "marked_by")
# The names of each role's column, best first. The first is the one that evocast writes, and this is their order.
_WRITTEN = {
    "gene": f"Hugo_Symbol Symbol Gene_Symbol {_annovar('Gene')} gene_affected Gene_Name Gene",
    "build": "NCBI_Build assembly_version Genome_Build",
    "chromosome": "Chromosome Chr Chrom chromosome_name seqnames",
    "position": "Start_Position chromosome_start Start Position Pos Start_Pos",
    "end": "End_Position",
    "class": f"Variant_Classification Consequence consequence_type {_annovar('Func')}",
    "variant_type": "Variant_Type VT",
    "ref": "Reference_Allele reference_genome_allele Ref Ref_Allele Reference Ref_Base WT",
    "alt": "Tumor_Seq_Allele2 Tumour_Seq_Allele2 mutated_to_allele Alt Alt_Allele Alternate_Allele Alternative_Allele "
    "Variant_Allele Var_Allele Tumor_Allele Mutant_Allele Mut_Allele Alt_Base MT",
    "sample": "Tumor_Sample_Barcode Tumour_Sample_Barcode icgc_sample_id Sample Sample_ID Sample_Name Tumor_Sample "
    "Tumor_Sample_ID Tumor_ID Tumour_ID Tumor_Name Specimen_ID",
    "patient": "patient Patient_ID icgc_donor_id Donor_ID Subject_ID Individual_ID Participant_ID",
    "protein": "HGVSp_Short Protein_Change amino_acid_change AAChange aa_mutation",
    "depth": "t_depth total_read_count tumor_depth tumour_depth Tum_Depth TTotCov TTotCov_SOL",
    "ref_count": "t_ref_count i_t_ref_count tumor_ref_count tumor_ref_reads ref_count ref_counts ref_reads "
    "t_ref_reads TumorRefReads_WU",
    "alt_count": "t_alt_count i_t_alt_count tumor_alt_count tumor_var_reads alt_count alt_counts "
    "mutant_allele_read_count tumors_var_reads var_count var_counts alt_reads var_reads t_alt_reads tumor_alt_reads "
    "TVarCov TVarCov_SOL TumorVarReads_WU",
    "vaf": "t_vaf VAF tumor_vaf tumour_vaf tumor_f i_TumorVAF_WU i_VAF DNA_VAF i_tumor_f t_var_freq t_AF tumor_AF "
    "Variant_Allele_Frequency Variant_Allele_Fraction VAF_percent VAF_pct Tum_VAF",
    "normal_depth": "n_depth normal_depth NTotCov NTotCov_SOL",
    "normal_alt_count": "n_alt_count normal_alt_count normal_var_reads NVarCov NVarCov_SOL",
    "filter": "FILTER Filters",
    "population_af": "population_af",
    "cosmic": "in_cosmic COSMIC COSMIC_overlapping_mutations cosmic70",
    "context": "CONTEXT ref_context",
    **{role: " ".join(names) for role, names in SCORE_COLUMNS.items()},
    "ccf": "ccf ccf_hat CCF_PHYLO cancer_cell_fraction cancer_cell_frac ccf_expected_copies",
    "ccf_lower": "ccf_lower ccf_CI95_low ccf_CI_low ccf_expected_copies_lower",
    "ccf_upper": "ccf_upper ccf_CI95_high ccf_CI_high ccf_expected_copies_upper",
    "cluster": "cluster cluster_id",
    "driver": "is_driver",
    **{name: name for name in HISTORY},
}
_ONLY_READ = {
    "any_depth": "Depth Total_Depth Read_Depth DP",
    "allele1": "Tumor_Seq_Allele1",
    "normal_ref_count": "n_ref_count normal_ref_count normal_ref_reads",
    "known_as": "Existing_variation",
    "status": "Mutation_Status Somatic_Status Variant_Origin Status",
    "is_somatic": "is_somatic Somatic",
    "is_germline": "is_germline Germline",
    "judgement": "judgement judgment i_judgement",
    "passed": "PASS passed is_pass pass_filter",
    "validation": "Validation_Status",
    "exonic_class": _annovar("ExonicFunc"),
    "transcript_changes": f"{_annovar('AAChange')} HGVSp",
    "base_counts": "TD",
}
ROLES = {role: tuple(text.split()) for role, text in (_WRITTEN | _ONLY_READ).items() if role != "end"} | FREQUENCIES
SITE_ROLES = {role: ROLES[role] for role in ("chromosome", "position", "ref", "alt")}
_COLUMN_OF = {"class": "variant_class", "protein": "protein_change"}  # in a table of calls, where it is not the role
_COUNTS = ("depth", "ref_count", "alt_count", "normal_depth", "normal_alt_count")


def under_column_names(places: Mapping[str, int]) -> dict[str, int]:
    """The places of a table's columns, by the names that `calls_from_cells` looks for."""
    columns = {_COLUMN_OF.get(role, role): place for role, place in places.items()}
    if "protein_change" in columns:
        columns.pop("transcript_changes", None)
    if "known_as" in columns:  # VEP's SOMATIC describes the known variants at the site
        columns.pop("is_somatic", None)
    # Beside the tumour's counts, a plain DP is often the sum over tumour and normal.
    if (depth := columns.pop("any_depth", None)) is not None and not columns.keys() >= {"ref_count", "alt_count"}:
        columns.setdefault("depth", depth)
    return columns


def read_maf(path: Path, without: Collection[str] = ()) -> pd.DataFrame:
    """A compact table of calls, from a MAF that needs no importing. The columns `without` are not returned."""
    header = read_header(path, SITE_ROLES)
    places = under_column_names(header.locate(SITE_ROLES | {"sample": ROLES["sample"]}, ROLES))
    parts = []
    for cells in read_batches(header, {name: place for name, place in places.items() if name not in without}):
        parts.append(calls_from_cells(with_derived_columns(cells)).drop(columns=list(without)))
        for name in filter(cells.__contains__, HISTORY):
            parts[-1][name] = cells.categories(name)
    percent = in_percent(pd.concat([part["vaf"] for part in parts]))
    for part in parts:
        complete_counts(part, percent)
    return join_calls(parts)


def write_maf(path: Path, calls: pd.DataFrame, rows: np.ndarray | None = None, threads: int = 1) -> None:
    """Write calls as a MAF. `rows` selects and orders them without copying the table."""
    empty = [name for name in PUBLISHED if name in calls and calls[name].isna().all()]
    written = {_COLUMN_OF.get(role, role): text.split()[0] for role, text in _WRITTEN.items() if role not in empty}

    def as_written(part: pd.DataFrame) -> pd.DataFrame:
        table = {name: part[name] for name in written if name in part}
        table["gene"] = np.where(part["gene"].isna(), "Unknown", part["gene"].to_numpy(object))
        if "vaf" in part:
            table["vaf"] = part["vaf"].round(6)
        table |= {name: part[name].astype("int32[pyarrow]") for name in _COUNTS if name in part}
        return pd.DataFrame({written[name]: column for name, column in table.items()}, copy=False)

    write_table(path, calls, rows, as_written, threads)


def with_derived_columns(cells: Cells) -> Cells:
    """The table with the standard columns that some tables only imply."""
    if "exonic_class" in cells:
        # ANNOVAR gives the region, and apart from it the effect within an exon.
        region, effect = (cells.text(name) for name in ("variant_class", "exonic_class"))
        terms = [filter(None, pair) for pair in zip(region, effect, strict=True)]
        cells = cells.with_column("variant_class", [";".join(each).replace("exonic;unknown", "") for each in terms])
    if "transcript_changes" in cells and "protein_change" not in cells:
        cells = cells.with_column("protein_change", cells.text("transcript_changes", short_protein_change))
    if "base_counts" in cells and "alt_count" not in cells:
        cells = _with_base_counts(cells)
    return cells


def _with_base_counts(cells: Cells) -> Cells:
    """qSNP lists the tumour's reads by base and strand, as `C:6[33.3],9[35.3],T:16[28.2],30[34.2]`."""
    counts: dict[str, list[str]] = {"ref_count": [], "alt_count": []}
    for text, ref, *alleles in zip(*map(cells.verbatim, ("base_counts", "ref", "alt", "allele1")), strict=True):
        found = re.findall(r"([ACGT]):(\d+)\[[\d.]+\],(\d+)\[", text)
        reads = {base: str(int(forward) + int(reverse)) for base, forward, reverse in found}
        alt = next((each for each in alleles if each != ref), None)
        known = alt in reads and len(ref) == 1 and ref != "-"
        counts["ref_count"].append(reads.get(ref, "0") if known else "")
        counts["alt_count"].append(reads[alt] if known else "")
    return cells.with_column("ref_count", counts["ref_count"]).with_column("alt_count", counts["alt_count"])
