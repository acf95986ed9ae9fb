"""`LearnedUser` around a model that DDQ has learned is an env like any other."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_checker import check_env as check_sb3_env

from dialog_gym import AgendaUser, LearnedUser
from dialog_gym.scripted import Script, score
from sb3_lhua import DDQ

ENV_ID = "MovieBooking-v0"


@pytest.fixture(scope="module")
def user_model():
    model = DDQ("MlpPolicy", gym.make(ENV_ID), seed=0, warm_start_dialogs=30, pretraining_rounds=5)
    return model.learn(total_dialogs=31).user_model


@pytest.fixture
def env(user_model, monkeypatch):
    """The wrapper, with the rule-based user made unusable."""
    monkeypatch.delattr(AgendaUser, "open")
    monkeypatch.delattr(AgendaUser, "reply")
    return LearnedUser(gym.make(ENV_ID), user_model)


# Gymnasium's checker gives this one notice for any wrapper at all.
@pytest.mark.filterwarnings("error", "ignore:.*is different from the unwrapped version")
def test_it_passes_both_checkers(user_model):
    env = LearnedUser(gym.make(ENV_ID), user_model)
    check_env(env)
    check_sb3_env(env, warn=True)


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [(DQN, {"learning_starts": 32}), (PPO, {"n_steps": 64, "n_epochs": 1}), (A2C, {})],
)
def test_stock_algorithms_train_on_it(env, algorithm, settings):
    model = algorithm("MlpPolicy", env, seed=0, **settings)
    before = model.policy.parameters_to_vector()
    after = model.learn(128).policy.parameters_to_vector()
    assert len(model.ep_success_buffer) > 5
    assert np.isfinite(after).all()
    assert not np.array_equal(before, after)


def test_it_tells_a_good_policy_from_a_bad_one(env):
    good = score(env, lambda observation: env.unwrapped.rule_action(), 64)
    thanks = env.unwrapped.action_names.index("thanks")
    assert good.success > score(env, lambda observation: thanks, 64).success + 0.3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_holds_the_same_dialogs(env, duplicate):
    twin = duplicate(env)
    assert score(twin, Script().policy(twin), 8) == score(env, Script().policy(env), 8)


def test_a_wrong_env_or_model_is_refused(user_model):
    with pytest.raises(TypeError, match="needs a dialog_gym environment"):
        LearnedUser(gym.make("CartPole-v1"), user_model)
    with pytest.raises(TypeError, match="needs a user model"):
        LearnedUser(gym.make(ENV_ID), None)
    with pytest.raises(ValueError, match="slots that taxi lacks"):
        LearnedUser(gym.make("TaxiBooking-v0"), user_model)
