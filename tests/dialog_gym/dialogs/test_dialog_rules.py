"""Rewards, ends, goals, rendering, and the errors that a caller can make."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from dialog_gym import Goal
from dialog_gym.dialogs.transcript import printable

SUCCEED = ("request", "inform", "inform", "thanks")


@pytest.fixture
def env():
    return gym.make("MovieBooking-v0")


@pytest.mark.parametrize("limit", [40, 10])
def test_success_pays_twice_the_limit_and_failure_costs_it(cinema, limit):
    good, bad = cinema(max_turns=limit), cinema(max_turns=limit)
    good.say(*SUCCEED)
    bad.say("closing")
    assert (good.reward, good.ended, good.info) == (2 * limit, True, {"is_success": True})
    assert (bad.reward, bad.ended, bad.info) == (-limit, True, {"is_success": False})


@pytest.mark.parametrize(("action", "reward"), [(20, 80), (21, -40)])
def test_the_21st_action_fails_whatever_it_is(cinema, action, reward):
    talk = cinema()
    talk.say(*["greeting"] * (action - len(SUCCEED)), *SUCCEED)
    assert (talk.reward, talk.ended, talk.truncated) == (reward, True, False)


def test_test_goals_are_those_at_one_modulo_five():
    goals = {
        split: gym.make("MovieBooking-v0", goals=split).unwrapped.task.goals
        for split in ("all", "train", "test")
    }
    assert goals["test"] == goals["all"][1::5]
    assert goals["train"] == tuple(goal for i, goal in enumerate(goals["all"]) if i % 5 != 1)


def test_reset_takes_a_goal_or_its_index(env):
    own = Goal({"city": "nowhere"}, ["price"])
    for choice, goal in (3, env.unwrapped.task.goals[3]), (own, own):
        env.reset(options={"goal": choice})
        assert env.unwrapped.dialog.goal == goal


def test_every_goal_gets_drawn(env):
    task, rng = env.unwrapped.task, np.random.default_rng(0)
    assert {task.draw_goal(rng) for _ in range(20 * len(task.goals))} == set(task.goals)


def test_render_gives_the_transcript(cinema):
    talk = cinema(render_mode="ansi")
    talk.say("request", "closing")
    assert talk.env.render().splitlines() == [
        "goal:  film=Tide, city=Avon; asks for time",
        "user:  request(film=Tide, time?)",
        "agent: request(city?)",
        "user:  inform(city=Avon)",
        "agent: closing()",
        "failure",
    ]


def test_the_picture_keeps_its_size_and_shows_each_turn(cinema):
    talk = cinema(render_mode="rgb_array")
    before = talk.env.render()
    talk.say("request")
    assert talk.env.render().shape == before.shape == (480, 640, 3)
    assert talk.env.render().sum() < before.sum()


def test_control_characters_are_shown_not_sent():
    assert printable("café\x1b[2J\n") == "café\\x1b[2J\\n"


@pytest.mark.parametrize("action", [-1, 11, 1.5, "request", None, np.array([1, 2])])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_bad_action_is_refused_and_the_dialog_goes_on(env, action):
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 10"):
        env.unwrapped.step(action)
    assert env.unwrapped.dialog.tracker.turn == 1
    assert env.step(np.array(0))[1] == -1


def test_a_step_needs_a_dialog_in_progress(env):
    with pytest.raises(ResetNeeded, match="reset"):
        env.unwrapped.step(0)
    env.reset()
    env.step(env.unwrapped.action_names.index("closing"))
    with pytest.raises(ResetNeeded, match="has ended"):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": 10_000}, "whole number from 0 to"),
        ({"goal": -1}, "whole number from 0 to"),
        ({"goal": {"city": "x"}}, "if not a Goal"),
        ({"goal": Goal({"colour": "red"})}, "'colour'"),
        ({"gaol": 1}, "gaol"),
    ],
)
def test_a_bad_reset_option_is_named(env, options, message):
    with pytest.raises(ValueError, match=message):
        env.reset(options=options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({},), "mapping of constraints"),
        (({"zip": 2134},), "must be text"),
        (({"city": "x"}, "price"), "list of slots"),
        (({"city": "x"}, ["city"]), "both as a constraint and as a request"),
    ],
)
def test_a_bad_goal_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Goal(*arguments)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("max_turns", 1),
        ("max_turns", 40.5),
        ("max_turns", 10**9),
        ("goals", "dev"),
        ("goals", []),
        ("goals", [1, 2]),
        ("actions", "all"),
        ("observation", "raw"),
        ("user", "polite"),
        ("slot_error_rate", 15),
        ("slot_error_rate", float("nan")),
        ("slot_error_mode", 0),
        ("intent_error_rate", "0.1"),
        ("data_dir", "."),
    ],
)
def test_a_bad_argument_is_named(argument, value):
    with pytest.raises(ValueError, match=argument):
        gym.make("MovieBooking-v0", **{argument: value})


def test_the_open_id_needs_a_domain():
    with pytest.raises(ValueError, match="domain="):
        gym.make("DialogDomain-v0")
