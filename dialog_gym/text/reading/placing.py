"""Deciding which slot each value belongs to, by weighing the evidence of the words around it."""

from collections.abc import Iterable
from itertools import takewhile

from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.negation import is_negated
from dialog_gym.text.reading.party import counts_people
from dialog_gym.text.reading.quantities import Quantity
from dialog_gym.text.reading.ranges import BOUNDS, TEMPORAL_BOUNDS, bound_of, can_read, is_in_span
from dialog_gym.text.reading.spotting import NOTHING, Mark, Utterance
from dialog_gym.text.reading.tokens import CURRENCIES
from dialog_gym.text.reading.vocabulary import SlotValue

# The weight of each kind of evidence that a value belongs to a slot.
SENTENCE = 12  # One of the domain's own sentences for the slot surrounds it.
NAME_AFTER = 7  # "3 guests"
LEAD = 6  # "from Leeds"
NAME_BEFORE = 5  # "a price under 100"
FORM = 4  # "7pm" can only be a time.
IN_FOCUS = 3  # The agent has just spoken of the slot.
HINT = 2  # "at 7" is likely a time, and "for 2" a number of people.
FITS = 1  # The slot has such a value.
# A number of fewer digits could be anything.
TELLING_DIGITS = 4
# A word with one of these cues is readily a value too, as "Budget" or "Evening" may be.
WEAK_CUES = (Cue.UNKNOWN, Cue.WORD, Cue.THING, Cue.DEGREE, Cue.DAY_PART, Cue.CHAT)
# What may stand between a slot's name and its value.
NAME_LINKS: set[str | Cue] = {
    *lexicon.word_set("is are was be of a an the i we would it called at in on to as"),
    *BOUNDS,
    Cue.WANT,
    Cue.BETWEEN,
}
# "For 100" is more likely a price than a number of people.
CROWD = 20
NOUNS = (Cue.UNKNOWN, Cue.NAME, Cue.THING)
PLACES_IN_LIST = {"1th": 0, "former": 0, "2th": 1, "3th": 2, "4th": 3, "last": -1, "latter": -1}


