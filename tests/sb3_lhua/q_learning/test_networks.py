import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
import torch as th

from sb3_lhua.q_learning.averaging import WeightAverage
from tests.sb3_lhua.learners import tiny


def trained(**settings):
    env = gym.make("MovieBookingSlots-v0")
    return tiny(env=env, gradient_steps=9, **settings).learn(total_dialogs=4)


def waiting_for(model, slot):
    observation = np.zeros((1, model.layout.size), np.float32)
    observation[0, model.layout.slices["pending"].start + model.layout.slots.index(slot)] = 1
    return model.q_values(observation)[0, model.task.actions.index[f"inform({slot})"]]


def test_with_no_guess_at_the_goal_slots_differ_by_their_embeddings_alone():
    model = trained(guess_steps=0)
    assert waiting_for(model, "city") != waiting_for(model, "price")
    model.q_net.embedding.data.zero_()
    assert waiting_for(model, "city") == pytest.approx(waiting_for(model, "price"), abs=1e-6)


@pytest.mark.filterwarnings("ignore")
def test_the_default_network_exports_to_onnx(tmp_path):
    model = trained()
    observations = model.replay_buffer.real["observations"][:5]
    th.onnx.export(model.q_net, (th.tensor(observations),), tmp_path / "q.onnx", dynamo=False)
    session = onnxruntime.InferenceSession(tmp_path / "q.onnx")
    (q_values,) = session.run(None, {session.get_inputs()[0].name: observations})
    assert q_values == pytest.approx(model.q_values(observations), abs=1e-5)


def test_training_goes_on_from_the_latest_weights_and_acting_uses_their_average():
    layer, average = th.nn.Linear(1, 1, bias=False), WeightAverage(span=4)
    layer.weight.data.zero_()
    with average.training(layer):
        layer.weight.data += 8
        average.update(1, total_steps=100)
    assert layer.weight.item() == 2
    with average.training(layer):
        assert layer.weight.item() == 8
