"""CSV as spreadsheets save it, with any of the usual separators."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from dialog_gym.domains.files.grids import SAMPLE_RECORDS, Record, find_header, read_grid
from dialog_gym.domains.table import Table

SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 200_000


def read_delimited(text: str, expected: Collection[str]) -> Table:
    """Return the rows of a CSV file, read with the separator that fits it best."""
    sample = text[:SAMPLE_CHARACTERS]
    separator = max(SEPARATORS, key=lambda separator: _fit(sample, separator, expected))
    return read_grid(_records(text, separator), expected, "line")


def _records(text: str, separator: str, strict: bool = True) -> Iterator[Record]:
    """Yield each record that isn't blank, with the line on which it begins."""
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


def _fit(sample: str, separator: str, expected: Collection[str]) -> tuple[int, int, int]:
    """Rate a separator by the expected names that it finds, then by the records that it splits."""
    records: list[list[str]] = []
    with suppress(ValueError):
        for _, cells in islice(_records(sample, separator, strict=False), SAMPLE_RECORDS):
            records.append(cells)
    if not records:
        return 0, 0, 0
    header = find_header(records, expected)
    table = records[header.titles :]
    fitting = sum(1 < len(cells) <= len(table[0]) for cells in table)
    # What splits only a few records is a character in their text, not the separator.
    if fitting <= max(1, len(table) // 2):
        return header.known_names, 0, -header.titles
    return header.known_names, fitting, header.width
