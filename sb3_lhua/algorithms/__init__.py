"""LHUA and its baselines. ``base.py`` has what they share, and ``lhua.py`` the paper's method."""

from typing import Any

from stable_baselines3.common.type_aliases import GymEnv

from sb3_lhua.algorithms.base import DialogDQN
from sb3_lhua.algorithms.d3q import D3Q
from sb3_lhua.algorithms.ddq import DDQ
from sb3_lhua.algorithms.lhu import LHU
from sb3_lhua.algorithms.lhua import LHUA
from sb3_lhua.algorithms.sher import SHER
from sb3_lhua.algorithms.switch_ddq import SwitchDDQ
from sb3_lhua.algorithms.ther import THER
from sb3_lhua.saving.archive import Location
from sb3_lhua.saving.models import saved_description as saved_description

ALGORITHMS: dict[str, type[DialogDQN]] = {
    algorithm.__name__: algorithm
    for algorithm in (DialogDQN, DDQ, D3Q, SwitchDDQ, SHER, THER, LHU, LHUA)
}


def load_model(path: Location, env: GymEnv | None = None, **kwargs: Any) -> DialogDQN:
    """Load a model with whichever algorithm saved it, a subclass of your own included."""
    return ALGORITHMS[saved_description(path)["algorithm"]].load(path, env, **kwargs)
