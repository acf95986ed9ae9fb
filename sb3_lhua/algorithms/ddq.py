"""DDQ: LHUA without its coordinator or hindsight."""

from sb3_lhua.algorithms.lhua import LHUA
from sb3_lhua.callbacks import EpochCallback


class DDQ(LHUA):
    """Deep Dyna-Q (Peng et al., 2018), which plans with a learned user at a fixed k."""

    def own_callbacks(self) -> list[EpochCallback]:
        return []
