"""Finding the words that look like a wish but weren't understood, so that none is passed over."""

from collections.abc import Iterator

from dialog_gym.acts import TICKET
from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue, Form
from dialog_gym.text.reading.negation import is_negated, is_only_mentioned
from dialog_gym.text.reading.party import counts_people
from dialog_gym.text.reading.placing import NAME_LINKS, SENTENCE, framing, leading_to
from dialog_gym.text.reading.ranges import BOUNDS, bound_of
from dialog_gym.text.reading.spelling import english_words
from dialog_gym.text.reading.spotting import Mark, Utterance
from dialog_gym.text.reading.tokens import words_of

# What may stand between a word such as "with" and the wish that follows it.
FILLERS: set[str | Cue] = {
    *lexicon.ARTICLES,
    *lexicon.INTENSIFIERS,
    *lexicon.POSSESSIVES,
    *("be", "any", "free", "own", "more", "most", "type of", "kind of", "sort of", "real"),
    Cue.PRAISE,
}
# What follows one of these words is likely a wish.
WISH_WORDS = lexicon.word_set(
    "with near has have include allow serve offer something somewhere anything bring close no"
)
WISH_CUES = (Cue.WANT, Cue.WITHOUT, Cue.NOT, Cue.BOOK, Cue.BETWEEN, *BOUNDS)
# Before "to", these show that a verb follows, and not a place.
TRAVEL_WORDS = lexicon.word_set(
    "go going get travel travelling traveling head fly me us back up down"
)
CONDITIONS = ("if", "as long as", "so long as", "provided", "sure", "hope")
PRONOUNS = lexicon.word_set("i me we us you it")
# An answer of more words than this is a sentence, and not just a value.
LONGEST_ANSWER = 4
SAMPLE_SIZE = 50


def mark_lacking_names(utterance: Utterance) -> None:
    """Empty the values that only begin or end a name which the table lacks, as "Dr" in "Dr Who"."""
    for mark in utterance.marks:
        if not (mark.slot and mark.is_partial):
            continue
        values = [
            words_of(entry.value) for entry in mark.entries[:SAMPLE_SIZE] if entry.slot == mark.slot
        ]
        own, before, after = mark.word.split(), mark.before(), mark.after()
        if _is_unknown(before) and all(words[0] != own[0] for words in values):
            mark.start, mark.entries, before.is_used = before.start, (), True
        if _is_unknown(after) and all(words[-1] != own[-1] for words in values):
            mark.end, mark.entries, after.is_used = after.end, (), True


def doubts_of(utterance: Utterance, wished: set[str]) -> Iterator[Wish | str]:
    """Yield a wish with no values where the words' slot is clear, and else the words alone.

    :param wished: The slots that the utterance has already made wishes of
    """
    for mark in utterance.marks:
        if (
            mark.is_used
            or mark.slot
            or is_only_mentioned(mark)
            or is_uncounted_party(mark, utterance)
        ):
            continue
        if _is_vaguely_wished(mark, utterance) and mark.slots[0] not in wished:
            yield Wish(mark.slots[0], Relation.UNSURE)
        elif mark.quantity:
            yield from _stray_quantity(mark, utterance)
        elif _is_unknown(mark) and not _is_unknown(mark.before()):
            last = mark
            while _is_unknown(last.after()):
                last = last.after()
            words, slot = utterance.typed(mark, last), _slot_of(mark, last, utterance, wished)
            if slot and not is_negated(mark):
                yield Wish(slot, words=words)
            elif not slot and _looks_like_wish(mark, last, utterance):
                opener = mark.before(FILLERS)
                is_ruled_out = opener.word == "no" or opener.cue in (Cue.WITHOUT, Cue.NOT)
                is_bound = opener.cue in BOUNDS or (is_ruled_out and opener.word != "not")
                yield utterance.typed(opener, last) if is_bound else words


def is_uncounted_party(mark: Mark, utterance: Utterance) -> bool:
    """Whether a number is of people, in a domain that has no slot for them."""
    vocabulary, quantity = utterance.vocabulary, mark.quantity
    if mark.slot or vocabulary.party or vocabulary.capacity or not (quantity and quantity.is_bare):
        return False
    is_for = mark.before().word == "for" and mark.after().cue is not Cue.UNKNOWN
    return (quantity.number or 0) > 1 and (is_for or counts_people(mark))


def _is_vaguely_wished(name: Mark, utterance: Utterance) -> bool:
    """Whether a slot is named without a value, as in "with a nice view"."""
    if name.cue is not Cue.NAME or name.slots[0] not in utterance.vocabulary.chosen:
        return False
    return name.before({*FILLERS, "see"}).word == "with" and TICKET not in name.slots


