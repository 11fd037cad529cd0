"""Reads a clinical table, or a cBioPortal study's two, into an outcome and baseline covariates."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.leakage import refuse_outcome_copies
from evocast.data.outcome import COLUMNS, Outcome
from evocast.errors import InputError, examples
from evocast.formats.clinical.covariates import read_covariate, refuse_missing_codes
from evocast.formats.clinical.follow_up import refuse_follow_up
from evocast.formats.clinical.outcomes import OutcomeColumns, read_outcome_columns
from evocast.formats.clinical.selection import Rule, apply_rules
from evocast.formats.clinical.status import rejoined
from evocast.formats.clinical.time_units import column_units
from evocast.formats.cohort.cbioportal import is_study, open_study
from evocast.formats.tables import limits
from evocast.formats.tables.cells import Cells
from evocast.formats.tables.identifiers import UNKNOWN_TYPE, patient_of, study_sample_type_name
from evocast.formats.tables.reading import Aliases, Header, read_columns, read_header

PATIENT_COLUMNS = (
    *("patient", "bcr_patient_barcode", "Patient_ID", "Patient_Identifier", "icgc_donor_id", "submitter_id"),
    *("case_submitter_id", "cases.submitter_id", "case_id", "subject_id", "subject", "participant_id"),
    *("USUBJID", "SUBJID"),
    *("Tumor_Sample_Barcode", "sample", "Sample_ID", "ID", ""),
)
_ALWAYS_COUNTED = ("not_selected", "repeated_row", "no_outcome", "no_follow_up_time", "censored_before_horizon")
_FEW_AT_RISK = 10


@dataclass(frozen=True)
class Request:
    """What the user wants of a clinical table."""

    covariates: Sequence[str] = ()
    outcome: OutcomeColumns = field(default_factory=OutcomeColumns)
    keep: Sequence[Rule] = ()
    patient_column: str | None = None
    sheet: str | None = None
    allow_follow_up: Collection[str] = ()
    strata: str | None = None
    measures: Sequence[str] = ()  # read as covariates are, for a score that is derived from them
    renamed: Mapping[str, str] = field(default_factory=dict)  # the file's column for each name, where they differ

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        names = self.outcome.names | {f"covariate {name}": name for name in (*self.covariates, *self.measures)}
        names |= {rule.key: rule.column for rule in self.keep}
        names |= {"strata": self.strata} if self.strata else {}
        patient = (self.patient_column,) if self.patient_column else PATIENT_COLUMNS
        return {"patient": patient} | {key: (self.renamed.get(name, name),) for key, name in names.items()}

    @property
    def typed(self) -> list[str]:
        """The names of columns that the user gave."""
        return [names[0] for key, names in self.columns.items() if key != "patient" or self.patient_column]

    def fitted_to(self, names: Sequence[str]) -> "Request":
        """Restore the column names that contain commas, which the command line has split."""
        outcome = replace(self.outcome, time=tuple(rejoined(self.outcome.time, names)))
        return replace(self, covariates=rejoined(self.covariates, names), outcome=outcome)


@dataclass
class Clinical:
    """A clinical table as read, with what was left out of it."""

    outcome: pd.DataFrame  # by patient, as `Outcome.from_frame` takes it
    covariates: pd.DataFrame
    measures: list[pd.Series]
    kinds: dict[str, str]  # how each covariate was read
    time_unit: str | None
    counts: dict[str, int]
    warnings: list[str]
    left_out: pd.Series  # by patient, the reason, which is a key of `counts`


def read_clinical(path: Path, request: Request) -> Clinical:
    """Read the outcome and the covariates that the user names. No other column is used.

    Parameters
    ----------
    path
        A table with one row per patient, or a cBioPortal study.
    request
        The columns to read.

    Returns
    -------
    The outcome and the covariates, each indexed by patient, and the counts of patients who were left out.
    """
    if not is_study(path):
        header = read_header(path, request.columns, request.sheet)
        request = request.fitted_to(header.names)
        header.require_typed(request.typed)
        if not request.patient_column and header.find(PATIENT_COLUMNS) is None:
            request = replace(request, patient_column=_patient_column(header))
        return _interpret(_read_cells(header, request.columns), request, header.names, column_units(header))
    with open_study(path) as study:
        tables = [table for table in (study.patient_table, study.sample_table) if table]
        if not tables:
            raise InputError(f"{path}: the study has no clinical table.")
        header, *others = (read_header(table, {"patient": ("PATIENT_ID",)}) for table in tables)
        names = list(dict.fromkeys(name for table in (header, *others) for name in table.names))
        request = request.fitted_to(names)
        replace(header, names=names).require_typed(request.typed)
        elsewhere = {key: each for key, each in request.columns.items() if others and header.find(each) is None}
        cells = _read_cells(header, {key: each for key, each in request.columns.items() if key not in elsewhere})
        if elsewhere:
            cells = _with_sample_columns(cells, others[0], elsewhere)
        units = {name: unit for table in (*others, header) for name, unit in column_units(table).items()}
        return _interpret(cells, request, header.names, units)


def refuse_summary_rows(cells: Cells, name: str) -> None:
    """A row of totals or means below a table is neither a patient nor a gene."""
    summary = np.isin(cells.verbatim(name, str.casefold), ("total", "sum", "mean", "average", "median"))
    cells.check(name, summary, "is a summary. Delete its row")


def _patient_column(header: Header) -> str:
    """The one column that is named like an identifier and holds different texts. Numbers could match by accident."""
    cells = read_columns(header, {name: place for place, name in enumerate(header.names) if name}, limits.PATIENTS)
    distinct = [name for name in cells.columns if len(set(cells.text(name)) - {None}) >= 0.9 * len(cells)]
    named = [name for name in distinct if re.search(r"(ID|Id|(\b|_)id|(?i:barcode|identifier))$", name)]
    texts = [name for name in distinct if cells.try_numbers(name)[1].all()]
    if len(named) == 1 and named[0] in texts:
        return named[0]
    likely = dict.fromkeys([*named, *texts] or distinct)
    raise InputError(
        f"{header.path}, line {header.line}: no column is known to name the patients. Name it with --patient-column; "
        f"likely: {examples(likely, 5)}. The columns are {examples(header.names, 150)}."
    )


def _read_cells(header: Header, required: Aliases) -> Cells:
    columns = header.locate(required, {"redaction": ("Redaction",)})
    for key in required:
        label = header.names[columns[key]]
        if label and header.names.count(label) > 1:
            raise InputError(f"{header.path}, line {header.line}: two columns are named {label!r}. Rename one.")
        others = [
            columns[other] for other in required if not other.startswith(("covariate", "keep", "strata", "entry"))
        ]
        if key.startswith("covariate") and columns[key] in others:
            raise InputError(f"{header.path}: {label!r} is the outcome or the patient's name, not a covariate.")
    cells = read_columns(header, columns, limits.PATIENTS)
    # TCGA's biotab files have up to two more header rows, which end with the row of data element numbers.
    element_rows = np.flatnonzero([name.startswith("CDE_ID") for name in cells.verbatim("patient")[:3]])
    return cells.take(np.arange(len(cells)) > element_rows.max(initial=-1))


def _with_sample_columns(patients: Cells, header: Header, wanted: Aliases) -> Cells:
    """Add columns of a study's sample table to its patients.

    The values come from each patient's primary tumours, or else from samples of unknown type. Values that disagree are
    missing.
    """
    cells = read_columns(header, header.locate({"patient": ("PATIENT_ID",), **wanted}, {"type": ("SAMPLE_TYPE",)}))
    owners = pd.Series(cells.identifiers("patient"))
    types = pd.Series(cells.text("type", study_sample_type_name)).fillna(UNKNOWN_TYPE)
    preference = types.map({"primary": 0, UNKNOWN_TYPE: 1}).fillna(2)
    used = preference == preference.groupby(owners).transform("min")
    for key in wanted:
        values = pd.Series(cells.text(key))[used].groupby(owners)
        agreed = values.first().where(values.nunique() == 1).reindex(patients.identifiers("patient"))
        patients = patients.with_column(key, agreed.fillna("").tolist())
    return replace(patients, labels={**cells.labels, **patients.labels})


def _interpret(cells: Cells, request: Request, all_names: list[str], units: Mapping[str, str]) -> Clinical:
    baseline = [cells.labels[key] for key in request.columns if key.startswith(("covariate", "strata"))]
    refuse_follow_up(cells.path, baseline, request.allow_follow_up)
    if not len(cells):
        raise InputError(f"{cells.path}: there are no patients below the header.")
    refuse_summary_rows(cells, "patient")
    failed, missing = apply_rules(cells, request.keep)
    everyone = pd.Index(cells.verbatim("patient", patient_of))
    left_out = {"not_selected": everyone[failed], "no_value_to_select_by": everyone[missing]}
    cells = cells.take(~failed & ~missing)

    outcome, unit = pd.DataFrame(index=range(len(cells))), None
    if request.outcome.names:
        outcome, unit = read_outcome_columns(cells, request.outcome, all_names, units)
    if request.strata:
        outcome["stratum"] = cells.text("strata", str.casefold)
    covariates, kinds = _read_covariates(cells, request)
    patients = pd.Series(cells.identifiers("patient", patient_of), name="patient")
    copies = pd.concat([patients, outcome, covariates], axis=1, ignore_index=True).duplicated()
    cells.check("patient", patients.duplicated() & ~copies, "has two rows that differ. Keep one")
    left_out["repeated_row"] = pd.Index(patients[copies])
    warnings = _warnings(cells, request.outcome, outcome.set_index(patients), units)
    outcome, covariates = (
        table.set_index(patients)[~copies.to_numpy()].sort_index() for table in (outcome, covariates)
    )

    if unit:
        outcome["time_unit"] = unit
    elif request.outcome.time and cells.labels["time 0"].casefold() != "time":
        outcome["time_column"] = cells.labels["time 0"]
    outcome = _usable(outcome, request.outcome.horizon, left_out) if len(outcome.columns) else outcome.iloc[:0]
    if len(late := left_out.get("entered_after_follow_up", ())) > len(outcome):
        raise InputError(
            f"{cells.path}: for {len(late):,} patients, {cells.labels['entry']!r} is not before the end of follow-up. "
            "--entry and --time must count from the same start, such as diagnosis, and be in the same unit."
        )
    if request.outcome.names:
        if outcome.empty:
            named = examples(request.outcome.names.values())
            raise InputError(f"{cells.path}: no patient has a usable outcome in {named}.")
        refuse_outcome_copies(cells.path, covariates, Outcome.from_frame(outcome), request.allow_follow_up)
    labels = {
        name if name in request.renamed else cells.labels[f"covariate {name}"]: name for name in request.covariates
    }
    measures = [covariates[name] for name in request.measures]
    covariates = covariates[list(labels.values())].set_axis(list(labels), axis=1)
    kinds = {label: kinds[name] for label, name in labels.items()}
    counts = {"in": len(everyone)} | {
        reason: len(rows) for reason, rows in left_out.items() if len(rows) or reason in _ALWAYS_COUNTED
    }
    reasons = pd.Series(
        {name: reason for reason, rows in left_out.items() for name in rows}, dtype=object, name="reason"
    )
    kept = outcome.index if len(outcome.columns) else covariates.index
    reasons = reasons.drop(["", *kept], errors="ignore").sort_index()
    return Clinical(outcome, covariates, measures, kinds, unit, counts, warnings, reasons)


def _read_covariates(cells: Cells, request: Request) -> tuple[pd.DataFrame, dict[str, str]]:
    table, kinds = pd.DataFrame(index=range(len(cells))), {}
    for name in (*request.covariates, *request.measures):
        key = f"covariate {name}"
        cells.refuse_thousands_points(key)
        table[name], kinds[name] = read_covariate(cells, key)
        if kinds[name] == "numeric":
            refuse_missing_codes(cells, key, table[name].to_numpy())
        if table[name].isna().all() and len(table) > 1:
            raise InputError(f"{cells.path}: column {cells.labels[key]!r} has no value for any patient. Leave it out.")
    return table, kinds


def _usable(outcome: pd.DataFrame, horizon: float | None, left_out: dict[str, pd.Index]) -> pd.DataFrame:
    """The patients who have an outcome. The others are added to `left_out`, under the first reason that applies."""
    reasons = {}
    if "conflict" in outcome:
        reasons["conflicting_outcome"] = outcome.pop("conflict")
    reasons["no_outcome"] = outcome.drop(columns="entry", errors="ignore").isna().any(axis=1)
    if "time" in outcome:
        reasons["no_follow_up_time"] = outcome["time"] <= 0
    if "entry" in outcome:
        outcome["entry"] = outcome["entry"].clip(lower=0)
        reasons["no_entry_time"] = outcome["entry"].isna()
        reasons["entered_after_follow_up"] = outcome["entry"] >= outcome["time"]
    if horizon:
        labels = Outcome.from_frame(outcome).as_binary(horizon).to_frame().reindex(columns=["label", "label_name"])
        outcome = outcome.join(labels)
        reasons["censored_before_horizon"] = outcome["label"].isna()
    kept = pd.Series(True, outcome.index)
    for reason, applies in reasons.items():
        left_out[reason], kept = outcome.index[kept & applies], kept & ~applies
    return outcome[kept].filter(["time", "event", "stratum", "label", *COLUMNS[COLUMNS.index("entry") :]])


def _warnings(cells: Cells, wanted: OutcomeColumns, outcome: pd.DataFrame, units: Mapping[str, str]) -> list[str]:
    warnings = []
    stated = units.get(cells.labels.get("time 0", ""))
    if wanted.time_unit and stated and stated != wanted.time_unit:
        warnings.append(
            f"The table says that {cells.labels['time 0']!r} is in {stated}, but it was read as {wanted.time_unit}, "
            "as the unit of time was set. The numbers were not converted."
        )
    if "entry" in outcome:
        warnings += _entry_warnings(outcome)
    if "conflict" in outcome and len(conflicting := outcome.index[outcome["conflict"]]):
        warnings.append(
            f"These patients were left out, because each has a time of event but a status of no event: "
            f"{examples(conflicting, 10)}."
        )
    if redacted := pd.notna(cells.text("redaction")).sum():
        warnings.append(f"{redacted} patients are marked in the Redaction column, and were kept.")
    if wanted.label and not wanted.negative:
        values = pd.unique(cells.text("label")[outcome["label"] == 0])
        if len({value.casefold() for value in values}) > 1:
            warnings.append(f"Several labels were joined to form the second group: {examples(values, 8)}.")
    if wanted.competing_event and wanted.competing_values:
        censored = (outcome["event"] == 0) & (outcome["competing"] == 0)
        values = pd.unique(cells.text("competing", str.casefold)[censored])
        if len(values) > 1:
            warnings.append(
                f"Several values of {cells.labels['competing']!r} count as censored: {examples(values, 8)}."
            )
    return warnings


def _entry_warnings(table: pd.DataFrame) -> list[str]:
    warnings = []
    if early := (table["entry"] < 0).sum():
        warnings.append(f"{early:,} patients entered before time 0, and are taken to be at risk from time 0.")
    outcome = Outcome.from_frame(table)
    outcome = outcome.take(outcome.known)
    if outcome.events:
        times = outcome.time[outcome.event & (outcome.time < np.median(outcome.entry))]
        if len(times) and (fewest := outcome.at_risk(times).min()) < _FEW_AT_RISK:
            warnings.append(
                f"So few patients enter early that only {fewest} were at risk at one of the first events. Curves and "
                "absolute risks are therefore imprecise, though hazard ratios are not affected. Consider a later start."
            )
    return warnings
