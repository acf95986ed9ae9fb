"""The replay buffer, which keeps real and simulated turns apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env import VecNormalize

from sb3_lhua.episodes import Episode
from sb3_lhua.ring import Ring
from sb3_lhua.state import Stateful

MIN_PRIORITY = 1e-3


class Turns(NamedTuple):
    """N transitions, each of up to ``n_steps`` turns.

    :param rewards: (N,) The discounted sum up to ``next_observations``
    :param discounts: (N,) What the value of ``next_observations`` counts for; 0 at a dialog's end
    :param setbacks: (N,) The discounted change in ``Episode.blocked``
    """

    observations: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    discounts: np.ndarray
    next_observations: np.ndarray
    next_masks: np.ndarray
    setbacks: np.ndarray


def n_step_turns(episodes: Sequence[Episode], n_steps: int, gamma: float) -> Turns:
    """Each turn's n-step transition. A return stops short of an action that wasn't the
    policy's, since what follows it says nothing of the policy."""
    lengths = [len(episode.actions) for episode in episodes]
    step_rewards = np.concatenate([episode.rewards for episode in episodes])
    lasts = np.cumsum(lengths) - 1
    goes_on = ~np.roll(np.concatenate([episode.explored for episode in episodes]), -1)
    goes_on[lasts] = False
    ends = np.zeros(len(step_rewards), bool)
    ends[lasts] = [episode.success is not None for episode in episodes]

    reached = np.arange(len(step_rewards))
    rewards, discounts = step_rewards.copy(), np.full_like(step_rewards, gamma)
    for _ in range(min(n_steps, max(lengths)) - 1):
        moving = goes_on[reached]
        reached += moving
        rewards += moving * discounts * step_rewards[reached]
        discounts[moving] *= gamma

    # Every episode has one more observation than it has turns.
    shift = np.repeat(np.arange(len(episodes)), lengths)
    observations = np.concatenate([episode.observations for episode in episodes])
    blocked = np.concatenate([episode.blocked for episode in episodes])
    before, after = np.arange(len(shift)) + shift, reached + shift + 1
    discounts[ends[reached]] = 0
    return Turns(
        observations[before],
        np.concatenate([episode.actions for episode in episodes]),
        rewards,
        discounts,
        observations[after],
        np.concatenate([episode.masks for episode in episodes])[after],
        discounts * blocked[after] - blocked[before],
    )


