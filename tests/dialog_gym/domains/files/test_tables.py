import json
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pandas as pd
import pytest

from dialog_gym import Domain
from dialog_gym.domains import limits
from dialog_gym.domains.files.sqlite_tables import read_only_uri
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
        CSV + 'Total,,"6,5"\n',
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


def test_json_that_lists_its_columns_beside_its_rows(tmp_path):
    text = json.dumps({"columns": list(ROWS[0]), "data": ROWS})
    assert read(tmp_path, text, ".json", name="data") == ROWS


def notes_and_count(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    table = read_table(tmp_path / "table.csv")
    return table.notes, len(table.rows)


def test_every_skipped_line_is_reported(tmp_path):
    text = "Menu\n\n,dish,price\n,,(EUR)\n0,soup,4\n,dish,price\n1,pie,5.5\n,Total:,9.50\n"
    assert notes_and_count(tmp_path, text) == (
        [
            "skipped the first column, which has no name",
            "skipped line 1, which is above the header",
            "skipped line 4, which gives the columns' units",
            "skipped line 6, which repeats the header",
            "skipped line 8, which is the sum of the rows above it",
        ],
        2,
    )


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ("Shell,1,1.80 Esso,1,1.79 Total,2,1.70", 3),
        ("Shell,1,1.80 Total,1,1.80", 2),
        ("Shell,1,1 Esso,1,1 Total,2,2 Avia,5,1 Total,3,1", 5),
        ("Shell,1,2 Total,1,3 Esso,1,1 Total,3,6", 3),
        ("a,1,$2 b,1,$3 Subtotal,2,$5 c,1,$1 Subtotal,1,$1 TOTAL,3,$6", 3),
        ("Lobby,Ground, 101,1,2 102,1,2", 3),
        (",Ground, 101,1,2 102,1,2", 3),
    ],
)
def test_a_row_is_dropped_only_on_evidence(tmp_path, lines, count):
    assert notes_and_count(tmp_path, "\n".join(["a,b,c", *lines.split()]))[1] == count


def test_a_total_that_does_not_add_up_is_kept_and_reported(tmp_path):
    (note,), count = notes_and_count(tmp_path, CSV + "Total,,99\n")
    assert (count, note.startswith("kept line 5, which looks like a total")) == (4, True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
def test_a_named_encoding(tmp_path, encoding):
    assert read(tmp_path, CSV.encode(encoding), encoding=encoding) == ROWS


@pytest.mark.parametrize("suffix", [".jsonl", ".ndjson", ".json"])
def test_json_lines(tmp_path, suffix):
    assert read(tmp_path, "\r\n\r\n".join(map(json.dumps, ROWS)), suffix) == ROWS


@pytest.mark.parametrize("index", [[0, 1, 2], [7, 3, 12], ["x", "y", "z"]])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.filterwarnings("ignore:.*epoch")
def test_every_shape_of_json_from_pandas(tmp_path, orient, index):
    days = pd.to_datetime(["2027-01-03", "2027-01-04", None])
    frame = pd.DataFrame({"name": ["a", "b", "c"], "free": days, "size": [1.125, 2, 3]}, index)
    rows = read(tmp_path, frame.to_json(orient=orient), ".json")
    domain = Domain(rows=rows, ask=["name"], answer=["free", "size"])
    assert domain.database.rows == (
        {"name": "a", "free": "3 January 2027", "size": "1.125"},
        {"name": "b", "free": "4 January 2027", "size": "2"},
        {"name": "c", "size": "3"},
    )


def test_the_slots_settle_which_way_nested_objects_lie(tmp_path):
    text = json.dumps({"food": {"ann": "soup", "bo": "pie"}, "area": {"ann": "up", "bo": "down"}})
    assert read(tmp_path, text, ".json", expected=["area"])[0]["food"] == "soup"
    assert read_table(tmp_path / "table.json").notes == [
        "read each of its objects as a row, such as 'food'"
    ]


def test_sqlite_views(tmp_path):
    path = tmp_path / "shop.db3"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE menu (name, zip, fee)")
        database.executemany("INSERT INTO menu VALUES (:name, :zip, :fee)", ROWS)
        database.execute("CREATE VIEW bars AS SELECT * FROM menu WHERE name = 'Bar'")
    assert read_table(path).rows == ROWS
    assert read_table(path, name="bars").rows == ROWS[1:2]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\office\our share\a.db"), "file:////office/our%20share/a.db"),
        (PureWindowsPath(r"C:\data\a#1.db"), "file:///C:/data/a%231.db"),
        (PurePosixPath("/data/a?.db"), "file:///data/a%3F.db"),
    ],
)
def test_sqlite_is_given_no_server_as_the_authority_of_its_uri(path, uri):
    assert read_only_uri(path) == f"{uri}?mode=ro"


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
        (CSV.encode("cp1252"), ".csv", "line 2 is not UTF-8.* encoding = .*--encoding"),
        ('{"a": 1}\n\n{"a": 2,}\n', ".jsonl", "line 3: it is not JSON"),
        ('{"a": 1}\n[2]\n', ".jsonl", "line 2 must be an object"),
        ('{"a": [1, 2], "b": [1]}', ".json", "its columns differ in length"),
        ("PK", ".xlsx", "it can't be read as a workbook"),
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
