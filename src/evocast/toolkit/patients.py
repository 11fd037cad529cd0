"""The optional inputs with which a tool completes its table of patients."""

from pathlib import Path
from typing import Annotated

from evocast.toolkit.declaration import Option

TumourTable = Annotated[
    Path | None,
    Option(
        "Table of tumours",
        "The patients.tsv of evolution-markers. Each patient's clones, drivers and markers then go beside their risk.",
        advanced=True,
        takes=("evolution-markers/patients.tsv",),
    ),
]
LeftOut = Annotated[
    Path | None,
    Option(
        "Patients left out of the outcome",
        "The left_out.tsv of import-clinical. The table of patients then says why each of them has no risk.",
        advanced=True,
        takes=("import-clinical/left_out.tsv",),
    ),
]
