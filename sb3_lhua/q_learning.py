"""Choosing actions from Q-values, and the gradient steps that improve them."""

from collections.abc import Callable, Iterable

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from sb3_lhua.backprop import Backprop, backprop_for, has_no_preprocessing
from sb3_lhua.buffers import MixedReplayBuffer, Turns
from sb3_lhua.episodes import Episode
from sb3_lhua.settings import Settings
from sb3_lhua.state import Stateful
from sb3_lhua.torch_utils import FlatOptimizer

# Sampling and targets are done for about this many turns at once, which still fit in the cache.
BULK_TURNS = 1024
# The weight of each dialog in the running success rate.
SUCCESS_RATE_STEP = 0.02

QFunction = Callable[[th.Tensor], th.Tensor]


def q_function(network: QNetwork) -> QFunction:
    """The network, less SB3's preprocessing where that would do nothing."""
    return network.q_net if has_no_preprocessing(network) else network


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


class QLearner(Stateful):
    """DQN's update, with sampling and targets done in bulk.

    :param max_turns: L. Rewards in units of L let one learning rate suit every L.
    :ivar success_rate: A running mean over the dialogs that ended unblocked
    """

    saved = ("success_rate",)

    def __init__(self, policy: DQNPolicy, settings: Settings, max_turns: int) -> None:
        self.policy = policy
        self.settings = settings
        self.max_turns = max_turns
        self.success_rate = 0.0
        learning_rate = policy.optimizer.param_groups[0]["lr"]
        self.optimizer = FlatOptimizer(
            policy.q_net, policy.optimizer_class, lr=learning_rate, **policy.optimizer_kwargs
        )
        policy.optimizer = self.optimizer.optimizer

    @property
    def setback_cost(self) -> float:
        """What it costs that a dialog becomes blocked: about the bonus that it would have earned.

        The observation doesn't show that an early answer has ruled the goal out, so bootstrapping
        can't pass the blame back. Potential-based shaping charges it to the turn that did it.
        """
        return self.settings.shaping * self.success_rate * self.max_turns

    def note_outcomes(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            if not episode.blocked[-1]:
                self.success_rate += SUCCESS_RATE_STEP * (bool(episode.success) - self.success_rate)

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
        if ranks is values:
            best = values.amax(1)
        else:
            best = values.gather(1, ranks.argmax(1, keepdim=True)).squeeze(1)
        rewards = turns.rewards - self.setback_cost * turns.setbacks
        if self.settings.scale_rewards:
            rewards /= self.max_turns
        return self._tensor(rewards) + self._tensor(turns.discounts) * best

    def train(
        self, buffer: MixedReplayBuffer, steps: int, batch_size: int, max_grad_norm: float
    ) -> float:
        """Take gradient steps, and return the mean squared TD error."""
        bulk = max(1, BULK_TURNS // batch_size)
        backprop = backprop_for(self.policy.q_net, self.optimizer)
        total = 0.0
        for done in range(0, steps, bulk):
            places, weights = buffer.draw(min(bulk, steps - done) * batch_size)
            errors = self._descend(
                backprop, buffer.take(places), weights, batch_size, max_grad_norm
            )
            total += float(np.square(errors).sum())
            if buffer.alpha:
                buffer.update_priorities(places, errors)
        return total / (steps * batch_size)

    def _descend(
        self,
        backprop: Backprop,
        turns: Turns,
        weights: np.ndarray,
        batch_size: int,
        max_grad_norm: float,
    ) -> np.ndarray:
        """A step on each batch of these turns. Returns their TD errors."""
        is_huber = self.settings.loss == "huber"
        rows = np.arange(len(weights))
        # The loss's slope is the error, clamped or doubled, at the action taken and 0 elsewhere.
        factors = np.zeros((len(rows), gym.spaces.flatdim(self.policy.action_space)), np.float32)
        factors[rows, turns.actions] = weights * ((1 if is_huber else 2) / batch_size)
        columns = (
            self._tensor(turns.observations),
            self.targets(turns)[:, None],
            self._tensor(factors),
        )
        errors = []
        for observations, targets, factor in zip(
            *(column.split(batch_size) for column in columns), strict=True
        ):
            errors.append(error := backprop.forward(observations) - targets)
            backprop.backward(factor * (error.clamp(-1, 1) if is_huber else error))
            self.optimizer.step(max_grad_norm)
        return th.cat(errors).cpu().numpy()[rows, turns.actions]

    def _tensor(self, array: np.ndarray) -> th.Tensor:
        return th.as_tensor(array, device=self.optimizer.weights[0].device)
