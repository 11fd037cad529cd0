"""Renders a document as an HTML page and a PDF, and takes out its answers, tables and figures as files."""

import base64
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2
import pandas as pd

from evocast.formats.tables.writing import header_line, lines, write_table
from evocast.parallel import ordered_map
from evocast.report.document import Answer, Block, Picture, Table, Text
from evocast.report.figures.style import as_svg, notice_figure
from evocast.report.typesetting import as_png, figure_files, typeset


def write_report(folder: Path, title: str, blocks: Sequence[Block], threads: int) -> None:
    """Write all the files of the report tool.

    findings.tsv, key_table.tsv and key_figure.png are the report in brief, in forms that Galaxy can embed in a page.
    """
    (folder / "report.html").write_text(as_html(title, blocks), encoding="utf-8")
    (folder / "report.pdf").write_bytes(as_pdf(title, blocks))

    pictures = [block for block in blocks if isinstance(block, Picture)]
    converted = list(ordered_map(figure_files, [picture.svg for picture in pictures], threads))
    files = {
        f"{picture.name}.{ending}": data
        for picture, formats in zip(pictures, converted, strict=True)
        for ending, data in formats.items()
    }
    _write_archive(folder / "figures.zip", files)
    key_figure = converted[0]["png"] if converted else as_png([as_svg(notice_figure("This report has no figure."))])
    (folder / "key_figure.png").write_bytes(key_figure)

    tables = dict(_named_tables(blocks))
    _write_archive(folder / "tables.zip", {name: _as_tsv(table) for name, table in tables.items()})
    no_table = Table(["This report has no table."], [])
    key_table = max(tables.values(), key=lambda table: table.key, default=no_table)
    (folder / "key_table.tsv").write_bytes(_as_tsv(key_table))

    answers = [(block.question, block.verdict, block.text) for block in blocks if isinstance(block, Answer)]
    write_table(folder / "findings.tsv", pd.DataFrame(answers, columns=["Question", "Answer", "Details"], dtype=str))


def as_html(title: str, blocks: Sequence[Block]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    return environment.get_template("report.html").render(title=title, blocks=blocks)


def as_pdf(title: str, blocks: Sequence[Block]) -> bytes:
    return typeset("report.typ", {"title": title, "blocks": [asdict(block) for block in blocks]}, "pdf")


def _named_tables(blocks: Sequence[Block]) -> Iterator[tuple[str, Table]]:
    """Each table with a file name, made of its number and of the heading that it stands under."""
    heading, number = "answers", 0
    for block in blocks:
        if isinstance(block, Text) and block.kind == "heading":
            heading = "_".join(re.findall(r"[a-z0-9]+", block.text.lower()))[:60]
        elif isinstance(block, Table):
            number += 1
            yield f"{number:02}_{heading}.tsv", block


def _as_tsv(table: Table) -> bytes:
    """The cells as the report prints them, without their indents."""
    columns = {str(place): [row[place].strip() for row in table.rows] for place in range(len(table.header))}
    return header_line(table.header) + (lines(columns) if table.rows else b"")


def _write_archive(path: Path, files: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            packed = name.endswith((".png", ".pdf"))
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED)
