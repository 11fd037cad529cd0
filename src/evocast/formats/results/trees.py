"""Reads what trees are built from, and reads and writes the trees."""

from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.clones import MUTATION, CohortClones
from evocast.data.cohort import Cohort
from evocast.data.trees import NO_CLONE, Trees
from evocast.errors import InputError
from evocast.formats.cohort.samples import read_samples, samples_from_names
from evocast.formats.copy_number.segment_records import read_segment_file
from evocast.formats.results.clones import read_assignments, read_clones
from evocast.formats.tables.identifiers import require_overlap
from evocast.formats.tables.reading import named, read_header, read_table
from evocast.formats.tables.writing import write_table

_COUNTS = ("snv", "indel", "cna", "sv")
_MISFIT = ["misfit", "fits"]


def read_clusters(clones: Path | None, assignments: Path | None) -> CohortClones:
    """The clones.tsv and assignments.tsv of one run. Either may be absent."""
    estimates = read_clones(clones) if clones else _no_rows("patient", "clone", "sample", "mutations", "purity")
    assigned = read_assignments(assignments) if assignments else _no_rows(*MUTATION, "clone")
    if assignments and not clones and assigned["clonal_probability"][assigned["clone"] == NO_CLONE].hasnans:
        raise InputError(
            f"{assignments}: clone 0 is reserved for the neutral tail of cluster-clones. Number clones from 1."
        )
    if clones and assignments:
        patients = estimates["patient"].unique()
        require_overlap(str(clones), patients, str(assignments), assigned["patient"].unique())
        named_clones = assigned.loc[assigned["clone"] != NO_CLONE, ["patient", "clone"]].drop_duplicates()
        named_clones = named_clones.merge(estimates, "left")
        for row in named_clones[named_clones["patient"].isin(patients) & named_clones["sample"].isna()].itertuples():
            raise InputError(
                f"{assignments}: clone {row.clone} of {row.patient!r} is not in {clones}. Give files from the same run."
            )
    return CohortClones(estimates, assigned, pd.DataFrame())


def cohort_of_samples(names: np.ndarray, source: object, samples: Path | None, segments: Path | None) -> Cohort:
    """A cohort without calls, for the samples that `source` names."""
    roster = read_samples(samples) if samples else samples_from_names(names)
    require_overlap(str(samples), roster["sample"], str(source), names)
    profiles = read_segment_file(segments, names[0] if len(names) == 1 else None)
    require_overlap("The samples", roster["sample"], f"{segments} (run import-cohort on it)", profiles["sample"])
    return Cohort(_no_rows(*MUTATION, "sample", "gene", "variant_class", "alt_count", "ref_count"), roster, profiles)


def _no_rows(*names: str) -> pd.DataFrame:
    """An empty table of clones or mutations."""
    numbers = ("clone", "position", "mutations", "alt_count", "ref_count")
    return pd.DataFrame({name: np.empty(0, int if name in numbers else object) for name in names})


def read_trees(path: Path) -> pd.DataFrame:
    """Read trees.tsv. `parents` lists a clone's parent in each fitting tree, the one shown first, with `weights`.

    Of the counts by class, only those in the file are there. In a tree of SVs, these are its `mutations`.
    """
    required = named("patient", "clone", "parent", "ccf")
    length = "sv" if read_header(path, required).find(["sv"]) is not None else "mutations"
    optional = named("support", "parent_in_each_tree", "tree_weights", "samples", "status", "drivers", *_COUNTS)
    optional |= named(*_MISFIT)
    cells = read_table(path, required | {"mutations": (length,)}, optional)
    parent = cells.integers("parent")
    listed = cells.text("parent_in_each_tree", _parent_list)
    trees = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "clone": cells.integers("clone", 1),
            "parent": parent,
            "ccf": cells.numbers("ccf", 0, 1),
            "mutations": cells.integers("mutations"),
            "support": cells.numbers("support", 0, 1),
            "parents": pd.Series([each or [one] for each, one in zip(listed, parent, strict=True)], dtype=object),
            "weights": cells.text("tree_weights", _weight_list),
            "samples": np.nan_to_num(cells.counts("samples", 1), nan=1),
            "status": pd.Series(cells.text("status"), dtype=object).fillna("ok"),
            "drivers": pd.Series(cells.text("drivers"), dtype=object).fillna(""),
            "misfit": cells.numbers("misfit", 0),
            "fits": cells.counts("fits") != 0,
            **{name: cells.counts(name) for name in _COUNTS if name in cells},
        }
    )
    cells.check("ccf", trees["ccf"].isna(), "is missing, and every clone needs it")
    cells.refuse_repeats("clone", trees[["patient", "clone"]], "is repeated. Give one row per clone")
    sizes = trees["parents"].map(len)
    uneven = sizes != sizes.groupby(trees["patient"]).transform("first")
    cells.check("parent_in_each_tree", uneven, "lists a different number of trees from the patient's first row")
    unweighed = [each is not None and len(each) != size for each, size in zip(trees["weights"], sizes, strict=True)]
    cells.check("tree_weights", unweighed, "does not have a weight for each tree")
    cells.check("parent", _unrooted(trees), "does not lead, through this patient's clones, to 0 for normal cells")
    return trees


def write_tree_tables(folder: Path, trees: Trees) -> None:
    """Write trees.tsv, fractions.tsv, alternatives.tsv and events.tsv."""
    clones = trees.clones.assign(
        parents=["|".join(map(str, parents)) for parents in trees.clones["parents"]],
        weights=[weights and "|".join(f"{each:.3g}" for each in weights) for weights in trees.clones["weights"]],
    )
    clones = clones[[*clones.columns.drop(_MISFIT), *_MISFIT]]
    names = {"parents": "parent_in_each_tree", "weights": "tree_weights"}
    write_table(folder / "trees.tsv", clones.rename(columns=names))
    write_table(folder / "fractions.tsv", trees.fractions)
    write_table(folder / "alternatives.tsv", trees.alternatives)
    write_table(folder / "events.tsv", trees.events)


def _unrooted(trees: pd.DataFrame) -> np.ndarray:
    """The clones with an unknown ancestor, or among their own ancestors, in any tree."""
    clones, parents, lost = trees["clone"].to_numpy(), trees["parents"].to_numpy(), np.zeros(len(trees), bool)
    # A tree is sound if its clones are numbered from 1 and each comes after its parent, as nearly all do.
    patients = trees.groupby("patient")
    in_order = (trees["parents"].map(max) < clones) & (patients["clone"].transform("size") >= clones)
    for patient in trees["patient"][~in_order].unique():
        rows = patients.indices[patient]
        root, nowhere = len(rows), len(rows) + 1
        index = {number: rank for rank, number in enumerate(clones[rows])} | {0: root}
        above = [[index.get(parent, nowhere) for parent in listed] for listed in parents[rows]]
        reached = np.array([*above, *([end] * len(above[0]) for end in (root, nowhere))])
        for _ in range(len(rows).bit_length()):
            reached = np.take_along_axis(reached, reached, axis=0)
        lost[rows] = (reached[:root] != root).any(axis=1)
    return lost


def _parent_list(text: str) -> list[int]:
    if not all(part.isdecimal() for part in text.split("|")):
        raise ValueError("is not a list of clones such as 1|2|2")
    return [int(part) for part in text.split("|")]


def _weight_list(text: str) -> list[float]:
    weights = pd.to_numeric(text.split("|"), errors="coerce")
    if not ((weights >= 0) & (weights <= 1)).all() or not weights.any():
        raise ValueError("is not a list of weights such as 0.7|0.3")
    return list(weights)
