"""Import the outcome and baseline covariates of a clinical table."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from evocast.data.outcome import Outcome
from evocast.errors import InputError
from evocast.formats.clinical.outcomes import OutcomeColumns
from evocast.formats.clinical.selection import Rule
from evocast.formats.clinical.table import Request, read_clinical
from evocast.formats.results.features import write_by_patient
from evocast.models.classify.nice import GROUPS, WITH_PSA, WITHOUT_PSA, nice_risk
from evocast.report.document import listing
from evocast.toolkit.declaration import ColumnChoice, Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job, NothingToDo
from evocast.toolkit.parameters import TAO, AllowFollowUp, Sheet, Study

# An advanced option that describes this particular table, and so is not stored in a model.
_detail = partial(Option, advanced=True, of_data=True)


def _methods(step: Mapping[str, Any]) -> str:
    sentences = []
    if step["keep"]:
        sentences.append(
            f"Patients were selected by {listing([repr(str(Rule.parse(each))) for each in step['keep']])}."
        )
    if step["time"]:
        times = listing([f"'{name}'" for name in step["time"]])
        sentences.append(f"Event status was taken from the column '{step['event']}', and its time from {times}.")
    if step.get("competing_values") or step.get("competing_event"):
        values = f" being {' or '.join(step['competing_values'])}" if step["competing_values"] else ""
        sentences.append(
            f"The competing event was the column '{step['competing_event'] or step['event']}'{values}. "
            "Hazard ratios are cause-specific, and absolute risks are cumulative incidences (Aalen-Johansen)."
        )
    if step.get("entry"):
        sentences.append(
            f"To allow for left truncation, patients entered the risk set at the time in the column '{step['entry']}'."
        )
    if step["label"]:
        sentences.append(
            f"The outcome was binary, and positive if the column '{step['label']}' was {' or '.join(step['positive'])}."
        )
    if step["covariates"]:
        derived = {WITH_PSA: "the NICE risk group", WITHOUT_PSA: "the NICE risk group without PSA"}
        kinds = [f"{derived.get(name, name)} ({each['read_as']})" for name, each in step["covariates"].items()]
        sentences.append(f"The covariates were {listing(kinds)}.")
    if step["gleason"]:
        columns = listing([f"'{step[name]}'" for name in ("psa", "gleason", "t_stage") if step[name]])
        sentences.append(f"The NICE risk group was derived from the columns {columns}.")
    return " ".join(sentences)


@tool(
    "Import clinical data",
    Section.IMPORT,
    memory=400,
    operations=[Operation.FORMATTING],
    keywords="survival data, two groups, Excel, CSV",
    outputs=[
        Output("outcome.tsv", "Outcome"),
        Output("features.tsv", "Clinical features", block="clinical"),
        Output("left_out.tsv", "Patients left out of the outcome", header=("patient", "reason")),
    ],
    columns=ColumnChoice(
        "Kind of outcome",
        table="clinical",
        cases={"Time to an event": ("time", "event", "covariates"), "Two groups": ("label", "positive", "covariates")},
        listed=("time", "event", "label", "covariates"),
    ),
    citations=[TAO],
    methods=_methods,
    examples=[
        Example(
            {"clinical": "clinical.tsv", "time": "os_days", "event": "os_status", "covariates": "age,stage"},
            {"outcome.tsv": r"SIM-0001\t\d+\t[01]", "features.tsv": r"patient\tage\tstage"},
        ),
        Example({"clinical": "clinical.tsv", "covariates": "age", "keep": ["age<60"]}, {"left_out.tsv": "SIM-0001"}),
        Example({"clinical": "clinical.tsv", "covariates": "aeg"}, error="Did you mean 'age'"),
    ],
)
def import_clinical(
    job: Job,
    clinical: Annotated[
        Path | None,
        Option("Clinical table", "One row per patient: TSV, CSV or Excel.", folder=True, sample="clinical.tsv"),
    ] = None,
    time: Annotated[
        tuple[str, ...],
        Option(
            "Time column",
            "Time to the event or to the last follow-up, such as OS.time. "
            "If it is split, as into days_to_death and days_to_last_follow_up, give both columns.",
            of_data=True,
        ),
    ] = (),
    event: Annotated[
        str | None, Option("Event column", "1, dead or yes if the event happened; 0, alive or no if not.", of_data=True)
    ] = None,
    covariates: Annotated[
        tuple[str, ...],
        Option("Covariate columns", "What the clinic knew at baseline, such as age and stage."),
    ] = (),
    keep: Annotated[
        list[str] | None,
        Option(
            "Keep only patients with",
            "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = "
            "on one column are alternatives. Patients without a value are left out.",
            of_data=True,
        ),
    ] = None,
    study: Study = None,
    competing_values: Annotated[
        tuple[str, ...],
        _detail(
            "Values that mean a competing event",
            "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences.",
        ),
    ] = (),
    competing_event: Annotated[
        str | None,
        _detail(
            "Competing event column",
            "Needed only if the competing event has a status of its own, such as death beside relapse. "
            "It counts for patients without the event, at the time in the time column.",
        ),
    ] = None,
    entry: Annotated[
        str | None,
        _detail(
            "Delayed entry column",
            "When each patient came under observation, such as the time from diagnosis to sequencing. "
            "It counts from the same start as the time column.",
        ),
    ] = None,
    strata: Annotated[
        str | None,
        Option("Column of strata", "Groups with a baseline hazard of their own, such as centres.", advanced=True),
    ] = None,
    rename: Annotated[
        list[str] | None, _detail("Columns under other names", "NAME=COLUMN, where a model knows a covariate as NAME.")
    ] = None,
    start: Annotated[str | None, _detail("Column of start dates", "If the time columns hold dates.")] = None,
    event_values: Annotated[
        tuple[str, ...], _detail("Values that mean an event", "For unusual codes, separated by commas.")
    ] = (),
    censored_values: Annotated[
        tuple[str, ...],
        _detail(
            "Values that mean no event",
            "Any other value is then an error. This is needed if the event column has a third kind of value.",
        ),
    ] = (),
    horizon: Annotated[
        float | None,
        _detail(
            "Horizon",
            "Adds a label: an event by this time, or none. Patients censored earlier are left out.",
            minimum=0,
        ),
    ] = None,
    label: Annotated[
        str | None, Option("Label column", "The column that says which of two groups each patient is in.", of_data=True)
    ] = None,
    positive: Annotated[
        tuple[str, ...],
        Option(
            "Labels of the poor outcome",
            "The values of that column that mark the group of interest, such as Relapse.",
            of_data=True,
        ),
    ] = (),
    negative: Annotated[
        tuple[str, ...],
        _detail("Labels of the good outcome", "Any other label is then an error. By default, all others."),
    ] = (),
    gleason: Annotated[
        str | None,
        Option(
            "Column of Gleason scores", "With the T stage, adds the NICE risk group of prostate cancer.", advanced=True
        ),
    ] = None,
    t_stage: Annotated[str | None, Option("Column of T stages", "For the NICE risk group.", advanced=True)] = None,
    psa: Annotated[
        str | None,
        Option(
            "Column of PSA at diagnosis",
            "In ng/mL. Without it, the group is named nice_risk_without_psa.",
            advanced=True,
        ),
    ] = None,
    patient_column: Annotated[str | None, _detail("Patient column", "Needed only if it has an unusual name.")] = None,
    sheet: Sheet = None,
    time_unit: Annotated[
        str | None,
        _detail(
            "Unit of time",
            "The unit that the time column is in. By default it is taken from the column's name or description.",
            choices={"days": "Days", "weeks": "Weeks", "months": "Months", "years": "Years"},
        ),
    ] = None,
    allow_follow_up: AllowFollowUp = (),
) -> None:
    """Reads the outcome and the covariates that you name from a clinical table. No other column is used.

    The outcome is a time and an event, or a label that divides the patients into two groups. A time-to-event outcome
    may have competing events and delayed entry. Every later tool takes these from the outcome table.

    A covariate is read as a number, as an ordered scale (Stage IIB, G3, pT2a), or as a category. It is refused if its
    name says that it is recorded at follow-up, or if its values restate the outcome.

    Patients without a status, or without any time at risk, are left out of the outcome, and listed with the reason.

    The NICE risk group of prostate cancer is a further covariate, in which 1 is low, 2 intermediate and 3 high.
    """
    source = clinical or study
    # A model's covariates may only have adjusted its report. If its scores need them, predict says so.
    if source is None and not (time or label or ((covariates or gleason) and not job.like)):
        raise NothingToDo("No clinical data were given.")
    if source is None:
        raise InputError("Give a --clinical table, or a cBioPortal --study.")
    outcome = OutcomeColumns(
        time=time,
        event=event,
        start=start,
        event_values=event_values,
        censored_values=censored_values,
        competing_values=competing_values,
        competing_event=competing_event,
        entry=entry,
        time_unit=time_unit,
        horizon=horizon,
        label=label,
        positive=positive,
        negative=negative,
    )
    rules, renamed = [Rule.parse(text) for text in keep or ()], dict(map(_renaming, rename or ()))
    measures = [name for name in (gleason, t_stage, psa) if name]
    if measures and not (gleason and t_stage):
        raise InputError("The NICE risk group needs both --gleason and --t-stage, and --psa if known at diagnosis.")
    request = Request(covariates, outcome, rules, patient_column, sheet, allow_follow_up, strata, measures, renamed)
    table = read_clinical(source, request)
    if measures:
        group = nice_risk(*table.measures)
        table.covariates[group.name], table.kinds[group.name] = group, "ordered"
        job.details["nice"] = {word: int(group.eq(number).sum()) for word, number in GROUPS.items()}
        if psa is None:
            job.warn("The risk group lacks PSA, so it places some patients lower than NICE would.")

    write_by_patient(job.folder / "outcome.tsv", table.outcome)
    write_by_patient(job.folder / "features.tsv", table.covariates)
    write_by_patient(job.folder / "left_out.tsv", table.left_out.to_frame())
    job.count("patients", table.counts | {"out": len(table.outcome if outcome.names else table.covariates)})
    job.details |= {f"{name}s": int(table.outcome[name].sum()) for name in ("event", "label") if name in table.outcome}
    if "competing" in table.outcome:
        job.details["competing_events"] = int(table.outcome["competing"].sum())
    if "entry" in table.outcome:
        job.details["delayed_entries"] = int(table.outcome["entry"].gt(0).sum())
    written = Outcome.from_frame(table.outcome)
    job.details |= {
        "time_unit": table.time_unit,
        "time_column": written.time_column,
        "label_names": written.label_names,
        "covariates": {
            name: {"read_as": kind, "missing": int(table.covariates[name].isna().sum())}
            for name, kind in table.kinds.items()
        },
    }
    job.warn(*table.warnings)


def _renaming(text: str) -> tuple[str, str]:
    """Split at the first `=` outside brackets, since a column may be named `gender (Male=1, Female=0)`."""
    parts = re.split(r"=(?![^(]*\))", text, maxsplit=1)
    if len(parts) < 2:
        raise InputError(f"--rename {text!r} needs an '=' between the model's name and the column's.")
    return parts[0].strip(), parts[1].strip()
