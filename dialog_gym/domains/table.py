"""A table's rows before they are cleaned, and where each of them came from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Table:
    """Rows as their source has them.

    :param numbers: The line or row of the file on which each row begins; by default 1, 2, 3...
    :param noun: What ``numbers`` count, which is ``"line"`` or ``"row"``
    :param notes: What was skipped while reading, and why
    """

    rows: Sequence[Mapping[str, Any]]
    numbers: Sequence[int] = ()
    noun: str = "row"
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Mapping[str, Any]]:
        return iter(self.rows)

    def place(self, index: int) -> str:
        """Say where a row is, as in "line 7"."""
        return f"{self.noun} {self.numbers[index] if self.numbers else index + 1}"
