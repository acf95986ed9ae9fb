"""The teacher's queue, with a thread in place of its process. test_page.py runs the process."""

import os
import threading
from multiprocessing import get_context
from pathlib import Path

import gymnasium as gym
import pytest
import torch as th

from dialog_gym.logs import append_dialog, read_dialogs
from sb3_lhua import LHUA
from sb3_lhua.assistant.teaching import background
from sb3_lhua.assistant.teaching.background import BackgroundTeacher
from sb3_lhua.assistant.teaching.teacher import Course
from tests.sb3_lhua.visitors import quick_model

_, DIALOG = read_dialogs(Path(__file__).parents[3] / "fixtures" / "dialogs-format-1.jsonl")
COURSE = Course(Path("bot.zip"))


class ThreadAsProcess(threading.Thread):
    def __init__(self, target, args):
        # A process would get its own copy of the pipe's end.
        pipe, *others = args
        super().__init__(target=target, args=(type(pipe)(os.dup(pipe.fileno())), *others))

    def kill(self):
        pass


@pytest.fixture(autouse=True)
def saved_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(get_context("spawn"), "Process", ThreadAsProcess)
    monkeypatch.setattr(background, "_leave_control_to_parent", lambda: None)
    monkeypatch.setattr(background, "LOWEST_PRIORITY", 0)
    monkeypatch.setattr(background, "SECONDS_TO_FINISH", None)
    monkeypatch.setattr(background, "BATCH", 2)
    quick_model(gym.make("MovieBooking-v0")).save(COURSE.file)


def perfect(model, env):
    return 1.0


def test_it_catches_up_with_the_log_and_hands_over_the_policy_that_it_saved():
    for _ in range(3):
        append_dialog("bot.dialogs.jsonl", DIALOG)
    policies = []
    with BackgroundTeacher(COURSE, perfect) as teacher:
        assert (teacher.curve, teacher.waiting) == ([(2, 1.0)], 1)
        teacher.start(policies.append)
        teacher.submit(DIALOG)
    saved = LHUA.load(COURSE.file)
    assert (saved.real_dialogs, teacher.curve[-1][0], teacher.waiting) == (4, 4, 0)
    th.testing.assert_close(policies[-1].policy.state_dict(), saved.policy.state_dict())
    seen, _ = gym.make("MovieBooking-v0").reset(seed=0)
    assert policies[-1].predict(seen, deterministic=True) == saved.predict(seen, deterministic=True)


def test_submitting_never_waits_and_too_many_dialogs_are_left_for_the_next_start(monkeypatch):
    monkeypatch.setattr(background, "MAX_WAITING", 2)
    may_go_on = threading.Event()
    with BackgroundTeacher(
        COURSE, lambda model, env: not model.real_dialogs or may_go_on.wait()
    ) as teacher:
        teacher.start(lambda policy: None)
        for _ in range(5):
            teacher.submit(DIALOG)
        may_go_on.set()
    assert (LHUA.load(COURSE.file).real_dialogs, teacher.postponed) == (2, 3)


def test_a_failure_at_the_start_is_raised():
    Path("bot.dialogs.jsonl").write_text("film,day\n")
    with pytest.raises(ValueError, match="line 1"), BackgroundTeacher(COURSE, perfect):
        pass


def test_a_later_failure_is_reported_and_its_dialogs_are_counted(monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    with BackgroundTeacher(COURSE, perfect) as teacher:
        teacher.start(lambda policy: None)
        monkeypatch.setattr(LHUA, "save", full_disk)
        teacher.submit(DIALOG)
    teacher.submit(DIALOG)
    assert "No space left" in teacher.failure
    assert (teacher.waiting, teacher.postponed) == (0, 2)