def place_values(utterance: Utterance) -> list[str]:
    """Give each mark that is a value its ``slot``.

    :return: The slots that a value fits equally well, so that it was given to none of them
    """
    undecided = []
    for mark in utterance.marks:
        if mark.is_used or mark.slot or _pick_from_list(mark, utterance):
            continue
        if not (mark.entries or mark.quantity) or _is_pronoun(mark, utterance):
            continue
        weights = {slot: evidence(mark, slot, utterance) for slot in _candidates(mark, utterance)}
        ranks = {
            slot: (weight, slot == utterance.focus, slot in utterance.vocabulary.chosen)
            for slot, weight in weights.items()
            if weight >= _needed(mark, slot, utterance)
        }
        best = [slot for slot, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1 and not (mark.quantity and not mark.quantity.is_bare):
            undecided += best
            mark.is_used = True
        elif best:
            _place(mark, best[0], utterance)
    return undecided


def framing(mark: Mark, slot: str, utterance: Utterance) -> int:
    """Return how well one of the domain's sentences for a slot fits around a mark."""
    best = 0
    for before, after in utterance.vocabulary.frames[slot]:
        left = _shared(reversed(before), reversed(utterance.words[: mark.start]))
        if left + _shared(after, utterance.words[mark.end :]) == len(before) + len(after) > 1:
            best = max(best, SENTENCE + left)
        elif left and before[-1] in lexicon.PREPOSITIONS:
            best = max(best, HINT)
    return best


def evidence(mark: Mark, slot: str, utterance: Utterance) -> float:
    """Return the weight of the evidence that a mark is a value of a slot."""
    is_in_focus = slot == utterance.focus and all(m.slot != slot for m in utterance.marks)
    weight: float = framing(mark, slot, utterance) + IN_FOCUS * is_in_focus
    after, before = mark.after(), _name_before(mark)
    # In "depart Leeds arrive York", each name goes with the value after it.
    is_next_name = slot in utterance.vocabulary.ends and after.after(NAME_LINKS).cue is not Cue.WORD
    is_name = after.cue is Cue.NAME and slot not in utterance.vocabulary.truths and not is_next_name
    if is_name and slot in after.slots:
        weight += NAME_AFTER
    bound = bound_of(mark)
    if slot in (*before.slots, *bound.slots, *bound.before().slots):
        weight += NAME_BEFORE
    elif slot in next((m.slots for m in mark.earlier() if m.cue is Cue.NAME), ()):
        weight += FITS / 2
    weight += _list_evidence(mark, slot, utterance)
    if mark.quantity and slot in utterance.vocabulary.measures:
        return weight + _quantity_evidence(mark, mark.quantity, slot, utterance)
    is_whole = not mark.is_partial and any(entry.slot == slot for entry in mark.entries)
    return weight + _lead_evidence(mark, slot, utterance) + FITS * is_whole


def leading_to(mark: Mark, utterance: Utterance) -> str | None:
    """Return the slot of places that "from" or "to" before a mark leads to, if there is one."""
    vocabulary, word = utterance.vocabulary, mark.before(lexicon.ARTICLES).word
    places = (slot for slot in vocabulary.ends if slot not in vocabulary.measures)
    leads = (slot for slot in places if word in vocabulary.ends[slot].leads)
    return next(leads, None) if word in ("from", "to") else None


def _place(mark: Mark, slot: str, utterance: Utterance) -> None:
    mark.slot = slot
    if mark.cue is not Cue.DEGREE:
        mark.cue = Cue.VALUE
    for name in (mark.after(), _name_before(mark)):
        if slot in name.slots and name.cue is Cue.NAME:
            name.is_used = True


def _candidates(mark: Mark, utterance: Utterance) -> Iterable[str]:
    vocabulary = utterance.vocabulary
    slots = [entry.slot for entry in mark.entries]
    if mark.quantity:
        slots += [slot for slot, each in vocabulary.measures.items() if can_read(each, mark)]
        # "Room 999" is a room, though the table has no such one.
        labels = (
            mark.before(("number",)).slots if mark.quantity.is_bare and not mark.after() else ()
        )
        slots += [slot for slot in labels if vocabulary.is_numbered(slot)]
    elif (slot := leading_to(mark, utterance)) and vocabulary.ends.keys() & slots:
        slots.append(slot)
    return dict.fromkeys(slots)


def _needed(mark: Mark, slot: str, utterance: Utterance) -> float:
    """Return the evidence that it takes to believe that a mark is a value of a slot."""
    vocabulary = utterance.vocabulary
    if slot in vocabulary.truths:
        return NAME_BEFORE + FITS
    if mark.quantity:
        if slot in vocabulary.measures:
            return FITS + HINT
        is_telling = mark.quantity.number is None or mark.end - mark.start > 1
        is_long = mark.quantity.is_bare and len(mark.word) >= TELLING_DIGITS and not bound_of(mark)
        is_unlike_count = is_telling or is_long or _is_label(mark)
        return 0 if is_unlike_count and mark.entries else IN_FOCUS + FITS
    is_plain = mark.cue is Cue.UNKNOWN or (mark.end - mark.start > 1 and mark.cue is Cue.WORD)
    is_speaker = slot in vocabulary.person_slots and mark.before().word == "am"
    if is_speaker or (mark.word in lexicon.PEOPLE and _is_about_party(mark)):
        return SENTENCE
    if slot not in vocabulary.chosen:
        is_wished = mark.before(lexicon.ARTICLES).word in ("with", "no", "near", "in", "at", "on")
        is_wished |= mark.before().word in ("a", "an") or is_negated(mark)
        is_wished |= _is_short_name(mark, utterance)
        is_wished &= not mark.before().slot
        if mark.is_partial and slot != utterance.focus:
            return 0 if is_plain and is_wished else SENTENCE
        return 0 if is_plain else IN_FOCUS
    if mark.is_partial:
        is_plain |= slot in vocabulary.person_slots and _stands_as_noun(mark, utterance)
        return 0 if is_plain else IN_FOCUS + FITS * (len(mark.clause.marks) > 3)
    if mark.end - mark.start > 1 and mark.cue not in (Cue.NAME, Cue.ANY):
        return 0
    if mark.cue in WEAK_CUES and mark.word not in lexicon.GRAMMAR:
        return 0
    if mark.cue is not Cue.ANY and _stands_as_noun(mark, utterance):
        return 0
    is_answer = mark.start == 0 and utterance.heard.intent == "request" and mark.cue is not Cue.ANY
    return FITS + (IN_FOCUS if is_answer else NAME_BEFORE)


def _is_short_name(mark: Mark, utterance: Utterance) -> bool:
    """Whether a word is typed as a name and is most of a value, as "Kia" is of "Kia Sorento"."""
    is_short = mark.entries[0].value.count(" ") <= mark.end - mark.start
    return is_short and utterance.tokens[mark.start].typed.istitle()


def _is_label(mark: Mark) -> bool:
    """Whether an ordinal names a kind, as in "first class" or "in second"."""
    is_ordinal = bool(mark.quantity and mark.quantity.is_ordinal)
    return is_ordinal and mark.before().word != "the" and mark.after().word != "1"


def _is_about_party(mark: Mark) -> bool:
    """Whether a word such as "family" speaks of the people, and not of a kind of room."""
    before = mark.before()
    is_counted = bool(before.quantity and before.quantity.is_bare) and not mark.after().slots
    is_sized = mark.after().word == "of" and bool(mark.after().after().quantity)
    return is_counted or is_sized or before.word in lexicon.POSSESSIVES


def _stands_as_noun(mark: Mark, utterance: Utterance) -> bool:
    """Whether a word with another sense is used as a name, as in "with Max" or "a dentist"."""
    token = utterance.tokens[mark.start]
    if token.typed[1:].islower() and token.typed[0].isupper() and mark.before():
        return True
    is_grammar = mark.word in lexicon.GRAMMAR and mark.word not in lexicon.FIRST_NAMES
    is_last = mark.after().cue is not Cue.UNKNOWN and mark.after().cue is not Cue.THING
    is_object = mark.before().word in ("with", "in", "at", "to", "from", "a", "an", "see")
    return is_object and is_last and not is_grammar and not mark.after().quantity


def _name_before(mark: Mark) -> Mark:
    name = mark.before(NAME_LINKS)
    # "A price of 100" gives a price, but "the address of Oak Hall" gives no address.
    is_owned = not mark.quantity and mark.before(lexicon.ARTICLES).word == "of"
    return name if name.cue is Cue.NAME and not (name.is_used or is_owned) else NOTHING


def _list_evidence(mark: Mark, slot: str, utterance: Utterance) -> float:
    """Return the evidence from a value that this one is an alternative to, as in "7 or 8pm"."""
    previous = mark.previous or NOTHING
    if previous.word == "or" and previous.before().slot == slot:
        return LEAD
    if previous.slot == slot and mark.follows_pause and is_negated(previous):
        return LEAD
    other = mark.after().after() if mark.after().word == "or" else NOTHING
    measure = utterance.vocabulary.measures.get(slot)
    if mark.quantity and other.quantity and measure and can_read(measure, other):
        return _quantity_evidence(other, other.quantity, slot, utterance)
    return 0


def _lead_evidence(mark: Mark, slot: str, utterance: Utterance) -> float:
    if not (end := utterance.vocabulary.ends.get(slot)):
        return 0
    word = mark.before({*lexicon.ARTICLES, "of"}).word
    if word in end.leads:
        return LEAD
    if any(other.slot == slot for other in utterance.marks):
        return -FITS
    if end is not lexicon.START:
        return FORM * (mark.after().word == "from")
    # "Leeds to York", "between Leeds and York", and "I am in Leeds".
    following = mark.next.next if mark.next and mark.next.word == "and" else mark.next
    is_paired = following is not None and any(entry.slot == slot for entry in following.entries)
    return FORM if mark.after().word == "to" or is_paired else HINT * (word in ("in", "at"))


def _quantity_evidence(mark: Mark, quantity: Quantity, slot: str, utterance: Utterance) -> float:
    measure, before = utterance.vocabulary.measures[slot], mark.before()
    weight: float = FITS * is_in_span(measure, mark)
    if end := utterance.vocabulary.ends.get(slot):
        # Of a departure and an arrival, "by 10" is the arrival, and "at 10" the departure.
        weight += FITS / 4 * ((before.word in ("by", "to", "until")) == (end is lexicon.FINISH))
    last = mark.until or quantity
    if quantity.number is None or last.number is None:
        return weight + FORM
    if unit := last.unit or quantity.unit:
        is_money = unit in CURRENCIES.values() and measure.dimension == "price"
        return weight + FORM * (unit == measure.unit or is_money)
    if quantity.is_ordinal:
        is_day = (
            bool(measure.days)
            and mark.after().cue not in (*NOUNS, Cue.DEGREE)
            and mark.after().word != "1"
        )
        is_spelt = utterance.tokens[mark.start].typed.isalpha()
        return weight + FORM * (is_day and (not is_spelt or before.word == "the"))
    return weight + _bare_number_evidence(mark, slot, utterance)


def _bare_number_evidence(mark: Mark, slot: str, utterance: Utterance) -> float:
    vocabulary = utterance.vocabulary
    measure, bound = vocabulary.measures[slot], bound_of(mark)
    before, after = mark.before(), mark.after()
    is_party = slot == (vocabulary.party or vocabulary.capacity)
    if counts_people(mark):
        return NAME_AFTER if is_party else -IN_FOCUS
    if after.cue in (Cue.THING, Cue.NAME) and not bound and before.word != "at":
        return 0 if slot in after.slots else -IN_FOCUS
    if (
        is_party
        and not (bound or (mark.until and before.word != "for"))
        and after.cue is not Cue.UNKNOWN
    ):
        if before.word == "for":
            return HINT + FITS * (mark.quantity is not None and (mark.quantity.number or 0) < CROWD)
        is_alone = before.word not in (*lexicon.PREPOSITIONS, "the") and before.cue is not Cue.NAME
        # A number with nothing after it may as well be of nights, or a slip in another answer.
        is_last = not (after or vocabulary.stay or len(utterance.marks) == 1)
        return HINT * (is_alone and (is_last or after.word in ("for", "please", "to", "on", "at")))
    if is_party and bound and bound.before().word == "for" and is_in_span(measure, mark):
        return FORM
    # "Around 7" and "between 12 and 2" go to the slot that has such numbers.
    is_wide = bool(mark.until or bound) and is_in_span(measure, mark)
    if measure.times:
        is_time = before.word in ("at", "from") or bound.cue in TEMPORAL_BOUNDS
        is_time |= Cue.DAY_PART in (mark.after(("in", "the", "at")).cue, before.cue)
        is_time |= "." in mark.word and before.word == "the"
        is_wide &= bound.cue not in (Cue.BELOW, Cue.AT_MOST, Cue.ABOVE, Cue.AT_LEAST)
        # After an offer, "make it 8" may be the time as well as the party.
        is_bare_change = utterance.answers_offer and before.cue is Cue.WANT and not after
        return FORM if is_time else HINT * (is_wide or is_bare_change)
    if measure.days:
        return HINT * (before.word == "the")
    if measure.dimension == "price":
        is_limit = bool(bound) and bound.cue not in (*TEMPORAL_BOUNDS, Cue.AROUND, Cue.OR_SO)
        return HINT + FITS if is_limit else HINT * (is_wide or before.word == "for")
    return FITS * is_wide * (slot not in vocabulary.details)


def _is_pronoun(mark: Mark, utterance: Utterance) -> bool:
    """Whether this is the "one" of "the late one", and not that of "just one"."""
    if utterance.tokens[mark.start].typed.lower() != "one" or mark.end - mark.start > 1:
        return False
    is_counting = mark.after().cue is Cue.NAME or counts_people(mark) or bool(bound_of(mark))
    is_number = mark.before().word in ("", "for", "just", "only", "at", "make it")
    is_number &= mark.after().word not in ("with", "that", "in", "of", "which", "near")
    is_number |= not mark.after() and mark.before().word in ("be", "like", "is", "of")
    is_number |= mark.before(("the",)).word in ("just", "only") and not mark.after()
    mark.is_used = not (is_counting or is_number or mark.until)
    return mark.is_used


def _pick_from_list(mark: Mark, utterance: Utterance) -> bool:
    """Read "the second one" as one of the options that the agent has listed."""
    options, slot = utterance.heard.options, utterance.focus
    place = PLACES_IN_LIST.get(mark.word, len(options))
    if (
        not options
        or place >= len(options)
        or mark.after().word not in ("", "1", "option", "please", "is")
    ):
        return False
    measure = utterance.vocabulary.measures.get(slot)
    is_own_value = any(entry.slot == slot for entry in mark.entries)
    if mark.after().word != "1" and (is_own_value or (measure and measure.days and place >= 0)):
        return False
    mark.entries, mark.quantity, mark.is_partial = [SlotValue(slot, options[place])], None, False
    _place(mark, slot, utterance)
    return True


def _shared(these: Iterable[str], those: Iterable[str]) -> int:
    """Return how many words two sequences begin with in common."""
    return sum(takewhile(bool, map(str.__eq__, these, those)))
