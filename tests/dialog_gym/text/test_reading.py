"""What the parser makes of wider wishes. A meaning is written out in a short form, by `gist`."""

import itertools

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import woz
from dialog_gym import Act, Domain
from dialog_gym.acts import AVAILABLE, BOOKING
from dialog_gym.text.meaning import Meaning, Relation, Signal
from dialog_gym.text.parser import parse, read

HOTEL = Domain(
    rows=[
        {"room_type": kind, "view": view, "date": f"2027-01-{day:02}", **others}
        for kind, view, day, others in zip(
            itertools.cycle(["Single", "Double", "Family"]),
            itertools.cycle(["Sea", "Street"]),
            range(4, 10),
            itertools.cycle(
                [
                    {"price": "€80", "breakfast": "no", "notes": "No lift"},
                    {"price": "€100", "breakfast": "yes"},
                    {"price": "€120.50", "breakfast": "yes"},
                ]
            ),
        )
    ],
    ask=["date", "room_type", "view", "breakfast", "price", "nights", "guests"],
    details={"nights": [1, 2, 3], "guests": [1, 2, 3, 4]},
    phrases={"ticket": {"name": "room"}},
)
BUSES = Domain(
    rows=[
        {"from_city": start, "to_city": end, "departs": f"{hour}:00", "arrives": f"{hour + 1}:00"}
        | {"day": day, "price_range": grade, "driver": driver}
        for start, end in itertools.permutations(["Leeds", "York", "Australia"], 2)
        for hour, day, grade, driver in [
            (9, "Monday", "cheap", "Will Novak"),
            (13, "Friday", "moderate", "Ann Reed"),
            (19, "Saturday", "expensive", "Ann Shah"),
        ]
    ],
    ask=["from_city", "to_city", "day", "departs", "price_range", "driver"],
)
OFFER = Act("inform", {**HOTEL.database.rows[1], BOOKING: AVAILABLE})


def asks(slot):
    return Act("request", {}, (slot,))


def gist(text, domain, heard=None):
    meaning, parts = read(text, domain, heard), []
    for slot, relation, values, words, _ in meaning.wishes:
        listed = "|".join(value.removesuffix(" January 2027") for value in values)
        if relation is Relation.ONE_OF:
            parts.append(f"{slot}={listed}" if values else f"{slot} lacks {words}")
        else:
            parts.append(f"{slot} {relation.name} {listed}".strip())
    parts += [f"{slot}?" for slot in meaning.requests if slot != "ticket"]
    return "; ".join([*parts, *(f"unclear {words}" for words in meaning.unclear)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a double under 100", "room_type=Double; price=€80"),
        ("no more than one hundred euros a night", "price=€80|€100"),
        ("between 90 and 130", "price=€100|€120.50"),
        ("my budget is 110", "price=€80|€100"),
        ("the cheapest", "price LEAST"),
        ("after the 7th", "date=8|9"),
        ("at the weekend", "date=9"),
        ("jan 6 or 7", "date=6|7"),
        ("06.01.2027", "date=6"),
        ("from January 6 to January 9, 4 of us", "nights=3; date=6; guests=4"),
        ("we arrive on the 5th and leave on the 7th", "nights=2; date=5"),
        ("2 adults and 2 kids", "guests=4"),
        ("me and 2 friends", "guests=3"),
        ("for my wife and me, a single night", "guests=2; nights=1"),
        ("a family of four", "guests=4"),
        ("2 people and a child", "guests UNSURE"),
        ("with breakfast", "breakfast=yes"),
        ("breakfast not included", "breakfast=no"),
        ("a room overlooking the ocean", "view=Sea"),
        ("I need a lift", "notes NONE_OF No lift"),
        ("I was going to take a single but make it a double", "room_type=Double"),
        ("Friday, sorry, I mean Saturday", "date=9"),
        ("I have a wedding on the 6th, so before then", "date=4|5"),
    ],
)
def test_wider_wishes_become_the_values_that_meet_them(text, expected):
    assert gist(text, HOTEL) == expected


