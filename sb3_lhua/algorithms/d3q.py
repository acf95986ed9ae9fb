"""D3Q: DDQ on the simulated turns that pass for real ones."""

import numpy as np

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms.ddq import DDQ
from sb3_lhua.planning.discriminator import Discriminator
from sb3_lhua.replay.episodes import Episode


class D3Q(DDQ):
    """Discriminative Deep Dyna-Q (Su et al., 2018).

    A discriminator learns to tell real turns from simulated ones. Only the simulated turns that it
    can't tell apart go into the buffer.
    """

    saved = ("discriminator",)

    def build_components(self) -> None:
        super().build_components()
        self.discriminator = Discriminator(self.layout.size, self.make_rng("discriminator"))

    def take_in(self, transcript: Transcript, episode: Episode) -> None:
        self.discriminator.add_real(episode)
        super().take_in(transcript, episode)

    def plan(self, n_dialogs: int) -> list[Episode]:
        """Simulate batches of dialogs until a quota of turns is kept, or the attempts run out.

        The quota is the number of turns in the first batch, which is what DDQ would have stored.
        """
        simulated: list[Episode] = []
        wanted = kept = 0
        for _ in range(self.settings.max_planning_attempts):
            episodes = self.simulate(n_dialogs)
            simulated += episodes
            keep = self.discriminator.keeps(episodes)
            wanted = wanted or len(keep)
            keep &= np.cumsum(keep) <= wanted - kept
            self.replay_buffer.add_episodes(episodes, simulated=True, keep=keep)
            kept += int(keep.sum())
            if kept == wanted:
                break
        self.discriminator.train(simulated)
        self.logger.record_mean("dialog/quota_filled", kept / wanted)
        return simulated
