"""How a model remembers the environment that it was trained on."""

import os
from pathlib import Path
from typing import Any

from stable_baselines3.common.vec_env import VecEnv

from dialog_gym.domains import DOMAIN_NAMES


def env_spec_of(env: VecEnv) -> dict[str, Any] | None:
    """The id and arguments that make the env again, if they are plain data."""
    spec = env.get_attr("spec", 0)[0]
    if spec is None:
        return None
    kwargs = {name: value for name, value in spec.kwargs.items() if name != "render_mode"}
    for name in kwargs.keys() & {"domain", "data_dir"}:
        value = kwargs[name]
        if isinstance(value, str | os.PathLike) and value not in DOMAIN_NAMES:
            kwargs[name] = str(Path(value).expanduser().resolve())
    if all(isinstance(value, str | int | float | None) for value in kwargs.values()):
        return {"id": spec.id, "kwargs": kwargs}
    return None


def spec_to_store(spec: dict[str, Any] | None, model_file: Path | None) -> dict[str, Any] | None:
    """Return the spec as a model's file holds it. A stream has no ``model_file``."""
    return spec


def spec_from_stored(spec: dict[str, Any] | None, model_file: Path | None) -> dict[str, Any] | None:
    """Undo ``spec_to_store`` for a model that is now at ``model_file``."""
    return spec
