"""Beliefs, the soft lookup, and the scores that feed them."""

import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dialog_gym import Act, DialogEnv, Domain, Goal
from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE
from dialog_gym.dialogs.actions import read_back
from dialog_gym.dialogs.belief_state import BeliefTracker
from dialog_gym.dialogs.beliefs import Belief
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.soft_lookup import SoftLookup
from dialog_gym.domains.database import Database
from dialog_gym.logs import append_dialog, read_dialogs
from dialog_gym.scripted import Script, score
from dialog_gym.users.hypotheses import ScoreList, ScoringUser

ROWS = [
    {"film": "Tide", "city": "Avon"},
    {"film": "tide", "city": "Bray"},
    {"film": "Moss"},
    {"city": "Avon"},
]


def test_the_soft_lookup_agrees_with_a_case_worked_by_hand():
    beliefs = {
        "film": Belief({"Tide": 0.8, "Moss": 0.2}),
        "city": Belief({"avon": 0.4}, unlisted=0.6, n_unlisted=1),
    }
    # N = 4, and M = 1 for both slots. The weights for film are 0.8 * 0.75 / 2 twice, 0.2 * 0.75
    # and 1/4. Those for city are 0.4 * 0.75 / 2, 0.6 * 0.75, 1/4 and 0.4 * 0.75 / 2.
    expected = np.array([0.3 * 0.15, 0.3 * 0.45, 0.15 * 0.25, 0.25 * 0.15]) / 0.255
    lookup = SoftLookup(Database(ROWS), beliefs)
    assert lookup.probabilities == pytest.approx(expected)
    assert lookup.entropy == pytest.approx(-expected @ np.log(expected) / math.log(4))
    # The row that has no film is shared out as the belief is.
    tide, moss = expected[:2].sum() + 0.8 * expected[3], expected[2] + 0.2 * expected[3]
    assert lookup.revised("film") == pytest.approx({"Tide": tide, "Moss": moss})


def test_indifference_favours_no_row_and_a_contradiction_leaves_none():
    indifferent = SoftLookup(Database(ROWS), {"film": Belief.certain(DONTCARE, 2)})
    assert indifferent.probabilities == pytest.approx([0.25] * 4)
    assert indifferent.entropy == pytest.approx(1)
    empty = SoftLookup(Database(ROWS[:2]), {"film": Belief.certain("Moss", 2)})
    assert (empty.probabilities.tolist(), empty.entropy, empty.revised("film")) == ([0, 0], 0, {})


def heard(**hypotheses):
    informs = {slot: next(iter(scores)) for slot, scores in hypotheses.items()}
    return Act("inform", informs, hypotheses=hypotheses)


@pytest.fixture
def tracker():
    rows = [{"film": film, "city": city} for film, city in ("AX", "BY", "CZ", "AY")]
    details = {"seats": ["1", "2", "3", "4"]}
    ask = ["film", "city", "seats"]
    return BeliefTracker(Domain(rows=rows, ask=ask, details=details, goals=[Goal({"film": "A"})]))


def test_a_repeat_adds_up_even_when_it_is_never_the_first_hypothesis(tracker):
    tracker.track_user(heard(seats={"1": 0.5, "2": 0.4}))
    assert tracker.filled["seats"] == "1"
    tracker.track_agent(Act("request", {}, ("seats",)))
    tracker.track_user(heard(seats={"3": 0.5, "2": 0.4}))
    belief = tracker.beliefs["seats"]
    assert tracker.filled["seats"] == "2"
    assert sum(belief.listed.values()) + belief.unlisted * belief.n_unlisted == pytest.approx(1)


def test_the_most_doubtful_value_is_read_back_and_the_answer_moves_it(tracker):
    tracker.track_user(heard(seats={"1": 0.6, "2": 0.3}, film={"A": 0.95, "B": 0.03}))
    for reply, value, is_settled in [
        (Act("greeting"), "1", False),
        (heard(seats={"1": 0.5, "2": 0.4}), "2", False),
        (Act("confirm_answer"), "2", True),
    ]:
        question = read_back(tracker)
        assert list(question.informs) == ["seats"]
        tracker.track_agent(question)
        tracker.track_user(reply)
        assert tracker.filled["seats"] == value
        assert (tracker.beliefs["seats"].entropy == 0) == is_settled
    assert read_back(tracker).informs == {"film": "A"}


def test_the_table_overrules_a_first_hypothesis_that_no_row_fits(tracker):
    tracker.track_user(heard(film={"A": 0.5, "C": 0.4}))
    tracker.track_user(Act("inform", {"city": "Z"}))
    assert tracker.filled == {"film": "C", "city": "Z"}


def test_an_answer_that_rested_on_a_misheard_value_is_withdrawn(tracker):
    tracker.track_user(heard(film={"C": 0.6, "B": 0.3})._replace(requests=("city",)))
    tracker.track_agent(Act("inform", {"city": tracker.lookup("city")}))
    tracker.track_user(Act("thanks"))
    assert (tracker.filled, tracker.pending) == ({"film": "C", "city": "Z"}, {})
    tracker.track_agent(read_back(tracker))
    tracker.track_user(heard(film={"B": 0.9}))
    assert (tracker.filled, list(tracker.pending)) == ({"film": "B"}, ["city"])
    assert tracker.lookup("city") == "Y"


