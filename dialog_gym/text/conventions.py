"""People's acts, put as the simulated user would put them, since that is what policies know."""

from dialog_gym.acts import BOOKING, DONTCARE, TICKET, Act
from dialog_gym.text.parser import parse
from dialog_gym.tracker import BookingStatus, Tracker

BOOK_IT = Act("request", {}, (TICKET,))
THANKS = Act("thanks")
CONTENT = ("confirm_answer", "thanks")


def understand(text: str, tracker: Tracker) -> Act | None:
    """What a person's text means at this point of a dialog, or ``None`` if it doesn't move it on.

    An act of ``closing`` means that the person gives up.
    """
    act, heard = parse(text, tracker.domain, tracker.agent_act), tracker.agent_act
    if act is None:
        return None
    questions = tuple(slot for slot in act.requests if slot != TICKET)
    if heard is None:
        if act.informs or act.requests:
            return Act("request", act.informs, questions or (TICKET,))
        return act if act.intent == "closing" else None
    if BOOKING in heard.informs and (act.intent == "deny" or _changes(act, tracker)):
        return Act("deny", act.informs, questions)
    if questions:
        return Act("request", act.informs, questions)
    if act.informs and BOOKING not in heard.informs:
        return _statement(act, heard)
    return _bare_reply(act, heard, tracker.booking_status == BookingStatus.ACCEPTED)


def _changes(act: Act, tracker: Tracker) -> bool:
    return any(tracker.booking.get(slot, DONTCARE) != value for slot, value in act.informs.items())


def _statement(act: Act, heard: Act) -> Act:
    if heard.intent == "confirm_question" and act.informs == heard.informs:
        return Act("confirm_answer")
    return Act("inform", act.informs)


def _bare_reply(act: Act, heard: Act, is_booked: bool) -> Act | None:
    """What "yes", "no", "thanks" and the like mean after the agent's act."""
    intent = act.intent
    if intent == "closing":
        return THANKS if is_booked else act
    if act.requests and not is_booked:
        return BOOK_IT
    if heard.options:
        takes_it = intent in CONTENT and len(heard.options) == 1
        return Act("inform", {heard.requests[0]: heard.options[0]}) if takes_it else None
    if heard.requests:
        declines = intent in ("deny", "thanks")
        return Act("inform", {heard.requests[0]: DONTCARE}) if declines else None
    if heard.intent == "confirm_question" and heard.informs:
        if intent in CONTENT:
            return Act("confirm_answer")
        return act if intent == "deny" else None
    if intent == "deny" and heard.informs:
        return act
    if BOOKING in heard.informs and intent not in (*CONTENT, "request", "inform"):
        return None
    return THANKS if is_booked or BOOKING in heard.informs else BOOK_IT
