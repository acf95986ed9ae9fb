"""How the learner talks with real users: through a vectorised env, one whole dialog at a time."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecNormalize
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from dialog_gym.dialogs.task import Task, check_same_signature
from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.replay.episodes import Episode, replay, with_goal
from sb3_lhua.settings import Settings

CHANGING_WRAPPERS = (gym.ObservationWrapper, gym.ActionWrapper, gym.RewardWrapper)


class OnDemandVecEnv(DummyVecEnv):
    """A single env that can leave a finished dialog alone. An automatic reset would make a
    person open a new dialog before the learner has even seen the end of the last."""

    def step_without_reset(self, actions: np.ndarray) -> VecEnvStepReturn:
        observation, reward, terminated, truncated, info = self.envs[0].step(actions[0])
        info = {**info, "TimeLimit.truncated": truncated and not terminated}
        if done := terminated or truncated:
            info["terminal_observation"] = observation
        return np.array([observation]), np.array([reward], np.float32), np.array([done]), [info]


def as_vec_env(env: GymEnv | str) -> VecEnv:
    """Return a vectorised env as it is, and wrap a single env or an id in one."""
    if isinstance(env, VecEnv):
        return env
    single = gym.make(env) if isinstance(env, str) else env
    if not isinstance(single, gym.Env):
        raise TypeError(f"env must be a Gymnasium env, its id or an SB3 VecEnv, not {env!r}")
    return OnDemandVecEnv([lambda: single if is_wrapped(single, Monitor) else Monitor(single)])


def task_of(env: VecEnv) -> Task:
    """The env's task. Anything that would set real and simulated turns at odds is refused."""
    if not env.has_attr("last_transcript"):
        raise TypeError(
            f"{_layers(env)} is not a dialog environment: these algorithms need one of "
            "dialog_gym's, such as gym.make('MovieBooking-v0')"
        )
    task, *others = env.get_attr("task")
    for other in others:
        check_same_signature({"one vectorised env": task.signature(), "another": other.signature()})
    if (
        env.observation_space != task.encoder.space()
        or env.action_space != gym.spaces.Discrete(len(task.actions.names))
        or any(isinstance(layer, VecNormalize) for layer in _vec_wrappers(env))
        or any(any(env.env_is_wrapped(wrapper)) for wrapper in CHANGING_WRAPPERS)
    ):
        raise _disagreement(env)
    return task


class RealUsers:
    """Steps the env, and hands over each dialog whole once it has ended.

    A dialog's randomness comes from the model's seed and its count of real dialogs, so a run
    that goes on in a fresh env meets the users that it would have met unbroken.

    :ivar observations: Where each env's dialog stands; ``None`` when they need opening
    """

    def __init__(self, env: VecEnv, settings: Settings) -> None:
        self.env, self.settings = env, settings
        self.task = task_of(env)
        self.observations: Any = None
        self._steps: list[list[tuple[np.ndarray, int, float, bool]]] = []

    def open(self, seed: int, dialog_count: int) -> None:
        """Start a new dialog in every env. Any that was under way is dropped."""
        envs = range(self.env.num_envs)
        for index in envs:
            self._seed(index, seed, dialog_count)
        # A seed that the vectorised env was given earlier would override ours at this reset.
        self.env.unwrapped._reset_seeds()
        self.observations = self.env.reset()
        self._steps = [[] for _ in envs]
        for index in envs:
            self._seed(index, seed, dialog_count + 1)

    def drop_if_disturbed(self) -> None:
        """Forget the dialogs under way if something else has used the env since our last step."""
        if self.observations is not None and not all(
            len(dialog.transcript.turns) == len(steps) and np.array_equal(dialog.observe(), seen)
            for dialog, steps, seen in zip(
                self.env.get_attr("dialog"), self._steps, self.observations, strict=True
            )
        ):
            self.observations = None

    def masks(self) -> np.ndarray:
        """Return each env's action mask. Simulation can't follow a wrapper's, so one is refused."""
        masks = np.array(self.env.env_method("action_masks"))
        own = [self.task.actions.mask(dialog.tracker) for dialog in self.env.get_attr("dialog")]
        if not np.array_equal(masks, own):
            raise ValueError(
                f"A wrapper in {_layers(self.env)} changes the action masks, and simulated dialogs "
                "can't follow it. Instead of ActionMasker, subclass the action space, override "
                "its useful(), and pass it to the env as actions="
            )
        return masks

    def step(self, actions: np.ndarray, explored: np.ndarray) -> VecEnvStepReturn:
        before, self.observations = self.observations, None
        env = self.env
        step = env.step_without_reset if isinstance(env, OnDemandVecEnv) else env.step
        observations, rewards, dones, infos = step(actions)
        for index, steps in enumerate(self._steps):
            steps.append((before[index], actions[index], rewards[index], explored[index]))
        if not (isinstance(env, OnDemandVecEnv) and dones[0]):
            self.observations = observations
        return observations, rewards, dones, infos

    def finish(self, index: int, seed: int, dialog_count: int) -> tuple[Transcript, Episode]:
        """The dialog that has just ended in an env, checked against what its steps showed."""
        steps, self._steps[index] = self._steps[index], []
        observations, actions, rewards, explored = map(np.array, zip(*steps, strict=True))
        (transcript,) = self.env.env_method("last_transcript", indices=index)
        transcript = with_goal(self.task, transcript, self.settings.sees_goals)
        episode = replay(self.task, transcript, self.settings.use_masks)
        if not (
            np.array_equal(observations, episode.observations[:-1])
            and np.array_equal(actions, episode.actions)
            and np.array_equal(rewards, episode.rewards)
        ):
            raise _disagreement(self.env)
        self._seed(index, seed, dialog_count + 2)
        return transcript, episode._replace(explored=explored)

    def _seed(self, index: int, seed: int, dialog_number: int) -> None:
        """Set the generator of an env's next dialog. The one under way keeps its own."""
        rng = np.random.default_rng([seed, index, dialog_number])
        self.env.set_attr("np_random", rng, indices=index)


def _vec_wrappers(env: VecEnv) -> list[VecEnv]:
    return [env, *_vec_wrappers(env.venv)] if isinstance(env, VecEnvWrapper) else []


def _layers(env: VecEnv) -> str:
    outer = "".join(f"{type(layer).__name__} around " for layer in _vec_wrappers(env))
    return outer + env.env_method("__str__", indices=0)[0]


def _disagreement(env: VecEnv) -> ValueError:
    return ValueError(
        f"A wrapper in {_layers(env)} changes observations, actions or rewards, or something "
        "else steps this env during training. Real and simulated dialogs would disagree: "
        "remove the wrapper, and evaluate on an env of its own."
    )
