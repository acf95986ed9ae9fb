"""Stitching the head of one dialog to the tail of a successful one."""

import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dialog_gym.dialogs.progress import Subgoal
from dialog_gym.dialogs.task import Task
from dialog_gym.goals import Goal
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful

SMOOTHING = 0.05
MAX_SUBGOALS = 128
SEGMENTS_PER_SUBGOAL = 4
# How many pairs take the KL test for each stitched dialog that is wanted.
TRIES = 10


class Cut(NamedTuple):
    """The point at which a dialog achieved a subgoal. Its head lies before, its tail after."""

    episode: Episode
    turn: int


def cuts(episode: Episode) -> Iterator[tuple[Subgoal, Cut]]:
    """A cut after each turn that achieved more of the goal than any before, unless blocked."""
    most = len(episode.subgoals[0])
    for turn in range(1, len(episode.actions)):
        subgoal = episode.subgoals[turn]
        if len(subgoal) > most and not episode.blocked[turn]:
            most = len(subgoal)
            yield subgoal, Cut(episode, turn)


def divergence(first: np.ndarray, second: np.ndarray, task: Task) -> np.ndarray:
    """KL(first ‖ second) for each row, as smoothed distributions without the turn count."""
    p, q = (
        np.delete(states, task.encoder.turn_entries, axis=-1) + SMOOTHING
        for states in (first, second)
    )
    p, q = p / p.sum(-1, keepdims=True), q / q.sum(-1, keepdims=True)
    return (p * np.log(p / q)).sum(-1)


def stitch(head: Cut, tail: Cut, task: Task) -> Episode:
    """The head's last state takes the tail's first action, and the tail's turns are renumbered."""
    (first, i), (second, j) = head, tail
    observations = np.concatenate([first.observations[: i + 1], second.observations[j + 1 :]])
    observations[i + 1 :, task.encoder.turn_entries] = 0
    last = len(observations) - 1
    for step in range(i + 1, last + 1):
        # A step is two utterances, but the user's closing one is never tracked.
        task.encoder.write_turn(observations[step], 2 * step + (step < last))
    return Episode(
        second.goal,
        observations,
        np.concatenate([first.masks[: i + 1], second.masks[j + 1 :]]),
        first.subgoals[: i + 1] + second.subgoals[j + 1 :],
        np.concatenate([first.blocked[: i + 1], second.blocked[j + 1 :]]),
        np.concatenate([first.actions[:i], second.actions[j:]]),
        np.concatenate([first.rewards[:i], second.rewards[j:]]),
        np.concatenate([first.explored[:i], second.explored[j:]]),
        success=True,
    )


class Pool:
    """The latest few cuts for each of the latest subgoals."""

    def __init__(self) -> None:
        self.cuts: OrderedDict[Subgoal, list[Cut]] = OrderedDict()

    def get(self, subgoal: Subgoal) -> list[Cut]:
        return self.cuts.get(subgoal, [])

    def add(self, subgoal: Subgoal, cut: Cut) -> None:
        self.cuts[subgoal] = [*self.cuts.pop(subgoal, []), cut][-SEGMENTS_PER_SUBGOAL:]
        if len(self.cuts) > MAX_SUBGOALS:
            self.cuts.popitem(last=False)

    def state_dict(self) -> dict[str, Any]:
        return {
            "cuts": [
                {**episode._asdict(), "goal": episode.goal.as_dict(), "turn": turn}
                for group in self.cuts.values()
                for episode, turn in group
            ]
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.cuts.clear()
        for saved in state["cuts"]:
            episode = Episode(Goal(**saved["goal"]), *(saved[name] for name in Episode._fields[1:]))
            self.add(episode.subgoals[saved["turn"]], Cut(episode, saved["turn"]))


class Hindsight(Stateful):
    """Pools heads and tails by subgoal, and stitches those whose states are close.

    :param delta: The largest KL divergence between the two states at a seam
    :param stitches_per_failure: The most stitched dialogs for each failed one taken in. They are
        optimistic, so they should fade as failures do.
    """

    saved = ("heads", "tails", "rng", "stitched")

    def __init__(self, delta: float, stitches_per_failure: float, rng: np.random.Generator) -> None:
        self.delta = delta
        self.stitches_per_failure = stitches_per_failure
        self.rng = rng
        self.heads, self.tails = Pool(), Pool()
        self.stitched = 0

    def add(self, episodes: Sequence[Episode], task: Task) -> list[Episode]:
        """Take dialogs in, and return the successful dialogs that they make possible."""
        pairs = [
            (head, tail)
            for episode in episodes
            for head, tail in self._pair_up(episode)
            if 2 * (head.turn + len(tail.episode.actions) - tail.turn) <= task.max_turns
        ]
        failures = sum(not episode.success for episode in episodes)
        quota = math.ceil(self.stitches_per_failure * failures)
        pairs = [pairs[index] for index in self.rng.permutation(len(pairs))[: TRIES * quota]]
        if not pairs:
            return []
        seams = np.array([[cut.episode.observations[cut.turn] for cut in pair] for pair in pairs])
        close = np.flatnonzero(divergence(seams[:, 0], seams[:, 1], task) <= self.delta)[:quota]
        self.stitched += len(close)
        return [stitch(head, tail, task) for head, tail in map(pairs.__getitem__, close.tolist())]

    def _pair_up(self, episode: Episode) -> Iterator[tuple[Cut, Cut]]:
        """A new cut meets only older ones, so no pair comes up twice."""
        for subgoal, cut in cuts(episode):
            yield from ((cut, tail) for tail in self.tails.get(subgoal))
            if episode.success:
                yield from ((head, cut) for head in self.heads.get(subgoal))
                self.tails.add(subgoal, cut)
            self.heads.add(subgoal, cut)


class HindsightCallback(EpochCallback):
    """Adds stitched dialogs to the simulated buffer. Pass it to give any algorithm hindsight."""

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        model = self.model
        model.replay_buffer.add_episodes(model.hindsight.add(episodes, model.task), simulated=True)
        self.logger.record("dialog/stitched", model.hindsight.stitched)
