"""What either side can say in one turn."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

INTENTS = (
    "request",
    "inform",
    "confirm_question",
    "confirm_answer",
    "greeting",
    "closing",
    "multiple_choice",
    "thanks",
    "welcome",
    "deny",
    "not_sure",
)

# Every domain has these two slots: the thing being booked, and the booking itself.
TICKET = "ticket"
BOOKING = "taskcomplete"

DONTCARE = "I do not care"
NOMATCH = "NO VALUE MATCHES!!!"
AVAILABLE = "Ticket Available"


class Act(NamedTuple):
    """One utterance. Acts are shared between dialogs, so never change one in place.

    :param intent: One of ``INTENTS``
    :param informs: Values stated, or read back by ``confirm_question``
    :param requests: Slots asked for
    :param options: The values that ``multiple_choice`` offers for its one request
    """

    intent: str
    informs: Mapping[str, str] = {}
    requests: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [f"{slot}={value}" for slot, value in self.informs.items()]
        parts += [f"{slot}?" for slot in self.requests]
        if self.options:
            parts.append(" | ".join(self.options))
        return f"{self.intent}({', '.join(parts)})"


class Verdict(Enum):
    """The reply of a user who ends the dialog."""

    FAILURE = False
    SUCCESS = True


Reply = Act | Verdict
