from pathlib import Path

import gymnasium as gym
import pytest

from dialog_gym import Act, Domain, Goal, HumanUser
from dialog_gym.logs import read_dialogs

ROWS = [
    {"film": "Night Ferry", "day": "Friday", "hall": "Red"},
    {"film": "Salt Road", "day": "Monday"},
]
GOAL = Goal({"film": "Night Ferry", "day": "Friday"}, ["hall"])
FILMS = Domain(
    name="My films",
    rows=ROWS,
    ask=["film", "day"],
    answer=[*ROWS[0]],
    goals=[GOAL],
    phrases={"hall": {"agent_tells": "{value}\x1b[2J"}},
)


@pytest.fixture
def typed(monkeypatch, tmp_path):
    """The lines that the person has yet to type."""
    lines = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda prompt: lines.pop(0))
    return lines


def films(**kwargs):
    return gym.make("DialogDomain-v0", domain=FILMS, **kwargs)


def step(env, action):
    return env.step(env.unwrapped.action_names.index(action))


@pytest.mark.parametrize(("verdict", "reward"), [("Yes", 80), ("nope", -40)])
def test_the_persons_verdict_sets_the_reward_and_is_logged(typed, capsys, verdict, reward):
    env = HumanUser(films(slot_error_rate=1.0))
    typed += ["NIGHT FERY please", "fri. which hall?", "good", "thx", "perhaps", verdict]
    env.reset()
    for action in ("request", "inform", "inform"):
        step(env, action)
    assert read_dialogs("my-films-dialogs.jsonl") == []
    assert step(env, "thanks")[1:3] == (reward, True)

    (logged,) = read_dialogs("my-films-dialogs.jsonl")
    assert logged == env.unwrapped.dialog.transcript
    assert logged.opening == Act("request", {"film": "Night Ferry"}, ("ticket",))
    screen = capsys.readouterr().out
    assert "film: Night Ferry\n  day: Friday\n  and find out the hall" in screen
    assert "(understood: day: Friday; hall?)" in screen
    assert "Red\\x1b[2J" in screen
    assert "\x1b" not in screen


def test_what_is_not_understood_spends_no_turn(typed, capsys):
    env = HumanUser(films(), log=False)
    typed += ["", "blorp", "x" * 5000, "hello", "/help", "/list day", "/goal", "salt road"]
    env.reset()
    assert (typed, env.unwrapped.dialog.tracker.turn) == ([], 1)
    screen = capsys.readouterr().out
    for part in ("understood nothing", "under 1000 characters", "/giveup", "day: Friday, Monday"):
        assert part in screen
    assert list(Path().iterdir()) == []


def test_giving_up_fails_a_dialog_and_before_the_opening_draws_another(typed, capsys):
    env = HumanUser(films(), log="new/log.jsonl")
    typed += ["/giveup", "night ferry", "I give up!"]
    env.reset()
    assert step(env, "request")[1:3] == (-40, True)
    assert [dialog.success for dialog in read_dialogs("new/log.jsonl")] == [False]
    assert capsys.readouterr().out.count("Your goal") == 2


def test_a_dialog_that_runs_out_of_turns_is_logged(typed, capsys):
    env = HumanUser(films(max_turns=2), log="log.jsonl")
    typed += ["night ferry", "friday"]
    env.reset()
    step(env, "request")
    assert step(env, "inform")[2]
    assert [len(dialog.turns) for dialog in read_dialogs("log.jsonl")] == [2]
    assert "run out of turns" in capsys.readouterr().out


def test_quitting_logs_no_failure(typed):
    env = HumanUser(films(), log="log.jsonl")
    typed += ["night ferry", "quit"]
    env.reset()
    with pytest.raises(KeyboardInterrupt):
        step(env, "request")
    assert read_dialogs("log.jsonl") == []


def test_a_file_that_is_no_log_is_refused_before_anyone_talks(typed):
    Path("table.csv").write_text("film,day\n")
    with pytest.raises(ValueError, match=r"table\.csv, line 1"):
        HumanUser(films(), log="table.csv")
    assert Path("table.csv").read_text() == "film,day\n"


def test_of_several_spellings_the_goal_cards_is_taken(typed):
    rows = [{"time": "9:30pm"}, {"time": "9:30 pm"}]
    domain = Domain(rows=rows, ask=["time"], answer=["time"], goals=[Goal(rows[1])], verbatim=True)
    env = HumanUser(gym.make("DialogDomain-v0", domain=domain), log=False)
    typed += ["21:30"]
    env.reset()
    assert env.unwrapped.dialog.tracker.filled == rows[1]
