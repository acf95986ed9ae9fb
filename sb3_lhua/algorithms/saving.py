"""Saving a model whole, and going on from it."""

import json
import os
from collections import deque
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3.common.save_util import data_to_json, json_to_data
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.utils import get_system_info

from sb3_lhua.algorithms.assembly import Assembly
from sb3_lhua.buffers import MixedReplayBuffer
from sb3_lhua.policies import DialogPolicy
from sb3_lhua.saving.archive import (
    Location,
    file_to_read,
    file_to_write,
    read_archive,
    write_archive,
)
from sb3_lhua.saving.env_spec import spec_from_stored, spec_to_store
from sb3_lhua.state import get_state, set_state

# As in SB3, users may change these on the model itself.
LIVE_SETTINGS = (
    "learning_rate",
    "learning_starts",
    "batch_size",
    "tau",
    "gradient_steps",
    "target_update_interval",
    "max_grad_norm",
    "tensorboard_log",
    "verbose",
)
# These shape what is stored, so load() can't change them.
FIXED_SETTINGS = (
    "dueling",
    "user_network",
    "max_k",
    "use_masks",
    "gamma",
    "scale_rewards",
    "policy_kwargs",
)


def saved_description(path: Location) -> dict[str, Any]:
    """A saved model's ``algorithm``, ``env_spec`` and so on, without reading the rest of it."""
    description = json.loads(read_archive(path, "model", ".zip", ["model.json"])["model.json"])
    file = file_to_read(path, "model", ".zip")
    return description | {"env_spec": spec_from_stored(description["env_spec"], file)}


def _is_plain(value: Any) -> bool:
    """Whether a value is made of Python's literals alone, which load without running code."""
    if type(value) in (list, tuple, dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, str)


