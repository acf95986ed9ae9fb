"""The entries that learn: our own algorithms, and any other of Stable-Baselines3's."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm

from dialog_gym.common.isolation import global_generators_kept
from dialog_gym.common.spelling import unknown_name
from sb3_lhua import PAPER, DialogDQN
from sb3_lhua.experiments.contenders import CheckedSettings
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.envs import task_of
from sb3_lhua.experiments.recorders import DialogRecorder, EpochRecorder

TUNED_DQN = "DQN-tuned"
TUNED_DQN_SETTINGS = {
    "gamma": 0.95,
    "learning_rate": 1e-3,
    "batch_size": 64,
    "buffer_size": 20_000,
    "train_freq": 4,
    "target_update_interval": 250,
    "exploration_steps": 10_000,
    "policy_kwargs": {"net_arch": [80]},
}


@dataclass
class DialogLearner:
    """LHUA, one of its baselines, or a subclass."""

    name: str
    algorithm: type[DialogDQN]

    def check(self, settings: Mapping[str, Any], paper: bool, env: gym.Env) -> CheckedSettings:
        chosen = with_preset(settings, paper)
        # Only building it finds a fault in a component, or in a subclass's own arguments.
        with global_generators_kept():
            checked = self.build(env, chosen, seed=0).settings
        return CheckedSettings(chosen, dict(checked) | chosen | {"seed": None}, checked.use_masks)

    def build(self, env: gym.Env, settings: Mapping[str, Any], seed: int) -> DialogDQN:
        """Return a new model. It gets copies of the settings, since one may be a live network."""
        with _naming_faults(self.name):
            return self.algorithm("MlpPolicy", env, seed=seed, **copy.deepcopy(dict(settings)))

    def run(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, dialogs: int, curve: Curve
    ) -> str | None:
        model = self.build(env, settings, seed)
        if curve.log:
            model.set_logger(curve.log.logger)
        model.learn(total_dialogs=dialogs, callback=EpochRecorder(curve))
        return None


@dataclass
class SB3Learner:
    """Any other SB3 algorithm. It trains on rewards divided by L, which suits its defaults.

    It takes one setting of ours: ``exploration_steps``, which is ``exploration_fraction`` as a
    number of steps, so that it doesn't stretch with the budget.
    """

    name: str
    algorithm: type[BaseAlgorithm]

    def check(self, settings: Mapping[str, Any], paper: bool, env: gym.Env) -> CheckedSettings:
        if paper:
            raise ValueError(f"The paper has no settings for SB3's {self.name}")
        known = self._setting_names()
        for name in settings.keys() - known:
            raise unknown_name(f"{self.name} setting", name, sorted(known))
        chosen = {**(TUNED_DQN_SETTINGS if self.name == TUNED_DQN else {}), **settings}
        if "exploration_fraction" in settings and "exploration_steps" not in settings:
            chosen.pop("exploration_steps", None)
        # Only building it finds a fault inside policy_kwargs.
        with global_generators_kept(), _naming_faults(self.name):
            self._build(env, chosen, seed=0, steps=1)
        return CheckedSettings(chosen, chosen, self.masked)

    @property
    def masked(self) -> bool:
        return "action_masks" in inspect.signature(self.algorithm.predict).parameters

    def run(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, dialogs: int, curve: Curve
    ) -> str | None:
        limit = task_of(env).max_turns
        most_steps = dialogs * (limit // 2 + 1)
        scaled = gym.wrappers.TransformReward(env, lambda reward: float(reward) / limit)
        model = self._build(scaled, settings, seed, most_steps)
        if curve.log:
            model.set_logger(curve.log.logger)
        model.learn(most_steps, callback=DialogRecorder(curve, dialogs, self.masked))
        return None

    def _build(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, steps: int
    ) -> BaseAlgorithm:
        is_recurrent = "MlpLstmPolicy" in self.algorithm.policy_aliases
        policy = "MlpLstmPolicy" if is_recurrent else "MlpPolicy"
        kwargs = {"policy": policy, "device": "cpu", **copy.deepcopy(settings)}
        if "exploration_steps" in kwargs:
            kwargs["exploration_fraction"] = kwargs.pop("exploration_steps") / steps
        return self.algorithm(env=env, seed=seed, **kwargs)

    def _setting_names(self) -> set[str]:
        names: set[str] = set()
        for ancestor in self.algorithm.__mro__:
            parameters = inspect.signature(ancestor).parameters.values()
            names.update(p.name for p in parameters if p.kind < p.VAR_KEYWORD)
            if all(p.kind != p.VAR_KEYWORD for p in parameters):
                break
        if "exploration_fraction" in names:
            names.add("exploration_steps")
        return names - {"args", "env", "seed", "_init_setup_model"}


def with_preset(settings: Mapping[str, Any], paper: bool) -> dict[str, Any]:
    """Return the arguments of one of our algorithms, on top of the paper's if ``paper`` is true."""
    if "seed" in settings:
        raise ValueError("seed is not one of the settings: it has an option of its own")
    return {**(PAPER if paper else {}), **settings}


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, AssertionError) as error:
        raise ValueError(f"{name} can't be built: {error}") from error
