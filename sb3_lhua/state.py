"""How a model's components turn their state into plain data and arrays, for saving."""

from typing import Any, ClassVar

import numpy as np


class Stateful:
    """An object whose whole state is the attributes named in ``saved``.

    An attribute may hold plain data, arrays, a NumPy generator, or anything with a ``state_dict``,
    such as a network, an optimiser or another ``Stateful``. A subclass lists only what it adds.
    """

    saved: ClassVar[tuple[str, ...]] = ()

    def state_dict(self) -> dict[str, Any]:
        """Return the state of each attribute that this class or a parent lists in ``saved``."""
        names = [name for cls in type(self).__mro__ for name in vars(cls).get("saved", ())]
        return {name: _state_of(getattr(self, name)) for name in names}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Undo ``state_dict``, on an object that has been built with the same settings."""
        for name, value in state.items():
            setattr(self, name, _restored(getattr(self, name), value))


def _holds_components(value: Any) -> bool:
    return isinstance(value, list) and any(hasattr(item, "state_dict") for item in value)


def _state_of(value: Any) -> Any:
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if _holds_components(value):
        return [_state_of(item) for item in value]
    return value.state_dict() if hasattr(value, "state_dict") else value


def _restored(current: Any, state: Any) -> Any:
    if isinstance(current, np.random.Generator):
        current.bit_generator.state = state
    elif _holds_components(current):
        current[:] = [_restored(*pair) for pair in zip(current, state, strict=True)]
    elif hasattr(current, "load_state_dict"):
        current.load_state_dict(state)
    else:
        return state
    return current
