"""T-HER: hindsight that ends a dialog where it had achieved a part of its goal."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.dialogs.task import Task
from sb3_lhua.algorithms.base import DialogDQN
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.hindsight import Cut, cuts
from sb3_lhua.replay.episodes import Episode


def trim(cut: Cut, task: Task) -> Episode:
    """Return the head before a cut as a finished dialog, rewarded for the size of its subgoal."""
    episode, turn = cut
    # The booking counts as one more part of the goal, so no subgoal earns the full bonus.
    parts = episode.goal.size + 1
    bonus = task.reward(True) * len(episode.subgoals[turn]) / parts
    return episode._replace(
        observations=episode.observations[: turn + 1],
        masks=episode.masks[: turn + 1],
        subgoals=episode.subgoals[: turn + 1],
        blocked=episode.blocked[: turn + 1],
        actions=episode.actions[:turn],
        rewards=np.append(episode.rewards[: turn - 1], np.float32(bonus)),
        explored=episode.explored[:turn],
        success=True,
    )


class TrimmingCallback(EpochCallback):
    """Stores each head that achieves a larger subgoal again, in the simulated buffer."""

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        heads = [trim(cut, self.model.task) for episode in episodes for cut in cuts(episode)]
        self.model.replay_buffer.add_episodes(heads, simulated=True)


class THER(DialogDQN):
    """Trimming-based hindsight experience replay (Lu, Zhang and Chen, 2019).

    It has no user model. It learns from each real dialog, and from the beginnings of that dialog
    as if the user had wanted no more than they achieved.
    """

    def own_callbacks(self) -> list[EpochCallback]:
        return [TrimmingCallback()]
