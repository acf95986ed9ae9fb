import pickle
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from dialog_gym import Domain, Goal
from dialog_gym.domains import find_domain
from dialog_gym.domains.columns import AmbiguousColumnWarning


def column(heading, cells, **keys):
    return Domain(rows=[{heading: cell} for cell in cells], ask=[heading], **keys)


def test_built_in_domains_have_scales_for_details_too():
    scales = find_domain("taxi").scales
    assert {slot: (scale.kind, scale.unit) for slot, scale in scales.items()} == {
        "time": ("time", ""),
        "numberofpeople": ("number", ""),
        "fare": ("amount", "$"),
        "duration": ("number", "minutes"),
    }
    assert scales["time"].keys["6:30pm"] == time(18, 30)
    assert scales["fare"].keys["$108"] == Decimal(108)
    assert "zip" not in find_domain("movie").scales


def test_a_verbatim_domain_keeps_every_spelling_as_a_key():
    scale = column("at", ["7pm", " 7:00 PM", "9am"], verbatim=True).scales["at"]
    assert scale.keys == {"9am": time(9), "7pm": time(19), " 7:00 PM": time(19)}


def test_dates_without_a_year_keep_their_weekdays_and_run_over_new_year():
    keys = column("day", ["Sunday January 3", "Thursday December 31"]).scales["day"].keys
    assert list(keys.values()) == [date(2026, 12, 31), date(2027, 1, 3)]


def test_a_stray_value_has_no_key():
    domain = column("price", ["$9", "$10", "on request", "$8"])
    assert list(domain.scales["price"].keys) == ["$8", "$9", "$10"]
    assert "on request" in domain.values["price"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("where", ["75001", "10115"]),
        ("a", ["007", "12"]),
        ("Room No.", ["101", "102"]),
        ("trainID", ["1", "2"]),
        ("contact", ["1223 350 688", "1223 362 372"]),
        ("version", ["3.1", "3.10"]),
        ("format", ["2D", "3D"]),
        ("price", ["$5", "€5"]),
        ("size", ["1/2", "3/4"]),
        ("address", ["1 May Street", "2 March Lane"]),
    ],
)
def test_labels_stay_text(heading, cells):
    domain = column(heading, cells)
    assert (domain.values[heading], domain.scales) == (tuple(cells), {})


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("a", ["03.01.2027", "2027-01-03", "3 Jan 2027", date(2027, 1, 3)], "3 January 2027"),
        ("a", ["1/3/2027", "1/13/27"], "3 January 2027|13 January 2027"),
        ("a", ["1/3/2027", "13/1/2027"], "1 March 2027|13 January 2027"),
        ("a", [datetime(2027, 1, 3), "2027-01-03T00:00:00.000Z", "NaT"], "3 January 2027"),
        ("a", ["2027-01-03 14:30:00", "2027-01-03T14:30"], "3 January 2027 14:30"),
        ("a", ["March 1st", "1 March", "1 March", "Mar 2"], "1 March|Mar 2"),
        ("date", ["46390", "20270103", "2027/01/03"], "3 January 2027"),
        ("a", ["03-Jan-27", "4 Jan 2027"], "3 January 2027|4 January 2027"),
        ("a", ["Free", "$5"], "Free|$5"),
        ("mileage", ["45000", "52000"], "45000|52000"),
        ("beds", ["1.0", "2.0"], "1|2"),
        ("date", ["13/3", "1/4"], "13 March|1 April"),
        ("a", ["6:30pm", "18:30", "6.30 p.m.", "noon", "12pm"], "6:30pm|noon"),
        ("a", [time(9), "09:00", "18:30:00"], "09:00|18:30"),
        ("time", ["18.30", "9.00"], "18.30|9.00"),
        ("Price (€)", ["120,50", "120.5 EUR", "1.200,00", "95,-"], "€120.50|€1,200|€95"),
        ("a", ["$40", "$40.00", "40 USD", "$1,200", "$1200"], "$40|$1,200"),
        ("fee", [69.5, 69.49999999999999999, 0.1 + 0.2, "(5)", "NaN"], "69.50|0.30|-5"),
        ("a", ["120,50", "1 200,5", "1,205E+02"], "120.5|1200.5"),
        ("a", ["1 night", "2 nights", "2.0 nights"], "1 night|2 nights"),
        ("a", [1.125, 2.375], "1.125|2.375"),
    ],
)
def test_each_value_has_one_spelling_that_a_person_would_write(heading, cells, values):
    domain = column(heading, cells)
    assert "|".join(domain.values[heading]) == values
    assert set(domain.scales[heading].keys) == set(domain.values[heading])


@pytest.mark.parametrize(
    ("cells", "key", "readings"),
    [
        (["03/01/2027"], "day_first", {True: "3 January 2027", False: "1 March 2027"}),
        (["03/01/2027", "13/01/2027", "01/14/2027"], "day_first", {False: "1 March 2027"}),
        (["1.250", "950"], "decimal_mark", {".": "1.250", ",": "1250"}),
    ],
)
def test_an_ambiguous_column_stays_text_until_a_key_settles_it(cells, key, readings):
    with pytest.warns(AmbiguousColumnWarning, match=f"'a' is kept as text.*{cells[0]}.*{key} ="):
        domain = column("a", cells)
    assert (domain.values["a"], domain.scales, domain.ambiguous) == (tuple(cells), {}, {"a"})
    for setting, first in readings.items():
        assert column("a", cells, **{key: setting}).values["a"][0] == first


def test_goals_and_queries_may_use_any_spelling():
    rows = [{"Date": "13/01/2027", "Price (€)": "1.200,5"}, {"Date": "03/01/2027", "Price (€)": 9}]
    goal = Goal({"date": "03/01/2027", "Price (€)": "9,00"})
    domain = Domain(rows=rows, ask=["date", "price"], goals=[goal])
    assert domain.answer == ("date", "price")
    assert domain.goals == (Goal({"date": "3 January 2027", "price": "€9"}),)
    database = pickle.loads(pickle.dumps(domain)).database
    assert database.numbers(database.matching({"date": "2027-01-13", "price": "1.200,5"})) == [0]
    assert not database.rows_with("date", "2027-01-14")


def test_a_heading_and_cells_that_name_different_currencies():
    with pytest.warns(AmbiguousColumnWarning, match=r"heading says € and its cells say \$"):
        assert column("Price (€)", ["$5", "$6"]).scales == {}
