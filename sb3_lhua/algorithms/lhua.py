"""LHUA, step by step. The baselines that plan are this algorithm with parts taken away."""

from typing import ClassVar

import numpy as np

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms.base import HEAD_START_ROUNDS, DialogDQN
from sb3_lhua.algorithms.head_start import carry_over_user_model
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.coordinator import Coordinator, CoordinatorCallback
from sb3_lhua.planning.hindsight import HindsightCallback
from sb3_lhua.planning.paper_coordinator import PaperCoordinator
from sb3_lhua.planning.planner import Planner
from sb3_lhua.q_learning.update import train_goal_guesser
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.settings import build_component
from sb3_lhua.user_model import UserNetwork, UserTrainer


class LHUA(DialogDQN):
    """Learning with Hindsight, User modelling and Adaptation (Cao et al., 2020).

    A coordinator sets k each epoch, unless ``k`` is given. ``DialogDQN`` lists the arguments.
    """

    default_k = 4
    saved: ClassVar[tuple[str, ...]] = ("user_trainer", "planner", "coordinator")

    def build_components(self) -> None:
        super().build_components()
        settings = self.settings
        self.user_trainer = UserTrainer(settings, self.user_slots, self.make_rng("user_trainer"))
        self.planner = build_component("planner", settings.planner, Planner, {"batched": Planner})
        self.planner.rng = self.make_rng("planner")
        self.coordinator = Coordinator(settings.max_k)
        if settings.coordinator == "paper":
            rng = self.make_rng("coordinator")
            self.coordinator = PaperCoordinator(settings.max_k, settings.coordinator_horizon, rng)

    def own_callbacks(self) -> list[EpochCallback]:
        adaptation = [CoordinatorCallback()] if self.settings.k is None else []
        return [HindsightCallback(), *adaptation]

    def pretrain(self) -> None:
        """The paper's warm start: the rule agent's dialogs train both networks."""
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
        # CoordinatorCallback picks k. By default, k is the number of rounds.
        self.notify_planning_start()
        if rounds := self.settings.rounds or self.k:
            self.train_user_model()
            with self.weight_average.training(self.q_net):
                for _ in range(rounds):
                    self.run_round()
            self.rehearse()

    def run_round(self) -> None:
        """Plan, and train the Q-network."""
        if n_dialogs := self.settings.dialogs_per_k * (self.k if self.settings.rounds else 1):
            # Step 2: dialogs with the simulated user go to the simulated buffer.
            episodes = self.plan(n_dialogs)
            # Steps 3 and 4: HindsightCallback stitches them as it does real ones, if that is set.
            self.notify_dialogs(episodes, simulated=True)
            # Our addition: their goals teach the Q-network to guess what a user still wants.
            train_goal_guesser(self, episodes)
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
        self.user_trainer.train(1 if self.settings.rounds else self.k)

    def rehearse(self) -> None:
        """Try the greedy policy on the learned user, to see whether it may meet a real one."""
        if n_dialogs := self.settings.rehearsal_dialogs:
            episodes = self.planner.simulate(self, self.user_trainer.model, n_dialogs, greedy=True)
            self.rehearsal.judge(episodes, self.task)
            self.logger.record("dialog/rehearsal_success_rate", 1 - self.rehearsal.failure_rate)

    def carry_over(self, source: DialogDQN) -> None:
        super().carry_over(source)
        if isinstance(source, LHUA) and not source.predict_only:
            carry_over_user_model(self, source)

    def prepare(self) -> None:
        """Plan on this task with the user model of a head start, which needs no real dialog."""
        if not (len(self.user_trainer.examples) and self.goals):
            return
        k, self.k = self.k, self.settings.max_k
        for _ in range(HEAD_START_ROUNDS // (self.settings.rounds or self.k) or 1):
            self.run_epoch()
        self.k = k

    @property
    def user_model(self) -> UserNetwork | None:
        return None if self.predict_only else self.user_trainer.model
