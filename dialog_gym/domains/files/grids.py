"""Finding the table in a grid of cells, such as a sheet or a CSV file."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from statistics import median_high
from typing import Any, NamedTuple

from dialog_gym.common.spelling import as_text, fold_name, repeated, tidy
from dialog_gym.domains.files.summary_rows import find_totals, is_units_row, looks_like_total
from dialog_gym.domains.limits import MAX_CELLS, MAX_ROWS, check_table_size
from dialog_gym.domains.notations.numbers import split_unit
from dialog_gym.domains.table import Table

SAMPLE_RECORDS = 100

# The number of a line or row that isn't blank, and its cells.
Record = tuple[int, list[Any]]


class Header(NamedTuple):
    """The record that names the columns.

    :param titles: How many records are above it
    :param known_names: How many of the expected columns it names
    :param width: How many of its cells are filled, after the first
    """

    titles: int
    known_names: int
    width: int


def find_header(sample: Sequence[list[Any]], expected: Collection[str]) -> Header:
    """Return the first record that has the most expected names and is as wide as a usual row."""
    keys = {fold_name(name) for name in expected}
    texts = [[tidy(as_text(cell)) for cell in cells] for cells in sample]
    widths = [sum(map(bool, cells[1:])) for cells in texts]
    usual = median_high([width for width in widths if width] or [0])
    names = [len(keys & _names_in(cells)) for cells in texts]
    titles = max(range(len(sample)), key=lambda at: (names[at], 3 * widths[at] >= 2 * usual))
    return Header(titles, names[titles], widths[titles])


def read_grid(records: Iterable[Record], expected: Collection[str], noun: str) -> Table:
    """Return the rows under the header, with a note for each record that is not one of them.

    :param expected: Columns that the table should have, which tell its header from a title
    :param noun: What the records' numbers count, which is ``"line"`` or ``"row"``
    """
    records = iter(records)
    if not (sample := list(islice(records, SAMPLE_RECORDS))):
        return Table([])
    titles = find_header([cells for _, cells in sample], expected).titles
    skipped = dict.fromkeys((number for number, _ in sample[:titles]), "is above the header")
    number, header = sample[titles]
    with_names = {at: as_text(name) for at, name in enumerate(header) if fold_name(as_text(name))}
    if again := repeated(with_names.values()):
        raise ValueError(f"{noun} {number}: the column {again.strip()!r} is repeated")
    check_table_size(0, len(with_names))
    most_rows = min(MAX_ROWS, MAX_CELLS // max(len(with_names), 1))
    # An unnamed first column holds the row numbers that pandas and R write.
    unnamed = [at for at in range(1, len(header)) if at not in with_names]
    body: dict[int, list[Any]] = {}
    for number, cells in chain(sample[titles + 1 :], records):
        if len(cells) != len(header) or unnamed:
            _check_shape(f"{noun} {number}", cells, len(header), unnamed)
            cells = (cells + [""] * len(header))[: len(header)]
        if cells == header:
            skipped[number] = "repeats the header"
        else:
            body[number] = cells
        if len(body) > most_rows:
            check_table_size(len(body), len(with_names))

    if 0 in with_names or not any(cells[0] != "" for cells in body.values()):
        notes = []
    else:
        notes = ["skipped the first column, which has no name"]
    if len(with_names) < len(header):
        body = {number: [cells[at] for at in with_names] for number, cells in body.items()}
    skipped |= _remove_summaries(body)
    notes += [f"skipped {noun} {number}, which {why}" for number, why in sorted(skipped.items())]
    if body and looks_like_total(body[last := next(reversed(body))]):
        notes.append(f"kept {noun} {last}, which looks like a total but is not the columns' sum")
    names = list(with_names.values())
    rows = [dict(zip(names, cells, strict=True)) for cells in body.values()]
    return Table(rows, list(body), noun, notes)


def _names_in(cells: list[str]) -> set[str]:
    return {fold_name(name) for cell in cells for name in (cell, split_unit(cell)[0])}


def _check_shape(place: str, cells: list[Any], width: int, unnamed: list[int]) -> None:
    if len(cells) == 1 and width > 1:
        raise ValueError(f"{place}: {cells[0]!r:.40} is not a row of the {width} columns")
    for index in (*unnamed, *range(width, len(cells))):
        if index < len(cells) and (cell := as_text(cells[index])).strip():
            raise ValueError(
                f"{place}: {cell!r:.40} is in column {index + 1}, which has no name. Name the "
                "column or, in CSV, put quotation marks round a value that holds the separator"
            )


def _remove_summaries(body: dict[int, list[Any]]) -> dict[int, str]:
    """Take out any row of units and rows of totals, and return what each of them was."""
    removed = {}
    if is_units_row(list(islice(body.values(), SAMPLE_RECORDS))):
        removed[first := next(iter(body))] = "gives the columns' units"
        del body[first]
    numbers = list(body)
    for index in find_totals(list(body.values())):
        removed[numbers[index]] = "is the sum of the rows above it"
        del body[numbers[index]]
    return removed
