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

    An action is useless if any of its reasons holds. A reason is a sum of the observation's
    entries, and holds if it is 1 or more. So ``a - b`` reads "a and not b", and ``a + b - always``
    reads "a and b". An entry that the observation lacks counts as 0, and an action of your own is
    never useless.
    """

    weights: th.Tensor
    biases: th.Tensor
    applies_to: th.Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        by_action = [np.array(_reasons(layout, *action), np.float32) for action in layout.actions]
        reasons, places = np.unique(np.vstack(by_action), axis=0, return_inverse=True)
        applies_to = np.zeros((len(reasons), len(by_action)), np.float32)
        applies_to[places, np.repeat(range(len(by_action)), list(map(len, by_action)))] = 1
        arrays = {"weights": reasons[:, :-1].T, "biases": reasons[:, -1], "applies_to": applies_to}
        for name, array in arrays.items():
            self.register_buffer(name, th.tensor(array.copy()), persistent=False)

    def forward(self, observations: th.Tensor) -> th.Tensor:
        holds = self.biases.addmm(observations, self.weights).relu()
        return (holds @ self.applies_to).clamp(max=1)

    def of(self, observations: np.ndarray) -> np.ndarray:
        """Return the same for a batch of observations in an array."""
        return self(th.as_tensor(observations, device=self.weights.device)).cpu().numpy()


def _reasons(layout: Layout, intent: str, slot: str) -> list[np.ndarray]:
    """Return an action's reasons, each as a weight for every entry and then a bias."""

    def entry(part: str, offset: int | slice = slice(None)) -> np.ndarray:
        weights = np.zeros(layout.size + 1)
        if part in layout.slices:
            weights[layout.slices[part]][offset] = 1
        return weights

    def flag(part: str, slot: str) -> np.ndarray:
        return entry(part, layout.slots.index(slot))

    def agent_said(intent: str) -> np.ndarray:
        return entry("agent_intent", INTENTS.index(intent))

    def user_said(intent: str) -> np.ndarray:
        return entry("user_intent", INTENTS.index(intent))

    always = np.append(np.zeros(layout.size), 1)
    # The original observations show a request only in the turn that makes it.
    waiting = "pending" if "pending" in layout.slices else "user_requests"
    nothing_waits = always - entry(waiting) + flag(waiting, TICKET)
    no_row, denied = entry("matches", 0), entry("booking", BookingStatus.DENIED)
    # While no row matches, only a corrected value can help.
    read_back_first = no_row + entry("to_do", 2) - always
    just_booked = flag("agent_informs", BOOKING)
    new_values = entry("user_informs") + agent_said("inform") - just_booked
    same_booking = just_booked + denied - 2 * new_values
    new_booking_due = new_values - (len(layout.slots) + 1) * (always - denied)

    if slot == BOOKING:
        return [same_booking, read_back_first]
    if slot == TICKET:
        return [always - entry("booking", BookingStatus.NO_MATCH), no_row]
    if slot in layout.slots and intent == "inform":
        return [always - flag(waiting, slot), read_back_first]
    if slot in layout.slots and intent == "request":
        is_filled = flag("filled", slot)
        just_raised = flag("agent_requests", slot) + flag("agent_informs", slot)
        settlements = agent_said("inform"), user_said("confirm_answer"), flag("user_informs", slot)
        return [
            flag(waiting, slot),
            read_back_first - is_filled,
            # Asking again leaves no trace in the observation, so a policy would do it for ever.
            # It is of use only for a value in doubt whose read-back has just gone unanswered.
            is_filled - no_row - denied,
            is_filled - just_raised,
            *(is_filled + settled - always for settled in settlements),
        ]
    reasons = {intent: [always] for intent in SPENT_TURNS} | {
        "request": [(always - entry("to_do", 0)) * ("to_do" in layout.slices), read_back_first],
        "inform": [same_booking - 2 * (always - nothing_waits), read_back_first],
        "multiple_choice": [nothing_waits, no_row],
        "confirm_question": [always - entry("unconfirmed")],
        "confirm_answer": [agent_said("confirm_answer") - entry("user_informs"), read_back_first],
        "thanks": [always - flag("filled", BOOKING), new_booking_due],
    }
    return [0 * always] if slot else reasons.get(intent, [0 * always])
