"""What a person's words mean. This is all that a parser has to produce."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from dialog_gym.acts import DONTCARE, TICKET, Act
from dialog_gym.domains.domain import Domain


class Relation(Enum):
    """How a wish bears on its slot."""

    ONE_OF = auto()  #: One of the wish's values. With no values, it is something the table lacks.
    NONE_OF = auto()  #: None of the wish's values.
    ANY = auto()  #: Whichever value meets the other wishes.
    LEAST = auto()  #: The lowest value on offer, as in "cheapest".
    MOST = auto()  #: The highest value on offer, as in "latest".
    LESS = auto()  #: A lower value than the one last spoken of, as in "cheaper".
    MORE = auto()  #: A higher value than the one last spoken of, as in "a later one".
    OTHER = auto()  #: Not the value last spoken of, as in "another day".
    UNSURE = auto()  #: The slot came up, but what is wanted of it has to be asked.


class Wish(NamedTuple):
    """What a person wants of one slot.

    :param values: Values as the domain spells them. For "under 100", these are all the prices
        below 100.
    :param words: The person's own words for the wish
    :param likeliest: The values that are best to take if there is a choice. For a value that
        the table lacks, these are the nearest that it has.
    """

    slot: str
    relation: Relation = Relation.ONE_OF
    values: Sequence[str] = ()
    words: str = ""
    likeliest: Sequence[str] = ()


class Signal(Enum):
    """What words do besides stating wishes and asking questions."""

    YES = auto()  #: They agree clearly, with no reservation.
    NO = auto()  #: They object.
    GO_ON = auto()  #: They have nothing to add, as in "that's all" or "just book it".
    NEW_BOOKING = auto()  #: They ask in so many words for a booking to be made.
    OTHERS = auto()  #: They ask for alternatives.
    NEVER_MIND = auto()  #: They wave something aside, as in "it doesn't matter".
    WAIT = auto()  #: They hesitate.
    WITHDRAW = auto()  #: They no longer want a booking, or say goodbye.
    RESTART = auto()  #: They want to begin again.
    OLD_BOOKING = auto()  #: They are about a booking that was made earlier.
    SEVERAL = auto()  #: They ask for several bookings at once.
    QUESTION = auto()  #: They ask something, whether or not the table can answer it.
    HELP = auto()  #: They ask what can be booked.


class Meaning(NamedTuple):
    """Everything that was understood of one utterance, and what was not.

    :param requests: The slots that are asked for, with ``ticket`` if a booking is
    :param unclear: Words that look like a wish, but that fit no slot
    :param unchecked: Words of wishes that were understood, but that the table can't speak of,
        as when it has no slot for the number of people
    :param intent: The intent of the nearest dialog act, or ``None`` if no act is near
    """

    wishes: Sequence[Wish] = ()
    requests: tuple[str, ...] = ()
    signals: frozenset[Signal] = frozenset()
    unclear: Sequence[str] = ()
    unchecked: Sequence[str] = ()
    intent: str | None = None

    @classmethod
    def of(cls, parsed: "Meaning | Act | None") -> "Meaning":
        """Return whatever a parser gave as a meaning."""
        if not isinstance(parsed, Act):
            return parsed or cls()
        wishes = [
            Wish(slot, Relation.ANY)
            if value == DONTCARE
            else Wish(slot, values=[value], words=value)
            for slot, value in parsed.informs.items()
        ]
        signals = {SIGNAL_OF_INTENT[parsed.intent]} if parsed.intent in SIGNAL_OF_INTENT else set()
        if TICKET in parsed.requests:
            signals.add(Signal.NEW_BOOKING)
        return cls(wishes, parsed.requests, frozenset(signals), intent=parsed.intent)

    def act(self) -> Act | None:
        """Return the nearest dialog act. It leaves out wishes that come to no single value."""
        informs = stated_values(self.wishes)
        return Act(self.intent, informs, self.requests) if self.intent else None


SIGNAL_OF_INTENT = {
    "confirm_answer": Signal.YES,
    "deny": Signal.NO,
    "thanks": Signal.GO_ON,
    "not_sure": Signal.WAIT,
    "closing": Signal.WITHDRAW,
}


class Parser(Protocol):
    """A function that reads a person's words, such as ``dialog_gym.text.parser.read``."""

    def __call__(self, text: str, domain: Domain, heard: Act | None, /) -> Meaning | Act | None:
        """Return what a text means, or ``None`` if nothing of it is understood.

        A simple parser can return an ``Act``, which has no room for the wider wishes.

        :param heard: The agent's act that the text answers, or ``None`` at the opening
        """


def stated_values(wishes: Sequence[Wish]) -> dict[str, str]:
    """Return the one value, or "don't care", that wishes come to for each slot that has one."""
    values: dict[str, str] = {}
    for slot, relation, allowed, _, likeliest in wishes:
        if relation in (Relation.ANY, Relation.OTHER):
            values.setdefault(slot, DONTCARE)
        elif relation is Relation.NONE_OF or (relation is Relation.ONE_OF and not allowed):
            continue
        elif len(best := likeliest or allowed) == 1:
            values[slot] = best[0]
    return values