def test_a_denied_booking_raises_the_doubts(tracker):
    tracker.track_user(heard(seats={"1": 0.9, "2": 0.05}))
    doubt = tracker.doubts["seats"]
    tracker.track_agent(Act("inform", tracker.filled | {BOOKING: AVAILABLE}))
    tracker.track_user(Act("deny"))
    assert doubt < 0.15 < 0.6 < tracker.doubts["seats"]


@pytest.mark.parametrize("mode", ["value", "mixed"])
def test_scores_are_calibrated_and_none_settles_the_matter(mode):
    class Repeater:
        def open(self, dialog, rng):
            return self.reply(None)

        def reply(self, act):
            return Act("inform", {"city": city})

    task = DialogEnv("movie").task
    city = task.domain.values["city"][3]
    channel = ScoringUser(Repeater(), 0.3, mode)
    channel.open(Dialog(task), np.random.default_rng(0))
    lists = [item for _ in range(4000) for item in channel.reply(None).hypotheses.items()]
    scores = np.array([list(scores.values()) for _, scores in lists])
    is_true = np.array([[(slot, v) == ("city", city) for v in values] for slot, values in lists])
    assert (np.diff(scores) <= 0).all()
    assert (scores.sum(1) < 1).all()
    assert 0.01 < 1 - is_true.any(1).mean() < 0.2
    for low in (0, 0.25, 0.5, 0.75):
        within = (low <= scores[:, 0]) & (scores[:, 0] < low + 0.25)
        assert is_true[within, 0].mean() == pytest.approx(scores[within, 0].mean(), abs=0.06)
        assert 0 < is_true[within, 0].mean() < 1
    if mode == "value":
        assert is_true.mean(0) == pytest.approx(scores.mean(0), abs=0.02)
        assert is_true[:, 0].mean() == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("values", [("a", "b"), ("a", "b", "c"), tuple("abcdefghijklmnop")])
@pytest.mark.parametrize("rank", [0, 1, 2, None])
def test_the_length_of_a_list_gives_nothing_away(values, rank):
    rng, first = np.random.default_rng(0), "a" if rank == 0 else "b"
    for _ in range(20):
        listed = ScoreList([0.5, 0.3, 0.1], rank).filled_in(first, "a", values, rng)
        assert list(listed.values()) == [0.5, 0.3, 0.1]
        assert rank is None or list(listed).index("a") == rank


@pytest.mark.parametrize("kwargs", [{}, {"text": True}, {"user": "people"}])
def test_without_scores_it_is_the_native_dialog_with_certain_values(kwargs):
    native, belief = (DialogEnv("movie", observation=o, **kwargs) for o in ("native", "belief"))
    slices, size = belief.task.encoder.slices, native.task.encoder.size
    native.reset(seed=0), belief.reset(seed=0)
    for action in np.random.default_rng(0).choice([0, 0, 0, 1, 2, 2, 3, 6], 300).tolist():
        (expected, _, ended, *_), (observation, *_) = native.step(action), belief.step(action)
        assert observation[:size].tolist() == expected.tolist()
        assert set(observation[slices["top_probability"]]) <= {0, 1}
        assert not observation[slices["doubt"]].any()
        if ended:
            assert str(belief.dialog.transcript) == str(native.dialog.transcript)
            native.reset(), belief.reset()


def test_a_logged_dialog_gives_the_same_observations_again(tmp_path):
    env = DialogEnv("movie", observation="belief", slot_error_rate=0.3, slot_error_mode="mixed")
    policy = Script(read_back="always").policy(env)
    observations = [env.reset(seed=0)[0]]
    while not env.dialog.is_over:
        observations.append(env.step(policy(None))[0])
    append_dialog(tmp_path / "log.jsonl", env.dialog.transcript)
    (logged,) = read_dialogs(tmp_path / "log.jsonl")
    assert logged == env.dialog.transcript
    again, replies = Dialog(env.task), [logged.opening, *(turn.user for turn in logged.turns)]
    for reply, turn, observation in zip(replies, logged.turns, observations, strict=False):
        again.hear(reply)
        assert again.observe().tolist() == observation.tolist()
        again.say(env.task.actions.index[turn.action])


def test_it_passes_the_checker_and_pickles_in_mid_dialog():
    env = gym.make("MovieBookingSlots-v0", observation="belief", slot_error_rate=0.3).unwrapped
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert twin.step(0)[0].tolist() == env.step(0)[0].tolist()


def test_confirming_only_in_doubt_beats_confirming_everything():
    native, belief = (
        DialogEnv("movie", observation=name, slot_error_rate=0.3) for name in ("native", "belief")
    )
    otherwise = Script(questions=7, read_back="in doubt", rebook=True).policy(belief)
    doubt, confirm = belief.task.encoder.slices["highest_doubt"], 2

    def in_doubt(observation):
        return confirm if observation[doubt] > 0.1 else otherwise(observation)

    always = Script(questions=7, read_back="always", rebook=True).policy(native)
    assert score(belief, in_doubt, 160).total_reward > score(native, always, 160).total_reward + 3
