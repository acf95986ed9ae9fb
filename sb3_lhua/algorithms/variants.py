"""The five algorithms that add parts to ``DialogDQN``. They all take its arguments."""

import numpy as np

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms.loop import DialogDQN
from sb3_lhua.episodes import Episode


class DDQ(DialogDQN):
    """Deep Dyna-Q: plans with a learned user, at a fixed k."""

    part_names = ("user", "planner")


class SHER(DialogDQN):
    """S-HER: stitches real dialogs, and has no user model."""

    part_names = ("hindsight",)


class LHU(DialogDQN):
    """A learned user and hindsight, at a fixed k."""

    part_names = ("user", "planner", "hindsight")


class LHUA(DialogDQN):
    """Learning with Hindsight, User modelling and Adaptation (Cao et al., 2020).

    A coordinator sets k each epoch, unless ``k`` is given. ``DialogDQN`` lists the arguments.
    """

    part_names = ("user", "planner", "hindsight", "coordinator")


class D3Q(DialogDQN):
    """Discriminative Deep Dyna-Q (Su et al., 2018): DDQ on the turns that pass for real."""

    part_names = ("user", "planner", "discriminator")

    def take_in(self, transcript: Transcript, episode: Episode) -> None:
        self.parts["discriminator"].add_real(episode)
        super().take_in(transcript, episode)

    def plan(self, n_dialogs: int) -> list[Episode]:
        """Simulate until as many turns are kept as the first attempt had, or attempts run out."""
        discriminator = self.parts["discriminator"]
        simulated: list[Episode] = []
        wanted = kept = 0
        for _ in range(self.settings.max_planning_attempts):
            episodes = self.simulate(n_dialogs)
            simulated += episodes
            keep = discriminator.keeps(episodes)
            wanted = wanted or len(keep)
            keep &= np.cumsum(keep) <= wanted - kept
            self.replay_buffer.add_episodes(episodes, simulated=True, keep=keep)
            kept += int(keep.sum())
            if kept == wanted:
                break
        discriminator.train(simulated)
        self.logger.record_mean("dialog/quota_filled", kept / wanted)
        return simulated
