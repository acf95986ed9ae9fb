"""Telling a value that is wanted from one that is ruled out, given up or merely mentioned."""

from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.ranges import BOUNDS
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
# A negation doesn't reach past one of these.
NEW_THOUGHT = lexicon.word_set("i we just only that which who when where")


def is_wish(mark: Mark) -> bool:
    return bool(mark.slot) or mark.cue in (Cue.DAY_PART, Cue.DEGREE)


def is_negated(mark: Mark) -> bool:
    """Whether the person rules out what a mark says."""
    if _is_negated_before(mark) or _is_negated_after(mark):
        return True
    # "Not Monday morning" rules out both words, which is never wrong.
    if mark.cue is Cue.DAY_PART and mark.before().quantity:
        return is_negated(mark.before())
    item, joiner = previous_item(mark)
    if item and (joiner or _is_list_continued(mark)):
        return is_negated(item) and not (joiner == "and" and mark.after().cue is Cue.PRAISE)
    return False


def is_given_up(mark: Mark) -> bool:
    """Whether the person takes a wish back, as in "forget the sea view"."""
    before = mark.before({*lexicon.ARTICLES, "about", "be", "for", "to"})
    is_about = mark.before(lexicon.ARTICLES).word in ("about", "if", "whether")
    if before.cue in (Cue.DROP, Cue.NEEDLESS) or (before.cue is Cue.ANY and is_about):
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
    if before.word in ("is", "was") and before.before().word in lexicon.COMPANIONS:
        return True
    days = mark.quantity.days if mark.quantity else ()
    if not (mark.cue is Cue.DAY_PART or (days and days[0].ahead is not None)):
        return False
    others = [each for each in clause.marks if each.slot and each is not mark]
    is_business = bool(others) or clause.has(Cue.THING, Cue.NOT, Cue.BUSY)
    return (
        clause.has(Cue.CHAT, Cue.UNKNOWN) and not is_business and before.word not in ("for", "on")
    )


def previous_item(mark: Mark) -> tuple[Mark, str]:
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


def _next_item(mark: Mark) -> tuple[Mark, str]:
    item = mark.next
    while item and not is_wish(item):
        item = item.next
    previous, joiner = previous_item(item) if item else (NOTHING, "")
    return (item, joiner) if item and previous is mark else (NOTHING, "")


def _is_list_continued(mark: Mark) -> bool:
    """Whether a comma is that of "not A, B or C", and not that of "not A, B"."""
    item, joiner = _next_item(mark)
    return bool(item) and (bool(joiner) or _is_list_continued(item))


def _is_negated_before(mark: Mark) -> bool:
    nearest = mark.before(NOUN_LINKS)
    if nearest.cue is Cue.WITHOUT:
        return True
    if nearest.word == "no":
        # In "no 3 people", the number is a correction.
        return not (mark.quantity and mark.quantity.number is not None and mark.before() is nearest)
    if _is_when(mark) and mark.clause.has(Cue.BUSY):
        return True
    for earlier in mark.earlier():
        if earlier.cue in (Cue.NOT, Cue.WITHDRAW, Cue.CANCEL) and earlier.word not in (
            "stop",
            "changed my mind",
        ):
            return True
        is_subject = earlier.word in NEW_THOUGHT and earlier.before().cue is not Cue.NOT
        is_pronoun = earlier.word == "that" and earlier.after() is mark
        if is_wish(earlier) or earlier.cue is Cue.CORRECTION or (is_subject and not is_pronoun):
            break
    return False


def _is_negated_after(mark: Mark) -> bool:
    """Whether the clause goes on as in "Monday doesn't work" or "Monday is no good"."""
    later = mark.later()
    for at, each in enumerate(later):
        if (is_wish(each) and each.cue is not Cue.DAY_PART) or each.word in (
            "that",
            "which",
            "with",
        ):
            break
        is_verbal = each.word == "not" and each.before().word in lexicon.AUXILIARIES
        if each.cue is Cue.BAD or is_verbal:
            return not any(is_wish(rest) or rest.cue is Cue.NAME for rest in later[at:])
        if each.cue is Cue.NOT and not each.after() and each.word != "not":
            return True  # "Italian I hate".
    item, joiner = _next_item(mark)
    return bool(item) and bool(joiner) and _is_negated_after(item)


def _is_when(mark: Mark) -> bool:
    quantity = mark.quantity
    return mark.cue is Cue.DAY_PART or bool(quantity and (quantity.days or quantity.times))
