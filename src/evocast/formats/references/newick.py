"""Reads a species tree in Newick format."""

import io
from pathlib import Path

import networkx as nx
from Bio.Phylo import NewickIO

from evocast.errors import InputError, examples
from evocast.formats.tables import limits
from evocast.formats.tables.files import open_input


def read_species_tree(path: Path) -> nx.DiGraph:
    """Read a Newick tree of any depth.

    Returns
    -------
    Edges point from parent to child, and have a `length`. Tips are named by their species, other nodes by numbers.
    """
    with open_input(path, most_bytes=limits.TREE_BYTES) as file:
        text = file.read()
    try:
        trees = list(NewickIO.parse(io.StringIO(text))) if "(" in text[:10_000] else []
    except (NewickIO.NewickError, ValueError) as error:
        raise InputError(f"{path}: this is not a Newick tree: {str(error)[:100]}") from None
    if len(trees) != 1:
        raise InputError(f"{path}: expected one Newick tree, such as '((a:1,b:1):1,c:2);', found {len(trees)}.")
    # Biopython's own walks are recursive, and fail on a deep tree.
    tree, inner = nx.DiGraph(), [trees[0].root]
    for parent, clade in enumerate(inner):
        for child in clade.clades:
            if child.clades:
                inner.append(child)
            elif not child.name or child.name in tree:
                raise InputError(f"{path}: every tip needs a name of its own, unlike {examples([child.name])}.")
            tree.add_edge(parent, len(inner) - 1 if child.clades else child.name, length=child.branch_length)
    lengths = [length for _, _, length in tree.edges(data="length")]
    if any(length is None or length < 0 for length in lengths) or not any(lengths):
        raise InputError(f"{path}: every branch needs a length of 0 or more, because rates are per unit of length.")
    return tree
