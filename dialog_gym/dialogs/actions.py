"""Action spaces: how an index becomes the agent's act. They read the tracker alone."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from dialog_gym.acts import BOOKING, INTENTS, TICKET, Act
from dialog_gym.dialogs.tracker import BookingStatus, Tracker
from dialog_gym.domains.domain import Domain

BARE = {intent: Act(intent) for intent in INTENTS}


def inform(tracker: Tracker, slot: str) -> Act:
    """Tell a slot's value. A booking repeats everything that is filled."""
    value = tracker.lookup(slot)
    return Act("inform", tracker.filled | {slot: value}) if slot == BOOKING else _tell(slot, value)


@lru_cache(maxsize=4096)
def _tell(slot: str, value: str) -> Act:
    return Act("inform", {slot: value})


def read_back(tracker: Tracker) -> Act:
    """Ask whether a value was heard rightly: the last of the tracker's unconfirmed ones."""
    for slot in reversed(tracker.unconfirmed):
        return Act("confirm_question", {slot: tracker.filled[slot]})
    return BARE["confirm_question"]


class Actions(ABC):
    """An action space, with its masks and its rule agent."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.index = {name: index for index, name in enumerate(names)}

    @abstractmethod
    def act(self, action: int, tracker: Tracker) -> Act:
        """The act that an action stands for at this point of the dialog."""

    @abstractmethod
    def useful(self, tracker: Tracker) -> list[str]:
        """The names of the actions that can move the dialog on."""

    @abstractmethod
    def rule_action(self, tracker: Tracker) -> int:
        """The rule agent's action: ask for the domain's basic slots, book, thank."""

    def name_of(self, act: Act) -> str | None:
        """Return the name of the action that is closest to an act, if the space has one."""
        slot = BOOKING if BOOKING in act.informs else next(iter((*act.requests, *act.informs)), "")
        return next((n for n in (f"{act.intent}({slot})", act.intent) if n in self.index), None)

    def mask(self, tracker: Tracker) -> np.ndarray:
        """Return whether each action is one of the ``useful`` ones."""
        cells, index = bytearray(len(self.names)), self.index
        for name in self.useful(tracker):
            cells[index[name]] = 1
        return np.frombuffer(cells, bool)


class IntentActions(Actions):
    """The 11 intents. The tracker supplies the slot."""

    def __init__(self) -> None:
        super().__init__(INTENTS)

    def act(self, action: int, tracker: Tracker) -> Act:
        intent = INTENTS[action]
        if intent == "request" and (slot := tracker.next_question()):
            return Act(intent, {}, (slot,))
        if intent == "inform":
            return inform(tracker, next(iter(tracker.pending), BOOKING))
        if intent == "multiple_choice" and tracker.pending:
            slot = next(iter(tracker.pending))
            if options := tracker.options(slot):
                return Act(intent, {}, (slot,), options)
        if intent == "confirm_question":
            return read_back(tracker)
        return BARE[intent]

    def useful(self, tracker: Tracker) -> list[str]:
        needs = {
            "request": tracker.next_question(),
            "multiple_choice": tracker.pending,
            "confirm_question": tracker.unconfirmed,
            "thanks": tracker.booking,
        }
        return ["inform", "confirm_answer", *(intent for intent, met in needs.items() if met)]

    def rule_action(self, tracker: Tracker) -> int:
        if any(map(tracker.is_open, tracker.domain.basic)):
            return self.index["request"]
        return self.index["thanks" if tracker.booking else "inform"]


class SlotActions(Actions):
    """One action for each (intent, slot) pair, in TC-Bot's order.

    :param reads_back: Whether ``confirm_question`` carries a value. In the originals it doesn't.
    """

    def __init__(self, domain: Domain, reads_back: bool = True) -> None:
        self.reads_back = reads_back
        self._pairs = [
            *((intent, "") for intent in ("confirm_question", "confirm_answer", "thanks", "deny")),
            *(("inform", slot) for slot in (*domain.answer, BOOKING, TICKET)),
            *(("request", slot) for slot in domain.ask),
        ]
        super().__init__(tuple(f"{i}({slot})" if slot else i for i, slot in self._pairs))
        self._questions = {slot: f"request({slot})" for slot in domain.ask}
        self._requests = {slot: Act("request", {}, (slot,)) for slot in domain.ask}

    def act(self, action: int, tracker: Tracker) -> Act:
        intent, slot = self._pairs[action]
        if intent == "inform":
            return inform(tracker, slot)
        if intent == "request":
            return self._requests[slot]
        if intent == "confirm_question" and self.reads_back:
            return read_back(tracker)
        return BARE[intent]

    def useful(self, tracker: Tracker) -> list[str]:
        domain = tracker.domain
        # Asking again is how a misheard value gets mended.
        in_doubt = not tracker.rows or tracker.booking_status == BookingStatus.DENIED
        names = ["confirm_answer", f"inform({BOOKING})"]
        closed = () if in_doubt else {*tracker.filled, *tracker.asked, *tracker.pending}
        names += [name for slot, name in self._questions.items() if slot not in closed]
        names += [f"inform({slot})" for slot in tracker.pending if slot in domain.answer]
        if tracker.promised_nothing:
            names.append(f"inform({TICKET})")
        if self.reads_back and tracker.unconfirmed:
            names.append("confirm_question")
        if tracker.booking:
            names.append("thanks")
        return names

    def rule_action(self, tracker: Tracker) -> int:
        for slot in tracker.domain.basic:
            if slot not in tracker.asked:
                return self.index[f"request({slot})"]
        return self.index["thanks" if tracker.booking else f"inform({BOOKING})"]
