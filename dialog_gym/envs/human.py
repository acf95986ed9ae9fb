"""A person at the keyboard as the user."""

import os
import re
from pathlib import Path
from typing import Any, Literal, SupportsFloat

import gymnasium as gym
import numpy as np

from dialog_gym.acts import FAREWELLS, Act, Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.envs.wrappers import ReplaceUser
from dialog_gym.logs import append_dialog, read_dialogs
from dialog_gym.text.console import GIVE_UP, Console, note, show
from dialog_gym.text.meaning import Parser
from dialog_gym.text.parser import read


class GoalDeclined(Exception):
    """The person gave up before saying anything."""


class Person:
    """The ``User`` that shows a goal card, reads from ``input``, and asks for a verdict."""

    def __init__(self, parser: Parser = read) -> None:
        self.parser = parser

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        self.console = console = Console(dialog, self.parser)
        show("")
        console.show_goal()
        console.say(Act("greeting"))
        opening = console.listen()
        if opening == GIVE_UP:
            raise GoalDeclined
        return opening

    def reply(self, act: Act) -> Reply:
        self.console.say(act)
        if act.intent in FAREWELLS:
            return Verdict(self.console.ask_verdict())
        reply = self.console.listen()
        return Verdict.FAILURE if reply == GIVE_UP else reply


class _Nobody:
    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        return Act("greeting")

    def reply(self, act: Act) -> Reply:
        return Verdict.FAILURE


class HumanUser(ReplaceUser):
    """Puts a person in the user's place: they get a goal card, talk, and say whether it worked.

    Their verdict sets the reward. The env's own noise and text channel are not added.

    :param log: The file that each finished dialog is appended to before ``step`` returns. By
        default it is ``<domain>-dialogs.jsonl`` in the current folder; ``False`` keeps none.
    :param parser: A parser of your own, in place of the built-in one
    """

    def __init__(
        self,
        env: gym.Env,
        log: str | os.PathLike[str] | Literal[False] | None = None,
        parser: Parser = read,
    ) -> None:
        super().__init__(env, Person(parser))
        self._has_reset = False
        if log is None:
            name = re.sub(r"\W+", "-", env.get_wrapper_attr("task").domain.name).lower()
            log = f"{name}-dialogs.jsonl"
        self.log = Path(log).expanduser().resolve() if log is not False else None
        if self.log:
            # Fail now, not after a dialog, if the file can't be written or is not a log.
            self.log.parent.mkdir(parents=True, exist_ok=True)
            self.log.open("a").close()
            read_dialogs(self.log)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if not self._has_reset:
            # Gymnasium's checker breaks for good if its first reset raises, as a person's may.
            self.env.reset(options={"goal": 0, "user": _Nobody()})
            self._has_reset = True
        while True:
            try:
                return super().reset(seed=seed, options=options)
            except GoalDeclined:
                seed = None

    def step(self, action: int) -> tuple[np.ndarray, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        dialog: Dialog = self.env.get_wrapper_attr("dialog")
        if dialog.is_over and self.log:
            append_dialog(self.log, dialog.transcript)
        if dialog.is_over and dialog.out_of_turns:
            note("(The agent has run out of turns, so the dialog has failed.)")
        return result
