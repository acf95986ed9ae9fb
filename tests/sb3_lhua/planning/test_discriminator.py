import numpy as np

from sb3_lhua import D3Q
from sb3_lhua.planning.discriminator import Discriminator
from tests.sb3_lhua.learners import chain, tiny


def trained(real, simulated):
    discriminator = Discriminator(1, np.random.default_rng(0))
    discriminator.add_real(real)
    for _ in range(25):
        discriminator.train([simulated])
    return discriminator


def test_it_drops_turns_that_it_can_tell_from_real_ones():
    real, odd = chain([1, 1, 1]), chain([1, 1], first=-9)
    discriminator = trained(real, odd)
    assert (discriminator.scores([real, odd]) > 0.5).tolist() == [True] * 3 + [False] * 2
    assert not discriminator.keeps([odd]).any()


def test_it_keeps_turns_that_it_cannot():
    dialog = chain([1, 1, 1])
    assert trained(dialog, dialog).keeps([dialog]).all()


def test_d3q_gives_up_on_a_quota_that_it_cannot_fill(monkeypatch):
    model = tiny(D3Q, max_planning_attempts=3).learn(total_dialogs=2)
    monkeypatch.setattr(Discriminator, "scores", lambda _, dialogs: np.zeros(turns_in(dialogs)))
    assert len(model.plan(2)) == 6
    assert len(model.replay_buffer.simulated) == 0


def test_d3q_stops_once_its_quota_is_full(monkeypatch):
    model = tiny(D3Q).learn(total_dialogs=2)
    monkeypatch.setattr(Discriminator, "scores", lambda _, ds: np.full(turns_in(ds), 0.5))
    dialogs = model.plan(2)
    assert (len(dialogs), len(model.replay_buffer.simulated)) == (2, turns_in(dialogs))


def turns_in(dialogs):
    return sum(len(dialog.actions) for dialog in dialogs)
