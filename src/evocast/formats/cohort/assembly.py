"""Joins a cohort's mutations, segments, structural variants, purities and panels under one list of samples."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evocast.data.cohort import Cohort
from evocast.errors import InputError, examples
from evocast.formats.cohort.builds import apparent_build, common_build
from evocast.formats.cohort.cbioportal import Study, is_study, open_study
from evocast.formats.cohort.panels import assigned_panels, coverage, read_panels
from evocast.formats.cohort.roster import (
    choose_calls,
    choose_samples,
    match_samples,
    sample_in_name,
    samples_of,
    with_sheet,
)
from evocast.formats.cohort.samples import ESTIMATES, gene_lists, read_purity, read_samples, read_study_samples
from evocast.formats.cohort.sources import Sources
from evocast.formats.copy_number.segment_records import read_segment_file
from evocast.formats.copy_number.segments import no_segments
from evocast.formats.references.symbols import Symbols, read_symbols
from evocast.formats.tables.identifiers import (
    panel_of,
    patient_of,
    require_overlap,
    respelled,
    sample_of_file,
    tumour_key,
)
from evocast.formats.variants.bedpe import no_svs
from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.mutation_files import CARRIED, refuse_namesakes
from evocast.formats.variants.svs import read_svs


@dataclass
class Import:
    """An imported cohort with compact calls, and a record of what the import did."""

    cohort: Cohort
    details: dict[str, Any]
    warnings: list[str]
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # by unit: in, each reason for leaving, out

    def count(self, unit: str, left_out: dict[str, int], kept: int) -> None:
        self.counts[unit] = {"in": kept + sum(left_out.values()), **left_out, "out": kept}


def assemble(sources: Sources) -> Import:
    """Read all of a cohort's files. A study supplies what the other sources do not."""
    if not (sources.mutations or sources.segments or sources.svs):
        raise InputError("Give --mutations or --study.")
    studies = [path for path in sources.mutations if is_study(path)]
    if len(studies) > 1:
        raise InputError(f"More than one study was given: {examples(studies)}. Import one at a time.")
    with ExitStack() as stack:
        study = stack.enter_context(open_study(studies[0])) if studies else None
        if study:
            mutations = [*study.mutations, *(path for path in sources.mutations if path not in studies)]
            if not mutations:
                raise InputError(f"{studies[0]}: the study has no mutations.")
            sources = replace(sources, mutations=mutations, segments=sources.segments or study.segments)
        imported = _assemble(sources, study)
    sources.stated.refuse_unused()
    return imported


def _assemble(sources: Sources, study: Study | None) -> Import:
    sheet = _sheet(sources, study)
    if sheet is not None:
        types = sheet.set_index("sample")["stated_type"].dropna().to_dict()
        sources = replace(sources, naming=replace(sources.naming, types=types))
    calls, found = sources.read_calls()
    lost_calls = _samples_of_rejects(sources)
    # A user's sheet lists sequenced samples. A study's lists all, so its case list adds those without calls.
    case_list = study.sequenced if study and not sources.sheet else None
    emptied = {row.sample for row in sources.rejects.rows if row.sample and sheet is None}
    emptied -= set(calls["patient"].cat.categories)
    samples = samples_of(calls, [*found.sequenced, *found.guessed, *emptied, *(case_list or ())])

    with_svs = CallSet(rejects=sources.rejects)
    svs = _joined(no_svs(), [read_svs(path, sources.naming, with_svs) for path in sources.svs])
    named = samples if sources.mutations else samples_of(calls, with_svs.sequenced)
    segments, builds = _read_segments(sources, named, () if sheet is None else sheet["sample"])
    if not sources.mutations:
        samples = samples_of(calls, [*segments["sample"].unique(), *with_svs.sequenced])
    if sheet is not None:
        if case_list is not None:
            sheet = sheet[sheet["sample"].isin(match_samples(sheet, samples["sample"], "the study's mutations").index)]
        samples = with_sheet(samples, sheet, found.guessed)
    if samples.empty:
        raise InputError("The files contain no samples. Check that they have rows below their headers.")
    samples = _with_carried(samples, calls).assign(build=common_build(found.builds | builds | with_svs.builds))
    samples["sequenced"] &= bool(sources.mutations)

    roster = choose_samples(samples, calls, sources.sample_type)
    chosen = _with_purities(roster.samples, sources)
    segments = _of_samples(chosen, segments if sources.segments else _segments_at(calls), sources.segments)
    chosen["svs_called"] = chosen["sample"].isin(match_samples(chosen, with_svs.sequenced, examples(sources.svs)).index)
    chosen_svs = _of_samples(chosen, svs, sources.svs, with_svs.sequenced)
    symbols = read_symbols(sources.hgnc)
    germline, germline_left_out = _germline(sources, samples, chosen, symbols)
    calls, left_out = _chosen_calls(calls, chosen, symbols, sources.reference)
    chosen["rejected_rows"] += _count_by_sample(_samples_of_rejects(sources), chosen)
    # A sample that lost all its calls is not known to have no mutation.
    chosen["sequenced"] &= ~chosen["sample"].isin(set(lost_calls).difference(calls["sample"].cat.categories))

    lists = {} if sheet is None else gene_lists(sheet)[0]
    lists |= read_panels([*(study.panels if study else ()), *sources.panels], sources.stated)
    lists = {panel: frozenset(symbols.current(gene).upper() for gene in genes) for panel, genes in lists.items()}
    chosen["panel"] = assigned_panels(chosen, study, lists, given=bool(sources.panels))

    panels, common_genes = coverage(chosen, calls, lists)
    cohort = Cohort(calls, chosen, segments, chosen_svs, panels, common_genes, germline, sources.rejects.table())
    lost_patients = samples["patient"].nunique() - chosen["patient"].nunique()
    imported = Import(cohort, _details(cohort, lists, found.classless), _warnings(cohort, lost_patients, found))
    imported.count("mutations", found.skipped | {"rejected": len(lost_calls)} | left_out, len(calls))
    imported.count("svs", with_svs.skipped | {"sample_not_chosen": len(svs) - len(chosen_svs)}, len(chosen_svs))
    imported.count("samples", roster.left_out, len(chosen))
    imported.count("patients", {"no_sample_of_the_type": lost_patients}, chosen["patient"].nunique())
    if sources.germline:
        imported.count("germline", germline_left_out, len(germline))
    return imported


