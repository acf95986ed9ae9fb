"""Dialogs with the simulated user."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from dialog_gym.acts import Reply, Verdict
from dialog_gym.users.learned import UserModel, draw_replies
from dialog_gym.users.situations import Observer
from sb3_lhua.q_learning.exploration import epsilon_greedy, explore
from sb3_lhua.replay.episodes import Episode, Recorder
from sb3_lhua.state import Stateful

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

MAX_WAITING_GOALS = 50
SPARE_TURNS = 21
# The rule agent leads no more dialogs once the exploring policy succeeds this often.
SELF_SUFFICIENT = 0.4


class Planner(Stateful):
    """Holds simulated dialogs, all stepped together so that each network runs once a turn.

    :ivar failed_goals: The indices of goals that failed lately, though a row meets them
    :ivar weakness: From 1 for a policy that never succeeds to 0 for one that needs no guide
    """

    saved: ClassVar[tuple[str, ...]] = ("failed_goals", "weakness", "rng")

    def __init__(self) -> None:
        self.rng = np.random.default_rng()  # The model replaces it with a seeded one.
        self.failed_goals: list[int] = []
        self.weakness = 1.0

    def simulate(
        self, model: "DialogDQN", user_model: UserModel, n_dialogs: int, greedy: bool = False
    ) -> list[Episode]:
        """Hold dialogs between the model's policy and a learned user.

        :param greedy: If true, nothing is explored, and goals are drawn uniformly
        """
        if greedy:
            goals = self.rng.integers(len(model.goals), size=n_dialogs).tolist()
            return self.hold(model, user_model, goals, None)
        goals = self.pick_goals(model, n_dialogs)
        # A weak policy seldom reaches a success to learn from, so the rule agent shows it some.
        is_guided = self.rng.random(len(goals)) < model.settings.guided_share * self.weakness
        episodes = self.hold(model, user_model, goals, is_guided)
        possible = [row for row, episode in enumerate(episodes) if not episode.blocked[0]]
        failed = [goals[row] for row in possible if not episodes[row].success]
        self.failed_goals = (failed + self.failed_goals)[:MAX_WAITING_GOALS]
        if own := [bool(episodes[row].success) for row in possible if not is_guided[row]]:
            self.weakness = max(0, 1 - sum(own) / len(own) / SELF_SUFFICIENT)
        return episodes

    def pick_goals(self, model: "DialogDQN", n_dialogs: int) -> list[int]:
        """Return indices into ``model.goals``. Up to a ``retry_share`` have just failed."""
        count = len(model.goals)
        n_retries = int(model.settings.retry_share * n_dialogs)
        retries = [goal for goal in self.failed_goals[:n_retries] if goal < count]
        del self.failed_goals[:n_retries]
        return retries + self.rng.integers(count, size=n_dialogs - len(retries)).tolist()

    def hold(
        self,
        model: "DialogDQN",
        user_model: UserModel,
        goals: list[int],
        is_guided: np.ndarray | None,
    ) -> list[Episode]:
        """Hold a dialog for each goal.

        :param is_guided: Which of them the rule agent leads, or ``None`` for no exploration at all
        """
        task, use_masks = model.task, model.settings.use_masks
        recorders = [Recorder(task, model.goals[goal], use_masks) for goal in goals]
        observer = Observer([recorder.dialog for recorder in recorders], user_model.slots)
        live = list(range(len(goals)))
        # Whatever max_turns is, a dialog this long is going round in circles, and is cut off.
        turns_left = SPARE_TURNS + 2 * (len(task.domain.ask) + len(task.domain.answer))
        while live:
            if recorders[live[0]].dialog.out_of_turns:
                replies: list[Reply] = [Verdict.FAILURE] * len(live)
            else:
                replies = draw_replies(user_model, observer, live, self.rng)
            for row, reply in zip(live, replies, strict=True):
                recorders[row].hear(reply)
            if live := [row for row in live if turns_left and not recorders[row].dialog.is_over]:
                turns_left -= 1
                guided = None if is_guided is None else is_guided[live]
                self._act(model, [recorders[row] for row in live], guided)
        return [recorder.episode() for recorder in recorders]

    def _act(
        self, model: "DialogDQN", recorders: list[Recorder], is_guided: np.ndarray | None
    ) -> None:
        settings, dialogs = model.settings, [recorder.dialog for recorder in recorders]
        observations = np.array([recorder.observations[-1] for recorder in recorders])
        masks = np.array([each.masks[-1] for each in recorders]) if settings.use_masks else None
        scores = model.q_values(observations)
        if is_guided is None:
            actions, explored = epsilon_greedy(scores, masks, 0, self.rng)
        else:
            # Adding Gumbel noise draws from the softmax, which tries near-best actions most.
            unit = model.task.max_turns * model.replay_buffer.reward_scale
            scores = scores + settings.temperature * unit * self.rng.gumbel(size=scores.shape)
            for row in np.flatnonzero(is_guided).tolist():
                scores[row, model.task.actions.rule_action(dialogs[row].tracker)] = np.inf
            eps = settings.planning_eps
            actions, explored = explore(model, dialogs, observations, scores, masks, eps, self.rng)
        choices = zip(recorders, actions.tolist(), explored.tolist(), strict=True)
        for recorder, action, is_off_policy in choices:
            recorder.note_action(action, is_off_policy)
            recorder.dialog.say(action)
