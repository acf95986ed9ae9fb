"""The replay buffer, which keeps real and simulated turns apart."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env import VecNormalize

from sb3_lhua.replay.episodes import Episode
from sb3_lhua.replay.ring import Ring
from sb3_lhua.state import Stateful

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

MIN_PRIORITY = 1e-3
PRIORITY_ALPHA = 0.6
# The weight of each dialog in the running success rate.
SUCCESS_RATE_STEP = 0.02

Array = TypeVar("Array", np.ndarray, th.Tensor)


class Transitions(NamedTuple, Generic[Array]):
    """N transitions, each of up to ``n_steps`` turns.

    :param rewards: (N,) The discounted sum up to ``next_observations``
    :param discounts: (N,) What the value of ``next_observations`` counts for; 0 at a dialog's end
    :param potential_changes: (N,) The discounted change in a potential that is -1 once the goal
        is blocked, and 0 until then
    :param progress: (N,) The same for a potential of -1 for each part of the goal not yet achieved
    """

    observations: Array
    actions: Array
    rewards: Array
    discounts: Array
    next_observations: Array
    next_masks: Array
    potential_changes: Array
    progress: Array


def n_step_transitions(episodes: Sequence[Episode], n_steps: int, gamma: float) -> Transitions:
    """Return each turn's n-step transition.

    A return stops before an exploring action, since what follows says nothing of the policy.
    """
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
    blocked = np.concatenate([episode.blocked for episode in episodes]).astype(np.float32)
    lacking = np.array(
        [each.goal.size - len(subgoal) for each in episodes for subgoal in each.subgoals],
        np.float32,
    )
    masks = np.concatenate([episode.masks for episode in episodes])
    before, after = np.arange(len(shift)) + shift, reached + shift + 1
    discounts[ends[reached]] = 0
    return Transitions(
        observations[before],
        np.concatenate([episode.actions for episode in episodes]),
        rewards,
        discounts,
        observations[after],
        masks[after],
        *(cost[before] - discounts * cost[after] for cost in (blocked, lacking)),
    )


class MixedReplayBuffer(Stateful, ReplayBuffer):
    """Two stores of ``buffer_size`` turns each, ``real`` and ``simulated``, sampled together.

    :param simulated_share: The expected share of a batch that is simulated. By default every
        stored turn is equally likely.
    :param alpha: How strongly sampling follows the TD error; 0 is uniform
    :param beta: How fully importance weights undo that bias
    :ivar reward_scale: What the stored rewards are multiplied by when they are sampled
    :ivar shaping: What it costs to block a dialog that would have succeeded
    :ivar progress_weight: What each part of the goal is worth, as a share of that
    :ivar success_rate: A running mean over the dialogs that ended unblocked
    """

    saved = ("real", "simulated", "rng", "max_priority", "success_rate", "progress_weight")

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
        simulated_buffer_size: int | None = None,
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
        self.simulated_buffer_size = min(simulated_buffer_size or buffer_size, buffer_size)
        self.n_steps, self.gamma = n_steps, gamma
        self.alpha, self.beta = alpha, beta
        self.rng = np.random.default_rng(rng)
        self.reward_scale, self.shaping, self.success_rate = 1.0, 0.0, 0.0
        self.progress_weight = 0.0
        self.reset()

    def reset(self) -> None:
        self.real, self.simulated = Ring(self.buffer_size), Ring(self.simulated_buffer_size)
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
        """Add one real step of each env, as SB3's own algorithms do."""
        ended = np.logical_and(done, [not info.get("TimeLimit.truncated") for info in infos])
        states, next_states = (np.reshape(each, (len(infos), -1)) for each in (obs, next_obs))
        rewards = np.ravel(reward).astype(np.float32)
        discounts = (self.gamma * ~ended).astype(np.float32)
        masks = np.ones((len(infos), spaces.flatdim(self.action_space)), bool)
        columns = states, np.ravel(action), rewards, discounts, next_states, masks
        self._store(self.real, Transitions(*columns, 0 * rewards, 0 * rewards))

    def add_episodes(
        self, episodes: Sequence[Episode], *, simulated: bool, keep: np.ndarray | None = None
    ) -> None:
        """Add whole dialogs, or those of their turns that ``keep`` marks."""
        if episodes:
            transitions = n_step_transitions(episodes, self.n_steps, self.gamma)
            if keep is not None:
                transitions = Transitions(*(column[keep] for column in transitions))
            self._store(self.simulated if simulated else self.real, transitions)

    def note_outcomes(self, episodes: Sequence[Episode]) -> None:
        """Keep up the running success rate, which scales the shaping."""
        for episode in episodes:
            if not episode.blocked[-1]:
                self.success_rate += SUCCESS_RATE_STEP * (bool(episode.success) - self.success_rate)

    def draw(self, count: int) -> tuple[np.ndarray, th.Tensor]:
        """Return the indices of random transitions, counting real ones first, and their weights."""
        stores = [store for store in (self.real, self.simulated) if len(store)]
        if not stores:
            raise ValueError("The replay buffer is empty")
        if not self.alpha and (self.simulated_share is None or len(stores) == 1):
            return self.rng.integers(self.size(), size=count), th.ones(count, device=self.device)
        odds = [store["priorities"].astype(float) ** self.alpha for store in stores]
        if self.simulated_share is None or len(stores) == 1:
            odds, shares = [np.concatenate(odds)], [1.0]
        else:
            shares = [1 - self.simulated_share, self.simulated_share]
        chances = [share * part / part.sum() for share, part in zip(shares, odds, strict=True)]
        indices = self.rng.choice(self.size(), count, p=np.concatenate(chances))
        weights = np.concatenate([part / part.mean() for part in odds])[indices] ** -self.beta
        return indices, self.to_torch((weights / weights.max()).astype(np.float32))

    def take(self, indices: np.ndarray) -> Transitions[th.Tensor]:
        """Return these transitions, with the rewards that the Q-network trains on.

        The observation doesn't show that an early answer has ruled the goal out, so bootstrapping
        can't pass the blame back. Potential-based shaping charges it to the turn that did it.
        """
        n_real = len(self.real)
        is_real = indices < n_real
        if is_real.all():
            rows = self.real.take(indices)
        else:
            rows = self.simulated.take(np.maximum(indices - n_real, 0))
            for name, values in self.real.take(indices[is_real]).items():
                rows[name][is_real] = values
        changes = rows["potential_changes"] + self.progress_weight * rows["progress"]
        rows["rewards"] += self.shaping * self.success_rate * changes
        rows["rewards"] *= self.reward_scale
        return Transitions(*(self.to_torch(rows[name], copy=False) for name in Transitions._fields))

    def update_priorities(self, indices: np.ndarray, errors: np.ndarray) -> None:
        if not self.alpha:
            return
        priorities = np.abs(errors) + MIN_PRIORITY
        self.max_priority = max(self.max_priority, float(priorities.max()))
        for store, own in ((self.real, indices), (self.simulated, indices - len(self.real))):
            if (inside := (own >= 0) & (own < len(store))).any():
                store["priorities"][own[inside]] = priorities[inside]

    def sample(self, batch_size: int, env: VecNormalize | None = None) -> ReplayBufferSamples:
        """Return a batch in SB3's form, with rewards scaled and shaped as ``take`` gives them."""
        if env is not None:
            raise ValueError("MixedReplayBuffer does not support VecNormalize")
        batch = self.take(self.draw(batch_size)[0])
        actions, rewards, discounts = (column[:, None] for column in batch[1:4])
        dones = (discounts == 0).float()
        return ReplayBufferSamples(
            batch.observations, actions, batch.next_observations, dones, rewards, discounts
        )

    def _store(self, store: Ring, transitions: Transitions) -> None:
        priorities = np.full(len(transitions.actions), self.max_priority, np.float32)
        store.extend(transitions._asdict() | {"priorities": priorities})


def build_buffer(model: "DialogDQN") -> MixedReplayBuffer:
    """Return the empty buffer that a model's settings ask for."""
    settings, max_turns = model.settings, model.signature["max_turns"]
    kwargs = {
        name: getattr(settings, name)
        for name in ("simulated_share", "simulated_buffer_size", "n_steps", "gamma")
    }
    kwargs |= {"alpha": PRIORITY_ALPHA * settings.prioritized_replay} | model.replay_buffer_kwargs
    buffer = (settings.replay_buffer_class or MixedReplayBuffer)(
        settings.buffer_size, model.observation_space, model.action_space, model.device, **kwargs
    )
    buffer.rng, buffer.shaping = model.make_rng("replay_buffer"), settings.shaping * max_turns
    buffer.progress_weight = settings.progress_weight
    # Rewards in units of L let one learning rate suit every L.
    buffer.reward_scale = 1 / max_turns if settings.scale_rewards else 1.0
    return buffer
