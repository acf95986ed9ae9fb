from datetime import date, time
from decimal import Decimal

import pytest

from dialog_gym import Domain
from dialog_gym.domains import find_domain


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
