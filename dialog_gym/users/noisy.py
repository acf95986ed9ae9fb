"""A noisy channel between a user and the tracker."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.acts import INTENTS, Act, Reply
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.users.base import User, check_chances

ERROR_KINDS = ("value", "slot", "drop")


def pick_other(options: Sequence[str], current: str, rng: np.random.Generator) -> str:
    """Return a uniform choice among the options other than ``current``, if there is another."""
    if not options:
        return current
    position = int(rng.random() * len(options))
    if len(options) > 1 and options[position].lower() == current.lower():
        position -= 1 + int(rng.random() * (len(options) - 1))
    return options[position]


class NoisyUser:
    """A channel that garbles what another user says. That user remembers what it really said.

    :param user: The user whose acts pass through the channel
    :param slot_error_rate: The chance that each informed slot is misheard
    :param slot_error_mode: Whether the ``"value"`` is replaced, the ``"slot"`` is replaced,
        the slot is lost (``"drop"``), or any of the three (``"mixed"``)
    :param intent_error_rate: The chance that the intent is replaced
    """

    def __init__(
        self,
        user: User,
        slot_error_rate: float = 0.0,
        slot_error_mode: str = "value",
        intent_error_rate: float = 0.0,
    ) -> None:
        check_chances(slot_error_rate=slot_error_rate, intent_error_rate=intent_error_rate)
        if slot_error_mode not in (modes := (*ERROR_KINDS, "mixed")):
            raise ValueError(f"slot_error_mode must be one of {modes}, not {slot_error_mode!r}")
        self.user = user
        self.slot_error_rate = slot_error_rate
        self.intent_error_rate = intent_error_rate
        self.error_kinds = ERROR_KINDS if slot_error_mode == "mixed" else (slot_error_mode,)

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        self.domain, self.rng = dialog.task.domain, rng
        return self._garble(self.user.open(dialog, rng))

    def reply(self, act: Act) -> Reply:
        reply = self.user.reply(act)
        return self._garble(reply) if isinstance(reply, Act) else reply

    def _garble(self, act: Act) -> Act:
        rng = self.rng
        informs = {}
        is_garbled = False
        for slot, value in act.informs.items():
            if rng.random() < self.slot_error_rate:
                is_garbled = True
                kind = pick(self.error_kinds, rng)
                if kind == "drop":
                    continue
                if kind == "value":
                    value = pick_other(self.domain.values[slot], value, rng)
                else:
                    slot = pick_other(self.domain.ask, slot, rng)
            informs[slot] = value
        if rng.random() < self.intent_error_rate:
            return Act(pick_other(INTENTS, act.intent, rng), informs, act.requests)
        # Most acts arrive whole, and passing them on is quicker than making a copy.
        return Act(act.intent, informs, act.requests) if is_garbled else act
