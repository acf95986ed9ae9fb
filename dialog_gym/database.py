"""The table that the agent books from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Self

import numpy as np

CACHE_BYTES = 32 * 2**20
CACHE_ENTRIES = 2**14
MAX_OPTIONS = 3

# A set of rows is an integer with one bit a row, so that a query is a few ANDs.
RowSet = int


class Database:
    """Rows with gaps, matched by value, ignoring case.

    ``rows_with(slot, value)`` gives the set of rows that have a value. ``commonest(slot, rows)``
    gives up to three spellings of a slot among a set of rows, ties going to the earliest row.
    """

    def __init__(self, rows: Iterable[Mapping[str, str]]) -> None:
        self.rows = tuple(rows)
        self.all_rows: RowSet = (1 << len(self.rows)) - 1
        self._row_bytes = len(self.rows) // 8 + 1
        self._index: dict[str, dict[str, list[int]]] = {}
        for number, row in enumerate(self.rows):
            for slot, value in row.items():
                self._index.setdefault(slot, {}).setdefault(value.lower(), []).append(number)
        # Bitsets are built on demand: one for every value would take rows² bits.
        cached = lru_cache(min(CACHE_ENTRIES, CACHE_BYTES // self._row_bytes))
        self.rows_with = cached(self._rows_with)
        self.commonest = cached(self._commonest)

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows,)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The slots that some row has."""
        return tuple(self._index)

    def values(self, slot: str) -> tuple[str, ...]:
        """The distinct values of a slot, each as its first row spells it."""
        return tuple(self.rows[rows[0]][slot] for rows in self._index.get(slot, {}).values())

    def matching(self, values: Mapping[str, str]) -> RowSet:
        """The rows that have every one of these values."""
        rows = self.all_rows
        for slot, value in values.items():
            rows &= self.rows_with(slot, value)
        return rows

    def numbers(self, rows: RowSet) -> list[int]:
        """The positions in ``self.rows`` of a set of rows, in order."""
        packed = np.frombuffer(rows.to_bytes(self._row_bytes, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0].tolist()

    def _rows_with(self, slot: str, value: str) -> RowSet:
        numbers = self._index.get(slot, {}).get(value.lower())
        if numbers is None:
            return 0
        flags = np.zeros(len(self.rows), bool)
        flags[numbers] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def _commonest(self, slot: str, rows: RowSet) -> tuple[str, ...]:
        found = (self.rows[number] for number in self.numbers(rows))
        counts = Counter([row[slot] for row in found if slot in row])
        return tuple(sorted(counts, key=counts.__getitem__, reverse=True)[:MAX_OPTIONS])