class MixedReplayBuffer(Stateful, ReplayBuffer):
    """Two stores of ``buffer_size`` turns each, ``real`` and ``simulated``, sampled together.

    :param simulated_share: The expected share of a batch that is simulated. By default every
        stored turn is equally likely.
    :param alpha: How strongly sampling follows the TD error; 0 is uniform
    :param beta: How fully importance weights undo that bias
    """

    saved = ("real", "simulated", "rng", "max_priority")

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        device: th.device | str = "cpu",
        n_envs: int = 1,
        optimize_memory_usage: bool = False,
        *,
        simulated_share: float | None = None,
        n_steps: int = 1,
        gamma: float = 0.99,
        alpha: float = 0.0,
        beta: float = 0.5,
        rng: np.random.Generator | int | None = None,
    ) -> None:
        if optimize_memory_usage:
            raise ValueError("MixedReplayBuffer does not support optimize_memory_usage")
        if simulated_share is not None and not 0 <= simulated_share <= 1:
            raise ValueError(f"simulated_share must be from 0 to 1, not {simulated_share}")
        # ReplayBuffer's own arrays would go unused.
        BaseBuffer.__init__(self, buffer_size, observation_space, action_space, device, n_envs)
        self.simulated_share = simulated_share
        self.n_steps, self.gamma = n_steps, gamma
        self.alpha, self.beta = alpha, beta
        self.rng = np.random.default_rng(rng)
        self.reset()

    def reset(self) -> None:
        self.real, self.simulated = Ring(self.buffer_size), Ring(self.buffer_size)
        self.max_priority = 1.0

    def size(self) -> int:
        return len(self.real) + len(self.simulated)

    def add(
        self,
        obs: np.ndarray,
        next_obs: np.ndarray,
        action: np.ndarray,
        reward: np.ndarray,
        done: np.ndarray,
        infos: list[dict[str, Any]],
    ) -> None:
        """SB3's way in: one real step of each env."""
        ended = np.logical_and(done, [not info.get("TimeLimit.truncated") for info in infos])
        rewards = np.asarray(reward, np.float32)
        discounts = (self.gamma * ~ended).astype(np.float32)
        masks = np.ones((len(infos), self._mask_width()), bool)
        actions, setbacks = action.reshape(-1), np.zeros_like(rewards)
        self._store(self.real, Turns(obs, actions, rewards, discounts, next_obs, masks, setbacks))

    def add_episodes(
        self, episodes: Sequence[Episode], *, simulated: bool, keep: np.ndarray | None = None
    ) -> None:
        """Add whole dialogs, or those of their turns that ``keep`` marks."""
        if episodes:
            turns = n_step_turns(episodes, self.n_steps, self.gamma)
            if keep is not None:
                turns = Turns(*(column[keep] for column in turns))
            self._store(self.simulated if simulated else self.real, turns)

    def draw(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The places of ``count`` random turns, real ones first in the numbering, and weights."""
        stores = [store for store in (self.real, self.simulated) if len(store)]
        if not stores:
            raise ValueError("The replay buffer is empty")
        if not self.alpha and (self.simulated_share is None or len(stores) == 1):
            return self.rng.integers(self.size(), size=count), np.ones(count, np.float32)
        odds = [store["priorities"].astype(float) ** self.alpha for store in stores]
        if self.simulated_share is None or len(stores) == 1:
            odds, shares = [np.concatenate(odds)], [1.0]
        else:
            shares = [1 - self.simulated_share, self.simulated_share]
        chances = [share * part / part.sum() for share, part in zip(shares, odds, strict=True)]
        places = self.rng.choice(self.size(), count, p=np.concatenate(chances))
        weights = np.concatenate([part / part.mean() for part in odds])[places] ** -self.beta
        return places, (weights / weights.max()).astype(np.float32)

    def take(self, places: np.ndarray) -> Turns:
        n_real = len(self.real)
        is_real = places < n_real
        if is_real.all():
            rows = self.real.take(places)
        else:
            rows = self.simulated.take(np.maximum(places - n_real, 0))
            for name, values in self.real.take(places[is_real]).items():
                rows[name][is_real] = values
        return Turns(*(rows[name] for name in Turns._fields))

    def update_priorities(self, places: np.ndarray, errors: np.ndarray) -> None:
        priorities = np.abs(errors) + MIN_PRIORITY
        self.max_priority = max(self.max_priority, float(priorities.max()))
        for store, own in ((self.real, places), (self.simulated, places - len(self.real))):
            if (inside := (own >= 0) & (own < len(store))).any():
                store["priorities"][own[inside]] = priorities[inside]

    def sample(self, batch_size: int, env: VecNormalize | None = None) -> ReplayBufferSamples:
        """SB3's way out."""
        turns = self.take(self.draw(batch_size)[0])
        columns = (
            self._normalize_obs(turns.observations, env),
            turns.actions[:, None],
            self._normalize_obs(turns.next_observations, env),
            (turns.discounts[:, None] == 0).astype(np.float32),
            self._normalize_reward(turns.rewards[:, None], env),
            turns.discounts[:, None],
        )
        return ReplayBufferSamples(*(self.to_torch(np.asarray(column)) for column in columns))

    def _mask_width(self) -> int:
        return self.real["next_masks"].shape[1] if len(self.real) else 0

    def _store(self, store: Ring, turns: Turns) -> None:
        priorities = np.full(len(turns.actions), self.max_priority, np.float32)
        store.extend(turns._asdict() | {"priorities": priorities})
