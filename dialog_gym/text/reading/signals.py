"""Telling whether a person agrees, objects, hesitates or leaves."""

from collections.abc import Iterator, Sequence

from dialog_gym.acts import TICKET
from dialog_gym.text.meaning import Relation, Signal, Wish
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.doubts import counts_bookings
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.ranges import BOUNDS, COMPARISONS
from dialog_gym.text.reading.spotting import Clause, Mark, Utterance

RESERVATIONS = (
    *(Cue.NO, Cue.NOT, Cue.WITHOUT, Cue.BAD, Cue.BUSY, Cue.WAIT, Cue.UNSURE, Cue.UNDECIDED),
    *(Cue.CANCEL, Cue.WITHDRAW, Cue.DROP, Cue.NEEDLESS, Cue.CHANGE, Cue.OTHER, Cue.RESTART),
    *(Cue.QUESTION, Cue.ASKS, Cue.CHECK, Cue.HELP, Cue.VAGUE_DATE, Cue.SEVERAL, Cue.ANY),
)
CONDITIONS = lexicon.word_set("but if unless though although however provided assuming almost")
# Praise is a yes only with nothing but these words around it.
COURTESIES = lexicon.word_set(
    """
    that this it is would will be sound sounds look looks seem seems please then very much so
    really just for me us
    the oh ah well all i am we are a to happy with and you lot 1 do should suit let
    """
) | {"by me", "by us"}
COURTEOUS_CUES = (Cue.YES, Cue.PRAISE, Cue.THANKS, Cue.BOOK, Cue.BOOK_IT, Cue.THING)
OBJECTIONS = lexicon.word_set("but though however unfortunately afraid prefer rather than instead")
# A longer reply to an offer that isn't understood is too likely to matter to be passed over.
LONGEST_REMARK = 3
REASONS = (Relation.NONE_OF, Relation.UNSURE, Relation.LESS, Relation.MORE, Relation.OTHER)
BOOKINGS = ("booking", "reservation", "appointment", "order")
SIGNALS = {
    Cue.OTHER: Signal.OTHERS,
    Cue.HELP: Signal.HELP,
    Cue.RESTART: Signal.RESTART,
    Cue.SEVERAL: Signal.SEVERAL,
    Cue.WAIT: Signal.WAIT,
    Cue.UNSURE: Signal.WAIT,
    Cue.UNDECIDED: Signal.WAIT,
    Cue.NO: Signal.NO,
    Cue.BAD: Signal.NO,
    Cue.CHANGE: Signal.NO,
    Cue.DONE: Signal.GO_ON,
    Cue.BOOK_IT: Signal.GO_ON,
    Cue.BOOK: Signal.NEW_BOOKING,
    Cue.WITHDRAW: Signal.WITHDRAW,
    Cue.CANCEL: Signal.WITHDRAW,
    Cue.DROP: Signal.WITHDRAW,
    Cue.BYE: Signal.WITHDRAW,
}


def old_booking_signals(utterance: Utterance) -> set[Signal]:
    """Return the signals of words about a booking that was made earlier, or none for others."""
    is_opening = utterance.heard.intent == "greeting"
    for mark in utterance.marks:
        if _is_denied(mark):
            continue
        if mark.cue is Cue.OLD and not mark.clause.has(Cue.ASIDE):
            is_changed = utterance.has(Cue.CANCEL, Cue.CHANGE) or "check" in utterance.words
            if is_changed or not utterance.has(Cue.WANT, Cue.BOOK, Cue.OTHER):
                return {Signal.OLD_BOOKING}
        is_theirs = any(each.word in lexicon.POSSESSIVES for each in mark.clause.marks)
        is_booking = any(each.word.removesuffix("s") in BOOKINGS for each in mark.clause.marks)
        if mark.cue is Cue.CANCEL and not _is_about_terms(mark):
            is_of_something = is_booking or any(each.slot or each.slots for each in mark.later())
            if (is_opening and (is_of_something or is_theirs)) or (
                is_theirs and is_of_something and not utterance.answers_offer
            ):
                return {Signal.OLD_BOOKING, Signal.WITHDRAW}
        is_check = mark.word in ("check", "confirm", "look") and is_booking
        if is_check or mark.cue is Cue.CHANGE:
            is_of_thing = is_theirs and (is_booking or any(each.slots for each in mark.later()))
            if is_opening and (is_of_thing or (is_booking and not is_check)):
                return {Signal.OLD_BOOKING}
            if is_theirs and is_booking and utterance.heard.intent == "request":
                return {Signal.OLD_BOOKING}
    return set()


def _is_about_terms(cancel: Mark) -> bool:
    """Whether "cancel" is only about being free to, as in "can I cancel later?"."""
    is_of_something = any(
        each.slot or each.slots or each.word in lexicon.POSSESSIVES
        for each in cancel.later()
        if each.cue is not Cue.DEGREE
    )
    is_possibility = cancel.before().word in ("can", "free") or (
        cancel.before().word in ("i", "we") and cancel.clause.is_question
    )
    return (
        is_possibility and not is_of_something and cancel.after().word not in ("it", "that", "this")
    )


