"""How a model records the environment that it was trained on, and how that is made again."""

import hashlib
import inspect
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import gymnasium as gym
import numpy as np

from dialog_gym import DialogEnv, Domain
from dialog_gym.common.importing import import_path, search_current_folder
from dialog_gym.common.spelling import unknown_name
from sb3_lhua.saving.locating import anchored, names_a_file, relative_paths, relocated

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

#: An environment's ``id`` and ``kwargs``. It may also have ``table``, the fingerprint of a user's
#: own table, and ``unrecorded``, the names of the arguments that were objects.
EnvSpec = dict[str, Any]

_fingerprints: WeakKeyDictionary[Domain, str] = WeakKeyDictionary()


class TableChangedWarning(UserWarning):
    """A domain's table is not the one that a model was last trained on."""


def default_id(kwargs: Mapping[str, Any]) -> str:
    """Return the environment to use when only its arguments are given."""
    return "DialogDomain-v0" if "domain" in kwargs else "MovieBooking-v0"


def make_env(env_id: str, kwargs: Mapping[str, Any]) -> gym.Env:
    """Call ``gym.make`` with names that a person typed. Every mistake is a ``ValueError``.

    :param env_id: A registered id, or ``"module:Id-v0"`` for one that the module registers
    """
    search_current_folder()
    try:
        env = gym.make(env_id, disable_env_checker=True, **kwargs)
    except gym.error.NameNotFound as error:
        advice = "" if ":" in env_id else f" For an id of your own, write my_module:{env_id}."
        raise ValueError(f"Can't make {env_id}: {error}{advice}") from error
    except (gym.error.Error, ModuleNotFoundError) as error:
        raise ValueError(f"Can't make {env_id}: {error}") from error
    except TypeError as error:
        known = inspect.signature(DialogEnv).parameters
        for name in kwargs.keys() - known.keys():
            raise unknown_name("environment argument", name, known) from error
        raise ValueError(f"Can't make {env_id}: {error}") from error
    if not isinstance(env.unwrapped, DialogEnv):
        raise ValueError(f"{env_id} is not a dialog environment")
    if ":" in env_id and env.unwrapped.spec:
        # Gymnasium drops the module from the id, and another process will need it.
        env.unwrapped.spec.id = env_id
    return env


def registered_kwargs(env_id: str) -> dict[str, Any]:
    """Return the arguments that an id is registered with."""
    registration = gym.registry.get(env_id.rpartition(":")[2])
    return registration.kwargs if registration else {}


def env_spec_of(env: "VecEnv") -> EnvSpec | None:
    """Return what makes the environment again, or ``None`` if ``gym.make`` didn't make it."""
    made_by = env.get_attr("spec", 0)[0]
    if made_by is None:
        return None
    given = {name: _plain(value) for name, value in made_by.kwargs.items() if name != "render_mode"}
    kwargs = {name: value for name, value in given.items() if _is_plain(value)}
    spec: EnvSpec = {"id": made_by.id, "kwargs": anchored(kwargs, Path.cwd())}
    # An id that names its module gets its registered objects from that module again.
    supplied = registered_kwargs(made_by.id) if ":" in made_by.id else {}
    if unrecorded := sorted(given.keys() - kwargs.keys() - supplied.keys()):
        spec["unrecorded"] = unrecorded
    if names_a_file("domain", kwargs.get("domain")):
        spec["table"] = table_fingerprint(env.get_attr("task", 0)[0].domain)
    return spec


def spec_to_store(spec: EnvSpec | None, model_file: Path | None) -> EnvSpec | None:
    """Return the spec as a model's file holds it. A stream has no ``model_file``."""
    if spec is None or model_file is None:
        return spec
    return spec | {"relative_paths": relative_paths(spec["kwargs"], model_file)}


def spec_from_stored(spec: EnvSpec | None, model_file: Path | None) -> EnvSpec | None:
    """Undo ``spec_to_store`` for a model that is now at ``model_file``."""
    if spec is None:
        return None
    spec = dict(spec)
    relative = spec.pop("relative_paths", {})
    if model_file is not None:
        spec["kwargs"] = relocated(spec["kwargs"], relative, model_file)
    return spec


def remake_env(
    spec: EnvSpec | None, model_file: Path, env_id: str | None = None, /, **env_kwargs: Any
) -> gym.Env:
    """Make the environment that a model records, and warn if its table has changed since.

    :param env_id: Another environment, which gets none of the recorded arguments
    :param env_kwargs: Arguments that replace the recorded ones
    """
    if env_id or (spec is None and "domain" in env_kwargs):
        return make_env(env_id or default_id(env_kwargs), env_kwargs)
    if spec is None:
        raise ValueError(f"{model_file} doesn't record its environment: give --env or --domain")
    for name in spec.get("unrecorded", ()):
        if name not in env_kwargs:
            raise ValueError(
                f"{model_file} doesn't record its environment's {name}, which was an object: "
                f"give {_how_to_give(name)}, or another environment with --env"
            )
    kwargs = spec["kwargs"] | env_kwargs
    for name, value in spec["kwargs"].items():
        if kwargs[name] == value and names_a_file(name, value) and not Path(value).exists():
            raise FileNotFoundError(
                f"{model_file} was trained with the {name} {value}, which can't be found. "
                f"Say where it is now with {_how_to_give(name)}."
            )
    env = make_env(spec["id"], kwargs)
    if "table" in spec and spec["table"] != table_fingerprint(env.get_wrapper_attr("task").domain):
        message = (
            f"The table of {kwargs['domain']} has changed since {model_file} was trained. "
            "The model will use the table as it is now."
        )
        warnings.warn(message, TableChangedWarning, stacklevel=3)
    return env


def table_fingerprint(domain: Domain) -> str:
    """Return a short hash of a domain's rows. It doesn't depend on how their file is saved."""
    if domain not in _fingerprints:
        rows = json.dumps(list(domain.database.rows), sort_keys=True, default=str)
        _fingerprints[domain] = hashlib.sha256(rows.encode()).hexdigest()[:16]
    return _fingerprints[domain]


def _how_to_give(argument: str) -> str:
    flag = "--domain PATH" if argument == "domain" else f"-e {argument}=..."
    return f"{flag} ({argument}=... in Python)"


def _plain(value: Any) -> Any:
    """Return a path, a NumPy number or a class that can be imported as JSON can hold it."""
    if isinstance(value, os.PathLike):
        return str(Path(value).expanduser().absolute())
    if isinstance(value, np.generic):
        return value.item()
    is_definition = inspect.isclass(value) or inspect.isfunction(value)
    if is_definition and value.__module__ != "__main__" and "<" not in value.__qualname__:
        return import_path(value)
    return value


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float | None)
