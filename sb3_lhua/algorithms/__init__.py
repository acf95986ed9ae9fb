"""LHUA and its baselines. They share one training loop, in ``loop.py``."""

from typing import Any

from stable_baselines3.common.type_aliases import GymEnv

from sb3_lhua.algorithms.loop import DialogDQN
from sb3_lhua.algorithms.saving import saved_description
from sb3_lhua.algorithms.variants import D3Q, DDQ, LHU, LHUA, SHER
from sb3_lhua.saving.archive import Location

ALGORITHMS: dict[str, type[DialogDQN]] = {
    algorithm.__name__: algorithm for algorithm in (DialogDQN, DDQ, D3Q, SHER, LHU, LHUA)
}

__all__ = [
    "ALGORITHMS",
    "D3Q",
    "DDQ",
    "LHU",
    "LHUA",
    "SHER",
    "DialogDQN",
    "load_model",
    "saved_description",
]


def load_model(path: Location, env: GymEnv | None = None, **kwargs: Any) -> DialogDQN:
    """Load a model with whichever of the six algorithms saved it."""
    return ALGORITHMS[saved_description(path)["algorithm"]].load(path, env, **kwargs)
