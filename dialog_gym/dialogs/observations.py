"""Encoders: how the tracker becomes a vector."""

from bisect import bisect_right
from collections.abc import Mapping

import numpy as np
from gymnasium import spaces

from dialog_gym.acts import DONTCARE, INTENTS, TICKET
from dialog_gym.dialogs.tracker import SLOT_FLAGS, BookingStatus, Tracker
from dialog_gym.domains.domain import Domain

# The native observation tells these apart: no row, one, 2 to 5, and more.
MATCH_STEPS = (1, 2, 6)
# These parts are not one entry for each slot, even in a domain where the sizes happen to agree.
SLOT_FREE_PARTS = ("user_intent", "agent_intent", "to_do", "booking", "matches", "turn")


class Encoder:
    """The part that all observations begin with: both sides' last acts and the filled slots.

    :param extra: The name and size of each further slice, in order. One of them is ``"turn"``.
        A slice that is named after one of the tracker's ``SLOT_FLAGS`` is filled in from it.
    :ivar slices: Where each named part of the vector lies
    :ivar turn_entries: The entries that depend on the turn count alone
    """

    #: The tracker that each dialog keeps for this encoder. A subclass may bring one of its own.
    tracker_class: type[Tracker] = Tracker

    def __init__(self, domain: Domain, max_turns: int, extra: Mapping[str, int]) -> None:
        self.domain = domain
        self.max_turns = max_turns
        width = len(domain.slots)
        act = {"intent": len(INTENTS), "informs": width, "requests": width}
        sizes = {f"{side}_{part}": act[part] for side in ("user", "agent") for part in act}
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, size in {**sizes, "filled": width, **extra}.items():
            self.slices[name] = slice(self.size, self.size + size)
            self.size += size
        self.turn_entries = self.slices["turn"]
        self.high = np.ones(self.size, np.float32)
        self._user_intents = self._entries("user_intent", INTENTS)
        self._agent_intents = self._entries("agent_intent", INTENTS)
        # Flags that lie side by side in both the tracker and the observation are copied at once.
        self._copies: list[tuple[slice, slice]] = []
        for row, flag in enumerate(SLOT_FLAGS):
            if target := self.slices.get(flag):
                source = slice(row * width, (row + 1) * width)
                if self._copies and [end.stop for end in self._copies[-1]] == [
                    target.start,
                    source.start,
                ]:
                    first_target, first_source = self._copies.pop()
                    target = slice(first_target.start, target.stop)
                    source = slice(first_source.start, source.stop)
                self._copies.append((target, source))

    def space(self) -> spaces.Box:
        return spaces.Box(np.zeros_like(self.high), self.high)

    def encode(self, tracker: Tracker) -> np.ndarray:
        """Return the observation for a dialog as it stands."""
        observation = np.array(self._flags(tracker), np.float32)
        self.write_turn(observation, tracker.turn)
        return observation

    def write_turn(self, observation: np.ndarray, turn: int) -> None:
        """Write a turn count into an observation whose ``turn_entries`` are zero."""
        raise NotImplementedError

    def _flags(self, tracker: Tracker) -> bytearray:
        """Return the observation's yes-or-no entries, with zeros for the others."""
        # A bytearray is several times quicker to write to than a NumPy array is.
        cells = bytearray(self.size)
        for target, source in self._copies:
            cells[target] = tracker.flags[source]
        if tracker.user_act is not None:
            cells[self._user_intents[tracker.user_act.intent]] = 1
        if tracker.agent_act is not None:
            cells[self._agent_intents[tracker.agent_act.intent]] = 1
        return cells

    def _entries(self, name: str, keys: tuple[str, ...]) -> dict[str, int]:
        return {key: self.slices[name].start + offset for offset, key in enumerate(keys)}


class NativeEncoder(Encoder):
    """Adds what the originals forget: requests, questions, the booking and the matches.

    :param more: The name and size of each slice that a subclass appends, and fills in itself
    """

    def __init__(self, domain: Domain, max_turns: int, more: Mapping[str, int] = {}) -> None:
        extra = dict.fromkeys(("asked", "pending", "unconfirmed"), len(domain.slots))
        extra |= {"to_do": 3, "booking": len(BookingStatus), "matches": len(MATCH_STEPS) + 1}
        super().__init__(domain, max_turns, {**extra, "turn": 1, **more})
        self._to_do, self._booking, self._matches, self._turn = (
            self.slices[name].start for name in ("to_do", "booking", "matches", "turn")
        )

    def _flags(self, tracker: Tracker) -> bytearray:
        cells = Encoder._flags(self, tracker)
        if tracker.next_question():
            cells[self._to_do] = 1
        if tracker.pending:
            cells[self._to_do + 1] = 1
        if tracker.unconfirmed:
            cells[self._to_do + 2] = 1
        cells[self._booking + tracker.booking_status] = 1
        cells[self._matches + bisect_right(MATCH_STEPS, tracker.rows.bit_count())] = 1
        return cells

    def write_turn(self, observation: np.ndarray, turn: int) -> None:
        observation[self._turn] = turn / (self.max_turns + 2)


class OriginalEncoder(Encoder):
    """The layout that TC-Bot and DDQ share. ``turn`` is one number, then a one-hot."""

    spare_turns: int

    def __init__(self, domain: Domain, max_turns: int) -> None:
        counts = len(domain.slots) + 1
        turn = 1 + max_turns + self.spare_turns
        super().__init__(domain, max_turns, {"turn": turn, "has_rows": counts, "rows": counts})

    def write_turn(self, observation: np.ndarray, turn: int) -> None:
        observation[self.turn_entries.start + 1 + turn] = 1


class DDQEncoder(OriginalEncoder):
    """DDQ's observation, which leaves the turn number and the row counts at zero."""

    spare_turns = 5


class TCBotEncoder(OriginalEncoder):
    """TC-Bot's observation."""

    spare_turns = 4

    def __init__(self, domain: Domain, max_turns: int) -> None:
        super().__init__(domain, max_turns)
        self.high[self.turn_entries.start] = (max_turns + 2) / 10
        self.high[self.slices["rows"]] = max(1, len(domain.database) / 100)
        self._has_rows = self._entries("has_rows", domain.slots)
        self._rows = self._entries("rows", domain.slots)

    def encode(self, tracker: Tracker) -> np.ndarray:
        observation = Encoder.encode(self, tracker)
        database = self.domain.database
        # Unlike the tracker's match, TC-Bot's counts don't skip the booking's details.
        own_rows = {}
        shared_rows = database.all_rows
        for slot, value in tracker.filled.items():
            if slot == TICKET or value == DONTCARE:
                own_rows[slot] = 0
            else:
                own_rows[slot] = rows = database.rows_with(slot, value)
                shared_rows &= rows
        if shared_rows:
            observation[self.slices["has_rows"]] = 1
            observation[self.slices["rows"]] = shared_rows.bit_count() / 100
        cells: memoryview[float] = observation.data  # type: ignore[assignment]
        for slot, rows in own_rows.items():
            cells[self._has_rows[slot]] = rows != 0
            cells[self._rows[slot]] = rows.bit_count() / 100
        return observation

    def write_turn(self, observation: np.ndarray, turn: int) -> None:
        OriginalEncoder.write_turn(self, observation, turn)
        observation[self.turn_entries.start] = turn / 10
