"""The env's user, actions and observation each take a name, an object, a class or a path."""

import sys

import pytest

from dialog_gym import DialogEnv, IntentActions, NativeEncoder, Persona, SlotActions

MODULE = """
from dialog_gym import Act, NativeEncoder, SlotActions, Verdict

class Rude:
    def open(self, dialog, rng):
        return Act("greeting")

    def reply(self, act):
        return Verdict.FAILURE

class Needy(Rude):
    def __init__(self, mood):
        pass

class MyActions(SlotActions):
    pass

class MyEncoder(NativeEncoder):
    pass

RUDE = Rude()
"""


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_parts.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_parts", None)


@pytest.mark.parametrize("user", ["own_parts:Rude", "own_parts:RUDE", "own_parts.Rude"])
def test_import_paths_are_found_in_the_current_folder(own_module, user):
    env = DialogEnv(
        "taxi", user=user, actions="own_parts:MyActions", observation="own_parts:MyEncoder"
    )
    env.reset(seed=0)
    assert env.step(0)[2]
    assert type(env.task.actions).__name__ == "MyActions"
    assert type(env.task.encoder).__name__ == "MyEncoder"


def test_names_classes_and_objects_give_the_same_task():
    named = DialogEnv("taxi", actions="slots", max_turns=20).task
    for actions, observation in (SlotActions, NativeEncoder), (named.actions, named.encoder):
        env = DialogEnv("taxi", actions=actions, observation=observation, max_turns=20)
        assert env.task.signature() == named.signature()
    assert DialogEnv("taxi", actions=IntentActions, user=Persona).action_space.n == 11


def test_envs_never_share_a_named_user():
    first, second = (DialogEnv("taxi", user="people").user for _ in range(2))
    assert first.people[0] is not second.people[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"user": "hurryed"}, "did you mean 'hurried'"),
        ({"user": 3}, r"has open\(\) and reply\(\)"),
        ({"user": "own_parts:Missing"}, "Can't import the user 'own_parts:Missing'"),
        ({"user": "own_parts:Needy"}, r"called as Needy\(\): missing a required argument: 'mood'"),
        ({"actions": "own_parts:Rude"}, "derives from Actions"),
        ({"observation": SlotActions}, "derives from Encoder"),
    ],
)
def test_a_bad_component_is_refused_by_name(own_module, arguments, message):
    with pytest.raises(ValueError, match=message):
        DialogEnv("taxi", **arguments)


def test_objects_made_for_another_task_are_refused():
    other = DialogEnv("movie", actions="slots").task
    with pytest.raises(ValueError, match="encoder was made for movie"):
        DialogEnv("taxi", observation=other.encoder)
    with pytest.raises(ValueError, match="slots that taxi lacks"):
        DialogEnv("taxi", actions=other.actions)
