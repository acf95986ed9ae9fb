"""Wishes that name no value: "any day", "I don't mind", "another time" and a bare yes or no."""

from collections.abc import Iterator, Sequence

from dialog_gym.acts import NOMATCH, TICKET
from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.ranges import bound_of
from dialog_gym.text.reading.spotting import Mark, Utterance

INDIFFERENT = (Cue.ANY, Cue.UNSURE, Cue.NEEDLESS, Cue.DROP)
ANY_THING = ("anything", "anywhere")
NAME_LINKS = {*lexicon.ARTICLES, "type of", "kind of", "sort of", "other", "particular", "of"}
HESITATIONS = lexicon.word_set("oh um uh er well hmm")
BARE_CUES = (Cue.NO, Cue.NOT, Cue.WITHOUT, Cue.THANKS)
# With one of these, a yes or a no is about something else than the agent's question.
NO_ANSWERS = (Cue.CORRECTION, Cue.AGAIN, Cue.BOOK_IT, Cue.CANCEL, Cue.WITHDRAW, Cue.DROP, Cue.BYE)


def valueless_wishes(utterance: Utterance, stated: Sequence[Wish]) -> Iterator[Wish]:
    """Yield the wishes that name no value.

    :param stated: The wishes that do
    """
    answered = {wish.slot for wish in stated}
    for mark in utterance.marks:
        for wish in _wishes_of(mark, utterance):
            answered.add(wish.slot)
            yield wish
    if utterance.heard.intent == "request" and utterance.focus not in (*answered, ""):
        yield from _yes_or_no(utterance)


def rather_without(slot: str, utterance: Utterance) -> Iterator[Wish]:
    """Yield the wishes of "I don't need breakfast": either will do, but "no" is better."""
    truths = utterance.vocabulary.truths[slot]
    yield Wish(slot, Relation.ANY)
    yield Wish(slot, Relation.ONE_OF, [*truths.values()], "any", [truths.get(False, "")])


def _wishes_of(mark: Mark, utterance: Utterance) -> Iterator[Wish]:
    if mark.slot:
        return
    if mark.cue is Cue.NONE_FOUND:
        for slot in _slots([mark.after()], utterance):
            yield Wish(slot, values=[NOMATCH])
    elif mark.cue in INDIFFERENT or mark.word in ANY_THING:
        for slot in _waived(mark, utterance):
            if mark.cue is Cue.NEEDLESS and slot in utterance.vocabulary.truths:
                yield from rather_without(slot, utterance)
            else:
                yield Wish(slot, Relation.ANY)
    elif mark.cue is Cue.OTHER and not _is_in_question(mark):
        is_of_person = mark.word.split()[0] in ("someone", "somebody", "anyone")
        people = utterance.vocabulary.person_slots[:1] if is_of_person else []
        for slot in people or _slots([mark.after(NAME_LINKS)], utterance):
            yield Wish(slot, Relation.OTHER)
    elif mark.word in ("that", "this") and any(each.cue is Cue.NOT for each in mark.earlier()):
        yield from (Wish(slot, Relation.OTHER) for slot in _slots([mark.after()], utterance))
    elif mark.cue is Cue.CHANGE or mark.word == "wrong":
        names = [name for name in mark.clause.marks if not name.is_used]
        yield from (Wish(slot, Relation.OTHER) for slot in _slots(names, utterance))


def _is_in_question(mark: Mark) -> bool:
    return any(each.cue is Cue.QUESTION for each in mark.earlier())


