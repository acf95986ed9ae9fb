"""A policy that people can book with."""

from os import PathLike
from typing import Any, Self

from dialog_gym.dialogs.task import Task
from dialog_gym.goals import Goal
from dialog_gym.text.meaning import Parser
from dialog_gym.text.parser import read
from dialog_gym.text.reading.spelling import english_words
from dialog_gym.text.table_index import index_of
from sb3_lhua.algorithms.with_env import load_with_env
from sb3_lhua.assistant.conversation import Conversation


class Assistant:
    """Holds conversations with people, in which a policy decides what to ask and when to book.

    :param model: Anything with the ``predict`` method of Stable-Baselines3. It may be replaced at
        any time, and conversations that are under way then use the new one.
    :param task: The task that the model was trained on, which is ``env.unwrapped.task``
    :param parser: A parser of your own, in place of the built-in one
    """

    def __init__(self, model: Any, task: Task, parser: Parser | None = None) -> None:
        self.model, self.task, self.parser = model, task, parser or read
        # Build the indexes now, so that no person waits for them.
        index_of(task.domain)
        english_words()

    @classmethod
    def load(
        cls, path: str | PathLike[str], parser: Parser | None = None, **env_kwargs: Any
    ) -> Self:
        """Load the model in a run's folder or in a file, with the task that it was trained on.

        :param env_kwargs: Arguments of the environment that replace the recorded ones
        """
        model, env = load_with_env(path, **env_kwargs)
        return cls(model, env.get_wrapper_attr("task"), parser)

    def start(self, goal: Goal | None = None) -> Conversation:
        """Begin a conversation that is independent of every other.

        :param goal: The goal card that the person was given, which is only recorded
        """
        return Conversation(self, goal)
