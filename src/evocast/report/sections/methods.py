"""The Methods, from the sentence that each step recorded, and the user's files with their checksums."""

import platform
from collections import defaultdict
from importlib.metadata import version

from evocast import __version__
from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import Block, Table, Text, heading, listing
from evocast.report.sections.losses import uses_functional_calls

# Beside those of the import tools, these inputs are the user's own files rather than another step's results.
_OWN_FILES = {
    *("alignments", "tree", "gene_map", "scores", "network", "gene_sets", "drivers", "genes", "contexts", "signatures"),
    *("gene_lists", "cell_lines", "copy_number", "copy_number_expression", "folds", "model", "prior", "hgnc"),
}
_FROM_STEPS = {("assess-heterogeneity", "drivers")}  # exceptions to those
_MOST_FILES = 5  # of one input; the summaries list them all
# Within a stage of the analysis, these tools' sentences come first, whatever the order of the report's inputs.
_READING_ORDER = (
    *("import-clinical", "import-cohort", "filter-quality", "conservation", "cluster-clones", "benchmark-clones"),
    *("clone-tree", "driver-features", "evolution-markers", "build-network", "propagate", "test-markers"),
    *("compare-rates", "fit-survival", "fit-classifier"),
)
_OWN_PARAGRAPH = ("test-markers", "fit-survival", "fit-classifier", "screen-signatures")


@section(Part.METHODS)
def methods(steps: Steps) -> list[Block]:
    def place(tool: str) -> tuple[int, int]:
        return steps[tool]["methods"]["order"], (*_READING_ORDER, tool).index(tool)

    # A paragraph for each stage of the analysis, such as the import or the clones, and one for each model.
    paragraphs, stage = [], None
    for tool in sorted((tool for tool in sorted(steps) if "methods" in steps[tool]), key=place):
        if _had_no_effect(tool, steps):
            continue
        if steps[tool]["methods"]["order"] != stage or tool in _OWN_PARAGRAPH:
            paragraphs.append("")
        stage = steps[tool]["methods"]["order"]
        paragraphs[-1] = f"{paragraphs[-1]} {steps[tool]['methods']['text']}".strip()
    sentences = []
    if earlier := [tool for tool, step in steps.items() if "methods" not in step]:
        sentences.append(f"The summaries of {listing(earlier)} do not describe their methods: run those steps again.")
    versions = sorted({step["version"] for step in steps.values()} or {__version__})
    libraries = [f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas", "matplotlib")]
    sentences.append(
        f"The analysis used evocast {listing(versions)}; this report was made with Python "
        f"{platform.python_version()}, {listing(libraries)}."
    )
    paragraphs.append(" ".join(sentences))
    return [heading("Methods"), *(Text(" ".join(text.split())) for text in paragraphs if text)]


@section(Part.METHODS)
def input_files(steps: Steps) -> list[Block]:
    files: dict[str, dict[str, str]] = defaultdict(dict)  # by input, then by checksum
    for tool, step in steps.items():
        for each in step["inputs"]:
            if (tool, each["input"]) in _FROM_STEPS or (each["input"] == "network" and _uses_subnetwork(tool, steps)):
                continue
            if each["input"] in _OWN_FILES or (tool.startswith("import-") and each["input"] not in ("samples", "like")):
                files[each["input"].replace("_", " ")][each["sha256"][:12]] = each["file"]
    rows = []
    for name, own in files.items():
        if len(own) > _MOST_FILES:
            rows.append((name, f"{len(own):,} files", ""))
        else:
            rows += [(name, file, checksum) for checksum, file in own.items()]
    return [heading("Input files"), Table(["Input", "File", "SHA-256 checksum (start)"], rows)] if rows else []


def _had_no_effect(tool: str, steps: Steps) -> bool:
    """Whether a step ran for nothing, which only the summaries of other steps can show."""
    if tool == "clone-features" and (clustering := steps.facts("cluster-clones")):
        return not clustering["patients"].get("ok") and not steps.facts("sv-tree")
    return tool == "filter-functional" and not uses_functional_calls(steps)


def _uses_subnetwork(tool: str, steps: Steps) -> bool:
    """Whether a step's network is the one that build-network made of the user's."""
    return tool != "build-network" and "build-network" in steps
