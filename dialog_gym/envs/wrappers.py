"""Wrappers that put another user in the environment's place."""

from typing import Any

import gymnasium as gym
import numpy as np

from dialog_gym.envs.env import DialogEnv
from dialog_gym.users.base import User
from dialog_gym.users.learned import ModelUser, UserModel


class ReplaceUser(gym.Wrapper[np.ndarray, int, np.ndarray, int]):
    """A wrapper that holds each dialog with ``user`` in place of the env's own user.

    The env itself is not changed: if it is reset without the wrapper, its own user speaks.
    """

    def __init__(self, env: gym.Env, user: User) -> None:
        if not isinstance(env.unwrapped, DialogEnv):
            raise TypeError(f"{type(self).__name__} needs a dialog_gym environment, not {env}")
        super().__init__(env)
        self.user = user

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        return self.env.reset(seed=seed, options={"user": self.user, **(options or {})})


class LearnedUser(ReplaceUser, gym.utils.RecordConstructorArgs):
    """Puts a learned model in the user's place, so that any algorithm can train on it.

    The model has learned the user together with any noise, so the env's own noise is not added.

    :param model: For example ``LHUA(...).user_model``. It is used live, not copied.
    """

    def __init__(self, env: gym.Env, model: UserModel) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, model=model, _disable_deepcopy=True)
        if not isinstance(model, UserModel):
            raise TypeError(f"LearnedUser needs a user model, as `lhua.user_model`, not {model!r}")
        super().__init__(env, ModelUser(model))
        domain = env.get_wrapper_attr("task").domain
        if unknown := [slot for slot in model.slots if slot not in domain.slots]:
            raise ValueError(f"The user model has slots that {domain.name} lacks: {unknown}")
