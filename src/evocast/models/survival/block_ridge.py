"""The default survival model: Cox regression with a ridge penalty for each group of features."""

from dataclasses import dataclass, replace
from typing import Self

from evocast.inference.cox import PartialLikelihood
from evocast.models.block_ridge import BlockRidge
from evocast.models.survival.hazards import SurvivalModel


@dataclass
class BlockRidgeCox(BlockRidge, SurvivalModel):
    name, label = "block-ridge", "Cox, with a ridge penalty for each block"
    regression, likelihood = "Cox models (Efron ties)", PartialLikelihood

    def for_competing(self) -> Self:
        """A prior model is of the event of interest, and says nothing of the competing one."""
        return replace(self, prior=None)
