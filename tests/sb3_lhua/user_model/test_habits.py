"""The user model learns why dialogs end badly, from the verdicts alone."""

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import AgendaUser, LearnedUser, Persona, Verdict
from sb3_lhua import Settings
from sb3_lhua.user_model import UserTrainer, modelled_slots
from sb3_lhua.user_model.habits import infer_habits
from tests.sb3_lhua.learners import play

BASIC = ["moviename", "theater", "starttime", "date", "numberofpeople", "city"]
ASK = [f"request({slot})" for slot in BASIC]
BOOK, THANK = "inform(taskcomplete)", "thanks"


class MindsTheZip(AgendaUser):
    def reply(self, act):
        return Verdict.FAILURE if act.requests == ("zip",) else super().reply(act)


class WantsTheTicket(AgendaUser):
    def reply(self, act):
        if act.intent != "thanks":
            self.heard_last = set(act.informs)
        return super().reply(act)

    def is_satisfied(self):
        return self.heard_last == {"ticket"} and super().is_satisfied()


def simple_goals(env):
    goals = enumerate(env.unwrapped.task.goals)
    return [n for n, goal in goals if not goal.requests and goal.constraints.keys() <= set(BASIC)]


def simulated_success(user, shown, tried):
    """How often some actions succeed with a model of a user who has been shown other actions."""
    env = gym.make("MovieBookingSlots-v0", user=user)
    task, goals = env.unwrapped.task, simple_goals(env)
    trainer = UserTrainer(Settings(), modelled_slots(task), np.random.default_rng(0))
    for number, actions in enumerate(shown):
        trainer.add(task, play(env, actions, seed=number, options={"goal": goals[number]}))
    trainer.train(6)
    simulated = LearnedUser(env, trainer.model)
    return [
        np.mean(
            [
                play(simulated, actions, seed=n, options={"goal": goals[0]}).success
                for n in range(12)
            ]
        )
        for actions in tried
    ]


PLAIN = [*ASK, BOOK, THANK]


@pytest.mark.parametrize(
    ("user", "bad"),
    [
        (Persona(patience=8), [*ASK, "confirm_answer", "confirm_question", BOOK, THANK]),
        (MindsTheZip(), ["request(zip)", *PLAIN]),
    ],
)
def test_it_learns_what_makes_a_user_hang_up(user, bad):
    good, spoilt = simulated_success(user, [PLAIN, bad] * 3, [PLAIN, bad])
    assert good > 0.7
    assert spoilt < 0.3


def test_it_learns_what_must_follow_the_booking():
    told = [*ASK, BOOK, "inform(ticket)", THANK]
    too_early = [*ASK, "inform(ticket)", BOOK, THANK]
    rates = simulated_success(
        WantsTheTicket(), [PLAIN, told, too_early] * 3, [told, PLAIN, too_early]
    )
    assert rates[0] > 0.7
    assert max(rates[1:]) < 0.3


def test_it_does_not_give_up_before_any_success():
    (rate,) = simulated_success(WantsTheTicket(), [PLAIN] * 5, [PLAIN])
    assert 0 < rate < 0.7


def survival(counts, happened, asked):
    counts, happened = np.array(counts), np.array(happened)
    base, prior = np.full(len(counts), 0.999), np.ones(counts.shape[1])
    habits = infer_habits(counts, happened, base, prior, np.random.default_rng(0))
    return habits.survival(np.array(asked))


def test_causes_that_the_data_cannot_tell_apart_share_the_blame():
    counts, happened = [[1, 1, 0]] * 6 + [[0, 0, 0]] * 6, [True] * 6 + [False] * 6
    both, first, second, unseen = survival(
        counts, happened, [[1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    )
    assert both < 0.1 < min(first, second) <= max(first, second) < 0.9
    assert unseen == 1


def test_a_new_habit_outweighs_a_long_past_without_it():
    assert survival([[1]] * 66, [False] * 60 + [True] * 6, [[1]])[0] < 0.3
    assert survival([[1]] * 66, ([False] * 10 + [True]) * 6, [[1]])[0] > 0.7
