"""Subclasses and components of a user's own."""

import io
from pathlib import Path

import gymnasium as gym
import pytest
import torch as th
from torch import nn

from sb3_lhua import DDQ, LHUA, Layout, Planner
from sb3_lhua.algorithms import load_model
from sb3_lhua.user_model.networks import MultiTaskNetwork
from tests.sb3_lhua.learners import ENV_ID, reloaded, same_weights, tiny

EXAMPLES = Path(__file__).parents[3] / "examples"


class SlotSums(nn.Module):
    def __init__(self, layout):
        super().__init__()
        self.entries = th.as_tensor(layout.slot_entries)
        self.head = nn.Linear(len(layout.slot_parts), len(layout.actions))

    def forward(self, observations):
        return self.head(observations[:, self.entries].sum(1))


class NarrowUser(MultiTaskNetwork):
    def __init__(self, slots):
        super().__init__(slots, width=4)


class CountingPlanner(Planner):
    saved = ("rounds",)
    rounds = 0

    def simulate(self, *arguments, **options):
        self.rounds += 1
        return super().simulate(*arguments, **options)


@pytest.mark.parametrize("form", ["class", "object", "path"])
def test_components_of_ones_own_train_and_survive_saving(form, tmp_path, monkeypatch):
    (tmp_path / "own_parts.py").write_text("from tests.sb3_lhua.algorithms.test_extending import *")
    monkeypatch.chdir(tmp_path)
    plain = tiny()
    components = {
        "class": (SlotSums, NarrowUser, CountingPlanner),
        "object": (SlotSums(plain.layout), NarrowUser(plain.user_slots), CountingPlanner()),
        "path": ("own_parts:SlotSums", "own_parts:NarrowUser", "own_parts:CountingPlanner"),
    }[form]
    model = tiny(**dict(zip(("q_network", "user_network", "planner"), components, strict=True)))
    loaded = reloaded(model.learn(total_dialogs=4))
    parts = loaded.q_net, loaded.user_model, loaded.planner
    assert [type(part).__name__ for part in parts] == ["SlotSums", "NarrowUser", "CountingPlanner"]
    assert loaded.planner.rounds == model.planner.rounds > 0
    assert loaded.q_net is not loaded.q_net_target
    assert same_weights(loaded.learn(total_dialogs=2), model.learn(total_dialogs=2))


def test_a_wrong_component_is_refused_by_name():
    with pytest.raises(ValueError, match="Unknown user_network 'multitask'"):
        tiny(user_network="multitask")
    with pytest.raises(ValueError, match="planner must be a Planner"):
        tiny(planner=dict)
    with pytest.raises(ValueError, match="Can't import the q_network"):
        tiny(q_network="absent:Network")


def test_the_layout_finds_each_slots_entries():
    env = gym.make("MovieBookingSlots-v0")
    layout, (observation, _) = Layout(env.unwrapped.task.signature()), env.reset(seed=0)
    is_filled = observation[layout.slot_entries][:, layout.slot_parts.index("filled")]
    filled = {slot for slot, flag in zip(layout.slots, is_filled, strict=True) if flag}
    assert filled == set(env.unwrapped.dialog.tracker.filled)
    assert layout.actions[2:5] == [("thanks", ""), ("deny", ""), ("inform", "moviename")]


def test_a_subclass_reloads_as_itself_with_its_own_arguments():
    class Fixed(DDQ):
        def __init__(self, policy, env, colour="red", **kwargs):
            kwargs.pop("k", None)
            super().__init__(policy, env, k=1, n_steps=2, **kwargs)
            self.colour = colour

    tiny(Fixed, colour="blue").save(stream := io.BytesIO())
    for loaded in (load_model(stream), Fixed.load(stream)):
        assert (type(loaded), loaded.colour, loaded.n_steps) == (Fixed, "blue", 2)
    with pytest.raises(ValueError, match="saved by DDQ"):
        LHUA.load(stream)


def test_the_ensemble_example_trains_reloads_and_resumes_exactly(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from ensemble import EnsembleLHUA

    model = tiny(EnsembleLHUA, members=4).learn(total_dialogs=4)
    model.save(stream := io.BytesIO())
    loaded = load_model(stream, gym.make(ENV_ID))
    assert (type(loaded), len(loaded.other_trainers)) == (EnsembleLHUA, 3)
    assert same_weights(loaded.learn(total_dialogs=2), model.learn(total_dialogs=2))
    with pytest.raises(ValueError, match="members=0 is refused"):
        tiny(EnsembleLHUA, members=0)
