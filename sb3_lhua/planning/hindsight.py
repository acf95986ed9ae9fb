"""Stitching the head of one dialog to the tail of a successful one."""

import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from dialog_gym.dialogs.progress import Subgoal
from dialog_gym.dialogs.task import Task
from dialog_gym.goals import Goal
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful

SMOOTHING = 0.05
MAX_SUBGOALS = 128
# Subgoals that name their values are of many more kinds.
MAX_SUBGOALS_BY_VALUES = 1024
SEGMENTS_PER_SUBGOAL = 4
# How many pairs take the KL test for each stitched dialog that is wanted.
TRIES = 10


class Cut(NamedTuple):
    """The point at which a dialog achieved a subgoal. Its head lies before, its tail after."""

    episode: Episode
    turn: int

    def subgoal(self, by_values: bool = False) -> Subgoal:
        """Return what the head has achieved.

        :param by_values: Whether each constraint comes with its value, as in ``city=paris``
        """
        parts, values = self.episode.subgoals[self.turn], self.episode.goal.constraints
        if not by_values:
            return parts
        return tuple(f"{part}={values[part].lower()}" if part in values else part for part in parts)


def cuts(episode: Episode, every_turn: bool = False) -> Iterator[Cut]:
    """Yield a cut after each turn that achieved more of the goal than any turn before it.

    A dialog that has ruled out every row that meets its goal is not cut there.

    :param every_turn: Cut after every turn that has a subgoal instead, with no exception
    """
    most = len(episode.subgoals[0])
    for turn in range(1, len(episode.actions)):
        size = len(episode.subgoals[turn])
        if size and (every_turn or (size > most and not episode.blocked[turn])):
            most = size
            yield Cut(episode, turn)


def divergence(first: np.ndarray, second: np.ndarray, task: Task) -> np.ndarray:
    """Return KL(first ‖ second) for each pair of observations.

    An observation becomes a distribution once its turn count is left out, and its other entries
    are smoothed and normalised.
    """
    p, q = (
        np.delete(states, task.encoder.turn_entries, axis=-1) + SMOOTHING
        for states in (first, second)
    )
    p, q = p / p.sum(-1, keepdims=True), q / q.sum(-1, keepdims=True)
    return (p * np.log(p / q)).sum(-1)


def stitch(head: Cut, tail: Cut, task: Task) -> Episode:
    """Return the successful dialog that a head and a tail make together.

    The head's last state takes the tail's first action, and the tail's turns are renumbered.
    """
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
    """Keeps the latest few cuts for each of the subgoals that were achieved most recently."""

    def __init__(self) -> None:
        self.cuts: OrderedDict[Subgoal, list[Cut]] = OrderedDict()

    def get(self, subgoal: Subgoal) -> list[Cut]:
        return self.cuts.get(subgoal, [])

    def add(self, subgoal: Subgoal, cut: Cut, max_subgoals: float = MAX_SUBGOALS) -> None:
        self.cuts[subgoal] = [*self.cuts.pop(subgoal, []), cut][-SEGMENTS_PER_SUBGOAL:]
        if len(self.cuts) > max_subgoals:
            self.cuts.popitem(last=False)

    def state_dict(self) -> dict[str, Any]:
        return {
            "cuts": [
                {**episode._asdict(), "goal": episode.goal.as_dict(), "turn": turn, "key": key}
                for key, group in self.cuts.items()
                for episode, turn in group
            ]
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.cuts.clear()
        for saved in state["cuts"]:
            episode = Episode(Goal(**saved["goal"]), *(saved[name] for name in Episode._fields[1:]))
            cut = Cut(episode, saved["turn"])
            # Format 1 stored no key, since its subgoals were always matched by slots.
            self.add(saved.get("key", cut.subgoal()), cut, math.inf)


class Hindsight(Stateful):
    """Pools heads and tails by subgoal, and stitches those whose states are close.

    :param delta: The largest KL divergence between the two states at a seam
    :param stitches_per_failure: The most stitched dialogs for each failed one taken in, or
        ``"unlimited"``. Stitched dialogs always succeed, so too many make the policy optimistic.
    """

    saved = ("heads", "tails", "rng", "stitched")

    def __init__(
        self,
        delta: float,
        stitches_per_failure: float | Literal["unlimited"],
        rng: np.random.Generator,
    ) -> None:
        self.delta = delta
        self.stitches_per_failure = stitches_per_failure
        self.rng = rng
        self.heads, self.tails = Pool(), Pool()
        self.stitched = 0

    def add(
        self,
        episodes: Sequence[Episode],
        task: Task,
        by_values: bool = False,
        every_turn: bool = False,
    ) -> list[Episode]:
        """Take dialogs in, and return the successful dialogs that they make possible.

        :param by_values: Whether equal subgoals need the same values, and not just the same slots
        :param every_turn: Whether to cut at every turn with a subgoal, and not just where it grows
        """
        pairs = [
            (head, tail)
            for episode in episodes
            for head, tail in self._pair_up(list(cuts(episode, every_turn)), by_values)
            if 2 * (head.turn + len(tail.episode.actions) - tail.turn) <= task.max_turns
        ]
        failures = sum(not episode.success for episode in episodes)
        ration = self.stitches_per_failure
        quota = len(pairs) if ration == "unlimited" else math.ceil(ration * failures)
        pairs = [pairs[index] for index in self.rng.permutation(len(pairs))[: TRIES * quota]]
        if not pairs:
            return []
        seams = np.array([[cut.episode.observations[cut.turn] for cut in pair] for pair in pairs])
        close = np.flatnonzero(divergence(seams[:, 0], seams[:, 1], task) <= self.delta)[:quota]
        self.stitched += len(close)
        return [stitch(head, tail, task) for head, tail in map(pairs.__getitem__, close.tolist())]

    def _pair_up(self, new_cuts: list[Cut], by_values: bool) -> list[tuple[Cut, Cut]]:
        """Pair one dialog's cuts with those of earlier dialogs, so that no pair comes up twice."""
        keyed = [(cut.subgoal(by_values), cut) for cut in new_cuts]
        pairs = []
        for subgoal, cut in keyed:
            pairs += [(cut, tail) for tail in self.tails.get(subgoal)]
            if cut.episode.success:
                pairs += [(head, cut) for head in self.heads.get(subgoal)]
        max_subgoals = MAX_SUBGOALS_BY_VALUES if by_values else MAX_SUBGOALS
        for subgoal, cut in keyed:
            self.heads.add(subgoal, cut, max_subgoals)
            if cut.episode.success:
                self.tails.add(subgoal, cut, max_subgoals)
        return pairs


class HindsightCallback(EpochCallback):
    """Adds stitched dialogs to the simulated buffer. Pass it to give any algorithm hindsight."""

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        model, settings = self.model, self.model.settings
        if simulated and not settings.stitch_simulated:
            return
        by_values, every_turn = settings.subgoals_by == "values", settings.cut_at == "every-turn"
        stitched = model.hindsight.add(episodes, model.task, by_values, every_turn)
        model.replay_buffer.add_episodes(stitched, simulated=True)
        self.logger.record("dialog/stitched", model.hindsight.stitched)
