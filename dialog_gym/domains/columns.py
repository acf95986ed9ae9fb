"""From rows as people keep them to columns with one spelling for each value."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

from dialog_gym.acts import DONTCARE, NOMATCH
from dialog_gym.common.spelling import as_text, by_name, fold, fold_name, respell, tidy
from dialog_gym.domains.limits import MAX_ROWS, check_table_size

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!")
# What people and programs put in a cell that has no value. "NA" and "none" can be values.
MISSING = ("", "-", "?", "n/a", "null", "<NA>", *FORMULA_ERRORS)

# A cell a row, with "" for a missing value.
Columns = dict[str, list[str]]


def missing_values(extra: Iterable[str] = ()) -> frozenset[str]:
    """The folded cells that stand for no value."""
    if isinstance(extra, str):
        raise ValueError(f"missing: this is a list of cells, so write [{extra!r}]")
    return frozenset(map(fold, (*MISSING, DONTCARE, NOMATCH, *extra)))


def clean_columns(rows: Iterable[Mapping[str, Any]], missing: frozenset[str]) -> Columns:
    """The table's columns, each under the first spelling of its name."""
    rows = list(islice(rows, MAX_ROWS + 1))
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise ValueError(
                f"row {number} must map columns to values, but is {row!r:.40}. "
                "From pandas, pass frame.to_dict('records')"
            )
    headings = dict.fromkeys(chain.from_iterable(rows))
    check_table_size(len(rows), len(headings))
    spellings: dict[str, list[str]] = {}
    for heading in headings:
        spellings.setdefault(fold_name(str(heading)), []).append(heading)
    columns = {}
    for first, *others in spellings.values():
        cells = [as_text(row.get(first)) for row in rows]
        for other in others:
            _merge(cells, rows, other)
        columns[tidy(str(first))] = respell(cells, missing)
    if not any(map(any, columns.values())):
        raise ValueError("the table has no rows")
    return columns


def as_rows(columns: Columns, slots: Iterable[str]) -> list[dict[str, str]]:
    """The rows that have any of the slots, with their gaps left out."""
    headings = by_name(columns)
    kept = {slot: columns[name] for slot in slots if (name := headings.get(fold_name(slot)))}
    return [
        {slot: cell for slot, cell in zip(kept, cells, strict=True) if cell}
        for cells in zip(*kept.values(), strict=True)
        if any(cells)
    ]


def _merge(cells: list[str], rows: list[Mapping[str, Any]], heading: str) -> None:
    for index, row in enumerate(rows):
        if cell := as_text(row.get(heading)):
            if cells[index]:
                raise ValueError(f"row {index + 1} repeats the column {heading!r}")
            cells[index] = cell
