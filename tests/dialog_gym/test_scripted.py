"""Fixed policies score as they do on the original simulators, and as they should on ours."""

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym.scripted import Script, score

DIALOGS = 2048
BUILT_IN = ["MovieBooking-v0", "MovieBookingSlots-v0", "RestaurantBooking-v0", "TaxiBooking-v0"]


def rule_agent(env, shared=None):
    return lambda observation: env.unwrapped.rule_action()


def random_agent(env, shared=None):
    env.action_space.seed(0)
    return lambda observation: env.action_space.sample()


def ten_questions(env, shared):
    # The first of the 11 is the film, which every opening gives.
    return Script(questions=11).policy(env)


def published_network(env, shared):
    weights = dict(np.load(shared / "reference" / "tcbot-policy.npz"))

    def policy(observation):
        hidden = np.maximum(observation @ weights["Wxh"] + weights["bxh"], 0)
        return (hidden @ weights["Wd"] + weights["bd"]).argmax()

    return policy


@pytest.mark.parametrize(
    ("env_id", "agent", "success", "total_reward", "steps"),
    [
        ("MovieBookingDDQ-v0", rule_agent, 0.407, 1.85, pytest.approx(8)),
        ("MovieBookingTCBot-v0", rule_agent, 0.407, 1.85, pytest.approx(8)),
        # A random dialog's length has a standard deviation of 7 steps.
        ("MovieBookingDDQ-v0", random_agent, 0.002, -53.8, pytest.approx(15.0, abs=0.5)),
        ("MovieBookingDDQ-v0", ten_questions, 0.914, 58.8, pytest.approx(11.9, abs=0.1)),
        ("MovieBookingTCBot-v0", published_network, 0.915, 64.1, pytest.approx(6.7, abs=0.15)),
    ],
)
def test_scores_match_the_original_code(shared, env_id, agent, success, total_reward, steps):
    env = gym.make(env_id)
    ours = score(env, agent(env, shared), DIALOGS)
    two_errors = 2 * np.sqrt(2 * success * (1 - success) / DIALOGS)  # of a difference of means
    assert ours.success == pytest.approx(success, abs=two_errors)
    assert ours.total_reward == pytest.approx(total_reward, abs=120 * two_errors + 0.2)
    assert ours.steps == steps


@pytest.mark.parametrize("env_id", BUILT_IN)
def test_a_script_succeeds_and_chance_does_not(env_id):
    env = gym.make(env_id)
    assert score(env, Script().policy(env), 512).success >= 0.95
    assert score(env, random_agent(env), 512).success <= 0.10


@pytest.mark.parametrize("env_id", BUILT_IN)
def test_the_rule_agent_succeeds_often_enough_to_learn_from(env_id):
    env = gym.make(env_id)
    assert score(env, rule_agent(env), 256).success > 0.2


def test_confirming_pays_under_noise():
    env = gym.make("MovieBooking-v0", slot_error_rate=0.15)
    confirming = score(env, Script(questions=7, read_back="in doubt").policy(env), 512)
    # Without a read-back, one misheard constraint loses the dialog.
    ceiling = np.mean([0.85 ** len(goal.constraints) for goal in env.unwrapped.task.goals])
    assert score(env, Script().policy(env), 512).success < ceiling < confirming.success - 0.1
