"""Dialogs as the arrays that learning needs."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from dialog_gym.acts import Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.progress import Subgoal
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from sb3_lhua.replay.goal_inference import infer_goal
from sb3_lhua.settings import Settings


class Episode(NamedTuple):
    """A dialog of T turns, or a stretch of one.

    :param observations: (T + 1, D)
    :param masks: (T + 1, A) The actions that were allowed: all of them, unless ``use_masks`` is set
    :param subgoals: (T + 1) The part of the goal that has been achieved at each observation
    :param blocked: (T + 1,) Whether no row fits both the goal and what has been said by then
    :param actions: (T,)
    :param rewards: (T,)
    :param explored: (T,) Whether the action was other than the policy's best
    :param success: ``None`` if it stops before the dialog's end
    """

    goal: Goal
    observations: np.ndarray
    masks: np.ndarray
    subgoals: list[Subgoal]
    blocked: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    explored: np.ndarray
    success: bool | None


class Recorder:
    """Plays a ``Dialog`` and keeps what an ``Episode`` needs."""

    def __init__(self, task: Task, goal: Goal, use_masks: bool) -> None:
        self.dialog = Dialog(task, goal)
        self.use_masks = use_masks
        self.observations: list[np.ndarray] = []
        self.masks: list[np.ndarray] = []
        self.subgoals: list[Subgoal] = []
        self.blocked: list[bool] = []
        self.actions: list[int] = []
        self.rewards: list[float] = []
        self.explored: list[bool] = []

    def note_action(self, action: int, explored: bool = False) -> None:
        self.actions.append(action)
        self.explored.append(explored)

    def hear(self, reply: Reply) -> None:
        dialog = self.dialog
        reward = dialog.hear(reply)
        if self.actions:
            self.rewards.append(reward)
        self.observations.append(dialog.observe())
        progress = dialog.progress
        self.subgoals.append(progress.subgoal)
        self.blocked.append(progress.is_blocked)
        if self.use_masks:
            self.masks.append(dialog.task.actions.mask(dialog.tracker))

    def episode(self) -> Episode:
        shape = len(self.observations), len(self.dialog.task.actions.names)
        return Episode(
            self.dialog.goal,
            np.array(self.observations),
            np.array(self.masks) if self.use_masks else np.ones(shape, bool),
            self.subgoals,
            np.array(self.blocked),
            np.array(self.actions, np.int64),
            np.array(self.rewards, np.float32),
            np.array(self.explored, bool),
            self.dialog.transcript.success,
        )


def replay(
    task: Task,
    transcript: Transcript,
    use_masks: bool = False,
    on_reply: Callable[[Dialog, Reply], None] = lambda dialog, reply: None,
) -> Episode:
    """Run a recorded dialog through the tracker again. No user takes part.

    :param on_reply: Called with each reply of the user's, before the tracker takes it in
    """
    goal = transcript.goal_at(0)
    assert goal is not None
    recorder = Recorder(task, goal, use_masks)
    dialog = recorder.dialog
    on_reply(dialog, transcript.opening)
    recorder.hear(transcript.opening)
    for turn, (name, agent_act, user_act) in enumerate(transcript.turns):
        action = task.actions.index[name]
        recorder.note_action(action)
        dialog.say(action, agent_act)
        reply = user_act or Verdict(transcript.success)
        if not dialog.out_of_turns:
            on_reply(dialog, reply)
        if turn in transcript.earlier_goals and (goal := transcript.goal_at(turn + 1)):
            dialog.change_goal(goal)
        recorder.hear(reply)
    return recorder.episode()


def with_goal(task: Task, transcript: Transcript, sees_goals: bool) -> Transcript:
    """Return the dialog with its own goal if that may be seen, and else with an inferred one."""
    if sees_goals and transcript.goal is not None:
        return transcript
    return transcript.with_goal(infer_goal(task.domain, transcript))


def replay_all(
    task: Task, transcripts: Iterable[Transcript], settings: Settings
) -> list[tuple[Transcript, Episode]]:
    """Return each dialog with its episode. If one doesn't fit the task, all are refused."""
    dialogs = []
    for number, given in enumerate(transcripts, 1):
        try:
            check_fits(task, given if settings.sees_goals else given.with_goal(None))
        except ValueError as error:
            raise ValueError(f"Dialog {number} doesn't fit this env: {error}") from None
        transcript = with_goal(task, given, settings.sees_goals)
        dialogs.append((transcript, replay(task, transcript, settings.use_masks)))
    return dialogs


def check_fits(task: Task, transcript: Transcript) -> None:
    """Raise a ``ValueError`` if a dialog can't have come from this task."""
    for goal in filter(None, (transcript.goal, *transcript.earlier_goals.values())):
        task.domain.check_goal(goal)
    answered = [turn for turn in transcript.turns if turn.user is not None]
    if not transcript.turns or len(answered) > task.max_turns // 2:
        raise ValueError(f"its {len(transcript.turns)} turns don't fit max_turns={task.max_turns}")
    acts = [transcript.opening]
    for name, agent_act, user_act in transcript.turns:
        if name not in task.actions.index:
            raise ValueError(f"this env has no action {name!r}")
        acts += [agent_act, user_act or agent_act]
    for act in acts:
        if unknown := {*act.informs, *act.requests}.difference(task.domain.slots):
            raise ValueError(f"this env has no slot {min(unknown)!r}")
