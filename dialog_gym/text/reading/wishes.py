"""Turning the values in an utterance into wishes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading import lexicon, ranges
from dialog_gym.text.reading.degrees import degree_wish, is_modified
from dialog_gym.text.reading.indifference import rather_without
from dialog_gym.text.reading.lexicon import Cue, DayPart
from dialog_gym.text.reading.negation import is_given_up, is_negated, is_only_mentioned
from dialog_gym.text.reading.placing import SENTENCE, framing
from dialog_gym.text.reading.quantities import Quantity
from dialog_gym.text.reading.ranges import Match
from dialog_gym.text.reading.spotting import Mark, Utterance
from dialog_gym.text.reading.tokens import words_of

# After one of these, a second date is the end of a stay.
STAY_ENDS = lexicon.word_set("leave leaving until out checkout depart departing end ending back")
NEGATIVE_STARTS = ("no", "not", "non", "without")

# A wish, with the mark that makes it.
Stated = tuple[Mark, Wish]


def stated_wishes(utterance: Utterance) -> list[Stated]:
    """Return a wish for each value, adjective, part of the day and yes-or-no slot that is named."""
    stated = [*_stay(utterance)]
    for mark in utterance.marks:
        if not mark.is_used and (wishes := [*_wishes_of(mark, utterance)]):
            mark.is_used = True
            stated += [(mark, wish) for wish in wishes]
    return stated


def _wishes_of(mark: Mark, utterance: Utterance) -> Iterator[Wish]:
    vocabulary = utterance.vocabulary
    is_adjective = not mark.slot or is_modified(mark) or is_negated(mark)
    if mark.cue is Cue.DEGREE and is_adjective and (wish := degree_wish(mark, utterance)):
        mark.slot = wish.slot
        if is_given_up(mark):
            yield Wish(wish.slot, Relation.ANY)
        else:
            yield Wish(wish.slot, Relation.UNSURE) if is_only_mentioned(mark) else wish
    elif mark.slot:
        yield from _value_wishes(mark, mark.slot, _match(mark, utterance), utterance)
    elif mark.day_part and (slot := _time_slot(mark, utterance)):
        times = [each for each in mark.clause.marks if each.slot == slot and each.quantity]
        if any(not (each.until or ranges.bound_of(each)) for each in times):
            return  # In "5 in the afternoon", it has only told am from pm.
        if mark.before().slot in vocabulary.date_slots and is_negated(mark.before()):
            return  # "Not Monday morning" rules out the whole day, which is never wrong.
        found = ranges.match_day_part(
            vocabulary.measures[slot], mark.day_part, mark.before(("the",)).cue
        )
        yield from _value_wishes(mark, slot, found, utterance)
    elif mark.cue is Cue.VAGUE_DATE and not is_only_mentioned(mark):
        slots = vocabulary.date_slots
        if slots and not any(each.slot in slots for each in utterance.marks):
            yield Wish(slots[0], words=utterance.typed(mark))
    elif mark.cue is Cue.NAME and mark.slots[0] in vocabulary.truths:
        yield from _truth_wishes(mark, utterance)


def _value_wishes(mark: Mark, slot: str, found: Match, utterance: Utterance) -> Iterator[Wish]:
    bound = ranges.bound_of(mark) or mark.before((*lexicon.ARTICLES,))
    ends = sorted({mark, bound if bound.cue in (*ranges.BOUNDS, Cue.BETWEEN) else mark}, key=_start)
    words = utterance.typed(ends[0], ends[-1])
    if framing(mark, slot, utterance) >= SENTENCE and not _is_in_longer_sentence(mark):
        yield Wish(slot, Relation.ONE_OF, found.values, words, found.likeliest)
    elif is_given_up(mark):
        yield Wish(slot, Relation.ANY)
    elif is_only_mentioned(mark) or _may_be_correction(mark, slot, found, utterance):
        yield Wish(slot, Relation.UNSURE)
    elif is_negated(mark) == _is_part_of_denial(mark, found):
        yield Wish(slot, Relation.ONE_OF, found.values, words, found.likeliest)
        if slot == utterance.vocabulary.capacity and found.likeliest and found.values:
            yield Wish(slot, Relation.ANY)
    elif ranges.bound_of(mark) and (measure := utterance.vocabulary.measures.get(slot)):
        ruled_out = set(found.values)
        values = [value for value in measure.order if value not in ruled_out]
        yield Wish(slot, values=values, words=f"not {words}")
    else:
        yield Wish(slot, Relation.NONE_OF, found.values, f"not {words}")


def _start(mark: Mark) -> int:
    return mark.start


def _is_in_longer_sentence(mark: Mark) -> bool:
    """Whether words beyond one of the domain's own sentences may turn it round."""
    return mark.clause.has(Cue.NOT, Cue.BAD, Cue.BUSY, Cue.ASIDE)


