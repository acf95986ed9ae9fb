from itertools import combinations

import gymnasium as gym
import pytest

from dialog_gym.domains import builtin, find_domain
from dialog_gym.domains.builtin.generate import generate
from dialog_gym.scripted import Script, score


def test_the_generator_writes_the_committed_files(tmp_path):
    generate(tmp_path)
    written = sorted(tmp_path.rglob("*.csv"))
    assert len(written) == 2 * len(builtin.NAMES)
    for path in written:
        assert path.read_text() == (builtin.FOLDER / path.relative_to(tmp_path)).read_text()


@pytest.mark.parametrize("name", builtin.NAMES)
@pytest.mark.parametrize("actions", ["intents", "slots"])
def test_a_script_meets_every_goal(name, actions):
    env = gym.make(f"{name.title()}Booking-v0", actions=actions)
    assert score(env, Script().policy(env), 2 * len(find_domain(name).goals)).success == 1


@pytest.mark.parametrize("name", builtin.NAMES)
def test_no_value_belongs_to_two_slots(name):
    values = [{value.lower() for value in each} for each in find_domain(name).values.values()]
    assert not any(one & other for one, other in combinations(values, 2))


def test_the_movie_domain_has_the_shape_of_the_original():
    domain = find_domain("movie")
    assert domain is find_domain("movie")
    assert (len(domain.slots), len(domain.database), len(domain.goals)) == (29, 1000, 160)
    assert [len(domain.values[slot]) for slot in ("moviename", "theater", "city")] == [50, 200, 75]
    assert {len(goal.constraints) for goal in domain.goals} == set(range(2, 9))
    assert {len(goal.requests) for goal in domain.goals} == set(range(4))


def test_the_movie_domain_has_the_slots_and_actions_of_ddq(shared):
    ours, ddq = (gym.make(f"MovieBooking{kind}-v0").unwrapped for kind in ("Slots", "DDQ"))
    assert ours.action_names == ddq.action_names
    assert ours.task.domain.slots == ddq.task.domain.slots


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(FileNotFoundError, match="movie, restaurant, taxi"):
        find_domain("movies")
