"""Renders a document as an HTML page and a PDF, and takes out its answers, tables and figures as files."""

import base64
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from evocast.formats.tables.writing import header_line, lines, write_table
from evocast.report.document import Answer, Block, Picture, Table, Text
from evocast.report.figures.style import all_as_svg, as_svg, notice_figure
from evocast.report.typesetting import as_png, figure_files, typeset


def write_report(folder: Path, title: str, blocks: Sequence[Block], threads: int) -> None:
    """Write all the files of the report tool.

    findings.tsv, key_table.tsv and key_figure.png are the report in brief, in forms that Galaxy can embed in a page.
    """
    pictures = [block for block in blocks if isinstance(block, Picture)]
    drawn = all_as_svg([picture.figure for picture in pictures], threads)
    svgs = {picture.name: svg for picture, svg in zip(pictures, drawn, strict=True)}
    printed = [block for block in blocks if not isinstance(block, Table) or block.printed]
    content = {"title": title, "blocks": [_as_data(block, svgs) for block in printed]}
    (folder / "report.html").write_text(_as_html(content), encoding="utf-8")

    with ThreadPoolExecutor(threads) as pool:  # Typst works outside Python's lock
        pdf = pool.submit(typeset, "report.typ", content, "pdf")
        converted = dict(zip(svgs, pool.map(figure_files, drawn), strict=True))
    (folder / "report.pdf").write_bytes(pdf.result())
    files = {f"{name}.{ending}": data for name, formats in converted.items() for ending, data in formats.items()}
    _write_archive(folder / "figures.zip", files)
    if pictures:
        (folder / "key_figure.png").write_bytes(converted[pictures[0].name]["png"])
    else:
        (folder / "key_figure.png").write_bytes(as_png([as_svg(notice_figure("This report has no figure."))]))

    tables = dict(_named_tables(blocks))
    _write_archive(folder / "tables.zip", {name: _as_tsv(table) for name, table in tables.items()})
    no_table = Table(["This report has no table."], [])
    key_table = max(tables.values(), key=lambda table: table.key, default=no_table)
    (folder / "key_table.tsv").write_bytes(_as_tsv(key_table))

    answers = [(block.question, block.verdict, block.text) for block in blocks if isinstance(block, Answer)]
    answers = answers or [("What was found?", "See the report.", "These results have tables and figures only.")]
    write_table(folder / "findings.tsv", pd.DataFrame(answers, columns=["Question", "Answer", "Details"], dtype=str))


def _as_data(block: Block, svgs: Mapping[str, str]) -> dict[str, Any]:
    """A block as the templates take it."""
    if isinstance(block, Picture):
        return {"kind": block.kind, "name": block.name, "svg": svgs[block.name], "caption": block.caption}
    return asdict(block)


def _as_html(content: Mapping[str, Any]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    return environment.get_template("report.html").render(content)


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
