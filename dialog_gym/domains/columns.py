"""From rows as people keep them to columns with one spelling for each value."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, compress, islice
from typing import Any

from dialog_gym.acts import DONTCARE, NOMATCH
from dialog_gym.common.spelling import (
    as_text,
    as_texts,
    by_name,
    fold,
    fold_name,
    hint,
    respell,
    tidy,
)
from dialog_gym.domains.limits import MAX_ROWS, check_table_size
from dialog_gym.domains.notations.base import AmbiguousColumnError
from dialog_gym.domains.notations.numbers import split_unit
from dialog_gym.domains.scales import Scale, ScaleReader
from dialog_gym.domains.table import Table

FORMULA_ERRORS = (
    *("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"),
    *("#NULL!", "#SPILL!", "#CALC!"),
)
# What people and programs put in a cell that has no value. "NA" and "none" can be values.
MISSING = ("", "-", "?", "n/a", "null", "<NA>", *FORMULA_ERRORS)
LISTED_VALUES = 5


class AmbiguousColumnWarning(UserWarning):
    """A column of dates or numbers can be read in two ways, so its values stay text."""


def missing_values(extra: Iterable[str] = ()) -> frozenset[str]:
    """Return the cells that stand for no value, folded."""
    if isinstance(extra, str):
        raise ValueError(f"missing: this is a list of cells, so write [{extra!r}]")
    return frozenset(map(fold, (*MISSING, DONTCARE, NOMATCH, *extra)))


class Columns:
    """A table while it is being cleaned.

    :param missing: The folded cells that stand for no value
    :ivar cells: Each column under the first spelling of its name, with ``""`` for a gap
    :ivar scales: The scales that ``unify`` has found, by column
    :ivar ambiguous: Why ``unify`` left a column as text, by column
    :ivar notes: Which rows were left out, and why
    """

    def __init__(self, rows: Iterable[Mapping[str, Any]], missing: frozenset[str]) -> None:
        self._table = rows if isinstance(rows, Table) else Table(list(islice(rows, MAX_ROWS + 1)))
        self._missing = missing
        self._indices: Sequence[int] = range(len(self._table.rows))
        self._full_headings: dict[str, str] = {}
        self._with_floats: set[str] = set()
        self.cells: dict[str, list[str]] = {}
        self.scales: dict[str, Scale] = {}
        self.ambiguous: dict[str, str] = {}
        self.notes = list(self._table.notes)
        for first, *others in _heading_spellings(self._table.rows):
            self._add(first, others)
        # A column is found by its heading and, unless another has that name, without its unit.
        self._names = {fold_name(split_unit(name)[0]): name for name in reversed(self.cells)}
        self._names |= by_name(self.cells)
        if not any(map(any, self.cells.values())):
            raise ValueError("the table has no rows")

    def find(self, slot: str) -> str | None:
        """Return the name of the column that a slot reads, if there is one."""
        return self._names.get(fold_name(slot))

    def drop_units(self, slots: Iterable[str]) -> None:
        """Rename a column such as ``Price (€)`` to ``Price`` if a slot is called just that."""
        wanted = by_name(slots)
        for heading in list(self.cells):
            name = split_unit(heading)[0]
            is_meant = fold_name(name) in wanted and fold_name(heading) not in wanted
            if name != heading and is_meant and self.find(name) == heading:
                self.cells = {name if k == heading else k: v for k, v in self.cells.items()}
                self._full_headings[name] = heading
                self._names |= {fold_name(name): name, fold_name(heading): name}

    def unify(self, slots: Iterable[str], reader: ScaleReader) -> None:
        """Give each date, time and amount one spelling, in the columns that these slots read."""
        for name in dict.fromkeys(filter(None, map(self.find, slots))):
            heading = self._full_headings.get(name, name)
            # A number that was stored as a number has a decimal point in every language.
            own = replace(reader, decimal_mark=".") if heading in self._with_floats else reader
            try:
                self.cells[name], scale = own.unify(heading, self.cells[name])
            except AmbiguousColumnError as error:
                self.ambiguous[name] = f"The column {heading!r} is kept as text, because {error}"
                warnings.warn(self.ambiguous[name], AmbiguousColumnWarning, stacklevel=3)
            else:
                self.scales |= {name: scale} if scale else {}

    def keep(self, conditions: Mapping[str, Any]) -> None:
        """Keep only the rows that have, in each of these columns, one of the given values."""
        for slot, allowed in conditions.items():
            if (name := self.find(slot)) is None:
                raise ValueError(f"keep: {slot!r} is not a column{hint(slot, self.cells)}")
            texts = as_texts(allowed)
            wanted = {self._folded(name, text) for text in texts}
            values = dict.fromkeys(self.cells[name])
            kept = {value for value in values if fold(value) in wanted}
            condition = f"{slot} = {' or '.join(map(repr, texts))}"
            if not kept:
                some = ", ".join(map(repr, islice(values, LISTED_VALUES)))
                raise ValueError(f"keep: no row is left with {condition}. The column has {some}")
            flags = [cell in kept for cell in self.cells[name]]
            self.notes.append(f"kept the {sum(flags):,} of {len(flags):,} rows with {condition}")
            self.cells = {key: list(compress(cells, flags)) for key, cells in self.cells.items()}
            self._indices = list(compress(self._indices, flags))
            self.scales = {key: scale.only(self.cells[key]) for key, scale in self.scales.items()}

    def as_rows(self, slots: Iterable[str]) -> list[dict[str, str]]:
        """Return the rows that have any of the slots, with their gaps left out."""
        kept = {slot: self.cells[name] for slot in slots if (name := self.find(slot))}
        rows = [
            {slot: cell for slot, cell in zip(kept, cells, strict=True) if cell}
            for cells in zip(*kept.values(), strict=True)
        ]
        self.notes += [
            f"skipped {self._table.place(index)}, which has no value for any slot"
            for index, row in zip(self._indices, rows, strict=False)
            if not row
        ]
        return list(filter(None, rows))

    def _add(self, heading: Any, other_spellings: list[Any]) -> None:
        name, rows = tidy(str(heading)), self._table.rows
        cells: list[Any] = [row.get(heading) for row in rows]
        if (types := set(map(type, cells))) != {str}:
            if any(issubclass(kind, float | Decimal) for kind in types) and _has_fraction(cells):
                self._with_floats.add(name)
            cells = list(map(as_text, cells))
        for other in other_spellings:
            for index, row in enumerate(rows):
                if cell := as_text(row.get(other)):
                    if cells[index]:
                        raise ValueError(f"{self._table.place(index)} repeats the column {other!r}")
                    cells[index] = cell
        self.cells[name] = respell(cells, self._missing)

    def _folded(self, name: str, text: str) -> str:
        """Return the folded form that a value has in a column, however it is spelt."""
        if name in self.scales:
            text = self.scales[name].find(text) or text
        return "" if fold(text) in self._missing else fold(text)


def _heading_spellings(rows: Sequence[Mapping[str, Any]]) -> Iterable[list[Any]]:
    """Return, for each column, the spellings of its name that the rows use."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | Mapping):
            raise ValueError(
                f"row {number} must map columns to values, but is {row!r:.40}. "
                "From pandas, pass frame.to_dict('records')"
            )
    headings = dict.fromkeys(chain.from_iterable(rows))
    check_table_size(len(rows), len(headings))
    spellings: dict[str, list[Any]] = {}
    for heading in headings:
        spellings.setdefault(fold_name(str(heading)), []).append(heading)
    return spellings.values()


def _has_fraction(cells: list[Any]) -> bool:
    return any(isinstance(cell, float | Decimal) and "." in as_text(cell) for cell in cells)
