"""S-HER: hindsight without a user model."""

from sb3_lhua.algorithms.base import DialogDQN
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.hindsight import HindsightCallback


class SHER(DialogDQN):
    """Stitching-based hindsight experience replay (Lu, Zhang and Chen, 2019).

    It has no user model. It joins the beginnings of real dialogs to the ends of successful ones.
    """

    def own_callbacks(self) -> list[EpochCallback]:
        return [HindsightCallback()]
