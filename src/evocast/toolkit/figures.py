"""How a tool declares a figure. `evocast.report.figures.style.save_figure` writes its files."""

from evocast.toolkit.declaration import Output


def figure_outputs(name: str, label: str) -> list[Output]:
    """A PNG to look at, which Galaxy shows; a PDF for a journal; and an SVG to edit."""
    return [
        Output(f"{name}.png", label, "png"),
        Output(f"{name}.pdf", f"{label} as PDF", "pdf"),
        Output(f"{name}.svg", f"{label} as SVG", "svg"),
    ]
