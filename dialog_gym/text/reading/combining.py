"""Joining the wishes that one utterance makes of the same slot."""

from collections.abc import Sequence

from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.spotting import Mark, Utterance
from dialog_gym.text.reading.wishes import Stated

ALTERNATIVES = ("or", "if", "if not", "otherwise", "maybe", "perhaps", "possibly")
CORRECTIONS = (Cue.CORRECTION, Cue.NO, Cue.WAIT, Cue.DROP, Cue.CANCEL)


def combine(stated: Sequence[Stated], utterance: Utterance) -> tuple[list[Wish], bool]:
    """Return the wishes with at most one list of wanted values for each slot.

    The flag is true if two values of one slot are both wanted, as in "a double and a single".
    """
    wishes: list[Wish] = []
    latest: dict[str, tuple[Mark, int]] = {}
    wants_both = False
    for mark, wish in stated:
        if wish.relation is not Relation.ONE_OF:
            wishes.append(wish)
        elif wish.slot not in latest:
            latest[wish.slot] = mark, len(wishes)
            wishes.append(wish)
        else:
            earlier, at = latest[wish.slot]
            between = [each for each in utterance.marks if earlier.start < each.start < mark.start]
            (wishes[at], *lacking), is_second = _joined(wishes[at], wish, earlier, between, mark)
            wishes += lacking
            latest[wish.slot] = mark, at
            wants_both |= is_second
    return wishes, wants_both


def _joined(
    first: Wish, second: Wish, earlier: Mark, between: Sequence[Mark], mark: Mark
) -> tuple[list[Wish], bool]:
    """Return what two wishes of one slot come to, and whether they ask for two bookings."""
    links, allowed = {each.word for each in between}, set(second.values)
    both_words = first.words if first.values == second.values else f"{first.words} {second.words}"
    is_alternative = not links.isdisjoint(ALTERNATIVES)
    if not is_alternative:
        is_change = "make it" in links or ("to" in links and earlier.clause.has(Cue.CHANGE))
        if is_change or any(each.cue in CORRECTIONS for each in between):
            return [second], False
        if shared := [value for value in first.values if value in allowed]:
            best = {*first.likeliest, *second.likeliest}
            likeliest = [value for value in shared if value in best]
            return [Wish(first.slot, Relation.ONE_OF, shared, both_words, likeliest)], False
        if not (first.values and allowed):
            return sorted((first, second), key=lambda wish: not wish.values), False
        is_one_name = not between and not mark.follows_pause
        if is_one_name and (earlier.is_partial or mark.is_partial):
            return [Wish(first.slot, words=both_words)], False
    is_preferred = any(each.word == "prefer" for each in earlier.earlier())
    is_fallback = (is_alternative or is_preferred) and "or" not in links
    preferred = first if (is_fallback and first.values) or not allowed else second
    values = list(dict.fromkeys([*first.values, *second.values]))
    words = f"{first.words} or {second.words}"
    either = Wish(
        first.slot, Relation.ONE_OF, values, words, preferred.likeliest or preferred.values
    )
    is_free_choice = any(each.cue in (Cue.PRAISE, Cue.ANY) for each in mark.later())
    return [either], "and" in links and not (is_alternative or is_free_choice)
