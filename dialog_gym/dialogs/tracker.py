"""The agent's side of the dialog state."""

from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, NOMATCH, TICKET, Act
from dialog_gym.domains.database import RowSet
from dialog_gym.domains.domain import Domain

# What the tracker knows of each slot, as yes or no. The first four describe the latest two acts.
SLOT_FLAGS = (
    *("user_informs", "user_requests", "agent_informs", "agent_requests"),
    *("filled", "asked", "pending", "unconfirmed", "answered", "no_match"),
)


@lru_cache(maxsize=64)
def flag_positions(slots: tuple[str, ...]) -> dict[str, dict[str, int]]:
    """Return where each flag of each slot lies in ``Tracker.flags``."""
    return {
        flag: {slot: row * len(slots) + column for column, slot in enumerate(slots)}
        for row, flag in enumerate(SLOT_FLAGS)
    }


class BookingStatus(IntEnum):
    """How the latest booking went, as far as the agent can tell."""

    NONE = 0
    NO_MATCH = 1
    DENIED = 2
    ACCEPTED = 3


def matching_rows(domain: Domain, values: Mapping[str, str]) -> RowSet:
    """The rows that have these values, but for "don't care" and the slots that select none."""
    database, unmatched = domain.database, domain.unmatched
    rows = database.all_rows
    for slot, value in values.items():
        if value != DONTCARE and slot not in unmatched:
            rows &= database.rows_with(slot, value)
            if not rows:
                break
    return rows


