"""Calls Typst, which sets the report's PDF and converts figures from SVG.

A figure is drawn once, as SVG. Typst makes a PDF of that in a tenth of the time that Matplotlib takes to draw the
figure again, and a PNG in half of it.
"""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
import typst

_FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSans-BoldOblique")
_PIXELS_PER_INCH = 200


def typeset(template: str, content: Any, file_format: Literal["pdf", "png"]) -> bytes:
    """Fill one of this folder's Typst templates. The content reaches it as JSON data, never as markup."""
    # Typst's files are copied out of the image: under Apptainer with libfuse 3.18, its statx call is never answered.
    with tempfile.TemporaryDirectory() as folder:
        for font in _FONTS:
            shutil.copy(Path(mpl.get_data_path(), "fonts", "ttf", f"{font}.ttf"), folder)
        return typst.compile(
            shutil.copy(Path(__file__).with_name(template), folder),
            font_paths=[folder],
            ignore_system_fonts=True,
            format=file_format,
            ppi=_PIXELS_PER_INCH,
            sys_inputs={"content": json.dumps(content)},
        )


def as_pdf_pages(svgs: Sequence[str]) -> bytes:
    """A PDF with one figure on each page."""
    return typeset("figures.typ", [[svg] for svg in svgs], "pdf")


def as_png(svgs: Sequence[str]) -> bytes:
    """One image with the figures below each other."""
    return typeset("figures.typ", [list(svgs)], "png")


def figure_files(svg: str) -> dict[str, bytes]:
    """A figure as PNG, PDF and SVG, by file ending. The same figure always gives the same bytes."""
    return {"png": as_png([svg]), "pdf": as_pdf_pages([svg]), "svg": svg.encode()}
