"""Teaching in a process of its own, so that training never holds up a reply.

A thread would not do, because it would share Python's interpreter lock with the server.
"""

import io
import logging
import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import gymnasium as gym
import torch as th

from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.algorithms import DialogDQN, load_model
from sb3_lhua.assistant.teaching.teacher import Course, Teacher, open_teacher

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

# The model is saved and tested once for this many waiting dialogs.
BATCH = 10
# Dialogs beyond this many stay in the log alone, and are learned when the server next starts.
MAX_WAITING = 500
LOWEST_PRIORITY = 19
SECONDS_TO_FINISH = 10.0

#: Returns a model's success rate with the simulated user of an environment.
Test = Callable[[DialogDQN, gym.Env], float]

logger = logging.getLogger(__name__)


class _Progress(NamedTuple):
    """What the learning process sends back after each batch of dialogs."""

    policy: bytes
    real_dialogs: int
    success: float


class BackgroundTeacher:
    """Runs a ``Teacher`` in another process, and hands each improved policy to a callback.

    Entering it waits until the model is loaded, locked and saved. Leaving it gives the dialogs
    that are still waiting a few seconds; any that remain are in the log for the next start.

    :param test: Measures the model after each batch. It must be a function of a module.
    :ivar curve: Pairs of the number of real dialogs so far and the result of ``test``
    :ivar postponed: How many dialogs were left for the next start
    :ivar failure: Why learning has stopped, if it has
    """

    def __init__(self, course: Course, test: Test) -> None:
        self.curve: list[tuple[int, float]] = []
        self.postponed = 0
        self.failure: str | None = None
        self._waiting: deque[Transcript] = deque()
        self._in_training = 0
        self._is_closing = False
        self._changed = threading.Condition()
        # Forking a process that has threads can deadlock it.
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self._process = context.Process(target=_learn, args=(self._far_end, course, test))
        self._feeder: threading.Thread | None = None

    def __enter__(self) -> Self:
        self._process.start()
        self._far_end.close()
        try:
            missed, cautions, progress = self._receive()
        except BaseException:
            self._stop_process()
            raise
        for caution in cautions:
            warnings.warn(caution, stacklevel=1)
        self._waiting.extend(missed)
        self.curve.append((progress.real_dialogs, progress.success))
        return self

    def __exit__(self, *error: object) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        try:
            if self._feeder:
                self._feeder.join(SECONDS_TO_FINISH)
        finally:
            self._stop_process()

    @property
    def waiting(self) -> int:
        """How many dialogs the model has been given and has not finished learning from."""
        return len(self._waiting) + self._in_training

    def start(self, on_policy: Callable[[DialogDQN], None]) -> None:
        """Begin to teach the waiting dialogs.

        :param on_policy: Called from another thread with each new model, which can only predict
        """
        self._feeder = threading.Thread(target=self._feed, args=(on_policy,), daemon=True)
        self._feeder.start()

    def submit(self, transcript: Transcript) -> None:
        """Have the model learn from a dialog that is in the log. This returns at once."""
        with self._changed:
            if self.failure or self.waiting >= MAX_WAITING:
                self.postponed += 1
            else:
                self._waiting.append(transcript)
                self._changed.notify()

    def _feed(self, on_policy: Callable[[DialogDQN], None]) -> None:
        try:
            while batch := self._next_batch():
                self._pipe.send(batch)
                progress = self._receive()
                on_policy(load_model(io.BytesIO(progress.policy)))
                self.curve.append((progress.real_dialogs, progress.success))
                self._in_training = 0
            self._pipe.send([])
            self._process.join()
        except Exception as error:
            with self._changed:
                self.failure = str(error)
                self.postponed += self.waiting
                self._waiting.clear()
                self._in_training = 0
            if not self._is_closing:
                logger.error("Learning has stopped, but dialogs are still logged. %s", error)

    def _next_batch(self) -> list[Transcript]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closing)
            self._in_training = min(BATCH, len(self._waiting))
            return [self._waiting.popleft() for _ in range(self._in_training)]

    def _receive(self) -> Any:
        try:
            message = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise ChildProcessError("The learning process ended unexpectedly.") from None
        if isinstance(message, Exception):
            raise message
        return message

    def _stop_process(self) -> None:
        # Saving is atomic, so a kill can't damage the model.
        self._process.kill()
        self._process.join()
        if self._feeder:
            self._feeder.join()


def _learn(pipe: "Connection", course: Course, test: Test) -> None:
    """Run in the learning process: teach each batch that arrives, until an empty one does."""
    _leave_control_to_parent()
    th.set_num_threads(1)
    try:
        with ExitStack() as stack:
            with warnings.catch_warnings(record=True) as caught:
                teacher = stack.enter_context(open_teacher(course))
                missed = teacher.missed()
            # A log that doesn't fit the model is refused before any visitor arrives.
            progress = _teach(teacher, missed[:BATCH], test)
            pipe.send((missed[BATCH:], [warning.message for warning in caught], progress))
            if hasattr(os, "nice"):
                os.nice(LOWEST_PRIORITY)
            while batch := pipe.recv():
                pipe.send(_teach(teacher, batch, test))
    except EOFError:
        pass
    except (ValueError, OSError) as error:
        pipe.send(error)


def _teach(teacher: Teacher, batch: Sequence[Transcript], test: Test) -> _Progress:
    teacher.teach(batch)
    teacher.model.save(policy := io.BytesIO(), predict_only=True)
    success = test(teacher.model, teacher.env)
    return _Progress(policy.getvalue(), teacher.model.real_dialogs, success)


def _leave_control_to_parent() -> None:
    """Ignore Ctrl-C, but end as soon as the server has gone, so that the model's lock is freed."""

    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
