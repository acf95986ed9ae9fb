"""What the greedy policy does with the simulated user, before it meets a real one."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.acts import FAREWELLS
from dialog_gym.dialogs.task import Task
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful

# A policy that runs out of turns more often than this is kept from real users. Under heavy noise
# even a good one does so in a tenth of its dialogs, and the rule agent would fail nearly all.
MOST_BABBLING = 0.25
MAX_CURIOSITY = 0.8
# Curiosity fades between these success rates. Even a user model that has seen no success is
# hopeful enough to give the lower one.
CURIOUS_BETWEEN = (0.35, 0.6)


class Rehearsal(Stateful):
    """The result of the latest rehearsal, over the goals that a row meets.

    :ivar failure_rate: The share of dialogs that failed
    :ivar is_ready: Whether the policy is fit to talk with real users
    :ivar curiosity: The chance of a detour before a booking or a farewell. It is high when
        dialogs fail although they did all that their goals ask.
    """

    saved = ("failure_rate", "is_ready", "curiosity")

    def __init__(self) -> None:
        self.failure_rate = self.curiosity = 0.0
        self.is_ready = True

    def judge(self, episodes: Sequence[Episode], task: Task) -> None:
        """Take in a new rehearsal's dialogs."""
        episodes = [episode for episode in episodes if not episode.blocked[0]]
        if not episodes:
            return
        babbling = sum(
            each.success is None or len(each.actions) > task.max_turns // 2 for each in episodes
        )
        self.failure_rate = sum(not episode.success for episode in episodes) / len(episodes)
        self.is_ready = babbling <= MOST_BABBLING * len(episodes) and self.failure_rate < 1
        verdicts = [bool(each.success) for each in episodes if _did_all_that_was_asked(each, task)]
        if verdicts:
            rate = sum(verdicts) / len(verdicts)
            self.curiosity = float(np.interp(rate, CURIOUS_BETWEEN, (MAX_CURIOSITY, 0)))


def _did_all_that_was_asked(episode: Episode, task: Task) -> bool:
    """Return whether the agent ended the dialog itself, with the whole goal achieved."""
    is_whole = len(episode.subgoals[-1]) == episode.goal.size and not episode.blocked[-1]
    return is_whole and task.actions.names[episode.actions[-1]] in FAREWELLS
