import json

import pytest

from dialog_gym import check_domain, init_domain, load_domain

PYDIAL = ["CamRestaurants", "SFRestaurants", "Laptops11"]


@pytest.mark.parametrize(
    ("table", "ontology"),
    [
        *((f"pydial/{name}-dbase.db", f"pydial/{name}-rules.json") for name in PYDIAL),
        *((f"pydial/{name}-dbase.db", None) for name in PYDIAL),
        ("multiwoz/restaurant_db.json", None),
        ("multiwoz/train_db.json", None),
    ],
)
def test_public_tables_work_unedited_with_turns_to_spare(shared, tmp_path, table, ontology):
    data = shared / "data"
    path = init_domain(data / table, tmp_path, ontology and data / ontology)
    report = check_domain(path, max_turns=34)
    assert (report.ceiling, report.scripted_success, len(report.domain.goals)) == (1, 1, 200)
    if ontology:
        rules = json.loads((data / ontology).read_text())
        assert list(report.domain.ask) == rules["system_requestable"]


def test_roles_are_guessed_and_the_folder_can_move(tmp_path):
    table = tmp_path / "old" / 'the "list".csv'
    table.parent.mkdir()
    lines = [
        f"{n},Shop {n},{'ab'[n % 2]},55{n % 2},{['low', 'high', 'unknown'][n % 3]},T{n},"
        for n in range(12)
    ]
    table.write_text("\n".join(["ID,Name,Area,Area Phone,priceRange,Ticket,Blank", *lines]))
    assert "Columns left out: ID, Ticket, Blank" in init_domain(table, table.parent).read_text()
    domain = load_domain(table.parent.rename(tmp_path / "new"))
    assert domain.ask == ("area", "price_range")
    assert domain.answer == ("name", "area", "area_phone", "price_range")
    assert domain.values["price_range"] == ("low", "high")


@pytest.mark.parametrize("text", ["a\nx\n", "a,b\nx,y\n", "名前,町\nあ,い\nう,え\n"])
def test_tiny_tables_work(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    assert check_domain(init_domain(tmp_path / "t.csv", tmp_path)).scripted_success == 1


def test_nothing_is_overwritten_or_left_behind(tmp_path):
    table, out, ontology = tmp_path / "t.csv", tmp_path / "mine.toml", tmp_path / "rules.json"
    table.write_text("a,b\nx,y\n")
    for rules, message in [({}, "has a list called"), ({"system_requestable": ["c"]}, "none of")]:
        ontology.write_text(json.dumps(rules))
        with pytest.raises(ValueError, match=f"rules.json: .*{message}"):
            init_domain(table, out, ontology)
    assert not out.exists()
    out.write_text("mine")
    with pytest.raises(FileExistsError):
        init_domain(table, out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("table", "rows", "slots"),
    [("fuel.csv", 6, 3), ("units.csv", 5, 3), ("by-column.json", 16, 8), ("rows.jsonl", 16, 8)],
)
def test_awkward_tables_keep_every_row(shared, tmp_path, table, rows, slots):
    domain = load_domain(init_domain(shared / "cases/tables" / table, tmp_path))
    assert (len(domain.database), len(domain.answer), domain.notes) == (rows, slots, [])


def test_one_table_in_four_files_gives_one_domain(shared, tmp_path):
    files = {"rooms.csv": None, "rooms.xlsx": None}
    files |= {"rooms-1252.csv": "cp1252", "rooms-utf16.txt": "utf-16"}
    first, *others = (
        load_domain(init_domain(shared / "cases/tables" / name, tmp_path / name, encoding=encoding))
        for name, encoding in files.items()
    )
    assert (len(first.database), len(first.values["date"])) == (103, 14)
    assert [first.database.rows[2][slot] for slot in ("date", "price")] == [
        "3 January 2027",
        "€120.50",
    ]
    assert all(other.database.rows == first.database.rows for other in others)


def test_a_table_beside_the_domains_folder_moves_with_the_project(tmp_path):
    (tmp_path / "old/data").mkdir(parents=True)
    (tmp_path / "old/data/t.csv").write_text("a,b\nx,y\n")
    init_domain(tmp_path / "old/data/t.csv", tmp_path / "old/domain")
    assert load_domain((tmp_path / "old").rename(tmp_path / "new") / "domain").values["a"] == ("x",)