def assemble_alternatives(sources: Sources, roster: pd.DataFrame) -> Import:
    """Read other calls, segments or purities for imported samples. The cohort lists the samples of the last two."""
    calls, found = sources.read_calls()
    theirs = match_samples(roster, calls["sample"].cat.categories, examples(sources.mutations)).drop_duplicates()
    calls["sample"] = calls["sample"].map(dict(zip(theirs, theirs.index, strict=True)), "ignore").astype("category")
    calls, left_out = _chosen_calls(calls, roster, Symbols(), None)
    segments, builds = _read_segments(sources, roster)
    segments = _of_samples(roster, segments, sources.segments)
    common_build({"the imported cohort": Cohort(calls, roster).build} | found.builds | builds)
    samples = roster[roster["sample"].isin(segments["sample"])] if sources.segments or not sources.purity else roster
    if sources.purity:
        unknown = {name: np.nan for name in ESTIMATES if name != "sex"}
        samples = _with_purities(samples.assign(**unknown), sources).dropna(subset="purity")
    sources.stated.refuse_unused()

    imported = Import(Cohort(calls, samples, segments, rejected=sources.rejects.table()), {}, _few(found.warnings))
    imported.counts["samples"] = {"in": len(roster), "with_other_purity_or_segments": len(samples)}
    if sources.mutations:
        imported.count("mutations", left_out, len(calls))
        imported.counts["samples"]["with_other_calls"] = len(theirs)
    return imported


def as_for_model(cohort: Cohort, trained: Mapping[str, Any]) -> Cohort:
    """The import with burden counted on the genes of a model's training import, which `trained` describes.

    A panel's burden cannot be compared with an exome's, so it is missing for a model of exomes.
    """
    if "burden_genes" not in trained:  # the model is from before panels were known, and counted every call
        return replace(cohort, common_genes=None)
    if trained["burden_genes"] is None:
        return replace(cohort, common_genes=frozenset() if cohort.panels else None)
    return replace(cohort, common_genes=frozenset(trained["burden_genes"]))


def _sheet(sources: Sources, study: Study | None) -> pd.DataFrame | None:
    if sources.sheet:
        return read_samples(sources.sheet, sources.stated).drop(columns="shard", errors="ignore")
    return read_study_samples(study.sample_table, sources.stated) if study and study.sample_table else None


