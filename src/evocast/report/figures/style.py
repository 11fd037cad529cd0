"""The look that all figures share."""

import io
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from evocast.parallel import forked_map
from evocast.report.typesetting import figure_files

Arguments = ParamSpec("Arguments")

WIDTH = 7.0  # inches: two journal columns
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY = "#6B6B6B"
CLONE_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, "#B8A900", GREY)
CHANCE_LINE: Any = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 3))}

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",  # text stays editable
    "pdf.fonttype": 42,  # likewise
    "svg.hashsalt": "evocast",
    "text.parse_math": False,  # a "$" in a user's name is a dollar sign
}


def styled(function: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(function)
    def draw(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            return function(*arguments, **keywords)

    return draw


def figure_without_layout(width: float, height: float) -> Figure:
    """For axes that are placed by hand. Matplotlib's automatic layout draws a figure twice, and measures it often."""
    return Figure((width, height), layout="none")  # type: ignore[arg-type]


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    with mpl.rc_context(_STYLE):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def all_as_svg(figures: Sequence[Figure], threads: int) -> list[str]:
    """Drawing is the slowest part of a report, so it is spread over processes."""
    with mpl.rc_context(_STYLE):  # where threads stand in for processes, none then resets the style of another
        return list(forked_map(as_svg, figures, threads, cells=0))


def save_figure(figure: Figure, path: Path) -> None:
    """Write the figure as PNG, PDF and SVG: `path` with each of those endings."""
    for ending, data in figure_files(as_svg(figure)).items():
        path.with_suffix(f".{ending}").write_bytes(data)


@styled
def notice_figure(text: str) -> Figure:
    """A line of text, to stand where a picture is promised and there is nothing to draw."""
    figure = figure_without_layout(WIDTH, 0.5)
    figure.text(0.02, 0.5, text, va="center", color=GREY)
    return figure


def text_width(texts: Sequence[str]) -> float:
    """The width in inches of the widest of these texts, in the current font."""
    widths = (text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0] for text in texts)
    return max(widths, default=0) / 72


def shortened(text: str, limit: int = 44) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
