"""Recording a learning curve while an algorithm trains."""

import time
from collections.abc import Container
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from dialog_gym.evaluation import BatchPolicy, Evaluator

if TYPE_CHECKING:
    from sb3_lhua.experiments.tensorboard import TensorBoardLog

#: One evaluation of a run, which is one row of the CSV file.
Point = dict[str, Any]


class Curve:
    """Evaluates a policy at chosen numbers of real dialogs, and keeps the training clock.

    A point's test dialogs depend only on the seed and on where the point lies. They are the same
    for every algorithm, and whichever other points there are.

    :param at: The numbers of real dialogs to evaluate at
    :param dialogs: The test dialogs at each point
    :ivar log: Where each point also goes, if the run is logged for TensorBoard
    """

    def __init__(self, env: gym.Env, at: Container[int], dialogs: int, seed: int) -> None:
        self.at = at
        self.dialogs = dialogs
        self.seed = seed
        self.points: list[Point] = []
        self.evaluator = Evaluator(env)
        self.log: TensorBoardLog | None = None
        self._recent_ks: list[int] = []
        self._eval_seconds = 0.0
        self.restart_clock()

    def restart_clock(self) -> None:
        """Count the CPU time of training from now."""
        self._started = time.process_time()

    def continue_from(self, points: list[Point]) -> None:
        """Go on from an earlier process's points, and from its clocks."""
        self.points = list(points)
        if points:
            self._eval_seconds = points[-1]["eval_seconds"]
            self._started = time.process_time() - points[-1]["cpu_seconds"] - self._eval_seconds

    def record(
        self,
        policy: BatchPolicy,
        real_dialogs: int,
        real_turns: int,
        failed_dialogs: int | None = 0,
        epoch: int | None = None,
        k: int | None = None,
    ) -> None:
        """Evaluate the policy if a point lies here. Call it after each real dialog's training.

        :param failed_dialogs: How many of the real dialogs have failed, if that is known
        :param epoch: Real dialogs since the warm start; negative during it
        :param k: This epoch's k
        """
        if k is not None:
            self._recent_ks.append(k)
        is_repeat = self.points and self.points[-1]["real_dialogs"] == real_dialogs
        if is_repeat or real_dialogs not in self.at:
            return
        paused = time.process_time()
        cpu_seconds = paused - self._started - self._eval_seconds
        result = self.evaluator.evaluate(policy, self.dialogs, (self.seed, real_dialogs))
        self._eval_seconds += time.process_time() - paused
        ks, self._recent_ks = self._recent_ks, []
        self.points.append(
            {
                "real_dialogs": real_dialogs,
                "epoch": real_dialogs if epoch is None else epoch,
                "real_turns": real_turns,
                "failed_dialogs": failed_dialogs,
                "success": result.success,
                "mean_return": result.mean_return,
                "mean_turns": result.mean_turns,
                "useless_share": result.useless_share,
                "k": k,
                "mean_k": sum(ks) / len(ks) if ks else None,
                "cpu_seconds": round(cpu_seconds, 4),
                "eval_seconds": round(self._eval_seconds, 4),
            }
        )
        if self.log:
            self.log.add(self.points[-1])