def _waived(mark: Mark, utterance: Utterance) -> list[str]:
    """Return the slots that a word such as "any" leaves open."""
    after = mark.after(NAME_LINKS)
    if mark.word == "anywhere" and mark.cue is Cue.NAME:
        is_narrowed = bool(mark.after((*lexicon.PREPOSITIONS, "the")).slot)
        return [] if is_narrowed else _slots([mark], utterance)
    if mark.word in ("any", "either", *ANY_THING):
        # "Are there any seats?" gives up nothing, and neither does "any double rooms".
        if mark.before().cue is Cue.WANT and mark.before().word.split()[0] in lexicon.AUXILIARIES:
            return []
        names = _with_listed([after]) if after.cue is Cue.NAME else []
        if not names and mark is not mark.clause.opener and mark.after():
            return []
    else:
        names = _with_listed([name for name in mark.clause.marks if not name.is_used])
    dates = utterance.vocabulary.date_slots
    dated = [each.slot for each in mark.later() if each.slot in dates and bound_of(each)]
    if after.word == "time" and (dated or utterance.focus in dates) and not mark.earlier():
        after.is_used = True  # "Any time after the 16th" is about the date.
        return dated or [utterance.focus]
    if slots := _slots(names, utterance):
        return slots
    valued = {each.slot for each in mark.later() if each.slot}
    if mark.word not in ("either", *ANY_THING) and not after.slot:
        valued.clear()  # "I don't mind, as long as it's cheap" is an answer and a wish.
    is_of_value = any(each.slot for each in mark.clause.marks) and mark.cue in (
        Cue.DROP,
        Cue.NEEDLESS,
    )
    if valued - {utterance.focus} or is_of_value or (after.cue is Cue.DEGREE and not after.slot):
        return []
    is_guess = mark.cue is Cue.UNSURE and utterance.focus in utterance.vocabulary.details
    is_answer = utterance.heard.intent != "inform" and mark.cue is not Cue.DROP and not is_guess
    return [utterance.focus] if utterance.focus and is_answer else []


def _with_listed(names: list[Mark]) -> list[Mark]:
    """Add the names that follow in a list, as in "any day, time and price"."""
    mark = names[-1].next if names else None
    while mark and (mark.word in ("and", "or", "the") or mark.cue is Cue.NAME):
        if mark.cue is Cue.NAME:
            if mark.is_used or mark.after().word not in ("", "and", "or", "is", "will do"):
                break
            names = [*names, mark]
        mark = mark.next
    return names


def _slots(marks: Sequence[Mark], utterance: Utterance) -> list[str]:
    """Return the slot that each name among the marks stands for, and use those names up."""
    vocabulary, slots = utterance.vocabulary, []
    for name in marks:
        own = [slot for slot in name.slots if slot != TICKET]
        chosen = [slot for slot in own if slot in vocabulary.chosen]
        is_thing = TICKET in name.slots and not chosen
        if name.cue in (Cue.NAME, Cue.ASKS) and own and not is_thing:
            if not chosen and name.clause.has(Cue.WANT, Cue.QUESTION):
                continue
            name.is_used = True
            slots.append(utterance.focus if utterance.focus in own else (chosen or own)[0])
    return list(dict.fromkeys(slots))


def _yes_or_no(utterance: Utterance) -> Iterator[Wish]:
    """Read a yes or a no as the answer to the agent's question about a slot."""
    slot, vocabulary = utterance.focus, utterance.vocabulary
    marks = [mark for mark in utterance.marks if mark.word not in HESITATIONS]
    if not marks or slot in vocabulary.details or utterance.has(*NO_ANSWERS):
        return
    first = marks[0]
    is_bare = all(mark.cue in BARE_CUES or mark.word in lexicon.GRAMMAR for mark in marks)
    is_no = first.cue is Cue.NO and not first.after().slot
    is_no |= is_bare and utterance.has(Cue.NOT, Cue.WITHOUT)
    if truths := vocabulary.truths.get(slot):
        is_yes = (not is_no and first.clause.has(Cue.YES, Cue.PRAISE)) or (
            is_bare and first.word == "with"
        )
        is_yes &= not any(mark.slot for mark in first.clause.marks)
        if is_yes != is_no and not utterance.has(Cue.QUESTION, Cue.ASKS):
            values = [truths[is_yes]] if is_yes in truths else []
            yield Wish(slot, values=values, words="yes" if is_yes else "no")
    elif is_no and (is_bare or marks[1].word == "but"):
        # "Do you have an area in mind?" "No."
        yield Wish(slot, Relation.ANY)
