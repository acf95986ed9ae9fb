import inspect

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.torch_layers import FlattenExtractor

from sb3_lhua import (
    DDQ,
    LHU,
    LHUA,
    SHER,
    CoordinatorCallback,
    DialogDQN,
    HindsightCallback,
    MixedReplayBuffer,
)
from sb3_lhua.settings import DQNSettings
from tests.sb3_lhua.learners import ALL, ENV_ID, same_weights, tiny


class Doubled(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


def test_every_argument_of_dqn_is_a_setting():
    others = {"policy", "env", "device", "_init_setup_model"}
    assert set(inspect.signature(DQN).parameters) - others == set(DQNSettings.model_fields)


@pytest.fixture(scope="module")
def usual():
    return tiny(LHU).learn(total_dialogs=8)


@pytest.mark.parametrize(
    "setting",
    [
        {"learning_rate": 0.1},
        {"buffer_size": 10},
        {"learning_starts": 50},
        {"batch_size": 5},
        {"tau": 0.3},
        {"gamma": 0.5},
        {"train_freq": 4},
        {"train_freq": (2, "episode")},
        {"gradient_steps": -1},
        {"replay_buffer_kwargs": {"simulated_share": 0.1}},
        {"n_steps": 2},
        {"target_update_interval": 1000},
        {"exploration_initial_eps": 1.0, "exploration_fraction": 1.0},
        {"exploration_final_eps": 1.0},
        {"max_grad_norm": 1e-9},
        {"seed": 1},
        {"policy_kwargs": {"activation_fn": th.nn.Tanh}},
        {"policy_kwargs": {"features_extractor_class": Doubled}},
        {"policy_kwargs": {"optimizer_class": th.optim.SGD}},
        {"policy_kwargs": {"optimizer_kwargs": {"eps": 1.0}}},
        {"prioritized_replay": True},
        {"progress_weight": 0},
        {"guess_steps": 0},
        {"averaged_steps": 0},
        {"steps_per_sync": 1},
        {"temperature": 1},
    ],
    ids=str,
)
def test_each_setting_changes_what_is_learned(setting, usual):
    assert not same_weights(tiny(LHU, **setting).learn(total_dialogs=8), usual)


def test_masks_change_what_a_network_without_a_prior_learns():
    models = (tiny(LHU, q_network="mlp", use_masks=use_masks) for use_masks in (False, True))
    assert not same_weights(*(model.learn(total_dialogs=5) for model in models))


@pytest.mark.parametrize("algorithm", ALL)
@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"optimize_memory_usage": True}, "optimize_memory_usage=True is refused"),
        ({"replay_buffer_class": ReplayBuffer}, "replay_buffer_class must be MixedReplayBuffer"),
        ({"gama": 0.9}, "setting 'gama' .did you mean 'gamma'"),
        ({"gamma": 2}, "gamma=2 is refused"),
        ({"train_freq": (1, "epoch")}, "train_freq=.* is refused"),
    ],
)
def test_bad_settings_are_refused_by_name(algorithm, setting, message):
    with pytest.raises(ValueError, match=message):
        tiny(algorithm, **setting)


def test_k_is_refused_where_nothing_plans():
    with pytest.raises(ValueError, match="SHER does not plan"):
        tiny(SHER, k=3)
    with pytest.raises(ValueError, match="no k to set"):
        tiny(DialogDQN).learn(1, callback=CoordinatorCallback())


def test_a_buffer_subclass_and_a_stats_window_are_used():
    class Mine(MixedReplayBuffer):
        pass

    model = tiny(replay_buffer_class=Mine, stats_window_size=2).learn(total_dialogs=3)
    assert (type(model.replay_buffer), len(model.ep_info_buffer)) == (Mine, 2)


def test_a_schedule_runs_from_one_to_zero_and_no_further():
    seen = []
    model = tiny(learning_rate=lambda remaining: seen.append(remaining) or 1e-3 * remaining)
    model.learn(total_dialogs=4)
    assert sorted(set(seen)) == [0, 0.25, 0.5, 1]


def test_the_callbacks_turn_ddq_into_lhua():
    model = tiny(DDQ, k=None).learn(
        total_dialogs=7, callback=[HindsightCallback(), CoordinatorCallback()]
    )
    assert same_weights(model, tiny(LHUA).learn(total_dialogs=7))


def test_predict_takes_one_observation_or_a_batch():
    model, (observation, _) = tiny(env=ENV_ID), gym.make(ENV_ID).reset(seed=0)
    action, state = model.predict(observation, deterministic=True)
    assert (action.shape, state) == ((), None)
    assert action == model.policy.predict(observation, deterministic=True)[0]
    model.exploration_rate = 0.5
    actions, _ = model.predict(np.tile(observation, (400, 1)))
    assert 0.4 < np.mean(actions == action) < 0.7
    with pytest.raises(ValueError, match="must have shape"):
        model.predict(observation[1:])


@pytest.mark.skipif(not th.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("algorithm", ALL)
def test_cuda(algorithm, tmp_path):
    model = tiny(algorithm, device="cuda", use_masks=True, prioritized_replay=True)
    model.learn(total_dialogs=4).save(tmp_path / "model")
    assert next(model.q_net.parameters()).is_cuda
    loaded = algorithm.load(tmp_path / "model", gym.make(ENV_ID), device="cpu")
    assert loaded.learn(total_dialogs=1).real_dialogs == 5
