"""Writes clone trees in Newick format, and an archive of files by patient."""

import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from Bio.Phylo import Newick, NewickIO

from evocast.data.trees import NORMAL_CELLS, Trees


def newick_lines(trees: Trees) -> dict[str, str]:
    """Each patient's tree, with the patient as the root. A branch's length is its number of mutations or SVs.

    A patient for whom no tree is claimed has the root alone.
    """
    clones = trees.clones
    rows = clones[["patient", "clone", "parent", "sv" if "sv" in clones else "mutations"]].to_numpy()
    roots = {patient: Newick.Clade(0, patient) for patient in clones["patient"].unique()}
    clades = {(patient, clone): Newick.Clade(length, f"clone_{clone}") for patient, clone, _, length in rows}
    for patient, clone, parent, _ in rows[clones["status"] == "ok"]:
        above = roots[patient] if parent == NORMAL_CELLS else clades[patient, parent]
        above.clades.append(clades[patient, clone])
    lines = NewickIO.Writer(map(Newick.Tree, roots.values())).to_strings(format_branch_length="%d")
    return {patient: line + "\n" for patient, line in zip(roots, lines, strict=True)}


def write_archive(path: Path, patients: Iterable[tuple[str, Mapping[str, str | bytes]]]) -> None:
    """Write a ZIP archive of each patient's files, given by extension. Names are made safe for any file system."""
    used: set[str] = set()
    with zipfile.ZipFile(path, "w") as archive:
        for patient, texts in patients:
            name = re.sub(r"[^\w.-]|^\.", "_", patient)[:60]
            while name.casefold() in used:
                name += f"_{len(used)}"
            used.add(name.casefold())
            for ending, text in texts.items():
                archive.writestr(zipfile.ZipInfo(f"{name}.{ending}"), text, zipfile.ZIP_DEFLATED)
