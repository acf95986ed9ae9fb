"""The native observation. The recordings cover the two original ones."""

import numpy as np
import pytest

from dialog_gym.acts import INTENTS
from dialog_gym.dialogs.tracker import BookingStatus


def lit(talk, part, labels=None):
    entries = talk.observation[talk.env.task.encoder.slices[part]]
    labels = talk.env.task.domain.slots if labels is None else labels
    return [label for label, entry in zip(labels, entries, strict=True) if entry]


def test_the_slices_tile_the_vector(make_env):
    env = make_env()
    entries = np.arange(env.observation_space.shape[0])
    parts = [entries[part] for part in env.unwrapped.task.encoder.slices.values()]
    assert np.array_equal(np.concatenate(parts), entries)


def test_it_remembers_requests_and_questions(cinema):
    talk = cinema()
    talk.say("request")
    assert lit(talk, "agent_intent", INTENTS) == ["request"]
    assert lit(talk, "agent_requests") == lit(talk, "user_informs") == ["city"]
    talk.say("greeting")
    assert lit(talk, "user_requests") == lit(talk, "agent_requests") == []
    assert lit(talk, "pending") == ["time"]
    assert lit(talk, "asked") == ["city"]
    assert lit(talk, "filled") == lit(talk, "unconfirmed") == ["film", "city"]
    assert talk.observation[-1] == pytest.approx(5 / 42)


def test_it_shows_the_matches_and_how_the_booking_went(cinema):
    talk = cinema()
    counts = ["none", "one", "few", "many"]
    assert lit(talk, "matches", counts) == ["few"]
    assert lit(talk, "booking", BookingStatus) == [BookingStatus.NONE]

    talk = cinema(actions="slots")
    talk.say("inform(taskcomplete)")
    assert lit(talk, "booking", BookingStatus) == [BookingStatus.DENIED]
    talk.say("request(city)", "inform(time)", "inform(taskcomplete)")
    assert lit(talk, "booking", BookingStatus) == [BookingStatus.ACCEPTED]
    assert lit(talk, "matches", counts) == ["one"]
    talk.say("inform(price)", "inform(taskcomplete)")
    assert lit(talk, "booking", BookingStatus) == [BookingStatus.NO_MATCH]
    assert lit(talk, "matches", counts) == ["none"]
