"""The table that the agent books from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any, Self

import numpy as np

from dialog_gym.domains.scales import Scale

CACHE_BYTES = 32 * 2**20
CACHE_ENTRIES = 2**14
MAX_OPTIONS = 3
FEW_ROWS = 64
FEW_SPELLINGS = 32

# A set of rows is an integer with one bit a row, so that a query is a few ANDs.
RowSet = int


class Column:
    """One slot's cells, each stored as a small number called its code. A gap has the code 0.

    :ivar spellings: The distinct cells, in order of appearance
    :ivar codes: Each row's index in ``spellings``
    :ivar values: The code of each value's first spelling, by its lower case
    :ivar value_codes: Each row's code when case is ignored
    """

    def __init__(self, cells: list[str | None]) -> None:
        code_of: dict[str | None, int] = defaultdict(count(1).__next__, {None: 0})
        codes = np.fromiter(map(code_of.__getitem__, cells), np.uint32, len(cells))
        self.spellings = [cell or "" for cell in code_of]
        self.codes = codes.astype(np.min_scalar_type(len(code_of)))
        self.values: dict[str, int] = {}
        firsts = [
            code and self.values.setdefault(spelling.lower(), code)
            for code, spelling in enumerate(self.spellings)
        ]
        self.value_codes = np.array(firsts, self.codes.dtype)[self.codes]

    def commonest(self, rows: RowSet) -> tuple[str, ...]:
        """Return the three commonest spellings among some rows.

        There are three ways to count them, which agree. The quickest for the case is used.
        """
        spellings, size = len(self.spellings), len(self.codes)
        # An AND for each spelling costs about as much as a visit to one row in a hundred.
        if spellings <= FEW_SPELLINGS and spellings <= 5 + 100 * rows.bit_count() / size:
            best = self._rank_by_sets(rows)
        else:
            codes = self.codes[_positions(rows)]
            best = _rank_few(codes) if len(codes) <= FEW_ROWS else _rank_many(codes)
        return tuple([self.spellings[code] for code in best[:MAX_OPTIONS]])

    @cached_property
    def _sets(self) -> dict[int, RowSet]:
        return {code: _row_set(self.codes == code) for code in range(1, len(self.spellings))}

    def _rank_by_sets(self, rows: RowSet) -> list[int]:
        shares = {code: share for code, own in self._sets.items() if (share := rows & own)}
        counts = {code: share.bit_count() for code, share in shares.items()}
        if len(set(counts.values())) == len(counts):
            return sorted(counts, key=counts.__getitem__, reverse=True)
        # x & -x is the lowest bit of x: its earliest row.
        return sorted(counts, key=lambda code: (-counts[code], shares[code] & -shares[code]))


class Database:
    """Rows with gaps, matched by value, ignoring case.

    ``rows_with(slot, value)`` gives the set of rows that have a value. ``commonest(slot, rows)``
    gives up to three spellings of a slot among a set of rows, ties going to the earliest row.

    :param scales: The scales of slots in which another spelling finds the same rows. A logged
        dialog may have ``2027-01-03`` where the table has ``3 January 2027``.
    """

    def __init__(
        self, rows: Iterable[Mapping[str, str]], scales: Mapping[str, Scale] | None = None
    ) -> None:
        self.rows = tuple(rows)
        self.scales = dict(scales or {})
        self.all_rows: RowSet = (1 << len(self.rows)) - 1
        self._columns = {
            slot: Column([row.get(slot) for row in self.rows])
            for slot in dict.fromkeys(chain.from_iterable(self.rows))
        }
        # Bitsets are built on demand: one for every value would take rows² bits.
        cached = lru_cache(min(CACHE_ENTRIES, CACHE_BYTES // (len(self.rows) // 8 + 1)))
        self.rows_with = cached(self._rows_with)
        self.commonest = cached(self._commonest)

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows, self.scales)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The slots that some row has."""
        return tuple(self._columns)

    def column(self, slot: str) -> Column:
        """Return a slot's cells. They are all gaps if no row has the slot."""
        return self._columns.get(slot) or Column([None] * len(self))

    def values(self, slot: str) -> tuple[str, ...]:
        """Return the distinct values of a slot, each as its first row spells it."""
        column = self._columns.get(slot)
        return tuple(column.spellings[code] for code in column.values.values()) if column else ()

    def has(self, slot: str, value: str) -> bool:
        """Return whether some row has the value."""
        return slot in self._columns and value.lower() in self._columns[slot].values

    def rows_having(self, slot: str) -> RowSet:
        """Return the rows that have any value for a slot."""
        return _row_set(self._columns[slot].codes != 0) if slot in self._columns else 0

    def matching(self, values: Mapping[str, str]) -> RowSet:
        """Return the rows that have every one of these values."""
        rows = self.all_rows
        for slot, value in values.items():
            rows &= self.rows_with(slot, value)
        return rows

    def numbers(self, rows: RowSet) -> list[int]:
        """Return the positions in ``self.rows`` of a set of rows, in order."""
        return _positions(rows).tolist()

    def _rows_with(self, slot: str, value: str) -> RowSet:
        column = self._columns.get(slot)
        if slot in self.scales and not self.has(slot, value):
            value = self.scales[slot].find(value) or value
        if column is None or (code := column.values.get(value.lower())) is None:
            return 0
        return _row_set(column.value_codes == code)

    def _commonest(self, slot: str, rows: RowSet) -> tuple[str, ...]:
        column = self._columns.get(slot)
        return column.commonest(rows) if column else ()


def _row_set(flags: np.ndarray) -> RowSet:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _positions(rows: RowSet) -> np.ndarray:
    packed = np.frombuffer(rows.to_bytes(rows.bit_length() // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0]


def _rank_few(codes: np.ndarray) -> list[int]:
    counts = Counter(filter(None, codes.tolist()))
    return sorted(counts, key=counts.__getitem__, reverse=True)


def _rank_many(codes: np.ndarray) -> list[int]:
    totals = np.bincount(codes)
    totals[0] = 0
    # With a total beside each row, argmax gives ties to the earliest row.
    votes = totals.take(codes)
    best: list[int] = []
    while len(best) < MAX_OPTIONS and votes[winner := votes.argmax()]:
        best.append(codes[winner])
        votes[codes == codes[winner]] = 0
    return best
