import itertools
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_gym import DialogEnv, Domain, Goal, check_domain
from dialog_gym.domains import limits
from dialog_gym.domains.database import Database
from dialog_gym.domains.goal_drawing import is_safe
from dialog_gym.scripted import Script, score

ROWS = [
    {"City": "Zürich", "Price Range": "cheap", "zip": "08001"},
    {"City": " zu\u0308rich ", "Price Range": "Dear", "zip": None},
    {"City": "Zürich", "Price Range": "n/a", "zip": 8002.0},
    {"city": "St\u00a0John\u2019s", "price_range": "dear.", "zip": float("nan")},
    {"City": "", "Price Range": " ", "zip": ""},
]


def test_each_value_gets_one_spelling_and_gaps_are_left_out():
    domain = Domain(rows=ROWS, ask=["city", "price_range"])
    assert domain.answer == ("city", "price_range", "zip")
    assert domain.database.rows == (
        {"city": "Zürich", "price_range": "cheap", "zip": "08001"},
        {"city": "Zürich", "price_range": "Dear"},
        {"city": "Zürich", "zip": "8002"},
        {"city": "St John\u2019s", "price_range": "Dear"},
    )


def test_goals_take_the_spelling_of_the_table():
    goal = Goal({"CITY": "st john's ", "People": "TWO"}, ["Price range"])
    domain = Domain(rows=ROWS, ask=["city", "people"], details={"people": [1, "two"]}, goals=[goal])
    assert domain.goals == (Goal({"city": "St John\u2019s", "people": "two"}, ["Price Range"]),)
    assert domain.values["people"] == ("1", "two")


def test_verbatim_changes_nothing():
    rows, goals = [{"a": " X"}, {"a": "x"}, {"a": ""}], (Goal({"a": "X "}),)
    domain = Domain(rows=rows, ask=["a", "b"], answer=["a"], goals=goals, verbatim=True)
    assert (list(domain.database.rows), domain.goals) == (rows, goals)


