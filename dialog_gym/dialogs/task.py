"""The rules of a dialog, without any user."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.actions import Actions
from dialog_gym.dialogs.observations import Encoder
from dialog_gym.domains.domain import Domain
from dialog_gym.goals import Goal


@dataclass(frozen=True)
class Task:
    """All that a learner may know of an environment: everything but how its user behaves.

    :param goals: The goals that dialogs are drawn from
    :param max_turns: L, the most utterances of both sides together
    """

    domain: Domain
    actions: Actions
    encoder: Encoder
    goals: tuple[Goal, ...]
    max_turns: int

    def draw_goal(self, rng: np.random.Generator) -> Goal:
        return pick(self.goals, rng)

    def reward(self, success: bool | None) -> float:
        """The reward of a step after which the dialog has succeeded, failed or goes on."""
        if success is None:
            return -1.0
        return 2.0 * self.max_turns if success else -1.0 * self.max_turns

    def signature(self) -> dict[str, Any]:
        """Plain data that two tasks share exactly when a policy means the same on both."""
        return {
            "slots": list(self.domain.slots),
            "order of asking": list(self.domain.ask),
            "actions": list(self.actions.names),
            "max_turns": self.max_turns,
            "observation": {name: [at.start, at.stop] for name, at in self.encoder.slices.items()},
        }


def check_same_signature(signatures: Mapping[str, Mapping[str, Any]]) -> None:
    """Raise a ``ValueError`` that names the first part in which two signatures differ.

    :param signatures: Two signatures, each under a few words for its owner, such as "the env"
    """
    (first, expected), (second, found) = signatures.items()
    for part in expected:
        if expected[part] != found[part]:
            raise ValueError(
                f"{first.capitalize()} and {second} differ in their {part}: "
                f"{first} has {expected[part]}, and {second} has {found[part]}"
            )
