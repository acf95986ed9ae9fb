"""Telling a value that is wanted from one that is ruled out, given up or merely mentioned."""

from collections.abc import Iterator

from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.ranges import BOUNDS, bound_of
from dialog_gym.text.reading.spotting import NOTHING, Mark

# What may stand between "no" and the value that it rules out.
NOUN_LINKS: set[str | Cue] = {
    *lexicon.ARTICLES,
    *lexicon.INTENSIFIERS,
    *BOUNDS,
    Cue.ANY,
    "type of",
    "kind of",
}
# What may stand between the items of a list.
LIST_LINKS = {*lexicon.ARTICLES, *lexicon.PREPOSITIONS, Cue.NAME, Cue.THING, *BOUNDS}
LIST_JOINERS = ("or", "nor", "and")
INTRODUCTIONS = ("my name is", "name is", "this is", "call me")
GREETINGS = ("morning", "afternoon", "evening")
DENIALS = (Cue.NO, Cue.NOT, Cue.WITHOUT)
# A negation doesn't reach past one of these.
NEW_THOUGHT = lexicon.word_set("i we just only that which who when where")


def is_wish(mark: Mark) -> bool:
    return bool(mark.slot) or mark.cue in (Cue.DAY_PART, Cue.DEGREE)


def is_negated(mark: Mark) -> bool:
    """Whether the person rules out what a mark says, alone or as an item of a list."""
    if _is_negated_before(mark) or _is_exception(mark):
        return True
    following = [*_later_items(mark)]
    # A comma makes a list in "not A, B or C", and none in "not A, B".
    is_listed = any(joiner for _, joiner in following)
    if _is_negated_after(following[-1][0] if is_listed else mark) or _is_negated_after(mark):
        return True
    item, joiner = _previous_item(mark)
    if joiner == "and" and mark.after().cue is Cue.PRAISE:
        return False
    while item and (is_listed := is_listed or bool(joiner)):
        if _is_negated_before(item) or _is_exception(item):
            return True
        item, joiner = _previous_item(item)
    return False


def is_given_up(mark: Mark) -> bool:
    """Whether the person takes a wish back, as in "forget the sea view"."""
    before = mark.before({*lexicon.ARTICLES, "about", "be", "for", "to"})
    is_about = mark.before(lexicon.ARTICLES).word in ("about", "if", "whether")
    if (
        before.cue in (Cue.DROP, Cue.NEEDLESS)
        or before.word == "skip"
        or (before.cue is Cue.ANY and is_about)
    ):
        return True
    verb = mark.after((Cue.NAME, Cue.THING))
    last = verb.after(lexicon.INTENSIFIERS) if verb.word in ("is", "does", "are") else verb
    is_dismissal = last.cue is Cue.NEEDLESS or (last.cue is Cue.ANY and last.word.startswith("not"))
    return is_dismissal and not last.after()


def is_only_mentioned(mark: Mark) -> bool:
    """Whether a value is part of a story or of small talk, as "today" is in "nice day today"."""
    clause, before = mark.clause, mark.before()
    if clause.has(Cue.WANT, Cue.BOOK, Cue.BOOK_IT):
        return False
    if clause.has(Cue.ASIDE) or mark.before(("about", *lexicon.ARTICLES)).cue is Cue.UNSURE:
        return True
    if before.word in INTRODUCTIONS and not mark.quantity:
        return True
    if before.word in ("is", "was") and before.before().word in lexicon.COMPANIONS:
        return True
    # What is said of a value in words that aren't understood may be praise or a complaint.
    unknown = [each for each in mark.later() if each.cue is Cue.UNKNOWN and not each.slot]
    is_subject = mark.before(lexicon.ARTICLES).word in ("", "and", "but", "because")
    is_described = any(each.before(lexicon.INTENSIFIERS).word in ("is", "are") for each in unknown)
    if is_subject and is_described and not (is_negated(mark) or clause.is_question):
        return True
    days = mark.quantity.days if mark.quantity else ()
    if not (mark.cue is Cue.DAY_PART or (days and days[0].ahead is not None)):
        return False
    others = [each for each in clause.marks if each.slot and each is not mark]
    if others or clause.has(Cue.THING, Cue.NOT, Cue.BUSY) or before.word in ("for", "on"):
        return False
    # "Morning!" is a greeting if more follows.
    is_greeting = mark.word in GREETINGS and clause.marks == [mark] and not mark.previous
    is_greeting &= mark.next is not None and mark.next.clause.sentence > 0
    return is_greeting or clause.has(Cue.CHAT, Cue.UNKNOWN)


