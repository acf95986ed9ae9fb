"""The algorithms that can be compared, behind one interface."""

import copy
import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm

from dialog_gym.common.isolation import global_generators_kept
from dialog_gym.common.spelling import unknown_name
from dialog_gym.evaluation import rule_agent
from sb3_lhua.algorithms import ALGORITHMS, DialogDQN
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.envs import digest, task_of
from sb3_lhua.experiments.recorders import DialogRecorder, EpochRecorder
from sb3_lhua.settings import PAPER

Settings = Mapping[str, Any]

RULE = "rule"
TUNED_DQN = "DQN-tuned"
STOCK = {
    "DQN": "stable_baselines3:DQN",
    TUNED_DQN: "stable_baselines3:DQN",
    "PPO": "stable_baselines3:PPO",
    "A2C": "stable_baselines3:A2C",
    "QRDQN": "sb3_contrib:QRDQN",
    "MaskablePPO": "sb3_contrib:MaskablePPO",
}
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


class Resolved(NamedTuple):
    """A learner's checked settings.

    :ivar given: What to build it with
    :ivar effective: Those with our defaults added, so that a changed default is a different run
    :ivar masked: Whether it trains with action masks, and so is evaluated with them
    """

    given: dict[str, Any]
    effective: dict[str, Any]
    masked: bool


class Learner(Protocol):
    name: str

    def resolve(self, settings: Settings, paper: bool, env: gym.Env) -> Resolved:
        """The settings to train with. A ``ValueError`` names one that is unknown or bad."""

    def train(
        self, env: gym.Env, settings: Settings, seed: int, dialogs: int, curve: Curve
    ) -> None:
        """Learn from ``dialogs`` real dialogs, and call ``curve.record`` after each."""


def find_learner(name: str) -> Learner:
    """The learner for one of our names, in any letter case, or for an import path."""
    known = {spelling.lower(): spelling for spelling in (*ALGORITHMS, RULE, *STOCK)}
    name = known.get(name.lower(), name)
    if name == RULE:
        return RuleAgent()
    if name in ALGORITHMS:
        return DialogLearner(name, ALGORITHMS[name])
    if name not in STOCK and not {".", ":"} & set(name):
        raise unknown_name("algorithm", name, known.values())
    try:
        found = pkgutil.resolve_name(STOCK.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"Can't import the algorithm {name!r}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, BaseAlgorithm)):
        raise ValueError(f"{name!r} is not a Stable-Baselines3 algorithm's class")
    return DialogLearner(name, found) if issubclass(found, DialogDQN) else SB3Learner(name, found)


class RuleAgent:
    """Learns nothing, so its curve is level but for sampling error."""

    name = RULE

    def resolve(self, settings: Settings, paper: bool, env: gym.Env) -> Resolved:
        if settings or paper:
            raise ValueError("The rule agent takes no settings")
        return Resolved({}, {}, masked=False)

    def train(
        self, env: gym.Env, settings: Settings, seed: int, dialogs: int, curve: Curve
    ) -> None:
        for real_dialogs in range(dialogs + 1):
            curve.record(rule_agent, real_dialogs, real_turns=0)


@dataclass
class DialogLearner:
    """LHUA, one of its baselines, or a subclass."""

    name: str
    algorithm: type[DialogDQN]

    def resolve(self, settings: Settings, paper: bool, env: gym.Env) -> Resolved:
        if "seed" in settings:
            raise ValueError("seed is not one of the settings: it has an option of its own")
        chosen = {**(PAPER if paper else {}), **settings}
        checked = self.algorithm.check_settings({k: chosen[k] for k in chosen if k != "device"})
        return Resolved(chosen, dict(checked) | _own_source(self), checked.use_masks)

    def train(
        self, env: gym.Env, settings: Settings, seed: int, dialogs: int, curve: Curve
    ) -> None:
        model = self.algorithm("MlpPolicy", env, seed=seed, **settings)
        model.learn(total_dialogs=dialogs, callback=EpochRecorder(curve))


@dataclass
class SB3Learner:
    """Any other SB3 algorithm. It trains on rewards divided by L, which suits its defaults.

    It takes one setting of ours: ``exploration_steps``, which is ``exploration_fraction`` as a
    number of steps, so that it doesn't stretch with the budget.
    """

    name: str
    algorithm: type[BaseAlgorithm]

    def resolve(self, settings: Settings, paper: bool, env: gym.Env) -> Resolved:
        if paper:
            raise ValueError(f"The paper has no settings for SB3's {self.name}")
        known = self._setting_names()
        for name in settings.keys() - known:
            raise unknown_name(f"{self.name} setting", name, sorted(known))
        chosen = {**(TUNED_DQN_SETTINGS if self.name == TUNED_DQN else {}), **settings}
        if "exploration_fraction" in settings and "exploration_steps" not in settings:
            chosen.pop("exploration_steps", None)
        try:  # Only building it finds a fault inside policy_kwargs.
            with global_generators_kept():
                self._build(env, chosen, seed=0, steps=1)
        except (TypeError, AssertionError) as error:
            raise ValueError(f"{self.name} can't be built: {error}") from error
        return Resolved(chosen, chosen | _own_source(self), self.masked)

    @property
    def masked(self) -> bool:
        return "action_masks" in inspect.signature(self.algorithm.predict).parameters

    def train(
        self, env: gym.Env, settings: Settings, seed: int, dialogs: int, curve: Curve
    ) -> None:
        limit = task_of(env).max_turns
        most_steps = dialogs * (limit // 2 + 1)
        scaled = gym.wrappers.TransformReward(env, lambda reward: float(reward) / limit)
        model = self._build(scaled, settings, seed, most_steps)
        model.learn(most_steps, callback=DialogRecorder(curve, dialogs, self.masked))

    def _build(self, env: gym.Env, settings: Settings, seed: int, steps: int) -> BaseAlgorithm:
        kwargs = {"policy": "MlpPolicy", "device": "cpu", **copy.deepcopy(settings)}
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


def _own_source(learner: DialogLearner | SB3Learner) -> dict[str, str]:
    """A user's own class is known by its code too, so that an edit never meets stale runs."""
    if learner.name in ALGORITHMS or learner.name in STOCK:
        return {}
    file = getattr(inspect.getmodule(learner.algorithm), "__file__", None)
    return {"source": "sha256:" + digest(Path(file).read_bytes().hex())} if file else {}
