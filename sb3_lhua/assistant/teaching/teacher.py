"""Teaching a saved model, as its only writer."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gymnasium as gym

from dialog_gym.common.files import sole_writer
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.logs import LogEntry, append_entries, read_dialogs
from sb3_lhua.algorithms import LHUA, DialogDQN, saved_description
from sb3_lhua.algorithms.with_env import load_with_env
from sb3_lhua.assistant.teaching.records import (
    LOG_SUFFIX,
    default_log,
    fingerprint,
    models_sharing,
    split_by_taught,
)
from sb3_lhua.saving.env_spec import default_id, make_env

# The model's attribute that lists the logged dialogs it has learned from. It is saved in the
# model's own file, so a crash can't make the list and the model disagree.
TAUGHT = "taught_dialogs"


@dataclass(frozen=True)
class Course:
    """Which model is to be taught, and where.

    :param file: The model's file. If it doesn't exist, a default ``LHUA`` is started.
    :param log: The log of dialogs, if it is not the one beside the model
    :param env_id: An environment in place of the model's own, for this course only
    :param env_kwargs: Arguments that replace the recorded ones, for this course only
    """

    file: Path
    log: Path | None = None
    env_id: str | None = None
    env_kwargs: Mapping[str, Any] = field(default_factory=dict)


class Teacher:
    """Teaches a model from logged dialogs, and saves it. ``open_teacher`` makes one.

    :ivar model: The model that is being taught
    :ivar env: An environment with the model's task, which the model itself doesn't use
    :ivar log: The log that each dialog must be in before it is taught
    """

    def __init__(self, course: Course) -> None:
        self.file = course.file
        self.log = course.log or default_log(course.file)
        self.model, self.env = _load(course) if self.file.exists() else _start(course)
        if not course.log and not self.log.exists():
            self._take_over_old_log()
        # Fail now, and not after a dialog, if the log can't be written.
        append_entries(self.log, [])
        self._taught: list[str] = vars(self.model).setdefault(TAUGHT, [])

    def missed(self) -> list[Transcript]:
        """Return the logged dialogs that the model has not learned from yet."""
        return split_by_taught(read_dialogs(self.log), self._taught)[1]

    def teach(self, transcripts: Sequence[Transcript]) -> None:
        """Learn from dialogs that are in the log, and save the model."""
        try:
            self.model.learn_from(transcripts)
        except ValueError as error:
            raise ValueError(
                f"{self.file} can't learn from {self.log}: {error}."
                " If that is the log of another task, name a new one with --log."
            ) from error
        self._taught.extend(map(fingerprint, transcripts))
        if transcripts or not self.file.exists():
            self.model.save(self.file, include=[TAUGHT])

    def _take_over_old_log(self) -> None:
        """Copy the model's dialogs from ``bot.dialogs.jsonl``, where ``bot.v1`` once logged."""
        old_log = self.file.with_suffix(LOG_SUFFIX)
        if not hasattr(self.model, TAUGHT) or not old_log.exists():
            return
        own, others = split_by_taught(read_dialogs(old_log), getattr(self.model, TAUGHT))
        if models_sharing(old_log) == [self.file]:
            own += others
        elif others:
            warnings.warn(
                f"{self.file} now has a log of its own, {self.log}. {old_log} holds "
                f"{len(others)} more dialog(s), which may be another model's. "
                f"To learn from them too, run once with --log {old_log}.",
                stacklevel=1,
            )
        append_entries(self.log, [LogEntry(transcript=transcript) for transcript in own])


@contextmanager
def open_teacher(course: Course) -> Iterator[Teacher]:
    """Load a model for teaching, and keep every other process from writing it meanwhile."""
    with sole_writer(course.file):
        yield Teacher(course)


def _load(course: Course) -> tuple[DialogDQN, gym.Env]:
    model, env = load_with_env(course.file, course.env_id, **course.env_kwargs)
    if course.env_id or course.env_kwargs:
        # The model took note of the env that it was given, but the next course must not inherit it.
        model.env_spec = saved_description(course.file)["env_spec"]
    return model, env


def _start(course: Course) -> tuple[DialogDQN, gym.Env]:
    env_id = course.env_id or default_id(course.env_kwargs)
    model = LHUA("MlpPolicy", make_env(env_id, course.env_kwargs))
    return model, make_env(env_id, course.env_kwargs)
