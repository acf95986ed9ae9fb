from pathlib import Path

import gymnasium as gym
import pytest
from typer.testing import CliRunner

from dialog_gym import HumanUser
from dialog_gym.logs import read_dialogs
from sb3_lhua import LHUA
from sb3_lhua.cli import app

QUICK = {
    "warm_start_dialogs": 2,
    "pretraining_rounds": 1,
    "rounds": 1,
    "gradient_steps": 2,
    "user_model_steps": 2,
    "dialogs_per_k": 1,
    "max_k": 2,
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Visitor:
    """Opens a number of dialogs, gives each up at once, and is then interrupted."""

    def __init__(self, monkeypatch, capsys, dialogs, interruption=KeyboardInterrupt):
        self.capsys, self.dialogs, self.interruption = capsys, dialogs, interruption
        monkeypatch.setattr("builtins.input", self)

    def __call__(self, prompt):
        if prompt.startswith("Did it work"):
            return "no"
        if "Your goal" not in self.capsys.readouterr().out:
            return "/giveup"
        if not self.dialogs:
            raise self.interruption
        self.dialogs -= 1
        return "2 seats please"


def chat(*arguments):
    app(["chat", *arguments], standalone_mode=False)


def save_model(**env_kwargs):
    LHUA("MlpPolicy", gym.make("MovieBooking-v0", **env_kwargs), seed=0, **QUICK).save("agent")


def test_a_person_books_with_the_models_env_but_without_its_noise(monkeypatch):
    save_model(slot_error_rate=1.0, text=True)
    names = gym.make("MovieBooking-v0").unwrapped.action_names
    actions = map(names.index, ["closing", "request", "inform", "thanks"])
    monkeypatch.setattr(LHUA, "predict", lambda *args, **kwargs: (next(actions), None))
    typed = "2 tickets\nzzz\nvelvet monson for two\nanywhere\ncheers\n"
    result = CliRunner().invoke(app, ["chat", "agent"], input=typed, catch_exceptions=False)
    assert result.exit_code == 0
    for part in ("You can book", "Nothing is booked", "understood nothing", "and goodbye"):
        assert part in result.output
    assert "confirmed your tickets (movie: Velvet Monsoon; number of people: 2)" in result.output
    assert [path.name for path in Path().iterdir()] == ["agent.zip"]


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, EOFError])
def test_teaching_goes_on_after_an_interruption(monkeypatch, capsys, interruption):
    save_model()
    for dialogs, total in ((3, 3), (1, 4)):
        Visitor(monkeypatch, capsys, dialogs, interruption)
        chat("agent", "--learn")
        assert LHUA.load("agent").real_dialogs == len(read_dialogs("agent.dialogs.jsonl")) == total
    assert LHUA.load("agent").epochs == 2


def test_a_dialog_that_a_crash_kept_out_of_the_model_is_learned_once(monkeypatch, capsys):
    save_model()
    Visitor(monkeypatch, capsys, 1)
    chat("agent.zip", "--learn")
    with monkeypatch.context() as patch:
        patch.setattr(LHUA, "train", lambda *args: 1 / 0)
        Visitor(patch, capsys, 1)
        with pytest.raises(ZeroDivisionError):
            chat("agent.zip", "--learn")
    assert LHUA.load("agent").real_dialogs == 1
    for _ in range(2):
        Visitor(monkeypatch, capsys, 0)
        chat("agent.zip", "--learn")
        assert LHUA.load("agent").real_dialogs == 2


def test_learning_starts_a_model_that_does_not_exist(monkeypatch, capsys):
    Visitor(monkeypatch, capsys, 5)
    chat("new/agent", "--learn", "--dialogs", "1", "--env", "TaxiBooking-v0", "--log", "log.jsonl")
    model = LHUA.load("new/agent")
    assert (model.real_dialogs, model.env_spec["id"]) == (1, "TaxiBooking-v0")
    assert len(read_dialogs("log.jsonl")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "no saved model at missing.zip"),
        ("agent --env TaxiBooking-v0", "differ in their slots"),
        ("agent --dialogs 3", "go with --learn"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    save_model()
    result = CliRunner().invoke(app, f"chat {arguments}")
    assert result.exit_code == 1
    assert message in result.output


def test_lhua_learns_from_a_person_and_another_model_starts_from_the_log(monkeypatch, capsys):
    visitor = Visitor(monkeypatch, capsys, 3)
    env = HumanUser(gym.make("MovieBooking-v0"))
    taught = LHUA("MlpPolicy", env, seed=0, **QUICK).learn(total_dialogs=3)
    assert (taught.real_dialogs, visitor.dialogs) == (3, 0)
    second = LHUA("MlpPolicy", gym.make("MovieBooking-v0"), warm_start_log=env.log, **QUICK)
    assert second.learn(total_dialogs=3).num_timesteps == taught.num_timesteps
