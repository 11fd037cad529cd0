"""Reads the tables of clones, assignments and trees."""

from pathlib import Path

import numpy as np
import pandas as pd

from evocast.formats.alleles import allele
from evocast.formats.identifiers import chromosome_name
from evocast.formats.tables import named, read_table


def read_clones(path: Path) -> pd.DataFrame:
    cells = read_table(path, named("patient", "clone", "ccf", "mutations"), named("ccf_error", "status"))
    clones = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "clone": cells.integers("clone", 1),
            "ccf": cells.numbers("ccf", 0, 1),
            "ccf_error": np.nan_to_num(cells.numbers("ccf_error", 0)),
            "mutations": cells.integers("mutations"),
            "status": pd.Series(cells.text("status")).fillna("ok"),
        }
    )
    cells.check("ccf", clones["ccf"].isna(), "is missing, and every clone needs it")
    cells.refuse_repeats("clone", clones[["patient", "clone"]], "is repeated. Give one sample a patient")
    return clones


def read_assignments(path: Path) -> pd.DataFrame:
    cells = read_table(path, named("patient", "chromosome", "position", "ref", "alt", "clone"), named("ccf"))
    assignments = pd.DataFrame(
        {
            "patient": cells.identifiers("patient"),
            "chromosome": cells.identifiers("chromosome", chromosome_name),
            "position": cells.integers("position", 1),
            "ref": cells.identifiers("ref", allele),
            "alt": cells.identifiers("alt", allele),
            "clone": cells.integers("clone", 1),
            "ccf": cells.numbers("ccf", 0),
        }
    )
    return assignments.drop_duplicates(["patient", "chromosome", "position", "ref", "alt"])
