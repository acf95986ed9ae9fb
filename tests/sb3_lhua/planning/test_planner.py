import copy

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import Domain, Goal
from sb3_lhua import DDQ, Settings
from sb3_lhua.planning.planner import Planner
from sb3_lhua.planning.rehearsal import Rehearsal
from tests.sb3_lhua.learners import played_episode, tiny

ROWS = [{"city": "Oslo", "day": "Monday"}] * 2 + [{"city": "Rome", "day": "Friday"}]
GOALS = [Goal({"city": "Rome"}, ["day"]), Goal({"city": "Rome", "day": "Monday"})]


@pytest.fixture(scope="module")
def model():
    domain = Domain(rows=ROWS, ask=["city", "day"], goals=GOALS)
    env = gym.make("DialogDomain-v0", domain=domain, actions="slots")
    return tiny(DDQ, env, user_model_steps=100).learn(total_dialogs=2)


def plan(model, n_dialogs, **settings):
    """Dialogs of a policy that only ever denies, and the size of each batch that it was shown."""
    batches = []

    def q_values(observations):
        batches.append(len(observations))
        return np.tile(np.array(model.task.actions.names) == "deny", (len(observations), 1)) * 1.0

    stand_in = copy.copy(model)
    stand_in.adopt_settings(Settings(planning_eps=0, temperature=0, **settings))
    stand_in.q_values, stand_in.rehearsal = q_values, Rehearsal()
    planner = Planner()
    planner.rng = np.random.default_rng(0)
    return planner, planner.simulate(stand_in, model.user_model, n_dialogs), batches


def test_dialogs_are_stepped_together_and_end_within_the_limit(model):
    _, dialogs, batches = plan(model, 30)
    assert batches[0] == 30
    assert len(batches) == max(len(dialog.actions) for dialog in dialogs) <= 21
    assert all(dialog.success is not None for dialog in dialogs)


def test_the_rule_agent_leads_dialogs_while_the_policy_is_weak(model):
    planner, dialogs, _ = plan(model, 10, guided_share=1)
    assert {model.task.actions.names[dialog.actions[0]] for dialog in dialogs} == {"request(city)"}
    assert planner.weakness == 1


def test_only_goals_that_a_row_meets_are_retried(model):
    planner, dialogs, _ = plan(model, 30)
    assert {dialog.goal for dialog in dialogs} == set(GOALS)
    assert planner.pick_goals(tiny(DDQ, model.env, retry_share=1), 6) == [0] * 6


def test_an_answer_that_rules_the_goal_out_blocks_the_dialog():
    goal = Goal({"film": "x", "city": "Rome"}, ["day"])
    rows = [{"film": "x", **row} for row in ROWS]
    domain = Domain(rows=rows, ask=["film", "city", "day"], goals=[goal], lead="film")
    env = gym.make("DialogDomain-v0", domain=domain, actions="slots")
    hasty = [played_episode(env, ["inform(day)", "thanks"], seed=seed) for seed in range(9)]
    assert {(dialog.subgoals[0], dialog.blocked[0], dialog.blocked[1]) for dialog in hasty} == {
        (("film",), False, True),
        (("city", "film"), False, False),
    }
