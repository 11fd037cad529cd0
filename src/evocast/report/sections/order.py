"""The drivers of a cohort: their clonality, and their order."""

import pandas as pd

from evocast.formats.results.reading import Steps
from evocast.report.contents import Part, section
from evocast.report.document import Answer, Block, Picture, Table, counted, heading, listing, p_value
from evocast.report.figures.order import MOST_GENES, MOST_PAIRS, oncoprint, order_plot

_MOST_NAMED = 6
_CLONALITIES = ["clonal", "uncertain", "subclonal", "unknown"]


@section(Part.ANSWERS + 20)
def order_answer(order: pd.DataFrame, steps: Steps, pairs: pd.DataFrame | None = None) -> list[Block]:
    if "import-clinical" in steps:  # the first page is then about the outcome
        return []
    question, timed = "Do the drivers come in a recurring order?", order["timing"].count()
    ordered = steps.facts("order-drivers").get("patients_with_an_order")
    text = "" if ordered is None else f"Drivers could be ordered in {counted(ordered, 'patient')}. "
    if not timed:
        return [Answer(question, "Not assessed.", f"{text}A driver's timing needs at least three such patients.")]
    early, late = (order["gene"][order["verdict"] == name].tolist() for name in ("early", "late"))
    recurrent = [] if pairs is None else pairs[pairs["recurrent"] == 1].to_dict("records")
    if not (early or late or recurrent):
        text += (
            f"None of the {timed:,} drivers that could be timed is significantly early or late, and no pair recurs in "
            "one order. The intervals show what is not ruled out."
        )
        return [Answer(question, "No evidence.", text)]
    for genes, when in ((early, "earlier"), (late[::-1], "later")):
        if genes:
            verb = "comes" if len(genes) == 1 else "come"
            text += f"{listing(genes, _MOST_NAMED)} {verb} {when} than the average driver. "
    if recurrent:
        named = [f"{pair['first']} before {pair['second']}" for pair in recurrent]
        text += f"These orders are more common than their reverse: {listing(named, 3)}."
    return [Answer(question, "Yes.", text.strip())]


@section(Part.TUMOURS - 2)
def drivers_by_clonality(clonality: pd.DataFrame) -> list[Block]:
    states = clonality.drop(columns="patient")
    if states.empty or len(states) == 1:  # a single patient has a page of their own
        return []
    caption = (
        f"The {states.shape[1]} commonest drivers, with one column per patient, and their frequency among the patients "
        "who were assessed for them. A driver is called clonal if its probability of being in all cancer cells is at "
        "least 0.8, and subclonal if it is at most 0.2. A gene with several mutations is represented by the one with "
        "the highest cancer cell fraction."
    )
    rows = []
    for gene, own in states.items():
        counts = own.value_counts().reindex(_CLONALITIES, fill_value=0)
        assessed = counts.sum() + own.eq("none").sum()
        rows.append([gene, f"{counts.sum():,} of {assessed:,}", *(f"{count:,}" for count in counts)])
    table = Table(["Driver", "Patients", *(name.capitalize() for name in _CLONALITIES)], rows, printed=False)
    return [heading("Drivers by clonality"), Picture("oncoprint", oncoprint(states), caption), table]


@section(Part.TUMOURS - 1)
def order_of_drivers(order: pd.DataFrame, pairs: pd.DataFrame | None = None) -> list[Block]:
    if order["timing"].isna().all():
        return []
    pairs = pd.DataFrame(columns=["recurrent"]) if pairs is None else pairs
    caption = (
        f"Left: the timing of up to {MOST_GENES} drivers in a Bradley-Terry model, with 95% intervals, and in brackets "
        "the patients who have each. 0 is the average driver. Blue is early and red is late, at a false discovery rate "
        f"of 5%. Right: up to {MOST_PAIRS} pairs with one order commoner than the other, at the same rate. Drivers of "
        "one clone have no known order, and are not counted."
    )
    blocks: list[Block] = [heading("Order of drivers"), Picture("order", order_plot(order, pairs), caption)]
    rows = [
        (
            row.first,
            row.second,
            *(f"{n:,.0f}" for n in (row.patients, row.first_earlier, row.second_earlier)),
            p_value(row.q),
        )
        for row in pairs[pairs["recurrent"] == 1].head(MOST_PAIRS).itertuples()
    ]
    if rows:
        blocks.append(Table(["Earlier", "Later", "Patients with both", "In this order", "In the reverse", "q"], rows))
    return blocks
