"""A saved model, with the environment that it was trained on."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym

if TYPE_CHECKING:
    from sb3_lhua.algorithms import DialogDQN


def load_with_env(
    path: Path, env_id: str | None = None, **env_kwargs: Any
) -> "tuple[DialogDQN, gym.Env]":
    """Load a model file, or the model in a folder of ``lhua train``, and remake its env.

    The model is checked against the env, but the env returned is the caller's own.

    :param env_id: Another environment, in place of the model's
    :param env_kwargs: Arguments that replace those that the model was trained with
    """
    from sb3_lhua.algorithms import load_model, saved_description
    from sb3_lhua.experiments.envs import default_id, make_env
    from sb3_lhua.experiments.storage import MODEL_FILE

    file = path / MODEL_FILE if path.is_dir() else path
    spec = None if env_id else saved_description(file)["env_spec"]
    if spec is None:
        if not env_id and "domain" not in env_kwargs:
            raise ValueError(f"{file} doesn't record its environment: give --env or --domain")
        spec = {"id": env_id or default_id(env_kwargs), "kwargs": {}}
    env = make_env(spec["id"], spec["kwargs"] | env_kwargs)
    return load_model(file, copy.deepcopy(env)), env
