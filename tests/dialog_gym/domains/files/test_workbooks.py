import zipfile
from datetime import date, time

import openpyxl
import pytest

from dialog_gym import Domain, Goal, load_domain
from dialog_gym.domains.files.tables import read_table

HEADER = ["Type", "Date", "From", "Price (€)", "Zip"]
ROOMS = [
    ["Twin", date(2027, 1, 3), time(14), 69.5, 2134],
    [None, date(2027, 1, 4), time(9, 30), 95, 10001],
]


def save(path, merged=None, hidden=(), **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        if merged and name == "rooms":
            sheet.merge_cells(merged)
    workbook.save(path)
    return path


def test_a_sheet_as_people_keep_it(tmp_path):
    rows = [[], ["Rooms", "2027"], [], HEADER, *ROOMS, ["Total", None, None, 164.5]]
    path = save(
        tmp_path / "rooms.xlsx",
        merged="B5:B6",
        hidden=["old"],
        notes=[["Read me"], ["Prices are for one night"]],
        old=[HEADER, *ROOMS],
        rooms=[[None, *row] for row in rows],
    )
    domain = Domain(rows=read_table(path), ask=["type", "date", "from", "price", "zip"])
    assert [list(row.values()) for row in domain.database.rows] == [
        ["Twin", "3 January 2027", "14:00", "€69.50", "02134"],
        ["Twin", "4 January 2027", "09:30", "€95", "10001"],
    ]
    assert domain.notes == [
        "skipped row 2, which is above the header",
        "skipped row 7, which is the sum of the rows above it",
    ]


def test_the_table_and_the_goals_may_be_sheets_of_one_workbook(tmp_path):
    goals = [["Date", "Price (€)"], [date(2027, 1, 4), "?"]]
    path = save(tmp_path / "hotel.xlsx", rooms=[HEADER, *ROOMS], goals=goals)
    with pytest.raises(ValueError, match="choose one with table_name"):
        read_table(path)
    with pytest.raises(ValueError, match="did you mean 'rooms'"):
        read_table(path, name="room")
    (tmp_path / "domain.toml").write_text(
        'table = "hotel.xlsx"\ntable_name = "rooms"\nask = ["date", "price"]\n'
        'goals = "hotel.xlsx"\ngoals_table_name = "goals"\n'
    )
    assert load_domain(tmp_path).goals == (Goal({"date": "4 January 2027"}, ["price"]),)
    save(path, rooms=[HEADER, *ROOMS], goals=[["Date", "Type"], ["#REF!", "Twin"]])
    with pytest.raises(ValueError, match="row 2: 'Date' holds the spreadsheet error #REF!"):
        load_domain(tmp_path)


def test_opendocument(tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def text(words):
        return f'<table:table-cell office:value-type="string"><text:p>{words}</text:p></table:table-cell>'  # noqa: E501

    day = '<table:table-cell office:value-type="date" office:date-value="2027-01-03"/>'
    rows = row(text("type"), text("date")) + row(text("Twin"), day)
    with zipfile.ZipFile(tmp_path / "rooms.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert read_table(tmp_path / "rooms.ods").rows == [{"type": "Twin", "date": date(2027, 1, 3)}]


def test_an_empty_workbook(tmp_path):
    with pytest.raises(ValueError, match="the table has no rows"):
        read_table(save(tmp_path / "empty.xlsx"))
