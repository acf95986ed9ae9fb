"""The epoch that all six algorithms share: take in a real dialog, plan, train."""

import math
from typing import Any, ClassVar

import numpy as np
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit
from stable_baselines3.common.utils import polyak_update

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms.saving import Saveable
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.episodes import Episode
from sb3_lhua.torch_utils import one_thread


class Epochs(Saveable):
    """Everything that happens between two real dialogs."""

    saved_progress: ClassVar[tuple[str, ...]] = (
        "real_dialogs",
        "epochs",
        "k",
        "is_pretrained",
        "last_outcome",
        "q_learner",
        "_n_updates",
        "_untrained_dialogs",
        "_untrained_steps",
        "_steps_since_sync",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.real_dialogs = 0
        self.is_pretrained = False
        self.last_outcome = (False, 0.0)
        self._untrained_dialogs = self._untrained_steps = self._steps_since_sync = 0
        self._hooks: list[EpochCallback] = []

    @property
    def in_warm_start(self) -> bool:
        settings = self.settings
        return (
            not self.is_pretrained
            and not settings.warm_start_log
            and self.real_dialogs < settings.warm_start_dialogs
        )

    def take_in(self, transcript: Transcript, episode: Episode) -> None:
        """Count a real dialog, and give it to every part that learns from real dialogs."""
        self.replay_buffer.add_episodes([episode], simulated=False)
        self.real_dialogs += 1
        self._untrained_dialogs += 1
        self.last_outcome = (bool(episode.success), float(episode.rewards.sum()))
        self.logger.record("dialog/real_dialogs", self.real_dialogs)
        if "user" in self.parts:
            loss, accuracy = self.parts["user"].add(self.task, transcript)
            self.logger.record_mean("user_model/loss", loss)
            self.logger.record_mean("user_model/accuracy", accuracy)
        self._announce([episode], simulated=False)

    def plan(self, n_dialogs: int) -> list[Episode]:
        """Put simulated dialogs into the buffer, and return them."""
        episodes = self.simulate(n_dialogs)
        self.replay_buffer.add_episodes(episodes, simulated=True)
        return episodes

    def simulate(self, n_dialogs: int) -> list[Episode]:
        """Hold dialogs between the exploring policy and the learned user."""
        planner, user_model = self.parts["planner"], self.parts["user"].model
        return planner.simulate(self.task, user_model, self.q_learner.q_values, n_dialogs)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        """Take gradient steps on the Q-network."""
        if gradient_steps <= 0:
            return
        self._update_learning_rate(self.policy.optimizer)
        self.policy.set_training_mode(True)
        try:
            with one_thread():
                loss = self.q_learner.train(
                    self.replay_buffer, gradient_steps, batch_size, self.max_grad_norm
                )
        finally:
            self.policy.set_training_mode(False)
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", loss)

    def _announce(self, episodes: list[Episode], simulated: bool) -> None:
        self.q_learner.note_outcomes(episodes)
        for hook in self._hooks:
            hook.on_dialogs(episodes, simulated)

    def _epochs_due(self) -> int:
        """How many epochs the real experience since the last one has earned."""
        if self.in_warm_start or not self.real_dialogs or self.num_timesteps < self.learning_starts:
            return 0
        if not self.is_pretrained:
            return 1
        assert isinstance(self.train_freq, TrainFreq)
        in_steps = self.train_freq.unit == TrainFrequencyUnit.STEP
        waiting = self._untrained_steps if in_steps else self._untrained_dialogs
        return waiting // self.train_freq.frequency

    def _catch_up(self) -> None:
        """Run the epochs that are due. The first of all pre-trains on the warm start instead."""
        due = self._epochs_due()
        for left in range(due, 0, -1):
            steps, dialogs = self._untrained_steps // left, self._untrained_dialogs // left
            if self.is_pretrained:
                self._run_epoch(steps)
            else:
                self._pretrain(steps)
            self._untrained_steps -= steps
            self._untrained_dialogs -= dialogs
            for hook in self._hooks:
                hook.on_epoch_end()

    def _pretrain(self, real_steps: int) -> None:
        for _ in range(self.settings.pretraining_rounds):
            self._train_user_model()
            self._train_and_sync(real_steps)
        self.is_pretrained = True

    def _run_epoch(self, real_steps: int) -> None:
        self._train_user_model()
        for hook in self._hooks:
            hook.on_planning_start()
        self.logger.record("dialog/k", self.k)
        for _ in range(self.settings.rounds):
            if self.k:
                episodes = self.plan(self.k * self.settings.dialogs_per_k)
                self._announce(episodes, simulated=True)
                successes = [bool(episode.success) for episode in episodes]
                self.logger.record_mean("dialog/simulated_success_rate", float(np.mean(successes)))
            self._train_and_sync(real_steps)
        self.epochs += 1

    def _train_user_model(self) -> None:
        if trainer := self.parts.get("user"):
            steps = self.settings.user_model_steps
            sweep = math.ceil(len(trainer.examples) / trainer.model.batch_size)
            trainer.train(sweep if steps == "sweep" else steps)

    def _train_and_sync(self, real_steps: int) -> None:
        sweep = math.ceil(self.replay_buffer.size() / self.batch_size)
        steps = {"sweep": sweep, -1: real_steps}.get(self.gradient_steps, self.gradient_steps)
        self.train(steps, self.batch_size)
        if self._steps_since_sync >= self.target_update_interval:
            polyak_update(self.q_net.parameters(), self.q_net_target.parameters(), self.tau)
            for statistic, target in zip(
                self.q_net.buffers(), self.q_net_target.buffers(), strict=True
            ):
                target.copy_(statistic)
            self._steps_since_sync = 0
