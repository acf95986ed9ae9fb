"""The user model learns why dialogs end badly, from the verdicts alone."""

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import AgendaUser, LearnedUser, Persona, Verdict
from dialog_gym.scripted import Script
from dialog_gym.users.situations import WRONG
from sb3_lhua import Settings
from sb3_lhua.user_model import UserTrainer, modelled_slots
from sb3_lhua.user_model.examples import examples_of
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
    return habits.survivals(np.array(asked)).mean(1)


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


def test_a_limit_that_only_some_users_have_spares_those_who_pass_it():
    dialogs = [range(1, 6), range(1, 4), range(1, 6)] * 8
    counts = [[turn] for turns in dialogs for turn in turns]
    happened = [turn == turns[-1] == 3 for turns in dialogs for turn in turns]
    before, at, after = survival(counts, happened, [[2], [3], [4]])
    assert at < 0.85 < 0.95 < min(before, after)


def test_a_change_of_mind_is_not_taken_for_a_misheard_value():
    env = gym.make("MovieBookingSlots-v0", user="fickle")
    task, policy = env.unwrapped.task, Script(rebook=True).policy(env)
    dialogs = [play(env, policy, seed=seed) for seed in range(8)]
    assert any(dialog.earlier_goals for dialog in dialogs)
    for dialog in dialogs:
        examples = examples_of(task, dialog, modelled_slots(task))
        assert not examples["labels"][:, 4::3].any()
        assert not (examples["slot_codes"] & WRONG).any()


def test_a_user_who_volunteers_values_is_simulated_with_as_many():
    env = gym.make("MovieBookingSlots-v0", user=Persona(volunteers=0.5))
    task = env.unwrapped.task
    trainer = UserTrainer(Settings(), modelled_slots(task), np.random.default_rng(0))

    def dialogs(env):
        return [play(env, [*ASK[:3], THANK], seed=seed) for seed in range(60)]

    def values_per_answer(dialogs):
        return np.mean([len(turn.user.informs) for each in dialogs for turn in each.turns[:-1]])

    for dialog in (real := dialogs(env)):
        trainer.add(task, dialog)
    trainer.train(15)
    simulated = dialogs(LearnedUser(env, trainer.model))
    assert values_per_answer(simulated) == pytest.approx(values_per_answer(real), abs=0.2)
