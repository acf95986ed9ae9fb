"""A domain's table, indexed to tell quickly what can be booked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, NOMATCH, TICKET
from dialog_gym.domains.domain import Domain
from dialog_gym.text.reading.vocabulary import vocabulary_of

# A flag for each row of the table, or for each value of one slot.
Mask = np.ndarray


class SlotIndex:
    """One slot's values in their natural order, and which of them each row has.

    A mask over the values has one more flag than there are values, which stands for a gap.

    :param cells: Each row's cell. A detail has none, since it selects no rows.
    :param order: The sort keys of those values that have one
    :ivar keys: The sort key of each value and of a gap, with NaN where there is none
    """

    def __init__(
        self, values: Iterable[str], cells: Iterable[str] | None, order: Mapping[str, float]
    ) -> None:
        real = (value for value in values if value not in (DONTCARE, NOMATCH))
        self.values = sorted(real, key=lambda value: order.get(value, np.inf))
        self.keys = np.array([*(order.get(value, np.nan) for value in self.values), np.nan])
        self._places = {value.lower(): place for place, value in enumerate(self.values)}
        self.is_detail = cells is None
        self.codes = np.array([*map(self.place, cells or ())], np.intp)

    def place(self, value: str) -> int:
        """Return a value's position in a mask. An unknown value is taken for a gap."""
        return self._places.get(value.lower(), len(self.values))

    def mask(self, values: Iterable[str]) -> Mask:
        """Return the mask that has these values, and no gap."""
        mask = np.zeros(len(self.keys), bool)
        mask[[*map(self.place, values)]] = True
        mask[-1] = False
        return mask

    def among(self, rows: Mask) -> Mask:
        """Return the mask of the values, and any gap, that some rows have."""
        if self.is_detail:
            return self.mask(self.values)
        mask = np.zeros(len(self.keys), bool)
        mask[self.codes[rows]] = True
        return mask

    def commonest(self, rows: Mask) -> list[str]:
        """Return the values that some rows have, commonest first and then in the table's order."""
        if self.is_detail:
            return self.values
        ranked = Counter(self.codes[rows].tolist()).most_common()
        return [self.values[place] for place, _ in ranked if place < len(self.values)]

    def spelt(self, mask: Mask, limit: int | None = None) -> list[str]:
        """Return the values in a mask, or the first few of them."""
        return [self.values[place] for place in np.flatnonzero(mask[:-1])[:limit]]


class TableIndex:
    """The index of every slot that people can speak of. ``index_of`` builds it once a domain."""

    def __init__(self, domain: Domain) -> None:
        vocabulary, self._rows = vocabulary_of(domain), domain.database.rows
        self.slots = {
            slot: SlotIndex(
                domain.values[slot],
                None if slot in domain.details else (row.get(slot, "") for row in self._rows),
                vocabulary.measures[slot].order if slot in vocabulary.measures else {},
            )
            for slot in vocabulary.slots
            if slot not in (BOOKING, TICKET)
        }
        self.sizes = np.array([len(row) for row in self._rows])

    def rows_with(self, masks: Mapping[str, Mask]) -> Mask:
        """Return the rows whose value for each of some slots is in that slot's mask."""
        rows = np.ones(len(self._rows), bool)
        for slot, mask in masks.items():
            if not self.slots[slot].is_detail:
                rows &= mask[self.slots[slot].codes]
        return rows

    def row(self, number: int) -> dict[str, str]:
        """Return a copy of a row, without placeholders."""
        cells = self._rows[number].items()
        return {s: v for s, v in cells if s in self.slots and v and v not in (DONTCARE, NOMATCH)}


index_of = lru_cache(8)(TableIndex)
