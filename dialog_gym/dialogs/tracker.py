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
        self._rows: RowSet | None = None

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
        for slot in self.domain.ask:
            if self.is_open(slot):
                return slot
        return None

    def track_agent(self, act: Act) -> None:
        """Take in the agent's act."""
        self._flag_act(self.agent_act, act, "agent_informs", "agent_requests")
        self.agent_act = act
        flags, at = self.flags, self._at
        if act.intent == "request":
            for slot in act.requests:
                self.asked.add(slot)
                flags[at["asked"][slot]] = 1
        elif act.intent == "multiple_choice":
            for slot in act.requests:
                self._mark_answered(slot)
        elif act.intent == "confirm_question":
            for slot in act.informs:
                self._mark_confirmed(slot)
        elif BOOKING in act.informs:
            self.booking = dict(act.informs)
            self.filled[BOOKING] = act.informs[BOOKING]
            found = act.informs[BOOKING] != NOMATCH
            flags[at["filled"][BOOKING]], flags[at["no_match"][BOOKING]] = 1, not found
            self.booking_status = BookingStatus.ACCEPTED if found else BookingStatus.NO_MATCH
            self.promised_nothing |= not found
            self.revision += 1
        else:
            for slot, value in act.informs.items():
                self._fill(slot, value)
                self._mark_answered(slot)
                if slot == TICKET and value != NOMATCH:
                    self.promised_nothing = False

    def track_user(self, act: Act) -> None:
        """Take in the user's act."""
        self._flag_act(self.user_act, act, "user_informs", "user_requests")
        self.user_act = act
        flags, at = self.flags, self._at
        for slot, value in act.informs.items():
            self._fill(slot, value)
            if value != DONTCARE:
                self._mark_unconfirmed(slot)
        for slot in act.requests:
            if slot != TICKET and slot not in self.pending:
                self.pending[slot] = None
                flags[at["pending"][slot]] = 1
                # A user doesn't ask for what they have told us, so that value was misheard.
                if self.filled.pop(slot, None) is not None:
                    flags[at["filled"][slot]] = flags[at["no_match"][slot]] = 0
                    self._mark_confirmed(slot)
                    self._rows = None
                    self.revision += 1
        if act.intent == "deny" and self.agent_act and BOOKING in self.agent_act.informs:
            self.booking_status = min(self.booking_status, BookingStatus.DENIED)

    def _flag_act(self, previous: Act | None, act: Act, informs: str, requests: str) -> None:
        """Count a turn, and move one side's flags from its previous act to its new one."""
        self.turn += 1
        flags, informed, requested = self.flags, self._at[informs], self._at[requests]
        if previous is not None:
            for slot in previous.informs:
                flags[informed[slot]] = 0
            for slot in previous.requests:
                flags[requested[slot]] = 0
        for slot in act.informs:
            flags[informed[slot]] = 1
        for slot in act.requests:
            flags[requested[slot]] = 1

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
        self._mark_confirmed(slot)
        if self.filled.get(slot) != value:
            self.filled[slot] = value
            flags[at["filled"][slot]], flags[at["no_match"][slot]] = 1, value == NOMATCH
            self._rows = None
            self.revision += 1
