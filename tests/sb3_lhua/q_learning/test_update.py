import copy

import numpy as np
import pytest
import torch as th

from sb3_lhua import DialogDQN
from sb3_lhua.algorithms.base import UPDATES_WITH_PROGRESS
from sb3_lhua.q_learning.exploration import epsilon_greedy
from sb3_lhua.q_learning.policy import DuelingHead
from sb3_lhua.q_learning.update import td_targets, train_q_network
from sb3_lhua.replay.buffers import Transitions, n_step_transitions
from tests.sb3_lhua.learners import chain, tiny, weights


def set_q_values(network, values):
    with th.no_grad():
        network.q_net[-1].weight.zero_()
        network.q_net[-1].bias.copy_(th.tensor([*values, *[-9.0] * (11 - len(values))]))


@pytest.mark.parametrize(
    ("double_q", "use_masks", "next_value"),
    [(False, False, 4), (True, False, 2), (False, True, 3), (True, True, 1)],
)
def test_td_targets(double_q, use_masks, next_value):
    model = tiny(DialogDQN, double_q=double_q, use_masks=use_masks, dueling=False, q_network="mlp")
    set_q_values(model.q_net_target, [4, 2, 3, 1])
    set_q_values(model.q_net, [0, 7, 0, 5])
    states = np.zeros((2, *model.observation_space.shape), np.float32)
    masks = np.tile(np.arange(11) >= 2, (2, 1))
    rewards, discounts = np.float32([-20, 80]), np.float32([0.5, 0])
    columns = states, np.zeros(2, int), rewards / 40, discounts, states, masks
    targets = td_targets(model, Transitions(*map(th.tensor, columns), None, None))
    assert targets.tolist() == [-20 / 40 + 0.5 * next_value, 80 / 40]


def test_the_dueling_head_adds_the_value_to_centred_advantages():
    head = DuelingHead(1, n_actions=3)
    head.load_state_dict({"weight": th.tensor([[1.0], [2], [6], [10]]), "bias": th.zeros(4)})
    assert head(th.ones(1, 1))[0].tolist() == pytest.approx([8, 9, 13])


@pytest.mark.parametrize(
    ("prioritized", "network"),
    [
        (False, {}),
        (True, {"dueling": False}),
        (False, {"net_arch": []}),
        (True, {"activation_fn": th.nn.Tanh}),
    ],
)
@pytest.mark.parametrize("max_grad_norm", [0.01, 100])
@pytest.mark.parametrize(
    ("loss", "function"),
    [("huber", th.nn.functional.smooth_l1_loss), ("squared", th.nn.functional.mse_loss)],
)
def test_a_step_equals_autograd_on_the_loss(loss, function, max_grad_norm, prioritized, network):
    model = tiny(
        DialogDQN,
        loss=loss,
        prioritized_replay=prioritized,
        policy_kwargs={"optimizer_class": "SGD", **network},
    ).learn(total_dialogs=4)
    buffer = model.replay_buffer
    places, importance = copy.deepcopy(buffer).draw(32)
    turns, reference = buffer.take(places), copy.deepcopy(model.q_net)
    q_values = reference(turns.observations)[np.arange(32), turns.actions]
    losses = function(q_values, td_targets(model, turns), reduction="none")
    (losses * importance).mean().backward()
    th.nn.utils.clip_grad_norm_(reference.parameters(), max_grad_norm)
    th.optim.SGD(reference.parameters(), lr=1).step()

    model.policy.optimizer.param_groups[0]["lr"] = 1
    model.max_grad_norm = max_grad_norm
    train_q_network(model, 1, 32)
    for ours, expected in zip(model.q_net.parameters(), reference.parameters(), strict=True):
        assert th.allclose(ours, expected, atol=1e-6)


def test_a_deep_copy_trains_its_own_weights():
    model = tiny(DialogDQN).learn(total_dialogs=3)
    before, twin = weights(model), copy.deepcopy(model)
    twin.train(3, 8)
    assert th.equal(weights(model), before)
    model.train(3, 8)
    assert th.equal(weights(model), weights(twin))


def test_exploration_flips_a_coin_for_each_row_and_keeps_to_the_mask():
    q_values = np.tile([9.0, 5, 1, 1], (4000, 1))
    masks = np.array([False, True, True, False])
    actions, explored = epsilon_greedy(q_values, masks, 0.4, np.random.default_rng(0))
    assert np.bincount(actions, minlength=4) / 4000 == pytest.approx([0, 0.8, 0.2, 0], abs=0.02)
    assert (explored == (actions != 1)).all()


def test_shaping_charges_the_turn_that_blocks_the_goal_and_sums_to_nothing():
    dialog = chain([-1, -1, -40], success=False)._replace(blocked=np.array([0, 0, 1, 1], bool))
    assert n_step_transitions([dialog], n_steps=1, gamma=1).potential_changes.tolist() == [0, -1, 1]
    buffer = tiny(DialogDQN, shaping=2, progress_weight=0, gamma=1, n_steps=1).replay_buffer
    buffer.add_episodes([dialog], simulated=False)
    buffer.success_rate = 0.5
    assert buffer.take(np.arange(3)).rewards.tolist() == pytest.approx([-1 / 40, -1 / 40 - 1, 0])


def test_the_reward_for_progress_fades_with_training():
    model = tiny(DialogDQN, shaping=1, progress_weight=0.5, gamma=1, n_steps=1, scale_rewards=False)
    dialog = chain([0, 0])._replace(
        observations=np.zeros((3, model.layout.size), np.float32),
        masks=np.ones((3, 11), bool),
        subgoals=[(), ("city",), ("city",)],
    )
    model.replay_buffer.add_episodes([dialog], simulated=False)
    model.replay_buffer.success_rate = 1.0
    assert model.replay_buffer.take(np.arange(2)).rewards.tolist() == [20, 0]
    for updates, reward in ((UPDATES_WITH_PROGRESS // 2, 10), (UPDATES_WITH_PROGRESS, 0)):
        model._n_updates = updates
        model.train(1)
        assert model.replay_buffer.take(np.arange(2)).rewards.tolist() == [reward, 0]
