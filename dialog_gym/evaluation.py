"""Measuring a policy on test dialogs, and saying why dialogs fail."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, Self, cast

import gymnasium as gym
import numpy as np

from dialog_gym.acts import FAREWELLS
from dialog_gym.common.isolation import global_generators_kept
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.progress import shortfalls
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.envs.env import DialogEnv

#: The most dialogs that an ``Evaluator`` steps together.
BATCH = 128
# Keeps evaluation's random stream apart from those that training derives from the same seed.
STREAM = 0xE7A1

#: A function from an observation to an action.
Policy = Callable[[np.ndarray], int]
#: A function from a batch of observations, and the environments that gave them, to their actions.
BatchPolicy = Callable[[np.ndarray, Sequence[DialogEnv]], Sequence[int]]


def batched(policy_for: Callable[[DialogEnv], Policy]) -> BatchPolicy:
    """Return a batch policy that asks a separate policy in each environment.

    :param policy_for: Makes the policy for an environment, as ``Script().policy`` does
    """
    policy_of = cache(policy_for)

    def act(observations: np.ndarray, envs: Sequence[DialogEnv]) -> Sequence[int]:
        return [policy_of(env)(seen) for seen, env in zip(observations, envs, strict=True)]

    return act


def rule_agent(observations: np.ndarray, envs: Sequence[DialogEnv]) -> Sequence[int]:
    """Return the actions of the rule agent, which holds the dialogs of the warm start."""
    return [env.rule_action() for env in envs]


def why_failed(dialog: Dialog) -> str | None:
    """Return the first cause of failure that applies to a dialog, or ``None`` for a success."""
    transcript = dialog.transcript
    if transcript.success:
        return None
    if dialog.out_of_turns:
        return "out of turns"
    if dialog.is_over and transcript.turns[-1].agent.intent not in FAREWELLS:
        return "the user hung up"
    short = shortfalls(dialog.goal, dialog.tracker)
    causes = {
        "never booked": short.not_booked,
        "a constraint missed": short.constraint_missed,
        "no match": short.no_match,
        "a request unanswered": short.request_unanswered,
    }
    return next((cause for cause, applies in causes.items() if applies), "another cause")


class Outcome(NamedTuple):
    """One finished dialog.

    :param total_reward: The dialog's return
    :param failure: Why it failed, or ``None`` if it succeeded
    :param has_useless_action: Whether the agent took an action that ``action_masks`` ruled out
    """

    transcript: Transcript
    total_reward: float
    failure: str | None
    has_useless_action: bool = False


@dataclass
class Evaluation:
    """Totals over some dialogs. A turn is one action of the agent.

    :param failures: How many dialogs failed for each cause
    :param with_useless_action: How many dialogs had an action that ``action_masks`` ruled out
    """

    dialogs: int = 0
    total_reward: float = 0.0
    turns: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    with_useless_action: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> Self:
        """Add up the outcomes of dialogs."""
        totals = cls()
        for outcome in outcomes:
            totals.dialogs += 1
            totals.total_reward += outcome.total_reward
            totals.turns += len(outcome.transcript.turns)
            totals.with_useless_action += outcome.has_useless_action
            if outcome.failure:
                totals.failures[outcome.failure] += 1
        return totals

    @property
    def success(self) -> float:
        """The share of the dialogs that succeeded."""
        return (self.dialogs - self.failures.total()) / self.dialogs

    @property
    def mean_return(self) -> float:
        """The mean of the dialogs' total rewards."""
        return self.total_reward / self.dialogs

    @property
    def mean_turns(self) -> float:
        """The mean number of the agent's actions in a dialog."""
        return self.turns / self.dialogs

    @property
    def useless_share(self) -> float:
        """The share of the dialogs that had an action which ``action_masks`` ruled out."""
        return self.with_useless_action / self.dialogs


class Evaluator:
    """Holds many test dialogs at once, on copies of an environment. The original is never stepped.

    Goals are dealt from a shuffled deck, so that each comes up as often as any other.
    """

    def __init__(self, env: gym.Env) -> None:
        self._task = env.get_wrapper_attr("task")
        self.env = env
        self._envs: list[gym.Env] = []

    def evaluate(
        self, policy: BatchPolicy, dialogs: int, seed: int | Sequence[int] = 0
    ) -> Evaluation:
        """Return the totals of the dialogs that ``play`` holds."""
        return Evaluation.of(self.play(policy, dialogs, seed))

    def play(
        self, policy: BatchPolicy, dialogs: int, seed: int | Sequence[int] = 0
    ) -> Iterator[Outcome]:
        """Yield each dialog's outcome. A seed gives every policy the same goals and openings."""
        if dialogs < 1:
            raise ValueError(f"An evaluation needs at least one dialog, not {dialogs}")
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(STREAM,)))
        deck = rng.permutation(len(self._task.goals))
        while len(self._envs) < min(dialogs, BATCH):
            self._envs.append(copy.deepcopy(self.env, {id(self._task): self._task}))
        for first in range(0, dialogs, BATCH):
            goals = deck.take(range(first, min(first + BATCH, dialogs)), mode="wrap").tolist()
            seeds = [int(rng.integers(2**63)) for _ in goals]
            with global_generators_kept():
                outcomes = play_together(self._envs[: len(goals)], policy, goals, seeds)
            yield from outcomes


def play_in_turn(env: gym.Env, policy: Policy, dialogs: int, seed: int = 0) -> Iterator[Outcome]:
    """Yield the outcomes of dialogs held one after another in ``env``, with its goals in rotation.

    Unlike an ``Evaluator``, this steps the environment itself. That suits a policy which reads
    the environment or remembers earlier turns.
    """
    goals = len(env.get_wrapper_attr("task").goals)
    act = batched(lambda _: policy)
    for number in range(dialogs):
        yield from play_together([env], act, [number % goals], [None if number else seed])


def play_together(
    envs: Sequence[gym.Env], policy: BatchPolicy, goals: Sequence[int], seeds: Sequence[int | None]
) -> list[Outcome]:
    """Hold one dialog in each environment, asking the policy once a turn for all their actions.

    :param goals: The index of each dialog's goal
    :param seeds: The seed to reset each environment with
    """
    cores = [cast(DialogEnv, env.unwrapped) for env in envs]
    observations = [
        env.reset(seed=seed, options={"goal": goal})[0]
        for env, goal, seed in zip(envs, goals, seeds, strict=True)
    ]
    returns = [0.0] * len(envs)
    has_useless = [False] * len(envs)
    live = list(range(len(envs)))
    while live:
        actions = policy(np.array([observations[i] for i in live]), [cores[i] for i in live])
        going_on = []
        for i, action in zip(live, actions, strict=True):
            mask = None if has_useless[i] else cores[i].action_masks()
            observations[i], reward, terminated, truncated, _ = envs[i].step(action)
            returns[i] += float(reward)
            has_useless[i] = mask is None or not mask[action]
            if not (terminated or truncated):
                going_on.append(i)
        live = going_on
    return [
        Outcome(core.dialog.transcript, total, why_failed(core.dialog), useless)
        for core, total, useless in zip(cores, returns, has_useless, strict=True)
    ]