def _chosen_calls(
    calls: pd.DataFrame, samples: pd.DataFrame, symbols: Symbols, reference: Path | None, somatic: bool = True
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The samples' calls in order, and the others by reason. `calls` is emptied, so that memory holds them once."""
    rows, dropped = choose_calls(calls, samples["sample"], somatic)
    wanted = [name for name in calls if name not in (*CARRIED, "somatic")]
    calls = pd.DataFrame({name: calls.pop(name).array.take(rows) for name in wanted}, copy=False)
    calls["sample"] = calls["sample"].cat.remove_unused_categories()
    calls["patient"] = calls["sample"].map(samples.set_index("sample")["patient"].to_dict(), "ignore")
    build = samples["build"].dropna()[:1]
    calls["build"] = pd.Categorical.from_codes(np.full(len(calls), len(build) - 1, np.int8), build)
    calls["gene"] = symbols.of_calls(calls)
    if reference:
        from evocast.formats.references.genome import trinucleotides  # pysam is slow to load

        calls["context"] = trinucleotides(reference, calls)
    return calls, dropped


def _germline(
    sources: Sources, everyone: pd.DataFrame, chosen: pd.DataFrame, symbols: Symbols
) -> tuple[pd.DataFrame, dict[str, int]]:
    """A normal's patient is the sheet's, the barcode's, or that of the sample which its name starts with."""
    if not sources.germline:
        return pd.DataFrame(), {}
    calls, found = sources.read_calls(germline=True)
    owners = {patient: patient for patient in everyone["patient"]} | everyone.set_index("sample")["patient"].to_dict()
    normals = samples_of(calls).assign(build=common_build({"the tumours": everyone["build"].iloc[0], **found.builds}))
    normals["patient"] = [
        owners.get(sample_in_name(sample, owners), patient_of(patient))
        for sample, patient in zip(normals["sample"], normals["patient"], strict=True)
    ]
    require_overlap("The cohort's patients", everyone["patient"], examples(sources.germline), normals["patient"])
    return _chosen_calls(calls, normals[normals["patient"].isin(chosen["patient"])], symbols, None, somatic=False)


def _read_segments(
    sources: Sources, samples: pd.DataFrame, also_known: Collection[str] = ()
) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """The segments under their files' names for the samples, and the build of each file."""
    paths, known = sources.segments, {*samples["sample"], *samples["patient"], *also_known}
    profiles = {
        path: read_segment_file(path, sample_in_name(sample_of_file(path.name), known), sources.stated, sources.rejects)
        for path in paths
    }
    refuse_namesakes({path: table["sample"].unique() for path, table in profiles.items()})
    if len(paths) == 1 == len(samples) and set(profiles[paths[0]]["sample"]) == {sample_of_file(paths[0].name)}:
        profiles[paths[0]]["sample"] = samples["sample"].iloc[0]  # one tumour, and one nameless profile
    builds = {str(path): apparent_build(table) for path, table in profiles.items()}
    return _joined(no_segments(), list(profiles.values())), builds


def _segments_at(calls: pd.DataFrame) -> pd.DataFrame:
    """The copy numbers that a table gives beside its mutations, as segments of one base and one probe."""
    if not {"major_cn", "minor_cn"} <= set(calls):
        return no_segments()
    calls = calls[(calls["major_cn"] + calls["minor_cn"]).notna()]
    copies = calls[["major_cn", "minor_cn"]].clip(lower=0)
    segments = calls[["sample", "chromosome"]].astype(object).assign(start=calls["position"], end=calls["position"])
    segments = segments.assign(probes=1.0, major_cn=copies.max(axis=1), minor_cn=copies.min(axis=1))
    segments["total_cn"] = segments["average_cn"] = copies.sum(axis=1)
    place = ["sample", "chromosome", "start"]
    return segments.drop_duplicates(place).sort_values(place).reindex(columns=no_segments().columns)


def _with_carried(samples: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """With what the mutation tables say of each sample, unless the sheet has said it."""
    carried = calls[calls.columns.intersection(["purity", "ploidy", "panel"])].copy()
    if "normal_cn" in calls:
        carried["sex"] = calls["normal_cn"].where(calls["chromosome"] == "X").map({1: "male", 2: "female"})
    if carried.columns.empty:
        return samples
    carried = carried.astype(object).mask(carried.astype(object).isin([0, -1]))
    said = carried.groupby(calls["sample"].astype(object)).first().rename_axis("sample")
    return _filled(samples, said, overwrite=False)


def _with_purities(samples: pd.DataFrame, sources: Sources) -> pd.DataFrame:
    if not sources.purity:
        return samples
    known = {*samples["sample"], *samples["patient"]}
    only = samples["sample"].iloc[0] if len(samples) == 1 == len(sources.purity) else None
    tables = [
        read_purity(path, only or sample_in_name(sample_of_file(path.name), known), sources.stated, sources.rejects)
        for path in sources.purity
    ]
    # Of a tumour's aliquots, one with estimates is worth more than one without.
    estimated = _joined(tables[0], tables).dropna(subset=[name for name in ESTIMATES if name != "sex"], how="all")
    table = _of_samples(samples, estimated, sources.purity)
    return _filled(samples, table.set_index("sample")[ESTIMATES], overwrite=True)


def _filled(samples: pd.DataFrame, values: pd.DataFrame, overwrite: bool) -> pd.DataFrame:
    """`values` is indexed by sample."""
    samples = samples.set_index("sample")
    samples.update(values.infer_objects(), overwrite=overwrite)
    return samples.reset_index()


def _samples_of_rejects(sources: Sources) -> list[str]:
    """Whose each row is that has been set aside so far."""
    return [row.sample or sample_of_file(row.path.name) for row in sources.rejects.rows]


def _count_by_sample(names: list[str], samples: pd.DataFrame) -> pd.Series:
    """A name may be another assay's for the tumour, or that of the whole patient."""
    spellings, own = respelled(names, samples["sample"]), set(samples["sample"])
    names = [spellings.get(name, name) for name in names]
    of_tumours, of_patients = Counter(map(tumour_key, names)), Counter(name for name in names if name not in own)
    return np.maximum(samples["sample"].map(tumour_key).map(of_tumours), samples["patient"].map(of_patients))


def _joined(empty: pd.DataFrame, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    names = pd.Index([name for table in filled for name in table["sample"].unique()])
    if names.has_duplicates:
        raise InputError(
            f"Two files describe the same sample: {examples(names[names.duplicated()].unique())}. Give one file per "
            "sample."
        )
    return pd.concat(filled, ignore_index=True) if filled else empty


def _of_samples(
    samples: pd.DataFrame, table: pd.DataFrame, paths: Sequence[Path], names: Collection[str] = ()
) -> pd.DataFrame:
    """The rows of another assay that belong to the samples, under their names and in their order."""
    theirs = match_samples(samples, names or table["sample"].unique(), examples(paths))
    matched = pd.DataFrame({"ours": theirs.index.to_numpy(object), "sample": theirs.to_numpy(object)}).merge(table)
    return matched.assign(sample=matched["ours"])[table.columns]


def _details(cohort: Cohort, listed_panels: Collection[str], classless: int) -> dict[str, Any]:
    """Models store these, so they name no patient."""
    samples, patients = cohort.samples, cohort.samples["patient"]
    details = {
        "build": cohort.build,
        "patients_with_segments": patients[samples["sample"].isin(cohort.segments["sample"])].nunique(),
        "patients_with_purity": patients[samples["purity"].notna()].nunique(),
        "patients_with_several_samples": patients[patients.duplicated()].nunique(),
        "rejected_rows": len(cohort.rejected),
        "calls_without_class_column": classless,
        "burden_genes": None if cohort.common_genes is None else sorted(cohort.common_genes),
    }
    if cohort.common_genes is not None:
        details["common_genes"] = len(cohort.common_genes)
        details["panels"] = {
            panel: {"samples": int(count), "genes": len(cohort.panels[panel]) if panel in listed_panels else None}
            for panel, count in samples["panel"].value_counts().items()
        }
    return details


def _warnings(cohort: Cohort, lost_patients: int, found: CallSet) -> list[str]:
    """What the user should know, although the cohort is right as it is."""
    samples, calls, warnings = cohort.samples, cohort.calls, _few(found.warnings)
    if len(calls) and calls["alt_count"].isna().all() and "ccf" not in calls and not warnings:
        warnings.append("The mutations have no read counts, so clones cannot be inferred.")
    if len(empty := samples["sample"][samples["sequenced"] & ~samples["sample"].isin(calls["sample"].cat.categories)]):
        warnings.append(f"Samples with no calls count as sequenced tumours without mutations: {examples(empty)}.")
    if len(flagged := samples["patient"][samples["rejected_rows"] > 0].unique()):
        warnings.append(
            f"Some rows could not be read and were set aside, so the data of {examples(flagged)} are incomplete."
        )
    if lost_patients > samples["patient"].nunique():
        warnings.append(
            f"{lost_patients} patients have no sample of the chosen type, and were left out. To include other types, "
            "set --sample-type."
        )
    if samples["sample"].map(panel_of).notna().any() and samples["stated_type"].isna().all():
        warnings.append("No table gives the samples' types, so metastases, if there are any, count as primary tumours.")
    return warnings


def _few(warnings: list[str]) -> list[str]:
    warnings = list(dict.fromkeys(warnings))
    return warnings if len(warnings) <= 5 else [*warnings[:4], f"{len(warnings) - 4} more files have similar warnings."]
