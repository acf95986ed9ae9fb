"""Making environments from names, and packing them up for another machine."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import gymnasium as gym
import numpy as np

from dialog_gym import DialogEnv, Domain, Goal
from dialog_gym.common.spelling import unknown_name
from dialog_gym.dialogs.task import Task
from dialog_gym.domains import DOMAIN_NAMES

PATH_ARGUMENTS = ("domain", "data_dir", "warm_start_log")


def default_id(kwargs: Mapping[str, Any]) -> str:
    return "DialogDomain-v0" if "domain" in kwargs else "MovieBooking-v0"


def anchored(data: Any, folder: Path, key: str = "") -> Any:
    """Nested arguments, with the input files that they name taken as relative to ``folder``."""
    if isinstance(data, dict):
        return {name: anchored(item, folder, name) for name, item in data.items()}
    if isinstance(data, list):
        return [anchored(item, folder, key) for item in data]
    is_built_in = key == "domain" and data in DOMAIN_NAMES
    if key in PATH_ARGUMENTS and isinstance(data, str) and not is_built_in:
        return str((folder / Path(data).expanduser()).resolve())
    return data


def make_env(env_id: str, kwargs: Mapping[str, Any]) -> gym.Env:
    """``gym.make`` for names that a person typed: every mistake is a ``ValueError``."""
    try:
        env = gym.make(env_id, disable_env_checker=True, **kwargs)
    except (gym.error.Error, ModuleNotFoundError) as error:
        raise ValueError(f"Can't make {env_id}: {error}") from error
    except TypeError as error:
        known = inspect.signature(DialogEnv).parameters
        for name in kwargs.keys() - known.keys():
            raise unknown_name("environment argument", name, known) from error
        raise ValueError(f"Can't make {env_id}: {error}") from error
    if not isinstance(env.unwrapped, DialogEnv):
        raise ValueError(f"{env_id} is not a dialog environment")
    return env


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
