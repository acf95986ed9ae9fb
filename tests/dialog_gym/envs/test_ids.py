"""What holds for every registered id."""

import copy
import os
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common.env_checker import check_env as check_sb3_env

from dialog_gym import ENV_IDS

NOISE = {"slot_error_rate": 0.3, "slot_error_mode": "mixed", "intent_error_rate": 0.1}
with_and_without_noise = pytest.mark.parametrize("noise", [{}, NOISE], ids=["clean", "noisy"])


def play(env, steps):
    results = []
    for action in np.random.default_rng(0).integers(env.action_space.n, size=steps):
        results.append(env.step(action))
        if results[-1][2]:
            results.append(env.reset())
    return results


@with_and_without_noise
@pytest.mark.filterwarnings("error")
def test_both_checkers_pass_without_a_warning(make_env, noise):
    check_env(make_env(**noise).unwrapped)
    check_sb3_env(make_env(**noise), warn=True, skip_render_check=False)


@with_and_without_noise
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_dialog_goes_on_alike(make_env, noise, duplicate):
    env = make_env(**noise)
    env.reset(seed=0)
    env.step(env.unwrapped.rule_action())
    twin = duplicate(env)
    assert data_equivalence(play(twin, 100), play(env, 100), exact=True)


def test_the_spec_remakes_the_env_from_json(make_env):
    env = make_env(max_turns=20, goals="test")
    twin = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence(env.reset(seed=0), twin.reset(seed=0), exact=True)
    assert data_equivalence(play(twin, 50), play(env, 50), exact=True)


def test_a_mask_always_allows_something(make_env):
    env, rng = make_env(**NOISE), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(300):
        mask = env.unwrapped.action_masks()
        assert (mask.dtype, mask.shape, mask.any()) == (bool, (env.action_space.n,), True)
        if env.step(rng.choice(np.flatnonzero(mask)))[2]:
            env.reset()


DIGEST_OF_DIALOGS = """
import hashlib, gymnasium as gym, dialog_gym
for env_id, kwargs in {envs}:
    env, digest = gym.make(env_id, render_mode="ansi", **kwargs), hashlib.sha256()
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(1000):
        observation, _, ended, _, _ = env.step(env.action_space.sample())
        digest.update(observation.tobytes() + env.unwrapped.action_masks().tobytes())
        if ended:
            digest.update(env.render().encode())
            env.reset()
    print(env_id, digest.hexdigest())
"""


def test_dialogs_do_not_depend_on_the_hash_seed(shared, pytestconfig):
    own = {"domain": str(pytestconfig.rootpath / "examples" / "clinic" / "domain.toml")}
    envs = [
        (env_id, (kwargs or own) | noise)
        for env_id, kwargs in ENV_IDS.items()
        for noise in ({}, NOISE)
    ]
    command = [sys.executable, "-c", DIGEST_OF_DIALOGS.format(envs=envs)]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in ("1", "2")
    )
    assert first == second
    assert len(first.splitlines()) == len(envs)


@pytest.mark.parametrize(
    ("env_id", "actions", "entries"),
    [
        ("MovieBooking-v0", 11, 266),
        ("MovieBookingSlots-v0", 29, 266),
        ("MovieBookingPeople-v0", 29, 266),
        ("MovieBookingDDQ-v0", 29, 273),
        ("MovieBookingTCBot-v0", 43, 272),
    ],
)
def test_the_movie_ids_have_the_documented_sizes(shared, env_id, actions, entries):
    env = gym.make(env_id)
    assert env.action_space == gym.spaces.Discrete(actions)
    assert env.observation_space.shape == (entries,)
    assert len(env.unwrapped.task.domain.slots) == 29
