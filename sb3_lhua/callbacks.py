"""Hooks into the epoch. They are thin: the state lives in parts that the model owns and saves."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from tqdm.auto import tqdm

from sb3_lhua.episodes import Episode

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN


class EpochCallback(BaseCallback):
    """An SB3 callback that also hears about dialogs and epochs."""

    model: "DialogDQN"

    def _on_step(self) -> bool:
        return True

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        """Real or simulated dialogs have just gone into the replay buffer."""

    def on_planning_start(self) -> None:
        """An epoch is about to plan and train. This is the time to set ``model.k``."""

    def on_epoch_end(self) -> None:
        """The model has finished with a real dialog, and with any training that followed it."""


def epoch_callbacks(callback: BaseCallback) -> Iterator[EpochCallback]:
    """Every ``EpochCallback`` in a callback or in nested lists of them."""
    if isinstance(callback, EpochCallback):
        yield callback
    elif isinstance(callback, CallbackList):
        for child in callback.callbacks:
            yield from epoch_callbacks(child)


class HindsightCallback(EpochCallback):
    """Adds stitched dialogs to the simulated buffer. Pass it to give any algorithm hindsight."""

    def _init_callback(self) -> None:
        self.hindsight = self.model.need_part("hindsight")

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        stitched = self.hindsight.add(episodes, self.model.task)
        self.model.replay_buffer.add_episodes(stitched, simulated=True)
        self.logger.record("dialog/stitched", self.hindsight.stitched)


class CoordinatorCallback(EpochCallback):
    """Lets the coordinator set k each epoch. Pass it to make any planner's k adaptive."""

    def _init_callback(self) -> None:
        if self.model.user_model is None:
            raise ValueError(f"{type(self.model).__name__} doesn't plan, so it has no k to set")
        self.coordinator = self.model.need_part("coordinator")
        self.episodes: list[Episode] | None = None

    def on_planning_start(self) -> None:
        self.model.k = self.coordinator.choose()
        self.episodes = []

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        if simulated and self.episodes is not None:
            self.episodes += episodes

    def on_epoch_end(self) -> None:
        if self.episodes is None:
            return
        real_success, real_return = self.model.last_outcome
        successes = [real_success, *(bool(episode.success) for episode in self.episodes)]
        returns = [real_return, *(float(episode.rewards.sum()) for episode in self.episodes)]
        task = self.model.task
        worst = task.reward(False) + task.reward(None) * (task.max_turns // 2)
        scaled_return = (np.mean(returns) - worst) / (task.reward(True) - worst)
        self.coordinator.observe(self.model.k, float(np.mean(successes)), float(scaled_return))
        self.episodes = None


class DialogProgressBar(EpochCallback):
    """A progress bar that counts real dialogs."""

    def __init__(self, total_dialogs: int) -> None:
        super().__init__()
        self.total_dialogs = total_dialogs

    def _on_training_start(self) -> None:
        self.bar = tqdm(total=self.total_dialogs, unit="dialog")

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        if not simulated:
            self.bar.update(len(episodes))

    def _on_training_end(self) -> None:
        self.bar.close()
