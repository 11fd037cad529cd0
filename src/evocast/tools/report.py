"""Write a report of the results, as an HTML page and a PDF."""

from pathlib import Path
from typing import Annotated

from evocast.errors import InputError
from evocast.formats.results.reading import read_results
from evocast.report.contents import all_sections, report_blocks
from evocast.report.document import Text
from evocast.report.render import write_report
from evocast.toolkit.declaration import ALL_RESULTS, Example, Operation, Option, Output, Section, tool
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, LIU, MILANESE, TAO, Threads
from evocast.toolkit.publishing import fingerprint

# Loaded with the tool, so that a workflow can import them while its earlier steps run.
_SECTIONS = all_sections()


@tool(
    "Report",
    Section.MODELS_AND_REPORTS,
    memory=800,
    operations=[Operation.VISUALISATION],
    keywords="Kaplan-Meier curves, forest plot, Table 1, patient pages",
    outputs=[
        Output("report.pdf", "Report", "pdf"),
        Output("report.html", "Report as a web page", "html"),
        Output("findings.tsv", "Answers in words", short=True),
        Output("key_figure.png", "Main figure", "png"),
        Output("key_table.tsv", "Main table", short=True),
        Output("figures.zip", "Figures as PNG, PDF and SVG", "zip"),
        Output("tables.zip", "Rounded tables", "zip"),
    ],
    citations=[TAO, ABECASSIS, LIU, MILANESE],
    examples=[
        Example(
            {"result": {name: f"survival/{name}.tsv" for name in ("gains", "performance", "risk_groups")}},
            {"report.html": r"C-index goes from 0\.\d+ to 0\.\d+"},
        )
    ],
)
def report(
    job: Job,
    patients: Annotated[
        tuple[str, ...],
        Option(
            "Patients to draw a page for",
            "Their names, separated by commas. Each page has the patient's tree, drivers and predicted outcome.",
        ),
    ] = (),
    outputs: Annotated[
        list[Path] | None,
        Option(
            "Outputs of the steps",
            "Each step's summary.json, with its tables to show.",
            "tabular,json",
            takes=(ALL_RESULTS,),
        ),
    ] = None,
    result: Annotated[
        dict[str, Path] | None,
        Option(
            "Result by name",
            "A table without its step's summary.json. Name it by its kind or its file name, such as gains.",
            "tabular,json",
            sample="survival/performance.tsv",
        ),
    ] = None,
    title: Annotated[str, Option("Title", "It heads the first page.")] = "Prognosis from tumour evolution",
    note: Annotated[str | None, Option("Note", "Shown under the title.")] = None,
    threads: Threads = 1,
) -> None:
    """Opens with the answers in plain words and their caveats. The figures and tables of each analysis follow, then
    where patients and mutations were lost, and a Methods paragraph.

    Each section appears if its results are given. A step's summary.json tells the report what kind of result each of
    its tables is. A table that no section uses is an error.
    """
    files = [*((path.name, path) for path in outputs or ()), *(result or {}).items()]
    results = read_results(files, fingerprint)
    if not results.tables and not results.steps:
        raise InputError("There is nothing to report. Give a step's summary.json and tables with --outputs.")
    blocks = report_blocks(_SECTIONS, results, patients)
    if note:
        blocks.insert(0, Text(note, "notice"))
    write_report(job.folder, title, blocks, threads)
