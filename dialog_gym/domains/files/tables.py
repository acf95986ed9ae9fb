"""Reading a table from a file of any format that we know."""

from collections.abc import Collection
from pathlib import Path

from dialog_gym.domains.files.delimited import read_delimited
from dialog_gym.domains.files.json_tables import read_json
from dialog_gym.domains.files.reading import blame, read_text
from dialog_gym.domains.files.sqlite_tables import read_sqlite
from dialog_gym.domains.files.workbooks import read_workbook
from dialog_gym.domains.limits import MAX_TABLE_BYTES
from dialog_gym.domains.table import Table

SQLITE_SUFFIXES = (".db", ".db3", ".s3db", ".sqlite", ".sqlite3")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
ENCODING_ADVICE = (
    " (in Excel, 'CSV UTF-8'), or name its encoding, such as cp1252 or utf-16, "
    'with encoding = "cp1252" in the domain file or with `lhua domain init --encoding cp1252`'
)


def read_table(
    path: Path, expected: Collection[str] = (), name: str | None = None, encoding: str | None = None
) -> Table:
    """Return the rows of a file, whose suffix gives its format.

    :param expected: Columns that it should have, which tell its header from a title
    :param name: Which table or sheet to read, if the file holds several
    :param encoding: The encoding of a text file; UTF-8 by default
    """
    suffix = path.suffix.lower()
    with blame(path):
        if suffix == ".numbers":
            raise ValueError("Apple Numbers files aren't read. Export the sheet for Excel")
        if suffix in WORKBOOK_SUFFIXES:
            table = read_workbook(path, expected, name)
        elif suffix in SQLITE_SUFFIXES:
            table = read_sqlite(path, name)
        else:
            text = read_text(path, MAX_TABLE_BYTES, encoding or "UTF-8", ENCODING_ADVICE)
            if not text.strip():
                raise ValueError("the file is empty")
            if suffix in JSON_SUFFIXES:
                table = read_json(text, expected, name, by_line=suffix != ".json")
            else:
                table = read_delimited(text, expected)
        if not table.rows:
            raise ValueError("the table has no rows")
    return table
