"""`evocast pack`: each workflow as a Workflow RO-Crate, in its CWL and its Galaxy form."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from evocast import BUNDLE, __version__
from evocast.generate.galaxy_workflow import CREATOR
from evocast.generate.workflows import Workflow, load_workflow, workflow_names
from evocast.generate.yaml_text import read_yaml
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.publishing import FORCE, published

_MEDIA_TYPES = {
    ".cwl": "application/yaml",
    ".yml": "application/yaml",
    ".ga": "application/json",
    ".xml": "application/xml",
    ".svg": "image/svg+xml",
    ".md": "text/markdown",
    ".tsv": "text/tab-separated-values",
}


def pack_command(argv: Sequence[str]) -> int:
    description = "Packs each workflow as two Workflow RO-Crates, CWL and Galaxy, ready for WorkflowHub."
    given, outdir = parse_arguments("pack", description, [FORCE], argv, outdir="crates")
    crates = {f"{name}.{kind}.crate.zip": (name, kind) for name in workflow_names() for kind in ("cwl", "galaxy")}
    with published(outdir, "pack", crates, force=given.get(FORCE.name, False)) as stage:
        for file, (name, language) in crates.items():
            _crate(load_workflow(name), language).write_zip(stage / file)
            print(outdir / file)
    return 0


def _crate(workflow: Workflow, language: str) -> ROCrate:
    """Files keep their places in the checkout, so that every relative reference still holds."""
    folder, root = workflow.path.parent, workflow.path.parents[2]
    crate = ROCrate(version="1.1")  # the version that Workflow RO-Crate 1.0 is built on
    crate.name, crate.description = read_yaml(workflow.path)["label"], " ".join(workflow.description.split())
    crate.license = crate.add(
        ContextEntity(crate, "https://spdx.org/licenses/MIT", {"@type": "CreativeWork", "name": "MIT"})
    )
    crate.creator = crate.add(ContextEntity(crate, "#developers", {"@type": "Organization", "name": CREATOR}))

    def add(path: Path, place: str | None = None, /, **properties: Any) -> Any:
        media_type = _MEDIA_TYPES.get(path.suffix, "text/plain")
        return crate.add_file(
            path, place or path.relative_to(root), properties={"encodingFormat": media_type, **properties}
        )

    main = workflow.path if language == "cwl" else folder / f"{folder.name}.ga"
    described = {"name": crate.name, "description": crate.description, "version": __version__}
    entity = crate.add_workflow(
        main, main.relative_to(root), main=True, lang=language, properties=described, gen_cwl=False
    )
    entity["image"] = add(folder / "diagram.svg", **{"@type": ["File", "ImageObject"]})
    add(folder / "README.md", "README.md", about={"@id": "./"})
    add(BUNDLE / "LICENSE", "LICENSE")

    needed = (
        set(_referenced(workflow.path)) | set(_referenced(folder / "job.yml")) | set((folder / "expected").iterdir())
    )
    if language == "galaxy":
        tools = {path.with_suffix(".xml") for path in needed if path.parents[1].name == "tools"}
        needed = tools | {path for path in needed if path.suffix != ".cwl"}
    tests = ("tests.yml", "job.yml") if language == "cwl" else (f"{folder.name}-tests.yml",)
    for path in sorted({*needed, *(folder / name for name in tests)}):
        add(path)
    return crate


def _referenced(path: Path) -> Iterator[Path]:
    """The files that a CWL document or a job names, and those that they name."""

    def walk(node: Any) -> Iterator[str]:
        if isinstance(node, dict):
            yield from (node[key] for key in ("run", "path") if isinstance(node.get(key), str))
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from walk(child)

    for name in walk(read_yaml(path)):
        yield (found := Path(os.path.normpath(path.parent / name)))
        if found.suffix == ".cwl":
            yield from _referenced(found)
