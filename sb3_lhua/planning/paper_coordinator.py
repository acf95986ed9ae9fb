"""The paper's coordinator: a small DQN that picks k."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch as th
from torch import nn

from sb3_lhua.planning.coordinator import Coordinator
from sb3_lhua.q_learning.exploration import epsilon_greedy
from sb3_lhua.replay.ring import Ring
from sb3_lhua.torch_utils import minimize, seeded_by

if TYPE_CHECKING:
    from sb3_lhua.algorithms.lhua import LHUA

WIDTH = 64
EPSILON = 0.2
GAMMA = 0.9
LEARNING_RATE = 3e-3
CAPACITY = 1_000
BATCH_SIZE = 32
STEPS_PER_EPISODE = 16


def gain(success_rate: float, previous: float, k: int) -> float:
    """Return the paper's reward for an epoch, which is the relative rise in the success rate.

    The paper divides by the success rate. Where that is 0, we divide by the rate that one success
    among the epoch's k + 1 dialogs would have given.
    """
    return (success_rate - previous) / (success_rate or 1 / (k + 1)) * k / (k + 1)


class PaperCoordinator(Coordinator):
    """Picks k before each epoch, and learns from how the epoch went.

    :param max_k: The largest k that it may pick, which the paper calls K
    :param horizon: The number of epochs in one of its episodes, which the paper calls H
    """

    saved = ("network", "optimizer", "memory", "rng", "state")

    def __init__(self, max_k: int, horizon: int, rng: np.random.Generator) -> None:
        super().__init__(max_k)
        self.horizon = horizon
        self.rng = rng
        self.state = np.zeros(4, np.float32)
        with seeded_by(rng):
            self.network = nn.Sequential(nn.Linear(4, WIDTH), nn.ReLU(), nn.Linear(WIDTH, max_k))
        self.optimizer = th.optim.Adam(self.network.parameters(), LEARNING_RATE, fused=True)
        self.memory = Ring(CAPACITY)

    @th.no_grad()
    def choose(self, eps: float = EPSILON) -> int:
        q_values = self.network(th.from_numpy(self.state[None])).numpy()
        return int(epsilon_greedy(q_values, None, eps, self.rng)[0][0]) + 1

    def note_epoch(self, model: "LHUA", outcomes: Sequence[tuple[bool, float]]) -> None:
        task, (success_rate, mean_return) = model.task, np.mean(outcomes, axis=0)
        worst = task.reward(False) + task.reward(None) * (task.max_turns // 2)
        self.observe(model.k, success_rate, (mean_return - worst) / (task.reward(True) - worst))

    def observe(self, k: int, success_rate: float, scaled_return: float) -> None:
        """Learn from an epoch's success rate and its mean return, scaled to 0..1."""
        scores = np.array([success_rate, scaled_return], np.float32)
        next_state = np.concatenate([scores, scores - self.state[:2]])
        is_last = (self.memory.added + 1) % self.horizon == 0
        row = {
            "state": self.state,
            "action": np.int64(k - 1),
            "reward": np.float32(gain(success_rate, float(self.state[0]), k)),
            "discount": np.float32(0 if is_last else GAMMA),
            "next_state": next_state,
        }
        self.memory.extend({name: np.array([value]) for name, value in row.items()})
        self.state = np.zeros_like(next_state) if is_last else next_state
        if is_last:
            self._train()

    def _train(self) -> None:
        indices = self.rng.integers(len(self.memory), size=(STEPS_PER_EPISODE, BATCH_SIZE))
        rows = {name: th.from_numpy(column) for name, column in self.memory.take(indices).items()}
        # Targets are fixed before the first step, as a target network would fix them.
        with th.no_grad():
            targets = rows["reward"] + rows["discount"] * self.network(rows["next_state"]).amax(-1)
        for states, actions, target in zip(rows["state"], rows["action"], targets, strict=True):
            q_values = self.network(states).gather(1, actions[:, None]).squeeze(1)
            minimize(nn.functional.mse_loss(q_values, target), self.optimizer)