def test_missing_names_further_gaps():
    domain = Domain(rows=[{"a": "NA"}, {"a": "None"}, {"a": "TBC"}], ask=["a"], missing=["tbc"])
    assert domain.values["a"] == ("NA", "None")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ask": ["citty"]}, r"ask: 'citty' is not a column.*did you mean 'City'"),
        ({"ask": "city"}, r"write \['city'\]"),
        ({"ask": []}, "at least one slot"),
        ({"ask": ["city", "City"]}, "ask: 'City' is listed twice"),
        ({"answer": ["phone"]}, "answer: 'phone' is not a column"),
        ({"basic": ["zip"]}, "basic: 'zip' is not in ask"),
        ({"lead": "zip"}, "lead: 'zip' is not in ask"),
        ({"slots": ["zip"]}, "slots: 'city' is not listed"),
        ({"details": {"people": ["1"]}}, "details: 'people' is not in ask"),
        ({"details": {"city": ["1"]}}, "can't be a detail too"),
        ({"ask": ["n"], "details": {"n": "12"}}, "needs a list of the values"),
        ({"rows": [{"city": "a", "Ticket": "b"}]}, "answer: 'Ticket' is reserved"),
        ({"rows": [{"city": "", "zip": "1"}]}, "'city' has no values"),
        ({"rows": [{"city": "a", "City ": "b"}]}, "row 1 repeats the column 'City '"),
        ({"rows": []}, "no rows"),
        ({"rows": ["city"]}, "row 1 must map columns to values"),
        ({"goals": [Goal({"cty": "x"})]}, r"goals\[0\].*'cty'.*did you mean 'city'"),
        ({"goals": [{"city": "x"}]}, "must be a Goal"),
        ({"goals": [Goal({"city": "x"}, ["City"])]}, "twice"),
        ({"answer": ["zip"], "goals": [Goal({"zip": "1"}, ["city"])]}, "not in answer"),
        ({"rows": itertools.repeat({"city": "a"})}, "more than 500,000 rows"),
        ({"rows": [{f"c{n}": "a" for n in range(101)}]}, "more than 100 slots"),
        ({"rows": [{f"c{n}": "a" for n in range(1001)}]}, "more than 1,000 columns"),
        ({"goals": [Goal({"city": "x"})] * (limits.MAX_GOALS + 1)}, "more than 100,000 goals"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Domain(**{"rows": ROWS, "ask": ["city"], **arguments})


def test_drawn_goals_are_seeded_and_follow_the_roles():
    arguments = {"ask": ["city", "price_range", "n"], "lead": "city", "details": {"n": [1, 2]}}
    domain = Domain(rows=ROWS, **arguments)
    assert domain.goals == Domain(rows=ROWS, **arguments).goals
    assert domain.goals == pickle.loads(pickle.dumps(domain)).goals
    assert len(set(domain.goals)) == len(domain.goals) > 10
    assert all({"city", "n"} <= goal.constraints.keys() <= set(domain.ask) for goal in domain.goals)
    assert any(goal.requests for goal in domain.goals)


def test_requests_that_a_common_answer_would_strand_are_unsafe():
    database = Database([{"a": "1"}, {"a": "1"}, {"a": "2", "b": "x"}])
    assert is_safe(database, database.all_rows, ["b"])
    assert not is_safe(database, database.all_rows, ["a", "b"])


cells = st.sampled_from(["", "", "x", "X ", "y", "z", "I do not care"])


@settings(max_examples=15)
@given(st.lists(st.fixed_dictionaries(dict.fromkeys("abcde", cells)), max_size=12))
def test_a_script_meets_every_drawn_goal(rows):
    domain = Domain(rows=[*rows, {"a": "x", "b": "y"}], ask=["a", "b"])
    assert check_domain(domain).ceiling == 1
    for actions in ("intents", "slots"):
        env = DialogEnv(domain, actions=actions)
        assert score(env, Script().policy(env), len(domain.goals)).success == 1


ROOMS = [
    {"room": "A", "Status": "Free", "day": "2027-01-03", "guest": "", "view": ""},
    {"room": "B", "Status": "taken", "day": "2027-01-04", "guest": "Ann", "view": "sea"},
    {"room": "C", "Status": "held", "day": "2027-01-04", "guest": "n/a", "view": ""},
]


@pytest.mark.parametrize(
    ("keep", "rooms"),
    [
        ({"status": "free"}, "A"),
        ({"status": ["free", "held"]}, "AC"),
        ({"guest": "", "day": "4 Jan 2027"}, "C"),
    ],
)
def test_keep_selects_rows_and_leaves_the_slots_alone(keep, rooms):
    domain = Domain(rows=ROOMS, ask=["room", "day", "view"], keep=keep)
    assert domain.values["room"] == tuple(rooms)
    assert domain.slots == Domain(rows=ROOMS, ask=["room", "day", "view"]).slots
    assert tuple(domain.scales["day"].keys) == domain.values["day"]
    assert f"kept the {len(rooms)} of" in domain.notes[-1]
    assert check_domain(domain).scripted_success == 1


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ({"statos": "free"}, "keep: 'statos' is not a column .did you mean 'Status'"),
        ({"status": "fre"}, "no row is left with status = 'fre'. The column has 'Free', 'taken'"),
        ({"status": "free"}, "no row that is kept has a value for any slot in ask"),
        ("status", "keep: this maps columns to values"),
    ],
)
def test_a_bad_keep_is_named(keep, message):
    with pytest.raises(ValueError, match=message):
        Domain(rows=ROOMS, ask=["view"], keep=keep)


def test_a_row_without_any_slot_is_reported():
    assert Domain(rows=ROWS, ask=["city"]).notes == [
        "skipped row 5, which has no value for any slot"
    ]
