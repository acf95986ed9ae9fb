import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from dialog_gym.logs import append_dialog, read_dialogs
from sb3_lhua import LHUA
from sb3_lhua.assistant.teaching.records import default_log, fingerprint, model_names
from sb3_lhua.assistant.teaching.teacher import Course, open_teacher
from tests.sb3_lhua.visitors import quick_model

FORMAT_1 = Path(__file__).parents[3] / "fixtures" / "dialogs-format-1.jsonl"
FAILED, BOOKED = read_dialogs(FORMAT_1)
# What the first release stored in a model for those two dialogs.
FINGERPRINTS = ["593dff35ee661413", "134a1c86fb7827a7"]
OLD_LOG = Path("bot.dialogs.jsonl")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, taught=None):
    model = quick_model(gym.make("MovieBooking-v0"))
    if taught is not None:
        model.taught_dialogs = taught
    model.save(name, include=[] if taught is None else ["taught_dialogs"])


def missed_by(name):
    with open_teacher(Course(Path(name))) as teacher:
        return teacher.missed()


def test_fingerprints_are_those_that_saved_models_hold():
    assert [fingerprint(FAILED), fingerprint(BOOKED)] == FINGERPRINTS


def test_each_logged_dialog_is_learned_once_even_if_two_are_alike():
    save("bot.zip")
    with open_teacher(Course(Path("bot.zip"))) as teacher:
        for _ in range(2):
            append_dialog(teacher.log, BOOKED)
        teacher.teach([BOOKED])
    assert LHUA.load("bot").real_dialogs == 1
    assert missed_by("bot.zip") == [BOOKED]


def test_models_that_differ_in_their_suffix_have_logs_of_their_own():
    save("bot.v1")
    save("bot.v2")
    with open_teacher(Course(Path("bot.v1"))) as teacher:
        append_dialog(teacher.log, BOOKED)
    assert (missed_by("bot.v1"), missed_by("bot.v2")) == ([BOOKED], [])
    assert default_log(Path("bot.zip")) == OLD_LOG
    save("bot.v1.zip")
    with pytest.raises(ValueError, match="would share a log"):
        missed_by("bot.v1")


def test_a_model_that_had_the_old_log_to_itself_takes_all_of_it():
    shutil.copy(FORMAT_1, OLD_LOG)
    save("bot.v1", taught=FINGERPRINTS[:1])
    assert missed_by("bot.v1") == missed_by("bot.v1") == [BOOKED]
    assert read_dialogs("bot.v1.dialogs.jsonl") == [FAILED, BOOKED]
    assert OLD_LOG.read_bytes() == FORMAT_1.read_bytes()


def test_models_that_shared_the_old_log_each_take_what_they_learned():
    shutil.copy(FORMAT_1, OLD_LOG)
    save("bot.v1", taught=FINGERPRINTS[:1])
    save("bot.v2", taught=FINGERPRINTS[1:])
    save("bot.v3")
    for name, own in (("bot.v1", FAILED), ("bot.v2", BOOKED)):
        with pytest.warns(UserWarning, match=r"1 more dialog.*--log bot\.dialogs\.jsonl"):
            assert missed_by(name) == []
        assert read_dialogs(f"{name}.dialogs.jsonl") == [own]
    assert missed_by("bot.v3") == []


def test_a_log_of_another_task_is_refused_by_name_and_no_model_is_saved():
    course = Course(Path("taxi.zip"), Path(shutil.copy(FORMAT_1, ".")), "TaxiBooking-v0")
    with pytest.raises(ValueError, match=r"taxi\.zip can't learn from .*format-1\.jsonl"):  # noqa: SIM117
        with open_teacher(course) as teacher:
            teacher.teach(teacher.missed())
    assert not Path("taxi.zip").exists()


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["runs/a/model.zip", "bot.v1", "b.zip"], ["a", "bot.v1", "b"]),
        (["old/run/model.zip", "new/run/model.zip"], ["old/run", "new/run"]),
        (["bot/model.zip", "bot.zip"], ["bot", "bot.zip"]),
    ],
)
def test_models_get_short_names_that_differ(files, names):
    assert model_names([*map(Path, files)]) == names
