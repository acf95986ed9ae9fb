"""The envs inside Gymnasium's and SB3's vectorisers, and under Minari's recorder."""

import gymnasium as gym
import minari
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from dialog_gym import AgendaUser
from dialog_gym.scripted import Script, score

# The prefix makes a fresh worker import the package that registers the id.
ENV_ID = "dialog_gym:MovieBookingSlots-v0"


def started_alone(seeds):
    envs = [gym.make(ENV_ID).unwrapped for _ in seeds]
    return envs, [env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)]


@pytest.mark.parametrize(
    ("mode", "vector_kwargs"), [("sync", {}), ("async", {"context": "forkserver"})]
)
def test_make_vec_holds_the_same_dialogs_as_single_envs(mode, vector_kwargs):
    singles, openings = started_alone([5, 6])
    vector = gym.make_vec(ENV_ID, 2, vectorization_mode=mode, vector_kwargs=vector_kwargs)
    assert np.array_equal(vector.reset(seed=5)[0], openings)
    successes = 0
    for _ in range(60):
        assert np.array_equal(vector.call("action_masks"), [env.action_masks() for env in singles])
        actions = vector.call("rule_action")
        observations, rewards, _, _, info = vector.step(np.array(actions))
        for env, action, *result in zip(singles, actions, observations, rewards, strict=True):
            expected = (env.reset()[0], 0) if env.dialog.is_over else env.step(action)[:2]
            np.testing.assert_equal(result, expected)
        assert np.array_equal(info["is_success"], rewards > 0)
        successes += info["is_success"].sum()
    vector.close()
    assert successes


def test_masks_come_through_make_and_monitor():
    env = Monitor(gym.make(ENV_ID))
    env.reset(seed=0)
    assert np.array_equal(get_action_masks(env), env.unwrapped.action_masks())


@pytest.mark.parametrize("start_method", [None, "fork", "forkserver"])
def test_masks_come_through_sb3s_vec_envs(start_method):
    vector = make_vec_env(
        ENV_ID,
        n_envs=2,
        seed=5,
        vec_env_cls=SubprocVecEnv if start_method else DummyVecEnv,
        vec_env_kwargs={"start_method": start_method} if start_method else {},
    )
    singles, openings = started_alone([5, 6])
    assert np.array_equal(vector.reset(), openings)
    assert np.array_equal(get_action_masks(vector), [env.action_masks() for env in singles])
    vector.close()


def test_maskable_ppo_takes_only_allowed_actions():
    allowed = []

    class Watch(gym.Wrapper):
        def step(self, action):
            allowed.append(self.unwrapped.action_masks()[action])
            return super().step(action)

    MaskablePPO("MlpPolicy", Watch(gym.make(ENV_ID)), n_steps=64, n_epochs=1, seed=0).learn(128)
    assert allowed == [True] * 128


@pytest.mark.filterwarnings("ignore:.*is set to None")
def test_minari_records_a_dataset_and_recovers_the_env(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gym.make(ENV_ID, slot_error_rate=0.15), record_infos=True)
    played = score(env, Script().policy(env), dialogs=8)
    env.create_dataset("dialog/script-v0", algorithm_name="Script")

    dataset = minari.load_dataset("dialog/script-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (8, 8 * played.steps)
    assert np.mean([episode.rewards.sum() for episode in dataset]) == played.total_reward
    assert np.mean([episode.infos["is_success"][-1] for episode in dataset]) == played.success
    recovered = dataset.recover_environment()
    assert recovered.spec.kwargs["slot_error_rate"] == 0.15
    observation, _ = recovered.reset(seed=0, options={"goal": 0})
    assert np.array_equal(observation, dataset[0].observations[0])


def test_envs_given_one_user_do_not_share_it():
    envs = gym.make_vec("MovieBooking-v0", 2, vectorization_mode="sync", user=AgendaUser())
    envs.reset(seed=0)
    assert [user.goal for user in envs.get_attr("user")] == [
        dialog.goal for dialog in envs.get_attr("dialog")
    ]
