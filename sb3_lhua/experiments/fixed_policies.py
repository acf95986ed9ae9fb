"""The entries that don't learn: the rule agent, scripts, and plain functions."""

import dataclasses
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, get_type_hints

import gymnasium as gym
from pydantic import ConfigDict, create_model

from dialog_gym.common.formats import validated
from dialog_gym.common.spelling import unknown_name
from dialog_gym.evaluation import BatchPolicy, batched, rule_agent
from dialog_gym.scripted import Script, best_script
from sb3_lhua.experiments.contenders import CheckedSettings
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.identity import digest

# Every seed of a comparison tests the same script, so a process searches once for each task.
_best_scripts: dict[str, Script] = {}


@dataclass
class FixedPolicy(ABC):
    """A policy that uses no real dialog. Its curve is level, but for sampling error."""

    name: str

    @abstractmethod
    def policy(self, env: gym.Env, settings: Mapping[str, Any]) -> BatchPolicy:
        """Return the policy to evaluate, given the environment that a learner would train on."""

    def check(self, settings: Mapping[str, Any], paper: bool, env: gym.Env) -> CheckedSettings:
        if paper:
            raise ValueError(f"The paper has no settings for {self.name}")
        checked = self._checked(settings)
        return CheckedSettings(checked, checked)

    def run(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, dialogs: int, curve: Curve
    ) -> str | None:
        policy = self.policy(env, settings)
        curve.restart_clock()  # Only a process's first seed would pay for a search.
        for real_dialogs in range(dialogs + 1):
            curve.record(policy, real_dialogs, real_turns=0)
        return None

    def _checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        if settings:
            raise ValueError(f"{self.name} takes no settings")
        return {}


class RuleAgent(FixedPolicy):
    """The agent of the warm start."""

    def policy(self, env: gym.Env, settings: Mapping[str, Any]) -> BatchPolicy:
        return rule_agent


@dataclass
class ScriptPolicy(FixedPolicy):
    """A ``Script``, whose arguments the settings replace."""

    script: Script

    def policy(self, env: gym.Env, settings: Mapping[str, Any]) -> BatchPolicy:
        return batched(dataclasses.replace(self.script, **settings).policy)

    def _checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        fields = dataclasses.fields(self.script)
        defaults = {it.name: getattr(self.script, it.name) for it in fields}
        checked = defaults | _typed(settings, type(self.script))
        dataclasses.replace(self.script, **checked)  # A script may have checks of its own.
        return checked


class BestScript(FixedPolicy):
    """The winner of ``best_script``'s search, which is held on the training environment.

    The settings are the arguments of ``best_script``.
    """

    def policy(self, env: gym.Env, settings: Mapping[str, Any]) -> BatchPolicy:
        return batched(self._search(env, settings).policy)

    def run(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, dialogs: int, curve: Curve
    ) -> str | None:
        super().run(env, settings, seed, dialogs, curve)
        return repr(self._search(env, settings))

    def _checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return _typed(settings, best_script, Script)

    def _search(self, env: gym.Env, settings: Mapping[str, Any]) -> Script:
        assert env.spec is not None
        # The classes' ids tell a reloaded module from the one that an earlier search used.
        classes = [id(type(part)) for part in (env.unwrapped, env.get_wrapper_attr("user"))]
        task = digest([env.spec.id, env.spec.kwargs, classes, settings])
        if task not in _best_scripts:
            _best_scripts[task] = best_script(env, **settings)
        return _best_scripts[task]


@dataclass
class FunctionPolicy(FixedPolicy):
    """A function from an observation to an action. The settings are its keyword arguments."""

    function: Callable[..., int]

    def policy(self, env: gym.Env, settings: Mapping[str, Any]) -> BatchPolicy:
        return batched(lambda _: partial(self.function, **settings))

    def _checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        signature = inspect.signature(self.function)
        try:
            signature.bind(None, **settings)
        except TypeError as error:
            known = list(signature.parameters)[1:]
            for name in settings.keys() - known if known else ():
                raise unknown_name("setting", name, known) from error
            raise ValueError(f"{self.name} must take one observation: {error}") from error
        return dict(settings)


def _typed(settings: Mapping[str, Any], *takers: Callable[..., Any]) -> dict[str, Any]:
    """Return settings as the types of the optional arguments of some classes or functions."""
    fields: dict[str, Any] = {
        name: (get_type_hints(taker).get(name, Any), parameter.default)
        for taker in takers
        for name, parameter in inspect.signature(taker).parameters.items()
        if parameter.default is not parameter.empty
    }
    config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    checked = validated(create_model("Arguments", __config__=config, **fields), settings, "setting")
    return {name: getattr(checked, name) for name in settings}
