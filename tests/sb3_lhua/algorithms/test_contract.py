"""What works with SB3's own DQN works here too, or is refused by name."""

import copy
import io
import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN
from stable_baselines3.common.utils import set_random_seed

from sb3_lhua import LHUA
from tests.sb3_lhua.learners import ALL, ENV_ID, reloaded, same_weights, tiny, weights


def test_a_loop_of_ones_own_trains_the_network():
    model = tiny().learn(total_dialogs=3)
    states = model.replay_buffer.sample(16).observations
    losses = []
    for _ in range(20):
        losses.append(loss := (model.q_net(states) - 5).square().mean())
        model.policy.optimizer.zero_grad()
        loss.backward()
        model.policy.optimizer.step()
    assert losses[-1] < losses[0]


def test_sb3s_own_train_can_replace_ours():
    class Textbook(LHUA):
        train = DQN.train

    model = tiny(Textbook)
    before = weights(model)
    assert not th.equal(weights(model.learn(total_dialogs=3)), before)


def test_a_frozen_layer_stays_frozen():
    model = tiny().learn(total_dialogs=3)
    frozen, *others = model.q_net.parameters()
    frozen.requires_grad_(False)
    before = [weight.clone() for weight in (frozen, others[-1])]
    model.learn(total_dialogs=2)
    assert [*map(th.equal, before, (frozen, others[-1]))] == [True, False]


def test_forward_hooks_fire_in_training_and_in_predict():
    model, calls = tiny().learn(total_dialogs=3), []
    model.q_net.register_forward_hook(lambda *_: calls.append(th.is_grad_enabled()))
    model.train(2, 8)
    model.predict(model.observation_space.high)
    assert calls == [True, True, False]


@pytest.mark.parametrize("algorithm", ALL)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_goes_on_as_the_original_does(algorithm, duplicate):
    model = tiny(algorithm, verbose=1).learn(total_dialogs=3, callback=lambda *_: True)
    before, twin = weights(model), duplicate(model)
    twin.learn(total_dialogs=2)
    assert th.equal(weights(model), before)
    assert same_weights(model.learn(total_dialogs=2), twin)


@pytest.mark.parametrize("part", ["policy", "q_net"])
def test_a_compiled_model_saves_and_loads(part):
    model = tiny().learn(total_dialogs=3)
    owner = model if part == "policy" else model.policy
    setattr(owner, part, th.compile(getattr(owner, part), backend="eager"))
    assert same_weights(reloaded(model), model)


def test_numpy_numbers_are_taken_at_any_depth():
    kwargs = {"net_arch": np.array([8, 8]), "optimizer_kwargs": {"eps": np.float32(0.5)}}
    model = tiny(policy_kwargs=kwargs, learning_rate=np.float32(0.25), train_freq=np.int64(3))
    model.batch_size = np.int32(4)
    loaded = reloaded(model.learn(total_dialogs=3))
    assert loaded.policy_kwargs == {"net_arch": [8, 8], "optimizer_kwargs": {"eps": 0.5}}
    assert (loaded.learning_rate, loaded.batch_size) == (0.25, 4)


@pytest.mark.parametrize("as_custom_objects", [False, True])
def test_keywords_and_custom_objects_obey_the_same_rules(as_custom_objects):
    def load(**changes):
        return reloaded(model, **({"custom_objects": changes} if as_custom_objects else changes))

    model = tiny().learn(total_dialogs=3)
    greedy = load(exploration_final_eps=0, exploration_fraction=0, k=1).learn(total_dialogs=1)
    assert (greedy.exploration_rate, greedy.k) == (0, 1)
    with pytest.raises(ValueError, match="gamma can't be changed"):
        load(gamma=0.5)
    with pytest.raises(ValueError, match="batch_size=0 is refused"):
        load(batch_size=0)


def test_an_assigned_setting_takes_effect_or_is_refused():
    model = tiny()
    model.learning_rate, model.exploration_final_eps = 0.0, 0.5
    before = weights(model)
    assert th.equal(weights(model.learn(total_dialogs=3)), before)
    assert reloaded(model).exploration_final_eps == model.exploration_rate == 0.5
    with pytest.raises(ValueError, match="gamma can't be changed"):
        model.gamma = 0.5
    with pytest.raises(ValueError, match=r"pass n_steps= to load\(\)"):
        model.n_steps = 1


def test_the_global_seed_makes_an_unseeded_run_repeatable():
    def run(seed):
        set_random_seed(seed)
        return tiny(seed=None).learn(total_dialogs=3)

    assert same_weights(run(1), run(1))
    assert not same_weights(run(1), run(2))


def test_an_action_masker_that_simulation_cannot_follow_is_refused():
    banning = ActionMasker(gym.make(ENV_ID), lambda env: np.arange(11) != 3)
    with pytest.raises(ValueError, match=r"ActionMasker.*changes the action masks"):
        tiny(env=banning, use_masks=True).learn(total_dialogs=1)
    passing_on = ActionMasker(gym.make(ENV_ID), lambda env: env.unwrapped.action_masks())
    assert tiny(env=passing_on, use_masks=True).learn(total_dialogs=3).real_dialogs == 3


@pytest.mark.parametrize("use_masks", [False, True])
def test_a_step_can_be_added_to_the_buffer(use_masks):
    model = tiny(use_masks=use_masks)
    state = model.observation_space.high
    model.replay_buffer.add(state, state, np.array([1]), np.array([2.0]), np.array([True]), [{}])
    model.train(1, 4)
    assert len(model.learn(total_dialogs=3).replay_buffer.real) == model.num_timesteps + 1


def test_collect_rollouts_is_refused_by_name():
    model = tiny()
    with pytest.raises(NotImplementedError, match="collect_rollouts is refused"):
        model.collect_rollouts(model.env, None, model.train_freq, model.replay_buffer)


def test_an_absurd_buffer_size_is_refused():
    with pytest.raises(ValueError, match="buffer_size=10000000000000 is refused"):
        tiny(buffer_size=10**13)


def test_a_stream_holds_a_model():
    tiny().save(stream := io.BytesIO())
    assert LHUA.load(stream).real_dialogs == 0
