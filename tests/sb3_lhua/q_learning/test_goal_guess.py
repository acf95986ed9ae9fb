import gymnasium as gym
import numpy as np
import torch as th

from dialog_gym import Domain, Goal
from sb3_lhua.q_learning.goal_guess import GoalGuesser
from sb3_lhua.q_learning.update import train_goal_guesser
from tests.sb3_lhua.learners import chain, played_episode, tiny, weights

FLATS = [
    {"kind": kind, "lift": lift, "garden": garden}
    for kind in ("studio", "house")
    for lift, garden in (("one", "large"), ("two", "small"))
]
TENANTS = [
    Goal({"kind": "studio", "lift": "one"}, ["garden"]),
    Goal({"kind": "house", "garden": "small"}),
]


def test_a_part_of_the_goal_is_a_label_until_it_is_achieved():
    dialog = chain([0, 0])._replace(
        goal=Goal({"city": "Rome"}, ["day"]), subgoals=[(), ("city",), ("city", "day?")]
    )
    labels = GoalGuesser(["city", "day"], n_flags=1, observation_size=1).labels([dialog, dialog])
    assert labels.tolist() == [[[1, 0], [0, 1]], [[0, 0], [0, 1]], [[0, 0], [0, 0]]] * 2


def test_it_learns_from_an_opening_what_else_the_user_wants():
    domain = Domain(rows=FLATS, ask=["kind", "lift", "garden"], goals=TENANTS, lead="kind")
    env = gym.make("DialogDomain-v0", domain=domain, actions="slots")
    model = tiny(env=env, guess_steps=60)
    dialogs = [played_episode(env, ["thanks"], seed=seed) for seed in range(20)]
    observations = th.tensor(np.concatenate([dialog.observations for dialog in dialogs]))
    labels = th.tensor(model.q_net.guesser.labels(dialogs))
    assert model.q_net.guess_loss(observations, labels) > 0.69  # a coin's
    train_goal_guesser(model, dialogs)
    assert model.q_net.guess_loss(observations, labels) < 0.01


def test_rewards_do_not_train_it():
    model = tiny().learn(total_dialogs=3)
    before = th.nn.utils.parameters_to_vector(model.q_net.guesser.parameters()).clone()
    model.train(5, 8)
    assert th.equal(th.nn.utils.parameters_to_vector(model.q_net.guesser.parameters()), before)


def test_a_round_that_plans_no_dialog_still_trains(monkeypatch):
    model = tiny().learn(total_dialogs=3)
    before = weights(model)
    monkeypatch.setattr(model, "plan", lambda n_dialogs: [])
    model.run_round()
    assert not th.equal(weights(model), before)
