"""Things that customers say, on the built-in domains and on a hotel's own table."""

import gymnasium as gym
import pytest

from dialog_gym import load_domain
from tests.sb3_lhua.assistant.test_conversation import assistant_for, finish, talk

ROOM = "a double with a sea view on January 6, 2 nights, 2 guests"


@pytest.fixture(scope="module")
def hotel(shared):
    return assistant_for(load_domain(shared / "cases" / "hotel" / "domain.toml"))


def built_in(name):
    return assistant_for(gym.make(f"{name}Booking-v0").unwrapped.task.domain)


@pytest.mark.parametrize(
    "texts",
    [
        (ROOM, "no, cancel that", "bye"),
        ("I want to cancel my booking for the suite on January 6",),
    ],
)
def test_nothing_is_booked(hotel, texts):
    assert finish(*talk(*texts, assistant=hotel)) is None


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("I need a room", "January 4"), {"date": "Monday January 4", "nights": "1"}),
        (
            ("Family room from January 6 to January 9, 4 of us",),
            {"room_type": "Family", "date": "Wednesday January 6", "nights": "3", "guests": "4"},
        ),
        (("a double on January 6, 2 nights, 2 guests", "yes please book it"), {"room": "201"}),
        (("a double on January 6", "sea", "1", "2", "any view, but cheaper"), {"price": "€99"}),
    ],
)
def test_the_booking_is_what_was_said(hotel, texts, expected):
    assert finish(*talk(*texts, assistant=hotel)).items() >= expected.items()


def test_the_hotel_says_what_it_cannot_do(hotel):
    reply = talk("two rooms on January 6, a double and a single", assistant=hotel)[1]
    assert "one at a time" in reply.text
    assert (reply.asks, reply.choices) == ("room_type", ("Single", "Double"))
    reply = talk(ROOM, "that's too expensive, anything cheaper?", assistant=hotel)[1]
    assert "nothing matches your wish for the price" in reply.text
    assert (reply.offer, reply.booking) == (None, None)


def test_wider_wishes_hold_at_the_hotel(hotel):
    quiet = talk("my husband can't sleep with street noise", assistant=hotel)
    assert finish(*quiet)["view"] != "Street"
    assert finish(*talk("a double under 100", assistant=hotel))["price"] in ("€99", "€89.90")


def test_at_the_cinema():
    cinema = built_in("Movie")
    assert int(finish(*talk("tickets under $19", assistant=cinema))["price"][1:]) < 19
    chat, reply = talk(
        "lovely weather today, isn't it? I'd like to see Velvet Monsoon", assistant=cinema
    )
    assert reply.asks == "date"
    assert "Monday" not in chat.say("any day except monday").choices
    assert finish(chat, chat.say("2 adults and 2 kids"))["numberofpeople"] == "4"
    assert chat.booking["date"] != "Monday"

    rows = cinema.task.domain.database.rows
    days = {row.get("date") for row in rows if row.get("moviename") == "Velvet Monsoon"} - {None}
    reply = talk("Velvet Monsoon on Monday", "what days is it on then?", assistant=cinema)[1]
    assert set(reply.choices) == days
    assert all(day in reply.text for day in days)


@pytest.mark.parametrize(
    "text", ["no Italian please", "I hate Italian", "neither Thai nor Italian"]
)
def test_a_cuisine_that_is_ruled_out_is_not_booked(text):
    assert finish(*talk(text, assistant=built_in("Restaurant")))["cuisine"] != "Italian"
