"""How the learner's parts describe themselves for saving: as plain data and arrays."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np


class Stateful:
    """A part whose whole state is the attributes named in ``saved``."""

    saved: ClassVar[tuple[str, ...]]

    def state_dict(self) -> dict[str, Any]:
        return get_state(self, self.saved)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_state(self, state)


def get_state(owner: object, names: Iterable[str]) -> dict[str, Any]:
    """The named attributes, with generators, networks and parts replaced by their states."""
    state = {}
    for name in names:
        value = getattr(owner, name)
        if isinstance(value, np.random.Generator):
            value = value.bit_generator.state
        elif hasattr(value, "state_dict"):
            value = value.state_dict()
        state[name] = value
    return state


def set_state(owner: object, state: dict[str, Any]) -> None:
    """Undo ``get_state``, on an owner that has been built with the same settings."""
    for name, value in state.items():
        current = getattr(owner, name)
        if isinstance(current, np.random.Generator):
            current.bit_generator.state = value
        elif hasattr(current, "load_state_dict"):
            current.load_state_dict(value)
        else:
            setattr(owner, name, value)
