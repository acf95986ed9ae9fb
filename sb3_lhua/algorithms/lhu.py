"""LHU: LHUA without its coordinator."""

from sb3_lhua.algorithms.lhua import LHUA
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.hindsight import HindsightCallback


class LHU(LHUA):
    """A learned user and hindsight, at a fixed k."""

    def own_callbacks(self) -> list[EpochCallback]:
        return [HindsightCallback()]
