"""What a user wants from a dialog."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dialog_gym.acts import TICKET


@dataclass(frozen=True, init=False)
class Goal:
    """A user's goal.

    :param constraints: The values that the booking must have
    :param requests: The slots whose values the user wants to hear. Every user wants the
        ``ticket`` too, so it is never listed.
    """

    constraints: dict[str, str]
    requests: tuple[str, ...]

    def __init__(self, constraints: Mapping[str, str], requests: Iterable[str] = ()) -> None:
        if not isinstance(constraints, Mapping) or not constraints:
            raise ValueError(f"A goal needs a mapping of constraints, not {constraints!r}")
        if isinstance(requests, str):
            raise ValueError(f"A goal's requests are a list of slots: write [{requests!r}]")
        wanted = tuple(slot for slot in dict.fromkeys(requests) if slot != TICKET)
        for slot, value in constraints.items():
            if not isinstance(value, str):
                raise ValueError(f"The goal's value for {slot!r} must be text, not {value!r}")
            if slot in wanted:
                raise ValueError(f"The goal has {slot!r} both as a constraint and as a request")
        object.__setattr__(self, "constraints", dict(constraints))
        object.__setattr__(self, "requests", wanted)

    def __hash__(self) -> int:
        return hash((frozenset(self.constraints.items()), self.requests))

    def __str__(self) -> str:
        wants = ", ".join(f"{slot}={value}" for slot, value in self.constraints.items())
        return f"{wants}; asks for {', '.join(self.requests)}" if self.requests else wants

    @property
    def size(self) -> int:
        """How many constraints and requests the goal has."""
        return len(self.constraints) + len(self.requests)

    def as_dict(self) -> dict[str, Any]:
        """Return the goal as plain data, from which ``Goal(**data)`` makes it again."""
        return {"constraints": dict(self.constraints), "requests": list(self.requests)}

    def missed_by(self, values: Mapping[str, str]) -> list[str]:
        """The constraints that ``values`` lacks or gets wrong, ignoring case."""
        return [
            slot
            for slot, wanted in self.constraints.items()
            if (value := values.get(slot)) != wanted
            and (value is None or value.lower() != wanted.lower())
        ]


def split_goals(goals: Sequence[Goal], split: str) -> tuple[Goal, ...]:
    """``"test"`` is every goal whose index is 1 modulo 5, and ``"train"`` is the others."""
    if split not in ("all", "train", "test"):
        raise ValueError(f"goals must be 'all', 'train', 'test' or a list of Goal, not {split!r}")
    return tuple(
        goal
        for index, goal in enumerate(goals)
        if split == "all" or (index % 5 == 1) == (split == "test")
    )
