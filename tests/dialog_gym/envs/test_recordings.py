"""Dialogs recorded from the original DDQ and TC-Bot simulators replay exactly."""

import gzip
import json

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import AgendaUser


class SteeredUser(AgendaUser):
    """Makes the picks that lead to ``recorded``, and multiplies up their chances."""

    def pick(self, options):
        told = [slot for slot in options if slot in self.recorded["inform"]]
        asked = [slot for slot in options if slot in self.recorded["request"]]
        # An opening has the film whatever is picked, and a multi-act user repeats its requests:
        # neither shows the pick unless nothing else does.
        fitting = (
            [slot for slot in told if slot != "moviename"]
            or told
            or [slot for slot in asked if slot not in self.open_requests]
            or asked
        )
        self.probability /= len(options)
        return fitting[0]


def as_recorded(act):
    return {"intent": act.intent, "inform": dict(act.informs), "request": sorted(act.requests)}


def assert_same_observation(observation, entries):
    expected = np.zeros_like(observation)
    expected[list(map(int, entries))] = list(entries.values())
    assert np.array_equal(observation, expected)


def replay(env, user, recording):
    user.recorded, user.probability = recording["user"], 1.0
    observation, _ = env.reset(options={"goal": recording["goal"]})
    transcript = env.unwrapped.dialog.transcript
    assert as_recorded(transcript.opening) == recording["user"]
    assert_same_observation(observation, recording["observation"])
    for turn in recording["turns"]:
        user.recorded = turn["user"]
        observation, reward, terminated, truncated, _ = env.step(turn["action"])
        assert (reward, terminated, truncated) == (turn["reward"], turn["terminated"], False)
        assert as_recorded(transcript.turns[-1].agent) == turn["system"]
        if terminated:
            assert transcript.turns[-1].user is turn["user"] is None
        else:
            assert as_recorded(transcript.turns[-1].user) == turn["user"]
            assert_same_observation(observation, turn["observation"])
    assert terminated
    # The recordings round it to three significant figures.
    assert user.probability == pytest.approx(recording["probability"], rel=0.005)


@pytest.mark.parametrize(
    ("name", "env_id"), [("ddq", "MovieBookingDDQ-v0"), ("tcbot", "MovieBookingTCBot-v0")]
)
def test_every_recording_replays(shared, name, env_id):
    env = gym.make(env_id, user=SteeredUser(multi_act=name == "tcbot"))
    user = env.unwrapped.user
    with gzip.open(shared / "reference" / f"{name}-dialogs.jsonl.gz") as lines:
        recordings = [json.loads(line) for line in lines]
    assert len(recordings) == 544
    for recording in recordings:
        replay(env, user, recording)
