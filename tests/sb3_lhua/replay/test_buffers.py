import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import DQN

from sb3_lhua import MixedReplayBuffer
from sb3_lhua.replay.buffers import MIN_PRIORITY, n_step_transitions
from sb3_lhua.replay.ring import Ring
from tests.sb3_lhua.learners import ENV_ID, chain


def filled_buffer(**kwargs):
    """Two real turns, observed as 0 and 1, and six simulated ones from 100 on."""
    spaces = gym.spaces.Box(0, 200, (1,)), gym.spaces.Discrete(2)
    buffer = MixedReplayBuffer(50, *spaces, rng=0, **kwargs)
    buffer.add_episodes([chain([1, 1])], simulated=False)
    buffer.add_episodes([chain([1] * 6, first=100)], simulated=True)
    return buffer


def test_n_step_returns_stop_at_each_dialogs_end():
    turns = n_step_transitions([chain([1, 2, 4, 8]), chain([16], first=10)], n_steps=3, gamma=0.5)
    assert turns.observations.ravel().tolist() == [0, 1, 2, 3, 10]
    assert turns.rewards.tolist() == [1 + 1 + 1, 2 + 2 + 2, 4 + 4, 8, 16]
    assert turns.next_observations.ravel().tolist() == [3, 4, 4, 4, 11]
    assert turns.discounts.tolist() == [0.125, 0, 0, 0, 0]


def test_n_step_returns_stop_before_a_random_action():
    turns = n_step_transitions([chain([1, 2, 4, 8], explored=[2])], n_steps=3, gamma=0.5)
    assert turns.rewards.tolist() == [2, 2, 8, 8]
    assert turns.discounts.tolist() == [0.25, 0.5, 0, 0]


def test_a_truncated_dialog_bootstraps():
    turns = n_step_transitions([chain([1, 2], success=None)], n_steps=3, gamma=0.5)
    assert turns.discounts.tolist() == [0.25, 0.5]


@pytest.mark.parametrize(("share", "expected"), [(None, 0.75), (0, 0), (0.2, 0.2), (1, 1)])
def test_the_simulated_share_of_a_sample(share, expected):
    observations = filled_buffer(simulated_share=share).sample(4000).observations
    assert float((observations >= 100).float().mean()) == pytest.approx(expected, abs=0.025)


def test_prioritised_chances_and_weights():
    buffer = filled_buffer(alpha=0.5, beta=1.0)
    buffer.update_priorities(np.arange(8), np.array([81, 1, 1, -4, 1, 1, 1, 16]) * 1.0)
    assert buffer.real["priorities"][0] == pytest.approx(81 + MIN_PRIORITY)
    places, weights = buffer.draw(20_000)
    odds = np.array([9, 1, 1, 2, 1, 1, 1, 4])
    assert np.bincount(places) / 20_000 == pytest.approx(odds / 20, abs=0.01)
    assert weights.numpy() == pytest.approx(1 / odds[places], rel=1e-2)
    buffer.add_episodes([chain([1])], simulated=True)
    assert buffer.simulated["priorities"][-1] == pytest.approx(81, abs=0.01)


def test_stock_dqn_can_use_it():
    model = DQN("MlpPolicy", gym.make(ENV_ID), replay_buffer_class=MixedReplayBuffer, seed=0)
    model.learn(120)
    assert (len(model.replay_buffer.real), len(model.replay_buffer.simulated)) == (120, 0)
    assert model._n_updates == 5


@pytest.mark.parametrize(("capacity", "kept"), [(4, [3, 4, 5, 6]), (2, [5, 6]), (9, [3, 4, 5, 6])])
def test_a_ring_keeps_its_newest_rows_when_loaded_at_any_capacity(capacity, kept):
    ring, loaded = Ring(4), Ring(capacity)
    ring.extend({"x": np.arange(6)})
    ring.extend({"x": np.array([6])})
    loaded.load_state_dict(ring.state_dict())
    assert sorted(loaded["x"]) == kept
    loaded.extend({"x": np.array([7])})
    assert sorted(loaded["x"]) == [*kept, 7][-capacity:]
