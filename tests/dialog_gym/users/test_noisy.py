"""The noise channel."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import Act, Goal, Verdict
from dialog_gym.acts import INTENTS
from dialog_gym.users.noisy import NoisyUser, pick_other

SAID = Act("inform", {"city": "Avon"}, ("time",))
DRAWS = 3000


class Parrot:
    def open(self, dialog, rng):
        return SAID

    def reply(self, act):
        return Verdict.SUCCESS if act.intent == "thanks" else SAID


@pytest.fixture
def hear(cinema):
    def hear_many(**noise):
        user = NoisyUser(Parrot(), **noise)
        user.open(cinema().env.dialog, np.random.default_rng(0))
        assert user.reply(Act("thanks")) is Verdict.SUCCESS
        return [user.reply(Act("greeting")) for _ in range(DRAWS)]

    return hear_many


def kind_of_error(heard):
    if not heard.informs:
        return "drop"
    ((slot, value),) = heard.informs.items()
    return {(True, True): "none", (True, False): "value", (False, True): "slot"}[
        slot == "city", value == "Avon"
    ]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("value", {"value": 0.3}),
        ("slot", {"slot": 0.3}),
        ("drop", {"drop": 0.3}),
        ("mixed", {"value": 0.1, "slot": 0.1, "drop": 0.1}),
    ],
)
def test_each_mode_makes_its_errors_at_the_set_rate(hear, mode, expected):
    heard = hear(slot_error_rate=0.3, slot_error_mode=mode)
    shares = {kind: n / DRAWS for kind, n in Counter(map(kind_of_error, heard)).items()}
    assert shares == pytest.approx(expected | {"none": 0.7}, abs=0.025)
    assert {(act.intent, act.requests) for act in heard} == {(SAID.intent, SAID.requests)}
    assert SAID.informs == {"city": "Avon"}


def test_intents_are_replaced_at_their_own_rate(hear):
    heard = hear(intent_error_rate=0.2)
    intents = Counter(act.intent for act in heard)
    assert intents["inform"] / DRAWS == pytest.approx(0.8, abs=0.025)
    assert set(intents) == set(INTENTS)
    assert all(act.informs == SAID.informs for act in heard)


def test_a_replacement_is_uniform_among_the_other_values():
    rng = np.random.default_rng(0)
    counts = Counter(pick_other("abcd", "B", rng) for _ in range(DRAWS))
    assert counts == pytest.approx(dict.fromkeys("acd", DRAWS / 3), rel=0.1)
    assert pick_other([], "a", rng) == pick_other(["a"], "a", rng) == "a"


@pytest.fixture
def misheard(cinema):
    """A dialog in which the film was misheard, and nothing after it will be."""

    def start(**kwargs):
        talk = cinema(goal=Goal({"film": "Tide"}), slot_error_rate=1, **kwargs)
        talk.env.user.slot_error_rate = 0
        assert talk.tracker.filled == {"film": "Moss"}
        return talk

    return start


def test_the_user_remembers_what_it_said_and_denies_what_was_heard(misheard):
    talk = misheard()
    assert talk.say("inform") == "inform(film=Moss, taskcomplete=Ticket Available) / deny()"
    assert talk.env.user.user.heard == {"film": "Tide"}
    talk.say("thanks")
    assert not talk.info["is_success"]


@pytest.mark.parametrize(
    ("actions", "book"), [("intents", "inform"), ("slots", "inform(taskcomplete)")]
)
def test_a_read_back_lets_the_user_repair_a_value(misheard, actions, book):
    talk = misheard(actions=actions)
    assert talk.say("confirm_question") == "confirm_question(film=Moss) / inform(film=Tide)"
    talk.say(book, "thanks")
    assert talk.info["is_success"]


def test_a_read_back_clears_a_value_that_the_user_never_wanted(cinema):
    talk = cinema(goal=Goal({"film": "Tide"}), slot_error_rate=1, slot_error_mode="slot")
    talk.env.user.slot_error_rate = 0
    (wrong_slot,) = talk.tracker.filled
    assert not talk.tracker.rows
    assert talk.say("confirm_question").endswith(f"inform({wrong_slot}=I do not care)")
    assert talk.tracker.rows


def test_a_misheard_value_cannot_rescue_a_goal_that_no_row_meets(cinema):
    talk = cinema(
        goal=Goal({"film": "Moss", "city": "Avon"}), actions="slots", slot_error_rate=1e-9
    )
    assert talk.say("request(city)", "inform(taskcomplete)").endswith("MATCHES!!!) / thanks()")
    talk.env.user.slot_error_rate = 1
    assert talk.say("request(city)") == "request(city?) / inform(city=Bray)"
    assert talk.say("inform(ticket)").startswith("inform(ticket=Ticket Available)")
    talk.say("thanks")
    assert not talk.info["is_success"]


def test_noise_reaches_every_id_and_is_off_by_default(make_env):
    for kwargs, is_faithful in ({}, True), ({"slot_error_rate": 1}, False):
        env = make_env(**kwargs).unwrapped
        env.reset(seed=0)
        heard, meant = env.dialog.tracker.filled, env.dialog.goal.constraints
        assert (heard.items() <= meant.items()) is is_faithful


@pytest.mark.parametrize("env_id", ["MovieBookingDDQ-v0", "MovieBookingTCBot-v0"])
def test_the_original_ids_read_back_only_under_noise(shared, env_id):
    for rate in (0, 0.15):
        env = gym.make(env_id, slot_error_rate=rate).unwrapped
        env.reset(seed=0)
        env.step(env.action_names.index("confirm_question"))
        assert bool(env.dialog.tracker.agent_act.informs) == bool(rate)
