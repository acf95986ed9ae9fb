"""People's acts, put as the simulated user would put them, since that is what policies know."""

from dialog_gym.acts import BOOKING, DONTCARE, TICKET, Act
from dialog_gym.dialogs.tracker import BookingStatus, Tracker
from dialog_gym.text.parser import parse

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
    return _bare_reply(act, heard, tracker)


def amend(act: Act, correction: Act) -> Act:
    """An act with a correction's values in place of its own, and the questions of both."""
    informs = {**act.informs, **correction.informs}
    asked = dict.fromkeys((*act.requests, *correction.requests))
    questions = tuple(slot for slot in asked if slot != TICKET and slot not in informs)
    if questions and act.intent != "deny":
        return Act("request", informs, questions)
    return correction._replace(informs=informs)


def _changes(act: Act, tracker: Tracker) -> bool:
    return any(tracker.booking.get(slot, DONTCARE) != value for slot, value in act.informs.items())


def _statement(act: Act, heard: Act) -> Act:
    if heard.intent == "confirm_question" and act.informs == heard.informs:
        return Act("confirm_answer")
    return Act("inform", act.informs)


def _bare_reply(act: Act, heard: Act, tracker: Tracker) -> Act | None:
    """What "yes", "no", "thanks" and the like mean after the agent's act."""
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
    """A bare reply to a question: an offer, a request or a read-back."""
    if question.options:
        takes_it = act.intent in CONTENT and len(question.options) == 1
        return Act("inform", {question.requests[0]: question.options[0]}) if takes_it else None
    if question.requests:
        declines = act.intent in ("deny", "thanks")
        return Act("inform", {question.requests[0]: DONTCARE}) if declines else None
    if act.intent in CONTENT:
        return Act("confirm_answer")
    return act if act.intent == "deny" else None
