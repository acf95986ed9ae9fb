"""Slots whose values have an order: dates, times of day, amounts of money and plain numbers."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from dialog_gym.domains.notations.base import AmbiguousColumnError, Kind, Notation
from dialog_gym.domains.notations.dates import DateNotation
from dialog_gym.domains.notations.numbers import NumberNotation
from dialog_gym.domains.notations.times import TimeNotation

# A column may have a few values such as "on request" among its amounts.
LEAST_SHARE_READ = 0.75
SAMPLE_SIZE = 64
# Among dates or numbers these are gaps. Elsewhere they may be words.
NOT_A_NUMBER = ("", "NaN", "nan", "NaT")


@dataclass(frozen=True)
class Scale:
    """The order of a slot's values.

    :param kind: ``"date"``, ``"time"``, ``"amount"`` or ``"number"``
    :param keys: The sort key of each value, as the domain spells it, in ascending order. A key is
        a ``datetime.date``, a ``datetime.time`` or a ``decimal.Decimal``. A stray value, such as
        "on request" among prices, has no key. Dates that name no year get a stand-in year, in
        which they fall on any weekdays that they name.
    :param unit: The currency's sign or the unit, or ``""`` if the table gives none
    :param notation: How the table writes the values
    """

    kind: Kind
    keys: Mapping[str, Any]
    unit: str
    notation: Notation = field(repr=False, compare=False)
    _meanings: Mapping[str, Any] = field(repr=False, compare=False)

    def find(self, text: str) -> str | None:
        """Return the value that another spelling stands for, if the slot has it."""
        return self._values.get(self.notation.read(text))

    def only(self, values: Iterable[str]) -> "Scale":
        """Return the scale of some of the values."""
        kept = set(values)
        return _scale(self.notation, {v: m for v, m in self._meanings.items() if v in kept})

    @cached_property
    def _values(self) -> dict[Any, str]:
        return {meaning: value for value, meaning in reversed(list(self._meanings.items()))}


@dataclass(frozen=True)
class ScaleReader:
    """Finds the scales of columns. The arguments settle what a column's own values leave open.

    :param day_first: Whether ``03/01/2027`` is in January
    :param decimal_mark: ``"."`` or ``","``
    """

    day_first: bool | None = None
    decimal_mark: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.day_first, bool | None):
            raise ValueError(f"day_first: this must be true or false, not {self.day_first!r}")
        if self.decimal_mark not in (None, ".", ","):
            raise ValueError(f"decimal_mark: this must be '.' or ',', not {self.decimal_mark!r}")

    def scale_of(self, heading: str, values: Iterable[str]) -> Scale | None:
        """Return the scale of values that keep their spelling, if they clearly have one."""
        try:
            reading = self._read(heading, list(values))
        except AmbiguousColumnError:
            return None
        return _scale(*reading) if reading else None

    def unify(self, heading: str, cells: list[str]) -> tuple[list[str], Scale | None]:
        """Give each date, time or amount in a column one spelling, and return the scale too.

        A column that a person could have written keeps each value's commonest spelling.

        :raises AmbiguousColumnError: If the column can be read in two ways
        """
        counts = Counter(cells)
        gaps = {cell: "" for cell in NOT_A_NUMBER if counts.pop(cell, 0)}
        if not (reading := self._read(heading, counts)):
            return cells, None
        notation, meanings = reading
        if all(map(notation.is_natural, meanings)):
            commonest_first = sorted(meanings, key=counts.__getitem__, reverse=True)
            spellings = {meanings[cell]: cell for cell in reversed(commonest_first)}
        else:
            spellings = {meaning: notation.write(meaning) for meaning in meanings.values()}
        changes = gaps | {cell: spellings[meaning] for cell, meaning in meanings.items()}
        scale = _scale(notation, {value: meaning for meaning, value in spellings.items()})
        return list(map(changes.get, cells, cells)), scale

    def _read(
        self, heading: str, values: Collection[str]
    ) -> tuple[Notation, dict[str, Any]] | None:
        """Return the first notation that fits, with the meaning of each value that it reads."""
        # A spread of the values rules most notations out, however long the column is.
        sample = list(values)[:: len(values) // SAMPLE_SIZE + 1]
        if not any(character.isdigit() for value in sample for character in value):
            return None
        # The sample is read with every setting given, so that text never asks for a setting.
        rough_finders = ScaleReader(day_first=True, decimal_mark=".")._finders(heading)
        for find, find_roughly in zip(self._finders(heading), rough_finders, strict=True):
            if not _read_most(find_roughly(sample), sample):
                continue
            notation = find(values)
            if notation and (meanings := _read_most(notation, values)):
                return notation, meanings
        return None

    def _finders(self, heading: str) -> list[Callable[[Collection[str]], Notation | None]]:
        return [
            partial(DateNotation.of_column, heading, day_first=self.day_first),
            partial(TimeNotation.of_column, heading),
            partial(NumberNotation.of_column, heading, decimal_mark=self.decimal_mark),
        ]


def _read_most(notation: Notation | None, values: Collection[str]) -> dict[str, Any]:
    """Return the meanings of the values, or nothing if too few of them are in the notation."""
    if notation is None:
        return {}
    meanings = {value: meaning for value in values if (meaning := notation.read(value)) is not None}
    return meanings if len(meanings) >= LEAST_SHARE_READ * len(values) else {}


def _scale(notation: Notation, meanings: dict[str, Any]) -> Scale:
    keys = {
        value: meaning.date() if isinstance(meaning, datetime) else meaning
        for value, meaning in sorted(meanings.items(), key=lambda item: item[1])
    }
    return Scale(notation.kind, keys, notation.unit, notation, meanings)
