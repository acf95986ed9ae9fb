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

# The intents with which the agent ends a dialog.
FAREWELLS = ("thanks", "closing")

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
    :param hypotheses: For an informed slot, the values that a recogniser thinks the user may have
        said, each with a confidence score above 0 and up to 1. The first is the one in ``informs``.
        A value that has no hypotheses is taken as certain.
    """

    intent: str
    informs: Mapping[str, str] = {}
    requests: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    hypotheses: Mapping[str, Mapping[str, float]] = {}

    def __str__(self) -> str:
        parts = [f"{slot}={self._heard(slot)}" for slot in self.informs]
        parts += [f"{slot}?" for slot in self.requests]
        if self.options:
            parts.append(" | ".join(self.options))
        return f"{self.intent}({', '.join(parts)})"

    def _heard(self, slot: str) -> str:
        scores = self.hypotheses.get(slot, {})
        listed = " / ".join(f"{value} [{score:.2f}]" for value, score in scores.items())
        return listed or self.informs[slot]


class Verdict(Enum):
    """The reply of a user who ends the dialog."""

    FAILURE = False
    SUCCESS = True


Reply = Act | Verdict
