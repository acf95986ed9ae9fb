"""Tables and views of SQLite databases."""

import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

from dialog_gym.domains.files.reading import check_file, choose_table
from dialog_gym.domains.limits import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES, check_table_size
from dialog_gym.domains.table import Table

LISTING = """
    SELECT name, type FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
"""


def read_sqlite(path: Path, name: str | None) -> Table:
    """Return the rows of the named table or view, or of the database's only table."""
    check_file(path, MAX_TABLE_BYTES)
    try:
        with closing(sqlite3.connect(read_only_uri(path.resolve()), uri=True)) as database:
            kinds = dict(database.execute(LISTING))
            tables = [each for each, kind in kinds.items() if kind == "table"]
            quoted = '"{}"'.format(choose_table(list(kinds), name, tables).replace('"', '""'))
            cursor = database.execute(f"SELECT * FROM {quoted}")
            columns = [column for column, *_ in cursor.description]
            rows = cursor.fetchmany(min(MAX_ROWS, MAX_CELLS // len(columns)) + 1)
    except sqlite3.Error as error:
        raise ValueError(f"SQLite can't read it: {error}") from None
    check_table_size(len(rows), len(columns))
    return Table([dict(zip(columns, cells, strict=True)) for cells in rows])


def read_only_uri(path: PurePath) -> str:
    """Return the URI by which SQLite opens an absolute path for reading.

    ``Path.as_uri`` would put the server of a Windows network path where SQLite refuses it.
    """
    posix = path.as_posix()
    rooted = posix if posix.startswith("/") else f"/{posix}"
    return f"file://{quote(rooted, safe='/:', errors='surrogateescape')}?mode=ro"
