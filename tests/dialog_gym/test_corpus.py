"""Dialogs between people become transcripts that the engine can replay."""

import json
from pathlib import Path

import pooch
import pytest

from dialog_gym import Act, DialogEnv, Verdict
from dialog_gym.acts import BOOKING, NOMATCH
from dialog_gym.corpus import corpus_transcripts, ddq_corpus, fetch_ddq_corpus, files, read_corpus
from dialog_gym.dialogs.dialog import Dialog

BOOKS = ("agent", Act("inform", {BOOKING: "done"}))


def tells(speaker, *requests, **values):
    return speaker, Act("request" if requests else "inform", values, requests)


def converted(cinema, dialog, **kwargs):
    (transcript,) = corpus_transcripts([dialog], cinema(**{"actions": "slots"} | kwargs).env.task)
    lines = [f"{turn.action} / {turn.user}" for turn in transcript.turns]
    return [str(transcript.opening), *lines, transcript.success]


@pytest.mark.parametrize("actions", ["intents", "slots"])
@pytest.mark.parametrize("domain", ["movie", "ddq"])
def test_ddq_s_dialogs_replay_through_the_engine(shared, domain, actions):
    task = DialogEnv(domain, actions=actions).task
    transcripts = ddq_corpus(task)
    assert len(transcripts) == 242
    assert [transcript.success for transcript in transcripts].count(True) == 170
    for transcript in transcripts:
        dialog = Dialog(task)
        dialog.hear(transcript.opening)
        for turn in transcript.turns:
            assert turn.agent.informs.get(BOOKING) != NOMATCH
            dialog.say(task.actions.index[turn.action], turn.agent)
            dialog.hear(turn.user or Verdict.SUCCESS)
            assert dialog.observe() in task.encoder.space()
        assert dialog.transcript == transcript
        assert not (transcript.success and dialog.tracker.pending)


def test_several_questions_are_split_and_unknown_values_become_a_row_s(cinema):
    dialog = [
        ("user", Act("greeting")),
        ("agent", Act("greeting")),
        tells("user", film="Zootopia", mood="happy"),
        tells("agent", "city", "price", "time"),
        tells("user", city="bray", time="late"),
        tells("agent", time="8pm"),
        BOOKS,
    ]
    assert converted(cinema, dialog) == [
        "inform(film=Tide)",
        "request(city) / inform(city=Bray)",
        "request(time) / inform(time=8pm)",
        "inform(taskcomplete) / thanks()",
        "thanks / None",
        True,
    ]


def test_a_request_goes_where_its_answer_goes(cinema):
    opening, answer = tells("user", "time", film="Tide"), tells("agent", time="noon")
    assert converted(cinema, [opening, answer, BOOKS])[0] == "inform(film=Tide)"
    kept = converted(cinema, [opening, answer, tells("user", city="Avon"), BOOKS])
    assert kept[:2] == ["request(film=Tide, time?)", "inform(time) / inform(city=Avon)"]


def test_a_changed_value_stays_changed_and_no_booking_is_no_verdict(cinema):
    dialog = [
        tells("user", city="Paris"),
        tells("agent", "shoe size"),
        tells("user", city="Rome"),
        tells("agent", "film"),
    ]
    expected = ["inform(city=Bray)", "confirm_answer / inform(city=Avon)", None]
    assert converted(cinema, dialog) == expected


def test_a_denied_booking_or_one_past_the_limit_is_no_success(cinema):
    opening = tells("user", film="Tide")
    assert converted(cinema, [opening, BOOKS, ("user", Act("deny"))])[-1] is None
    assert converted(cinema, [opening, BOOKS], max_turns=2)[-1] is None
    assert converted(cinema, [opening, BOOKS], max_turns=4)[-1] is True


@pytest.mark.parametrize(
    ("dialog", "message"),
    [
        ([("customer", Act("inform"))], "Dialog 1 of the corpus: A dialog is a list of pairs"),
        ([("user", Act("shout"))], "not such a pair"),
        ([tells("user", city=3)], "must be text"),
        ([tells("user", colour="red")], "No user in the corpus speaks of a slot"),
    ],
)
def test_a_bad_corpus_is_refused(cinema, dialog, message):
    with pytest.raises(ValueError, match=message):
        converted(cinema, dialog)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_in_the_order_of_its_turn_numbers(tmp_path, encoding):
    turns = {
        "10": {"actor": "agent", "message": [["inform", [["time", "{6pm#8pm}"]]]]},
        "9": {"actor": "user", "message": [["request ", [["time"], ["party", 2]]]]},
    }
    (tmp_path / "corpus.json").write_text(json.dumps({"first": turns}), encoding)
    (dialog,) = read_corpus(tmp_path / "corpus.json")
    assert dialog[0] == ("user", Act("request", {"party": "2"}, ("time",)))
    assert dialog[-1] == ("agent", Act("multiple_choice", {}, ("time",), ("6pm", "8pm")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "must map each dialog's name"),
        ('{"a": {"0": {"actor": "robot", "message": []}}}', "dialog 'a': actor='robot'"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "corpus.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_corpus(tmp_path / "corpus.json")


def test_the_download_is_checked_and_cached(shared, tmp_path, monkeypatch):
    content, urls = b"cut short", []

    def download(self, url, path, *args):
        urls.append(url)
        Path(path).write_bytes(content)

    monkeypatch.setenv("DIALOG_GYM_DATA", str(tmp_path))
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", download)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(FileNotFoundError, match=f"Put {files.DDQ_FILE} from"):
        fetch_ddq_corpus()
    content = (shared / "data" / "ddq" / files.DDQ_FILE).read_bytes()
    urls.clear()
    assert fetch_ddq_corpus() == fetch_ddq_corpus() == tmp_path / "ddq" / files.DDQ_FILE
    assert urls == [files.DDQ_URL + files.DDQ_FILE]