@pytest.mark.parametrize(
    "text",
    [
        "no street view please",
        "my husband can't sleep with street noise",
        "I hate the street",
        "the street is too noisy",
        "street noise keeps me awake",
        "anything but the street",
        "any view but the street",
        "street? no way",
        "a street view won't do",
        "unless it's a street view",
        "I don't want anything on the street",
    ],
)
def test_a_value_that_is_ruled_out_is_never_a_wish(text):
    wishes = {(wish.relation, *wish.values) for wish in read(text, HOTEL).wishes}
    assert (Relation.NONE_OF, "Street") in wishes
    assert (Relation.ONE_OF, "Street") not in wishes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("neither a single nor a double", "room_type NONE_OF Single; room_type NONE_OF Double"),
        ("not Monday, Tuesday or Friday", "date NONE_OF 4; date NONE_OF 5; date NONE_OF 8"),
        ("not Monday, Tuesday", "date NONE_OF 4; date=5"),
        ("Monday and Tuesday don't work", "date NONE_OF 4; date NONE_OF 5"),
        ("I don't suppose you have a double?", "room_type=Double"),
        ("I wouldn't mind a sea view", "view=Sea"),
        ("forget the sea view", "view ANY"),
    ],
)
def test_a_negation_reaches_as_far_as_it_is_meant(text, expected):
    assert gist(text, HOTEL) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a double with a jacuzzi", "room_type=Double; unclear jacuzzi"),
        ("a quiet room", "unclear quiet"),
        ("does it have wifi?", "unclear wifi"),
        ("under a pittance", "unclear under a pittance"),
        ("a garden view", "view lacks garden"),
        ("on February 30", "date lacks February 30"),
        ("tomorrow", "date lacks tomorrow"),
        ("for 12 people", "guests lacks 12"),
        ("lovely weather today, isn't it?", "date UNSURE"),
        ("we stayed in a double last year", "room_type UNSURE"),
        ("Hello, my name is Anna. It's our anniversary, so we'd love a double", "room_type=Double"),
    ],
)
def test_what_is_not_understood_is_reported_and_small_talk_is_not(text, expected):
    assert gist(text, HOTEL) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from Leeds to York", "from_city=Leeds; to_city=York"),
        ("York from Leeds", "to_city=York; from_city=Leeds"),
        ("depart Leeds arrive York", "from_city=Leeds; to_city=York"),
        ("York", "from_city UNSURE; to_city UNSURE"),
        ("going to Paris", "to_city lacks Paris"),
        ("to Austria", "to_city lacks Austria"),
        ("to Austarlia", "to_city=Australia"),
        ("after 6", "departs=19:00"),
        ("between 12 and 2", "departs=13:00"),
        ("7 in the afternoon", "departs=19:00"),
        ("in the morning", "departs=9:00"),
        ("not before noon", "departs=13:00|19:00"),
        ("arriving by 2pm", "arrives=10:00|14:00"),
        ("the last bus on thurs or fri", "departs MOST; day=Friday"),
        ("inexpensive", "price_range=cheap"),
        ("not too expensive", "price_range=cheap|moderate"),
        ("with Ann", "driver=Ann Reed|Ann Shah"),
        ("with will", "driver=Will Novak"),
        ("with Ann Jones", "driver lacks Ann Jones"),
        ("when does it arrive?", "arrives?"),
    ],
)
def test_journeys_times_grades_and_names(text, expected):
    assert gist(text, BUSES) == expected


@pytest.mark.parametrize(
    ("slot", "text", "expected"),
    [
        ("date", "January 4", "date=4"),
        ("date", "4", "date=4"),
        ("date", "any day except monday", "date NONE_OF 4; date ANY"),
        ("date", "any time after the 8th", "date=9; date ANY"),
        ("nights", "for 3", "nights=3"),
        ("guests", "it's just for me", "guests=1"),
        ("guests", "no", ""),
        ("price", "110", "price=€80|€100"),
        ("price", "100", "price=€100"),
        ("breakfast", "that would be lovely", "breakfast=yes"),
        ("breakfast", "yes please book it", ""),
        ("view", "no", "view ANY"),
        ("view", "mountains", "view lacks mountains"),
    ],
)
def test_the_question_decides_what_an_answer_means(slot, text, expected):
    assert gist(text, HOTEL, asks(slot)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("that's too expensive", "price LESS"),
        ("that's more than I wanted to pay", "price LESS"),
        ("could we do the day after?", "date MORE"),
        ("a different day", "date OTHER"),
        ("does it have a sea view?", "view?"),
        ("no friday", "date UNSURE"),
    ],
)
def test_objections_to_an_offer(text, expected):
    assert gist(text, HOTEL, OFFER) == expected


