"""Finding the slots that an utterance asks for."""

from collections.abc import Collection, Iterator, Sequence

from dialog_gym.acts import TICKET
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.spotting import Clause, Mark, Utterance

# A name after one of these is something to be told, as in "I need the price".
DETERMINERS = lexicon.word_set("the their its it")
LIST_WORDS = {*DETERMINERS, *lexicon.word_set("a an and or also plus is please too of for them")}
# With one of these, "is it ...?" asks for a booking and not about one.
POSSIBILITY = lexicon.word_set("possible available free ok okay fine")


def take_checks(utterance: Utterance) -> list[str]:
    """Use up the values in questions such as "is it a sea view?", and return their slots."""
    slots: list[str] = []
    if any(mark.word in ("need", "must") for mark in utterance.marks):
        return slots  # "Does it have a lift? We need one."
    for clause in utterance.clauses:
        opener = clause.opener
        subject = opener.after()
        is_about_it = opener.word in ("is", "does", "are", "do", "has") and (
            subject.word in ("it", "that", "this", "they") or _is_truth(subject, utterance)
        )
        is_check = is_about_it or opener.word == "does it have"
        is_check &= (
            opener.word == "does it have"
            or subject.after().cue is not Cue.WORD
            or subject.after().word in lexicon.GRAMMAR
            or subject.after().word in ("include", "allow")
        )
        if not is_check or POSSIBILITY & {mark.word for mark in clause.marks}:
            continue
        for mark in clause.marks:
            slot = mark.slots[0] if _is_truth(mark, utterance) else mark.slot
            if slot in utterance.vocabulary.askable:
                mark.is_used = True
                slots.append(slot)
    return slots


def requests_of(utterance: Utterance, wished: Collection[str]) -> tuple[list[str], bool]:
    """Return the slots that are asked for, and whether any of them is more than a reminder.

    :param wished: The slots that the utterance gives values for
    """
    slots: list[str] = []
    is_asking, goes_on = False, False
    for clause in utterance.clauses:
        asked = [*_asked_in(clause, utterance, wished, goes_on)]
        if clause.has(Cue.BOOK, Cue.BOOK_IT) and not clause.has(Cue.NOT):
            asked.append(TICKET)
        is_listed = goes_on and _is_list_item(clause)
        is_asking |= bool(asked) and not clause.has(Cue.REMINDER)
        goes_on = bool({*asked} - {TICKET}) or is_listed
        slots += asked
    return slots, is_asking


def _is_truth(mark: Mark, utterance: Utterance) -> bool:
    return mark.cue is Cue.NAME and mark.slots[0] in utterance.vocabulary.truths


def _is_list_item(clause: Clause) -> bool:
    """Whether a clause begins with a name, so that it may carry on a list of them."""
    words = (m for m in clause.marks if m.word not in LIST_WORDS and m.cue is not Cue.WORD)
    return next(words, clause.marks[0]).cue is Cue.NAME


def _asked_in(
    clause: Clause, utterance: Utterance, wished: Collection[str], goes_on: bool
) -> Iterator[str]:
    vocabulary = utterance.vocabulary
    askable = vocabulary.askable.difference(wished)
    names = [m for m in clause.marks if m.cue in (Cue.NAME, Cue.ASKS) and not m.is_used]
    names = [name for name in names if askable.intersection(name.slots)]
    groups = _grouped([name for name in names if not _is_waived(name)])
    for at, group in enumerate(groups):
        slots = [slot for slot in _shared_slots(group) if slot in askable]
        name = group[0]
        is_only_told = vocabulary.chosen.isdisjoint(name.slots) and TICKET not in name.slots
        is_asked = _is_asked(name, clause, utterance) or (goes_on and _is_list_item(clause))
        is_asked &= not at or _is_listed(name)
        if slots and (is_asked or (is_only_told and _is_noun_of_its_own(name))):
            # "Where is it?" is better answered by an address than by an area.
            yield min(slots, key=lambda slot: (slot != utterance.focus, slot in vocabulary.chosen))
    is_open = clause.opener.cue in (Cue.QUESTION, Cue.HELP) and len(clause.marks) > 1
    is_open |= clause.has(Cue.HELP) and clause.opener.word != "help"
    is_bare = not any(
        mark.slot or mark.cue in (Cue.NAME, Cue.ASKS, Cue.UNKNOWN) for mark in clause.marks
    )
    # "What do you have?" asks for the slot that the agent has just asked about.
    if is_open and is_bare and utterance.heard.requests and utterance.focus in askable:
        yield utterance.focus


def _is_waived(name: Mark) -> bool:
    """Whether a name is the person's own ("my address") or is not wanted."""
    is_own = name.before().word in lexicon.POSSESSIVES
    return is_own or any(mark.cue in (Cue.NEEDLESS, Cue.NOT) for mark in name.earlier()[:3])


def _is_asked(name: Mark, clause: Clause, utterance: Utterance) -> bool:
    earlier = name.earlier()
    if any(mark.cue in (Cue.QUESTION, Cue.REMINDER, Cue.HELP) for mark in earlier):
        # In "which rooms have a sea view", the question is not about the last name.
        return not any(mark.slot for mark in earlier) or _is_listed(name)
    if name.cue is Cue.ASKS:
        return name is clause.opener or " " in name.word or name.before().word in ("know", "ask")
    if TICKET in name.slots:
        return False
    is_determined = name.before(("type of", "kind of")).word in DETERMINERS
    if is_determined and (clause.has(Cue.WANT) or clause.is_question):
        return name.before(LIST_WORDS).word not in lexicon.PREPOSITIONS
    is_bare = all(mark.cue is Cue.NAME or mark.word in LIST_WORDS for mark in clause.marks)
    is_whole = not any(mark.slot for mark in utterance.marks)
    return is_bare and (clause.is_question or is_whole)


def _is_listed(name: Mark) -> bool:
    before = name.before((*lexicon.ARTICLES, *DETERMINERS, "type of", "kind of"))
    return before.word in ("and", "or", "as well", "with") or before.cue is Cue.NAME


def _is_noun_of_its_own(name: Mark) -> bool:
    """Whether a name stands as a noun, unlike "located" in "located in the north"."""
    is_verb = name.before().word in ("to", "not", "i", "we", "can", "that", "which", "it")
    is_verb |= bool(name.before().slot) and name.after().word not in ("and", "please", "number")
    return name.cue is Cue.NAME and not is_verb and not name.word.endswith("ed")


def _grouped(names: Sequence[Mark]) -> list[list[Mark]]:
    """Group the names that speak of one slot, as in "movie theater" or "when does it leave"."""
    groups: list[list[Mark]] = []
    for name in names:
        last = groups[-1][-1] if groups else None
        if (last and not {*last.slots}.isdisjoint(name.slots)) or (
            last
            and name.before() is last
            and last.cue is Cue.NAME
            and last.before().cue is Cue.QUESTION
        ):
            groups[-1].append(name)
        else:
            groups.append([name])
    return groups


def _shared_slots(group: Sequence[Mark]) -> Sequence[str]:
    slots = group[0].slots
    for name in group[1:]:
        slots = [slot for slot in slots if slot in name.slots] or name.slots
    return slots
