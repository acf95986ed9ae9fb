import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialog_gym import Act, Domain, Goal
from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, INTENTS
from dialog_gym.dialogs.tracker import Tracker
from dialog_gym.text.conventions import understand
from dialog_gym.text.parser import parse
from dialog_gym.text.speaker import Speaker

RESTAURANTS = gym.make("RestaurantBooking-v0").unwrapped.task.domain
ROWS = [
    {"departure": "Ely", "destination": "Köln", "leaveAt": "05:16", "state": "OR", "bikes": "1"},
    {"departure": "Köln", "destination": "Ely", "leaveAt": "19:00", "state": "IN", "bikes": "0"},
    {"departure": "Marsby", "destination": "Marsly", "zip": "03434"},
]
SLOTS = [*ROWS[0], "zip"]
TRAINS = Domain(rows=ROWS, ask=SLOTS, answer=SLOTS, goals=[Goal(ROWS[0])])
BOOKED = Act("inform", {"date": "Friday", "numberofpeople": "2", BOOKING: AVAILABLE})
READ_BACK = Act("confirm_question", {"date": "Friday"})
TOLD = Act("inform", {"restaurant": "Brass Ladle"})
OFFER = Act("multiple_choice", {}, ("restaurant",), ("Brass Ladle", "Jolly Fennel"))


def asks(slot):
    return Act("request", {}, (slot,))


def understood(text, heard, domain=RESTAURANTS):
    tracker = Tracker(domain)
    if heard:
        tracker.track_user(asks("phone") if domain is RESTAURANTS else Act("inform"))
        tracker.track_agent(heard)
    return str(understand(text, tracker)).replace(DONTCARE, "any")


@pytest.mark.parametrize(
    ("heard", "text", "act"),
    [
        (
            None,
            "a table for 4 at an italain place tmrw at 7",
            "request(numberofpeople=4, cuisine=Italian, date=tomorrow, time=7:00pm, ticket?)",
        ),
        (None, "book THAI, and whats the phone number", "request(cuisine=Thai, phone?)"),
        (None, "I need a table", "request(ticket?)"),
        (None, "are there any seats downtown?", "request(area=downtown, ticket?)"),
        (None, "hello", "None"),
        (None, "asdf qwer", "None"),
        (asks("time"), "seven thirty", "inform(time=7:30pm)"),
        (asks("time"), "7 p.m. for 3", "inform(time=7:00pm, numberofpeople=3)"),
        (asks("time"), "the 7pm one", "inform(time=7:00pm)"),
        (asks("time"), "not 7, 8", "inform(time=8:00pm)"),
        (asks("time"), "ten past 7", "None"),
        (asks("time"), "3", "None"),
        (asks("time"), "dont care", "inform(time=any)"),
        (asks("time"), "what do you have?", "request(time?)"),
        (asks("date"), "not friday", "None"),
        (asks("date"), "the day after tomorrow", "None"),
        (asks("numberofpeople"), "5 people at 6", "inform(numberofpeople=5, time=6:00pm)"),
        (asks("numberofpeople"), "one", "inform(numberofpeople=1)"),
        (asks("numberofpeople"), "12", "None"),
        (asks("area"), "river side, book it", "inform(area=riverside)"),
        (asks("area"), "any area but it must be cheap", "inform(pricerange=cheap, area=any)"),
        (asks("area"), "yes", "None"),
        (asks("restaurant"), "no thanks", "inform(restaurant=any)"),
        (asks("restaurant"), "the jolly fenel", "inform(restaurant=Jolly Fennel)"),
        (asks("restaurant"), "ladle", "None"),
        (asks("restaurant"), "silver dragon", "None"),
        (OFFER, "the ladle", "inform(restaurant=Brass Ladle)"),
        (OFFER, "last", "inform(restaurant=Jolly Fennel)"),
        (OFFER, "either", "inform(restaurant=Brass Ladle)"),
        (TOLD, "great whats their number and address", "request(phone?, address?)"),
        (TOLD, "address", "request(address?)"),
        (TOLD, "ok", "request(ticket?)"),
        (TOLD, "dont book yet", "deny()"),
        (READ_BACK, "yes friday", "confirm_answer()"),
        (READ_BACK, "no, not friday but saturday", "inform(date=Saturday)"),
        (READ_BACK, "thats not right", "deny()"),
        (Act("confirm_answer"), "no", "request(ticket?)"),
        (Act("confirm_answer"), "yes", "None"),
        (Act("not_sure"), "ok", "request(phone?)"),
        (BOOKED, "ok", "thanks()"),
        (BOOKED, "bye", "thanks()"),
        (BOOKED, "friday is great", "thanks()"),
        (BOOKED, "actually make it 3 people", "deny(numberofpeople=3)"),
        (BOOKED, "cancel that", "deny()"),
    ],
)
def test_peoples_words_become_the_acts_that_a_policy_knows(heard, text, act):
    assert understood(text, heard) == act


@pytest.mark.parametrize(
    ("slot", "text", "act"),
    [
        ("zip", "to ely from KOLN", "inform(destination=Ely, departure=Köln)"),
        ("destination", "ely", "inform(destination=Ely)"),
        ("departure", "ely", "inform(departure=Ely)"),
        ("leaveAt", "7pm", "inform(leaveAt=19:00)"),
        ("leaveAt", "5:16", "inform(leaveAt=05:16)"),
        ("state", "or", "inform(state=OR)"),
        ("zip", "03434 or so, in a bit", "inform(zip=03434)"),
        ("zip", "03435", "None"),
        ("bikes", "no", "inform(bikes=0)"),
        ("bikes", "no preference", "inform(bikes=any)"),
        ("departure", "marsky", "None"),
    ],
)
def test_context_decides_between_slots_and_near_ties_are_not_guessed(slot, text, act):
    assert understood(text, asks(slot), TRAINS) == act


def test_a_day_of_the_month_is_found_however_it_is_written():
    movies = gym.make("MovieBooking-v0").unwrapped.task.domain
    for text in ("mar 14", "the 14th", "14th of March", "MARCH 14TH"):
        assert parse(text, movies) == Act("inform", {"date": "March 14th"})


@pytest.mark.parametrize("intent", sorted(set(INTENTS) - {"request"}))
def test_bare_intents_survive(intent):
    assert parse(Speaker(TRAINS).user(Act(intent)), TRAINS) == Act(intent)


PIECES = "any not what book table time area 7 3rd one pm past half of may thai ladle , ? $ and no"


@given(
    st.text(max_size=60) | st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join),
    st.sampled_from([None, asks("time"), asks("numberofpeople"), OFFER, TOLD, READ_BACK, BOOKED]),
)
def test_any_text_gives_nothing_or_an_act_of_the_domain(text, heard):
    tracker = Tracker(RESTAURANTS)
    if heard:
        tracker.track_agent(heard)
    if act := understand(text, tracker):
        assert act.intent in INTENTS
        assert set(act.requests) <= set(RESTAURANTS.slots) - set(act.informs)
        assert all(v in (*RESTAURANTS.values[s], DONTCARE) for s, v in act.informs.items())
