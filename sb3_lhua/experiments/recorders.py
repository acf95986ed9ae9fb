"""The callbacks that tell a curve of each real dialog."""

from stable_baselines3.common.callbacks import BaseCallback

from dialog_gym.logs import read_dialogs
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.evaluation import greedy


class EpochRecorder(EpochCallback):
    """Tells a curve of each epoch, once its training is done."""

    def __init__(self, curve: Curve) -> None:
        super().__init__()
        self.curve = curve

    def _on_training_start(self) -> None:
        model, settings = self.model, self.model.settings
        if model.is_pretrained:
            self._warm_start = model.real_dialogs - model.epochs
        elif settings.warm_start_log:
            self._warm_start = len(read_dialogs(settings.warm_start_log))
        else:  # With no warm start, the first dialog is pre-trained on in its place.
            self._warm_start = max(settings.warm_start_dialogs, 1)
        if not model.real_dialogs:
            self._record()

    def on_epoch_end(self) -> None:
        self._record()

    def _record(self) -> None:
        model = self.model
        epoch = model.real_dialogs - self._warm_start
        policy = greedy(model, model.settings.use_masks)
        k = model.k if epoch > 0 else None
        self.curve.record(policy, model.real_dialogs, model.num_timesteps, epoch, k)


class DialogRecorder(BaseCallback):
    """Counts an SB3 learner's dialogs, tells a curve of each, and stops at the budget."""

    def __init__(self, curve: Curve, budget: int, masked: bool) -> None:
        super().__init__()
        self.curve = curve
        self.budget = budget
        self.masked = masked
        self.real_dialogs = 0

    def _on_training_start(self) -> None:
        self._record()

    def _on_step(self) -> bool:
        if self.locals["dones"][0]:
            self.real_dialogs += 1
            self._record()
        return self.real_dialogs < self.budget

    def _record(self) -> None:
        policy = greedy(self.model, self.masked)
        self.curve.record(policy, self.real_dialogs, self.model.num_timesteps)
