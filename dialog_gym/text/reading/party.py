"""Counting a party that is given in parts, as in "2 adults and 2 kids" or "me and my wife"."""

from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import EVERYBODY, Cue
from dialog_gym.text.reading.quantities import Quantity
from dialog_gym.text.reading.spotting import Mark, Utterance

GROWN_UPS = lexicon.word_set("adult adults grown senior seniors student students men women")
SELF = lexicon.word_set("me myself i")
JOINERS = lexicon.word_set("and plus")
GROUPS = lexicon.word_set("party group family")
ALONE = (("just", "me"), ("only", "me"), ("just", "myself"), ("by", "myself"), ("my", "own"))


def counts_people(mark: Mark) -> bool:
    """Whether a number is followed or preceded by words that show it to be a number of people."""
    after, before = mark.after(), mark.before()
    # In "2 first class tickets", a value and its slot's name come before the noun.
    is_kind = bool(after.entries) and not (after.quantity and after.quantity.is_bare)
    noun = after.after() if is_kind else after
    if is_kind and noun.cue is Cue.NAME and noun.word not in lexicon.ADMISSIONS:
        noun = noun.after()
    if after.word in lexicon.PEOPLE or {after.word, noun.word} & lexicon.ADMISSIONS:
        return True
    is_of_us = after.word == "of" and after.after().word == "us"
    is_group = before.word == "of" and before.before().word in GROUPS
    return is_of_us or is_group or (before.word, before.before().word) == ("are", "we")


def count_party(utterance: Utterance) -> bool:
    """Make one mark hold the size of a party that is given in parts, and use up the others.

    :return: Whether people were listed in a way that leaves their number open
    """
    vocabulary = utterance.vocabulary
    if not (slot := vocabulary.party or vocabulary.capacity):
        return False
    parts = {mark: size for mark in utterance.marks if (size := _size(mark, utterance, slot))}
    if not parts:
        return False
    totals = [mark for mark in utterance.marks if mark not in parts and _is_total(mark)]
    size = sum(parts.values())
    nouns = {mark.after().word for mark in parts}
    if any(mark.word in SELF and _is_listed(mark) for mark in utterance.marks) or (
        next(iter(parts)).before(lexicon.POSSESSIVES).word == "with" and "friends" in nouns
    ):
        size += 1
    elif not (GROWN_UPS & nouns or all(map(_stands_for_all, parts))):
        is_answer = utterance.focus == slot and all(mark.quantity for mark in parts)
        size = size if is_answer else 0
    if any(map(_is_uncounted, utterance.marks)):
        size = 0
    for mark in parts:
        mark.is_used = bool(mark.quantity)
    if totals:
        # "4 of us, with 2 kids" is 4, but "2 people and a child" may be 2 or 3.
        is_open = any(_is_added_to(total) for total in totals)
        for total in totals:
            total.is_used = is_open
        return is_open
    if size:
        holder = next(iter(parts))
        holder.quantity, holder.entries, holder.slot = Quantity(size), (), slot
        holder.is_used, holder.cue = False, Cue.VALUE
    return not size and any(mark.quantity for mark in parts)


def _size(mark: Mark, utterance: Utterance, slot: str) -> int:
    """Return how many people a mark adds to the party."""
    noun, before = mark.after(), mark.before()
    if mark.quantity and mark.quantity.is_bare and not mark.until:
        # A table may have a slot of its own for children.
        measures = utterance.vocabulary.measures
        is_others = any(each in measures for each in noun.slots) and slot not in noun.slots
        is_part = noun.word in lexicon.PEOPLE - EVERYBODY - GROUPS and not is_others
        is_plus = before.word in JOINERS and before.before().word in SELF and not noun.slots
        return int(mark.quantity.number or 0) if is_part or is_plus else 0
    if before.word in lexicon.POSSESSIVES or before.word in ("a", "an", "the"):
        if mark.word == "parents" or (mark.word == "couple" and utterance.focus in ("", slot)):
            return 2
        return int(mark.word in lexicon.COMPANIONS)
    if before.word in JOINERS and mark.word in lexicon.COMPANIONS:
        return 1
    is_alone = (before.word, mark.word) in ALONE or mark.word in ("alone", "solo")
    is_alone |= (
        mark.word in ("me", "myself")
        and utterance.focus == slot
        and before.word in ("", "for", "is")
    )
    if mark.word in SELF and _is_listed(mark):
        return 0
    companion = noun.after({*lexicon.ARTICLES, *lexicon.POSSESSIVES})
    has_company = noun.word in (*JOINERS, "with") and companion.cue is not Cue.NAME
    return int(is_alone and not has_company)


def _stands_for_all(mark: Mark) -> bool:
    return mark.word in ("couple", "me", "myself", "own", "alone", "solo")


def _is_total(mark: Mark) -> bool:
    if not (mark.quantity and mark.quantity.is_bare):
        return False
    return counts_people(mark) or (mark.before().word == "for" and not mark.after().slots)


def _is_added_to(total: Mark) -> bool:
    joiner = total.after(EVERYBODY)
    added = joiner.after(lexicon.ARTICLES | lexicon.POSSESSIVES)
    return joiner.word in JOINERS and (added.word in lexicon.PEOPLE or counts_people(added))


def _is_listed(me: Mark) -> bool:
    """Whether the speaker is an item in a list of people, as in "my wife and I"."""
    if me.before().word in JOINERS and me.before().before().word in lexicon.PEOPLE:
        return me.word != "i" or me.after().word != "am"
    item = me.next
    if me.word == "i" or not item or not (item.word in JOINERS or item.follows_pause):
        return False
    item = item.after() if item.word in JOINERS else item
    return bool(item.quantity) or item.after().word in lexicon.PEOPLE or counts_people(item.after())


def _is_uncounted(mark: Mark) -> bool:
    """Whether this is a group of unknown size, as in "me, my wife and the kids"."""
    is_group = mark.word in lexicon.PEOPLE - lexicon.COMPANIONS - EVERYBODY - {"parents"}
    is_group &= mark.word not in GROUPS or mark.before().before().word in JOINERS
    return is_group and mark.before().word in (*lexicon.POSSESSIVES, "the", "some")
