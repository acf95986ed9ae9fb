"""People's acts, put as the simulated user would put them, since that is what policies know."""

from dialog_gym.acts import BOOKING, DONTCARE, TICKET, Act
from dialog_gym.dialogs.tracker import BookingStatus, Tracker
from dialog_gym.text.meaning import Meaning, Parser
from dialog_gym.text.parser import read

BOOK_IT = Act("request", {}, (TICKET,))
THANKS = Act("thanks")
CONTENT = ("confirm_answer", "thanks")


def understand(text: str, tracker: Tracker, parser: Parser = read) -> Act | None:
    """Return a person's text as the act that the simulated user would make at this point.

    The result is ``None`` if the text doesn't move the dialog on. An act of ``closing`` means
    that the person gives up.
    """
    heard = tracker.agent_act
    act = Meaning.of(parser(text, tracker.domain, heard)).act()
    if act is None:
        return None
    questions = tuple(slot for slot in act.requests if slot != TICKET)
    if heard is None:
        if act.informs or act.requests:
            return Act("request", act.informs, questions or (TICKET,))
        return act if act.intent == "closing" else None
    if heard.options and act.informs.get(heard.requests[0]) == DONTCARE:
        act = act._replace(informs={**act.informs, heard.requests[0]: heard.options[0]})
    if BOOKING in heard.informs and (act.intent == "deny" or _changes(act, tracker)):
        return Act("deny", act.informs, questions)
    if questions:
        return Act("request", act.informs, questions)
    if act.informs and BOOKING not in heard.informs:
        return _statement(act, heard)
    return _bare_reply(act, heard, tracker)


def _changes(act: Act, tracker: Tracker) -> bool:
    return any(tracker.booking.get(slot, DONTCARE) != value for slot, value in act.informs.items())


def _statement(act: Act, heard: Act) -> Act:
    if heard.intent == "confirm_question" and act.informs == heard.informs:
        return Act("confirm_answer")
    return Act("inform", act.informs)


def _bare_reply(act: Act, heard: Act, tracker: Tracker) -> Act | None:
    """Return what "yes", "no", "thanks" and the like mean after the agent's act."""
    is_booked = tracker.booking_status == BookingStatus.ACCEPTED
    if act.intent == "closing":
        return THANKS if is_booked else act
    if BOOKING in heard.informs:
        return THANKS if act.intent in (*CONTENT, "request", "inform") else None
    if act.requests:
        return THANKS if is_booked else BOOK_IT
    if heard.requests or (heard.intent == "confirm_question" and heard.informs):
        return _answer(act, heard)
    if heard.informs and act.intent == "deny":
        return act
    if heard.intent == act.intent == "confirm_answer":
        return None  # Yes, there is something else: they have yet to say what.
    if is_booked:
        return THANKS
    if heard.informs or heard.intent == "confirm_answer" or tracker.user_act is None:
        return BOOK_IT
    # The agent has spent a turn, so the user stands by what they said last.
    return tracker.user_act._replace(informs={})


def _answer(act: Act, question: Act) -> Act | None:
    """Return what a bare yes or no means after a choice, a request or a read-back."""
    if question.options:
        takes_it = act.intent in CONTENT and len(question.options) == 1
        return Act("inform", {question.requests[0]: question.options[0]}) if takes_it else None
    if question.requests:
        declines = act.intent in ("deny", "thanks")
        return Act("inform", {question.requests[0]: DONTCARE}) if declines else None
    if act.intent in CONTENT:
        return Act("confirm_answer")
    return act if act.intent == "deny" else None
