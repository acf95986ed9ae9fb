"""Fixed policies score as they do on the original simulators, and as they should on ours."""

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import Persona
from dialog_gym.scripted import Script, best_script, score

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


def test_the_default_script_does_not_solve_the_crowd():
    env = gym.make("MovieBookingPeople-v0")
    assert score(env, Script().policy(env), 320).success <= 0.6


def scripted_actions(script, env):
    policy, ended = script.policy(env), False
    while not ended:
        ended = env.step(policy(None))[2]
    return [turn.action.removeprefix("request") for turn in env.dialog.transcript.turns]


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({"order": ["price", "city"]}, ["(price)", "(city)", "inform(time)"]),
        ({"enough_rows": 2}, ["(city)", "inform(time)"]),
        ({"questions": 2, "prompt_for_rest": True}, ["(city)", "confirm_answer", "inform(time)"]),
    ],
)
def test_a_script_follows_its_arguments(cinema, arguments, start):
    env = cinema(actions="slots").env
    assert scripted_actions(Script(**arguments), env) == [*start, "inform(taskcomplete)", "thanks"]


def test_asking_again_and_asking_when_denied_each_mend_a_script():
    def success(user, **arguments):
        env = gym.make("MovieBookingSlots-v0", user=user)
        return score(env, Script(**arguments).policy(env), 160).success

    assert success("distracted") + 0.3 < success("distracted", ask_again=True)
    assert success("chatty", questions=2) + 0.2 < success(
        "chatty", questions=2, ask_when_denied=True
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"read_back": "sometimes"}, "read_back must be one of"),
        ({"questions": -1}, "questions must be a whole number"),
        ({"rebook": "no"}, "rebook must be True or False"),
        ({"order": "city"}, "list of slots"),
        ({"order": ["cty"]}, "did you mean 'city'"),
    ],
)
def test_a_bad_script_is_refused(cinema, arguments, message):
    with pytest.raises(ValueError, match=message):
        Script(**arguments).policy(cinema().env)


def test_the_search_finds_a_script_for_a_hurried_user_under_noise(cinema):
    env = cinema(actions="slots", user=Persona(patience=5), slot_error_rate=0.3).env
    best = best_script(env, by="success", answer_first=False)
    assert not env.dialog.transcript.turns
    assert best.read_back != "never"
    assert not best.answer_first
    default = score(env, Script().policy(env), 300)
    assert score(env, best.policy(env), 300).success > default.success + 0.2
