import json
import sqlite3
from contextlib import closing

import pytest

from dialog_gym.domains import limits
from dialog_gym.domains.files.tables import read_table

CSV = 'name,zip,fee\nCafé,02134,"1,5"\nBar,10001,2\nInn,,3\n'
ROWS = [
    {"name": "Café", "zip": "02134", "fee": "1,5"},
    {"name": "Bar", "zip": "10001", "fee": "2"},
    {"name": "Inn", "zip": "", "fee": "3"},
]


def read(tmp_path, content, suffix=".csv", **arguments):
    path = tmp_path / f"table{suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **arguments).rows


@pytest.mark.parametrize("expected", [(), ("Name", "zip")])
@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", ",\n") + ",,,\n",
        CSV.replace("\n", "\n\n  \n"),
        "Price list,,\nExported,today,\n\n" + CSV,
        "Place,,Money\n" + CSV,
        CSV.replace("fee\n", "fee\n,,EUR\n"),
        CSV + "Total,,6\n",
        CSV.replace("Bar", "name,zip,fee\nBar"),
        "sep=;\nname;zip;fee\nCafé;02134;1,5\nBar;10001;2\nInn;;3\n",
        "name\tzip\tfee\nCafé\t02134\t1,5\nBar\t10001\t2\nInn\t\t3",
        "name|zip|fee\nCafé|02134|1,5\nBar|10001|2\nInn||3",
        ',name,zip,fee\n0,Café,02134,"1,5"\n1,Bar,10001,2\n2,Inn,,3\n',
        'name, zip, fee\nCafé, 02134, "1,5"\nBar, 10001, 2\nInn, , 3\n',
    ],
)
def test_csv_as_people_save_it(tmp_path, text, expected):
    assert read(tmp_path, text, expected=expected) == ROWS


def test_a_single_column_may_hold_a_separator(tmp_path):
    assert read(tmp_path, "a\nx\ny;z\n") == [{"a": "x"}, {"a": "y;z"}]


def test_a_row_may_leave_off_its_last_cells(tmp_path):
    assert read(tmp_path, "a,b,c\n1,2\n") == [{"a": "1", "b": "2", "c": ""}]


@pytest.mark.parametrize("data", [ROWS, {"version": 2, "rows": ROWS}, dict(enumerate(ROWS))])
def test_json(tmp_path, data):
    assert read(tmp_path, json.dumps(data), ".JSON") == ROWS


def test_sqlite_with_several_tables(tmp_path):
    path = tmp_path / "a shop?.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute('CREATE TABLE "the ""menu""" (name, zip, fee)')
        database.executemany('INSERT INTO "the ""menu""" VALUES (:name, :zip, :fee)', ROWS)
        database.execute("CREATE TABLE staff (name)")
    assert read_table(path, name='the "menu"').rows == ROWS
    with pytest.raises(ValueError, match="choose one with table_name"):
        read_table(path)
    with pytest.raises(ValueError, match="did you mean 'staff'"):
        read_table(path, name="staf")


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        ("", ".csv", "the file is empty"),
        ("a,b\n", ".csv", "the table has no rows"),
        ("a,b,A \n1,2,3\n", ".csv", "line 1: the column 'A' is repeated"),
        (CSV + "Pub,1,2,5\n", ".csv", "line 5: '5' is in column 4, which has no name"),
        ("a,b,,d\n1,2,3,4\n5,6,7,8\n", ".csv", "line 2: '3' is in column 3, which has no name"),
        (CSV + "The end\n", ".csv", "line 5: 'The end' is not a row"),
        (CSV + 'Pub,"1,2\nSpa,3,4\n', ".csv", "line 5: .* quotation mark"),
        (CSV.encode("cp1252"), ".csv", "line 2 is not UTF-8"),
        ("PK", ".xlsx", "workbooks aren't read"),
        (CSV, ".db", "SQLite can't read it"),
        ('[{"a": 1, "a": 2}]', ".json", "the column 'a' is repeated"),
        ('[{"a": 1}, 2]', ".json", "row 2 must be an object"),
        ('[{"a": 1},\n]', ".json", "it is not JSON: .* line [12] column.* near"),
        pytest.param("[" * 100_000, ".json", "it is nested too deeply", id="nested"),
    ],
)
def test_a_bad_file_is_named_with_the_place_and_cause(tmp_path, content, suffix, message):
    with pytest.raises(ValueError, match=f"table{suffix}: {message}"):
        read(tmp_path, content, suffix)


def test_limits(tmp_path):
    with pytest.raises(ValueError, match="more than 500,000 rows"):
        read(tmp_path, "a\n" + "x\n" * (limits.MAX_ROWS + 1))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_TABLE_BYTES + 1)
    with pytest.raises(ValueError, match="more than 200,000,000 bytes"):
        read_table(tmp_path / "huge.csv")
