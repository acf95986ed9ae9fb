from pathlib import Path

import pytest

from dialog_gym import Goal, Transcript, logs
from dialog_gym.logs import append_dialog, read_dialogs

FIXTURE = Path(__file__).parents[1] / "fixtures" / "dialogs-format-1.jsonl"
LINE = FIXTURE.read_text("utf-8").splitlines()[0]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


def test_format_1_is_read_and_written(log):
    failed, booked = read_dialogs(FIXTURE)
    assert (failed.success, booked.success) == (False, True)
    assert failed.goal.requests == ("theater", "starttime", "date")
    assert booked.turns[0].user.informs == {"theater": "Foxglove Screens"}
    assert [turn.action for turn in booked.turns[-2:]] == ["inform", "thanks"]
    append_dialog(log, failed)
    append_dialog(log, booked)
    assert log.read_text("utf-8") == FIXTURE.read_text("utf-8")


def test_a_log_saved_by_a_windows_editor_reads_the_same(log):
    log.write_bytes(b"\xef\xbb\xbf" + FIXTURE.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_dialogs(log) == read_dialogs(FIXTURE)


@pytest.mark.parametrize("kept", [1, 5, 40, LINE.index("}") + 1, len(LINE) - 1])
def test_a_line_cut_off_by_a_crash_harms_no_other(log, kept):
    failed, booked = read_dialogs(FIXTURE)
    log.write_text(f"{LINE}\n{LINE[:kept]}")
    append_dialog(log, booked)
    with pytest.warns(UserWarning, match="line 2 was cut off"):
        assert read_dialogs(log) == [failed, booked]


def test_a_whole_line_that_lost_only_its_end_is_kept(log):
    failed, booked = read_dialogs(FIXTURE)
    log.write_text(LINE)
    append_dialog(log, booked)
    assert read_dialogs(log) == [failed, booked]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE.replace('"format": 1', '"format": 2'), "has format 2.*upgrade"),
        ("[1, 2]", "no format version"),
        (LINE + ",", "not a line of JSON"),
        ("film,day", "not a line of JSON"),
        ("[" * 100_000, "not a line of JSON"),
        (LINE.replace('"opening":', '"opening"'), "not a line of JSON"),
        (LINE.replace('"success": false', '"success": "no"'), "success: .*boolean"),
        (LINE.replace('"intent": "request"', '"intent": "shout"', 1), "opening.intent"),
        (LINE[: LINE.index('"turns"')] + '"turns": [], "success": true}', "the last turn"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_line_is_refused_with_file_line_and_cause(log, line, cause):
    log.write_text(f"{LINE}\n{line}\n")
    with pytest.raises(ValueError, match=rf"log\.jsonl, line 2.*{cause}"):
        read_dialogs(log)


def test_a_log_over_the_limit_is_refused_unread(log):
    with log.open("wb") as file:
        file.truncate(logs.MAX_LOG_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 256 MB"):
        read_dialogs(log)


def test_an_unfinished_dialog_is_not_logged(log):
    with pytest.raises(ValueError, match="finished"):
        append_dialog(log, Transcript(Goal({"day": "Friday"})))
    assert not log.exists()
