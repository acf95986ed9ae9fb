"""The callbacks that report each real dialog to a curve."""

from collections.abc import Sequence
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from dialog_gym.logs import read_dialogs
from sb3_lhua import EpochCallback
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.evaluation import greedy


class EpochRecorder(EpochCallback):
    """Reports each real dialog of one of our algorithms, once the training after it is done.

    :ivar failed_dialogs: How many real dialogs have failed, or ``None`` if that isn't known
    """

    def __init__(self, curve: Curve) -> None:
        super().__init__()
        self.curve = curve
        self.failed_dialogs: int | None = 0

    def _on_training_start(self) -> None:
        settings, points = self.model.settings, self.curve.points
        if points:
            self._warm_start = points[0]["real_dialogs"] - points[0]["epoch"]
        elif settings.warm_start_log:
            self._warm_start = len(read_dialogs(settings.warm_start_log))
        else:
            self._warm_start = settings.warm_start_dialogs if self.model.in_warm_start else 0
        if not self.model.real_dialogs:
            self._record()

    def on_dialogs(self, episodes: Sequence[Any], simulated: bool) -> None:
        if not simulated and self.failed_dialogs is not None:
            self.failed_dialogs += sum(not episode.success for episode in episodes)

    def on_epoch_end(self) -> None:
        self._record()

    def _record(self) -> None:
        model = self.model
        epoch = model.real_dialogs - self._warm_start
        self.curve.record(
            greedy(model, model.settings.use_masks),
            model.real_dialogs,
            model.num_timesteps,
            self.failed_dialogs,
            epoch,
            model.k if epoch > 0 else None,
        )


class DialogRecorder(BaseCallback):
    """Counts the dialogs of any SB3 algorithm, reports each, and stops at the budget."""

    def __init__(self, curve: Curve, budget: int, masked: bool) -> None:
        super().__init__()
        self.curve = curve
        self.budget = budget
        self.masked = masked
        self.real_dialogs = self.failed_dialogs = 0

    def _on_training_start(self) -> None:
        self._record()

    def _on_step(self) -> bool:
        if self.locals["dones"][0]:
            self.real_dialogs += 1
            self.failed_dialogs += not self.locals["infos"][0]["is_success"]
            self._record()
        return self.real_dialogs < self.budget

    def _record(self) -> None:
        policy = greedy(self.model, self.masked)
        self.curve.record(policy, self.real_dialogs, self.model.num_timesteps, self.failed_dialogs)