def _is_part_of_denial(mark: Mark, found: Match) -> bool:
    """Whether a word was found in values that deny it, as "lift" is in "No lift"."""
    starts = (words_of(value)[0] for value in found.values)
    return mark.is_partial and bool(found.values) and all(s in NEGATIVE_STARTS for s in starts)


def _may_be_correction(mark: Mark, slot: str, found: Match, utterance: Utterance) -> bool:
    """Whether "no Friday" may mean "no, Friday", because the agent has said another day."""
    told = utterance.heard.informs.get(slot)
    is_after_no = mark.before().word == "no" and mark.before().start == 0
    return is_after_no and told is not None and told not in found.values


def _match(mark: Mark, utterance: Utterance) -> Match:
    """Return the values of its slot that a mark stands for."""
    slot, vocabulary = mark.slot, utterance.vocabulary
    values = list(dict.fromkeys(entry.value for entry in mark.entries if entry.slot == slot))
    measure = vocabulary.measures.get(slot)
    is_literal = bool(values) and framing(mark, slot, utterance) >= SENTENCE
    if measure and mark.quantity and ranges.can_read(measure, mark) and not is_literal:
        bound = _bound(mark, values, utterance)
        found = ranges.match(measure, mark, bound, _day_part(mark, utterance))
        if bound == Cue.AT_LEAST and slot == vocabulary.capacity and found.values:
            return found._replace(likeliest=[min(found.values, key=measure.numbers.__getitem__)])
        if bound or mark.until or len({measure.order[value] for value in found.values}) > 1:
            return found
        if not (values := list(dict.fromkeys([*values, *found.values]))):
            return found
    if mark.is_partial:
        offered = [value for value in values if value in utterance.heard.options]
        return Match(offered or values)
    if len(values) < 2:
        return Match(values)
    # Of several spellings of one value, prefer the one that was typed.
    typed = utterance.typed(mark)
    best = max(
        values,
        key=lambda value: (
            value == typed,
            value.lower() == typed.lower(),
            len(value) * (value in utterance.text),
        ),
    )
    return Match(values, [best])


def _bound(mark: Mark, literal: Sequence[str], utterance: Utterance) -> Cue | None:
    """Return how a quantity bounds its slot's values, or ``None`` if it is meant exactly."""
    vocabulary, bound = utterance.vocabulary, ranges.bound_of(mark)
    measure = vocabulary.measures[mark.slot]
    assert mark.quantity is not None
    if mark.slot in vocabulary.details and bound.cue in ranges.ROUGHLY:
        return None
    if bound and not (bound.word == "over" and measure.days):
        return bound.cue
    if mark.until:
        return None
    if measure.dimension == "price":
        is_budget = "budget" in utterance.words or any(
            m.word in ("spend", "pay", "have") for m in mark.earlier()
        )
        is_listed = mark.quantity.number in measure.numbers.values()
        is_sum = mark.slot == utterance.focus or mark.before().word == "for"
        return Cue.AT_MOST if is_budget or (is_sum and not is_listed) else None
    if mark.slot == vocabulary.capacity:
        return Cue.AT_LEAST
    return Cue.SINCE if measure.times and mark.before().word == "from" else None


