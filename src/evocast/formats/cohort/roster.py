"""Decides which samples make up a cohort (its roster), whose they are, and what other files call them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.cohort.samples import samples_from_names
from evocast.formats.tables.identifiers import (
    UNKNOWN_TYPE,
    aliquot_rank,
    patient_of,
    require_overlap,
    respelled,
    tumour_key,
)
from evocast.formats.variants.variant_classes import SEVERITY
from evocast.genome import CHROMOSOMES

ANY_TYPE = "all"
_FEW_UNLISTED = 0.05
_CALLERS_MARKS = r"(?i)^tumou?r[_.-]|[._](?:mutect2?|strelka2?|varscan2?|muse|bam)$"


@dataclass(frozen=True)
class Roster:
    samples: pd.DataFrame
    left_out: dict[str, int]  # samples, by reason


def samples_of(calls: pd.DataFrame, also: Collection[str] = ()) -> pd.DataFrame:
    """The samples of a compact table of calls, and others that are named."""
    pairs = calls.loc[calls["patient"].notna(), ["sample", "patient"]].drop_duplicates().astype(object)
    stated = pairs.assign(patient=pairs["patient"].map(patient_of)).drop_duplicates().set_index("sample")["patient"]
    if stated.index.has_duplicates:
        sample = stated.index[stated.index.duplicated()][0]
        raise InputError(
            f"The sample {sample!r} belongs to more than one patient: {examples(stated[sample])}. Give each patient's "
            "samples their own names."
        )
    names = sorted({*calls["sample"].cat.remove_unused_categories().cat.categories, *also})
    samples = samples_from_names(np.array(names, object))
    patients = stated.to_dict()
    samples["patient"] = [patients.get(*pair) for pair in zip(names, samples["patient"], strict=True)]
    return samples


def with_sheet(samples: pd.DataFrame, sheet: pd.DataFrame, optional: Collection[str] = ()) -> pd.DataFrame:
    """Apply a sample sheet, keeping the names that the data use. It must list all but the `optional` samples.

    A plain list of patients, such as a study's clinical table, may lack a few samples.
    """
    spelled = _best_aliquots(samples).set_index("key")["sample"]
    aliquots = sheet["sample"].map(tumour_key).map(spelled).where(~sheet["sample"].isin(samples["sample"]))
    spellings = respelled(sheet["sample"], samples["sample"])
    names = aliquots.where(aliquots.notna(), sheet["sample"].map(lambda name: spellings.get(name, name)))
    own_patients = sheet["patient"].eq(sheet["sample"].map(patient_of)).all()
    sheet = sheet.assign(sample=names).drop_duplicates("sample")
    if own_patients:  # the sheet names none, so those that the mutations name stand
        stated = samples[samples["patient"] != samples["sample"]].set_index("sample")["patient"]
        sheet["patient"] = sheet["sample"].map(stated).combine_first(sheet["patient"])
    listed = samples["sample"].map(tumour_key).isin(sheet["sample"].map(tumour_key))
    unlisted = samples[~listed & ~samples["sample"].isin(optional)]
    mere_list = own_patients and sheet["stated_type"].isna().all()
    if len(unlisted) and mere_list and len(unlisted) <= _FEW_UNLISTED * len(samples):
        return pd.concat([sheet, unlisted], ignore_index=True)
    if len(unlisted):
        raise InputError(
            f"The sample sheet lacks {examples(unlisted['sample'])}; it lists {examples(sheet['sample'])}. "
            "List every sample, spelled as in the mutations."
        )
    return sheet


def choose_samples(samples: pd.DataFrame, calls: pd.DataFrame | None, sample_type: str) -> Roster:
    """Choose the tumours of one type, and the best aliquot of each. An aliquot with no passing call comes last."""
    types = samples["sample_type"]
    of_type = ~types.isin(["normal", "other"]) if sample_type == ANY_TYPE else types == sample_type
    if sample_type == "primary":  # as for a name that says nothing, unless the patient has a known primary
        of_type |= (types == UNKNOWN_TYPE) & ~samples["patient"].isin(samples["patient"][of_type])
    wanted = samples[of_type]
    if wanted.empty:
        found = examples(types.unique())
        raise InputError(
            f"No sample is of the type {sample_type!r}. The types found are {found}; choose one with --sample-type."
        )
    passing = [] if calls is None else calls["sample"][~_failed(calls)].unique()
    chosen = _best_aliquots(wanted, failed=~wanted["sample"].isin(passing)).drop(columns="key")
    left_out = {"other_sample_type": len(samples) - len(wanted), "further_aliquot": len(wanted) - len(chosen)}
    return Roster(chosen.sort_values(["patient", "sample"], ignore_index=True), left_out)


def of_primary_tumours(values: pd.DataFrame, sheet: pd.DataFrame | None) -> tuple[pd.DataFrame, Roster]:
    """Average a table of samples over each patient's primary tumours. Also returns the samples that were chosen."""
    samples = samples_from_names(values.index.to_numpy(object))
    if sheet is not None:
        samples = with_sheet(samples, sheet)
    roster = choose_samples(samples[samples["sample"].isin(values.index)], None, "primary")
    return values.loc[roster.samples["sample"]].groupby(roster.samples["patient"].to_numpy()).mean(), roster


