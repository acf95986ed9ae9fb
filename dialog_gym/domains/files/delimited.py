"""CSV as spreadsheets save it: any usual separator, and titles above the header."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from dialog_gym.common.spelling import fold, fold_name, repeated
from dialog_gym.domains.limits import MAX_CELLS, MAX_ROWS, check_table_size

SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 200_000
SAMPLE_RECORDS = 100
NUMBER = re.compile(r"-?\d[\d., ]*")
TOTALS = ("total", "totals", "grand total", "sum")


class Layout(NamedTuple):
    """One way to read a file, and how well it fits."""

    fit: tuple[int, int, int]
    separator: str
    titles: int


def read_delimited(text: str, expected: Collection[str]) -> tuple[list[dict[str, str]], list[int]]:
    """The rows under the header, and the line on which each begins."""
    keys = {fold_name(name) for name in expected}
    layouts = (_layout(text[:SAMPLE_CHARACTERS], separator, keys) for separator in SEPARATORS)
    layout = max(layouts, key=lambda layout: layout.fit)
    records = islice(_records(text, layout.separator), layout.titles, None)
    line, header = next(records, (0, []))
    # An unnamed first column holds the row numbers that pandas and R write.
    named = {index: name for index, name in enumerate(header) if fold_name(name)}
    unnamed = [index for index in range(1, len(header)) if index not in named]
    if again := repeated(named.values()):
        raise ValueError(f"line {line}: the column {again.strip()!r} is repeated")
    check_table_size(0, len(named))
    most_rows = min(MAX_ROWS, MAX_CELLS // max(len(named), 1))
    rows, lines = [], []
    for line, cells in records:
        if len(cells) != len(header) or unnamed:
            _check_shape(line, cells, len(header), unnamed)
            cells += [""] * (len(header) - len(cells))
        if cells != header:
            rows.append({name: cells[index] for index, name in named.items()})
            lines.append(line)
        if len(rows) > most_rows:
            check_table_size(len(rows), len(named))
    if len(rows) > 1 and _is_units(rows[0], rows[1]):
        del rows[0], lines[0]
    if rows and _is_total(list(rows[-1].values())):
        del rows[-1], lines[-1]
    return rows, lines


def _records(text: str, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each record that isn't blank, with its first line."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}. Is a quotation mark unpaired?") from None


def _layout(sample: str, separator: str, expected: set[str]) -> Layout:
    """The header is the first record with the most expected names and a usual row's width."""
    records: list[list[str]] = []
    with suppress(ValueError):
        for _, cells in islice(_records(sample, separator, strict=False), SAMPLE_RECORDS):
            records.append(cells)
    if not records:
        return Layout((0, 0, 0), separator, 0)
    widths = [sum(bool(cell.strip()) for cell in cells[1:]) for cells in records]
    usual = median_high([width for width in widths if width] or [0])
    names = [len(expected.intersection(map(fold_name, cells))) for cells in records]
    titles = max(range(len(records)), key=lambda at: (names[at], 3 * widths[at] >= 2 * usual))
    table = records[titles:]
    fitting = sum(1 < len(cells) <= len(table[0]) for cells in table)
    # What splits only a few records is a character in their text, not the separator.
    if fitting <= max(1, len(table) // 2):
        return Layout((names[titles], 0, -titles), separator, titles)
    return Layout((names[titles], fitting, widths[titles]), separator, titles)


def _check_shape(line: int, cells: list[str], width: int, unnamed: list[int]) -> None:
    if len(cells) == 1 and width > 1:
        raise ValueError(f"line {line}: {cells[0]!r:.40} is not a row of the {width} columns")
    for index in (*unnamed, *range(width, len(cells))):
        if index < len(cells) and cells[index].strip():
            raise ValueError(
                f"line {line}: {cells[index]!r:.40} is in column {index + 1}, which has no name. "
                "Name the column, or put quotation marks round a value that holds the separator"
            )


def _is_units(row: dict[str, str], below: dict[str, str]) -> bool:
    """Whether a row has nothing but words or signs, each of them above a number."""
    units = [name for name, cell in row.items() if cell.strip() not in ("", "?")]
    return 0 < len(units) < len(row) and all(
        NUMBER.fullmatch(below[name]) and not any(map(str.isdigit, row[name])) for name in units
    )


def _is_total(cells: list[str]) -> bool:
    """Whether a row is a sum: the word, then nothing but numbers and gaps."""
    words = [fold(cell).rstrip(":") for cell in cells if any(map(str.isalpha, cell))]
    has_number = any(map(NUMBER.fullmatch, cells))
    return has_number and len(words) == 1 and words[0] in TOTALS
