"""The Q-network's prior: which actions can't move a dialog on, judged from the observation."""

import numpy as np
import torch as th
from torch import nn

from dialog_gym.acts import BOOKING, INTENTS, TICKET
from dialog_gym.dialogs.tracker import BookingStatus
from sb3_lhua.q_learning.layout import Layout

SPENT_TURNS = ("greeting", "closing", "welcome", "deny", "not_sure")


class Uselessness(nn.Module):
    """Gives 1 for each action that looks useless, and 0 for the others. It has nothing to learn.

    Each action's rule is a sum of the observation's entries, clamped to 0..1. An entry that the
    observation lacks counts as 0, and an action of your own is never useless.
    """

    weights: th.Tensor
    biases: th.Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        rules = np.array([_rule(layout, *action) for action in layout.actions], np.float32)
        self.register_buffer("weights", th.tensor(rules[:, :-1].T.copy()), persistent=False)
        self.register_buffer("biases", th.tensor(rules[:, -1]), persistent=False)

    def forward(self, observations: th.Tensor) -> th.Tensor:
        return self.biases.addmm(observations, self.weights).clamp(0, 1)

    def of(self, observations: np.ndarray) -> np.ndarray:
        """Return the same for an array."""
        return (observations @ self.weights.cpu().numpy() + self.biases.cpu().numpy()).clip(0, 1)


def _rule(layout: Layout, intent: str, slot: str) -> np.ndarray:
    """Return an action's weight for each entry of the observation, and last its bias."""

    def entry(part: str, offset: int | slice = slice(None)) -> np.ndarray:
        weights = np.zeros(layout.size + 1)
        if part in layout.slices:
            weights[layout.slices[part]][offset] = 1
        return weights

    def flag(part: str, slot: str) -> np.ndarray:
        return entry(part, layout.slots.index(slot))

    always = np.append(np.zeros(layout.size), 1)
    # The original observations show a request only in the turn that makes it.
    waiting = "pending" if "pending" in layout.slices else "user_requests"
    nothing_waits = always - entry(waiting) + flag(waiting, TICKET)
    booked_again = flag("agent_informs", BOOKING) - entry("user_informs")
    if slot == BOOKING:
        return booked_again
    if slot == TICKET:
        return always - entry("booking", BookingStatus.NO_MATCH)
    if slot in layout.slots and intent == "inform":
        return always - flag(waiting, slot)
    if slot in layout.slots and intent == "request":
        # Asking again is how a misheard value gets mended.
        in_doubt = entry("booking", BookingStatus.DENIED) + entry("matches", 0)
        return flag("filled", slot) - in_doubt + 3 * flag(waiting, slot)
    prompted = entry("agent_intent", INTENTS.index("confirm_answer"))
    rules = dict.fromkeys(SPENT_TURNS, always) | {
        "request": (always - entry("to_do", 0)) * ("to_do" in layout.slices),
        "inform": booked_again + nothing_waits - always,
        "multiple_choice": nothing_waits,
        "confirm_question": always - entry("unconfirmed"),
        "confirm_answer": prompted - entry("user_informs"),
        "thanks": always - flag("filled", BOOKING),
    }
    return 0 * always if slot else rules.get(intent, 0 * always)