def _day_part(mark: Mark, utterance: Utterance) -> DayPart | None:
    parts = [each for each in utterance.marks if each.day_part]
    parts = [each for each in parts if not (is_negated(each) or is_only_mentioned(each))]
    return parts[0].day_part if len(parts) == 1 else None


def _time_slot(mark: Mark, utterance: Utterance) -> str | None:
    """Return the slot that a part of the day speaks of: a named one, or else the first."""
    slots = utterance.vocabulary.time_slots
    named = next((name.slots for name in mark.earlier() if name.cue is Cue.NAME), ())
    ends = utterance.vocabulary.ends
    return min(
        slots,
        key=lambda slot: (
            slot not in named,
            slot != utterance.focus,
            ends.get(slot) is lexicon.FINISH,
        ),
        default=None,
    )


def _truth_wishes(name: Mark, utterance: Utterance) -> Iterator[Wish]:
    """Yield what naming a yes-or-no slot wants of it, as in "with breakfast" or "no pets"."""
    slot = name.slots[0]
    truths = utterance.vocabulary.truths[slot]
    is_asked_about = any(each.cue in (Cue.QUESTION, Cue.REMINDER) for each in name.earlier())
    is_needless = is_given_up(name) and (
        name.clause.has(Cue.NEEDLESS, Cue.DROP) or "skip" in utterance.words
    )
    if is_needless:
        yield from rather_without(slot, utterance)
    elif not is_asked_about and not name.clause.has(Cue.ANY, Cue.UNSURE, Cue.NONE_FOUND):
        if is_only_mentioned(name) or any(each.slot == slot for each in utterance.marks):
            return
        name.slot = slot
        is_wanted = not is_negated(name)
        values = [truths[is_wanted]] if is_wanted in truths else []
        yield Wish(slot, values=values, words="yes" if is_wanted else "no")


def _stay(utterance: Utterance) -> Iterator[Stated]:
    """Read "from the 6th to the 9th" as a first day and a length, or as two slots' dates."""
    vocabulary = utterance.vocabulary
    dates = [m for m in utterance.marks if m.slot and m.quantity and m.quantity.days]
    dates = [mark for mark in dates if mark.slot in vocabulary.date_slots]
    if not dates:
        return
    first, last = dates[0], dates[-1]
    assert first.quantity is not None and last.quantity is not None
    finishes = [slot for slot, end in vocabulary.ends.items() if end is lexicon.FINISH]
    finish = next((s for s in finishes if s in vocabulary.date_slots), None)
    is_end = any(each.word in STAY_ENDS or each.word == "check out" for each in last.earlier())
    if first.until and first.before(("the",)).cue is not Cue.BETWEEN and not is_negated(first):
        until = first.until
    elif is_end and vocabulary.stay and not finish and first is not last:
        until, last.is_used = last.quantity, True
    elif vocabulary.stay and not finish and last.before(("the",)).word == "until":
        last.is_used = True
        yield last, Wish(vocabulary.stay, Relation.UNSURE)
        return
    else:
        return
    if not (vocabulary.stay or finish) or first.clause.has(Cue.CHANGE, Cue.ANY):
        return
    start, end = ranges.with_shared_month(first.quantity, until)
    first.quantity, first.until = Quantity(days=(start,)), None
    nights = ranges.days_between(start, end)
    if finish and finish != first.slot:
        slot, quantity = finish, Quantity(days=(end,))
    elif vocabulary.stay and nights and nights > 0 and vocabulary.counts_nights:
        slot, quantity = vocabulary.stay, Quantity(nights)
    else:
        yield first, Wish(vocabulary.stay or first.slot, Relation.UNSURE)
        return
    found = ranges.match(vocabulary.measures[slot], replace(first, quantity=quantity), None, None)
    words = str(nights) if slot == vocabulary.stay else utterance.typed(first)
    yield first, Wish(slot, Relation.ONE_OF, found.values, words, found.likeliest)
