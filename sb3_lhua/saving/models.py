"""Saving a model whole, and going on from it. ``DialogDQN`` has these functions as methods."""

import json
import os
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3 import DQN
from stable_baselines3.common.save_util import data_to_json, json_to_data
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.utils import get_system_info

from dialog_gym.common.importing import import_path
from dialog_gym.dialogs.task import check_same_signature
from sb3_lhua.q_learning.policy import DialogPolicy
from sb3_lhua.replay.buffers import MixedReplayBuffer
from sb3_lhua.saving import archive, format_1
from sb3_lhua.saving.archive import Location
from sb3_lhua.saving.env_spec import spec_from_stored, spec_to_store
from sb3_lhua.settings import FIXED

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

Model = TypeVar("Model", bound="DialogDQN")

DESCRIBED = ("predict_only", "signature", "env_spec", "user_slots")


def save(
    model: "DialogDQN",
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
    model.included |= {*(include or ())} - {"replay_buffer"}
    space: Any = model.observation_space
    description = {name: getattr(model, name) for name in DESCRIBED} | {
        "algorithm": _built_in(type(model)).__name__,
        "predict_only": predict_only or model.predict_only,
        "env_spec": spec_to_store(model.env_spec, archive.file_to_write(path, ".zip")),
        "observation_high": space.high.tolist(),
    }
    settings = _stored_settings(model)
    plain = {name: value for name, value in settings.items() if _is_plain(value)}
    entries: dict[str, Any] = {
        "model.json": json.dumps(description),
        "settings.pt": plain,  # JSON would turn tuples into lists
        "pickled_settings.json": data_to_json({k: settings[k] for k in settings if k not in plain}),
        "extras.json": data_to_json({name: getattr(model, name) for name in model.included}),
        "policy.pth": model.policy.state_dict(),
        "state.pt": model.state_dict(),
    }
    if description["predict_only"]:
        state = entries["state.pt"]
        entries["state.pt"] = {k: state[k] for k in state if not isinstance(state[k], dict | list)}
    else:
        entries["policy.optimizer.pth"] = model.policy.optimizer.state_dict()
        recent = model.ep_info_buffer or ()
        entries["recent.pt"] = {
            "episodes": [{"r": float(info["r"]), "l": int(info["l"])} for info in recent],
            "successes": list(map(bool, model.ep_success_buffer or ())),
        }
    archive.write_archive(path, "model", entries, ".zip")


def load(
    cls: type[Model],
    path: Location,
    env: GymEnv | None = None,
    device: th.device | str = "cpu",
    custom_objects: dict[str, Any] | None = None,
    print_system_info: bool = False,
    force_reset: bool = True,
    **kwargs: Any,
) -> Model:
    """Load a model. Keys of ``custom_objects`` that name no setting are SB3's, and do nothing."""
    if print_system_info:
        get_system_info()
    entries, description = archive.read_archive(path, "model", ".zip"), saved_description(path)
    if (name := description["algorithm"]) != _built_in(cls).__name__:
        raise ValueError(f"{path} was saved by {name}: use {name}.load, not {cls.__name__}.load")
    is_format_1 = "state.pt" not in entries
    replaced = custom_objects or {}
    unread = {name: value for name, value in replaced.items() if name not in FIXED}
    if cls is not _built_in(cls):
        unread["class"] = cls
    pickled = format_1.with_new_module_names(entries["pickled_settings.json"])
    saved = entries["settings.pt"] | json_to_data(pickled, unread)
    if is_format_1:
        saved = format_1.SETTINGS_THEN | saved
    cls, policy = saved.pop("class", cls), saved.pop("policy", DialogPolicy)
    args, arguments = saved.pop("arguments", ((), saved))
    changes = {name: replaced[name] for name in replaced.keys() & saved.keys()} | kwargs
    for name in changes.keys() & FIXED:
        if changes[name] != saved[name]:
            raise ValueError(f"{name} can't be changed on loading; it is {saved[name]!r}")

    # A subclass is called as it first was, since it may set some settings itself.
    arguments = {name: saved.get(name, value) for name, value in arguments.items()} | changes
    model = cls(policy, None, *args, device=device, _init_setup_model=False, **arguments)
    own_changes = {name: changes[name] for name in changes.keys() & cls.Settings.model_fields}
    model.adopt_settings(cls.check_settings(saved | own_changes))
    vars(model).update({name: description[name] for name in DESCRIBED}, n_envs=1)
    high = np.array(description["observation_high"], np.float32)
    model.observation_space = gym.spaces.Box(np.zeros_like(high), high)
    model.action_space = gym.spaces.Discrete(len(model.signature["actions"]))
    if env is not None:
        model.set_env(env)
    model._setup_model()
    _restore(model, format_1.upgraded(entries, model) if is_format_1 else entries)
    extras = json_to_data(format_1.with_new_module_names(entries["extras.json"]), replaced)
    vars(model).update(extras, included=set(extras))
    if changes.get("k") is not None:
        model.k = changes["k"]
    if model.seed != saved["seed"]:
        model.set_random_seed(model.seed)
    return model


def saved_description(path: Location) -> dict[str, Any]:
    """Return a saved model's ``algorithm``, ``env_spec`` and so on, without reading the rest."""
    entries = archive.read_archive(path, "model", ".zip", ["model.json"])
    description, file = (
        json.loads(entries["model.json"]),
        archive.file_to_read(path, "model", ".zip"),
    )
    return description | {"env_spec": spec_from_stored(description["env_spec"], file)}


def set_parameters(
    model: "DialogDQN", load_path_or_dict: Any, exact_match: bool = True, device: Any = "auto"
) -> None:
    """Take the policy's weights and optimiser from a dict, or from any algorithm's saved model."""
    parameters = load_path_or_dict
    if not isinstance(parameters, dict):
        entries = archive.read_archive(parameters, "model", ".zip")
        parameters = {name[:-4]: entries[name] for name in entries if name.endswith(".pth")}
        if "parts.pt" in entries:
            format_1.split_optimizer(parameters["policy.optimizer"], model.q_net)
    DQN.set_parameters(model, parameters, exact_match, device)
    model.weight_average.leads.clear()


def save_replay_buffer(model: "DialogDQN", path: Location) -> None:
    """Save the real and the simulated turns alone. ``save`` includes them already."""
    signature, buffer = json.dumps(_buffer_signature(model)), model.replay_buffer.state_dict()
    entries = {"signature.json": signature, "buffer.pt": buffer}
    archive.write_archive(path, "replay buffer", entries, ".pkl")


def load_replay_buffer(model: "DialogDQN", path: Location, truncate_last_traj: bool = True) -> None:
    """Replace the buffer's turns. It holds whole dialogs only, so none needs truncating."""
    entries = archive.read_archive(path, "replay buffer", ".pkl")
    saved = json.loads(entries["signature.json"])
    check_same_signature({"the model": _buffer_signature(model), f"the buffer in {path}": saved})
    model.replay_buffer.load_state_dict(format_1.upgraded_buffer(entries["buffer.pt"], model))


def _restore(model: "DialogDQN", entries: dict[str, Any]) -> None:
    model.load_state_dict(entries["state.pt"])
    model.policy.load_state_dict(entries["policy.pth"])
    if not model.predict_only:
        model.policy.optimizer.load_state_dict(entries["policy.optimizer.pth"])
        recent, window = entries["recent.pt"], model.settings.stats_window_size
        model.ep_info_buffer = deque(recent["episodes"], window)
        model.ep_success_buffer = deque(recent["successes"], window)


def _stored_settings(model: "DialogDQN") -> dict[str, Any]:
    """Return the settings, and the user's own classes and arguments. No class of ours is named."""
    settings = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in model.settings
    }
    if settings["replay_buffer_class"] is MixedReplayBuffer:
        settings["replay_buffer_class"] = None
    args, kwargs = model.arguments
    given = kwargs.keys() - {"policy", "env", "device", "_init_setup_model"}
    settings["arguments"] = (
        args,
        {name: None if name in settings else kwargs[name] for name in given},
    )
    classes = {"class": type(model), "policy": model.policy_class}
    return settings | {name: cls for name, cls in classes.items() if not _is_ours(cls)}


def _is_plain(value: Any) -> bool:
    """Return whether a value is made of Python's literals, which load without running code."""
    if type(value) in (list, tuple, dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, str)


def _buffer_signature(model: "DialogDQN") -> dict[str, Any]:
    return model.signature | {"use_masks": model.settings.use_masks, "gamma": model.gamma}


def _is_ours(cls: type) -> bool:
    return import_path(cls).startswith("sb3_lhua.")


def _built_in(cls: type) -> type:
    """Return the algorithm of ours that a class is or extends."""
    return next(filter(_is_ours, cls.__mro__))
