"""Making environments from names, and packing them up for another machine."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from typing import Any, Self

import gymnasium as gym
import numpy as np

from dialog_gym import Domain, Goal
from dialog_gym.dialogs.task import Task
from sb3_lhua.saving.env_spec import default_id, make_env
from sb3_lhua.saving.locating import anchored

__all__ = ["anchored", "default_id", "make_env"]


def task_of(env: gym.Env) -> Task:
    return env.get_wrapper_attr("task")


def check_same_task(env: gym.Env, eval_env: gym.Env) -> None:
    """Refuse an evaluation env on which the trained policy would mean something else."""
    trained, tested = task_of(env).signature(), task_of(eval_env).signature()
    if differing := [part for part in trained if trained[part] != tested[part]]:
        raise ValueError(f"Evaluation's env differs from training's in {' and '.join(differing)}")


@dataclass(frozen=True)
class PackedEnv:
    """An environment's id and arguments, with its domain loaded, so that it needs no file."""

    id: str
    kwargs: dict[str, Any]

    @classmethod
    def pack(cls, env_id: str, kwargs: Mapping[str, Any]) -> Self:
        env = make_env(env_id, kwargs)
        packed = {name: value for name, value in kwargs.items() if name != "data_dir"}
        if env.spec is not None and "domain" in env.spec.kwargs:
            packed["domain"] = task_of(env).domain
        return cls(env_id, packed)

    def make(self) -> gym.Env:
        return make_env(self.id, self.kwargs)

    @cached_property
    def description(self) -> dict[str, Any]:
        """Plain data, in which the domain is known by its content and not by its path."""
        return {"id": self.id, "kwargs": plain(self.kwargs)}


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(plain(data), sort_keys=True).encode()).hexdigest()[:16]


def plain(data: Any) -> Any:
    """``data`` as it would come back from a JSON file."""
    return json.loads(json.dumps(data, default=_stand_in))


def _stand_in(value: Any) -> Any:
    if isinstance(value, Domain):
        parts = ("slots", "ask", "answer", "basic", "lead", "details", "values", "goals", "phrases")
        return "sha256:" + digest([value.database.rows, *(getattr(value, p) for p in parts)])
    if isinstance(value, Goal):
        return [list(value.constraints.items()), value.requests]
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    raise ValueError(f"A run's settings must be plain data that can be recorded, not {value!r}")
