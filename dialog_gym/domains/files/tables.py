"""Reading a table's rows from CSV, JSON or SQLite."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from dialog_gym.common.spelling import hint, repeated
from dialog_gym.domains.files.delimited import read_delimited
from dialog_gym.domains.limits import MAX_ROWS, MAX_TABLE_BYTES, check_limit, check_table_size

SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


class Table(NamedTuple):
    """A file's rows as it has them, and the line of each if the file is made of lines."""

    rows: list[dict[str, Any]]
    lines: list[int] | None = None

    def place(self, index: int) -> str:
        return f"line {self.lines[index]}" if self.lines else f"row {index + 1}"


@contextmanager
def blame(place: Path | str) -> Iterator[None]:
    """Begin the message of any ``ValueError`` with where it arose."""
    try:
        yield
    except RecursionError:
        raise ValueError(f"{place}: it is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def read_text(path: Path, limit: int) -> str:
    _check_file(path, limit)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel, 'CSV UTF-8')"
        ) from None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 20) : error.pos + 20]
        raise ValueError(f"it is not JSON: {error}, near {near!r}") from None


def read_table(path: Path, expected: Collection[str] = (), name: str | None = None) -> Table:
    """The rows of a file, whose suffix gives its format.

    :param expected: Columns that it should have, which tell a CSV file's header from a title
    :param name: Which table to read, if the file holds several
    """
    suffix = path.suffix.lower()
    with blame(path):
        if suffix in WORKBOOK_SUFFIXES:
            raise ValueError("workbooks aren't read. Save the sheet as 'CSV UTF-8'")
        if suffix in SQLITE_SUFFIXES:
            table = Table(_read_sqlite(path, name))
        elif not (text := read_text(path, MAX_TABLE_BYTES)).strip():
            raise ValueError("the file is empty")
        elif suffix == ".json":
            table = Table(_read_json(text, name))
        else:
            table = Table(*read_delimited(text, expected))
        if not table.rows:
            raise ValueError("the table has no rows")
    return table


def _check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such file")
    check_limit(path.stat().st_size, limit, "bytes")


def _choose_table(names: list[str], name: str | None) -> str:
    if not names:
        raise ValueError("the file holds no table")
    if name is None and len(names) > 1:
        raise ValueError(f"it holds the tables {names}: choose one with table_name or --table-name")
    if name is not None and name not in names:
        raise ValueError(f"{name!r} is none of its tables, {names}{hint(name, names)}")
    return names[0] if name is None else name


def _read_json(text: str, name: str | None) -> list[dict[str, Any]]:
    rows = parse_json(text)
    if isinstance(rows, dict):
        if all(isinstance(row, dict) for row in rows.values()):
            rows = list(rows.values())
        else:
            rows = rows[_choose_table([key for key in rows if isinstance(rows[key], list)], name)]
    if not isinstance(rows, list):
        raise ValueError("a JSON table is a list of objects, one for each row")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise ValueError(f"row {number} must be an object of columns, not {row!r:.40}")
    check_limit(len(rows), MAX_ROWS, "rows")
    return rows


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        again = repeated(key for key, _ in pairs)
        raise ValueError(f"the column {again!r} is repeated in the object {row!r:.80}")
    return row


def _read_sqlite(path: Path, name: str | None) -> list[dict[str, Any]]:
    _check_file(path, MAX_TABLE_BYTES)
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            chosen = _choose_table([table for (table,) in database.execute(listing)], name)
            quoted = '"{}"'.format(chosen.replace('"', '""'))
            (count,) = database.execute(f"SELECT count(*) FROM {quoted}").fetchone()
            cursor = database.execute(f"SELECT * FROM {quoted}")
            columns = [column for column, *_ in cursor.description]
            check_table_size(count, len(columns))
            return [dict(zip(columns, cells, strict=True)) for cells in cursor]
    except sqlite3.Error as error:
        raise ValueError(f"SQLite can't read it: {error}") from None
