"""The environments of a run: naming them, checking them, and packing them for another process."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from dialog_gym import ENV_IDS
from dialog_gym.dialogs.task import Task, check_same_signature
from sb3_lhua.experiments.identity import plain
from sb3_lhua.experiments.sources import modules_named_in
from sb3_lhua.saving.env_spec import make_env, registered_kwargs
from sb3_lhua.saving.locating import names_a_file


def task_of(env: gym.Env) -> Task:
    """Return an environment's rules, table and goals."""
    return env.get_wrapper_attr("task")


def env_for_testing(
    env_id: str, kwargs: Mapping[str, Any], eval_id: str | None, eval_kwargs: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """Return the id and the arguments to evaluate with.

    The arguments of training carry over, unless evaluation names an id of its own.
    """
    return (eval_id, dict(eval_kwargs)) if eval_id else (env_id, {**kwargs, **eval_kwargs})


def check_same_task(env: gym.Env, eval_env: gym.Env) -> None:
    """Refuse an evaluation env on which the trained policy would mean something else."""
    check_same_signature(
        {"training": task_of(env).signature(), "evaluation": task_of(eval_env).signature()}
    )


def in_words(env_id: str, kwargs: Mapping[str, Any]) -> str:
    """Name an environment by its id and by the arguments that differ from the id's own."""
    usual = plain({"render_mode": None, **registered_kwargs(env_id)})
    changes = ", ".join(
        f"{name}={_shortened(value) if names_a_file(name, kwargs[name]) else value}"
        for name, value in sorted(plain(dict(kwargs)).items())
        if usual.get(name, ...) != value
    )
    return f"{env_id} with {changes}" if changes else env_id


def _shortened(path: str) -> str:
    """Return a path from the current folder on, if it lies inside that."""
    return path.removeprefix(f"{Path.cwd()}{os.sep}")


@dataclass(frozen=True)
class PackedEnv:
    """An environment's id and arguments, with its domain loaded, so that it needs no file.

    :param name: The id and the arguments as the user gave them, in words
    :param registration: How the id is registered, if it is one of the user's own
    """

    id: str
    kwargs: dict[str, Any]
    name: str
    registration: EnvSpec | None = None

    @classmethod
    def pack(cls, env_id: str, kwargs: Mapping[str, Any]) -> Self:
        env = make_env(env_id, kwargs)
        packed = dict(kwargs)
        if env.spec is not None and "domain" in env.spec.kwargs:
            packed["domain"] = task_of(env).domain
            if env.spec.kwargs.get("data_dir"):
                packed["data_dir"] = None
        bare_id = env_id.rpartition(":")[2]
        registration = None if bare_id in ENV_IDS else gym.registry.get(bare_id)
        return cls(env_id, packed, in_words(env_id, kwargs), registration)

    def make(self) -> gym.Env:
        # A worker hasn't run the script that registered an id, unless the id names its module.
        if self.registration and ":" not in self.id:
            gym.registry[self.id] = self.registration
        return make_env(self.id, self.kwargs)

    @cached_property
    def description(self) -> dict[str, Any]:
        """Plain data, in which the domain is known by its content and not by its path."""
        kwargs = {name: value for name, value in self._arguments.items() if name != "data_dir"}
        return plain({"id": self.id, "kwargs": kwargs, **self._made_by})

    @property
    def modules(self) -> set[str]:
        """The modules that the id, the arguments and the registration name."""
        return set(modules_named_in([self.id, self._arguments, self._made_by]))

    @property
    def _arguments(self) -> dict[str, Any]:
        return (self.registration.kwargs if self.registration else {}) | self.kwargs

    @property
    def _made_by(self) -> dict[str, Any]:
        if (spec := self.registration) is None:
            return {}
        wrappers = [[wrapper.entry_point, wrapper.kwargs] for wrapper in spec.additional_wrappers]
        return {"made_by": [spec.entry_point, spec.max_episode_steps, *wrappers]}
