"""All that one person wants so far, and the rows that meet it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dialog_gym.acts import DONTCARE
from dialog_gym.domains.domain import Domain
from dialog_gym.text.meaning import Relation, Wish
from dialog_gym.text.reading.vocabulary import vocabulary_of
from dialog_gym.text.table_index import Mask, index_of

LONGEST_WORDS = 80


class Demand(NamedTuple):
    """What is wanted of one slot.

    :param allowed: The values that will do
    :param words: The wish in the person's words, or its one value
    :param likeliest: The values to take first, or those to suggest if none is allowed
    """

    allowed: Mask
    words: str
    likeliest: Mask


class Wishes:
    """One person's wishes, gathered over a conversation.

    :ivar demands: What each slot must be, with the latest wish last
    :ivar lacking: The values that were asked for and that no row has. Each one blocks a booking
        until the person says something else of its slot.
    :ivar extremes: The slots whose lowest (-1) or highest (1) value is preferred
    :ivar settled: The slots of which the person will take any value that meets their wishes
    :ivar unsure: The slots that came up in a way that has to be asked about
    """

    def __init__(self, domain: Domain) -> None:
        self.domain, self.table = domain, index_of(domain)
        self.demands: dict[str, Demand] = {}
        self.lacking: dict[str, Demand] = {}
        self.extremes: dict[str, int] = {}
        self.settled: set[str] = set()
        self.unsure: dict[str, None] = {}
        self._refused: dict[str, Mask] = {}

    def __bool__(self) -> bool:
        return bool(self.demands or self.lacking or self.extremes or self.settled)

    def add(self, wishes: Sequence[Wish], spoken_of: Mapping[str, str], asked: str | None) -> None:
        """Take in the wishes of one utterance.

        :param spoken_of: The row that words such as "cheaper" are relative to
        :param asked: A slot of which "any" means any value that meets the wishes so far
        """
        for wish in wishes:
            if wish.relation is Relation.ANY:
                self._waive(wish.slot, keeps_wishes=wish.slot == asked)
        waived = {wish.slot for wish in wishes if wish.relation is Relation.ANY}
        for wish in wishes:
            if wish.relation is Relation.UNSURE:
                self.unsure[wish.slot] = None
            elif wish.relation is not Relation.ANY:
                before = self.demands.get(wish.slot)
                self._add(wish, spoken_of.get(wish.slot) or self.single(wish.slot))
                after = self.demands.get(wish.slot)
                # Whoever answers "Which of those?" with the same wish again will take any.
                is_repeat = before and after and np.array_equal(before.allowed, after.allowed)
                if wish.slot in waived or (wish.slot == asked and is_repeat):
                    self.settled.add(wish.slot)
        self._keep_day(wishes, spoken_of)
        # "The cheapest" is an answer to any question about the row.
        is_extreme = bool(wishes) and all(wish.slot in self.extremes for wish in wishes)
        if asked and is_extreme and asked not in self.domain.details:
            self.settled.add(asked)

    def rows(self, ignoring: Iterable[str] = ()) -> Mask:
        """Return the rows that meet the demands, or all but those of some slots."""
        kept = self.demands.keys() - set(ignoring)
        return self.table.rows_with({slot: self.demands[slot].allowed for slot in kept})

    def values(self, slot: str) -> Mask:
        """Return the values of a slot, and any gap, that go with all the demands."""
        among = self.table.slots[slot].among(self.rows())
        return among & self.demands[slot].allowed if slot in self.demands else among

    def alternatives(self, slot: str) -> Mask:
        """Return the values of a slot that go with as many of the other demands as can be kept."""
        index = self.table.slots[slot]
        rows = self.table.rows_with({slot: index.mask(index.values)})
        for other in self._by_importance():
            narrower = rows & self.table.rows_with({other: self.demands[other].allowed})
            if other != slot and narrower.any():
                rows = narrower
        values = index.among(rows)
        wanted = values & ~self._refused.get(slot, np.False_)
        return wanted if wanted.any() else values

    def obstacles(self) -> list[str]:
        """Return the slots whose wishes keep every row out, the one to change first at the head."""
        if self.lacking:
            return [next(iter(self.lacking))]
        if self.rows().any():
            return []
        slots = self._by_importance()[::-1]
        if alone := [slot for slot in slots if self.rows([slot]).any()]:
            return alone
        # No one change is enough, so find the first wish that the more important ones rule out.
        return [
            next(s for at, s in reversed([*enumerate(slots)]) if not self.rows(slots[:at]).any())
        ]

    def single(self, slot: str) -> str | None:
        """Return the one value that the person's wish for a slot allows, if there is just one."""
        demand = self.demands.get(slot)
        values = self.table.slots[slot].spelt(demand.allowed, 2) if demand else []
        return values[0] if len(values) == 1 else None

    def words(self, slot: str) -> str:
        """Return the wish for a slot in a few words."""
        is_bound = slot in self.extremes or slot in self._refused
        return (not is_bound and self.single(slot)) or self.demands[slot].words

    def stated(self) -> dict[str, str]:
        """Return the wishes as the engine can hold them: one value, or "don't care"."""
        waived = [slot for slot in self.table.slots if slot in self.settled | {*self.extremes}]
        singles = {slot: value for slot in self.demands if (value := self.single(slot))}
        return dict.fromkeys(waived, DONTCARE) | singles

    def matters(self, slot: str) -> bool:
        """Whether the person has a choice to make about a slot."""
        if slot in self.settled or slot in self.extremes or slot not in self.table.slots:
            return False
        return int(self.values(slot).sum()) > 1

    def _by_importance(self) -> list[str]:
        """Return the slots that have demands: the domain's lead, and then the oldest wishes."""
        return sorted(self.demands, key=lambda slot: slot != self.domain.lead)

    def _waive(self, slot: str, keeps_wishes: bool) -> None:
        self.lacking.pop(slot, None)
        self.unsure.pop(slot, None)
        self.settled.add(slot)
        if not keeps_wishes:
            self.demands.pop(slot, None)
            self.extremes.pop(slot, None)
            refused = self._refused.pop(slot, None)
            if refused is not None and self._would_match(slot, ~refused):
                self._refuse(slot, refused, "not that")

    def _add(self, wish: Wish, current: str | None) -> None:
        """Take in one wish, given the value of its slot that was last spoken of."""
        slot, relation, index = wish.slot, wish.relation, self.table.slots[wish.slot]
        is_obstacle = slot in self.obstacles()
        self.lacking.pop(slot, None)
        self.unsure.pop(slot, None)
        self.settled.discard(slot)
        sign = 1 if relation in (Relation.MOST, Relation.MORE) else -1
        has_reference = current is not None and not np.isnan(index.keys[index.place(current)])
        if relation is Relation.ONE_OF:
            demand = Demand(index.mask(wish.values), wish.words, index.mask(wish.likeliest))
            self._want(slot, demand, replaces=is_obstacle)
        elif relation is Relation.NONE_OF:
            self._refuse(slot, index.mask(wish.values), wish.words)
        elif relation is Relation.OTHER:
            self._refuse(slot, index.mask([current or ""]), f"not {current}")
            self.unsure[slot] = None
        elif relation in (Relation.LESS, Relation.MORE) and current and has_reference:
            self._go_beyond(slot, current, sign)
        else:
            self.extremes[slot] = sign
            # "The earliest" may be of the time alone, so it never undoes a date.
            is_date = slot in vocabulary_of(self.domain).date_slots
            if is_obstacle or (self.single(slot) and not is_date):
                self.demands.pop(slot, None)

    def _want(self, slot: str, new: Demand, replaces: bool) -> None:
        if not new.allowed.any():
            self.lacking[slot] = new
            return
        old, allowed = self.demands.pop(slot, None), new.allowed
        if allowed.sum() == 1:
            self.extremes.pop(slot, None)
        elif slot in self._refused and (allowed & ~self._refused[slot]).any():
            allowed = allowed & ~self._refused[slot]
        # "Before 8" narrows "after 6", but "under 150" replaces "under 100".
        if (
            old
            and not replaces
            and (old.allowed & allowed).any()
            and (old.allowed & ~allowed).any()
        ):
            if (allowed & ~old.allowed).any():
                new = new._replace(words=_both(old.words, new.words))
            allowed = allowed & old.allowed
        self.demands[slot] = new._replace(allowed=allowed)

    def _go_beyond(self, slot: str, current: str, sign: int) -> None:
        """Want a higher or a lower value than the current one, within any wider wish."""
        index, vocabulary = self.table.slots[slot], vocabulary_of(self.domain)
        is_when = slot in (*vocabulary.date_slots, *vocabulary.time_slots)
        lower, higher = ("before", "after") if is_when else ("below", "above")
        words = f"{higher if sign > 0 else lower} {current}"
        beyond = sign * index.keys > sign * index.keys[index.place(current)]
        if slot in self.demands and not self.single(slot):
            beyond &= self.demands[slot].allowed
        self._want(slot, Demand(beyond, words, index.mask([current])), replaces=True)
        self.extremes[slot] = -sign  # The nearest value is the least change.

    def _refuse(self, slot: str, values: Mask, words: str) -> None:
        if not values.any():
            return
        self._refused[slot] = refused = values | self._refused.get(slot, np.False_)
        old = self.demands.pop(slot, None)
        if old and (allowed := old.allowed & ~values)[:-1].any():
            self.demands[slot] = Demand(allowed, _both(old.words, words), old.likeliest)
        elif slot in self.domain.details and refused[:-1].all():
            self.lacking[slot] = Demand(np.zeros_like(refused), words, np.zeros_like(refused))
        else:
            self.demands[slot] = Demand(~refused, words, np.zeros_like(refused))

    def _would_match(self, slot: str, allowed: Mask) -> bool:
        return bool((self.table.slots[slot].among(self.rows([slot])) & allowed)[:-1].any())

    def _keep_day(self, wishes: Sequence[Wish], spoken_of: Mapping[str, str]) -> None:
        """Take "a later one" to mean later on the same day."""
        vocabulary, named = vocabulary_of(self.domain), {wish.slot for wish in wishes}
        moved = {wish.slot for wish in wishes if wish.relation in (Relation.LESS, Relation.MORE)}
        if moved.intersection(vocabulary.time_slots):
            for slot in spoken_of.keys() & {*vocabulary.date_slots[:1]} - named:
                self._add(Wish(slot, values=[spoken_of[slot]], words=spoken_of[slot]), None)


def _both(earlier: str, later: str) -> str:
    return f"{earlier}, {later}" if len(earlier) < LONGEST_WORDS else f"..., {later}"
