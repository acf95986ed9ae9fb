"""LHUA, step by step. The baselines that plan are this algorithm with parts taken away."""

from typing import ClassVar

import numpy as np

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms.base import DialogDQN
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.coordinator import Coordinator, CoordinatorCallback
from sb3_lhua.planning.hindsight import HindsightCallback
from sb3_lhua.planning.planner import Planner
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.settings import build_component
from sb3_lhua.user_model import UserNetwork, UserTrainer


class LHUA(DialogDQN):
    """Learning with Hindsight, User modelling and Adaptation (Cao et al., 2020).

    A coordinator sets k each epoch, unless ``k`` is given. ``DialogDQN`` lists the arguments.
    """

    default_k = 10
    saved: ClassVar[tuple[str, ...]] = ("user_trainer", "planner", "coordinator")

    def build_components(self) -> None:
        super().build_components()
        settings = self.settings
        self.user_trainer = UserTrainer(settings, self.user_slots, self.make_rng("user_trainer"))
        self.planner = build_component("planner", settings.planner, Planner, {"batched": Planner})
        self.planner.rng = self.make_rng("planner")
        rng = self.make_rng("coordinator")
        self.coordinator = Coordinator(settings.max_k, settings.coordinator_horizon, rng)

    def own_callbacks(self) -> list[EpochCallback]:
        adaptation = [CoordinatorCallback()] if self.settings.k is None else []
        return [HindsightCallback(), *adaptation]

    def pretrain(self) -> None:
        """Warm start: the rule agent's dialogs train the user model and the Q-network."""
        self.train_user_model()
        super().pretrain()

    def take_in(self, transcript: Transcript, episode: Episode) -> None:
        """Step 1: a dialog with the real user goes to the real buffer and to the user model."""
        loss, accuracy = self.user_trainer.add(self.task, transcript)
        self.logger.record_mean("user_model/loss", loss)
        self.logger.record_mean("user_model/accuracy", accuracy)
        super().take_in(transcript, episode)

    def run_epoch(self) -> None:
        """Steps 2 to 5, which follow each real dialog."""
        self.train_user_model()
        # CoordinatorCallback picks k.
        self.notify_planning_start()
        for _ in range(self.settings.rounds):
            if self.k:
                # Step 2: dialogs with the simulated user go to the simulated buffer.
                episodes = self.plan(self.k * self.settings.dialogs_per_k)
                # Steps 3 and 4: HindsightCallback cuts them into heads and tails, and stitches.
                self.notify_dialogs(episodes, simulated=True)
            # Step 5: the Q-network trains on both buffers, and the target network is synced.
            self.train_and_sync()

    def plan(self, n_dialogs: int) -> list[Episode]:
        """Put simulated dialogs into the buffer, and return them."""
        episodes = self.simulate(n_dialogs)
        self.replay_buffer.add_episodes(episodes, simulated=True)
        return episodes

    def simulate(self, n_dialogs: int) -> list[Episode]:
        """Hold dialogs between the exploring policy and the learned user."""
        episodes = self.planner.simulate(self, self.user_trainer.model, n_dialogs)
        success_rate = np.mean([bool(episode.success) for episode in episodes])
        self.logger.record_mean("dialog/simulated_success_rate", float(success_rate))
        return episodes

    def train_user_model(self) -> None:
        """Train the user model, on real dialogs alone."""
        self.user_trainer.train()

    @property
    def user_model(self) -> UserNetwork | None:
        return None if self.predict_only else self.user_trainer.model