YES = """yes; Y; ok; sounds good; perfect, thanks!; go ahead; yes please book it; sure, why not;
great, I'll take it; that one please; yes, thank you very much; fine by me; can you book it?"""
NOT_YES = """no; hmm; maybe; thanks; bye; yes?; right...; ok wait; don't book it; yes cancel it;
ok, no; I don't mind; yes, if it's quiet; ok, I need to ask my wife first; nice try; not yet"""


@pytest.mark.parametrize("text", f"{YES};{NOT_YES}".split(";"))
def test_only_a_clear_yes_is_one(text):
    assert (Signal.YES in read(text, HOTEL, OFFER).signals) == (text in YES.split(";"))


@pytest.mark.parametrize(
    ("heard", "text", "signal", "is_given"),
    [
        (OFFER, "no, cancel that", Signal.WITHDRAW, True),
        (OFFER, "forget it, too expensive", Signal.WITHDRAW, True),
        (OFFER, "cancel that, make it Friday", Signal.WITHDRAW, False),
        (OFFER, "can I cancel later?", Signal.WITHDRAW, False),
        (OFFER, "on second thoughts we'll just sleep in the car", Signal.NO, True),
        (None, "I want to cancel my booking for the double", Signal.OLD_BOOKING, True),
        (None, "can I move my reservation to Friday?", Signal.OLD_BOOKING, True),
        (None, "two rooms on January 6", Signal.SEVERAL, True),
        (None, "a double and a single", Signal.SEVERAL, True),
        (None, "a double or a single for two nights", Signal.SEVERAL, False),
    ],
)
def test_withdrawals_and_what_cannot_be_done(heard, text, signal, is_given):
    assert (signal in read(text, HOTEL, heard).signals) == is_given


def test_an_act_leaves_out_the_wishes_that_it_cannot_hold():
    movies = gym.make("MovieBooking-v0").unwrapped.task.domain
    assert parse("Velvet Monsoon under $19", movies) == Act(
        "inform", {"moviename": "Velvet Monsoon"}
    )
    act = Act("request", {"view": "Sea"}, ("price",))
    assert Meaning.of(act).act() == act


def test_a_count_without_a_detail_for_it_is_a_least_capacity():
    rows = [
        {"hall": "Old Barn", "seats": 8, "start": "9:00"},
        {"hall": "Loft", "seats": 20, "start": "11:00"},
    ]
    halls = Domain(rows=rows, ask=["start", "seats"])
    for text in ("for 10 people", "a room for at least 10"):
        assert gist(text, halls) == "seats=20; seats ANY"
    assert gist("Barn, please", halls) == "hall=Old Barn"


def test_an_overlong_text_is_refused():
    with pytest.raises(ValueError, match="1000 characters"):
        read("a" * 1001, HOTEL)


PIECES = """any not no but or and the a 6 6th 100 one jan to from under after too cheap later kids
me sea view room nights breakfast cancel my with xyzzy Leeds pm half past , ? - €"""


@given(
    st.text(max_size=40) | st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join),
    st.sampled_from(
        [(HOTEL, None), (HOTEL, OFFER), (HOTEL, asks("date")), (BUSES, asks("departs"))]
    ),
)
def test_any_text_gives_only_values_of_the_domain(text, context):
    domain, heard = context
    for wish in read(text, domain, heard).wishes:
        assert set(wish.values) <= set(domain.values[wish.slot])


def test_accuracy_on_real_sentences(shared):
    joint_goal, requests = woz.accuracy(shared / "data", "validate")
    assert joint_goal >= 0.90
    assert requests >= 0.95
