import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
import torch

from dialog_gym import AgendaUser, Domain, Goal, Verdict
from dialog_gym.evaluation import BATCH, Evaluation, Evaluator, batched, play_in_turn, rule_agent
from dialog_gym.scripted import Script


def scripted(*names):
    """A policy that takes these actions in turn, and then repeats the last."""

    def act(observations, envs):
        turn = min(len(envs[0].dialog.transcript.turns), len(names) - 1)
        return [envs[0].action_names.index(names[turn])] * len(envs)

    return act


def tiny_env(goal, **kwargs):
    rows = [{"city": "Oslo", "day": "Monday", "price": "9"}, {"city": "Bern", "day": "Friday"}]
    domain = Domain(rows=rows, ask=["city", "day"], answer=["price"], goals=[goal])
    return gym.make("DialogDomain-v0", domain=domain, actions="slots", **kwargs)


BOOK = "inform(taskcomplete)"


@pytest.mark.parametrize(
    ("goal", "actions", "cause", "total_reward"),
    [
        (Goal({"city": "Oslo"}, ["price"]), ["inform(price)", BOOK, "thanks"], None, 78),
        (Goal({"city": "Oslo"}), ["deny"], "out of turns", -60),
        (Goal({"city": "Oslo"}), ["thanks"], "never booked", -40),
        (Goal({"city": "Oslo", "day": "Monday"}), [BOOK, "thanks"], "a constraint missed", -41),
        (Goal({"city": "Bern"}, ["price"]), ["inform(price)", BOOK, "thanks"], "no match", -42),
        (Goal({"city": "Oslo"}, ["price"]), [BOOK, "thanks"], "a request unanswered", -41),
    ],
)
def test_each_failure_gets_its_cause(goal, actions, cause, total_reward):
    result = Evaluator(tiny_env(goal)).evaluate(scripted(*actions), 3)
    assert result.failures == ({cause: 3} if cause else {})
    assert result.success == (cause is None)
    assert result.mean_return == total_reward
    assert result.mean_turns == (21 if cause == "out of turns" else len(actions))


def test_the_rule_agent_scores_as_in_the_original_simulator(shared):
    result = Evaluator(gym.make("MovieBookingDDQ-v0")).evaluate(rule_agent, 1024)
    assert result.success == pytest.approx(0.407, abs=0.03)
    assert result.mean_turns == 8


def test_goals_come_up_equally_often_across_batches():
    env = gym.make("MovieBooking-v0", goals="test")
    goals = env.unwrapped.task.goals
    rounds = BATCH // len(goals) + 2
    played = Evaluator(env).play(rule_agent, rounds * len(goals))
    assert Counter(outcome.transcript.goal for outcome in played) == Counter(goals * rounds)


def test_the_seed_alone_decides_the_dialogs():
    evaluator = Evaluator(gym.make("MovieBooking-v0", slot_error_rate=0.3))
    first, other, again = (list(evaluator.play(rule_agent, 10, seed)) for seed in (0, 1, 0))
    assert first == again != other


def test_evaluation_disturbs_no_generator_and_not_the_env():
    def draws():
        return random.random(), np.random.rand(), torch.rand(1).item()  # noqa: NPY002

    def drawing_policy(observations, envs):
        draws()
        return rule_agent(observations, envs)

    env = gym.make("MovieBooking-v0")
    seen = []
    for evaluates in (False, True):
        random.seed(0), np.random.seed(0), torch.manual_seed(0), env.reset(seed=0)  # noqa: NPY002
        if evaluates:
            Evaluator(env).evaluate(drawing_policy, 4)
        seen.append((draws(), env.np_random.random(), str(env.unwrapped.dialog.transcript)))
    assert seen[0] == seen[1]


class Touchy(AgendaUser):
    def reply(self, act):
        return Verdict.FAILURE if act.intent == "deny" else super().reply(act)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["deny"], "the user hung up"),
        ([BOOK, "deny"], "the user hung up"),
        (["thanks"], "never booked"),
        ([BOOK, BOOK, "deny"], "out of turns"),
    ],
)
def test_only_a_user_who_leaves_unprompted_and_in_time_has_hung_up(actions, cause):
    env = tiny_env(Goal({"city": "Oslo"}), user=Touchy(), max_turns=4)
    assert Evaluator(env).evaluate(scripted(*actions), 2).failures == {cause: 2}


def test_dialogs_with_a_useless_action_are_counted():
    evaluator = Evaluator(tiny_env(Goal({"city": "Oslo"})))
    assert evaluator.evaluate(scripted(BOOK, "thanks"), 2).useless_share == 0
    assert evaluator.evaluate(scripted("deny", BOOK, "thanks"), 2).useless_share == 1


def test_a_script_scores_alike_in_a_batch_and_in_turn():
    env = gym.make("MovieBooking-v0")
    goals = len(env.unwrapped.task.goals)
    together = Evaluator(env).evaluate(batched(Script().policy), goals)
    outcomes = list(play_in_turn(env, Script().policy(env), goals))
    assert [outcome.transcript.goal for outcome in outcomes] == list(env.unwrapped.task.goals)
    assert together.success == pytest.approx(Evaluation.of(outcomes).success, abs=0.03)
    assert together.success > 0.8
