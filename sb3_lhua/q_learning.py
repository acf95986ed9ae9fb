"""Choosing actions from Q-values, and the gradient steps that improve them."""

from collections.abc import Callable

import numpy as np
import torch as th
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from sb3_lhua.buffers import MixedReplayBuffer, Turns
from sb3_lhua.settings import Settings
from sb3_lhua.torch_utils import FlatOptimizer

# Sampling and targets are done for about this many turns at once, which still fit in the cache.
BULK_TURNS = 1024

QFunction = Callable[[th.Tensor], th.Tensor]


def q_function(network: QNetwork) -> QFunction:
    """The network, less SB3's preprocessing where that would do nothing."""
    is_plain = type(network) is QNetwork and type(network.features_extractor) is FlattenExtractor
    return network.q_net if is_plain else network


def epsilon_greedy(
    q_values: np.ndarray, masks: np.ndarray | None, eps: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """An action for each row of Q-values, with a coin for each, and whether it isn't the best."""
    allowed = True if masks is None else masks
    best = np.where(allowed, q_values, -np.inf).argmax(1)
    if not eps:
        return best, np.zeros(len(best), bool)
    random = np.where(allowed, rng.random(q_values.shape), -1).argmax(1)
    actions = np.where(rng.random(len(best)) < eps, random, best)
    return actions, actions != best


class QLearner:
    """DQN's update, with sampling and targets done in bulk.

    :param reward_scale: Q-values are in units of L, so that one learning rate suits every L
    """

    def __init__(self, policy: DQNPolicy, settings: Settings, reward_scale: float) -> None:
        self.policy = policy
        self.settings = settings
        self.reward_scale = reward_scale
        learning_rate = policy.optimizer.param_groups[0]["lr"]
        self.optimizer = FlatOptimizer(
            policy.q_net, policy.optimizer_class, lr=learning_rate, **policy.optimizer_kwargs
        )
        policy.optimizer = self.optimizer.optimizer

    @th.no_grad()
    def q_values(self, observations: np.ndarray) -> np.ndarray:
        return q_function(self.policy.q_net)(self._tensor(observations)).cpu().numpy()

    @th.no_grad()
    def targets(self, turns: Turns) -> th.Tensor:
        """The TD target of each turn."""
        next_observations = self._tensor(turns.next_observations)
        values = ranks = q_function(self.policy.q_net_target)(next_observations)
        if self.settings.double_q:
            ranks = q_function(self.policy.q_net)(next_observations)
        if self.settings.use_masks:
            ranks = ranks.masked_fill(~self._tensor(turns.next_masks), -th.inf)
        best = values.gather(1, ranks.argmax(1, keepdim=True)).squeeze(1)
        rewards = self._tensor(turns.rewards * self.reward_scale)
        return rewards + self._tensor(turns.discounts) * best

    def train(
        self, buffer: MixedReplayBuffer, steps: int, batch_size: int, max_grad_norm: float
    ) -> float:
        """Take gradient steps, and return the mean squared TD error."""
        bulk = max(1, BULK_TURNS // batch_size)
        total = 0.0
        for done in range(0, steps, bulk):
            places, weights = buffer.draw(min(bulk, steps - done) * batch_size)
            errors = self._descend(buffer.take(places), weights, batch_size, max_grad_norm)
            total += float(np.square(errors).sum())
            if buffer.alpha:
                buffer.update_priorities(places, errors)
        return total / (steps * batch_size)

    def _descend(
        self, turns: Turns, weights: np.ndarray, batch_size: int, max_grad_norm: float
    ) -> np.ndarray:
        network = q_function(self.policy.q_net)
        columns = (
            self._tensor(turns.observations),
            self._tensor(turns.actions[:, None]),
            self.targets(turns)[:, None],
            self._tensor(weights[:, None] / batch_size),
        )
        errors = []
        for observations, actions, targets, scale in zip(
            *(column.split(batch_size) for column in columns), strict=True
        ):
            q_values = network(observations)
            # Either loss has a slope that is simple to write, which spares autograd its graph.
            error = q_values.detach().gather(1, actions) - targets
            slope = error.clamp(-1, 1) if self.settings.loss == "huber" else 2 * error
            slopes = th.zeros_like(q_values).scatter_(1, actions, slope * scale)
            self.optimizer.step(q_values, slopes, max_grad_norm)
            errors.append(error)
        return th.cat(errors).squeeze(1).cpu().numpy()

    def _tensor(self, array: np.ndarray) -> th.Tensor:
        return th.as_tensor(array, device=self.optimizer.weights[0].device)