def choose_calls(calls: pd.DataFrame, samples: pd.Series, somatic: bool = True) -> tuple[np.ndarray, dict[str, int]]:
    """The rows of the samples' calls, each call once and in genome order; and the others, counted by reason.

    Of repeats, one that passed is kept, then the deepest, then the most severe. The file's order never decides.
    """
    sample = _ranks(calls["sample"], {name: rank for rank, name in enumerate(samples)}, -1)
    rows = np.flatnonzero((sample >= 0) & (calls["somatic"].to_numpy() | (not somatic))).astype(np.int32)
    dropped = {"sample_not_chosen": int((sample < 0).sum()), "not_somatic": int((sample >= 0).sum()) - len(rows)}
    contigs = [*CHROMOSOMES, *sorted(set(calls["chromosome"].cat.categories) - set(CHROMOSOMES))]
    key = sample[rows].astype(np.int64) * len(contigs)
    key += _ranks(calls["chromosome"], {name: rank for rank, name in enumerate(contigs)}, -1)[rows]
    key <<= 31
    key += calls["position"].to_numpy()[rows]
    del sample
    rows = rows[np.argsort(key)]
    key.sort()
    same = np.append(key[1:] == key[:-1], False)[: len(key)]
    tied = np.flatnonzero(same | np.roll(same, 1))

    rivals = calls.iloc[rows[tied]].reset_index(drop=True)
    merit = pd.DataFrame(
        {
            "key": key[tied],
            **{name: rivals[name] for name in ("ref", "alt")},
            "failed": _failed(rivals),
            **{name: -rivals[name] for name in ("depth", "alt_count", "normal_depth")},
            "severity": _ranks(rivals["variant_class"], SEVERITY, len(SEVERITY)),
            **{name: rivals[name] for name in ("normal_alt_count", "gene", "protein_change", "filter")},
        }
    )
    merit = merit.sort_values(list(merit.columns))
    rows[tied] = rows[tied][merit.index]
    repeats = tied[merit.duplicated(["key", "ref", "alt"]).to_numpy()]
    return np.delete(rows, repeats), dropped | {"repeated": len(repeats)}


def match_samples(roster: pd.DataFrame, names: Collection[str], source: str) -> pd.Series:
    """For each of the cohort's samples that another assay also measured, its name in that assay's file.

    Names match exactly, as aliquots of one tumour, as the name of a patient who has one sample, or as another
    spelling of any of these. If none does, the marks that pipelines add to a VCF's column are dropped, as from
    `TUMOR_P1.Mutect`.
    """
    theirs = pd.DataFrame({"sample": pd.Series(sorted(set(names)), dtype=object)})
    by_key = _best_aliquots(theirs).set_index("key")["sample"]
    ours = roster.set_index("sample", drop=False)
    matched = ours["sample"].where(ours["sample"].isin(theirs["sample"]))
    primary = ours["sample_type"].isin(["primary", UNKNOWN_TYPE])
    only_primary = ours["patient"].where(primary & ~ours["patient"].duplicated(keep=False))
    for keys in (ours["sample"].map(tumour_key), only_primary):
        matched = matched.where(matched.notna(), keys.map(by_key))
    for keys in (ours["sample"], only_primary):
        spellings = respelled(keys[matched.isna()].dropna(), set(theirs["sample"]) - set(matched))
        matched = matched.where(matched.notna(), keys.map(spellings))
    if matched.isna().all():
        bare = ours["sample"].str.replace(_CALLERS_MARKS, "", regex=True)
        matched = bare.where(bare.isin(theirs["sample"]) & ~bare.duplicated(keep=False))
    require_overlap("The cohort's samples", matched.fillna(ours["sample"]), source, theirs["sample"])
    return matched.dropna()


def sample_in_name(name: str, samples: Collection[str]) -> str:
    """The sample that a file's name starts with, as `P1` in `P1_run2`; or else the name itself."""
    starts = [name[:end] for end in range(len(name), 0, -1) if end == len(name) or not name[end].isalnum()]
    return next((start for start in starts if start in samples), name)


def _best_aliquots(samples: pd.DataFrame, failed: pd.Series | None = None) -> pd.DataFrame:
    """One row for each tumour, with its `key`."""
    ranks = [aliquot_rank(name) for name in samples["sample"]]
    flags = [False] * len(samples) if failed is None else failed.tolist()
    order = sorted(range(len(samples)), key=lambda row: (flags[row], ranks[row]))
    return samples.assign(key=samples["sample"].map(tumour_key)).iloc[order].drop_duplicates("key")


def _failed(calls: pd.DataFrame) -> np.ndarray:
    flags = calls["filter"].cat
    return np.append(~flags.categories.str.upper().isin(["PASS", "KEEP"]), False)[flags.codes]


def _ranks(column: pd.Series, ranks: Mapping[str, int], otherwise: int) -> np.ndarray:
    by_code = [*(ranks.get(name, otherwise) for name in column.cat.categories), otherwise]
    return np.array(by_code, np.int32)[column.cat.codes]
