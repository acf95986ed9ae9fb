"""Loading a saved model together with the environment that it was trained on."""

import copy
import os
from typing import Any

import gymnasium as gym

from sb3_lhua.algorithms import DialogDQN, load_model, saved_description
from sb3_lhua.saving.env_spec import remake_env
from sb3_lhua.saving.locating import find_model


def load_with_env(
    path: str | os.PathLike[str], env_id: str | None = None, **env_kwargs: Any
) -> tuple[DialogDQN, gym.Env]:
    """Load a model, and make its environment again.

    The model gets a copy of the environment, so the one returned is free for the caller to use.

    :param path: A model's file, or a folder of ``lhua train``
    :param env_id: Another environment, in place of the model's
    :param env_kwargs: Arguments that replace those that the model was trained with
    """
    file = find_model(path)
    env = remake_env(saved_description(file)["env_spec"], file, env_id, **env_kwargs)
    return load_model(file, copy.deepcopy(env)), env
