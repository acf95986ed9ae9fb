"""Choosing the one row to offer, among those that meet a person's wishes."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from dialog_gym.text.reading.vocabulary import vocabulary_of
from dialog_gym.text.table_index import SlotIndex
from sb3_lhua.assistant.wishes import Wishes


def choose_row(
    wishes: Wishes, last_offer: Mapping[str, str], declined: Collection[int]
) -> int | None:
    """Return the number of the best row, or ``None`` if every row that would do was declined."""
    meets = wishes.rows()
    meets[list(declined)] = False
    rows = np.flatnonzero(meets)
    for costs in _criteria(wishes, last_offer):
        if len(rows) > 1:
            rows = rows[costs[rows] == costs[rows].min()]
    return int(rows[0]) if len(rows) else None


def with_details(row: Mapping[str, str], wishes: Wishes) -> dict[str, str]:
    """Return a row with a value for each detail. Where any value will do, it is the first."""
    details = {}
    for slot in wishes.domain.details:
        values = wishes.table.slots[slot].spelt(wishes.values(slot))
        details[slot] = values[-1 if wishes.extremes.get(slot, 0) > 0 else 0]
    return {**row, **details}


def _criteria(wishes: Wishes, last_offer: Mapping[str, str]) -> Iterator[np.ndarray]:
    """Yield a cost for each row by each criterion, with the most important criterion first."""
    vocabulary = vocabulary_of(wishes.domain)
    columns = {s: index for s, index in wishes.table.slots.items() if not index.is_detail}
    demands = {slot: demand for slot, demand in wishes.demands.items() if slot in columns}
    for slot, demand in demands.items():
        if slot not in wishes.extremes:
            yield ~demand.likeliest[columns[slot].codes]
    for slot, sign in wishes.extremes.items():
        # The earliest time is on the earliest day.
        for each in [*vocabulary.date_slots[:1] * (slot in vocabulary.time_slots), slot]:
            if each in columns:
                yield _keys(columns[each], -sign)
    for slot in demands.keys() & vocabulary.chosen:
        yield np.equal(columns[slot].codes, len(columns[slot].values))
    if vocabulary.capacity and vocabulary.party and (party := wishes.single(vocabulary.party)):
        size = vocabulary.measures[vocabulary.party].numbers.get(party, 0)
        yield _keys(columns[vocabulary.capacity], 1) < size
    for slot, value in last_offer.items():
        if slot in columns:
            yield np.not_equal(columns[slot].codes, columns[slot].place(value))
    yield -wishes.table.sizes


def _keys(index: SlotIndex, sign: int) -> np.ndarray:
    """Return each row's sort key, with the rows that have none last."""
    return np.nan_to_num(sign * index.keys, nan=np.inf)[index.codes]
