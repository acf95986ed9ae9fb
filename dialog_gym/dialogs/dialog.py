"""One dialog in progress."""

import numpy as np

from dialog_gym.acts import Act, Reply, Verdict
from dialog_gym.dialogs.progress import Progress
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript, Turn
from dialog_gym.goals import Goal


class Dialog:
    """The turn-taking that real, simulated and replayed dialogs share.

    Call ``hear`` with the user's opening, then ``say`` and ``hear`` in turn until ``is_over``.
    """

    def __init__(self, task: Task, goal: Goal | None = None) -> None:
        self.task = task
        self.tracker = task.encoder.tracker_class(task.domain)
        self.transcript = Transcript(goal)
        self._action = ""
        self._progress: Progress | None = None

    @property
    def goal(self) -> Goal:
        """What the user wants. A dialog with a real customer has none on record."""
        if self.transcript.goal is None:
            raise ValueError("This dialog has no goal on record")
        return self.transcript.goal

    @property
    def progress(self) -> Progress:
        """How far the dialog has got with its goal."""
        if self._progress is None:
            self._progress = Progress(self.goal, self.tracker)
        self._progress.update()
        return self._progress

    @property
    def is_over(self) -> bool:
        return self.transcript.success is not None

    @property
    def out_of_turns(self) -> bool:
        """Whether the agent's last act broke the limit, which fails the dialog unanswered."""
        return self.tracker.turn > self.task.max_turns

    def change_goal(self, goal: Goal) -> None:
        """Record that the user now wants something else. The dialog is judged by its last goal."""
        self.task.domain.check_goal(goal)
        transcript = self.transcript
        if transcript.goal is not None and self.tracker.turn:
            transcript.earlier_goals.setdefault(len(transcript.turns), transcript.goal)
        transcript.goal, self._progress = goal, None

    def observe(self) -> np.ndarray:
        return self.task.encoder.encode(self.tracker)

    def say(self, action: int, recorded: Act | None = None) -> Act:
        """Take the agent's action.

        :param recorded: When replaying, the act as it was said, in case the table has changed
        """
        actions = self.task.actions
        act = recorded or actions.act(action, self.tracker)
        self._action = actions.names[action]
        self.tracker.track_agent(act)
        return act

    def hear(self, reply: Reply) -> float:
        """Take the user's reply, and return the turn's reward."""
        tracker, transcript = self.tracker, self.transcript
        if isinstance(reply, Act):
            tracker.track_user(reply)
            heard = reply
        else:
            transcript.success, heard = reply is Verdict.SUCCESS, None
        if tracker.agent_act is not None:
            transcript.turns.append(Turn(self._action, tracker.agent_act, heard))
        elif heard is not None:
            transcript.opening = heard
        return self.task.reward(transcript.success)