class Saveable(Assembly):
    """Adds ``save`` and ``load``."""

    #: The attributes, besides the networks and parts, that say how far training has come.
    saved_progress: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.predict_only = False
        self._included: set[str] = set()
        super().__init__(*args, **kwargs)

    def save(
        self,
        path: Location,
        exclude: Iterable[str] | None = None,
        include: Iterable[str] | None = None,
        *,
        predict_only: bool = False,
    ) -> None:
        """Save all that training needs to go on exactly. A failed save leaves the old file.

        :param exclude: Refused: use ``predict_only``
        :param include: Further attributes of your own to save, now and in every later save
        :param predict_only: Write a small file that can act but not learn
        """
        if exclude:
            raise ValueError("exclude is refused: pass predict_only=True for a small file")
        predict_only |= self.predict_only
        space: Any = self.observation_space
        description = {
            "algorithm": self._algorithm_name(),
            "predict_only": predict_only,
            "signature": self.signature,
            "env_spec": spec_to_store(self.env_spec, file_to_write(path, ".zip")),
            "user_slots": self.user_slots,
            "observation_high": space.high.tolist(),
        }
        self._included |= {*(include or ())} - {"replay_buffer"}
        extras = {name: getattr(self, name) for name in sorted(self._included)}
        settings = self._current_settings()
        plain = {name: value for name, value in settings.items() if _is_plain(value)}
        others = {name: value for name, value in settings.items() if name not in plain}
        entries: dict[str, Any] = {
            "model.json": json.dumps(description),
            "settings.pt": plain,  # JSON would turn tuples into lists
            "pickled_settings.json": data_to_json(others),
            "extras.json": data_to_json(extras),
            "progress.pt": get_state(self, self.saved_progress),
            "policy.pth": self.policy.state_dict(),
        }
        if not predict_only:
            entries["policy.optimizer.pth"] = self.policy.optimizer.state_dict()
            entries["replay_buffer.pt"] = self.replay_buffer.state_dict()
            entries["parts.pt"] = {name: part.state_dict() for name, part in self.parts.items()}
            entries["recent.pt"] = {
                "episodes": [
                    {"r": float(info["r"]), "l": int(info["l"])}
                    for info in self.ep_info_buffer or ()
                ],
                "successes": [bool(success) for success in self.ep_success_buffer or ()],
            }
        write_archive(path, "model", entries, ".zip")

    @classmethod
    def load(
        cls,
        path: Location,
        env: GymEnv | None = None,
        device: th.device | str = "cpu",
        custom_objects: dict[str, Any] | None = None,
        print_system_info: bool = False,
        force_reset: bool = True,
        **kwargs: Any,
    ) -> Self:
        """Load a model. It needs an env only to learn, which it does in a new dialog.

        :param custom_objects: Settings to use in place of the saved ones; other keys are SB3's
            fixes for its own files, and do nothing
        :param kwargs: Settings to change
        """
        if print_system_info:
            get_system_info()
        entries = read_archive(path, "model", ".zip")
        description = saved_description(path)
        if description["algorithm"] != cls._algorithm_name():
            name = description["algorithm"]
            raise ValueError(
                f"{path} was saved by {name}: use {name}.load, not {cls.__name__}.load"
            )
        replaced = custom_objects or {}
        settings = entries["settings.pt"] | json_to_data(entries["pickled_settings.json"], replaced)
        settings |= {name: replaced[name] for name in replaced.keys() & settings.keys()}
        for name in kwargs.keys() & FIXED_SETTINGS:
            if kwargs[name] != settings[name]:
                raise ValueError(f"{name} can't be changed on loading; it is {settings[name]!r}")

        policy = settings.pop("policy", DialogPolicy)
        model = cls(policy, None, device=device, _init_setup_model=False, **settings | kwargs)
        for name in ("predict_only", "signature", "env_spec", "user_slots"):
            setattr(model, name, description[name])
        high = np.array(description["observation_high"], np.float32)
        model.observation_space = gym.spaces.Box(np.zeros_like(high), high)
        model.action_space = gym.spaces.Discrete(len(model.signature["actions"]))
        model.n_envs = 1
        if env is not None:
            model.set_env(env)
        model._setup_model()
        model._restore(entries)
        extras = json_to_data(entries["extras.json"], replaced)
        vars(model).update(extras, _included=set(extras))
        if kwargs.get("k") is not None:
            model.k = kwargs["k"]
        if kwargs.get("seed", settings["seed"]) != settings["seed"]:
            model.set_random_seed(kwargs["seed"])
        return model

    def save_replay_buffer(self, path: Location) -> None:
        """Save the real and the simulated turns alone. ``save`` includes them already."""
        buffer = self.replay_buffer.state_dict()
        entries = {"signature.json": json.dumps(self._buffer_signature()), "buffer.pt": buffer}
        write_archive(path, "replay buffer", entries, ".pkl")

    def load_replay_buffer(self, path: Location, truncate_last_traj: bool = True) -> None:
        """Replace the buffer's turns. It holds whole dialogs only, so none needs truncating."""
        entries = read_archive(path, "replay buffer", ".pkl")
        saved = json.loads(entries["signature.json"])
        for name, own in self._buffer_signature().items():
            if saved[name] != own:
                raise ValueError(f"The buffer in {path} and the model differ in their {name}")
        self.replay_buffer.load_state_dict(entries["buffer.pt"])

    def _restore(self, entries: dict[str, Any]) -> None:
        set_state(self, entries["progress.pt"])
        self.policy.load_state_dict(entries["policy.pth"])
        if self.predict_only:
            self.parts.clear()
            return
        self.policy.optimizer.load_state_dict(entries["policy.optimizer.pth"])
        self.replay_buffer.load_state_dict(entries["replay_buffer.pt"])
        for name, state in entries["parts.pt"].items():
            if name != "coordinator" or self.settings.k is None:
                self.need_part(name).load_state_dict(state)
        self.ep_info_buffer = deque(entries["recent.pt"]["episodes"], self._stats_window_size)
        self.ep_success_buffer = deque(entries["recent.pt"]["successes"], self._stats_window_size)

    def _current_settings(self) -> dict[str, Any]:
        """The settings as they stand, without naming any class of ours."""
        settings = dict(self.settings) | {"policy": self.policy_class}
        settings |= {name: getattr(self, name) for name in LIVE_SETTINGS}
        for name, value in settings.items():
            if isinstance(value, os.PathLike):
                settings[name] = os.fspath(value)
        if settings["policy"] is DialogPolicy:
            del settings["policy"]
        if settings["replay_buffer_class"] is MixedReplayBuffer:
            settings["replay_buffer_class"] = None
        return settings

    def _buffer_signature(self) -> dict[str, Any]:
        return self.signature | {"use_masks": self.settings.use_masks, "gamma": self.gamma}

    @classmethod
    def _algorithm_name(cls) -> str:
        """A user's subclass saves under the name of the algorithm that it extends."""
        ours = (base for base in cls.__mro__ if base.__module__.startswith("sb3_lhua."))
        return next(ours).__name__
