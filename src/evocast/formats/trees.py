"""Reads the table of clone trees."""

from pathlib import Path

import pandas as pd

from evocast.formats.tables import named, read_table


def read_trees(path: Path) -> pd.DataFrame:
    """`parents` lists a clone's parent in each tree that fits; the first is the tree shown."""
    required = named("patient", "clone", "parent", "ccf", "mutations")
    cells = read_table(path, required, named("support", "parent_in_each_tree"))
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
        }
    )
    cells.refuse_repeats("clone", trees[["patient", "clone"]], "is repeated. Give a row a clone")
    earlier: dict[str, set[int]] = {}
    unknown = []
    for row in trees.itertuples():
        unknown.append(not earlier.setdefault(row.patient, {0}).issuperset(row.parents))
        earlier[row.patient].add(row.clone)
    cells.check("parent", unknown, "is not a clone listed earlier for this patient, nor 0 for normal cells")
    sizes = trees["parents"].map(len)
    uneven = sizes != sizes.groupby(trees["patient"]).transform("first")
    cells.check("parent_in_each_tree", uneven, "lists another number of trees than the patient's first row")
    return trees


def _parent_list(text: str) -> list[int]:
    if not all(part.isdigit() for part in text.split("|")):
        raise ValueError("is not a list of clones such as 1|2|2")
    return [int(part) for part in text.split("|")]
