import copy
from dataclasses import replace

import gymnasium as gym
import pytest

from dialog_gym import Domain, Goal
from sb3_lhua.replay.goal_inference import infer_goal
from tests.sb3_lhua.learners import ENV_ID, play, rule_agent, same_weights, tiny

ROW = {"film": "Moss", "city": "Oslo", "day": "Monday"}
DOMAIN = Domain(rows=[ROW], ask=list(ROW), lead="film")
END = ["inform(taskcomplete)", "thanks"]


def inferred(goal, actions, opening):
    env = gym.make("DialogDomain-v0", domain=DOMAIN, actions="slots")
    dialogs = (play(env, actions, seed=seed, options={"goal": goal}) for seed in range(50))
    dialog = next(
        d for d in dialogs if {*d.opening.informs, *d.opening.requests} - {"ticket"} == opening
    )
    return infer_goal(DOMAIN, replace(dialog, goal=None))


@pytest.mark.parametrize(
    ("goal", "actions", "opening"),
    [
        (
            Goal({"film": "Moss", "city": "Oslo"}, ["day"]),
            ["request(city)", "inform(day)"],
            {"film", "day"},
        ),
        # The booking is denied for the one slot that never came up.
        (Goal({"film": "Moss", "day": "Monday"}), ["request(city)"], {"film"}),
    ],
)
def test_a_goal_is_inferred_from_what_was_said(goal, actions, opening):
    assert inferred(goal, [*actions, *END], opening) == goal


def test_decoy_goals_change_nothing():
    dialogs = [play(gym.make(ENV_ID), rule_agent, seed=seed) for seed in range(4)]
    domain = copy.copy(gym.make(ENV_ID).unwrapped.task.domain)
    domain.goals = (decoy := Goal({"genre": "none"}, ["actor"]),)
    honest, misled = (
        tiny(env=env, sees_goals=False)
        for env in (gym.make(ENV_ID), gym.make(ENV_ID, domain=domain))
    )
    honest.learn_from(dialogs)
    misled.learn_from([replace(dialog, goal=decoy) for dialog in dialogs])
    assert misled.replay_buffer.simulated.added > 0
    assert same_weights(honest, misled)


def test_live_dialogs_reach_the_learner_without_their_goals():
    class Decoys(gym.Wrapper):
        def last_transcript(self):
            return replace(self.unwrapped.last_transcript(), goal=Goal({"genre": "none"}))

    models = (
        tiny(env=env, sees_goals=False) for env in (gym.make(ENV_ID), Decoys(gym.make(ENV_ID)))
    )
    assert same_weights(*(model.learn(total_dialogs=4) for model in models))


def test_a_dialog_without_a_goal_is_learned_from():
    dialog = replace(play(gym.make(ENV_ID), rule_agent, seed=0), goal=None)
    assert tiny().learn_from([dialog] * 3).epochs == 1
