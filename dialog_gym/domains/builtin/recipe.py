"""What the generators of the built-in domains share."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import TypeVar

T = TypeVar("T")

Row = dict[str, str]


def names(rng: Random, count: int, first: str, second: str, joint: str = " ") -> list[str]:
    """Distinct names, each of a word from ``first`` and one from ``second``."""
    pairs = rng.sample(list(product(first.split(), second.split())), count)
    return [joint.join(pair) for pair in pairs]


def favourite(rng: Random, options: Sequence[T]) -> T:
    """A pick that favours the early options, as audiences favour a few hits."""
    return rng.choices(options, [1 / (rank + 3) for rank in range(len(options))])[0]


def with_gaps(rng: Random, row: Row, coverage: dict[str, float]) -> Row:
    """The row with each slot kept at its rate in ``coverage``, or always if it has none."""
    return {slot: value for slot, value in row.items() if rng.random() < coverage.get(slot, 1)}


def clock(hours: range, minutes: Sequence[int]) -> list[str]:
    """Times of day, such as 7:30pm."""
    return [
        f"{(hour - 1) % 12 + 1}:{minute:02}{'am' if hour < 12 else 'pm'}"
        for hour, minute in product(hours, minutes)
    ]


DAYS = "tomorrow today Saturday Friday Sunday Thursday Wednesday Tuesday Monday".split()  # noqa: SIM905
