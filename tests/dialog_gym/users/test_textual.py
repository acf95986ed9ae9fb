import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env


def play(env, dialogs):
    """Yield after each of the user's turns."""
    rng = np.random.default_rng(0)
    for seed in range(dialogs):
        env.reset(seed=seed)
        while not env.dialog.is_over:
            yield env.dialog.tracker.user_act
            env.step(rng.choice(np.flatnonzero(env.action_masks() | (rng.random() < 0.5))))


@pytest.mark.parametrize("user", ["single-act", "multi-act"])
def test_the_simulated_users_acts_survive_the_trip(make_env, user):
    env = make_env(text=True, user=user, slot_error_rate=0).unwrapped
    survived = [heard == env.user.said for heard in play(env, 60)]
    assert len(survived) > 300
    assert np.mean(survived) >= 0.98


def test_noise_comes_on_top_of_text():
    env = gym.make("MovieBooking-v0", text=True, slot_error_rate=1.0, slot_error_mode="drop")
    env = env.unwrapped
    turns = [(env.user.user.said, heard) for heard in play(env, 5)]
    assert any(said.informs for said, _ in turns)
    assert all(heard == said._replace(informs={}) for said, heard in turns)


def test_a_text_env_checks_out_and_copies_mid_dialog():
    env = gym.make("TaxiBooking-v0", text=True).unwrapped
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    twins = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
    for each in (env, *twins):
        each.step(0)
    assert [twin.user.text for twin in twins] == [env.user.text] * 2


def test_text_must_be_true_or_false():
    with pytest.raises(ValueError, match="text must be one of"):
        gym.make("MovieBooking-v0", text="no")
