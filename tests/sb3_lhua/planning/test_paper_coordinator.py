import numpy as np
import pytest

from sb3_lhua.planning.paper_coordinator import PaperCoordinator, gain
from tests.sb3_lhua.learners import tiny


@pytest.mark.parametrize("best", [2, 5])
def test_it_learns_the_best_k_of_a_toy_problem(best):
    """Success grows each epoch, the more the nearer k is to the best."""
    coordinator = PaperCoordinator(max_k=6, horizon=4, rng=np.random.default_rng(0))

    def episode(**choice):
        success, ks = 0.1, []
        for _ in range(4):
            ks.append(k := coordinator.choose(**choice))
            success *= 1.7 - 0.4 * min(abs(k - best), 2)
            coordinator.observe(k, success, success)
        return ks

    for _ in range(200):
        episode()
    # From the zero state any success is a full gain, so the first choice says little.
    assert episode(eps=0)[1:] == [best] * 3


def test_the_papers_reward():
    assert gain(0.5, 0.25, k=3) == pytest.approx(0.5 * 3 / 4)
    assert gain(0, 0, k=3) == 0
    assert gain(0, 0.5, k=3) == pytest.approx(-2 * 3 / 4)


def test_the_state_holds_the_scores_and_their_changes_and_starts_each_episode_at_zero():
    coordinator = PaperCoordinator(max_k=2, horizon=3, rng=np.random.default_rng(0))
    coordinator.observe(1, 0.5, 0.25)
    coordinator.observe(1, 0.75, 0.125)
    assert coordinator.state.tolist() == [0.75, 0.125, 0.25, -0.125]
    coordinator.observe(1, 1, 1)
    assert not coordinator.state.any()


def test_it_sets_k_before_every_epoch():
    model = tiny(coordinator="paper").learn(total_dialogs=40)
    memory = model.coordinator.memory
    assert len(memory) == model.epochs == 38
    assert memory["action"][-1] + 1 == model.k
    assert len(set(memory["action"])) > 1
    assert ((memory["next_state"][:, :2] >= 0) & (memory["next_state"][:, :2] <= 1)).all()
