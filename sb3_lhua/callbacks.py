"""SB3 callbacks that also hear about dialogs and epochs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from tqdm.auto import tqdm

from sb3_lhua.replay.episodes import Episode

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN


class EpochCallback(BaseCallback):
    """An SB3 callback with three more hooks. Override any of them."""

    model: "DialogDQN"

    def _on_step(self) -> bool:
        return True

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        """Called when real or simulated dialogs have just gone into the replay buffer."""

    def on_planning_start(self) -> None:
        """Called when an epoch is about to plan and train. This is the time to set ``model.k``."""

    def on_epoch_end(self) -> None:
        """Called when the model has finished with a real dialog, and any training after it."""


def epoch_callbacks(callback: BaseCallback) -> Iterator[EpochCallback]:
    """Yield every ``EpochCallback`` in a callback or in nested lists of them."""
    if isinstance(callback, EpochCallback):
        yield callback
    elif isinstance(callback, CallbackList):
        for child in callback.callbacks:
            yield from epoch_callbacks(child)


class DialogProgressBar(EpochCallback):
    """A progress bar that counts real dialogs."""

    def __init__(self, total_dialogs: int) -> None:
        super().__init__()
        self.bar = tqdm(total=total_dialogs, unit="dialog")

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        if not simulated:
            self.bar.update(len(episodes))

    def _on_training_end(self) -> None:
        self.bar.close()
