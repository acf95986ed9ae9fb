"""Deciding how much to plan after each real dialog."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful

if TYPE_CHECKING:
    from sb3_lhua.algorithms.lhua import LHUA

# Planning is counted in units of max_k. A new model owes this much of it.
FIRST_BACKLOG = 10.0
# What one nat of surprise adds to the backlog, and what a policy that always fails adds.
WORK_PER_SURPRISE = 0.5
WORK_PER_FAILURE = 3.0
# What every real dialog adds, since a short rehearsal can miss a rare failure.
UPKEEP = 0.03
# The share of the backlog that one epoch works off.
PACE = 0.5
MAX_BACKLOG = 20.0


class Coordinator(Stateful):
    """Spends planning where there is something to learn.

    It keeps a backlog of work. A real dialog adds to it by how much it surprised the user model,
    and a rehearsal by how often the policy failed. Each epoch works off a share of it.
    """

    saved: ClassVar[tuple[str, ...]] = ("backlog",)

    def __init__(self, max_k: int) -> None:
        self.max_k = max_k
        self.backlog = FIRST_BACKLOG

    def note_surprise(self, surprise: float) -> None:
        """Take in how much a real dialog surprised the user model, in nats."""
        self.backlog = min(self.backlog + UPKEEP + WORK_PER_SURPRISE * surprise, MAX_BACKLOG)

    def choose(self) -> int:
        """Return the k of the coming epoch, from 0 to ``max_k``."""
        k = min(int(PACE * self.backlog * self.max_k), self.max_k)
        # Every epoch that plans also pays for a rehearsal, so a single round waits for a second.
        k *= k >= min(2, self.max_k)
        self.backlog -= k / self.max_k
        return k

    def note_epoch(self, model: "LHUA", outcomes: Sequence[tuple[bool, float]]) -> None:
        """Take in how an epoch went.

        :param outcomes: The success and return of its real dialog and of its simulated ones
        """
        self.backlog += WORK_PER_FAILURE * model.rehearsal.failure_rate


class CoordinatorCallback(EpochCallback):
    """Lets the coordinator set k each epoch. Pass it to make any planner's k adaptive."""

    model: "LHUA"

    def _init_callback(self) -> None:
        if self.model.user_model is None:
            raise ValueError(f"{type(self.model).__name__} doesn't plan, so it has no k to set")
        self.outcomes: list[tuple[bool, float]] = []

    def on_planning_start(self) -> None:
        self.model.k = self.model.coordinator.choose()
        self.outcomes = [self.model.last_outcome]

    def on_dialogs(self, episodes: Sequence[Episode], simulated: bool) -> None:
        if not simulated:
            self.model.coordinator.note_surprise(self.model.user_trainer.surprise)
        elif self.outcomes:
            self.outcomes += [(bool(each.success), each.rewards.sum()) for each in episodes]

    def on_epoch_end(self) -> None:
        if self.outcomes:
            self.model.coordinator.note_epoch(self.model, self.outcomes)
            self.outcomes = []
