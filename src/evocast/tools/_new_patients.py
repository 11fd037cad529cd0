"""What predict hands to the module for a kind of model, `_predict_KIND`.

That module has `blocks_used(model)`, the names of the blocks that its scores depend on, and `score(job, model, new)`,
which returns predict's tables by file name. A table that it leaves out is written as a header alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class NewPatients:
    patients: pd.Index
    blocks: dict[str, pd.DataFrame]
    outcome: Path | None
    time_unit: str | None
    times: Sequence[str]  # as the user typed them
    seed: int
