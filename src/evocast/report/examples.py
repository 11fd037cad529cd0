"""Chooses the patients whose trees are drawn as examples."""

import pandas as pd

_MOST_CLONES = 14  # that fit on a page


def typical_patients(trees: pd.DataFrame, count: int) -> list[str]:
    """Patients whose tumours are typical of the cohort, the most typical first.

    Tumours in the middle half of the cohort by number of variants come first, so an example is never a hypermutator.
    Among those, a tree with subclones and drivers is preferred, and then a number of variants near the median.

    Parameters
    ----------
    trees : a trees.tsv, with one row per clone.
    count : the most patients to give.
    """
    variants = "sv" if "sv" in trees else "mutations"
    clones = trees[trees["status"] == "ok"]
    tumours = clones.assign(named=clones["drivers"].fillna("") != "").groupby("patient")
    table = tumours.agg(clones=("clone", "size"), named=("named", "any"), variants=(variants, "sum"))
    off_median = ((table["variants"].rank() - 0.5) / len(table) - 0.5).abs()
    table = table.assign(unusual=off_median.clip(lower=0.25), plain=table["clones"] == 1, off_median=off_median)
    table = table[table["clones"] <= _MOST_CLONES]
    order = table.sort_values(["unusual", "plain", "named", "off_median"], ascending=[True, True, False, True])
    return list(order.index[:count])