def _previous_item(mark: Mark) -> tuple[Mark, str]:
    """Return the value before this one in a list for one slot, and the word that joins them."""
    joiner, item = "", mark.previous
    while item and not is_wish(item):
        if item.word in LIST_JOINERS:
            joiner = item.word
        elif item.word not in LIST_LINKS and item.cue not in LIST_LINKS:
            return NOTHING, ""
        item = item.previous
    if not item or item.clause.sentence != mark.clause.sentence:
        return NOTHING, ""
    is_alike = item.slot == mark.slot and (bool(mark.slot) or item.cue is mark.cue)
    return (item, joiner) if is_alike or joiner in ("or", "nor") else (NOTHING, "")


def _later_items(mark: Mark) -> Iterator[tuple[Mark, str]]:
    """Yield the values that follow in a list, each with the word that joins it on."""
    item = mark.next
    while item:
        if is_wish(item):
            previous, joiner = _previous_item(item)
            if previous is not mark:
                return
            yield item, joiner
            mark = item
        item = item.next


def _is_negated_before(mark: Mark) -> bool:
    nearest = mark.before(NOUN_LINKS)
    if nearest.cue is Cue.WITHOUT:
        return True
    if nearest.word == "no":
        # In "no 3 people", the number is a correction.
        return not (mark.quantity and mark.quantity.number is not None and mark.before() is nearest)
    bound = bound_of(mark)
    # In "I'm busy at 12, so before that", the bound says what is wanted.
    if (
        _is_when(mark)
        and mark.clause.has(Cue.BUSY)
        and not (bound and bound.clause is not mark.clause)
    ):
        return True
    for earlier in mark.earlier():
        if earlier.cue in (Cue.NOT, Cue.WITHDRAW, Cue.CANCEL) and earlier.word not in (
            "stop",
            "changed my mind",
        ):
            return True
        if earlier.word in lexicon.COMPLAINTS and earlier.after().word in lexicon.PREPOSITIONS:
            return earlier.before().cue not in DENIALS  # "I get sick on deck".
        is_subject = earlier.word in NEW_THOUGHT and earlier.before().cue is not Cue.NOT
        is_pronoun = earlier.word == "that" and earlier.after() is mark
        if is_wish(earlier) or earlier.cue is Cue.CORRECTION or (is_subject and not is_pronoun):
            break
    return False


def _is_negated_after(mark: Mark) -> bool:
    """Whether the clause goes on as in "Monday doesn't work" or "the street is too noisy"."""
    if mark.after().word == "elsewhere":
        return True
    if any(each.cue in (Cue.WANT, Cue.BOOK) for each in mark.earlier()):
        return False
    later = mark.later()
    for at, each in enumerate(later):
        if each.word in lexicon.COMPLAINTS and each.before().cue not in DENIALS:
            return True
        if (is_wish(each) and each.cue is not Cue.DAY_PART) or each.word in (
            "that",
            "which",
            "with",
        ):
            return False
        follows_verb = each.before(("far", "way", "a", "bit", "much")).word in lexicon.AUXILIARIES
        if each.word == "too" and follows_verb and each.after():
            return True
        is_not = each.word == "not" and (follows_verb or each.after().cue is not Cue.UNKNOWN)
        if each.cue is Cue.BAD or is_not:
            return not any(is_wish(rest) or rest.cue is Cue.NAME for rest in later[at:])
        if each.cue is Cue.NOT and not each.after():
            return True  # "Italian I hate".
    reply = mark.clause.marks[-1].next
    if mark.clause.is_question and reply and reply.cue in (Cue.NO, Cue.NOT):
        return not any(map(is_wish, reply.later()))  # "Monday? No way."
    return False


def _is_exception(mark: Mark) -> bool:
    """Whether a value ends a phrase such as "any day but the 6th"."""
    but = mark.before({*lexicon.ARTICLES, *lexicon.PREPOSITIONS})
    if but.word != "but" or not (name := but.previous):
        return False
    is_of_slot = mark.slot in name.slots or name.cue in (Cue.THING, Cue.DAY_PART)
    is_of_slot |= mark.cue is Cue.DAY_PART and name.cue is Cue.NAME
    opener = name.before(("type of", "kind of"))
    return name.word == "any" or (is_of_slot and (opener.cue is Cue.ANY or opener.word == "every"))


def _is_when(mark: Mark) -> bool:
    quantity = mark.quantity
    return mark.cue is Cue.DAY_PART or bool(quantity and (quantity.days or quantity.times))