def _is_unknown(mark: Mark) -> bool:
    if mark.is_used or mark.slot or mark.quantity:
        return False
    if mark.cue is Cue.DEGREE and mark.degree:
        # An adjective that the table has no slot for, as "nearest" is without distances.
        dimension, _, form = mark.degree
        is_vague = dimension in ("named", "rating", "time") or mark.word == "budget"
        return (
            not is_vague and not mark.slots and (form is not Form.PLAIN or dimension != "duration")
        )
    return mark.cue is Cue.UNKNOWN


def _stray_quantity(mark: Mark, utterance: Utterance) -> Iterator[str]:
    quantity, after = mark.quantity, mark.after()
    assert quantity is not None
    is_spelt = utterance.tokens[mark.start].typed.isalpha()
    is_age = after.word == "year" or mark.before().word in ("aged", "age")
    is_idle = (
        quantity.number == 1 or (quantity.is_ordinal and is_spelt) or mark.word in ("sun", "sat")
    )
    if quantity.is_ordinal and mark.before().word not in lexicon.POSSESSIVES:
        # "Second class" is a wish, but "the first time" is none.
        is_named = after.cue is Cue.NAME and after.slots[0] not in utterance.vocabulary.measures
        is_idle &= not (is_named or after.cue in (Cue.UNKNOWN, Cue.DEGREE))
    is_idle |= quantity.is_bare and len(utterance.marks) == 1
    if (is_idle and not bound_of(mark)) or is_age or counts_bookings(mark, utterance):
        return
    bound = bound_of(mark)
    first = bound if bound and bound.start < mark.start else mark
    is_counted = after.cue in (Cue.UNKNOWN, Cue.THING, Cue.NAME) or after.word in lexicon.PEOPLE
    after.is_used = after.is_used or (is_counted and bool(after))
    yield utterance.typed(first, after if is_counted else mark)


def counts_bookings(mark: Mark, utterance: Utterance) -> bool:
    """Whether a number is of the things to be booked, as in "two rooms" or "2 doubles"."""
    quantity = mark.quantity
    if mark.slot or not quantity or not quantity.is_bare or bound_of(mark):
        return False
    noun = mark.after((Cue.UNKNOWN, Cue.DEGREE, Cue.OTHER))
    is_plural = utterance.typed(noun).endswith("s") if noun else False
    is_kind = bool(noun.slot) and not noun.quantity and (is_plural or TICKET in noun.after().slots)
    is_thing = TICKET in noun.slots and noun.word not in lexicon.ADMISSIONS
    return (quantity.number or 0) > 1 and (is_thing or is_kind) and mark.before().word != "at"


def _slot_of(first: Mark, last: Mark, utterance: Utterance, wished: set[str]) -> str | None:
    """Return the slot that unknown words are meant as a value of, if their context shows it."""
    vocabulary = utterance.vocabulary
    open_slots = [s for s in vocabulary.slots if s not in wished and s not in vocabulary.truths]
    if first.cue is Cue.DEGREE:
        return None
    name = first.before(NAME_LINKS - {"to", "at", "in", "on", "of", "i", "we"})
    is_title = _is_name(first, utterance) or first.before().word in ("is", "be", "called")
    for each in (last.after(), name) if is_title else (last.after(),):
        slots = [slot for slot in each.slots if slot in open_slots and slot in vocabulary.chosen]
        is_free = each.cue is Cue.NAME and not each.is_used and TICKET not in each.slots
        if is_free and slots and slots[0] not in vocabulary.measures:
            each.is_used = True
            return slots[0]
    if (slot := leading_to(first, utterance)) and _is_place(first, utterance):
        return slot if slot not in wished or first.before().word == "from" else None
    whole = Mark(first.start, last.end, "", Cue.UNKNOWN)
    framed = [slot for slot in open_slots if framing(whole, slot, utterance) >= SENTENCE]
    if len(framed) == 1 and framed[0] not in vocabulary.measures and is_title:
        return framed[0]
    content = [mark for mark in utterance.marks if mark.word not in lexicon.GRAMMAR]
    is_answer = len(content) <= LONGEST_ANSWER and not any(mark.slot for mark in content)
    is_answer &= not utterance.has(Cue.CHAT, Cue.ANY, Cue.QUESTION, Cue.ASKS, Cue.YES, Cue.NO)
    is_about_other = first.before(FILLERS).word in ("with", "has", "have", "does it have")
    is_open = utterance.focus in open_slots and utterance.focus not in vocabulary.measures
    return utterance.focus if is_answer and is_open and not is_about_other else None


