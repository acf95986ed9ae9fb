"""What a Q-network can know of its inputs and outputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dialog_gym.dialogs.observations import SLOT_FREE_PARTS


class Layout:
    """Where each slot lies in the observation, and which slot each action is about.

    For a batch of B observations, ``observations[:, layout.slot_entries]`` is (B, slots, parts).

    :param signature: A task's ``signature()``
    :ivar slots: The domain's slots
    :ivar slices: Where each named part of the observation lies
    :ivar size: The length of the observation
    :ivar slot_parts: The names of the parts that have one entry for each slot
    :ivar slot_entries: (slots, parts) Where each slot's entry in each of those parts lies
    :ivar actions: Each action's intent, and its slot or ``""``
    """

    def __init__(self, signature: Mapping[str, Any]) -> None:
        self.signature = signature
        self.slots: list[str] = signature["slots"]
        self.slices = {name: slice(*ends) for name, ends in signature["observation"].items()}
        self.size = max(part.stop for part in self.slices.values())
        self.slot_parts = [
            name
            for name, part in self.slices.items()
            if part.stop - part.start == len(self.slots) and name not in SLOT_FREE_PARTS
        ]
        starts = [self.slices[name].start for name in self.slot_parts]
        self.slot_entries = np.arange(len(self.slots))[:, None] + starts
        self.actions: list[tuple[str, str]] = [
            name.removesuffix(")").partition("(")[::2] for name in signature["actions"]
        ]
