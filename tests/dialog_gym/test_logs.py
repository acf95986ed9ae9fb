from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from dialog_gym import Goal, Transcript, logs
from dialog_gym.logs import LogEntry, append_dialog, append_entries, read_dialogs, read_entries

FIXTURE = Path(__file__).parents[1] / "fixtures" / "dialogs-format-1.jsonl"
LINE = FIXTURE.read_text("utf-8").splitlines()[0]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


def test_format_1_is_read_and_can_be_added_to(log):
    failed, booked = read_dialogs(FIXTURE)
    assert (failed.success, booked.success) == (False, True)
    assert failed.goal.requests == ("theater", "starttime", "date")
    assert booked.turns[0].user.informs == {"theater": "Foxglove Screens"}
    assert [turn.action for turn in booked.turns[-2:]] == ["inform", "thanks"]
    log.write_bytes(FIXTURE.read_bytes())
    append_dialog(log, failed)
    append_dialog(log, booked)
    assert read_dialogs(log) == [failed, booked] * 2


def test_a_conversation_keeps_its_words_rating_and_model_without_a_goal(log):
    transcript = replace(read_dialogs(FIXTURE)[1], goal=None)
    details = {
        "words": [("agent", "Hello!"), ("user", 'Ko\u010devje\n\u2028\ud83d "success": true}')],
        "booking": {"city": "Ko\u010devje"},
        "rating": 4,
        "comment": "quick",
        "model": "bot.v2",
        "version": "3f9c1b20",
    }
    append_dialog(log, transcript, **details)
    assert read_entries(log) == [LogEntry(transcript=transcript, **details)]
    assert read_dialogs(log) == [transcript]


def test_a_conversation_without_acts_is_kept_but_not_offered_for_learning(log):
    left = LogEntry(goal=Goal({"day": "Friday"}), words=[("user", "hmm")])
    append_entries(log, [left])
    assert (read_entries(log), read_dialogs(log)) == ([left], [])


def test_a_dialog_logged_again_with_its_rating_counts_once(log):
    failed, booked = read_dialogs(FIXTURE)
    append_dialog(log, booked, id="first")
    append_dialog(log, failed, id="second")
    append_dialog(log, replace(booked, success=False), id="first", rating=1)
    found = [(entry.id, entry.success, entry.rating) for entry in read_entries(log)]
    assert found == [("first", False, 1), ("second", False, None)]


def test_several_writers_lose_and_mix_nothing(log):
    _, booked = read_dialogs(FIXTURE)
    comments = [str(number) * 9000 for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda comment: append_dialog(log, booked, comment=comment), comments))
    assert sorted(entry.comment for entry in read_entries(log)) == sorted(comments)
    assert len(log.read_text().splitlines()) == len(comments)


@pytest.mark.parametrize("details", [{"rating": 6}, {"rating": "5"}, {"words": [("me", "hi")]}])
def test_what_could_not_be_read_back_is_not_written(log, details):
    with pytest.raises(ValueError, match=next(iter(details))):
        append_dialog(log, read_dialogs(FIXTURE)[0], **details)
    assert not log.exists()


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
        (LINE.replace('"format": 1', '"format": 3'), "has format 3.*upgrade"),
        ("[1, 2]", "no format version"),
        (LINE + ",", "not a line of JSON"),
        (LINE[:-1] + ",}", "not a line of JSON"),
        ("film,day", "not a line of JSON"),
        ("[" * 100_000, "not a line of JSON"),
        (LINE.replace('"opening":', '"opening"'), "not a line of JSON"),
        (LINE.replace('"success": false', '"success": "no"'), "success.*boolean"),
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


def test_the_goals_before_a_change_of_mind_are_kept(log):
    first, second = Goal({"city": "Oslo"}), Goal({"city": "Rome"}, ["date"])
    transcript = replace(read_dialogs(FIXTURE)[1], earlier_goals={0: first, 2: second})
    append_dialog(log, transcript)
    (read,) = read_dialogs(log)
    assert [read.goal_at(turn) for turn in range(4)] == [first, second, second, transcript.goal]