def _is_name(mark: Mark, utterance: Utterance) -> bool:
    """Whether a word is a proper name: it has a capital in mid-sentence, or is in no dictionary."""
    typed = utterance.tokens[mark.start].typed
    is_inside = mark.previous is not None and mark.previous.clause.sentence == mark.clause.sentence
    has_capital = typed[:1].isupper() and is_inside and not utterance.text.isupper()
    return has_capital or mark.word not in english_words()


def _is_place(mark: Mark, utterance: Utterance) -> bool:
    lead = mark.before(lexicon.ARTICLES)
    if lead.word == "from" or lead is not mark.before() or _is_name(mark, utterance):
        return True
    verb = lead.before()
    return not verb or bool(verb.slot) or verb.word in TRAVEL_WORDS or TICKET in verb.slots


def _leads_to_value(mark: Mark) -> bool:
    value = mark.after({*lexicon.ARTICLES, *lexicon.PREPOSITIONS, "up"})
    return bool(value.slot) and value is not mark.after()


def _opener(mark: Mark) -> Mark:
    """Return the word before the phrase that a mark is in, as "with" is in "with a big desk"."""
    before = mark.before(FILLERS)
    while before.word not in WISH_WORDS and before.word not in lexicon.GRAMMAR:
        if not before or before.cue not in (Cue.WORD, Cue.DEGREE):
            break
        before = before.before(FILLERS)
    return before


def _looks_like_wish(first: Mark, last: Mark, utterance: Utterance) -> bool:
    clause, before, after = first.clause, _opener(first), last.after()
    is_chat = clause.has(Cue.CHAT) or any(
        mark.day_part and is_only_mentioned(mark) for mark in clause.marks
    )
    if is_chat and not clause.has(Cue.WANT):
        return False
    if first.before().slot and not first.before().quantity:
        return False  # It only goes on from a value, as in "a double bed".
    if first.before().before().word in lexicon.POSSESSIVES and first.word.endswith(("ed", "s")):
        return False  # It is a verb, as in "my wife recommended Grace".
    if last.word.endswith("ing") and _leads_to_value(last):
        return False  # It only leads to a value, as in "facing the sea".
    if before.word in WISH_WORDS or (before.cue in WISH_CUES and before.word != "about"):
        is_verb = before.cue is Cue.NOT and before.before().word in lexicon.AUXILIARIES - {"is"}
        is_verb &= not any(mark.word in ("that", "which", "something") for mark in first.earlier())
        return not (is_verb and first.before() is before and first.after())
    if TICKET in after.slots or (after.slot and not after.quantity and after.cue is Cue.VALUE):
        return first.before().word not in ("to", "i", "we", "you", "please", "who")
    if before.word in ("in", "on", "at", "by", "to", "see", "watch", "for"):
        has_article = first.before().word == "the" and before.word in ("in", "on", "at", "by")
        return has_article or _is_name(first, utterance)
    if before.word in ("is", "are") and before.before().word in ("that", "which", "it"):
        is_condition = any(mark.word in CONDITIONS for mark in first.earlier())
        return before.before().word != "it" or clause.is_question or is_condition
    if before.word in ("am", "are", "is") and before.before().word in ("i", "we", *lexicon.PEOPLE):
        # "We are vegetarian", but not "I am Anna" or "I am starving".
        return not (_is_name(first, utterance) or first.word.endswith("ing"))
    if TICKET in before.slots or (before.word == "is" and clause.is_question):
        return True  # "A room overlooking the bay".
    if any(mark.word in ("essential", "important", "must", "necessary") for mark in last.later()):
        return True
    # A phrase with no verb: "sushi tonight", or the end of "a double, sea view, balcony".
    is_opening = not before or before.word in ("and", "or", "plus", "also", "but", "preferably")
    has_verb = any(
        mark.word in lexicon.AUXILIARIES or mark.word in PRONOUNS for mark in last.later()
    )
    is_asked_for = first.before().word in ("a", "an") or "please" in utterance.words
    is_asked_for |= any(
        mark.slot or mark.cue in (Cue.YES, Cue.THING, Cue.HELP) for mark in utterance.marks
    )
    determiner = first.before().word
    is_subject = determiner in lexicon.POSSESSIVES or (determiner == "the" and last is not first)
    return is_opening and is_asked_for and not (has_verb or is_subject)
