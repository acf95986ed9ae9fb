"""Rows of units and totals. A row counts as one only on evidence, since it will be dropped."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from dialog_gym.common.spelling import as_text, fold
from dialog_gym.domains.notations.numbers import is_unit, number_in

TOTAL = re.compile(r"(grand |sub-?)?totals?\b.{0,20}|sum:?|summe:?|gesamt:?")
# Every row is searched for these, so they are listed in full rather than folded.
TOTAL_LABELS = frozenset(
    style(label) + end
    for label in ("total", "totals", "subtotal", "sub-total", "grand total", "sum")
    for style in (str.lower, str.upper, str.title, str.capitalize)
    for end in ("", ":", " ")
)

Row = Sequence[Any]


def is_units_row(rows: Sequence[Row]) -> bool:
    """Return whether the first row holds nothing but units, each of them above numbers."""
    filled = {at: cell for at, cell in enumerate(_texts(rows[0]) if rows else ()) if cell}
    for at, cell in filled.items():
        below = next(filter(None, (fold(as_text(row[at])) for row in rows[1:])), "")
        if not (cell == "-" or is_unit(cell)) or number_in(below, ".") is None:
            return False
    return bool(filled)


def looks_like_total(row: Row) -> bool:
    """Return whether a row has gaps, a word such as "Total", and nothing else but numbers."""
    return bool(_totalled_cells(row)) and "" in _texts(row)


def find_totals(rows: Sequence[Row]) -> list[int]:
    """Return the indices of the rows that are labelled as totals and do add up.

    "Total" is a brand too. So unless every such row adds up, only the last row can be a total.
    """
    last = len(rows) - 1
    labelled = [at for at, row in enumerate(rows) if at == last or not TOTAL_LABELS.isdisjoint(row)]
    totals: list[int] = []
    for at in labelled:
        if not _totalled_cells(rows[at]):
            continue
        section = rows[totals[-1] + 1 if totals else 0 : at]
        is_subtotal = _adds_up(rows[at], section, fewest=1 if totals else 2)
        if not is_subtotal and not (at == last and _adds_up(rows[at], _others(rows, totals))):
            return [last] if _adds_up(rows[last], rows[:last]) else []
        totals.append(at)
    return totals


def _others(rows: Sequence[Row], totals: list[int]) -> list[Row]:
    left_out = {*totals, len(rows) - 1}
    return [row for at, row in enumerate(rows) if at not in left_out]


def _texts(row: Row) -> list[str]:
    return [fold(as_text(cell)) for cell in row]


def _totalled_cells(row: Row) -> dict[int, str]:
    """Return a row's numbers by column, if its only other cell is a word such as "Total"."""
    cells = {at: cell for at, cell in enumerate(_texts(row)) if cell not in ("", "-")}
    numbers = {at: cell for at, cell in cells.items() if number_in(cell, ".") is not None}
    words = [cell for at, cell in cells.items() if at not in numbers]
    return numbers if len(words) == 1 and TOTAL.fullmatch(words[0]) else {}


def _adds_up(total: Row, rows: Sequence[Row], fewest: int = 2) -> bool:
    """Return whether each number in a row is its column's sum, over at least ``fewest`` rows."""
    cells = _totalled_cells(total)
    return (
        bool(cells)
        and len(rows) >= fewest
        and all(
            any(_is_sum(cell, [as_text(row[at]) for row in rows], mark) for mark in ".,")
            for at, cell in cells.items()
        )
    )


def _is_sum(total: str, cells: list[str], decimal_mark: str) -> bool:
    stated = number_in(total, decimal_mark) or Decimal(0)
    actual = sum(number_in(cell, decimal_mark) or 0 for cell in cells)
    # A total may have been rounded, and one that was computed in floats is a little off.
    last_digit = int(stated.as_tuple().exponent)
    return abs(stated - actual) <= max(Decimal(10) ** last_digit / 2, abs(stated) / 10**12)