class Tracker:
    """What has been said so far. It never sees the user's goal.

    :ivar filled: The latest value of each slot that either side informed
    :ivar asked: The slots that the agent has asked for
    :ivar answered: The slots that the agent has told or offered values for
    :ivar pending: The user's unanswered requests, oldest first, without ``ticket``
    :ivar unconfirmed: The user's values that haven't been read back, latest last
    :ivar booking: The latest booking, or nothing
    :ivar promised_nothing: Whether a booking found no row and no ticket has been found since
    :ivar turn: The number of utterances so far
    :ivar flags: The dialog by slot, as a table of 0 and 1 with a row for each of ``SLOT_FLAGS``.
        It is kept up to date as acts arrive, and the encoders and the user model copy from it.
    :ivar revision: A count that rises whenever a value or the booking changes
    """

    #: Whether the tracker uses an act's ``hypotheses``. The env's noise gives them only if so.
    reads_scores = False

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.filled: dict[str, str] = {}
        self.asked: set[str] = set()
        self.answered: set[str] = set()
        self.pending: dict[str, None] = {}
        self.unconfirmed: dict[str, None] = {}
        self.booking: dict[str, str] = {}
        self.booking_status = BookingStatus.NONE
        self.promised_nothing = False
        self.user_act: Act | None = None
        self.agent_act: Act | None = None
        self.turn = 0
        self.flags = bytearray(len(SLOT_FLAGS) * len(domain.slots))
        self.revision = 0
        self._at = flag_positions(domain.slots)
        self._rows: RowSet | None = domain.database.all_rows
        # A slot never opens again, so the search for the next question goes on where it stopped.
        self._later_questions = iter(domain.ask)
        self._question = next(self._later_questions, None)
        size = 2 * len(domain.slots)
        self._user_flags, self._agent_flags = slice(0, size), slice(size, 2 * size)
        self._no_act = bytearray(size)

    @property
    def rows(self) -> RowSet:
        """The rows that match ``filled``."""
        if self._rows is None:
            self._rows = matching_rows(self.domain, self.filled)
        return self._rows

    def options(self, slot: str) -> tuple[str, ...]:
        """The commonest values of a slot among the matching rows."""
        rows = self.rows
        return self.domain.database.commonest(slot, rows) if rows else ()

    def lookup(self, slot: str) -> str:
        """The value that the agent would give for a slot."""
        if slot in (TICKET, BOOKING):
            return AVAILABLE if self.rows else NOMATCH
        options = self.options(slot)
        return options[0] if options else NOMATCH

    def is_open(self, slot: str) -> bool:
        """Whether neither side has brought the slot up."""
        return slot not in self.filled and slot not in self.asked and slot not in self.pending

    def next_question(self) -> str | None:
        """The first open slot, in the domain's order of asking."""
        while self._question is not None and not self.is_open(self._question):
            self._question = next(self._later_questions, None)
        return self._question

    def track_agent(self, act: Act) -> None:
        """Take in the agent's act."""
        self.agent_act = act
        self.turn += 1
        flags, at = self.flags, self._at
        intent, informs, requests = act.intent, act.informs, act.requests
        flags[self._agent_flags] = self._no_act
        for slot in informs:
            flags[at["agent_informs"][slot]] = 1
        for slot in requests:
            flags[at["agent_requests"][slot]] = 1
        if intent == "request":
            for slot in requests:
                self.asked.add(slot)
                flags[at["asked"][slot]] = 1
        elif intent == "multiple_choice":
            for slot in requests:
                self._mark_answered(slot)
        elif intent == "confirm_question":
            for slot in informs:
                self._mark_confirmed(slot)
        elif BOOKING in informs:
            self.booking = dict(informs)
            self.filled[BOOKING] = informs[BOOKING]
            found = informs[BOOKING] != NOMATCH
            flags[at["filled"][BOOKING]], flags[at["no_match"][BOOKING]] = 1, not found
            self.booking_status = BookingStatus.ACCEPTED if found else BookingStatus.NO_MATCH
            self.promised_nothing |= not found
            self.revision += 1
        else:
            for slot, value in informs.items():
                self._fill(slot, value)
                self._mark_answered(slot)
                if slot == TICKET and value != NOMATCH:
                    self.promised_nothing = False

    def track_user(self, act: Act) -> None:
        """Take in the user's act."""
        self.user_act = act
        self.turn += 1
        flags, at = self.flags, self._at
        flags[self._user_flags] = self._no_act
        for slot, value in act.informs.items():
            flags[at["user_informs"][slot]] = 1
            self._fill(slot, value)
            if value != DONTCARE:
                self._mark_unconfirmed(slot)
        for slot in act.requests:
            flags[at["user_requests"][slot]] = 1
            if slot != TICKET and slot not in self.pending:
                # A user doesn't ask for what they have told us, so any such value was misheard.
                self._mark_pending(slot)
        if act.intent == "deny" and self.agent_act and BOOKING in self.agent_act.informs:
            self.booking_status = min(self.booking_status, BookingStatus.DENIED)

    def _mark_pending(self, slot: str) -> None:
        """Note that the user waits for a slot's value, and drop any value that it has."""
        flags, at = self.flags, self._at
        self.pending[slot] = None
        flags[at["pending"][slot]] = 1
        if self.filled.pop(slot, None) is not None:
            flags[at["filled"][slot]] = flags[at["no_match"][slot]] = 0
            self._mark_confirmed(slot)
            self._rows = None
            self.revision += 1

    def _mark_answered(self, slot: str) -> None:
        self.answered.add(slot)
        self.flags[self._at["answered"][slot]] = 1
        self.revision += 1

    def _mark_unconfirmed(self, slot: str) -> None:
        self.unconfirmed[slot] = None
        self.flags[self._at["unconfirmed"][slot]] = 1

    def _mark_confirmed(self, slot: str) -> None:
        if slot in self.unconfirmed:
            del self.unconfirmed[slot]
            self.flags[self._at["unconfirmed"][slot]] = 0

    def _fill(self, slot: str, value: str) -> None:
        flags, at = self.flags, self._at
        if slot in self.pending:
            del self.pending[slot]
            flags[at["pending"][slot]] = 0
        if slot in self.unconfirmed:
            self._mark_confirmed(slot)
        if (previous := self.filled.get(slot)) != value:
            self.filled[slot] = value
            flags[at["filled"][slot]], flags[at["no_match"][slot]] = 1, value == NOMATCH
            self.revision += 1
            if slot in self.domain.unmatched:
                return
            # A first value can only narrow the rows down, so they need not be found afresh.
            if previous not in (None, DONTCARE):
                self._rows = None
            elif self._rows and value != DONTCARE:
                self._rows &= self.domain.database.rows_with(slot, value)
