"""Dialogs with the simulated user."""

from typing import TYPE_CHECKING

import numpy as np

from dialog_gym.acts import Reply, Verdict
from dialog_gym.users.learned import UserModel, draw_replies
from sb3_lhua.q_learning.update import epsilon_greedy
from sb3_lhua.replay.episodes import Episode, Recorder
from sb3_lhua.state import Stateful

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

MAX_WAITING_GOALS = 50


class Planner(Stateful):
    """Holds simulated dialogs, all stepped together so that each network runs once a turn.

    :ivar failed_goals: The indices of goals that failed lately, though a row meets them
    """

    saved = ("failed_goals", "rng")

    def __init__(self) -> None:
        self.rng = np.random.default_rng()  # The model replaces it with a seeded one.
        self.failed_goals: list[int] = []

    def simulate(self, model: "DialogDQN", user_model: UserModel, n_dialogs: int) -> list[Episode]:
        """Hold dialogs between the model's exploring policy and a learned user."""
        task = model.task
        goals = self.pick_goals(model, n_dialogs)
        recorders = [Recorder(task, task.goals[goal]) for goal in goals]
        # The rule agent begins some dialogs, which shows the policy states that it would avoid.
        guided_turns = self.rng.integers(1, len(task.domain.basic) + 3, n_dialogs)
        guided_turns *= self.rng.random(n_dialogs) < model.settings.guided_share
        live = dict(zip(recorders, guided_turns.tolist(), strict=True))
        while live:
            self._reply(list(live), user_model)
            if live := {key: turns for key, turns in live.items() if not key.dialog.is_over}:
                self._act(live, model)
        episodes = [recorder.episode() for recorder in recorders]
        failed = [
            goal
            for goal, episode in zip(goals, episodes, strict=True)
            if not episode.success and not episode.blocked[0]
        ]
        self.failed_goals = (failed + self.failed_goals)[:MAX_WAITING_GOALS]
        return episodes

    def pick_goals(self, model: "DialogDQN", n_dialogs: int) -> list[int]:
        """Return indices of goals. Those that failed are retried, so that hard ones count more."""
        task, n_retries = model.task, int(model.settings.retry_share * n_dialogs)
        retries = [goal for goal in self.failed_goals[:n_retries] if goal < len(task.goals)]
        del self.failed_goals[:n_retries]
        return retries + self.rng.integers(len(task.goals), size=n_dialogs - len(retries)).tolist()

    def _reply(self, recorders: list[Recorder], user_model: UserModel) -> None:
        dialogs = [recorder.dialog for recorder in recorders]
        if dialogs[0].out_of_turns:
            replies: list[Reply] = [Verdict.FAILURE] * len(dialogs)
        else:
            replies = draw_replies(user_model, dialogs, self.rng)
        for recorder, reply in zip(recorders, replies, strict=True):
            recorder.hear(reply)

    def _act(self, live: dict[Recorder, int], model: "DialogDQN") -> None:
        settings = model.settings
        values = model.q_values(np.array([recorder.observations[-1] for recorder in live]))
        masks = np.array([recorder.masks[-1] for recorder in live]) if settings.use_masks else None
        actions, explored = epsilon_greedy(values, masks, settings.planning_eps, self.rng)
        choices = zip(live.items(), actions.tolist(), explored.tolist(), strict=True)
        for (recorder, guided_turns), action, is_off_policy in choices:
            dialog = recorder.dialog
            if len(recorder.actions) < guided_turns and not is_off_policy:
                rule_action = dialog.task.actions.rule_action(dialog.tracker)
                if masks is None or recorder.masks[-1][rule_action]:
                    action, is_off_policy = rule_action, rule_action != action
            recorder.note_action(action, is_off_policy)
            dialog.say(action)
