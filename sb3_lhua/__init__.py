"""LHUA and its baselines, as Stable-Baselines3 algorithms."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import dialog_gym  # registers the ids

if TYPE_CHECKING:
    # ruff: noqa: F401
    from sb3_lhua.algorithms import D3Q, DDQ, LHU, LHUA, SHER, THER, DialogDQN, SwitchDDQ
    from sb3_lhua.assistant import Assistant
    from sb3_lhua.callbacks import EpochCallback
    from sb3_lhua.planning.coordinator import CoordinatorCallback
    from sb3_lhua.planning.hindsight import HindsightCallback
    from sb3_lhua.planning.planner import Planner
    from sb3_lhua.q_learning.layout import Layout
    from sb3_lhua.replay.buffers import MixedReplayBuffer
    from sb3_lhua.replay.episodes import Episode
    from sb3_lhua.settings import PAPER, Settings

# Names load on first use, so that `lhua --help` doesn't wait for torch.
_MODULES = {
    **dict.fromkeys(("LHUA", "LHU", "SHER", "THER"), "algorithms"),
    **dict.fromkeys(("DialogDQN", "DDQ", "D3Q", "SwitchDDQ"), "algorithms"),
    "Assistant": "assistant",
    "EpochCallback": "callbacks",
    "CoordinatorCallback": "planning.coordinator",
    "HindsightCallback": "planning.hindsight",
    "Planner": "planning.planner",
    "Layout": "q_learning.layout",
    "MixedReplayBuffer": "replay.buffers",
    "Episode": "replay.episodes",
    **dict.fromkeys(("PAPER", "Settings"), "settings"),
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
