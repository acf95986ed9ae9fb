import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import (
    CheckpointCallback,
    EvalCallback,
    StopTrainingOnMaxEpisodes,
)
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    SubprocVecEnv,
    VecCheckNan,
    VecEnvWrapper,
    VecFrameStack,
    VecNormalize,
)

from tests.sb3_lhua.learners import ALL, ENV_ID, same_weights, tiny


def assert_dialogs_are_whole(model):
    """Each stored dialog counts its turns up from the first, and ends once."""
    real = model.replay_buffer.real
    turns = np.rint(real["observations"][:, -1] * 42)
    starts = turns == 1
    assert starts.sum() == model.real_dialogs
    assert (np.diff(turns)[~starts[1:]] == 2).all()
    assert (real["discounts"][np.roll(starts, -1)] == 0).all()


@pytest.mark.parametrize("algorithm", ALL)
def test_several_envs_keep_their_dialogs_apart(algorithm):
    env = make_vec_env(ENV_ID, n_envs=3)
    model = tiny(algorithm, env, buffer_size=999).learn(total_dialogs=9)
    lengths = [length for own in env.env_method("get_episode_lengths") for length in own]
    assert 9 <= model.real_dialogs == len(lengths) <= 11
    assert len(model.replay_buffer.real) == sum(lengths)
    assert_dialogs_are_whole(model)


@pytest.mark.parametrize(("start_method", "algorithms"), [("fork", ALL[:1]), ("forkserver", ALL)])
def test_subprocesses_give_what_one_process_gives(start_method, algorithms):
    env = make_vec_env(
        ENV_ID, 2, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": start_method}
    )
    try:
        for algorithm in algorithms:
            far, near = (
                tiny(algorithm, each, use_masks=True).learn(total_dialogs=5)
                for each in (env, make_vec_env(ENV_ID, 2))
            )
            assert same_weights(far, near)
    finally:
        env.close()


def test_one_vectorised_env_gives_what_a_plain_one_gives():
    vectorised = tiny(env=VecCheckNan(make_vec_env(ENV_ID, seed=7)))
    assert same_weights(vectorised.learn(total_dialogs=6), tiny().learn(total_dialogs=6))


@pytest.mark.parametrize("algorithm", ALL)
def test_sb3s_callbacks(algorithm, tmp_path):
    evaluation = EvalCallback(
        Monitor(gym.make(ENV_ID)), eval_freq=15, n_eval_episodes=2, best_model_save_path=tmp_path
    )
    callbacks = [evaluation, CheckpointCallback(13, str(tmp_path)), StopTrainingOnMaxEpisodes(5)]
    model = tiny(algorithm).learn(10_000, callback=callbacks)
    assert model.real_dialogs == 5
    assert algorithm.load(tmp_path / "best_model").num_timesteps % 15 == 0

    # The epoch that the stop cut off is made up, so nothing differs from an unbroken run.
    model.learn(total_dialogs=1, reset_num_timesteps=False)
    assert same_weights(model, tiny(algorithm).learn(total_dialogs=6))

    resumed = algorithm.load(tmp_path / "rl_model_13_steps", gym.make(ENV_ID))
    assert_dialogs_are_whole(resumed.learn(total_dialogs=3, reset_num_timesteps=False))


def test_evaluating_on_the_training_env_between_calls_joins_no_dialogs():
    model = tiny().learn(30)
    returns, _ = evaluate_policy(model, model.get_env(), 2, return_episode_rewards=True)
    assert len(returns) == 2
    assert_dialogs_are_whole(model.learn(30, reset_num_timesteps=False))


def test_set_env_starts_a_new_dialog_and_refuses_another_task():
    model = tiny().learn(30)
    model.set_env(make_vec_env(ENV_ID, 2, env_kwargs={"goals": "test"}))
    assert_dialogs_are_whole(model.learn(total_dialogs=3, reset_num_timesteps=False))
    with pytest.raises(ValueError, match="differ in their actions"):
        model.set_env(gym.make("MovieBookingSlots-v0"))


def test_a_time_limit_truncates_dialogs():
    model = tiny(env=gym.make(ENV_ID, max_episode_steps=2), warm_start_eps=0).learn(4)
    assert model.real_dialogs == 2
    assert (model.replay_buffer.real["discounts"] > 0).all()


def test_another_kind_of_env_is_refused():
    with pytest.raises(TypeError, match=r"CartPole.* is not a dialog environment"):
        tiny(env=gym.make("CartPole-v1"))


class Shuffle(gym.Wrapper):
    def step(self, action):
        return self.env.step((action + 1) % 11)


class VecHalve(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() / 2

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations / 2, *rest


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("TransformReward", lambda env: wrappers.TransformReward(env, lambda r: r / 40)),
        ("NormalizeReward", wrappers.NormalizeReward),
        ("NormalizeObservation", wrappers.NormalizeObservation),
        ("FrameStackObservation", lambda env: wrappers.FrameStackObservation(env, 2)),
        ("Shuffle", Shuffle),
        ("VecNormalize", lambda env: VecNormalize(make_vec_env(lambda: env))),
        ("VecFrameStack", lambda env: VecFrameStack(make_vec_env(lambda: env), 2)),
        ("VecHalve", lambda env: VecHalve(make_vec_env(lambda: env))),
    ],
)
def test_a_wrapper_that_changes_experience_is_refused_by_name(name, wrap):
    with pytest.raises(ValueError, match=f"{name}.*would disagree"):
        tiny(env=wrap(gym.make(ENV_ID))).learn(total_dialogs=1)


def test_a_masked_model_works_with_sb3_contribs_evaluation():
    evaluation = MaskableEvalCallback(Monitor(gym.make(ENV_ID)), eval_freq=10, n_eval_episodes=2)
    tiny(use_masks=True).learn(10, callback=evaluation)
    assert -60 <= evaluation.last_mean_reward <= 80


def test_the_policy_alone_saves_and_loads(tmp_path):
    model = tiny().learn(total_dialogs=3)
    model.policy.save(tmp_path / "policy.pt")
    states = model.replay_buffer.real["observations"]
    actions, _ = type(model.policy).load(tmp_path / "policy.pt").predict(states, deterministic=True)
    assert np.array_equal(actions, model.predict(states, deterministic=True)[0])
