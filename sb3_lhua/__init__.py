"""LHUA and its baselines, as Stable-Baselines3 algorithms."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import dialog_gym  # noqa: F401  (registers the ids)

if TYPE_CHECKING:
    from sb3_lhua.algorithms import D3Q, DDQ, LHU, LHUA, SHER, DialogDQN
    from sb3_lhua.buffers import MixedReplayBuffer
    from sb3_lhua.callbacks import CoordinatorCallback, EpochCallback, HindsightCallback
    from sb3_lhua.settings import PAPER, Settings

# Names load on first use, so that `lhua --help` doesn't wait for torch.
_HOMES = {
    "algorithms": ("D3Q", "DDQ", "LHU", "LHUA", "SHER", "DialogDQN"),
    "buffers": ("MixedReplayBuffer",),
    "callbacks": ("CoordinatorCallback", "EpochCallback", "HindsightCallback"),
    "settings": ("PAPER", "Settings"),
}

__all__ = [
    "D3Q",
    "DDQ",
    "LHU",
    "LHUA",
    "PAPER",
    "SHER",
    "CoordinatorCallback",
    "DialogDQN",
    "EpochCallback",
    "HindsightCallback",
    "MixedReplayBuffer",
    "Settings",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
