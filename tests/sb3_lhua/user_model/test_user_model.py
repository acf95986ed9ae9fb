from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import LearnedUser
from dialog_gym.dialogs.progress import shortfalls
from sb3_lhua import Settings
from sb3_lhua.user_model import UserTrainer, modelled_slots
from sb3_lhua.user_model.examples import examples_of
from tests.sb3_lhua.learners import play, rule_agent


def dialogs(env, seeds):
    def wandering(inner):
        is_random = inner.np_random.random() < 0.25
        return inner.np_random.integers(inner.action_space.n) if is_random else inner.rule_action()

    return [play(env, wandering, seed=seed) for seed in seeds]


def fitted(env, network="habits", steps=300):
    task = env.unwrapped.task
    trainer = UserTrainer(
        Settings(user_network=network, user_model_steps=steps),
        modelled_slots(task),
        np.random.default_rng(0),
    )
    for transcript in dialogs(env, range(80)):
        trainer.add(task, transcript)
    trainer.train()
    return trainer


@pytest.mark.parametrize("network", ["habits", "slot-shared", "multi-task"])
def test_it_beats_the_commonest_reply_on_unseen_turns(network):
    env = gym.make("MovieBookingSlots-v0")
    trainer = fitted(env, network, steps=600)
    parts = [
        examples_of(env.unwrapped.task, transcript, trainer.model.slots)
        for transcript in dialogs(env, range(100, 130))
    ]
    unseen = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    replies = Counter(zip(unseen["form"], map(bytes, unseen["labels"]), strict=True))
    majority = max(replies.values()) / replies.total()
    assert trainer.score(unseen)[1] > majority + 0.2


def rule_agent_dialogs(env):
    for seed in range(100):
        yield play(env, rule_agent, seed=seed), env.unwrapped.dialog


def test_it_learns_which_dialogs_succeed():
    env = gym.make("MovieBookingSlots-v0")
    simulated = LearnedUser(env, fitted(env).model)
    agrees = [
        transcript.success == (not any(shortfalls(dialog.goal, dialog.tracker)))
        for transcript, dialog in rule_agent_dialogs(simulated)
    ]
    assert np.mean(agrees) > 0.85


def test_it_can_say_several_things_at_once():
    env = gym.make("MovieBookingSlots-v0", user="multi-act")
    simulated = LearnedUser(env, fitted(env).model)
    replies = [turn.user for dialog, _ in rule_agent_dialogs(simulated) for turn in dialog.turns]
    assert sum(bool(act and act.informs and act.requests) for act in replies) > 10


@pytest.mark.parametrize("rate", [0.0, 0.3])
def test_it_learns_how_often_values_are_misheard(rate):
    env = gym.make("MovieBooking-v0", slot_error_rate=rate)
    simulated = LearnedUser(env, fitted(env).model)
    wrong = [
        value != transcript.goal.constraints[slot]
        for transcript, _ in rule_agent_dialogs(simulated)
        for turn in transcript.turns
        for slot, value in (turn.user.informs if turn.user else {}).items()
        if slot in transcript.goal.constraints
    ]
    assert np.mean(wrong) == pytest.approx(rate, abs=0.1)
