"""What a user model is told before each reply: the dialog so far, relative to the goal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, INTENTS, NOMATCH, TICKET
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.progress import Shortfalls, shortfalls, unanswered

N_SLOT_FLAGS = 13
(
    ACTED_ON,
    CONSTRAINT,
    REQUEST,
    IS_TICKET,
    UNSAID,
    WRONG,
    UNANSWERED,
    UNMATCHED,
    FILLED,
    ASKED,
    PENDING,
    JUST_TOLD,
    JUST_ASKED,
) = (1 << bit for bit in range(N_SLOT_FLAGS))

# What the agent has just done. An intent with nothing to act on is "idle".
MOVES = (*INTENTS, "booking", "idle", "opening")
_MOVE = {move: index for index, move in enumerate(MOVES)}
_INTENT = {intent: index for index, intent in enumerate(INTENTS)}
_NEEDS_SLOT = ("request", "inform", "confirm_question", "multiple_choice")
_SLOT_BITS = np.arange(N_SLOT_FLAGS, dtype=np.int16)


class Situations(NamedTuple):
    """A batch of B dialogs over S slots, each waiting for the user.

    :param slot_codes: (B, S) Each slot's flags, as the bits of one number
    :param moves: (B,) What the agent has just done, as an index into ``MOVES``
    :param last_intents: (B,) The user's previous intent
    :param shortfalls: (B, 4) The fields of ``Shortfalls``
    """

    slot_codes: np.ndarray
    moves: np.ndarray
    last_intents: np.ndarray
    shortfalls: np.ndarray


def unpack_flags(codes: np.ndarray) -> np.ndarray:
    """Codes of any shape as 0/1 flags along a new last axis."""
    return (codes[..., None] >> _SLOT_BITS & 1).astype(np.float32)


def describe(dialogs: Sequence[Dialog], slots: Sequence[str]) -> Situations:
    """The situation of each dialog, over the given slots."""
    blank = dict.fromkeys(slots, 0)
    width = len(blank)
    table = np.array([_describe_one(dialog, blank) for dialog in dialogs], np.int16)
    table = table.reshape(len(dialogs), width + 2 + len(Shortfalls._fields))
    return Situations(table[:, :width], table[:, width], table[:, width + 1], table[:, width + 2 :])


def _describe_one(dialog: Dialog, blank: dict[str, int]) -> list[int]:
    goal, tracker = dialog.goal, dialog.tracker
    filled, agent, user = tracker.filled, tracker.agent_act, tracker.user_act
    codes = dict.fromkeys(dialog.task.domain.slots, 0)
    codes[TICKET] = IS_TICKET
    for slot, value in filled.items():
        codes[slot] |= FILLED | UNMATCHED if value == NOMATCH else FILLED
    for slot in goal.constraints:
        codes[slot] |= CONSTRAINT
    for slot in goal.missed_by(filled):
        codes[slot] |= WRONG if slot in filled else UNSAID
    for slot in goal.requests:
        codes[slot] |= REQUEST
    for slot in unanswered(goal, tracker):
        codes[slot] |= UNANSWERED
    for slot in tracker.asked:
        codes[slot] |= ASKED
    for slot in tracker.pending:
        codes[slot] |= PENDING

    move, last_intent = "opening", "greeting"
    if agent is not None and user is not None:
        last_intent = user.intent
        for slot in user.informs:
            codes[slot] |= JUST_TOLD
        for slot in user.requests:
            codes[slot] |= JUST_ASKED
        subjects = agent.requests or agent.informs
        if BOOKING in subjects:
            move = "booking"
        else:
            move = agent.intent if subjects or agent.intent not in _NEEDS_SLOT else "idle"
            for slot in subjects:
                codes[slot] |= ACTED_ON
    return [
        *map(codes.__getitem__, blank),
        _MOVE[move],
        _INTENT[last_intent],
        *shortfalls(goal, tracker),
    ]


def expected_values(dialog: Dialog, slot: str) -> tuple[str, ...]:
    """The values that would make sense for a user with this goal to give for a slot."""
    goal, tracker = dialog.goal, dialog.tracker
    if slot in goal.constraints:
        return (goal.constraints[slot],)
    agent = tracker.agent_act
    if agent is not None and agent.options and slot in agent.requests:
        return agent.options
    if slot in goal.requests and slot in tracker.answered:
        return (tracker.filled.get(slot, DONTCARE),)
    return (DONTCARE,)
