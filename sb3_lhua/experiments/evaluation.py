"""Measuring a policy on dialogs that it doesn't learn from."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, cast

import gymnasium as gym
import numpy as np

from dialog_gym import DialogEnv, Transcript
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.progress import shortfalls
from sb3_lhua.experiments.envs import task_of
from sb3_lhua.experiments.isolation import global_generators_kept

BATCH = 128
# Keeps evaluation's random stream apart from those that training derives from the same seed.
STREAM = 0xE7A1
FAILURES = (
    "out of turns",
    "never booked",
    "a constraint missed",
    "no match",
    "a request unanswered",
    "another cause",
)

# From a batch of observations, and the envs that they came from, to a batch of actions.
Policy = Callable[[np.ndarray, Sequence[DialogEnv]], Sequence[int]]


def greedy(model: Any, masked: bool = False) -> Policy:
    """An SB3 model's best actions. ``masked`` is for a model that trains with action masks."""

    def act(observations: np.ndarray, envs: Sequence[DialogEnv]) -> Sequence[int]:
        masks = {"action_masks": np.stack([env.action_masks() for env in envs])} if masked else {}
        return model.predict(observations, deterministic=True, **masks)[0].tolist()

    return act


def rule_agent(observations: np.ndarray, envs: Sequence[DialogEnv]) -> Sequence[int]:
    return [env.rule_action() for env in envs]


def why_failed(dialog: Dialog) -> str | None:
    """The first of ``FAILURES`` that applies, or ``None`` for a success."""
    if dialog.transcript.success:
        return None
    short = shortfalls(dialog.goal, dialog.tracker)
    applies = (
        dialog.out_of_turns,
        short.not_booked,
        short.constraint_missed,
        short.no_match,
        short.request_unanswered,
        True,
    )
    return FAILURES[applies.index(True)]


class Outcome(NamedTuple):
    """One finished dialog, its return, and the cause if it failed."""

    transcript: Transcript
    total_reward: float
    failure: str | None


@dataclass
class Evaluation:
    """Totals over some dialogs. A turn is one action of the agent."""

    dialogs: int = 0
    total_reward: float = 0.0
    turns: int = 0
    failures: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> Self:
        totals = cls()
        for outcome in outcomes:
            totals.dialogs += 1
            totals.total_reward += outcome.total_reward
            totals.turns += len(outcome.transcript.turns)
            if outcome.failure:
                totals.failures[outcome.failure] += 1
        return totals

    @property
    def success(self) -> float:
        return (self.dialogs - self.failures.total()) / self.dialogs

    @property
    def mean_return(self) -> float:
        return self.total_reward / self.dialogs

    @property
    def mean_turns(self) -> float:
        return self.turns / self.dialogs


class Evaluator:
    """Steps many dialogs together, on copies of an env. The env itself is never stepped.

    Goals are dealt from a shuffled deck, so that each comes up as often as any other.
    """

    def __init__(self, env: gym.Env) -> None:
        self._task = task_of(env)
        self._original = env
        self._envs: list[gym.Env] = []

    def evaluate(self, policy: Policy, dialogs: int, seed: int | Sequence[int] = 0) -> Evaluation:
        return Evaluation.of(self.play(policy, dialogs, seed))

    def play(
        self, policy: Policy, dialogs: int, seed: int | Sequence[int] = 0
    ) -> Iterator[Outcome]:
        """Each dialog's outcome. A seed gives every policy the same goals and openings."""
        if dialogs < 1:
            raise ValueError(f"An evaluation needs at least one dialog, not {dialogs}")
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(STREAM,)))
        deck = rng.permutation(len(self._task.goals))
        while len(self._envs) < min(dialogs, BATCH):
            self._envs.append(copy.deepcopy(self._original, {id(self._task): self._task}))
        for first in range(0, dialogs, BATCH):
            goals = deck.take(range(first, min(first + BATCH, dialogs)), mode="wrap")
            with global_generators_kept():
                outcomes = self._play_batch(policy, goals, rng)
            yield from outcomes

    def _play_batch(
        self, policy: Policy, goals: np.ndarray, rng: np.random.Generator
    ) -> list[Outcome]:
        envs = self._envs[: len(goals)]
        cores = [cast(DialogEnv, env.unwrapped) for env in envs]
        observations = [
            env.reset(seed=int(rng.integers(2**63)), options={"goal": goal})[0]
            for env, goal in zip(envs, goals, strict=True)
        ]
        returns = [0.0] * len(envs)
        live = list(range(len(envs)))
        while live:
            actions = policy(np.array([observations[i] for i in live]), [cores[i] for i in live])
            going_on = []
            for i, action in zip(live, actions, strict=True):
                observations[i], reward, terminated, truncated, _ = envs[i].step(action)
                returns[i] += float(reward)
                if not (terminated or truncated):
                    going_on.append(i)
            live = going_on
        return [
            Outcome(core.dialog.transcript, total, why_failed(core.dialog))
            for core, total in zip(cores, returns, strict=True)
        ]
