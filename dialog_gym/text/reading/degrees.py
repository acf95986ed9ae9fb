"""Wishes that adjectives make: "cheap", "not too late", "a bigger one" and "the earliest"."""

from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue, Degree, Form
from dialog_gym.text.reading.measures import Measure
from dialog_gym.text.reading.negation import is_negated
from dialog_gym.text.reading.spotting import Mark, Utterance

# Each word that changes the adjective after it, with the new form and whether it turns it round.
MODIFIERS = {
    "more": (Form.COMPARATIVE, 1),
    "less": (Form.COMPARATIVE, -1),
    "most": (Form.SUPERLATIVE, 1),
    "least": (Form.SUPERLATIVE, -1),
    "too": (Form.COMPARATIVE, -1),
}
PLACES_IN_TIME = {"1th": -1, "next": -1, "last": 1, "final": 1}
MONEY = lexicon.word_set("budget price pay spend afford")
RELATIONS = {
    Form.PLAIN: (Relation.LEAST, Relation.MOST),
    Form.COMPARATIVE: (Relation.LESS, Relation.MORE),
    Form.SUPERLATIVE: (Relation.LEAST, Relation.MOST),
}


def is_modified(mark: Mark) -> bool:
    return mark.before().word in MODIFIERS


def settle_adjectives(utterance: Utterance) -> None:
    """Settle the words that are adjectives of degree in some places and not in others."""
    heard, times = utterance.heard, utterance.vocabulary.measuring("time")
    has_list = heard.options or utterance.answers_offer or heard.intent == "confirm_answer"
    for mark in utterance.marks:
        if mark.word in (*MODIFIERS, "much") and mark.after().cue is Cue.DEGREE:
            mark.cue = Cue.WORD  # In "less expensive", the adjective speaks for both words.
        if mark.word == "much" and not is_modified(mark):
            mark.cue = Cue.WORD
        if _is_over_budget(mark):
            mark.cue, mark.degree = Cue.DEGREE, Degree("price", -1, Form.COMPARATIVE)
            mark.slots = utterance.vocabulary.measuring("price")
        # "The first train" is the earliest, but "the first one" may be the first of a list.
        noun = mark.after()
        is_of_thing = noun.cue is Cue.THING or (noun.word == "1" and not has_list)
        is_of_thing |= (
            noun.cue is Cue.NAME
            and noun.slots[0] in times
            and mark.before().word not in lexicon.POSSESSIVES
            and mark.word != "next"
        )
        is_rank = mark.word == "1th" and noun.word == "class" and noun.after().word != "of"
        is_of_thing &= not is_rank and noun.word != "option"
        if mark.word in PLACES_IN_TIME and is_of_thing:
            mark.cue, mark.degree = (
                Cue.DEGREE,
                Degree("time", PLACES_IN_TIME[mark.word], Form.SUPERLATIVE),
            )
            mark.slots, mark.entries, mark.quantity = times, (), None


def _is_over_budget(mark: Mark) -> bool:
    """Whether a clause goes on from a mark as in "over my budget" or "more than I can pay"."""
    later = mark.later()
    is_beyond = mark.cue is Cue.ABOVE or (mark.word == "out" and mark.after().word == "of")
    if not is_beyond or any(each.quantity for each in later):
        return False
    money = [each for each in later if MONEY.intersection(each.word.split())]
    for each in money:
        each.is_used = True
    return bool(money)


def degree_wish(mark: Mark, utterance: Utterance) -> Wish | None:
    """Return the wish that an adjective makes, if it speaks of one of the slots."""
    assert mark.degree is not None
    if not (slot := _slot_of(mark, mark.degree, utterance)):
        return None
    measure, (_, grade, form) = utterance.vocabulary.measures[slot], mark.degree
    modifier = mark.before()
    words = utterance.typed(modifier if is_modified(mark) else mark, mark)
    # "Nothing cheaper?" asks for something cheaper.
    is_ruled_out = is_negated(mark) and not (form is Form.COMPARATIVE and mark.clause.is_question)
    if is_ruled_out and form is Form.PLAIN and modifier.word not in ("more", "less"):
        return _short_of(grade, slot, measure, f"not {words}")
    if is_ruled_out:
        return Wish(slot, Relation.UNSURE)
    if is_modified(mark) and grade:
        form, turn = MODIFIERS[modifier.word]
        grade *= turn
    own = [value for value, each in measure.grades.items() if each == grade]
    if form is Form.PLAIN and measure.grades:
        return Wish(slot, values=own, words=words)
    if not grade:
        return _share(slot, measure, 1 / 4, 3 / 4, words)
    return Wish(slot, RELATIONS[form][grade > 0], words=words, likeliest=own)


def _slot_of(mark: Mark, degree: Degree, utterance: Utterance) -> str | None:
    measures, focus = utterance.vocabulary.measures, utterance.focus
    subject = mark.before({*lexicon.INTENSIFIERS, "is", "be", "a", "bit", Cue.WANT, Cue.NOT})
    names = [name for name in (mark.after(), subject) if name.cue is Cue.NAME]
    if degree.dimension == "named":
        if not _describes_booking(mark):
            return None  # "The price is more important."
        slots = [slot for name in names for slot in name.slots if slot in measures]
        # "That's too much" and "a lower one" are about the price, or about what was just asked.
        if not slots and (is_modified(mark) or (mark.word == "lower" and not names)):
            slots = [focus] if focus in measures else utterance.vocabulary.measuring("price")
        return next(iter(slots), None)
    if degree.form is Form.PLAIN and degree.dimension != "price" and not _describes_booking(mark):
        return None
    named = [slot for name in names for slot in name.slots]
    named += utterance.vocabulary.date_slots * ("day" in mark.word)
    if mark.word in ("early", "late") and not any(measures[slot].times for slot in mark.slots):
        # "We'll arrive late" is about no date.
        return next((slot for slot in mark.slots if slot in (*named, focus)), None)
    # Of a date and a time, "a later one" is about the time.
    return min(
        mark.slots,
        key=lambda slot: (slot not in named, slot != focus, not measures[slot].times),
        default=None,
    )


def _describes_booking(mark: Mark) -> bool:
    """Whether this is the "long" of "a long one", and not that of "a long story"."""
    after = mark.after()
    is_of_other = after.cue is Cue.UNKNOWN or (after.cue is Cue.WORD and after.word.isalpha())
    is_of_speaker = mark.before(lexicon.INTENSIFIERS).word in ("am", "running", "you", "how")
    return (not is_of_other or after.word in lexicon.GRAMMAR) and not is_of_speaker


def _short_of(grade: int, slot: str, measure: Measure, words: str) -> Wish:
    """Return the wish of "not too expensive" or "not early"."""
    if measure.grades:
        values = [value for value, each in measure.grades.items() if each != grade]
        middle = [value for value in values if not measure.grades[value]]
        return Wish(slot, values=values, words=words, likeliest=middle)
    if measure.dimension == "price":
        return Wish(slot, Relation.LEAST if grade > 0 else Relation.MOST, words=words)
    start = 0 if grade > 0 else 1 / 3
    return _share(slot, measure, start, start + 2 / 3, words)


def _share(slot: str, measure: Measure, start: float, stop: float, words: str) -> Wish:
    """Return the wish for a stretch of a slot's values, given as shares of their number."""
    values = sorted(measure.order, key=measure.order.__getitem__)
    return Wish(
        slot, values=values[round(start * len(values)) : round(stop * len(values))], words=words
    )
