"""Parameters of the tools that cluster mutations."""

from typing import Annotated

from evocast.clones.reads import MOST_IN_ONE_SAMPLE, MOST_IN_SEVERAL_SAMPLES
from evocast.toolkit.declaration import Option

MaxClones = Annotated[
    int | None,
    Option(
        "Maximum number of clones",
        f"The default is {MOST_IN_ONE_SAMPLE} with one sample, and {MOST_IN_SEVERAL_SAMPLES} with several.",
        minimum=1,
        maximum=100,
        advanced=True,
    ),
]
MinMutations = Annotated[
    int,
    Option(
        "Minimum mutations for a mixture model",
        "In a tumour with fewer, clones come from each mutation's own cancer cell fraction.",
        minimum=1,
        advanced=True,
    ),
]
Precision = Annotated[
    float,
    Option(
        "Beta-binomial precision", "Lower it if the read counts are noisy.", minimum=10, maximum=100_000, advanced=True
    ),
]
