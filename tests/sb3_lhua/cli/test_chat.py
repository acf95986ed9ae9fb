from importlib import import_module
from pathlib import Path

import pytest
from filelock import FileLock, Timeout
from typer.testing import CliRunner

from dialog_gym import HumanUser
from dialog_gym.logs import read_dialogs, read_entries
from sb3_lhua import LHUA
from sb3_lhua.algorithms import load_model, saved_description
from sb3_lhua.assistant import Conversation
from sb3_lhua.cli import app
from sb3_lhua.cli.chat import Terminal
from tests.sb3_lhua import visitors

LOG = "agent.dialogs.jsonl"


@pytest.fixture(autouse=True)
def saved_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    visitors.quick_model(visitors.clinic(tmp_path)).save("agent")


@pytest.fixture
def chat(monkeypatch, capsys):
    """Runs ``lhua chat`` with a script of lines, and returns its output.

    At a ``...`` the person books their goal card, or else an eye test on Friday. A function in
    the script is called, and at the script's end the person presses Ctrl-D.
    """
    seen = {}
    converse, say = Terminal.converse, Conversation.say

    def noting_converse(terminal):
        own_wish = {"service": "Eye test", "day": "Friday"}
        seen.update(wishes=terminal.goal.constraints if terminal.goal else own_wish, reply=None)
        return converse(terminal)

    def noting_say(conversation, text):
        seen["reply"] = say(conversation, text)
        return seen["reply"]

    def lines(script):
        for step in script:
            if step is ...:
                yield ", ".join(seen["wishes"].values())
                while seen["reply"] and not seen["reply"].is_over:
                    yield visitors.answer(vars(seen["reply"]), seen["wishes"])
            elif callable(step):
                step()
            else:
                yield step
        raise EOFError

    def run(arguments, *script):
        typed = lines(script)
        monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
        app(["chat", *arguments.split()], standalone_mode=False)
        return " ".join(capsys.readouterr().out.split())

    monkeypatch.setattr(Terminal, "converse", noting_converse)
    monkeypatch.setattr(Conversation, "say", noting_say)
    return run


def test_a_person_books_without_the_envs_noise_and_nothing_is_written(chat):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    script = ["/list day", "help", "", "a" * 1001, "flu jab", "/list note", "/giveup"]
    output = chat("agent -e slot_error_rate=1.0", *script, ..., pytest.fail)
    for part in ("You can book", "day: Monday, Friday", "/giveup", "under 1000", visitors.MARKUP):
        assert part in output
    assert "note: Kočevje (Nothing is booked" in output
    assert output.count("Here is a new dialog") == 1
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_person_teaches_with_a_verdict_and_a_rating_and_can_go_on_later(chat):
    output = chat("agent --learn", "/giveup", ..., "perhaps 9", "yes, 4", ..., "no", "/quit")
    assert output.count("Your goal") == 4
    assert "Please answer yes or no" in output
    chat("agent --learn --dialogs 1", "flu jab", "give up", pytest.fail)
    entries = read_entries(LOG)
    assert [(e.success, e.rating) for e in entries] == [(True, 4), (False, None), (False, None)]
    assert entries[0].goal.missed_by(entries[0].booking) == []
    assert (entries[2].model, entries[2].words[1]) == ("agent", ("user", "flu jab"))
    assert LHUA.load("agent").real_dialogs == 3


def test_a_dialog_that_a_crash_kept_out_of_the_model_is_learned_once(chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(LHUA, "learn_from", lambda model, dialogs: dialogs and 1 / 0)
        with pytest.raises(ZeroDivisionError):
            chat("agent.zip --learn", ..., "yes")
    assert LHUA.load("agent").real_dialogs == 0
    assert "Learning from 1 logged" in chat("agent.zip --learn")
    assert "Learning from" not in chat("agent.zip --learn")
    assert LHUA.load("agent").real_dialogs == 1


def test_a_finished_dialog_is_kept_if_the_person_leaves_before_the_verdict(chat):
    chat("agent --learn", ...)
    assert [dialog.success for dialog in read_dialogs(LOG)] == [True]


def test_learning_starts_a_model_that_does_not_exist(chat):
    chat("new/bot --learn --dialogs 1 --domain clinic.toml --log log.jsonl", "flu jab", "/giveup")
    model = LHUA.load("new/bot")
    assert (model.real_dialogs, model.env_spec["id"]) == (1, "DialogDomain-v0")
    assert len(read_dialogs("log.jsonl")) == 1


OWN_ALGORITHM = """
from sb3_lhua import LHUA

class Mine(LHUA):
    def predict(self, *args, **kwargs):
        print("Mine is predicting")
        return super().predict(*args, **kwargs)
"""


def test_a_subclass_of_ones_own_books_and_learns(chat, tmp_path, monkeypatch):
    Path("chatting_algorithm.py").write_text(OWN_ALGORITHM)
    monkeypatch.syspath_prepend(tmp_path)
    mine = import_module("chatting_algorithm").Mine
    mine("MlpPolicy", visitors.clinic(tmp_path), **visitors.QUICK).save("mine")
    chat("mine --learn", ..., "yes")
    assert "Mine is predicting" in chat("mine", ...)
    model = load_model("mine")
    assert (type(model), model.real_dialogs) == (mine, 1)


@pytest.mark.parametrize("script", [(), (..., "yes")])
def test_an_option_for_one_run_leaves_the_recorded_environment_alone(chat, script):
    recorded = saved_description("agent")["env_spec"]
    chat("agent --learn -e goals=test", *script)
    assert LHUA.load("agent").real_dialogs == len(script) // 2
    assert saved_description("agent")["env_spec"] == recorded


def test_teaching_holds_the_model_as_its_only_writer(chat):
    # A lock of the test's own stands for another process.
    other_writer = FileLock(".agent.zip.lock", timeout=0)

    def try_to_write():
        with pytest.raises(Timeout):
            other_writer.acquire()
        attempts.append("refused")

    attempts = []
    chat("agent --learn", try_to_write, ..., "yes", try_to_write)
    assert attempts == ["refused"] * 2
    with other_writer:
        result = CliRunner().invoke(app, "chat agent --learn")
        assert (result.exit_code, "is in use" in result.output) == (1, True)
        assert "You can book" in chat("agent")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "no saved model at missing.zip"),
        ("agent --env TaxiBooking-v0", "differ in their slots"),
        ("agent --dialogs 3", "go with --learn"),
        ("agent --learn --log visits.csv", "visits.csv, line 1"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    result = CliRunner().invoke(app, f"chat {arguments}")
    assert result.exit_code == 1
    assert message in result.output


def test_another_model_starts_from_the_log_of_chat_and_of_a_human_user(chat, tmp_path, monkeypatch):
    chat("agent --learn", ..., "yes")

    def answer(prompt):
        return "no" if prompt.startswith("Did it work") else next(typed, "/giveup")

    typed = iter(["a flu jab"])
    monkeypatch.setattr("builtins.input", answer)
    visitors.quick_model(HumanUser(visitors.clinic(tmp_path), LOG)).learn(total_dialogs=1)
    second = LHUA("MlpPolicy", visitors.clinic(tmp_path), warm_start_log=LOG, **visitors.QUICK)
    turns = sum(len(dialog.turns) for dialog in read_dialogs(LOG))
    assert (second.learn(total_dialogs=2).real_dialogs, second.num_timesteps) == (2, turns)
