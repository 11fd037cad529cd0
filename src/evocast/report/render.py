"""Renders a document as a self-contained HTML page, as a PDF, and as an archive of its figures."""

import base64
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2
import matplotlib as mpl
import typst

from evocast.report.document import Block, Picture

_HERE = Path(__file__).parent


def as_html(title: str, blocks: Sequence[Block]) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True, trim_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    return environment.get_template("report.html").render(title=title, blocks=blocks)


def as_pdf(title: str, blocks: Sequence[Block]) -> bytes:
    """The text reaches Typst as data, never as markup."""
    content = json.dumps({"title": title, "blocks": [asdict(block) for block in blocks]})
    # Typst's files are copied out of the image: under Apptainer with libfuse 3.18, its statx call is never answered.
    with tempfile.TemporaryDirectory() as folder:
        for font in Path(mpl.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf"):
            shutil.copy(font, folder)
        source = shutil.copy(_HERE / "report.typ", folder)
        return typst.compile(source, font_paths=[folder], ignore_system_fonts=True, sys_inputs={"content": content})


def as_figure_archive(blocks: Sequence[Block]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for block in blocks:
            if isinstance(block, Picture):
                files.writestr(zipfile.ZipInfo(f"{block.name}.svg"), block.svg, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
