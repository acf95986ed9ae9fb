"""Upgrading the models and buffers of format 1 as they are read."""

import base64
import json
import pickletools
from typing import TYPE_CHECKING, Any

import numpy as np
from torch import nn

from dialog_gym.users.situations import COUNTS, EVENTS

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

# Settings that were added later, with the values under which a model behaves as it did.
SETTINGS_THEN: dict[str, Any] = {
    "q_network": "mlp",
    "coordinator": "paper",
    "useless_penalty": 0.0,
    "progress_weight": 0.0,
    "stitch_simulated": True,
    "averaged_steps": 0,
    "steps_per_sync": None,
    "temperature": 0.0,
    "rehearsal_dialogs": 0,
    "simulated_buffer_size": None,
}
ATTRIBUTES = {
    "entropy": "run_seed",
    "user": "user_trainer",
    "_untrained_dialogs": "untrained_dialogs",
    "_untrained_steps": "untrained_steps",
    "_steps_since_sync": "steps_since_sync",
    "_least_progress_remaining": "least_progress_remaining",
}
MODULES = {
    "sb3_lhua.policies": "sb3_lhua.q_learning.policy",
    "sb3_lhua.buffers": "sb3_lhua.replay.buffers",
    "sb3_lhua.episodes": "sb3_lhua.replay.episodes",
    "dialog_gym.transcript": "dialog_gym.dialogs.transcript",
}


def upgraded(entries: dict[str, Any], model: "DialogDQN") -> dict[str, Any]:
    """Return a model's entries in today's format.

    :param model: A model built from the file's settings, whose networks give the weights' shapes
    """
    old = entries["progress.pt"] | entries.get("parts.pt", {})
    state = {ATTRIBUTES.get(name, name): value for name, value in old.items()}
    running_rate = state.pop("q_learner")
    if not model.predict_only:
        state["replay_buffer"] = upgraded_buffer(entries["replay_buffer.pt"], model) | running_rate
        split_optimizer(entries["policy.optimizer.pth"], model.q_net)
    networks = {"user_trainer": "model", "coordinator": "network", "discriminator": "layers"}
    for name in networks.keys() & state.keys():
        split_optimizer(state[name]["optimizer"], getattr(getattr(model, name), networks[name]))
    if turns := state.get("user_trainer", {}).get("examples", {}).get("rows"):
        # The user networks of format 1 have no memory, so none is lost.
        events = len(EVENTS) + 2 * len(model.user_slots)
        turns["memory"] = np.zeros((len(turns["form"]), len(COUNTS), events), np.int16)
    for pool in ("heads", "tails") if "hindsight" in state else ():
        for cut in state["hindsight"][pool]["cuts"]:
            cut["masks"] = _widened(cut["masks"], model)
    return entries | {"state.pt": state}


def upgraded_buffer(state: dict[str, Any], model: "DialogDQN") -> dict[str, Any]:
    """Return a replay buffer's state in today's format, whichever it has."""
    for rows in (state["real"]["rows"], state["simulated"]["rows"]):
        if "setbacks" in rows:
            rows["potential_changes"] = -rows.pop("setbacks")
            rows["progress"] = np.zeros_like(rows["rewards"])
            rows["next_masks"] = _widened(rows["next_masks"], model)
    return state


def split_optimizer(state: dict[str, Any], network: nn.Module) -> None:
    """Turn an optimiser's state for one flat vector into a state for each weight."""
    weights = list(network.parameters())
    state["param_groups"][0]["params"] = list(range(len(weights)))
    trained = {index: weight for index, weight in enumerate(weights) if weight.requires_grad}
    sizes = [weight.numel() for weight in trained.values()]
    for name, value in state["state"].pop(0, {}).items():
        parts = value.split(sizes) if value.ndim else [value] * len(sizes)
        for (index, weight), part in zip(trained.items(), parts, strict=True):
            shaped = part.view_as(weight) if value.ndim else part
            state["state"].setdefault(index, {})[name] = shaped.clone()


def with_new_module_names(pickled: str) -> str:
    """Mend SB3's JSON of pickles, in which a user's class may name a module that has moved."""
    items = json.loads(pickled)
    for item in items.values():
        if isinstance(item, dict) and ":serialized:" in item:
            data, mended = base64.b64decode(item[":serialized:"]), b""
            operations = list(pickletools.genops(data))
            ends = [start for *_, start in operations[1:]] + [len(data)]
            for (code, argument, start), end in zip(operations, ends, strict=True):
                if isinstance(argument, str) and argument in MODULES:
                    mended += f"V{MODULES[argument]}\n".encode()
                elif code.name != "FRAME":  # Frames are optional, and state the old lengths.
                    mended += data[start:end]
            item[":serialized:"] = base64.b64encode(mended).decode()
    return json.dumps(items)


def _widened(masks: np.ndarray, model: "DialogDQN") -> np.ndarray:
    """Masks were stored only under ``use_masks``. Where there are none, every action is allowed."""
    return masks if masks.shape[1] else np.ones((len(masks), len(model.layout.actions)), bool)
