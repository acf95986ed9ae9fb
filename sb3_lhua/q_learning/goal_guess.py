"""Guessing, from the observation alone, which parts of the hidden goal are still to be dealt with.

Rewards say very little about that, since a dialog has one outcome. But once a simulated dialog is
over, its goal gives a label for every slot at every turn, and supervised learning is quick.
"""

from collections.abc import Sequence

import numpy as np
import torch as th
from torch import nn

from dialog_gym.dialogs.progress import MARKS, whole_subgoal
from sb3_lhua.replay.episodes import Episode

WIDTH = 64
# The labels are far less noisy than rewards. This factor lets them teach faster at the same rate.
GAIN = 4.0


class GoalGuesser(nn.Module):
    """Gives the log-odds that each slot is a missed constraint, and an unanswered request.

    One part of the log-odds belongs to the slot, and learns which slots go together in goals. The
    other weighs each slot's flags alike, and learns such things as "a value that was just read back
    and confirmed is right".

    :param slots: The slots to guess about
    :param n_flags: How many entries of the observation each slot has
    """

    def __init__(self, slots: Sequence[str], n_flags: int, observation_size: int) -> None:
        super().__init__()
        self.slots, self.sizes = tuple(slots), [len(slots), n_flags]
        self.hidden = nn.Linear(observation_size, WIDTH)
        self.output = nn.Linear(WIDTH, sum(self.sizes) * len(MARKS))
        # Until goals have taught it, it guesses the same of every slot.
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    def forward(self, observations: th.Tensor, flags: th.Tensor) -> th.Tensor:
        """Return (B, slots, 2) log-odds for B observations and their (B, slots, n_flags) flags."""
        outputs = self.output(self.hidden(observations).relu())
        own, weights = outputs.unflatten(1, (-1, len(MARKS))).split(self.sizes, 1)
        return own.baddbmm(flags, weights, beta=GAIN, alpha=GAIN)

    def labels(self, episodes: Sequence[Episode]) -> np.ndarray:
        """Return the right answers, as 0 and 1, for every observation of these dialogs."""
        parts = [slot + mark for slot in self.slots for mark in MARKS]
        columns = {part: column for column, part in enumerate(parts)}
        labels = np.zeros((sum(len(each.subgoals) for each in episodes), len(parts)), np.float32)
        row = 0
        for episode in episodes:
            wanted = columns.keys() & whole_subgoal(episode.goal)
            for achieved in episode.subgoals:
                for part in wanted.difference(achieved):
                    labels[row, columns[part]] = 1
                row += 1
        return labels.reshape(row, len(self.slots), len(MARKS))
