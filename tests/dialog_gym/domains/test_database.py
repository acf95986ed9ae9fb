import pickle
from collections import Counter
from random import Random

import pytest

from dialog_gym.domains.database import Database

ROWS = [{"city": "Oslo", "day": "mon"}, {"city": "oslo"}, {"city": "Rome", "day": "tue"}, {}]


def test_matching_ignores_case_and_skips_gaps():
    database = Database(ROWS)
    assert database.numbers(database.rows_with("city", "OSLO")) == [0, 1]
    assert database.numbers(database.matching({"city": "oslo", "day": "mon"})) == [0]
    assert database.numbers(database.rows_having("day")) == [0, 2]
    assert database.values("city") == ("Oslo", "Rome")
    assert database.rows_with("city", "Bern") == database.rows_with("zip", "1") == 0
    assert database.commonest("zip", database.all_rows) == database.commonest("city", 0) == ()


def test_an_empty_string_is_a_value_of_its_own():
    database = Database([{"a": ""}, {}, {"a": ""}, {"a": "x"}])
    assert database.commonest("a", database.all_rows) == ("", "x")
    assert database.numbers(database.rows_with("a", "")) == [0, 2]


@pytest.mark.parametrize("values", [1, 3, 12, 40, 300])
@pytest.mark.parametrize("share", [0.005, 0.05, 0.5, 1])
def test_commonest_counts_spellings_and_gives_ties_to_the_earliest_row(values, share):
    rng = Random(0)
    rows = [
        {"a": f"{rng.choice('vV')}{rng.randrange(values)}"} if rng.random() < 0.8 else {}
        for _ in range(600)
    ]
    database = Database(rows)
    for _ in range(20):
        numbers = [number for number in range(len(rows)) if rng.random() < share]
        counts = Counter(rows[number]["a"] for number in numbers if rows[number])
        expected = tuple(value for value, _ in counts.most_common(3))
        assert database.commonest("a", sum(1 << number for number in numbers)) == expected


def test_it_pickles():
    assert pickle.loads(pickle.dumps(Database(ROWS))).values("day") == ("mon", "tue")
