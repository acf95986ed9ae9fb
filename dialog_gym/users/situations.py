"""What a user model is told before each reply: the dialog so far, relative to the goal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, INTENTS, TICKET
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.progress import GOAL_FLAGS, Shortfalls
from dialog_gym.dialogs.tracker import SLOT_FLAGS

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
_FLAGS_OF_CODES = (np.arange(1 << N_SLOT_FLAGS)[:, None] >> np.arange(N_SLOT_FLAGS) & 1).astype(
    np.float32
)

# What a user may notice about a turn of the agent's. After these come one event for asking about
# each slot, and one for telling each slot.
EVENTS = (
    *INTENTS,
    *("booking", "any turn", "the same action again", "a turn that leaves a request waiting"),
    *("a question beside the goal", "a question already answered"),
    *("an answer that nobody asked for", "a needless question of either kind"),
)
_BOOKING_EVENT, _ANY_TURN, _REPEAT, _LEFT_WAITING, _BESIDE, _ANSWERED, _UNASKED, _NEEDLESS = range(
    len(INTENTS), len(EVENTS)
)
# How each event is counted.
COUNTS = ("so far", "since the booking", "in a row")


class Situations(NamedTuple):
    """A batch of B dialogs over S slots, each waiting for the user.

    :param slot_codes: (B, S) Each slot's flags, as the bits of one number. ``unpack_flags`` gives
        them in this order: just acted on, a constraint, a request, the ticket, unsaid, wrong,
        unanswered, no match, filled, asked, pending, just told and just asked by the user.
    :param moves: (B,) What the agent has just done, as an index into ``MOVES``
    :param last_intents: (B,) The user's previous intent
    :param shortfalls: (B, 4) The fields of ``Shortfalls``
    :param memory: (B, 3, len(EVENTS) + 2 S) The ``COUNTS`` of each event, this turn included
    """

    slot_codes: np.ndarray
    moves: np.ndarray
    last_intents: np.ndarray
    shortfalls: np.ndarray
    memory: np.ndarray


def unpack_flags(codes: np.ndarray) -> np.ndarray:
    """Return codes of any shape as 0/1 flags along a new last axis."""
    return _FLAGS_OF_CODES.take(codes, axis=0)


def _code_table() -> np.ndarray:
    """Return a slot's code for each combination of the tracker's flags and the goal's."""
    names = (*SLOT_FLAGS, *GOAL_FLAGS)
    has = {name: np.arange(1 << len(names)) >> bit & 1 for bit, name in enumerate(names)}
    bits = {
        ACTED_ON: has["agent_informs"] | has["agent_requests"],
        CONSTRAINT: has["constraint"],
        REQUEST: has["request"],
        UNSAID: has["missed"] & ~has["filled"],
        WRONG: has["missed"] & has["filled"],
        UNANSWERED: has["unanswered"],
        UNMATCHED: has["no_match"],
        FILLED: has["filled"],
        ASKED: has["asked"],
        PENDING: has["pending"],
        JUST_TOLD: has["user_informs"],
        JUST_ASKED: has["user_requests"],
    }
    return np.array(sum(bit * flag for bit, flag in bits.items()), np.int16)


_CODES = _code_table()
_PLACE_VALUES = 2 ** np.arange(len(SLOT_FLAGS) + len(GOAL_FLAGS), dtype=np.float32)


class Observer:
    """Follows some dialogs for a user model, and remembers what the agent has done in each.

    :param slots: The slots that the model knows
    """

    def __init__(self, dialogs: Sequence[Dialog], slots: Sequence[str]) -> None:
        self.dialogs, self.slots = dialogs, slots
        self._columns = np.array([dialogs[0].task.domain.slots.index(slot) for slot in slots])
        self._column_of = {slot: column for column, slot in enumerate(slots)}
        self._fixed_bits = np.int16(IS_TICKET) * (np.array(slots) == TICKET)
        self._memory = np.zeros((len(dialogs), len(COUNTS), len(EVENTS) + 2 * len(slots)), np.int16)

    def describe(self, rows: Sequence[int]) -> Situations:
        """Return the situations of some dialogs. Call it once before each of their replies."""
        flags, facts = bytearray(), bytearray()
        width = self._memory.shape[2]
        events = bytearray(len(rows) * width)
        for number, row in enumerate(rows):
            dialog = self.dialogs[row]
            tracker, progress = dialog.tracker, dialog.progress
            flags += tracker.flags
            flags += progress.flags
            move, last_intent = _MOVE["opening"], "greeting"
            if tracker.user_act is not None:
                last_intent = tracker.user_act.intent
                move, noticed = self._notice(row)
                for event in noticed:
                    events[number * width + event] = 1
            facts += bytes((move, _INTENT[last_intent], *progress.shortfalls))

        table = np.frombuffer(facts, np.uint8).reshape(len(rows), 2 + len(Shortfalls._fields))
        planes = np.frombuffer(flags, np.uint8).reshape(len(rows), len(_PLACE_VALUES), -1)
        combinations = (_PLACE_VALUES @ planes.take(self._columns, axis=2)).astype(np.intp)
        codes = _CODES.take(combinations) | self._fixed_bits
        now = np.frombuffer(events, np.uint8).reshape(len(rows), width)
        is_booking = now[:, _BOOKING_EVENT] > 0
        # A booking repeats every value, but is not about any one of them.
        codes[is_booking] &= ~ACTED_ON

        memory = self._memory[rows] + now[:, None]
        memory[is_booking | (memory[:, 0, _BOOKING_EVENT] == 0), 1] = 0
        memory[:, 2] *= now
        self._memory[rows] = memory
        return Situations(codes, table[:, 0], table[:, 1], table[:, 2:], memory)

    def _notice(self, row: int) -> tuple[int, list[int]]:
        """Return the agent's latest move in a dialog, and the events that it amounts to."""
        dialog = self.dialogs[row]
        tracker, turns = dialog.tracker, dialog.transcript.turns
        act = tracker.agent_act
        assert act is not None
        intent, subjects = act.intent, act.requests or act.informs
        events = [_ANY_TURN]
        if turns and turns[-1].agent == act:
            events.append(_REPEAT)
        if tracker.pending and intent not in ("inform", "multiple_choice"):
            events.append(_LEFT_WAITING)
        if BOOKING in subjects:
            return _MOVE["booking"], [*events, _BOOKING_EVENT]
        events.append(_INTENT[intent])
        goal = dialog.goal
        for slot in subjects:
            column = self._column_of.get(slot)
            if intent == "request":
                if slot not in goal.constraints and slot not in goal.requests:
                    events += _BESIDE, _NEEDLESS
                if slot in tracker.filled:
                    events += _ANSWERED, _NEEDLESS
                if column is not None:
                    events.append(len(EVENTS) + column)
            elif intent != "confirm_question":
                if slot not in goal.requests:
                    events.append(_UNASKED)
                if column is not None:
                    events.append(len(EVENTS) + len(self.slots) + column)
        return _MOVE[intent if subjects or intent not in _NEEDS_SLOT else "idle"], events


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
