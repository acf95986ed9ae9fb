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
            wishes[at], is_second = _joined(wishes[at], wish, earlier, between, mark)
            latest[wish.slot] = mark, at
            wants_both |= is_second
    return wishes, wants_both


def _joined(
    first: Wish, second: Wish, earlier: Mark, between: Sequence[Mark], mark: Mark
) -> tuple[Wish, bool]:
    links, allowed = {each.word for each in between}, set(second.values)
    shared = [value for value in first.values if value in allowed]
    is_change = "to" in links and earlier.clause.has(Cue.CHANGE)
    is_alternative = not links.isdisjoint(ALTERNATIVES)
    if not is_alternative and (is_change or any(each.cue in CORRECTIONS for each in between)):
        return second, False
    if shared and not is_alternative:
        words = first.words if first.values == second.values else f"{first.words} {second.words}"
        likeliest = [value for value in (*first.likeliest, *second.likeliest) if value in shared]
        return first._replace(values=shared, words=words, likeliest=likeliest), False
    is_narrowing = earlier.is_partial or mark.is_partial or earlier.day_part or mark.day_part
    is_listed = is_alternative or "and" in links or mark.follows_pause
    if (is_narrowing and not is_listed) or (not is_alternative and not (first.values and allowed)):
        # Together they name something that the table lacks.
        lacking = first if not first.values else second
        words = f"{first.words} {second.words}" if first.values and allowed else lacking.words
        return lacking._replace(values=[], words=words), False
    values = list(dict.fromkeys([*first.values, *second.values]))
    is_fallback = is_alternative and "or" not in links
    preferred = first if (is_fallback and first.values) or not allowed else second
    likeliest = [*(preferred.likeliest or preferred.values)]
    is_free_choice = any(each.cue in (Cue.PRAISE, Cue.ANY) for each in mark.later())
    is_second = "and" in links and not is_alternative and not is_free_choice
    return first._replace(
        values=values, words=f"{first.words} or {second.words}", likeliest=likeliest
    ), is_second