def signals_of(utterance: Utterance, wishes: Sequence[Wish]) -> Iterator[Signal]:
    """Yield what an utterance signals, given the wishes that it makes."""
    agrees = _agrees(utterance)
    if agrees:
        yield Signal.YES
    if utterance.answers_offer and not (agrees or wishes) and _may_object(utterance):
        yield Signal.NO
    if any(map(_is_open_question, utterance.clauses)):
        yield Signal.QUESTION
    for mark in utterance.marks:
        if mark.slot or (mark.cue is Cue.NO and mark.after(BOUNDS).slot):
            continue
        if _names_something_new(mark):
            yield Signal.NEW_BOOKING
        if counts_bookings(mark, utterance):
            yield Signal.SEVERAL
        if mark.cue is Cue.NOT and not wishes:
            yield Signal.NO
        if mark.cue in (Cue.ANY, Cue.NEEDLESS, Cue.DROP) and not wishes:
            yield Signal.NEVER_MIND
        signal = SIGNALS.get(mark.cue)
        if signal is Signal.WITHDRAW:
            if not (agrees or _wants_more(utterance, wishes)) and _is_meant_as_withdrawal(mark):
                yield signal
        elif signal and not (signal in (Signal.GO_ON, Signal.NEW_BOOKING) and _is_denied(mark)):
            yield signal


def _may_object(utterance: Utterance) -> bool:
    """Whether a reply to an offer may be an objection, though no wish was found in it."""
    statements = [clause for clause in utterance.clauses if not _is_open_question(clause)]
    marks = [mark for clause in statements for mark in clause.marks]
    if any(map(_hints_at_objection, marks)):
        return True
    is_friendly = utterance.has(Cue.YES, Cue.PRAISE, Cue.BOOK, Cue.BOOK_IT, Cue.WAIT, Cue.UNSURE)
    content = [mark for mark in marks if mark.cue in (Cue.UNKNOWN, Cue.WORD, Cue.WANT)]
    return not is_friendly and len(content) > LONGEST_REMARK


def _hints_at_objection(mark: Mark) -> bool:
    """Whether a word that no wish accounts for suggests that the person wants something else."""
    if mark.is_used or mark.clause.has(Cue.WAIT, Cue.QUESTION, Cue.ASKS):
        return False
    is_comparison = mark.cue in COMPARISONS or (mark.cue is Cue.DEGREE and mark.word != "best")
    is_excess = mark.word == "too" and bool(mark.after())
    return is_comparison or is_excess or mark.word in (*OBJECTIONS, *lexicon.COMPLAINTS)


def _is_open_question(clause: Clause) -> bool:
    """Whether a clause asks something, other than for a booking or for what there is."""
    is_question = clause.is_question and len(clause.marks) > 2
    is_question |= clause.opener.word in lexicon.QUESTION_WORDS
    return is_question and not clause.has(Cue.BOOK, Cue.BOOK_IT, Cue.WANT, Cue.HELP, Cue.OTHER)


def _wants_more(utterance: Utterance, wishes: Sequence[Wish]) -> bool:
    """Whether wishes ask for something, and don't just give the reason for leaving."""
    is_asking = utterance.has(Cue.WANT) or any(each.is_question for each in utterance.clauses)
    return any(is_asking or wish.relation not in REASONS for wish in wishes)


def _is_meant_as_withdrawal(mark: Mark) -> bool:
    if any(each.slot for each in mark.later() if each.cue is not Cue.DEGREE):
        return mark.word.startswith("no longer")  # "Cancel the sea view" changes one wish.
    is_noun = mark.word in ("stop", "exit") and mark.before().word not in (
        "",
        "please",
        "just",
        "no",
    )
    return not (is_noun or _is_denied(mark) or (mark.cue is Cue.CANCEL and _is_about_terms(mark)))


def _names_something_new(mark: Mark) -> bool:
    """Whether this is the "a" of "a double, then", and not that of "it was a double"."""
    noun = mark.after((Cue.UNKNOWN, Cue.DEGREE, "new"))
    is_described = mark.before(("for",)).word in ("is", "was", "had", "have", "got")
    return mark.word in ("a", "an") and bool(noun.slot or TICKET in noun.slots) and not is_described


def _is_denied(mark: Mark) -> bool:
    return any(each.cue is Cue.NOT for each in mark.earlier())


def _takes_it(mark: Mark) -> bool:
    """Whether a clause ends as in "I'll have that one"."""
    is_taking = mark.cue is Cue.WANT and mark.word.endswith(("take", "have", "want", "with", "for"))
    rest = [each.word for each in mark.later() if each.word not in ("1", "please", "then")]
    return is_taking and rest in (["it"], ["that"], ["this"]) and not mark.clause.is_question


def _agrees(utterance: Utterance) -> bool:
    """Whether the words are a clear yes. Values that they repeat are for the caller to check."""
    marks = [mark for mark in utterance.marks if not (mark.slot or mark.is_used)]
    if any(mark.cue in RESERVATIONS or mark.word in CONDITIONS for mark in marks):
        return False
    cues = {mark.cue for mark in marks}
    is_order = Cue.BOOK_IT in cues or any(map(_takes_it, marks))
    is_doubting = any(each.is_question for each in utterance.clauses)
    if (is_doubting or utterance.tokens[-1].gap.startswith("..")) and not is_order:
        return False
    if is_order or any(mark.word == "yes please" for mark in marks):
        return True
    if Cue.YES in cues:
        return not cues & {Cue.UNKNOWN, Cue.DEGREE, Cue.ASIDE}
    is_courteous = all(
        mark.cue in COURTEOUS_CUES or mark.word in COURTESIES or TICKET in mark.slots
        for mark in marks
    )
    is_wanted = " ".join(utterance.words) in ("please", "that 1", "that 1 please")
    return is_wanted or (is_courteous and bool(cues & {Cue.PRAISE, Cue.BOOK}))
