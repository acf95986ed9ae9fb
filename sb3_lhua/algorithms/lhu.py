"""LHU: LHUA without its coordinator."""

from sb3_lhua.algorithms.lhua import LHUA
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.hindsight import HindsightCallback


class LHU(LHUA):
    """LHUA at a fixed k. It plans with a learned user and stitches dialogs in hindsight."""

    def own_callbacks(self) -> list[EpochCallback]:
        return [HindsightCallback()]
