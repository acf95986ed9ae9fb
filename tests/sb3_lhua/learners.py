"""Small models and hand-built dialogs for the learner's tests."""

import io

import gymnasium as gym
import numpy as np
import torch as th

from dialog_gym import Goal
from sb3_lhua import LHUA
from sb3_lhua.algorithms import ALGORITHMS
from sb3_lhua.replay.episodes import Episode, replay

ALL = list(ALGORITHMS.values())
ENV_ID = "dialog_gym:MovieBooking-v0"
# Small enough for a run to take a fraction of a second.
QUICK = {
    "warm_start_dialogs": 2,
    "pretraining_rounds": 1,
    "rounds": 1,
    "gradient_steps": 4,
    "user_model_steps": 2,
    "dialogs_per_k": 1,
    "max_k": 3,
}
TINY = QUICK | {
    "gradient_steps": 2,
    "batch_size": 8,
    "coordinator_horizon": 2,
    "max_planning_attempts": 2,
    "buffer_size": 300,
    "rehearsal_dialogs": 2,
    "seed": 0,
}


def tiny(algorithm=LHUA, env=None, **settings):
    """A model whose epochs take milliseconds."""
    fixed_k = {"k": 2} if algorithm.default_k and algorithm is not LHUA else {}
    return algorithm("MlpPolicy", env or gym.make(ENV_ID), **TINY | fixed_k | settings)


def reloaded(model, **changes):
    model.save(stream := io.BytesIO())
    return type(model).load(stream, gym.make(ENV_ID), **changes)


def weights(model):
    return th.nn.utils.parameters_to_vector(model.policy.parameters()).detach().clone()


def same_weights(first, second):
    return th.equal(weights(first), weights(second))


def play(env, policy, **reset):
    """One real dialog, as its transcript. A policy is a function of the env, or action names."""
    env.reset(**reset)
    inner = env.unwrapped
    names = None if callable(policy) else iter(policy)
    while not inner.dialog.is_over:
        env.step(inner.action_names.index(next(names)) if names else policy(inner))
    return inner.dialog.transcript


def rule_agent(env):
    return env.rule_action()


def played_episode(env, policy, **reset):
    return replay(env.unwrapped.task, play(env, policy, **reset))


def chain(rewards, success=True, explored=(), first=0):
    """An episode whose one-number observations count up from ``first``."""
    turns = len(rewards)
    return Episode(
        Goal({"city": "x"}),
        np.arange(first, first + turns + 1, dtype=np.float32)[:, None],
        np.ones((turns + 1, 2), bool),
        [()] * (turns + 1),
        np.zeros(turns + 1, bool),
        np.zeros(turns, np.int64),
        np.array(rewards, np.float32),
        np.isin(np.arange(turns), explored),
        success,
    )
