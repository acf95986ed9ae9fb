from itertools import chain, repeat
from types import SimpleNamespace

import numpy as np
import pytest

from dialog_gym import Goal
from sb3_lhua import D3Q, SwitchDDQ
from sb3_lhua.algorithms.switch_ddq import ActivePlanner
from sb3_lhua.planning.discriminator import Discriminator
from tests.sb3_lhua.learners import reloaded, tiny


@pytest.fixture
def model():
    return tiny(SwitchDDQ, max_planning_attempts=3).learn(total_dialogs=2)


def score_dialogs(monkeypatch, *scorers):
    """Score each simulated dialog with the next function of its length, then with the last."""
    waiting = chain(scorers, repeat(scorers[-1]))

    def scores(_, dialogs):
        return np.concatenate([next(waiting)(len(dialog.actions)) for dialog in dialogs])

    monkeypatch.setattr(Discriminator, "scores", scores)


def test_planning_stops_at_the_first_dialog_that_looks_simulated(model, monkeypatch):
    score_dialogs(monkeypatch, np.ones, np.ones, np.zeros, np.ones)
    first, second, _ = model.plan(2)
    assert len(model.replay_buffer.simulated) == len(first.actions) + len(second.actions)


def test_only_turns_above_the_threshold_are_kept_and_planning_has_a_cap(model, monkeypatch):
    score_dialogs(monkeypatch, lambda turns: np.array([1, 0.29, *[1] * turns])[:turns])
    dialogs = model.plan(2)
    assert len(dialogs) == 2 * 3
    kept = sum(max(len(dialog.actions) - 1, 1) for dialog in dialogs)
    assert len(model.replay_buffer.simulated) == kept


def test_the_threshold_rises_with_the_epochs_and_survives_saving():
    model = reloaded(tiny(SwitchDDQ, first_threshold=0.2, last_threshold=0.4, threshold_epochs=10))
    for model.epochs, threshold in [(0, 0.2), (5, 0.3), (10, 0.4), (99, 0.4)]:
        assert model.threshold == pytest.approx(threshold)


def shares_of_picks(*counts):
    planner, goals = ActivePlanner(), [Goal({"city": str(n)}) for n in range(len(counts))]
    planner.rng = np.random.default_rng(0)
    planner.counts = dict(zip(map(str, goals), counts, strict=True))
    picks = planner.pick_goals(SimpleNamespace(goals=goals), 1000)
    return np.bincount(picks, minlength=len(goals)) / 1000


def test_goals_that_fail_more_are_picked_more():
    assert shares_of_picks((50, 5), (50, 40), (50, 10))[1] > 0.99


def test_at_one_failure_rate_a_goal_that_was_tried_less_is_picked_more():
    seldom, often, _ = shares_of_picks((2, 1), (100, 50), (100, 60))
    assert seldom > 3 * often > 0


def test_failures_are_counted_in_planning_and_not_in_rehearsals(model):
    model.rehearse()
    assert model.planner.counts == {}
    dialogs = model.simulate(20)
    failures = sum(not dialog.success and not dialog.blocked[0] for dialog in dialogs)
    assert np.sum(list(model.planner.counts.values()), axis=0).tolist() == [20, failures]
    assert reloaded(model).planner.counts == model.planner.counts


@pytest.mark.parametrize("algorithm", [D3Q, SwitchDDQ])
def test_planning_works_before_any_real_dialog_as_it_must_after_a_head_start(algorithm):
    assert tiny(algorithm).plan(2)
