"""What the greedy policy does with the simulated user, before it meets a real one."""

from collections.abc import Sequence

from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful

# A policy that runs out of turns more often than this is kept from real users.
MOST_BABBLING = 0.1
MAX_CURIOSITY = 0.8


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

    def judge(self, episodes: Sequence[Episode], max_turns: int) -> None:
        """Take in a new rehearsal's dialogs."""
        episodes = [episode for episode in episodes if not episode.blocked[0]]
        if not episodes:
            return
        babbling = sum(
            each.success is None or len(each.actions) > max_turns // 2 for each in episodes
        )
        self.failure_rate = sum(not episode.success for episode in episodes) / len(episodes)
        self.is_ready = babbling <= MOST_BABBLING * len(episodes) and self.failure_rate < 1
        complete = [
            episode.success
            for episode in episodes
            if len(episode.subgoals[-1])
            == len(episode.goal.constraints) + len(episode.goal.requests)
            and not episode.blocked[-1]
        ]
        if complete:
            self.curiosity = MAX_CURIOSITY * max(
                0, 1 - 2 * sum(map(bool, complete)) / len(complete)
            )
