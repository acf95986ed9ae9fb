"""The agent's side of the dialog state."""

from collections.abc import Mapping
from enum import IntEnum

from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, NOMATCH, TICKET, Act
from dialog_gym.domains.database import RowSet
from dialog_gym.domains.domain import Domain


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
    """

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
        self.agent_act = act
        self.turn += 1
        if act.intent == "request":
            self.asked.update(act.requests)
        elif act.intent == "multiple_choice":
            self.answered.update(act.requests)
        elif act.intent == "confirm_question":
            for slot in act.informs:
                self.unconfirmed.pop(slot, None)
        elif BOOKING in act.informs:
            self.booking = dict(act.informs)
            self.filled[BOOKING] = act.informs[BOOKING]
            found = act.informs[BOOKING] != NOMATCH
            self.booking_status = BookingStatus.ACCEPTED if found else BookingStatus.NO_MATCH
            self.promised_nothing |= not found
        else:
            for slot, value in act.informs.items():
                self._fill(slot, value)
                self.answered.add(slot)
                if slot == TICKET and value != NOMATCH:
                    self.promised_nothing = False

    def track_user(self, act: Act) -> None:
        self.user_act = act
        self.turn += 1
        for slot, value in act.informs.items():
            self._fill(slot, value)
            if value != DONTCARE:
                self.unconfirmed[slot] = None
        for slot in act.requests:
            if slot != TICKET and slot not in self.pending:
                self.pending[slot] = None
                # A user doesn't ask for what they have told us, so that value was misheard.
                if self.filled.pop(slot, None) is not None:
                    self.unconfirmed.pop(slot, None)
                    self._rows = None
        if act.intent == "deny" and self.agent_act and BOOKING in self.agent_act.informs:
            self.booking_status = min(self.booking_status, BookingStatus.DENIED)

    def _fill(self, slot: str, value: str) -> None:
        self.pending.pop(slot, None)
        self.unconfirmed.pop(slot, None)
        if self.filled.get(slot) != value:
            self.filled[slot] = value
            self._rows = None
